/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits the tiled kernel to a plan and a device: the way of each link, the tiles, and the options.
 */

#pragma once

#include "clvision/context/engine.h"
#include "plan.h"

G_BEGIN_DECLS

typedef struct {
  gchar *options; /* The caller frees them. */
  guint gpu_items;
  gboolean has_local_scratch;
} GstClvScaleTuning;

/* Completes the plan's job and its table. With @crop_moves, the options suit any crop, so that the
 * next one needs no new program. */
GstClvScaleTuning gst_clv_scale_plan_tune (
    GstClvScalePlan *plan, const GstClvEngine *engine, gboolean crop_moves);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a stereo matcher's disparities become depths. */

#pragma once

#include "depth-input.h"
#include "rig.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_INPUT_DEPTH,
  GST_CLV_INPUT_DISPARITY,
} GstClvDepthInput;

typedef struct {
  GstClvDepthInput input;
  gdouble baseline; /* 0 for the calibration's. */
  gdouble offset;
  gboolean offset_is_set;
} GstClvDisparitySettings;

/* Sets the disparity's part of @rules, for the updated @rig. Without @has_scale the unit is
 * unknown. */
gboolean gst_clv_disparity_resolve (const GstClvDisparitySettings *settings, const GstClvRig *rig,
    const GstClvRigSettings *rig_settings, gboolean has_scale, GstClvDepthRules *rules,
    GError **error);

G_END_DECLS

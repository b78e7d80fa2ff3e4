/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs kernels/depth/depth.cl: a depth frame, and perhaps a colour frame, to an organized cloud. */

#pragma once

#include "camera/depth-input.h"
#include "camera/rig.h"

G_BEGIN_DECLS

typedef struct {
  GstClvRig *rig;
  GstClvDepthRules rules;
  GstClvTransform transform;
  const GstClvFrame *depth;
  const GstClvFrame *color;   /* May be NULL. */
  gboolean is_color_separate; /* If so, the rig has placed the colour camera. */
  const GstClvLayout *cloud;
  GstClvBlock *points;
} GstClvUnprojection;

typedef struct _GstClvUnprojector GstClvUnprojector;

/* @engine must outlive the unprojector. */
GstClvUnprojector *gst_clv_unprojector_new (GstClvEngine *engine);
void gst_clv_unprojector_free (GstClvUnprojector *unprojector);

/* Builds any kernel that the job still lacks, and enqueues the job. */
gboolean gst_clv_unprojector_run (
    GstClvUnprojector *unprojector, const GstClvUnprojection *job, GError **error);

G_END_DECLS

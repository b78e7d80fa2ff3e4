/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Warns when the two cameras' views hardly overlap, as a pose in the wrong unit
 * makes it. */

#pragma once

#include "camera/color-input.h"
#include "camera/depth-input.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  GstClvKernel *kernel;
  GstClvBlock *samples;
  GstClvAffine checked_pose;
  guint frames_to_skip;
} GstClvOverlapCheck;

/* Call it for every frame. It waits for the device on the first, after a new pose, and now and
 * then. */
gboolean gst_clv_overlap_check_run (GstClvOverlapCheck *check, GstClvEngine *engine, GstClvRig *rig,
    const GstClvFrame *frame, GstClvBlock *rays, const GstClvDepthArgument *depth,
    const GstClvColorArgument *color, GError **error);
void gst_clv_overlap_check_clear (GstClvOverlapCheck *check);

G_END_DECLS

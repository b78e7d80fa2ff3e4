/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds a pose in the wrong unit, by how much of the depth camera's view the colour camera sees. */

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
  gboolean has_had_depths;
} GstClvOverlapCheck;

/* Call it for every frame. Fails if the colour camera sees nothing of the first frame that has
 * depths, and warns if it sees little of any frame. The check waits for the device on every frame
 * up to that first one, after a new pose, and at intervals. */
gboolean gst_clv_overlap_check_run (GstClvOverlapCheck *check, GstClvEngine *engine, GstClvRig *rig,
    const GstClvFrame *frame, GstClvBlock *rays, const GstClvDepthArgument *depth,
    const GstClvColorArgument *color, GError **error);
void gst_clv_overlap_check_clear (GstClvOverlapCheck *check);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each frame's rectangles: those of the `region` property, its detections, and the detections that
 * are held from earlier frames. */

#pragma once

#include "mask-settings.h"

G_BEGIN_DECLS

/* For one frame. Held detections come on top. */
#define GST_CLV_MAX_REGIONS 1024

/* Pixels from @left and @top up to, and without, @right and @bottom. An int4 in kernels. */
typedef struct {
  cl_int left;
  cl_int top;
  cl_int right;
  cl_int bottom;
} GstClvBox;

/* Whether @settings have rectangles or ask for detections. */
gboolean gst_clv_regions_are_set (const GstClvMaskSettings *settings);

gboolean gst_clv_regions_check (const GstClvMaskSettings *settings, GError **error);

/* An empty array for gst_clv_regions_find(). Emptying it again forgets what it holds. */
GArray *gst_clv_regions_new_history (void);

/* Fills @boxes with the GstClvBoxes of @frame, grown to whole chroma samples but not cut to the
 * picture. Call it once for each frame of a stream, with the same @history. */
gboolean gst_clv_regions_find (const GstClvMaskSettings *settings, const GstClvFrame *frame,
    GArray *history, GArray *boxes, GError **error);

G_END_DECLS

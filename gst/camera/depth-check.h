/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Refuses frames that are not depth in the assumed unit. The check goes by the stream's tags, and
 * by a survey of the first frame that has depths. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

/* Starts as zeros, but for @element. Streaming thread only. */
typedef struct {
  GstClvFilter *element;

  /*< private >*/
  GstClvKernel *kernel;
  GstClvBlock *rows;
  gboolean is_infrared;
  gboolean was_8_bit; /* An element upstream found this before it smoothed the frames. */
  /* The sample type and the scale of the last survey. The scale is 0 until a frame has had
   * depths. */
  GstClvSample sample;
  gdouble scale;
} GstClvDepthCheck;

void gst_clv_depth_check_take_event (GstClvDepthCheck *check, GstEvent *event);
/* Call it for every frame. @assumed_scale is in metres a raw unit. It is 0 if the unit is known,
 * and then only the tags are checked. */
gboolean gst_clv_depth_check_run (
    GstClvDepthCheck *check, const GstClvFrame *frame, gdouble assumed_scale, GError **error);
/* The same for an element that works in any unit, and whose output hides that its input was an
 * 8-bit picture. An event then tells the checks downstream. */
gboolean gst_clv_depth_check_run_for_downstream (
    GstClvDepthCheck *check, const GstClvFrame *frame, GError **error);
/* Forgets the stream. */
void gst_clv_depth_check_clear (GstClvDepthCheck *check);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The objects that a detector upstream has marked on a buffer, in either of GStreamer's metas, and
 * what has become of them on the way. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

typedef struct {
  const gchar *label; /* NULL if it has none. */
  /* In pixels of the buffer's picture, which it may leave. It is whole even if a crop has cut the
   * meta's box. */
  GstVideoRectangle box;
  /* The name of the element that dropped the detection or left it behind in moving the picture, so
   * that @box means nothing. NULL for a detection that arrived. */
  const gchar *lost_in;
} GstClvDetection;

/* Call this in the instance_init of a @reader. While its property `roi-type` is set, the detections
 * that enter each element upstream, on the branch that `roi-source` names, are then compared with
 * those that come out. */
void gst_clv_detections_watch (GstElement *reader);

/* An array of GstClvDetection, with the lost ones. NULL, with @error set, if @buffer has or has
 * lost metas of GstAnalytics and we were built without that library. */
GArray *gst_clv_detections_read (GstBuffer *buffer, GError **error);

/* The same for the companion of a @frame that has come to @reader, in the pixels of @frame. It is
 * an error if there is no companion, or if its branch has warped the picture. */
GArray *gst_clv_detections_read_companion (
    const GstClvFrame *frame, GstElement *reader, GError **error);

/* Fails if @detection was lost. Call it for each detection that is to be hidden. */
gboolean gst_clv_detection_check (const GstClvDetection *detection, GError **error);

G_END_DECLS

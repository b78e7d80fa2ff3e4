/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The objects that a detector upstream has marked on a buffer, in either of GStreamer's metas,
 * including those that were lost on the way. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

typedef struct {
  const gchar *label; /* NULL if it has none. */
  /* In pixels of the buffer's picture, and may reach outside it. The box covers the whole object
   * even if a crop has cut the meta's box. */
  GstVideoRectangle box;
  /* The name of the element that dropped the detection, or moved the picture without it. @box is
   * then meaningless. NULL for a detection that arrived. */
  const gchar *lost_in;
} GstClvDetection;

/* Call this in the instance_init of a @reader. While the reader's property `roi-type` is set, each
 * element on the branch that `roi-source` names is then watched for lost detections. */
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The objects that a detector upstream has marked on a buffer, in either of GStreamer's metas. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct {
  const gchar *label; /* NULL if it has none. */
  /* In pixels of the buffer's picture, which it may leave. */
  GstVideoRectangle box;
} GstClvDetection;

/* An array of GstClvDetection. NULL, with @error set, if @buffer has metas of GstAnalytics and we
 * were built without that library. */
GArray *gst_clv_detections_read (GstBuffer *buffer, GError **error);

G_END_DECLS

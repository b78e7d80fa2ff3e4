/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer 1.28.0 to 1.28.2 lose the objects of GstAnalytics in a plain copy of a buffer's metas,
 * but keep them through a scale by 1. On those versions, the functions here copy such metas by
 * scaling them. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

gboolean gst_clv_meta_is_analytics (const GstMeta *meta);

/* Whether the running GStreamer is one of those versions. */
gboolean gst_clv_copies_lose_objects (void);

/* If a plain copy would damage @meta of @input, copies it to @output and returns TRUE. */
gboolean gst_clv_meta_copy_if_fragile (GstBuffer *output, GstMeta *meta, GstBuffer *input);

/* As gst_buffer_make_writable(). */
GstBuffer *gst_clv_buffer_make_writable (GstBuffer *buffer);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a picture, or the part that a GstVideoCropMeta marks, out of a buffer on the host. */

#pragma once

#include "clvision/memory/layout.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* Sets @picture to the crop of @buffer, or to the whole frame if there is no crop. Fails for a crop
 * that reaches outside the buffer. */
gboolean gst_clv_crop_find (
    GstBuffer *buffer, const GstClvLayout *of_caps, GstVideoRectangle *picture, GError **error);

/* Copies the rectangle @picture of @buffer into a new buffer of the layout @to. The copy keeps the
 * times and the metas, whose positions follow the crop. @allocator is one of ours, or NULL for
 * system memory. */
GstBuffer *gst_clv_crop_copy (GstBuffer *buffer, const GstClvLayout *of_caps,
    const GstVideoRectangle *picture, const GstClvLayout *to, GstAllocator *allocator,
    GError **error);

/* Fills @target, of the layout @to, with the pixels of @buffer from @x and @y on. Chroma starts at
 * the sample that covers the first pixel, as in videocrop. */
gboolean gst_clv_crop_copy_rows (GstBuffer *buffer, const GstClvLayout *from, gint x, gint y,
    guint8 *target, const GstClvLayout *to, GError **error);

/* Maps @length bytes of @buffer from @start on, and returns the first of them. Unlike a map of the
 * whole buffer, this joins no memories needlessly. */
const guint8 *gst_clv_buffer_map_bytes (
    GstBuffer *buffer, gsize start, gsize length, GstMapInfo *map, GError **error);

#pragma GCC visibility pop
G_END_DECLS

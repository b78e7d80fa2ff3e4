/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The plugin's thread-safe functions on blocks, beyond <gst/clvision/gstclvblock.h>. */

#pragma once

#include <gst/clvision/gstclvblock.h>

#include "clvision/context/engine.h"

G_BEGIN_DECLS

/* Fails at once, giving both sizes, if the device cannot hold @size bytes in one buffer. */
GstClvBlock *gst_clv_block_new (GstClvEngine *engine, guint64 size, GError **error);

gsize gst_clv_block_get_size (const GstClvBlock *block);

/* Makes the storage now, on both sides, and not at first use. */
gboolean gst_clv_block_commit (GstClvBlock *block, GError **error);

/* Copies @size bytes to the start of the block. */
gboolean gst_clv_block_write (GstClvBlock *block, gconstpointer data, gsize size, GError **error);

/* Enqueues a copy of @size bytes on the device, in turn with the kernels. */
gboolean gst_clv_block_copy (GstClvBlock *from, gsize from_offset, GstClvBlock *to, gsize to_offset,
    gsize size, GError **error);

G_END_DECLS

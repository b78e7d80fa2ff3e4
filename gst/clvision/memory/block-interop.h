/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Blocks that the application's own OpenCL commands write or read. All these functions are
 * thread-safe. */

#pragma once

#include <gst/clvision/gstclvmemory.h>

#include "block-private.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* A block that kernels may only read. The arguments are those of gst_clv_memory_new_wrapped(). */
GstClvBlock *gst_clv_block_new_wrapped (GstClvEngine *engine, cl_mem handle, gsize offset,
    gsize size, cl_event ready, GstClvReleaseFunc release, gpointer user_data, GError **error);

gboolean gst_clv_block_is_wrapped (const GstClvBlock *block);

/* Where the block's bytes start in the buffer that kernels get. The origin is 0 unless the block is
 * wrapped. */
gsize gst_clv_block_get_origin (const GstClvBlock *block);

/* Whether the block's buffer is aligned as our own are, and is long enough for kernels to read the
 * block's last 32-bit word whole. */
gboolean gst_clv_block_suits_kernels (const GstClvBlock *block);

/* See gst_clv_memory_begin_read() and gst_clv_memory_end_read(). */
cl_mem gst_clv_block_begin_read (GstClvBlock *block, cl_event *ready, GError **error);
gboolean gst_clv_block_end_read (GstClvBlock *block, cl_event done, GError **error);

#pragma GCC visibility pop
G_END_DECLS

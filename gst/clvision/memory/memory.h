/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstMemory whose storage is a block. It needs no caps feature, since any element can map it. A map
 * waits for the device and downloads the bytes. */

#pragma once

#include "block.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

#define GST_TYPE_CLV_ALLOCATOR (gst_clv_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstClvAllocator, gst_clv_allocator, GST_CLV, ALLOCATOR, GstAllocator)

typedef enum {
  /* Stays in a pool, which rotates its buffers by itself. */
  GST_CLV_MEMORY_POOLED,
  /* Lives for one frame. Successive ones rotate through a few blocks. */
  GST_CLV_MEMORY_TRANSIENT,
} GstClvMemoryUse;

/* Thread-safe. It recycles the blocks of freed memory. */
GstAllocator *gst_clv_allocator_new (GstClvEngine *engine);
GstClvEngine *gst_clv_allocator_get_engine (GstAllocator *allocator);

/* @params may be NULL. */
GstMemory *gst_clv_allocator_alloc (GstAllocator *allocator, gsize size,
    const GstAllocationParams *params, GstClvMemoryUse use, GError **error);

/* Read-only memory that takes the wrapped @block. */
GstMemory *gst_clv_memory_new_for_block (GstClvBlock *block);

/* The block of @memory, or NULL for foreign memory. */
GstClvBlock *gst_clv_memory_get_block (GstMemory *memory);
/* Where the bytes of @memory, which has a block, start in the buffer that kernels get. */
gsize gst_clv_memory_get_start (GstMemory *memory);

#pragma GCC visibility pop
G_END_DECLS

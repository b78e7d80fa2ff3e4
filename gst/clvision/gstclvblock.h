/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvblock
 * @title: GstClvBlock
 * @short_description: Bytes that kernels and the host can both reach
 *
 * A block holds a frame, a table, scratch space or a result. The block knows whether the host or
 * the device has the newer bytes, and transfers them when the other side needs them. Its storage is
 * allocated at the first use, and starts as zeros.
 *
 * An element makes a block with gst_clv_block_reserve(), passes it to kernels as a #GstClvArg, and
 * reads or writes it on the host between gst_clv_block_map() and gst_clv_block_unmap(). The element
 * frees its blocks in #GstClvFilterClass.release.
 */

#pragma once

#include <gst/clvision/clvision-prelude.h>

G_BEGIN_DECLS

/**
 * GstClvEngine:
 *
 * One element's use of a device for one stream. Blocks and kernels are made for an engine, which
 * counts them in the element's `stats`. See gst_clv_filter_get_engine(). The structure is opaque.
 *
 * Since: 0.2
 */
typedef struct _GstClvEngine GstClvEngine;

/**
 * GstClvBlock:
 *
 * An OpenCL buffer with a view for the host. The structure is opaque.
 *
 * Since: 0.2
 */
typedef struct _GstClvBlock GstClvBlock;

/**
 * gst_clv_block_reserve:
 * @block: (inout) (transfer full) (nullable): the caller's block, which starts as %NULL
 * @engine: the element's engine
 * @size: the bytes that the block must hold
 * @error: return location for an error
 *
 * Makes sure that *@block has at least @size bytes. A block that is large enough is kept with its
 * content. A smaller one is freed, and replaced by a new block of zeros. It is an error if the
 * device cannot hold @size bytes in one buffer.
 *
 * May be called from any thread, while no other thread uses the block.
 *
 * Returns: %FALSE if @error was set; the block is then %NULL
 *
 * Since: 0.2
 */
gboolean gst_clv_block_reserve (
    GstClvBlock **block, GstClvEngine *engine, guint64 size, GError **error);

/**
 * gst_clv_block_free:
 * @block: (transfer full) (nullable): a block that is not mapped
 *
 * Frees @block. The caller need not wait for kernels that use the block: OpenCL keeps the storage
 * until they have ended.
 *
 * May be called from any thread.
 *
 * Since: 0.2
 */
void gst_clv_block_free (GstClvBlock *block);

/**
 * gst_clv_block_map:
 * @block: a block
 * @access: %GST_MAP_READ, %GST_MAP_WRITE or both
 * @error: return location for an error
 *
 * Gives the host a pointer to the block's current bytes. The call first waits for the kernels that
 * write the block, and downloads their result. A map for writing may also wait for the kernels that
 * read the block. Bytes that the host writes reach the next kernel that reads the block.
 *
 * Unmap the block before running a kernel that uses it.
 *
 * May be called from any thread.
 *
 * Returns: (transfer none): the bytes, which are valid until gst_clv_block_unmap(), or %NULL with
 *   @error set
 *
 * Since: 0.2
 */
gpointer gst_clv_block_map (GstClvBlock *block, GstMapFlags access, GError **error);

/**
 * gst_clv_block_unmap:
 * @block: a mapped block
 *
 * Ends one successful gst_clv_block_map().
 *
 * May be called from any thread.
 *
 * Since: 0.2
 */
void gst_clv_block_unmap (GstClvBlock *block);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvBlock, gst_clv_block_free)

G_END_DECLS

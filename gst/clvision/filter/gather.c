/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gather.h"

#include "clvision/memory/block-private.h"
#include "clvision/memory/memory.h"
#include "repack.cl.h"

gboolean
gst_clv_gather_memories (GstBuffer *buffer, GstClvBlock *target, GError **error)
{
  gsize offset = 0;

  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (memory->size > 0 &&
        !gst_clv_block_copy (gst_clv_memory_get_block (memory), gst_clv_memory_get_start (memory),
            target, offset, memory->size, error))
      return FALSE;
    offset += memory->size;
  }
  return TRUE;
}

static GstClvComponent
describe_bytes (const GstClvFrame *frame, guint index)
{
  const GstClvPlane plane = gst_clv_layout_get_plane (&frame->layout, index);

  return (GstClvComponent){ plane.offset, plane.stride, 1, (cl_int) plane.row_size, plane.height };
}

gboolean
gst_clv_gather_rows (
    GstClvKernel **kernel, const GstClvFrame *from, const GstClvFrame *to, GError **error)
{
  if (!gst_clv_kernel_ensure (
          kernel, gst_clv_block_get_engine (to->block), repack_cl, NULL, "repack", error))
    return FALSE;

  for (guint index = 0; index < gst_clv_layout_count_planes (&to->layout); index++) {
    const GstClvComponent in = describe_bytes (from, index), out = describe_bytes (to, index);
    const GstClvArg args[] = { GST_CLV_READ (from->block), GST_CLV_VALUE (in),
      GST_CLV_WRITE (to->block), GST_CLV_VALUE (out) };

    if (!gst_clv_kernel_run_over (*kernel, out.width, out.height, args, G_N_ELEMENTS (args), error))
      return FALSE;
  }
  return TRUE;
}

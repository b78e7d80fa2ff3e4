/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The functions of <gst/clvision/gstclvmemory.h>. */

#include "block-interop.h"
#include "memory.h"

/* The exclusive lock makes a pool discard a buffer that returns while the application still reads
 * it. */
#define READ_LOCK (GST_LOCK_FLAG_READ | GST_LOCK_FLAG_EXCLUSIVE)

GstMemory *
gst_clv_memory_new_wrapped (GstClvContext *context, cl_mem handle, gsize offset, gsize size,
    cl_event ready, GstClvReleaseFunc release, gpointer user_data, GError **error)
{
  g_return_val_if_fail (GST_CLV_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (handle, NULL);

  if (size == 0) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "Cannot wrap 0 bytes of a cl_mem. Give the frame's size, or push a buffer without memory.");
    return NULL;
  }

  g_autoptr (GstClvEngine) engine = gst_clv_engine_new_for_context (context);
  GstClvBlock *block =
      gst_clv_block_new_wrapped (engine, handle, offset, size, ready, release, user_data, error);
  return block ? gst_clv_memory_new_for_block (block) : NULL;
}

cl_mem
gst_clv_memory_begin_read (
    GstMemory *memory, GstClvContext *context, gsize *offset, cl_event *ready, GError **error)
{
  g_return_val_if_fail (GST_CLV_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (memory && offset && ready, NULL);

  GstClvBlock *block = gst_clv_memory_get_block (memory);
  const gchar *refusal = NULL;

  *offset = 0;
  *ready = NULL;
  if (!block) {
    refusal = "The frame is not in device memory: no OpenCL element has written it, or another "
              "element has since copied it. Map it, or put an OpenCL element that changes it last.";
  } else if (gst_clv_block_get_engine (block)->context != context) {
    refusal = "The frame belongs to another context. Give this one to the pipeline with "
              "gst_element_set_context() before it starts.";
  } else if (!gst_memory_lock (memory, READ_LOCK)) {
    refusal = "The frame is mapped for writing. Unmap it before reading it on the device.";
  }
  if (refusal) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, refusal);
    return NULL;
  }

  cl_mem handle = gst_clv_block_begin_read (block, ready, error);
  if (!handle) {
    gst_memory_unlock (memory, READ_LOCK);
    return NULL;
  }
  *offset = gst_clv_memory_get_start (gst_memory_ref (memory));
  return handle;
}

gboolean
gst_clv_memory_end_read (GstMemory *memory, cl_event done, GError **error)
{
  g_return_val_if_fail (memory && gst_clv_memory_get_block (memory), FALSE);

  const gboolean succeeded =
      gst_clv_block_end_read (gst_clv_memory_get_block (memory), done, error);
  gst_memory_unlock (memory, READ_LOCK);
  gst_memory_unref (memory);
  return succeeded;
}

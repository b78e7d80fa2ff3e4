/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "block-interop.h"

#include "block-state.h"
#include "clvision/context/call.h"
#include "clvision/context/watch.h"

#define QUERY(function, object, parameter, variable) \
  GST_CLV_CALL (error, function, object, parameter, sizeof (variable), &(variable), NULL)

/* For a mistake of the application's, which is no fault of the device. Returns FALSE. */
G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* Checks an event of the application's, and submits its command: a driver need not start a command
 * whose queue has not been flushed, and our commands would then wait for ever. */
static gboolean
check_and_flush_event (const GstClvContext *context, cl_event event, cl_int *status, GError **error)
{
  cl_command_queue queue;
  cl_context owner;

  if (!QUERY (clGetEventInfo, event, CL_EVENT_CONTEXT, owner) ||
      !QUERY (clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, *status))
    return FALSE;
  if (owner != context->handle) {
    return refuse (error,
        "The cl_event belongs to another cl_context than the frame. Enqueue its command in the "
        "context that gst_clv_context_get_handle() gives.");
  }
  if (*status < CL_COMPLETE) {
    return refuse (error,
        "The command of the cl_event has failed with OpenCL's error %d. Correct that command.",
        *status);
  }
  /* A user event has no queue, and is never in this state. */
  return *status != CL_QUEUED ||
      (QUERY (clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, queue) &&
          GST_CLV_CALL (error, clFlush, queue));
}

/* Checks that kernels can read the block's bytes in @handle. Sets the block's host_may_read and
 * suits_kernels. */
static gboolean
check_buffer (GstClvBlock *block, cl_mem handle, GError **error)
{
  cl_mem_object_type type;
  cl_mem_flags flags;
  cl_context owner;
  gpointer address;
  gsize size;

  if (!QUERY (clGetMemObjectInfo, handle, CL_MEM_CONTEXT, owner) ||
      !QUERY (clGetMemObjectInfo, handle, CL_MEM_TYPE, type) ||
      !QUERY (clGetMemObjectInfo, handle, CL_MEM_FLAGS, flags) ||
      !QUERY (clGetMemObjectInfo, handle, CL_MEM_SIZE, size) ||
      !QUERY (clGetMemObjectInfo, handle, CL_MEM_HOST_PTR, address))
    return FALSE;

  if (owner != block->engine->context->handle) {
    return refuse (error,
        "The cl_mem belongs to another cl_context. Create it in the pipeline's context, or wrap "
        "its own with gst_clv_context_new_wrapped() and give that to the pipeline.");
  }
  if (type != CL_MEM_OBJECT_BUFFER) {
    return refuse (error,
        "The cl_mem is not a buffer. Copy an image into one with clEnqueueCopyImageToBuffer().");
  }
  if (flags & CL_MEM_WRITE_ONLY) {
    return refuse (error,
        "The cl_mem is CL_MEM_WRITE_ONLY, so no kernel may read it. Create it with "
        "CL_MEM_READ_WRITE.");
  }
  if (block->origin > size || block->size > size - block->origin) {
    return refuse (error,
        "The cl_mem is too small: it has %" G_GSIZE_FORMAT " bytes, and is to hold %" G_GSIZE_FORMAT
        " from offset %" G_GSIZE_FORMAT " on. Create a larger one, or correct the size.",
        size, block->size, block->origin);
  }
  block->host_may_read = !(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY));
  block->suits_kernels = GPOINTER_TO_SIZE (address) % GST_CLV_BLOCK_ALIGNMENT == 0 &&
      GST_ROUND_UP_4 (block->origin + block->size) <= size;
  return TRUE;
}

GstClvBlock *
gst_clv_block_new_wrapped (GstClvEngine *engine, cl_mem handle, gsize offset, gsize size,
    cl_event ready, GstClvReleaseFunc release, gpointer user_data, GError **error)
{
  g_autoptr (GstClvBlock) block = g_new (GstClvBlock, 1);
  cl_int status;

  *block = (GstClvBlock){ .engine = gst_clv_engine_ref (engine),
    .size = size,
    .origin = offset,
    .is_wrapped = TRUE,
    .has_result = TRUE,
    .host_is_stale = TRUE };
  if (!check_buffer (block, handle, error) ||
      (ready && !check_and_flush_event (engine->context, ready, &status, error)) ||
      !GST_CLV_CALL (error, clRetainMemObject, handle))
    return NULL;

  block->buffer = handle;
  block->release = release;
  block->release_data = user_data;
  gst_clv_event_set (&block->application_write, ready);
  return g_steal_pointer (&block);
}

gboolean
gst_clv_block_is_wrapped (const GstClvBlock *block)
{
  return block->is_wrapped;
}

gsize
gst_clv_block_get_origin (const GstClvBlock *block)
{
  return block->origin;
}

gboolean
gst_clv_block_suits_kernels (const GstClvBlock *block)
{
  return block->suits_kernels;
}

cl_mem
gst_clv_block_begin_read (GstClvBlock *block, cl_event *ready, GError **error)
{
  GstClvContext *context = block->engine->context;
  GST_CLV_LOCK_BLOCKS (context);
  GstClvWaitList unused = { 0 };

  if (!gst_clv_watch_check (context, error) ||
      !gst_clv_block_before_launch (block, GST_CLV_ARG_READ, block->engine, &unused, error) ||
      (!block->last_write && !gst_clv_block_order_after_write (block, error)) ||
      !gst_clv_watch_flush (context, &context->kernels, error))
    return NULL;

  /* An upload or unmap has itself waited for the last write. */
  gst_clv_event_set (ready, block->to_device ? block->to_device : block->last_write);
  return block->buffer;
}

gboolean
gst_clv_block_end_read (GstClvBlock *block, cl_event done, GError **error)
{
  cl_int status;

  if (!done ||
      (check_and_flush_event (block->engine->context, done, &status, error) &&
          (status == CL_COMPLETE || gst_clv_block_note_read (block, done, error))))
    return TRUE;
  /* The read is not on record, so it must be over before the block can be written again. */
  clWaitForEvents (1, &done);
  return FALSE;
}

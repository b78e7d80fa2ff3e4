/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "own-context.h"

ClvOwn
clv_own_new (void)
{
  g_autoptr (GstClvContext) usual = gst_clv_context_get_default (NULL, NULL);
  cl_device_id device = gst_clv_context_get_device (usual);
  ClvOwn own = { clCreateContext (NULL, 1, &device, NULL, NULL, NULL) };

  own.queue = clCreateCommandQueue (own.handle, device, 0, NULL);
  own.context = gst_clv_context_new_wrapped (own.handle, device, NULL);
  fail_unless (own.queue && own.context);
  return own;
}

void
clv_own_clear (ClvOwn *own)
{
  gst_clear_object (&own->context);
  g_clear_pointer (&own->queue, clReleaseCommandQueue);
  g_clear_pointer (&own->handle, clReleaseContext);
}

GstHarness *
clv_own_harness_new (const ClvOwn *own, const gchar *description, const gchar *caps)
{
  g_autoptr (GstContext) shared = gst_clv_context_to_gst_context (own->context);
  GstHarness *harness = clv_harness_new (description, NULL);

  gst_element_set_state (harness->element, GST_STATE_NULL);
  gst_element_set_context (harness->element, shared);
  fail_unless_equals_int (
      gst_element_set_state (harness->element, GST_STATE_PLAYING), GST_STATE_CHANGE_SUCCESS);
  if (caps)
    gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

cl_mem
clv_own_buffer_new (const ClvOwn *own, cl_mem_flags flags, gconstpointer bytes, gsize size)
{
  cl_mem buffer = clCreateBuffer (
      own->handle, flags | (bytes ? CL_MEM_COPY_HOST_PTR : 0), size, (gpointer) bytes, NULL);

  fail_unless (buffer != NULL);
  return buffer;
}

GstBuffer *
clv_own_move_to_device (const ClvOwn *own, GstBuffer *frame, guint n_parts, gsize offset)
{
  const gsize total = gst_buffer_get_size (frame);
  GstBuffer *moved = gst_buffer_new ();

  for (guint i = 0; i < n_parts; i++) {
    const gsize start = total * i / n_parts, size = total * (i + 1) / n_parts - start;
    g_autofree guint8 *bytes = g_malloc0 (offset + size);

    gst_buffer_extract (frame, start, bytes + offset, size);
    cl_mem part = clv_own_buffer_new (own, CL_MEM_READ_ONLY, bytes, offset + size);
    gst_buffer_append_memory (moved,
        gst_clv_memory_new_wrapped (own->context, part, offset, size, NULL, NULL, NULL, NULL));
    clReleaseMemObject (part);
  }
  gst_buffer_copy_into (moved, frame, GST_BUFFER_COPY_METADATA, 0, -1);

  /* A GstVideoMeta describes the memory, so GStreamer copies it only along with the memory. */
  GstVideoMeta *meta = gst_buffer_get_video_meta (frame);
  if (meta && !gst_buffer_get_video_meta (moved)) {
    gst_buffer_add_video_meta_full (moved, meta->flags, meta->format, meta->width, meta->height,
        meta->n_planes, meta->offset, meta->stride);
  }
  gst_buffer_unref (frame);
  return moved;
}

cl_event
clv_own_enqueue_read (
    const ClvOwn *own, GstBuffer *frame, cl_event gate, gpointer bytes, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (frame, 0);
  cl_event waits[] = { NULL, gate }, done;
  gsize offset;
  cl_mem handle = gst_clv_memory_begin_read (memory, own->context, &offset, &waits[0], error);

  if (!handle)
    return NULL;
  fail_unless_equals_int (clEnqueueReadBuffer (own->queue, handle, CL_FALSE, offset, memory->size,
                              bytes, gate ? 2 : 1, waits, &done),
      CL_SUCCESS);
  clReleaseEvent (waits[0]);
  if (!gst_clv_memory_end_read (memory, done, error))
    g_clear_pointer (&done, clReleaseEvent);
  return done;
}

void
clv_own_finish (const ClvOwn *own, cl_event event)
{
  fail_unless (event != NULL);
  clFlush (own->queue);
  fail_unless_equals_int (clWaitForEvents (1, &event), CL_SUCCESS);
  clReleaseEvent (event);
}

GstBuffer *
clv_own_read (const ClvOwn *own, GstBuffer *frame)
{
  const gsize size = gst_buffer_get_size (frame);
  guint8 *bytes = g_malloc (size);

  clv_own_finish (own, clv_own_enqueue_read (own, frame, NULL, bytes, NULL));
  return gst_buffer_new_wrapped (bytes, size);
}

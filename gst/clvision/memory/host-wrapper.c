/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "host-wrapper.h"

#include "block-state.h"
#include "clvision/context/call.h"
#include "clvision/context/watch.h"

/* More than the buffers of a decoder's or a camera's pool. A wrapper holds no storage. */
#define MAX_WRAPPERS 64

/* The OpenCL buffer is aligned and has whole words, as kernels expect. The few bytes that this adds
 * lie in the same pages as the frame. */
static GstClvBlock *
wrapper_new (GstClvEngine *engine, const guint8 *data, gsize size, GError **error)
{
  const gsize origin = GPOINTER_TO_SIZE (data) % GST_CLV_BLOCK_ALIGNMENT;
  cl_int status;
  cl_mem buffer = clCreateBuffer (engine->context->handle, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
      GST_ROUND_UP_4 (origin + size), (gpointer) (data - origin), &status);

  if (!gst_clv_check (status, "clCreateBuffer", error))
    return NULL;

  GstClvBlock *wrapper = g_new (GstClvBlock, 1);
  *wrapper = (GstClvBlock){ .engine = gst_clv_engine_ref (engine),
    .size = size,
    .is_frame = TRUE,
    .is_wrapped = TRUE,
    .origin = origin,
    .address = data,
    .host_may_read = TRUE,
    .buffer = buffer };
  return wrapper;
}

static GstClvBlock *
take_known (GQueue *wrappers, const guint8 *data, gsize size)
{
  for (GList *node = wrappers->head; node; node = node->next) {
    GstClvBlock *wrapper = node->data;

    if (wrapper->address == data && wrapper->size == size) {
      g_queue_delete_link (wrappers, node);
      return wrapper;
    }
  }
  return NULL;
}

GstClvBlock *
gst_clv_host_wrapper_begin (
    GQueue *wrappers, GstClvEngine *engine, const guint8 *data, gsize size, GError **error)
{
  GstClvBlock *wrapper = take_known (wrappers, data, size);

  if (!wrapper)
    wrapper = wrapper_new (engine, data, size, error);
  if (!wrapper)
    return NULL;

  g_queue_push_head (wrappers, wrapper);
  if (wrappers->length > MAX_WRAPPERS)
    gst_clv_block_free (g_queue_pop_tail (wrappers));
  /* The flag makes the first kernel that reads the wrapper count an upload. */
  wrapper->device_is_stale = TRUE;
  return wrapper;
}

static gboolean
flush_kernels (GstClvContext *context)
{
  GST_CLV_LOCK_BLOCKS (context);

  return gst_clv_watch_flush (context, &context->kernels, NULL);
}

void
gst_clv_host_wrapper_end (GstClvBlock *wrapper)
{
  GstClvContext *context = wrapper->engine->context;

  if (wrapper->last_use &&
      !(flush_kernels (context) &&
          gst_clv_watch_wait (context, wrapper->last_use, &wrapper->usual_wait, NULL)))
    gst_clv_context_finish (context);
  gst_clv_event_set (&wrapper->last_use, NULL);
}

void
gst_clv_host_wrappers_clear (GQueue *wrappers)
{
  g_queue_clear_full (wrappers, (GDestroyNotify) gst_clv_block_free);
}

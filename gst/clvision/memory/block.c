/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves a block's bytes between the host and the device.
 *
 * A staged block has a device buffer and a pinned host buffer, which stays mapped and which no
 * kernel touches. Uploads and downloads copy between the two. A zero-copy block has one buffer, and
 * maps and unmaps take the place of those transfers. */

#include "block-state.h"
#include "clvision/context/call.h"
#include "clvision/context/watch.h"

/* Once the host has mapped this many results in a row, the next one is downloaded in advance. */
#define MAPS_BEFORE_PREFETCH 2

/* Holds both locks that a map of @block needs until the end of the scope. */
#define LOCK_FOR_MAP(block) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) map_locker = g_mutex_locker_new (&(block)->map_lock); \
  GST_CLV_LOCK_BLOCKS ((block)->engine->context)

/* Stores the reference that an enqueue call gave us, and submits its command. */
static gboolean
submit (GstClvContext *context, GstClvQueue *queue, cl_event *slot, cl_event event, GError **error)
{
  gst_clv_event_set (slot, NULL);
  *slot = event;
  gst_clv_watch_add (context, queue, event);
  return gst_clv_watch_flush (context, queue, error);
}

gboolean
gst_clv_block_check_size (const GstClvEngine *engine, guint64 size, GError **error)
{
  const GstClvDeviceInfo *info = engine->info;

  if (size <= MIN (info->max_allocation, G_MAXSSIZE))
    return TRUE;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "This needs a buffer of %" G_GUINT64_FORMAT " bytes, but %s allows %" G_GUINT64_FORMAT
      ". Use smaller frames or another device.",
      size, info->name, info->max_allocation);
  return FALSE;
}

GstClvBlock *
gst_clv_block_new (GstClvEngine *engine, guint64 size, GError **error)
{
  if (!gst_clv_block_check_size (engine, size, error))
    return NULL;

  GstClvBlock *block = g_new0 (GstClvBlock, 1);
  block->engine = gst_clv_engine_ref (engine);
  block->size = block->transfer_size = MAX (size, 1);
  block->host_is_stale = block->host_may_read = block->suits_kernels = TRUE;
  return block;
}

static cl_mem
create_buffer (GstClvBlock *block, cl_mem_flags flags, GError **error)
{
  cl_int status;
  cl_mem buffer = clCreateBuffer (
      block->engine->context->handle, flags, GST_ROUND_UP_4 (block->size), NULL, &status);

  if (!gst_clv_check (status, "clCreateBuffer", error))
    return NULL;
  gst_clv_engine_count (block->engine, GST_CLV_COUNT_ALLOCATIONS);
  return buffer;
}

static gboolean
ensure_buffer (GstClvBlock *block, GError **error)
{
  static const cl_uint zero = 0;
  GstClvContext *context = block->engine->context;
  cl_event filled;

  if (block->buffer)
    return TRUE;
  block->buffer = create_buffer (block, block->engine->staged ? 0 : CL_MEM_ALLOC_HOST_PTR, error);
  if (!block->buffer)
    return FALSE;

  /* Kernels skip the padding after rows, which must not show what the memory held before. */
  if (!GST_CLV_CALL (error, clEnqueueFillBuffer, context->kernels.handle, block->buffer, &zero,
          sizeof (zero), 0, GST_ROUND_UP_4 (block->size), 0, NULL, &filled)) {
    g_clear_pointer (&block->buffer, clReleaseMemObject);
    return FALSE;
  }
  gst_clv_event_set (&block->last_use, filled);
  return submit (context, &context->kernels, &block->last_write, filled, error);
}

/* Some drivers wait inside a map that should not block, so this lets go of the block_lock
 * meanwhile. The caller holds the map_lock too. Without @done, the map blocks. */
static gboolean
map_buffer (GstClvBlock *block, cl_mem buffer, cl_map_flags flags, GstClvWaitList waits,
    cl_event *done, GError **error)
{
  GstClvContext *context = block->engine->context;
  const gsize size = flags == CL_MAP_WRITE_INVALIDATE_REGION ? block->transfer_size : block->size;
  cl_int status;

  for (guint i = 0; i < waits.count; i++)
    clRetainEvent (waits.events[i]);
  g_mutex_unlock (&context->block_lock);
  gpointer host = clEnqueueMapBuffer (context->downloads.handle, buffer, !done, flags,
      block->origin, size, GST_CLV_WAITING_FOR (waits), done, &status);
  g_mutex_lock (&context->block_lock);
  for (guint i = 0; i < waits.count; i++)
    clReleaseEvent (waits.events[i]);
  block->host = host;
  return gst_clv_check (status, "clEnqueueMapBuffer", error);
}

static gboolean
ensure_pinned (GstClvBlock *block, GError **error)
{
  if (!block->engine->staged || block->host)
    return TRUE;
  if (!block->pinned)
    block->pinned = create_buffer (block, CL_MEM_ALLOC_HOST_PTR, error);
  return block->pinned &&
      map_buffer (
          block, block->pinned, CL_MAP_READ | CL_MAP_WRITE, (GstClvWaitList){ 0 }, NULL, error);
}

/* Unmaps a zero-copy block before a kernel needs it, or a pinned buffer before it is freed. */
static gboolean
enqueue_unmap (GstClvBlock *block, GError **error)
{
  GstClvContext *context = block->engine->context;
  GstClvWaitList waits = { 0 };
  cl_event unmapped;

  gst_clv_wait_list_add (&waits, block->to_host);
  if (!GST_CLV_CALL (error, clEnqueueUnmapMemObject, context->uploads.handle,
          block->pinned ? block->pinned : block->buffer, block->host, GST_CLV_WAITING_FOR (waits),
          &unmapped))
    return FALSE;
  block->host = NULL;
  block->host_is_writable = FALSE;
  block->kernels_wait_for_to_device = FALSE;
  return submit (context, &context->uploads, &block->to_device, unmapped, error);
}

static gboolean
try_to_unmap (GstClvBlock *block)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);
  return !block->host || enqueue_unmap (block, NULL);
}

static void
unmap_before_freeing (GstClvBlock *block)
{
  GstClvContext *context = block->engine->context;

  if (gst_clv_watch_check_not_lost (context, NULL) && try_to_unmap (block))
    return;
  /* Pending transfers hold only the address of pinned memory, and no reference. Without an unmap
   * that waits for them, the transfers must end before the memory is freed. */
  gst_clv_context_finish (context);
  try_to_unmap (block);
}

void
gst_clv_block_free (GstClvBlock *block)
{
  if (!block)
    return;

  if (block->host)
    unmap_before_freeing (block);
  gst_clv_block_end_interop (block);
  g_clear_pointer (&block->pinned, clReleaseMemObject);
  g_clear_pointer (&block->buffer, clReleaseMemObject);
  gst_clv_event_set (&block->last_use, NULL);
  gst_clv_event_set (&block->last_write, NULL);
  gst_clv_event_set (&block->to_device, NULL);
  gst_clv_event_set (&block->to_host, NULL);
  g_mutex_clear (&block->map_lock);
  gst_clv_engine_unref (block->engine);
  g_free (block);
}

gboolean
gst_clv_block_reserve (GstClvBlock **block, GstClvEngine *engine, guint64 size, GError **error)
{
  if (*block && (*block)->size >= size)
    return TRUE;
  gst_clv_block_free (*block);
  *block = gst_clv_block_new (engine, size, error);
  return *block != NULL;
}

gsize
gst_clv_block_get_size (const GstClvBlock *block)
{
  return block->size;
}

GstClvEngine *
gst_clv_block_get_engine (const GstClvBlock *block)
{
  return block->engine;
}

void
gst_clv_block_set_frame_size (GstClvBlock *block, gsize size)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);
  block->is_frame = TRUE;
  block->transfer_size = CLAMP (size, 1, block->size);
}

void
gst_clv_block_discard (GstClvBlock *block)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);
  block->is_discarded = TRUE;
}

gboolean
gst_clv_block_commit (GstClvBlock *block, GError **error)
{
  LOCK_FOR_MAP (block);
  return ensure_buffer (block, error) && ensure_pinned (block, error);
}

gboolean
gst_clv_block_is_on_device (GstClvBlock *block)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);
  return block->has_result && !block->device_is_stale;
}

gboolean
gst_clv_block_is_being_written (GstClvBlock *block)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);
  return block->being_written;
}

static gboolean
enqueue_download (GstClvBlock *block, GstClvQueue *queue, cl_event *done, GError **error)
{
  GstClvWaitList waits = { 0 };

  if (queue != &block->engine->context->kernels)
    gst_clv_wait_list_add (&waits, block->last_write);
  return GST_CLV_CALL (error, clEnqueueReadBuffer, queue->handle, block->buffer, CL_FALSE, 0,
      block->transfer_size, block->host, GST_CLV_WAITING_FOR (waits), done);
}

static gboolean
enqueue_map (GstClvBlock *block, gboolean writable, cl_event *done, GError **error)
{
  const cl_map_flags for_writing =
      block->is_discarded ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ | CL_MAP_WRITE;
  GstClvWaitList waits = { 0 };

  if (block->host && !enqueue_unmap (block, error))
    return FALSE;

  /* Kernels may go on reading a buffer that is mapped for reading only. */
  gst_clv_wait_list_add (&waits, writable ? block->last_use : block->last_write);
  gst_clv_wait_list_add (&waits, block->to_device);
  if (!map_buffer (block, block->buffer, writable ? for_writing : CL_MAP_READ, waits, done, error))
    return FALSE;
  block->host_is_writable = writable;
  return TRUE;
}

/* Enqueues a download or a map if one is needed. The host may use its view once to_host ends. */
static gboolean
make_host_current (GstClvBlock *block, gboolean writable, GError **error)
{
  GstClvEngine *engine = block->engine;
  GstClvContext *context = engine->context;
  GstClvQueue *queue = engine->staged && !block->is_frame ? &context->kernels : &context->downloads;
  cl_event done;

  if (!gst_clv_watch_check_not_lost (context, error) || !ensure_buffer (block, error) ||
      !ensure_pinned (block, error) ||
      !gst_clv_block_order_after_application (block, writable, error))
    return FALSE;
  if (engine->staged ? !block->host_is_stale
                     : block->host && (block->host_is_writable || !writable))
    return TRUE;

  if ((queue != &context->kernels && !gst_clv_watch_flush (context, &context->kernels, error)) ||
      !(engine->staged ? enqueue_download (block, queue, &done, error)
                       : enqueue_map (block, writable, &done, error)))
    return FALSE;

  if (block->is_frame && block->has_result && block->host_is_stale)
    gst_clv_engine_count (engine, GST_CLV_COUNT_DOWNLOADS);
  block->host_is_stale = FALSE;
  block->kernels_wait_for_to_host = FALSE;
  return submit (context, queue, &block->to_host, done, error);
}

gboolean
gst_clv_block_finish_output (GstClvBlock *block, GError **error)
{
  LOCK_FOR_MAP (block);

  block->results_mapped_in_a_row =
      block->result_was_mapped ? MIN (block->results_mapped_in_a_row + 1, MAPS_BEFORE_PREFETCH) : 0;
  block->result_was_mapped = FALSE;
  return block->results_mapped_in_a_row < MAPS_BEFORE_PREFETCH ||
      make_host_current (block, FALSE, error);
}

/* Fills @pending with references to the events that must end before the host uses the returned
 * view. Even after a failure, the caller must unmap the block. */
static gpointer
begin_map (GstClvBlock *block, gboolean writable, cl_event pending[2], GError **error)
{
  LOCK_FOR_MAP (block);

  /* The map is recorded first, so that no kernel can conflict with it while map_buffer() lets go of
   * the block_lock. */
  block->maps++;
  block->being_written |= writable;
  if (!block->host_may_read) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "An element needs a frame on the host, but its cl_mem forbids that. Create it without "
        "CL_MEM_HOST_NO_ACCESS and CL_MEM_HOST_WRITE_ONLY.");
    return NULL;
  }
  if (!make_host_current (block, writable, error))
    return NULL;

  gst_clv_event_set (&pending[0], block->to_host);
  if (writable) {
    gst_clv_event_set (
        &pending[1], gst_clv_watch_if_pending (&block->engine->context->uploads, block->to_device));
    block->device_is_stale = TRUE;
    block->is_discarded = FALSE;
  }
  block->result_was_mapped = TRUE;
  return block->host;
}

/* Fails if the block holds a result from the device and any command of the context has failed. */
static gboolean
finish_map (GstClvBlock *block, cl_event awaited, GError **error)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);

  if (block->to_host == awaited)
    gst_clv_event_set (&block->to_host, NULL);
  return !block->has_result || gst_clv_watch_check (block->engine->context, error);
}

gpointer
gst_clv_block_map (GstClvBlock *block, GstMapFlags access, GError **error)
{
  GstClvContext *context = block->engine->context;
  cl_event pending[2] = { NULL };
  gpointer host = begin_map (block, (access & GST_MAP_WRITE) != 0, pending, error);
  gboolean ready = host != NULL;

  for (guint i = 0; i < G_N_ELEMENTS (pending) && ready; i++)
    ready = !pending[i] || gst_clv_watch_wait (context, pending[i], &block->usual_wait, error);
  ready = ready && finish_map (block, pending[0], error);
  for (guint i = 0; i < G_N_ELEMENTS (pending); i++)
    gst_clv_event_set (&pending[i], NULL);
  if (ready)
    return host;
  gst_clv_block_unmap (block);
  return NULL;
}

void
gst_clv_block_unmap (GstClvBlock *block)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);

  if (--block->maps > 0)
    return;
  block->being_written = FALSE;
  /* A kernel may read a buffer that is mapped for reading, but not one that is mapped for writing.
   * So a writable map ends here, before a reader can share it. If the unmap fails, the next launch
   * tries again. A lost context is left alone, since its map may never have been submitted. */
  if (block->host_is_writable && gst_clv_watch_check_not_lost (block->engine->context, NULL))
    enqueue_unmap (block, NULL);
}

gboolean
gst_clv_block_write (GstClvBlock *block, gconstpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (size <= block->size, FALSE);

  gpointer host = gst_clv_block_map (block, GST_MAP_WRITE, error);
  if (!host)
    return FALSE;
  memcpy (host, data, size);
  gst_clv_block_unmap (block);
  return TRUE;
}

static gboolean
upload (GstClvBlock *block, GError **error)
{
  GstClvContext *context = block->engine->context;
  GstClvWaitList waits = { 0 };
  cl_event done;

  gst_clv_wait_list_add (&waits, gst_clv_watch_if_pending (&context->kernels, block->last_use));
  if (!gst_clv_watch_flush (context, &context->kernels, error) ||
      !GST_CLV_CALL (error, clEnqueueWriteBuffer, context->uploads.handle, block->buffer, CL_FALSE,
          0, block->transfer_size, block->host, GST_CLV_WAITING_FOR (waits), &done))
    return FALSE;
  block->kernels_wait_for_to_device = FALSE;
  return submit (context, &context->uploads, &block->to_device, done, error);
}

cl_mem
gst_clv_block_before_launch (GstClvBlock *block, GstClvArgKind kind, GstClvEngine *user,
    GstClvWaitList *waits, GError **error)
{
  const gboolean writes = kind != GST_CLV_ARG_READ;
  const gboolean staged = block->engine->staged;

  if (block->being_written || (writes && block->maps > 0)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY,
        "A buffer is still mapped while a kernel needs it. Unmap buffers before pushing or "
        "releasing them.");
    return NULL;
  }
  if (writes && block->is_wrapped) {
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_ARGUMENT,
        "A kernel would write to an input frame. Pass its block with GST_CLV_READ().");
    return NULL;
  }
  if (!ensure_buffer (block, error) ||
      !gst_clv_block_order_after_application (block, writes, error))
    return NULL;
  if (!staged && block->host && (writes || block->host_is_writable) &&
      !enqueue_unmap (block, error))
    return NULL;

  if (block->device_is_stale && kind != GST_CLV_ARG_WRITE) {
    if (staged && !upload (block, error))
      return NULL;
    if (block->is_frame)
      gst_clv_engine_count (user, GST_CLV_COUNT_UPLOADS);
    block->device_is_stale = FALSE;
  }

  if (!block->kernels_wait_for_to_device)
    gst_clv_wait_list_add (waits, block->to_device);
  if (writes && !block->kernels_wait_for_to_host)
    gst_clv_wait_list_add (waits, block->to_host);
  return block->buffer;
}

void
gst_clv_block_after_launch (GstClvBlock *block, GstClvArgKind kind, cl_event launch)
{
  gst_clv_event_set (&block->last_use, launch);
  block->kernels_wait_for_to_device = TRUE;
  if (kind == GST_CLV_ARG_READ)
    return;

  gst_clv_event_set (&block->last_write, launch);
  gst_clv_event_set (&block->to_device, NULL);
  block->kernels_wait_for_to_host = TRUE;
  block->host_is_stale = block->has_result = TRUE;
  block->device_is_stale = block->is_discarded = FALSE;
}

gboolean
gst_clv_block_before_copy (GstClvCopy *copy, GstClvEngine *user, GError **error)
{
  if (!gst_clv_watch_check_not_lost (user->context, error))
    return FALSE;
  if (copy->from)
    copy->source =
        gst_clv_block_before_launch (copy->from, GST_CLV_ARG_READ, user, &copy->waits, error);
  if (copy->source && copy->to)
    copy->target =
        gst_clv_block_before_launch (copy->to, GST_CLV_ARG_WRITE, user, &copy->waits, error);
  return copy->source && copy->target;
}

void
gst_clv_block_after_copy (const GstClvCopy *copy, GstClvEngine *user, cl_event command)
{
  if (copy->from)
    gst_clv_block_after_launch (copy->from, GST_CLV_ARG_READ, command);
  if (copy->to)
    gst_clv_block_after_launch (copy->to, GST_CLV_ARG_WRITE, command);
  gst_clv_engine_add_command (user, command);
}

gboolean
gst_clv_block_copy (GstClvBlock *from, gsize from_offset, GstClvBlock *to, gsize to_offset,
    gsize size, GError **error)
{
  GstClvEngine *engine = gst_clv_block_get_engine (to);
  GST_CLV_LOCK_BLOCKS (engine->context);
  GstClvCopy copy = { from, to };
  cl_event done;

  if (!gst_clv_block_before_copy (&copy, engine, error) ||
      !GST_CLV_CALL (error, clEnqueueCopyBuffer, engine->context->kernels.handle, copy.source,
          copy.target, from_offset, to_offset, size, GST_CLV_WAITING_FOR (copy.waits), &done))
    return FALSE;
  gst_clv_block_after_copy (&copy, engine, done);
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Orders our commands after the application's own. The application's events enter our kernel queue
 * as late as possible, as a barrier before the first command that conflicts with them. */

#include "block-state.h"
#include "clvision/context/call.h"
#include "clvision/context/watch.h"

/* Makes the block's last use a command that ends after @waits and all kernels so far. */
static gboolean
enqueue_barrier (GstClvBlock *block, const GstClvWaitList *waits, GError **error)
{
  GstClvContext *context = block->engine->context;
  cl_event barrier;

  if (!GST_CLV_CALL (error, clEnqueueBarrierWithWaitList, context->kernels.handle,
          GST_CLV_WAITING_FOR (*waits), &barrier))
    return FALSE;
  gst_clv_watch_add (context, &context->kernels, barrier);
  gst_clv_event_set (&block->last_use, NULL);
  block->last_use = barrier;
  return TRUE;
}

gboolean
gst_clv_block_order_after_write (GstClvBlock *block, GError **error)
{
  GstClvContext *context = block->engine->context;
  GstClvWaitList waits = { 0 };

  /* Some drivers run the commands after a failed one, so the outcome of the application's write is
   * checked too. */
  if (block->application_write)
    gst_clv_watch_add (context, &context->kernels, block->application_write);
  gst_clv_wait_list_add (&waits, block->application_write);
  if (!enqueue_barrier (block, &waits, error))
    return FALSE;
  gst_clv_event_set (&block->last_write, block->last_use);
  gst_clv_event_set (&block->application_write, NULL);
  return TRUE;
}

static void
forget_reads (GstClvBlock *block)
{
  while (block->n_application_reads > 0)
    gst_clv_event_set (&block->application_reads[--block->n_application_reads], NULL);
}

/* @also may be NULL. */
static gboolean
order_after_reads (GstClvBlock *block, cl_event also, GError **error)
{
  GstClvWaitList waits = { 0 };

  gst_clv_wait_list_add (&waits, also);
  for (guint i = 0; i < block->n_application_reads; i++)
    gst_clv_wait_list_add (&waits, block->application_reads[i]);
  if (waits.count > 0 && !enqueue_barrier (block, &waits, error))
    return FALSE;
  forget_reads (block);
  return TRUE;
}

gboolean
gst_clv_block_order_after_application (GstClvBlock *block, gboolean writes, GError **error)
{
  return (!block->application_write || gst_clv_block_order_after_write (block, error)) &&
      (!writes || block->n_application_reads == 0 || order_after_reads (block, NULL, error));
}

gboolean
gst_clv_block_note_read (GstClvBlock *block, cl_event done, GError **error)
{
  GST_CLV_LOCK_BLOCKS (block->engine->context);

  if (block->n_application_reads == MAX_APPLICATION_EVENTS)
    return order_after_reads (block, done, error);
  gst_clv_event_set (&block->application_reads[block->n_application_reads++], done);
  return TRUE;
}

static gboolean
submit_last_use (GstClvBlock *block)
{
  GstClvContext *context = block->engine->context;
  GST_CLV_LOCK_BLOCKS (context);

  return gst_clv_watch_check_not_lost (context, NULL) &&
      order_after_reads (block, block->to_device, NULL) &&
      gst_clv_watch_flush (context, &context->kernels, NULL);
}

/* The event after which nothing reads the block. After a failure, waits and returns NULL. */
static cl_event
get_final_event (GstClvBlock *block)
{
  if (submit_last_use (block))
    return block->last_use;
  gst_clv_context_finish (block->engine->context);
  for (guint i = 0; i < block->n_application_reads; i++)
    clWaitForEvents (1, &block->application_reads[i]);
  return NULL;
}

void
gst_clv_block_end_interop (GstClvBlock *block)
{
  if (block->release)
    block->release (get_final_event (block), block->release_data);
  gst_clv_event_set (&block->application_write, NULL);
  forget_reads (block);
}

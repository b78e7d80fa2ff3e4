/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "watch.h"

#include "call.h"
#include "spread.h"

/* A sleep overshoots by up to this many microseconds, so the end of a wait is polled. */
#define SLEEP_OVERSHOOT 250
#define LONGEST_POLL_INTERVAL 1000
/* Where the host reads no results, commands are checked in batches of this many. */
#define BATCH 64

/* Takes @fault, and returns FALSE. The context keeps its first fault, and *@error gets a copy of
 * that first one. */
static gboolean
mark_lost (GstClvContext *context, GError *fault, GError **error)
{
  if (!g_atomic_pointer_compare_and_exchange (&context->loss, NULL, fault))
    g_error_free (fault);
  gst_clv_context_retire (context);
  return gst_clv_watch_check_not_lost (context, error);
}

gboolean
gst_clv_watch_check_not_lost (GstClvContext *context, GError **error)
{
  const GError *loss = g_atomic_pointer_get (&context->loss);

  if (G_UNLIKELY (loss))
    g_propagate_error (error, g_error_copy (loss));
  return !loss;
}

gboolean
gst_clv_watch_flush (GstClvContext *context, GstClvQueue *queue, GError **error)
{
  GError *fault = NULL;

  /* Commands that were not submitted may never end, so nobody may wait for them. */
  queue->is_flushed = queue->is_flushed || GST_CLV_CALL (&fault, clFlush, queue->handle);
  return queue->is_flushed || mark_lost (context, fault, error);
}

static gboolean
query_status (cl_event event, cl_int *status, GError **error)
{
  return GST_CLV_CALL (error, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
      sizeof (*status), status, NULL);
}

/* Some GPU drivers spin in clWaitForEvents and deliver callbacks a frame late. So this function
 * sleeps through most of the usual wait, polls around its end, and polls less often if the command
 * takes longer. */
static gboolean
poll_until_done (cl_event event, gint *usual_wait, cl_int *status, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  const gint64 usual = g_atomic_int_get (usual_wait);
  gboolean overslept = usual > SLEEP_OVERSHOOT;
  gint64 waited = 0;

  if (overslept)
    g_usleep (usual - SLEEP_OVERSHOOT);
  for (;; overslept = FALSE) {
    if (!query_status (event, status, error))
      return FALSE;
    waited = g_get_monotonic_time () - start;
    if (*status <= CL_COMPLETE)
      break;
    if (waited < usual + SLEEP_OVERSHOOT)
      g_thread_yield ();
    else
      g_usleep (MIN (waited / 16, LONGEST_POLL_INTERVAL));
  }

  /* One long wait must not make the next ones sleep long. */
  const gint64 learned = overslept ? usual * 3 / 4 : MIN (waited, usual * 3 / 2 + SLEEP_OVERSHOOT);
  g_atomic_int_set (usual_wait, (gint) MIN (learned, G_USEC_PER_SEC));
  return TRUE;
}

static const gchar *
command_name (cl_event event)
{
  cl_command_type type = 0;

  clGetEventInfo (event, CL_EVENT_COMMAND_TYPE, sizeof (type), &type, NULL);
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
      return "queued clEnqueueNDRangeKernel";
    case CL_COMMAND_READ_BUFFER:
      return "queued clEnqueueReadBuffer";
    case CL_COMMAND_WRITE_BUFFER:
      return "queued clEnqueueWriteBuffer";
    case CL_COMMAND_MAP_BUFFER:
      return "queued clEnqueueMapBuffer";
    case CL_COMMAND_UNMAP_MEM_OBJECT:
      return "queued clEnqueueUnmapMemObject";
    case CL_COMMAND_FILL_BUFFER:
      return "queued clEnqueueFillBuffer";
    case CL_COMMAND_FILL_IMAGE:
      return "queued clEnqueueFillImage";
    case CL_COMMAND_BARRIER:
      return "queued clEnqueueBarrierWithWaitList";
    case CL_COMMAND_COPY_BUFFER:
      return "queued clEnqueueCopyBuffer";
    case CL_COMMAND_COPY_BUFFER_RECT:
      return "queued clEnqueueCopyBufferRect";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
      return "queued clEnqueueCopyBufferToImage";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
      return "queued clEnqueueCopyImageToBuffer";
    default:
      return "queued command";
  }
}

static gboolean
check_outcome (cl_event event, cl_int status, GError **error)
{
  return status >= CL_COMPLETE || gst_clv_check (status, command_name (event), error);
}

static void
check_ended_commands (GstClvContext *context, GstClvQueue *queue)
{
  GError *fault = NULL;
  guint ended = 0;

  for (; ended < queue->unchecked->len && !fault; ended++) {
    cl_event command = g_ptr_array_index (queue->unchecked, ended);
    cl_int status;

    if (query_status (command, &status, &fault) && check_outcome (command, status, &fault) &&
        status > CL_COMPLETE)
      break;
  }
  g_ptr_array_remove_range (queue->unchecked, 0, ended);
  if (fault)
    mark_lost (context, fault, NULL);
}

void
gst_clv_watch_add (GstClvContext *context, GstClvQueue *queue, cl_event command)
{
  if (queue->unchecked->len >= BATCH)
    check_ended_commands (context, queue);
  clRetainEvent (command);
  g_ptr_array_add (queue->unchecked, command);
  queue->is_flushed = FALSE;
}

cl_event
gst_clv_watch_if_pending (const GstClvQueue *queue, cl_event command)
{
  return g_ptr_array_find (queue->unchecked, command, NULL) ? command : NULL;
}

gboolean
gst_clv_watch_check (GstClvContext *context, GError **error)
{
  check_ended_commands (context, &context->uploads);
  check_ended_commands (context, &context->kernels);
  check_ended_commands (context, &context->downloads);
  return gst_clv_watch_check_not_lost (context, error);
}

static gboolean
wait_until_done (const GstClvContext *context, cl_event event, gint *usual_wait, GError **error)
{
  cl_int status = CL_COMPLETE;

  if (!query_status (event, &status, error))
    return FALSE;
  if (status > CL_COMPLETE && !context->info.is_cpu &&
      !poll_until_done (event, usual_wait, &status, error))
    return FALSE;
  if (!check_outcome (event, status, error))
    return FALSE;

  /* Also after polling: only this call makes a command's writes visible to the host. */
  const cl_int waited = clWaitForEvents (1, &event);
  if (waited != CL_SUCCESS && query_status (event, &status, NULL) &&
      !check_outcome (event, status, error))
    return FALSE;
  return gst_clv_check (waited, "clWaitForEvents", error);
}

gboolean
gst_clv_watch_wait (GstClvContext *context, cl_event command, gint *usual_wait, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  GError *fault = NULL;

  if (!gst_clv_watch_check_not_lost (context, error))
    return FALSE;
  if (!wait_until_done (context, command, usual_wait, &fault))
    return mark_lost (context, fault, error);
  gst_clv_spread_note_wait (context, g_get_monotonic_time () - start);
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "call.h"

#include <CL/cl_ext.h>

/* A sleep overshoots by up to this many microseconds, so so much of a wait is polled. */
#define SLEEP_ERROR 250
#define LONGEST_NAP 1000

GST_DEBUG_CATEGORY (gst_clv_debug);

void
gst_clv_debug_init (void)
{
  GST_DEBUG_CATEGORY_INIT (gst_clv_debug, "clvision", 0, "OpenCL devices, memory and programs");
}

static const gchar *
status_name (cl_int status)
{
#define NAME(status) \
  case status: \
    return #status
  switch (status) {
    NAME (CL_DEVICE_NOT_FOUND);
    NAME (CL_DEVICE_NOT_AVAILABLE);
    NAME (CL_COMPILER_NOT_AVAILABLE);
    NAME (CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME (CL_OUT_OF_RESOURCES);
    NAME (CL_OUT_OF_HOST_MEMORY);
    NAME (CL_BUILD_PROGRAM_FAILURE);
    NAME (CL_MAP_FAILURE);
    NAME (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME (CL_INVALID_VALUE);
    NAME (CL_INVALID_BINARY);
    NAME (CL_INVALID_KERNEL_NAME);
    NAME (CL_INVALID_ARG_INDEX);
    NAME (CL_INVALID_ARG_SIZE);
    NAME (CL_INVALID_KERNEL_ARGS);
    NAME (CL_INVALID_WORK_GROUP_SIZE);
    NAME (CL_INVALID_BUFFER_SIZE);
    NAME (CL_PLATFORM_NOT_FOUND_KHR);
    default:
      return "an error";
  }
#undef NAME
}

gboolean
gst_clv_check (cl_int status, const gchar *call, GError **error)
{
  GST_TRACE ("%s: %d", call, status);
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  const gboolean exhausted = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
      "OpenCL's %s failed with %s (%d). %s, or choose another with the device property.", call,
      status_name (status), status,
      exhausted ? "Use smaller frames, free memory on the device" : "Check the device's driver");
  return FALSE;
}

gboolean
gst_clv_is_device_fault (const GError *error)
{
  return g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED);
}

void
gst_clv_event_set (cl_event *slot, cl_event event)
{
  if (event)
    clRetainEvent (event);
  if (*slot)
    clReleaseEvent (*slot);
  *slot = event;
}

static gboolean
query_status (cl_event event, cl_int *status, GError **error)
{
  return GST_CLV_CALL (error, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
      sizeof (*status), status, NULL);
}

/* Some GPU drivers spin in clWaitForEvents and deliver callbacks a frame late. This sleeps through
 * most of the usual wait, polls around its end, and naps if the command takes longer. */
static gboolean
doze_until_done (cl_event event, gint *usual_wait, cl_int *status, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  const gint64 usual = g_atomic_int_get (usual_wait);
  gboolean overslept = usual > SLEEP_ERROR;
  gint64 waited = 0;

  if (overslept)
    g_usleep (usual - SLEEP_ERROR);
  for (;; overslept = FALSE) {
    if (!query_status (event, status, error))
      return FALSE;
    waited = g_get_monotonic_time () - start;
    if (*status <= CL_COMPLETE)
      break;
    if (waited < usual + SLEEP_ERROR)
      g_thread_yield ();
    else
      g_usleep (MIN (waited / 16, LONGEST_NAP));
  }

  /* One long wait must not make the next ones sleep long. */
  const gint64 learned = overslept ? usual * 3 / 4 : MIN (waited, usual * 3 / 2 + SLEEP_ERROR);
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
    default:
      return "queued command";
  }
}

gboolean
gst_clv_event_wait (const GstClvDevice *device, cl_event event, gint *usual_wait, GError **error)
{
  cl_int status = CL_COMPLETE;

  if (!query_status (event, &status, error))
    return FALSE;
  if (status > CL_COMPLETE && !device->info.is_cpu &&
      !doze_until_done (event, usual_wait, &status, error))
    return FALSE;

  /* Also after polling: only this call makes a command's writes visible to the host. */
  const cl_int waited = status < CL_COMPLETE ? status : clWaitForEvents (1, &event);
  if (waited != CL_SUCCESS && query_status (event, &status, NULL) && status < CL_COMPLETE)
    return gst_clv_check (status, command_name (event), error);
  return gst_clv_check (waited, "clWaitForEvents", error);
}

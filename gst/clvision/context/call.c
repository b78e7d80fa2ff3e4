/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "call.h"

#include <CL/cl_ext.h>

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
    NAME (CL_INVALID_ARG_VALUE);
    NAME (CL_INVALID_CONTEXT);
    NAME (CL_INVALID_DEVICE);
    NAME (CL_INVALID_EVENT);
    NAME (CL_INVALID_IMAGE_SIZE);
    NAME (CL_INVALID_MEM_OBJECT);
    NAME (CL_IMAGE_FORMAT_NOT_SUPPORTED);
    NAME (CL_INVALID_KERNEL_ARGS);
    NAME (CL_INVALID_WORK_GROUP_SIZE);
    NAME (CL_INVALID_BUFFER_SIZE);
    NAME (CL_PLATFORM_NOT_FOUND_KHR);
    default:
      return "an error";
  }
#undef NAME
}

static GstClvErrorKind
classify (cl_int status)
{
  switch (status) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_INVALID_KERNEL_NAME:
      return GST_CLV_ERROR_BUILD;
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_IMAGE_SIZE:
    case CL_INVALID_KERNEL_ARGS:
    case CL_INVALID_MEM_OBJECT:
    case CL_INVALID_SAMPLER:
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return GST_CLV_ERROR_ARGUMENT;
    default:
      return GST_CLV_ERROR_DEVICE;
  }
}

static const gchar *
find_remedy (cl_int status)
{
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
      status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_IMAGE_SIZE)
    return "Use smaller frames, free memory on the device";
  return classify (status) == GST_CLV_ERROR_DEVICE
      ? "Check the device's driver"
      : "Correct the program, update the device's driver";
}

gboolean
gst_clv_check (cl_int status, const gchar *call, GError **error)
{
  GST_TRACE ("%s: %d", call, status);
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;
  g_set_error (error, GST_LIBRARY_ERROR, (gint) classify (status),
      "OpenCL's %s failed with %s (%d). %s, or choose another with the device property.", call,
      status_name (status), status, find_remedy (status));
  return FALSE;
}

void
gst_clv_post_error (GstElement *element, const GError *error)
{
  gst_element_message_full (element, GST_MESSAGE_ERROR, error->domain, error->code,
      g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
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

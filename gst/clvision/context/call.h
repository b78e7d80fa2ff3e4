/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Checking OpenCL calls. */

#pragma once

#include "device.h"
#include "error.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

GST_DEBUG_CATEGORY_EXTERN (gst_clv_debug);
#define GST_CAT_DEFAULT gst_clv_debug

void gst_clv_debug_init (void);

/* Logs @status and, unless it is CL_SUCCESS, sets an error that names @call. */
gboolean gst_clv_check (cl_int status, const gchar *call, GError **error);
#define GST_CLV_CALL(error, function, ...) gst_clv_check (function (__VA_ARGS__), #function, error)

/* Makes *@slot hold a reference to @event. Either may be NULL. */
void gst_clv_event_set (cl_event *slot, cl_event event);

#pragma GCC visibility pop
G_END_DECLS

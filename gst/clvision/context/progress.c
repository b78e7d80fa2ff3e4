/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "progress.h"

static void
post (GstClvEngine *engine, GstProgressType type, const gchar *code, const gchar *text)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);

  if (element)
    gst_element_post_message (
        element, gst_message_new_progress (GST_OBJECT (element), type, code, text));
}

void
gst_clv_post_build_progress (GstClvEngine *engine, GstProgressType type)
{
  static const gchar *const texts[] = {
    [GST_PROGRESS_TYPE_START] = "Compiling an OpenCL program",
    [GST_PROGRESS_TYPE_COMPLETE] = "Compiled an OpenCL program",
    [GST_PROGRESS_TYPE_CANCELED] = "Stopped compiling an OpenCL program",
    [GST_PROGRESS_TYPE_ERROR] = "Could not compile an OpenCL program",
  };

  post (engine, type, "build", texts[type]);
}

void
gst_clv_post_quick_start_progress (GstClvEngine *engine, GstProgressType type)
{
  static const gchar *const texts[] = {
    [GST_PROGRESS_TYPE_START] = "Running a plain kernel until the tuned ones are compiled",
    [GST_PROGRESS_TYPE_COMPLETE] = "Running the tuned kernels",
    [GST_PROGRESS_TYPE_CANCELED] = "Stopped before the tuned kernels were compiled",
    [GST_PROGRESS_TYPE_ERROR] = "Staying with the plain kernel",
  };

  post (engine, type, "quick-start", texts[type]);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "quick-start.h"

#include "clvision/context/error.h"
#include "clvision/context/progress.h"
#include "kernel.h"

struct _GstClvQuickStart {
  GstClvEngine *engine;
  GstClvPrepareFunc prepare_tuned;
  gpointer data;

  gboolean is_plain;
  gboolean stays_plain;
  GStrv missing; /* The source, options and name of the kernel to build next. */
  GstClvAsyncBuild *build;
};

/* The GstClvQuickStart whose prepare_tuned() is running on this thread. */
static GPrivate preparing;

static gboolean
is_in_pipeline (GstObject *object)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (object);

  return parent ? is_in_pipeline (parent) : GST_IS_PIPELINE (object);
}

gboolean
gst_clv_engine_is_live (GstClvEngine *engine)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);
  g_autoptr (GstPad) pad = element ? gst_element_get_static_pad (element, "sink") : NULL;
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (pad && is_in_pipeline (GST_OBJECT (element)) && gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}

GstClvQuickStart *
gst_clv_quick_start_new (GstClvEngine *engine, GstClvPrepareFunc prepare_tuned, gpointer data)
{
  GstClvQuickStart *start = g_new (GstClvQuickStart, 1);
  const gboolean is_forced = g_strcmp0 (g_getenv ("GST_CLVISION_PLAIN"), "1") == 0;

  *start = (GstClvQuickStart){ engine, prepare_tuned, data, is_forced, is_forced };
  return start;
}

void
gst_clv_quick_start_free (GstClvQuickStart *start)
{
  g_clear_pointer (&start->build, gst_clv_async_build_cancel);
  if (start->is_plain && !start->stays_plain)
    gst_clv_post_quick_start_progress (start->engine, GST_PROGRESS_TYPE_CANCELED);
  g_strfreev (start->missing);
  g_free (start);
}

gboolean
gst_clv_quick_start_defers (
    const gchar *source, const gchar *options, const gchar *name, GError **error)
{
  GstClvQuickStart *start = g_private_get (&preparing);
  const gchar *kernel[] = { source, options ? options : "", name, NULL };

  if (!start || !gst_clv_engine_is_live (start->engine))
    return FALSE;
  if (!start->missing)
    start->missing = g_strdupv ((GStrv) kernel);
  g_set_error (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_BUILD, "%s is not compiled yet.", name);
  return TRUE;
}

gboolean
gst_clv_quick_start_prepare (GstClvQuickStart *start, GError **error)
{
  const gboolean was_plain = start->is_plain;
  g_autoptr (GError) fault = NULL;

  if (start->build || start->stays_plain)
    return TRUE;

  g_clear_pointer (&start->missing, g_strfreev);
  g_private_set (&preparing, start);
  const gboolean is_prepared = start->prepare_tuned (start->data, &fault);
  g_private_set (&preparing, NULL);
  if (!is_prepared && !start->missing) {
    g_propagate_error (error, g_steal_pointer (&fault));
    return FALSE;
  }

  start->is_plain = start->missing != NULL;
  if (start->is_plain != was_plain) {
    gst_clv_post_quick_start_progress (
        start->engine, was_plain ? GST_PROGRESS_TYPE_COMPLETE : GST_PROGRESS_TYPE_START);
  }
  return TRUE;
}

gboolean
gst_clv_quick_start_is_plain (const GstClvQuickStart *start)
{
  return start->is_plain;
}

static void
give_up (GstClvQuickStart *start, const GError *cause)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&start->engine->element);

  start->stays_plain = TRUE;
  gst_element_message_full (element, GST_MESSAGE_WARNING, cause->domain, cause->code,
      g_strconcat ("The stream stays with a slower kernel, since a tuned one could not be built. ",
          cause->message, NULL),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
  gst_clv_post_quick_start_progress (start->engine, GST_PROGRESS_TYPE_ERROR);
}

gboolean
gst_clv_quick_start_end_frame (GstClvQuickStart *start, GError **error)
{
  if (start->missing) {
    g_auto (GStrv) kernel = g_steal_pointer (&start->missing);

    /* A driver may still be compiling the plain kernel, which no other build is to hold up. */
    if (!gst_clv_engine_drain (start->engine, error))
      return FALSE;
    start->build = gst_clv_async_build_new (start->engine, kernel[0], kernel[1], kernel[2]);
  } else if (start->build && gst_clv_async_build_is_done (start->build)) {
    g_autoptr (GError) fault = NULL;
    /* Holding the kernel keeps its program in the context, where prepare_tuned() finds it. */
    g_autoptr (GstClvKernel) built =
        gst_clv_async_build_finish (g_steal_pointer (&start->build), &fault);

    if (built)
      return gst_clv_quick_start_prepare (start, error);
    give_up (start, fault);
  }
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a context travels between elements and the application, in GstContext queries and messages.
 *
 * No element posts HAVE_CONTEXT. A bin would pass that context to all its children, in place of
 * the application's, and would keep it after a fault. */

#include "context-private.h"

#include "watch.h"

GstContext *
gst_clv_context_to_gst_context (GstClvContext *context)
{
  g_return_val_if_fail (GST_CLV_IS_CONTEXT (context), NULL);

  GstContext *shared = gst_context_new (GST_CLV_CONTEXT_TYPE, TRUE);

  gst_structure_set (
      gst_context_writable_structure (shared), "context", GST_TYPE_CLV_CONTEXT, context, NULL);
  return shared;
}

GstClvContext *
gst_clv_context_from_gst_context (const GstContext *shared)
{
  GstClvContext *context = NULL;

  if (gst_context_has_context_type (shared, GST_CLV_CONTEXT_TYPE)) {
    gst_structure_get (
        gst_context_get_structure (shared), "context", GST_TYPE_CLV_CONTEXT, &context, NULL);
  }
  return context;
}

gboolean
gst_clv_context_answer_query (GstClvContext *context, GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CLV_CONTEXT_TYPE))
    return FALSE;

  g_autoptr (GstContext) shared = gst_clv_context_to_gst_context (context);
  gst_query_set_context (query, shared);
  return TRUE;
}

static GstClvContext *
get_given (GstElement *element)
{
  g_autoptr (GstContext) shared = gst_element_get_context (element, GST_CLV_CONTEXT_TYPE);

  return shared ? gst_clv_context_from_gst_context (shared) : NULL;
}

/* Returns whether to go on to the next pad. A neighbour's default context does not count, so that
 * `device=auto` means the same whatever the neighbours have chosen. */
static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer result)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLV_CONTEXT_TYPE);
  GstClvContext **context = result;
  GstContext *shared = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &shared);
  *context = shared ? gst_clv_context_from_gst_context (shared) : NULL;
  if (*context && !(*context)->is_wrapped)
    gst_clear_object (context);
  return *context == NULL;
}

static GstClvContext *
ask_application (GstElement *element)
{
  GstClvContext *context = get_given (element);

  if (!context)
    gst_element_foreach_pad (element, ask_peer, &context);
  if (context)
    return context;
  gst_element_post_message (
      element, gst_message_new_need_context (GST_OBJECT (element), GST_CLV_CONTEXT_TYPE));
  return get_given (element);
}

GstClvContext *
gst_clv_context_find (GstElement *element, const gchar *choice, GError **error)
{
  g_autoptr (GstClvContext) given = element ? ask_application (element) : NULL;

  if (given && !gst_clv_device_choice_is_auto (choice)) {
    g_autoptr (GArray) devices = gst_clv_device_list (error);
    const GstClvDeviceInfo *info = devices ? gst_clv_device_choose (devices, choice, error) : NULL;

    if (!info)
      return NULL;
    if (info->id != given->info.id)
      gst_clear_object (&given);
  }
  if (!given)
    return gst_clv_context_get_default (choice, error);
  if (gst_clv_watch_check_not_lost (given, error))
    return g_steal_pointer (&given);
  g_prefix_error (error, "The application's context is lost; give the pipeline a new one. ");
  return NULL;
}

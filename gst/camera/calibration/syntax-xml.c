/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* XML, as OpenCV's FileStorage writes it. Attributes are ignored. */

#include <gst/gst.h>

#include "syntax.h"

typedef struct {
  GstClvNode *current; /* The open element. */
  GString *text;
} Builder;

gboolean
gst_clv_is_xml (const gchar *text)
{
  return text[strspn (text, GST_CLV_BLANKS)] == '<';
}

static void
xml_start (GMarkupParseContext *context, const gchar *name, const gchar **attributes,
    const gchar **values, gpointer data, GError **error)
{
  Builder *builder = data;
  /* OpenCV calls the items of a list "_". */
  const gboolean keyless = builder->current->depth == 0 || g_str_equal (name, "_");
  gint line = 0;

  g_markup_parse_context_get_position (context, &line, NULL);
  g_string_truncate (builder->text, 0);
  builder->current = gst_clv_node_new (builder->current, keyless ? NULL : name, line);
  gst_clv_node_check_depth (builder->current, error);
}

static void
xml_end (GMarkupParseContext *context, const gchar *name, gpointer data, GError **error)
{
  Builder *builder = data;

  if (!builder->current->children) {
    /* OpenCV quotes strings. */
    const gchar *text = g_strstrip (g_strdelimit (builder->text->str, "\"", ' '));
    gst_clv_node_set_text (builder->current, text, strlen (text));
  }
  builder->current = builder->current->parent;
}

static void
xml_text (
    GMarkupParseContext *context, const gchar *text, gsize size, gpointer data, GError **error)
{
  g_string_append_len (((Builder *) data)->text, text, (gssize) size);
}

gboolean
gst_clv_parse_xml (GstClvDocuments *documents, gchar *text, GError **error)
{
  static const GMarkupParser parser = { xml_start, xml_end, xml_text };
  g_autoptr (GString) element_text = g_string_new (NULL);
  Builder builder = { .current = documents->root, .text = element_text };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &builder, NULL);
  g_autoptr (GError) failure = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &failure) &&
      g_markup_parse_context_end_parse (context, &failure))
    return TRUE;

  /* GMarkup's messages can quote half a character. */
  g_autofree gchar *cause = g_utf8_make_valid (failure->message, -1);
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, cause);
  return FALSE;
}

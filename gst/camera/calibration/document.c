/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "document.h"

#include "common/text-file.h"
#include "syntax.h"

#define TOO_LARGE \
  "it is larger than 1 MiB, as no calibration is. Of a topic's echo, keep one message"
/* "ros2 topic echo" prints this notice between messages. Its last line runs into the next "---". */
#define LOST_MESSAGE_NOTICE \
  "^(?:A message was lost!!!|[\t ]++total count(?: change)?:[^\\d\n]*+\\d++)"

/* The first syntax that matches is taken. If none does, the text is read as YAML. */
static const struct {
  gboolean (*matches) (const gchar *text);
  gboolean (*parse) (GstClvDocuments *documents, gchar *text, GError **error);
} PLAIN_SYNTAXES[] = {
  { gst_clv_is_numbers, gst_clv_parse_numbers },
  { gst_clv_is_rows, gst_clv_parse_rows },
  { gst_clv_is_key_file, gst_clv_parse_key_file },
};

/* Blanks comment lines, the fences of text that was copied from Markdown, and directives. OpenCV's
 * directive %YAML:1.0 is not valid YAML. */
static void
blank_remarks (gchar *text)
{
  for (gchar *line = text; *line; line = next_line (line)) {
    if (*line == '%' || starts_with (line, "```") || line[strspn (line, " ")] == '#')
      blank_out (line, next_line (line));
  }
}

static gboolean
parse_text (GstClvDocuments *documents, const gchar *original, GError **error)
{
  g_autofree gchar *text = replace_matches (original, LOST_MESSAGE_NOTICE, "");
  /* A file that is indented with both tabs and spaces may be misread, whatever a tab's width. */
  const gboolean mixed_indentation = strstr (text, "\n\t") && strstr (text, "\n ");

  g_strdelimit (text, "\t", ' ');
  documents->hash = g_str_hash (text);
  if (gst_clv_is_xml (text))
    return gst_clv_parse_xml (documents, text, error);

  blank_remarks (text);
  for (guint i = 0; i < G_N_ELEMENTS (PLAIN_SYNTAXES); i++) {
    if (PLAIN_SYNTAXES[i].matches (text))
      return PLAIN_SYNTAXES[i].parse (documents, text, error);
  }

  const gboolean parsed = gst_clv_parse_yaml (documents, text, error);
  if (mixed_indentation) {
    g_prefix_error (
        parsed ? &documents->skipped : error, "it is indented with both tabs and spaces; ");
  }
  return parsed;
}

/* Takes @text, which may be NULL. */
static GstClvDocuments *
documents_new (gchar *text, GError **error)
{
  g_autofree gchar *owned = text;
  g_autoptr (GstClvDocuments) documents = g_atomic_rc_box_new0 (GstClvDocuments);

  documents->root = gst_clv_node_new (NULL, NULL, 1);
  return owned && parse_text (documents, owned, error) ? g_steal_pointer (&documents) : NULL;
}

GstClvDocuments *
gst_clv_documents_parse (const gchar *bytes, gsize size, GError **error)
{
  return documents_new (
      gst_clv_decode_text (bytes, size, GST_CLV_MAX_FILE_SIZE, TOO_LARGE, error), error);
}

GstClvDocuments *
gst_clv_documents_load (const gchar *path, GError **error)
{
  return documents_new (gst_clv_load_text (path, GST_CLV_MAX_FILE_SIZE, TOO_LARGE, error), error);
}

GstClvDocuments *
gst_clv_documents_ref (GstClvDocuments *documents)
{
  return g_atomic_rc_box_acquire (documents);
}

static void
clear_documents (gpointer data)
{
  GstClvDocuments *documents = data;

  gst_clv_node_free (documents->root);
  g_clear_error (&documents->skipped);
}

void
gst_clv_documents_unref (GstClvDocuments *documents)
{
  g_atomic_rc_box_release_full (documents, clear_documents);
}

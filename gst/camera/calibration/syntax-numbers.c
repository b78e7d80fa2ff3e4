/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bare numbers, which become a mapping with their rows under the key "matrix". */

#include "syntax.h"

gboolean
gst_clv_parse_numbers (GstClvDocuments *documents, gchar *text, GError **error)
{
  GstClvNode *document = gst_clv_node_new (documents->root, NULL, 1);
  GstClvNode *rows = gst_clv_node_new (document, "matrix", 1);

  for (guint line = 1; *text; text = next_line (text), line++) {
    const gsize length = strcspn (text, "#\n");

    if (strspn (text, " ,;[]") < length)
      gst_clv_node_set_text (gst_clv_node_new (rows, NULL, line), text, length);
  }
  return TRUE;
}

/* Other lists of numbers, such as COLMAP's cameras, are left to be refused as unknown. */
gboolean
gst_clv_is_numbers (const gchar *text)
{
  return has_match (text, "\\A[\\s[(\"]*+[-+.]*+\\d[-+.\\deE ,;\"()[\\]]*+(?:#|$)") &&
      !has_match (text, "^[^:#\\n]*+:") && has_match (text, "\\A(?:\\W*+[\\w.+-]++){9}");
}

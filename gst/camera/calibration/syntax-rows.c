/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Names with their numbers beside or below them: ROS's ost.txt and .ini, KITTI's projections, and
 * what rs-enumerate-devices prints. */

#include "syntax.h"

#define NUMBER_START "0123456789+-."

typedef struct {
  GstClvNode *root;
  GstClvNode *document;
  GstClvNode *section;
  GstClvNode *entry; /* The last name. Its numbers may go on in later lines. */
  GString *value;
} Builder;

gboolean
gst_clv_is_rows (const gchar *text)
{
  return has_match (
      text, "^ *+(?i:camera matrix) *+(?:[#;\\d]|$)|\\A\\s*+P0: *+\\d|^ *+Intrinsic of \"");
}

static void
close_entry (Builder *builder)
{
  const gchar *text = g_strstrip (builder->value->str);

  if (builder->entry)
    gst_clv_node_set_text (builder->entry, text, strlen (text));
  builder->entry = NULL;
  g_string_truncate (builder->value, 0);
}

/* ROS gives a size under [image], and then its camera. So each [image] starts a document. */
static void
open_section (Builder *builder, gchar *name, guint number)
{
  name[strcspn (name, "]\"")] = '\0';
  if (g_ascii_strcasecmp (g_strstrip (name), "image") == 0)
    builder->section = builder->document = gst_clv_node_new (builder->root, NULL, number);
  else
    builder->section = gst_clv_node_new (builder->document, name, number);
}

static void
open_entry (Builder *builder, const gchar *line, guint number)
{
  gsize length = strcspn (line, ":=");

  for (gsize i = 1; i < length; i++) {
    if (line[i - 1] == ' ' && strchr (NUMBER_START, line[i]))
      length = i - 1;
  }

  g_autofree gchar *key = g_strndup (line, length);
  builder->entry = gst_clv_node_new (builder->section, g_strstrip (key), number);
  g_string_append (builder->value, line + length + (line[length] != '\0'));
}

gboolean
gst_clv_parse_rows (GstClvDocuments *documents, gchar *text, GError **error)
{
  g_autoptr (GString) value = g_string_new (NULL);
  GstClvNode *document = gst_clv_node_new (documents->root, NULL, 1);
  Builder builder = { documents->root, document, document, NULL, value };

  for (guint number = 1; *text; text = next_line (text), number++) {
    g_autofree gchar *line = g_strstrip (g_strndup (text, strcspn (text, "#;\n")));

    if (!*line || strchr (NUMBER_START, *line)) {
      g_string_append_printf (value, " %s", line);
      continue;
    }
    close_entry (&builder);
    if (*line == '[')
      open_section (&builder, line + 1, number);
    else if (starts_with (line, "Extrinsic from \""))
      open_section (&builder, g_strdelimit (line, "\"", '\''), number);
    else if (strstr (line, "trinsic of \""))
      open_section (&builder, strchr (line, '"') + 1, number);
    else
      open_entry (&builder, line, number);
  }
  close_entry (&builder);
  return TRUE;
}

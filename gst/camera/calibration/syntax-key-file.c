/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lines of key=value, with or without [sections]: ZED's, Orbbec's and Middlebury's files. */

#include "syntax.h"

/* Stands for the keys before the first section. */
#define TOP_GROUP "top of the file"

gboolean
gst_clv_is_key_file (const gchar *text)
{
  return has_match (text, "\\A(?:\\s*+;.*+)*+\\s*+(?:\\[[\\w ./-]++\\] *+(?:[#;]|$)|[\\w .-]++=)");
}

/* Cuts off a comment, and counts the @open brackets. Inside them a semicolon ends a row. */
static gchar *
strip_line (gchar *line, gint *open)
{
  gchar *end = line;

  for (; *end && *end != '#' && (*end != ';' || *open > 0); end++)
    *open += (*end == '[') - (*end == ']' && *open > 0);
  *end = '\0';
  return g_strstrip (line);
}

/* Rewrites @text for GKeyFile, which knows no comments after values, no values of several lines and
 * no keys outside a group. GKeyFile also forgets line numbers, so each value gets its line's number
 * in front. */
static GString *
tidy (const gchar *text)
{
  GString *tidied = g_string_new ("[" TOP_GROUP "]");
  gint open = 0;

  for (guint number = 1; *text; text = next_line (text), number++) {
    g_autofree gchar *copy = g_strndup (text, strcspn (text, "\n"));
    gchar *equals = strchr (copy, '=');
    const gboolean continues = open > 0 && !equals;

    open = continues ? open : 0;
    const gchar *line = strip_line (copy, &open);
    equals = strchr (line, '=');
    if (equals) {
      *equals = '\0';
      g_string_append_printf (tidied, "\n%s=%u %s", line, number, equals + 1);
    } else {
      g_string_append_printf (tidied, "%c%s", continues ? ' ' : '\n', line);
    }
  }
  return tidied;
}

static void
add_group (GstClvNode *document, GKeyFile *file, const gchar *group)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);
  GstClvNode *section = g_str_equal (group, TOP_GROUP) ? document : NULL;

  for (guint i = 0; keys && keys[i]; i++) {
    g_autofree gchar *value = g_key_file_get_value (file, group, keys[i], NULL);
    gchar *text = NULL;

    if (!value)
      continue;
    const guint line = (guint) g_ascii_strtoull (value, &text, 10);
    if (!section)
      section = gst_clv_node_new (document, group, line);
    g_strstrip (g_strdelimit (text, "\"'", ' '));
    gst_clv_node_set_text (gst_clv_node_new (section, keys[i], line), text, strlen (text));
  }
}

gboolean
gst_clv_parse_key_file (GstClvDocuments *documents, gchar *text, GError **error)
{
  g_autoptr (GString) tidied = tidy (text);
  g_autoptr (GKeyFile) file = g_key_file_new ();

  /* With other kinds of line, the syntax is one that we do not know. */
  if (!g_key_file_load_from_data (file, tidied->str, tidied->len, G_KEY_FILE_NONE, NULL))
    return TRUE;

  GstClvNode *document = gst_clv_node_new (documents->root, NULL, 1);
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);
  for (guint i = 0; groups[i]; i++)
    add_group (document, file, groups[i]);
  return TRUE;
}

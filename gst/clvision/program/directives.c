/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "directives.h"

#include <string.h>

#define LINE "#line "

void
gst_clv_replace_directives (
    GString *text, const gchar *code, GstClvDirectiveFunc replace, gpointer data)
{
  g_autofree gchar *quoted_file = g_strdup ("\"source\"");
  guint next = 1;

  for (const gchar *start = code, *end = NULL; !end || *end; start = end + 1) {
    const guint number = next++;

    for (end = start; *end && (*end != '\n' || (end > start && end[-1] == '\\')); end++)
      next += *end == '\n';

    g_autofree gchar *line = g_strndup (start, end - start);
    if (g_str_has_prefix (line, LINE)) {
      next = (guint) g_ascii_strtoull (line + strlen (LINE), NULL, 10);
      if (strchr (line, '"')) {
        g_free (quoted_file);
        quoted_file = g_strdup (strchr (line, '"'));
      }
    }
    if (strchr (line, '#') && replace (text, line, number, data))
      g_string_append_printf (text, LINE "%u %s\n", next, quoted_file);
    else
      g_string_append_c (g_string_append (text, line), '\n');
  }
}

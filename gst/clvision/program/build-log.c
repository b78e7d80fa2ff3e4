/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "build-log.h"

#include <string.h>

#define LINE "#line "

gchar *
gst_clv_build_log_strip_line_directives (const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  /* Some drivers put lines of their own before the program. This directive resets the count. */
  GString *result = g_string_new (LINE "2 \"program\"\n");

  for (gchar **line = lines; *line; line++)
    g_string_append_c (g_string_append (result, g_str_has_prefix (*line, LINE) ? "" : *line), '\n');
  return g_string_free (result, FALSE);
}

/* @match holds a line number in the compiled text. Line 2 of that text is the first of the lines in
 * @data. */
static gboolean
append_original_location (const GMatchInfo *match, GString *result, gpointer data)
{
  g_autofree gchar *digits = g_match_info_fetch (match, 1);
  const guint64 wanted = g_ascii_strtoull (digits, NULL, 10);
  g_autofree gchar *file = g_strdup ("source");
  GStrv lines = data;
  guint64 number = 1;

  for (guint64 i = 0; i + 2 < wanted && lines[i]; i++) {
    number++;
    if (!g_str_has_prefix (lines[i], LINE))
      continue;

    g_auto (GStrv) parts = g_strsplit (lines[i], "\"", 3);
    number = g_ascii_strtoull (parts[0] + strlen (LINE), NULL, 10);
    if (parts[1]) {
      g_free (file);
      file = g_strcompress (parts[1]);
    }
  }
  g_string_append_printf (result, "%s:%" G_GUINT64_FORMAT ":", file, number);
  return FALSE;
}

gchar *
gst_clv_build_log_translate (const gchar *log, const gchar *text)
{
  /* FILE:LINE: before a column, for any file but the driver's own headers. */
  g_autoptr (GRegex) place =
      g_regex_new ("(?<![^\\s=])[^\\s:=]++(?<!\\.h):(\\d+):(?=\\d)", G_REGEX_RAW, 0, NULL);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autofree gchar *translated =
      g_regex_replace_eval (place, log, -1, 0, 0, append_original_location, lines, NULL);

  return g_utf8_make_valid (translated, -1);
}

/* Drivers write "FILE:LINE:COLUMN: error: CAUSE", or put the "error:" first. */
gchar *
gst_clv_build_log_find_error (const gchar *log)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("^error: (.*:\\d+:.*)|^(.*:\\d+:.* error: .*)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, log, 0, &match))
    return NULL;
  return g_match_info_fetch (match, g_match_info_get_match_count (match) - 1);
}

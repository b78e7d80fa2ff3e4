/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "number-lines.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

#include "common/text-file.h"

#define MAX_FILE_SIZE ((gsize) 256 * 1024 * 1024)
#define SEPARATORS " \t,;\"[]"
#define COMMENT_MARKS "#%"
#define MAX_QUOTED_BYTES 40

gboolean
gst_clv_number_lines_open (GstClvNumberLines *lines, const gchar *path, GError **error)
{
  lines->next = lines->text = gst_clv_load_text (path, MAX_FILE_SIZE,
      "it is larger than 256 MiB. Keep only the lines that the recording needs", error);
  return lines->text != NULL;
}

gboolean
gst_clv_number_lines_fail (const GstClvNumberLines *lines, GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, "line %u: %s", lines->line, cause);
  return FALSE;
}

/* A comma between digits is a decimal one if something else parts the columns. */
static gboolean
has_decimal_comma (const gchar *line)
{
  const gchar *comma = strchr (line, ',');

  if (!comma || comma == line || !g_ascii_isdigit (comma[-1]) || !g_ascii_isdigit (comma[1]) ||
      memchr (line, '.', comma - line))
    return FALSE;

  const gchar *after = comma + 1 + strspn (comma + 1, "0123456789eE+-");
  return *after && strchr (" \t;\"", *after) && after[strspn (after, SEPARATORS)] != '\0';
}

/* Sets @word to the first thing that is no finite number, if there is one. */
static void
split_line (GstClvNumberLines *lines, const gchar *line, gboolean only_first, const gchar **word)
{
  for (const gchar *at = line + strspn (line, SEPARATORS);
       *at && !strchr (COMMENT_MARKS, *at) && !(only_first && lines->count > 0);
       at += strspn (at, SEPARATORS)) {
    gchar *end = NULL;
    const gdouble number = g_ascii_strtod (at, &end);

    if (end == at || !strchr (SEPARATORS COMMENT_MARKS, *end) || !isfinite (number)) {
      *word = at;
      return;
    }
    if (lines->count < GST_CLV_MAX_COLUMNS)
      lines->numbers[lines->count] = number;
    lines->count++;
    at = end;
  }
}

/* A title or the names of the columns, not a first line with a damaged number. */
static gboolean
is_header (const GstClvNumberLines *lines, const gchar *word)
{
  gchar *end = NULL;

  if (lines->has_numbers || lines->count > 0 ||
      g_regex_match_simple (
          "^[-+.\\p{Nd}\\x{2212}]|^\\S++(?:[\\s,;]++[-+.\\deE]++){6}", word, 0, 0))
    return FALSE;
  /* "info" is a word, and "inf" is not. */
  g_ascii_strtod (word, &end);
  return end == word || g_ascii_isalpha (*end);
}

gboolean
gst_clv_number_lines_next (GstClvNumberLines *lines, gboolean only_first, GError **error)
{
  for (lines->count = 0; lines->count == 0 && *lines->next;) {
    gchar *line = lines->next;
    gchar *end = line + strcspn (line, "\n");
    const gchar *word = NULL;

    lines->next = *end ? end + 1 : end;
    *end = '\0';
    lines->line++;
    split_line (lines, line, only_first, &word);

    if (word && !is_header (lines, word)) {
      g_autofree gchar *shown =
          g_utf8_make_valid (word, (gssize) MIN (strcspn (word, SEPARATORS), MAX_QUOTED_BYTES));
      return gst_clv_number_lines_fail (
          lines, error, "'%s' is not a finite number. Correct it, or start the line with #", shown);
    }
    if (lines->count > 0 && has_decimal_comma (line))
      return gst_clv_number_lines_fail (lines, error, "decimals must follow a point, not a comma");
    if (lines->count == 0 && !lines->has_numbers && line[strspn (line, SEPARATORS COMMENT_MARKS)])
      lines->headers[lines->line % G_N_ELEMENTS (lines->headers)] = line;
  }

  if (lines->count == 0 && !lines->has_numbers) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "no line of it starts with a number");
    return FALSE;
  }
  lines->has_numbers = TRUE;
  return TRUE;
}

void
gst_clv_number_lines_clear (GstClvNumberLines *lines)
{
  g_clear_pointer (&lines->text, g_free);
}

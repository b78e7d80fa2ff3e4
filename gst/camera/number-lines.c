/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "number-lines.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

#include "common/text-file.h"

#define MAX_FILE_SIZE ((gsize) 256 * 1024 * 1024)
#define PADDING " \t\"[]"
#define SEPARATORS PADDING ",;"
#define COMMENT_MARKS "#%"
#define MAX_QUOTED_BYTES 40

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

/* Returns the field's end. An empty field is no word, and its @number is NaN. */
static const gchar *
read_field (const gchar *field, gdouble *number, gboolean *is_word)
{
  gchar *end = NULL;

  *number = strchr (",;", *field) ? NAN : g_ascii_strtod (field, &end);
  *is_word = end && (end == field || !strchr (SEPARATORS COMMENT_MARKS, *end));
  /* Microsoft's C library has printed 1.#INF, 1.#IND and 1.#QNAN. */
  if (*is_word || (end && end[-1] == '.' && end[0] == '#' && g_ascii_isupper (end[1]))) {
    *number = NAN;
    return field + strcspn (field, SEPARATORS);
  }
  return end ? end : field;
}

static void
split_line (GstClvNumberLines *lines)
{
  const gchar *at = lines->current + strspn (lines->current, PADDING);
  gboolean is_blank = TRUE;

  lines->count = 0;
  lines->has_commas = FALSE;
  while (!strchr (COMMENT_MARKS, *at) || (!*at && lines->has_commas && strchr (",;", at[-1]))) {
    const gchar *field = at;
    gdouble number;

    at = read_field (field, &number, &lines->ends_in_word);
    if (lines->keeps_empty_fields && lines->ends_in_word &&
        (lines->has_commas || strpbrk (at, ",;")))
      at += strcspn (at, ",;");

    /* Quotes keep a field together, unless a spreadsheet has put them around the whole line. */
    const gchar *closing =
        field > lines->current && field[-1] == '"' && at > field ? strchr (field, '"') : NULL;
    if (closing && closing > at && (closing[1] || lines->count > 0)) {
      number = NAN;
      lines->ends_in_word = TRUE;
      at = closing;
    }
    is_blank &= at == field;
    if ((at > field || lines->keeps_empty_fields) && lines->count++ < GST_CLV_MAX_COLUMNS) {
      lines->fields[lines->count - 1] = field;
      lines->numbers[lines->count - 1] = number;
    }
    at += strspn (at, PADDING);
    if (!*at)
      break;
    if (strchr (",;", *at)) {
      lines->has_commas = TRUE;
      at += 1 + strspn (at + 1, PADDING);
    }
  }
  if (is_blank)
    lines->count = 0;
}

static gboolean
is_word (const gchar *field)
{
  gboolean result;
  gdouble number;

  read_field (field, &number, &result);
  return result;
}

/* A title or the names of the columns, not a first line with a damaged number. */
static gboolean
is_header (const gchar *line)
{
  return is_word (line) &&
      !g_regex_match_simple (
          "^[-+.\\p{Nd}\\x{2212}]|^[^\\s,;]++(?:[\\s,;]++[-+.\\deE]++){6}", line, 0, 0);
}

/* A spreadsheet's mark for a missing value starts with #, as a comment does. Skipping that row
 * would shift all later ones. */
static gboolean
check_first_cell (const GstClvNumberLines *lines, GError **error)
{
  static const gchar *const failures[] = { "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?",
    "#NULL!", "#SPILL!", "#CALC!", "#ERROR!" };
  const gchar *cell = lines->current + strspn (lines->current, PADDING);

  for (guint i = 0; *cell == '#' && i < G_N_ELEMENTS (failures); i++) {
    if (g_str_has_prefix (cell, failures[i]) && strchr (SEPARATORS, cell[strlen (failures[i])]))
      return gst_clv_number_lines_fail (lines, error,
          "%s is a spreadsheet's mark for a missing value. Put the number in its place",
          failures[i]);
  }
  return TRUE;
}

gboolean
gst_clv_number_lines_next (GstClvNumberLines *lines, GError **error)
{
  for (lines->count = 0; lines->count == 0 && *lines->next;) {
    gchar *line = lines->current = lines->next;
    gchar *end = line + strcspn (line, "\n");

    lines->next = *end ? end + 1 : end;
    *end = '\0';
    lines->line++;
    if (!check_first_cell (lines, error))
      return FALSE;
    split_line (lines);

    if (!lines->has_numbers && (lines->count == 0 || is_header (lines->fields[0]))) {
      if (line[strspn (line, SEPARATORS COMMENT_MARKS)])
        lines->headers[lines->line % G_N_ELEMENTS (lines->headers)] = line;
      lines->count = 0;
    }
  }
  return lines->count == 0 || !has_decimal_comma (lines->current) ||
      gst_clv_number_lines_fail (lines, error, "decimals must follow a point, not a comma");
}

gboolean
gst_clv_number_lines_open (GstClvNumberLines *lines, const gchar *path, GError **error)
{
  lines->next = lines->text = gst_clv_load_text (path, MAX_FILE_SIZE,
      "it is larger than 256 MiB. Keep only the lines that the recording needs", error);
  if (!lines->text || !gst_clv_number_lines_next (lines, error))
    return FALSE;

  lines->has_numbers = lines->count > 0;
  if (!lines->has_numbers) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "no line of it starts with a number");
  }
  return lines->has_numbers;
}

void
gst_clv_number_lines_keep_empty_fields (GstClvNumberLines *lines)
{
  lines->keeps_empty_fields = TRUE;
  split_line (lines);
}

gboolean
gst_clv_number_lines_check (
    const GstClvNumberLines *lines, guint first, guint count, gboolean finite, GError **error)
{
  for (guint i = first; i < MIN (first + count, lines->count); i++) {
    const gchar *field = lines->fields[i];

    if (finite && strchr (",;", *field))
      return gst_clv_number_lines_fail (lines, error, "column %u is empty. Fill it in", i + 1);
    if (!isfinite (lines->numbers[i]) && (finite || is_word (field))) {
      g_autofree gchar *shown =
          g_utf8_make_valid (field, (gssize) MIN (strcspn (field, SEPARATORS), MAX_QUOTED_BYTES));

      return gst_clv_number_lines_fail (lines, error,
          "'%s' is not a finite number. Correct it, or start the line with # if it is a remark",
          shown);
    }
  }
  return TRUE;
}

void
gst_clv_number_lines_clear (GstClvNumberLines *lines)
{
  g_clear_pointer (&lines->text, g_free);
}

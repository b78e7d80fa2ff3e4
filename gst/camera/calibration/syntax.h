/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parsers behind the table in document.c, and their shared helpers.
 *
 * A parser gets text with line feeds as line ends, no tabs and no lines of comment. The parser
 * may change the text. */

#pragma once

#include <string.h>

#include "document.h"

G_BEGIN_DECLS

#define GST_CLV_BLANKS " \t\r\n"

gboolean gst_clv_is_xml (const gchar *text);
gboolean gst_clv_parse_xml (GstClvDocuments *documents, gchar *text, GError **error);

gboolean gst_clv_is_numbers (const gchar *text);
gboolean gst_clv_parse_numbers (GstClvDocuments *documents, gchar *text, GError **error);

gboolean gst_clv_is_rows (const gchar *text);
gboolean gst_clv_parse_rows (GstClvDocuments *documents, gchar *text, GError **error);

gboolean gst_clv_is_key_file (const gchar *text);
gboolean gst_clv_parse_key_file (GstClvDocuments *documents, gchar *text, GError **error);

gboolean gst_clv_parse_yaml (GstClvDocuments *documents, gchar *text, GError **error);

/* ^ and $ match at each line. Patterns match bytes, because in UTF-8 mode each match would validate
 * all the text again. */
#define GST_CLV_REGEX_FLAGS (G_REGEX_MULTILINE | G_REGEX_RAW)

static inline gboolean
has_match (const gchar *text, const gchar *pattern)
{
  return g_regex_match_simple (pattern, text, GST_CLV_REGEX_FLAGS, 0);
}

static inline gchar *
replace_matches (const gchar *text, const gchar *pattern, const gchar *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, GST_CLV_REGEX_FLAGS, 0, NULL);
  gchar *replaced = g_regex_replace (regex, text, -1, 0, replacement, 0, NULL);

  return replaced ? replaced : g_strdup (text);
}

static inline gchar *
next_line (const gchar *text)
{
  text += strcspn (text, "\n");
  return (gchar *) (*text ? text + 1 : text);
}

/* Line feeds stay, so that later lines keep their numbers. */
static inline void
blank_out (gchar *start, const gchar *end)
{
  for (; start < end; start++)
    *start = *start == '\n' ? '\n' : ' ';
}

/* From GLib 2.76 on, g_str_has_prefix() measures all of @text, which makes a scan quadratic. */
static inline gboolean
starts_with (const gchar *text, const gchar *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

G_END_DECLS

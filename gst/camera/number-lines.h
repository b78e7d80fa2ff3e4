/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a table of numbers line by line, as scripts and spreadsheets write it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_COLUMNS 256

/* Starts as zeros. Errors give the line and the cause, but not the file. */
typedef struct {
  guint line;
  guint count; /* Of the line's fields, which may be more than are kept. 0 after the last line. */
  const gchar *fields[GST_CLV_MAX_COLUMNS]; /* Each is followed by the rest of its line. */
  gdouble numbers[GST_CLV_MAX_COLUMNS];     /* NaN for a word or an empty field. */
  gboolean ends_in_word;
  gboolean has_commas; /* Or semicolons. */
  /* The last lines before the first numbers, which may name the columns. Some may be NULL. */
  const gchar *headers[16];

  /*< private >*/
  gchar *text;
  gchar *current;
  gchar *next;
  gboolean has_numbers;
  gboolean keeps_empty_fields;
} GstClvNumberLines;

/* Reads up to the first line that starts with a number. */
gboolean gst_clv_number_lines_open (GstClvNumberLines *lines, const gchar *path, GError **error);
/* Reads the next line that is neither blank nor a comment. */
gboolean gst_clv_number_lines_next (GstClvNumberLines *lines, GError **error);
/* From the current line on, an empty place between two commas counts as a field. */
void gst_clv_number_lines_keep_empty_fields (GstClvNumberLines *lines);
/* Fails if one of @count fields from @first on is a word or, with @finite, is NaN or infinite. */
gboolean gst_clv_number_lines_check (
    const GstClvNumberLines *lines, guint first, guint count, gboolean finite, GError **error);
/* Sets an error about the current line. Returns FALSE. */
gboolean gst_clv_number_lines_fail (
    const GstClvNumberLines *lines, GError **error, const gchar *format, ...) G_GNUC_PRINTF (3, 4);
void gst_clv_number_lines_clear (GstClvNumberLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvNumberLines, gst_clv_number_lines_clear)

G_END_DECLS

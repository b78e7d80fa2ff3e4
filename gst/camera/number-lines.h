/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a table of numbers line by line, as scripts and spreadsheets write it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_COLUMNS 16

/* Starts as zeros. Errors give the line and the cause, but not the file. */
typedef struct {
  guint line;
  gdouble numbers[GST_CLV_MAX_COLUMNS];
  guint count; /* May be more than @numbers holds. 0 at the end of the file. */
  /* The last lines before the first numbers, which may name the columns. Some may be NULL. */
  const gchar *headers[16];

  /*< private >*/
  gchar *text;
  gchar *next;
  gboolean has_numbers;
} GstClvNumberLines;

gboolean gst_clv_number_lines_open (GstClvNumberLines *lines, const gchar *path, GError **error);
/* Reads the next line that has numbers, passing over comments, and words before the first. With
 * @only_first, anything may follow the first number. */
gboolean gst_clv_number_lines_next (GstClvNumberLines *lines, gboolean only_first, GError **error);
/* Sets an error about the current line. Returns FALSE. */
gboolean gst_clv_number_lines_fail (
    const GstClvNumberLines *lines, GError **error, const gchar *format, ...) G_GNUC_PRINTF (3, 4);
void gst_clv_number_lines_clear (GstClvNumberLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvNumberLines, gst_clv_number_lines_clear)

G_END_DECLS

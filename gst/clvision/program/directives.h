/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replaces directives of OpenCL C, such as includes, and keeps track of files and lines, so that
 * the compiler's errors can name the original ones. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns TRUE if it has appended whole lines, or none, to @text in place of @line. That is the
 * line
 * @number of its file, together with those that backslashes join to it. */
typedef gboolean (*GstClvDirectiveFunc) (
    GString *text, const gchar *line, guint number, gpointer data);

/* Appends @code to @text, but offers each line that has a # to @replace first. A #line follows each
 * replacement, and names the file of the last #line in @code, or else "source". */
void gst_clv_replace_directives (
    GString *text, const gchar *code, GstClvDirectiveFunc replace, gpointer data);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replaces directives of OpenCL C, such as includes, and keeps track of files and lines, so that
 * the compiler's errors can name the original ones. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* To replace @line, appends zero or more whole lines to @text and returns TRUE. @line includes any
 * lines that backslashes join to it, and @number is its line number in its file. */
typedef gboolean (*GstClvDirectiveFunc) (
    GString *text, const gchar *line, guint number, gpointer data);

/* Appends @code to @text, but offers each line that has a # to @replace first. A #line follows each
 * replacement, and names the file of the last #line in @code, or else "source". */
void gst_clv_replace_directives (
    GString *text, const gchar *code, GstClvDirectiveFunc replace, gpointer data);

G_END_DECLS

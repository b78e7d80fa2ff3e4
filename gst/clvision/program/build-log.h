/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes a compiler's log name the files and lines that a program was put together from. Private to
 * the library.
 *
 * #line directives say where each part comes from. Some drivers ignore them, and all do inside a
 * false #if. So the compiler never sees them, and its log is translated afterwards. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The text to compile: one #line of our own, and then @text with its #line directives blanked. */
gchar *gst_clv_build_log_strip_line_directives (const gchar *text);

/* The compiler's @log for the stripped @text, in valid UTF-8, with the files and lines that the
 * directives of @text give. */
gchar *gst_clv_build_log_translate (const gchar *log, const gchar *text);

/* The first line of @log that is an error with a place, or NULL. */
gchar *gst_clv_build_log_find_error (const gchar *log);

G_END_DECLS

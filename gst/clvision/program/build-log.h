/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes a compiler's log name the files and lines that a program was put together from. Private to
 * the library.
 *
 * #line directives say where each part comes from. Some drivers ignore them, and all do inside a
 * false #if. So the compiler never sees them, and its log is translated afterwards. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What to compile in place of @text: the same lines after one of our own, without the directives.
 */
gchar *gst_clv_build_log_strip_line_directives (const gchar *text);

/* The @log of compiling that, in valid UTF-8, with the places that the directives of @text give. */
gchar *gst_clv_build_log_translate (const gchar *log, const gchar *text);

/* The first line of @log that is an error with a place, or NULL. */
gchar *gst_clv_build_log_find_error (const gchar *log);

G_END_DECLS

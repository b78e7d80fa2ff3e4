/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The files of kernels/clvision, which any program can name as `#include <pixel.cl>`. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The text of the toolkit's file @name, or NULL. */
const gchar *gst_clv_toolkit_find (const gchar *name);

/* @source with each of those files in place of its first include. A #line follows each, so that
 * the compiler's errors name the right file and line. */
gchar *gst_clv_toolkit_resolve_includes (const gchar *source);

G_END_DECLS

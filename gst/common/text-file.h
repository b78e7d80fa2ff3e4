/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Text files as people save them. Errors give the cause, but not the file. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns @bytes as UTF-8 without a byte-order mark or no-break spaces, with lines that end in line
 * feeds. More than @limit bytes are an error, whose message is @too_large. */
gchar *gst_clv_decode_text (
    const gchar *bytes, gsize size, gsize limit, const gchar *too_large, GError **error);
/* The same for the file at @path. Reading stops soon after @limit bytes. */
gchar *gst_clv_load_text (const gchar *path, gsize limit, const gchar *too_large, GError **error);

G_END_DECLS

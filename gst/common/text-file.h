/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Text files as people save them. Errors give the cause, but not the file. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* UTF-8 without a byte-order mark or no-break spaces, whose lines end in line feeds. Over @limit
 * bytes, the error says @too_large. */
gchar *gst_clv_decode_text (
    const gchar *bytes, gsize size, gsize limit, const gchar *too_large, GError **error);
/* The same for a file, of which it reads no more than it must. */
gchar *gst_clv_load_text (const gchar *path, gsize limit, const gchar *too_large, GError **error);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* LZF, the compression of PCD files. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* FALSE unless @packed gives exactly @size bytes. */
gboolean gst_clv_lzf_unpack (const guint8 *packed, gsize packed_size, guint8 *bytes, gsize size);

G_END_DECLS

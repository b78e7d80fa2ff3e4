/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads one record of a table. @values has room for GST_CLV_ROLE_NONE + 1 numbers, and gets those
 * of the fields that have a role. A packed colour's number is its 32 bits. */

#pragma once

#include "file-layout.h"

G_BEGIN_DECLS

gboolean gst_clv_record_read_text (
    const GstClvTable *table, const gchar *line, gdouble *values, GError **error);

/* Returns the record's size, which is over @available if it is not all there. */
guint64 gst_clv_record_read_binary (const GstClvTable *table, gboolean is_big_endian,
    const guint8 *bytes, gsize available, gdouble *values);

/* From a little-endian table that lies field after field. */
void gst_clv_record_read_columns (
    const GstClvTable *table, const guint8 *columns, gsize index, gdouble *values);

G_END_DECLS

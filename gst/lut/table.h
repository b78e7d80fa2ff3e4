/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A .cube file's table, as the kernel takes it. */

#pragma once

#include "clvision/memory/block.h"
#include "kernels/lut/lut.h"

G_BEGIN_DECLS

/* A struct of zeros is the table that changes nothing. */
typedef struct {
  LutShape shape;
  GstClvBlock *points;
} GstClvLutTable;

/* Replaces @table by the table in the file @path. On failure, @table is unchanged. */
gboolean gst_clv_lut_table_load (
    GstClvLutTable *table, GstClvEngine *engine, const gchar *path, GError **error);
void gst_clv_lut_table_clear (GstClvLutTable *table);

G_END_DECLS

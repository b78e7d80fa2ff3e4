/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hash-table.h"

gboolean
gst_clv_hash_table_make_room (GstClvHashTable *table, GstClvBlock *keys, cl_uint n_keys,
    guint64 most_keys, GstClvBlock *errors, GError **error)
{
  const guint64 needed = most_keys * 3 / 2 + 4;

  if (table->mask >= needed - 1)
    return TRUE;

  const cl_uint n_slots = 1U << g_bit_storage (needed - 1), mask = n_slots - 1,
                n_quads = n_slots / 4;
  table->mask = 0;
  if (!gst_clv_block_reserve (&table->slots, table->engine, n_slots * sizeof (cl_uint), error))
    return FALSE;

  const GstClvSegments quads = gst_clv_divide_into_segments (table->engine, table->items, n_quads);
  const GstClvSegments listed = gst_clv_divide_into_segments (table->engine, table->items, n_keys);
  const GstClvArg clear_args[] = { GST_CLV_WRITE (table->slots), GST_CLV_VALUE (n_quads),
    GST_CLV_VALUE (quads.length) };
  const GstClvArg index_args[] = { GST_CLV_READ (keys), GST_CLV_UPDATE (table->slots),
    GST_CLV_UPDATE (errors), GST_CLV_VALUE (mask), GST_CLV_VALUE (n_keys),
    GST_CLV_VALUE (listed.length) };

  if (!gst_clv_kernel_run (
          table->kernels[0], &quads.grid, clear_args, G_N_ELEMENTS (clear_args), error) ||
      !gst_clv_kernel_run (
          table->kernels[1], &listed.grid, index_args, G_N_ELEMENTS (index_args), error))
    return FALSE;
  table->mask = mask;
  return TRUE;
}

gboolean
gst_clv_hash_table_check (cl_uint flags, GError **error)
{
  if (!(flags & GST_CLV_HAS_ENDLESS_SEARCH))
    return TRUE;
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "Over a thousand cells collide in the grid's hash table. Change voxel-size a little.");
  return FALSE;
}

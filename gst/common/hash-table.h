/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The slots of a sparse grid on the device. kernels/common/hash-table.cl describes the method. */

#pragma once

#include "clvision/program/launch.h"
#include "kernels/common/hash-table.h"

G_BEGIN_DECLS

/* The table's kernels, which are part of its user's program. */
#define GST_CLV_HASH_TABLE_KERNELS "clear_slots", "index_keys"

typedef struct {
  /* The user sets these three, and frees @slots. */
  GstClvEngine *engine;
  GstClvKernel **kernels; /* Those of GST_CLV_HASH_TABLE_KERNELS. */
  guint items;

  GstClvBlock *slots;
  /* The count of slots less one. Set it to 0 when the slots no longer match the keys. */
  cl_uint mask;
} GstClvHashTable;

/* Makes sure that @table holds the first @n_keys of @keys, and is large enough that a third of its
 * slots stay empty once it has @most_keys. The first word of @errors may get
 * GST_CLV_HAS_ENDLESS_SEARCH. @keys must hold a key even if @n_keys is 0: should the clearing of
 * new slots fail, they all lead to the first key, and the kernels queued after it still run. */
gboolean gst_clv_hash_table_make_room (GstClvHashTable *table, GstClvBlock *keys, cl_uint n_keys,
    guint64 most_keys, GstClvBlock *errors, GError **error);

/* Fails if the error @flags have GST_CLV_HAS_ENDLESS_SEARCH. */
gboolean gst_clv_hash_table_check (cl_uint flags, GError **error);

G_END_DECLS

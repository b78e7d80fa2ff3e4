/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "voxels.h"

#include <math.h>

#include "common/hash-table.h"
#include "voxels.cl.h"

#define GPU_ITEMS 256
/* The bits kept of the cells in a metre. Times a float's 24-bit mantissa, they make a 63-bit
 * product. */
#define SCALE_BITS 39
#define FRACTION_BITS 32
/* A float is its mantissa, as an integer, times 2 ^ (exponent - EXPONENT_BIAS). */
#define EXPONENT_BIAS 150
/* Keeps the arithmetic finite. At this size, any real point is too many cells out. */
#define SMALLEST_SIZE 1e-30

enum {
  GATHER_ENTRIES,
  FIND_SLOTS,
  COUNT_NEW_CELLS,
  OPEN_CELLS,
  ADD_ENTRIES,
  COPY_CELLS,
  WRITE_MEANS,
  TABLE_KERNELS,
  N_KERNELS = TABLE_KERNELS + 2
};

enum {
  /* For each entry. */
  KEYS,
  SUMS,
  ACTIONS,
  PLACES,
  /* For each segment of the entries. */
  ENDS,
  COUNTS,
  /* For each cell. */
  CELL_KEYS,
  CELL_SUMS,

  ERRORS,
  N_BLOCKS
};

struct _GstClvVoxels {
  GstClvEngine *engine;
  GstClvPointFormat format;
  gsize sums_size;
  GstClvKernel *kernels[N_KERNELS];
  guint items;
  GstClvBlock *blocks[N_BLOCKS];
  guint entry_room, cell_room;

  gdouble size;
  GstClvSpacing spacing;
  cl_uint n_cells;
  GstClvHashTable table;
};

#define READ(block) GST_CLV_READ (voxels->blocks[block])
#define WRITE(block) GST_CLV_WRITE (voxels->blocks[block])
#define UPDATE(block) GST_CLV_UPDATE (voxels->blocks[block])
/* Runs a kernel over @segments, whose length is its last argument. */
#define RUN(kernel, segments, ...) \
  gst_clv_kernel_run (voxels->kernels[kernel], &(segments).grid, \
      (const GstClvArg[]){ __VA_ARGS__, GST_CLV_VALUE ((segments).length) }, \
      G_N_ELEMENTS (((const GstClvArg[]){ __VA_ARGS__ })) + 1, error)

static gboolean
reserve (GstClvVoxels *voxels, guint block, guint64 count, gsize size, GError **error)
{
  return gst_clv_block_reserve (&voxels->blocks[block], voxels->engine, count * size, error);
}

static GstClvSegments
divide (const GstClvVoxels *voxels, guint64 count)
{
  return gst_clv_divide_into_segments (voxels->engine, voxels->items, count);
}

GstClvVoxels *
gst_clv_voxels_new (GstClvEngine *engine, const GstClvPointFormat *format, GError **error)
{
  static const gchar *const names[] = { "gather_entries", "find_slots", "count_new_cells",
    "open_cells", "add_entries", "copy_cells", "write_means", GST_CLV_HASH_TABLE_KERNELS };
  const guint n_sums = 1 + (format->color != 0) + (format->normal != 0);
  g_autofree gchar *options =
      g_strdup_printf ("-DPOINT_WORDS=%u -DCOLOR_WORD=%u -DNORMAL_WORD=%u -DN_SUMS=%u",
          format->words, format->color, format->normal, n_sums);
  g_autoptr (GstClvVoxels) voxels = g_new0 (GstClvVoxels, 1);

  voxels->engine = engine;
  voxels->format = *format;
  voxels->sums_size = n_sums * sizeof (cl_long4);
  voxels->items = gst_clv_kernel_ensure_sized (
      voxels->kernels, names, N_KERNELS, engine, voxels_cl, options, GPU_ITEMS, error);
  voxels->table = (GstClvHashTable){ engine, voxels->kernels + TABLE_KERNELS, voxels->items };

  if (!voxels->items || !reserve (voxels, ENDS, GST_CLV_MAX_SEGMENTS, sizeof (cl_uint), error) ||
      !reserve (voxels, COUNTS, GST_CLV_MAX_SEGMENTS + 1, sizeof (cl_uint), error) ||
      !reserve (voxels, ERRORS, 1, sizeof (cl_uint), error) ||
      !reserve (voxels, CELL_KEYS, 1, sizeof (cl_int4), error) ||
      !reserve (voxels, CELL_SUMS, 1, voxels->sums_size, error))
    return NULL;
  return g_steal_pointer (&voxels);
}

void
gst_clv_voxels_free (GstClvVoxels *voxels)
{
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (voxels->kernels[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    gst_clv_block_free (voxels->blocks[i]);
  gst_clv_block_free (voxels->table.slots);
  g_free (voxels);
}

void
gst_clv_voxels_reset (GstClvVoxels *voxels, gdouble size)
{
  gint exponent;
  const gdouble mantissa = frexp (1 / MAX (size, SMALLEST_SIZE), &exponent);

  voxels->size = size;
  voxels->spacing = (GstClvSpacing){
    .scale = (cl_long) ldexp (mantissa, SCALE_BITS),
    .shift = EXPONENT_BIAS + SCALE_BITS - FRACTION_BITS - exponent,
    .size = (cl_float) size,
    .size_error = (cl_float) (size - (cl_float) size),
  };
  voxels->table.mask = voxels->n_cells = 0;
}

guint
gst_clv_voxels_count (const GstClvVoxels *voxels)
{
  return voxels->n_cells;
}

static gboolean
make_room_for_entries (GstClvVoxels *voxels, guint count, GError **error)
{
  const guint room = gst_clv_points_grow_room (voxels->entry_room, count);

  if (!reserve (voxels, KEYS, room, sizeof (cl_int4), error) ||
      !reserve (voxels, SUMS, room, voxels->sums_size, error) ||
      !reserve (voxels, ACTIONS, room, sizeof (cl_uchar), error) ||
      !reserve (voxels, PLACES, room, sizeof (cl_uint), error))
    return FALSE;
  voxels->entry_room = room;
  return TRUE;
}

/* The room always holds the cells of one cloud, so only a map grows it further. If the larger
 * blocks cannot be allocated, the cells stay in the old ones. */
static gboolean
make_room_for_cells (GstClvVoxels *voxels, guint count, guint max_cells, GError **error)
{
  if (count <= voxels->cell_room)
    return TRUE;

  const guint room = MIN (MAX (2 * count, voxels->entry_room), max_cells);
  const GstClvSegments cells = divide (voxels, voxels->n_cells);
  g_autoptr (GstClvBlock) sums = NULL;
  g_autoptr (GstClvBlock) keys = NULL;

  if (!gst_clv_block_reserve (&sums, voxels->engine, (guint64) room * voxels->sums_size, error) ||
      !gst_clv_block_reserve (&keys, voxels->engine, (guint64) room * sizeof (cl_int4), error) ||
      !RUN (COPY_CELLS, cells, READ (CELL_KEYS), READ (CELL_SUMS), GST_CLV_WRITE (keys),
          GST_CLV_WRITE (sums), GST_CLV_VALUE (voxels->n_cells)))
    return FALSE;

  gst_clv_block_free (voxels->blocks[CELL_KEYS]);
  gst_clv_block_free (voxels->blocks[CELL_SUMS]);
  voxels->blocks[CELL_KEYS] = g_steal_pointer (&keys);
  voxels->blocks[CELL_SUMS] = g_steal_pointer (&sums);
  voxels->cell_room = room;
  return TRUE;
}

/* Waits for the count of the cells that there will be, and checks that they can be kept. */
static gboolean
read_total (GstClvVoxels *voxels, gsize n_segments, guint max_cells, guint *total, GError **error)
{
  const cl_uint *counts = gst_clv_block_map (voxels->blocks[COUNTS], GST_MAP_READ, error);

  if (!counts)
    return FALSE;
  *total = voxels->n_cells;
  for (gsize i = 0; i < n_segments; i++)
    *total += counts[i];
  const cl_uint errors = counts[n_segments];
  gst_clv_block_unmap (voxels->blocks[COUNTS]);

  if (!gst_clv_hash_table_check (errors, error))
    return FALSE;
  if (errors & GST_CLV_HAS_FAR_POINT) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "A point lies more than 500 million cells of voxel-size=%g from the origin. Set box to "
        "leave such points out, or raise voxel-size.",
        voxels->size);
    return FALSE;
  }
  if (*total > max_cells) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The map is full: a frame would take it from %u to %u cells, past max-points=%u. The map "
        "so far was sent on. Raise max-points or voxel-size, or set box.",
        voxels->n_cells, *total, max_cells);
    return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_voxels_add (
    GstClvVoxels *voxels, GstClvBlock *cloud, GstClvPoints points, guint max_cells, GError **error)
{
  const GstClvSegments entries = divide (voxels, points.count);
  GstClvHashTable *table = &voxels->table;
  guint total = 0;

  if (points.count == 0)
    return TRUE;
  if (!make_room_for_entries (voxels, points.count, error) ||
      !gst_clv_hash_table_make_room (table, voxels->blocks[CELL_KEYS], voxels->n_cells,
          (guint64) voxels->n_cells + points.count, voxels->blocks[ERRORS], error))
    return FALSE;

  const gboolean added = RUN (GATHER_ENTRIES, entries, GST_CLV_READ (cloud), GST_CLV_VALUE (points),
                             WRITE (KEYS), WRITE (SUMS), WRITE (ACTIONS), WRITE (ENDS),
                             UPDATE (ERRORS), GST_CLV_VALUE (voxels->spacing)) &&
      RUN (FIND_SLOTS, entries, READ (KEYS), READ (ENDS), READ (CELL_KEYS), READ (CELL_SUMS),
          GST_CLV_UPDATE (table->slots), WRITE (PLACES), UPDATE (ACTIONS), UPDATE (ERRORS),
          GST_CLV_VALUE (table->mask)) &&
      RUN (
          COUNT_NEW_CELLS, entries, READ (ACTIONS), READ (ENDS), UPDATE (ERRORS), WRITE (COUNTS)) &&
      read_total (voxels, entries.grid.groups[0], max_cells, &total, error) &&
      make_room_for_cells (voxels, total, max_cells, error) &&
      RUN (OPEN_CELLS, entries, READ (KEYS), READ (SUMS), READ (ACTIONS), READ (PLACES),
          READ (ENDS), READ (COUNTS), UPDATE (CELL_KEYS), UPDATE (CELL_SUMS),
          GST_CLV_UPDATE (table->slots), GST_CLV_VALUE (voxels->n_cells)) &&
      RUN (ADD_ENTRIES, entries, READ (SUMS), READ (ACTIONS), READ (PLACES), READ (ENDS),
          GST_CLV_READ (table->slots), UPDATE (CELL_SUMS));

  /* The entries of a cloud that was refused are still in the table. */
  if (added)
    voxels->n_cells = total;
  else
    table->mask = 0;
  return added;
}

gboolean
gst_clv_voxels_write (GstClvVoxels *voxels, GstClvBlock *cloud, guint min_points, GError **error)
{
  const GstClvPoints points = gst_clv_points_new (&voxels->format, voxels->n_cells);
  const GstClvSegments cells = divide (voxels, voxels->n_cells);

  return RUN (WRITE_MEANS, cells, READ (CELL_KEYS), READ (CELL_SUMS), GST_CLV_WRITE (cloud),
      GST_CLV_VALUE (points), GST_CLV_VALUE (voxels->spacing), GST_CLV_VALUE (min_points));
}

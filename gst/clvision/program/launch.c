/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "launch.h"

#include "kernel-private.h"

#define ROW_ITEMS 128
#define TILE_ITEMS 256
#define TILE_WIDTH 64
/* More strips than cores, so that a core that is busy elsewhere delays little. */
#define STRIPS_PER_CORE 8

guint
gst_clv_kernel_fit_items (const GstClvKernel *kernel, guint gpu_items)
{
  return gst_clv_halve_items (kernel->engine, gpu_items, kernel->max_items);
}

GstClvGrid
gst_clv_kernel_cover_in_groups (
    const GstClvKernel *kernel, gsize width, gsize height, guint gpu_items, guint group_width)
{
  const gsize items = gst_clv_kernel_fit_items (kernel, gpu_items);
  const gsize columns = MIN (items, group_width), rows = items / columns;

  return (GstClvGrid){ { gst_clv_divide_up (width, columns), gst_clv_divide_up (height, rows) },
    { columns, rows } };
}

GstClvGrid
gst_clv_kernel_cover (const GstClvKernel *kernel, gsize width, gsize height)
{
  return gst_clv_kernel_cover_in_groups (kernel, width, height, TILE_ITEMS, TILE_WIDTH);
}

gboolean
gst_clv_kernel_run_over (GstClvKernel *kernel, gint width, gint height, const GstClvArg *args,
    guint n_args, GError **error)
{
  const GstClvEngine *engine = kernel->engine;
  const gsize items = gst_clv_kernel_fit_items (kernel, ROW_ITEMS);
  const gsize strips = (gsize) engine->info->compute_units * STRIPS_PER_CORE;
  const GstClvGrid grid = engine->shape == GST_CLV_SHAPE_CPU
      ? (GstClvGrid){ { 1, MIN (strips, (gsize) height) }, { 1, 1 } }
      : (GstClvGrid){ { gst_clv_divide_up (width, items), height }, { items, 1 } };

  return gst_clv_kernel_run (kernel, &grid, args, n_args, error);
}

GstClvSegments
gst_clv_divide_into_segments (const GstClvEngine *engine, guint items, gsize count)
{
  const gsize most = engine->shape == GST_CLV_SHAPE_CPU
      ? MIN (engine->info->compute_units * STRIPS_PER_CORE, GST_CLV_MAX_SEGMENTS)
      : GST_CLV_MAX_SEGMENTS;
  const gsize length = items * gst_clv_divide_up (MAX (count, 1), items * most);

  return (GstClvSegments){ { { gst_clv_divide_up (count, length), 1 }, { items, 1 } }, length };
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "launch.h"

#include "clvision/context/error.h"
#include "kernel-private.h"

#define ROW_ITEMS 128
#define TILE_ITEMS 256
#define TILE_WIDTH 64
/* More strips than cores, so that a core that is busy elsewhere delays little. */
#define STRIPS_PER_CORE 8
/* Some drivers refuse to build a kernel that needs more local memory than there is. So the first
 * try leaves this many bytes for each work-item, which most of our kernels stay within. */
#define LOCAL_BYTES_PER_ITEM 128

static guint
halve_to (const GstClvEngine *engine, guint gpu_items, guint64 limit)
{
  guint items = engine->shape == GST_CLV_SHAPE_CPU ? 1 : gpu_items;

  while (items > 1 && items > MIN (limit, engine->info->max_group_size))
    items /= 2;
  return items;
}

guint
gst_clv_kernel_fit_items (const GstClvKernel *kernel, guint gpu_items)
{
  return halve_to (kernel->engine, gpu_items, kernel->max_items);
}

/* 0 unless all of @kernels were made from these. */
static guint
find_held_size (GstClvKernel **kernels, const gchar *const *names, guint count,
    const GstClvEngine *engine, const gchar *source, const gchar *options)
{
  guint items = 0;

  for (guint i = 0; i < count; i++) {
    if (!names[i])
      continue;
    if (!gst_clv_kernel_is_made_of (kernels[i], engine, source, options, names[i]) ||
        (items && kernels[i]->items != items))
      return 0;
    items = kernels[i]->items;
  }
  return items;
}

static gboolean
fits (const GstClvKernel *kernel)
{
  return kernel->items <= kernel->max_items &&
      kernel->local_bytes <= kernel->engine->info->local_memory;
}

guint
gst_clv_kernel_ensure_sized (GstClvKernel **kernels, const gchar *const *names, guint count,
    GstClvEngine *engine, const gchar *source, const gchar *options, guint gpu_items,
    GError **error)
{
  guint items = find_held_size (kernels, names, count, engine, source, options);

  if (items)
    return items;

  items = halve_to (engine, gpu_items, engine->info->local_memory / LOCAL_BYTES_PER_ITEM);
  for (guint i = 0; i < count;) {
    g_clear_pointer (&kernels[i], gst_clv_kernel_free);
    if (names[i]) {
      kernels[i] = gst_clv_kernel_new_for_items (engine, source, options, names[i], items, error);
      if (!kernels[i])
        return 0;
    }

    if (!names[i] || fits (kernels[i])) {
      i++;
    } else if (items > 1) {
      items /= 2;
      i = 0;
    } else {
      g_set_error (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_ARGUMENT,
          "The kernel %s needs %" G_GUINT64_FORMAT " bytes of local memory, but %s has "
          "%" G_GUINT64_FORMAT ". Choose another device with the device property.",
          names[i], (guint64) kernels[i]->local_bytes, engine->info->name,
          engine->info->local_memory);
      g_clear_pointer (&kernels[i], gst_clv_kernel_free);
      return 0;
    }
  }
  return items;
}

GstClvGrid
gst_clv_kernel_cover (const GstClvKernel *kernel, gsize width, gsize height)
{
  const gsize items = gst_clv_kernel_fit_items (kernel, TILE_ITEMS);
  const gsize columns = MIN (items, TILE_WIDTH), rows = items / columns;

  return (GstClvGrid){ { gst_clv_divide_up (width, columns), gst_clv_divide_up (height, rows) },
    { columns, rows } };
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

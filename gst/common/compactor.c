/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compactor.h"

#include "clvision/program/launch.h"
#include "compact.cl.h"

#define GPU_ITEMS 128

enum {
  COUNT,
  PACK
};

gboolean
gst_clv_compactor_configure (
    GstClvCompactor *compactor, GstClvEngine *engine, const GstClvLayout *cloud, GError **error)
{
  static const gchar *const names[] = { [COUNT] = "count_points", [PACK] = "pack_points" };
  g_autofree gchar *options = g_strdup_printf ("-DPOINT_WORDS=%u", cloud->point.words);

  compactor->engine = engine;
  compactor->items = gst_clv_kernel_ensure_sized (compactor->kernels, names, G_N_ELEMENTS (names),
      engine, compact_cl, options, GPU_ITEMS, error);
  return compactor->items &&
      gst_clv_block_reserve (&compactor->organized, engine, cloud->size, error) &&
      gst_clv_block_reserve (
          &compactor->counts, engine, GST_CLV_MAX_SEGMENTS * sizeof (cl_uint), error) &&
      gst_clv_block_reserve (&compactor->total, engine, sizeof (cl_uint), error);
}

gboolean
gst_clv_compactor_run (GstClvCompactor *compactor, GstClvFrame *out, GError **error)
{
  const cl_uint n_points = out->layout.width * out->layout.height;
  const GstClvSegments segments =
      gst_clv_divide_into_segments (compactor->engine, compactor->items, n_points);
  const GstClvArg count_args[] = { GST_CLV_READ (compactor->organized),
    GST_CLV_WRITE (compactor->counts), GST_CLV_VALUE (n_points), GST_CLV_VALUE (segments.length) };
  const GstClvArg pack_args[] = { GST_CLV_READ (compactor->organized),
    GST_CLV_READ (compactor->counts), GST_CLV_WRITE (out->block), GST_CLV_WRITE (compactor->total),
    GST_CLV_VALUE (n_points), GST_CLV_VALUE (segments.length) };

  if (!gst_clv_kernel_run (compactor->kernels[COUNT], &segments.grid, count_args,
          G_N_ELEMENTS (count_args), error) ||
      !gst_clv_kernel_run (
          compactor->kernels[PACK], &segments.grid, pack_args, G_N_ELEMENTS (pack_args), error))
    return FALSE;

  const cl_uint *total = gst_clv_block_map (compactor->total, GST_MAP_READ, error);
  if (!total)
    return FALSE;
  out->layout.size = (gsize) *total * out->layout.components[0].step;
  gst_clv_block_unmap (compactor->total);
  return TRUE;
}

void
gst_clv_compactor_clear (GstClvCompactor *compactor)
{
  g_clear_pointer (&compactor->kernels[COUNT], gst_clv_kernel_free);
  g_clear_pointer (&compactor->kernels[PACK], gst_clv_kernel_free);
  g_clear_pointer (&compactor->organized, gst_clv_block_free);
  g_clear_pointer (&compactor->counts, gst_clv_block_free);
  g_clear_pointer (&compactor->total, gst_clv_block_free);
}

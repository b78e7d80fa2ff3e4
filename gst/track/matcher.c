/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "matcher.h"

#include <math.h>

#include "matches.cl.h"

#define GPU_ITEMS 128
/* Few groups keep the download small. Their number does not depend on the device's cores, and so
 * neither do the poses. */
#define MAX_GROUPS 40

G_STATIC_ASSERT ((gint) N_PRODUCTS >= (gint) N_EVIDENCE);

gboolean
gst_clv_matcher_prepare (GstClvMatcher *matcher, GstClvEngine *engine, GError **error)
{
  static const gchar *const names[] = { "sum_equations", "sum_evidence", "doubt_moved_cells" };

  matcher->items = gst_clv_kernel_ensure_sized (
      matcher->kernels, names, GST_CLV_N_MATCH_JOBS, engine, matches_cl, "", GPU_ITEMS, error);
  return matcher->items > 0 &&
      gst_clv_block_reserve (
          &matcher->partials, engine, sizeof (cl_float) * MAX_GROUPS * N_PRODUCTS, error);
}

gboolean
gst_clv_matcher_run (GstClvMatcher *matcher, GstClvMatchJob job, const GstClvPyramid *frame,
    const GstClvPyramid *key, guint level, const GstClvMatching *matching, gdouble *sums,
    GError **error)
{
  const gsize count = job == GST_CLV_SUM_EQUATIONS ? N_PRODUCTS : N_EVIDENCE;
  const gsize n_cells = (gsize) matching->level.stride * matching->level.height;
  const cl_int length =
      GPU_ITEMS * (cl_int) gst_clv_divide_up (n_cells, (gsize) GPU_ITEMS * MAX_GROUPS);
  const GstClvGrid grid = { { gst_clv_divide_up (n_cells, length), 1 }, { matcher->items, 1 } };
  const GstClvArg args[] = { sums ? GST_CLV_READ (frame->cells) : GST_CLV_UPDATE (frame->cells),
    GST_CLV_READ (key->cells), GST_CLV_VALUE (*matching), GST_CLV_VALUE (key->cameras[level]),
    GST_CLV_VALUE (length), GST_CLV_WRITE (matcher->partials) };

  if (!gst_clv_kernel_run (matcher->kernels[job], &grid, args, G_N_ELEMENTS (args) - !sums, error))
    return FALSE;
  if (!sums)
    return TRUE;

  const cl_float *partials = gst_clv_block_map (matcher->partials, GST_MAP_READ, error);
  if (!partials)
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    sums[i] = 0;
    for (gsize group = 0; group < grid.groups[0]; group++)
      sums[i] += partials[group * count + i];
    /* Only absurd intrinsics make a sum overflow. */
    sums[i] = isfinite (sums[i]) ? sums[i] : 0;
  }
  gst_clv_block_unmap (matcher->partials);
  return TRUE;
}

void
gst_clv_matcher_clear (GstClvMatcher *matcher)
{
  for (guint i = 0; i < GST_CLV_N_MATCH_JOBS; i++)
    g_clear_pointer (&matcher->kernels[i], gst_clv_kernel_free);
  g_clear_pointer (&matcher->partials, gst_clv_block_free);
}

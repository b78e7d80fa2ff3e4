/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "table.h"

#include "cube.h"

static LutAxes
describe_axes (const GstClvCubeAxes *given)
{
  LutAxes axes = { (cl_int) given->size };

  for (guint c = 0; c < 3 && given->size > 0; c++) {
    const gdouble scale = (given->size - 1) / (given->max[c] - given->min[c]);

    axes.scale[c] = (cl_float) scale;
    axes.offset[c] = (cl_float) (-given->min[c] * scale);
  }
  return axes;
}

static GstClvBlock *
make_points (const GstClvCube *cube, GstClvEngine *engine, GError **error)
{
  const gsize in_curve = cube->curves.size, in_lattice = cube->rows->len - in_curve;
  const gfloat *rows = &g_array_index (cube->rows, gfloat, 0);
  g_autoptr (GstClvBlock) block =
      gst_clv_block_new (engine, (4 * in_lattice + 3 * in_curve) * sizeof (cl_float), error);
  cl_float *points = block ? gst_clv_block_map (block, GST_MAP_WRITE, error) : NULL;

  if (!points)
    return NULL;
  for (gsize i = 0; i < in_lattice; i++) {
    for (gsize c = 0; c < 4; c++)
      *points++ = c < 3 ? rows[3 * (in_curve + i) + c] : 0;
  }
  for (gsize c = 0; c < 3; c++) {
    for (gsize i = 0; i < in_curve; i++)
      *points++ = rows[3 * i + c];
  }
  gst_clv_block_unmap (block);
  return g_steal_pointer (&block);
}

gboolean
gst_clv_lut_table_load (
    GstClvLutTable *table, GstClvEngine *engine, const gchar *path, GError **error)
{
  g_autoptr (GstClvCube) cube = gst_clv_cube_load (path, error);

  if (!cube) {
    g_autofree gchar *printable = g_filename_display_name (path);

    g_prefix_error (error, "Cannot read location=%s: ", printable);
    return FALSE;
  }

  GstClvBlock *points = make_points (cube, engine, error);
  if (!points)
    return FALSE;
  gst_clv_lut_table_clear (table);
  *table =
      (GstClvLutTable){ { describe_axes (&cube->curves), describe_axes (&cube->lattice) }, points };
  return TRUE;
}

void
gst_clv_lut_table_clear (GstClvLutTable *table)
{
  gst_clv_block_free (table->points);
  *table = (GstClvLutTable){ 0 };
}

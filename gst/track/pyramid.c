/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pyramid.h"

#include <math.h>

#include "first-level.cl.h"
#include "pyramid.cl.h"

/* About how many cells the finest level has. Every pixel counts in some cell, and finer cells would
 * only have noisier normals. */
#define FINEST_CELLS (160 * 120)
#define MIN_LEVEL_CELLS 600
#define MAX_LANES 8
/* Tolerances are counted in cells, so they take the focal length to be at most this many cells.
 * Behind a longer lens they would be lost in the noise of depths. */
#define MAX_FOCAL_LENGTH 200.0

/* Returns the side of the finest cells, in pixels. */
static gint
lay_out_levels (GstClvPyramid *pyramid, const GstClvLayout *depth)
{
  const gint side =
      (gint) MAX (round (sqrt (1.0 * depth->width * depth->height / FINEST_CELLS)), 1);
  gint width = MAX (depth->width / side, 1), height = MAX (depth->height / side, 1);
  const gint margin = GST_ROUND_UP_N (width, MAX_LANES) + MAX_LANES;
  gint end = margin;

  pyramid->n_levels = 0;
  do {
    const gint stride = GST_ROUND_UP_N (width, MAX_LANES);

    pyramid->levels[pyramid->n_levels++] = (GstClvLevel){ 0, end, stride, width, height };
    end += stride * height;
    width /= 2;
    height /= 2;
  } while (pyramid->n_levels < GST_CLV_MAX_LEVELS && width * height >= MIN_LEVEL_CELLS);

  for (guint i = 0; i < pyramid->n_levels; i++)
    pyramid->levels[i].plane_size = end + margin;
  return side;
}

static gboolean
reserve_cells (GstClvPyramid *pyramid, GstClvEngine *engine, GError **error)
{
  return gst_clv_block_reserve (
      &pyramid->cells, engine, sizeof (cl_float) * N_PLANES * pyramid->levels->plane_size, error);
}

gboolean
gst_clv_pyramid_reserve (
    GstClvPyramid *pyramid, GstClvEngine *engine, const GstClvLayout *depth, GError **error)
{
  lay_out_levels (pyramid, depth);
  return reserve_cells (pyramid, engine, error) && gst_clv_block_commit (pyramid->cells, error);
}

static void
describe_cameras (
    GstClvPyramid *pyramid, GstClvPyramidBuilder *builder, const GstClvCamera *camera, gint side)
{
  for (guint i = 0; i < pyramid->n_levels; i++) {
    const gdouble scale = 1.0 / (side << i);
    GstClvCamera scaled = *camera;

    gst_clv_camera_scale (&scaled, scale, scale);
    gst_clv_color_input_set_camera (&builder->lenses[i], &scaled);
    pyramid->cameras[i] = builder->lenses[i].argument;
    pyramid->levels[i].cell_angle =
        (cl_float) (1 / MIN (MIN (scaled.fx, fabs (scaled.fy)), MAX_FOCAL_LENGTH / (1 << i)));
  }
}

static gboolean
fill_first_level (GstClvPyramid *pyramid, GstClvPyramidBuilder *builder, GstClvEngine *engine,
    const GstClvDepthSource *source, const GstClvFrame *depth, const GstClvFrame *color,
    cl_int side, GError **error)
{
  const GstClvCamera *camera = &source->rig.camera;
  const GstClvDepthArgument argument =
      gst_clv_describe_depth (&depth->layout, camera, &source->rules);
  const GstClvLevel *level = pyramid->levels;
  GstClvKernel **kernel = &builder->fill[color != NULL];
  g_autoptr (GString) options = g_string_new (NULL);
  GstClvColorInput color_input = { 0 };

  gst_clv_layout_define (&depth->layout, "DEPTH", options);
  if (color) {
    gst_clv_layout_define (&color->layout, "COLOR", options);
    g_string_append_printf (options, " -DCOLOR_IS_RGB=%d", color->layout.kind == GST_CLV_KIND_RGB);
  }
  if ((color &&
          !gst_clv_color_input_set_aligned (&color_input, &depth->layout, &color->layout, error)) ||
      !gst_clv_kernel_ensure (
          kernel, engine, first_level_cl, options->str, "fill_first_level", error))
    return FALSE;

  GstClvBlock *rays = gst_clv_ray_table_get (&builder->rays, engine, camera, depth, error);
  const GstClvArg args[] = { GST_CLV_READ (depth->block), GST_CLV_READ (rays),
    GST_CLV_READ (color ? color->block : NULL), GST_CLV_UPDATE (pyramid->cells),
    GST_CLV_VALUE (argument), GST_CLV_VALUE (color_input.argument), GST_CLV_VALUE (*level),
    GST_CLV_VALUE (side) };
  return rays &&
      gst_clv_kernel_run_over (
          *kernel, level->stride, level->height, args, G_N_ELEMENTS (args), error);
}

static gboolean
complete_level (GstClvPyramid *pyramid, GstClvPyramidBuilder *builder, guint index, GError **error)
{
  const GstClvLevel *level = &pyramid->levels[index], *fine = level - (index > 0);
  const GstClvArg halving[] = { GST_CLV_UPDATE (pyramid->cells), GST_CLV_VALUE (*fine),
    GST_CLV_VALUE (*level) };
  const GstClvArg args[] = { GST_CLV_UPDATE (pyramid->cells), GST_CLV_VALUE (*level) };

  return (index == 0 ||
             gst_clv_kernel_run_over (builder->halve, level->stride, level->height, halving,
                 G_N_ELEMENTS (halving), error)) &&
      gst_clv_kernel_run_over (
          builder->differentiate, level->stride, level->height, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_pyramid_build (GstClvPyramid *pyramid, GstClvPyramidBuilder *builder, GstClvEngine *engine,
    const GstClvDepthSource *source, const GstClvFrame *depth, const GstClvFrame *color,
    GError **error)
{
  const gint side = lay_out_levels (pyramid, &depth->layout);

  describe_cameras (pyramid, builder, &source->rig.camera, side);
  pyramid->has_brightness = color != NULL;

  gboolean is_built = reserve_cells (pyramid, engine, error) &&
      gst_clv_kernel_ensure (&builder->halve, engine, pyramid_cl, "", "halve_level", error) &&
      gst_clv_kernel_ensure (
          &builder->differentiate, engine, pyramid_cl, "", "differentiate_level", error) &&
      fill_first_level (pyramid, builder, engine, source, depth, color, side, error);
  for (guint i = 0; i < pyramid->n_levels && is_built; i++)
    is_built = complete_level (pyramid, builder, i, error);
  return is_built;
}

void
gst_clv_pyramid_builder_clear (GstClvPyramidBuilder *builder)
{
  for (guint i = 0; i < G_N_ELEMENTS (builder->fill); i++)
    g_clear_pointer (&builder->fill[i], gst_clv_kernel_free);
  g_clear_pointer (&builder->halve, gst_clv_kernel_free);
  g_clear_pointer (&builder->differentiate, gst_clv_kernel_free);
  gst_clv_ray_table_clear (&builder->rays);
}

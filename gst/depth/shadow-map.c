/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shadow-map.h"
#include "common/fill.h"

/* One pixel's bytes in a PackedShadows of kernels/depth/shadows.cl, which holds a run of 8
 * pixels. */
#define SHADOW_SIZE (3 * sizeof (cl_int))

gboolean
gst_clv_shadow_map_build (GstClvShadowMap *map, GstClvEngine *engine, const gchar *source,
    const gchar *options, GError **error)
{
  const gboolean by_strips = engine->shape == GST_CLV_SHAPE_CPU;

  return gst_clv_kernel_ensure (by_strips ? &map->project : &map->clear, engine, source, options,
             by_strips ? "project_shadows" : "fill", error) &&
      gst_clv_kernel_ensure (&map->draw, engine, source, options, "draw_shadows", error);
}

static gboolean
draw_by_strips (GstClvShadowMap *map, GstClvEngine *engine, GstClvBlock *pixels, GstClvBlock *rays,
    const GstClvDepthArgument *depth, const GstClvColorArgument *color, GError **error)
{
  const gint width = depth->picture.width, height = depth->picture.height;

  if (!gst_clv_block_reserve (
          &map->shadows, engine, SHADOW_SIZE * GST_ROUND_UP_8 (width) * height, error) ||
      !gst_clv_block_reserve (&map->spans, engine, 2 * sizeof (cl_float) * height, error))
    return FALSE;

  const GstClvArg project_args[] = { GST_CLV_READ (pixels), GST_CLV_READ (rays),
    GST_CLV_WRITE (map->shadows), GST_CLV_WRITE (map->spans), GST_CLV_VALUE (*depth),
    GST_CLV_VALUE (*color) };
  const GstClvArg draw_args[] = { GST_CLV_READ (map->shadows), GST_CLV_READ (map->spans),
    GST_CLV_WRITE (map->z_buffer), GST_CLV_VALUE (*depth), GST_CLV_VALUE (*color) };
  return gst_clv_kernel_run_over (
             map->project, width, height, project_args, G_N_ELEMENTS (project_args), error) &&
      gst_clv_kernel_run_over (map->draw, 1,
          GST_CLV_STRIPS_PER_CORE * (gint) engine->info->compute_units, draw_args,
          G_N_ELEMENTS (draw_args), error);
}

static gboolean
draw_by_atomics (GstClvShadowMap *map, GstClvBlock *pixels, GstClvBlock *rays,
    const GstClvDepthArgument *depth, const GstClvColorArgument *color, GError **error)
{
  const GstClvArg args[] = { GST_CLV_READ (pixels), GST_CLV_READ (rays),
    GST_CLV_UPDATE (map->z_buffer), GST_CLV_VALUE (*depth), GST_CLV_VALUE (*color) };

  return gst_clv_launch_fill (map->clear, map->z_buffer, color->cells_width, color->cells_height,
             GST_CLV_FURTHEST, error) &&
      gst_clv_kernel_run_over (
          map->draw, depth->picture.width, depth->picture.height, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_shadow_map_draw (GstClvShadowMap *map, GstClvEngine *engine, GstClvBlock *pixels,
    GstClvBlock *rays, const GstClvDepthArgument *depth, const GstClvColorInput *color_input,
    GError **error)
{
  if (!gst_clv_block_reserve (
          &map->z_buffer, engine, color_input->cell_capacity * sizeof (cl_uint), error))
    return FALSE;
  return map->project
      ? draw_by_strips (map, engine, pixels, rays, depth, &color_input->argument, error)
      : draw_by_atomics (map, pixels, rays, depth, &color_input->argument, error);
}

void
gst_clv_shadow_map_clear (GstClvShadowMap *map)
{
  g_clear_pointer (&map->clear, gst_clv_kernel_free);
  g_clear_pointer (&map->project, gst_clv_kernel_free);
  g_clear_pointer (&map->draw, gst_clv_kernel_free);
  g_clear_pointer (&map->z_buffer, gst_clv_block_free);
  g_clear_pointer (&map->shadows, gst_clv_block_free);
  g_clear_pointer (&map->spans, gst_clv_block_free);
}

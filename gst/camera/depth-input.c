/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth-input.h"

#include <float.h>
#include <math.h>

#include "clvision/program/kernel.h"
#include "lens.h"

/* In metres. Some cameras mark a missing depth with the largest float. */
#define MAX_DEPTH 1e18
/* In pixels: the disparity that OpenCV gives where it finds no match, and OpenCV's raw unit. */
#define NO_MATCH (-1)
#define OPENCV_DISPARITY_SCALE 0.0625

/* The kernel turns disparities into metres as it reads them. */
static gdouble
get_raw_scale (const GstClvDepthRules *rules)
{
  return rules->disparity_factor > 0 ? 1 : rules->scale;
}

/* Limits are compared as raw values, rounded to floats. That keeps 2000 mm within 2 m, which the
 * product 2000 * 0.001f exceeds. */
static cl_float
raw_at (const GstClvDepthRules *rules, gdouble depth)
{
  const gdouble raw = (depth - rules->offset) / get_raw_scale (rules);

  return (cl_float) CLAMP (raw, -FLT_MAX, FLT_MAX);
}

/* OpenCV's disparities are signed, so as GRAY16 the negative ones lie above G_MAXINT16. */
static cl_float
get_widest_match (const GstClvLayout *layout, const GstClvDepthRules *rules)
{
  const gboolean is_signed =
      layout->sample != GST_CLV_SAMPLE_F32 && rules->scale == OPENCV_DISPARITY_SCALE;

  return (cl_float) MIN (rules->max_disparity / rules->scale, is_signed ? G_MAXINT16 : FLT_MAX);
}

GstClvDepthArgument
gst_clv_describe_depth (
    const GstClvLayout *layout, const GstClvCamera *camera, const GstClvDepthRules *rules)
{
  const cl_float zero = raw_at (rules, 0);
  /* Devices may take a denormal for zero. */
  const cl_float lowest = zero == 0 ? FLT_MIN : nextafterf (zero, INFINITY);
  const cl_float highest = raw_at (rules, MAX_DEPTH);

  return (GstClvDepthArgument){
    .picture = layout->components[0],
    .disparity_factor = (cl_float) rules->disparity_factor,
    .disparity_scale = (cl_float) rules->scale,
    .disparity_offset = (cl_float) rules->disparity_offset,
    .no_match = (cl_float) (NO_MATCH / rules->scale),
    .widest_match = get_widest_match (layout, rules),
    .zero = zero,
    .zero_rest = (cl_float) (-rules->offset / get_raw_scale (rules) - zero),
    .scale = (cl_float) get_raw_scale (rules),
    .lowest = lowest,
    .highest = highest,
    .lowest_kept = MAX (lowest, raw_at (rules, rules->min_depth)),
    .highest_kept = rules->is_blank ? -FLT_MAX
        : rules->max_depth > 0      ? raw_at (rules, rules->max_depth)
                                    : highest,
    /* A step of exactly the threshold stays, however the threshold was rounded. */
    .edge_threshold = (cl_float) (rules->edge_threshold * (1 + 2 * FLT_EPSILON)),
    .cx = (cl_float) camera->cx,
    .cy = (cl_float) camera->cy,
    .inverse_fx = (cl_float) (1 / camera->fx),
    .inverse_fy = (cl_float) (1 / camera->fy),
    .has_rays = !gst_clv_camera_is_pinhole (camera),
    .decimation = (cl_int) rules->decimation,
    .cloud_width = (cl_int) gst_clv_divide_up (layout->width, rules->decimation),
    .cloud_height = (cl_int) gst_clv_divide_up (layout->height, rules->decimation),
  };
}

/* The table is made on the host, because finding a ray to 0.01 px near a fold needs doubles. */
GstClvBlock *
gst_clv_ray_table_get (GstClvRayTable *table, GstClvEngine *engine, const GstClvCamera *camera,
    const GstClvFrame *depth, GError **error)
{
  const gint width = depth->layout.width, height = depth->layout.height;
  const gsize count = (gsize) width * height;
  GstClvLens lens;

  if (gst_clv_camera_is_pinhole (camera))
    return depth->block;
  if (table->width == width && table->height == height &&
      gst_clv_camera_equal (&table->camera, camera))
    return table->block;

  table->width = 0;
  if (!gst_clv_block_reserve (&table->block, engine, 2 * count * sizeof (cl_float), error))
    return NULL;
  cl_float *rays = gst_clv_block_map (table->block, GST_MAP_WRITE, error);
  if (!rays)
    return NULL;
  gst_clv_lens_init (&lens, camera);
  gst_clv_lens_fill_rays (&lens, width, height, rays, rays + count);
  gst_clv_block_unmap (table->block);

  *table = (GstClvRayTable){ table->block, *camera, width, height };
  return table->block;
}

void
gst_clv_ray_table_clear (GstClvRayTable *table)
{
  g_clear_pointer (&table->block, gst_clv_block_free);
  table->width = 0;
}

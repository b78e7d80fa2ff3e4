/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "aligner.h"

#include <math.h>

#include "align.cl.h"
#include "kernels/depth/align.h"

/* A box reaches at most this many of the usual spacings from its centre, which bounds a frame's
 * work. */
#define MAX_REACH_SPACINGS 6
/* Neighbours lie on one surface if their depths differ by at most the share MIN_STEP, or if the
 * slope between them is at most MAX_SLOPE. */
#define MIN_STEP 0.03
#define MAX_SLOPE 4

gboolean
gst_clv_aligner_configure (GstClvAligner *aligner, GstClvEngine *engine, const GstClvLayout *in,
    const GstClvLayout *out, GError **error)
{
  const gboolean by_strips = engine->shape == GST_CLV_SHAPE_CPU;
  const guint64 n_projected =
      (guint64) 3 * GST_ROUND_UP_8 (in->width) * in->height + (guint64) 2 * MARGIN;
  g_autoptr (GString) options = g_string_new (NULL);

  gst_clv_layout_define (in, "DEPTH", options);
  return gst_clv_kernel_ensure (
             &aligner->project, engine, align_cl, options->str, "project_pixels", error) &&
      gst_clv_kernel_ensure (&aligner->draw, engine, align_cl, options->str,
          by_strips ? "draw_strips" : "draw_boxes", error) &&
      (by_strips ||
          gst_clv_kernel_ensure (
              &aligner->write, engine, align_cl, options->str, "write_samples", error)) &&
      gst_clv_block_reserve (&aligner->projected, engine, n_projected * sizeof (cl_float), error) &&
      gst_clv_block_reserve (&aligner->spans, engine, 2 * sizeof (cl_float) * in->height, error) &&
      (by_strips ||
          gst_clv_block_reserve (
              &aligner->keys, engine, sizeof (cl_uint) * out->width * out->height, error));
}

static Align
describe_alignment (
    const GstClvRig *rig, gdouble depth_scale, const GstClvLayout *in, const GstClvLayout *out)
{
  const gdouble spacing_x = rig->color_camera.fx / rig->camera.fx;
  const gdouble spacing_y = fabs (rig->color_camera.fy / rig->camera.fy);

  return (Align){
    .output = out->components[0],
    .width = in->width,
    .height = in->height,
    .pitch = GST_ROUND_UP_8 (in->width),
    .inverse_scale = (cl_float) (1 / depth_scale),
    .spacing_x = (cl_float) spacing_x,
    .spacing_y = (cl_float) spacing_y,
    .max_reach = (cl_float) (MAX_REACH_SPACINGS * MAX (spacing_x, spacing_y)),
    .max_step = (cl_float) MAX (MIN_STEP, MAX_SLOPE / rig->camera.fx),
  };
}

static gboolean
draw_by_strips (GstClvAligner *aligner, const GstClvEngine *engine, const Align *align,
    const GstClvFrame *out, GError **error)
{
  const gint strips =
      MIN (out->layout.height, GST_CLV_STRIPS_PER_CORE * (gint) engine->info->compute_units);
  const GstClvArg args[] = { GST_CLV_READ (aligner->projected), GST_CLV_READ (aligner->spans),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (*align) };

  return gst_clv_kernel_run_over (aligner->draw, 1, strips, args, G_N_ELEMENTS (args), error);
}

static gboolean
draw_by_atomics (GstClvAligner *aligner, const Align *align, const GstClvFrame *out, GError **error)
{
  const GstClvArg draw_args[] = { GST_CLV_READ (aligner->projected), GST_CLV_UPDATE (aligner->keys),
    GST_CLV_VALUE (*align) };
  const GstClvArg write_args[] = { GST_CLV_UPDATE (aligner->keys), GST_CLV_WRITE (out->block),
    GST_CLV_VALUE (*align) };
  return gst_clv_kernel_run_over (aligner->draw, align->width, align->height, draw_args,
             G_N_ELEMENTS (draw_args), error) &&
      gst_clv_kernel_run_over (aligner->write, out->layout.width, out->layout.height, write_args,
          G_N_ELEMENTS (write_args), error);
}

gboolean
gst_clv_aligner_run (GstClvAligner *aligner, GstClvEngine *engine, GstClvRig *rig,
    const GstClvDepthRules *rules, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  const GstClvDepthArgument depth = gst_clv_describe_depth (&in->layout, &rig->camera, rules);
  const Align align = describe_alignment (rig, rules->scale, &in->layout, &out->layout);
  GstClvBlock *rays = gst_clv_ray_table_get (&aligner->rays, engine, &rig->camera, in, error);

  if (!rays)
    return FALSE;
  gst_clv_color_input_set_projected (&aligner->color_input, rig, &in->layout, &out->layout);
  if (!gst_clv_overlap_check_run (
          &aligner->overlap, engine, rig, in, rays, &depth, &aligner->color_input.argument, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_READ (rays),
    GST_CLV_WRITE (aligner->projected), GST_CLV_WRITE (aligner->spans), GST_CLV_VALUE (depth),
    GST_CLV_VALUE (aligner->color_input.argument), GST_CLV_VALUE (align) };
  return gst_clv_kernel_run_over (
             aligner->project, align.width, align.height, args, G_N_ELEMENTS (args), error) &&
      (aligner->write ? draw_by_atomics (aligner, &align, out, error)
                      : draw_by_strips (aligner, engine, &align, out, error));
}

void
gst_clv_aligner_clear (GstClvAligner *aligner)
{
  g_clear_pointer (&aligner->project, gst_clv_kernel_free);
  g_clear_pointer (&aligner->draw, gst_clv_kernel_free);
  g_clear_pointer (&aligner->write, gst_clv_kernel_free);
  g_clear_pointer (&aligner->projected, gst_clv_block_free);
  g_clear_pointer (&aligner->spans, gst_clv_block_free);
  g_clear_pointer (&aligner->keys, gst_clv_block_free);
  gst_clv_overlap_check_clear (&aligner->overlap);
  gst_clv_ray_table_clear (&aligner->rays);
}

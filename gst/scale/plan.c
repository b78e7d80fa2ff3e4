/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

#include <gst/clvision/gstclvpicture.h>
#include <math.h>

#include "clvision/program/kernel.h"

/* Sets of components, as bits. */
#define CHROMA (1U << 1 | 1U << 2)
#define ALL 0xfU

/* An array's numbers that lie so many times its range beyond black count as infinite. */
#define MOST_RANGES 256
/* Sums of bytes often end in an exact half. This outweighs the errors of mixing them in floats,
 * which would round R, G and B of a grey in different ways. */
#define TIE_MARGIN 0x1p-10

/* The components that lie on the grid of luma, which is number 0, or on that of chroma. */
static guint
get_grid (const GstClvLayout *layout, guint grid)
{
  const guint subsampled = gst_clv_get_subsampling (layout, 1, 0) > 1 ? CHROMA : 0;

  return grid ? subsampled : ALL & ~subsampled;
}

/* The samples of a @grid that belong to any of the @pixels. */
static GstClvSampling
describe_sampling (const GstClvLayout *layout, guint grid, guint axis, GstClvRange pixels)
{
  const gint subsampling = gst_clv_get_subsampling (layout, grid, axis);
  const gint count = axis ? layout->components[grid].height : layout->components[grid].width;
  /* Each field of 4:2:0 has its own rows of chroma, so those come in pairs. */
  const gint run = axis && subsampling > 1 ? layout->n_fields : 1;
  const gint start = pixels.start / (subsampling * run) * run;
  const gint end =
      MIN ((gint) gst_clv_divide_up (pixels.start + pixels.length, subsampling * run) * run, count);

  return (GstClvSampling){
    .pixels = pixels,
    .subsampling = subsampling,
    .is_cosited = gst_clv_is_cosited (layout, grid, axis),
    .has_spare_row = axis && (end - 1) * subsampling >= layout->height,
    .samples = { start, end - start },
  };
}

static GstClvScaleTaps *
make_taps (const GstClvConversion *conversion, guint in_grid, guint out_grid, guint axis)
{
  const GstClvGeometry *geometry = &conversion->geometry;
  const GstClvResampling resampling = {
    .in = describe_sampling (&conversion->in, in_grid, axis, geometry->crop[axis]),
    .out = describe_sampling (&conversion->out, out_grid, axis ^ geometry->orientation.transposes,
        gst_clv_geometry_get_target (geometry, axis)),
    .reverses = geometry->orientation.reverses[axis],
    .n_fields = axis ? conversion->in.n_fields : 1,
    .method = conversion->method,
    .is_quantized = gst_clv_conversion_has_exact_sums (conversion),
  };
  const GstClvComponent *grid = &conversion->out.components[out_grid];

  return gst_clv_scale_taps_new (
      &resampling, axis ^ geometry->orientation.transposes ? grid->height : grid->width);
}

/* RGBx and its like get an opaque alpha in their fourth byte. */
static gboolean
has_padding (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_RGB && layout->n_components == 3 &&
      layout->components[0].step == 4;
}

/* The set of inputs that a set of @outputs depends on. */
static guint
find_inputs (const GstClvColorMap *colors, guint outputs)
{
  guint inputs = 0;

  for (guint i = 0; i < 4 * 4; i++) {
    if (outputs & 1U << i / 4 && colors->gains[i / 4][i % 4] != 0)
      inputs |= 1U << i % 4;
  }
  return inputs;
}

/* The set of inputs that are resampled to the output's @grid. */
static guint
find_needed_inputs (const GstClvScalePlan *plan, guint grid)
{
  const GstClvConversion *conversion = plan->conversion;

  if (!conversion->light.is_needed)
    return find_inputs (&conversion->colors, plan->targets[grid]);

  /* A colour stage sees whole pixels. They share their chroma if both sides subsample it. */
  const guint shared = get_grid (&conversion->in, 1) & get_grid (&conversion->out, 1);
  return find_inputs (&conversion->colors, ALL) & (grid ? shared : ~shared);
}

static void
describe_colors (GstClvScaleJob *job, const GstClvConversion *conversion)
{
  const GstClvColorMap *colors = &conversion->colors;
  const gdouble half = gst_clv_conversion_has_exact_sums (conversion) ? 0.5 + TIE_MARGIN : 0.5;
  const gdouble rounding =
      conversion->out.sample == GST_CLV_SAMPLE_F32 || conversion->light.is_needed ? 0 : half;
  const gboolean is_weighted = gst_clv_conversion_weights_by_alpha (conversion);

  for (guint target = 0; target < 4; target++) {
    const gdouble *gains = colors->gains[target];

    for (guint c = 0; c < 4; c++)
      job->gains[target][c] = (cl_float) gains[c];
    job->biases[target] = (cl_float) (colors->biases[target] + rounding);
    job->border[target] = (cl_float) (colors->border[target] + rounding);
    /* The weight stands in for alpha. */
    if (is_weighted) {
      job->gains[target][GST_CLV_ALPHA] = (cl_float) (gains[GST_CLV_ALPHA] * colors->alpha_span);
      job->biases[target] += (cl_float) (gains[GST_CLV_ALPHA] * colors->transparent);
    }
  }
  job->light = conversion->light.stage;
  job->weight_gain = (cl_float) (1 / colors->alpha_span);
  job->weight_bias = (cl_float) (-colors->transparent / colors->alpha_span);
  job->black = (cl_float) colors->transparent;
  job->least = (cl_float) MAX (job->black - MOST_RANGES * fabs (colors->alpha_span), -G_MAXFLOAT);
  job->most = (cl_float) MIN (job->black + MOST_RANGES * fabs (colors->alpha_span), G_MAXFLOAT);
}

void
gst_clv_scale_plan_init (GstClvScalePlan *plan, const GstClvConversion *conversion)
{
  const GstClvLayout *out = &conversion->out;

  *plan = (GstClvScalePlan){ conversion, .table = g_array_new (FALSE, TRUE, sizeof (cl_int)) };
  gst_clv_scale_table_grow (plan->table, 1);
  describe_colors (&plan->job, conversion);

  for (guint to = 0; to < 2 && get_grid (out, to); to++) {
    plan->targets[to] = get_grid (out, to) & ((1U << (out->n_components + has_padding (out))) - 1);
    for (guint axis = 0; axis < 2; axis++) {
      const GstClvRange inside =
          describe_sampling (out, to, axis, conversion->geometry.picture[axis]).samples;

      plan->job.picture[to][axis] = inside.start;
      plan->job.picture[to][2 + axis] = inside.start + inside.length;
    }
    for (guint from = 0; from < 2; from++) {
      GstClvScalePath *path = &plan->paths[2 * from + to];

      path->channels = find_needed_inputs (plan, to) & get_grid (&conversion->in, from);
      if (!path->channels)
        continue;
      if (gst_clv_conversion_weights_by_alpha (conversion))
        path->channels |= 1U << GST_CLV_ALPHA;
      path->across = make_taps (conversion, from, to, 0);
      path->down = make_taps (conversion, from, to, 1);
    }
  }
}

void
gst_clv_scale_plan_clear (GstClvScalePlan *plan)
{
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    g_clear_pointer (&plan->paths[i].across, gst_clv_scale_taps_free);
    g_clear_pointer (&plan->paths[i].down, gst_clv_scale_taps_free);
  }
  g_clear_pointer (&plan->table, g_array_unref);
}

guint
gst_clv_scale_plan_find_link (const GstClvScalePlan *plan, guint c, guint target)
{
  return 2 * (get_grid (&plan->conversion->in, 1) >> c & 1) + (plan->targets[1] >> target & 1);
}

void
gst_clv_scale_plan_define (const GstClvScalePlan *plan, guint copying_links, GString *options)
{
  const GstClvConversion *conversion = plan->conversion;
  const GstClvLayout *in = &conversion->in, *out = &conversion->out;
  const gboolean is_video = gst_clv_layout_is_video (in);
  const gboolean is_alike = is_video ? gst_clv_layout_is_video (out) : in->sample == out->sample;
  const GstClvLightChange *light = &conversion->light;
  /* Which gains are not 0, and which outputs are inputs as they are. */
  guint gains = 0, copies = 0;

  for (guint t = 0; t < (light->is_needed ? 4 : out->n_components); t++) {
    for (guint c = 0; c < 4; c++)
      gains |= (guint) (plan->job.gains[t][c] != 0) << (4 * t + c);
    if (is_alike && copying_links >> gst_clv_scale_plan_find_link (plan, t, t) & 1 &&
        gst_clv_color_map_keeps (&conversion->colors, t))
      copies |= 1U << t;
  }
  g_string_append_printf (options,
      " -DGAINS=%#x -DCOPIES=%#x -DSNAPS=%d -DTURNS=%d -DWEIGHTS_BY_ALPHA=%d", gains, copies,
      is_video && !gst_clv_conversion_has_exact_sums (conversion) &&
          !gst_clv_color_map_is_identity (&conversion->colors, out->n_components),
      conversion->geometry.orientation.transposes,
      gst_clv_conversion_weights_by_alpha (conversion));
  if (light->is_needed) {
    g_string_append_printf (options, " -DIN_CURVE=%d -DOUT_CURVE=%d -DHAS_KNEE=%d",
        light->curves[0], light->curves[1], light->has_knee);
  }
  gst_clv_picture_define (in, "IN", options);
  gst_clv_picture_define (out, "OUT", options);
}

GstClvPlainJob
gst_clv_scale_plan_for_plain_kernel (GstClvScalePlan *plan)
{
  const GstClvConversion *conversion = plan->conversion;
  const GstClvLayout *in = &conversion->in, *out = &conversion->out;
  const gboolean is_weighted = gst_clv_conversion_weights_by_alpha (conversion);
  GstClvPlainJob plain = {
    .job = plan->job,
    .targets = { (cl_int) plan->targets[0], (cl_int) plan->targets[1] },
    .in_sample = in->sample,
    .in_shift = (cl_int) in->shift,
    .out_sample = out->sample,
    .out_shift = (cl_int) out->shift,
    .out_max = (cl_float) out->max_value,
    .n_fields = in->n_fields,
    .turns = conversion->geometry.orientation.transposes,
    .weights_by_alpha = is_weighted,
    .makes_finite = !gst_clv_layout_is_video (in) && gst_clv_layout_is_video (out),
    .snap = is_weighted && gst_clv_layout_is_video (in) ? GST_CLV_SNAP (in->max_value) : 0,
  };

  memcpy (plain.to, out->components, sizeof plain.to);
  if (has_padding (out)) {
    /* The padding is the one byte of the pixel that no colour has. */
    plain.to[3] = plain.to[0];
    plain.to[3].offset =
        0 + 1 + 2 + 3 - plain.to[0].offset - plain.to[1].offset - plain.to[2].offset;
  }
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScalePath *path = &plan->paths[i];

    plain.channels[i] = (cl_int) path->channels;
    if (path->channels) {
      plain.job.links[i].across =
          gst_clv_scale_axis_add (plan->table, path->across, (GstClvGrouping){ 1, 1 });
      plain.job.links[i].down =
          gst_clv_scale_axis_add (plan->table, path->down, (GstClvGrouping){ 1, 1 });
    }
  }
  return plain;
}

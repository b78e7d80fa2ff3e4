/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

#include <math.h>

#include "clvision/program/kernel.h"

/* In levels of the output. With rounding, results stay within 1 of the exact ones. */
#define FIXED_ERROR 0.4

/* Sets of components, as bits. */
#define CHROMA (1U << 1 | 1U << 2)
#define ALL 0xfU

typedef struct {
  GstClvScalePlan *plan;
  const GstClvConversion *conversion;
  const GstClvTiling *tiling;
  GstClvScalePass passes[GST_CLV_SCALE_MAX_PASSES];
  guint n_passes;
} Planner;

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
  };

  return gst_clv_scale_taps_new (&resampling);
}

/* The most that an output changes if each input changes by 1. */
static gdouble
find_greatest_gain (const GstClvColorMap *colors)
{
  gdouble greatest = 0;

  for (guint c = 0; c < 4; c++) {
    const gdouble *row = colors->gains[c];

    greatest = MAX (greatest, fabs (row[0]) + fabs (row[1]) + fabs (row[2]) + fabs (row[3]));
  }
  return greatest;
}

static GstClvSumming
choose_summing (const Planner *planner, const GstClvScaleTaps *across, const GstClvScaleTaps *down)
{
  const GstClvConversion *conversion = planner->conversion;
  const GstClvLayout *in = &conversion->in;

  /* A huge float or an opaque pixel would swamp the other taps if it were the anchor. */
  if (!gst_clv_layout_is_video (in) || gst_clv_conversion_weights_by_alpha (conversion))
    return GST_CLV_SUM_FROM_GREATEST;
  /* Where the rows need no filter, floats are quicker than fixed point. */
  if (planner->tiling->has_fixed_point && in->sample == GST_CLV_SAMPLE_U8 &&
      gst_clv_layout_is_video (&conversion->out) && !gst_clv_scale_taps_are_copies (across) &&
      find_greatest_gain (&conversion->colors) * gst_clv_scale_bound_fixed_error (across, down) <
          FIXED_ERROR)
    return GST_CLV_SUM_FIXED;
  /* In interlaced video the first tap may be a row of the other field. */
  return in->n_fields == 1 ? GST_CLV_SUM_FROM_FIRST : GST_CLV_SUM_FROM_GREATEST;
}

/* RGBx and its like get an opaque alpha in their fourth byte. */
static gboolean
has_padding (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_RGB && layout->n_components == 3 &&
      layout->components[0].step == 4;
}

/* Whether all components lie in one word of at most 32 bits. */
static gboolean
is_packed_pixel (const GstClvLayout *layout)
{
  return layout->sample_size == 1 && layout->components[0].step >= 3;
}

/* Adds a pass over the @area of a set of @outputs. Fills @components with each target's number. */
static GstClvScalePass *
add_pass (Planner *planner, guint outputs, const GstClvRange area[2], const gdouble biases[4],
    guint components[4])
{
  const GstClvLayout *out = &planner->conversion->out;
  const GstClvComponent *all = out->components;
  const guint transposes = planner->conversion->geometry.orientation.transposes;
  const gboolean is_packed = is_packed_pixel (out) ||
      (gst_clv_layout_is_video (out) && GST_VIDEO_INFO_N_PLANES (&out->video) == 2 &&
          outputs == CHROMA);
  GstClvScalePass *pass = &planner->passes[planner->n_passes++];

  for (guint c = 0; c < 4; c++) {
    if (outputs & 1U << c)
      components[pass->n_targets++] = c;
  }
  for (gint t = 0; t < pass->n_targets; t++) {
    const guint c = components[t];
    GstClvComponent place = all[c < out->n_components ? c : 0];

    if (c == out->n_components)
      /* The padding is the one byte of the pixel that no colour has. */
      place.offset = 0 + 1 + 2 + 3 - all[0].offset - all[1].offset - all[2].offset;

    const guint byte = is_packed ? place.offset % place.step : 0;
    place.offset +=
        (gsize) area[1].start * place.stride + (gsize) area[0].start * place.step - byte;
    place.width = area[0].length;
    place.height = area[1].length;
    pass->targets[t] = (GstClvScaleTarget){
      .place = place,
      .bias = (cl_float) (biases[c] + (out->sample == GST_CLV_SAMPLE_F32 ? 0 : 0.5)),
      .bit = (cl_int) (8 * byte + out->shift),
      .word_size = !is_packed        ? (cl_int) out->sample_size
          : t == pass->n_targets - 1 ? place.step
                                     : 0,
    };
  }
  pass->width = area[transposes].length;
  pass->height = area[!transposes].length;
  pass->tile_width = planner->tiling->max_tile_width;
  return pass;
}

/* Adds those of the @inputs, which share @axes, that any target depends on. */
static void
add_channels (const GstClvConversion *conversion, GstClvScalePass *pass, const guint targets[4],
    guint inputs, const GstClvScaleAxis axes[2])
{
  const GstClvColorMap *colors = &conversion->colors;
  const gdouble unit = axes[0].pair_counts ? 1.0 / GST_CLV_FIXED_RESULT : 1;
  const gboolean is_weighted = gst_clv_conversion_weights_by_alpha (conversion);

  for (gint c = GST_CLV_ALPHA; c >= 0; c--) {
    const gboolean is_weight = is_weighted && c == GST_CLV_ALPHA, is_input = (inputs >> c & 1) != 0;
    GstClvScaleChannel channel = { axes[0], axes[1], c };

    if (is_weight)
      channel.role = inputs & CHROMA && get_grid (&conversion->in, 1) ? GST_CLV_ROLE_CHROMA_WEIGHT
                                                                      : GST_CLV_ROLE_WEIGHT;
    else
      channel.role = is_weighted ? GST_CLV_ROLE_WEIGHTED : GST_CLV_ROLE_PLAIN;
    for (gint t = 0; is_input && t < pass->n_targets; t++) {
      const gdouble gain = colors->gains[targets[t]][c];

      channel.gains[t] = (cl_float) (gain * (is_weight ? colors->alpha_span : unit));
      if (is_weight)
        pass->targets[t].bias += (cl_float) (gain * colors->transparent);
    }
    if (is_input || is_weight)
      pass->channels[pass->n_channels++] = channel;
  }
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

static gboolean
can_split (const GstClvConversion *conversion)
{
  for (guint c = 0; c < conversion->out.n_components; c++) {
    if (find_inputs (&conversion->colors, 1U << c) & ~(1U << c))
      return FALSE;
  }
  return !is_packed_pixel (&conversion->out) && !gst_clv_conversion_weights_by_alpha (conversion);
}

static gboolean
keeps_bytes (const GstClvConversion *conversion, const GstClvScalePass *pass)
{
  const GstClvScaleTarget *target = &pass->targets[0];

  return pass->n_channels == 1 && pass->n_targets == 1 &&
      !conversion->geometry.orientation.transposes &&
      pass->channels[0].gains[0] * GST_CLV_FIXED_RESULT == 1 && pass->channels[0].x.pair_counts &&
      target->bias == 0.5F && target->place.step == 1 &&
      target->place.offset % sizeof (cl_uint) == 0;
}

static void
add_picture (Planner *planner, guint grid, guint outputs, const GstClvRange area[2])
{
  const GstClvConversion *conversion = planner->conversion;
  const GstClvTiling *tiling = planner->tiling;
  GstClvScalePlan *plan = planner->plan;
  const guint inputs = find_inputs (&conversion->colors, outputs);
  guint targets[4];
  GstClvScalePass *pass = add_pass (planner, outputs, area, conversion->colors.biases, targets);
  GstClvScaleTaps *across[2] = { NULL };

  for (guint from = 0; from < 2; from++) {
    if (inputs & get_grid (&conversion->in, from)) {
      across[from] = make_taps (conversion, from, grid, 0);
      pass->tile_width = gst_clv_scale_axis_fit_tile (across[from], tiling, pass->tile_width);
    }
  }
  for (guint from = 0; from < 2; from++) {
    if (!across[from])
      continue;

    g_autoptr (GstClvScaleTaps) down = make_taps (conversion, from, grid, 1);
    const GstClvSumming summing = choose_summing (planner, across[from], down);
    GstClvScaleAxis axes[2];

    /* Fixed point reads two samples that are two bytes apart as one aligned word. */
    axes[0] = gst_clv_scale_axis_add (plan->table, across[from], summing, pass->tile_width,
        summing == GST_CLV_SUM_FIXED && conversion->in.components[from].step == 2
            ? 2
            : tiling->span_alignment,
        &plan->longest_spans[0]);
    axes[1] = gst_clv_scale_axis_add (
        plan->table, down, summing, tiling->band_height, 1, &plan->longest_spans[1]);
    add_channels (conversion, pass, targets, inputs & get_grid (&conversion->in, from), axes);
    gst_clv_scale_taps_free (across[from]);
  }
  if (is_packed_pixel (&conversion->out) && pass->n_targets == 4 &&
      !(inputs & 1U << GST_CLV_ALPHA)) {
    pass->n_targets--;
    pass->targets[2].word_size = pass->targets[GST_CLV_ALPHA].word_size;
    pass->targets[2].set_bits = conversion->out.max_value << pass->targets[GST_CLV_ALPHA].bit;
  }
  pass->keeps_bytes = keeps_bytes (conversion, pass);
  plan->most_channels = MAX (plan->most_channels, pass->n_channels);
  plan->mixes |= pass->n_channels * pass->n_targets > 1;
}

static void
add_grid (Planner *planner, guint grid)
{
  const GstClvConversion *conversion = planner->conversion;
  const GstClvComponent *whole = &conversion->out.components[grid];
  const guint n_outputs = conversion->out.n_components + has_padding (&conversion->out);
  const guint outputs = get_grid (&conversion->out, grid) & ((1U << n_outputs) - 1);
  const gboolean splits =
      (planner->tiling->splits_words || whole->step == 1) && can_split (conversion);
  GstClvRange area[2];
  guint targets[4];

  for (guint axis = 0; axis < 2; axis++)
    area[axis] =
        describe_sampling (&conversion->out, grid, axis, conversion->geometry.picture[axis])
            .samples;
  for (guint c = 0; splits && c < n_outputs; c++) {
    if (outputs & 1U << c)
      add_picture (planner, grid, 1U << c, area);
  }
  if (!splits)
    add_picture (planner, grid, outputs, area);

  for (guint axis = 0; axis < 2; axis++) {
    const gint end = area[axis].start + area[axis].length;
    const GstClvRange sides[] = { { 0, area[axis].start },
      { end, (axis ? whole->height : whole->width) - end } };

    for (guint side = 0; side < 2; side++) {
      GstClvRange border[] = { area[0], area[1] };

      border[axis] = sides[side];
      if (sides[side].length > 0)
        add_pass (planner, outputs, border, conversion->colors.black, targets);
    }
  }
}

void
gst_clv_scale_plan_init (
    GstClvScalePlan *plan, const GstClvConversion *conversion, const GstClvTiling *tiling)
{
  const GstClvColorMap *colors = &conversion->colors;
  Planner planner = { plan, conversion, tiling };
  gint n_bands = 0;

  *plan = (GstClvScalePlan){ .table = g_array_new (FALSE, TRUE, sizeof (cl_int)) };
  plan->job = (GstClvScaleJob){
    .in_sample = conversion->in.sample,
    .in_shift = (cl_int) conversion->in.shift,
    .out_sample = conversion->out.sample,
    .out_max = (cl_float) conversion->out.max_value,
    .weight_gain = (cl_float) (1 / colors->alpha_span),
    .weight_bias = (cl_float) (-colors->transparent / colors->alpha_span),
    .n_fields = conversion->in.n_fields,
    .transposes = conversion->geometry.orientation.transposes,
  };

  g_array_set_size (
      plan->table, GST_CLV_SCALE_MAX_PASSES * sizeof (GstClvScalePass) / sizeof (cl_int));
  for (guint grid = 0; grid < 2 && get_grid (&conversion->out, grid); grid++)
    add_grid (&planner, grid);

  for (guint i = 0; i < GST_CLV_SCALE_MAX_PASSES; i++) {
    GstClvScalePass *pass = &planner.passes[i];

    pass->first_band = n_bands;
    n_bands += (gint) gst_clv_divide_up (pass->height, tiling->band_height);
    plan->job.band_ends[i] = n_bands;
    if (i < planner.n_passes)
      plan->most_tiles =
          MAX (plan->most_tiles, (gint) gst_clv_divide_up (pass->width, pass->tile_width));
  }
  memcpy (plan->table->data, planner.passes, sizeof planner.passes);
}

void
gst_clv_scale_plan_clear (GstClvScalePlan *plan)
{
  g_clear_pointer (&plan->table, g_array_unref);
}

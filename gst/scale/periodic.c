/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "periodic.h"

#include <math.h>

#include "clvision/picture/picture.h"
#include "clvision/program/kernel.h"
#include "kernels/clvision/run-lengths.h"
#include "scale-periodic.cl.h"

/* The most samples that a patch reads, beyond which tiles are the quicker way. */
#define MAX_SAMPLES 1250
#define MAX_SAMPLES_OF_LARGE_PATCH 700

/* Along one axis, a patch has @outputs samples, and reads the @inputs, counted for patch 0. The
 * next patch reads @advance samples further on. */
typedef struct {
  const GstClvScaleTaps *taps;
  gint outputs;
  gint advance;
  gint model; /* The patch whose weights stand for all. */
  GstClvRange inputs;
} Period;

/* Pairs are across and down. */
typedef struct {
  gint pixels[2];
  Period periods[GST_CLV_SCALE_LINKS][2];
  gint lanes[GST_CLV_SCALE_LINKS];
  gint n_samples; /* The samples that a patch reads. */
} Patch;

/* The weight that the period gives to an @input of an @output. */
static gfloat
get_weight (const Period *period, gint output, gint input)
{
  const gint shift = period->model - output / period->outputs;

  return gst_clv_scale_taps_get_weight (
      period->taps, output + shift * period->outputs, input + shift * period->advance);
}

/* The inputs in the frame that the period, or the @output's own taps, may give a weight. */
static GstClvRange
find_inputs (const Period *period, gint output, gint frame_length)
{
  const GstClvTapWindow *own = &period->taps->windows[output];
  const gint first = period->inputs.start + output / period->outputs * period->advance;
  const gint start = MAX (MIN (first, own->first), 0);
  const gint end = MIN (MAX (first + period->inputs.length, own->first + own->count), frame_length);

  return (GstClvRange){ start, end - start };
}

/* What makes up for an @output's weights that lie outside the frame. */
static gdouble
find_gain (const Period *period, gint output, gint frame_length)
{
  const GstClvRange inputs = find_inputs (period, output, frame_length);
  gdouble sum = 0;

  for (gint i = inputs.start; i < inputs.start + inputs.length; i++)
    sum += get_weight (period, output, i);
  return 1 / sum;
}

/* Whether the period, with its gains, gives every output its own weights. */
static gboolean
holds_throughout (const Period *period, gint frame_length)
{
  const GstClvScaleTaps *taps = period->taps;
  const gdouble tolerance = 1e-6 + 4 * taps->rounding;

  for (gint output = 0; output < taps->length; output++) {
    const GstClvRange inputs = find_inputs (period, output, frame_length);
    const gdouble gain = find_gain (period, output, frame_length);
    const gboolean is_border = taps->windows[output].count == 0;

    if (is_border)
      return FALSE;
    for (gint i = inputs.start; i < inputs.start + inputs.length; i++) {
      const gdouble own = gst_clv_scale_taps_get_weight (taps, output, i);

      if (!(fabs (gain * get_weight (period, output, i) - own) <= tolerance))
        return FALSE;
    }
  }
  return TRUE;
}

/* Fails unless a patch of so many @pixels lies beside a whole number of inputs, and has few taps.
 */
static gboolean
period_init (Period *period, const GstClvScaleTaps *taps, gint pixels)
{
  const GstClvResampling *resampling = &taps->resampling;
  const gint outputs = pixels / resampling->out.subsampling;
  /* This is exact where it is whole, since @outputs is a power of two. */
  const gdouble advance = outputs * gst_clv_resampling_get_ratio (resampling);
  gint start = G_MAXINT, end = 0;

  if (advance != floor (advance) || taps->length < outputs ||
      taps->longest > GST_CLV_MAX_PLAIN_TAPS)
    return FALSE;

  *period = (Period){ taps, outputs, (gint) advance * (resampling->reverses ? -1 : 1),
    taps->length / outputs / 2 };
  for (gint i = 0; i < outputs; i++) {
    const GstClvTapWindow *window = &taps->windows[period->model * outputs + i];

    start = MIN (start, window->first);
    end = MAX (end, window->first + window->count);
  }
  period->inputs = (GstClvRange){ start - period->model * period->advance, end - start };
  return TRUE;
}

static gint
get_frame_length (const GstClvScalePlan *plan, guint link, guint axis)
{
  const GstClvComponent *grid = &plan->conversion->in.components[link / 2];

  return axis ? grid->height : grid->width;
}

/* Widens the period @across to whole loads, and returns their samples, or 0 if there are none that
 * the kernel can make. */
static gint
choose_lanes (Period *across, const GstClvComponent *grid)
{
  gint lanes = CLV_GPU_RUN;

  while (lanes > 1 && ((across->advance | grid->width) % lanes != 0 || lanes * grid->step > 16))
    lanes /= 2;

  const gint skip = across->inputs.start & (lanes - 1);
  across->inputs = (GstClvRange){ across->inputs.start - skip,
    GST_ROUND_UP_N (across->inputs.length + skip, lanes) };
  return lanes * grid->step == 3 ? 0 : lanes;
}

static gboolean
patch_init (Patch *patch, const GstClvScalePlan *plan, gint width, gint height)
{
  const gboolean turns = plan->conversion->geometry.orientation.transposes;

  *patch = (Patch){ { turns ? height : width, turns ? width : height } };
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScalePath *path = &plan->paths[i];
    Period *periods = patch->periods[i];

    if (!path->channels)
      continue;
    if (!period_init (&periods[0], path->across, patch->pixels[0]) ||
        !period_init (&periods[1], path->down, patch->pixels[1]))
      return FALSE;
    patch->lanes[i] = choose_lanes (&periods[0], &plan->conversion->in.components[i / 2]);
    if (!patch->lanes[i] || MAX (periods[0].inputs.length, periods[1].inputs.length) > MAX_SAMPLES)
      return FALSE;
    patch->n_samples +=
        __builtin_popcount (path->channels) * periods[0].inputs.length * periods[1].inputs.length;
  }
  return patch->n_samples <= MAX_SAMPLES;
}

static gboolean
loads_whole_runs (const Patch *patch)
{
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    if (patch->lanes[i] % CLV_GPU_RUN != 0)
      return FALSE;
  }
  return TRUE;
}

/* Larger patches read fewer inputs twice, and need more registers. There is room for that only
 * if the input and the output both subsample chroma. */
static gboolean
choose_patch (Patch *patch, const GstClvScalePlan *plan)
{
  const GstClvConversion *conversion = plan->conversion;

  if (gst_clv_get_subsampling (&conversion->in, 1, 0) > 1 &&
      gst_clv_get_subsampling (&conversion->out, 1, 0) > 1 &&
      ((patch_init (patch, plan, 4, 8) && loads_whole_runs (patch)) ||
          patch_init (patch, plan, 8, 4)) &&
      patch->n_samples <= MAX_SAMPLES_OF_LARGE_PATCH)
    return TRUE;
  return patch_init (patch, plan, 4, 4);
}

static gboolean
is_filtered (const GstClvScalePath *path)
{
  return path->channels && MAX (path->across->longest, path->down->longest) > 1;
}

static gboolean
suits_formats (const GstClvConversion *conversion)
{
  const GstClvLayout *in = &conversion->in, *out = &conversion->out;

  return (in->sample == GST_CLV_SAMPLE_U8 || in->sample == GST_CLV_SAMPLE_U16) &&
      gst_clv_layout_is_video (in) && in->n_fields == 1 && out->n_fields == 1 &&
      !conversion->light.is_needed &&
      !(gst_clv_conversion_weights_by_alpha (conversion) &&
          gst_clv_get_subsampling (in, 1, 0) * gst_clv_get_subsampling (out, 1, 0) > 1) &&
      gst_clv_get_subsampling (out, 1, 0) <= 2 && out->width % CLV_GPU_RUN == 0 &&
      gst_clv_periodic_kernel_takes (in, out);
}

/* Adds the gains of an axis to the table, and narrows the range of patches that need none. */
static cl_int
add_gains (GstClvScalePlan *plan, const Period *period, gint frame_length, cl_int inner[2])
{
  const cl_int start = gst_clv_scale_table_grow (plan->table, period->taps->length);

  for (gint i = 0; i < period->taps->length; i++) {
    const gint number = i / period->outputs;
    const gint first = period->inputs.start + number * period->advance;

    g_array_index (plan->table, cl_float, start + i) =
        (cl_float) find_gain (period, i, frame_length);
    if (first >= 0 && first + period->inputs.length <= frame_length)
      continue;
    if (number < period->model)
      inner[0] = MAX (inner[0], number + 1);
    else
      inner[1] = MIN (inner[1], number);
  }
  return start;
}

/* Where the first patch starts is no constant of the program, so that sizes can share one. */
static void
complete_job (GstClvScalePlan *plan, const Patch *patch)
{
  GstClvScaleJob *job = &plan->job;

  job->inner_patches[0][1] = job->inner_patches[1][1] = G_MAXINT;
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const Period *periods = patch->periods[i];

    job->links[i].x = periods[0].inputs.start;
    job->links[i].y = periods[1].inputs.start;
    if (!is_filtered (&plan->paths[i]))
      continue;
    job->links[i].across.weights =
        add_gains (plan, &periods[0], get_frame_length (plan, i, 0), job->inner_patches[0]);
    job->links[i].down.weights =
        add_gains (plan, &periods[1], get_frame_length (plan, i, 1), job->inner_patches[1]);
  }
}

static void
list_taps (const Period *period, GString *source)
{
  for (gint output = 0; output < period->outputs; output++) {
    for (gint k = 0; k < period->inputs.length; k++) {
      const gfloat weight = get_weight (period, output, period->inputs.start + k);
      gchar text[G_ASCII_DTOSTR_BUF_SIZE];

      if (weight != 0) {
        g_string_append_printf (source, " TAP (%d, %d, %sf)", output, k,
            g_ascii_formatd (text, sizeof text, "%.9e", weight));
      }
    }
  }
}

static gchar *
make_source (const GstClvScalePlan *plan, const Patch *patch)
{
  const gboolean turns = plan->conversion->geometry.orientation.transposes;
  GString *source = g_string_new (NULL);
  gint most_across = 0, least_lanes = CLV_GPU_RUN;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const Period *periods = patch->periods[i];
    const gint lanes = patch->lanes[i] ? patch->lanes[i] : CLV_GPU_RUN;

    g_string_append_printf (source, "#define LINK%u ((Link){ %u, %u, %d, %d", i, i,
        plan->paths[i].channels, is_filtered (&plan->paths[i]), lanes);
    for (guint axis = 0; axis < 2; axis++) {
      g_string_append_printf (source, ", { %d, %d, %d }", periods[axis].outputs,
          periods[axis].advance, periods[axis].inputs.length);
    }
    g_string_append_printf (source, " })\n#define LINK%u_ROWS %d", i, periods[1].inputs.length);
    for (guint axis = 0; axis < 2; axis++) {
      g_string_append_printf (source, "\n#define LINK%u_%s", i, axis ? "DOWN" : "ACROSS");
      list_taps (&periods[axis], source);
    }
    g_string_append_c (source, '\n');
    most_across = MAX (most_across, periods[0].inputs.length);
    least_lanes = MIN (least_lanes, lanes);
  }
  g_string_append_printf (source,
      "#define PATCH_ACROSS %d\n#define PATCH_DOWN %d\n#define PATCH_WIDTH %d\n"
      "#define PATCH_HEIGHT %d\n#define MAX_INPUTS_ACROSS %d\n#define MIN_LANES %d\n%s",
      patch->pixels[0], patch->pixels[1], patch->pixels[turns], patch->pixels[!turns], most_across,
      least_lanes, scale_periodic_cl);
  return g_string_free (source, FALSE);
}

static gchar *
make_options (const GstClvScalePlan *plan)
{
  const GstClvConversion *conversion = plan->conversion;
  /* A copied component is no float, so it cannot be mixed into another. */
  const gboolean may_copy = !gst_clv_conversion_weights_by_alpha (conversion) &&
      gst_clv_color_map_is_identity (&conversion->colors, conversion->out.n_components);
  GString *options = g_string_new (NULL);
  guint copying_links = 0;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++)
    copying_links |= (guint) (may_copy && !is_filtered (&plan->paths[i])) << i;
  gst_clv_scale_plan_define (plan, copying_links, options);
  return g_string_free (options, FALSE);
}

/* A quarter turn reads along the columns of a group and writes along its rows. Three bytes a pixel
 * are stored in narrow pieces, and need longer rows. */
static guint
choose_group_columns (const GstClvConversion *conversion)
{
  if (!conversion->geometry.orientation.transposes)
    return 32;
  return conversion->out.components[0].step == 3 ? 16 : 8;
}

gboolean
gst_clv_periodic_kernel_takes (const GstClvLayout *in, const GstClvLayout *out)
{
  return gst_clv_picture_has_aligned_runs (in) && gst_clv_picture_has_aligned_runs (out);
}

gboolean
gst_clv_scale_plan_find_period (GstClvScalePlan *plan, GstClvPeriodicKernel *kernel)
{
  const GstClvLayout *out = &plan->conversion->out;
  const gboolean turns = plan->conversion->geometry.orientation.transposes;
  gboolean is_quicker = turns;
  Patch patch;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++)
    is_quicker |= is_filtered (&plan->paths[i]);
  if (!is_quicker || !suits_formats (plan->conversion) || !choose_patch (&patch, plan))
    return FALSE;
  for (guint i = 0; i < 2 * GST_CLV_SCALE_LINKS; i++) {
    if (plan->paths[i / 2].channels &&
        !holds_throughout (&patch.periods[i / 2][i % 2], get_frame_length (plan, i / 2, i % 2)))
      return FALSE;
  }

  complete_job (plan, &patch);
  *kernel = (GstClvPeriodicKernel){ make_source (plan, &patch), make_options (plan),
    { (gint) gst_clv_divide_up (out->width, patch.pixels[turns]),
        (gint) gst_clv_divide_up (out->height, patch.pixels[!turns]) },
    choose_group_columns (plan->conversion) };
  return TRUE;
}

void
gst_clv_periodic_kernel_clear (GstClvPeriodicKernel *kernel)
{
  g_free (kernel->source);
  g_free (kernel->options);
}

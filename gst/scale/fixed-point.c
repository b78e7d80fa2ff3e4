/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixed-point.h"

#include <gst/clvision/gstclvpicture.h>
#include <math.h>

#include "clvision/program/kernel.h"

#define RUN GST_CLV_FIXED_RUN
#define BLOCK GST_CLV_FIXED_BLOCK
/* The most that the worst picture may be off before it is rounded, in levels. */
#define MAX_ERROR 0.49
/* Below this gain each weight fits a short. Down, the anchor's is stored less 1. */
#define MAX_AXIS_GAIN 1.99
/* Below this gain of both axes, a line with 7 fraction bits fits a short. */
#define MAX_SEVEN_BIT_GAIN 1.99
#define MAX_LANES_PER_OUTPUT 4
/* A claim unpacks the rows that it shares with its neighbours once more, so it is not short. */
#define CLAIMED_ROWS 48

/* One axis's weights as integers, and what they can do to a picture. */
typedef struct {
  const GstClvScaleTaps *taps;
  gint *weights;    /* Where the taps have theirs. NULL if the axis only copies. */
  gdouble gain;     /* The greatest sum of an output's magnitudes. */
  gdouble rounding; /* The most that rounding has added to an output's weights. */
} Axis;

typedef struct {
  Axis across;
  Axis down;
  gboolean is_anchored;
  gint taps_down;
  gint ring_rows;
  gint *starts; /* Each result's first column, moved left where needed to keep their order. */
  gint steps_across;
  gint lanes_per_output;
  gint period;
} Link;

static void
clear_links (Link links[])
{
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    g_free (links[i].across.weights);
    g_free (links[i].down.weights);
    g_free (links[i].starts);
  }
}

static Axis
quantize (const GstClvScaleTaps *taps, gint bits)
{
  Axis axis = { taps, .gain = 1 };

  if (gst_clv_scale_taps_find_direction (taps))
    return axis;
  axis.weights = g_new (gint, taps->weights->len);
  for (gint i = 0; i < taps->length; i++) {
    const GstClvTapWindow *window = &taps->windows[i];
    const gdouble *exact = &g_array_index (taps->weights, gdouble, window->stored_at);
    gint *weights = axis.weights + window->stored_at;
    gdouble sum = 0, gain = 0, rounding = 0;

    /* Rounding the running sum, and not each weight, keeps the total at exactly 1. */
    for (gint k = 0, done = 0; k < window->count; done += weights[k++]) {
      sum += exact[k];
      weights[k] = (gint) lround (ldexp (sum, bits)) - done;
      gain += fabs (exact[k]);
      rounding += MAX (ldexp (weights[k], -bits) - exact[k], 0);
    }
    axis.gain = MAX (axis.gain, gain);
    axis.rounding = MAX (axis.rounding, taps->rounding + rounding);
  }
  return axis;
}

static gint
get_weight (const Axis *axis, gint output, gint input)
{
  const GstClvTapWindow *window = &axis->taps->windows[output];
  const gint k = input - window->first;

  return k >= 0 && k < window->count ? axis->weights[window->stored_at + k] : 0;
}

static void
count_taps_down (Link *link)
{
  const GstClvScaleTaps *taps = link->down.taps;

  link->ring_rows = link->down.weights ? taps->longest : link->across.weights != NULL;
  for (gint y = 0; link->down.weights && y < taps->length; y++) {
    gint count = 0;

    for (gint k = 0; k < taps->windows[y].count; k++)
      count += get_weight (&link->down, y, taps->windows[y].first + k) != 0;
    link->taps_down = MAX (link->taps_down, count);
  }
}

/* A line of results keeps the input's direction. Returns the output that @result becomes. */
static gint
find_output (const Link *link, gint result)
{
  const GstClvScaleTaps *taps = link->across.taps;

  return taps->resampling.reverses ? taps->length - 1 - result : result;
}

/* Lanes past the row's end repeat its last result. */
static gint
find_result (const Link *link, gint lane)
{
  return MIN (lane / link->lanes_per_output, link->across.taps->length - 1);
}

static gint
find_column (const Link *link, gint lane)
{
  return link->starts[find_result (link, lane)] + 2 * (lane % link->lanes_per_output);
}

static gint
count_lanes (const Link *link)
{
  return GST_ROUND_UP_N (link->across.taps->length, BLOCK) * link->lanes_per_output;
}

/* Whether one shuffle can fetch the inputs of each group of so many @lanes. */
static gboolean
fits_shuffles (const Link *link, gint lanes)
{
  for (gint first = 0; first < count_lanes (link); first += lanes) {
    const gint last = first + lanes - link->lanes_per_output;

    if (find_column (link, last) - find_column (link, first) + 2 * link->lanes_per_output >
        2 * lanes)
      return FALSE;
  }
  return TRUE;
}

/* Returns FALSE if the outputs lie too far apart. */
static gboolean
choose_lanes (Link *link)
{
  const GstClvScaleTaps *taps = link->across.taps;
  gint least = G_MAXINT, n_taps = 0;

  link->starts = g_new (gint, taps->length);
  for (gint i = taps->length - 1; i >= 0; i--) {
    const GstClvTapWindow *window = &taps->windows[find_output (link, i)];

    link->starts[i] = least = MIN (least, window->first);
    n_taps = MAX (n_taps, window->first + window->count - least);
  }
  for (link->lanes_per_output = 1; link->lanes_per_output <= MAX_LANES_PER_OUTPUT;
       link->lanes_per_output *= 2) {
    link->steps_across = (gint) gst_clv_divide_up (n_taps, 2 * (gsize) link->lanes_per_output);
    if (fits_shuffles (link, 4) && fits_shuffles (link, BLOCK))
      return TRUE;
  }
  return FALSE;
}

/* The outputs for each two inputs, if those are 1, 2 or 4. Otherwise 0. */
static gint
find_period (const GstClvResampling *resampling)
{
  const gdouble ratio = gst_clv_resampling_get_ratio (resampling);

  return ratio == 2 || ratio == 1 || ratio == 0.5 ? (gint) (2 / ratio) : 0;
}

/* Whether any component of the output's @grid is more than a resampled input. */
static gboolean
is_mixed (const GstClvScalePlan *plan, guint grid)
{
  for (guint t = 0; t < plan->conversion->out.n_components; t++) {
    if (plan->targets[grid] >> t & 1 && !gst_clv_color_map_keeps (&plan->conversion->colors, t))
      return TRUE;
  }
  return FALSE;
}

/* Returns FALSE if the kernel cannot take the plan's link number @i. */
static gboolean
design_link (Link *link, const GstClvScalePlan *plan, guint i)
{
  const GstClvScalePath *path = &plan->paths[i];

  /* Mixing can bring a flat picture near a half, where the least error would show. */
  link->is_anchored = is_mixed (plan, i % 2);
  link->across = quantize (path->across, GST_CLV_FIXED_ACROSS_BITS);
  link->down = quantize (path->down, GST_CLV_FIXED_DOWN_BITS);
  count_taps_down (link);
  if (MAX (link->down.gain, link->across.gain) >= MAX_AXIS_GAIN ||
      (link->across.weights && !choose_lanes (link)))
    return FALSE;
  link->period = link->lanes_per_output == 1 ? find_period (&path->across->resampling) : 0;
  return TRUE;
}

static gdouble
get_gain (const Link *link)
{
  return link->across.gain * link->down.gain;
}

/* The most by which the link's results can be off, in levels, if a line's least step is @unit. */
static gdouble
bound_error (const Link *link, gdouble unit)
{
  const gdouble down = link->down.weights
      ? (link->taps_down - link->is_anchored) * unit / 2 + 255 * link->down.rounding
      : 0;
  const gdouble across =
      link->across.weights ? 255 * link->down.gain * link->across.rounding + unit : 0;

  return down * link->across.gain + across;
}

/* With the inputs counted from 128, and a half for rounding. */
static gdouble
find_bias (const GstClvColorMap *colors, guint target)
{
  const gdouble *gains = colors->gains[target];

  return colors->biases[target] + 0.5 + 128 * (gains[0] + gains[1] + gains[2] + gains[3]);
}

/* By how many bits gains must be divided, so that they and the sums for @target fit a short. */
static gint
find_gain_shift (const GstClvScalePlan *plan, const Link links[], guint target, gint fraction_bits)
{
  const GstClvColorMap *colors = &plan->conversion->colors;
  gdouble reach = fabs (find_bias (colors, target)) + 1, largest = 0;

  for (guint c = 0; c < 4; c++) {
    const gdouble gain = fabs (colors->gains[target][c]);

    reach += 128 * gain * get_gain (&links[gst_clv_scale_plan_find_link (plan, c, target)]);
    largest = MAX (largest, ldexp (gain, GST_CLV_FIXED_DOWN_BITS));
  }
  return MAX ((gint) ceil (log2 (MAX (largest, ldexp (reach, fraction_bits)) / G_MAXINT16)), 0);
}

/* Adds the options for the gains and biases. Returns FALSE if a result could be too far off. */
static gboolean
design_mixing (const GstClvScalePlan *plan, const Link links[], GString *options)
{
  const GstClvColorMap *colors = &plan->conversion->colors;
  const guint n_targets = plan->conversion->out.n_components;
  guint keeps = 0;
  gint fraction_bits = 7, shift = 0;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++)
    fraction_bits = get_gain (&links[i]) < MAX_SEVEN_BIT_GAIN ? fraction_bits : 6;
  for (guint t = 0; t < n_targets; t++) {
    if (gst_clv_color_map_keeps (colors, t))
      keeps |= 1U << t;
    else
      shift = MAX (shift, find_gain_shift (plan, links, t, fraction_bits));
  }

  const gdouble unit = ldexp (1, shift - fraction_bits);
  for (guint t = 0; t < 4; t++) {
    const gboolean mixes = t < n_targets && !(keeps >> t & 1);
    /* Rounding the bias costs up to a unit. */
    gdouble error = mixes ? unit : 0;

    g_string_append_printf (options, " -DMIX%u=", t);
    for (guint c = 0; c < 4; c++) {
      const Link *link = &links[gst_clv_scale_plan_find_link (plan, c, t)];
      const gdouble gain = t < n_targets ? colors->gains[t][c] : 0;

      g_string_append_printf (
          options, "%ld,", mixes ? lround (ldexp (gain, GST_CLV_FIXED_DOWN_BITS - shift)) : 0);
      if (gain != 0)
        error += fabs (gain) * bound_error (link, ldexp (1, -fraction_bits));
      /* The product is rounded, and so is the gain, which multiplies up to 128 levels. */
      if (gain != 0 && mixes)
        error += unit / 2 + 128 * get_gain (link) * ldexp (0.5, shift - GST_CLV_FIXED_DOWN_BITS);
    }
    if (error > MAX_ERROR)
      return FALSE;
    /* Rounding down leaves the results unbiased, since the sums are whole units too. The margin
     * keeps R, G and B alike where their biases are a whole number of units but for noise. */
    g_string_append_printf (
        options, "%d", mixes ? (gint) floor (find_bias (colors, t) / unit + 1e-6) : 0);
  }
  g_string_append_printf (
      options, " -DKEEPS=%#x -DFRACTION_BITS=%d -DGAIN_SHIFT=%d", keeps, fraction_bits, shift);
  return TRUE;
}

static cl_uint
twice (gint weight)
{
  return (guint16) weight * 0x10001U;
}

static cl_int
add_taps_down (GArray *table, const Link *link)
{
  const GstClvScaleTaps *taps = link->down.taps;
  const cl_int start = gst_clv_scale_table_grow (table, 2 * (gsize) link->taps_down * taps->length);

  for (gint y = 0; y < taps->length; y++) {
    const GstClvTapWindow *window = &taps->windows[y];
    cl_uint *words = &g_array_index (table, cl_uint, start + 2 * link->taps_down * y);

    for (gsize k = 0; k < (gsize) link->taps_down; k++)
      words[2 * k] = window->anchor;
    words[1] = twice (get_weight (&link->down, y, window->anchor) - (1 << GST_CLV_FIXED_DOWN_BITS));
    for (gint row = window->first; row < window->first + window->count; row++) {
      if (row == window->anchor || get_weight (&link->down, y, row) == 0)
        continue;
      words += 2;
      words[0] = row;
      words[1] = twice (get_weight (&link->down, y, row));
    }
  }
  return start;
}

static cl_int
add_taps_across (GArray *table, const Link *link)
{
  const gint n_rows = 1 + link->steps_across;
  const cl_int start = gst_clv_scale_table_grow (table, (gsize) count_lanes (link) * n_rows);
  cl_short *blocks = (cl_short *) &g_array_index (table, cl_int, start);

  for (gint i = 0; i < 2 * count_lanes (link); i++) {
    const gint column = find_column (link, i / 2) + i % 2;
    const gint output = find_output (link, find_result (link, i / 2));
    cl_short *entry = blocks + (gsize) i / RUN * n_rows * RUN + i % RUN;

    *entry = (cl_short) column;
    for (gint step = 0; step < link->steps_across; step++) {
      entry += RUN;
      *entry =
          (cl_short) get_weight (&link->across, output, column + 2 * link->lanes_per_output * step);
    }
  }
  return start;
}

/* Whether the result a period after @result has the same weights, two columns further on. */
static gboolean
repeats (const Link *link, gint result)
{
  const gint next = result + link->period;

  if (result < 0 || next >= link->across.taps->length ||
      link->starts[next] != link->starts[result] + 2)
    return FALSE;
  for (gint k = 0; k < 2 * link->steps_across; k++) {
    if (get_weight (&link->across, find_output (link, result), link->starts[result] + k) !=
        get_weight (&link->across, find_output (link, next), link->starts[next] + k))
      return FALSE;
  }
  return TRUE;
}

static void
find_interior (const Link *link, cl_int interior[2])
{
  gint start = link->across.taps->length / 2, end = start;

  while (repeats (link, start - 1))
    start--;
  while (repeats (link, end))
    end++;
  start = GST_ROUND_UP_N (start, BLOCK);
  end = GST_ROUND_DOWN_N (end + link->period, BLOCK);
  if (end - start >= BLOCK * link->period) {
    interior[0] = start;
    interior[1] = end;
  }
}

static cl_int
reserve_lines (GstClvFixedJob *job, guint channels, gint pitch)
{
  const cl_int start = job->scratch_size;

  job->scratch_size += __builtin_popcount (channels) * pitch;
  return start;
}

static void
add_link (GstClvScalePlan *plan, guint i, const Link *link, GstClvFixedJob *job)
{
  const GstClvScalePath *path = &plan->paths[i];
  const GstClvRange columns = path->across->resampling.in.samples;
  GstClvFixedLink *at = &job->links[i];

  at->down = link->down.weights ? add_taps_down (plan->table, link) : 0;
  at->across = link->across.weights ? add_taps_across (plan->table, link) : 0;
  if (link->across.weights && link->period)
    find_interior (link, at->interior);
  at->left = GST_ROUND_DOWN_N (columns.start, RUN);
  at->right = columns.start + columns.length;
  at->x = link->across.weights ? find_output (link, 0) : path->across->windows[0].first;
  at->y = path->down->windows[0].first;
  at->row_step = gst_clv_scale_taps_find_direction (path->down);
  /* A shuffle's window, and taps without weight, reach past the last column. */
  at->in_pitch =
      GST_ROUND_UP_N (at->right + 2 * link->lanes_per_output * link->steps_across, RUN) + RUN;
  at->out_pitch = GST_ROUND_UP_N (path->across->length, RUN);
  at->ring = reserve_lines (job, path->channels, link->ring_rows * at->in_pitch);
  at->filtered = reserve_lines (job, path->channels, at->in_pitch);
  at->result = reserve_lines (job, path->channels, at->out_pitch);
}

/* From RGB to subsampled YUV at one size, luma can read the rows that chroma has unpacked. */
static void
share_ring (const GstClvScalePlan *plan, Link links[], GstClvFixedJob *job, GString *options)
{
  const gboolean shares = !links[0].ring_rows && links[1].steps_across &&
      plan->paths[0].channels == plan->paths[1].channels;

  if (shares) {
    links[0].ring_rows = links[1].ring_rows;
    job->links[0].ring = job->links[1].ring;
    job->links[0].in_pitch = job->links[1].in_pitch;
  }
  g_string_append_printf (options, " -DSHARES_RING=%d", shares);
}

/* Whether the conversion is of the kernel's kind, and every row has a whole run. */
static gboolean
is_suitable (const GstClvScalePlan *plan)
{
  const GstClvConversion *conversion = plan->conversion;
  const GstClvLayout *out = &conversion->out;
  const GstClvGeometry *geometry = &conversion->geometry;
  const gboolean has_pairs = plan->targets[1] && out->components[0].step > 1;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScaleTaps *across = plan->paths[i].across;

    if (across &&
        (across->resampling.in.samples.length < RUN ||
            MAX (across->longest, plan->paths[i].down->longest) > GST_CLV_MAX_PLAIN_TAPS))
      return FALSE;
  }
  return gst_clv_conversion_has_exact_sums (conversion) && !geometry->orientation.transposes &&
      geometry->picture[0].length == out->width && geometry->picture[1].length == out->height &&
      out->components[plan->targets[1] != 0].width >= RUN && !(has_pairs && out->width % 2);
}

/* Where the interior's even results are copies of one tap, that tap's number. Otherwise -1. */
static gint
find_copied_tap (const Link *link)
{
  if (link->period != 4)
    return -1;

  const gint middle = GST_ROUND_DOWN_2 (link->across.taps->length / 2);
  const GstClvTapWindow *window = &link->across.taps->windows[find_output (link, middle)];
  return window->count == 1 ? window->first - link->starts[middle] : -1;
}

static void
define_links (const GstClvScalePlan *plan, const Link links[], GString *options)
{
  gint taps_down = 1, ring_rows = 1, steps_across = 1;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScalePath *path = &plan->paths[i];
    const Link *link = &links[i];

    /* In the order of the kernel's Link. */
    g_string_append_printf (options, " -DLINK%u_CHANNELS=%u -DLINK%u_SHAPE=%d,%d,%d,%d,%d,%d,%d,%d",
        i, path->channels, i, path->channels && path->across->resampling.reverses,
        link->is_anchored, link->taps_down, link->ring_rows, link->steps_across,
        link->lanes_per_output, link->period, find_copied_tap (link));
    taps_down = MAX (taps_down, link->taps_down);
    ring_rows = MAX (ring_rows, link->ring_rows);
    steps_across = MAX (steps_across, link->steps_across);
  }
  g_string_append_printf (options,
      " -DMOST_TAPS_DOWN=%d -DMOST_RING_ROWS=%d -DMOST_STEPS_ACROSS=%d", taps_down, ring_rows,
      steps_across);
}

/* As gst_clv_scale_plan_fix_point(), for a suitable plan. The caller clears the @links. */
static gchar *
design_job (GstClvScalePlan *plan, Link links[], GstClvFixedJob *job)
{
  const GstClvLayout *in = &plan->conversion->in, *out = &plan->conversion->out;
  g_autoptr (GString) options = g_string_new (NULL);

  *job = (GstClvFixedJob){
    .n_bands = out->components[plan->targets[1] != 0].height,
    .bands_per_claim = CLAIMED_ROWS / gst_clv_get_subsampling (out, 1, 1),
  };
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    if (plan->paths[i].channels && !design_link (&links[i], plan, i))
      return NULL;
  }
  /* Whole pixels that only move fill the other kernel's lanes as they are. */
  if (in->components[0].step > 2 && !plan->targets[1] && !links[0].ring_rows)
    return NULL;
  if (!design_mixing (plan, links, options))
    return NULL;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    if (plan->paths[i].channels)
      add_link (plan, i, &links[i], job);
  }
  share_ring (plan, links, job, options);
  define_links (plan, links, options);
  gst_clv_picture_define (in, "IN", options);
  gst_clv_picture_define (out, "OUT", options);
  return g_string_free (g_steal_pointer (&options), FALSE);
}

gchar *
gst_clv_scale_plan_fix_point (GstClvScalePlan *plan, GstClvFixedJob *job)
{
  Link links[GST_CLV_SCALE_LINKS] = { 0 };
  gchar *options = is_suitable (plan) ? design_job (plan, links, job) : NULL;

  clear_links (links);
  return options;
}

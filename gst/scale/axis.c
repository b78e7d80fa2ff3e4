/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "axis.h"

#include <math.h>

#include "clvision/program/kernel.h"

#define MIN_TILE_WIDTH 16
/* The most outputs that a kernel works on together. */
#define OUTPUT_BLOCK 16

/* As in kernels/scale/scale-cpu-fixed.cl: a weight of 1, and a level of a column's sum. */
#define FIXED_WEIGHT (1 << 14)
#define FIXED_LEVEL (1 << 6)

/* The inputs of at most @count outputs from @first on. */
static GstClvRange
find_span (const GstClvScaleTaps *taps, gint first, gint count, gint alignment)
{
  gint start = G_MAXINT, end = 0;

  for (gint i = first; i < MIN (first + count, taps->length); i++) {
    start = MIN (start, taps->firsts[i] / alignment * alignment);
    end = MAX (end, taps->firsts[i] + taps->n_taps);
  }
  return (GstClvRange){ start, end - start };
}

gint
gst_clv_scale_axis_fit_tile (const GstClvScaleTaps *taps, const GstClvTiling *tiling, gint width)
{
  for (gint first = 0; tiling->chunk && width > MIN_TILE_WIDTH && first < taps->length;) {
    if (find_span (taps, first, width, tiling->span_alignment).length > tiling->chunk) {
      width--;
      first = 0;
    } else {
      first += width;
    }
  }
  return width;
}

/* The anchor takes what rounding leaves, so that flat stays flat. */
static void
round_weights (const GstClvScaleTaps *taps, gint output, gint *rounded)
{
  gint rest = FIXED_WEIGHT;

  for (gint k = 0; k < taps->n_taps; k++) {
    rounded[k] = (gint) lrintf (taps->weights[output * taps->n_taps + k] * FIXED_WEIGHT);
    rest -= rounded[k];
  }
  rounded[taps->anchors[output] - taps->firsts[output]] += rest;
}

/* The greatest sums, over an output's taps, of their magnitudes and of how far they were rounded.
 */
static void
measure_rounding (const GstClvScaleTaps *taps, gdouble *magnitude, gdouble *rounding)
{
  g_autofree gint *rounded = g_new0 (gint, taps->n_taps);

  *magnitude = *rounding = 0;
  for (gint output = 0; output < taps->length; output++) {
    gdouble size = 0, moved = 0;

    round_weights (taps, output, rounded);
    for (gint k = 0; k < taps->n_taps; k++) {
      const gdouble weight = (gdouble) rounded[k] / FIXED_WEIGHT;

      size += fabs (weight);
      moved += fabs (weight - (gdouble) taps->weights[output * taps->n_taps + k]);
    }
    *magnitude = MAX (*magnitude, size);
    *rounding = MAX (*rounding, moved);
  }
}

gdouble
gst_clv_scale_bound_fixed_error (const GstClvScaleTaps *across, const GstClvScaleTaps *down)
{
  gdouble magnitudes[2], roundings[2];

  measure_rounding (across, &magnitudes[0], &roundings[0]);
  measure_rounding (down, &magnitudes[1], &roundings[1]);
  /* What the weights were moved by sums to 0, so only a byte's distance from the middle counts. */
  return 128 * (roundings[0] * magnitudes[1] + roundings[1] * magnitudes[0]) +
      0.5 * magnitudes[0] / FIXED_LEVEL;
}

/* Returns the index of @count new words, which are 0. */
static cl_int
grow_table (GArray *table, gsize count)
{
  g_array_set_size (table, table->len + count);
  return (cl_int) (table->len - count);
}

/* Writes @output as number @i of the axis. Its span has this @start. */
static void
write_floats (cl_int *table, const GstClvScaleAxis *axis, const GstClvScaleTaps *taps, gint output,
    gint i, gint start)
{
  const gint skipped = taps->n_taps - axis->n_taps;

  table[axis->firsts + i] = taps->firsts[output] + skipped - start;
  table[axis->anchors + i] = (skipped ? taps->firsts : taps->anchors)[output] - start;
  for (gint k = 0; k < axis->n_taps; k++) {
    memcpy (&table[axis->weights + k * axis->pitch + i],
        &taps->weights[output * taps->n_taps + skipped + k], sizeof (cl_float));
  }
}

/* As write_floats(). Returns how many pairs the output needs. */
static gint
write_pairs (cl_int *table, const GstClvScaleAxis *axis, const GstClvScaleTaps *taps, gint output,
    gint i, gint start)
{
  const gint first = taps->firsts[output] - start;
  g_autofree gint *rounded = g_new0 (gint, 2 * axis->n_taps);
  gint count = 0;

  round_weights (taps, output, rounded + first % 2);
  table[axis->firsts + i] = first / 2;
  for (gint k = 0; k < axis->n_taps; k++) {
    const guint pair = (guint16) rounded[2 * k] | (guint) rounded[2 * k + 1] << 16;

    table[axis->weights + k * axis->pitch + i] = (cl_int) pair;
    count = pair ? k + 1 : count;
  }
  return count;
}

GstClvScaleAxis
gst_clv_scale_axis_add (GArray *table, const GstClvScaleTaps *taps, GstClvSumming summing,
    gint tile, gint alignment, gint *longest_span)
{
  const gboolean is_fixed = summing == GST_CLV_SUM_FIXED;
  const gsize n_tiles = gst_clv_divide_up (taps->length, tile);
  GstClvScaleAxis axis = {
    .pitch = GST_ROUND_UP_N (taps->length, OUTPUT_BLOCK),
    .n_taps = is_fixed ? taps->n_taps / 2 + 1
                       : taps->n_taps - (taps->n_taps == 1 || summing == GST_CLV_SUM_FROM_FIRST),
    .is_copy = !is_fixed && gst_clv_scale_taps_are_copies (taps),
  };
  GstClvRange span = { 0 };

  axis.spans = grow_table (table, 2 * n_tiles);
  axis.firsts = grow_table (table, axis.pitch);
  axis.anchors = is_fixed ? 0 : grow_table (table, axis.pitch);
  axis.pair_counts = is_fixed ? grow_table (table, n_tiles) : 0;
  axis.weights = grow_table (table, (gsize) axis.pitch * axis.n_taps);

  cl_int *words = &g_array_index (table, cl_int, 0);
  for (gint i = 0; i < axis.pitch; i++) {
    const gint output = MIN (i, taps->length - 1), number = output / tile;

    if (i == number * tile) {
      span = find_span (taps, i, tile, alignment);
      words[axis.spans + 2 * number] = span.start;
      words[axis.spans + 2 * number + 1] = span.length;
      *longest_span = MAX (*longest_span, span.length);
    }
    if (is_fixed) {
      const gint count = write_pairs (words, &axis, taps, output, i, span.start);

      words[axis.pair_counts + number] = MAX (words[axis.pair_counts + number], count);
    } else {
      write_floats (words, &axis, taps, output, i, span.start);
    }
  }
  return axis;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every conversion, in as little code as possible, so that it compiles quickly. Formats are
 * arguments, so one program serves them all. Each output sample is summed straight from the input.
 */

#include "job.h"
#include <lanes.cl>
#include <subsampling.cl>

typedef struct {
  global const uchar *in;
  global const int *table;
  const GstClvPlainJob *plain;
} Scaler;

INLINE float
load_sample (Scaler scaler, int c, int x, int y)
{
  return load_float (scaler.in + sample_offset (scaler.plain->from[c], x, y),
      scaler.plain->in_sample, scaler.plain->in_shift);
}

/* A sample of chroma counts by the mean alpha of its pixels. */
OUT_OF_LINE float
load_weight (Scaler scaler, int grid, int x, int y)
{
  const Component alpha = scaler.plain->from[GST_CLV_ALPHA];
  const int2 rows = find_pixel_rows (
      y, grid && scaler.plain->from[1].height < alpha.height, scaler.plain->n_fields, alpha.height);
  const int count = grid ? 4 : 1;
  float sum = 0;

  NO_UNROLL
  for (int i = 0; i < count; i++)
    sum += load_sample (scaler, GST_CLV_ALPHA, SMALLER ((x << grid) + i % 2, alpha.width - 1),
        i / 2 ? rows.y : rows.x);
  return GST_CLV_ALPHA_TO_WEIGHT (&scaler.plain->job, sum / count);
}

/* An infinite anchor would make NaN of its difference from itself. */
INLINE float
add_anchor (float sum, float anchor)
{
  return MAGNITUDE (anchor) == INFINITY ? anchor : anchor + sum;
}

/* Component @c of link @number, or its weight, at the output that lies @at across and down. */
INLINE float
resample (Scaler scaler, int number, int c, int2 at)
{
  const GstClvScaleLink *link = &scaler.plain->job.links[number];
  global const float *weights = (global const float *) scaler.table;
  const GstClvScaleWindow across =
      ((global const GstClvScaleWindow *) (scaler.table + link->across.windows))[at.x];
  const GstClvScaleWindow down =
      ((global const GstClvScaleWindow *) (scaler.table + link->down.windows))[at.y];
  const bool is_weighted = scaler.plain->weights_by_alpha;
  float anchor_row = 0, rows = 0;

  /* On both axes the anchor comes first, as tap number -1. */
  NO_UNROLL
  for (int j = -1; j < down.count; j++) {
    const int y = j < 0 ? down.anchor : down.first + j;
    float anchor = 0, sum = 0;

    NO_UNROLL
    for (int i = -1; i < across.count; i++) {
      const int x = i < 0 ? across.anchor : across.first + i;
      float value = is_weighted && c == GST_CLV_ALPHA ? 1 : load_sample (scaler, c, x, y);

      if (is_weighted)
        value *= load_weight (scaler, number / 2, x, y);
      if (i < 0)
        anchor = value;
      else
        sum += weights[link->across.weights + at.x * link->across.pitch + i] * (value - anchor);
    }
    sum = add_anchor (sum, anchor);
    if (j < 0)
      anchor_row = sum;
    else
      rows += weights[link->down.weights + at.y * link->down.pitch + j] * (sum - anchor_row);
  }
  return add_anchor (rows, anchor_row);
}

/* Fills @values for the input's components that the sample (@x, @y) of the output's @grid needs. */
OUT_OF_LINE void
fetch (Scaler scaler, int grid, int x, int y, float values[4])
{
  const GstClvPlainJob *plain = scaler.plain;

  /* Chroma's link goes first, so that the weight of the pixels' link stays as alpha. */
  NO_UNROLL
  for (int i = 2 * 4 - 1; i >= 0; i--) {
    const int number = i / 4 * 2 + grid, c = i % 4;

    if (!(plain->channels[number] >> c & 1))
      continue;
    values[c] = resample (scaler, number, c, plain->turns ? (int2) (y, x) : (int2) (x, y));
    if (plain->weights_by_alpha && c == GST_CLV_ALPHA)
      continue;
    if (plain->weights_by_alpha)
      values[c] /= values[GST_CLV_ALPHA];
    if (plain->snap)
      values[c] = values[c] + plain->snap - plain->snap;
    if (plain->makes_finite)
      values[c] = GST_CLV_MAKE_FINITE (&plain->job, values[c]);
  }
}

/* Makes the samples of one @grid of the output. */
kernel void
scale_plainly (global const uchar *in, global uchar *out, global const int *table,
    GstClvPlainJob given, int grid)
{
  const GstClvPlainJob *plain = &given;
  const Scaler scaler = { in, table, plain };
  const GstClvScaleJob *job = &plain->job;
  const int *inside = job->picture[grid];
  const int width = plain->to[grid].width;

  FOR_EACH_RUN (first, y, width, plain->to[grid].height)
  {
    NO_UNROLL
    for (int x = first; x < SMALLER (first + LANES, width); x++) {
      const bool is_inside = x >= inside[0] && y >= inside[1] && x < inside[2] && y < inside[3];
      float values[4];

      if (is_inside)
        fetch (scaler, grid, x, y, values);
      NO_UNROLL
      for (int target = 0; target < 4; target++) {
        float sum = is_inside ? job->biases[target] : job->border[target];

        if (!(plain->targets[grid] >> target & 1))
          continue;
        NO_UNROLL
        for (int c = 0; is_inside && c < 4; c++) {
          if (job->gains[target][c] != 0)
            sum += job->gains[target][c] * values[c];
        }
        store_integer (out + sample_offset (plain->to[target], x, y),
            plain->out_sample == SAMPLE_F32 ? SAMPLE_U32 : plain->out_sample, plain->out_shift,
            plain->out_sample == SAMPLE_F32 ? as_uint (sum)
                                            : (uint) CLAMPED (sum, 0.0f, plain->out_max));
      }
    }
  }
}

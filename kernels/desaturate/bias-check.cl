/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Measures some rows of blocks for gst/desaturate/bias-check.c. A block gets the means of a few
 * curves of the grey, from which the mean of any smooth tone curve follows. It also gets the colour
 * of the copy, which should be grey. */

#include "block-means.cl"
#include "models.cl"

#define PATCH 4

/* The mean of a small patch of one of the copy's components, near the grey's pixel (x, y). */
INLINE float
probe_tint (global const uchar *copy, Component at, BiasCheck bias_check, int x, int y)
{
  const int left = (bias_check.origin[0] + x * bias_check.scale[0]) * at.width;
  const int top = (bias_check.origin[1] + y * bias_check.scale[1]) * at.height;
  float sum = 0;

  NO_UNROLL
  for (int n = 0; n < PATCH * PATCH; n++) {
    const int column = SMALLER (left + n % PATCH, at.width - 1),
              row = SMALLER (top + n / PATCH, at.height - 1);

    sum += load_float (copy + sample_offset (at, column, row), bias_check.sample, bias_check.shift);
  }
  return sum / (PATCH * PATCH);
}

INLINE float
rough_luma (const Pictures *in, int x, int y)
{
  const float weights[] = { 0.25f, 0.65f, 0.1f };
  float luma = 0;

  UNROLL
  for (int c = 0; c < 3; c++) {
    const size_t at = sample_offset (in->color_at.at[c], SMALLER (x, in->gray_at.width - 1),
        SMALLER (y, in->gray_at.height - 1));

    luma += weights[c] * load_float (in->color + at, COLOR_SAMPLE, COLOR_SHIFT);
  }
  return (luma - COLOR_BLACK) * (1.0f / (COLOR_WHITE - COLOR_BLACK));
}

/* The variance of the original's finest detail over its level, in a block of @size pixels from
 * (@left, @top). A scaler that averages a power of the mix shifts the mean in proportion to that.
 */
INLINE float
measure_detail (const Pictures *in, int left, int top, int size, int step)
{
  float sum = 0, count = 0;

  NO_UNROLL
  for (int y = top; y < SMALLER (top + size, in->gray_at.height); y += step) {
    NO_UNROLL
    for (int x = left; x < SMALLER (left + size, in->gray_at.width); x += step) {
      const float own = rough_luma (in, x, y);
      const float right = rough_luma (in, x + step, y), below = rough_luma (in, x, y + step);
      const float detail = ((right - own) * (right - own) + (below - own) * (below - own)) /
          (MAGNITUDE (own + own + right + below) + 8 * GST_CLV_LEVEL);

      if ((as_int (detail) & 0x7fffffff) < as_int (INFINITY)) {
        sum += detail;
        count++;
      }
    }
  }
  return count > 0 ? sum / count : 0;
}

/* @means and @gates are this frame's, from block_means() and find_gates(). */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
sum_bias_terms (global const uchar *color, Components color_at, global const uchar *gray,
    Component gray_at, Blocks blocks, global const float *means, global const Gate *gates,
    global const uchar *copy, Components copy_at, BiasCheck bias_check, global float *table)
{
  local ColumnSums column_sums[PLANES];
  const Pictures in = { color, color_at, gray, gray_at };
  const int row = bias_check.first_row + get_group_id (1) * bias_check.row_step;
  const size_t plane_size = get_num_groups (1) * blocks.per_row;
  const Strip strip = locate_strip (blocks, gray_at, row);
  const Source source = { means, blocks.count, bias_check.model, gates[bias_check.model] };

  sum_columns (column_sums, CURVE_PLANES, &in, blocks, strip);
  for (int b = get_local_id (0); b * blocks.size < strip.width; b += ITEMS) {
    global float *entry = table + get_group_id (1) * blocks.per_row + strip.first_block + b;
    const int block = row * blocks.per_row + strip.first_block + b;
    floatn sample[GST_CLV_MAX_INPUTS + 1];
    const FloatLanes distance = { read_residual (&source, block, 1, sample) };

    store_block (
        entry, 1 + GST_CLV_CURVES, plane_size, column_sums, blocks, strip, b * blocks.size);
    entry[GST_CLV_BIAS_GATED * plane_size] = distance.at[0] <= source.gate.limit;
    for (int p = PLANE_RED; p <= PLANE_LINEAR_GRAY; p++)
      entry[(GST_CLV_BIAS_COLORS + p - PLANE_RED) * plane_size] =
          means[(size_t) p * blocks.count + block];
    for (int c = 0; c < 3; c++) {
      entry[(GST_CLV_BIAS_TINT + c) * plane_size] =
          probe_tint (copy, copy_at.at[c], bias_check, strip.left + b * blocks.size, strip.top);
    }
    entry[GST_CLV_BIAS_DETAIL * plane_size] = bias_check.detail_step == 0
        ? 0
        : measure_detail (
              &in, strip.left + b * blocks.size, strip.top, blocks.size, bias_check.detail_step);
  }
}

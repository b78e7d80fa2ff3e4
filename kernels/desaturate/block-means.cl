/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Means over square blocks of a colour picture and its grey copy. A group takes the blocks that fit
 * in SPAN columns: it sums each column, then each block. */

#include "../common/srgb.cl"
#include "estimator.h"

typedef struct {
  global const uchar *color;
  Components color_at;
  global const uchar *gray;
  Component gray_at;
} Pictures;

typedef union {
  floatn lanes[SPAN / LANES];
  float columns[SPAN];
} ColumnSums;

/* The pixels that a group takes, and the column of its first block. */
typedef struct {
  int first_block;
  int left;
  int top;
  int width;
  int height;
} Strip;

/* What is summed of each pixel, after PLANE_WEIGHT. */
typedef enum {
  BLOCK_PLANES,
  CURVE_PLANES
} Summed;

INLINE Strip
locate_strip (Blocks blocks, Component gray_at, int row)
{
  const int first_block = get_group_id (0) * (SPAN / blocks.size);
  const int left = first_block * blocks.size, top = row * blocks.size;

  return (Strip){ first_block, left, top,
    min (SPAN / blocks.size * blocks.size, gray_at.width - left),
    min (blocks.size, gray_at.height - top) };
}

/* Chebyshev's polynomials of the grey's root, of degree 1 and 3 to 7; that of degree 2 is the grey.
 * Floats above 1 are compressed, so that the polynomials stay small. */
INLINE void
add_curves (floatn sums[GST_CLV_CURVES], floatn gray, intn usable)
{
  floatn root = sqrt (LARGER (gray, 0.0f));

  if (GRAY_SAMPLE == SAMPLE_F32)
    root = root > 1 ? 1.5f - 0.5f / (root * root) : root;

  const floatn x = 2 * root - 1;
  floatn before = usable ? x : 0, last = usable ? 2 * x * x - 1 : 0;

  sums[0] += before;
  UNROLL
  for (int n = 1; n < GST_CLV_CURVES; n++) {
    const floatn next = 2 * x * last - before;

    before = last;
    last = next;
    sums[n] += next;
  }
}

INLINE void
add_pixels (floatn sums[PLANES], Summed summed, const Pictures *in, Blocks blocks, int x, int y,
    int remaining)
{
  const floatn level = LOAD_FLOATS (GRAY, in->gray, in->gray_at, x, y, remaining);
  intn usable = level > blocks.levels.above & level < blocks.levels.below;
  floatn rgb[3];

  if (GRAY_SAMPLE == SAMPLE_F32)
    usable &= is_finite (level);
  UNROLL
  for (int c = 0; c < 3; c++) {
    rgb[c] = (LOAD_FLOATS (COLOR, in->color, in->color_at.at[c], x, y, remaining) - COLOR_BLACK) *
        (1.0f / (COLOR_WHITE - COLOR_BLACK));
    if (COLOR_SAMPLE == SAMPLE_F32)
      usable &= is_finite (rgb[c]);
  }

  /* Black adds nothing to any sum. */
  const floatn gray = usable ? (level - blocks.levels.black) * blocks.levels.gain : 0;
  sums[PLANE_WEIGHT] += usable ? (floatn) 1 : 0;
  if (summed == CURVE_PLANES) {
    add_curves (sums + 1, gray, usable);
    return;
  }

  UNROLL
  for (int c = 0; c < 3; c++) {
    rgb[c] = usable ? rgb[c] : 0;
    sums[PLANE_RED + c] += rgb[c];
    sums[PLANE_LINEAR_RED + c] += srgb_to_linear (rgb[c], COLOR_SAMPLE);
  }
  sums[PLANE_GRAY] += gray;
  sums[PLANE_LINEAR_GRAY] += srgb_to_linear (gray, GRAY_SAMPLE);
  sums[PLANE_LIGHTNESS] += hsl_lightness (rgb);
  sums[PLANE_VALUE] += hsv_value (rgb);
}

INLINE void
sum_columns (
    local ColumnSums *column_sums, Summed summed, const Pictures *in, Blocks blocks, Strip strip)
{
  for (int x = get_local_id (0) * LANES; x < strip.width; x += ITEMS * LANES) {
    const int remaining = in->gray_at.width - strip.left - x;
    floatn sums[PLANES] = { 0 };

    if (LANES == 1 || remaining > LANES) {
      for (int y = strip.top; y < strip.top + strip.height; y++)
        add_pixels (sums, summed, in, blocks, strip.left + x, y, LANES + 1);
    } else {
      for (int y = strip.top; y < strip.top + strip.height; y++)
        add_pixels (sums, summed, in, blocks, strip.left + x, y, remaining);
    }
    UNROLL
    for (int p = 0; p < PLANES; p++)
      column_sums[p].lanes[x / LANES] = sums[p];
  }
  barrier (CLK_LOCAL_MEM_FENCE);
}

/* Writes the weight and the means of the strip's block that starts at column @first, as the first
 * @count planes of @means. */
INLINE void
store_block (global float *means, int count, int plane_size, local const ColumnSums *sums,
    Blocks blocks, Strip strip, int first)
{
  const int width = SMALLER (strip.width - first, blocks.size);
  float totals[PLANES] = { 0 };

  for (int x = first; x < first + width; x++) {
    UNROLL
    for (int p = 0; p < PLANES; p++)
      totals[p] += sums[p].columns[x];
  }

  const float usable = totals[PLANE_WEIGHT], scale = usable > 0 ? 1 / usable : 0;
  UNROLL
  for (int p = 1; p < PLANES; p++) {
    if (p < count)
      means[(size_t) p * plane_size] = totals[p] * scale;
  }

  /* A codec moves some clipped pixels back into range, so those beside clipped ones count for
   * little. They still decide where there are no others. */
  const float share = usable / (width * strip.height), squared = share * share;
  means[PLANE_WEIGHT] = usable * squared * squared * squared;
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
block_means (global const uchar *color, Components color_at, global const uchar *gray,
    Component gray_at, Blocks blocks, global float *means)
{
  local ColumnSums column_sums[PLANES];
  const Pictures in = { color, color_at, gray, gray_at };
  const Strip strip = locate_strip (blocks, gray_at, get_group_id (1));

  sum_columns (column_sums, BLOCK_PLANES, &in, blocks, strip);
  means += get_group_id (1) * blocks.per_row + strip.first_block;
  for (int b = get_local_id (0); b * blocks.size < strip.width; b += ITEMS)
    store_block (means + b, PLANES, blocks.count, column_sums, blocks, strip, b * blocks.size);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The mask m of regions and a matte, for a run of eight pixels or samples. It is worked out where
 * it is needed, so a frame with a few small regions costs little more than its copy. */

#include <subsampling.cl>
#include <vector.cl>

#include "mask-args.h"
#include "stretch.cl"

/* One row of pixels, and the two of the matte that it lies between. */
typedef struct {
  int y;
  global const float *above;
  global const float *below;
  float fraction;
} PixelRow;

/* What one row of samples needs. Its pixels lie in one row of tiles. */
typedef struct {
  MaskArgs mask;
  global const uint *table;
  global const uint *row_bits;
  global const uint *trail;
  int shift_x;
  int shift_y;
  PixelRow upper;
  PixelRow lower;
} MaskRow;

INLINE PixelRow
make_pixel_row (const MaskArgs *mask, global const float *matte, int y)
{
  if (!mask->matte_height)
    return (PixelRow){ y, matte, matte, 0.0f };

  const Neighbors rows = find_neighbors (y, mask->height, mask->matte_height);
  return (PixelRow){ y, matte + rows.before * mask->pitch, matte + rows.after * mask->pitch,
    rows.fraction };
}

INLINE MaskRow
make_mask_row (MaskArgs mask, global const uint *table, global const float *matte,
    global const uint *trail, int shift_x, int shift_y, int y)
{
  const int2 rows = find_pixel_rows (y, shift_y, mask.n_fields, mask.height);

  return (MaskRow){ mask, table, table + mask.row_bits + rows.x / MASK_TILE * mask.words, trail,
    shift_x, shift_y, make_pixel_row (&mask, matte, rows.x),
    make_pixel_row (&mask, matte, rows.y) };
}

/* Loops over the regions whose bits are set in @candidates, an expression of `word`. */
#define FOR_EACH_REGION(region, mask_row, candidates) \
  for (int word = 0; word < (mask_row)->mask.words; word++) \
    for (uint bits = (candidates); bits && (region = lowest_region (mask_row, word, bits), true); \
         bits &= bits - 1)

/* Loops over the regions that may reach the tile of the row's pixel @x. */
#define FOR_EACH_NEAR_REGION(region, mask_row, x) \
  FOR_EACH_REGION (region, mask_row, \
      (mask_row)->row_bits[word] & \
          (mask_row)->table[(mask_row)->mask.column_bits + \
              (uint) (x) / MASK_TILE * (mask_row)->mask.words + word])

INLINE int4
lowest_region (const MaskRow *mask_row, int word, uint bits)
{
  return ((global const int4 *) mask_row->table)[32 * word + 31 - clz (bits & -bits)];
}

INLINE bool
reaches (int4 region, int reach, int4 box)
{
  return region.x - reach < box.z && region.y - reach < box.w && region.z + reach > box.x &&
      region.w + reach > box.y;
}

INLINE bool
any_lane (int8 lanes)
{
  const int4 four = lanes.lo | lanes.hi;

  return four.x | four.y | four.z | four.w;
}

/* The distance from (@x, @y), which are not negative, to the ellipse of half-axes @a and @b, or 0
 * inside it. The nearest point is (a² x / (t + a²), b² y / (t + b²)), for the t that puts it on the
 * ellipse. Newton's method finds t from below, at once for a circle and in a few steps
 * otherwise. */
INLINE float8
distance_to_ellipse (float8 x, float y, float a, float b)
{
  const float least = LARGER (b * (y - b), 0.0f);
  float8 t = LARGER (a * (x - a), least), across, down;

  NO_UNROLL
  for (int step = 0; step < 16; step++) {
    const float8 p = 1.0f / (t + a * a), q = 1.0f / (t + b * b);

    across = x * p;
    down = y * q;
    const float8 u = a * a * across * across, v = b * b * down * down, sum = u + v;
    const int8 is_outside = sum > 1.000001f;
    if (!any_lane (is_outside))
      break;
    t += is_outside ? (sqrt (sum) - 1.0f) * sum / (u * p + v * q) : 0.0f;
  }
  return t * sqrt (across * across + down * down);
}

/* The mask of one @region, for the pixels whose centres are at @columns and @row. */
INLINE float8
mask_of_region (const MaskArgs *mask, int4 region, float8 columns, float row)
{
  const float a = 0.5f * (region.z - region.x), b = 0.5f * (region.w - region.y);
  const float8 x = MAGNITUDE (columns - (region.x + a));
  const float y = MAGNITUDE (row - (region.y + b));
  float8 distance;

  if (mask->reach == 0) {
    const int8 is_inside = mask->is_ellipse ? x * b * (x * b) + y * a * (y * a) <= a * b * (a * b)
                                            : (x < a) & ((float8) y < b);
    return is_inside ? (float8) 1.0f : (float8) 0.0f;
  }
  if (mask->is_ellipse) {
    distance = distance_to_ellipse (x, y, a, b);
  } else {
    const float8 across = LARGER (x - a, 0.0f);
    const float down = LARGER (y - b, 0.0f);
    distance = sqrt (across * across + down * down);
  }
  return distance >= mask->feather ? (distance > 0.0f ? (float8) 0.0f : (float8) 1.0f)
                                   : 1.0f - distance / mask->feather;
}

/* The mask of the run from pixel @x on, which is a multiple of MASK_RUN. Pixels past the picture's
 * edge repeat the last. */
INLINE float8
mask_of_pixels (const MaskRow *mask_row, int x, PixelRow row)
{
  const MaskArgs *mask = &mask_row->mask;
  const float8 centres = x + (float8) (0.5f, 1.5f, 2.5f, 3.5f, 4.5f, 5.5f, 6.5f, 7.5f);
  const int4 box = (int4) (SMALLER (x, mask->width - 1), row.y, x + MASK_RUN, row.y + 1);
  float8 m = 0.0f;
  int4 region;

  if (mask->matte_height) {
    const float8 above = *(global const float8 *) (row.above + x);

    m = INTERPOLATE (above, *(global const float8 *) (row.below + x), row.fraction);
  }
  if (mask->has_trail) {
    const uint8 words = *(global const uint8 *) (mask_row->trail + row.y * mask->pitch + x);
    const float8 held = CONVERT (float, MASK_RUN, as_int8 (words >> 16)) * (1.0f / TRAIL_ONE);

    m = LARGER (m, held);
  }
  FOR_EACH_NEAR_REGION (region, mask_row, x)
  {
    if (reaches (region, mask->reach, box)) {
      const float8 own =
          mask_of_region (mask, region, SMALLER (centres, mask->width - 0.5f), row.y + 0.5f);
      m = LARGER (m, own);
    }
  }
  return mask->inverts ? 1.0f - m : m;
}

/* A sample of chroma takes the mean of its pixels. */
INLINE float8
mask_of_samples (const MaskRow *mask_row, int x)
{
  const int shift = mask_row->shift_x;
  float8 sums = 0.0f;

  /* The loops keep to one inlined call of mask_of_pixels(). Each further copy would lengthen the
   * build, and delay a live stream's first frame. */
  NO_UNROLL
  for (int part = 0; part < 1 << shift; part++) {
    float8 columns = 0.0f;

    NO_UNROLL
    for (int row = 0; row <= mask_row->shift_y; row++)
      columns += mask_of_pixels (
          mask_row, (x << shift) + part * MASK_RUN, row ? mask_row->lower : mask_row->upper);
    if (shift == 0)
      return columns;

    const float4 pairs = columns.even + columns.odd;
    sums = shift == 1 ? (float8) (sums.hi, pairs)
                      : (float8) (sums.s23, sums.hi, pairs.even + pairs.odd);
  }
  return sums * (shift + mask_row->shift_y == 1 ? 0.5f : 0.25f);
}

typedef enum {
  ALL_ZERO,
  ALL_ONE,
  MAY_VARY,
} Coverage;

/* The pixels of @count samples from @x, as left, top, right and bottom. */
INLINE int4
box_of_samples (const MaskRow *mask_row, int x, int count)
{
  return (int4) (x << mask_row->shift_x, mask_row->upper.y,
      SMALLER ((x + count) << mask_row->shift_x, mask_row->mask.width), mask_row->lower.y + 1);
}

/* A cheap test of whether m is all 0 or all 1 in a @box that lies in one tile of the row. */
INLINE Coverage
find_box_coverage (const MaskRow *mask_row, int4 box)
{
  const MaskArgs *mask = &mask_row->mask;
  bool may_vary = mask->matte_height || mask->has_trail;
  int4 region;

  FOR_EACH_NEAR_REGION (region, mask_row, box.x)
  {
    if (!mask->is_ellipse && region.x <= box.x && region.y <= box.y && region.z >= box.z &&
        region.w >= box.w)
      return mask->inverts ? ALL_ZERO : ALL_ONE;
    may_vary |= reaches (region, mask->reach, box);
  }
  return may_vary ? MAY_VARY : mask->inverts ? ALL_ONE : ALL_ZERO;
}

INLINE Coverage
find_coverage (const MaskRow *mask_row, int x, int count)
{
  return find_box_coverage (mask_row, box_of_samples (mask_row, x, count));
}

/* The first run from sample @x on that a region, the matte or the trail reaches, or else @width. */
INLINE int
find_reached_run (const MaskRow *mask_row, int x, int width)
{
  const int4 rest = box_of_samples (mask_row, x, width - x);
  int first = width;
  int4 region;

  if (mask_row->mask.matte_height || mask_row->mask.has_trail)
    return x;
  FOR_EACH_REGION (region, mask_row, mask_row->row_bits[word])
  {
    if (reaches (region, mask_row->mask.reach, rest))
      first = SMALLER (first, (region.x - mask_row->mask.reach) >> mask_row->shift_x & -MASK_RUN);
  }
  return LARGER (first, x);
}

/* The end of the whole runs from sample @x on that one rectangle covers, or else @x. */
INLINE int
skip_covered_runs (const MaskRow *mask_row, int x, int width)
{
  const int4 box = box_of_samples (mask_row, x, MASK_RUN);
  int end = x;
  int4 region;

  FOR_EACH_NEAR_REGION (region, mask_row, box.x)
  {
    if (!mask_row->mask.is_ellipse && region.x <= box.x && region.y <= box.y && region.w >= box.w)
      end = LARGER (end, region.z >> mask_row->shift_x & -MASK_RUN);
  }
  return SMALLER (end, width);
}

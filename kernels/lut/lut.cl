/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The colour stage of a .cube table. With IS_PLAIN, it works on single pixels and not on runs. */

#include "../common/pixel-writer.cl"
#include "lut.h"

#if IS_PLAIN

typedef float Floats;
typedef int Ints;
#define TO_INTS(floats) ((int) (floats))
#define TO_FLOATS(ints) ((float) (ints))

INLINE void
look_up_ends (global const float *curve, int cell, float ends[2])
{
  ends[0] = curve[cell];
  ends[1] = curve[cell + 1];
}

INLINE void
mix_corners (global const uchar *lattice, const int corners[3], int diagonal,
    const float weights[4], float rgb[3])
{
#define POINT(byte) (*(global const float4 *) (lattice + (byte)))
  const float4 sum = weights[0] * POINT (corners[0]) + weights[1] * POINT (corners[1]) +
      weights[2] * POINT (corners[2]) + weights[3] * POINT (corners[0] + diagonal);

  rgb[0] = sum.x;
  rgb[1] = sum.y;
  rgb[2] = sum.z;
}

#else

#include <colors.cl>

typedef ClvFloats Floats;
typedef ClvInts Ints;
#define TO_INTS(floats) CLV_CONVERT (int, floats)
#define TO_FLOATS(ints) CLV_CONVERT (float, ints)

/* A CPU loads a lane from memory faster than it extracts one from a register. */
#if NATIVE_VECTORS
typedef volatile ClvWordLanes Indices;
#else
typedef ClvWordLanes Indices;
#endif

INLINE void
look_up_ends (global const float *curve, Ints cells, Floats ends[2])
{
  Indices indices;

  indices.all = CLV_AS (uint, cells);
#define PAIR(i) LOAD (float, 2, curve + indices.at[i])
#if SHAPE_CPU
#define PAIRS(i) (float8) (PAIR (i), PAIR (i + 1), PAIR (i + 2), PAIR (i + 3))
  const Floats low = (Floats) (PAIRS (0), PAIRS (4)), high = (Floats) (PAIRS (8), PAIRS (12));
#else
  const Floats low = (Floats) (PAIR (0), PAIR (1)), high = (Floats) (PAIR (2), PAIR (3));
#endif
  ends[0] = CLV_SHUFFLE (float, low, high, CLV_EVENS);
  ends[1] = CLV_SHUFFLE (float, low, high, CLV_ODDS);
}

/* The sums are made as pixels, in the order of ClvPixels, so that they are transposed only once. */
INLINE void
mix_corners (global const uchar *lattice, const Ints corners[3], int diagonal,
    const Floats weights[4], Floats rgb[3])
{
  global const uchar *first = lattice, *last = lattice + diagonal;
  Indices bytes[3];
  ClvPixels sums;

  UNROLL
  for (int k = 0; k < 3; k++)
    bytes[k].all = CLV_AS (uint, corners[k]);
#define POINT(start, k, i) (*(global const float4 *) (start + bytes[k].at[i]))
#if SHAPE_CPU
#define POINTS(start, k, j) \
  (Floats) (POINT (start, k, j), POINT (start, k, j + 4), POINT (start, k, j + 8), \
      POINT (start, k, j + 12))
#else
#define POINTS POINT
#endif
#define LANE_0(i) ((i) / 4 * 4)
#define LANE_1(i) ((i) / 4 * 4 + 1)
#define LANE_2(i) ((i) / 4 * 4 + 2)
#define LANE_3(i) ((i) / 4 * 4 + 3)
#define WEIGHT(k, j) CLV_SHUFFLE (float, weights[k], weights[k], LANE_##j)
#define SUM(j) \
  sums.quads[j] = CLV_AS (uint, \
      WEIGHT (0, j) * POINTS (first, 0, j) + WEIGHT (1, j) * POINTS (first, 1, j) + \
          WEIGHT (2, j) * POINTS (first, 2, j) + WEIGHT (3, j) * POINTS (last, 0, j))
  SUM (0);
  SUM (1);
  SUM (2);
  SUM (3);

  const ClvColors colors = clv_pixels_to_colors (sums);
  rgb[0] = colors.r;
  rgb[1] = colors.g;
  rgb[2] = colors.b;
}

#endif

/* Returns the point before *@value along axis @c, and sets *@value to the fraction of the way to
 * the next point. Values are clamped to the domain, and NaN counts as the domain's start. */
INLINE Ints
find_cell (LutAxes axes, int c, Floats *value)
{
  const Floats unlimited = *value * axes.scale[c] + axes.offset[c];
  const Floats place = CLAMPED (unlimited, 0.0f, (float) (axes.size - 1));
  const Ints cell = SMALLER (TO_INTS (place), axes.size - 2);

  *value = place - TO_FLOATS (cell);
  return cell;
}

INLINE void
apply_curves (LutAxes axes, global const float *curves, Floats rgb[3])
{
  UNROLL
  for (int c = 0; c < 3; c++) {
    Floats ends[2];

    look_up_ends (curves + c * axes.size, find_cell (axes, c, &rgb[c]), ends);
    rgb[c] = ends[0] + rgb[c] * (ends[1] - ends[0]);
  }
}

/* A colour's tetrahedron leads from its cell's first corner to the last corner, along the axes in
 * order of falling fraction. Places are in bytes. */
INLINE void
apply_lattice (LutAxes axes, global const uchar *lattice, Floats rgb[3])
{
  const int point = sizeof (float4), row = point * axes.size, plane = row * axes.size;
  const int diagonal = point + row + plane;
  const Ints cell = find_cell (axes, 0, &rgb[0]) * point + find_cell (axes, 1, &rgb[1]) * row +
      find_cell (axes, 2, &rgb[2]) * plane;
  const Floats r = rgb[0], g = rgb[1], b = rgb[2];
  const Floats higher = LARGER (r, g), lower = SMALLER (r, g);
  const Floats most = LARGER (higher, b), least = SMALLER (lower, b);
  const Floats middle = CLAMPED (b, lower, higher);
  const Ints higher_step = r > g ? (Ints) point : (Ints) row;
  const Ints lower_step = point + row - higher_step;
  const Ints corners[3] = { cell, cell + (higher > b ? higher_step : (Ints) plane),
    cell + diagonal - (lower < b ? lower_step : (Ints) plane) };
  const Floats weights[4] = { 1 - most, most - middle, middle - least, least };

  mix_corners (lattice, corners, diagonal, weights, rgb);
}

INLINE void
grade (LutShape shape, global const float4 *points, float strength, Floats rgb[3])
{
  const int side = shape.lattice.size;
  const Floats given[3] = { rgb[0], rgb[1], rgb[2] };

  if (shape.curves.size)
    apply_curves (shape.curves, (global const float *) (points + side * side * side), rgb);
  if (side)
    apply_lattice (shape.lattice, (global const uchar *) points, rgb);
  if (strength < 1) {
    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] = given[c] + strength * (rgb[c] - given[c]);
  }
  /* Grey is the result's luma, by BT.601 as in clconvertscale. */
  if (OUT_COMPONENTS == 1)
    rgb[0] = rgb[1] + 0.299f * (rgb[0] - rgb[1]) + 0.114f * (rgb[2] - rgb[1]);
}

kernel void
apply_lut (global const uchar *restrict in, PictureLayout from, global uchar *restrict out,
    PictureLayout to, global const float4 *restrict points, LutShape shape, float strength)
{
  const Picture input = PICTURE (IN, in, from), output = PICTURE (OUT, out, to);

#if IS_PLAIN
  CLV_FOR_EACH_PIXEL (pixel, output) {
    const float4 color = pixel_at (input, pixel.at);
    float rgb[3] = { color.x, color.y, color.z };

    grade (shape, points, strength, rgb);
    clv_write_pixel (&pixel, output, (float4) (rgb[0], rgb[1], rgb[2], color.w));
  }
#else
  CLV_FOR_EACH_RUN (run, output) {
    const ClvColors colors = clv_read_colors (input, run.x, run.y);
    Floats rgb[3] = { colors.r, colors.g, colors.b };

    grade (shape, points, strength, rgb);
    clv_write_colors (&run, (ClvColors){ rgb[0], rgb[1], rgb[2], colors.a });
  }
#endif
}

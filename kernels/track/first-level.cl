/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The points and brightness of a pyramid's finest level, from frames.
 *
 * Options: DEPTH_* describe the depth frames, and COLOR_* an aligned companion if there is one. */

#include "../camera/color-camera.cl"
#include "cells.cl"

/* In metres. Beyond these, products of several coordinates would leave the range of floats. */
#define NEAREST 1e-3f
#define FURTHEST 1e4f

/* From 0 to 1, of the companion's pixels that are nearest to those of @run. YUV gives its luma. */
INLINE floatn
load_brightness (global const uchar *pixels, const Color *color, Run run)
{
#ifdef COLOR_STEP
  const Component *picture = color->picture;
  const int row = SMALLER ((int) (run.v * color->fy + color->cy + 0.5f), picture->height - 1);
  const intn columns = CONVERT_LANES (int, columns_of (run) * color->fx + color->cx + 0.5f);
  const IntLanes places = { SMALLER (columns, (intn) (picture->width - 1)) * COLOR_STEP };
  IntLanes sums;

  UNROLL
  for (int i = 0; i < LANES; i++) {
#define LEVEL(c) \
  load_integer ( \
      pixels + sample_offset (picture[c], 0, row) + places.at[i], COLOR_SAMPLE, COLOR_SHIFT)
    sums.at[i] = COLOR_IS_RGB ? LEVEL (0) + 2 * LEVEL (1) + LEVEL (2) : 4 * LEVEL (0);
  }
  return CONVERT_LANES (float, sums.all) * (0.25f / COLOR_MAX);
#else
  return 0;
#endif
}

/* 0 where a pixel gives no point. */
INLINE floatn
load_depth (global const uchar *pixels, const Depth *depth, Run run)
{
  const floatn raw = load_raw (pixels, depth, run);
  const floatn z = above_zero (depth, raw) * depth->scale;
  intn is_kept =
      is_between (raw, depth->lowest_kept, depth->highest_kept) & (z > NEAREST) & (z < FURTHEST);

  if (depth->edge_threshold > 0)
    is_kept &= !is_flying (pixels, depth, run, raw);
  return is_kept ? z : (floatn) 0;
}

/* A cell has @side x @side pixels. */
kernel void
fill_first_level (global const uchar *pixels, global const float *rays,
    global const uchar *color_pixels, global float *cells, Depth depth, Color color, Level level,
    int side)
{
  FOR_EACH_RUN (x, y, level.stride, level.height)
  {
    floatn sum = 0, count = 0;

    NO_UNROLL
    for (int down = 0; down < side; down++) {
      NO_UNROLL
      for (int right = 0; right < side; right++) {
        const floatn z =
            load_depth (pixels, &depth, run_at (&depth, x * side + right, y * side + down, side));

        sum += z;
        count += count_where (z > 0);
      }
    }

    Mean mean = start_mean (level, sum, count);
    NO_UNROLL
    for (int down = 0; down < side; down++) {
      NO_UNROLL
      for (int right = 0; right < side; right++) {
        const Run run = run_at (&depth, x * side + right, y * side + down, side);
        const floatn z = load_depth (pixels, &depth, run);
        const Pairs ray = load_rays (rays, &depth, run);

        add_to_mean (&mean, (z > 0) & is_finite (ray.x), vectors (ray.x * z, ray.y * z, z),
            load_brightness (color_pixels, &color, run));
      }
    }
    store_mean (cells, level, x, y, &mean);
  }
}

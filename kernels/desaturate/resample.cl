/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings a grey copy (GRAY_ options) to its original's size, as floats from 0 to 1. A pixel is the
 * mean over the area that it covers, so the mean of a block is the same in both. */

#include <lane-loads.cl>

#include "estimator.h"

/* Positions count in 1 / @out_size of the copy's pixels, so that they are whole numbers. */
INLINE int
overlap (int out, int out_size, int in, int in_size)
{
  return SMALLER ((out + 1) * in_size, (in + 1) * out_size) - LARGER (out * in_size, in * out_size);
}

/* NaN if any of the area is clipped. */
INLINE float
average_area (global const uchar *gray, Component at, Target target, int x, int y)
{
  const int left = x * at.width / target.width;
  float sum = 0;

  for (int row = y * at.height / target.height; row * target.height < (y + 1) * at.height; row++) {
    for (int column = left; column * target.width < (x + 1) * at.width; column++) {
      const float level =
          load_float (gray + sample_offset (at, column, row), GRAY_SAMPLE, GRAY_SHIFT);

      if (GRAY_SAMPLE != SAMPLE_F32 &&
          (level <= target.levels.above || level >= target.levels.below))
        return NAN;
      sum += level *
          (overlap (x, target.width, column, at.width) *
              overlap (y, target.height, row, at.height));
    }
  }
  return (sum / (at.width * at.height) - target.levels.black) * target.levels.gain;
}

kernel void
resample (global const uchar *gray, Component at, Target target, global float *out)
{
  FOR_EACH_RUN (first, y, target.width, target.height)
  {
    for (int x = first; x < SMALLER (first + LANES, target.width); x++)
      out[(size_t) y * target.width + x] = average_area (gray, at, target, x, y);
  }
}

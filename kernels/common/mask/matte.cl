/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a companion of any format into the rows of a matte (gst/common/mask/matte.h). */

#include <lane-loads.cl>

#include "stretch.cl"

/* A pixel's level is @offset plus its first COMPONENTS samples times their weights. */
typedef struct {
  Component components[3];
  float weights[3];
  float offset;
} Levels;

INLINE float
level_at (global const uchar *in, const Levels *levels, int x, int y)
{
  float level = levels->offset;

  UNROLL
  for (int c = 0; c < COMPONENTS; c++) {
    level += levels->weights[c] *
        load_float (in + sample_offset (levels->components[c], x, y), MATTE_SAMPLE, MATTE_SHIFT);
  }
  return isnan (level) ? 0.0f : CLAMPED (level, 0.0f, 1.0f);
}

INLINE floatn
levels_from (global const uchar *in, const Levels *levels, int x, int y)
{
  floatn level = levels->offset;

  UNROLL
  for (int c = 0; c < COMPONENTS; c++) {
    const Component component = levels->components[c];

    level += levels->weights[c] * LOAD_FLOATS (MATTE, in, component, x, y, component.width - x);
  }
  return isnan (level) ? 0.0f : CLAMPED (level, 0.0f, 1.0f);
}

kernel void
stretch_rows (global const uchar *in, Levels levels, global float *rows, int width, int pitch)
{
  const Component source = levels.components[0];

  FOR_EACH_RUN (x, y, pitch, source.height)
  {
    FloatLanes run;

    if (source.width == width && x < width) {
      run.all = levels_from (in, &levels, x, y);
    } else {
      for (int i = 0; i < LANES; i++) {
        const Neighbors columns = find_neighbors (SMALLER (x + i, width - 1), width, source.width);
        const float before = level_at (in, &levels, columns.before, y);

        run.at[i] =
            INTERPOLATE (before, level_at (in, &levels, columns.after, y), columns.fraction);
      }
    }
    *(global floatn *) (rows + (size_t) y * pitch + x) = run.all;
  }
}

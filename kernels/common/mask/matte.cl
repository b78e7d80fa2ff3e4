/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a companion of any format into the rows of a matte (gst/common/mask/matte.h). */

#include <lane-loads.cl>

#include "mask-args.h"
#include "stretch.cl"

INLINE float
level_at (global const uchar *in, const MatteLevels *levels, int x, int y)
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
levels_from (global const uchar *in, const MatteLevels *levels, int x, int y)
{
  floatn level = levels->offset;

  UNROLL
  for (int c = 0; c < COMPONENTS; c++) {
    const Component component = levels->components[c];

    level += levels->weights[c] * LOAD_FLOATS (MATTE, in, component, x, y, component.width - x);
  }
  return isnan (level) ? 0.0f : CLAMPED (level, 0.0f, 1.0f);
}

INLINE uint
alpha_at (global const uchar *in, const MatteLevels *levels, int x, int y)
{
  return load_integer (in + sample_offset (levels->unused_alpha, x, y), MATTE_SAMPLE, MATTE_SHIFT);
}

INLINE void
count_levels (global const uchar *in, const MatteLevels *levels, global MatteCounts *counts)
{
  const Component source = levels->components[0];
  MatteCounts own = { 0 };

  FOR_EACH_RUN (x, y, source.width, source.height)
  {
    NO_UNROLL
    for (int i = x; i < SMALLER (x + LANES, source.width); i++) {
      const float level = level_at (in, levels, i, y);

      own.above_black += level > 0.0f;
      own.brightest = LARGER (own.brightest, as_uint (level));
      if (levels->unused_alpha.width)
        own.alpha_varies |= alpha_at (in, levels, i, y) != alpha_at (in, levels, 0, 0);
    }
  }
  if (own.above_black) {
    atomic_add (&counts->above_black, own.above_black);
    atomic_max (&counts->brightest, own.brightest);
  }
  if (own.alpha_varies)
    atomic_or (&counts->alpha_varies, 1);
}

/* With a @pitch of 0, this kernel only fills @counts. A separate kernel for counting would cost
 * some drivers another build. */
kernel void
stretch_rows (global const uchar *in, MatteLevels levels, global float *rows, int width, int pitch,
    global MatteCounts *counts)
{
  const Component source = levels.components[0];

  if (pitch == 0)
    count_levels (in, &levels, counts);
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each depth pixel the colour of the nearest pixel in an aligned picture, in the bits of a
 * voxel's colour. So the other kernels are the same for every format.
 *
 * Options: COLOR_* describe the pictures, and SAME_SIZE says that they have the depth's size. */

#include <colors.cl>

INLINE ClvInts
to_levels (ClvFloats values)
{
  return CLV_CONVERT (int, CLAMPED (values, (ClvFloats) 0, (ClvFloats) 1) * 1020.0f + 0.5f);
}

INLINE ClvColors
read_nearest (Picture picture, int first, int y, int width, int height)
{
  const float2 step = (float2) ((float) picture.size.x / width, (float) picture.size.y / height);
  union {
    ClvColors colors;
    float at[4][CLV_RUN];
  } run;

  for (int i = 0; i < CLV_RUN; i++) {
    const float4 color =
        pixel_at (picture, (int2) ((first + i + 0.5f) * step.x, (y + 0.5f) * step.y));

    run.at[0][i] = color.x;
    run.at[1][i] = color.y;
    run.at[2][i] = color.z;
    run.at[3][i] = color.w;
  }
  return run.colors;
}

/* Its grid has a column for each of the @n_runs in a row. */
kernel void
sample_colors (global const uchar *restrict bytes, global int *restrict colors,
    PictureLayout layout, int width, int height, int pitch, int n_runs)
{
  const Picture picture = PICTURE (COLOR, bytes, layout);

  FOR_EACH_RUN (column, y, n_runs * LANES, height)
  {
    const int x = column / LANES * CLV_RUN;
    const ClvColors run =
        SAME_SIZE ? clv_read_colors (picture, x, y) : read_nearest (picture, x, y, width, height);

    STORE (int, CLV_RUN, colors + y * pitch + x,
        to_levels (run.r) << 20 | to_levels (run.g) << 10 | to_levels (run.b));
  }
}

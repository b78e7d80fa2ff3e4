/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives each depth pixel the colour of the nearest pixel in an aligned picture, in the bits of a
 * voxel's colour. So the other kernels are the same for every format.
 *
 * Options: COLOR_* describe the pictures. */

#include <lanes.cl>
#include <picture.cl>

kernel void
sample_colors (global const uchar *restrict bytes, global int *restrict colors,
    PictureLayout layout, int width, int height, int pitch)
{
  const Picture picture = PICTURE (COLOR, bytes, layout);
  const float2 step = (float2) ((float) picture.size.x / width, (float) picture.size.y / height);

  FOR_EACH_RUN (first, y, width, height)
  {
    for (int x = first; x < SMALLER (first + LANES, width); x++) {
      const float4 color = pixel_at (picture, (int2) ((x + 0.5f) * step.x, (y + 0.5f) * step.y));
      const int4 levels =
          CONVERT (int, 4, CLAMPED (color, (float4) 0, (float4) 1) * 1020.0f + 0.5f);

      colors[y * pitch + x] = levels.x << 20 | levels.y << 10 | levels.z;
    }
  }
}

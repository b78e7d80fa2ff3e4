/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings a colour picture (COLOR_ options) to another height and then to another width, as floats
 * from 0 to 1. Each new row or column has @taps + 1 entries in the table: the number of the first
 * old one that it takes, and the weights. Beyond the border, the last pixel repeats. */

#include <lane-loads.cl>

/* Writes a plane for each colour. */
kernel void
mix_rows (global const uchar *color, Components at, global const float *table, int taps, int height,
    global float *planes)
{
  const int width = at.at[0].width, last = at.at[0].height - 1;

  FOR_EACH_RUN (x, y, width, height)
  {
    global const float *entries = table + (size_t) y * (taps + 1);

    UNROLL
    for (int c = 0; c < 3; c++) {
      FloatLanes sum = { (floatn) 0 };

      for (int t = 0; t < taps; t++) {
        const int row = clamp ((int) entries[0] + t, 0, last);

        sum.all += entries[t + 1] * LOAD_FLOATS (COLOR, color, at.at[c], x, row, width - x);
      }
      for (int n = 0; n < SMALLER (LANES, width - x); n++)
        planes[((size_t) c * height + y) * width + x + n] = sum.at[n];
    }
  }
}

/* Writes three floats for each pixel. */
kernel void
mix_columns (global const float *planes, int old_width, global const float *table, int taps,
    int width, int height, float black, float gain, global float *out)
{
  const size_t plane_size = (size_t) old_width * height;

  FOR_EACH_RUN (first, y, width, height)
  {
    for (int x = first; x < SMALLER (first + LANES, width); x++) {
      global const float *entries = table + (size_t) x * (taps + 1);
      float3 sum = 0;

      for (int t = 0; t < taps; t++) {
        global const float *red =
            planes + (size_t) y * old_width + clamp ((int) entries[0] + t, 0, old_width - 1);

        sum += entries[t + 1] * (float3) (red[0], red[plane_size], red[2 * plane_size]);
      }
      vstore3 ((sum - black) * gain, (size_t) y * width + x, out);
    }
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <lanes.cl>
#include <pixel.cl>

/* The FORMAT_ macros come from gst_clv_layout_define(), so each format gets code of its own. */
kernel void
invert (global const uchar *in, Components from, global uchar *out, Components to, float amount)
{
  const int width = to.at[0].width, height = to.at[0].height;

  /* A run is one pixel on a GPU, and LANES of them on a CPU. */
  FOR_EACH_RUN (first, y, width, height)
  {
    for (int x = first; x < first + LANES && x < width; x++) {
      for (int c = 0; c < FORMAT_COMPONENTS; c++) {
        const bool is_alpha = c == 3;
        const float value =
            load_float (in + sample_offset (from.at[c], x, y), FORMAT_SAMPLE, FORMAT_SHIFT);

        store_float (out + sample_offset (to.at[c], x, y), FORMAT_SAMPLE, FORMAT_SHIFT, FORMAT_MAX,
            is_alpha ? value : value + amount * (FORMAT_MAX - 2 * value));
      }
    }
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <lanes.cl>

/* Copies a plane's rows as bytes. Those of @in may have any alignment, and a negative stride. */
kernel void
repack (global const uchar *source, Component in, global uchar *target, Component out)
{
  FOR_EACH_RUN (x, y, out.width, out.height)
  {
    /* A field whose last chroma row is missing repeats the one before. */
    const long row = y < in.height ? y : LARGER (y - 2, 0);
    global const uchar *from = source + ((long) in.offset + row * in.stride + x);
    global uchar *to = target + sample_offset (out, x, y);

    if (x + LANES <= out.width) {
      uchar run[LANES];

      for (int i = 0; i < LANES; i++)
        run[i] = from[i];
      for (int i = 0; i < LANES; i++)
        to[i] = run[i];
    } else {
      for (int i = 0; x + i < out.width; i++)
        to[i] = from[i];
    }
  }
}

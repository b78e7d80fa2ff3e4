/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gives a picture another range or matrix, in place. */

#include <colors.cl>

kernel void
recolor (global uchar *bytes, PictureLayout from, PictureLayout to)
{
  const Picture input = PICTURE (IN, bytes, from), output = PICTURE (OUT, bytes, to);

  CLV_FOR_EACH_RUN (run, output)
    clv_write_colors (&run, clv_read_colors (input, run.x, run.y));
}

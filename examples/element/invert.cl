#include <colors.cl>

/* The FORMAT_ macros come from gst_clv_picture_define(), so each format gets code of its own. */
kernel void
invert (
    global const uchar *in, PictureLayout from, global uchar *out, PictureLayout to, float amount)
{
  const Picture input = PICTURE (FORMAT, in, from), output = PICTURE (FORMAT, out, to);

  /* A run is a few neighbours, whose R, G, B and A are each one vector, from 0 to 1. */
  CLV_FOR_EACH_RUN (run, output) {
    ClvColors colors = clv_read_colors (input, run.x, run.y);

    colors.r += amount * (1 - 2 * colors.r);
    colors.g += amount * (1 - 2 * colors.g);
    colors.b += amount * (1 - 2 * colors.b);
    clv_write_colors (&run, colors);
  }
}

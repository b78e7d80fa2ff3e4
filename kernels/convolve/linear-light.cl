/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame into an array of its light, and back (gst/convolve/linear-light.h). */

#include "../common/curves.cl"
#include "linear-light.h"
#include <colors.cl>

#define MOST_LIGHT (OUT_CURVE == GST_CLV_CURVE_PQ ? (float) GST_CLV_PQ_PEAK / GST_CLV_WHITE : 1.0f)

/* Black is exactly 0, which ignore-zero looks for, and whose products are never subnormal. */
INLINE ClvFloats
to_light (ClvFloats signal)
{
  return signal > 0.0f ? decode_curve (signal) : 0.0f;
}

INLINE ClvFloats
to_signal (ClvFloats light)
{
  return encode_curve (CLAMPED (light, 0.0f, MOST_LIGHT));
}

kernel void
decode_light (global const uchar *in, PictureLayout from, global uchar *out, PictureLayout to)
{
  const Picture light = PICTURE (LIGHT, out, to);
  const int height = light.size.y;
  const bool has_spare_row = IN_Y_SHIFT && from.is_interlaced && height % 4 == 2;

  CLV_FOR_EACH_RUN (run, light) {
    Picture input = PICTURE (IN, in, from);

    /* The last row of chroma may never have been written, so an earlier one stands in for it. */
    if (has_spare_row && run.y == height - 1) {
      input.layout.at[1].offset -= (height > 2 ? 2 : 1) * from.at[1].stride;
      input.layout.at[2].offset -= (height > 2 ? 2 : 1) * from.at[2].stride;
    }

    const ClvColors c = clv_read_colors (input, run.x, run.y);
    clv_write_colors (&run, (ClvColors){ to_light (c.r), to_light (c.g), to_light (c.b), c.a });
  }
}

/* Gives @own the luma and alpha of @other. Adding one step to R′, G′ and B′ changes no chroma. */
INLINE ClvColors
take_luma (Picture output, ClvColors own, ClvColors other)
{
  const float *weights = output.layout.colors.at;
  const ClvFloats step = (weights[0] * (other.r - own.r) + weights[1] * (other.g - own.g) +
                             weights[2] * (other.b - own.b)) *
      (1 / (weights[0] + weights[1] + weights[2]));

  return (ClvColors){ own.r + step, own.g + step, own.b + step, other.a };
}

kernel void
encode_light (global const uchar *filtered, PictureLayout floats, global const uchar *in,
    PictureLayout from, int kept, global uchar *out, PictureLayout to)
{
  const Picture light = PICTURE (LIGHT, filtered, floats);
  const Picture input = PICTURE (IN, in, from), output = PICTURE (OUT, out, to);

  CLV_FOR_EACH_RUN_WITH (NO_UNROLL, run, output) {
    ClvColors c = clv_read_colors (light, run.x, run.y);

    c = (ClvColors){ to_signal (c.r), to_signal (c.g), to_signal (c.b), CLAMPED (c.a, 0.0f, 1.0f) };
    if (kept != KEEP_NOTHING) {
      const ClvColors own = clv_read_colors (input, run.x, run.y);

      c = OUT_MAPS_COLORS && kept == KEEP_CHROMA ? take_luma (output, own, c) : own;
    }
    clv_write_finite_colors (&run, c);
  }
}

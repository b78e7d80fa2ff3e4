/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A colour stage that makes grey. */

#define Levels ClvFloats
/* A run takes only a few cycles. */
#define CLV_BYTES_AHEAD 2048

#include <colors.cl>

#include "../common/srgb.cl"
#include "look.h"

/* Up to here, a mix fits an int, which is cheaper to limit than a float. */
#define LARGEST_PLAIN_FACTOR 1000.0f
#define ROUNDING (OUT_SAMPLE == SAMPLE_F32 ? 0.0f : 0.5f)

/* L*, from 0 to 1. */
INLINE ClvFloats
cie_lightness (ClvFloats luminance)
{
  const ClvFloats curved = 1.16f * pow (LARGER (luminance, 0.0f), (ClvFloats) (1 / 3.0f)) - 0.16f;

  return luminance > 216 / 24389.0f ? curved : luminance * (24389 / 2700.0f);
}

INLINE ClvFloats
apply_look (Look look, ClvFloats rgb[3])
{
  if (look.decodes_color) {
    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] = srgb_to_linear (rgb[c], OUT_SAMPLE == SAMPLE_U8 ? IN_SAMPLE : OUT_SAMPLE);
  }

  ClvFloats gray = look.weights[0] * rgb[0] + look.weights[1] * rgb[1] + look.weights[2] * rgb[2];
  if (look.mix == MIX_CIE_LIGHTNESS)
    gray = cie_lightness (gray);
  else if (look.mix != MIX_WEIGHTS)
    gray = look.mix == MIX_VALUE ? hsv_value (rgb) : hsl_lightness (rgb);
  gray += look.offset;
  if (look.encodes_gray)
    gray = srgb_from_linear (gray);
  if (look.exponent != 1)
    gray = gray > 0 ? pow (gray, (ClvFloats) look.exponent) : gray;
  return gray;
}

INLINE bool
is_plain (Look look)
{
  /* An array's numbers may be too large for an int. */
  bool plain = (IN_SAMPLE != SAMPLE_F32 || OUT_SAMPLE == SAMPLE_F32) && look.mix == MIX_WEIGHTS &&
      !look.decodes_color && !look.encodes_gray && look.exponent == 1;

  UNROLL
  for (int c = 0; c < 3; c++)
    plain &= MAGNITUDE (look.weights[c]) <= LARGEST_PLAIN_FACTOR;
  return plain && MAGNITUDE (look.offset) <= LARGEST_PLAIN_FACTOR;
}

/* The commonest look needs no scaling: its weights and its offset can lead from the input's units
 * straight to the output's. */
INLINE Look
fold_units (Look look)
{
  const float span = look.out_white - look.out_black;

  UNROLL
  for (int c = 0; c < 3; c++) {
    look.offset += look.weights[c] * look.in_offset;
    look.weights[c] *= look.in_gain * span;
  }
  look.offset = look.offset * span + (look.out_black + ROUNDING);
  return look;
}

INLINE void
make_run (Picture input, Picture output, Look look, bool is_folded, int x, int y, bool is_whole)
{
  ClvFloats rgb[4];
  ClvInts gray[4];

  clv_read_samples (input, 7, (ClvRun){ x, y, CLV_RUN, is_whole }, rgb);
  if (is_folded) {
    gray[0] = clv_floats_to_ints (output,
        look.offset + look.weights[0] * rgb[0] + look.weights[1] * rgb[1] +
            look.weights[2] * rgb[2]);
    if (OUT_SAMPLE != SAMPLE_F32)
      gray[0] = CLAMPED (gray[0], (int) look.out_black, (int) look.out_white);
  } else {
    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] = rgb[c] * look.in_gain + look.in_offset;

    ClvFloats level = apply_look (look, rgb);
    level = OUT_SAMPLE == SAMPLE_F32 ? level : CLAMPED (level, 0.0f, 1.0f);
    gray[0] = clv_floats_to_ints (
        output, level * (look.out_white - look.out_black) + (look.out_black + ROUNDING));
  }
  clv_write_samples (output, x, y, -1, is_whole, gray);
}

kernel void
desaturate (global const uchar *restrict in, PictureLayout from, global uchar *restrict out,
    PictureLayout to, Look given)
{
  const Picture input = PICTURE (IN, in, from);
  Picture output = PICTURE (OUT, out, to);
  const Look look = given, folded = fold_units (look);
  const bool is_folded = is_plain (look);

  output.clipped = 1;
#if SHAPE_CPU
  FOR_EACH_RUN (unused, y, 1, output.size.y)
  {
    int x = 0;

    for (; is_folded && x + CLV_RUN <= output.size.x; x += CLV_RUN)
      make_run (input, output, folded, true, x, y, true);
    for (; x < output.size.x; x += CLV_RUN)
      make_run (
          input, output, is_folded ? folded : look, is_folded, x, y, clv_is_whole (output, x));
  }
#else
  CLV_FOR_EACH_RUN (run, output) {
    make_run (input, output, is_folded ? folded : look, is_folded, run.x, run.y,
        clv_is_whole (input, run.x) && clv_is_whole (output, run.x));
  }
#endif
}

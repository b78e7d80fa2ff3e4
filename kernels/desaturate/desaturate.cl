/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Colour (IN_ options) to grey (OUT_ options). A group takes SPAN pixels of one row, which on a
 * CPU is all of it. */

#include "srgb.cl"

enum {
  MIX_WEIGHTS,
  MIX_LIGHTNESS,
  MIX_VALUE,
  MIX_CIE_LIGHTNESS
};

typedef struct {
  float weights[3];
  float offset;
  int mix;
  int decodes_color;
  int encodes_gray;
  float exponent;
  /* These scale the input's samples to 0..1. */
  float in_gain;
  float in_offset;
  /* The output's samples for 0 and 1. */
  float out_black;
  float out_white;
} Look;

/* L*, from 0 to 1. */
INLINE floatn
cie_lightness (floatn luminance)
{
  const floatn curved = 1.16f * pow (LARGER (luminance, 0.0f), (floatn) (1 / 3.0f)) - 0.16f;

  return luminance > 216 / 24389.0f ? curved : luminance * (24389 / 2700.0f);
}

INLINE floatn
apply_look (Look look, floatn rgb[3])
{
  if (look.decodes_color) {
    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] = srgb_to_linear (rgb[c], OUT_SAMPLE == SAMPLE_U8 ? IN_SAMPLE : OUT_SAMPLE);
  }

  floatn gray = look.weights[0] * rgb[0] + look.weights[1] * rgb[1] + look.weights[2] * rgb[2];
  if (look.mix == MIX_CIE_LIGHTNESS)
    gray = cie_lightness (gray);
  else if (look.mix != MIX_WEIGHTS)
    gray = look.mix == MIX_VALUE ? hsv_value (rgb) : hsl_lightness (rgb);
  gray += look.offset;
  if (look.encodes_gray)
    gray = srgb_from_linear (gray);
  if (look.exponent != 1)
    gray = gray > 0 ? pow (gray, (floatn) look.exponent) : gray;
  return gray;
}

#if OUT_SAMPLE == SAMPLE_F32
#define OUT_TYPE float
#define QUANTIZE(look, gray) ((gray) * ((look).out_white - (look).out_black) + (look).out_black)
#else
#if OUT_SAMPLE == SAMPLE_U8
#define OUT_TYPE uchar
#else
#define OUT_TYPE ushort
#endif
#define QUANTIZE(look, gray) \
  CONVERT_LANES (OUT_TYPE, \
      CONVERT_LANES (int, \
          CLAMPED (gray, 0.0f, 1.0f) * ((look).out_white - (look).out_black) + \
              ((look).out_black + 0.5f)))
#endif

INLINE void
store_lanes (global OUT_TYPE *address, LANES_OF (OUT_TYPE) values, int remaining)
{
#if SHAPE_CPU
  if (remaining >= LANES) {
    STORE (OUT_TYPE, LANES, address, values);
    return;
  }
  for (int lane = 0; lane < remaining; lane++, values = values.s12345670)
    address[lane] = values.s0;
#else
  *address = values;
#endif
}

#if SHAPE_CPU
#define READ_AHEAD 2048
/* Up to here, a mix fits an int, which is cheaper to limit than a float. */
#define LARGEST_PLAIN_FACTOR 1000.0f

#if OUT_SAMPLE == SAMPLE_F32
#define ROUNDING 0.0f
#define TO_SAMPLES(look, n, levels) (levels)
#else
#define ROUNDING 0.5f
#define TO_SAMPLES(look, n, levels) \
  CONVERT (OUT_TYPE, n, \
      CLAMPED (CONVERT (int, n, levels), (int) (look).out_black &OUT_MAX, \
          (int) (look).out_white &OUT_MAX))
#endif

INLINE bool
is_plain (Look look)
{
  bool plain =
      look.mix == MIX_WEIGHTS && !look.decodes_color && !look.encodes_gray && look.exponent == 1;

  UNROLL
  for (int c = 0; c < 3; c++)
    plain &= MAGNITUDE (look.weights[c]) <= LARGEST_PLAIN_FACTOR;
  return plain && MAGNITUDE (look.offset) <= LARGEST_PLAIN_FACTOR;
}

/* Here the weights and the offset lead from the input's units to the output's. */
INLINE floatn
mix_run (global const uchar *in, const Components *in_at, Look look, int x, int y, int remaining)
{
  floatn levels = look.offset;

  UNROLL
  for (int c = 0; c < 3; c++)
    levels += look.weights[c] * LOAD_FLOATS (IN, in, in_at->at[c], x, y, remaining);
  return levels;
}

/* The commonest look, in a loop with no branch and no scaling. */
INLINE void
mix_plain_row (global const uchar *in, const Components *in_at, Look look, int width, int y,
    global OUT_TYPE *row)
{
  const float span = look.out_white - look.out_black;
  int x = 0;

  UNROLL
  for (int c = 0; c < 3; c++) {
    look.offset += look.weights[c] * look.in_offset;
    look.weights[c] *= look.in_gain * span;
  }
  look.offset = look.offset * span + (look.out_black + ROUNDING);

  for (; x + 2 * LANES < width; x += 2 * LANES) {
    const float16 levels = (float16) (mix_run (in, in_at, look, x, y, LANES + 1),
        mix_run (in, in_at, look, x + LANES, y, LANES + 1));

    FETCH_FOR_LATER (in + sample_offset (in_at->at[0], 0, y) + (size_t) x * IN_STEP + READ_AHEAD);
    STORE (OUT_TYPE, 16, row + x, TO_SAMPLES (look, 16, levels));
  }
  for (; x < width; x += LANES) {
    const floatn levels = mix_run (in, in_at, look, x, y, width - x);
    store_lanes (row + x, TO_SAMPLES (look, LANES, levels), width - x);
  }
}
#endif

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
desaturate (
    global const uchar *in, Components in_at, global uchar *out, Component out_at, Look look)
{
  const int left = get_group_id (0) * SPAN, y = get_group_id (1);
  const int right = min (left + SPAN, out_at.width);
  global OUT_TYPE *row = (global OUT_TYPE *) (out + sample_offset (out_at, 0, y));

#if SHAPE_CPU
  if (is_plain (look)) {
    mix_plain_row (in, &in_at, look, out_at.width, y, row);
    return;
  }
#endif
  for (int x = left + get_local_id (0) * LANES; x < right; x += ITEMS * LANES) {
    floatn rgb[3];

    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] =
          LOAD_FLOATS (IN, in, in_at.at[c], x, y, out_at.width - x) * look.in_gain + look.in_offset;
    const floatn gray = apply_look (look, rgb);
    store_lanes (row + x, QUANTIZE (look, gray), out_at.width - x);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Colour (IN_ options) to grey (OUT_ options). A group takes SPAN pixels of one row. */

#include "srgb.cl"

enum {
  MIX_WEIGHTS,
  MIX_LIGHTNESS,
  MIX_VALUE
};

typedef struct {
  float weights[3];
  float offset;
  int mix;
  int decodes_color;
  int encodes_gray;
} Look;

INLINE floatn
apply_look (Look look, floatn rgb[3])
{
  if (look.decodes_color) {
    UNROLL
    for (int c = 0; c < 3; c++)
      rgb[c] = srgb_to_linear (rgb[c], OUT_SAMPLE == SAMPLE_U8 ? IN_SAMPLE : OUT_SAMPLE);
  }

  floatn gray = look.weights[0] * rgb[0] + look.weights[1] * rgb[1] + look.weights[2] * rgb[2];
  if (look.mix != MIX_WEIGHTS)
    gray = look.mix == MIX_VALUE ? hsv_value (rgb) : hsl_lightness (rgb);
  gray += look.offset;
  if (look.encodes_gray)
    gray = srgb_from_linear (gray);
  return gray;
}

#if OUT_SAMPLE == SAMPLE_F32
#define OUT_TYPE float
#define QUANTIZE(gray) (gray)
#else
#if OUT_SAMPLE == SAMPLE_U8
#define OUT_TYPE uchar
#else
#define OUT_TYPE ushort
#endif
#define QUANTIZE(gray) \
  CONVERT_LANES ( \
      OUT_TYPE, CONVERT_LANES (int, SMALLER (LARGER (gray, 0.0f), 1.0f) * OUT_MAX + 0.5f))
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

INLINE void
desaturate_run (global const uchar *in, const Components *in_at, Look look, int x, int y,
    int remaining, global OUT_TYPE *row)
{
  floatn rgb[3];

  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = LOAD_FLOATS (IN, in, in_at->at[c], x, y, remaining) * (1.0f / IN_MAX);
  const floatn gray = apply_look (look, rgb);
  store_lanes (row + x, QUANTIZE (gray), remaining);
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
desaturate (
    global const uchar *in, Components in_at, global uchar *out, Component out_at, Look look)
{
  const int left = get_group_id (0) * SPAN, y = get_group_id (1);
  const int right = min (left + SPAN, out_at.width);
  global OUT_TYPE *row = (global OUT_TYPE *) (out + sample_offset (out_at, 0, y));
  int x = left + get_local_id (0) * LANES;

  /* With constants for the look and the pixels left, the commonest loop has no branch. */
  if (SHAPE_CPU && look.mix == MIX_WEIGHTS && !look.decodes_color && !look.encodes_gray) {
    const Look plain = { { look.weights[0], look.weights[1], look.weights[2] }, look.offset };

    for (; x + LANES < right; x += LANES)
      desaturate_run (in, &in_at, plain, x, y, LANES + 1, row);
  }
  for (; x < right; x += ITEMS * LANES)
    desaturate_run (in, &in_at, look, x, y, out_at.width - x, row);
}

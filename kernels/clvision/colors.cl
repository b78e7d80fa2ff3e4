/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs of a picture's pixels as R, G, B and A, by the rules of picture.cl. A colour stage is a
 * function from ClvColors to ClvColors. <gst/clvision/gstclvpicture.h> shows a whole kernel. */

#include <lanes.cl>
#include <samples.cl>

/* For integer samples, colours are clamped to plus or minus this value, which keeps the sums of the
 * colour matrix finite. */
#define CLV_MOST_COLOR 256.0f

typedef struct {
  ClvFloats r, g, b, a;
} ClvColors;

/* The run that a kernel is writing, which starts at pixel (@x, @y). Two runs that share their
 * chroma samples come one after the other. */
typedef struct {
  Picture picture;
  int x;
  int y;
  int chroma_row;
  int part;           /* 1 for the lower of two runs that share their chroma, and otherwise 0. */
  ClvFloats upper[3]; /* The colours of part 0. */
} ClvCursor;

INLINE ClvCursor
clv_cursor_at (Picture picture, int x, int chroma_row)
{
  return (ClvCursor){ picture, x, clv_find_pixel_rows (picture, chroma_row).x, chroma_row };
}

INLINE void
clv_cursor_advance (ClvCursor *cursor)
{
  cursor->part++;
  cursor->y = clv_find_pixel_rows (cursor->picture, cursor->chroma_row).y;
}

/* Loops over the runs of the Picture @output, in a kernel that gst_clv_kernel_run_over_picture()
 * launches. Declares the ClvCursor @cursor, which the body must pass to clv_write_colors() exactly
 * once. @unroll is a pragma, such as UNROLL, that says whether the compiler copies the body for
 * both parts. */
#define CLV_FOR_EACH_RUN_WITH(unroll, cursor, output) \
  FOR_EACH_RUN (clv_column, clv_row, ((output).size.x + CLV_RUN - 1) / CLV_RUN * LANES, \
      (output).layout.at[(output).y_shift].height) \
  unroll for (ClvCursor cursor = clv_cursor_at (output, clv_column * (CLV_RUN / LANES), clv_row); \
              cursor.part <= (output).y_shift; clv_cursor_advance (&cursor))
#define CLV_FOR_EACH_RUN(cursor, output) CLV_FOR_EACH_RUN_WITH (UNROLL, cursor, output)

/* Gives each pixel the subsampled chroma that covers it. */
INLINE ClvFloats
clv_spread_chroma (int x_shift, ClvFloats chroma)
{
  UNROLL
  for (int i = 0; i < 2; i++)
    chroma = i < x_shift ? CLV_SHUFFLE (float, chroma, chroma, CLV_TWICE) : chroma;
  return chroma;
}

/* Converts @samples to colours. @samples has all the components of @picture, with one lane for each
 * pixel. */
INLINE ClvColors
clv_decode_samples (Picture picture, const ClvFloats samples[4])
{
  const float unit = 1.0f / picture.max;
  const ClvFloats first = samples[0], second = picture.components > 1 ? samples[1] : first;
  const ClvFloats third = picture.components > 2 ? samples[2]
      : picture.components == 2                  ? (ClvFloats) 0
                                                 : first;
  const ClvFloats alpha = picture.components > 3 ? samples[3] * unit : (ClvFloats) 1;

  if (!picture.maps_colors)
    return (ClvColors){ first * unit, second * unit, third * unit, alpha };
  return (ClvColors){ AFFINE_ROW (picture.layout.colors, 0, first, second, third),
    AFFINE_ROW (picture.layout.colors, 1, first, second, third),
    AFFINE_ROW (picture.layout.colors, 2, first, second, third), alpha };
}

/* Reads the CLV_RUN pixels from (@x, @y) on. That pixel must lie in the picture, and @x must be a
 * multiple of CLV_RUN. Lanes past the row's end repeat its last pixel. */
INLINE ClvColors
clv_read_colors (Picture picture, int x, int y)
{
  const int all = (1 << picture.components) - 1;
  ClvRun pixels = { x, y, CLV_RUN, clv_is_whole (picture, x) };
  ClvFloats samples[4];

  clv_read_samples (picture, clv_grid_components (picture, 0) & all, pixels, samples);
  if (picture.x_shift) {
    const ClvRun chroma = { x >> picture.x_shift, find_chroma_row (picture, y),
      CLV_RUN >> picture.x_shift, pixels.is_whole };
    ClvFloats rgb[3];

    /* This is AFFINE_ROW(), but the chroma's terms are computed once for all pixels that share
     * them. */
    clv_read_samples (picture, CLV_CHROMA, chroma, samples);
    UNROLL
    for (int c = 0; c < 3; c++) {
      const float *row = picture.layout.colors.at + 4 * c;

      rgb[c] = row[0] * samples[0] +
          clv_spread_chroma (picture.x_shift, row[1] * samples[1] + (row[2] * samples[2] + row[3]));
    }
    return (ClvColors){ rgb[0], rgb[1], rgb[2],
      picture.components > 3 ? samples[3] * (1.0f / picture.max) : (ClvFloats) 1 };
  }
  return clv_decode_samples (picture, samples);
}

/* In the first lanes, the sum over the pixels of each chroma sample. */
INLINE ClvFloats
clv_add_neighbours (int x_shift, ClvFloats values)
{
  UNROLL
  for (int i = 0; i < 2; i++) {
    if (i < x_shift)
      values = CLV_SHUFFLE (float, values, values, CLV_EVENS) +
          CLV_SHUFFLE (float, values, values, CLV_ODDS);
  }
  return values;
}

/* The mean of colour @c over the pixels of each chroma sample. @lower is that colour in the
 * cursor's last part. */
INLINE ClvFloats
clv_average_color (const ClvCursor *cursor, int c, ClvFloats lower)
{
  const Picture picture = cursor->picture;
  const ClvFloats sums = picture.y_shift ? cursor->upper[c] + lower : lower;
  const ClvInts exists = CLV_LANE_NUMBERS < picture.size.x - cursor->x;

  if (picture.size.x - cursor->x >= CLV_RUN)
    return clv_add_neighbours (picture.x_shift, sums) *
        (1.0f / (1 << (picture.x_shift + picture.y_shift)));
  return clv_add_neighbours (picture.x_shift, exists ? sums : 0.0f) /
      clv_add_neighbours (picture.x_shift, exists ? (ClvFloats) (1 << picture.y_shift) : 0x1p-30f);
}

/* As clv_write_colors(), for colours within ±CLV_MOST_COLOR, or any for an array. */
INLINE void
clv_write_finite_colors (ClvCursor *cursor, ClvColors colors)
{
  const Picture picture = cursor->picture;
  const float rounding = picture.sample == SAMPLE_F32 ? -0.0f : 0.5f, max = picture.max;
  const bool is_last = cursor->part == picture.y_shift;
  Affine encoding = picture.layout.colors;
  ClvFloats rgb[3] = { colors.r, colors.g, colors.b };
  ClvInts ints[4];

  ints[3] = picture.components > 3 ? clv_floats_to_ints (picture, colors.a * max + rounding)
                                   : (ClvInts) picture.max;
  UNROLL
  for (int c = 0; c < 3; c++) {
    encoding.at[4 * c + 3] += rounding;
    ints[c] = clv_floats_to_ints (picture,
        picture.maps_colors ? AFFINE_ROW (encoding, c, rgb[0], rgb[1], rgb[2])
                            : rgb[c] * max + rounding);
    UNROLL
    for (int i = 0; i < 3; i++) {
      if (c > 0 || !picture.x_shift)
        break;
      if (is_last)
        rgb[i] = clv_average_color (cursor, i, rgb[i]);
      else
        cursor->upper[i] = rgb[i];
    }
  }
  clv_write_samples (picture, cursor->x, cursor->y, is_last ? cursor->chroma_row : -1,
      clv_is_whole (picture, cursor->x), ints);
}

/* Brings @values into the range that clv_write_finite_colors() needs. For integer samples, NaN
 * gives 0. */
INLINE ClvFloats
clv_make_finite (Picture picture, ClvFloats values)
{
  if (picture.sample == SAMPLE_F32)
    return values;
  if (!picture.maps_colors)
    return CLV_CLAMP (values, 0.0f, 1.0f);
  return CLV_CLAMP (values, 0.0f, CLV_MOST_COLOR) - CLV_CLAMP (-values, 0.0f, CLV_MOST_COLOR);
}

/* True only if all lanes lie within ±CLV_MOST_COLOR; it may be false even then. A CPU runs this
 * test faster than it clamps. */
INLINE bool
clv_is_surely_finite (Picture picture, ClvColors c)
{
#if NATIVE_VECTORS && defined(__AVX2__)
  const ClvFloats colors = c.r * c.r + c.g * c.g + c.b * c.b;
  const ClvFloats all = picture.components > 3 ? colors + c.a * c.a : colors;

  return __builtin_ia32_movmskps256 (
             as_float8 (all.lo + all.hi < CLV_MOST_COLOR * CLV_MOST_COLOR)) == 0xff;
#else
  return false;
#endif
}

/* Writes @colors to the cursor's run. Integer samples are rounded and clipped. Lanes past the row's
 * end may hold anything. */
INLINE void
clv_write_colors (ClvCursor *cursor, ClvColors colors)
{
  const Picture picture = cursor->picture;

  if (picture.sample != SAMPLE_F32 && !clv_is_surely_finite (picture, colors)) {
    KEEP_ORDER ();
    colors = (ClvColors){ clv_make_finite (picture, colors.r), clv_make_finite (picture, colors.g),
      clv_make_finite (picture, colors.b), clv_make_finite (picture, colors.a) };
  }
  clv_write_finite_colors (cursor, colors);
}

/* A run whose pixels are filled in, or taken out, one by one. */
typedef union {
  ClvWords quads[4];
  float4 pixels[CLV_RUN];
} ClvPixels;

/* Where lane @i lies in ClvPixels.pixels. */
#define CLV_PIXEL_INDEX(i) ((i) % 4 * (CLV_RUN / 4) + (i) / 4)

INLINE ClvPixels
clv_colors_to_pixels (ClvColors colors)
{
  ClvPixels pixels = { { CLV_AS (uint, colors.r), CLV_AS (uint, colors.g), CLV_AS (uint, colors.b),
      CLV_AS (uint, colors.a) } };

  clv_transpose_quads (pixels.quads);
  return pixels;
}

INLINE ClvColors
clv_pixels_to_colors (ClvPixels pixels)
{
  clv_transpose_quads (pixels.quads);
  return (ClvColors){ CLV_AS (float, pixels.quads[0]), CLV_AS (float, pixels.quads[1]),
    CLV_AS (float, pixels.quads[2]), CLV_AS (float, pixels.quads[3]) };
}

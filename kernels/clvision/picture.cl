/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame of any format as R, G, B, A from 0 to 1, and how single pixels are read. <colors.cl>
 * reads and writes runs of them.
 *
 * Each pixel takes the chroma sample that covers it, and a chroma sample is written as the mean
 * over the pixels that it covers. So a picture that is read and written again keeps its samples. */

#include <affine.cl>
#include <pixel.cl>
#include <vector.cl>

/* The kernel's side of GstClvPictureLayout, from gst_clv_picture_for_reading() or
 * gst_clv_picture_for_writing(). */
typedef struct {
  Component at[4];
  Affine colors;
  int is_interlaced;
  int is_aligned; /* Whole runs have the alignment that a GPU's widest accesses need. */
} PictureLayout;

typedef struct {
  int2 size;
  global uchar *bytes;
  PictureLayout layout;
  /* Constants from the build options, by which the compiler drops the other formats' code. */
  int sample, shift, max, components, step, chroma_step, x_shift, y_shift, maps_colors, places;
  /* A square of pixels around @known_at that are decoded already, so that pixel_at() need not read
   * them again. @known_side is odd, or 0 if there is no such square. */
  int known_side;
  int2 known_at;
#if SHAPE_CPU
  int known_pitch;
  const float4 *known; /* Points to the square's middle pixel. */
#else
  float4 known; /* On a GPU the square is one pixel. */
#endif
  int clipped; /* The components, as bits, whose integers are known to need no clipping. */
} Picture;

/* Makes a Picture of a frame's @bytes and its PictureLayout. gst_clv_picture_define() must have
 * described the frame's format with @prefix. */
#define PICTURE(prefix, bytes, layout) \
  ((Picture){ (int2) ((layout).at[0].width, (layout).at[0].height), (global uchar *) (bytes), \
      layout, prefix##_SAMPLE, prefix##_SHIFT, prefix##_MAX, prefix##_COMPONENTS, prefix##_STEP, \
      prefix##_CHROMA_STEP, prefix##_X_SHIFT, prefix##_Y_SHIFT, prefix##_MAPS_COLORS, \
      prefix##_PLACES })

INLINE int
sample_step (Picture picture, int component)
{
  return component == 1 || component == 2 ? picture.chroma_step : picture.step;
}

/* The address of a sample. Offsets within a plane have 32 bits, since no plane spans 4 GiB. */
INLINE global uchar *
sample_address (Picture picture, int component, int x, int y)
{
  const Component at = picture.layout.at[component];

  return picture.bytes + at.offset +
      ((uint) y * at.stride + (uint) x * sample_step (picture, component));
}

/* The byte at which @component starts, among those from one sample to the next. */
INLINE int
find_place (Picture picture, int component)
{
  return picture.places >> 4 * component & 15;
}

/* Whether a pixel is four bytes. */
INLINE bool
has_words (Picture picture)
{
  return picture.sample == SAMPLE_U8 && picture.step == 4;
}

/* The chroma row for pixel row @y. In interlaced 4:2:0, chroma rows alternate between the
 * fields. */
INLINE int
find_chroma_row (Picture picture, int y)
{
  const int field = picture.layout.is_interlaced;

  return picture.y_shift ? (y >> 1 & ~field) | (y & field) : y;
}

INLINE float4
load_word (Picture picture, int x, int y)
{
  global const uchar *word = sample_address (picture, 0, x, y) - find_place (picture, 0);
  const uint4 at = (uint4) picture.places >> (uint4) (0, 4, 8, 12) & 3;
#if NATIVE_VECTORS
  const float4 bytes = CONVERT (float, 4, *(global const uchar4 *) word);

  return (float4) (bytes[at.x], bytes[at.y], bytes[at.z], bytes[at.w]);
#else
  /* A GPU adds faster than it converts. */
  return as_float4 (((uint4) * (global const uint *) word >> 8 * at & 0xff) | 0x4b000000) - 0x1p23f;
#endif
}

#if NATIVE_VECTORS
/* A CPU spreads a float from memory over a vector sooner than it converts an integer. */
#define CLV_COUNT_4(n) n, n + 1, n + 2, n + 3
#define CLV_COUNT_16(n) \
  CLV_COUNT_4 (n), CLV_COUNT_4 (n + 4), CLV_COUNT_4 (n + 8), CLV_COUNT_4 (n + 12)
#define CLV_COUNT_64(n) \
  CLV_COUNT_16 (n), CLV_COUNT_16 (n + 16), CLV_COUNT_16 (n + 32), CLV_COUNT_16 (n + 48)
static constant float clv_byte_values[] = { CLV_COUNT_64 (0), CLV_COUNT_64 (64), CLV_COUNT_64 (128),
  CLV_COUNT_64 (192) };
#endif

INLINE float
load_component (Picture picture, int component, int x, int y)
{
  global const uchar *address = sample_address (picture, component, x, y);

#if NATIVE_VECTORS
  if (picture.sample == SAMPLE_U8)
    return clv_byte_values[*address];
#endif
  return load_float (address, picture.sample, picture.shift);
}

/* The samples of pixel (@x, @y), in their own units. A single component stands for all three
 * colours, and a missing alpha is opaque. */
INLINE float4
load_samples (Picture picture, int x, int y)
{
  const int chroma_x = x >> picture.x_shift, chroma_y = find_chroma_row (picture, y);
  float4 samples;

  if (has_words (picture)) {
    samples = load_word (picture, x, y);
  } else {
    samples = (float4) load_component (picture, 0, x, y);
    if (picture.components > 1)
      samples.yz = (float2) (load_component (picture, 1, chroma_x, chroma_y), 0);
    if (picture.components > 2)
      samples.z = load_component (picture, 2, chroma_x, chroma_y);
    if (picture.components > 3)
      samples.w = load_component (picture, 3, x, y);
  }
  if (picture.components < 4)
    samples.w = picture.max;
  return samples;
}

INLINE float4
decode_samples (Picture picture, float4 samples)
{
  const float4 scaled = samples * (1.0f / picture.max);

  return picture.maps_colors
      ? (float4) (apply_affine (picture.layout.colors, samples).xyz, scaled.w)
      : scaled;
}

/* R, G, B and A of the pixel @at. Beyond the picture's edge, the edge is repeated. */
INLINE float4
pixel_at (Picture picture, int2 at)
{
#if SHAPE_CPU
  const int2 offset = at - picture.known_at;
  const uint reach = picture.known_side / 2;

  if (reach > 0 && offset.x + reach <= 2 * reach && offset.y + reach <= 2 * reach)
    return picture.known[offset.y * picture.known_pitch + offset.x];
#endif
#ifdef __clang__
  const bool is_known = at.x == picture.known_at.x & at.y == picture.known_at.y;

  /* A single known pixel is used only if the comparison is constant at build time. The compiler
   * otherwise drops the decoding of that pixel as unused. */
  if (__builtin_constant_p (is_known) && is_known && picture.known_side == 1)
#if SHAPE_CPU
    return *picture.known;
#else
    return picture.known;
#endif
#endif
  const int2 inside = CLAMPED (at, (int2) 0, picture.size - 1);

  return decode_samples (picture, load_samples (picture, inside.x, inside.y));
}

/* Mixes two pixels. With a share of 0, @second has no effect even if it is NaN or infinite. */
INLINE float4
interpolate_samples (float4 first, float4 second, float share_of_second)
{
  return share_of_second > 0 ? first * (1 - share_of_second) + second * share_of_second : first;
}

/* R, G, B and A at the position @at, by bilinear interpolation. Pixels' centres are at whole
 * numbers. Beyond the picture's edge, the edge is repeated. */
INLINE float4
sample_at (Picture picture, float2 at)
{
  const int2 last = picture.size - 1;
  const float x = CLAMPED (at.x, 0.0f, (float) last.x), y = CLAMPED (at.y, 0.0f, (float) last.y);
  const int left = (int) x, right = SMALLER (left + 1, last.x);
  const int top = (int) y, bottom = SMALLER (top + 1, last.y);
  const float4 upper = interpolate_samples (
      load_samples (picture, left, top), load_samples (picture, right, top), x - left);
  const float4 lower = interpolate_samples (
      load_samples (picture, left, bottom), load_samples (picture, right, bottom), x - left);

  return decode_samples (picture, interpolate_samples (upper, lower, y - top));
}

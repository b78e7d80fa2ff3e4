/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bilinear interpolation of whole units of bytes on a CPU, in 16-bit lanes. A sample has six bits
 * below the point and a weight has 15, so results are within 0.03 of the exact ones.
 *
 * The taps of a span of runs are found first, and then read. In one loop, each run would be a chain
 * of dependent steps that is too long for the processor to overlap with the next. */

#include "map.cl"

#define FRACTION_BITS 15
#define SAMPLE_BITS 6
#define SPAN_TILES 8
#define SPAN_RUNS (SPAN_TILES * DEWARP_TILE_WIDTH / CLV_RUN)
/* A CPU does not prefetch along a curve, so each run fetches the row this far below it. */
#define ROWS_AHEAD 3

typedef char Bytes32 __attribute__ ((vector_size (32)));

typedef struct {
  union {
    uint16 all;
    uint at[16];
  } offsets; /* Of the upper left taps. */
  short16 across, down;
} ByteTaps;

/* The taps in the plane of component @c, for @places whose unit is 2^-FRACTION_BITS. */
INLINE void
find_byte_taps (Picture picture, int c, Places places, ByteTaps *taps)
{
  const uint16 x = as_uint16 (CONVERT (int, 16, places.x)),
               y = as_uint16 (CONVERT (int, 16, places.y));
  const uint mask = (1 << FRACTION_BITS) - 1;

  taps->offsets.all = (y >> FRACTION_BITS) * (uint) picture.layout.at[c].stride +
      (x >> FRACTION_BITS) * (uint) sample_step (picture, c);
  taps->across = CONVERT (short, 16, x &mask);
  taps->down = CONVERT (short, 16, y &mask);
}

/* @value times a @fraction of FRACTION_BITS, rounded. */
INLINE short16
scale_by (short16 value, short16 fraction)
{
#ifdef __AVX2__
  return __builtin_ia32_pmulhrsw256 (value, fraction);
#else
  return CONVERT (short, 16,
      (CONVERT (int, 16, value) * CONVERT (int, 16, fraction) + 0x4000) >> FRACTION_BITS);
#endif
}

/* Each lane of @pairs has a sample's byte and that of the sample to its right. */
INLINE short16
blend_pairs (ushort16 pairs, short16 across)
{
#ifdef __AVX2__
#define WEIGHED(left, right) \
  __builtin_ia32_pmaddubsw256 (__builtin_astype (pairs, Bytes32), \
      __builtin_astype ((short16) ((right) << 8 | ((left) &0xff)), Bytes32))
  const short16 left = WEIGHED (1 << SAMPLE_BITS, 0);
  const short16 rise = WEIGHED (-(1 << SAMPLE_BITS), 1 << SAMPLE_BITS);
#else
  const short16 left = as_short16 ((pairs & (ushort) 0xff) << SAMPLE_BITS);
  const short16 rise = as_short16 (pairs >> 8 << SAMPLE_BITS) - left;
#endif
  return left + scale_by (rise, across);
}

INLINE short16
blend_squares (ushort16 upper, ushort16 lower, short16 across, short16 down)
{
  const short16 top = blend_pairs (upper, across), bottom = blend_pairs (lower, across);

  return scale_by (
      top + scale_by (bottom - top, down), (short16) (1 << (FRACTION_BITS - SAMPLE_BITS)));
}

/* Lanes 0 to 7 of @a and then of @b, and after them lanes 8 to 15 of each, as bytes. */
INLINE uint8
pack_halves (short16 a, short16 b)
{
#ifdef __AVX2__
  return __builtin_astype (__builtin_ia32_packuswb256 (a, b), uint8);
#else
  return (uint8) (as_uint4 (CONVERT (uchar, 16, ((short16) (a.lo, b.lo)))),
      as_uint4 (CONVERT (uchar, 16, ((short16) (a.hi, b.hi)))));
#endif
}

typedef union __attribute__ ((packed, may_alias)) {
  ushort of_2;
  uint of_4;
  ulong of_8;
} Unaligned;

/* Gives lane i the value of pixel @pattern (i). */
#define PICKED(values, pattern) CLV_SHUFFLE (short, values, values, pattern)

/* For loads of @size bytes at units of @step bytes: the lanes of blend_pairs(). */
#define PAIR(i, size, step) \
  (i) / (size / 2) * size + (i) % (size / 2), (i) / (size / 2) * size + (i) % (size / 2) + step
#define PAIRS_OF_2(i) PAIR (i, 4, 2)
#define PAIRS_OF_3(i) PAIR (i, 8, 3)
#define PAIRS_OF_4(i) PAIR (i, 8, 4)
#define AS_BYTES(vector) __builtin_astype (vector, Bytes32)
#define PAIRED(loads, pattern) \
  __builtin_astype ( \
      __builtin_shufflevector (AS_BYTES (loads), AS_BYTES ((uint8) 0), CLV_EACH_LANE (pattern)), \
      ushort16)

#define TAP(row, size, i) ((global const Unaligned *) ((row) + taps->offsets.at[i]))->of_##size

INLINE uint16
blend_units_of_1 (global const uchar *upper, global const uchar *lower, const ByteTaps *taps)
{
#define UPPER(i) TAP (upper, 2, i)
#define LOWER(i) TAP (lower, 2, i)
  return CONVERT (uint, 16,
      as_ushort16 (blend_squares ((ushort16) (CLV_EACH_LANE (UPPER)),
          (ushort16) (CLV_EACH_LANE (LOWER)), taps->across, taps->down)));
}

/* The pixels @n to @n + 3, and those 8 further. pack_halves() restores their order. */
#define BLEND_EIGHT(n, pattern) \
  blend_squares (PAIRED (EIGHT_TAPS (upper, n), PAIRS_OF_2), \
      PAIRED (EIGHT_TAPS (lower, n), PAIRS_OF_2), PICKED (taps->across, pattern), \
      PICKED (taps->down, pattern))
#define FOUR_WORDS(row, n) \
  TAP (row, 4, n), TAP (row, 4, n + 1), TAP (row, 4, n + 2), TAP (row, 4, n + 3)
#define EIGHT_TAPS(row, n) (uint8) (FOUR_WORDS (row, n), FOUR_WORDS (row, n + 8))
#define FIRST_EIGHT(i) ((i) / 8 * 8 + (i) % 8 / 2)
#define SECOND_EIGHT(i) (FIRST_EIGHT (i) + 4)

INLINE uint16
blend_units_of_2 (global const uchar *upper, global const uchar *lower, const ByteTaps *taps)
{
  return CONVERT (uint, 16,
      as_ushort16 (pack_halves (BLEND_EIGHT (0, FIRST_EIGHT), BLEND_EIGHT (4, SECOND_EIGHT))));
}

/* The pixels @n and @n + 1, and those 8 further. */
#define BLEND_FOUR(n, pattern) \
  blend_squares (FOUR_PAIRS (upper, n), FOUR_PAIRS (lower, n), PICKED (taps->across, pattern), \
      PICKED (taps->down, pattern))
#define FOUR_TAPS(row, n) \
  (ulong4) (TAP (row, 8, n), TAP (row, 8, n + 1), TAP (row, 8, n + 8), TAP (row, 8, n + 9))
#define FOUR_PAIRS(row, n) \
  (step == 3 ? PAIRED (FOUR_TAPS (row, n), PAIRS_OF_3) : PAIRED (FOUR_TAPS (row, n), PAIRS_OF_4))
#define FIRST_FOUR(i) ((i) / 8 * 8 + (i) % 8 / 4)
#define SECOND_FOUR(i) (FIRST_FOUR (i) + 2)
#define THIRD_FOUR(i) (FIRST_FOUR (i) + 4)
#define LAST_FOUR(i) (FIRST_FOUR (i) + 6)

INLINE uint16
blend_wider_units (
    global const uchar *upper, global const uchar *lower, int step, const ByteTaps *taps)
{
  const uint8 a = pack_halves (BLEND_FOUR (0, FIRST_FOUR), BLEND_FOUR (2, SECOND_FOUR));
  const uint8 b = pack_halves (BLEND_FOUR (4, THIRD_FOUR), BLEND_FOUR (6, LAST_FOUR));

  return __builtin_shufflevector (a, b, 0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* The units of component @c at @taps, which lie in a plain tile. */
INLINE uint16
interpolate_bytes (Picture picture, int c, const ByteTaps *taps)
{
  const int step = sample_step (picture, c);
  const size_t stride = picture.layout.at[c].stride;
  global const uchar *upper = clv_unit_address (picture, c, 0, 0), *lower = upper + stride;

  FETCH_FOR_LATER (upper + ROWS_AHEAD * stride + taps->offsets.at[0]);
  return step == 1 ? blend_units_of_1 (upper, lower, taps)
      : step == 2  ? blend_units_of_2 (upper, lower, taps)
                   : blend_wider_units (upper, lower, step, taps);
}

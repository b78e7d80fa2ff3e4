/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bilinear interpolation of whole units of bytes on a CPU, in 16-bit lanes. A sample has seven bits
 * below the point and a weight has 15, so results are within 0.02 of the exact ones. */

#include "map.cl"

#define FRACTION_BITS 15
#define FRACTION_MASK ((1 << FRACTION_BITS) - 1)

INLINE short16
blend (short16 a, short16 b, short16 share_of_b)
{
#ifdef __AVX2__
  return a + __builtin_ia32_pmulhrsw256 (b - a, share_of_b);
#else
  return a +
      CONVERT (short, 16,
          (CONVERT (int, 16, b - a) * CONVERT (int, 16, share_of_b) + 0x4000) >> FRACTION_BITS);
#endif
}

#define LOW_BYTES(v) as_short16 (as_ushort16 (v) << 8 >> 1)
#define HIGH_BYTES(v) as_short16 (as_ushort16 (v) >> 1 & (ushort) 0x7f80)
#define ROUNDED(v) (as_ushort16 ((v) + (short) 64) >> 7)
/* Both halves of each word have the fraction of its lane. */
#define DOUBLED_FRACTIONS(v) as_short16 (((v) &FRACTION_MASK) | ((v) &FRACTION_MASK) << 16)

/* The compiler would take each offset out of its vector, which costs more than a load. */
typedef volatile union {
  uint16 all;
  uint at[16];
} Offsets;

typedef struct __attribute__ ((packed, may_alias)) {
  union {
    ushort of_2;
    uint of_4;
    ulong of_8;
  };
} Bytes;

#define BYTES(row, n, i) ((global const Bytes *) ((row) + at[i]))->of_##n
#define FOUR(row, n, a, b, c, d) \
  BYTES (row, n, a), BYTES (row, n, b), BYTES (row, n, c), BYTES (row, n, d)
#define EIGHT(row, n, i) \
  FOUR (row, n, i, i + 1, i + 2, i + 3), FOUR (row, n, i + 4, i + 5, i + 6, i + 7)

/* For units of three or four bytes: each of eight, and the unit to its right. */
INLINE void
load_neighbours (global const uchar *row, const uint at[8], int step, uint8 *left, uint8 *right)
{
  const ulong4 a = (ulong4) (FOUR (row, 8, 0, 1, 4, 5)), b = (ulong4) (FOUR (row, 8, 2, 3, 6, 7));

  *left = __builtin_shufflevector (as_uint8 (a), as_uint8 (b), 0, 2, 8, 10, 4, 6, 12, 14);
  *right = __builtin_shufflevector (as_uint8 (a), as_uint8 (b), 1, 3, 9, 11, 5, 7, 13, 15);
  if (step == 3)
    *right = *right << 8 | *left >> 24;
}

INLINE uint8
blend_eight_units (global const uchar *upper, global const uchar *lower, int step,
    const volatile uint *offsets, int8 x, int8 y)
{
  const short16 across = DOUBLED_FRACTIONS (x), down = DOUBLED_FRACTIONS (y);
  uint at[8];

  UNROLL
  for (int i = 0; i < 8; i++)
    at[i] = offsets[i];
  if (step == 2) {
    const uint8 top = (uint8) (EIGHT (upper, 4, 0)), bottom = (uint8) (EIGHT (lower, 4, 0));
    const uint8 first = as_uint8 (blend (LOW_BYTES (top), LOW_BYTES (bottom), down));
    const uint8 second = as_uint8 (blend (HIGH_BYTES (top), HIGH_BYTES (bottom), down));
    const uint8 both = as_uint8 (ROUNDED (blend (as_short16 ((first & 0xffff) | second << 16),
        as_short16 (first >> 16 | (second & 0xffff0000)), across)));

    return (both | both >> 8) & 0xffff;
  }

  uint8 a, b, c, d;

  load_neighbours (upper, at, step, &a, &b);
  load_neighbours (lower, at, step, &c, &d);
#define BLENDED(HALF) \
  ROUNDED (blend (blend (HALF (a), HALF (b), across), blend (HALF (c), HALF (d), across), down))
  return as_uint8 (BLENDED (LOW_BYTES) | BLENDED (HIGH_BYTES) << 8);
}

INLINE uint16
blend_single_bytes (global const uchar *upper, global const uchar *lower,
    const volatile uint *offsets, int16 x, int16 y)
{
  const short16 across = CONVERT (short, 16, x &FRACTION_MASK);
  ushort16 top, bottom;

  UNROLL
  for (int i = 0; i < 16; i++) {
    const uint at[] = { offsets[i] };

    top[i] = BYTES (upper, 2, 0);
    bottom[i] = BYTES (lower, 2, 0);
  }
  return CONVERT (uint, 16,
      ROUNDED (blend (blend (LOW_BYTES (top), HIGH_BYTES (top), across),
          blend (LOW_BYTES (bottom), HIGH_BYTES (bottom), across),
          CONVERT (short, 16, y &FRACTION_MASK))));
}

/* The units of component @c at (@x, @y), which have FRACTION_BITS and lie in a plain tile. */
INLINE uint16
interpolate_bytes (Picture picture, int c, int16 x, int16 y)
{
  const int step = sample_step (picture, c), stride = picture.layout.at[c].stride;
  global const uchar *upper = clv_unit_address (picture, c, 0, 0), *lower = upper + stride;
  Offsets offsets;

  offsets.all =
      as_uint16 (y >> FRACTION_BITS) * (uint) stride + as_uint16 (x >> FRACTION_BITS) * (uint) step;
  if (step == 1)
    return blend_single_bytes (upper, lower, offsets.at, x, y);
  return (uint16) (blend_eight_units (upper, lower, step, offsets.at, x.lo, y.lo),
      blend_eight_units (upper, lower, step, offsets.at + 8, x.hi, y.hi));
}

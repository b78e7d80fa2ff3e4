/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fixed point with weighting by alpha. A word holds a colour times its alpha, or alpha times 256.
 *
 * Dividing by the filtered alpha magnifies the sums' errors, so a result stands only where the
 * filtered alpha is at least the table's least alpha. Floats do the rows that have a fainter
 * pixel. */

#include "convolve-fixed.cl"

/* The part of table->start that rounds the sums to bytes. */
#define ROUNDING 127
#define ALPHA_SHIFT (8 * ALPHA_CHANNEL)

/* The bits in which any of the pixels of @row that @reach spans differs from @pixel. */
INLINE uint
find_differences (global const uchar *row, Strip reach, uint pixel)
{
  const int last = reach.end - 32;
  uint8 any = LOAD (uint, 8, row + last) ^ pixel;

  for (int lane = reach.first; lane < last; lane += 32)
    any |= LOAD (uint, 8, row + lane) ^ pixel;
  const uint4 half_of_any = any.lo | any.hi;
  return half_of_any.x | half_of_any.y | half_of_any.z | half_of_any.w;
}

/* Weighting changes nothing where all pixels in reach have the same alpha. */
OUT_OF_LINE bool
has_one_alpha (Pass pass, global const uchar *in, Strip strip)
{
  const Strip reach = widen (&pass, strip);
  const uint pixel = *(global const uint *) (in + row_offset (pass.in, strip.y) + strip.first);

  for (int j = -pass.radius_y; j < strip.rows + pass.radius_y; j++) {
    const int y = apply_border (strip.y + j, pass.in.height, pass.border);

    if (find_differences (in + row_offset (pass.in, y), reach, pixel) & 255u << ALPHA_SHIFT)
      return false;
  }
  return true;
}

INLINE void
weigh_row (global const uchar *row, Strip reach, global ushort *words)
{
  const short4 is_alpha = (short4) (0, 1, 2, 3) == (short) ALPHA_CHANNEL;

  for (int next = reach.first; next < reach.end; next += CACHE_LINE) {
    const Index start = smaller (next, reach.end - CACHE_LINE);

    UNROLL
    for (int i = 0; i < CACHE_LINE; i += 16) {
      const ushort16 samples = CONVERT (ushort, 16, LOAD (uchar, 16, row + start + i));
      const ushort16 alphas =
          ALPHA_CHANNEL == 0 ? samples.s000044448888cccc : samples.s33337777bbbbffff;

      STORE (ushort, 16, words + start + i,
          samples * ((short16) (is_alpha, is_alpha, is_alpha, is_alpha) ? (ushort16) 256 : alphas));
    }
  }
}

/* Stores the eight pixels of two vectors of sums, and returns their alphas in the high halves. */
INLINE uint8
store_unweighted (global uchar *address, ushort16 first, ushort16 second)
{
  /* Shuffles are cheapest within half a vector, so pixels change places until the end. */
  const uint8 a = as_uint8 (first), b = as_uint8 (second);
  const uint8 front = (uint8) (a.s02, b.s02, a.s46, b.s46),
              back = (uint8) (a.s13, b.s13, a.s57, b.s57);
  const uint8 channels[] = { front & 0xffff, front >> 16, back & 0xffff, back >> 16 };
  const uint8 alphas = ALPHA_CHANNEL == 0 ? front << 16 : back;
  const float8 scale = 256.0f / CONVERT (float, 8, as_int8 (channels[ALPHA_CHANNEL]));
  uint8 pixels = (channels[ALPHA_CHANNEL] + 128) >> 8 << ALPHA_SHIFT;

  UNROLL
  for (int c = 0; c < 4; c++) {
    /* Adding 2^23 leaves the rounded value in the low bits. */
    if (c != ALPHA_CHANNEL)
      pixels +=
          (as_uint8 (CONVERT (float, 8, as_int8 (channels[c])) * scale + 0x1p23f) - 0x4b000000)
          << 8 * c;
  }
  STORE (uint, 8, address, pixels.s01452367);
  return alphas;
}

/* Returns false if a pixel of the row is too faint for fixed point. */
INLINE bool
weighted_line (const Pass *pass, Strip strip, global const ushort *line, constant uint *taps,
    uint least_alpha, global uchar *row, Coming coming)
{
  uint8 faintest = UINT_MAX;

  FOR_EACH_FIXED_RUN (lane, strip)
  {
    ushort16 sums[RUN_VECTORS];

    fetch_run (coming, lane);
    sum_fixed_run (pass, line + lane, taps, sums);
    UNROLL
    for (int i = 0; i < RUN_VECTORS; i += 2) {
      const uint8 alphas = store_unweighted (row + lane + i * 16, sums[i], sums[i + 1]);
      faintest = alphas < faintest ? alphas : faintest;
    }
  }
  const int8 are_faint = faintest < least_alpha << 16;
  const int4 half_of_them = are_faint.lo | are_faint.hi;
  return !(half_of_them.x | half_of_them.y | half_of_them.z | half_of_them.w);
}

/* Returns how many of the strip's first rows were filtered. */
OUT_OF_LINE int
filter_weighted_fixed_point (Pass pass, global const uchar *in, global uchar *out,
    constant FixedTable *table, Strip strip, global ushort *lines)
{
  const Strip reach = widen (&pass, strip);
  const uchar start = table->start - ROUNDING;
  global const uchar *rows[MAX_FIXED_ROWS];
  int weighted = 0;

  point_at_rows (&pass, in, strip, rows);
  for (int y = 0; y < strip.rows; y += FIXED_ROWS) {
    for (; weighted < y + count_summed_rows (&pass); weighted++) {
      global uchar *words = find_in_ring (&pass, lines, strip, sizeof (ushort), weighted);

      weigh_row (rows[weighted], reach, (global ushort *) words);
      rows[weighted] = words;
    }
    for (int next = reach.first; next < reach.end; next += 16) {
      const Index lane = smaller (next, reach.end - 16);
      ushort16 sums[FIXED_ROWS];

      slide_columns (
          rows + y + pass.radius_y, 2 * lane, WORDS, table->taps, pass.radius_y, start, sums);
      UNROLL
      for (int i = 0; i < FIXED_ROWS; i++)
        STORE (ushort, 16, lines + i * (Index) pass.pitch + lane, sums[i]);
    }
    for (int i = 0; i < smaller (FIXED_ROWS, strip.rows - y); i++) {
      extend_fixed_line (&pass, strip, start, lines + i * pass.pitch);
      if (!weighted_line (&pass, strip, lines + i * pass.pitch, table->taps + pass.radius_y + 1,
              table->least_alpha, out + row_offset (pass.out, strip.y + y + i),
              find_coming (&pass, in, out, strip, y + i, false)))
        return y + i;
    }
  }
  return strip.rows;
}

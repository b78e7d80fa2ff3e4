/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape's short cut for the commonest job, a short Gaussian on 8-bit samples: 8.8 fixed
 * point puts twice as many lanes in a register as floats do.
 *
 * Each product loses under 1/256 of a level, and half of that is added back, so there is no bias.
 * With FIXED_RADIUS, all errors together stay under 0.4 levels. */

#include "convolve-sums.cl"

#define OUT_OF_LINE static __attribute__ ((noinline))

INLINE int
smaller (int a, int b)
{
  return a < b ? a : b;
}

#define HAS_FIXED_POINT (SAMPLE == SAMPLE_U8 && WORD_BYTE < 0 && !PAIRED)
#if HAS_FIXED_POINT

/* Vectors that are summed at once. A row's last run overlaps the one before, so none is partial. */
#define RUN_VECTORS 8
#define RUN_LANES (RUN_VECTORS * 16)
#define FIXED_ROWS 4

/* An axis's taps are the middle one, and then each pair's two added up. The table has each in both
 * halves of a word, which one load spreads over a vector. */
#define TAP(word) as_ushort16 ((uint8) (word))

INLINE ushort16
scale (ushort16 values, ushort16 tap)
{
  return CONVERT (ushort, 16, CONVERT (uint, 16, values) * CONVERT (uint, 16, tap) >> 16);
}

INLINE ushort16
mean (ushort16 a, ushort16 b)
{
  return CONVERT (ushort, 16, (CONVERT (uint, 16, a) + CONVERT (uint, 16, b) + 1) >> 1);
}

INLINE bool
is_opaque (const Pass *pass, global const uchar *row)
{
  const int last = pass->in.width - 8;
  uint8 all = LOAD (uint, 8, row + last * 4);

  for (int x = 0; x < last; x += 8)
    all &= LOAD (uint, 8, row + x * 4);
  const uint4 half_of_all = all.lo & all.hi;
  const uint pixel = half_of_all.x & half_of_all.y & half_of_all.z & half_of_all.w;
  return (pixel >> 8 * ALPHA_CHANNEL & 255) == 255;
}

/* Whether the output rows from @first to @end can take the short cut. Weighting by alpha changes
 * nothing where every pixel in reach is opaque. */
OUT_OF_LINE bool
suits_fixed_point (Pass pass, global const uchar *in, int first, int end)
{
  if (!pass.fixed_taps || row_lanes (&pass) < RUN_LANES || (BY_ALPHA && pass.border == BORDER_ZERO))
    return false;

  for (int y = first - pass.radius_y; y < end + pass.radius_y; y++) {
    const int row = apply_border (y, pass.in.height, pass.border);
    if (row < 0 || (BY_ALPHA && !is_opaque (&pass, in + row_offset (pass.in, row))))
      return false;
  }
  return true;
}

/* One run of a line, from the rows around @middle. Two bytes are read as one word, whose sum is the
 * high byte's, in 8.8, plus the low byte's over 256; that is cheaper than taking them apart. */
INLINE void
fixed_columns (global const uchar *const *middle, Index lane, constant uint *taps, int radius,
    ushort start, global ushort *line)
{
#define WORDS(row, i) LOAD (ushort, 16, middle[row] + lane + (i) *32)
  ushort16 words[RUN_VECTORS / 2], lows[RUN_VECTORS / 2];

  UNROLL
  for (int i = 0; i < RUN_VECTORS / 2; i++) {
    words[i] = start + scale (WORDS (0, i), TAP (taps[0]));
    lows[i] = start + scale (WORDS (0, i) << (ushort) 8, TAP (taps[0]));
  }
  for (Index k = 1; k <= radius; k++) {
    UNROLL
    for (int i = 0; i < RUN_VECTORS / 2; i++) {
      const ushort16 above = WORDS (-k, i), below = WORDS (k, i);
      words[i] += scale (mean (above, below), TAP (taps[k]));
      lows[i] +=
          scale (((above & (ushort) 255) + (below & (ushort) 255)) << (ushort) 7, TAP (taps[k]));
    }
  }
  UNROLL
  for (int i = 0; i < RUN_VECTORS / 2; i++) {
    const ushort16 highs = words[i] - (lows[i] >> (ushort) 8);
    ushort16 first, second;

    first.even = lows[i].lo;
    first.odd = highs.lo;
    second.even = lows[i].hi;
    second.odd = highs.hi;
    STORE (ushort, 16, line + lane + i * 32, first);
    STORE (ushort, 16, line + lane + i * 32 + 16, second);
  }
#undef WORDS
}

INLINE void
extend_fixed_line (const Pass *pass, global ushort *line)
{
  const float fill[] = { pass->fill.x, pass->fill.y, pass->fill.z, pass->fill.w };

  for (int i = 0; i < 2 * pass->radius_x; i++) {
    const int x = halo_pixel (pass, i), source = apply_border (x, pass->in.width, pass->border);

    UNROLL
    for (int c = 0; c < CHANNELS; c++)
      line[x * CHANNELS + c] = source < 0 ? (ushort) (fill[c] * 256) : line[source * CHANNELS + c];
  }
}

INLINE void
fixed_line (const Pass *pass, global const ushort *line, constant uint *taps, int radius,
    ushort start, global uchar *row)
{
  const int last = row_lanes (pass) - RUN_LANES;

  for (int next = 0; next < last + RUN_LANES; next += RUN_LANES) {
    const Index lane = smaller (next, last);
    global const ushort *middle = line + lane;
    ushort16 sums[RUN_VECTORS];

    UNROLL
    for (int i = 0; i < RUN_VECTORS; i++)
      sums[i] = start + scale (LOAD (ushort, 16, middle + i * 16), TAP (taps[0]));
    for (Index k = 1; k <= radius; k++) {
      UNROLL
      for (int i = 0; i < RUN_VECTORS; i++) {
        sums[i] += scale (mean (LOAD (ushort, 16, middle - k * CHANNELS + i * 16),
                              LOAD (ushort, 16, middle + k * CHANNELS + i * 16)),
            TAP (taps[k]));
      }
    }
    UNROLL
    for (int i = 0; i < RUN_VECTORS; i++)
      STORE (uchar, 16, row + lane + i * 16, CONVERT (uchar, 16, sums[i] >> (ushort) 8));
  }
}

/* @table has, for the columns and then for the lines, what sums start from and the taps. */
OUT_OF_LINE void
filter_fixed_point (Pass pass, global const uchar *in, global uchar *out, constant uint *table,
    int first, int end, global ushort *lines)
{
  constant uint *line_table = table + pass.radius_y + 2;
  /* Even, as words must be aligned. An odd row has a byte of padding. */
  const int last = (row_lanes (&pass) + 1) / 2 * 2 - RUN_LANES;
  global const uchar *rows[2 * FIXED_RADIUS + TASK_ROWS];

  for (int j = 0; j < end - first + 2 * pass.radius_y; j++) {
    const int y = apply_border (first - pass.radius_y + j, pass.in.height, pass.border);
    rows[j] = in + row_offset (pass.in, y);
  }

  /* Neighbouring lines read nearly the same rows, so they are made together. */
  for (int y = first; y < end; y += FIXED_ROWS) {
    const int count = smaller (FIXED_ROWS, end - y);

    for (int next = 0; next < last + RUN_LANES; next += RUN_LANES) {
      for (int i = 0; i < count; i++) {
        fixed_columns (rows + y - first + i + pass.radius_y, smaller (next, last), table + 1,
            pass.radius_y, table[0], lines + (Index) i * pass.pitch);
      }
    }
    for (int i = 0; i < count; i++) {
      extend_fixed_line (&pass, lines + i * pass.pitch);
      fixed_line (&pass, lines + i * pass.pitch, line_table + 1, pass.radius_x, line_table[0],
          out + row_offset (pass.out, y + i));
    }
  }
}

#endif

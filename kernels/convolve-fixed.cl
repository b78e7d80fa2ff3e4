/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape's short cut for the commonest job, a short Gaussian on 8-bit samples: 8.8 fixed
 * point puts twice as many lanes in a register as floats do.
 *
 * Each product loses under 1/256 of a level, and half of that is added back, so there is no bias.
 * With FIXED_RADIUS, all errors together stay under 0.4 levels. */

#include "convolve-sums.cl"
#include "words.cl"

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
#define VECTOR_PIXELS (16 / CHANNELS)
#define SHARES_LOADS (CHANNELS != 3)
#define CACHE_LINE 64
#define WRITE_AHEAD 1024

/* An axis's taps are the middle one, and then each pair's two added up. The table has each in both
 * halves of a word, which one load spreads over a vector. */
#define TAP(word) as_ushort16 ((uint8) (word))

/* The bits in which any pixel of @row differs from @pixel. */
INLINE uint
find_differences (const Pass *pass, global const uchar *row, uint pixel)
{
  const int last = pass->in.width - 8;
  uint8 any = LOAD (uint, 8, row + last * 4) ^ pixel;

  for (int x = 0; x < last; x += 8)
    any |= LOAD (uint, 8, row + x * 4) ^ pixel;
  const uint4 half_of_any = any.lo | any.hi;
  return half_of_any.x | half_of_any.y | half_of_any.z | half_of_any.w;
}

/* Whether the output rows from @first to @end can take the short cut. Weighting by alpha changes
 * nothing where all pixels in reach have the same one. */
OUT_OF_LINE bool
suits_fixed_point (Pass pass, global const uchar *in, int first, int end)
{
  if (!pass.fixed_taps || row_lanes (&pass) < RUN_LANES || (BY_ALPHA && pass.border == BORDER_ZERO))
    return false;

  const uint pixel = BY_ALPHA ? *(global const uint *) (in + row_offset (pass.in, first)) : 0;
  for (int y = first - pass.radius_y; y < end + pass.radius_y; y++) {
    const int row = apply_border (y, pass.in.height, pass.border);

    if (row < 0)
      return false;
    if (BY_ALPHA &&
        find_differences (&pass, in + row_offset (pass.in, row), pixel) & 255u << 8 * ALPHA_CHANNEL)
      return false;
  }
  return true;
}

/* Sums the words at @lane for the FIXED_ROWS rows from @rows[0]. Each further pair of taps needs
 * only two more rows, which take the registers of the two that are done with. */
INLINE void
slide_columns (global const uchar *const *rows, Index lane, ushort shift, constant uint *taps,
    int radius, ushort start, ushort16 sums[FIXED_ROWS])
{
#define WORDS(row) (LOAD (ushort, 16, rows[row] + lane) << shift)
  ushort16 above[FIXED_ROWS], below[FIXED_ROWS];

  UNROLL
  for (int i = 0; i < FIXED_ROWS; i++) {
    above[i] = below[i] = WORDS (i);
    sums[i] = start + scale_words (above[i], TAP (taps[0]));
  }
  for (Index done = 0;; done += FIXED_ROWS) {
    UNROLL
    for (int step = 1; step <= FIXED_ROWS; step++) {
      const Index k = done + step;

      if (k > radius)
        return;
      above[FIXED_ROWS - step] = WORDS (-k);
      below[step - 1] = WORDS (FIXED_ROWS - 1 + k);
      UNROLL
      for (int i = 0; i < FIXED_ROWS; i++) {
        sums[i] += scale_words (mean_of_words (above[(i + FIXED_ROWS - step) % FIXED_ROWS],
                                    below[(i + step) % FIXED_ROWS]),
            TAP (taps[k]));
      }
    }
  }
#undef WORDS
}

/* 32 lanes of FIXED_ROWS lines. Two bytes are read as one word, whose sum is the high byte's, in
 * 8.8, plus the low byte's over 256; that is cheaper than taking them apart. */
INLINE void
fixed_columns (global const uchar *const *rows, Index lane, constant uint *taps, int radius,
    ushort start, global ushort *lines, Index pitch)
{
  ushort16 words[FIXED_ROWS], lows[FIXED_ROWS];

  slide_columns (rows, lane, 0, taps, radius, start, words);
  slide_columns (rows, lane, 8, taps, radius, start, lows);
  UNROLL
  for (int i = 0; i < FIXED_ROWS; i++)
    store_interleaved (lines + i * pitch + lane, lows[i], words[i] - (lows[i] >> (ushort) 8));
}

INLINE void
extend_fixed_line (const Pass *pass, ushort start, global ushort *line)
{
  const float fill[] = { pass->fill.x, pass->fill.y, pass->fill.z, pass->fill.w };

  for (int i = 0; i < 2 * pass->radius_x; i++) {
    const int x = halo_pixel (pass, i), source = apply_border (x, pass->in.width, pass->border);

    UNROLL
    for (int c = 0; c < CHANNELS; c++)
      line[x * CHANNELS + c] =
          source < 0 ? start + (int) (fill[c] * 256) : line[source * CHANNELS + c];
  }
}

/* Adds @count pairs of taps from number @k on, which lie a vector apart and so share their loads.
 */
INLINE void
add_pairs (global const ushort *middle, constant uint *taps, Index k, int count,
    ushort16 sums[RUN_VECTORS])
{
  UNROLL
  for (int i = 0; i < RUN_VECTORS; i++) {
    UNROLL
    for (int j = 0; j < count; j++) {
      sums[i] +=
          scale_words (mean_of_words (LOAD (ushort, 16, middle - k * CHANNELS + (i - j) * 16),
                           LOAD (ushort, 16, middle + k * CHANNELS + (i + j) * 16)),
              TAP (taps[k + j * VECTOR_PIXELS]));
    }
  }
}

/* @coming is an input row that will be needed soon. Fetching it now hides the wait for it. */
INLINE void
fixed_line (const Pass *pass, global const ushort *line, constant uint *taps, global uchar *row,
    global const uchar *coming)
{
  const int last = row_lanes (pass) - RUN_LANES;

  for (int next = 0; next < last + RUN_LANES; next += RUN_LANES) {
    const Index lane = smaller (next, last);
    global const ushort *middle = line + lane;
    ushort16 sums[RUN_VECTORS];

    UNROLL
    for (int i = 0; i < RUN_LANES; i += CACHE_LINE) {
      FETCH_FOR_LATER (coming + lane + i);
      FETCH_FOR_WRITING (row + lane + i + WRITE_AHEAD);
    }
    UNROLL
    for (int i = 0; i < RUN_VECTORS; i++)
      sums[i] = scale_words (LOAD (ushort, 16, middle + i * 16), TAP (taps[0]));
    for (Index k = 1; k <= pass->radius_x; k++) {
      if (SHARES_LOADS && k + VECTOR_PIXELS <= pass->radius_x)
        add_pairs (middle, taps, k, 2, sums);
      else
        add_pairs (middle, taps, k, 1, sums);
      if (SHARES_LOADS && k % VECTOR_PIXELS == 0)
        k += VECTOR_PIXELS;
    }
    UNROLL
    for (int i = 0; i < RUN_VECTORS; i += 2)
      store_high_bytes (row + lane + i * 16, sums[i], sums[i + 1]);
  }
}

/* @table has what the columns' sums start from, the columns' taps and the lines' taps. */
OUT_OF_LINE void
filter_fixed_point (Pass pass, global const uchar *in, global uchar *out, constant uint *table,
    int first, int end, global ushort *lines)
{
  const ushort start = table[0];
  constant uint *taps_y = table + 1, *taps_x = taps_y + pass.radius_y + 1;
  /* Even, as words must be aligned. An odd row has a byte of padding. */
  const int last = (row_lanes (&pass) + 1) / 2 * 2 - 32;
  global const uchar *rows[2 * FIXED_RADIUS + TASK_ROWS + FIXED_ROWS];

  /* Rows that only serve lines past @end are read for nothing, so any will do for the fill. */
  for (int j = 0; j < 2 * pass.radius_y + TASK_ROWS + FIXED_ROWS; j++) {
    const int y = apply_border (first - pass.radius_y + j, pass.in.height, pass.border);
    rows[j] = in + row_offset (pass.in, y < 0 ? 0 : y);
  }

  for (int y = first; y < end; y += FIXED_ROWS) {
    global const uchar *const *middle = rows + y - first + pass.radius_y;

    for (int next = 0; next < last + 32; next += 32)
      fixed_columns (middle, smaller (next, last), taps_y, pass.radius_y, start, lines, pass.pitch);
    for (int i = 0; i < smaller (FIXED_ROWS, end - y); i++) {
      extend_fixed_line (&pass, start, lines + i * pass.pitch);
      fixed_line (&pass, lines + i * pass.pitch, taps_x, out + row_offset (pass.out, y + i),
          middle[FIXED_ROWS + pass.radius_y + i]);
    }
  }
}

#endif

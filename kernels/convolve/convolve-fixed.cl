/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape's short cut for the commonest job, a short Gaussian on 8-bit samples: 8.8 fixed
 * point puts twice as many lanes in a register as floats do.
 *
 * Each product loses under 1/256 of a level, and half of that is added back, so there is no bias.
 * With FIXED_RADIUS, all errors together stay under 0.4 levels. */

#include "convolve-strip.cl"
#include "words.cl"

/* Vectors that are summed at once. A row's last run overlaps the one before, so none is partial. */
#define RUN_VECTORS 8
#define RUN_LANES (RUN_VECTORS * 16)
#define FIXED_ROWS 4
#define PAGE 4096
#define VECTOR_PIXELS (16 / CHANNELS)
#define SHARES_LOADS (CHANNELS != 3)
#define MAX_FIXED_ROWS (2 * FIXED_RADIUS + TASK_ROWS)

#define FOR_EACH_FIXED_RUN(lane, strip) \
  for (Index next = (strip).first, lane = next; next < (strip).end; \
       next += RUN_LANES, lane = smaller (next, (strip).end - RUN_LANES))

typedef struct {
  uint start;                      /* Of the columns' sums. */
  uint least_alpha;                /* For weighting; 0 if not to be tried. */
  uint taps[2 * FIXED_RADIUS + 2]; /* The columns' taps, and then the lines' taps. */
} FixedTable;

/* An axis has its middle tap, and then the sum of each symmetric pair. The table repeats each tap
 * in both halves of a word, which one load spreads over a vector. */
#define TAP(word) as_ushort16 ((uint8) (word))

/* Fixed point has no fill for rows, nor for weights. */
INLINE bool
suits_fixed_point (const Pass *pass, Strip strip)
{
  const bool is_inner =
      strip.y >= pass->radius_y && strip.y + strip.rows + pass->radius_y <= pass->in.height;

  return pass->fixed_taps && row_lanes (pass) >= RUN_LANES &&
      (pass->border != BORDER_ZERO || (is_inner && !BY_ALPHA));
}

/* Only lines past the strip's end reach the fill. Those lines are discarded, so row 0 stands in. */
INLINE void
point_at_rows (const Pass *pass, global const uchar *in, Strip strip, global const uchar **rows)
{
  for (int j = 0; j < 2 * pass->radius_y + TASK_ROWS; j++) {
    const int y = apply_border (strip.y - pass->radius_y + j, pass->in.height, pass->border);
    rows[j] = in + row_offset (pass->in, y < 0 ? 0 : y);
  }
}

/* The @part of a row that holds words instead of bytes. */
#define WORDS -1

/* Loads one @part of the bytes, or else the WORDS, from byte @at on. */
INLINE ushort16
load_words (global const uchar *row, Index at, int part, uchar start)
{
  return part == WORDS ? LOAD (ushort, 16, row + at) : load_part (row + at, part, start);
}

/* Sums one vector of the FIXED_ROWS rows from @rows[0]. Each further pair of taps needs only two
 * more rows, which take the registers of two finished rows. The taps sum to 1, so bytes can bring
 * the sums' @start along as their fraction. */
INLINE void
slide_columns (global const uchar *const *rows, Index at, int part, constant uint *taps, int radius,
    uchar start, ushort16 sums[FIXED_ROWS])
{
  ushort16 above[FIXED_ROWS], below[FIXED_ROWS];

  UNROLL
  for (int i = 0; i < FIXED_ROWS; i++) {
    above[i] = below[i] = load_words (rows[i], at, part, start);
    sums[i] = scale_words (above[i], TAP (taps[0])) + (ushort) (part == WORDS ? start : 0);
  }
  for (Index done = 0;; done += FIXED_ROWS) {
    UNROLL
    for (int step = 1; step <= FIXED_ROWS; step++) {
      const Index k = done + step;

      if (k > radius)
        return;
      above[FIXED_ROWS - step] = load_words (rows[-k], at, part, start);
      below[step - 1] = load_words (rows[FIXED_ROWS - 1 + k], at, part, start);
      UNROLL
      for (int i = 0; i < FIXED_ROWS; i++) {
        sums[i] += scale_words (mean_of_words (above[(i + FIXED_ROWS - step) % FIXED_ROWS],
                                    below[(i + step) % FIXED_ROWS]),
            TAP (taps[k]));
      }
    }
  }
}

/* Sums the columns for 32 lanes of FIXED_ROWS lines. */
INLINE void
fixed_columns (global const uchar *const *rows, Index lane, constant uint *taps, int radius,
    uchar start, global ushort *lines, Index pitch)
{
  ushort16 first[FIXED_ROWS], second[FIXED_ROWS];

  slide_columns (rows, lane, 0, taps, radius, start, first);
  slide_columns (rows, lane, 1, taps, radius, start, second);
  UNROLL
  for (int i = 0; i < FIXED_ROWS; i++)
    store_parts (lines + i * pitch + lane, first[i], second[i]);
}

INLINE void
extend_fixed_line (const Pass *pass, Strip strip, ushort start, global ushort *line)
{
  const float fill[] = { pass->fill.x, pass->fill.y, pass->fill.z, pass->fill.w };

  FOR_EACH_HALO_PIXEL (i, pass, strip)
  {
    const int x = halo_pixel (pass, i), source = apply_border (x, pass->in.width, pass->border);

    if (CHANNELS == 4 && source >= 0) {
      STORE (ushort, 4, line + x * 4, LOAD (ushort, 4, line + source * 4));
      continue;
    }
    UNROLL
    for (int c = 0; c < CHANNELS; c++)
      line[x * CHANNELS + c] =
          source < 0 ? start + (int) (fill[c] * 256) : line[source * CHANNELS + c];
  }
}

/* Adds @count pairs of taps from number @k on, which lie a vector apart and share loads. */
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

INLINE void
sum_fixed_run (
    const Pass *pass, global const ushort *middle, constant uint *taps, ushort16 sums[RUN_VECTORS])
{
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
}

/* Rows that will be needed soon. Fetching them while another is filtered hides the wait. */
typedef struct {
  size_t in;
  size_t out;
} Coming;

/* The rows to fetch while row @i of @strip is filtered. The input lies a few rows further down or,
 * with @of_next_strip, in the next strip. */
INLINE Coming
find_coming (const Pass *pass, global const uchar *in, global uchar *out, Strip strip, int i,
    bool of_next_strip)
{
  const bool ends_row = strip.end == row_lanes (pass);
  const long lanes = !of_next_strip ? 0 : ends_row ? -strip.first : strip.end - strip.first;
  const int rows = !of_next_strip ? FIXED_ROWS : ends_row ? strip.rows : 0;

  return (Coming){ (size_t) in + row_offset (pass->in, strip.y + i + pass->radius_y + rows) + lanes,
    (size_t) out + row_offset (pass->out, strip.y + i + 1) };
}

INLINE void
fetch_run (Coming coming, Index lane)
{
  UNROLL
  for (int i = 0; i < RUN_LANES; i += CACHE_LINE) {
    FETCH_FOR_LATER (coming.in + lane + i);
    FETCH_FOR_WRITING (coming.out + lane + i);
  }
}

INLINE void
fixed_line (const Pass *pass, Strip strip, global const ushort *line, constant uint *taps,
    global uchar *row, Coming coming)
{
  FOR_EACH_FIXED_RUN (lane, strip)
  {
    ushort16 sums[RUN_VECTORS];

    fetch_run (coming, lane);
    sum_fixed_run (pass, line + lane, taps, sums);
    UNROLL
    for (int i = 0; i < RUN_VECTORS; i += 2)
      store_high_bytes (row + lane + i * 16, sums[i], sums[i + 1]);
  }
}

/* How many input rows FIXED_ROWS lines need. */
INLINE int
count_summed_rows (const Pass *pass)
{
  return 2 * pass->radius_y + FIXED_ROWS;
}

/* A first-level cache holds about eight lines for each place in a page. Where the stride puts many
 * more of the summed rows at one place, as in frames 4096 wide, they push each other out. */
INLINE bool
rows_collide (const Pass *pass)
{
  return count_summed_rows (pass) * smaller (pass->in.stride & -pass->in.stride, PAGE) > 10 * PAGE;
}

/* Lane 0 of row @number in a ring that follows the FIXED_ROWS @lines, and holds the columns that
 * @strip reaches of the summed rows. The ring's rows lie an odd count of cache lines apart, and so
 * do not collide. */
INLINE global uchar *
find_in_ring (const Pass *pass, global ushort *lines, Strip strip, int lane_size, int number)
{
  const Strip reach = widen (pass, strip);
  const int first = reach.first * lane_size / CACHE_LINE * CACHE_LINE;
  const Index pitch = (((reach.end * lane_size - first) / CACHE_LINE + 1) | 1) * CACHE_LINE;
  global uchar *ring = (global uchar *) (lines + FIXED_ROWS * pass->pitch + strip.first);

  return ring + -(size_t) ring % CACHE_LINE + number % count_summed_rows (pass) * pitch - first;
}

INLINE void
copy_row (global const uchar *from, Strip reach, global uchar *to)
{
  /* Rows are padded to whole words. */
  const int last = (reach.end + 3) / 4 * 4 - CACHE_LINE;

  for (int next = reach.first; next < reach.end; next += CACHE_LINE)
    STORE (uint, 16, to + smaller (next, last), LOAD (uint, 16, from + smaller (next, last)));
}

OUT_OF_LINE void
filter_fixed_point (Pass pass, global const uchar *in, global uchar *out,
    constant FixedTable *table, Strip strip, global ushort *lines)
{
  const Strip reach = widen (&pass, strip);
  const uchar start = table->start;
  global const uchar *rows[MAX_FIXED_ROWS];
  int copied = 0;

  point_at_rows (&pass, in, strip, rows);
  for (int y = 0; y < strip.rows; y += FIXED_ROWS) {
    global const uchar *const *middle = rows + y + pass.radius_y;

    for (; rows_collide (&pass) && copied < y + count_summed_rows (&pass); copied++) {
      global uchar *copy = find_in_ring (&pass, lines, strip, sizeof (uchar), copied);

      copy_row (rows[copied], reach, copy);
      rows[copied] = copy;
    }
    for (int next = reach.first; next < reach.end; next += 32)
      fixed_columns (middle, smaller (next, reach.end - 32), table->taps, pass.radius_y, start,
          lines, pass.pitch);
    for (int i = 0; i < smaller (FIXED_ROWS, strip.rows - y); i++) {
      extend_fixed_line (&pass, strip, start, lines + i * pass.pitch);
      /* After a strip of one alpha, has_one_alpha() will probably read the whole next strip. */
      fixed_line (&pass, strip, lines + i * pass.pitch, table->taps + pass.radius_y + 1,
          out + row_offset (pass.out, strip.y + y + i),
          find_coming (&pass, in, out, strip, y + i, BY_ALPHA));
    }
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The fixed-point kernel, which is built for one conversion of bytes to bytes on a CPU. It has
 * twice the lanes of the kernel in floats, and transposes nothing. See fixed-job.h. */

#include "links.cl"
#include "shorts.cl"

#define MIDDLE ((short) 128)

typedef struct {
  global const uchar *in;
  global uchar *out;
  PictureLayout from;
  PictureLayout to;
  GstClvFixedJob job;
  global const int *table;
  global short *scratch;
} Work;

#define INPUT(work) PICTURE (IN, (work)->in, (work)->from)
#define OUTPUT(work) PICTURE (OUT, (work)->out, (work)->to)

/* All but @at are constants from the build options. */
typedef struct {
  GstClvFixedLink at;
  int from, to;
  int channels;
  bool is_mirrored;
  bool is_anchored; /* Taps down weigh their difference from the anchor, so flat stays exact. */
  int taps_down;    /* 0 if rows are copied. */
  int ring_rows;    /* 0 if both axes copy, so that the input is read where it lies. */
  int steps_across; /* 0 if columns are copied. */
  int lanes_per_output;
  int period;     /* 0 if the link has no interior. */
  int copied_tap; /* The tap of which the interior's even results are copies, or -1. */
} Link;

#define LINK(work, n) \
  ((Link){ (work)->job.links[n], n / 2, n % 2, LINK##n##_CHANNELS, LINK##n##_SHAPE })

/* Runs of @length from @start that cover all up to @end. The last overlaps the one before it. */
#define FOR_EACH_RUN_IN(x, start, end, length) \
  NO_UNROLL \
  for (long next = (start), stop = (end), x; x = SMALLER (next, stop - (length)), next < stop; \
       next += (length))

/* Where channel @c's line lies among the link's, which are @pitch apart. */
INLINE long
find_channel (Link link, int c, long pitch)
{
  return __builtin_popcount (link.channels & ((1 << c) - 1)) * pitch;
}

INLINE Shorts
to_line (Shorts bytes)
{
  return (bytes - MIDDLE) << (short) FRACTION_BITS;
}

/* The lines of input row @y, which is unpacked unless the ring has it. @held tells which row each
 * of the ring's places has. */
INLINE global const short *
find_row (const Work *work, Link link, int y, int *held)
{
  const uint place = (uint) y % LARGER (link.ring_rows, 1);
  global short *lines =
      work->scratch + link.at.ring + place * find_channel (link, 4, link.at.in_pitch);

  if (held[place] == y)
    return lines;
  held[place] = y;
  FOR_EACH_RUN_IN (x, link.at.left, link.at.right, RUN) {
    Shorts samples[4];

    read_bytes (INPUT (work), link.channels, x, y, samples);
    FOR_EACH_CHANNEL (c, link)
      SHORTS_AT (lines + find_channel (link, c, link.at.in_pitch) + x) = to_line (samples[c]);
  }
  return lines;
}

/* Asks the cache for a run of the input rows from @y on that the next output row will unpack, so
 * that memory works while the filter does. A cubic filter moves on by a quarter of its taps. */
INLINE void
fetch_rows (const Work *work, Link link, long x, int y)
{
  const Picture input = INPUT (work);

  FOR_EACH_CHANNEL (c, link) {
    const int step = sample_step (input, c), lines = step > 2 ? 2 : 1;

    UNROLL
    for (int i = 0; i < MOST_TAPS_DOWN; i++) {
      if (leads_units (input, link.channels, c) && i < lines * (link.taps_down / 4))
        FETCH_FOR_LATER (clv_unit_address (input, c, 0, y + i / lines) + x * step + i % lines * 64);
    }
  }
}

/* The lines of output row @y, before the filter across. */
INLINE global const short *
filter_down (const Work *work, Link link, int y, int *held)
{
  global const int *taps = work->table + link.at.down + 2 * link.taps_down * y;
  global short *filtered = work->scratch + link.at.filtered;
  global const short *rows[MOST_TAPS_DOWN];
  Shorts weights[MOST_TAPS_DOWN];

  if (!link.taps_down)
    return find_row (work, link, link.at.y + link.at.row_step * y, held);
  NO_UNROLL
  for (int k = 0; k < link.taps_down; k++) {
    rows[k] = find_row (work, link, taps[2 * k], held);
    weights[k] = AS (Shorts, (int16) taps[2 * k + 1]);
  }

  const int next_row = taps[2 * link.taps_down - 2] + 1;
  NO_UNROLL
  for (long column = link.at.left; column < link.at.right; column += RUN) {
    fetch_rows (work, link, column, next_row);
    FOR_EACH_CHANNEL (c, link) {
      const long x = find_channel (link, c, link.at.in_pitch) + column;
      const Shorts anchor = SHORTS_AT (rows[0] + x);
      Shorts sum = anchor;

      UNROLL
      for (int k = 0; k < MOST_TAPS_DOWN; k++) {
        if (k >= link.is_anchored && k < link.taps_down)
          sum += multiply (
              SHORTS_AT (rows[k] + x) - (link.is_anchored ? anchor : (Shorts) 0), weights[k]);
      }
      SHORTS_AT (filtered + x) = sum;
    }
  }
  return filtered;
}

/* Each channel's sums of the @block's lanes. */
INLINE void
sum_block (Link link, global const short *lines, global const short *block, int16 sums[4])
{
  const Gather gather = plan_gather (block);

  FOR_EACH_CHANNEL (c, link) {
    global const short *line = lines + find_channel (link, c, link.at.in_pitch);

    sums[c] = 0;
    UNROLL
    for (int step = 0; step < MOST_STEPS_ACROSS; step++) {
      if (step < link.steps_across)
        sums[c] += multiply_pairs (gather_inputs (line + 2 * link.lanes_per_output * step, gather),
            SHORTS_AT (block + (1 + step) * RUN));
    }
  }
}

INLINE int16
add_neighbours (int16 a, int16 b)
{
  return CLV_SHUFFLE (int, a, b, CLV_EVENS) + CLV_SHUFFLE (int, a, b, CLV_ODDS);
}

/* The table's block for the results from @x on. */
INLINE global const short *
find_block (const Work *work, Link link, long x)
{
  return (global const short *) (work->table + link.at.across) +
      x / GST_CLV_FIXED_BLOCK * link.lanes_per_output * (1 + link.steps_across) * RUN;
}

/* Makes the block of results from @x on. */
INLINE void
filter_block (const Work *work, Link link, global const short *lines, long x)
{
  const int lanes = link.lanes_per_output;
  global const short *block = find_block (work, link, x);
  global short *result = work->scratch + link.at.result;
  int16 sums[4][4];

  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i < lanes)
      sum_block (link, lines, block + i * (1 + link.steps_across) * RUN, sums[i]);
  }
  FOR_EACH_CHANNEL (c, link) {
    int16 sum = lanes == 1 ? sums[0][c] : add_neighbours (sums[0][c], sums[1][c]);

    if (lanes == 4)
      sum = add_neighbours (sum, add_neighbours (sums[2][c], sums[3][c]));
    /* Rounding down loses under a line's unit, and nothing where the picture is flat. */
    STORE (short, 16, result + find_channel (link, c, link.at.out_pitch) + x,
        narrow (sum >> GST_CLV_FIXED_ACROSS_BITS));
  }
}

/* The results of two neighbouring places of the period, in turns. The first's taps are from
 * @inputs on. */
INLINE Shorts
zip_results (Link link, global const short *inputs, const int16 sums[2])
{
#define IN_TURNS(i) ((i) + (i) % 2 * RUN)
  const Shorts evens = link.copied_tap >= 0 ? SHORTS_AT (inputs + link.copied_tap)
                                            : AS (Shorts, sums[0] >> GST_CLV_FIXED_ACROSS_BITS);

  return SHUFFLE (evens, AS (Shorts, sums[1] << (16 - GST_CLV_FIXED_ACROSS_BITS)), IN_TURNS);
#undef IN_TURNS
}

/* Makes the interior's results, as filter_block() would. Those at one place of the period have
 * their pairs of taps side by side in the line. */
INLINE void
filter_interior (const Work *work, Link link, global const short *lines)
{
  global const short *block = find_block (work, link, link.at.interior[0]);
  Shorts weights[4][MOST_STEPS_ACROSS];
  global const short *starts[4];

  UNROLL
  for (int place = 0; place < 4; place++) {
    starts[place] = lines + block[2 * place] - link.at.interior[0] * 2 / link.period;
    UNROLL
    for (int step = 0; step < MOST_STEPS_ACROSS; step++) {
      if (step < link.steps_across)
        weights[place][step] =
            AS (Shorts, (int16) (((global const int *) (block + (1 + step) * RUN))[place]));
    }
  }
  FOR_EACH_RUN_IN (x, link.at.interior[0], link.at.interior[1], GST_CLV_FIXED_BLOCK * link.period) {
    FOR_EACH_CHANNEL (c, link) {
      const long column = find_channel (link, c, link.at.in_pitch) + (ulong) x * 2 / link.period;
      global short *result =
          work->scratch + link.at.result + find_channel (link, c, link.at.out_pitch) + x;
      int16 sums[4] = { 0 };

      UNROLL
      for (int i = 0; i < 4 * MOST_STEPS_ACROSS; i++) {
        const int place = i % 4, step = i / 4;

        if (place < link.period && step < link.steps_across)
          sums[place] +=
              multiply_pairs (SHORTS_AT (starts[place] + column + 2 * step), weights[place][step]);
      }
      if (link.period == 1) {
        STORE (short, 16, result, narrow (sums[0] >> GST_CLV_FIXED_ACROSS_BITS));
      } else if (link.period == 2) {
        SHORTS_AT (result) = zip_results (link, starts[0] + column, sums);
      } else {
        const int16 first = AS (int16, zip_results (link, starts[0] + column, sums));
        const int16 second = AS (int16, zip_results (link, starts[2] + column, sums + 2));

        SHORTS_AT (result) = AS (Shorts, CLV_SHUFFLE (int, first, second, CLV_ZIP_LOW));
        SHORTS_AT (result + RUN) = AS (Shorts, CLV_SHUFFLE (int, first, second, CLV_ZIP_HIGH));
      }
    }
  }
}

INLINE void
filter_across (const Work *work, Link link, global const short *lines)
{
  if (link.period)
    filter_interior (work, link, lines);
  NO_UNROLL
  for (long x = 0, end = work->to.at[link.to].width;; x += GST_CLV_FIXED_BLOCK) {
    x = link.period && x == link.at.interior[0] ? link.at.interior[1] : x;
    if (x >= end)
      break;
    filter_block (work, link, lines, x);
  }
}

/* Gets the link's output row @y ready for fetch(). Returns its lines, if it has any. */
INLINE global const short *
resample_row (const Work *work, Link link, int y, int *held)
{
  if (!link.ring_rows)
    return 0;

  global const short *lines = filter_down (work, link, y, held);
  if (!link.steps_across)
    return lines;
  filter_across (work, link, lines);
  return work->scratch + link.at.result;
}

/* Fills @values, in a line's units, and the rounded but unclipped @bytes for the link's channels,
 * at the run of outputs from (@x, @y) on. */
INLINE void
fetch (const Work *work, Link link, global const short *lines, long x, int y, Shorts values[4],
    Shorts bytes[4])
{
  const long column = link.at.x + (link.is_mirrored ? 1 - RUN - x : x);
  const long pitch = link.steps_across ? link.at.out_pitch : link.at.in_pitch;

  if (!link.ring_rows)
    read_bytes (INPUT (work), link.channels, column, link.at.y + link.at.row_step * y, bytes);
  FOR_EACH_CHANNEL (c, link) {
    Shorts run =
        link.ring_rows ? SHORTS_AT (lines + find_channel (link, c, pitch) + column) : bytes[c];

    run = link.is_mirrored ? SHUFFLE (run, run, BACKWARDS) : run;
    values[c] = link.ring_rows ? run : to_line (run);
    bytes[c] = link.ring_rows ? multiply (run, (short) (0x8000 >> FRACTION_BITS)) + MIDDLE : run;
  }
}

/* Fills @results for the components of the output's @grid, at the run from (@x, @y) on. */
INLINE void
mix_run (
    const Work *work, global const short *const lines[], int grid, long x, int y, Shorts results[4])
{
  /* For each target, the inputs' gains, and then a bias in a line's units with a half for rounding.
   * All are divided by 2^GAIN_SHIFT, so that gains are under 1. */
  const short mixes[4][5] = { { MIX0 }, { MIX1 }, { MIX2 }, { MIX3 } };
  Shorts values[4] = { 0 }, bytes[4] = { 0 };

#define FETCH(n) \
  if (LINK##n##_CHANNELS && n % 2 == grid) \
    fetch (work, LINK (work, n), lines[n], x, y, values, bytes);
  FOR_EACH_LINK (FETCH)
#undef FETCH
  UNROLL
  for (int target = 0; target < 4; target++) {
    Shorts sum = mixes[target][4];

    UNROLL
    for (int c = 0; c < 4; c++) {
      if (mixes[target][c])
        sum += multiply (values[c], mixes[target][c]);
    }
    results[target] = target >= OUT_COMPONENTS ? (Shorts) 255
        : KEEPS >> target & 1                  ? bytes[target]
                                               : sum >> (short) (FRACTION_BITS - GAIN_SHIFT);
  }
}

/* Makes the rows of a @band. Each ring has @held of its own. A format such as YUY2 has a loop for
 * its pairs, and the loops that do not suit the format end at 0. */
INLINE void
make_band (const Work *work, int band, int held[][MOST_RING_ROWS])
{
  const Picture output = OUTPUT (work);
  global const short *lines[GST_CLV_SCALE_LINKS];
  Shorts results[4];

#define RESAMPLE(n) \
  if (LINK##n##_CHANNELS && n % 2 == grid) \
    lines[n] = resample_row (work, LINK (work, n), y, held[SHARES_RING && n == 0 ? 1 : n]);
  if (OUT_X_SHIFT) {
    const int grid = 1, y = band;

    FOR_EACH_LINK (RESAMPLE)
    FOR_EACH_RUN_IN (x, 0, clv_has_pairs (output) ? 0 : work->to.at[1].width, RUN) {
      mix_run (work, lines, 1, x, y, results);
      write_bytes (output, CLV_CHROMA, x, y, results);
    }
  }
  NO_UNROLL
  for (int y = band << OUT_Y_SHIFT; y < SMALLER ((band + 1) << OUT_Y_SHIFT, output.size.y); y++) {
    const int grid = 0;

    FOR_EACH_LINK (RESAMPLE)
    FOR_EACH_RUN_IN (x, 0, clv_has_pairs (output) ? output.size.x : 0, 2 * RUN) {
      Shorts chroma[4];

      mix_run (work, lines, 1, x / 2, y, chroma);
      mix_run (work, lines, 0, x, y, results);
      write_pairs (output, x, y, results[0], SHUFFLE (chroma[1], chroma[2], ZIP_LOW));
      mix_run (work, lines, 0, x + RUN, y, results);
      write_pairs (output, x + RUN, y, results[0], SHUFFLE (chroma[1], chroma[2], ZIP_HIGH));
    }
    FOR_EACH_RUN_IN (x, 0, clv_has_pairs (output) ? 0 : output.size.x, RUN) {
      mix_run (work, lines, 0, x, y, results);
      write_bytes (output, clv_grid_components (output, 0), x, y, results);
    }
  }
#undef RESAMPLE
}

/* This function is out of line because PoCL compiles a kernel's own body three times. */
OUT_OF_LINE void
claim_bands (const Work *given, volatile global uint *claimed, uint n_workers)
{
  /* No store can reach this copy, so it stays in registers. */
  const Work work = *given;
  const int n_bands = work.job.n_bands, per_claim = work.job.bands_per_claim;
  int held[GST_CLV_SCALE_LINKS][MOST_RING_ROWS], first;

  for (int i = 0; i < GST_CLV_SCALE_LINKS * MOST_RING_ROWS; i++)
    held[i / MOST_RING_ROWS][i % MOST_RING_ROWS] = -1;
  while ((first = claim_work (claimed, n_bands, per_claim, n_workers)) < n_bands) {
    NO_UNROLL
    for (int band = first; band < SMALLER (first + per_claim, n_bands); band++)
      make_band (&work, band, held);
  }
}

kernel __attribute__ ((reqd_work_group_size (1, 1, 1))) void
scale (global const uchar *in, PictureLayout from, global uchar *out, PictureLayout to,
    global const int *table, GstClvFixedJob job, global short *scratch,
    volatile global uint *claimed)
{
  const Work work = { in, out, from, to, job, table,
    scratch + get_group_id (0) * job.scratch_size };

  claim_bands (&work, claimed, get_num_groups (0));
}

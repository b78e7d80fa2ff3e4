/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decimation in the CPU shape: two jobs, between which a band's lines wait in global memory. */

#include "convolve-cpu-floats.cl"
#include "convolve-decimation.cl"

/* Each has three sums. */
#define DECIMATED_VECTORS (RUN / 2)
/* Three lines of this width stay in the first-level cache while their rows are made. */
#define INTERPOLATED_LANES 2048
/* The odd cache line keeps them from pushing each other out. */
#define BATCH_PITCH (INTERPOLATED_LANES + 16)

/* A line's own rows, and their shares in the three lines. */
typedef struct {
  int count;
  int y[MAX_DECIMATION];
  float3 shares[MAX_DECIMATION];
  float3 fill_shares;
} OwnRows;

/* Beyond the picture's edge, rows repeat or are the fill, and need not be read each time. */
INLINE void
list_own_rows (const Pass *pass, int first, OwnRows *rows)
{
  const float inverse = 1.0f / pass->decimation;

  rows->count = 0;
  rows->fill_shares = 0.0f;
  NO_UNROLL
  for (int phase = 0; phase < pass->decimation; phase++) {
    const int y = apply_border (first + phase, pass->in.height, pass->border);
    const float3 shares = spline (inverse, phase) * inverse;

    if (y < 0) {
      rows->fill_shares += shares;
    } else if (rows->count > 0 && rows->y[rows->count - 1] == y) {
      rows->shares[rows->count - 1] += shares;
    } else {
      rows->y[rows->count] = y;
      rows->shares[rows->count++] = shares;
    }
  }
}

/* Adds @rows to the two lines that are begun, for @vectors from @lane. That completes the first,
 * which goes to @done, and begins another. @vectors and @whole are constants. */
INLINE void
add_own_rows (const Pass *pass, global const uchar *in, const OwnRows *rows, int lane, int vectors,
    bool whole, global float *done, global float *begun)
{
  const Lanes fill = fill_lanes (pass);
  global const uchar *run = whole ? in + (size_t) first_sample (lane) * SAMPLE_STEP : in;
  const Columns last = whole ? inside_columns (0) : border_columns (pass, lane);
  Lanes above[DECIMATED_VECTORS], own[DECIMATED_VECTORS], below[DECIMATED_VECTORS];

  begun += lane;
  UNROLL
  for (int i = 0; i < vectors; i++) {
    above[i] = LINE_VECTOR (begun + i * WIDTH) + rows->fill_shares.x * fill;
    own[i] = LINE_VECTOR (begun + pass->pitch + i * WIDTH) + rows->fill_shares.y * fill;
    below[i] = rows->fill_shares.z * fill;
  }
  NO_UNROLL
  for (int j = 0; j < rows->count; j++) {
    const int y = rows->y[j];

    FETCH_FOR_LATER (run + row_offset (pass->in, y + pass->decimation));
    UNROLL
    for (int i = 0; i < vectors; i++) {
      const Columns columns = whole ? inside_columns (i * WIDTH) : last;
      const Lanes lanes = load_lanes (pass, run, y, &columns, whole);

      above[i] += rows->shares[j].x * lanes;
      own[i] += rows->shares[j].y * lanes;
      below[i] += rows->shares[j].z * lanes;
    }
  }
  UNROLL
  for (int i = 0; i < vectors; i++) {
    LINE_VECTOR (done + lane + i * WIDTH) = above[i];
    LINE_VECTOR (begun + i * WIDTH) = own[i];
    LINE_VECTOR (begun + pass->pitch + i * WIDTH) = below[i];
  }
}

/* Makes the band's @lines from number @first up to @end, and filters along them. */
OUT_OF_LINE void
decimate (Pass pass, global const uchar *in, constant float *taps, Band band, int first, int end,
    global float *scratch, global float *lines)
{
  const int run = DECIMATED_VECTORS * WIDTH, lanes = row_lanes (&pass);
  global float *done = scratch + pass.halo, *begun = scratch + pass.pitch;

  /* A line is done once the next one's rows are in, so the first two turns only begin lines. */
  for (int line = first - 2; line < end; line++) {
    OwnRows rows;
    int lane = 0;

    list_own_rows (&pass, find_first_row (&pass, band, line + 1), &rows);
    for (; lane + run <= lanes; lane += run)
      add_own_rows (&pass, in, &rows, lane, DECIMATED_VECTORS, true, done, begun);
    for (; lane < lanes; lane += WIDTH)
      add_own_rows (&pass, in, &rows, lane, 1, false, done, begun);
    if (line < first)
      continue;

    NO_UNROLL
    for (int i = 0; i < 2 * pass.radius_x; i++)
      copy_halo_pixel (&pass, done, i);
    for (lane = 0; lane < lanes; lane += RUN * WIDTH) {
      global Register *target = (global Register *) (lines + (size_t) line * pass.pitch + lane);
      Register sums[REGISTERS];

      filter_run (done + lane, PIXEL_LANES, taps + pass.taps_x, pass.radius_x, true, false, sums);
      UNROLL
      for (int i = 0; i < REGISTERS; i++)
        target[i] = sums[i];
    }
  }
}

/* Filters @width lanes across @lines, into the BATCH_LINES of @batch. */
INLINE void
filter_across (const Pass *pass, constant float *taps, global const float *lines, int width,
    global float *batch)
{
  const int count = count_decimated_taps (pass);

  for (int lane = 0; lane < width; lane += REGISTER_WIDTH) {
    Register sums[BATCH_LINES] = { 0 };

#define READ(j) const Register line = LOAD_REGISTER (lines + (size_t) (j) *pass->pitch + lane, 0)
#define ADD(i, k) sums[i] += taps[k] * line
    SLIDE (BATCH_LINES, count, READ, ADD)
#undef READ
#undef ADD
    UNROLL
    for (int i = 0; i < BATCH_LINES; i++)
      *(global Register *) (batch + i * BATCH_PITCH + lane) = sums[i];
  }
}

/* A row's alpha lies between those of its lines. */
INLINE bool
is_faint (const Pass *pass, global float *batch, int width)
{
  const int whole = width / WIDTH * WIDTH;
  LaneMask faint = 0;
  bool tail_is_faint = false;

  NO_UNROLL
  for (int i = 0; i < BATCH_LINES; i++, batch += BATCH_PITCH) {
    NO_UNROLL
    for (int lane = 0; lane < whole; lane += WIDTH)
      faint |= LINE_VECTOR (batch + lane) < pass->least_alpha;
    NO_UNROLL
    for (int lane = whole + (PAIRED ? 1 : ALPHA_CHANNEL); lane < width; lane += PIXEL_LANES)
      tail_is_faint |= batch[lane] < pass->least_alpha;
  }
  return tail_is_faint || any (faint & IS_WEIGHT_LANE);
}

/* Row @y of @strip, from the three lines that start at @above. */
INLINE void
interpolate_row (const Pass *pass, global const uchar *in, global uchar *out, Strip strip, int y,
    float3 shares, global float *above)
{
#define SUM(lane) \
  (shares.x * LINE_VECTOR (above + (lane)) + \
      shares.y * LINE_VECTOR (above + BATCH_PITCH + (lane)) + \
      shares.z * LINE_VECTOR (above + 2 * BATCH_PITCH + (lane)))
  const int run = DECIMATED_VECTORS * WIDTH;
  int lane = strip.first;

  for (; pass->is_plain && lane + run <= strip.end; lane += run, above += run) {
    global uchar *run_out = out + (size_t) first_sample (lane) * SAMPLE_STEP;

    FETCH_FOR_WRITING (run_out + row_offset (pass->out, y + 2));
    UNROLL
    for (int i = 0; i < run; i += WIDTH)
      store_result (pass, 0, run_out, y, i, SUM (i), true, true);
  }
  for (; lane < strip.end; lane += RUN * WIDTH, above += RUN * WIDTH) {
    Lanes sums[RUN];

    NO_UNROLL
    for (int i = 0; i < RUN; i++)
      sums[i] = SUM (i * WIDTH);
    store_run (pass, in, out, y, lane, strip.end, sums);
  }
#undef SUM
}

/* Makes the rows of the band's batch number @number from its @lines, or marks them. */
OUT_OF_LINE void
interpolate (Pass pass, global const uchar *in, global uchar *out, constant float *taps, Band band,
    int number, global const float *lines, global float *batch, global uint *marks)
{
  const int2 rows = find_batch_rows (&pass, band, number);
  const float inverse = 1.0f / pass.decimation;

  lines += (size_t) number * INTERPOLATED_LINES * pass.pitch;
  for (Strip strip = { 0 }; strip.first < row_lanes (&pass); strip.first = strip.end) {
    strip.end = smaller (strip.first + INTERPOLATED_LANES, row_lanes (&pass));
    filter_across (
        &pass, taps + pass.decimated_taps, lines + strip.first, strip.end - strip.first, batch);
    if (BY_ALPHA && is_faint (&pass, batch, strip.end - strip.first)) {
      mark_rows (&pass, rows, marks);
      return;
    }
    for (int i = 0; i < rows.y - rows.x; i++)
      interpolate_row (&pass, in, out, strip, rows.x + i, spline (inverse, i % pass.decimation),
          batch + i / pass.decimation * BATCH_PITCH);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decimation in the CPU shape: two jobs, between which a band's lines wait in global memory. */

#include "convolve-cpu-floats.cl"
#include "convolve-decimation.cl"

/* The vectors that are decimated at once. Each needs three sums. */
#define DECIMATED_VECTORS (RUN / 2)
/* Three lines of this width stay in the first-level cache while their rows are made. */
#define INTERPOLATED_LANES 2048
/* The extra cache line keeps a batch's lines from evicting each other. */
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

#define FOR_EACH_VECTOR(i, whole) \
  UNROLL \
  for (int i = 0; i < DECIMATED_VECTORS; i++) \
    if (i == 0 || (whole))

/* Adds @rows to the two lines in @begun. The first is then complete and goes to @done, and a new
 * line begins. Takes DECIMATED_VECTORS vectors from @lane if @whole, a constant, and else one. */
INLINE void
add_own_rows (const Pass *pass, global const uchar *in, const OwnRows *rows, int lane, bool whole,
    global float *done, global float *begun)
{
  const Lanes fill = fill_lanes (pass);
  global const uchar *run = whole ? in + (size_t) first_sample (lane) * SAMPLE_STEP : in;
  const Columns last = whole ? inside_columns (0) : border_columns (pass, lane);
  Lanes above[DECIMATED_VECTORS], own[DECIMATED_VECTORS], below[DECIMATED_VECTORS];

  begun += lane;
  FOR_EACH_VECTOR (i, whole)
  {
    above[i] = LINE_VECTOR (begun + i * WIDTH) + rows->fill_shares.x * fill;
    own[i] = LINE_VECTOR (begun + pass->pitch + i * WIDTH) + rows->fill_shares.y * fill;
    below[i] = rows->fill_shares.z * fill;
  }
  NO_UNROLL
  for (int j = 0; j < rows->count; j++) {
    const int y = rows->y[j];

    FETCH_FOR_LATER (run + row_offset (pass->in, y + pass->decimation));
    FOR_EACH_VECTOR (i, whole)
    {
      const Columns columns = whole ? inside_columns (i * WIDTH) : last;
      const Lanes lanes = load_lanes (pass, run, y, &columns, whole);

      above[i] += rows->shares[j].x * lanes;
      own[i] += rows->shares[j].y * lanes;
      below[i] += rows->shares[j].z * lanes;
    }
  }
  FOR_EACH_VECTOR (i, whole)
  {
    LINE_VECTOR (done + lane + i * WIDTH) = above[i];
    LINE_VECTOR (begun + i * WIDTH) = own[i];
    LINE_VECTOR (begun + pass->pitch + i * WIDTH) = below[i];
  }
}

/* As filter_run(), with the longest combs that there are registers for: most of the time goes here,
 * to loads that straddle two cache lines. @taps points at the middle tap. */
INLINE void
filter_along (
    global const float *middle, constant float *taps, int radius, Register sums[REGISTERS])
{
  const bool has_combs = REGISTER_WIDTH % PIXEL_LANES == 0;
  const int gap = has_combs ? REGISTER_WIDTH / PIXEL_LANES : 1;

  UNROLL
  for (int i = 0; i < REGISTERS; i++)
    sums[i] = taps[0] * LOAD_REGISTER (middle, i);
  NO_UNROLL
  for (Index phase = 1; phase <= gap; phase++) {
    Index k = phase;

    NO_UNROLL
    for (; has_combs && REGISTER_WIDTH == 16 && k + 3 * gap <= radius; k += 4 * gap)
      add_comb (middle, PIXEL_LANES, taps, k, 4, true, sums);
    NO_UNROLL
    for (; has_combs && k + gap <= radius; k += 2 * gap)
      add_comb (middle, PIXEL_LANES, taps, k, 2, true, sums);
    NO_UNROLL
    for (; k <= radius; k += gap)
      add_comb (middle, PIXEL_LANES, taps, k, 1, true, sums);
  }
}

/* Wholly beyond the picture's edge, lines repeat if their rows do. */
INLINE bool
repeats_line_above (const Pass *pass, Band band, int line)
{
  return (pass->border == BORDER_REPLICATE || pass->border == BORDER_ZERO) &&
      (find_first_row (pass, band, line + 2) <= 0 ||
          find_first_row (pass, band, line - 2) >= pass->in.height);
}

/* Makes the band's @lines from number @first up to @end, and filters along them. */
OUT_OF_LINE void
decimate (Pass pass, global const uchar *in, constant float *taps, Band band, int first, int end,
    global float *scratch, global float *lines)
{
  const int run = DECIMATED_VECTORS * WIDTH, lanes = row_lanes (&pass);
  const bool reaches_edge =
      pass.core.left < pass.radius_x || pass.core.right + pass.radius_x > pass.in.width;
  global float *done = scratch + pass.halo, *begun = scratch + pass.pitch;

  /* A line is done once the next one's rows are in, so the first two turns only begin lines. */
  for (int line = first - 2; line < end; line++) {
    OwnRows rows;
    int lane = 0;

    list_own_rows (&pass, find_first_row (&pass, band, line + 1), &rows);
    for (; lane + run <= lanes; lane += run)
      add_own_rows (&pass, in, &rows, lane, true, done, begun);
    for (; lane < lanes; lane += WIDTH)
      add_own_rows (&pass, in, &rows, lane, false, done, begun);
    if (line < first)
      continue;

    global float *filtered = lines + (size_t) line * pass.pitch;
    if (line > first && repeats_line_above (&pass, band, line)) {
      for (lane = 0; lane < lanes; lane += WIDTH)
        LINE_VECTOR (filtered + lane) = LINE_VECTOR (filtered - pass.pitch + lane);
      continue;
    }
    NO_UNROLL
    for (int i = 0; reaches_edge && i < 2 * pass.radius_x; i++)
      copy_halo_pixel (&pass, done, i);
    for (lane = pass.core.left * PIXEL_LANES; lane < pass.core.right * PIXEL_LANES;
         lane += RUN * WIDTH) {
      Register sums[REGISTERS];

      filter_along (done + lane, taps + pass.taps_x + pass.radius_x, pass.radius_x, sums);
      UNROLL
      for (int i = 0; i < REGISTERS; i++)
        ((global Register *) (filtered + lane))[i] = sums[i];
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

#define READ(j) \
  global const float *place = lines + (size_t) (j) *pass->pitch + lane; \
  const Register line = LOAD_REGISTER (place, 0); \
  FETCH_FOR_LATER (place + 4 * REGISTER_WIDTH)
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

  for (; pass->only_filters && lane + run <= strip.end; lane += run, above += run) {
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

/* Makes the rows of batch @number from the band's @lines, or marks them for the direct sums. */
OUT_OF_LINE void
interpolate (Pass pass, global const uchar *in, global uchar *out, constant float *taps, Band band,
    int number, global const float *lines, global float *batch, global uint *marks)
{
  const int2 rows = find_batch_rows (&pass, band, number);
  const int end = pass.core.right * PIXEL_LANES;
  const float inverse = 1.0f / pass.decimation;

  lines += (size_t) number * INTERPOLATED_LINES * pass.pitch;
  for (Strip strip = { .first = pass.core.left * PIXEL_LANES }; strip.first < end;
       strip.first = strip.end) {
    strip.end = smaller (strip.first + INTERPOLATED_LANES, end);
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape's general way through a strip: its columns are summed into lines of floats, and
 * each line into its row.
 *
 * A short filter sums a few rows at a time straight from the input. That converts each sample many
 * times, so a long one first converts a few columns into a tile, one column after the other. */

#include "convolve-columns.cl"
#include "convolve-cpu-box.cl"
#include "convolve-cpu-runs.cl"

/* At this radius, summing from the input and from a tile take the same time. */
#define SHORT_RADIUS (BY_ALPHA && SAMPLE == SAMPLE_U8 ? 4 : 12)

INLINE bool
is_short (const Pass *pass)
{
  return pass->radius_y <= SHORT_RADIUS;
}

/* Makes the whole vectors from lane @first up to @end of ROWS lines. None of the @rows is the
 * fill. */
OUT_OF_LINE void
make_short_lines (Pass pass, global const uchar *in, constant float *taps, const int *rows,
    int first, int end, global float *lines)
{
  const int count = 2 * pass.radius_y + 1;

  for (int lane = first; lane < end; lane += WIDTH) {
    const Columns columns = inside_columns (lane);
    Lanes sums[ROWS];

    clear (sums, ROWS);
    add_columns (&pass, in, &columns, true, LISTED, rows, taps, count, sums);
    UNROLL
    for (int i = 0; i < ROWS; i++)
      LINE_VECTOR (lines + (size_t) i * pass.pitch + lane) = sums[i];
  }
}

#define TILE_COLUMNS (TILE_VECTORS * REGISTERS_PER_VECTOR)
#define READ_AHEAD 256

/* The columns of @tile have @count registers each. */
INLINE void
put_in_tile (global Register *tile, Index count, int vector, Lanes lanes)
{
  UNROLL
  for (int i = 0; i < REGISTERS_PER_VECTOR; i++)
    tile[(vector * REGISTERS_PER_VECTOR + i) * count] = REGISTER_OF (lanes, i);
}

INLINE void
load_whole_tile (const Pass *pass, global const uchar *in, const int *rows, int count, Index ahead,
    global Register *tile)
{
  for (Index j = 0; j < count; j++) {
    const int y = rows[j];

    if (y < 0) {
      for (int v = 0; v < TILE_VECTORS; v++)
        put_in_tile (tile + j, count, v, fill_lanes (pass));
      continue;
    }
    for (int i = 0; i < TILE_VECTORS * SAMPLES * SAMPLE_STEP; i += CACHE_LINE)
      FETCH_FOR_LATER (in + row_offset (pass->in, y) + i + ahead);
    UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
      const Columns columns = inside_columns (v * WIDTH);
      put_in_tile (tile + j, count, v, load_lanes (pass, in, y, &columns, true));
    }
  }
}

INLINE void
load_last_tile (const Pass *pass, global const uchar *in, const int *rows, int count, int lane,
    global Register *tile)
{
  for (int v = 0; v < TILE_VECTORS && lane + v * WIDTH < row_lanes (pass); v++) {
    const Columns columns = border_columns (pass, lane + v * WIDTH);

    for (int j = 0; j < count; j++)
      put_in_tile (tile + j, count, v, load_lanes_or_fill (pass, in, rows[j], &columns, false));
  }
}

/* Converts the columns from @lane of @count @rows, and fetches the bytes @ahead of them. */
OUT_OF_LINE void
load_tile (Pass pass, global const uchar *in, const int *rows, int count, int lane, Index ahead,
    global Register *tile)
{
  if (is_inside (&pass, lane + (TILE_VECTORS - 1) * WIDTH))
    load_whole_tile (
        &pass, in + (size_t) first_sample (lane) * SAMPLE_STEP, rows, count, ahead, tile);
  else
    load_last_tile (&pass, in, rows, count, lane, tile);
}

/* Sums the columns that @strip reaches. For a short filter, @strip has at most ROWS rows. */
OUT_OF_LINE void
make_lines (Pass pass, global const uchar *in, constant float *taps, Strip strip,
    global Register *tile, global float *lines)
{
  const int count = 2 * pass.radius_y + (strip.rows + REGISTERS - 1) / REGISTERS * REGISTERS;
  const Strip reach = widen (&pass, strip);
  int rows[2 * MAX_RADIUS + TASK_ROWS];
  int lane = reach.first;

  list_rows (&pass, strip.y - pass.radius_y, count, rows);
  if (is_short (&pass) && rows[0] >= 0 && rows[2 * pass.radius_y + ROWS - 1] >= 0) {
    lane = smaller (reach.end, whole_lanes (&pass));
    make_short_lines (pass, in, taps, rows, reach.first, lane, lines);
  }
  for (; lane < reach.end; lane += TILE_VECTORS * WIDTH) {
    load_tile (pass, in, rows, count, lane, READ_AHEAD, tile);
    for (int c = 0; c < TILE_COLUMNS && lane + c * REGISTER_WIDTH < reach.end; c++) {
      global float *line = lines + lane + c * REGISTER_WIDTH;

      for (Index row = 0; row < strip.rows; row += REGISTERS) {
        Register sums[REGISTERS];

        filter_run ((global const float *) (tile + c * count + pass.radius_y + row), REGISTER_WIDTH,
            taps, pass.radius_y, pass.is_symmetric, SUMS_IN_PARTS, sums);
        UNROLL
        for (int i = 0; i < REGISTERS; i++, line += pass.pitch)
          *(global Register *) line = sums[i];
      }
    }
  }
}

/* Stores the vectors of a run from @lane that start before @end. */
OUT_OF_LINE void
store_run (const Pass *restrict pass, global const uchar *in, global uchar *out, int y, int lane,
    int end, const Lanes sums[RUN])
{
  NO_UNROLL
  for (int i = 0; i < RUN && lane + i * WIDTH < end; i++)
    store_any_result (pass, in, out, y, lane + i * WIDTH, sums[i]);
}

/* @line points at its row's first lane, and @box_sums at the start of two spare lines. */
OUT_OF_LINE void
finish_line (Pass pass, global const uchar *in, global uchar *out, constant float *taps,
    Strip strip, int y, global float *line, global float *box_sums)
{
  global float *runs = box_sums, *long_runs = box_sums + pass.pitch;

  FOR_EACH_HALO_PIXEL (i, &pass, strip)
  {
    copy_halo_pixel (&pass, line, i);
  }
  if (pass.is_box_x) {
    for (int i = 0; i <= box_run_lanes (&pass, BOX_RUN); i += RUN * WIDTH)
      sum_box_runs (line - pass.halo + i, 1, runs + i);
    for (int i = 0; i <= box_run_lanes (&pass, BOX_RUN * BOX_RUN); i += RUN * WIDTH)
      sum_box_runs (runs + i, BOX_RUN, long_runs + i);
  }

  const bool is_simple =
      pass.only_filters && !pass.is_box_x && (!SUMS_IN_PARTS || 2 * pass.radius_x <= PART_TAPS);
  int lane = strip.first;
  for (; is_simple && lane + RUN * WIDTH <= strip.end; lane += RUN * WIDTH) {
    global uchar *run_out = out + (size_t) first_sample (lane) * SAMPLE_STEP;
    Lanes sums[RUN];

    FETCH_FOR_WRITING (run_out + row_offset (pass.out, y + 1));
    filter_line (&pass, taps, line + lane, false, sums);
    UNROLL
    for (int i = 0; i < RUN; i++)
      store_result (&pass, 0, run_out, y, i * WIDTH, sums[i], true, true);
  }
  for (; lane < strip.end; lane += RUN * WIDTH) {
    Lanes sums[RUN], stored[RUN];

    if (pass.is_box_x)
      box_line (
          &pass, taps, line + lane, runs + pass.halo + lane, long_runs + pass.halo + lane, sums);
    else
      filter_line (&pass, taps, line + lane, SUMS_IN_PARTS, sums);
    UNROLL
    for (int i = 0; i < RUN; i++)
      stored[i] = sums[i];
    store_run (&pass, in, out, y, lane, strip.end, stored);
  }
}

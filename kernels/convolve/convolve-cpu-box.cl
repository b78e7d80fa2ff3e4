/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Large boxes in the CPU shape. Along a line, they add up sums of BOX_RUN and BOX_RUN² pixels. */

#include "convolve-box.cl"
#include "convolve-strip.cl"

#define BOX_RUN 8

OUT_OF_LINE void
make_block (Pass pass, global const uchar *in, int number, global float *blocks)
{
  global float *line = blocks + (size_t) number * pass.pitch + pass.halo;
  int rows[BOX_ROWS];

  list_rows (&pass, number * BOX_ROWS - pass.radius_y, BOX_ROWS, rows);
  for (int lane = 0; lane < row_lanes (&pass); lane += WIDTH)
    LINE_VECTOR (line + lane) = sum_block (&pass, in, rows, lane);
}

/* Makes the BOX_ROWS lines from row @y, which is a multiple of BOX_ROWS. */
OUT_OF_LINE void
make_box_lines (Pass pass, global const uchar *in, constant float *taps, int y,
    global const float *blocks, global float *lines)
{
  int rows[2 * MAX_RADIUS + BOX_ROWS];
  int lane = 0;

  list_rows (&pass, y - pass.radius_y, 2 * pass.radius_y + BOX_ROWS, rows);
  blocks += (size_t) (y / BOX_ROWS) * pass.pitch;
  for (; lane < whole_lanes (&pass); lane += WIDTH) {
    const Columns columns = inside_columns (lane);
    box_columns (&pass, in, &columns, true, rows, taps, blocks + lane, lines + lane);
  }
  if (lane < row_lanes (&pass)) {
    const Columns columns = border_columns (&pass, lane);
    box_columns (&pass, in, &columns, false, rows, taps, blocks + lane, lines + lane);
  }
}

/* The functions below make RUN neighbouring vectors of a line at once. */

INLINE void
add_pixels (global const float *first, int spacing, int count, Lanes sums[RUN])
{
  for (Index k = 0; k < count; k++) {
    UNROLL
    for (int i = 0; i < RUN; i++)
      sums[i] += LOAD_LINE (first + k * spacing * PIXEL_LANES + i * WIDTH);
  }
}

/* How many lanes of a line the sums of @span pixels are needed for. */
INLINE int
box_run_lanes (const Pass *pass, int span)
{
  return pass->halo + (pass->in.width + pass->radius_x - span) * PIXEL_LANES;
}

INLINE void
sum_box_runs (global const float *from, int spacing, global float *to)
{
  Lanes sums[RUN];

  clear (sums, RUN);
  add_pixels (from, spacing, BOX_RUN, sums);
  UNROLL
  for (int i = 0; i < RUN; i++)
    LINE_VECTOR (to + i * WIDTH) = sums[i];
}

/* @line, @runs and @long_runs point at the first output lane in the line and in its box sums. */
INLINE void
box_line (const Pass *pass, constant float *taps, global const float *line,
    global const float *runs, global const float *long_runs, Lanes sums[RUN])
{
  const int reach = pass->radius_x * PIXEL_LANES, first = PIXEL_LANES - reach;
  const int inner = 2 * pass->radius_x - 1;
  const int singles = inner % BOX_RUN, rest = inner % (BOX_RUN * BOX_RUN);

  clear (sums, RUN);
  add_pixels (line + first, 1, singles, sums);
  add_pixels (runs + first + singles * PIXEL_LANES, BOX_RUN, rest / BOX_RUN, sums);
  add_pixels (
      long_runs + first + rest * PIXEL_LANES, BOX_RUN * BOX_RUN, inner / (BOX_RUN * BOX_RUN), sums);
  UNROLL
  for (int i = 0; i < RUN; i++) {
    sums[i] = taps[1] * sums[i] +
        taps[0] * (LOAD_LINE (line - reach + i * WIDTH) + LOAD_LINE (line + reach + i * WIDTH));
  }
}

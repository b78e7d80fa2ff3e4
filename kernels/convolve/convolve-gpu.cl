/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU shape. Filters that are too long for a tile go through lines in global memory, a band of
 * rows at a time. An unrolled program is only the tile. */

#include "convolve-tile.cl"

#ifndef RADIUS_X

#include "convolve-gpu-box.cl"
#include "convolve-gpu-sliding.cl"

#ifdef MAX_DECIMATION
#include "convolve-gpu-decimation.cl"
#endif

/* In the kernels below a work-item has one vector. */

kernel void
sum_blocks (global const uchar *in, Pass pass, global float *blocks)
{
  local int rows[BOX_ROWS];

  list_rows (&pass, get_group_id (1) * BOX_ROWS - pass.radius_y, BOX_ROWS, rows);
  if (own_line_lane () < row_lanes (&pass)) {
    LINE_VECTOR (blocks + get_group_id (1) * pass.pitch + pass.halo + own_line_lane ()) =
        sum_block (&pass, in, rows, own_line_lane ());
  }
}

INLINE void
filter_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, local const int *rows, constant float *taps, global float *lines)
{
  const int total = 2 * pass->radius_y + 1;
  Lanes sums[ROWS], part[ROWS];

  clear (sums, ROWS);
  if (!SUMS_IN_PARTS)
    add_columns (pass, in, columns, whole, order, rows, taps, total, sums);
  for (int done = 0; SUMS_IN_PARTS && done < total; done += PART_TAPS) {
    clear (part, ROWS);
    add_columns (pass, in, columns, whole, order, rows + done, taps + done,
        min (total - done, PART_TAPS), part);
    UNROLL
    for (int i = 0; i < ROWS; i++)
      sums[i] += part[i];
  }
  UNROLL
  for (int i = 0; i < ROWS; i++)
    LINE_VECTOR (lines + (size_t) i * pass->pitch) = sums[i];
}

/* A work-group makes ROWS lines. */
kernel void
make_lines (global const uchar *in, constant float *taps, Pass pass, int first_row,
    global const uint *marks, global float *band)
{
  local int rows[2 * MAX_RADIUS + ROWS];
  const int line = get_group_id (1) * ROWS, count = 2 * pass.radius_y + ROWS;
  global float *lines = band + (size_t) line * pass.pitch + pass.halo + own_line_lane ();
  Columns columns;

  list_rows (&pass, first_row + line - pass.radius_y, count, rows);
  if (own_line_lane () >= row_lanes (&pass) || is_interpolated (&pass, marks, first_row + line))
    return;
  const bool whole = find_columns (&pass, own_line_lane (), &columns);

  taps += pass.taps_y;
  if (whole && rows[0] >= 0 && rows[count - 1] >= 0)
    filter_columns (&pass, in, &columns, true, LISTED, rows, taps, lines);
  else
    filter_columns (&pass, in, &columns, whole, LISTED_WITH_FILL, rows, taps, lines);
}

/* A work-group makes BOX_ROWS lines. */
kernel void
make_box_lines (global const uchar *in, constant float *taps, Pass pass, int first_row,
    global const float *blocks, global float *band)
{
  local int rows[2 * MAX_RADIUS + BOX_ROWS];
  const int line = get_group_id (1) * BOX_ROWS, y = first_row + line;
  global float *lines = band + (size_t) line * pass.pitch + pass.halo + own_line_lane ();
  Columns columns;

  list_rows (&pass, y - pass.radius_y, 2 * pass.radius_y + BOX_ROWS, rows);
  if (own_line_lane () >= row_lanes (&pass))
    return;

  taps += pass.taps_y;
  blocks += (size_t) (y / BOX_ROWS) * pass.pitch + pass.halo + own_line_lane ();
  if (find_columns (&pass, own_line_lane (), &columns))
    box_columns (&pass, in, &columns, true, rows, taps, blocks, lines);
  else
    box_columns (&pass, in, &columns, false, rows, taps, blocks, lines);
}

/* Here a work-item has one pixel of a halo. */
kernel void
extend_lines (Pass pass, global float *band)
{
  if (get_global_id (0) < 2 * pass.radius_x)
    copy_halo_pixel (&pass, band + get_group_id (1) * pass.pitch + pass.halo, get_global_id (0));
}

/* Here a work-item has ROWS vectors that lie COMB_PIXELS apart, so that each load serves them all
 * and its neighbours' loads lie beside it. Every COMB_PIXELS-th tap then slides as a column's do.
 */
#define COMB_LANES (COMB_PIXELS * PIXEL_LANES)

kernel void
finish_lines (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    int first_row, global const float *band, global const uint *marks)
{
  const int lane =
      own_line_lane () / COMB_LANES * COMB_LANES * ROWS + own_line_lane () % COMB_LANES;
  const int total = 2 * pass.radius_x + 1;
  global const float *first =
      band + get_group_id (1) * pass.pitch + pass.halo + lane - pass.radius_x * PIXEL_LANES;
  Lanes sums[ROWS], part[ROWS];

  if (lane >= row_lanes (&pass) ||
      (!pass.decimation && is_interpolated (&pass, marks, first_row + get_group_id (1))))
    return;
  clear (sums, ROWS);
  for (int phase = 0; phase < min (COMB_PIXELS, total); phase++) {
    const int count = (total - phase + COMB_PIXELS - 1) / COMB_PIXELS;

    clear (part, ROWS);
#define READ(j) const Lanes vector = LOAD_LINE (first + phase * PIXEL_LANES + (j) *COMB_LANES)
#define ADD(i, k) \
  (SUMS_IN_PARTS ? part : sums)[i] += taps[pass.taps_x + phase + (k) *COMB_PIXELS] * vector
    SLIDE (ROWS, count, READ, ADD)
#undef READ
#undef ADD
    UNROLL
    for (int i = 0; SUMS_IN_PARTS && i < ROWS; i++)
      sums[i] += part[i];
  }

  if (pass.decimation) {
    global float *line = (global float *) out + get_group_id (1) * pass.pitch + lane;

    UNROLL
    for (int i = 0; i < ROWS; i++)
      LINE_VECTOR (line + i * COMB_LANES) = sums[i];
    return;
  }
  NO_UNROLL
  for (int i = 0; i < ROWS && lane + i * COMB_LANES < row_lanes (&pass); i++) {
    store_any_result (&pass, in, out, first_row + get_group_id (1), lane + i * COMB_LANES, sums[0]);
    /* Shifting the array keeps the sums in registers, which a variable index would not. */
    UNROLL
    for (int next = 1; next < ROWS; next++)
      sums[next - 1] = sums[next];
  }
}

#endif

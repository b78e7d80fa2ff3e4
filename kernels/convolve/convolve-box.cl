/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The columns of a large box, from sums of BOX_ROWS rows. Nothing is ever subtracted, so small
 * values survive large ones and a NaN stays inside its box.
 *
 * Blocks count from the top of the first output row's window. */

#include "convolve-sums.cl"

/* Lines that are made together. A GPU has their sums in registers. */
#if SHAPE_CPU
#define BOX_PART BOX_ROWS
#else
#define BOX_PART 4
#endif

INLINE Lanes
sum_box_rows (const Pass *pass, global const uchar *in, ROW_TABLE const int *rows, int count,
    const Columns *columns, bool whole)
{
  Lanes sum = 0.0f;

  UNROLL_TO_SUIT
  for (int j = 0; j < count; j++)
    sum += load_lanes_or_fill (pass, in, rows[j], columns, whole);
  return sum;
}

/* The vector at @lane of one block, whose @rows are listed. */
INLINE Lanes
sum_block (const Pass *pass, global const uchar *in, ROW_TABLE const int *rows, int lane)
{
  if (is_inside (pass, lane)) {
    const Columns columns = inside_columns (lane);
    return sum_box_rows (pass, in, rows, BOX_ROWS, &columns, true);
  }

  const Columns columns = border_columns (pass, lane);
  return sum_box_rows (pass, in, rows, BOX_ROWS, &columns, false);
}

/* Makes one vector of BOX_ROWS lines, whose windows start at the first of @rows and of @blocks. The
 * windows share a middle, mostly of whole blocks, and each adds its own rows above and below. The
 * outermost tap of a box may be smaller than the others. */
INLINE void
box_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    ROW_TABLE const int *rows, constant float *taps, global const float *blocks,
    global float *lines)
{
  const float rim = taps[0], tap = taps[1];
  const int end = 2 * pass->radius_y, rest = end % BOX_ROWS;
  Lanes middle = sum_box_rows (pass, in, rows + end - rest, rest, columns, whole);
  Lanes below = 0.0f;

  UNROLL_TO_SUIT
  for (int block = 1; block < end / BOX_ROWS; block++)
    middle += LINE_VECTOR (blocks + (size_t) block * pass->pitch);

  NO_UNROLL
  for (int first = 0; first < BOX_ROWS; first += BOX_PART) {
    const int next = first + BOX_PART;
    Lanes above = sum_box_rows (pass, in, rows + next, BOX_ROWS - next, columns, whole);
    Lanes tops[BOX_PART];

    UNROLL_TO_SUIT
    for (int i = BOX_PART - 1; i >= 0; i--) {
      const Lanes row = load_lanes_or_fill (pass, in, rows[first + i], columns, whole);
      tops[i] = tap * above + rim * row;
      above += row;
    }
    UNROLL_TO_SUIT
    for (int i = 0; i < BOX_PART; i++) {
      const Lanes row = load_lanes_or_fill (pass, in, rows[end + first + i], columns, whole);
      tops[i] += tap * (middle + below) + rim * row;
      below += row;
    }
    UNROLL_TO_SUIT
    for (int i = 0; i < BOX_PART; i++)
      LINE_VECTOR (lines + (size_t) (first + i) * pass->pitch) = tops[i];
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sums of a separable filter: down the columns into lines of floats, then along the lines.
 *
 * A line has pass->pitch lanes, and its row starts at lane pass->halo. Taps are in the order of the
 * pixels that they multiply. */

#include "convolve-lanes.cl"

/* Longer filters are summed in parts of so many taps, or 513 roundings in a row could add up to a
 * 16-bit level. */
#define PART_TAPS 35

/* A large box adds up sums of BOX_ROWS rows, and of BOX_RUN and BOX_RUN² pixels. Nothing is ever
 * subtracted, so small values survive large ones and a NaN stays inside its box. */
#define BOX_RUN 8

#if SHAPE_CPU
typedef long Index;
#define ROW_TABLE private
#define LOAD_LINE(address) LOAD (float, WIDTH, address)
#else
typedef int Index;
#define ROW_TABLE local
#define LOAD_LINE(address) \
  (PIXEL_LANES == 4 ? *(global const Lanes *) (address) : LOAD (float, WIDTH, address))
#endif
/* The vector of a line at a lane that is a multiple of WIDTH. */
#define LINE_VECTOR(address) (*(global Lanes *) (address))

/* An unrolled kernel has its taps among its arguments, where instructions can name them. */
#ifdef RADIUS_X
#define UNROLL_IF_FIXED UNROLL
#define TAP_TABLE \
private \
  const
#else
#define TAP_TABLE constant
#if SHAPE_CPU
#define UNROLL_IF_FIXED NO_UNROLL
#else
#define UNROLL_IF_FIXED _Pragma ("unroll 4")
#endif
#endif

INLINE void
clear (Lanes *sums, int count)
{
  UNROLL
  for (int i = 0; i < count; i++)
    sums[i] = 0.0f;
}

/* Applies @count taps to ROWS outputs at once, reading each of their count + ROWS - 1 inputs once.
 * READ (j) declares input j, and ADD (i, k) adds it to output i with tap k. */
#define SLIDE(count, READ, ADD) \
  UNROLL \
  for (int j = 0; j < ROWS - 1; j++) { \
    READ (j); \
    UNROLL \
    for (int i = 0; i < ROWS; i++) { \
      if (i <= j && j - i < (count)) \
        ADD (i, j - i); \
    } \
  } \
  UNROLL_IF_FIXED \
  for (Index j = ROWS - 1; j < (count); j++) { \
    READ (j); \
    UNROLL \
    for (int i = 0; i < ROWS; i++) \
      ADD (i, j - i); \
  } \
  UNROLL \
  for (int past = 0; past < ROWS - 1; past++) { \
    const Index j = (count) + past; \
    if (j >= ROWS - 1) { \
      READ (j); \
      UNROLL \
      for (int i = 0; i < ROWS; i++) { \
        if (i > past) \
          ADD (i, j - i); \
      } \
    } \
  }

/* Which rows add_columns() reads. A constant at each call. */
typedef enum {
  IN_ORDER, /* From the first of the plane on. */
  LISTED,
  LISTED_WITH_FILL,
} RowOrder;

INLINE Lanes
read_row (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, ROW_TABLE const int *rows, Index j)
{
#ifdef DENORMAL_BYTES
  /* A byte's bits are a float already: its value times 2^-149. The taps make up for that. */
  if (order == IN_ORDER)
    return as_float4 (
        convert_uint4 (*(global const uchar4 *) (in + row_offset (pass->in, j) + columns->at[0])));
  return load_lanes_or_fill (pass, in, rows[j], columns, whole) * 0x1p-149f;
#else
  return order == LISTED_WITH_FILL
      ? load_lanes_or_fill (pass, in, rows[j], columns, whole)
      : load_lanes (pass, in, order == LISTED ? rows[j] : j, columns, whole);
#endif
}

/* Adds @count taps for each of ROWS neighbouring output rows. */
INLINE void
add_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, ROW_TABLE const int *rows, TAP_TABLE float *taps, int count, Lanes sums[ROWS])
{
#define READ(j) const Lanes row = read_row (pass, in, columns, whole, order, rows, j)
#define ADD(i, k) sums[i] += taps[k] * row
  SLIDE (count, READ, ADD)
#undef READ
#undef ADD
}

#ifndef RADIUS_X

/* Boxes count rows from the top of the first output row's window. */
INLINE Lanes
load_box_row (const Pass *pass, global const uchar *in, int row, const Columns *columns, bool whole)
{
  const int y = apply_border (row - pass->radius_y, pass->in.height, pass->border);
  return load_lanes_or_fill (pass, in, y, columns, whole);
}

INLINE Lanes
sum_box_rows (const Pass *pass, global const uchar *in, int first, int count,
    const Columns *columns, bool whole)
{
  Lanes sum = 0.0f;

  for (int row = first; row < first + count; row++)
    sum += load_box_row (pass, in, row, columns, whole);
  return sum;
}

/* One vector of the BOX_ROWS lines from row @y, which is a multiple of that. Their windows share a
 * middle, mostly whole @blocks; each adds its own rows above and below. The outermost tap of a box
 * may be smaller than the others. */
INLINE void
box_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole, int y,
    constant float *taps, global const float *blocks, global float *lines)
{
  const float rim = taps[0], tap = taps[1];
  const int end = y + 2 * pass->radius_y;
  Lanes middle = sum_box_rows (pass, in, end - end % BOX_ROWS, end % BOX_ROWS, columns, whole);

  for (int block = y / BOX_ROWS + 1; block < end / BOX_ROWS; block++)
    middle += LINE_VECTOR (blocks + (size_t) block * pass->pitch);

  Lanes above = 0.0f, below = 0.0f;
  for (int i = BOX_ROWS - 1; i >= 0; i--) {
    const Lanes row = load_box_row (pass, in, y + i, columns, whole);
    LINE_VECTOR (lines + (size_t) i * pass->pitch) = tap * above + rim * row;
    above += row;
  }
  for (int i = 0; i < BOX_ROWS; i++) {
    const Lanes row = load_box_row (pass, in, end + i, columns, whole);
    LINE_VECTOR (lines + (size_t) i * pass->pitch) += tap * (middle + below) + rim * row;
    below += row;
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

/* Sums each BOX_ROWS rows for box_columns(), for the lanes from @first to @end in steps of @step.
 */
INLINE void
sum_block (const Pass *pass, global const uchar *in, int block, int first, int end, int step,
    global float *blocks)
{
  global float *line = blocks + (size_t) block * pass->pitch + pass->halo;

  for (int lane = first; lane < end; lane += step) {
    if (is_inside (pass, lane)) {
      const Columns columns = inside_columns (lane);
      LINE_VECTOR (line + lane) =
          sum_box_rows (pass, in, block * BOX_ROWS, BOX_ROWS, &columns, true);
    } else {
      const Columns columns = border_columns (pass, lane);
      LINE_VECTOR (line + lane) =
          sum_box_rows (pass, in, block * BOX_ROWS, BOX_ROWS, &columns, false);
    }
  }
}

#endif

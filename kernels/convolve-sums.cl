/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sums of a separable filter: down the columns into lines of floats, then along the lines.
 *
 * A line has pass->pitch lanes, and its row starts at lane pass->halo. Taps are in the order of the
 * pixels that they multiply. */

#include "convolve-lanes.cl"

/* Longer filters are summed in parts of so many taps, or 513 roundings in a row could add up to a
 * 16-bit level. */
#define PART_TAPS 35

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
#define UNROLL_TO_SUIT UNROLL
#define TAP_TABLE \
private \
  const
#else
#define TAP_TABLE constant
#if SHAPE_CPU
#define UNROLL_TO_SUIT NO_UNROLL
#else
#define UNROLL_TO_SUIT _Pragma ("unroll 4")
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
  UNROLL_TO_SUIT \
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

/* The sum of a column of the fill. */
INLINE float
fill_sum (const Pass *pass, int channel)
{
  const union {
    Lanes vector;
    float at[WIDTH];
  } fill = { fill_lanes (pass) };

  return fill.at[channel] * pass->gain_y;
}

/* Columns outside the picture repeat ones inside it, so their sums are copied. */
INLINE void
copy_halo_pixel (const Pass *pass, global float *line, int number)
{
  const int x = halo_pixel (pass, number), source = apply_border (x, pass->in.width, pass->border);

  UNROLL
  for (int c = 0; c < PIXEL_LANES; c++)
    line[x * PIXEL_LANES + c] = source < 0 ? fill_sum (pass, c) : line[source * PIXEL_LANES + c];
}

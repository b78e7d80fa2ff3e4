/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums down the columns, straight from the input: one vector of ROWS rows, in registers. */

#include "convolve-sums.cl"

/* An unrolled kernel has its taps among its arguments, where instructions can name them. */
#ifdef RADIUS_X
#define TAP_TABLE const
#else
#define TAP_TABLE constant
#endif

/* Applies @count taps to @outputs at once, reading each of their inputs once.
 * READ (j) declares input j, and ADD (i, k) adds it to output i with tap k. */
#define SLIDE(outputs, count, READ, ADD) \
  UNROLL \
  for (int j = 0; j < (outputs) -1; j++) { \
    READ (j); \
    UNROLL \
    for (int i = 0; i < (outputs); i++) { \
      if (i <= j && j - i < (count)) \
        ADD (i, j - i); \
    } \
  } \
  UNROLL_TO_SUIT \
  for (Index j = (outputs) -1; j < (count); j++) { \
    READ (j); \
    UNROLL \
    for (int i = 0; i < (outputs); i++) \
      ADD (i, j - i); \
  } \
  UNROLL \
  for (int past = 0; past < (outputs) -1; past++) { \
    const Index j = (count) + past; \
    if (j >= (outputs) -1) { \
      READ (j); \
      UNROLL \
      for (int i = 0; i < (outputs); i++) { \
        if (i > past) \
          ADD (i, j - i); \
      } \
    } \
  }

/* Which rows add_columns() reads. A constant at each call. */
typedef enum {
  IN_ORDER, /* Consecutive rows, from the plane's offset on. */
  LISTED,
  LISTED_WITH_FILL,
} RowOrder;

INLINE Lanes
read_row (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, ROW_TABLE const int *rows, Index j)
{
#ifdef DENORMAL_BYTES
  /* A byte's bits are a float already: its value times 2^-149. The taps undo that factor. */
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
  SLIDE (ROWS, count, READ, ADD)
#undef READ
#undef ADD
}

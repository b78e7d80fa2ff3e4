/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a reduction shares out its samples, and what each work-group hands back
 * (gst/common/moments/partial.h).
 *
 * Rows are cut into runs of up to RUN samples, and each group takes some runs in a row. Its terms
 * are the upper triangle, row by row, of the sum of (1, x)(1, x)^T over samples x of VARIABLES. */

#include <lane-loads.cl>

#include "runs.h"

#ifndef RUN
#define RUN (ITEMS * LANES * RUN_DEPTH)
#endif
#define TERMS GST_CLV_COUNT_TERMS (VARIABLES)
/* A group's partial result for floats is the terms about a centre, the count of samples, and that
 * centre. */
#define CENTRE_AT (TERMS + 1)
#define FLOAT_PARTIAL (CENTRE_AT + VARIABLES)

typedef struct {
  int x;
  int y;
  int length;
} Run;

#define FOR_EACH_OWN_RUN(number, runs) \
  for (int number = get_group_id (0) * (runs).runs_per_group, \
           last = min (number + (runs).runs_per_group, (runs).runs); \
       number < last; number++)

INLINE Run
locate_run (GstClvRuns runs, int number)
{
  const int y = number / runs.runs_per_row;
  const int x = (number - y * runs.runs_per_row) * RUN;

  return (Run){ x, y, runs.width - x < RUN ? runs.width - x : RUN };
}

/* Kahan's sum, whose error does not grow with the count. */
#define ADD_COMPENSATED(type, sum, excess, value) \
  do { \
    const type corrected = (value) - (excess), next = (sum) + corrected; \
    (excess) = (next - (sum)) - corrected; \
    (sum) = next; \
  } while (0)

/* Non-zero where any colour of the mask is. */
#ifdef MASK_STEP
INLINE intn
load_mask (global const uchar *mask, const Components *at, int x, int y, int remaining)
{
  intn any_color = 0;

  UNROLL
  for (int c = 0; c < (MASK_COMPONENTS < 3 ? 1 : 3); c++)
    any_color |= LOAD_INTS (MASK, mask, at->at[c], x, y, remaining);
  return any_color;
}
#else
#define load_mask(mask, at, x, y, remaining) ((intn) 1)
#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The work-group reduction behind all statistics of a few variables: samples to their moments.
 *
 * Groups have ITEMS work-items, a power of two. EXACT_BITS is the width of integer samples, which
 * are summed exactly, or 0 for floats. Before including this, define the type Source and
 *
 *   Values read_samples (const Source *, int x, int y, int remaining, Values sample[VARIABLES]);
 *
 * which returns their weights: 0 leaves a sample out, and integers have no weight but 0 and 1. */

#include "runs.cl"

#if EXACT_BITS
#define SUMS TERMS
#define TOTAL ulong
#else
#define SUMS (TERMS + 1)
#define TOTAL float
#endif

/* What a lane sums one run in. 32 bits hold 66,051 products of bytes. */
#if EXACT_BITS == 8
#define SUBTOTAL uint
#else
#define SUBTOTAL TOTAL
#endif

typedef LANES_OF (SUBTOTAL) Subtotals;
typedef LANES_OF (TOTAL) Totals;

#define SCRATCH_SIZE (SUMS * (ITEMS + 1) / 2)

/* Gives every work-item the group's sum of the first @count @sums. */
INLINE void
sum_over_group (TOTAL sums[], int count, local TOTAL *scratch)
{
#if ITEMS > 1
  const int item = get_local_id (0);

  for (int kept = ITEMS / 2; kept > 0; kept /= 2) {
    if (item >= kept && item < 2 * kept) {
      UNROLL
      for (int t = 0; t < count; t++)
        scratch[t * (ITEMS / 2) + item - kept] = sums[t];
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item < kept) {
      UNROLL
      for (int t = 0; t < count; t++)
        scratch[t * (ITEMS / 2) + item] = sums[t] += scratch[t * (ITEMS / 2) + item];
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  UNROLL
  for (int t = 0; t < count; t++)
    sums[t] = scratch[t * (ITEMS / 2)];
  barrier (CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void
add_samples (Subtotals sums[SUMS], Values weight, const Values sample[VARIABLES],
    const float centre[VARIABLES])
{
  Values x[VARIABLES + 1] = { 1 };

  UNROLL
  for (int i = 0; i < VARIABLES; i++) {
#if EXACT_BITS
    x[i + 1] = sample[i] & -weight;
#else
    x[i + 1] = weight > 0 ? sample[i] - centre[i] : 0;
#endif
  }

  int t = 0;
  UNROLL
  for (int i = 0; i <= VARIABLES; i++) {
    UNROLL
    for (int j = i; j <= VARIABLES; j++) {
#if EXACT_BITS
      sums[t++] +=
          CONVERT_LANES (SUBTOTAL, LANES_AS (uint, j ? x[i] : weight) * LANES_AS (uint, x[j]));
#else
      sums[t++] += weight * x[i] * x[j];
#endif
    }
  }
#if !EXACT_BITS
  sums[TERMS] += weight > 0 ? (floatn) 1 : 0;
#endif
}

INLINE void
add_run (Subtotals sums[SUMS], const Source *source, Run run, const float centre[VARIABLES])
{
  Values sample[VARIABLES];
  int x = get_local_id (0) * LANES;

  /* A constant count of remaining pixels lets the compiler drop the checks at the row's end. */
#if !SHAPE_CPU
#pragma unroll 4
#endif
  for (; x + (LANES > 1 ? LANES : 0) < run.length; x += ITEMS * LANES)
    add_samples (sums, read_samples (source, run.x + x, run.y, LANES + 1, sample), sample, centre);

  if (LANES > 1) {
    const Values weight = read_samples (source, run.x + x, run.y, run.length - x, sample);
    add_samples (sums, LANE_NUMBERS < run.length - x ? weight : 0, sample, centre);
  }
}

/* The first @count sums over this group's runs. The compiler drops the work for the others. */
INLINE void
sum_runs (TOTAL sums[SUMS], int count, const Source *source, Runs runs,
    const float centre[VARIABLES], local TOTAL *scratch)
{
  Totals totals[SUMS] = { 0 };
#if !EXACT_BITS
  Totals excess[SUMS] = { 0 };
#endif

  FOR_EACH_OWN_RUN (number, runs)
  {
    Subtotals subtotals[SUMS] = { 0 };

    add_run (subtotals, source, locate_run (runs, number), centre);
    UNROLL
    for (int t = 0; t < count; t++) {
#if EXACT_BITS
      totals[t] += CONVERT_LANES (ulong, subtotals[t]);
#else
      ADD_COMPENSATED (floatn, totals[t], excess[t], subtotals[t]);
#endif
    }
  }

  UNROLL
  for (int t = 0; t < count; t++)
    sums[t] = LANES_SUM (totals[t]);
  sum_over_group (sums, count, scratch);
}

/* Writes this group's @partial. Floats are read twice: products about their mean keep the digits
 * that products about zero would lose. */
INLINE void
reduce_moments (global TOTAL *partial, const Source *source, Runs runs, local TOTAL *scratch)
{
  TOTAL sums[SUMS];
  float centre[VARIABLES] = { 0 };

#if !EXACT_BITS
  sum_runs (sums, VARIABLES + 1, source, runs, centre, scratch);
  UNROLL
  for (int i = 0; i < VARIABLES; i++)
    centre[i] = sums[0] > 0 ? sums[i + 1] / sums[0] : 0;
#endif
  sum_runs (sums, SUMS, source, runs, centre, scratch);

  if (get_local_id (0) == 0) {
    UNROLL
    for (int t = 0; t < SUMS; t++)
      partial[t] = sums[t];
#if !EXACT_BITS
    UNROLL
    for (int i = 0; i < VARIABLES; i++)
      partial[CENTRE_AT + i] = centre[i];
#endif
  }
}

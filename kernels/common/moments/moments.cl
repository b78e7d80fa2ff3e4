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

/* The type in which a lane sums one run. 32 bits hold 66,051 products of bytes. */
#if EXACT_BITS == 8
#define SUBTOTAL uint
#else
#define SUBTOTAL TOTAL
#endif

typedef LANES_OF (SUBTOTAL) Subtotals;
typedef LANES_OF (TOTAL) Totals;

#include "group-sum.cl"

#define SCRATCH_SIZE GROUP_SUM_SCRATCH (SUMS)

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

/* How many samples a GPU's work-item loads before it uses the first. Waiting for each in turn would
 * take longer than all the arithmetic. */
#define BATCH (EXACT_BITS ? 8 : 4)

INLINE void
add_run (Subtotals sums[SUMS], const Source *source, Run run, const float centre[VARIABLES])
{
  int x = get_local_id (0);

#if SHAPE_CPU
  Values sample[VARIABLES];

  /* A constant count of remaining pixels lets the compiler drop the checks at the row's end. */
  for (; x + LANES < run.length; x += LANES)
    add_samples (sums, read_samples (source, run.x + x, run.y, LANES + 1, sample), sample, centre);

  const Values weight = read_samples (source, run.x + x, run.y, run.length - x, sample);
  add_samples (sums, LANE_NUMBERS < run.length - x ? weight : 0, sample, centre);
#else
  for (; x < run.length; x += BATCH * ITEMS) {
    Values weights[BATCH], samples[BATCH][VARIABLES];

    UNROLL
    for (int i = 0; i < BATCH; i++) {
      weights[i] =
          read_samples (source, run.x + min (x + i * ITEMS, run.length - 1), run.y, 1, samples[i]);
    }
    UNROLL
    for (int i = 0; i < BATCH; i++)
      add_samples (sums, x + i * ITEMS < run.length ? weights[i] : 0, samples[i], centre);
  }
#endif
}

/* The first @count sums over this group's runs. The compiler drops the work for the others. */
INLINE void
sum_runs (TOTAL sums[SUMS], int count, const Source *source, GstClvRuns runs,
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
reduce_moments (global TOTAL *partial, const Source *source, GstClvRuns runs, local TOTAL *scratch)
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

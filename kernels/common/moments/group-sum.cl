/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums over a work-group, in a fixed order. Groups have ITEMS work-items, a power of two. Before
 * including this, define the type TOTAL. */

#include <pixel.cl>

#define HALF_GROUP (ITEMS / 2)
/* The numbers of local memory that @count sums need. */
#define GROUP_SUM_SCRATCH(count) ((count) * (ITEMS + 1) / 2)
/* How many numbers a work-item adds between two barriers. */
#define FOLD 16

/* Gives every work-item the group's sum of the first @count @sums. */
INLINE void
sum_over_group (TOTAL sums[], int count, local TOTAL *scratch)
{
#if ITEMS > 1
  const int item = get_local_id (0);

  UNROLL
  for (int t = 0; t < count && item >= HALF_GROUP; t++)
    scratch[t * HALF_GROUP + item - HALF_GROUP] = sums[t];
  barrier (CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int t = 0; t < count && item < HALF_GROUP; t++)
    scratch[t * HALF_GROUP + item] += sums[t];
  barrier (CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int left = HALF_GROUP; left > 1; left /= FOLD) {
    const int kept = left > FOLD ? left / FOLD : 1;

    for (int job = item; job < count * kept; job += ITEMS) {
      local TOTAL *first = scratch + job / kept * HALF_GROUP + job % kept;
      TOTAL sum = 0;

      UNROLL
      for (int i = 0; i < left; i += kept)
        sum += first[i];
      *first = sum;
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  UNROLL
  for (int t = 0; t < count; t++)
    sums[t] = scratch[t * HALF_GROUP];
  barrier (CLK_LOCAL_MEM_FENCE);
#endif
}

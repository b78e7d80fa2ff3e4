/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For kernels over a list, in which each work-group has one segment of @length elements. See
 * gst_clv_divide_into_segments(). */

#include <pixel.cl>

#define SEGMENT_START(length) ((uint) get_group_id (0) * (length))
#define SEGMENT_END(count, length) SMALLER (SEGMENT_START (length) + (length), count)

/* Loops with the index @i over this group's segment of a list of @count elements. Neighbouring
 * work-items get neighbouring elements. */
#define FOR_EACH_IN_SEGMENT(i, count, length) \
  for (uint i = SEGMENT_START (length) + get_local_id (0), \
            segment_end = SEGMENT_END (count, length); \
       i < segment_end; i += get_local_size (0))

/* Every work-item of a group must call the functions below, since they have barriers. @sums has
 * room for ITEMS numbers. */
#ifdef ITEMS

/* The sum of @value over the work-items before this one; @total gets the sum over all. */
INLINE uint
scan (uint value, local uint *sums, uint *total)
{
#if ITEMS == 1
  *total = value;
  return 0;
#else
  const uint item = get_local_id (0);
  uint sum = value;

  for (uint distance = 1; distance < ITEMS; distance *= 2) {
    sums[item] = sum;
    barrier (CLK_LOCAL_MEM_FENCE);
    sum += item >= distance ? sums[item - distance] : 0;
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  sums[item] = sum;
  barrier (CLK_LOCAL_MEM_FENCE);
  *total = sums[ITEMS - 1];
  barrier (CLK_LOCAL_MEM_FENCE);
  return sum - value;
#endif
}

/* Given a count for each segment, the sum over those before this group's. */
INLINE uint
count_earlier_segments (global const uint *counts, local uint *sums)
{
  uint sum = 0;

  for (uint i = get_local_id (0); i < get_group_id (0); i += ITEMS)
    sum += counts[i];
  scan (sum, sums, &sum);
  return sum;
}

#endif

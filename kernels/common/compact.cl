/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Packs the valid points of an organized cloud, in order. Each work-group has one segment of
 * @length points: it counts them, and later copies them to after those of all earlier segments.
 *
 * Options: POINT_WORDS, and ITEMS in a work-group. */

#include <segments.cl>

INLINE uint
is_valid (global const uint *cloud, uint index)
{
  return (cloud[(size_t) index * POINT_WORDS] & 0x7fffffff) <= 0x7f800000;
}

INLINE void
copy_point (global uint *to, uint to_index, global const uint *from, uint from_index)
{
  UNROLL
  for (int i = 0; i < POINT_WORDS; i++)
    to[(size_t) to_index * POINT_WORDS + i] = from[(size_t) from_index * POINT_WORDS + i];
}

kernel void
count_points (global const uint *cloud, global uint *counts, uint n_points, uint length)
{
  local uint sums[ITEMS];
  uint count = 0;

  FOR_EACH_IN_SEGMENT (i, n_points, length)
  {
    count += is_valid (cloud, i);
  }
  scan (count, sums, &count);
  if (get_local_id (0) == 0)
    counts[get_group_id (0)] = count;
}

kernel void
pack_points (global const uint *restrict cloud, global const uint *restrict counts,
    global uint *restrict packed, global uint *restrict total, uint n_points, uint length)
{
  local uint sums[ITEMS];
  const uint end = SEGMENT_END (n_points, length);
  uint place = count_earlier_segments (counts, sums);

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint index = first + get_local_id (0);
    const uint valid = index < end && is_valid (cloud, index);
    uint count;
    const uint before = scan (valid, sums, &count);

    if (valid)
      copy_point (packed, place + before, cloud, index);
    place += count;
  }

  if (get_global_id (0) == get_global_size (0) - 1)
    *total = place;
}

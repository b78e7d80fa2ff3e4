/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes holes of the points that have few others near them.
 *
 * The points are sorted by counting into buckets, by a hash of their cell in a grid. A cell's side
 * is twice the radius, so a point's neighbours lie in eight cells. The order within a bucket
 * varies, but whether a point has enough neighbours does not depend on it.
 *
 * Kernels run on after one has failed, so indices that come from memory are clamped.
 * Options: ITEMS. */

#include <lane-loads.cl>
#include <segments.cl>

#include "outliers.h"
#include "points.cl"

/* From here on, floats are whole numbers. */
#define WHOLE 0x1p23f

/* The cell's number never falls as @coordinate grows. Far out, each float has a cell of its own. */
INLINE int
cell_along (float coordinate, const GstClvNeighborSearch *search)
{
  const float cells = coordinate * search->cells_per_metre;
  const int beyond = (as_int (cells) & 0x7fffffff) - as_int (WHOLE);

  if (beyond >= 0)
    return cells < 0 ? -(int) WHOLE - beyond : (int) WHOLE + beyond;
  return (int) cells - (cells < (int) cells);
}

INLINE int3
cell_of (float3 p, const GstClvNeighborSearch *search)
{
  return (int3) (cell_along (p.x, search), cell_along (p.y, search), cell_along (p.z, search));
}

/* The low bits are the cell's place in a cube of 4 cells a side. However coordinates round, the
 * cells around a point span at most 4 a side, so no two of them share a bucket. */
INLINE uint
bucket_of (int3 cell, const GstClvNeighborSearch *search)
{
  const uint3 cube = as_uint3 (cell >> 2), place = as_uint3 (cell & 3);
  uint hash = cube.x * 0x9e3779b1u + cube.y * 0x85ebca77u + cube.z * 0xc2b2ae3du;

  hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
  return ((hash ^ hash >> 13) << 6 | place.z << 4 | place.y << 2 | place.x) & search->bucket_mask;
}

/* The sorted points lie as all x, all y and all z. */
#define AXIS(sorted, k, count) ((sorted) + (k) * (size_t) (count))

kernel void
clear_buckets (global uint *buckets, uint count, uint length)
{
  FOR_EACH_IN_SEGMENT (i, count, length)
  {
    buckets[i] = 0;
  }
}

/* A point's rank is its place within its bucket. */
kernel void
rank_points (global const uchar *restrict cloud, GstClvPoints points, GstClvNeighborSearch search,
    global uint *restrict buckets, global uint *restrict ranks, uint length)
{
  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const float3 p = load_vector (point_at (cloud, points, i));

    if (is_finite_vector (p))
      ranks[i] = atomic_inc (buckets + bucket_of (cell_of (p, &search), &search));
  }
}

kernel void
sum_buckets (
    global const uint *restrict buckets, global uint *restrict totals, uint count, uint length)
{
  local uint sums[ITEMS];
  uint total = 0;

  FOR_EACH_IN_SEGMENT (i, count, length)
  {
    total += buckets[i];
  }
  scan (total, sums, &total);
  if (get_local_id (0) == 0)
    totals[get_group_id (0)] = total;
}

/* Turns each bucket's count into its start. An empty bucket after the last marks the end. */
kernel void
place_buckets (
    global uint *restrict buckets, global const uint *restrict totals, uint count, uint length)
{
  local uint sums[ITEMS];
  const uint end = SEGMENT_END (count, length);
  uint start = count_earlier_segments (totals, sums);

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint i = first + get_local_id (0);
    uint total;
    const uint before = scan (i < end ? buckets[i] : 0, sums, &total);

    if (i < end)
      buckets[i] = start + before;
    start += total;
  }
}

kernel void
sort_points (global const uchar *restrict cloud, GstClvPoints points, GstClvNeighborSearch search,
    global const uint *restrict buckets, global const uint *restrict ranks,
    global float *restrict sorted, uint length)
{
  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const float3 p = load_vector (point_at (cloud, points, i));

    if (is_finite_vector (p)) {
      const uint start = buckets[bucket_of (cell_of (p, &search), &search)];
      const uint place = SMALLER (start + ranks[i], points.count - 1);

      AXIS (sorted, 0, points.count)[place] = p.x;
      AXIS (sorted, 1, points.count)[place] = p.y;
      AXIS (sorted, 2, points.count)[place] = p.z;
    }
  }
}

/* Lowers @missing by the sorted points from @start to @end that are near @p, until none is missing.
 */
INLINE int
search_range (float3 p, uint start, uint end, int missing, float squared_radius,
    global const float *sorted, uint count)
{
  end = SMALLER (end, count);
  for (uint i = start; i < end && missing > 0; i += LANES) {
    const floatn x = LOAD_LANES (float, AXIS (sorted, 0, count) + i) - p.x;
    const floatn y = LOAD_LANES (float, AXIS (sorted, 1, count) + i) - p.y;
    const floatn z = LOAD_LANES (float, AXIS (sorted, 2, count) + i) - p.z;
    const floatn squares = x * x + y * y + z * z;
    const intn is_near = (squares <= squared_radius) & (LANE_NUMBERS < (int) (end - i));
    const intn ones = is_near & 1;

    missing -= LANES_SUM (ones);
  }
  return missing;
}

kernel void
drop_outliers (global uchar *restrict cloud, GstClvPoints points, GstClvNeighborSearch search,
    global const uint *restrict buckets, global const uint *restrict ranks,
    global const float *restrict sorted, uint length)
{
  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const float3 p = load_vector (point_at (cloud, points, i));

    if (!is_finite_vector (p))
      continue;

    /* Points that are adjacent in the cloud tend to be near in space, so the search starts at the
     * point's own rank. The point finds itself too, hence the + 1. */
    const uint own = bucket_of (cell_of (p, &search), &search), start = buckets[own];
    const uint middle = start + LARGER (ranks[i], LANES / 2u) - LANES / 2;
    int missing = search.min_neighbors + 1;

#define SEARCH(start, end) \
  search_range (p, start, end, missing, search.squared_radius, sorted, points.count)
    missing = SEARCH (middle, buckets[own + 1]);
    missing = SEARCH (start, middle);
    if (missing <= 0)
      continue;

    const int3 low = cell_of (p - search.reach, &search);
    const int3 high = cell_of (p + search.reach, &search);
    for (int z = low.z; z <= high.z && missing > 0; z++) {
      for (int y = low.y; y <= high.y && missing > 0; y++) {
        for (int x = low.x; x <= high.x && missing > 0; x++) {
          const uint bucket = bucket_of ((int3) (x, y, z), &search);

          if (bucket != own)
            missing = SEARCH (buckets[bucket], buckets[bucket + 1]);
        }
      }
    }
    if (missing > 0)
      store_hole (cloud, points, i);
  }
}

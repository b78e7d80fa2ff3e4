/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes holes of the points that have few others near them.
 *
 * The points are sorted by counting into buckets, by a hash of their cell in a grid. A cell's side
 * is twice the radius, so a point's neighbours lie in eight cells. The order within a bucket
 * varies, but whether a point has enough neighbours does not depend on it.
 *
 * Kernels run on after one has failed, so indices that come from memory are clamped.
 * Options: ITEMS. */

#include <segments.cl>

#include "outliers.h"
#include "points.cl"

/* From here on, floats are whole numbers. */
#define WHOLE 0x1p23f

/* Never falls as @coordinate grows. Far out, each float has a cell of its own. */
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

INLINE bool
is_same_cell (int3 a, int3 b)
{
  return (a.x == b.x) & (a.y == b.y) & (a.z == b.z);
}

/* Cells along x get neighbouring buckets, which share cache lines. */
INLINE uint
bucket_of (int3 cell, const GstClvNeighborSearch *search)
{
  uint hash = (uint) (cell.x >> 3) * 0x9e3779b1u + (uint) cell.y * 0x85ebca77u +
      (uint) cell.z * 0xc2b2ae3du;

  hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
  return ((hash ^ hash >> 13) + cell.x) & search->bucket_mask;
}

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

/* Turns each bucket's count into its start. An empty one after the last marks the end. */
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
    global uint *restrict sorted, uint length)
{
  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const float3 p = load_vector (point_at (cloud, points, i));

    if (is_finite_vector (p)) {
      const uint place = buckets[bucket_of (cell_of (p, &search), &search)] + ranks[i];

      store_vector (sorted + 3 * (size_t) SMALLER (place, points.count - 1), p);
    }
  }
}

/* Lowers @missing by the points of @cell that are near @p, and stops at 0. The search goes round
 * the bucket from @rank on, since points that came together tend to lie together. */
INLINE uint
search_cell (float3 p, int3 cell, uint rank, uint missing, const GstClvNeighborSearch *search,
    global const uint *buckets, global const uint *sorted, uint count)
{
  const uint bucket = bucket_of (cell, search);
  const uint end = SMALLER (buckets[bucket + 1], count), start = SMALLER (buckets[bucket], end);
  uint place = rank < end - start ? start + rank : start;

  for (uint left = end - start; left > 0 && missing > 0; left--) {
    const float3 other = load_vector (sorted + 3 * (size_t) place), apart = other - p;
    const float square = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;

    /* Two of the cells around a point may share a bucket. */
    if (square <= search->squared_radius)
      missing -= is_same_cell (cell_of (other, search), cell);
    place = place + 1 < end ? place + 1 : start;
  }
  return missing;
}

kernel void
drop_outliers (global uchar *restrict cloud, GstClvPoints points, GstClvNeighborSearch search,
    global const uint *restrict buckets, global const uint *restrict ranks,
    global const uint *restrict sorted, uint length)
{
  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const float3 p = load_vector (point_at (cloud, points, i));

    if (!is_finite_vector (p))
      continue;

    /* The point finds itself too. */
    const int3 own = cell_of (p, &search);
    uint missing = search_cell (
        p, own, ranks[i], search.min_neighbors + 1, &search, buckets, sorted, points.count);
    if (missing == 0)
      continue;

    const int3 low = cell_of (p - search.reach, &search),
               high = cell_of (p + search.reach, &search);
    for (int z = low.z; z <= high.z && missing > 0; z++) {
      for (int y = low.y; y <= high.y && missing > 0; y++) {
        for (int x = low.x; x <= high.x && missing > 0; x++) {
          const int3 cell = (int3) (x, y, z);

          if (!is_same_cell (cell, own))
            missing = search_cell (p, cell, 0, missing, &search, buckets, sorted, points.count);
        }
      }
    }
    if (missing > 0)
      store_hole (cloud, points, i);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Smooths depth without mixing near and far surfaces, and fills its holes.
 *
 * Options: DEPTH_* describe the frames. */

#include <lane-loads.cl>

#include "../camera/depth-input.h"
#include "depth-filter.h"

/* A hole's value. It is nearer than any depth, and never within the threshold of one. */
#define HOLE (-INFINITY)
/* The loop for this radius is unrolled. */
#define DEFAULT_RADIUS 2
#define TILE_PITCH (TILE_WIDTH + 2 * MAX_RADIUS)

#if NATIVE_VECTORS
#define LOAD_FROM_TILE(address) (((local const UNALIGNED (float, LANES) *) (address))->lanes)
#define DISTANCE(difference) LANES_AS (float, LANES_AS (int, difference) & 0x7fffffff)
#elif SHAPE_CPU
#define LOAD_FROM_TILE(address) PASTE (vload, LANES) (0, address)
#define DISTANCE(difference) fabs (difference)
#else
#define LOAD_FROM_TILE(address) (*(address))
#define DISTANCE(difference) fabs (difference)
#endif

INLINE intn
is_depth (floatn value)
{
  return is_finite (value) & (value != 0) & (value != GST_CLV_SATURATED_DEPTH);
}

INLINE floatn
mark_holes (floatn value)
{
  return is_depth (value) ? value : HOLE;
}

/* Pixels outside the picture are 0. @x is a multiple of LANES. */
INLINE floatn
load_run (global const uchar *frame, Component from, int x, int y)
{
  if (x < 0 || x >= from.width || y < 0 || y >= from.height)
    return 0;

  const floatn values = LOAD_FLOATS (DEPTH, frame, from, x, y, from.width - x);
  return x + LANE_NUMBERS < from.width ? values : 0;
}

INLINE void
store_run (global uchar *frame, Component to, int x, int y, floatn values)
{
  global uchar *run = frame + sample_offset (to, x, y);

  if (SHAPE_CPU && x + LANES <= to.width) {
    store_packed (run, DEPTH_SAMPLE,
        DEPTH_SAMPLE == SAMPLE_F32 ? LANES_AS (int, values) : CONVERT_LANES (int, values + 0.5f));
    return;
  }

  const FloatLanes lanes = { values };
  for (int i = 0; i < LANES && x + i < to.width; i++)
    store_float (run + i * DEPTH_STEP, DEPTH_SAMPLE, DEPTH_SHIFT, DEPTH_MAX, lanes.at[i]);
}

INLINE global floatn *
run_of (global float *rows, int pitch, int x, int y)
{
  return (global floatn *) (rows + (size_t) y * pitch + x);
}

/* How far from @depth another depth of the same surface may lie. */
INLINE floatn
reach_of (floatn depth, float threshold)
{
  const floatn reach = DISTANCE (depth) * threshold;

  return SMALLER (reach, FLT_MAX);
}

/* Sums the differences from a pixel's own depth. They are small, so a flat surface keeps its
 * depth. */
typedef struct {
  floatn sum, count;
} Tally;

INLINE void
tally_if_near (Tally *tally, local const float *neighbor, floatn own, floatn reach)
{
  const floatn difference = LOAD_FROM_TILE (neighbor) - own;
  const intn is_near = DISTANCE (difference) <= reach;

  tally->sum = is_near ? tally->sum + difference : tally->sum;
  tally->count = is_near ? tally->count + 1 : tally->count;
}

/* The mean of the depths around @centre that are within its reach, and their @count. */
INLINE floatn
mean_of_surface (local const float *centre, int radius, float threshold, floatn *count)
{
  const floatn own = LOAD_FROM_TILE (centre);
  const floatn reach = reach_of (own, threshold);
  /* Two tallies, so that an addition need not wait for the one before. */
  Tally before = { 0, 1 }, after = { 0, 0 };

  /* Each neighbour before the centre has an opposite one after it. */
  if (radius == DEFAULT_RADIUS) {
    const int side = 2 * DEFAULT_RADIUS + 1;

    UNROLL
    for (int i = 0; i < side * side / 2; i++) {
      const int offset = (i / side - DEFAULT_RADIUS) * TILE_PITCH + i % side - DEFAULT_RADIUS;

      tally_if_near (&before, centre + offset, own, reach);
      tally_if_near (&after, centre - offset, own, reach);
    }
  } else {
    for (int dy = -radius; dy <= 0; dy++) {
      for (int dx = -radius; dx <= (dy < 0 ? radius : -1); dx++) {
        tally_if_near (&before, centre + (dy * TILE_PITCH + dx), own, reach);
        tally_if_near (&after, centre - (dy * TILE_PITCH + dx), own, reach);
      }
    }
  }
  *count = before.count + after.count;

  const floatn sum = before.sum + after.sum, shift = sum / *count;
#if SHAPE_CPU
  return own + shift;
#else
  /* A GPU's quotient is inexact, which shows where the mean is far below the centre. */
  return (own + shift) + fma (-shift, *count, sum) / *count;
#endif
}

INLINE floatn
blend_with_last (floatn depth, floatn last, Rules rules)
{
  const floatn change = mark_holes (last) - depth;

  return DISTANCE (change) <= reach_of (depth, rules.threshold) ? depth + change * rules.temporal
                                                                : depth;
}

/* Every step but filling, for one tile in each work-group. */
kernel void
smooth (global const uchar *in, Component from, global uchar *out, Component to,
    global float *results, Rules rules)
{
  local floatn runs[(TILE_HEIGHT + 2 * MAX_RADIUS) * TILE_PITCH / LANES];
  local float *tile = (local float *) runs + MAX_RADIUS * TILE_PITCH + MAX_RADIUS;
  const int left = get_group_id (0) * TILE_WIDTH, top = get_group_id (1) * TILE_HEIGHT;
  const int first_x = get_local_id (0) * LANES, x_step = get_local_size (0) * LANES;
  const int first_y = get_local_id (1), y_step = get_local_size (1);
  const int margin = (rules.radius + LANES - 1) / LANES * LANES;

  for (int y = first_y - rules.radius; y < TILE_HEIGHT + rules.radius; y += y_step) {
    for (int x = first_x - margin; x < TILE_WIDTH + margin; x += x_step) {
      *(local floatn *) (tile + y * TILE_PITCH + x) =
          mark_holes (load_run (in, from, left + x, top + y));
    }
  }
#if !SHAPE_CPU
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  for (int y = top + first_y; y < SMALLER (top + TILE_HEIGHT, to.height); y += y_step) {
    for (int x = left + first_x; x < SMALLER (left + TILE_WIDTH, to.width); x += x_step) {
      local const float *centre = tile + (y - top) * TILE_PITCH + (x - left);
      floatn count;
      floatn depth = mean_of_surface (centre, rules.radius, rules.threshold, &count);

      if (rules.temporal > 0)
        depth = blend_with_last (depth, *run_of (results, rules.pitch, x, y), rules);
      depth = count > (float) rules.min_neighbors ? depth : 0;

      /* A hole keeps its raw value, such as 0 or NaN. */
      const floatn hole = load_run (in, from, x, y);
      depth = is_finite (LOAD_FROM_TILE (centre)) ? depth : hole;

      if (rules.keeps_results)
        *run_of (results, rules.pitch, x, y) = depth;
      if (rules.fill == 0)
        store_run (out, to, x, y, depth);
    }
  }
}

/* Filling takes the farthest depth of a square in two passes. Between them it is held in rows that
 * have MAX_FILL zeros on each side, so the second pass needs no test for the picture's edges. */
#define FARTHEST_AT(farthest, rules, x, y) \
  run_of (farthest, (rules).pitch + 2 * MAX_FILL, (x) + MAX_FILL, y)

kernel void
find_farthest_in_columns (global float *results, global float *farthest, Component to, Rules rules)
{
  FOR_EACH_RUN (x, y, to.width, to.height)
  {
    const int end = SMALLER (y + rules.fill + 1, to.height);
    floatn most = HOLE;

    for (int row = LARGER (y - rules.fill, 0); row < end; row++) {
      const floatn depth = mark_holes (*run_of (results, rules.pitch, x, row));

      most = LARGER (depth, most);
    }
    *FARTHEST_AT (farthest, rules, x, y) = most;
  }
}

kernel void
fill_holes (
    global float *results, global float *farthest, global uchar *out, Component to, Rules rules)
{
  FOR_EACH_RUN (x, y, to.width, to.height)
  {
    global const float *row = (global const float *) FARTHEST_AT (farthest, rules, x, y);
    global floatn *result = run_of (results, rules.pitch, x, y);
    floatn most = HOLE;

    for (int dx = -rules.fill; dx <= rules.fill; dx++) {
      const floatn depth = mark_holes (LOAD_LANES (float, row + dx));

      most = LARGER (depth, most);
    }
    *result = (is_depth (*result) | (is_finite (most) == 0)) ? *result : most;
    store_run (out, to, x, y, *result);
  }
}

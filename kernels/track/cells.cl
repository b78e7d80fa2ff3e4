/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading and writing the cells of a pyramid. */

#include <cloud.cl>
#include <lane-loads.cl>

#include "pyramid.h"

typedef GstClvLevel Level;

typedef struct {
  floatn x, y, z;
} Vectors;

INLINE Vectors
vectors (floatn x, floatn y, floatn z)
{
  const Vectors made = { x, y, z };
  return made;
}

INLINE Vectors
plus (Vectors a, Vectors b)
{
  return vectors (a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE Vectors
minus (Vectors a, Vectors b)
{
  return vectors (a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vectors
times (Vectors a, floatn factor)
{
  return vectors (a.x * factor, a.y * factor, a.z * factor);
}

INLINE Vectors
kept_where (intn mask, Vectors a)
{
  return vectors (mask ? a.x : (floatn) 0, mask ? a.y : (floatn) 0, mask ? a.z : (floatn) 0);
}

INLINE floatn
inner (Vectors a, Vectors b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Vectors
outer (Vectors a, Vectors b)
{
  return vectors (a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

INLINE floatn
count_where (intn mask)
{
  return mask ? (floatn) 1 : (floatn) 0;
}

#define PLANE_OF(cells, level, plane) ((cells) + (plane) * (level).plane_size + (level).start)

INLINE floatn
load_cells (global const float *cells, Level level, int plane, int index)
{
  return LOAD_LANES (float, PLANE_OF (cells, level, plane) + index);
}

INLINE Vectors
load_vectors (global const float *cells, Level level, int plane, int index)
{
  return vectors (load_cells (cells, level, plane, index),
      load_cells (cells, level, plane + 1, index), load_cells (cells, level, plane + 2, index));
}

INLINE floatn
gather_cells (global const float *cells, Level level, int plane, intn indices)
{
  global const SCATTERED float *first = PLANE_OF (cells, level, plane);
  const IntLanes index = { indices };
  FloatLanes values;

  UNROLL
  for (int i = 0; i < LANES; i++)
    values.at[i] = first[index.at[i]];
  return values.all;
}

INLINE Vectors
gather_vectors (global const float *cells, Level level, int plane, intn indices)
{
  return vectors (gather_cells (cells, level, plane, indices),
      gather_cells (cells, level, plane + 1, indices),
      gather_cells (cells, level, plane + 2, indices));
}

INLINE void
store_cells (global float *cells, Level level, int plane, int index, floatn values)
{
  STORE_LANES (float, PLANE_OF (cells, level, plane) + index, values);
}

INLINE void
store_vectors (global float *cells, Level level, int plane, int index, Vectors values)
{
  store_cells (cells, level, plane, index, values.x);
  store_cells (cells, level, plane + 1, index, values.y);
  store_cells (cells, level, plane + 2, index, values.z);
}

/* The mean of the samples in a cell that lie near their mean depth. Averaging across the edge of an
 * object would give a point that lies on no surface. */
typedef struct {
  floatn depth, tolerance, n_samples;
  Vectors point;
  floatn brightness, count;
} Mean;

INLINE Mean
start_mean (Level level, floatn depth_sum, floatn n_samples)
{
  const floatn depth = depth_sum / LARGER (n_samples, (floatn) 1), zero = 0;
  const Mean mean = { depth, depth * (0.02f + 2 * level.cell_angle), n_samples,
    { zero, zero, zero }, zero, zero };
  return mean;
}

INLINE void
add_to_mean (Mean *mean, intn is_sample, Vectors point, floatn brightness)
{
  const intn is_near = is_sample & (MAGNITUDE (point.z - mean->depth) <= mean->tolerance);

  mean->point = plus (mean->point, kept_where (is_near, point));
  mean->brightness += is_near ? brightness : (floatn) 0;
  mean->count += count_where (is_near);
}

INLINE void
store_mean (global float *cells, Level level, int x, int y, const Mean *mean)
{
  const intn has_point = (x + LANE_NUMBERS < level.width) & (2 * mean->count > mean->n_samples);
  const floatn share = has_point ? 1 / mean->count : (floatn) 0;
  const int index = y * level.stride + x;

  store_vectors (cells, level, PLANE_POINT, index, times (mean->point, share));
  store_cells (cells, level, PLANE_BRIGHTNESS, index, mean->brightness * share);
}

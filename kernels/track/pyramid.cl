/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The rest of a pyramid, from the points and brightness of its finest level. */

#include "cells.cl"

/* The cosine between a normal and its ray. Steeper cells mostly span the edge of an object. */
#define MIN_FACING 0.15f
/* The second difference of depths, in sides of a cell, from which a surface is not smooth. */
#define MAX_BEND 3

kernel void
halve_level (global float *cells, Level fine, Level level)
{
  FOR_EACH_RUN (x, y, level.stride, level.height)
  {
    const intn corner =
        2 * y * fine.stride + 2 * SMALLER (x + LANE_NUMBERS, (intn) (level.width - 1));
    Vectors points[4];
    floatn sum = 0, count = 0;

    UNROLL
    for (int i = 0; i < 4; i++) {
      points[i] = gather_vectors (cells, fine, PLANE_POINT, corner + i / 2 * fine.stride + i % 2);
      sum += points[i].z;
      count += count_where (points[i].z > 0);
    }

    Mean mean = start_mean (level, sum, count);
    UNROLL
    for (int i = 0; i < 4; i++) {
      add_to_mean (&mean, points[i].z > 0, points[i],
          gather_cells (cells, fine, PLANE_BRIGHTNESS, corner + i / 2 * fine.stride + i % 2));
    }
    store_mean (cells, level, x, y, &mean);
  }
}

typedef struct {
  Vectors point;
  floatn brightness;
  intn is_smooth;
} Difference;

/* Between the cells that lie @step after and before those at @index, which have the depth @z. */
INLINE Difference
difference_across (global const float *cells, Level level, int index, int step, floatn z)
{
  const Vectors before = load_vectors (cells, level, PLANE_POINT, index - step);
  const Vectors after = load_vectors (cells, level, PLANE_POINT, index + step);
  const Difference difference = {
    minus (after, before),
    load_cells (cells, level, PLANE_BRIGHTNESS, index + step) -
        load_cells (cells, level, PLANE_BRIGHTNESS, index - step),
    (before.z > 0) & (after.z > 0) &
        (MAGNITUDE (before.z + after.z - 2 * z) < MAX_BEND * level.cell_angle * z),
  };
  return difference;
}

/* Finds normals and gradients. A gradient is at right angles to its ray, since a point that moves
 * along its ray keeps its pixel. */
kernel void
differentiate_level (global float *cells, Level level)
{
  FOR_EACH_RUN (x, y, level.stride, level.height)
  {
    const int index = y * level.stride + x;
    const intn column = x + LANE_NUMBERS, row = y;
    const Vectors point = load_vectors (cells, level, PLANE_POINT, index);
    const Difference right = difference_across (cells, level, index, 1, point.z);
    const Difference down = difference_across (cells, level, index, level.stride, point.z);
    const Vectors normal = outer (right.point, down.point);
    const floatn length = sqrt (inner (normal, normal)), facing = inner (normal, point);
    const intn has_normal = (column > 0) & (column < level.width - 1) & (row > 0) &
        (row < level.height - 1) & (point.z > 0) & right.is_smooth & down.is_smooth & (length > 0) &
        (MAGNITUDE (facing) > MIN_FACING * length * sqrt (inner (point, point)));
    const Vectors gradient = plus (times (outer (down.point, point), right.brightness),
        times (outer (point, right.point), down.brightness));

    store_vectors (cells, level, PLANE_NORMAL, index,
        kept_where (has_normal, times (normal, 1 / (facing > 0 ? -length : length))));
    store_vectors (
        cells, level, PLANE_GRADIENT, index, kept_where (has_normal, times (gradient, 1 / facing)));
  }
}

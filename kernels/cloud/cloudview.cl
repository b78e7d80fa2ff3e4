/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Draws points as squares, with a depth test. Of the points at a pixel's nearest depth, the one
 * with the greatest colour wins, so the picture does not depend on the order of the work-items. */

#include <lane-loads.cl>

#include "points.cl"

/* Samples one of every @length points, and gives in w how many valid points it stands for. The
 * sample's place is scattered, or samples of whole rows would all lie at the picture's left
 * edge. */
kernel void
sample_points (global const uchar *cloud, GstClvPoints points, global float4 *samples, uint length)
{
  const uint first = get_global_id (0) * length, end = SMALLER (first + length, points.count);
  const uint wanted = first + ((uint) get_global_id (0) * 2654435761u >> 8) % length;
  float4 sample = 0;

  for (uint i = first; i < end; i++) {
    const float3 point = load_vector (point_at (cloud, points, i));

    if (is_finite_vector (point))
      sample = (float4) (i <= wanted || sample.w == 0 ? point : sample.xyz, sample.w + 1);
  }
  samples[get_global_id (0)] = sample;
}

typedef struct {
  floatn x, y, z;
  intn bgr;
} PointLanes;

/* The points from @first on. Lanes past the cloud's end repeat its last point. */
INLINE PointLanes
load_points (global const uchar *cloud, GstClvPoints points, uint first)
{
  FloatLanes x, y, z;
  IntLanes bgr;

  UNROLL
  for (int i = 0; i < LANES; i++) {
    global const SCATTERED uint *point =
        point_at (cloud, points, SMALLER (first + i, points.count - 1));

    x.at[i] = as_float (point[0]);
    y.at[i] = as_float (point[1]);
    z.at[i] = as_float (point[2]);
    bgr.at[i] = point[points.color];
  }
  const PointLanes lanes = { x.all, y.all, z.all, bgr.all };
  return lanes;
}

/* Each square covers the pixels from (left, top) to before (right, bottom). The bits of positive
 * floats sort as the floats do, so depths are compared as integers. */
typedef struct {
  IntLanes left, top, right, bottom;
  IntLanes depth;
  intn shows;
} Squares;

/* The points' squares, clipped to the picture's rows from @top to before @bottom. A square that
 * does not show is empty. */
INLINE Squares
place_points (const GstClvView *view, PointLanes points, int top, int bottom)
{
  const floatn px = points.x - view->centre[0], py = points.y - view->centre[1],
               pz = points.z - view->centre[2];
  const float *m = view->eye.at;
  const floatn z = m[8] * px + m[9] * py + m[10] * pz + m[11];
  /* The far corner of the square, which is positive wherever any of the square shows. */
  const int size = view->point_size;
  const float margin = 0.5f * size + 1;
  const floatn x = (m[0] * px + m[1] * py + m[2] * pz + m[3]) / z + margin;
  const floatn y = (m[4] * px + m[5] * py + m[6] * pz + m[7]) / z + margin;
  const intn shows = is_finite (points.x) & is_finite (points.y) & is_finite (points.z) &
      (z > view->nearest_drawn) & (x >= 1) & (x < (float) (view->width + size)) &
      (y >= (float) (top + 1)) & (y < (float) (bottom + size));
  const intn right = CONVERT_LANES (int, shows ? x : (floatn) 0);
  const intn end = CONVERT_LANES (int, shows ? y : (floatn) 0);
  const Squares squares = { { LARGER (right - size, (intn) 0) },
    { LARGER (end - size, (intn) top) }, { SMALLER (right, (intn) view->width) },
    { SMALLER (end, (intn) bottom) }, { LANES_AS (int, z) }, shows };

  return squares;
}

/* A peak of one at @centre that falls to a floor, so that no depth is as dark as the background. */
INLINE intn
ramp_level (floatn position, float centre)
{
  const floatn level = 1.5f - 3.5f * MAGNITUDE (position - centre);

  return CONVERT_LANES (int, 255 * CLAMPED (level, (floatn) 0.15f, (floatn) 1));
}

/* As RGBA. By depth, near points are red and far ones blue. */
INLINE intn
color_points (const GstClvView *view, PointLanes points)
{
  if (view->own_colors) {
    const intn bgr = points.bgr;
    return (int) OPAQUE_BLACK | (bgr & 0xff) << 16 | (bgr & 0xff00) | (bgr >> 16 & 0xff);
  }

  const float *axis = view->ramp_axis;
  const floatn along = points.x * axis[0] + points.y * axis[1] + points.z * axis[2];
  const floatn scaled = (along - view->ramp_start) * view->ramp_scale;
  const floatn position = CLAMPED (scaled, (floatn) 0, (floatn) 1);
  return (int) OPAQUE_BLACK | ramp_level (position, 0.85f) << 16 |
      ramp_level (position, 0.5f) << 8 | ramp_level (position, 0.15f);
}

#if SHAPE_CPU

/* How many points ahead the cloud is prefetched. */
#define AHEAD 256

/* Atomics are slow on CPUs, so each work-item has a strip of the picture to itself, and looks at
 * every point. */
kernel void
draw_points (global const uchar *restrict cloud, GstClvPoints points, global uint *restrict nearest,
    global uint *restrict picture, GstClvView view_argument)
{
  /* A private copy, so that the compiler knows that no store changes the argument. */
  const GstClvView view = view_argument;
  const int top = STRIP_START (get_group_id (1), view.height);
  const int bottom = STRIP_START (get_group_id (1) + 1, view.height);

  /* Clearing the strip here brings it into this core's cache. */
  for (int at = top * view.width; at < bottom * view.width; at++) {
    nearest[at] = as_uint (INFINITY);
    picture[at] = OPAQUE_BLACK;
  }

  for (uint first = 0; first < points.count; first += LANES) {
    FETCH_FOR_LATER (point_at (cloud, points, first + AHEAD));
    FETCH_FOR_LATER (point_at (cloud, points, first + AHEAD + LANES / 2));
    const PointLanes lanes = load_points (cloud, points, first);
    const Squares squares = place_points (&view, lanes, top, bottom);

    if (!is_any (squares.shows))
      continue;
    /* The next row of an organized cloud usually lands just below this one. */
    const uint below = (squares.bottom.at[0] + 1) * view.width + squares.left.at[0];
    FETCH_FOR_WRITING (nearest + below);
    FETCH_FOR_WRITING (picture + below);

    const IntLanes colors = { color_points (&view, lanes) };
    for (int i = 0; i < LANES; i++) {
      const ulong key = (ulong) squares.depth.at[i] << 32 | (uint) ~colors.at[i];

      for (int y = squares.top.at[i]; y < squares.bottom.at[i]; y++) {
        NO_UNROLL
        for (int x = squares.left.at[i]; x < squares.right.at[i]; x++) {
          const uint at = y * view.width + x;
          const ulong least = SMALLER (key, (ulong) nearest[at] << 32 | ~picture[at]);

          nearest[at] = least >> 32;
          picture[at] = ~(uint) least;
        }
      }
    }
  }
}

#else

/* OpenCL 1.2 has no atomics wide enough for a depth with a colour, so there are two passes. */
kernel void
find_nearest (global const uchar *cloud, GstClvPoints points, global uint *nearest, GstClvView view)
{
  FOR_EACH_RUN (i, row, points.count, 1)
  {
    const Squares square = place_points (&view, load_points (cloud, points, i), 0, view.height);

    for (int y = square.top.all; y < square.bottom.all; y++) {
      for (int x = square.left.all; x < square.right.all; x++)
        atomic_min (nearest + y * view.width + x, (uint) square.depth.all);
    }
  }
}

/* The slack is for compilers that round the depth another way here than in find_nearest(). */
#define DEPTH_SLACK 4

kernel void
draw_points (global const uchar *cloud, GstClvPoints points, global const uint *nearest,
    global uint *picture, GstClvView view)
{
  FOR_EACH_RUN (i, row, points.count, 1)
  {
    const PointLanes point = load_points (cloud, points, i);
    const Squares square = place_points (&view, point, 0, view.height);
    const uint color = color_points (&view, point);

    for (int y = square.top.all; y < square.bottom.all; y++) {
      for (int x = square.left.all; x < square.right.all; x++) {
        if ((uint) square.depth.all - DEPTH_SLACK <= nearest[y * view.width + x])
          atomic_max (picture + y * view.width + x, color);
      }
    }
  }
}

#endif

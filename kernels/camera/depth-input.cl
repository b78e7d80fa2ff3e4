/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading depth pictures and their rays. gst/camera/depth-input.c fills the struct.
 *
 * Options: DEPTH_* describe the frames. */

#include <cloud.cl>
#include <lane-loads.cl>

#include "coordinates.cl"
#include "depth-input.h"

typedef GstClvDepthArgument Depth;

/* Every @step-th pixel from (u, v), one a lane. Columns outside the picture repeat the edge. */
typedef struct {
  int u, v, step;
  int is_contiguous;
} Run;

INLINE Run
run_at (const Depth *depth, int u, int v, int step)
{
  const Run run = { u, LARGER (SMALLER (v, depth->picture.height - 1), 0), step,
    step == 1 && u >= 0 && u + LANES <= depth->picture.width };
  return run;
}

INLINE Run
run_beside (const Depth *depth, Run run, int right, int down)
{
  return run_at (depth, run.u + right, run.v + down, run.step);
}

INLINE floatn
columns_of (Run run)
{
  return CONVERT_LANES (float, run.u + LANE_NUMBERS * run.step);
}

INLINE int
column_of (const Depth *depth, Run run, int lane)
{
  return LARGER (SMALLER (run.u + lane * run.step, depth->picture.width - 1), 0);
}

INLINE floatn
load_samples (global const uchar *pixels, const Depth *depth, Run run)
{
  global const uchar *row = pixels + sample_offset (depth->picture, 0, run.v);

  if (run.is_contiguous)
    return samples_to_floats (load_packed (row + run.u * DEPTH_STEP, DEPTH_SAMPLE), DEPTH_SAMPLE);

  FloatLanes raw;
  UNROLL
  for (int i = 0; i < LANES; i++)
    raw.at[i] = load_float (row + column_of (depth, run, i) * DEPTH_STEP, DEPTH_SAMPLE, 0);
  return raw.all;
}

INLINE floatn
load_raw (global const uchar *pixels, const Depth *depth, Run run)
{
  const floatn stored = load_samples (pixels, depth, run);
  const floatn samples = stored == GST_CLV_SATURATED_DEPTH ? (floatn) 0 : stored;

  if (depth->disparity_factor == 0)
    return samples;

  const floatn disparity = samples * depth->disparity_scale + depth->disparity_offset;
  const intn is_match = is_finite (samples) & (samples != 0) & (samples != depth->no_match) &
      (samples <= depth->widest_match) & (disparity > 0);
  return is_match ? depth->disparity_factor / disparity : (floatn) 0;
}

/* @rays holds every pixel's x and then every pixel's y. */
INLINE Pairs
load_rays (global const float *rays, const Depth *depth, Run run)
{
  if (!depth->has_rays) {
    const Pairs computed = {
      (columns_of (run) - depth->cx) * depth->inverse_fx,
      (floatn) ((run.v - depth->cy) * depth->inverse_fy),
    };
    return computed;
  }

  global const float *row_x = rays + (size_t) run.v * depth->picture.width;
  global const float *row_y = row_x + (size_t) depth->picture.height * depth->picture.width;
  if (run.is_contiguous) {
    const Pairs loaded = { LOAD_LANES (float, row_x + run.u), LOAD_LANES (float, row_y + run.u) };
    return loaded;
  }

  FloatLanes x, y;
  UNROLL
  for (int i = 0; i < LANES; i++) {
    x.at[i] = row_x[column_of (depth, run, i)];
    y.at[i] = row_y[column_of (depth, run, i)];
  }
  const Pairs gathered = { x.all, y.all };
  return gathered;
}

INLINE intn
is_between (floatn raw, float lowest, float highest)
{
  const intn within = (raw != 0) & (raw >= lowest) & (raw <= highest);

  return DEPTH_SAMPLE == SAMPLE_F32 ? within & is_finite (raw) : within;
}

INLINE floatn
above_zero (const Depth *depth, floatn raw)
{
  return raw - depth->zero - depth->zero_rest;
}

INLINE intn
jumps_to (const Depth *depth, floatn raw, floatn neighbour)
{
  return is_between (neighbour, depth->lowest, depth->highest) &
      (MAGNITUDE (raw - neighbour) > depth->edge_threshold * above_zero (depth, raw));
}

INLINE intn
is_flying (global const uchar *pixels, const Depth *depth, Run run, floatn raw)
{
  return jumps_to (depth, raw, load_raw (pixels, depth, run_beside (depth, run, -1, 0))) |
      jumps_to (depth, raw, load_raw (pixels, depth, run_beside (depth, run, 1, 0))) |
      jumps_to (depth, raw, load_raw (pixels, depth, run_beside (depth, run, 0, -1))) |
      jumps_to (depth, raw, load_raw (pixels, depth, run_beside (depth, run, 0, 1)));
}

/* In metres, and NaN where @raw is outside the closed range. */
INLINE floatn
depth_between (const Depth *depth, floatn raw, float lowest, float highest)
{
  return is_between (raw, lowest, highest) ? above_zero (depth, raw) * depth->scale : (floatn) NAN;
}

/* z (M ray) + b, in which the product with M need not wait for z. NaN in @z or in a ray makes all
 * three coordinates NaN. */
INLINE Points
place_points (const Affine *transform, Pairs rays, floatn z)
{
  const float *m = transform->at;
  const Points points = {
    z * (m[0] * rays.x + (m[1] * rays.y + m[2])) + m[3],
    z * (m[4] * rays.x + (m[5] * rays.y + m[6])) + m[7],
    z * (m[8] * rays.x + (m[9] * rays.y + m[10])) + m[11],
  };
  return points;
}

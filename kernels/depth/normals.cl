/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Surface normals from each pixel's four neighbours. */

#include "../camera/depth-input.cl"

/* The pixel beside @run as a point, in units of the run's own depth. Where that neighbour is
 * missing or out of range, the run's own pixel stands in. Sets the lanes of @found that have a
 * neighbour. */
INLINE Points
point_beside (global const uchar *pixels, global const float *rays, const Depth *depth, Run run,
    int right, int down, Pairs ray, floatn inverse_z, intn *found)
{
  const Run beside = run_beside (depth, run, right, down);
  const floatn columns = columns_of (beside);
  const floatn z = inverse_z *
      depth_between (
          depth, load_raw (pixels, depth, beside), depth->lowest_kept, depth->highest_kept);
  const Pairs its_ray = load_rays (rays, depth, beside);
  const intn usable = is_finite (z) & is_finite (its_ray.x) & (columns >= 0) &
      (columns < (float) depth->picture.width) & ((intn) beside.v == run.v + down);
  const Points point = { usable ? z * its_ray.x : ray.x, usable ? z * its_ray.y : ray.y,
    usable ? z : (floatn) 1 };

  *found |= usable;
  return point;
}

/* The vector between the neighbours on both sides. If one is missing, the pixel itself stands
 * in. */
INLINE Points
find_tangent (global const uchar *pixels, global const float *rays, const Depth *depth, Run run,
    int right, int down, Pairs ray, floatn inverse_z, intn *found)
{
  const Points to = point_beside (pixels, rays, depth, run, right, down, ray, inverse_z, found);
  const Points from = point_beside (pixels, rays, depth, run, -right, -down, ray, inverse_z, found);
  const Points tangent = { to.x - from.x, to.y - from.y, to.z - from.z };
  return tangent;
}

/* Unit normals that face the camera, mapped by @turn. A pixel needs a neighbour in its row and one
 * in its column, or its normal is zeros. With edge-threshold, pixels at edges have been dropped, so
 * no normal reaches across an edge. */
INLINE Points
find_normals (global const uchar *pixels, global const float *rays, const Depth *depth,
    const Affine *turn, Run run, Pairs ray, floatn z)
{
  intn has_row = 0, has_column = 0;
  const Points a = find_tangent (pixels, rays, depth, run, 1, 0, ray, 1 / z, &has_row);
  const Points b = find_tangent (pixels, rays, depth, run, 0, 1, ray, 1 / z, &has_column);
  const Points cross = { a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
  const Points turned = {
    AFFINE_ROW (*turn, 0, cross.x, cross.y, cross.z),
    AFFINE_ROW (*turn, 1, cross.x, cross.y, cross.z),
    AFFINE_ROW (*turn, 2, cross.x, cross.y, cross.z),
  };

  const floatn inverse_length =
      1 / sqrt (turned.x * turned.x + turned.y * turned.y + turned.z * turned.z);
  const floatn scale =
      cross.x * ray.x + cross.y * ray.y + cross.z > 0 ? -inverse_length : inverse_length;
  const intn exists = has_row & has_column & is_finite (ray.x) & is_finite (scale) & (scale != 0);
  const Points normals = {
    exists ? turned.x * scale : (floatn) 0,
    exists ? turned.y * scale : (floatn) 0,
    exists ? turned.z * scale : (floatn) 0,
  };
  return normals;
}

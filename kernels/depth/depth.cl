/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Depth pictures to organized clouds.
 *
 * Options: DEPTH_* and COLOR_* describe the frames, COLORING says where colours come from, and
 * NORMALS whether points have normals. */

#include "../camera/color-camera.cl"
#include "depth.h"
#include "normals.cl"

#if COLORING >= COLORING_ALIGNED

/* Colour formats have one plane, so all components are @place bytes past their first samples. */
INLINE uint
load_level (global const uchar *pixels, const Color *color, int component, size_t place)
{
  global const uchar *first = pixels + color->picture[COLOR_COMPONENTS < 3 ? 0 : component].offset;
  const uint level = load_integer (first + place, COLOR_SAMPLE, 0);

  return COLOR_MAX == 255 ? level : (level * 255 + COLOR_MAX / 2) / COLOR_MAX;
}

/* Rounds to the nearest pixel. Lanes that are not @seen get 0. */
INLINE intn
nearest_pixel (floatn position, intn seen)
{
  return CONVERT_LANES (int, seen ? position + 0.5f : (floatn) 0);
}

/* The byte offsets of the nearest pixels from the first pixel. No plane spans 4 GiB. */
INLINE IntLanes
find_places (const Color *color, floatn x, floatn y, intn seen)
{
  const uintn rows = CONVERT_LANES (uint, nearest_pixel (y, seen));
  const uintn columns = CONVERT_LANES (uint, nearest_pixel (x, seen));
  const IntLanes places = { CONVERT_LANES (
      int, rows *(uint) color->picture[0].stride + columns * COLOR_STEP) };

  return places;
}

/* The colours of the nearest pixels, and black in the lanes that are not @seen. */
INLINE intn
load_colors (global const uchar *pixels, const Color *color, Pairs at, intn seen)
{
  const Component *components = color->picture;
  const IntLanes places = find_places (color, at.x, at.y, seen);
  IntLanes colors;

  if (COLOR_SAMPLE == SAMPLE_U8 && COLOR_STEP == 4) {
    /* Pixels are aligned words, and one load serves all of their bytes. */
    UNROLL
    for (int i = 0; i < LANES; i++)
      colors.at[i] = *(global const SCATTERED int *) (pixels + (components[0].offset & ~3UL) +
          (uint) places.at[i]);

    colors.all = (colors.all >> 8 * ((int) components[0].offset & 3) & 255) << 16 |
        (colors.all >> 8 * ((int) components[1].offset & 3) & 255) << 8 |
        (colors.all >> 8 * ((int) components[2].offset & 3) & 255);
  } else {
    UNROLL
    for (int i = 0; i < LANES; i++) {
      const uint place = places.at[i];

      colors.at[i] = load_level (pixels, color, 0, place) << 16 |
          load_level (pixels, color, 1, place) << 8 | load_level (pixels, color, 2, place);
    }
  }
  return (seen ? colors.all : (intn) 0) | (int) OPAQUE_BLACK;
}

INLINE intn
load_aligned_colors (global const uchar *pixels, const Color *color, Run run, Points points)
{
  /* Here the intrinsics map depth pixels to colour pixels. */
  const Pairs at = {
    columns_of (run) * color->fx + color->cx,
    (floatn) (run.v * color->fy + color->cy),
  };
  return load_colors (pixels, color, at, is_finite (points.z) & is_in_picture (color, at));
}

#endif
#if COLORING == COLORING_PROJECTED

#include "shadows.cl"

INLINE intn
load_projected_colors (global const uchar *pixels, global const float *z_buffer, const Color *color,
    Pairs rays, floatn z)
{
  const Points projected = project (color, rays, z);
  const Pairs at = { projected.x, projected.y };
  const intn inside = is_in_picture (color, at);

  /* The processor cannot foresee which rows of a large picture the next row of points will need. */
  const IntLanes next = find_places (color, at.x, at.y + color->row_spacing, inside);
  UNROLL
  for (int i = 0; i < LANES; i += 2)
    FETCH_FOR_LATER (pixels + color->picture[0].offset + (uint) next.at[i]);

  /* Neither load waits for the other, so their cache misses overlap. */
  const intn colors = load_colors (pixels, color, at, inside);

  return is_hidden (z_buffer, color, projected, inside) ? (intn) OPAQUE_BLACK : colors;
}

#endif

#define NORMAL_WORD (COLORING == COLORING_NONE ? 3 : 4)
#define POINT_WORDS (NORMAL_WORD + 3 * NORMALS)

#if SHAPE_CPU

/* Written as one shuffle, these compile to three times as many instructions. */
INLINE void
store_run (global int *run, int8 x, int8 y, int8 z, int8 colors)
{
  if (POINT_WORDS == 3) {
    /* Each value moves to the lane that it has in its own vector of the result. */
    const int8 xs = x.s03614725, ys = y.s50361472, zs = z.s25036147;
    const int8 third = LANE_NUMBERS % 3;

    STORE (int, 8, run, third == 0 ? xs : third == 1 ? ys : zs);
    STORE (int, 8, run + 8, third == 0 ? zs : third == 1 ? xs : ys);
    STORE (int, 8, run + 16, third == 0 ? ys : third == 1 ? zs : xs);
  } else {
    const int8 c = colors;

    STORE (int, 8, run, ((int8) (x.s0, y.s0, z.s0, c.s0, x.s1, y.s1, z.s1, c.s1)));
    STORE (int, 8, run + 8, ((int8) (x.s2, y.s2, z.s2, c.s2, x.s3, y.s3, z.s3, c.s3)));
    STORE (int, 8, run + 16, ((int8) (x.s4, y.s4, z.s4, c.s4, x.s5, y.s5, z.s5, c.s5)));
    STORE (int, 8, run + 24, ((int8) (x.s6, y.s6, z.s6, c.s6, x.s7, y.s7, z.s7, c.s7)));
  }
}

#endif

/* Stores up to @count points. Colours stay integers, since some are signalling NaNs as floats. */
INLINE void
store_points (global int *run, Points points, intn colors, int count)
{
#if SHAPE_CPU
  if (count >= LANES) {
    store_run (run, as_int8 (points.x), as_int8 (points.y), as_int8 (points.z), colors);
    return;
  }
#endif
  const FloatLanes x = { points.x }, y = { points.y }, z = { points.z };
  const IntLanes color = { colors };

  for (int i = 0; i < SMALLER (count, LANES); i++) {
    const int4 point = (int4) (as_int (x.at[i]), as_int (y.at[i]), as_int (z.at[i]), color.at[i]);

    if (POINT_WORDS == 3)
      vstore3 (point.xyz, i, run);
    else
      ((global int4 *) run)[i] = point;
  }
}

INLINE void
store_points_with_normals (global int *run, Points points, intn colors, Points normals, int count)
{
  const FloatLanes xyz[] = { { points.x }, { points.y }, { points.z } };
  const FloatLanes normal[] = { { normals.x }, { normals.y }, { normals.z } };
  const IntLanes color = { colors };

  for (int i = 0; i < SMALLER (count, LANES); i++) {
    global int *point = run + i * POINT_WORDS;

    UNROLL
    for (int axis = 0; axis < 3; axis++) {
      point[axis] = as_int (xyz[axis].at[i]);
      point[NORMAL_WORD + axis] = as_int (normal[axis].at[i]);
    }
    if (COLORING != COLORING_NONE)
      point[3] = color.at[i];
  }
}

/* The commonest case, in a loop without branches. The row's last run is left to the caller, and its
 * column is returned. */
INLINE int
unproject_plain_row (global const uchar *pixels, global const float *rays, global int *row,
    Depth depth_copy, const Affine *transform, int v, int has_rays)
{
  const Depth *depth = &depth_copy;
  int u = 0;

  /* As constants, these take their tests out of the loop. */
  depth_copy.has_rays = has_rays;
  depth_copy.disparity_factor = 0;
  for (; u + LANES < depth->cloud_width; u += LANES) {
    const Run run = { u, v, 1, true };
    const floatn z = depth_between (
        depth, load_raw (pixels, depth, run), depth->lowest_kept, depth->highest_kept);

    store_points (row + (size_t) u * POINT_WORDS,
        place_points (transform, load_rays (rays, depth, run), z), 0, LANES);
  }
  return u;
}

kernel void
unproject (global const uchar *restrict pixels, global const float *restrict rays,
    global const uchar *restrict color_pixels, global const float *restrict z_buffer,
    global int *restrict cloud, Depth depth_argument, Color color_argument,
    Affine transform_argument, Affine normal_transform)
{
  /* Private copies, so that the compiler knows that no store changes the arguments. */
  const Depth depth = depth_argument;
  const Color color = color_argument;
  const Affine transform = transform_argument;
  const int step = depth.decimation;

  FOR_EACH_RUN (x, y, depth.cloud_width, depth.cloud_height)
  {
    global int *row = cloud + (size_t) y * depth.cloud_width * POINT_WORDS;

    if (SHAPE_CPU && POINT_WORDS == 3 && x == 0 && step == 1 && depth.edge_threshold == 0 &&
        depth.disparity_factor == 0) {
      x = depth.has_rays ? unproject_plain_row (pixels, rays, row, depth, &transform, y, true)
                         : unproject_plain_row (pixels, rays, row, depth, &transform, y, false);
    }

    const Run run = run_at (&depth, x * step, y * step, step);
    const floatn raw = load_raw (pixels, &depth, run);
    floatn z = depth_between (&depth, raw, depth.lowest_kept, depth.highest_kept);

    if (depth.edge_threshold > 0)
      z = is_flying (pixels, &depth, run, raw) ? (floatn) NAN : z;

    const Pairs ray = load_rays (rays, &depth, run);
    const Points points = place_points (&transform, ray, z);
#if COLORING == COLORING_PROJECTED
    const intn colors = load_projected_colors (color_pixels, z_buffer, &color, ray, z);
#elif COLORING == COLORING_ALIGNED
    const intn colors = load_aligned_colors (color_pixels, &color, run, points);
#else
    const intn colors = (int) OPAQUE_BLACK;
#endif
#if NORMALS
    store_points_with_normals (row + x * POINT_WORDS, points, colors,
        find_normals (pixels, rays, &depth, &normal_transform, run, ray, z), depth.cloud_width - x);
#else
    store_points (row + x * POINT_WORDS, points, colors, depth.cloud_width - x);
#endif
  }
}

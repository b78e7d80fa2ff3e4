/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fuses a depth frame into a truncated signed distance field, after Curless and Levoy.
 *
 * 1. measure_pixels() turns samples into metres, and finds the bricks around each point.
 * 2. claim_slots() counts the new ones. The host then makes room, or refuses the frame.
 * 3. open_bricks() gives each of them its index.
 * 4. update_voxels() projects every voxel in view into the frame, and adds the distance that it
 *    finds there to the voxel's mean. Each voxel has one work-item, so no sum depends on an order.
 *
 * Options: DEPTH_* describe the frames, and ITEMS. */

#include "../camera/color-camera.cl"
#include "bricks.cl"

/* In bricks. The corners of a surface's cubes are up to one voxel from it, and normals take one
 * more. The widest margin keeps a box within 4 bricks. */
#define MARGIN (2.0f / GST_CLV_BRICK_SIDE)
#define WIDEST_MARGIN 1.49f

/* A frame overstates the distance to a surface that it sees at a slant. So a distance of d
 * truncations has the weight 1 / (1 + DOUBT |d|), which halves the error on a ball. */
#define DOUBT 7.0f
/* A voxel's weight decays over this many updates. However long a surface has stood, it is gone once
 * MEMORY * ln 2 frames have seen through it. */
#define MEMORY 128
#define FULL_WEIGHT 256.0f
#define FULL_DISTANCE 32767.0f

/* A depth is 0 in a hole. Beyond max-depth it is negated: such a pixel adds no surface, but still
 * shows that the space before it is free. */
kernel void
measure_pixels (global const uchar *restrict pixels, global const float *restrict rays,
    global float *restrict depths, global int *restrict boxes, global GstClvTally *restrict tally,
    Depth depth_argument, GstClvFrustum frustum_argument)
{
  /* Private copies, so that the compiler knows that no store changes the arguments. */
  const Depth depth = depth_argument;
  const GstClvFrustum frustum = frustum_argument;
  const int n_pixels = frustum.pitch * depth.picture.height;

  if (get_group_id (0) == 0 && get_group_id (1) == 0) {
    for (uint i = get_local_id (0); i < sizeof *tally / sizeof (uint); i += get_local_size (0))
      ((global uint *) tally)[i] = 0;
  }

  FOR_EACH_RUN (x, y, frustum.pitch, depth.picture.height)
  {
    const Run run = run_at (&depth, x, y, 1);
    const floatn raw = load_raw (pixels, &depth, run);
    intn is_depth =
        is_between (raw, depth.lowest_kept, depth.highest) & (x + LANE_NUMBERS < depth.cloud_width);

    if (depth.edge_threshold > 0)
      is_depth &= !is_flying (pixels, &depth, run, raw);

    const intn is_kept = raw <= depth.highest_kept;
    const floatn z = is_depth ? above_zero (&depth, raw) * depth.scale : (floatn) 0;
    const Points at = place_points (&frustum.to_bricks, load_rays (rays, &depth, run), z);
    const floatn margin = SMALLER (MARGIN + z * frustum.pixel_size, (floatn) WIDEST_MARGIN);
    const floatn lowest = SMALLER (SMALLER (at.x, at.y), at.z);
    const floatn highest = LARGER (LARGER (at.x, at.y), at.z);
    const intn has_box = is_depth & is_kept & is_finite (at.x) & (lowest > 2.0f) &
        (highest < 2.0f * GST_CLV_REACH - 2);

#define BRICK(place) CONVERT_LANES (int, has_box ? (place) : (floatn) 0)
    const intn left = BRICK (at.x - margin), top = BRICK (at.y - margin),
               front = BRICK (at.z - margin);
    const intn sides = (BRICK (at.x + margin) - left) | (BRICK (at.y + margin) - top) << 2 |
        (BRICK (at.z + margin) - front) << 4;
#undef BRICK
    const int pixel = y * frustum.pitch + x;

    STORE_LANES (float, depths + pixel, is_kept ? z : -z);
    STORE_LANES (int, boxes + pixel, left | top << 16);
    STORE_LANES (int, boxes + n_pixels + pixel, has_box ? front | sides << 16 | HAS_BOX : (intn) 0);
  }
}

INLINE bool
is_in_view (const GstClvFrustum *frustum, float4 brick)
{
  bool is_inside = true;

  UNROLL
  for (int i = 0; i < 5; i++) {
    const float4 side = frustum->sides[i];

    is_inside &= side.x * brick.x + side.y * brick.y + side.z * brick.z + side.w >= 0;
  }
  return is_inside;
}

/* The pixels nearest to where @lens sees @points, or 0 in the lanes that are not @seen. */
INLINE intn
find_pixels (const Color *lens, int pitch, Points points, intn *seen)
{
  const floatn inverse_z = 1 / points.z;
  Pairs ray = { points.x * inverse_z, points.y * inverse_z };

  *seen = points.z > 0;
  if (lens->model != LENS_NONE) {
    const floatn r2 = ray.x * ray.x + ray.y * ray.y;

    *seen &= r2 <= lens->unfolded_radius_squared;
    ray = distort (lens, ray.x, ray.y, r2);
  }

  const Pairs at = { lens->fx * ray.x + (lens->skew * ray.y + lens->cx),
    lens->fy * ray.y + lens->cy };
  *seen &= is_in_picture (lens, at);
  return CONVERT_LANES (int, *seen ? at.y + 0.5f : (floatn) 0) * pitch +
      CONVERT_LANES (int, *seen ? at.x + 0.5f : (floatn) 0);
}

/* Adds @distances, in truncations, where @counts. Returns their share of the new means. */
INLINE floatn
add_distances (global GstClvBrick *brick, int voxel, floatn distances, intn counts, intn is_near)
{
  const intn old_means = CONVERT_LANES (int, LOAD_LANES (short, brick->distances + voxel));
  const intn old_weights = CONVERT_LANES (int, LOAD_LANES (ushort, brick->weights + voxel));
  const intn sightings = CONVERT_LANES (int, LOAD_LANES (ushort, brick->sightings + voxel));
  const floatn own = FULL_WEIGHT / (1 + DOUBT * MAGNITUDE (distances));
  const floatn weights = CONVERT_LANES (float, old_weights) * (1 - 1.0f / MEMORY) + own;
  const floatn share = own / weights;
  const floatn before = CONVERT_LANES (float, old_means);
  /* The conversion rounds towards zero, so the sum is made positive for it. */
  const intn means =
      CONVERT_LANES (int, before + share * (distances * FULL_DISTANCE - before) + 32768.5f) - 32768;

  STORE_LANES (short, brick->distances + voxel, CONVERT_LANES (short, counts ? means : old_means));
  STORE_LANES (ushort, brick->weights + voxel,
      CONVERT_LANES (ushort, counts ? CONVERT_LANES (int, weights + 0.5f) : old_weights));
  STORE_LANES (ushort, brick->sightings + voxel,
      CONVERT_LANES (ushort, SMALLER (sightings + (is_near & 1), (intn) 0xffff)));
  return share;
}

/* Rounding to the nearest would swallow every small step, and leave the mean where it began. So
 * @rounding, from 0 to 1, differs from frame to frame. */
INLINE intn
mix_colors (intn old, intn seen, floatn share, float rounding)
{
  const floatn own_share = old != 0 ? share : (floatn) 1;
  intn mixed = GST_CLV_IS_PAINTED;

  UNROLL
  for (int shift = 0; shift < 30; shift += 10) {
    const floatn before = CONVERT_LANES (float, old >> shift & 1023);
    const floatn own = CONVERT_LANES (float, seen >> shift & 1023);

    mixed |= CONVERT_LANES (int, own_share *(own - before) + (before + rounding)) << shift;
  }
  return mixed;
}

/* A work-item's runs of voxels in one brick. */
#define N_RUNS (GST_CLV_BRICK_VOXELS / (ITEMS * LANES))
#define VOXEL_OF(run) ((int) get_local_id (0) + (run) *ITEMS * LANES)
#if SHAPE_CPU
#define FOR_EACH_OWN(run) \
  NO_UNROLL \
  for (int run = 0; run < N_RUNS; run++)
#else
#define FOR_EACH_OWN(run) \
  UNROLL \
  for (int run = 0; run < N_RUNS; run++)
#endif

/* Further than any depth. */
#define UNSEEN 1e30f

/* The frame's depths and colours at a work-item's voxels. Each step is done for all these voxels
 * before the next, so that the cache misses in the frame overlap. */
typedef struct {
  floatn z[N_RUNS]; /* The voxels' own depths, or UNSEEN. */
  IntLanes pixels[N_RUNS], colors[N_RUNS];
  FloatLanes depths[N_RUNS];
} Lookups;

INLINE void
project_brick (const GstClvFrustum *frustum, const Color *lens, float4 corner, Lookups *lookups)
{
  FOR_EACH_OWN (run)
  {
    const int voxel = VOXEL_OF (run);
    const floatn x = corner.x + CONVERT_LANES (float, (voxel & (8 - LANES)) + LANE_NUMBERS);
    const float y = corner.y + (voxel >> 3 & 7), z = corner.z + (voxel >> 6);
    const Points points = { AFFINE_ROW (frustum->to_camera, 0, x, y, z),
      AFFINE_ROW (frustum->to_camera, 1, x, y, z), AFFINE_ROW (frustum->to_camera, 2, x, y, z) };
    intn seen;

    lookups->pixels[run].all = find_pixels (lens, frustum->pitch, points, &seen);
    lookups->z[run] = seen ? points.z : (floatn) UNSEEN;
  }
}

/* A macro, since @plane and @field hold either floats or integers. */
#define GATHER(lookups, field, plane) \
  FOR_EACH_OWN (run) \
  UNROLL \
  for (int i = 0; i < LANES; i++) \
  (lookups).field[run].at[i] = (plane)[(uint) (lookups).pixels[run].at[i]]

INLINE void
clear_brick (global GstClvBrick *brick, global int *colors, int has_colors)
{
  FOR_EACH_OWN (run)
  {
    STORE_LANES (short, brick->distances + VOXEL_OF (run), (LANES_OF (short)) 0);
    STORE_LANES (ushort, brick->weights + VOXEL_OF (run), (LANES_OF (ushort)) 0);
    STORE_LANES (ushort, brick->sightings + VOXEL_OF (run), (LANES_OF (ushort)) 0);
    if (has_colors)
      STORE_LANES (int, colors + VOXEL_OF (run), (intn) 0);
  }
}

INLINE void
update_brick (global GstClvBrick *brick, global int *colors, const Lookups *lookups,
    float per_truncation, int paints, float rounding)
{
  FOR_EACH_OWN (run)
  {
    const int voxel = VOXEL_OF (run);
    const floatn depth = lookups->depths[run].all;
    const floatn distances = (MAGNITUDE (depth) - lookups->z[run]) * per_truncation;
    const intn is_near = (depth > 0) & (MAGNITUDE (distances) < 1);
    const intn counts = is_near | (distances >= 1);

    if (!is_any (counts))
      continue;

    const floatn share =
        add_distances (brick, voxel, is_near ? distances : (floatn) 1, counts, is_near);
    if (paints && is_any (is_near)) {
      const intn old = LOAD_LANES (int, colors + voxel);
      const intn mixed = mix_colors (old, lookups->colors[run].all, share, rounding);

      STORE_LANES (int, colors + voxel, is_near ? mixed : old);
    }
  }
}

/* The bricks in view lie together in the array, so the work-groups take turns. A core takes several
 * at a time, since they share its cached pixels. */
#define BRICKS_A_TURN (SHAPE_CPU ? 32 : 1)

/* Bricks from @first_new on may hold the voxels of an earlier map, and are cleared first. @paints
 * is 0 for a frame without colours, and @has_colors is 0 for a volume without any. */
kernel void
update_voxels (global const SCATTERED float *restrict depths,
    global const SCATTERED int *restrict pixel_colors, global const Key *restrict keys,
    global GstClvBrick *restrict bricks, global int *restrict colors,
    GstClvFrustum frustum_argument, Color lens_argument, uint first_new, uint n_bricks,
    int has_colors, int paints, float rounding)
{
  const GstClvFrustum frustum = frustum_argument;
  const Color lens = lens_argument;
  Lookups lookups;

  for (uint turn = get_group_id (0) * BRICKS_A_TURN; turn < n_bricks;
       turn += get_num_groups (0) * BRICKS_A_TURN) {
    for (uint index = turn; index < SMALLER (turn + BRICKS_A_TURN, n_bricks); index++) {
      global int *brick_colors = colors + (size_t) index * GST_CLV_BRICK_VOXELS;
      const float4 place = CONVERT (float, 4, keys[index] - frustum.origin);

      if (index >= first_new)
        clear_brick (bricks + index, brick_colors, has_colors);
      if (!is_in_view (&frustum, place))
        continue;

      project_brick (&frustum, &lens, place * GST_CLV_BRICK_SIDE, &lookups);
      GATHER (lookups, depths, depths);
      if (paints)
        GATHER (lookups, colors, pixel_colors);
      update_brick (
          bricks + index, brick_colors, &lookups, frustum.per_truncation, paints, rounding);
    }
  }
}

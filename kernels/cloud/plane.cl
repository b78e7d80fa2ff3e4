/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the plane that holds most points, and splits a cloud by it.
 *
 * 1. sample_points() draws a few thousand of the points.
 * 2. try_planes() lays planes through three samples each. Each work-group screens its planes on a
 *    part of the samples, and refits its best one to all of them.
 * 3. measure_slab() gives the moments of all the points near a plane, for the host to refit it.
 *
 * Random numbers are hashes of their places, and sums have a fixed order, so results repeat.
 * Options: those of moments.cl. */

#define EXACT_BITS 0

#include <segments.cl>

#include "../common/moments/runs.cl"
#include "points.cl"
#include "slab.cl"

#define SCREENING_SAMPLES 256
#define REFITS 3
#define LARGE_PRIME 2654435761ul
/* The sums of a refit. No more would fit the scratch memory of the reduction. */
#define REFIT_SUMS 9

typedef floatn Values;

typedef struct {
  global const uchar *cloud;
  GstClvPoints points;
  GstClvSlab slab;
  float across[3], along[3]; /* The axes within the plane. */
} Source;

INLINE void
load_positions (global const uint *point, uint words, int remaining, floatn position[3])
{
#if NATIVE_VECTORS
  if (words == 3 && remaining >= LANES) {
    const float16 first = LOAD (float, 16, point);
    const float8 last = LOAD (float, 8, point + 16);

    position[0] = (float8) (first.s0369, first.scf, last.s25);
    position[1] = (float8) (first.s147a, first.sd, last.s036);
    position[2] = (float8) (first.s258b, first.se, last.s147);
    return;
  }
#endif
  UNROLL
  for (int k = 0; k < 3; k++) {
    position[k] = LANES_AS (float,
        load_lanes ((global const uchar *) (point + k), 4 * words, SAMPLE_F32, 0, remaining));
  }
}

#define DOT(axis, x, y, z) ((axis)[0] * (x) + (axis)[1] * (y) + (axis)[2] * (z))

/* A sample is a point in the plane's own axes, where its small height is summed without loss. */
INLINE Values
read_samples (const Source *source, int x, int y, int remaining, Values sample[VARIABLES])
{
  const float *centre = source->slab.centre;
  floatn p[3];

  load_positions (point_at (source->cloud, source->points, x), source->points.words, remaining, p);
  sample[0] = DOT (source->across, p[0] - centre[0], p[1] - centre[1], p[2] - centre[2]);
  sample[1] = DOT (source->along, p[0] - centre[0], p[1] - centre[1], p[2] - centre[2]);
  sample[2] = heights_over (&source->slab, p[0], p[1], p[2]);
  return are_within (sample[2], source->slab.distance) ? (Values) 1 : (Values) 0;
}

#include "../common/moments/moments.cl"

INLINE float3
vector_of (const float numbers[3])
{
  return (float3) (numbers[0], numbers[1], numbers[2]);
}

INLINE void
set_vector (float numbers[3], float3 vector)
{
  numbers[0] = vector.x;
  numbers[1] = vector.y;
  numbers[2] = vector.z;
}

/* CPU drivers call dot() and cross() out of line. */
INLINE float
dot_product (float3 a, float3 b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE float3
cross_product (float3 a, float3 b)
{
  return a.yzx * b.zxy - a.zxy * b.yzx;
}

INLINE uint
scramble (uint seed)
{
  seed = (seed ^ seed >> 16) * 0x7feb352du;
  seed = (seed ^ seed >> 15) * 0x846ca68bu;
  return seed ^ seed >> 16;
}

/* A number below @count. */
INLINE uint
draw (uint seed, uint count)
{
  return (ulong) scramble (seed * 0x9e3779b9u + 1) * count >> 32;
}

INLINE float3
find_sample (
    global const uchar *cloud, GstClvPoints points, const GstClvPlaneSampling *sampling, uint i)
{
  const uint width = sampling->n_samples;
  /* Scattering the columns makes any part of the samples stand for the whole cloud. */
  const uint own_column = i * LARGE_PRIME % width;
  uint row = draw (i, sampling->n_rows);

  for (uint step = 0; step < sampling->n_rows && i < width; step++) {
    const uint column = own_column + draw (~row, width);
    const uint index = row * width + column - (column >= width ? width : 0);

    row += sampling->row_step;
    row -= row >= sampling->n_rows ? sampling->n_rows : 0;
    if (index >= points.count)
      continue;

    const float3 point = load_vector (point_at (cloud, points, index));
    bool is_usable = is_finite_vector (point);
    for (uint k = 0; k < sampling->n_excluded; k++)
      is_usable &= !is_in_slab (&sampling->excluded[k], point);
    if (is_usable)
      return point;
  }
  return as_float3 ((uint3) 0x7fc00000u);
}

/* A walk that meets no point gives NaN. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
sample_points (global const uchar *restrict cloud, GstClvPoints points,
    GstClvPlaneSampling sampling, global float *restrict samples, uint length)
{
  FOR_EACH_IN_SEGMENT (i, (uint) PLANE_SAMPLES, length)
  {
    const float3 point = find_sample (cloud, points, &sampling, i);

    samples[i] = point.x;
    samples[PLANE_SAMPLES + i] = point.y;
    samples[2 * PLANE_SAMPLES + i] = point.z;
  }
}

INLINE float3
sample_at (global const float *samples, uint i)
{
  return (float3) (samples[i], samples[PLANE_SAMPLES + i], samples[2 * PLANE_SAMPLES + i]);
}

/* One group moves the samples that found a point to the front, and writes their @count. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
pack_samples (global const float *restrict samples, global float *restrict packed,
    global uint *restrict count)
{
  local uint sums[ITEMS];
  const uint first = get_local_id (0) * (PLANE_SAMPLES / ITEMS),
             end = first + PLANE_SAMPLES / ITEMS;
  uint own = 0, total;

  for (uint i = first; i < end; i++)
    own += is_finite_vector (sample_at (samples, i));

  uint front = scan (own, sums, &total), back = total + first - front;
  for (uint i = first; i < end; i++) {
    const uint place = is_finite_vector (sample_at (samples, i)) ? front++ : back++;

    for (uint k = 0; k < 3; k++)
      packed[k * PLANE_SAMPLES + place] = samples[k * PLANE_SAMPLES + i];
  }
  if (get_local_id (0) == 0)
    *count = total;
}

/* The vector from sample @start to the nearest of @choices other samples. Near points are likelier
 * to share a small plane, and far ones fix a large plane better, so trials differ in @choices. */
INLINE float3
draw_edge (global const float *samples, uint count, uint start, uint seed, uint choices)
{
  float3 nearest = 0;
  float least = FLT_MAX;

  for (uint k = 0; k < choices; k++) {
    const uint other = draw (seed + k, count - 1);
    const float3 edge = sample_at (samples, other + (other >= start)) - sample_at (samples, start);
    const float square = dot_product (edge, edge);

    nearest = square < least ? edge : nearest;
    least = SMALLER (square, least);
  }
  return nearest;
}

/* The normal points to the origin's side, or to either side of a slab that holds the origin. */
INLINE bool
is_allowed (const GstClvSlab *slab, const GstClvPlaneTrials *trials)
{
  const float origin = -dot_product (vector_of (slab->normal), vector_of (slab->centre));
  const float cosine = dot_product (vector_of (slab->normal), vector_of (trials->axis));

  return (origin >= -slab->distance && cosine >= trials->min_cosine) ||
      (origin <= slab->distance && -cosine >= trials->min_cosine);
}

/* False if the trial's three samples fix no plane that is allowed. */
INLINE bool
draw_slab (global const float *samples, uint count, const GstClvPlaneTrials *trials, uint trial,
    GstClvSlab *slab)
{
  const uint seed = 32 * trial, choices = 1 << trial % 4, start = draw (seed, count);
  const float3 normal =
      unit_or_zero (cross_product (draw_edge (samples, count, start, seed + 1, choices),
          draw_edge (samples, count, start, seed + 16, choices)));

  set_vector (slab->centre, sample_at (samples, start));
  set_vector (slab->normal, normal);
  slab->distance = trials->distance;
  return is_finite_vector (normal) && dot_product (normal, normal) > 0.5f &&
      is_allowed (slab, trials);
}

#define LOAD_SAMPLES(axis, i) LOAD_LANES (float, samples + (axis) *PLANE_SAMPLES + (i))

INLINE uint
screen (global const float *samples, uint first, uint end, const GstClvSlab *slab)
{
  floatn count = 0;

  for (uint i = first; i < end; i += LANES) {
    const floatn heights =
        heights_over (slab, LOAD_SAMPLES (0, i), LOAD_SAMPLES (1, i), LOAD_SAMPLES (2, i));

    count += are_within (heights, slab->distance) ? (floatn) 1 : (floatn) 0;
  }
  return LANES_SUM (count);
}

/* Returns the count of the samples in @slab. With @moves, lays it through them by least squares of
 * their heights. Every work-item of the group must call this with the same slab. */
INLINE uint
refit (global const float *samples, uint count, GstClvSlab *slab, bool moves, local float *scratch)
{
  const float3 normal = vector_of (slab->normal), centre = vector_of (slab->centre);
  const float3 across = unit_or_zero (
      cross_product (normal, normal.x * normal.x < 0.5f ? (float3) (1, 0, 0) : (float3) (0, 1, 0)));
  const float3 along = cross_product (normal, across);
  floatn lanes[REFIT_SUMS] = { 0 };
  float sums[SUMS];

  for (uint i = get_local_id (0) * LANES; i < count; i += ITEMS * LANES) {
    const floatn x = LOAD_SAMPLES (0, i), y = LOAD_SAMPLES (1, i), z = LOAD_SAMPLES (2, i);
    const floatn heights = heights_over (slab, x, y, z);
    const intn is_in = are_within (heights, slab->distance);
    const floatn dx = x - centre.x, dy = y - centre.y, dz = z - centre.z;
    const floatn u = is_in ? across.x * dx + across.y * dy + across.z * dz : (floatn) 0;
    const floatn v = is_in ? along.x * dx + along.y * dy + along.z * dz : (floatn) 0;
    const floatn h = is_in ? heights : (floatn) 0;
    const floatn terms[REFIT_SUMS] = { is_in ? (floatn) 1 : (floatn) 0, u, v, h, u * u, u * v,
      v * v, u * h, v * h };

    UNROLL
    for (int t = 0; t < REFIT_SUMS; t++)
      lanes[t] += terms[t];
  }
  UNROLL
  for (int t = 0; t < REFIT_SUMS; t++)
    sums[t] = LANES_SUM (lanes[t]);
  sum_over_group (sums, REFIT_SUMS, scratch);

  const float3 mean = (float3) (sums[1], sums[2], sums[3]) / LARGER (sums[0], 1.0f);
  const float uu = sums[4] - sums[1] * mean.x, uv = sums[5] - sums[1] * mean.y;
  const float vv = sums[6] - sums[2] * mean.y, determinant = uu * vv - uv * uv;
  const float uh = sums[7] - sums[1] * mean.z, vh = sums[8] - sums[2] * mean.z;

  /* Samples along one line leave the plane free to turn. */
  if (moves && determinant > 1e-5f * uu * vv) {
    set_vector (slab->centre, centre + (mean.x * across + mean.y * along + mean.z * normal));
    set_vector (slab->normal,
        unit_or_zero (
            normal - ((vv * uh - uv * vh) * across + (uu * vh - uv * uh) * along) / determinant));
  }
  return sums[0];
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
try_planes (global const float *restrict samples, global const uint *restrict n_samples,
    GstClvPlaneTrials trials, global GstClvPlaneCandidate *restrict candidates)
{
  local float scratch[SCRATCH_SIZE];
  local uint ranks[ITEMS];
  const uint count = SMALLER (*n_samples, (uint) PLANE_SAMPLES);
  const uint group = trials.first_group + get_group_id (0);
  const uint first_trial = group * PLANE_TRIALS_PER_GROUP;
  const uint first = group % LARGER (count / SCREENING_SAMPLES, 1u) * SCREENING_SAMPLES;
  GstClvSlab slab = { { 0 }, { 0 }, 0 };
  uint best = 0;

  /* A rank is a score with the trial's number below it, so that no two are equal. */
  for (uint trial = get_local_id (0); trial < PLANE_TRIALS_PER_GROUP && count >= 3;
       trial += ITEMS) {
    if (draw_slab (samples, count, &trials, first_trial + trial, &slab)) {
      const uint score =
          1 + screen (samples, first, SMALLER (first + SCREENING_SAMPLES, count), &slab);

      best = LARGER (best, score * PLANE_TRIALS_PER_GROUP + trial);
    }
  }
  ranks[get_local_id (0)] = best;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (uint item = 0; item < ITEMS; item++)
    best = LARGER (best, ranks[item]);

  if (best)
    draw_slab (samples, count, &trials, first_trial + best % PLANE_TRIALS_PER_GROUP, &slab);
  uint score = 0;
  for (int round = 0; round <= REFITS; round++)
    score = refit (samples, best ? count : 0, &slab, round < REFITS, scratch);

  if (get_local_id (0) == 0) {
    const GstClvPlaneCandidate candidate = { slab, score, count, is_allowed (&slab, &trials) };

    candidates[get_group_id (0)] = candidate;
  }
}

/* The cloud is one row. The first two rows of @axes span the plane. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
measure_slab (global const uchar *restrict cloud, GstClvPoints points, GstClvSlab slab, Affine axes,
    GstClvRuns runs, global float *restrict partials)
{
  local float scratch[SCRATCH_SIZE];
  const Source source = { cloud, points, slab, { axes.at[0], axes.at[1], axes.at[2] },
    { axes.at[4], axes.at[5], axes.at[6] } };
  /* The slab's centre is already near the mean, so one pass keeps the digits. */
  const float centre[VARIABLES] = { 0 };
  float sums[SUMS];

  sum_runs (sums, SUMS, &source, runs, centre, scratch);
  for (int t = 0; t < FLOAT_PARTIAL && get_local_id (0) == 0; t++)
    partials[get_group_id (0) * FLOAT_PARTIAL + t] = t < SUMS ? sums[t] : 0;
}

/* Makes holes of the points that are not kept, and with @moves applies @motion, which is rigid. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
split_points (global const uchar *restrict in, GstClvPoints from, global uchar *restrict out,
    GstClvPoints to, GstClvSlab slab, int keeps_plane, int keeps_rest, int moves, Affine motion,
    uint length)
{
  Affine rotation = motion;

  rotation.at[3] = rotation.at[7] = rotation.at[11] = 0;
  FOR_EACH_IN_SEGMENT (i, from.count, length)
  {
    global const uint *point = point_at (in, from, i);
    float3 position = load_vector (point), normal = load_normal (point, from.normal);

    if (!is_finite_vector (position) ||
        !(is_in_slab (&slab, position) ? keeps_plane : keeps_rest)) {
      store_hole (out, to, i);
      continue;
    }
    if (moves)
      position = apply_affine (motion, (float4) (position, 0)).xyz;
    if (moves && from.normal)
      normal = apply_affine (rotation, (float4) (normal, 0)).xyz;
    store_point (out, to, i, position, from.color ? point[from.color] : OPAQUE_BLACK, normal);
  }
}

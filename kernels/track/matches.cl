/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums over the matches between a frame and a key frame. A cell's match is the cell of the key
 * frame that its point is projected to. Each work-group hands back its own sums, which the host
 * adds in a fixed order.
 *
 * Options: ITEMS. */

#include "../camera/lens.cl"
#include "cells.cl"
#include "matches.h"

#define TOTAL float
#include "../common/moments/group-sum.cl"

/* The least gradient that counts as texture, for each radian of the view. Shading and vignetting
 * change the brightness more slowly, and they move with the camera. */
#define MIN_GRADIENT 1.0f
/* The least cosine between the two normals of a match. */
#define MIN_COSINE 0.7f
/* A key frame's cell that may have moved is marked by a normal of this length. */
#define DOUBTED 0.5f

typedef GstClvMatching Matching;

/* Vectors are in the key frame's coordinates, and zero in the lanes that do not overlap. */
typedef struct {
  intn has_normal, overlaps, is_near;
  intn key_index;
  Vectors point, offset, normal, key_normal;
  floatn depth;
} Matches;

typedef struct {
  Vectors own, key;
  floatn key_brightness, residual;
} Gradients;

INLINE Vectors
rotate_by (const Affine *pose, Vectors v)
{
  const float *m = pose->at;

  return vectors (m[0] * v.x + m[1] * v.y + m[2] * v.z, m[4] * v.x + m[5] * v.y + m[6] * v.z,
      m[8] * v.x + m[9] * v.y + m[10] * v.z);
}

/* @camera projects to cells of the key frame's level, not to pixels. The key frame's cells whose
 * normals are shorter than @shortest_normal are not matched. */
INLINE Matches
find_matches (global const float *cells, global const float *key, const Matching *matching,
    const Color *camera, int index, float shortest_normal)
{
  const Level level = matching->level, key_level = matching->key_level;
  const float *m = matching->pose.at;
  const Vectors own = load_vectors (cells, level, PLANE_POINT, index);
  const Vectors normal =
      rotate_by (&matching->pose, load_vectors (cells, level, PLANE_NORMAL, index));
  const Vectors point = plus (rotate_by (&matching->pose, own), vectors (m[3], m[7], m[11]));
  const Pairs at = project_point (camera, point.x, point.y, point.z);
  Matches found;

  found.has_normal = inner (normal, normal) > 0.5f;

  const intn is_in_view = found.has_normal & is_finite (at.x) & (at.x > 0) & (at.y > 0) &
      (at.x < key_level.width - 1.0f) & (at.y < key_level.height - 1.0f);
  found.key_index = CONVERT_LANES (int, is_in_view ? at.y + 0.5f : (floatn) 0) * key_level.stride +
      CONVERT_LANES (int, is_in_view ? at.x + 0.5f : (floatn) 0);

  /* The first cell has no normal, like every cell on the border. */
  found.key_normal = gather_vectors (key, key_level, PLANE_NORMAL, found.key_index);
  found.overlaps =
      inner (found.key_normal, found.key_normal) > 0.5f * shortest_normal * shortest_normal;
  found.point = kept_where (found.overlaps, point);
  found.normal = kept_where (found.overlaps, normal);
  found.offset = kept_where (
      found.overlaps, minus (point, gather_vectors (key, key_level, PLANE_POINT, found.key_index)));
  found.depth = found.overlaps ? (own.z + point.z) * 0.5f : (floatn) 1;

  const floatn reach = matching->max_offset * found.depth;
  found.is_near = found.overlaps & (inner (found.offset, found.offset) < reach * reach) &
      (inner (found.normal, found.key_normal) > MIN_COSINE);
  return found;
}

/* The mean of both frames' normals, or gradients, makes a residual right to the second order. */
INLINE Vectors
midway (Vectors a, Vectors b)
{
  return times (plus (a, b), 0.5f);
}

INLINE Gradients
find_gradients (global const float *cells, global const float *key, const Matching *matching,
    const Matches *matches, int index)
{
  const Level level = matching->level, key_level = matching->key_level;
  Gradients found;

  found.own = rotate_by (&matching->pose, load_vectors (cells, level, PLANE_GRADIENT, index));
  found.key =
      times (gather_vectors (key, key_level, PLANE_GRADIENT, matches->key_index), matching->gain);
  found.key_brightness = gather_cells (key, key_level, PLANE_BRIGHTNESS, matches->key_index);
  found.residual = matching->gain * found.key_brightness +
      inner (midway (found.own, found.key), matches->offset) -
      load_cells (cells, level, PLANE_BRIGHTNESS, index);
  return found;
}

/* How far each motion moves @point along @direction. */
INLINE void
derive (floatn terms[N_MOTIONS], Vectors point, Vectors direction)
{
  const Vectors moment = outer (point, direction);

  terms[0] = moment.x;
  terms[1] = moment.y;
  terms[2] = moment.z;
  terms[3] = direction.x;
  terms[4] = direction.y;
  terms[5] = direction.z;
}

INLINE void
add_products (floatn *sums, floatn weight, const floatn *terms, int count)
{
  UNROLL
  for (int row = 0; row < count; row++) {
    UNROLL
    for (int column = 0; column < count; column++) {
      if (column <= row)
        sums[TRIANGLE (row) + column] += weight * terms[row] * terms[column];
    }
  }
}

/* Cauchy's weight, for a residual in units of its scale. */
INLINE floatn
weigh (floatn residual)
{
  return 1 / (1 + residual * residual);
}

#define FOR_EACH_OWN_CELL(index, level, length) \
  for (int index = get_group_id (0) * (length) + get_local_id (0) * LANES, \
           end = \
               SMALLER ((int) (get_group_id (0) + 1) * (length), (level).stride * (level).height); \
       index < end; index += ITEMS * LANES)

INLINE void
hand_back (
    global float *partials, const floatn *sums, float *totals, int count, local float *scratch)
{
  UNROLL
  for (int i = 0; i < count; i++)
    totals[i] = LANES_SUM (sums[i]);
  sum_over_group (totals, count, scratch);
  if (get_local_id (0) == 0) {
    UNROLL
    for (int i = 0; i < count; i++)
      partials[get_group_id (0) * count + i] = totals[i];
  }
}

/* The normal equations of one Gauss-Newton step. Each group takes @length cells. */
kernel void
sum_equations (global const float *cells, global const float *key, Matching matching, Color camera,
    int length, global float *partials)
{
  local float scratch[GROUP_SUM_SCRATCH (N_PRODUCTS)];
  floatn sums[N_PRODUCTS] = { 0 };
  float totals[N_PRODUCTS];

  FOR_EACH_OWN_CELL (index, matching.level, length)
  {
    const Matches matches = find_matches (cells, key, &matching, &camera, index, 1);
    const Vectors normal = midway (matches.normal, matches.key_normal);
    /* A camera that triangulates errs by the square of the depth. */
    const floatn unit =
        matching.scene_depth / (matching.distance_scale * matches.depth * matches.depth);
    floatn terms[N_TERMS];

    derive (terms, matches.point, normal);
    terms[TERM_RESIDUAL] = inner (normal, matches.offset);

    /* The square is Geman and McClure's weight, under which distant matches stop pulling. */
    const floatn root = matches.is_near ? weigh (terms[TERM_RESIDUAL] * unit) : (floatn) 0;
    const floatn weight = root * root;
    const Vectors warp = times (matches.point, inner (normal, matches.point));
    terms[TERM_WARP] = warp.x;
    terms[TERM_WARP + 1] = warp.y;
    terms[TERM_WARP + 2] = warp.z;
    add_products (sums, weight * unit * unit, terms, TERM_GAIN);

    if (matching.has_brightness) {
      const Gradients gradients = find_gradients (cells, key, &matching, &matches, index);
      const float per_scale = 1 / matching.brightness_scale;

      derive (terms, matches.point, midway (gradients.own, gradients.key));
      terms[TERM_RESIDUAL] = gradients.residual;
      terms[TERM_WARP] = terms[TERM_WARP + 1] = terms[TERM_WARP + 2] = 0;
      terms[TERM_GAIN] = gradients.key_brightness;
      add_products (sums,
          weight * weigh (gradients.residual * per_scale) *
              (matching.brightness_weight * per_scale * per_scale),
          terms, N_TERMS);
    }
  }
  hand_back (partials, sums, totals, N_PRODUCTS, scratch);
}

/* Adds the products of the motions along @a with those along @b. The noise in one direction alone
 * would make a bare wall seem to have a shape, but that of two is independent and cancels. */
INLINE void
add_shared_products (floatn *sums, floatn weight, Vectors point, Vectors a, Vectors b)
{
  floatn terms[N_MOTIONS];

  derive (terms, point, plus (a, b));
  add_products (sums, weight * 0.25f, terms, N_MOTIONS);
  derive (terms, point, minus (a, b));
  add_products (sums, weight * -0.25f, terms, N_MOTIONS);
}

/* The sums that tell whether the pose is right, and whether the scene fixes it. */
kernel void
sum_evidence (global const float *cells, global const float *key, Matching matching, Color camera,
    int length, global float *partials)
{
  local float scratch[GROUP_SUM_SCRATCH (N_EVIDENCE)];
  floatn sums[N_EVIDENCE] = { 0 };
  float totals[N_EVIDENCE];

  FOR_EACH_OWN_CELL (index, matching.level, length)
  {
    const Matches matches = find_matches (cells, key, &matching, &camera, index, 1);
    const floatn distance = inner (midway (matches.normal, matches.key_normal), matches.offset);
    const floatn inlier = count_where (
        matches.is_near & (MAGNITUDE (distance) < matching.distance_scale * matches.depth));
    const floatn coordinates[] = { matches.point.x, matches.point.y, matches.point.z, 1 };
    /* A sensor's fixed pattern is the same in both frames, but differs from cell to cell. */
    const Vectors beside =
        rotate_by (&matching.pose, load_vectors (cells, matching.level, PLANE_NORMAL, index + 1));

    sums[EVIDENCE_CELLS] += count_where (matches.has_normal);
    sums[EVIDENCE_OVERLAP] += count_where (matches.overlaps);
    sums[EVIDENCE_SQUARES] += inlier * distance * distance;
    add_products (sums + EVIDENCE_POINTS, inlier, coordinates, 4);
    add_shared_products (sums + EVIDENCE_SHAPE, inlier, matches.point, beside, matches.key_normal);

    if (matching.has_brightness) {
      const Gradients gradients = find_gradients (cells, key, &matching, &matches, index);
      const floatn square =
          (inner (gradients.own, gradients.own) + inner (gradients.key, gradients.key)) * 0.5f;
      const floatn contrast = square * matches.depth * matches.depth;
      const intn is_clear = contrast > MIN_GRADIENT * MIN_GRADIENT;
      const floatn weight = is_clear ? inlier / square : (floatn) 0;

      sums[EVIDENCE_CONTRAST] += inlier * contrast;
      sums[EVIDENCE_TEXTURED] += is_clear ? inlier : (floatn) 0;
      sums[EVIDENCE_ALIKE] += weight * inner (gradients.own, gradients.key);
      add_shared_products (
          sums + EVIDENCE_TEXTURE, weight, matches.point, gradients.own, gradients.key);
    }
  }
  hand_back (partials, sums, totals, N_EVIDENCE, scratch);
}

/* Marks the cells of a new key frame that do not lie on the surface of the former one. Someone who
 * walks by is in every key frame, and would otherwise drag the pose along. */
kernel void
doubt_moved_cells (
    global float *cells, global const float *key, Matching matching, Color camera, int length)
{
  FOR_EACH_OWN_CELL (index, matching.level, length)
  {
    const Matches matches = find_matches (cells, key, &matching, &camera, index, DOUBTED);
    const floatn distance = inner (matches.normal, matches.offset);
    const floatn reach = matching.max_offset * matches.depth;
    const intn has_moved = (MAGNITUDE (distance) > matching.distance_scale * matches.depth) |
        (inner (matches.offset, matches.offset) > reach * reach);

    store_vectors (cells, matching.level, PLANE_NORMAL, index,
        times (load_vectors (cells, matching.level, PLANE_NORMAL, index),
            has_moved ? (floatn) DOUBTED : (floatn) 1));
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "alignment.h"

#include <math.h>

#include "camera/rigid.h"
#include "common/moments/gram.h"
#include "common/moments/moments.h"

/* These lengths are in sides of a cell. */
#define MAX_OFFSET 4
#define DISTANCE_SCALE 0.6
#define LAST_STEP 0.1
#define LAST_STEP_FINEST 0.04

#define MAX_STEPS 4
#define MAX_STEPS_COARSEST 12
#define BRIGHTNESS_SCALE 0.05
/* Colour is seldom taken at the very time and place of its depth, so brightness counts little.
 * Where the shape leaves a motion open, a faint texture gets more, to outweigh the noise of the
 * normals. */
#define BRIGHTNESS_WEIGHT 0.1
#define MAX_BRIGHTNESS_WEIGHT 3.0
#define MAX_GAIN 8.0

/* These shares are added to the diagonal of an unknown, to hold the unknown near 0. */
#define DAMPING 1e-4
#define WARP_DAMPING 0.25
#define WARP_DAMPING_ALONG_AXIS 0.1
/* In radians. Views that are nearer than this are bent alike, and a warp would only add noise. */
#define LEAST_WARPED_SHIFT 0.01

/* The level that is assessed. Its cells average enough pixels to have sound normals. */
#define EVIDENCE_LEVEL 1
/* As a share of the depth. */
#define INLIER_DISTANCE 0.015F
/* The shape fixes the pose if, for every motion, this share of the squared displacement lies along
 * the normals. A furnished room has 0.01 to 0.1, and a noisy wall under 0.0005. */
#define MIN_FIRMNESS 0.002
/* Gradients count by TEXTURE_WEIGHT beside normals, if their mean likeness between the two frames
 * is above MIN_LIKENESS. */
#define TEXTURE_WEIGHT 0.1
#define MIN_LIKENESS 0.6

gdouble
gst_clv_measure_shift (const GstClvTransform *motion, gdouble depth)
{
  const gdouble trace = motion->rows[0][0] + motion->rows[1][1] + motion->rows[2][2];

  return hypot (sqrt (MAX (3 - trace, 0)), gst_clv_rigid_get_distance (motion) / depth);
}

static guint
count_levels (const GstClvAlignment *alignment)
{
  return MIN (alignment->frame->n_levels, alignment->key->n_levels);
}

static GstClvMatching
describe (const GstClvAlignment *alignment, guint level)
{
  return (GstClvMatching){
    .level = alignment->frame->levels[level],
    .key_level = alignment->key->levels[level],
    .pose = gst_clv_affine_from_transform (&alignment->pose),
    .has_brightness = alignment->frame->has_brightness && alignment->key->has_brightness,
    .gain = (cl_float) alignment->gain,
    .max_offset = MAX_OFFSET * alignment->frame->levels[level].cell_angle,
    .distance_scale = INLIER_DISTANCE,
    .brightness_weight = (cl_float) (alignment->lacks_shape
            ? CLAMP (1 / alignment->contrast, BRIGHTNESS_WEIGHT, MAX_BRIGHTNESS_WEIGHT)
            : BRIGHTNESS_WEIGHT),
    .scene_depth = (cl_float) alignment->depth,
  };
}

static gdouble
get_product (const gdouble *triangle, guint i, guint j)
{
  return triangle[TRIANGLE (MAX (i, j)) + MIN (i, j)];
}

static gdouble
get_damping (const GstClvAlignment *alignment, guint term)
{
  if (term < TERM_WARP || term >= TERM_GAIN)
    return DAMPING;
  /* In front of a wall, only the wall's tilt tells a turn from a sideways move. So the warp must
   * not take up that tilt. */
  if (alignment->lacks_shape)
    return 1 / DAMPING;

  const gdouble shift = MAX (gst_clv_measure_shift (&alignment->pose, alignment->depth), 1e-6);
  return (term == TERM_WARP + 2 ? WARP_DAMPING_ALONG_AXIS : WARP_DAMPING) *
      (1 + pow (LEAST_WARPED_SHIFT / shift, 2));
}

/* Returns the step's shift. */
static gdouble
take_step (GstClvAlignment *alignment, const gdouble *products)
{
  GstClvGram gram = { N_TERMS };
  gdouble step[N_TERMS];

  for (guint i = 0; i < N_TERMS; i++) {
    for (guint j = i; j < N_TERMS; j++)
      gram.at[i][j] = get_product (products, i, j);
    gram.at[i][i] *= 1 + get_damping (alignment, i);
  }
  gram = gst_clv_gram_regress (&gram, GST_CLV_VARIABLES (0, N_TERMS) & ~(1U << TERM_RESIDUAL));
  for (guint i = 0; i < N_TERMS; i++)
    step[i] = -gram.at[i][TERM_RESIDUAL];

  const GstClvTransform motion = gst_clv_rigid_from_vector (step, step + 3, 1);
  const gdouble shift = gst_clv_measure_shift (&motion, alignment->depth);
  /* Too few matches can ask for any step. */
  if (!(shift < 1))
    return 0;
  alignment->pose = gst_clv_rigid_then (alignment->pose, motion);
  alignment->gain = CLAMP (alignment->gain + step[TERM_GAIN], 1 / MAX_GAIN, MAX_GAIN);
  return shift;
}

gboolean
gst_clv_alignment_refine (
    GstClvAlignment *alignment, GstClvMatcher *matcher, gboolean is_wide, GError **error)
{
  const GstClvLevel *levels = alignment->frame->levels;

  for (guint level = count_levels (alignment); level-- > 0;) {
    const gboolean is_coarsest = level + 1 == count_levels (alignment);
    const cl_float reach = is_wide && is_coarsest ? 2 : 1;
    gdouble products[N_PRODUCTS];

    for (guint i = 0; i < (is_coarsest ? MAX_STEPS_COARSEST : MAX_STEPS); i++) {
      GstClvMatching matching = describe (alignment, level);

      matching.max_offset *= reach;
      matching.distance_scale =
          (cl_float) DISTANCE_SCALE * reach * levels[is_wide ? level : 0].cell_angle;
      matching.brightness_scale = (cl_float) BRIGHTNESS_SCALE * reach;
      if (!gst_clv_matcher_run (matcher, GST_CLV_SUM_EQUATIONS, alignment->frame, alignment->key,
              level, &matching, products, error))
        return FALSE;
      if (take_step (alignment, products) <
          (level > 0 ? LAST_STEP : LAST_STEP_FINEST) * levels[level].cell_angle)
        break;
    }
  }
  return TRUE;
}

/* The sum, over the points, of the dot product of their displacements by motions @i and @j. @points
 * holds the products of the points' coordinates. */
static gdouble
get_displacement (const gdouble *points, guint i, guint j)
{
  const guint a = MIN (i, j), b = MAX (i, j);

  if (a >= 3)
    return a == b ? get_product (points, 3, 3) : 0;
  if (b < 3) {
    const gdouble squares =
        get_product (points, 0, 0) + get_product (points, 1, 1) + get_product (points, 2, 2);
    return (a == b ? squares : 0) - get_product (points, a, b);
  }
  /* A turn about one axis moves a point along the second by its coordinate on the third. */
  if (a == b - 3)
    return 0;
  return (b - 3 == (a + 1) % 3 ? -1 : 1) * get_product (points, 3 - a - (b - 3), 3);
}

/* Whether the scene fixes the pose. @texture is the evidence to take gradients from: @evidence
 * itself, or a finer level's. With NULL, only the shape counts. */
static gboolean
is_fixed (const gdouble *evidence, const gdouble *texture)
{
  if (texture && !(texture[EVIDENCE_ALIKE] > MIN_LIKENESS * texture[EVIDENCE_TEXTURED]))
    return FALSE;

  const gdouble texture_weight =
      texture ? TEXTURE_WEIGHT * evidence[EVIDENCE_INLIERS] / texture[EVIDENCE_INLIERS] : 0;
  gdouble excess[N_MOTIONS * N_MOTIONS], values[N_MOTIONS], vectors[N_MOTIONS * N_MOTIONS];

  for (guint i = 0; i < N_MOTIONS; i++) {
    for (guint j = 0; j < N_MOTIONS; j++) {
      excess[i * N_MOTIONS + j] = get_product (evidence + EVIDENCE_SHAPE, i, j) +
          (texture ? texture_weight * get_product (texture + EVIDENCE_TEXTURE, i, j) : 0) -
          MIN_FIRMNESS * get_displacement (evidence + EVIDENCE_POINTS, i, j);
    }
  }
  gst_clv_eigen_decompose (excess, N_MOTIONS, values, vectors);
  return values[N_MOTIONS - 1] > 0;
}

gboolean
gst_clv_alignment_assess (GstClvAlignment *alignment, GstClvMatcher *matcher, GError **error)
{
  const guint level = MIN (count_levels (alignment) - 1, EVIDENCE_LEVEL);
  const GstClvMatching matching = describe (alignment, level);
  gdouble evidence[N_EVIDENCE];

  if (!gst_clv_matcher_run (matcher, GST_CLV_SUM_EVIDENCE, alignment->frame, alignment->key, level,
          &matching, evidence, error))
    return FALSE;

  const gdouble n_inliers = evidence[EVIDENCE_INLIERS];
  alignment->coverage = evidence[EVIDENCE_CELLS] / (matching.level.width * matching.level.height);
  alignment->inliers = n_inliers / MAX (evidence[EVIDENCE_CELLS], 1);
  alignment->agreement = n_inliers / MAX (evidence[EVIDENCE_OVERLAP], 1);
  alignment->rms = sqrt (evidence[EVIDENCE_SQUARES] / MAX (n_inliers, 1));
  if (n_inliers > 0)
    alignment->depth = get_product (evidence + EVIDENCE_POINTS, 2, 3) / n_inliers;
  alignment->contrast = evidence[EVIDENCE_CONTRAST] / MAX (n_inliers, 1);
  alignment->lacks_shape = !is_fixed (evidence, NULL);
  alignment->is_fixed = !alignment->lacks_shape || is_fixed (evidence, evidence);
  if (alignment->is_fixed || !matching.has_brightness || level == 0)
    return TRUE;

  /* A fine texture shows only in the finest cells. */
  const GstClvMatching finest = describe (alignment, 0);
  gdouble texture[N_EVIDENCE];
  if (!gst_clv_matcher_run (matcher, GST_CLV_SUM_EVIDENCE, alignment->frame, alignment->key, 0,
          &finest, texture, error))
    return FALSE;
  alignment->is_fixed = is_fixed (evidence, texture);
  return TRUE;
}

gboolean
gst_clv_alignment_doubt_moved_cells (
    const GstClvAlignment *alignment, GstClvMatcher *matcher, GError **error)
{
  for (guint level = 0; level < count_levels (alignment); level++) {
    const GstClvMatching matching = describe (alignment, level);

    if (!gst_clv_matcher_run (matcher, GST_CLV_DOUBT_MOVED_CELLS, alignment->frame, alignment->key,
            level, &matching, NULL, error))
      return FALSE;
  }
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plane-finder.h"

#include <math.h>
#include <string.h>

#include "plane.cl.h"

#define GPU_ITEMS 128
#define FIRST_GROUPS 16
#define MAX_GROUPS 256
/* If a plane holds a share s of the points, at least one trial in 1 / s³ has all three samples on
 * it. With this many such trials expected, the plane is missed once in 8,000 frames at most. */
#define EXPECTED_HITS 9
/* Planes whose scores the samples cannot tell apart are counted on the whole cloud. */
#define MAX_RIVALS 3
#define MAX_REFITS 4
/* A refit that moves the plane by less than this share of the distance is not worth a pass. */
#define SETTLED 0.02

enum {
  SAMPLE_POINTS,
  PACK_SAMPLES,
  TRY_PLANES,
  MEASURE_SLAB,
  SPLIT_POINTS,
  N_KERNELS
};

enum {
  SAMPLES,
  PACKED_SAMPLES,
  N_SAMPLES,
  CANDIDATES,
  PARTIALS,
  N_BLOCKS
};

struct _GstClvPlaneFinder {
  GstClvEngine *engine;
  GstClvReduction reduction;
  GstClvKernel *kernels[N_KERNELS];
  GstClvBlock *blocks[N_BLOCKS];

  /* Of the current search. */
  GstClvBlock *cloud;
  GstClvPoints points;
  const GstClvPlaneQuery *query;
  GstClvPlaneCandidate candidates[MAX_GROUPS]; /* The best come first. */
  guint n_candidates;
};

#define READ(block) GST_CLV_READ (finder->blocks[block])
#define WRITE(block) GST_CLV_WRITE (finder->blocks[block])
#define RUN(kernel, groups, ...) \
  gst_clv_kernel_run (finder->kernels[kernel], \
      &(GstClvGrid){ { groups, 1 }, { finder->reduction.items, 1 } }, \
      (const GstClvArg[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const GstClvArg[]){ __VA_ARGS__ })), \
      error)

GstClvPlaneFinder *
gst_clv_plane_finder_new (GstClvEngine *engine, gsize capacity, GError **error)
{
  static const gchar *const names[] = { "sample_points", "pack_samples", "try_planes",
    "measure_slab", "split_points" };
  g_autoptr (GstClvPlaneFinder) finder = g_new0 (GstClvPlaneFinder, 1);
  g_autoptr (GString) options = g_string_new (NULL);
  GstClvReduction *reduction = &finder->reduction;

  finder->engine = engine;
  *reduction = (GstClvReduction){ GST_CLV_PARTIAL_FLOAT, 3 };
  if (!gst_clv_reduction_build (reduction, finder->kernels, names, N_KERNELS, engine, plane_cl,
          options, GPU_ITEMS, error))
    return NULL;

  const gsize sizes[N_BLOCKS] = {
    [SAMPLES] = sizeof (cl_float[3][PLANE_SAMPLES]),
    [PACKED_SAMPLES] = sizeof (cl_float[3][PLANE_SAMPLES]),
    [N_SAMPLES] = sizeof (cl_uint),
    [CANDIDATES] = sizeof finder->candidates,
    [PARTIALS] = gst_clv_reduction_room (reduction, engine, capacity) *
        gst_clv_reduction_partial_size (reduction),
  };
  /* A frame without a plane never uses the partials, so they are committed here and not by a later
   * frame. */
  for (guint i = 0; i < N_BLOCKS; i++) {
    if (!gst_clv_block_reserve (&finder->blocks[i], engine, sizes[i], error) ||
        (i == PARTIALS && !gst_clv_block_commit (finder->blocks[i], error)))
      return NULL;
  }
  return g_steal_pointer (&finder);
}

void
gst_clv_plane_finder_free (GstClvPlaneFinder *finder)
{
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (finder->kernels[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    gst_clv_block_free (finder->blocks[i]);
  g_free (finder);
}

static GstClvPlaneSampling
plan_sampling (guint count)
{
  const guint n_samples = MIN (count, PLANE_SAMPLES);
  const guint n_rows = gst_clv_divide_up (count, n_samples);
  /* Steps of the golden section spread a short walk evenly. */
  guint step = (guint) ceil (0.618 * n_rows);

  while (gst_util_greatest_common_divisor ((gint) step, (gint) n_rows) != 1)
    step--;
  return (GstClvPlaneSampling){ n_samples, n_rows, step };
}

static gboolean
draw_samples (GstClvPlaneFinder *finder, const GstClvPlaneSampling *sampling, GError **error)
{
  const GstClvSegments segments =
      gst_clv_divide_into_segments (finder->engine, finder->reduction.items, PLANE_SAMPLES);

  finder->n_candidates = 0;
  return RUN (SAMPLE_POINTS, segments.grid.groups[0], GST_CLV_READ (finder->cloud),
             GST_CLV_VALUE (finder->points), GST_CLV_VALUE (*sampling), WRITE (SAMPLES),
             GST_CLV_VALUE (segments.length)) &&
      RUN (PACK_SAMPLES, 1, READ (SAMPLES), WRITE (PACKED_SAMPLES), WRITE (N_SAMPLES));
}

static gint
compare_scores (gconstpointer a, gconstpointer b, gpointer unused)
{
  const cl_uint first = ((const GstClvPlaneCandidate *) a)->score;
  const cl_uint second = ((const GstClvPlaneCandidate *) b)->score;

  return (first < second) - (first > second);
}

/* Runs further groups of trials, until there are @total candidates. */
static gboolean
try_planes (GstClvPlaneFinder *finder, guint total, GError **error)
{
  GstClvPlaneTrials trials = finder->query->trials;

  if (total <= finder->n_candidates)
    return TRUE;

  const guint groups = total - finder->n_candidates;
  trials.first_group = finder->n_candidates;
  if (!RUN (TRY_PLANES, groups, READ (PACKED_SAMPLES), READ (N_SAMPLES), GST_CLV_VALUE (trials),
          WRITE (CANDIDATES)))
    return FALSE;

  gconstpointer found = gst_clv_block_map (finder->blocks[CANDIDATES], GST_MAP_READ, error);
  if (!found)
    return FALSE;
  memcpy (finder->candidates + finder->n_candidates, found, groups * sizeof *finder->candidates);
  gst_clv_block_unmap (finder->blocks[CANDIDATES]);

  finder->n_candidates = total;
  g_qsort_with_data (
      finder->candidates, (gint) total, sizeof *finder->candidates, compare_scores, NULL);
  return TRUE;
}

/* Enough groups of trials to find any plane that could beat the best so far. */
static guint
count_needed_groups (const GstClvPlaneFinder *finder)
{
  const GstClvPlaneCandidate *best = finder->candidates;
  const gdouble share =
      MAX ((gdouble) best->score / MAX (best->n_samples, 1), finder->query->min_share);

  if (best->n_samples < 3)
    return 0;
  return (guint) MIN (ceil (EXPECTED_HITS / pow (share, 3) / PLANE_TRIALS_PER_GROUP), MAX_GROUPS);
}

/* If a wall lies just outside max-angle, the trials that cut through it are all refitted onto it.
 * So the search is repeated without the wall's points. */
static gboolean
find_candidates (GstClvPlaneFinder *finder, GError **error)
{
  GstClvPlaneSampling sampling = plan_sampling (finder->points.count);
  const GstClvPlaneCandidate *best = finder->candidates;

  while (draw_samples (finder, &sampling, error) && try_planes (finder, FIRST_GROUPS, error) &&
      try_planes (finder, count_needed_groups (finder), error)) {
    if (best->is_allowed || best->score == 0 || sampling.n_excluded == PLANE_MAX_EXCLUDED)
      return TRUE;
    sampling.excluded[sampling.n_excluded++] = best->slab;
  }
  return FALSE;
}

static GstClvMoments *
measure (GstClvPlaneFinder *finder, const GstClvSlab *slab, GError **error)
{
  const GstClvTransform levelling = gst_clv_slab_get_levelling (slab);
  const GstClvAffine axes = gst_clv_affine_from_transform (&levelling);
  GstClvRuns runs;
  const gsize groups = gst_clv_reduction_share (
      &finder->reduction, finder->engine, (gint) finder->points.count, 1, &runs);

  if (!gst_clv_block_reserve (&finder->blocks[PARTIALS], finder->engine,
          groups * gst_clv_reduction_partial_size (&finder->reduction), error) ||
      !RUN (MEASURE_SLAB, groups, GST_CLV_READ (finder->cloud), GST_CLV_VALUE (finder->points),
          GST_CLV_VALUE (*slab), GST_CLV_VALUE (axes), GST_CLV_VALUE (runs), WRITE (PARTIALS)))
    return NULL;

  gconstpointer partials = gst_clv_block_map (finder->blocks[PARTIALS], GST_MAP_READ, error);
  if (!partials)
    return NULL;
  GstClvMoments *moments = gst_clv_reduction_collect (&finder->reduction, partials, groups);
  gst_clv_block_unmap (finder->blocks[PARTIALS]);
  return moments;
}

/* Refits @slab to its points until it settles. @fit describes the last slab that was measured, so
 * that its count is that of a split. */
static gboolean
refine (GstClvPlaneFinder *finder, GstClvSlab slab, GstClvPlaneFit *fit, GError **error)
{
  const GstClvPlaneTrials *trials = &finder->query->trials;

  for (guint round = 0; round <= MAX_REFITS; round++) {
    gst_clv_slab_orient (&slab, trials->axis);
    *fit = (GstClvPlaneFit){ slab };
    g_autoptr (GstClvMoments) moments = measure (finder, &slab, error);

    if (!moments)
      return FALSE;
    if (!gst_clv_slab_refit (&slab, moments))
      return TRUE;

    fit->inliers = moments->count;
    fit->rms = sqrt (MAX (moments->scatter[8], 0) / moments->weight + pow (moments->mean[2], 2));
    fit->reach = sqrt ((moments->scatter[0] + moments->scatter[4]) / moments->weight);
    if (round > 0 &&
        gst_clv_slab_get_separation (&fit->slab, &slab, fit->reach) < SETTLED * slab.distance)
      break;
  }
  if (gst_clv_slab_get_cosine (&fit->slab, trials->axis) < trials->min_cosine)
    fit->inliers = 0;
  return TRUE;
}

static gboolean
choose_fit (GstClvPlaneFinder *finder, GstClvPlaneFit *best, GError **error)
{
  GstClvPlaneFit fits[MAX_RIVALS];
  gdouble least_score = 3;
  guint n_fits = 0;

  for (guint i = 0; i < finder->n_candidates && n_fits < MAX_RIVALS; i++) {
    const GstClvPlaneCandidate *candidate = &finder->candidates[i];
    const GstClvSlab *slab = &candidate->slab;
    /* A score's sampling error is about its square root. */
    const gdouble highest_share =
        (candidate->score + 5 * sqrt (candidate->score) + 5) / MAX (candidate->n_samples, 1);
    gboolean is_rival = candidate->is_allowed && candidate->score >= least_score &&
        highest_share >= finder->query->min_share;

    for (guint k = 0; k < n_fits; k++)
      is_rival &= gst_clv_slab_get_separation (&fits[k].slab, slab, fits[k].reach) > slab->distance;
    if (!is_rival)
      continue;

    GstClvPlaneFit *fit = &fits[n_fits++];
    if (!refine (finder, *slab, fit, error))
      return FALSE;
    if (fit->inliers > best->inliers)
      *best = *fit;
    if (fit->inliers > 0)
      least_score = MAX (least_score, candidate->score - 3 * sqrt (2.0 * candidate->score));
  }
  return TRUE;
}

/* min-share is a share of the valid points. They are counted only if the plane's share of all
 * points, with the holes, is too small. */
static gboolean
check_share (GstClvPlaneFinder *finder, GstClvPlaneFit *fit, GError **error)
{
  const gdouble min_share = finder->query->min_share;
  GstClvSlab everywhere = fit->slab;

  if (fit->inliers == 0 || (gdouble) fit->inliers / finder->points.count >= min_share)
    return TRUE;

  everywhere.distance = G_MAXFLOAT;
  g_autoptr (GstClvMoments) valid = measure (finder, &everywhere, error);
  if (valid && (gdouble) fit->inliers / (gdouble) valid->count < min_share)
    fit->inliers = 0;
  return valid != NULL;
}

gboolean
gst_clv_plane_finder_find (GstClvPlaneFinder *finder, GstClvBlock *cloud, GstClvPoints points,
    const GstClvPlaneQuery *query, GstClvPlaneFit *fit, GError **error)
{
  *fit = (GstClvPlaneFit){ 0 };
  finder->cloud = cloud;
  finder->points = points;
  finder->query = query;
  return points.count < 3 ||
      (find_candidates (finder, error) && choose_fit (finder, fit, error) &&
          check_share (finder, fit, error));
}

gboolean
gst_clv_plane_finder_split (GstClvPlaneFinder *finder, GstClvBlock *cloud, GstClvPoints points,
    const GstClvPlaneSplit *split, GstClvBlock *out, GError **error)
{
  const GstClvTransform levelling =
      split->levels ? gst_clv_slab_get_levelling (&split->slab) : GST_CLV_TRANSFORM_IDENTITY;
  const GstClvAffine motion = gst_clv_affine_from_transform (&levelling);
  const GstClvSegments segments =
      gst_clv_divide_into_segments (finder->engine, finder->reduction.items, points.count);
  GstClvPoints to = points;

  to.offset = 0;
  return RUN (SPLIT_POINTS, segments.grid.groups[0], GST_CLV_READ (cloud), GST_CLV_VALUE (points),
      GST_CLV_WRITE (out), GST_CLV_VALUE (to), GST_CLV_VALUE (split->slab),
      GST_CLV_VALUE (split->keeps_plane), GST_CLV_VALUE (split->keeps_rest),
      GST_CLV_VALUE (split->levels), GST_CLV_VALUE (motion), GST_CLV_VALUE (segments.length));
}

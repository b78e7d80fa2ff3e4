/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tracker.h"

#include <math.h>

#include "camera/rigid.h"

GST_DEBUG_CATEGORY_EXTERN (gst_clv_depth_track_debug);
#define GST_CAT_DEFAULT gst_clv_depth_track_debug

/* A frame becomes a key frame once it has shifted this far from all others, in radians, or has
 * fewer inliers. Wider shifts suffer more from a sensor's distortion than they save in drift. */
#define KEY_SHIFT 0.06
#define KEY_INLIERS 0.4

/* Shares of the whole frame. The origin needs MIN_COVERAGE with a surface, and a tracked frame
 * needs MIN_INLIER_COVERAGE of inliers. */
#define MIN_COVERAGE 0.05
#define MIN_INLIER_COVERAGE 0.02
#define MIN_INLIERS 0.25
/* The agreement sinks slowly as someone walks into the view, and at once at a cut. Another room's
 * floor and walls can be made to agree, so a pose that jumps from the expected one needs more. */
#define MIN_AGREEMENT 0.5
#define MAX_DROP 0.25
#define JUMP_SHIFT 0.03
#define MIN_AGREEMENT_AT_JUMP 0.7
#define MAX_DROP_AT_JUMP 0.15
/* After a smaller drop than this, no other guess is tried. */
#define USUAL_DROP 0.08
#define FIRST_AGREEMENT 0.95

/* In radians: about the reach of a wide search. */
#define SEARCH_TURN 0.2
/* A lost frame tries the views of this many key frames, and the next frame those of others. */
#define SEARCHED_KEYS 3

typedef struct {
  GstClvKeyFrame *key; /* NULL before the first guess. */
  GstClvAlignment alignment;
  gboolean is_credible;
  gboolean is_final;
} Attempt;

static GstClvTransform
seen_from (const GstClvKeyFrame *key, GstClvTransform pose)
{
  return gst_clv_rigid_then (pose, gst_clv_rigid_invert (key->pose));
}

static GstClvKeyFrame *
find_nearest_key (GstClvTracker *tracker, GstClvTransform pose, gdouble *least_shift)
{
  GstClvKeyFrame *nearest = tracker->keys;

  *least_shift = INFINITY;
  for (GstClvKeyFrame *key = tracker->keys; key < tracker->keys + tracker->n_keys; key++) {
    const GstClvTransform motion = seen_from (key, pose);
    const gdouble shift = gst_clv_measure_shift (&motion, key->depth);

    if (shift < *least_shift) {
      *least_shift = shift;
      nearest = key;
    }
  }
  return nearest;
}

/* The frame becomes a key frame, in place of the one that has been out of use for longest. */
static void
add_key (GstClvTracker *tracker, gdouble depth)
{
  GstClvKeyFrame *key = tracker->keys;

  if (tracker->n_keys < GST_CLV_MAX_KEY_FRAMES) {
    key += tracker->n_keys++;
  } else {
    for (guint i = 1; i < tracker->n_keys; i++)
      key = tracker->keys[i].last_use < key->last_use ? &tracker->keys[i] : key;
  }

  const GstClvPyramid spare = key->pyramid;
  *key = (GstClvKeyFrame){ tracker->frame, tracker->pose, depth, 1, tracker->n_frames };
  tracker->frame = spare;
  GST_DEBUG ("frame %" G_GUINT64_FORMAT " is a key frame", tracker->n_frames);
}

/* The camera is expected to move on as before or, after a lost frame, to be at the last known
 * pose. */
static GstClvTransform
get_expected_pose (const GstClvTracker *tracker)
{
  return tracker->n_lost > 0 ? tracker->pose : gst_clv_rigid_then (tracker->motion, tracker->pose);
}

static gboolean
is_credible (const GstClvTracker *tracker, const Attempt *attempt)
{
  const GstClvAlignment *found = &attempt->alignment;
  const GstClvTransform surprise = gst_clv_rigid_then (
      found->pose, gst_clv_rigid_invert (seen_from (attempt->key, get_expected_pose (tracker))));
  const gdouble least_agreement = gst_clv_measure_shift (&surprise, found->depth) < JUMP_SHIFT
      ? MAX (MIN_AGREEMENT, tracker->agreement - MAX_DROP)
      : MAX (MIN_AGREEMENT_AT_JUMP, tracker->agreement - MAX_DROP_AT_JUMP);

  return found->is_fixed && found->agreement >= least_agreement && found->inliers >= MIN_INLIERS &&
      found->inliers * found->coverage >= MIN_INLIER_COVERAGE;
}

static gboolean
align (GstClvTracker *tracker, GstClvAlignment *alignment, gboolean is_wide, GError **error)
{
  return gst_clv_alignment_refine (alignment, &tracker->matcher, is_wide, error) &&
      gst_clv_alignment_assess (alignment, &tracker->matcher, error);
}

/* Replaces @best if the alignment from @guess, which is a pose in the world, is better. */
static gboolean
try_from (
    GstClvTracker *tracker, GstClvTransform guess, gboolean is_wide, Attempt *best, GError **error)
{
  gdouble shift;

  if (best->is_final)
    return TRUE;

  GstClvKeyFrame *key = find_nearest_key (tracker, guess, &shift);
  Attempt attempt = { key,
    { &tracker->frame, &key->pyramid, seen_from (key, guess), key->gain, key->depth } };
  GstClvAlignment *found = &attempt.alignment;

  if (!align (tracker, found, is_wide, error) ||
      (found->lacks_shape && tracker->frame.has_brightness && key->pyramid.has_brightness &&
          found->agreement >= MIN_AGREEMENT && !align (tracker, found, is_wide, error)))
    return FALSE;
  GST_LOG ("frame %" G_GUINT64_FORMAT ": coverage %.2f, inliers %.2f, agreement %.2f, %s",
      tracker->n_frames, found->coverage, found->inliers, found->agreement,
      found->is_fixed ? "fixed" : "not fixed");

  attempt.is_credible = is_credible (tracker, &attempt);
  attempt.is_final = attempt.is_credible ? found->agreement >= tracker->agreement - USUAL_DROP
                                         : found->coverage < MIN_INLIER_COVERAGE;
  if (!best->key || attempt.is_credible > best->is_credible ||
      (attempt.is_credible == best->is_credible && found->agreement > best->alignment.agreement))
    *best = attempt;
  return TRUE;
}

/* Nearly every frame ends at the first guess. */
static gboolean
search (GstClvTracker *tracker, Attempt *best, GError **error)
{
  const GstClvTransform expected = get_expected_pose (tracker);
  gboolean succeeded = try_from (tracker, expected, FALSE, best, error) &&
      try_from (tracker, expected, TRUE, best, error) &&
      (tracker->n_lost > 0 || try_from (tracker, tracker->pose, TRUE, best, error));

  for (guint i = 0; i < 4 && succeeded; i++) {
    gdouble turn[3] = { 0 };

    turn[i / 2] = i % 2 ? SEARCH_TURN : -SEARCH_TURN;
    succeeded = try_from (tracker,
        gst_clv_rigid_then (gst_clv_rigid_from_vector (turn, NULL, 0), tracker->pose), TRUE, best,
        error);
  }

  const guint count = best->is_credible ? 0 : MIN (tracker->n_keys, SEARCHED_KEYS);
  for (guint i = 0; i < count && succeeded; i++) {
    const guint index = (tracker->n_lost + i * tracker->n_keys / count) % tracker->n_keys;

    succeeded = try_from (tracker, tracker->keys[index].pose, TRUE, best, error);
  }
  return succeeded;
}

static gboolean
follow (GstClvTracker *tracker, GstClvTracking *tracking, GError **error)
{
  Attempt best = { 0 };
  const GstClvAlignment *found = &best.alignment;
  gdouble shift;

  if (!search (tracker, &best, error))
    return FALSE;
  *tracking = (GstClvTracking){ best.is_credible, tracker->pose, found->inliers, found->rms };
  if (!best.is_credible) {
    tracker->n_lost++;
    return TRUE;
  }

  tracking->pose = gst_clv_rigid_orthonormalize (gst_clv_rigid_then (found->pose, best.key->pose));
  tracker->motion = tracker->n_lost > 0
      ? GST_CLV_TRANSFORM_IDENTITY
      : gst_clv_rigid_then (tracking->pose, gst_clv_rigid_invert (tracker->pose));
  tracker->pose = tracking->pose;
  tracker->agreement = found->agreement;
  tracker->n_lost = 0;
  best.key->gain = found->gain;
  best.key->last_use = tracker->n_frames;

  find_nearest_key (tracker, tracker->pose, &shift);
  if (shift < KEY_SHIFT && found->inliers >= KEY_INLIERS)
    return TRUE;
  if (!gst_clv_alignment_doubt_moved_cells (found, &tracker->matcher, error))
    return FALSE;
  add_key (tracker, found->depth);
  return TRUE;
}

/* The first frame that shows a surface is the origin. */
static gboolean
begin (GstClvTracker *tracker, GstClvTracking *tracking, GError **error)
{
  GstClvAlignment itself = { &tracker->frame, &tracker->frame, GST_CLV_TRANSFORM_IDENTITY, 1, 1 };

  if (!gst_clv_alignment_assess (&itself, &tracker->matcher, error))
    return FALSE;
  *tracking = (GstClvTracking){ itself.coverage >= MIN_COVERAGE, itself.pose, itself.inliers };
  tracker->pose = tracker->motion = itself.pose;
  tracker->agreement = FIRST_AGREEMENT;
  tracker->n_lost = 0;
  if (tracking->is_tracked)
    add_key (tracker, itself.depth);
  return TRUE;
}

gboolean
gst_clv_tracker_run (GstClvTracker *tracker, GstClvEngine *engine, const GstClvDepthSource *source,
    const GstClvFrame *depth, const GstClvFrame *color, GstClvTracking *tracking, GError **error)
{
  for (guint i = tracker->n_keys; i < GST_CLV_MAX_KEY_FRAMES; i++) {
    if (!gst_clv_pyramid_reserve (&tracker->keys[i].pyramid, engine, &depth->layout, error))
      return FALSE;
  }
  if (!gst_clv_matcher_prepare (&tracker->matcher, engine, error) ||
      !gst_clv_pyramid_build (
          &tracker->frame, &tracker->builder, engine, source, depth, color, error) ||
      !(tracker->n_keys == 0 ? begin : follow) (tracker, tracking, error))
    return FALSE;
  tracker->n_frames++;
  return TRUE;
}

void
gst_clv_tracker_reset (GstClvTracker *tracker)
{
  tracker->n_keys = 0;
  tracker->n_frames = 0;
}

void
gst_clv_tracker_clear (GstClvTracker *tracker)
{
  gst_clv_pyramid_builder_clear (&tracker->builder);
  gst_clv_matcher_clear (&tracker->matcher);
  g_clear_pointer (&tracker->frame.cells, gst_clv_block_free);
  for (guint i = 0; i < GST_CLV_MAX_KEY_FRAMES; i++)
    g_clear_pointer (&tracker->keys[i].pyramid.cells, gst_clv_block_free);
  gst_clv_tracker_reset (tracker);
}

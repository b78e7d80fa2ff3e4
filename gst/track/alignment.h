/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Aligns a frame with a key frame, and measures how well they then agree.
 *
 * Gauss-Newton steps go from the coarsest level to the finest. They minimize the distances between
 * matched points along the mean of their normals and, more weakly, the differences in brightness.
 *
 * A real sensor bends its depths a little, and differently in each part of its view. A large plane
 * then seems to tilt as it moves through the view, and its many cells would outvote the edges and
 * small objects that show the true motion. So each step also solves for a weak warp between the
 * frames, which takes up such tilts and is then thrown away. */

#pragma once

#include "matcher.h"

G_BEGIN_DECLS

typedef struct {
  GstClvPyramid *frame;
  const GstClvPyramid *key;
  GstClvTransform pose; /* From the frame's camera to the key frame's. */
  gdouble gain;         /* The frame's exposure over the key frame's. */
  gdouble depth;        /* The scene's depth, in metres. _assess() sets it to the inliers' mean. */

  /* These are set by _assess(). */
  gdouble coverage;     /* The share of the frame that has a surface. */
  gdouble inliers;      /* The share of that surface which lies on the key frame's. */
  gdouble agreement;    /* The same share, of only the part that overlaps the key frame's. */
  gdouble rms;          /* Of the inliers' distances, in metres. */
  gdouble contrast;     /* The mean square of the inliers' gradients, for each radian. */
  gboolean is_fixed;    /* Every motion would change the inliers' distances or brightness. */
  gboolean lacks_shape; /* Only brightness can fix the pose, so _refine() weighs brightness more. */
} GstClvAlignment;

/* About how far @motion moves a scene at @depth across the view, in radians. */
gdouble gst_clv_measure_shift (const GstClvTransform *motion, gdouble depth);

/* Refines the pose and the gain from their present values. A search that @is_wide reaches further,
 * but may follow an object that moves. */
gboolean gst_clv_alignment_refine (
    GstClvAlignment *alignment, GstClvMatcher *matcher, gboolean is_wide, GError **error);

gboolean gst_clv_alignment_assess (
    GstClvAlignment *alignment, GstClvMatcher *matcher, GError **error);

/* Before the frame becomes a key frame: keeps its cells that disagree out of later matches. */
gboolean gst_clv_alignment_doubt_moved_cells (
    const GstClvAlignment *alignment, GstClvMatcher *matcher, GError **error);

G_END_DECLS

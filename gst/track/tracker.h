/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows a camera from frame to frame: it chooses key frames, and decides whether a pose is known.
 */

#pragma once

#include "alignment.h"

G_BEGIN_DECLS

/* A view that comes back is aligned with its earlier key frame, and so gathers no further drift. */
#define GST_CLV_MAX_KEY_FRAMES 16

typedef struct {
  gboolean is_tracked;
  GstClvTransform pose; /* From the camera to the world. A lost frame has the last tracked pose. */
  gdouble inliers, rms; /* As in GstClvAlignment. */
} GstClvTracking;

typedef struct {
  GstClvPyramid pyramid;
  GstClvTransform pose;
  gdouble depth; /* The mean, in metres. */
  gdouble gain;  /* Of the last frame that was aligned with this key frame. */
  guint64 last_use;
} GstClvKeyFrame;

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  GstClvPyramidBuilder builder;
  GstClvMatcher matcher;
  GstClvPyramid frame;
  GstClvKeyFrame keys[GST_CLV_MAX_KEY_FRAMES];
  guint n_keys;

  guint64 n_frames;
  guint n_lost; /* Since the last tracked frame. */
  /* Of the last tracked frame. The motion leads from its camera to that of the frame before. */
  GstClvTransform pose, motion;
  gdouble agreement;
} GstClvTracker;

/* @color is aligned with @depth, or NULL. */
gboolean gst_clv_tracker_run (GstClvTracker *tracker, GstClvEngine *engine,
    const GstClvDepthSource *source, const GstClvFrame *depth, const GstClvFrame *color,
    GstClvTracking *tracking, GError **error);

/* Makes the next frame the origin. */
void gst_clv_tracker_reset (GstClvTracker *tracker);
void gst_clv_tracker_clear (GstClvTracker *tracker);

G_END_DECLS

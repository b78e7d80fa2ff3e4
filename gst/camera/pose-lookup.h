/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds each frame's pose in a trajectory. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "trajectory.h"

G_BEGIN_DECLS

/* Starts as zeros, but for @element. Streaming thread only. */
typedef struct {
  GstBaseTransform *element; /* Has the segment and the caps, and posts the warnings. */

  /*< private >*/
  gchar *trajectory_path;
  GstClvTrajectory *trajectory;
  gchar *times_path;
  GArray *times;
  gboolean has_warned;

  guint64 n_frames; /* That have come. */
  gint64 number;    /* Of the last one in the recording, or -1 if that is unknown. */
  GstClockTime first_time, last_time;
  gboolean was_flushed, has_new_segment, has_new_stream;
} GstClvPoseLookup;

/* Reads the files whose paths have changed. Either may be NULL. */
gboolean gst_clv_pose_lookup_update (GstClvPoseLookup *lookup, const gchar *trajectory_path,
    const gchar *times_path, GError **error);
/* Notes seeks. */
void gst_clv_pose_lookup_take_event (GstClvPoseLookup *lookup, GstEvent *event);
/* Call it for every frame. Without a trajectory the pose is the identity. Returns FALSE for a frame
 * that has no pose, and warns of the first. */
gboolean gst_clv_pose_lookup_find (
    GstClvPoseLookup *lookup, GstBuffer *frame, GstClvTransform *pose);
/* Forgets the stream. */
void gst_clv_pose_lookup_clear (GstClvPoseLookup *lookup);

G_END_DECLS

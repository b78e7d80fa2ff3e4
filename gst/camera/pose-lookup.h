/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties that place frames in the world, and each frame's place by them. */

#pragma once

#include "clvision/filter/filter.h"
#include "trajectory.h"

G_BEGIN_DECLS

/* The settings apply in this order. */
typedef struct {
  GArray *camera_pose;
  gchar *trajectory;
  gchar *frame_times;
  GArray *transform;
} GstClvPoseSettings;

/* For a class whose settings have a GstClvPoseSettings at @offset. */
void gst_clv_pose_settings_install (GstClvFilterClass *klass, gsize offset);

/* Starts as zeros, but for @element. Streaming thread only. */
typedef struct {
  GstBaseTransform *element; /* Has the segment and the caps, and posts the warnings. */

  /*< private >*/
  GstClvTransform camera_pose, transform;
  gchar *trajectory_path;
  gboolean has_file_a_frame;
  GstClvTrajectory *trajectory; /* With a file a frame, the first. */
  gchar *times_path;
  GArray *times;
  gboolean has_warned, has_placed, was_sought, is_in_stream_time;

  guint64 n_frames; /* The count of frames so far. */
  gint64 number;    /* The last frame's number in the recording, or -1 if that is unknown. */
  GstClockTime first_time, last_time;
  gboolean was_flushed, has_new_segment, has_new_stream;
} GstClvPoseLookup;

/* Reads the files whose paths have changed. */
gboolean gst_clv_pose_lookup_update (
    GstClvPoseLookup *lookup, const GstClvPoseSettings *settings, GError **error);
/* Notes seeks, and warns at the end if frames were missing. */
void gst_clv_pose_lookup_take_event (GstClvPoseLookup *lookup, GstEvent *event);
/* Call it for every frame. @placement leads from the camera to the cloud, by all the settings and
 * the frame's meta. A frame without a pose @is_lost, and the first such gets a warning. */
gboolean gst_clv_pose_lookup_find (GstClvPoseLookup *lookup, GstBuffer *frame,
    GstClvTransform *placement, gboolean *is_lost, GError **error);
/* Forgets the stream. */
void gst_clv_pose_lookup_clear (GstClvPoseLookup *lookup);

G_END_DECLS

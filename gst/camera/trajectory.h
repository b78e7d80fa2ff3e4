/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Files of poses, and of the times of frames. Errors give the line and the cause, but not the
 * file. */

#pragma once

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* In seconds. Poses further apart are not interpolated. */
#define GST_CLV_MAX_POSE_GAP 0.5

typedef struct {
  guint count;
  guint n_lost; /* Poses that are NaN or infinite, as a tracker marks its failures. */
  /* Each pose has a key: its time in seconds, or else the number of its frame. */
  gboolean has_times;
  gdouble start, end;       /* The first key and the last. */
  gdouble step;             /* The median difference of the times. */
  gdouble ticks_per_second; /* Of the times as the file has them. */
  /* The first line whose quaternion is far from length 1, which suggests other columns; or 0. */
  guint doubtful_line;
  /* The quaternions were read in TUM's order, but the times are written as EuRoC's are. */
  gboolean may_start_with_w;

  /*< private >*/
  guint stride; /* Of @numbers: a key, and then the 12 of a matrix, or x y z qx qy qz qw. */
  GArray *numbers;
} GstClvTrajectory;

GstClvTrajectory *gst_clv_trajectory_load (const gchar *path, GError **error);
void gst_clv_trajectory_free (GstClvTrajectory *trajectory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvTrajectory, gst_clv_trajectory_free)

GstClvTransform gst_clv_trajectory_get (const GstClvTrajectory *trajectory, guint index);
/* The pose at @key. Fails before the trajectory, after it, in a gap, and next to a lost pose. Poses
 * without times are not interpolated. */
gboolean gst_clv_trajectory_interpolate (
    const GstClvTrajectory *trajectory, gdouble key, GstClvTransform *pose);

/* Turns @times, the doubles of a first column under the line @header, into seconds if their size or
 * the header shows their unit. Returns how many of that unit made a second. @header may be NULL. */
gdouble gst_clv_times_to_seconds (GArray *times, const gchar *header);

/* The first column of a file, as doubles. They are in seconds if their size or their header shows
 * the unit. */
GArray *gst_clv_frame_times_load (const gchar *path, GError **error);

/* Whether @seconds, counted from 1970, is a plausible date: from 1989 to 2106. */
static inline gboolean
gst_clv_is_since_1970 (gdouble seconds)
{
  return seconds > 6e8 && seconds < 4.3e9;
}

G_END_DECLS

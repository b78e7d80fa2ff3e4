/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Files of camera-to-world poses, and of the times of frames. Errors give the line and the cause,
 * but not the file. */

#pragma once

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* In seconds. Poses further apart are not interpolated. */
#define GST_CLV_MAX_POSE_GAP 0.5

typedef struct {
  guint count;
  gboolean has_times;
  gdouble start; /* The first pose's time. */
  /* The first line whose quaternion is far from length 1, which suggests other columns; or 0. */
  guint doubtful_line;

  /*< private >*/
  guint stride; /* Of @numbers: the 12 of a matrix, or t x y z qx qy qz qw. */
  GArray *numbers;
} GstClvTrajectory;

GstClvTrajectory *gst_clv_trajectory_load (const gchar *path, GError **error);
void gst_clv_trajectory_free (GstClvTrajectory *trajectory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvTrajectory, gst_clv_trajectory_free)

GstClvTransform gst_clv_trajectory_get (const GstClvTrajectory *trajectory, guint index);
/* The pose at @time on the trajectory's clock. Fails before it, after it, and in a gap. */
gboolean gst_clv_trajectory_interpolate (
    const GstClvTrajectory *trajectory, gdouble time, GstClvTransform *pose);

/* The first column of a file, as doubles. */
GArray *gst_clv_frame_times_load (const gchar *path, GError **error);

G_END_DECLS

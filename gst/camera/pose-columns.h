/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the columns of a table of poses by the names in its header. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Columns count from 0, and -1 is none. */
typedef struct {
  gint time;
  gint nanoseconds;         /* ROS keeps the fraction of a second in a column of its own. */
  gint pose[7];             /* x y z qx qy qz qw */
  gdouble ticks_per_second; /* 0 if the header does not tell. */
} GstClvPoseColumns;

/* FALSE unless the line @header names a position and a quaternion among @count columns. */
gboolean gst_clv_pose_columns_from_header (
    GstClvPoseColumns *columns, const gchar *header, guint count);

/* Whether the line @header names a quaternion's w, whatever else it names. */
gboolean gst_clv_header_names_quaternion (const gchar *header);

/* Whether the line @header names three Euler angles, or a rotation vector. */
gboolean gst_clv_header_names_angles (const gchar *header);

/* By the unit in the @name of a column of times, such as "time [ms]"; 0 if it has none. */
gdouble gst_clv_ticks_per_second_from_name (const gchar *name);

G_END_DECLS

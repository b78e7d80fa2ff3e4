/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes poses as TUM's lines. */

#pragma once

#include <stdio.h>

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  gchar *path;
  FILE *file;
  GstClockTime last_time;
} GstClvPoseWriter;

/* Starts the file at @path anew, unless it is being written. NULL writes none. */
gboolean gst_clv_pose_writer_open (GstClvPoseWriter *writer, const gchar *path, GError **error);
/* A NULL @pose gives a line of NaN, so that no reader interpolates a pose for a lost frame. If
 * @time is none, or not after the last line's, the frame is taken to come a @period after the last
 * line. */
gboolean gst_clv_pose_writer_add (GstClvPoseWriter *writer, GstClockTime time, GstClockTime period,
    const GstClvTransform *pose, GError **error);
void gst_clv_pose_writer_close (GstClvPoseWriter *writer);

G_END_DECLS

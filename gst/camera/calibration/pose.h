/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pose of one camera in the frame of another. */

#pragma once

#include "calibration.h"

G_BEGIN_DECLS

/* From the unrectified frame of one camera to that of another, if their files tell. */
gboolean gst_clv_calibration_relate (
    const GstClvCalibration *from, const GstClvCalibration *to, GstClvTransform *pose);

/* From the depth camera to the colour camera of a file that has both, or else from its R and T.
 * Either name may be NULL. Errors give the line and the cause, but not the file. */
gboolean gst_clv_read_color_pose (GstClvTransform *pose, const GstClvDocuments *documents,
    const gchar *depth_name, const gchar *color_name, GError **error);
/* Refuses a pose that is most likely in millimetres, blaming @node unless that is NULL. */
gboolean gst_clv_check_pose_distance (
    const GstClvTransform *pose, const GstClvNode *node, GError **error);

/* For layouts. From the R and T of cv::stereoCalibrate() in @section, in the file's own unit. */
gboolean gst_clv_read_stereo_pose (
    const GstClvNode *section, GstClvTransform *pose, GError **error);
/* For layouts. From a 3x4 or 4x4 matrix, if @node is one. It may be NULL. */
gboolean gst_clv_read_pose_matrix (const GstClvNode *node, GstClvTransform *pose);

G_END_DECLS

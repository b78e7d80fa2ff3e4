/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pose of one camera in the frame of another. */

#pragma once

#include "calibration.h"

G_BEGIN_DECLS

/* From the unrectified frame of one camera to that of another, if their files tell. */
gboolean gst_clv_calibration_relate (
    const GstClvCalibration *from, const GstClvCalibration *to, GstClvTransform *pose);

/* Refuses a pose that is most likely in millimetres, blaming @node unless that is NULL. */
gboolean gst_clv_check_pose_distance (
    const GstClvTransform *pose, const GstClvNode *node, GError **error);

const GstClvNode *gst_clv_find_translation (const GstClvNode *section);
/* From the R and T of cv::stereoCalibrate() in @section, in the file's own unit. */
gboolean gst_clv_read_stereo_pose (
    const GstClvNode *section, GstClvTransform *pose, GError **error);
/* From nine numbers by rows and three in metres, if the nodes hold those. Either may be NULL. */
gboolean gst_clv_read_pose_parts (
    const GstClvNode *rotation, const GstClvNode *translation, GstClvTransform *pose);
/* From a 3x4 or 4x4 matrix, if @node is one. It may be NULL. */
gboolean gst_clv_read_pose_matrix (const GstClvNode *node, GstClvTransform *pose);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses the cameras that the user means among those of a calibration file. */

#pragma once

#include "calibration.h"

G_BEGIN_DECLS

typedef struct {
  const gchar *name;     /* Of the camera, or NULL for the only one. */
  const gchar *property; /* The property that sets @name, for error messages. */
  gboolean rectified;    /* Take the projection matrix if there is one, and no lens model. */
  GstClvRole role;
  /* Of the frames, to choose among a camera's modes. With 0, the first mode is taken. */
  gint width, height;
  gboolean cropped; /* The frames' size does not tell the mode. */
} GstClvCameraChoice;

/* Errors give the line and the cause, but not the file. */
gboolean gst_clv_calibration_read (GstClvCalibration *calibration, const GstClvDocuments *documents,
    const GstClvCameraChoice *choice, GError **error);

/* From the depth camera to the colour camera of a file that has both, or else from its R and T.
 * Either name may be NULL. Errors give the line and the cause, but not the file. */
gboolean gst_clv_read_color_pose (GstClvTransform *pose, const GstClvDocuments *documents,
    const gchar *depth_name, const gchar *color_name, GError **error);

G_END_DECLS

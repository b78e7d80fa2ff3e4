/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The camera that a calibration file describes. */

#pragma once

#include "camera/camera.h"
#include "clvision/filter/transform.h"
#include "document.h"

G_BEGIN_DECLS

typedef struct {
  gint x, y, width, height;
} GstClvRegion;

typedef enum {
  GST_CLV_ROLE_DEPTH,
  GST_CLV_ROLE_COLOR,
} GstClvRole;

/* How a camera's pictures are rectified. */
typedef struct {
  gboolean is_known;
  GstClvCamera camera;
  GstClvTransform rotation; /* From the camera's own frame to the rectified one. */
  gdouble shift[3];         /* From the rectified frame of the pair's first camera to this one's. */
} GstClvProjection;

typedef struct {
  guint line;     /* 0 if the file has no scale. */
  gdouble stated; /* The number as the file has it; 0 if it is no number. */
  gdouble metres; /* Of one raw unit; 0 if the meaning of @stated is unknown. */
} GstClvDepthScale;

typedef struct {
  GstClvCamera camera;
  gint width, height; /* 0 if the file does not say. */
  /* A ROS camera may send only a region of its full picture, in bins of several pixels. */
  GstClvRegion region;
  gint binning_x, binning_y;
  GstClvProjection projection;
  /* The camera's SDK rectifies to intrinsics that the file does not have. */
  gboolean lacks_projection;

  /* @pose leads from the frame @origin to the camera's own, unrectified frame. Two poses can be
   * combined only if their cameras have the same @origin. */
  guint origin;
  GstClvTransform pose;
  gboolean is_placed; /* If FALSE, the camera is its own origin. */

  gboolean has_color_camera; /* The file also has the colour camera of the same device. */
  gdouble baseline;          /* To the other camera of a stereo pair, in metres; 0 if unknown. */
  gdouble disparity_offset;  /* In pixels. */
  GstClvDepthScale depth_scale;
  const gchar *caveat; /* A static sentence to warn the user with, or NULL. */
} GstClvCalibration;

/* The camera of frames of this size. Fails if they have another aspect ratio than the file's. */
gboolean gst_clv_calibration_fit (const GstClvCalibration *calibration, gint width, gint height,
    GstClvCamera *camera, GError **error);
/* The camera of frames that are this @region of the calibrated picture. Fails if @region reaches
 * outside the picture. */
gboolean gst_clv_calibration_crop (const GstClvCalibration *calibration, const GstClvRegion *region,
    GstClvCamera *camera, GError **error);

G_END_DECLS

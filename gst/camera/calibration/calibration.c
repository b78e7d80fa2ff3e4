/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "calibration.h"

gboolean
gst_clv_calibration_fit (const GstClvCalibration *calibration, gint width, gint height,
    GstClvCamera *camera, GError **error)
{
  const GstClvRegion whole = { 0, 0, calibration->width, calibration->height };
  const GstClvRegion *sent = calibration->region.width > 0 ? &calibration->region : &whole;
  const gint binning_x = MAX (calibration->binning_x, 1);
  const gint binning_y = MAX (calibration->binning_y, 1);

  *camera = calibration->camera;
  if (whole.width == 0 || (width == whole.width && height == whole.height))
    return TRUE;

  if (width == sent->width / binning_x && height == sent->height / binning_y) {
    camera->cx -= sent->x;
    camera->cy -= sent->y;
    gst_clv_camera_scale (camera, 1.0 / binning_x, 1.0 / binning_y);
    return TRUE;
  }

  if (!gst_clv_same_aspect_ratio (whole.width, whole.height, width, height)) {
    return gst_clv_refuse (error,
        "it is for %dx%d pictures, but the frames are %dx%d, which is another shape. Give the "
        "calibration of this camera mode or, for frames that are cropped, set crop-origin",
        whole.width, whole.height, width, height);
  }
  gst_clv_camera_scale (camera, (gdouble) width / whole.width, (gdouble) height / whole.height);
  return TRUE;
}

gboolean
gst_clv_calibration_crop (const GstClvCalibration *calibration, const GstClvRegion *region,
    GstClvCamera *camera, GError **error)
{
  if (calibration->width > 0 &&
      (region->x + region->width > calibration->width ||
          region->y + region->height > calibration->height)) {
    return gst_clv_refuse (error,
        "it is for %dx%d pictures, which have no crop of %dx%d from (%d, %d). Correct crop-origin",
        calibration->width, calibration->height, region->width, region->height, region->x,
        region->y);
  }
  *camera = calibration->camera;
  camera->cx -= region->x;
  camera->cy -= region->y;
  return TRUE;
}

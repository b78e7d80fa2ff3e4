/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "disparity.h"

/* In metres. A file with a longer baseline is most likely in another unit. */
#define MAX_FILE_BASELINE 2

static gboolean
find_baseline (const GstClvCameraFile *file, gdouble *baseline, GError **error)
{
  *baseline = file->calibration.baseline;
  if (!(*baseline > 0)) {
    return gst_clv_refuse (error,
        "input=disparity needs the distance between the two cameras. Set baseline, in metres, or "
        "set calibration to a file that has it.");
  }
  if (*baseline > MAX_FILE_BASELINE) {
    gst_clv_refuse (error,
        "its baseline, %g, may not be in metres. Set baseline to the distance in metres",
        *baseline);
    return gst_clv_name_file_in_error (error, file->title);
  }
  return TRUE;
}

static gboolean
check_rectified (const GstClvRig *rig, const GstClvRigSettings *settings, GError **error)
{
  const GstClvCalibration *file = &rig->depth_file.calibration;

  if (settings->depth.rectified || rig->depth_file.choice.rectified ||
      settings->distortion->len > 0 ||
      (gst_clv_camera_is_pinhole (&rig->camera) &&
          (!file->projection.is_known ||
              gst_clv_camera_equal (&file->projection.camera, &file->camera))))
    return TRUE;
  return gst_clv_refuse (error,
      "Disparities are measured between rectified pictures, but the camera is that of the raw "
      "ones. Set rectified=true.");
}

gboolean
gst_clv_disparity_resolve (const GstClvDisparitySettings *settings, const GstClvRig *rig,
    const GstClvRigSettings *rig_settings, gboolean has_scale, GstClvDepthRules *rules,
    GError **error)
{
  gdouble baseline = settings->baseline;

  if ((baseline == 0 && !find_baseline (&rig->depth_file, &baseline, error)) ||
      !check_rectified (rig, rig_settings, error))
    return FALSE;
  if (!has_scale) {
    return gst_clv_refuse (error,
        "The unit of 16-bit disparities is unknown. Set depth-scale to the pixels of one raw unit: "
        "0.0625 for OpenCV's matchers, 0.00390625 for KITTI's maps, or 1 for whole pixels.");
  }

  rules->max_disparity = rig->uncropped_width;
  /* To the kernel, a factor of 0 means that the frames hold depths. */
  rules->disparity_factor = MAX (rig->camera.fx * baseline, G_MINFLOAT);
  rules->disparity_offset = settings->offset_is_set
      ? settings->offset
      : rig->depth_file.calibration.disparity_offset * rig->file_scale;
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig-settings.h"

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (GstClvRigSettings, field))
#define FLAGS GST_CLV_PARAM_SETTING

static GType
lens_model_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CLV_LENS_PLUMB_BOB, "OpenCV's radial and tangential model", "plumb-bob" },
    { GST_CLV_LENS_EQUIDISTANT, "OpenCV's fisheye model", "equidistant" },
    { GST_CLV_LENS_MODIFIED_BROWN_CONRADY, "RealSense's modified and inverse Brown-Conrady models",
        "modified-brown-conrady" },
    { 0, NULL, NULL },
  };
  static GType type;

  /* GObject runs one class_init at a time. */
  if (!type)
    type = gst_clv_register_enum ("GstClvLensModel", values);
  return type;
}

void
gst_clv_rig_setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec)
{
  ((GstClvRigSettings *) stored)->model_is_set |= g_str_equal (pspec->name, "distortion-model");
}

void
gst_clv_rig_add_camera_settings (GstClvFilterClass *klass)
{
  klass->setting_stored = gst_clv_rig_setting_stored;
  ADD (fx,
      g_param_spec_double ("fx", "Focal length x",
          "Horizontal focal length, in pixels (0 = the calibration's)", 0, GST_CLV_MAX_INTRINSIC, 0,
          FLAGS));
  ADD (fy,
      g_param_spec_double ("fy", "Focal length y",
          "Vertical focal length, in pixels; negative if y points up (0 = the calibration's)",
          -GST_CLV_MAX_INTRINSIC, GST_CLV_MAX_INTRINSIC, 0, FLAGS));
  ADD (cx,
      g_param_spec_double ("cx", "Principal point x",
          "Column of the optical axis, in pixels (the default = the calibration's)",
          GST_CLV_UNSET_CENTRE, GST_CLV_MAX_INTRINSIC, GST_CLV_UNSET_CENTRE, FLAGS));
  ADD (cy,
      g_param_spec_double ("cy", "Principal point y",
          "Row of the optical axis, in pixels (the default = the calibration's)",
          GST_CLV_UNSET_CENTRE, GST_CLV_MAX_INTRINSIC, GST_CLV_UNSET_CENTRE, FLAGS));
  ADD (depth.path,
      g_param_spec_string ("calibration", "Calibration",
          "The camera's calibration file (unset = the one attached to the stream, if any)", NULL,
          FLAGS));
  ADD (depth.name,
      g_param_spec_string (
          "camera", "Camera", "The camera's name, where the calibration has several", NULL, FLAGS));
  ADD (depth.rectified,
      g_param_spec_boolean ("rectified", "Rectified",
          "The frames are undistorted already: use the calibration's projection matrix, if "
          "any, and no lens model",
          FALSE, FLAGS));
  ADD (model,
      g_param_spec_enum ("distortion-model", "Distortion model",
          "The lens model; until it is set, the calibration's", lens_model_get_type (),
          GST_CLV_LENS_PLUMB_BOB, FLAGS));
  ADD (distortion,
      gst_clv_param_spec_doubles ("distortion", "Distortion",
          "Lens coefficients in OpenCV's order: 4, 5, 8, 12 or 14 for plumb-bob, 4 for "
          "equidistant, 5 for modified-brown-conrady (empty = the calibration's)"));
  ADD (crop_origin,
      gst_clv_param_spec_doubles ("crop-origin", "Crop origin",
          "<x,y> of the calibrated picture, from where the frames are cropped (empty = frames of "
          "another size are scaled copies)"));
}

void
gst_clv_rig_add_color_settings (GstClvFilterClass *klass, GParamFlags flags)
{
  ADD (color.path,
      g_param_spec_string ("color-calibration", "Colour calibration",
          "The colour camera's calibration file", NULL, FLAGS | flags));
  ADD (color.name,
      g_param_spec_string ("color-camera", "Colour camera",
          "The camera's name, where color-calibration has several", NULL, FLAGS | flags));
  ADD (color.rectified,
      g_param_spec_boolean ("color-rectified", "Colour rectified",
          "The colour frames are undistorted already, as with rectified", FALSE, FLAGS | flags));
  ADD (color_transform,
      gst_clv_param_spec_doubles ("color-transform", "Colour transform",
          "[R | t] from the depth camera to the colour camera, as 12 or 16 numbers, row by row, "
          "with t in metres; wins over color-pose"));
  ADD (color_pose,
      g_param_spec_string ("color-pose", "Colour pose",
          "A stereo file with the pose from the depth camera to the colour camera, in metres "
          "(unset = the one in their calibration, if any)",
          NULL, FLAGS));
}

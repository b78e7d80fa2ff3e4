/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "settings.h"

#include <math.h>

#include "camera/rigid.h"
#include "kernels/dewarp/dewarp.h"

#define DEGREE (G_PI / 180)
#define MAX_LENS_FOV 220
/* Narrower angles would need focal lengths beyond those of any camera. */
#define MIN_FOV 0.01
/* A controller may turn the view many times. */
#define MAX_TURN 1e9

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (GstClvDewarpSettings, field))
#define FLAGS GST_CLV_PARAM_SETTING

void
gst_clv_dewarp_add_settings (GstClvFilterClass *klass)
{
  static const GEnumValue projections[] = {
    { GST_CLV_PROJECTION_PERSPECTIVE, "A pinhole camera's, which keeps lines straight",
        "perspective" },
    { GST_CLV_PROJECTION_EQUIRECTANGULAR, "A panorama of longitudes and latitudes",
        "equirectangular" },
    { 0 },
  };
  static const GEnumValue methods[] = {
    { DEWARP_NEAREST, "The nearest sample, for labels and depths", "nearest" },
    { DEWARP_BILINEAR, "A triangle", "bilinear" },
    { DEWARP_BICUBIC, "The Catmull-Rom cubic", "bicubic" },
    { 0 },
  };

  klass->settings_size = sizeof (GstClvDewarpSettings);
  gst_clv_rig_add_camera_settings (klass);
  ADD (rectifies,
      g_param_spec_boolean ("rectify", "Rectify",
          "Use the calibration's rectifying rotation and projection, as for a stereo pair", FALSE,
          FLAGS));
  ADD (lens_fov,
      g_param_spec_double ("lens-fov", "Lens's field of view",
          "In place of a calibration: the degrees that a centred, equidistant fisheye sees across "
          "the shorter side (0 = none)",
          0, MAX_LENS_FOV, 0, FLAGS));
  ADD (fov,
      g_param_spec_double ("fov", "Field of view",
          "The view's horizontal angle in degrees (0 = the camera's own matrix)", 0, 360, 0,
          FLAGS));
  ADD (yaw,
      g_param_spec_double (
          "yaw", "Yaw", "Degrees that the view turns right", -MAX_TURN, MAX_TURN, 0, FLAGS));
  ADD (pitch,
      g_param_spec_double (
          "pitch", "Pitch", "Degrees that the view then turns up", -MAX_TURN, MAX_TURN, 0, FLAGS));
  ADD (roll,
      g_param_spec_double ("roll", "Roll", "Degrees that the view then turns clockwise", -MAX_TURN,
          MAX_TURN, 0, FLAGS));
  ADD (projection,
      g_param_spec_enum ("projection", "Projection", "How the view's rays are laid out",
          gst_clv_register_enum ("GstClvViewProjection", projections),
          GST_CLV_PROJECTION_PERSPECTIVE, FLAGS));
  ADD (method,
      g_param_spec_enum ("method", "Method",
          "The interpolation; all but nearest widen where the view shrinks the picture by over 2",
          gst_clv_register_enum ("GstClvDewarpMethod", methods), DEWARP_BILINEAR, FLAGS));
}

static gboolean
describes_camera (const GstClvRigSettings *rig)
{
  return gst_clv_or_null (rig->depth.path) || rig->fx != 0 || rig->fy != 0 ||
      rig->cx > GST_CLV_UNSET_CENTRE || rig->cy > GST_CLV_UNSET_CENTRE ||
      rig->distortion->len > 0 || rig->crop_origin->len > 0;
}

static gboolean
check_settings (const GstClvDewarpSettings *settings, GError **error)
{
  if (settings->projection == GST_CLV_PROJECTION_PERSPECTIVE && settings->fov >= 180) {
    return gst_clv_refuse (error,
        "A perspective view cannot show fov=%g. Give less than 180 degrees, or set "
        "projection=equirectangular.",
        settings->fov);
  }
  if ((settings->fov > 0 && settings->fov < MIN_FOV) ||
      (settings->lens_fov > 0 && settings->lens_fov < MIN_FOV))
    return gst_clv_refuse (error, "fov or lens-fov is below %g. Give it in degrees.", MIN_FOV);
  if (settings->lens_fov > 0 && (describes_camera (&settings->rig) || settings->rectifies)) {
    return gst_clv_refuse (error,
        "lens-fov stands in place of a calibration, so it cannot go with calibration, rectify, fx, "
        "fy, cx, cy, distortion or crop-origin. To set the angle of the output, use fov.");
  }
  return TRUE;
}

static gdouble
get_pixel_aspect (const GstClvLayout *layout)
{
  return layout->video.par_n > 0 ? (gdouble) layout->video.par_n / layout->video.par_d : 1;
}

static GstClvCamera
make_centred_camera (const GstClvLayout *layout, gdouble fx)
{
  return (GstClvCamera){ fx, fx * get_pixel_aspect (layout), (layout->width - 1) / 2.0,
    (layout->height - 1) / 2.0 };
}

static gboolean
find_camera (GstClvRig *rig, const GstClvDewarpSettings *settings, const GstClvLayout *in,
    GstClvCamera *camera, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (settings->lens_fov > 0) {
    const gdouble shorter = MIN (in->width, in->height / get_pixel_aspect (in));

    *camera = make_centred_camera (in, shorter / (settings->lens_fov * DEGREE));
    camera->model = GST_CLV_LENS_EQUIDISTANT;
    return TRUE;
  }
  if (gst_clv_rig_update (rig, &settings->rig, in, &cause)) {
    *camera = rig->camera;
    return TRUE;
  }
  if (!describes_camera (&settings->rig) && !rig->depth_file.documents) {
    return gst_clv_refuse (error,
        "The camera is unknown. Set calibration to its file, or fx, fy, cx, cy and distortion, or "
        "lens-fov for a fisheye.");
  }
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* The rectified camera at the frames' size, and the rotation from its rays to the real camera's. */
static gboolean
find_rectification (const GstClvRig *rig, const GstClvRigSettings *settings, const GstClvLayout *in,
    GstClvCamera *ideal, GstClvTransform *rotation, GError **error)
{
  const GstClvCameraFile *file = &rig->depth_file;
  GstClvCalibration rectified = file->calibration;

  if (!file->documents || !rectified.projection.is_known) {
    return gst_clv_refuse (error,
        "rectify needs a rectifying rotation and a projection, but %s has none. Set calibration to "
        "a file with R and P, as cv::stereoRectify or ROS's calibrator gives them.",
        file->documents ? file->title : "the camera");
  }
  rectified.camera = rectified.projection.camera;
  *rotation = gst_clv_rigid_invert (rectified.projection.rotation);
  if (settings->crop_origin->len == 0)
    return gst_clv_calibration_fit (&rectified, in->width, in->height, ideal, error);

  const gdouble *origin = (const gdouble *) settings->crop_origin->data;
  const GstClvRegion crop = { (gint) origin[0], (gint) origin[1], in->width, in->height };
  return gst_clv_calibration_crop (&rectified, &crop, ideal, error);
}

/* An output of another shape keeps the width's field, and shows more or less above and below. */
static void
resize_camera (GstClvCamera *camera, const GstClvLayout *in, const GstClvLayout *out)
{
  const gdouble scale_x = (gdouble) out->width / in->width;
  const gdouble true_scale = scale_x * get_pixel_aspect (out) / get_pixel_aspect (in);
  const gdouble spare_rows = out->height - in->height * true_scale;

  /* Sizes are rounded to even numbers. */
  if (fabs (spare_rows) <= MAX (1, true_scale / scale_x)) {
    gst_clv_camera_scale (camera, scale_x, (gdouble) out->height / in->height);
  } else {
    gst_clv_camera_scale (camera, scale_x, true_scale);
    camera->cy += spare_rows / 2;
  }
}

gboolean
gst_clv_dewarp_update_view (GstClvView *view, GstClvRig *rig, const GstClvDewarpSettings *settings,
    const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvTransform base = GST_CLV_TRANSFORM_IDENTITY, mirror = GST_CLV_TRANSFORM_IDENTITY;
  GstClvCamera camera = { 0 };

  if (!check_settings (settings, error) || !find_camera (rig, settings, in, &camera, error))
    return FALSE;

  GstClvCamera ideal = { camera.fx, camera.fy, camera.cx, camera.cy, camera.skew };
  if (settings->rectifies && !settings->rig.depth.rectified &&
      !find_rectification (rig, &settings->rig, in, &ideal, &base, error))
    return FALSE;

  /* The view's y points down also where the camera's points up, so that turns keep their sense. */
  if (ideal.fy < 0) {
    mirror.rows[1][1] = -1;
    ideal.fy = -ideal.fy;
    ideal.skew = -ideal.skew;
  }
  if (settings->fov > 0) {
    const gdouble angle = settings->fov * DEGREE;
    const gboolean is_flat = settings->projection == GST_CLV_PROJECTION_PERSPECTIVE;

    ideal = make_centred_camera (out, out->width / (is_flat ? 2 * tan (angle / 2) : angle));
  } else {
    resize_camera (&ideal, in, out);
  }

  gst_clv_view_set_camera (view, &camera);
  view->in_size[0] = in->width;
  view->in_size[1] = in->height;
  view->out_size[0] = out->width;
  view->out_size[1] = out->height;
  view->projection = settings->projection;
  view->ideal = ideal;
  view->rotation = gst_clv_rigid_then (
      gst_clv_rigid_then (
          gst_clv_view_turn (settings->yaw, settings->pitch, settings->roll), mirror),
      base);
  return TRUE;
}

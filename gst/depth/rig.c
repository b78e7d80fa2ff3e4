/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

/* An empty string unsets a property, as NULL does. */
static const gchar *
or_null (const gchar *text)
{
  return text && *text ? text : NULL;
}

/* Makes a sentence of the cause in @error. Returns FALSE. */
static gboolean
blame (GError **error, const gchar *property, const gchar *value)
{
  if (error && *error) {
    g_autoptr (GError) cause = g_steal_pointer (error);
    g_autofree gchar *shown = g_utf8_make_valid (value, -1);

    g_set_error (error, cause->domain, cause->code, "Cannot use %s=%s: %s.", property, shown,
        cause->message);
  }
  return FALSE;
}

static void
camera_file_clear (GstClvCameraFile *file)
{
  g_free (file->source.path);
  g_free (file->source.name);
  *file = (GstClvCameraFile){ 0 };
}

static gboolean
camera_file_update (GstClvCameraFile *file, const GstClvCameraSource *source,
    const gchar *path_property, const gchar *name_property, GError **error)
{
  const gchar *path = or_null (source->path);
  const GstClvCameraChoice choice = { or_null (source->name), name_property, source->rectified };

  if (g_strcmp0 (file->source.path, path) == 0 && g_strcmp0 (file->source.name, choice.name) == 0 &&
      file->source.rectified == choice.rectified)
    return TRUE;

  camera_file_clear (file);
  if (path) {
    g_autoptr (GstClvDocuments) documents = gst_clv_documents_load (path, error);
    GstClvCalibration calibration;

    if (!documents || !gst_clv_calibration_read (&calibration, documents, &choice, error))
      return blame (error, path_property, path);
    file->calibration = calibration;
  }
  file->source = (GstClvCameraSource){ g_strdup (path), g_strdup (choice.name), choice.rectified };
  return TRUE;
}

static gboolean
override_intrinsics (
    GstClvCamera *camera, const GstClvRigSettings *settings, gboolean has_file, GError **error)
{
  const struct {
    const gchar *name;
    gboolean is_set;
    gdouble value;
    gdouble *field;
  } intrinsics[] = {
    { "fx", settings->fx > 0, settings->fx, &camera->fx },
    { "fy", settings->fy > 0, settings->fy, &camera->fy },
    { "cx", settings->cx > GST_CLV_UNSET_CENTRE, settings->cx, &camera->cx },
    { "cy", settings->cy > GST_CLV_UNSET_CENTRE, settings->cy, &camera->cy },
  };
  g_autoptr (GString) missing = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (intrinsics); i++) {
    if (intrinsics[i].is_set)
      *intrinsics[i].field = intrinsics[i].value;
    else if (!has_file)
      g_string_append_printf (missing, "%s%s", missing->len ? ", " : "", intrinsics[i].name);
  }

  if (missing->len > 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "The camera's intrinsics are unknown. Set %s (in pixels), or set calibration to the "
        "camera's file.",
        missing->str);
    return FALSE;
  }
  if (MIN (camera->fx, camera->fy) < GST_CLV_MIN_FOCAL_LENGTH) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "fx or fy is below %g. Give the focal length in pixels.", GST_CLV_MIN_FOCAL_LENGTH);
    return FALSE;
  }
  return TRUE;
}

static gboolean
override_lens (GstClvCamera *camera, const GstClvRigSettings *settings, GError **error)
{
  const GstClvCamera from_file = *camera;
  const GstClvLensModel model = settings->model_is_set ? settings->model : from_file.model;
  const GArray *given = settings->distortion;
  g_autoptr (GError) mismatch = NULL;

  if (settings->depth.rectified ||
      gst_clv_camera_set_lens (camera, model,
          given->len ? (const gdouble *) given->data : from_file.coefficients,
          given->len ? given->len : from_file.n_coefficients, &mismatch))
    return TRUE;

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "Correct distortion or distortion-model: %s.", mismatch->message);
  return FALSE;
}

static gboolean
update_depth_camera (
    GstClvRig *rig, const GstClvRigSettings *settings, gint width, gint height, GError **error)
{
  GstClvCameraFile *file = &rig->depth_file;

  if (!camera_file_update (file, &settings->depth, "calibration", "camera", error))
    return FALSE;
  if (!gst_clv_calibration_fit (&file->calibration, width, height, &rig->camera, error))
    return blame (error, "calibration", file->source.path);
  return override_intrinsics (&rig->camera, settings, file->source.path != NULL, error) &&
      override_lens (&rig->camera, settings, error);
}

static gboolean
update_file_pose (GstClvRig *rig, const gchar *path, GError **error)
{
  if (g_strcmp0 (rig->pose_path, path) == 0)
    return TRUE;

  g_clear_pointer (&rig->pose_path, g_free);
  if (path) {
    g_autoptr (GstClvDocuments) documents = gst_clv_documents_load (path, error);

    if (!documents || !gst_clv_transform_read_pose (&rig->file_pose, documents, error))
      return blame (error, "color-pose", path);
  }
  rig->pose_path = g_strdup (path);
  return TRUE;
}

static gboolean
read_transform (
    GstClvTransform *transform, const GArray *numbers, const gchar *property, GError **error)
{
  return gst_clv_transform_from_numbers (
      transform, (const gdouble *) numbers->data, numbers->len, property, error);
}

static gboolean
update_color_camera (GstClvRig *rig, const GstClvRigSettings *settings, GError **error)
{
  const gboolean has_numbers = settings->color_transform->len > 0;

  if (!camera_file_update (
          &rig->color_file, &settings->color, "color-calibration", "color-camera", error) ||
      !read_transform (&rig->color_pose, settings->color_transform, "color-transform", error) ||
      !update_file_pose (rig, or_null (settings->color_pose), error))
    return FALSE;

  if (rig->pose_path && !has_numbers)
    rig->color_pose = rig->file_pose;

  rig->has_color_camera = rig->color_file.source.path != NULL;
  if (!rig->has_color_camera && (has_numbers || rig->pose_path)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s places a colour camera whose intrinsics are unknown. Set color-calibration to its "
        "file.",
        has_numbers ? "color-transform" : "color-pose");
    return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_rig_update (
    GstClvRig *rig, const GstClvRigSettings *settings, gint width, gint height, GError **error)
{
  return update_depth_camera (rig, settings, width, height, error) &&
      read_transform (&rig->transform, settings->transform, "transform", error) &&
      update_color_camera (rig, settings, error);
}

gboolean
gst_clv_rig_get_color_camera (
    const GstClvRig *rig, gint width, gint height, GstClvCamera *camera, GError **error)
{
  return gst_clv_calibration_fit (&rig->color_file.calibration, width, height, camera, error) ||
      blame (error, "color-calibration", rig->color_file.source.path);
}

void
gst_clv_rig_clear (GstClvRig *rig)
{
  camera_file_clear (&rig->depth_file);
  camera_file_clear (&rig->color_file);
  g_clear_pointer (&rig->pose_path, g_free);
}

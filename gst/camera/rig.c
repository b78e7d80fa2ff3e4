/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

#include <math.h>

#include "camera/calibration/pose.h"
#include "rigid.h"

/* No lens, not even a fisheye, spreads a picture over so many focal lengths. */
#define MAX_FOCAL_LENGTHS_ACROSS 16
/* How far a principal point may lie from the middle, as a share of a side. The first limit is for a
 * file without a size, and the second for a file that states one. */
#define MAX_CENTRE_OFFSET 0.15
#define MAX_CENTRE_OFFSET_SIZED 0.35
#define SET_POSE \
  "Set color-pose to the file of their stereo calibration, or color-transform to the pose: " \
  "<1,0,0,0,0,1,0,0,0,0,1,0> if they are in one place."

void
gst_clv_rig_warn (GstClvRig *rig, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (!rig->warnings)
    rig->warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add (rig->warnings, g_strdup (text)))
    GST_ELEMENT_WARNING (rig->element, RESOURCE, SETTINGS, ("%s", text), (NULL));
}

gboolean
gst_clv_rig_take_event (GstClvRig *rig, GstEvent *event)
{
  GstClvDepthLabel *label = gst_clv_depth_label_parse (event);
  GstTagList *tags = NULL;

  if (label || GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    g_clear_pointer (&rig->label, gst_clv_depth_label_unref);
    rig->label = label;
    rig->inherited = NULL;
    rig->is_stale = TRUE;
  }
  if (label)
    return TRUE;
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    gst_event_parse_tag (event, &tags);
  if (GST_EVENT_TYPE (event) != GST_EVENT_STREAM_START &&
      !(tags && gst_tag_list_get_tag_size (tags, GST_TAG_ATTACHMENT) > 0))
    return FALSE;

  gst_mini_object_replace ((GstMiniObject **) &rig->tags, GST_MINI_OBJECT_CAST (tags));
  rig->has_new_tags = rig->is_stale = TRUE;
  return TRUE;
}

static gboolean
has_own_centre (const GstClvRigSettings *settings)
{
  return settings->cx > GST_CLV_UNSET_CENTRE && settings->cy > GST_CLV_UNSET_CENTRE;
}

static gboolean
has_own_focal_lengths (const GstClvRigSettings *settings)
{
  return settings->fx != 0 && settings->fy != 0;
}

static gboolean
has_own_intrinsics (const GstClvRigSettings *settings)
{
  return has_own_centre (settings) && has_own_focal_lengths (settings);
}

static gboolean
has_own_camera (const GstClvRigSettings *settings)
{
  return gst_clv_or_null (settings->depth.path) || gst_clv_or_null (settings->depth.name) ||
      settings->depth.rectified || settings->fx != 0 || settings->fy != 0 ||
      settings->cx > GST_CLV_UNSET_CENTRE || settings->cy > GST_CLV_UNSET_CENTRE ||
      settings->model_is_set || settings->distortion->len > 0 || settings->crop_origin->len > 0;
}

static void
inherit_camera (GstClvRig *rig, const GstClvLayout *depth)
{
  const GstClvDepthLabel *label = rig->inherited;
  const gdouble scale = (gdouble) depth->width / label->width;

  gst_clv_camera_file_copy (&rig->depth_file, &label->file);
  rig->camera = label->camera;
  if (depth->width != label->width || depth->height != label->height)
    gst_clv_camera_scale (&rig->camera, scale, (gdouble) depth->height / label->height);
  rig->uncropped_width = label->uncropped_width * scale;
  if (label->file.documents)
    rig->file_scale = rig->camera.fx / label->file.calibration.camera.fx;
}

static gboolean
load_depth_file (GstClvRig *rig, const GstClvRigSettings *settings, GError **error)
{
  const gchar *path = gst_clv_or_null (settings->depth.path);
  const gboolean is_complete = has_own_intrinsics (settings);

  if (path)
    return gst_clv_camera_file_load (&rig->depth_file, "calibration", path, error);

  if (!is_complete && rig->has_new_tags) {
    g_clear_pointer (&rig->attachment, gst_clv_documents_unref);
    rig->attachment = rig->tags ? gst_clv_find_attached_calibration (rig->tags) : NULL;
    rig->has_new_tags = FALSE;
  }
  gst_clv_camera_file_borrow (
      &rig->depth_file, is_complete ? NULL : rig->attachment, "the recording's calibration");
  return TRUE;
}

static gboolean
check_focal_lengths (const GstClvCameraFile *file, const GstClvCamera *camera, gint width,
    gint height, GError **error)
{
  const GstClvCamera *stated = &file->calibration.camera;

  if (MAX (width / camera->fx, height / fabs (camera->fy)) <= MAX_FOCAL_LENGTHS_ACROSS)
    return TRUE;

  gst_clv_refuse (error, "no camera with frames of %dx%d has fx = %g and fy = %g. %s", width,
      height, stated->fx, stated->fy,
      MAX (stated->cx, stated->cy) <= 1
          ? "The matrix seems to be normalized, that is divided by the size: multiply fx and cx by "
            "the width, and fy and cy by the height"
          : "Give the focal lengths in pixels, not in millimetres");
  return gst_clv_name_file_in_error (error, file->title);
}

/* Tools differ by up to a pixel in where they count from, which matters in tiny frames. */
static gboolean
is_centred (gdouble centre, gint side)
{
  return fabs (centre - (side - 1) / 2.0) <= MAX_CENTRE_OFFSET * side + 1;
}

static gboolean
check_centre (GstClvRig *rig, const GstClvCameraFile *file, gint width, gint height, GError **error)
{
  const GstClvCalibration *calibration = &file->calibration;
  const GstClvCamera *camera = &calibration->camera;

  if (calibration->width == 0 &&
      !(is_centred (camera->cx, width) && is_centred (camera->cy, height))) {
    gst_clv_refuse (error,
        "it does not give the size of its pictures, and its centre (%g, %g) is far from that of "
        "the %dx%d frames, so it seems to be for another size. Add the size that it was calibrated "
        "at, as image_size: [width, height]",
        camera->cx, camera->cy, width, height);
    return gst_clv_name_file_in_error (error, file->title);
  }
  /* With a size the file is not ambiguous, and a shifted lens or a cropped sensor does have such a
   * centre. So this is only a warning. */
  if (calibration->width > 0 &&
      gst_clv_camera_get_centre_offset (camera, calibration->width, calibration->height) >
          MAX_CENTRE_OFFSET_SIZED) {
    gst_clv_rig_warn (rig,
        "In %s, the centre (%g, %g) is far from that of its %dx%d pictures. Check that the size "
        "and the matrix belong together.",
        file->title, camera->cx, camera->cy, calibration->width, calibration->height);
  }
  return TRUE;
}

static gboolean
choose_camera (GstClvRig *rig, GstClvCameraFile *file, const GstClvCameraChoice *choice,
    gboolean is_overridden, GError **error)
{
  if (!gst_clv_camera_file_choose (file, choice, error))
    return FALSE;
  if (file->calibration.lacks_projection && !is_overridden) {
    gst_clv_refuse (error,
        "the camera's SDK rectifies to other intrinsics than this file's. Give the ones that it "
        "reports, %s",
        choice->role == GST_CLV_ROLE_DEPTH ? "as fx, fy, cx and cy" : "in a file of their own");
    return gst_clv_name_file_in_error (error, file->title);
  }
  if (file->calibration.caveat)
    gst_clv_rig_warn (rig, "In %s, %s.", file->title, file->calibration.caveat);
  return TRUE;
}

static gboolean
read_crop (const GArray *origin, GstClvRegion *region, GError **error)
{
  const gdouble *numbers = (const gdouble *) origin->data;

  for (guint i = 0; i < origin->len; i++) {
    if (origin->len != 2 || numbers[i] < 0 || numbers[i] > GST_CLV_MAX_INTRINSIC ||
        numbers[i] != floor (numbers[i])) {
      return gst_clv_refuse (error,
          "crop-origin is not a pixel. Give <x,y>: two whole numbers, neither of them negative.");
    }
    *(i == 0 ? &region->x : &region->y) = (gint) numbers[i];
  }
  return TRUE;
}

/* The file's camera, for the frames as they arrive. */
static gboolean
fit_depth_camera (
    GstClvRig *rig, const GstClvRigSettings *settings, const GstClvRegion *frame, GError **error)
{
  GstClvCameraFile *file = &rig->depth_file;
  const GstClvCameraChoice choice = { gst_clv_or_null (settings->depth.name), "camera",
    settings->depth.rectified, GST_CLV_ROLE_DEPTH, frame->width, frame->height,
    settings->crop_origin->len > 0 };

  if (!load_depth_file (rig, settings, error) ||
      !choose_camera (rig, file, &choice, has_own_intrinsics (settings), error))
    return FALSE;
  if (choice.cropped ? !gst_clv_calibration_crop (&file->calibration, frame, &rig->camera, error)
                     : !gst_clv_calibration_fit (
                           &file->calibration, frame->width, frame->height, &rig->camera, error))
    return gst_clv_name_file_in_error (error, file->title);
  if (!file->documents)
    return TRUE;

  rig->file_scale = rig->camera.fx / file->calibration.camera.fx;
  if (!has_own_focal_lengths (settings) &&
      !check_focal_lengths (file, &rig->camera, frame->width, frame->height, error))
    return FALSE;
  return choice.cropped || has_own_centre (settings) ||
      check_centre (rig, file, frame->width, frame->height, error);
}

/* The properties cx and cy count from the corner of the picture that @frame is cropped from. */
static gboolean
override_intrinsics (GstClvCamera *camera, const GstClvRigSettings *settings,
    const GstClvRegion *frame, gboolean has_file, GError **error)
{
  const struct {
    const gchar *name;
    gboolean is_set;
    gdouble value;
    gdouble *field;
  } intrinsics[] = {
    { "fx", settings->fx > 0, settings->fx, &camera->fx },
    { "fy", settings->fy != 0, settings->fy, &camera->fy },
    { "cx", settings->cx > GST_CLV_UNSET_CENTRE, settings->cx - frame->x, &camera->cx },
    { "cy", settings->cy > GST_CLV_UNSET_CENTRE, settings->cy - frame->y, &camera->cy },
  };
  g_autoptr (GString) missing = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (intrinsics); i++) {
    if (intrinsics[i].is_set)
      *intrinsics[i].field = intrinsics[i].value;
    else if (!has_file)
      g_string_append_printf (missing, "%s%s", missing->len ? ", " : "", intrinsics[i].name);
  }

  if (missing->len > 0) {
    return gst_clv_refuse (error,
        "The camera's intrinsics are unknown. Set %s (in pixels), or set calibration to the "
        "camera's file.",
        missing->str);
  }
  if (MIN (camera->fx, fabs (camera->fy)) < GST_CLV_MIN_FOCAL_LENGTH) {
    return gst_clv_refuse (
        error, "fx or fy is below %g. Give the focal length in pixels.", GST_CLV_MIN_FOCAL_LENGTH);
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

  return gst_clv_refuse (error, "Correct distortion or distortion-model: %s.", mismatch->message);
}

/* Unlike a file's intrinsics, the properties do not follow a stream that changes its size. */
static void
check_new_size (GstClvRig *rig, gint width, gint height)
{
  const GstClvCamera *camera = &rig->camera;

  if (rig->depth_width > 0 && is_centred (camera->cx, rig->depth_width) &&
      is_centred (camera->cy, rig->depth_height) &&
      gst_clv_camera_get_centre_offset (camera, width, height) >
          gst_clv_camera_get_centre_offset (camera, rig->depth_width, rig->depth_height)) {
    gst_clv_rig_warn (rig,
        "The frames have changed from %dx%d to %dx%d, but fx, fy, cx and cy still seem to be for "
        "the first size. Set them anew, or set calibration to a file with image_size, which "
        "follows the frames.",
        rig->depth_width, rig->depth_height, width, height);
  }
}

static gboolean
update_depth_camera (
    GstClvRig *rig, const GstClvRigSettings *settings, const GstClvLayout *depth, GError **error)
{
  GstClvRegion frame = { .width = depth->width, .height = depth->height };

  rig->inherited = has_own_camera (settings) ? NULL : rig->label;
  if (rig->inherited) {
    inherit_camera (rig, depth);
    return TRUE;
  }
  if (!read_crop (settings->crop_origin, &frame, error) ||
      !fit_depth_camera (rig, settings, &frame, error) ||
      !override_intrinsics (
          &rig->camera, settings, &frame, rig->depth_file.documents != NULL, error))
    return FALSE;
  if (has_own_centre (settings) && settings->crop_origin->len == 0)
    check_new_size (rig, frame.width, frame.height);

  /* Without a size in the file, the principal point is taken for the middle of the picture. */
  const gint stated_width = rig->depth_file.calibration.width;
  rig->uncropped_width = settings->crop_origin->len == 0
      ? frame.width
      : MAX (frame.x + frame.width, stated_width ? stated_width : 2 * (rig->camera.cx + frame.x));
  return override_lens (&rig->camera, settings, error);
}

/* From the frame that a camera was calibrated in to that of its pictures. */
static GstClvTransform
get_rectification (const GstClvCameraFile *file)
{
  return file->documents && file->choice.rectified ? file->calibration.projection.rotation
                                                   : GST_CLV_TRANSFORM_IDENTITY;
}

/* Reads the pose between the cameras as they were calibrated. Sets @found if a file has the
 * pose. */
static gboolean
read_pose (GstClvRig *rig, const GstClvRigSettings *settings, gboolean *found, GError **error)
{
  const GstClvCameraFile *depth = &rig->depth_file;
  const GstClvCameraFile *color = &rig->color_file;

  if (rig->pose_file.documents) {
    *found = TRUE;
    return gst_clv_read_color_pose (&rig->color_pose, rig->pose_file.documents,
               rig->inherited ? depth->choice.name : gst_clv_or_null (settings->depth.name),
               gst_clv_or_null (settings->color.name), error) ||
        gst_clv_name_file_in_error (error, rig->pose_file.title);
  }

  *found = depth->documents &&
      gst_clv_calibration_relate (&depth->calibration, &color->calibration, &rig->color_pose);
  return !*found || gst_clv_check_pose_distance (&rig->color_pose, NULL, error) ||
      gst_clv_name_file_in_error (error, color->title);
}

static gboolean
update_pose (GstClvRig *rig, const GstClvRigSettings *settings, GError **error)
{
  gboolean found = FALSE;

  rig->color_pose = rig->color_transform;
  if (settings->color_transform->len == 0 && !read_pose (rig, settings, &found, error))
    return FALSE;

  rig->has_pose = found || settings->color_transform->len > 0;
  if (found) {
    const GstClvTransform unrectify = gst_clv_rigid_invert (get_rectification (&rig->depth_file));

    rig->color_pose = gst_clv_rigid_then (
        gst_clv_rigid_then (unrectify, rig->color_pose), get_rectification (&rig->color_file));
  }
  return TRUE;
}

/* Cameras without a pose are taken to be in one place. That is safe only if both are one camera at
 * two sizes, as with depth that a driver has aligned to the colour. */
static gboolean
check_cameras_coincide (GstClvRig *rig, GError **error)
{
  const GstClvCameraFile *depth = &rig->depth_file, *color = &rig->color_file;
  const GstClvCamera *a = &rig->camera, *b = &rig->color_camera;
  const gdouble scale = (gdouble) rig->color_width / rig->depth_width;
  const gboolean is_rig = color->calibration.is_placed ||
      (depth->documents && depth->documents->hash == color->documents->hash);
  const gdouble mismatch = MAX (hypot (a->fx * scale - b->fx, a->fy * scale - b->fy),
      MAX (fabs ((a->cx + 0.5) * scale - b->cx - 0.5), fabs ((a->cy + 0.5) * scale - b->cy - 0.5)));

  /* Tools scale a principal point from the picture's corner or from the first pixel's centre. */
  if (!is_rig && mismatch <= 0.01 + fabs (scale - 1))
    return TRUE;
  if (!is_rig && !depth->documents) {
    gst_clv_rig_warn (rig, "The colour camera is taken to be where the depth camera is. " SET_POSE);
    return TRUE;
  }
  return gst_clv_refuse (error,
      "No pose from the depth camera to the colour camera was found in %s. " SET_POSE,
      color->title);
}

/* With a size of 0, it only finds the faults that do not depend on the size. */
static gboolean
update_color_camera (
    GstClvRig *rig, const GstClvRigSettings *settings, gint width, gint height, GError **error)
{
  GstClvCameraFile *file = &rig->color_file;
  const GstClvCameraChoice choice = { gst_clv_or_null (settings->color.name), "color-camera",
    settings->color.rectified, GST_CLV_ROLE_COLOR, width, height };

  if (!choose_camera (rig, file, &choice, FALSE, error) || !update_pose (rig, settings, error))
    return FALSE;
  if (width == 0)
    return TRUE;

  if (!gst_clv_calibration_fit (&file->calibration, width, height, &rig->color_camera, error))
    return gst_clv_name_file_in_error (error, file->title);
  return check_focal_lengths (file, &rig->color_camera, width, height, error) &&
      check_centre (rig, file, width, height, error) &&
      (rig->has_pose || check_cameras_coincide (rig, error));
}

static gboolean
load_color_files (GstClvRig *rig, const GstClvRigSettings *settings, GError **error)
{
  const gchar *path = gst_clv_or_null (settings->color.path);
  const gchar *pose_path = gst_clv_or_null (settings->color_pose);
  const gboolean has_numbers = settings->color_transform->len > 0;
  const GstClvCameraFile *depth = &rig->depth_file;

  if (!path) {
    gst_clv_camera_file_borrow (&rig->color_file,
        depth->calibration.has_color_camera ? depth->documents : NULL, depth->title);
  }
  if (!pose_path)
    gst_clv_camera_file_clear (&rig->pose_file);
  if ((path && !gst_clv_camera_file_load (&rig->color_file, "color-calibration", path, error)) ||
      (pose_path && !gst_clv_camera_file_load (&rig->pose_file, "color-pose", pose_path, error)))
    return FALSE;

  rig->has_color_camera = path || pose_path || has_numbers;
  if (rig->has_color_camera && !rig->color_file.documents) {
    return gst_clv_refuse (error,
        "%s places a colour camera whose intrinsics are unknown. Set color-calibration to its "
        "file.",
        has_numbers ? "color-transform" : "color-pose");
  }
  return TRUE;
}

gboolean
gst_clv_rig_update (
    GstClvRig *rig, const GstClvRigSettings *settings, const GstClvLayout *depth, GError **error)
{
  const GArray *numbers = settings->color_transform;
  const gboolean is_first = !rig->color_width;

  rig->is_stale = rig->is_color_placed = FALSE;
  if (!update_depth_camera (rig, settings, depth, error))
    return FALSE;
  rig->depth_width = depth->width;
  rig->depth_height = depth->height;
  /* An element without the colour camera's properties has no array. */
  if (!numbers)
    return TRUE;
  return gst_clv_transform_from_numbers (&rig->color_transform, (const gdouble *) numbers->data,
             numbers->len, "color-transform", error) &&
      load_color_files (rig, settings, error) &&
      (!rig->has_color_camera || !is_first || update_color_camera (rig, settings, 0, 0, error));
}

gboolean
gst_clv_rig_is_color_separate (
    const GstClvRig *rig, const GstClvLayout *depth, gint width, gint height)
{
  return rig->has_color_camera ||
      (rig->color_file.documents &&
          !gst_clv_same_aspect_ratio (depth->width, depth->height, width, height));
}

gboolean
gst_clv_rig_place_color (
    GstClvRig *rig, const GstClvRigSettings *settings, gint width, gint height, GError **error)
{
  if (rig->is_color_placed && rig->color_width == width && rig->color_height == height)
    return TRUE;

  rig->color_width = width;
  rig->color_height = height;
  rig->is_color_placed = update_color_camera (rig, settings, width, height, error);
  return rig->is_color_placed;
}

void
gst_clv_rig_get_color_size (
    GstClvRig *rig, const GstClvRigSettings *settings, gint *width, gint *height)
{
  const gboolean is_read =
      rig->color_file.documents && update_color_camera (rig, settings, 0, 0, NULL);

  rig->is_color_placed = FALSE;
  *width = is_read ? rig->color_file.calibration.width : 0;
  *height = is_read ? rig->color_file.calibration.height : 0;
}

void
gst_clv_rig_clear (GstClvRig *rig)
{
  gst_clv_camera_file_clear (&rig->depth_file);
  gst_clv_camera_file_clear (&rig->color_file);
  gst_clv_camera_file_clear (&rig->pose_file);
  g_clear_pointer (&rig->label, gst_clv_depth_label_unref);
  gst_clear_tag_list (&rig->tags);
  g_clear_pointer (&rig->attachment, gst_clv_documents_unref);
  g_clear_pointer (&rig->warnings, g_hash_table_unref);
  *rig = (GstClvRig){ rig->element };
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "choice.h"

#include <math.h>

#include "layouts.h"
#include "parts.h"
#include "pose.h"

#define MAX_LISTED_NAMES 8
/* In pixels. Tools scale a principal point from the picture's corner or from the first centre. */
#define MODE_TOLERANCE 0.5

static const gchar *const ROLE_NAMES[][4] = {
  [GST_CLV_ROLE_DEPTH] = { "depth", "ir" },
  [GST_CLV_ROLE_COLOR] = { "color", "colour", "rgb" },
};

typedef gboolean (*Test) (const GstClvListedCamera *camera, const GstClvCameraChoice *choice);

static gboolean
has_name (const GstClvListedCamera *camera, const GstClvCameraChoice *choice)
{
  return choice->name && g_ascii_strcasecmp (camera->name, choice->name) == 0;
}

static gboolean
is_default (const GstClvListedCamera *camera, const GstClvCameraChoice *choice)
{
  return camera->is_default[choice->role];
}

static gboolean
has_size (const GstClvListedCamera *camera, const GstClvCameraChoice *choice)
{
  return camera->calibration.width == choice->width && camera->calibration.height == choice->height;
}

static gboolean
has_aspect_ratio (const GstClvListedCamera *camera, const GstClvCameraChoice *choice)
{
  return gst_clv_same_aspect_ratio (
      camera->calibration.width, camera->calibration.height, choice->width, choice->height);
}

/* Keeps the @matches that pass @test, unless none does. Returns whether any did. */
static gboolean
narrow (GPtrArray *matches, Test test, const GstClvCameraChoice *choice)
{
  gint kept = 0;

  for (guint i = 0; i < matches->len; i++) {
    if (test (matches->pdata[i], choice))
      matches->pdata[kept++] = matches->pdata[i];
  }
  if (kept > 0)
    g_ptr_array_set_size (matches, kept);
  return kept > 0;
}

static gchar *
list_names (const GPtrArray *cameras)
{
  GString *names = g_string_new (NULL);
  g_autoptr (GString) lines = g_string_new (NULL);
  const GstClvNode *previous = NULL;
  guint count = 0;

  for (guint i = 0; i < cameras->len; i++) {
    const GstClvListedCamera *camera = cameras->pdata[i];

    if (camera->anchor != previous && count++ < MAX_LISTED_NAMES) {
      g_string_append_printf (names, "%s%s", previous ? ", " : "", camera->name);
      g_string_append_printf (lines, "%s%u", previous ? ", " : "", camera->anchor->line);
    }
    previous = camera->anchor;
  }
  g_string_append_printf (names, "%s (line%s %s)", count > MAX_LISTED_NAMES ? " ..." : "",
      count > 1 ? "s" : "", lines->str);
  return g_string_free (names, FALSE);
}

static gboolean
fail_choice (
    const GPtrArray *cameras, const GstClvCameraChoice *choice, guint n_matches, GError **error)
{
  g_autofree gchar *names = list_names (cameras);
  g_autofree gchar *cause = NULL;

  if (!choice->name)
    cause = g_strdup_printf ("it has several cameras. Set %s to one of", choice->property);
  else if (n_matches == 0)
    cause =
        g_strdup_printf ("it has no camera '%s'. Set %s to one of", choice->name, choice->property);
  else
    cause = g_strdup_printf ("its cameras called '%s' differ. Keep only one of", choice->name);
  return gst_clv_refuse (error, "%s %s", cause, names);
}

/* Whether @matches are one camera at several sizes. */
static gboolean
are_modes (const GPtrArray *matches, const GstClvCameraChoice *choice)
{
  const GstClvListedCamera *first = matches->pdata[0];
  gboolean sizes_differ = FALSE;

  for (guint i = 1; i < matches->len; i++) {
    const GstClvListedCamera *other = matches->pdata[i];

    if (!choice->name && !g_str_equal (other->name, first->name))
      return FALSE;
    sizes_differ |= other->calibration.width != first->calibration.width ||
        other->calibration.height != first->calibration.height;
  }
  return sizes_differ;
}

/* Whether the @modes give frames of the chosen size the same intrinsics. */
static gboolean
scale_alike (const GPtrArray *modes, const GstClvCameraChoice *choice)
{
  GstClvCamera first = { 0 };

  for (guint i = 0; i < modes->len; i++) {
    const GstClvListedCamera *mode = modes->pdata[i];
    GstClvCamera scaled;

    gst_clv_calibration_fit (&mode->calibration, choice->width, choice->height, &scaled, NULL);
    if (i == 0)
      first = scaled;
    if (MAX (hypot (scaled.fx - first.fx, scaled.fy - first.fy),
            MAX (fabs (scaled.cx - first.cx), fabs (scaled.cy - first.cy))) > MODE_TOLERANCE)
      return FALSE;
  }
  return TRUE;
}

static gboolean
fail_mode (const GPtrArray *modes, const GstClvCameraChoice *choice, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (modes->len, MAX_LISTED_NAMES); i++) {
    const GstClvListedCamera *mode = modes->pdata[i];

    g_string_append_printf (list, "%s%s (%dx%d)", i ? ", " : "",
        mode->mode ? mode->mode : mode->name, mode->calibration.width, mode->calibration.height);
  }
  return gst_clv_refuse (error,
      "frames of %dx%d do not tell which of these modes they are from: %s%s. Set %s to the mode, "
      "or to another camera",
      choice->width, choice->height, list->str, modes->len > MAX_LISTED_NAMES ? " ..." : "",
      choice->property);
}

static gboolean
choose_mode (GPtrArray *modes, const GstClvCameraChoice *choice, GError **error)
{
  if (choice->width > 0 && choice->cropped)
    return fail_mode (modes, choice, error);
  if (choice->width > 0 && narrow (modes, has_size, choice))
    return TRUE;
  if (choice->width > 0 &&
      !(narrow (modes, has_aspect_ratio, choice) && scale_alike (modes, choice)))
    return fail_mode (modes, choice, error);
  g_ptr_array_set_size (modes, 1);
  return TRUE;
}

/* BOP gives each picture a scale of its own. */
static gdouble
get_own_scale (const GstClvListedCamera *camera)
{
  return gst_clv_node_get_number (gst_clv_node_find (camera->anchor->parent, "depthscale"), 0);
}

gboolean
gst_clv_calibration_read (GstClvCalibration *calibration, const GstClvDocuments *documents,
    const GstClvCameraChoice *choice, GError **error)
{
  g_autoptr (GstClvCameraList) list = gst_clv_list_cameras (documents, choice->rectified, error);
  g_autoptr (GPtrArray) matches = g_ptr_array_new ();

  if (!list)
    return FALSE;
  for (guint i = 0; i < list->cameras->len; i++) {
    if (!choice->name || gst_clv_listed_camera_answers_to (list->cameras->pdata[i], choice->name))
      g_ptr_array_add (matches, list->cameras->pdata[i]);
  }
  if (matches->len == 0)
    return fail_choice (list->cameras, choice, 0, error);

  narrow (matches, has_name, choice);
  narrow (matches, is_default, choice);
  if (are_modes (matches, choice) && !choose_mode (matches, choice, error))
    return FALSE;

  const GstClvListedCamera *chosen = matches->pdata[0];
  if (chosen->error) {
    g_propagate_error (error, g_error_copy (chosen->error));
    return FALSE;
  }
  /* Identical cameras count as one, since the echo of a ROS topic repeats its camera. */
  for (guint i = 1; i < matches->len; i++) {
    const GstClvListedCamera *other = matches->pdata[i];

    if (other->error ||
        !gst_clv_camera_equal (&other->calibration.camera, &chosen->calibration.camera) ||
        other->calibration.width != chosen->calibration.width ||
        other->calibration.height != chosen->calibration.height ||
        get_own_scale (other) != get_own_scale (chosen))
      return fail_choice (list->cameras, choice, matches->len, error);
  }
  *calibration = gst_clv_camera_list_resolve (list, chosen);
  calibration->depth_scale = gst_clv_read_depth_scale (chosen->anchor);
  return TRUE;
}

/* Finds a camera by @name, or else by one of the usual names for its @role. */
static const GstClvListedCamera *
find_camera (const GstClvCameraList *list, const gchar *name, GstClvRole role)
{
  const GstClvListedCamera *camera = name ? gst_clv_camera_list_find (list, name) : NULL;

  for (const gchar *const *usual = ROLE_NAMES[role]; *usual && !camera; usual++)
    camera = gst_clv_camera_list_find (list, *usual);
  return camera;
}

static gboolean
relate_cameras (GstClvTransform *pose, const GstClvDocuments *documents, const gchar *depth_name,
    const gchar *color_name)
{
  g_autoptr (GstClvCameraList) list = gst_clv_list_cameras (documents, FALSE, NULL);

  if (!list)
    return FALSE;

  const GstClvListedCamera *depth = find_camera (list, depth_name, GST_CLV_ROLE_DEPTH);
  const GstClvListedCamera *color = find_camera (list, color_name, GST_CLV_ROLE_COLOR);
  if (list->cameras->len == 2) {
    gpointer *pair = list->cameras->pdata;

    depth = depth ? depth : pair[color == pair[0]];
    color = color ? color : pair[depth == pair[0]];
  }
  if (!depth || !color || depth == color)
    return FALSE;

  const GstClvCalibration from = gst_clv_camera_list_resolve (list, depth);
  const GstClvCalibration to = gst_clv_camera_list_resolve (list, color);
  return gst_clv_calibration_relate (&from, &to, pose);
}

gboolean
gst_clv_read_color_pose (GstClvTransform *pose, const GstClvDocuments *documents,
    const gchar *depth_name, const gchar *color_name, GError **error)
{
  const GstClvNode *translation = NULL;

  if (documents->skipped) {
    g_propagate_error (error, g_error_copy (documents->skipped));
    return FALSE;
  }
  for (guint i = 0; i < gst_clv_node_count (documents->root); i++) {
    const GstClvNode *found = gst_clv_find_translation (documents->root->children->pdata[i]);

    if (found && translation)
      return gst_clv_node_fail (found, error, "it is a second pose. Keep one");
    translation = found ? found : translation;
  }

  return (relate_cameras (pose, documents, depth_name, color_name) ||
             gst_clv_read_stereo_pose (translation ? translation->parent : NULL, pose, error)) &&
      gst_clv_check_pose_distance (pose, translation, error);
}

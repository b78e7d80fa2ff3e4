/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A camera matrix, or fx, fy, cx and cy by name, in any section, with its lens and size nearby.
 * ROS, OpenCV, Open3D, Kalibr, BOP, VINS and RealSense's intrinsics are all of this kind. */

#include <math.h>
#include <string.h>

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"
#include "pose.h"

/* Of two keys where one contains the other, the longer is first. */
static const gchar *const MATRIX_KEYS[] = { "cameraintrinsics", "cameramatrix", "intrinsicmatrix",
  "intrinsicsmatrix", "intrinsics", "intrinsic", "cameramat", "matrix", "camk", "mtx", "k", "m",
  NULL };
static const gchar *const PROJECTION_KEYS[] = { "projectionmatrix", "projection", "p", NULL };
static const gchar *const RECTIFICATION_KEYS[] = { "rectificationmatrix", "rectification", NULL };

/* The labels that a matrix's key may have, besides numbers. If any label counted, rotation_matrix
 * and new_camera_matrix would pass for cameras. */
static const gchar *const LABELS[] = { "l", "r", "left", "right", "depth", "ir", "rgb", "color",
  "colour", NULL };

/* The first and second cameras of cv::stereoCalibrate(), whose R and T lead from one to the other.
 * Depth and colour cameras are left out, since tools put either first. */
static const gchar *const STEREO_NAMES[][2] = { { "1", "2" }, { "left", "right" }, { "l", "r" } };

typedef struct {
  GstClvCameraList *list;
  guint first; /* The index of this document's first camera. */
  GHashTable *used_entries;
  GPtrArray *lensless;
  GPtrArray *matrices;
} Search;

static gboolean
is_label (const gchar *text)
{
  return text[strspn (text, "0123456789")] == '\0' || g_strv_contains (LABELS, text);
}

/* The label in the key of a camera matrix, such as "left". NULL if @entry is no camera matrix. */
static gchar *
get_matrix_label (const GstClvNode *entry)
{
  const GstClvNode *first = entry->entries ? NULL : gst_clv_node_get_child (entry, 0);
  g_autofree gchar *key = gst_clv_fold_key (entry->key);

  /* A list of sections may hold cameras, but is no matrix itself. */
  if (first && first->entries)
    return NULL;
  for (const gchar *const *stem = MATRIX_KEYS; *stem; stem++) {
    g_autofree gchar *label = gst_clv_get_label (key, *stem);

    if (label && is_label (label) && gst_clv_node_holds_several_values (entry))
      return g_steal_pointer (&label);
  }
  return NULL;
}

static const gchar *
find_text (const GstClvScope *scope, const gchar *const *keys)
{
  return gst_clv_node_get_text (gst_clv_scope_find (scope, keys));
}

/* @place is the camera's index in a list, which names a camera that has no other name. */
static GstClvListedCamera *
add_camera (
    GstClvCameraList *list, const GstClvNode *anchor, const GstClvScope *scope, const gchar *place)
{
  const GstClvNode *section = anchor->parent;
  g_autofree gchar *folded = gst_clv_fold_key (section->key ? section->key : "");
  /* A section called depth_intrinsic holds the camera "depth". */
  const gboolean is_part = !g_str_equal (folded, scope->around.label);
  const gchar *names[] = {
    scope->own.label,
    is_part ? scope->around.label : section->key,
    is_part ? section->parent->key : NULL,
    find_text (scope, GST_CLV_KEYS ("cameraname", "name", "stream")),
    gst_clv_node_get_text (gst_clv_node_find (gst_clv_node_find (section, "header"), "frameid")),
    *scope->own.label ? NULL : place,
    section->key,
    anchor->key,
  };
  guint first = 0;

  while (first + 1 < G_N_ELEMENTS (names) && !(names[first] && *names[first]))
    first++;

  GstClvListedCamera *camera = gst_clv_camera_list_add (list, anchor, names[first]);
  for (guint i = first + 1; i < G_N_ELEMENTS (names); i++)
    gst_clv_listed_camera_add_alias (camera, names[i]);
  /* ROS calls the cameras of a pair narrow_stereo/left and narrow_stereo/right. */
  if (strchr (camera->name, '/'))
    gst_clv_listed_camera_add_alias (camera, strrchr (camera->name, '/') + 1);
  return camera;
}

static gboolean
read_matrix (const GstClvNode *node, const GstClvScope *scope, GstClvCamera *camera, GError **error)
{
  const GstClvNode *kind = gst_clv_node_find (node->parent, "cameramodel");
  const gchar *kind_name = gst_clv_node_get_text (kind);
  gdouble numbers[4];

  if (node != gst_clv_place_find (&scope->own, GST_CLV_KEYS ("intrinsics")))
    return gst_clv_read_matrix (node, camera, error);

  /* Kalibr lists the parameters of the camera model that it names. */
  if (kind_name && g_ascii_strcasecmp (kind_name, "pinhole") != 0) {
    return gst_clv_node_fail (
        kind, error, "'%s' is not supported. Calibrate with a pinhole model", kind_name);
  }
  if (!gst_clv_node_read_exactly (node, numbers, 4, NULL))
    return gst_clv_read_matrix (node, camera, error);
  *camera = (GstClvCamera){ numbers[0], numbers[1], numbers[2], numbers[3] };
  return gst_clv_check_intrinsics (node, camera, error);
}

static gboolean
read_projection (const GstClvScope *scope, GstClvProjection *projection, GError **error)
{
  const GstClvNode *matrix = gst_clv_scope_find (scope, PROJECTION_KEYS);
  const GstClvNode *rotation = gst_clv_scope_find (scope, RECTIFICATION_KEYS);

  /* With a translation beside it, R is a pose. Without several values, P1 is a lens's p1. */
  if (!rotation && !gst_clv_scope_find (scope, GST_CLV_KEYS ("t", "translation")))
    rotation = gst_clv_scope_find (scope, GST_CLV_KEYS ("r", "rotation"));
  return !matrix || !gst_clv_node_holds_several_values (matrix) ||
      gst_clv_read_projection (matrix, rotation, projection, error);
}

/* Kalibr places each camera from the one before it, and from the IMU. */
static void
read_kalibr_pose (GstClvListedCamera *camera, const GstClvNode *section)
{
  GstClvTransform pose;

  if (g_str_has_prefix (camera->name, "cam") &&
      gst_clv_read_pose_matrix (gst_clv_node_find (section, "tcncnm1"), &pose)) {
    g_autofree gchar *previous = g_strdup_printf (
        "cam%" G_GUINT64_FORMAT, g_ascii_strtoull (camera->name + strlen ("cam"), NULL, 10) - 1);
    gst_clv_listed_camera_place (camera, previous, pose);
  } else if (gst_clv_read_pose_matrix (gst_clv_node_find (section, "tcamimu"), &pose)) {
    gst_clv_listed_camera_place (camera, "the IMU", pose);
  } else if (gst_clv_read_pose_matrix (gst_clv_node_find (section, "timucam"), &pose)) {
    gst_clv_listed_camera_place (camera, "the IMU", gst_clv_rigid_invert (pose));
  }
}

/* Reads all but the intrinsics, also after a fault, so that the camera's size and the entries that
 * belong to it are known. The first fault is kept. */
static void
read_surroundings (Search *search, GstClvListedCamera *camera, const GstClvScope *scope)
{
  GstClvCalibration *calibration = &camera->calibration;
  const gboolean rectified = search->list->rectified;
  gboolean has_lens = TRUE;

  gst_clv_read_size (scope, calibration, camera->error ? NULL : &camera->error);
  read_projection (
      scope, &calibration->projection, camera->error || !rectified ? NULL : &camera->error);
  if (rectified && calibration->projection.is_known)
    calibration->camera = calibration->projection.camera;
  if (!rectified) {
    gst_clv_read_lens (scope, &calibration->camera, search->used_entries, &has_lens,
        camera->error ? NULL : &camera->error);
  }
  if (!has_lens && !camera->error)
    g_ptr_array_add (search->lensless, camera);

  read_kalibr_pose (camera, scope->own.section);
  calibration->baseline =
      fabs (gst_clv_node_get_number (gst_clv_scope_find_shared (scope, GST_CLV_KEYS ("baseline")),
          calibration->projection.shift[0]));
}

/* Returns whether @entry is a camera's matrix or fx. */
static gboolean
try_entry (Search *search, const GstClvNode *entry, const gchar *place)
{
  g_autofree gchar *matrix_label = get_matrix_label (entry);
  g_autofree gchar *focal_label = matrix_label ? NULL : gst_clv_get_focal_label (entry);
  GstClvScope scope;

  if (!matrix_label && !focal_label)
    return FALSE;
  gst_clv_scope_init (&scope, entry->parent, matrix_label ? matrix_label : focal_label);

  GstClvListedCamera *camera = add_camera (search->list, entry, &scope, place);
  if (matrix_label) {
    g_ptr_array_add (search->matrices, camera);
    read_matrix (entry, &scope, &camera->calibration.camera, &camera->error);
  } else {
    gst_clv_read_named_intrinsics (&scope.own, &camera->calibration.camera, &camera->error);
  }
  read_surroundings (search, camera, &scope);
  return TRUE;
}

static void
search_node (Search *search, const GstClvNode *node, const gchar *place)
{
  for (guint i = 0; i < gst_clv_node_count (node); i++) {
    const GstClvNode *child = node->children->pdata[i];
    gchar index[16];

    if (gst_clv_camera_list_overflows (search->list))
      return;
    g_snprintf (index, sizeof index, "%u", i);
    if (!child->key || !try_entry (search, child, place))
      search_node (search, child, child->key ? place : index);
  }
}

/* Refuses cameras whose lens is under an unknown name, which would otherwise be dropped in
 * silence. */
static void
check_lensless_cameras (const Search *search)
{
  /* Cameras may share a section, so each section's verdict is remembered. */
  g_autoptr (GHashTable) verdicts = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < search->lensless->len; i++) {
    GstClvListedCamera *camera = search->lensless->pdata[i];
    const GstClvNode *own = camera->anchor->parent;
    const GstClvNode *sections[] = { own, own->key ? own->parent : NULL };

    for (guint k = 0; k < G_N_ELEMENTS (sections) && sections[k] && !camera->error; k++) {
      gpointer verdict = NULL;

      if (g_hash_table_lookup_extended (verdicts, sections[k], NULL, &verdict))
        camera->error = verdict ? g_error_copy (verdict) : NULL;
      else
        gst_clv_check_no_lens (sections[k], search->used_entries, &camera->error);
      g_hash_table_insert (verdicts, (gpointer) sections[k], camera->error);
    }
  }
}

/* Files often give one camera both as a matrix and as named numbers. The matrices are the defaults,
 * unless none of them is valid: a pose may be called "matrix" too. */
static void
choose_defaults (const Search *search)
{
  const GPtrArray *cameras = search->list->cameras;
  gboolean has_good_matrix = FALSE;
  guint next_matrix = 0;

  for (guint i = 0; i < search->matrices->len; i++)
    has_good_matrix |= !((GstClvListedCamera *) search->matrices->pdata[i])->error;
  for (guint i = search->first; i < cameras->len; i++) {
    GstClvListedCamera *camera = cameras->pdata[i];
    const gboolean is_matrix =
        next_matrix < search->matrices->len && search->matrices->pdata[next_matrix] == camera;

    next_matrix += is_matrix;
    camera->is_default[GST_CLV_ROLE_DEPTH] = camera->is_default[GST_CLV_ROLE_COLOR] =
        is_matrix == has_good_matrix || search->matrices->len == cameras->len - search->first;
  }
}

static void
link_stereo_pairs (const Search *search, const GstClvNode *document)
{
  GstClvCameraList *list = search->list;
  GstClvTransform pose;
  const gboolean has_pose = gst_clv_read_stereo_pose (document, &pose, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (STEREO_NAMES); i++) {
    GstClvListedCamera *left = gst_clv_camera_list_find (list, STEREO_NAMES[i][0]);
    GstClvListedCamera *right = gst_clv_camera_list_find (list, STEREO_NAMES[i][1]);

    if (left && right && has_pose)
      gst_clv_listed_camera_place (right, left->name, pose);
    gst_clv_camera_list_pair (list, left, right);
  }
  gst_clv_camera_list_pair (
      list, gst_clv_camera_list_find (list, "cam0"), gst_clv_camera_list_find (list, "cam1"));
}

void
gst_clv_list_general (GstClvCameraList *list, const GstClvNode *document)
{
  g_autoptr (GHashTable) used_entries = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) lensless = g_ptr_array_new ();
  g_autoptr (GPtrArray) matrices = g_ptr_array_new ();
  Search search = { list, list->cameras->len, used_entries, lensless, matrices };

  search_node (&search, document, NULL);
  check_lensless_cameras (&search);
  choose_defaults (&search);
  if (search.first == 0)
    link_stereo_pairs (&search, document);
}

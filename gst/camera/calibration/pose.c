/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pose.h"

#include "camera/rigid.h"
#include "scope.h"

#define MAX_NUMBERS 16
/* In metres. Cameras further apart than this were most likely calibrated in millimetres. */
#define MAX_DISTANCE 10

/* The two pictures of a rectified pair share their rows. */
static gboolean
are_rectified_together (const GstClvProjection *a, const GstClvProjection *b)
{
  return a->is_known && b->is_known && a->camera.fy == b->camera.fy &&
      a->camera.cy == b->camera.cy && (a->shift[0] != b->shift[0] || a->shift[1] != b->shift[1]);
}

static GstClvTransform
get_pose_in_pair (const GstClvProjection *projection)
{
  return gst_clv_rigid_then (
      gst_clv_rigid_new (NULL, projection->shift, 1), gst_clv_rigid_invert (projection->rotation));
}

gboolean
gst_clv_calibration_relate (
    const GstClvCalibration *from, const GstClvCalibration *to, GstClvTransform *pose)
{
  if (from->origin == to->origin) {
    *pose = gst_clv_rigid_then (gst_clv_rigid_invert (from->pose), to->pose);
    return TRUE;
  }
  if (!are_rectified_together (&from->projection, &to->projection))
    return FALSE;
  *pose = gst_clv_rigid_then (gst_clv_rigid_invert (get_pose_in_pair (&from->projection)),
      get_pose_in_pair (&to->projection));
  return TRUE;
}

gboolean
gst_clv_check_pose_distance (const GstClvTransform *pose, const GstClvNode *node, GError **error)
{
  const gdouble distance = gst_clv_rigid_get_distance (pose);

  if (distance <= MAX_DISTANCE)
    return TRUE;

  g_autofree gchar *cause = g_strdup_printf ("it puts the cameras %g metres apart. If it is in "
                                             "millimetres, convert it to metres; if it is "
                                             "right, give it as color-transform",
      distance);
  return node ? gst_clv_node_fail (node, error, "%s", cause) : gst_clv_refuse (error, "%s", cause);
}

gboolean
gst_clv_read_pose_matrix (const GstClvNode *node, GstClvTransform *pose)
{
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  return node && gst_clv_node_read_numbers (node, numbers, MAX_NUMBERS, &count, NULL) &&
      count > 0 && gst_clv_transform_from_numbers (pose, numbers, count, node->key, NULL);
}

gboolean
gst_clv_read_pose_parts (
    const GstClvNode *rotation, const GstClvNode *translation, GstClvTransform *pose)
{
  gdouble turn[9], shift[3];

  if (!rotation || !translation || !gst_clv_node_read_exactly (rotation, turn, 9, NULL) ||
      !gst_clv_node_read_exactly (translation, shift, 3, NULL))
    return FALSE;
  *pose = gst_clv_rigid_new (turn, shift, 1);
  return TRUE;
}

const GstClvNode *
gst_clv_find_translation (const GstClvNode *section)
{
  return gst_clv_place_find (&(GstClvPlace){ section }, GST_CLV_KEYS ("translation", "t"));
}

gboolean
gst_clv_read_stereo_pose (const GstClvNode *section, GstClvTransform *pose, GError **error)
{
  const GstClvNode *rotation =
      gst_clv_place_find (&(GstClvPlace){ section }, GST_CLV_KEYS ("rotation", "r"));
  const GstClvNode *translation = gst_clv_find_translation (section);
  gdouble turn[MAX_NUMBERS] = { 0 }, shift[3];
  guint count = 0;

  if (!rotation || !translation) {
    return gst_clv_refuse (error,
        "it has no R and T, nor rotation and translation, nor a pose between a depth and a colour "
        "camera. Give the file of a stereo calibration, and name its cameras if it has over two");
  }
  if (!gst_clv_node_read_numbers (rotation, turn, MAX_NUMBERS, &count, error) ||
      !gst_clv_node_read_exactly (translation, shift, 3, error))
    return FALSE;

  *pose = (count == 3 ? gst_clv_rigid_from_vector : gst_clv_rigid_new) (turn, shift, 1);
  return ((count == 3 || count == 9) && gst_clv_is_rigid (pose)) ||
      gst_clv_node_fail (rotation, error, "it is neither a 3x3 rotation nor a rotation vector");
}

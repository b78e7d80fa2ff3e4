/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "camera-list.h"

#include <math.h>

#include "camera/rigid.h"

/* The longest chain of poses that is followed, since a file may close a chain to a ring. */
#define MAX_LINKS 64

static void
listed_camera_free (gpointer data)
{
  GstClvListedCamera *camera = data;

  g_free (camera->name);
  g_free (camera->mode);
  g_ptr_array_unref (camera->aliases);
  g_clear_error (&camera->error);
  g_free (camera->placed_from);
  g_free (camera);
}

GstClvCameraList *
gst_clv_camera_list_new (const GstClvDocuments *documents, gboolean rectified)
{
  GstClvCameraList *list = g_new (GstClvCameraList, 1);

  *list = (GstClvCameraList){ documents, rectified,
    g_ptr_array_new_with_free_func (listed_camera_free) };
  return list;
}

void
gst_clv_camera_list_free (GstClvCameraList *list)
{
  g_ptr_array_unref (list->cameras);
  g_free (list);
}

GstClvListedCamera *
gst_clv_camera_list_add (GstClvCameraList *list, const GstClvNode *anchor, const gchar *name)
{
  GstClvListedCamera *camera = g_new0 (GstClvListedCamera, 1);

  camera->anchor = anchor;
  camera->name = g_strdup (name);
  camera->aliases = g_ptr_array_new_with_free_func (g_free);
  camera->calibration.pose = camera->calibration.projection.rotation = GST_CLV_TRANSFORM_IDENTITY;
  g_ptr_array_add (list->cameras, camera);
  return camera;
}

GstClvListedCamera *
gst_clv_camera_list_find (const GstClvCameraList *list, const gchar *name)
{
  for (guint i = 0; i < list->cameras->len; i++) {
    if (gst_clv_listed_camera_answers_to (list->cameras->pdata[i], name))
      return list->cameras->pdata[i];
  }
  return NULL;
}

GstClvCalibration
gst_clv_camera_list_resolve (const GstClvCameraList *list, const GstClvListedCamera *camera)
{
  GstClvCalibration calibration = camera->calibration;
  const gchar *origin = camera->name;

  calibration.is_placed = camera->placed_from != NULL;
  for (guint i = 0; i < MAX_LINKS && camera && camera->placed_from; i++) {
    origin = camera->placed_from;
    camera = gst_clv_camera_list_find (list, origin);
    if (camera) {
      origin = camera->name;
      calibration.pose = gst_clv_rigid_then (camera->calibration.pose, calibration.pose);
    }
  }
  calibration.origin = list->documents->hash ^ g_str_hash (origin);
  return calibration;
}

void
gst_clv_camera_list_pair (
    const GstClvCameraList *list, GstClvListedCamera *left, GstClvListedCamera *right)
{
  if (!left || !right)
    return;

  const GstClvCalibration a = gst_clv_camera_list_resolve (list, left);
  const GstClvCalibration b = gst_clv_camera_list_resolve (list, right);
  const GstClvTransform between = gst_clv_rigid_then (gst_clv_rigid_invert (a.pose), b.pose);
  gdouble baseline = a.origin == b.origin ? gst_clv_rigid_get_distance (&between) : 0;
  gdouble offset = 0;

  if (a.projection.is_known && b.projection.is_known &&
      a.projection.shift[0] != b.projection.shift[0]) {
    baseline = fabs (a.projection.shift[0] - b.projection.shift[0]);
    offset = b.projection.camera.cx - a.projection.camera.cx;
  }
  if (baseline > 0) {
    left->calibration.baseline = right->calibration.baseline = baseline;
    left->calibration.disparity_offset = right->calibration.disparity_offset = offset;
  }
}

void
gst_clv_listed_camera_add_alias (GstClvListedCamera *camera, const gchar *alias)
{
  if (alias && *alias)
    g_ptr_array_add (camera->aliases, g_strdup (alias));
}

gboolean
gst_clv_listed_camera_answers_to (const GstClvListedCamera *camera, const gchar *name)
{
  /* A name that was taken from a key has lost its punctuation. */
  g_autofree gchar *folded = gst_clv_fold_key (name);

  for (guint i = 0; i < camera->aliases->len; i++) {
    if (g_ascii_strcasecmp (camera->aliases->pdata[i], name) == 0)
      return TRUE;
  }
  return g_ascii_strcasecmp (camera->name, name) == 0 || g_str_equal (camera->name, folded) ||
      (camera->mode && g_ascii_strcasecmp (camera->mode, name) == 0);
}

void
gst_clv_listed_camera_place (GstClvListedCamera *camera, const gchar *from, GstClvTransform pose)
{
  if (!gst_clv_is_rigid (&pose))
    return;
  g_free (camera->placed_from);
  camera->placed_from = g_strdup (from);
  camera->calibration.pose = pose;
}

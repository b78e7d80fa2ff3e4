/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* KITTI's calib_cam_to_cam.txt and KITTI-360's perspective.txt, whose keys end in a camera's
 * number: S_02, K_02, D_02, R_02 and T_02 as it was calibrated, and S_rect_02, R_rect_02 and
 * P_rect_02 for its rectified pictures. */

#include "layouts.h"
#include "parts.h"
#include "pose.h"

#define N_CAMERAS 4

static const GstClvNode *
find (const GstClvPlace *place, const gchar *key)
{
  return gst_clv_place_find (place, GST_CLV_KEYS (key));
}

static gboolean
read_camera (
    const GstClvPlace *place, gboolean rectified, GstClvCalibration *calibration, GError **error)
{
  const GstClvNode *lens = find (place, "d");

  if (!gst_clv_read_projection (find (place, "prect"), find (place, "rrect"),
          &calibration->projection, rectified ? error : NULL) &&
      rectified)
    return FALSE;
  if (rectified && calibration->projection.is_known) {
    calibration->camera = calibration->projection.camera;
    return gst_clv_read_size_pair (find (place, "srect"), calibration, error);
  }

  if (!find (place, "k")) {
    return gst_clv_node_fail (
        find (place, "prect"), error, "it describes only rectified pictures. Set rectified=true");
  }
  return gst_clv_read_matrix (find (place, "k"), &calibration->camera, error) &&
      gst_clv_read_size_pair (find (place, "s"), calibration, error) &&
      (rectified || !lens ||
          gst_clv_read_lens_list (lens, GST_CLV_LENS_PLUMB_BOB, &calibration->camera, error));
}

static GstClvListedCamera *
add_camera (GstClvCameraList *list, const GstClvNode *document, guint number)
{
  GstClvPlace place = { document };
  GstClvTransform pose;

  g_snprintf (place.label, sizeof place.label, "%02u", number);
  const GstClvNode *projection = find (&place, "prect");
  const GstClvNode *matrix = find (&place, "k");
  if (!projection)
    return NULL;

  GstClvListedCamera *camera =
      gst_clv_camera_list_add (list, matrix ? matrix : projection, place.label);
  gst_clv_listed_camera_add_alias (camera, place.label + 1);
  gst_clv_listed_camera_add_alias (camera, projection->key);
  gst_clv_listed_camera_add_alias (camera, camera->anchor->key);
  read_camera (&place, list->rectified, &camera->calibration, &camera->error);

  if (gst_clv_read_pose_parts (find (&place, "r"), find (&place, "t"), &pose))
    gst_clv_listed_camera_place (camera, "the car", pose);
  return camera;
}

void
gst_clv_list_kitti (GstClvCameraList *list, const GstClvNode *document)
{
  for (guint number = 0; number < N_CAMERAS; number += 2) {
    GstClvListedCamera *left = add_camera (list, document, number);

    gst_clv_camera_list_pair (list, left, add_camera (list, document, number + 1));
  }
}

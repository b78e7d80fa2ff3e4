/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* ORB-SLAM's settings: Camera.fx, or Camera1.fx and Camera2.fx. Settings for rectified stereo also
 * have the raw cameras, as LEFT.K and RIGHT.K. */

#include <math.h>

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"
#include "pose.h"

static GstClvListedCamera *
find_camera (const GstClvCameraList *list, const gchar *name, const gchar *alias)
{
  GstClvListedCamera *camera = gst_clv_camera_list_find (list, name);

  if (camera)
    gst_clv_listed_camera_add_alias (camera, alias);
  return camera;
}

void
gst_clv_list_orb_slam (GstClvCameraList *list, const GstClvNode *document)
{
  const GstClvPlace place = { document };
  const gboolean is_numbered = gst_clv_node_find (document, "camera1fx") != NULL;
  GstClvTransform pose;

  if (list->cameras->len > 0 || (!is_numbered && !gst_clv_node_find (document, "camerafx")))
    return;
  gst_clv_list_general (list, document);

  GstClvListedCamera *first = find_camera (list, is_numbered ? "camera1" : "camera", "1");
  GstClvListedCamera *second = find_camera (list, "camera2", "2");
  if (!first)
    return;

  /* The first camera is the one whose depth ORB-SLAM reads or makes. */
  for (guint i = 0; i < list->cameras->len; i++) {
    GstClvListedCamera *camera = list->cameras->pdata[i];
    camera->is_default[GST_CLV_ROLE_DEPTH] = camera->is_default[GST_CLV_ROLE_COLOR] =
        camera == first;
  }

  const gdouble times_fx = gst_clv_node_get_number (gst_clv_node_find (document, "camerabf"), 0);
  if (!first->error) {
    first->calibration.baseline = fabs (gst_clv_node_get_number (
        gst_clv_node_find (document, "stereob"), times_fx / first->calibration.camera.fx));
  }
  if (second &&
      gst_clv_read_pose_matrix (
          gst_clv_place_find (&place, GST_CLV_KEYS ("stereotc1c2", "tlr")), &pose)) {
    gst_clv_listed_camera_place (second, first->name, gst_clv_rigid_invert (pose));
    gst_clv_camera_list_pair (list, first, second);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Only the projection matrices of rectified pictures: P0 to P3 in KITTI's benchmarks, or P1 and P2
 * from cv::stereoRectify(). */

#include "layouts.h"
#include "parts.h"

static GstClvListedCamera *
add_camera (GstClvCameraList *list, const GstClvNode *document, guint number, gboolean is_kitti)
{
  const GstClvPlace place = { document, { (gchar) ('0' + number) } };
  const GstClvNode *matrix = gst_clv_place_find (&place, GST_CLV_KEYS ("p"));
  const GstClvNode *rotation = is_kitti ? NULL : gst_clv_place_find (&place, GST_CLV_KEYS ("r"));

  if (!matrix || !gst_clv_node_holds_several_values (matrix))
    return NULL;

  GstClvListedCamera *camera = gst_clv_camera_list_add (list, matrix, place.label);
  g_autofree gchar *padded = g_strconcat ("0", place.label, NULL);
  gst_clv_listed_camera_add_alias (camera, matrix->key);
  gst_clv_listed_camera_add_alias (camera, padded);

  /* KITTI's benchmarks have no other pictures. */
  if (!is_kitti && !list->rectified) {
    gst_clv_node_fail (
        matrix, &camera->error, "it describes only rectified pictures. Set rectified=true");
  } else if (gst_clv_read_matrix (matrix, &camera->calibration.camera, &camera->error)) {
    gst_clv_read_projection (matrix, rotation, &camera->calibration.projection, NULL);
  }
  return camera;
}

void
gst_clv_list_projections (GstClvCameraList *list, const GstClvNode *document)
{
  const gboolean is_kitti = gst_clv_node_find (document, "p0") ||
      gst_clv_node_find (document, "p3") || gst_clv_node_find (document, "r0rect");

  for (guint number = is_kitti ? 0 : 1; number < 3; number += 2) {
    GstClvListedCamera *left = add_camera (list, document, number, is_kitti);

    gst_clv_camera_list_pair (list, left, add_camera (list, document, number + 1, is_kitti));
  }
}

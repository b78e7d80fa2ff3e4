/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layouts.h"

#define UNKNOWN_LAYOUT \
  "its layout is unknown: no line has a camera matrix, or fx, fy, cx and cy, in a form that can " \
  "be read. Write these three lines instead, with the camera's numbers:\n" \
  "K: [fx, 0, cx, 0, fy, cy, 0, 0, 1]\n" \
  "D: [k1, k2, p1, p2, k3]\n" \
  "image_size: [width, height]\n"

/* A tool's own layout comes before the general one, which would miss the tool's special entries. */
static void (*const LAYOUTS[]) (GstClvCameraList *list, const GstClvNode *document) = {
  gst_clv_list_azure,
  gst_clv_list_kitti,
  gst_clv_list_middlebury,
  gst_clv_list_oak,
  gst_clv_list_orb_slam,
  gst_clv_list_orbbec,
  gst_clv_list_ost,
  gst_clv_list_realsense,
  gst_clv_list_rs_enumerate,
  gst_clv_list_zed,
  gst_clv_list_general,
  gst_clv_list_projections,
};

/* Lists the camera_info messages of an echo that are whole, from their header to their "---". */
static void
list_whole_messages (GstClvCameraList *list)
{
  const GstClvNode *root = list->documents->root;

  for (guint i = 0; i + (list->documents->open_ended ? 1 : 0) < gst_clv_node_count (root); i++) {
    if (gst_clv_node_find (root->children->pdata[i], "header"))
      gst_clv_list_general (list, root->children->pdata[i]);
  }
}

static void
list_by_first_layout (GstClvCameraList *list)
{
  const GstClvNode *root = list->documents->root;

  for (guint layout = 0; layout < G_N_ELEMENTS (LAYOUTS) && list->cameras->len == 0; layout++) {
    for (guint i = 0; i < gst_clv_node_count (root) && !gst_clv_camera_list_overflows (list); i++)
      LAYOUTS[layout](list, root->children->pdata[i]);
  }
}

GstClvCameraList *
gst_clv_list_cameras (const GstClvDocuments *documents, gboolean rectified, GError **error)
{
  g_autoptr (GstClvCameraList) list = gst_clv_camera_list_new (documents, rectified);

  list_whole_messages (list);
  if (list->cameras->len == 0 && documents->skipped) {
    g_propagate_error (error, g_error_copy (documents->skipped));
    return NULL;
  }

  list_by_first_layout (list);
  if (list->cameras->len == 0) {
    gst_clv_refuse (error, UNKNOWN_LAYOUT);
    return NULL;
  }
  if (gst_clv_camera_list_overflows (list)) {
    const GstClvListedCamera *surplus = list->cameras->pdata[GST_CLV_MAX_CAMERAS];

    gst_clv_node_fail (surplus->anchor, error,
        "it comes after %d other camera matrices. Keep only the one to use", GST_CLV_MAX_CAMERAS);
    return NULL;
  }

  /* ROS gives each camera of a pair its own document, so the layouts cannot pair the two. */
  GstClvListedCamera *left = gst_clv_camera_list_find (list, "left");
  if (left && left->calibration.baseline == 0)
    gst_clv_camera_list_pair (list, left, gst_clv_camera_list_find (list, "right"));
  return g_steal_pointer (&list);
}

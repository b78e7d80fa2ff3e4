/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calib.txt of Middlebury's and ETH3D's rectified stereo pairs. Its baseline is in millimetres.
 */

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"

void
gst_clv_list_middlebury (GstClvCameraList *list, const GstClvNode *document)
{
  static const gchar *const names[][3] = { { "cam0", "0", "left" }, { "cam1", "1", "right" } };
  const GstClvScope scope = { .own = { document } };

  if (!gst_clv_node_get_text (gst_clv_node_find (document, "cam0")) ||
      !gst_clv_node_find (document, "baseline"))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    const GstClvNode *matrix = gst_clv_node_find (document, names[i][0]);
    const GstClvNode *offset = gst_clv_node_find (document, "doffs");
    gdouble millimetres = 0;

    if (!matrix)
      continue;

    GstClvListedCamera *camera = gst_clv_camera_list_add (list, matrix, names[i][0]);
    GstClvCalibration *calibration = &camera->calibration;
    GError **error = &camera->error;
    gst_clv_listed_camera_add_alias (camera, names[i][1]);
    gst_clv_listed_camera_add_alias (camera, names[i][2]);
    if (gst_clv_read_matrix (matrix, &calibration->camera, error) &&
        gst_clv_read_size (&scope, calibration, error) &&
        gst_clv_node_read_entry (document, "baseline", &millimetres, 1, error) &&
        (!offset || gst_clv_node_read_exactly (offset, &calibration->disparity_offset, 1, error))) {
      calibration->baseline = millimetres / 1000;
      gst_clv_listed_camera_place (camera, "the pair",
          gst_clv_rigid_new (NULL, (gdouble[]){ -millimetres * i, 0, 0 }, 0.001));
    }
  }
}

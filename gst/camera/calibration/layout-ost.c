/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ost.txt of ROS's calibrator, and the .ini of its drivers. Neither names the lens model. */

#include "layouts.h"

static gboolean
has_ost_matrix (const GstClvNode *section)
{
  const GstClvNode *matrix = gst_clv_node_find (section, "cameramatrix");

  return gst_clv_node_get_text (matrix) && g_ascii_strcasecmp (matrix->key, "camera matrix") == 0;
}

void
gst_clv_list_ost (GstClvCameraList *list, const GstClvNode *document)
{
  const guint first = list->cameras->len;
  gboolean is_ost = FALSE;

  /* The calibrator prints other text before the file, which becomes a document without a camera. */
  for (guint i = 0; i < gst_clv_node_count (document); i++)
    is_ost |= has_ost_matrix (document->children->pdata[i]);
  if (is_ost)
    gst_clv_list_general (list, document);

  for (guint i = first; i < list->cameras->len; i++) {
    GstClvCalibration *calibration = &((GstClvListedCamera *) list->cameras->pdata[i])->calibration;

    if (calibration->camera.n_coefficients == 4) {
      calibration->camera.model = GST_CLV_LENS_EQUIDISTANT;
      calibration->caveat = "its four coefficients are taken for a fisheye lens, since ROS writes "
                            "five or more for any other. If that is wrong, add a 0 to them";
    }
  }
}

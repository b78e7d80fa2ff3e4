/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calibration data that the RealSense Viewer saves for a D400: rectified.N.fx and so on for
 * each size of depth frames, and a baseline in millimetres. */

#include <math.h>

#include "layouts.h"
#include "parts.h"

#define MAX_MODES 32

void
gst_clv_list_realsense (GstClvCameraList *list, const GstClvNode *document)
{
  const gdouble baseline = gst_clv_node_get_number (gst_clv_node_find (document, "baseline"), 0);

  for (guint i = 0; i < MAX_MODES && gst_clv_node_find (document, "rectified0fx"); i++) {
    GstClvScope scope = { .own = { document } };

    g_snprintf (scope.own.label, sizeof scope.own.label, "rectified%u", i);
    const GstClvNode *fx = gst_clv_scope_find (&scope, GST_CLV_KEYS ("fx"));
    const GstClvNode *width = gst_clv_scope_find (&scope, GST_CLV_KEYS ("width"));
    /* The table has rows for sizes that the camera lacks. */
    if (!fx || gst_clv_node_get_number (fx, 1) == 0 || gst_clv_node_get_number (width, 0) == 0)
      continue;

    GstClvListedCamera *camera = gst_clv_camera_list_add (list, document, "depth");
    camera->mode = g_strdup_printf ("rectified.%u", i);
    camera->calibration.baseline = fabs (baseline) / 1000;
    gst_clv_read_named_intrinsics (&scope.own, &camera->calibration.camera, &camera->error);
    gst_clv_read_size (&scope, &camera->calibration, camera->error ? NULL : &camera->error);
  }
}

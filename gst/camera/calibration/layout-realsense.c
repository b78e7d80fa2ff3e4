/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calibrations that RealSense's tools save and print. */

#include <math.h>

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"
#include "pose.h"

#define MAX_MODES 32

/* The Viewer's calibration data for a D400: rectified.N.fx and so on for each size of depth frames,
 * and a baseline in millimetres. */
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

/* The tool prints a rotation by rows, though librealsense stores it by columns. */
static gboolean
read_extrinsics (
    const GstClvNode *document, const gchar *from, const gchar *to, GstClvTransform *pose)
{
  g_autofree gchar *title = g_strconcat ("Extrinsic from ", from, " To ", to, NULL);
  g_autofree gchar *key = gst_clv_fold_key (title);
  const GstClvNode *section = gst_clv_node_find (document, key);

  return gst_clv_read_pose_parts (gst_clv_node_find (section, "rotationmatrix"),
      gst_clv_node_find (section, "translationvector"), pose);
}

/* The output of rs-enumerate-devices -c: each stream in each size, and then the poses between them.
 */
void
gst_clv_list_rs_enumerate (GstClvCameraList *list, const GstClvNode *document)
{
  const GstClvNode *child = NULL;
  GstClvTransform pose;

  for (guint i = 0; list->cameras->len == 0 && (child = gst_clv_node_get_child (document, i));
       i++) {
    if (child->key && g_str_has_prefix (child->key, "Extrinsic from")) {
      gst_clv_list_general (list, document);
      break;
    }
  }
  if (!child || list->cameras->len == 0)
    return;

  const GstClvListedCamera *depth = gst_clv_camera_list_find (list, "Depth");
  const gchar *origin = (depth ? depth : (GstClvListedCamera *) list->cameras->pdata[0])->name;
  for (guint i = 0; i < list->cameras->len; i++) {
    GstClvListedCamera *camera = list->cameras->pdata[i];

    if (g_str_equal (camera->name, origin))
      continue;
    if (read_extrinsics (document, origin, camera->name, &pose))
      gst_clv_listed_camera_place (camera, origin, pose);
    else if (read_extrinsics (document, camera->name, origin, &pose))
      gst_clv_listed_camera_place (camera, origin, gst_clv_rigid_invert (pose));
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Orbbec's camera parameters, as its viewer exports them or as its SDK's structure is dumped: named
 * numbers, and a pose in millimetres from the depth camera to the colour camera. */

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"

/* From one list, or from the entries @key0, @key1 and so on. */
static gboolean
read_numbers (const GstClvNode *section, const gchar *key, gdouble *numbers, guint count)
{
  if (gst_clv_node_find (section, key))
    return gst_clv_node_read_entry (section, key, numbers, count, NULL);

  for (guint i = 0; i < count; i++) {
    g_autofree gchar *numbered = g_strdup_printf ("%s%u", key, i);

    if (!gst_clv_node_read_entry (section, numbered, &numbers[i], 1, NULL))
      return FALSE;
  }
  return TRUE;
}

void
gst_clv_list_orbbec (GstClvCameraList *list, const GstClvNode *document)
{
  const GstClvNode *section = gst_clv_place_find (
      &(GstClvPlace){ document }, GST_CLV_KEYS ("d2ctransformparam", "transform", "extrinsic"));
  gdouble rotation[9], translation[3];

  if (list->cameras->len > 0 || !section || !gst_clv_node_find (document, "depthintrinsic") ||
      !read_numbers (section, "rot", rotation, 9) ||
      !read_numbers (section, "trans", translation, 3))
    return;
  gst_clv_list_general (list, document);

  GstClvListedCamera *color = gst_clv_camera_list_find (list, "color");
  color = color ? color : gst_clv_camera_list_find (list, "rgb");
  if (color)
    gst_clv_listed_camera_place (color, "depth", gst_clv_rigid_new (rotation, translation, 0.001));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The factory file of a Stereolabs ZED, SN*.conf, with a section for each camera in each mode. */

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"

static const struct {
  const gchar *name;
  gint width, height;
} MODES[] = {
  { "2k", 2208, 1242 },
  { "fhd", 1920, 1080 },
  { "hd", 1280, 720 },
  { "vga", 672, 376 },
  { "fhd1200", 1920, 1200 },
  { "svga", 960, 600 },
};

static gboolean
is_set (const GstClvNode *section, const gchar *key)
{
  return gst_clv_node_get_number (gst_clv_node_find (section, key), 0) != 0;
}

/* The ZED Mini and fisheye lenses have k1 to k4 alone. */
static gboolean
read_lens (const GstClvNode *section, GstClvCamera *camera, GError **error)
{
  const gboolean fisheye = is_set (section, "k4") && !is_set (section, "k5") &&
      !is_set (section, "k6") && !is_set (section, "p1") && !is_set (section, "p2");

  return gst_clv_read_named_lens (
      section, fisheye ? GST_CLV_LENS_EQUIDISTANT : GST_CLV_LENS_PLUMB_BOB, camera, error);
}

/* Older files give these numbers for each mode, and newer ones some of them once. */
static gdouble
get_stereo_number (const GstClvNode *stereo, const gchar *key, const gchar *mode)
{
  return gst_clv_node_get_number (gst_clv_node_find_joined (stereo, key, mode),
      gst_clv_node_get_number (gst_clv_node_find (stereo, key), 0));
}

static GstClvTransform
get_right_pose (const GstClvNode *stereo, const gchar *mode)
{
  const gdouble rotation[] = { get_stereo_number (stereo, "rx", mode),
    get_stereo_number (stereo, "cv", mode), get_stereo_number (stereo, "rz", mode) };
  const gdouble millimetres[] = { -get_stereo_number (stereo, "baseline", mode),
    get_stereo_number (stereo, "ty", mode), get_stereo_number (stereo, "tz", mode) };

  return gst_clv_rigid_from_vector (rotation, millimetres, 0.001);
}

static void
add_camera (GstClvCameraList *list, const GstClvNode *document, guint mode, gboolean is_right)
{
  const gchar *side = is_right ? "right" : "left";
  g_autofree gchar *stem = g_strconcat (side, "cam", NULL);
  const GstClvNode *section = gst_clv_node_find_joined (document, stem, MODES[mode].name);
  const GstClvNode *stereo = gst_clv_node_find (document, "stereo");

  if (!section)
    return;

  GstClvListedCamera *camera = gst_clv_camera_list_add (list, section, section->key);
  GstClvCalibration *calibration = &camera->calibration;
  gst_clv_listed_camera_add_alias (camera, side);
  calibration->width = MODES[mode].width;
  calibration->height = MODES[mode].height;
  calibration->lacks_projection = list->rectified;

  const GstClvNode *lens = gst_clv_node_find (section, "k1")
      ? section
      : gst_clv_node_find_joined (document, side, "disto");
  if (gst_clv_read_named_intrinsics (
          &(GstClvPlace){ section }, &calibration->camera, &camera->error) &&
      !list->rectified)
    read_lens (lens, &calibration->camera, &camera->error);

  const GstClvTransform right_pose = get_right_pose (stereo, MODES[mode].name);
  calibration->baseline = gst_clv_rigid_get_distance (&right_pose);
  if (calibration->baseline > 0)
    gst_clv_listed_camera_place (
        camera, "the pair", is_right ? right_pose : GST_CLV_TRANSFORM_IDENTITY);
}

void
gst_clv_list_zed (GstClvCameraList *list, const GstClvNode *document)
{
  for (guint mode = 0; mode < G_N_ELEMENTS (MODES); mode++) {
    add_camera (list, document, mode, FALSE);
    add_camera (list, document, mode, TRUE);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The Azure Kinect's factory calibration, which its recordings also carry. It describes each whole
 * sensor, with lengths as shares of the sensor's size. */

#include "layouts.h"
#include "parts.h"
#include "pose.h"

#define N_PARAMETERS 14

/* A mode bins the sensor to a size, and sends a region of that. */
typedef struct {
  const gchar *name;
  gint binned_width, binned_height;
  GstClvRegion sent;
} Mode;

static const Mode DEPTH_MODES[] = {
  { "NFOV_UNBINNED", 1024, 1024, { 192, 180, 640, 576 } },
  { "NFOV_2X2BINNED", 512, 512, { 96, 90, 320, 288 } },
  { "WFOV_UNBINNED", 1024, 1024, { 0, 0, 1024, 1024 } },
  { "WFOV_2X2BINNED", 512, 512, { 0, 0, 512, 512 } },
  { NULL },
};
static const Mode COLOR_MODES[] = {
  { "720P", 1280, 960, { 0, 120, 1280, 720 } },
  { "1080P", 1920, 1440, { 0, 180, 1920, 1080 } },
  { "1440P", 2560, 1920, { 0, 240, 2560, 1440 } },
  { "1536P", 2048, 1536, { 0, 0, 2048, 1536 } },
  { "2160P", 3840, 2880, { 0, 360, 3840, 2160 } },
  { "3072P", 4096, 3072, { 0, 0, 4096, 3072 } },
  { NULL },
};

static gboolean
ends_in (const GstClvNode *mapping, const gchar *key, const gchar *ending)
{
  const gchar *text = gst_clv_node_get_text (gst_clv_node_find (mapping, key));

  return text && g_str_has_suffix (text, ending);
}

static gboolean
read_mode (const GstClvNode *sensor, const Mode *mode, gboolean rectified, GstClvCamera *camera,
    GError **error)
{
  const GstClvNode *intrinsics = gst_clv_node_find (sensor, "intrinsics");
  gdouble p[N_PARAMETERS], width = 0, height = 0;

  if (!ends_in (intrinsics, "modeltype", "BrownConrady")) {
    return gst_clv_node_fail (sensor, error,
        "its lens model is not BrownConrady, as that of every Azure Kinect on sale is");
  }
  if (!gst_clv_node_read_entry (intrinsics, "modelparameters", p, N_PARAMETERS, error) ||
      !gst_clv_node_read_entry (sensor, "sensorwidth", &width, 1, error) ||
      !gst_clv_node_read_entry (sensor, "sensorheight", &height, 1, error))
    return FALSE;

  /* Early units were calibrated on the middle three quarters of the colour sensor's rows. */
  const gdouble rows = width * 9 == height * 16 ? 0.75 : 1;
  *camera = (GstClvCamera){
    .fx = p[2] * mode->binned_width,
    .fy = p[3] * rows * mode->binned_height,
    .cx = p[0] * mode->binned_width - mode->sent.x - 0.5,
    .cy = (p[1] * rows + (1 - rows) / 2) * mode->binned_height - mode->sent.y - 0.5,
  };

  /* The file has cx cy fx fy, k1 to k6, a centre of distortion that is 0, and p2 before p1. */
  const gdouble lens[] = { p[4], p[5], p[13], p[12], p[6], p[7], p[8], p[9] };
  return gst_clv_check_intrinsics (intrinsics, camera, error) &&
      (rectified ||
          gst_clv_camera_set_lens (
              camera, GST_CLV_LENS_PLUMB_BOB, lens, G_N_ELEMENTS (lens), error));
}

static void
add_modes (GstClvCameraList *list, const GstClvNode *sensor, GstClvRole role)
{
  const gboolean is_depth = role == GST_CLV_ROLE_DEPTH;
  const GstClvNode *rt = gst_clv_node_find (sensor, "rt");
  GstClvTransform pose;
  const gboolean has_pose = gst_clv_read_pose_parts (
      gst_clv_node_find (rt, "rotation"), gst_clv_node_find (rt, "translation"), &pose);

  for (const Mode *mode = is_depth ? DEPTH_MODES : COLOR_MODES; mode->name; mode++) {
    GstClvListedCamera *camera =
        gst_clv_camera_list_add (list, sensor, is_depth ? "depth" : "color");

    camera->mode = g_strdup (mode->name);
    camera->is_default[role] = TRUE;
    gst_clv_listed_camera_add_alias (camera, is_depth ? "ir" : "rgb");
    camera->calibration.has_color_camera = gst_clv_node_count (sensor->parent) > 1;
    camera->calibration.width = mode->sent.width;
    camera->calibration.height = mode->sent.height;
    read_mode (sensor, mode, list->rectified, &camera->calibration.camera, &camera->error);
    if (has_pose)
      gst_clv_listed_camera_place (camera, "the device", pose);
  }
}

void
gst_clv_list_azure (GstClvCameraList *list, const GstClvNode *document)
{
  const GstClvNode *sensors =
      gst_clv_node_find (gst_clv_node_find (document, "calibrationinformation"), "cameras");
  const GstClvNode *sensor = NULL;

  for (guint i = 0;
       (sensor = gst_clv_node_get_child (sensors, i)) && !gst_clv_camera_list_overflows (list);
       i++) {
    if (ends_in (sensor, "purpose", "Depth"))
      add_modes (list, sensor, GST_CLV_ROLE_DEPTH);
    else if (ends_in (sensor, "purpose", "PhotoVideo"))
      add_modes (list, sensor, GST_CLV_ROLE_COLOR);
  }
}

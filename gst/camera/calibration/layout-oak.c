/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calibration of Luxonis's OAK cameras, as depthai dumps it: a list of [socket, camera]. Each
 * camera has a pose, in centimetres, that leads to the next one. */

#include "camera/rigid.h"
#include "layouts.h"
#include "parts.h"

enum {
  PERSPECTIVE,
  FISHEYE
};

static const gchar *const SOCKET_NAMES[][3] = { { "CAM_A", "rgb", "color" }, { "CAM_B", "left" },
  { "CAM_C", "right" }, { "CAM_D" } };

static gboolean
read_lens (const GstClvNode *data, GstClvCamera *camera, GError **error)
{
  const GstClvNode *type = gst_clv_node_find (data, "cameratype");
  const GstClvNode *list = gst_clv_node_find (data, "distortioncoeff");
  const gdouble model = type ? gst_clv_node_get_number (type, -1) : PERSPECTIVE;

  if (model != PERSPECTIVE && model != FISHEYE) {
    return gst_clv_node_fail (
        type, error, "only the perspective (0) and fisheye (1) models are supported");
  }
  if (!list || !gst_clv_read_lens_list (list, GST_CLV_LENS_PLUMB_BOB, camera, error))
    return list == NULL;

  /* A fisheye's four coefficients are padded to the length of the others. */
  const GstClvCamera padded = *camera;
  return model == PERSPECTIVE ||
      gst_clv_camera_set_lens (camera, GST_CLV_LENS_EQUIDISTANT, padded.coefficients, 4, error);
}

static void
read_pose (GstClvListedCamera *camera, const GstClvNode *extrinsics)
{
  const gchar *next = gst_clv_node_get_text (gst_clv_node_find (extrinsics, "tocamerasocket"));
  const GstClvNode *shift = gst_clv_node_find (extrinsics, "translation");
  gdouble rotation[9], translation[3];

  if (next && shift && *next != '-' &&
      gst_clv_node_read_entry (extrinsics, "rotationmatrix", rotation, 9, NULL) &&
      gst_clv_node_read_entry (shift, "x", &translation[0], 1, NULL) &&
      gst_clv_node_read_entry (shift, "y", &translation[1], 1, NULL) &&
      gst_clv_node_read_entry (shift, "z", &translation[2], 1, NULL)) {
    gst_clv_listed_camera_place (
        camera, next, gst_clv_rigid_invert (gst_clv_rigid_new (rotation, translation, 0.01)));
  }
}

static void
add_camera (GstClvCameraList *list, const gchar *socket, const GstClvNode *data)
{
  const GstClvNode *matrix = gst_clv_node_find (data, "intrinsicmatrix");
  const GstClvScope scope = { .own = { data } };

  if (!socket || !matrix)
    return;

  GstClvListedCamera *camera = gst_clv_camera_list_add (list, matrix, socket);
  const guint64 number = g_ascii_strtoull (socket, NULL, 10);
  for (guint i = 0; number < G_N_ELEMENTS (SOCKET_NAMES) && i < 3; i++)
    gst_clv_listed_camera_add_alias (camera, SOCKET_NAMES[number][i]);

  if (gst_clv_read_matrix (matrix, &camera->calibration.camera, &camera->error) &&
      gst_clv_read_size (&scope, &camera->calibration, &camera->error) && !list->rectified)
    read_lens (data, &camera->calibration.camera, &camera->error);
  read_pose (camera, gst_clv_node_find (data, "extrinsics"));
}

static GstClvListedCamera *
find_socket (const GstClvCameraList *list, const GstClvNode *stereo, const gchar *key)
{
  const gchar *socket = gst_clv_node_get_text (gst_clv_node_find (stereo, key));

  return socket ? gst_clv_camera_list_find (list, socket) : NULL;
}

/* The device turns each picture of its stereo pair, and gives both the right camera's matrix. */
static void
read_rectification (GstClvCameraList *list, const GstClvNode *stereo)
{
  static const gchar *const rotation_keys[] = { "rectifiedrotationleft", "rectifiedrotationright" };
  GstClvListedCamera *pair[] = { find_socket (list, stereo, "leftcamerasocket"),
    find_socket (list, stereo, "rightcamerasocket") };

  for (guint i = 0; i < 2 && pair[0] && pair[1] && !pair[1]->error; i++) {
    GstClvCalibration *calibration = &pair[i]->calibration;
    const GstClvCalibration *right = &pair[1]->calibration;
    const GstClvCamera *matrix = &right->camera;
    gdouble rotation[9];

    if (!gst_clv_node_read_entry (stereo, rotation_keys[i], rotation, 9, NULL) ||
        gst_clv_all_zero (rotation, 9))
      continue;
    calibration->projection =
        (GstClvProjection){ TRUE, { matrix->fx, matrix->fy, matrix->cx, matrix->cy, matrix->skew },
          gst_clv_rigid_new (rotation, NULL, 1) };
    if (list->rectified) {
      calibration->camera = calibration->projection.camera;
      calibration->width = right->width;
      calibration->height = right->height;
    }
  }
  gst_clv_camera_list_pair (list, pair[0], pair[1]);
}

void
gst_clv_list_oak (GstClvCameraList *list, const GstClvNode *document)
{
  const GstClvNode *pairs = gst_clv_node_find (document, "cameradata");
  const GstClvNode *pair = NULL;

  for (guint i = 0;
       (pair = gst_clv_node_get_child (pairs, i)) && !gst_clv_camera_list_overflows (list); i++) {
    add_camera (list, gst_clv_node_get_text (gst_clv_node_get_child (pair, 0)),
        gst_clv_node_get_child (pair, 1));
  }
  if (pairs)
    read_rectification (list, gst_clv_node_find (document, "stereorectificationdata"));
}

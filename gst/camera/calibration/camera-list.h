/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The cameras that a layout finds in a file, before one is chosen. */

#pragma once

#include "calibration.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_CAMERAS 4096

typedef struct {
  const GstClvNode *anchor; /* The camera's node. The modes of one camera may share a node. */
  gchar *name;
  gchar *mode; /* The mode's name if the camera has several, or NULL. */
  GPtrArray *aliases;
  gboolean is_default[2]; /* By role: this camera wins where the user's choice leaves several. */

  /* Why the camera cannot be used. It is reported only if the camera is chosen. */
  GError *error;
  /* Unless @placed_from is NULL, the pose leads from the camera or other frame of that name. */
  GstClvCalibration calibration;
  gchar *placed_from;
} GstClvListedCamera;

typedef struct {
  const GstClvDocuments *documents;
  gboolean rectified; /* Cameras are read as their rectified pictures have them. */
  GPtrArray *cameras;
} GstClvCameraList;

/* @documents must outlive the list. */
GstClvCameraList *gst_clv_camera_list_new (const GstClvDocuments *documents, gboolean rectified);
void gst_clv_camera_list_free (GstClvCameraList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvCameraList, gst_clv_camera_list_free)

/* The list owns the camera. */
GstClvListedCamera *gst_clv_camera_list_add (
    GstClvCameraList *list, const GstClvNode *anchor, const gchar *name);

/* Whether the list has too many cameras. The file is refused then, so a search may stop. */
static inline gboolean
gst_clv_camera_list_overflows (const GstClvCameraList *list)
{
  return list->cameras->len > GST_CLV_MAX_CAMERAS;
}

/* The first camera that answers to @name, or NULL. */
GstClvListedCamera *gst_clv_camera_list_find (const GstClvCameraList *list, const gchar *name);
/* The calibration of @camera, with its pose followed back through the other cameras. */
GstClvCalibration gst_clv_camera_list_resolve (
    const GstClvCameraList *list, const GstClvListedCamera *camera);
/* Gives two cameras that are side by side their baseline, from their projections or else their
 * poses. Either may be NULL. */
void gst_clv_camera_list_pair (
    const GstClvCameraList *list, GstClvListedCamera *left, GstClvListedCamera *right);

/* Does nothing if @alias is NULL or empty. */
void gst_clv_listed_camera_add_alias (GstClvListedCamera *camera, const gchar *alias);
gboolean gst_clv_listed_camera_answers_to (const GstClvListedCamera *camera, const gchar *name);
/* @pose leads from the frame called @from to @camera's. Does nothing unless @pose is rigid. */
void gst_clv_listed_camera_place (
    GstClvListedCamera *camera, const gchar *from, GstClvTransform pose);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A calibration file that a property names. The file is read again only when the path changes. */

#pragma once

#include "camera/calibration/choice.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  GstClvDocuments *documents; /* NULL without a file. */
  gchar *title;               /* The file's name in messages. */
  GstClvCalibration calibration;
  GstClvCameraChoice choice; /* The choice that gave @calibration. */

  /*< private >*/
  gchar *path;
  gchar *name;
  gboolean has_chosen;
} GstClvCameraFile;

/* Makes a sentence of the cause in @error, about the file or other source called @title. Returns
 * FALSE. */
gboolean gst_clv_name_file_in_error (GError **error, const gchar *title);
/* "property=value", as valid text. */
gchar *gst_clv_title_new (const gchar *property, const gchar *value);

gboolean gst_clv_camera_file_load (
    GstClvCameraFile *file, const gchar *property, const gchar *path, GError **error);
/* Takes a calibration from elsewhere than a path. @documents may be NULL. */
void gst_clv_camera_file_borrow (
    GstClvCameraFile *file, GstClvDocuments *documents, const gchar *title);
/* Sets @file->calibration, to zeros if there is no file. */
gboolean gst_clv_camera_file_choose (
    GstClvCameraFile *file, const GstClvCameraChoice *choice, GError **error);
/* Makes @file the same camera of the same calibration as @model. */
void gst_clv_camera_file_copy (GstClvCameraFile *file, const GstClvCameraFile *model);
void gst_clv_camera_file_clear (GstClvCameraFile *file);

/* The first attachment in @tags that is a calibration, or NULL. */
GstClvDocuments *gst_clv_find_attached_calibration (const GstTagList *tags);

G_END_DECLS

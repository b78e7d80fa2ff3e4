/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties that describe a depth camera and its colour camera. */

#pragma once

#include "camera.h"
#include "clvision/filter/filter.h"

G_BEGIN_DECLS

/* The default of cx and cy, since 0 and negative values are real principal points. */
#define GST_CLV_UNSET_CENTRE (-GST_CLV_MAX_INTRINSIC)

typedef struct {
  gchar *path;
  gchar *name;
  gboolean rectified;
} GstClvCameraSource;

typedef struct {
  GstClvCameraSource depth;
  gdouble fx, fy, cx, cy;
  GstClvLensModel model;
  gboolean model_is_set;
  GArray *distortion;
  GArray *crop_origin;

  GstClvCameraSource color;
  GArray *color_transform;
  gchar *color_pose;
} GstClvRigSettings;

/* For a class whose settings start with a GstClvRigSettings. */
void gst_clv_rig_add_camera_settings (GstClvFilterClass *klass);
/* @flags are added to the properties that choose the colour camera. */
void gst_clv_rig_add_color_settings (GstClvFilterClass *klass, GParamFlags flags);

/* The setting_stored method that comes with the camera's settings, for a class that overrides it.
 */
void gst_clv_rig_setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec);

/* An empty string unsets a property, as NULL does. */
static inline const gchar *
gst_clv_or_null (const gchar *text)
{
  return text && *text ? text : NULL;
}

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The depth camera, the colour camera and their pose, from properties, the files that they name and
 * the stream's tags, or from the label of an element upstream. */

#pragma once

#include "depth-label.h"
#include "rig-settings.h"

G_BEGIN_DECLS

/* Starts as zeros, but for @element. Streaming thread only. Errors name the property to correct. */
typedef struct {
  GstElement *element; /* Posts the warnings. */
  gboolean is_stale;   /* An event has made _update() due before the next frame. */

  /* The label that the camera is taken from, or NULL. _update() sets it. */
  const GstClvDepthLabel *inherited;
  GstClvCamera camera;
  gdouble uncropped_width; /* Of the pictures that the frames may be a crop of. */
  GstClvCameraFile depth_file;
  gdouble file_scale; /* The frames' pixels for each pixel of the file, along a row. */

  /* Whether the properties ask for a colour camera. The depth camera's file may bring one too. */
  gboolean has_color_camera;
  GstClvCameraFile color_file;
  /* These are set by _place_color(). The pose leads from depth frames to colour frames. */
  GstClvCamera color_camera;
  GstClvTransform color_pose;

  /*< private >*/
  GstClvCameraFile pose_file;
  GstClvTransform color_transform;
  gint depth_width, depth_height, color_width, color_height;
  gboolean is_color_placed;
  gboolean has_pose;
  GstClvDepthLabel *label;
  GstTagList *tags;
  GstClvDocuments *attachment;
  gboolean has_new_tags;
  GHashTable *warnings;
} GstClvRig;

/* Notes labels, and the attachments in tag events. Returns whether @event changes them. */
gboolean gst_clv_rig_take_event (GstClvRig *rig, GstEvent *event);

gboolean gst_clv_rig_update (
    GstClvRig *rig, const GstClvRigSettings *settings, const GstClvLayout *depth, GError **error);

/* Whether colour frames of this size are from a camera of their own, not aligned with the depth. */
gboolean gst_clv_rig_is_color_separate (
    const GstClvRig *rig, const GstClvLayout *depth, gint width, gint height);
/* For colour frames of this size. It costs nothing while nothing changes. */
gboolean gst_clv_rig_place_color (
    GstClvRig *rig, const GstClvRigSettings *settings, gint width, gint height, GError **error);

/* The size that the colour camera's file gives, for its first mode. 0 if it gives none. */
void gst_clv_rig_get_color_size (
    GstClvRig *rig, const GstClvRigSettings *settings, gint *width, gint *height);

/* Posts a warning, unless the stream has had the same one. */
void gst_clv_rig_warn (GstClvRig *rig, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* Forgets the stream. */
void gst_clv_rig_clear (GstClvRig *rig);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A label gives the camera and the unit of a depth element's output, so that elements downstream
 * need no camera of their own. It travels as a sticky event, and so changes between the right two
 * frames. */

#pragma once

#include "camera-file.h"
#include "depth-input.h"

G_BEGIN_DECLS

/* Refcounted, and constant once it is sent. */
typedef struct {
  GstClvCamera camera;
  gint width, height; /* Of the frames that @camera is for. */
  gdouble uncropped_width;
  GstClvCameraFile file; /* The source of @camera. The file may also place a colour camera. */
  gboolean is_float;
  GstClvDepthRules rules; /* Only the rules that turn a raw value into a depth count. */
} GstClvDepthLabel;

/* For frames of @layout. The caller fills in the rest. */
GstClvDepthLabel *gst_clv_depth_label_new (const GstClvCamera *camera, const GstClvLayout *layout);
void gst_clv_depth_label_unref (GstClvDepthLabel *label);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvDepthLabel, gst_clv_depth_label_unref)

void gst_clv_depth_label_send (GstClvDepthLabel *label, GstPad *srcpad);
/* A reference to the label in @event, or NULL. */
GstClvDepthLabel *gst_clv_depth_label_parse (GstEvent *event);

/* Fails if an element between the sender of a label and @sinkpad does more than scale the frames,
 * which have this @layout. */
gboolean gst_clv_depth_label_check_way (
    GstPad *sinkpad, const GstClvLayout *layout, GError **error);

G_END_DECLS

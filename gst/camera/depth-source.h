/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The camera, the unit and the range of an element's depth frames. */

#pragma once

#include "depth-check.h"
#include "disparity.h"

G_BEGIN_DECLS

typedef struct {
  GstClvRigSettings rig;
  GstClvDepthRules rules;
  gboolean scale_is_set, offset_is_set;
  GstClvDisparitySettings disparity;
} GstClvDepthSettings;

/* Streaming thread only. Errors name the property to correct. */
typedef struct {
  GstClvRig rig;
  GstClvDepthRules rules;

  /*< private >*/
  GstClvDepthCheck check;
} GstClvDepthSource;

/* The camera's properties, depth-scale and depth-offset, for a class whose settings start with a
 * GstClvDepthSettings. The other two groups are optional. */
void gst_clv_depth_source_add_settings (GstClvFilterClass *klass);
void gst_clv_depth_source_add_range_settings (GstClvFilterClass *klass);
void gst_clv_depth_source_add_disparity_settings (GstClvFilterClass *klass);

void gst_clv_depth_source_init (GstClvDepthSource *source, GstClvFilter *element);
/* Returns whether @event may change the camera. */
gboolean gst_clv_depth_source_take_event (GstClvDepthSource *source, GstEvent *event);
/* Call it when the settings or the caps have changed. */
gboolean gst_clv_depth_source_update (GstClvDepthSource *source,
    const GstClvDepthSettings *settings, const GstClvLayout *layout, GError **error);
/* Call it for every frame, before reading the rig or the rules. Refuses what is not depth. */
gboolean gst_clv_depth_source_admit (GstClvDepthSource *source, const GstClvDepthSettings *settings,
    const GstClvFrame *frame, GError **error);
/* Tells the elements downstream the camera and the unit, for frames of @layout that pass as they
 * are.
 */
void gst_clv_depth_source_send_label (const GstClvDepthSource *source, const GstClvLayout *layout);
/* Forgets the stream. */
void gst_clv_depth_source_clear (GstClvDepthSource *source);

G_END_DECLS

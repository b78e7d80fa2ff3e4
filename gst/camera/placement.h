/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where each depth frame's points go: by its pose in a trajectory, and then by a transform. */

#pragma once

#include "clvision/filter/filter.h"
#include "pose-lookup.h"

G_BEGIN_DECLS

typedef struct {
  GArray *transform;
  gchar *trajectory;
  gchar *frame_times;
} GstClvPlacementSettings;

/* Starts as zeros. The element sets up @poses, gives it the events, and clears it. */
typedef struct {
  GstClvPoseLookup poses;

  /*< private >*/
  GstClvTransform transform;
} GstClvPlacement;

/* @offset is that of a GstClvPlacementSettings in the class's settings. */
void gst_clv_placement_add_settings (GstClvFilterClass *klass, gsize offset);

gboolean gst_clv_placement_update (
    GstClvPlacement *placement, const GstClvPlacementSettings *settings, GError **error);
/* Call it for every frame. @transform leads from the camera to the points. A frame that @is_lost
 * has no pose, and must give no points. */
gboolean gst_clv_placement_find (GstClvPlacement *placement, GstBuffer *frame,
    GstClvTransform *transform, gboolean *is_lost, GError **error);

G_END_DECLS

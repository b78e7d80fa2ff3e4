/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cells that last across frames, and when they go downstream. */

#pragma once

#include "clvision/filter/filter.h"
#include "voxels.h"

G_BEGIN_DECLS

/* Starts as zeros. The element sets the first four fields. Streaming thread only. */
typedef struct {
  GstClvFilter *element;
  GstClvFrameWriter write; /* Makes a cloud of the cells. */
  GstClvVoxels *voxels;
  gsize point_size;
  gint wants_reset;   /* Atomic: any thread may set it. */
  gdouble voxel_size; /* 0 if there is no map. */

  /*< private >*/
  guint64 n_unsent_frames;     /* Those that were added since the map was last pushed. */
  GstClockTime time, duration; /* Of the last frame. */
} GstClvCloudMap;

/* Call it before the points of @frame are added to the voxels. Starts a map if there is none. */
void gst_clv_cloud_map_begin_frame (GstClvCloudMap *map, GstBuffer *frame, gdouble voxel_size);
/* Call it afterwards. Returns whether the element is to give the map as this frame's output. */
gboolean gst_clv_cloud_map_finish_frame (GstClvCloudMap *map, guint interval);

/* Pushes the map if it has frames that downstream has not had. */
void gst_clv_cloud_map_push_unsent (GstClvCloudMap *map);
/* Pushes the map through every queue, unless @error is the device's. */
void gst_clv_cloud_map_save_before (GstClvCloudMap *map, const GError *error);
/* The next frame starts a new map. */
void gst_clv_cloud_map_forget (GstClvCloudMap *map);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Describes a depth frame, and the camera that took it, to kernels/camera/depth-input.cl. */

#pragma once

#include "camera.h"
#include "clvision/memory/frame.h"
#include "kernels/camera/depth-input.h"

G_BEGIN_DECLS

/* Which pixels give a point, and at what depth. Lengths are in metres. */
typedef struct {
  gdouble scale;
  gdouble offset;
  /* With a factor above 0, z = factor / (raw * @scale + @disparity_offset) + @offset. */
  gdouble disparity_factor;
  gdouble disparity_offset;
  gdouble max_disparity; /* In pixels, before the offset. */
  gdouble min_depth;
  gdouble max_depth; /* 0 for no limit. */
  gdouble edge_threshold;
  guint decimation;
  gboolean is_blank; /* No pixel gives a point. */
} GstClvDepthRules;

GstClvDepthArgument gst_clv_describe_depth (
    const GstClvLayout *layout, const GstClvCamera *camera, const GstClvDepthRules *rules);

/* Every pixel's ray. Starts as zeros. */
typedef struct {
  /*< private >*/
  GstClvBlock *block;
  GstClvCamera camera;
  gint width, height;
} GstClvRayTable;

/* The block for a kernel's argument `rays`, made anew only if the camera or the size has changed.
 * For a pinhole camera kernels read no rays, so the block of @depth stands in. NULL is an error. */
GstClvBlock *gst_clv_ray_table_get (GstClvRayTable *table, GstClvEngine *engine,
    const GstClvCamera *camera, const GstClvFrame *depth, GError **error);
void gst_clv_ray_table_clear (GstClvRayTable *table);

G_END_DECLS

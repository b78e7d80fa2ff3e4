/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Places a depth frame among the bricks of a volume. */

#pragma once

#include "camera/camera.h"
#include "kernels/surface/volume.h"

G_BEGIN_DECLS

/* A camera's pixels, and the bounds of their rays along x and y. Starts as zeros. */
typedef struct {
  GstClvCamera camera;
  gint width, height;
  gdouble low[2], high[2];
} GstClvFieldOfView;

/* Costs nothing while the camera and the size stay the same. */
void gst_clv_field_of_view_update (
    GstClvFieldOfView *view, const GstClvCamera *camera, gint width, gint height);

/* @pose leads from the camera to the world, and need not be rigid. @truncation is in voxels. */
gboolean gst_clv_frustum_init (GstClvFrustum *frustum, const GstClvFieldOfView *view,
    const GstClvTransform *pose, gdouble voxel_size, gdouble truncation, GError **error);

G_END_DECLS

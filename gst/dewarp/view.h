/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A real camera, an ideal camera in the same place, and the mapping between their pixels.
 *
 * Points are x and y, with pixels' centres at whole numbers. Rays have x right, y down and z ahead,
 * and any length. */

#pragma once

#include "camera/lens.h"
#include "clvision/filter/transform.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_PROJECTION_PERSPECTIVE,
  GST_CLV_PROJECTION_EQUIRECTANGULAR,
} GstClvViewProjection;

/* Starts as zeros. */
typedef struct {
  GstClvLens lens;
  gdouble widest_angle; /* From the axis. Beyond it the lens model folds back, or ends. */
  gint in_size[2], out_size[2];

  GstClvViewProjection projection;
  GstClvCamera ideal;       /* An equirectangular view has its focal lengths in pixels a radian. */
  GstClvTransform rotation; /* From the ideal camera's rays to the real one's. */
} GstClvView;

/* Costs nothing if @camera is the one that the view has. */
void gst_clv_view_set_camera (GstClvView *view, const GstClvCamera *camera);

/* Turns right, then up, and then clockwise, in degrees. */
GstClvTransform gst_clv_view_turn (gdouble yaw, gdouble pitch, gdouble roll);

/* These functions move a @point from one picture to the other, where it may lie out of bounds. They
 * fail where either camera has no such ray. */
gboolean gst_clv_view_to_input (const GstClvView *view, gdouble point[2]);
gboolean gst_clv_view_to_output (const GstClvView *view, gdouble point[2]);

/* Finds the lens's rim in both pictures, at a @bearing in radians about the axis. */
gboolean gst_clv_view_find_rim (
    const GstClvView *view, gdouble bearing, gdouble in[2], gdouble out[2]);

G_END_DECLS

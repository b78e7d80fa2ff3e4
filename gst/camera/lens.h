/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Inverts a lens model: from each pixel to its ray. */

#pragma once

#include "camera.h"

G_BEGIN_DECLS

/* A camera, and the values that are derived from its lens. */
typedef struct {
  GstClvCamera camera;
  gdouble tilt[9]; /* The homography of a tilted sensor, row by row. */
  /* Far from the axis a polynomial turns and maps rays back into the picture. Every ray nearer
   * to the axis than @unfolded_radius is before that fold; every ray past @folded_radius is
   * behind it. */
  gdouble unfolded_radius;
  gdouble folded_radius;
  gdouble reach; /* No ray before the fold lands further from the axis. */
} GstClvLens;

void gst_clv_lens_init (GstClvLens *lens, const GstClvCamera *camera);
/* Replaces a @point on the plane z = 1 by the one that the lens bends it to. */
void gst_clv_lens_distort (const GstClvLens *lens, gdouble point[2]);
/* Fills @width x @height rays, row by row, with NaN where no ray before the fold gives a pixel. */
void gst_clv_lens_fill_rays (
    const GstClvLens *lens, gint width, gint height, gfloat *rays_x, gfloat *rays_y);

G_END_DECLS

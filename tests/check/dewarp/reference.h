/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldewarp in doubles, sample by sample, from the manual and OpenCV's formulas. */

#pragma once

#include "picture.h"

G_BEGIN_DECLS

/* The size of every shot's input. */
#define CLV_WIDTH 150
#define CLV_HEIGHT 86

typedef struct {
  const gchar *model; /* A distortion-model, or NULL with @lens_fov. */
  guint n_coefficients;
  gdouble k[14];
  gdouble fold; /* The angle from the axis at which the model turns back, or 0. */
  gdouble lens_fov, fov, yaw, pitch, roll;
  gboolean is_panorama;
} ClvShot;

/* The properties of cldewarp for @shot. */
gchar *clv_shot_describe (const ClvShot *shot);

/* Moves a @point of an output of this size to @shot's input. FALSE if the lens does not see it. */
gboolean clv_shot_locate (const ClvShot *shot, gint width, gint height, gdouble point[2]);

/* Fills @out, which has @in's format, with @taps taps an axis. It leaves NaN where the view shrinks
 * the picture by about 2 or more, and where a rounding error could choose another sample. */
void clv_shot_render (const ClvShot *shot, gint taps, const ClvPicture *in, ClvPicture *out);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a cloud lies, and the eye that orbits it. */

#pragma once

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* A sample that stands for @weight points of the cloud, which may be 0. */
typedef struct {
  gfloat position[3];
  gfloat weight;
} GstClvSamplePoint;

typedef enum {
  GST_CLV_UP_MINUS_Y,
  GST_CLV_UP_Y,
  GST_CLV_UP_Z,
} GstClvUp;

typedef struct {
  GstClvUp up;
  gdouble axes[3][3]; /* Right, down and ahead, for an eye at the front. */
  gdouble centre[3];
  gdouble depth_range; /* Of the bulk of the points, from the front. */
  gdouble radius;      /* Of the ball around all but the strays. */
  /* The tangents of the half angles, across and down, that all but the strays span from the
   * front. */
  gdouble spread[2];
} GstClvFraming;

typedef struct {
  gdouble yaw, pitch; /* In degrees. */
  gdouble zoom;
} GstClvOrbit;

/* Returns FALSE if there is no point to frame. */
gboolean gst_clv_framing_find (
    GstClvFraming *framing, GstClvUp up, const GstClvSamplePoint *samples, guint count);

/* Maps a point's offset from the centre to (u d, v d, d), where (u, v) is its pixel and d its depth
 * from the eye, which is 1 at the centre. */
GstClvTransform gst_clv_framing_get_eye (
    const GstClvFraming *framing, const GstClvOrbit *orbit, gint width, gint height);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rooms that are ray-traced in double precision, and what cldepthtrack makes of their frames. */

#pragma once

#include "../depth/clouds.h"
#include "clvision/filter/transform.h"

G_BEGIN_DECLS

#define N_BALLS 7

typedef struct {
  gdouble centre[3], radius;
} Ball;

/* The inside of a box around the origin, with balls in it. y is down. */
typedef struct {
  gdouble half_sides[3];
  Ball balls[N_BALLS];
  gboolean is_painted;
} Scene;

typedef struct {
  gint width, height;
  const gchar *format;
  gdouble k1;           /* Of the lens. */
  gdouble noise;        /* The deviation of a depth of 2 m. It grows with the square. */
  gboolean fixed_noise; /* The same in every frame. */
  gint color_scale;     /* The companion's size over the depth's, or 0 for none. */
  gdouble exposure;     /* 0 stands for 1. */
} Sensor;

typedef struct {
  gboolean is_tracked;
  GstClvTransform pose;
  gdouble inliers, rms;
} Result;

Scene furnished_room (guint32 seed);

/* The camera-to-world pose at @place, turned by the @angles in radians about x, then y, then z. */
GstClvTransform pose_at (const gdouble place[3], const gdouble angles[3]);
/* The pose of a hand-held camera. Times that are 1 apart give poses about 1.5 cm and 1.5 degrees
 * apart. */
GstClvTransform wander (gdouble time);

/* The properties that describe @sensor. */
gchar *camera_of (const Sensor *sensor);
/* Around "cldepthtrack CAMERA @rest". */
GstHarness *tracker_new (const Sensor *sensor, const gchar *rest);
/* Frame @number, in millimetres or, as floats, in metres. */
GstBuffer *render (const Scene *scene, const Sensor *sensor, GstClvTransform pose, guint number);

/* From the next message of cldepthtrack. */
Result pop_result (GstHarness *harness);
/* Takes @frame, and checks that the output's meta agrees with the message. */
Result track (GstHarness *harness, GstBuffer *frame);
/* Fails unless @result is tracked, and within so many @metres and radians of @pose as seen from
 * @origin. */
void expect_pose (Result result, GstClvTransform origin, GstClvTransform pose, gdouble metres);

G_END_DECLS

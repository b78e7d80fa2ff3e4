/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "framing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The share of the points, at each end of an axis, that is ignored in finding the centre. */
#define FRINGE_SHARE 0.05
/* The share of the points that may lie outside the picture. */
#define STRAY_SHARE 0.005
/* In radii. Far enough to stay outside the cloud, and near enough for some perspective. */
#define EYE_DISTANCE 3
/* The share of the picture that the cloud fills from the front, which leaves room to orbit. */
#define FILLED_SHARE 0.8
/* For a cloud that is one point, or looks like one from the front. */
#define MIN_RADIUS 1e-6
#define MIN_SPREAD 0.1

static const gdouble axes_of[][3][3] = {
  [GST_CLV_UP_MINUS_Y] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
  [GST_CLV_UP_Y] = { { 1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } },
  [GST_CLV_UP_Z] = { { 0, -1, 0 }, { 0, 0, -1 }, { 1, 0, 0 } },
};

typedef struct {
  gdouble value;
  gdouble weight;
} Weighted;

static gint
compare_values (gconstpointer a, gconstpointer b)
{
  const gdouble first = ((const Weighted *) a)->value;
  const gdouble second = ((const Weighted *) b)->value;

  return (first > second) - (first < second);
}

typedef gdouble (*Measure) (const GstClvFraming *framing, const gfloat *position, guint axis);

static gdouble
coordinate (const GstClvFraming *framing, const gfloat *position, guint axis)
{
  return position[axis];
}

static gdouble
offset_along (const GstClvFraming *framing, const gfloat *position, guint axis)
{
  gdouble offset = 0;

  for (guint k = 0; k < 3; k++)
    offset += framing->axes[axis][k] * (position[k] - framing->centre[k]);
  return offset;
}

static gdouble
distance_from_centre (const GstClvFraming *framing, const gfloat *position, guint axis)
{
  const gdouble *centre = framing->centre;

  return hypot (hypot (position[0] - centre[0], position[1] - centre[1]), position[2] - centre[2]);
}

static gdouble
spread_from_the_front (const GstClvFraming *framing, const gfloat *position, guint axis)
{
  const gdouble depth = EYE_DISTANCE * framing->radius + offset_along (framing, position, 2);

  return fabs (offset_along (framing, position, axis)) / MAX (depth, framing->radius);
}

typedef struct {
  const GstClvFraming *framing;
  const GstClvSamplePoint *samples;
  guint count;
  gdouble weight;
} WeightedCloud;

/* The value of @measure that @share of the points are below. */
static gdouble
quantile (const WeightedCloud *cloud, Measure measure, guint axis, gdouble share)
{
  g_autofree Weighted *values = g_new (Weighted, cloud->count);
  gdouble remaining = share * cloud->weight;
  guint i = 0;

  for (guint k = 0; k < cloud->count; k++) {
    const GstClvSamplePoint *sample = &cloud->samples[k];
    values[k] = (Weighted){ measure (cloud->framing, sample->position, axis), sample->weight };
  }
  qsort (values, cloud->count, sizeof *values, compare_values);

  for (; i + 1 < cloud->count && remaining >= values[i].weight; i++)
    remaining -= values[i].weight;
  return values[i].value;
}

gboolean
gst_clv_framing_find (
    GstClvFraming *framing, GstClvUp up, const GstClvSamplePoint *samples, guint count)
{
  WeightedCloud cloud = { framing, samples, count };

  for (guint i = 0; i < count; i++)
    cloud.weight += samples[i].weight;
  if (cloud.weight == 0)
    return FALSE;

  framing->up = up;
  memcpy (framing->axes, axes_of[up], sizeof framing->axes);
  for (guint axis = 0; axis < 3; axis++) {
    const gdouble low = quantile (&cloud, coordinate, axis, FRINGE_SHARE);
    const gdouble high = quantile (&cloud, coordinate, axis, 1 - FRINGE_SHARE);

    framing->centre[axis] = (gfloat) ((low + high) / 2);
  }
  framing->depth_range = quantile (&cloud, offset_along, 2, 1 - FRINGE_SHARE) -
      quantile (&cloud, offset_along, 2, FRINGE_SHARE);

  const gdouble radius = quantile (&cloud, distance_from_centre, 0, 1 - STRAY_SHARE);
  framing->radius = MAX (radius, MIN_RADIUS);
  for (guint axis = 0; axis < 2; axis++) {
    const gdouble spread = quantile (&cloud, spread_from_the_front, axis, 1 - STRAY_SHARE);
    framing->spread[axis] = MAX (spread, MIN_SPREAD);
  }
  return TRUE;
}

GstClvTransform
gst_clv_framing_get_eye (
    const GstClvFraming *framing, const GstClvOrbit *orbit, gint width, gint height)
{
  const gdouble yaw = orbit->yaw * G_PI / 180;
  const gdouble pitch = orbit->pitch * G_PI / 180;
  /* A positive yaw moves the eye to the right, and a positive pitch moves it up. */
  const gdouble right[3] = { cos (yaw), 0, sin (yaw) };
  const gdouble down[3] = { sin (yaw) * sin (pitch), cos (pitch), -cos (yaw) * sin (pitch) };
  const gdouble ahead[3] = { -sin (yaw) * cos (pitch), sin (pitch), cos (yaw) * cos (pitch) };
  const gdouble distance = EYE_DISTANCE * framing->radius;
  const gdouble focal_length = orbit->zoom * FILLED_SHARE *
      MIN (width / framing->spread[0], height / framing->spread[1]) / 2;
  const gdouble cx = (width - 1) / 2.0;
  const gdouble cy = (height - 1) / 2.0;
  GstClvTransform eye = { { { 0, 0, 0, cx }, { 0, 0, 0, cy }, { 0, 0, 0, 1 } } };

  for (guint axis = 0; axis < 3; axis++) {
    for (guint k = 0; k < 3; k++) {
      const gdouble share = framing->axes[axis][k] / distance;

      eye.rows[0][k] += (focal_length * right[axis] + cx * ahead[axis]) * share;
      eye.rows[1][k] += (focal_length * down[axis] + cy * ahead[axis]) * share;
      eye.rows[2][k] += ahead[axis] * share;
    }
  }
  return eye;
}

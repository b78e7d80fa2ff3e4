/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "framing.h"

#include <math.h>

/* The share of the points, at each end, that may lie outside the picture. */
#define STRAY_SHARE 0.005
/* Half the angle of view across the picture's shorter side. */
#define HALF_ANGLE (G_PI / 9)
#define MARGIN 1.03
/* In metres, for a cloud of one point. */
#define MIN_RADIUS 1e-6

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

/* The value below which @share of the weight of the sorted @values lies. */
static gdouble
quantile (const GArray *values, gdouble share)
{
  gdouble remaining = 0;
  guint i = 0;

  for (guint k = 0; k < values->len; k++)
    remaining += share * g_array_index (values, Weighted, k).weight;
  for (; i + 1 < values->len; i++) {
    remaining -= g_array_index (values, Weighted, i).weight;
    if (remaining < 0)
      break;
  }
  return g_array_index (values, Weighted, i).value;
}

/* Sorted: the samples' coordinates along @axis or, given a @centre, their distances from it. */
static GArray *
measure (const GstClvSamplePoint *samples, guint count, guint axis, const gdouble *centre)
{
  GArray *values = g_array_sized_new (FALSE, FALSE, sizeof (Weighted), count);

  for (guint i = 0; i < count; i++) {
    const gfloat *p = samples[i].position;
    const Weighted value = {
      centre ? hypot (hypot (p[0] - centre[0], p[1] - centre[1]), p[2] - centre[2]) : p[axis],
      samples[i].weight,
    };

    if (value.weight > 0)
      g_array_append_val (values, value);
  }
  g_array_sort (values, compare_values);
  return values;
}

gboolean
gst_clv_framing_find (GstClvFraming *framing, const GstClvSamplePoint *samples, guint count)
{
  for (guint axis = 0; axis < 3; axis++) {
    g_autoptr (GArray) values = measure (samples, count, axis, NULL);

    if (values->len == 0)
      return FALSE;
    /* The last axis is z, whose range stays. */
    framing->near_z = quantile (values, STRAY_SHARE);
    framing->far_z = quantile (values, 1 - STRAY_SHARE);
    framing->centre[axis] = (gfloat) ((framing->near_z + framing->far_z) / 2);
  }

  g_autoptr (GArray) distances = measure (samples, count, 0, framing->centre);
  framing->radius = MAX (MARGIN * quantile (distances, 1 - STRAY_SHARE), MIN_RADIUS);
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
  const gdouble distance = framing->radius / sin (HALF_ANGLE);
  const gdouble focal_length = orbit->zoom * MIN (width, height) / (2 * tan (HALF_ANGLE));
  const gdouble cx = (width - 1) / 2.0;
  const gdouble cy = (height - 1) / 2.0;
  GstClvTransform eye = { { { 0, 0, 0, cx }, { 0, 0, 0, cy }, { 0, 0, 0, 1 } } };

  for (guint axis = 0; axis < 3; axis++) {
    eye.rows[0][axis] = (focal_length * right[axis] + cx * ahead[axis]) / distance;
    eye.rows[1][axis] = (focal_length * down[axis] + cy * ahead[axis]) / distance;
    eye.rows[2][axis] = ahead[axis] / distance;
  }
  return eye;
}

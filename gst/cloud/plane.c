/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plane.h"

#include <math.h>

/* If the camera looks within this sine of straight down, noise would choose the forward
 * direction. */
#define MIN_FORWARD 0.01
/* A plane's points spread at least so many times as far along its shorter side as across it. */
#define MIN_FLATNESS 2
/* Rounding alone gives points on a line a variance across it of up to this share of their variance
 * along it. */
#define ROUNDING 1e-6

static const cl_float origin[3] = { 0 };

gdouble
gst_clv_slab_get_cosine (const GstClvSlab *slab, const cl_float axis[3])
{
  gdouble sum = 0;

  for (guint k = 0; k < 3; k++)
    sum += (gdouble) slab->normal[k] * axis[k];
  return sum;
}

/* The height of @point over the slab's plane. */
static gdouble
get_height (const GstClvSlab *slab, const cl_float point[3])
{
  return gst_clv_slab_get_cosine (slab, point) - gst_clv_slab_get_cosine (slab, slab->centre);
}

void
gst_clv_slab_orient (GstClvSlab *slab, const cl_float axis[3])
{
  const gdouble height = get_height (slab, origin);
  const gdouble cosine = gst_clv_slab_get_cosine (slab, axis);
  const gdouble side = fabs (height) <= slab->distance && cosine != 0 ? cosine : height;

  for (guint k = 0; k < 3 && side < 0; k++)
    slab->normal[k] = -slab->normal[k];
}

GstClvTransform
gst_clv_slab_get_levelling (const GstClvSlab *slab)
{
  const gdouble length = sqrt (gst_clv_slab_get_cosine (slab, slab->normal));
  GstClvTransform levelling = { 0 };
  gdouble *x = levelling.rows[0], *y = levelling.rows[1], *up = levelling.rows[2];

  for (guint k = 0; k < 3; k++)
    up[k] = slab->normal[k] / length;
  up[3] = get_height (slab, origin) / length;

  /* For a camera that looks straight down, the top of its picture is forward. */
  const gboolean looks_down = hypot (up[0], up[1]) < MIN_FORWARD;
  const gdouble forward[3] = { 0, -looks_down, !looks_down };
  const gdouble rise = gst_clv_dot (forward, up);

  for (guint k = 0; k < 3; k++)
    x[k] = (forward[k] - rise * up[k]) / sqrt (1 - rise * rise);
  for (guint k = 0; k < 3; k++)
    y[k] = up[(k + 1) % 3] * x[(k + 2) % 3] - up[(k + 2) % 3] * x[(k + 1) % 3];
  return levelling;
}

gboolean
gst_clv_slab_refit (GstClvSlab *slab, const GstClvMoments *moments)
{
  const GstClvTransform axes = gst_clv_slab_get_levelling (slab);
  gdouble spreads[3], vectors[9];

  if (moments->count < 3 || !gst_clv_moments_are_finite (moments))
    return FALSE;
  gst_clv_eigen_decompose (moments->scatter, 3, spreads, vectors);
  if (spreads[1] <= MIN_FLATNESS * MIN_FLATNESS * fabs (spreads[2]) + ROUNDING * spreads[0])
    return FALSE;

  for (guint k = 0; k < 3; k++) {
    const gdouble column[3] = { axes.rows[0][k], axes.rows[1][k], axes.rows[2][k] };

    slab->centre[k] = (cl_float) (slab->centre[k] + gst_clv_dot (column, moments->mean));
    slab->normal[k] = (cl_float) gst_clv_dot (column, vectors + 6);
  }
  return TRUE;
}

gdouble
gst_clv_slab_get_separation (const GstClvSlab *a, const GstClvSlab *b, gdouble reach)
{
  const gdouble sign = gst_clv_slab_get_cosine (a, b->normal) < 0 ? -1 : 1;
  gdouble turn[3];

  for (guint k = 0; k < 3; k++)
    turn[k] = a->normal[k] - sign * b->normal[k];
  return fabs (get_height (b, a->centre)) + reach * sqrt (gst_clv_dot (turn, turn));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filters of picture scalers, as functions of a distance @x of at least 0, in pixels. */

#pragma once

#include <glib.h>
#include <math.h>

/* The cubic whose parameters Mitchell and Netravali name @b and @c. Catmull-Rom's has 0 and 0.5. */
static inline gdouble
gst_clv_cubic_weight (gdouble x, gdouble b, gdouble c)
{
  if (x < 1)
    return (((12 - 9 * b - 6 * c) * x + 12 * b + 6 * c - 18) * x * x + 6 - 2 * b) / 6;
  return x < 2 ? (x - 2) * (x - 2) * (2 * b + 6 * c - (b + 6 * c) * x) / 6 : 0;
}

static inline gdouble
gst_clv_lanczos_weight (gdouble x, gint lobes)
{
  if (x == 0 || x >= lobes)
    return x == 0;
  return lobes * sin (G_PI * x) * sin (G_PI * x / lobes) / (G_PI * G_PI * x * x);
}

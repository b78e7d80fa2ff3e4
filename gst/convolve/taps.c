/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "taps.h"

#include <float.h>
#include <math.h>

/* A sigma that stands for a whole radius may miss it by a rounding error. */
#define NEGLIGIBLE_TAP 1e-9

void
gst_clv_taps_identity (GstClvTaps *taps)
{
  taps->radius = 0;
  taps->weights[0] = 1;
  taps->is_box = taps->is_gaussian = FALSE;
}

gdouble
gst_clv_taps_sum (const GstClvTaps *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < gst_clv_taps_count (taps); i++)
    sum += taps->weights[i];
  return sum;
}

gdouble
gst_clv_taps_absolute_sum (const GstClvTaps *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < gst_clv_taps_count (taps); i++)
    sum += fabs (taps->weights[i]);
  return sum;
}

gboolean
gst_clv_taps_have_negative (const GstClvTaps *taps)
{
  for (gint i = 0; i < gst_clv_taps_count (taps); i++) {
    if (taps->weights[i] < 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_clv_taps_are_symmetric (const GstClvTaps *taps)
{
  for (gint k = 1; k <= taps->radius; k++) {
    if (taps->weights[taps->radius - k] != taps->weights[taps->radius + k])
      return FALSE;
  }
  return TRUE;
}

void
gst_clv_taps_normalize (GstClvTaps *taps)
{
  const gdouble sum = gst_clv_taps_sum (taps);

  /* Taps such as 0.1, 0.2, -0.3 sum to 0 as they were written, if not in binary. */
  if (fabs (sum) <= gst_clv_taps_absolute_sum (taps) * gst_clv_taps_count (taps) * DBL_EPSILON)
    return;
  for (gint i = 0; i < gst_clv_taps_count (taps); i++)
    taps->weights[i] /= sum;
}

void
gst_clv_taps_gaussian (GstClvTaps *taps, gdouble sigma, gint radius, gint subsampling)
{
  gst_clv_taps_identity (taps);
  if (sigma == 0)
    return;

  taps->is_gaussian = TRUE;
  radius = radius ? radius : (gint) ceil (3 * sigma);
  taps->radius = (radius + subsampling - 1) / subsampling;
  for (gint i = -taps->radius; i <= taps->radius; i++) {
    const gdouble deviations = i * subsampling / sigma;
    taps->weights[taps->radius + i] = exp (-0.5 * deviations * deviations);
  }
  gst_clv_taps_normalize (taps);
}

/* The radius of the box whose standard deviation is @sigma. Its fraction is the outermost taps'
 * share of the others. */
static gdouble
find_box_radius (gdouble sigma)
{
  const gdouble variance = sigma * sigma, whole = floor ((sqrt (1 + 12 * variance) - 1) / 2);
  const gdouble lacking = variance - whole * (whole + 1) / 3;

  return whole + (whole + 0.5) * lacking / ((whole + 1) * (whole + 1) - variance);
}

void
gst_clv_taps_box (GstClvTaps *taps, gdouble sigma, gint radius, gint subsampling)
{
  /* In samples, from the middle of the box to its edge, which may cut through a sample. */
  const gdouble half_width = ((radius ? radius : find_box_radius (sigma)) + 0.5) / subsampling;

  gst_clv_taps_identity (taps);
  taps->radius = (gint) ceil (half_width - 0.5 - NEGLIGIBLE_TAP);
  taps->is_box = TRUE;
  for (gint i = -taps->radius; i <= taps->radius; i++)
    taps->weights[taps->radius + i] = MIN (half_width + 0.5 - ABS (i), 1);
  gst_clv_taps_normalize (taps);
}

void
gst_clv_taps_custom (
    GstClvTaps *taps, const gdouble *values, gint count, gboolean normalize, gint subsampling)
{
  GstClvTaps given = { .radius = count / 2 };

  for (gint i = 0; i < count; i++)
    given.weights[i] = values[count - 1 - i];
  if (normalize)
    gst_clv_taps_normalize (&given);

  *taps = (GstClvTaps){ .radius = (given.radius + subsampling - 1) / subsampling };
  for (gint i = 0; i < count; i++) {
    const gint place = taps->radius * subsampling + i - given.radius;
    const gdouble share = (gdouble) (place % subsampling) / subsampling;

    taps->weights[place / subsampling] += (1 - share) * given.weights[i];
    if (share > 0)
      taps->weights[place / subsampling + 1] += share * given.weights[i];
  }
}

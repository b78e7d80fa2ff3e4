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
  for (gint k = 1; k <= gst_clv_taps_count (taps) / 2; k++) {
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

gdouble
gst_clv_taps_find_weight (const GstClvTaps *taps, gint distance)
{
  const gdouble deviations = distance ? distance / taps->size : 0;

  return taps->is_box ? MIN (taps->size + 0.5 - distance, 1) : exp (-0.5 * deviations * deviations);
}

static void
list_weights (GstClvTaps *taps)
{
  for (gint i = -taps->radius; i <= taps->radius && !gst_clv_taps_are_wide (taps); i++)
    taps->weights[taps->radius + i] = gst_clv_taps_find_weight (taps, ABS (i));
  gst_clv_taps_normalize (taps);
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
  taps->size = sigma / subsampling;
  list_weights (taps);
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
  gst_clv_taps_identity (taps);
  /* The edge of the box may cut through a sample. */
  taps->size = ((radius ? radius : find_box_radius (sigma)) + 0.5) / subsampling;
  taps->radius = (gint) ceil (taps->size - 0.5 - NEGLIGIBLE_TAP);
  taps->is_box = TRUE;
  list_weights (taps);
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "decimation.h"

#include <math.h>

/* With fewer lines to a standard deviation, aliasing outgrows every other error. */
#define MIN_LINES_PER_SIGMA 1.9
/* A line's spline overlaps those of two lines to each side, in decimating and again in
 * interpolating. */
#define BANDWIDTH 4
#define MAX_COUNT (2 * GST_CLV_MAX_DECIMATED_RADIUS + 1)

/* The weight of @row in line 0, which is centred on the rows from 0 up to @factor. */
static gdouble
spline (gint row, gint factor)
{
  const gdouble distance = fabs ((row + 0.5) / factor - 0.5);

  return distance < 0.5 ? 0.75 - distance * distance : 0.5 * pow (fmax (1.5 - distance, 0), 2);
}

static gdouble
tap_at (const GstClvTaps *taps, gint offset)
{
  return ABS (offset) <= taps->radius ? taps->weights[taps->radius + offset] : 0;
}

static void
autocorrelate_spline (GstClvTaps *result, gint factor)
{
  gdouble weights[3 * GST_CLV_MAX_DECIMATION];

  *result = (GstClvTaps){ .radius = 3 * factor - 1 };
  for (gint i = 0; i < 3 * factor; i++) {
    weights[i] = spline (i - factor, factor);
    for (gint j = 0; j <= i; j++) {
      result->weights[result->radius + i - j] += weights[i] * weights[j];
      result->weights[result->radius + j - i] = result->weights[result->radius + i - j];
    }
  }
}

/* Replaces @values by the solution. The matrix is positive definite, so no pivot is needed. */
static void
solve_banded (gdouble matrix[MAX_COUNT][MAX_COUNT], gdouble *values, gint count)
{
  for (gint pivot = 0; pivot < count; pivot++) {
    const gint end = MIN (pivot + BANDWIDTH + 1, count);

    for (gint row = pivot + 1; row < end; row++) {
      const gdouble ratio = matrix[row][pivot] / matrix[pivot][pivot];

      for (gint column = pivot; column < end; column++)
        matrix[row][column] -= ratio * matrix[pivot][column];
      values[row] -= ratio * values[pivot];
    }
  }
  for (gint row = count - 1; row >= 0; row--) {
    for (gint column = row + 1; column < MIN (row + BANDWIDTH + 1, count); column++)
      values[row] -= matrix[row][column] * values[column];
    values[row] /= matrix[row][row];
  }
}

/* Least squares, over every row that a result can lie on between two lines. */
static void
fit_taps (GstClvTaps *taps, const GstClvTaps *exact, gint factor)
{
  const gint radius = CLAMP (
      exact->radius / factor + 1, GST_CLV_MIN_DECIMATED_RADIUS, GST_CLV_MAX_DECIMATED_RADIUS);
  const gint count = 2 * radius + 1;
  gdouble normal[MAX_COUNT][MAX_COUNT] = { 0 };
  GstClvTaps overlap;

  autocorrelate_spline (&overlap, factor);
  *taps = (GstClvTaps){ .radius = radius };
  for (gint i = 0; i < count; i++) {
    for (gint k = -overlap.radius; k <= overlap.radius; k++)
      taps->weights[i] += tap_at (&overlap, k) * tap_at (exact, (i - radius) * factor + k);
    for (gint j = MAX (i - BANDWIDTH, 0); j < MIN (i + BANDWIDTH + 1, count); j++) {
      for (gint k = -BANDWIDTH / 2; k <= BANDWIDTH / 2; k++)
        normal[i][j] += tap_at (&overlap, k * factor) * tap_at (&overlap, (k + i - j) * factor);
    }
  }
  solve_banded (normal, taps->weights, count);
  gst_clv_taps_normalize (taps);
}

/* The worst picture is white where the weights of its rows are too large, and black elsewhere. Both
 * sets of weights sum to 1, so its error is half of their absolute difference. */
static gdouble
find_worst_error (const GstClvTaps *taps, const GstClvTaps *exact, gint factor)
{
  const gint reach = MAX (taps->radius + 2, exact->radius / factor + 1);
  gdouble splines[GST_CLV_MAX_DECIMATION][3], worst = 0;

  for (gint phase = 0; phase < factor; phase++) {
    for (gint i = 0; i < 3; i++)
      splines[phase][i] = spline (phase - (i - 1) * factor, factor);
  }
  /* The other half of the result's phases are mirror images. */
  for (gint result = 0; 2 * result < factor; result++) {
    gdouble difference = 0;

    for (gint line = -reach; line <= reach; line++) {
      gdouble shares[3] = { 0 };

      for (gint i = 0; i < 3; i++) {
        for (gint j = 0; j < 3; j++)
          shares[i] += splines[result][j] * tap_at (taps, line + i - j) / factor;
      }
      for (gint phase = 0; phase < factor; phase++) {
        const gdouble *weights = splines[phase];

        difference += fabs (shares[0] * weights[0] + shares[1] * weights[1] +
            shares[2] * weights[2] - tap_at (exact, line * factor + phase - result));
      }
    }
    worst = fmax (worst, difference / 2);
  }
  return worst;
}

static gdouble
standard_deviation (const GstClvTaps *taps)
{
  gdouble variance = 0;

  for (gint k = -taps->radius; k <= taps->radius; k++)
    variance += k * k * tap_at (taps, k);
  return sqrt (variance);
}

gboolean
gst_clv_decimation_design (GstClvDecimation *decimation, const GstClvTaps *exact, gdouble max_error)
{
  gint factor =
      MIN ((gint) (standard_deviation (exact) / MIN_LINES_PER_SIGMA), GST_CLV_MAX_DECIMATION);

  while (factor >= 2) {
    decimation->factor = factor;
    fit_taps (&decimation->taps, exact, factor);
    decimation->error = find_worst_error (&decimation->taps, exact, factor);
    if (decimation->error <= max_error)
      return TRUE;
    /* The error comes mostly from the step where the exact taps end, and shrinks in proportion to
     * the factor or faster. An animation designs on every frame, so hopeless factors are
     * skipped. */
    factor = MIN (factor - 1, (gint) ceil (1.3 * factor * max_error / decimation->error));
  }
  return FALSE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fit.h"

#include <math.h>

/* Float sums cannot tell a variance below this share of the largest from none. */
#define NEGLIGIBLE_SHARE 1e-6
/* Nor can float samples hold one below this share of their square. */
#define FLOAT_NOISE 1e-12

/* The mean of variable i times variable j, about their means or about zero. */
static gdouble
mean_product (const GstClvMoments *moments, guint i, guint j, gboolean centred)
{
  if (moments->weight == 0)
    return 0;
  return moments->scatter[i * moments->n + j] / moments->weight +
      (centred ? 0 : moments->mean[i] * moments->mean[j]);
}

gdouble
gst_clv_fit_gray_spread (const GstClvMoments *moments)
{
  return sqrt (fmax (mean_product (moments, moments->n - 1, moments->n - 1, TRUE), 0));
}

/* Sets the RMS that @fit's gains leave, and their best offset if there is to be one. */
static void
measure_residual (GstClvFit *fit, const GstClvMoments *moments, gboolean offset)
{
  const guint gray = moments->n - 1;
  g_autoptr (GstClvMoments) residual = gst_clv_moments_merge (NULL, moments);
  gdouble losses[GST_CLV_MAX_INPUTS];

  for (guint i = 0; i < GST_CLV_MAX_INPUTS; i++)
    losses[i] = -fit->gains[i];
  gst_clv_moments_shear (residual, losses, 0);
  fit->offset = offset ? residual->mean[gray] : 0;
  fit->rms = sqrt (fmax (mean_product (residual, gray, gray, offset), 0));
}

GstClvFit
gst_clv_fit_least_squares (const GstClvMoments *moments, guint inputs, gboolean offset)
{
  gdouble normal[GST_CLV_MAX_INPUTS * GST_CLV_MAX_INPUTS] = { 0 }, square = 0;
  gdouble variances[GST_CLV_MAX_INPUTS], axes[GST_CLV_MAX_INPUTS * GST_CLV_MAX_INPUTS];

  for (guint i = 0; i < inputs; i++) {
    square += mean_product (moments, i, i, FALSE);
    for (guint j = 0; j < inputs; j++)
      normal[i * inputs + j] = mean_product (moments, i, j, offset);
  }
  gst_clv_eigen_decompose (normal, inputs, variances, axes);

  GstClvFit fit = { .most_variance = variances[0] };
  const gdouble negligible = NEGLIGIBLE_SHARE * fabs (variances[0]) + FLOAT_NOISE * square;
  for (gsize a = 0; a < inputs && variances[a] > negligible; a++) {
    const gdouble *axis = axes + a * inputs;
    gdouble along = 0;

    for (guint i = 0; i < inputs; i++)
      along += axis[i] * mean_product (moments, i, moments->n - 1, offset) / variances[a];
    for (guint i = 0; i < inputs; i++)
      fit.gains[i] += along * axis[i];
    if (a == inputs - 1)
      fit.least_variance = variances[a];
  }
  measure_residual (&fit, moments, offset);
  return fit;
}

/* The mean square is a parabola in the third gain, so its best step needs no search. */
GstClvFit
gst_clv_fit_grid (const GstClvMoments *moments, guint divisions)
{
  const gdouble steps = divisions - 1;
  gdouble m[3][4], least = INFINITY;
  GstClvFit fit = { 0 };

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 4; j++)
      m[i][j] = mean_product (moments, i, j < 3 ? j : moments->n - 1, FALSE);
  }

  const gdouble steps_per_pull = m[2][2] > 0 ? steps / m[2][2] : 0;
  for (guint a = 0; a < divisions; a++) {
    for (guint b = 0; b < divisions; b++) {
      const gdouble i = a / steps, j = b / steps;
      const gdouble pull = m[2][3] - i * m[0][2] - j * m[1][2], best = pull * steps_per_pull;
      const gdouble k = (guint) (CLAMP (best, 0, steps) + 0.5) / steps;
      const gdouble square = i * (i * m[0][0] + 2 * (j * m[0][1] - m[0][3])) +
          j * (j * m[1][1] - 2 * m[1][3]) + k * (k * m[2][2] - 2 * pull);

      if (square < least) {
        least = square;
        fit = (GstClvFit){ .gains = { i, j, k } };
      }
    }
  }
  measure_residual (&fit, moments, FALSE);
  return fit;
}

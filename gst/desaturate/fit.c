/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fit.h"

#include <math.h>
#include <string.h>

#include "common/moments/gram.h"

/* Float sums cannot tell a variance below this share of the largest from none. */
#define NEGLIGIBLE_SHARE 1e-6
/* Float samples cannot hold a variance below this share of their mean square. */
#define FLOAT_NOISE 1e-12

#define VARIABLES (GST_CLV_MAX_INPUTS + 1)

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
  gdouble mean[VARIABLES] = { 0 }, scatter[VARIABLES * VARIABLES] = { 0 };
  GstClvMoments residual = { .n = moments->n, .mean = mean, .scatter = scatter };
  gdouble losses[GST_CLV_MAX_INPUTS];

  gst_clv_moments_merge (&residual, moments);
  for (guint i = 0; i < GST_CLV_MAX_INPUTS; i++)
    losses[i] = -fit->gains[i];
  gst_clv_moments_shear (&residual, losses, 0);
  fit->offset = offset ? mean[gray] : 0;
  fit->rms = sqrt (fmax (mean_product (&residual, gray, gray, offset), 0));
}

/* Fills @normal with the mean products of the first @inputs variables. Returns the variance that
 * is lost in the rounding of their samples. */
static gdouble
fill_normal_matrix (gdouble *normal, const GstClvMoments *moments, guint inputs, gboolean centred)
{
  gdouble square = 0;

  for (guint i = 0; i < inputs; i++) {
    square += mean_product (moments, i, i, FALSE);
    for (guint j = 0; j < inputs; j++)
      normal[i * inputs + j] = mean_product (moments, i, j, centred);
  }
  return FLOAT_NOISE * square;
}

/* Inverts @normal by a regression of the identity, whose gains are the inverse. FALSE if @normal is
 * singular. */
static gboolean
invert (gdouble *inverse, const gdouble *normal, guint n)
{
  GstClvGram system = { 2 * n };
  gboolean is_regular = TRUE;

  for (guint i = 0; i < n; i++) {
    memcpy (system.at[i], normal + (gsize) i * n, n * sizeof (gdouble));
    system.at[i][n + i] = 1;
  }
  system = gst_clv_gram_regress (&system, GST_CLV_VARIABLES (0, n));
  for (guint i = 0; i < n; i++) {
    memcpy (inverse + (gsize) i * n, system.at[i] + n, n * sizeof (gdouble));
    is_regular &= system.at[i][n + i] > 0;
  }
  return is_regular;
}

static gdouble
sum_diagonal (const gdouble *matrix, gsize n)
{
  gdouble sum = 0;

  for (gsize i = 0; i < n; i++)
    sum += matrix[i * n + i];
  return sum;
}

/* Inverts @normal, leaving out the directions of negligible variance. The traces bound the extreme
 * variances. They usually show that no variance is negligible, which spares the
 * eigendecomposition. */
static void
pseudo_invert (gdouble *inverse, const gdouble *normal, guint n, gdouble noise)
{
  gdouble variances[GST_CLV_MAX_INPUTS], axes[GST_CLV_MAX_INPUTS * GST_CLV_MAX_INPUTS];

  if (invert (inverse, normal, n) &&
      1 / sum_diagonal (inverse, n) > NEGLIGIBLE_SHARE * sum_diagonal (normal, n) + noise)
    return;

  gst_clv_eigen_decompose (normal, n, variances, axes);
  memset (inverse, 0, sizeof (gdouble) * n * n);
  for (guint a = 0; a < n && variances[a] > NEGLIGIBLE_SHARE * fabs (variances[0]) + noise; a++) {
    for (guint i = 0; i < n; i++) {
      for (guint j = 0; j < n; j++)
        inverse[i * n + j] += axes[a * n + i] * axes[a * n + j] / variances[a];
    }
  }
}

GstClvFit
gst_clv_fit_least_squares (const GstClvMoments *moments, guint inputs, gboolean offset)
{
  gdouble normal[GST_CLV_MAX_INPUTS * GST_CLV_MAX_INPUTS] = { 0 }, inverse[G_N_ELEMENTS (normal)];
  const gdouble noise = fill_normal_matrix (normal, moments, inputs, offset);
  GstClvFit fit = { 0 };

  pseudo_invert (inverse, normal, inputs, noise);
  for (guint j = 0; j < inputs; j++) {
    const gdouble with_gray = mean_product (moments, j, moments->n - 1, offset);

    for (guint i = 0; i < inputs; i++)
      fit.gains[i] += inverse[i * inputs + j] * with_gray;
  }
  measure_residual (&fit, moments, offset);
  return fit;
}

GstClvColorVariance
gst_clv_fit_color_variance (const GstClvMoments *moments, gboolean centred)
{
  gdouble normal[3 * 3], variances[3], axes[3 * 3];
  const gdouble noise = fill_normal_matrix (normal, moments, 3, centred);

  gst_clv_eigen_decompose (normal, 3, variances, axes);
  return (GstClvColorVariance){
    variances[2] > NEGLIGIBLE_SHARE * fabs (variances[0]) + noise ? variances[2] : 0, variances[0]
  };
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

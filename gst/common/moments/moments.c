/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "moments.h"

#include <float.h>
#include <math.h>

#define MAX_SWEEPS 60

GstClvMoments *
gst_clv_moments_new (guint n)
{
  GstClvMoments *moments = g_malloc0 (sizeof (GstClvMoments) + sizeof (gdouble) * n * (n + 1));

  moments->n = n;
  moments->mean = (gdouble *) (moments + 1);
  moments->scatter = moments->mean + n;
  return moments;
}

/* The pairwise update of Chan, Golub and LeVeque, which subtracts no large sums. */
GstClvMoments *
gst_clv_moments_merge (GstClvMoments *into, const GstClvMoments *from)
{
  const guint n = from->n;

  if (!into)
    into = gst_clv_moments_new (n);
  if (from->weight == 0)
    return into;

  const gdouble share = from->weight / (into->weight + from->weight);
  for (guint i = 0; i < n; i++) {
    for (guint j = 0; j < n; j++) {
      const gdouble apart = (from->mean[i] - into->mean[i]) * (from->mean[j] - into->mean[j]);
      into->scatter[i * n + j] += from->scatter[i * n + j] + apart * into->weight * share;
    }
  }
  for (guint i = 0; i < n; i++)
    into->mean[i] += (from->mean[i] - into->mean[i]) * share;
  into->weight += from->weight;
  into->count += from->count;
  return into;
}

void
gst_clv_moments_shear (GstClvMoments *moments, const gdouble *gains, gdouble offset)
{
  const gsize n = moments->n, last = n - 1;
  gdouble *scatter = moments->scatter;

  moments->mean[last] += offset;
  for (gsize i = 0; i < last; i++) {
    moments->mean[last] += gains[i] * moments->mean[i];
    for (gsize j = 0; j < n; j++)
      scatter[last * n + j] += gains[i] * scatter[i * n + j];
  }
  for (gsize i = 0; i < last; i++) {
    scatter[last * n + last] += gains[i] * scatter[last * n + i];
    scatter[i * n + last] = scatter[last * n + i];
  }
}

gboolean
gst_clv_moments_are_finite (const GstClvMoments *moments)
{
  for (guint i = 0; i < moments->n; i++) {
    if (!isfinite (moments->mean[i]) || !isfinite (moments->scatter[i * moments->n + i]))
      return FALSE;
  }
  return TRUE;
}

static void
rotate_pairs (gdouble *a, gdouble *b, gsize count, gsize step, gdouble cosine, gdouble sine)
{
  for (gsize k = 0; k < count * step; k += step) {
    const gdouble first = a[k];

    a[k] = cosine * first - sine * b[k];
    b[k] = sine * first + cosine * b[k];
  }
}

/* One of Jacobi's rotations, which zeroes entry (p, q). FALSE if that is negligible already. */
static gboolean
rotate (gdouble *matrix, gdouble *vectors, gsize n, gsize p, gsize q)
{
  const gdouble pp = matrix[p * n + p], qq = matrix[q * n + q], pq = matrix[p * n + q];

  if (fabs (pq) <= DBL_EPSILON * sqrt (fabs (pp * qq)))
    return FALSE;

  const gdouble ratio = (qq - pp) / (2 * pq);
  const gdouble tangent = copysign (1, ratio) / (fabs (ratio) + sqrt (ratio * ratio + 1));
  const gdouble cosine = 1 / sqrt (tangent * tangent + 1), sine = tangent * cosine;

  rotate_pairs (matrix + p * n, matrix + q * n, n, 1, cosine, sine);
  rotate_pairs (matrix + p, matrix + q, n, n, cosine, sine);
  rotate_pairs (vectors + p * n, vectors + q * n, n, 1, cosine, sine);
  matrix[p * n + q] = matrix[q * n + p] = 0;
  return TRUE;
}

static void
diagonalize (gdouble *matrix, gdouble *vectors, guint n)
{
  gboolean rotated = TRUE;

  for (guint sweep = 0; rotated && sweep < MAX_SWEEPS; sweep++) {
    rotated = FALSE;
    for (guint p = 0; p < n; p++) {
      for (guint q = p + 1; q < n; q++)
        rotated |= rotate (matrix, vectors, n, p, q);
    }
  }
}

static void
copy_oriented (gdouble *to, const gdouble *vector, guint n)
{
  guint largest = 0;

  for (guint i = 1; i < n; i++) {
    if (fabs (vector[i]) > fabs (vector[largest]))
      largest = i;
  }
  for (guint i = 0; i < n; i++)
    to[i] = vector[largest] < 0 ? -vector[i] : vector[i];
}

void
gst_clv_eigen_decompose (const gdouble *matrix, guint n, gdouble *values, gdouble *vectors)
{
  g_autofree gdouble *diagonal = g_memdup2 (matrix, sizeof (gdouble) * n * n);
  g_autofree gdouble *unsorted = g_new0 (gdouble, (gsize) n * n);

  for (gsize i = 0; i < n; i++)
    unsorted[i * n + i] = 1;
  diagonalize (diagonal, unsorted, n);

  for (gsize i = 0; i < n; i++) {
    const gdouble value = diagonal[i * n + i];
    gsize rank = 0;

    for (gsize j = 0; j < n; j++)
      rank += diagonal[j * n + j] > value || (diagonal[j * n + j] == value && j < i);
    values[rank] = value;
    copy_oriented (vectors + rank * n, unsorted + i * n, n);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The few numbers that a covariance or a least-squares fit needs of any number of samples. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_VARIABLES 64

/* Free with g_free(). */
typedef struct {
  guint n; /* Of variables. */
  guint64 count;
  gdouble weight; /* The count, unless samples have weights. */
  gdouble *mean;
  gdouble *scatter; /* n × n: the sum of (x − mean)(x − mean)ᵀ. */
} GstClvMoments;

/* The moments of @n variables with no samples yet. */
GstClvMoments *gst_clv_moments_new (guint n);

/* Adds the samples of @from to @into and returns it. A NULL @into gives a copy. */
GstClvMoments *gst_clv_moments_merge (GstClvMoments *into, const GstClvMoments *from);

/* Changes the moments as if each sample's last variable had gained @offset, plus each other
 * variable times its entry in @gains. */
void gst_clv_moments_shear (GstClvMoments *moments, const gdouble *gains, gdouble offset);

gboolean gst_clv_moments_are_finite (const GstClvMoments *moments);

/* Gives the eigenvalues of the symmetric n × n @matrix in descending order, and the unit
 * eigenvectors, one a row. The largest component of each vector is positive. */
void gst_clv_eigen_decompose (const gdouble *matrix, guint n, gdouble *values, gdouble *vectors);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvMoments, g_free)

G_END_DECLS

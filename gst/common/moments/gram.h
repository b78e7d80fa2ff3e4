/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Weighted sums of the products of a few variables, which suffice for any regression on them. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_GRAM_SIZE 25

/* Starts as zeros but for @n. Only the upper triangle is kept. */
typedef struct {
  guint n;
  gdouble at[GST_CLV_GRAM_SIZE][GST_CLV_GRAM_SIZE];
} GstClvGram;

/* A set of variables, with a bit for each. */
#define GST_CLV_VARIABLES(first, count) (((1U << (count)) - 1) << (first))

/* A negative @weight takes away what was added. */
void gst_clv_gram_add_sample (GstClvGram *gram, const gdouble *sample, gdouble weight);
void gst_clv_gram_add (GstClvGram *gram, const GstClvGram *more, gdouble weight);

static inline gdouble
gst_clv_gram_get (const GstClvGram *gram, guint i, guint j)
{
  return gram->at[MIN (i, j)][MAX (i, j)];
}

/* Fits the other variables to @inputs by least squares. In the result, at[i][j] is the gain of
 * input i in the fit of j. If i is no input, at[i][j] is the sum of the products of the residuals
 * of i and j. An input that the earlier ones explain gets no gain. */
GstClvGram gst_clv_gram_regress (const GstClvGram *gram, guint32 inputs);

G_END_DECLS

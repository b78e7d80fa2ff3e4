/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Least squares from moments whose last variable is the grey, and whose others are inputs. */

#pragma once

#include "common/moments/moments.h"
#include "kernels/desaturate/estimator.h"

G_BEGIN_DECLS

typedef struct {
  gdouble gains[GST_CLV_MAX_INPUTS];
  gdouble offset;
  gdouble rms;
} GstClvFit;

/* The colours' variance in the directions in which it is least and greatest. */
typedef struct {
  gdouble least;
  gdouble most;
} GstClvColorVariance;

/* Fits the grey to the first @inputs variables. If several sets of gains fit equally well, the
 * smallest is chosen, so the gains are always finite. */
GstClvFit gst_clv_fit_least_squares (const GstClvMoments *moments, guint inputs, gboolean offset);

/* The three gains of least RMS, without an offset, among @divisions³ evenly spaced on [0, 1]³. */
GstClvFit gst_clv_fit_grid (const GstClvMoments *moments, guint divisions);

/* Of the first three variables, about their means or about zero. */
GstClvColorVariance gst_clv_fit_color_variance (const GstClvMoments *moments, gboolean centred);

/* The standard deviation of the grey. */
gdouble gst_clv_fit_gray_spread (const GstClvMoments *moments);

G_END_DECLS

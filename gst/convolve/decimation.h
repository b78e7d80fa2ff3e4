/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A wide Gaussian leaves no fine detail, so it need not be computed on every row.
 *
 * A quadratic B-spline decimates the picture to one line for each `factor` rows. The lines are
 * filtered along themselves with the exact taps, and across with a few fitted ones. The same spline
 * then interpolates the rows. The work for a pixel is about the same at any sigma. */

#pragma once

#include "taps.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_DECIMATION 48
#define GST_CLV_MIN_DECIMATED_RADIUS 4
#define GST_CLV_MAX_DECIMATED_RADIUS 32

typedef struct {
  gint factor;
  GstClvTaps taps; /* Across the lines. They sum to 1. */
  /* The most by which any picture's result differs from the exact one, as a share of its range. */
  gdouble error;
} GstClvDecimation;

/* Finds a large factor that stands in for the symmetric taps @exact within @max_error. Returns
 * FALSE if not even 2 does. */
gboolean gst_clv_decimation_design (
    GstClvDecimation *decimation, const GstClvTaps *exact, gdouble max_error);

G_END_DECLS

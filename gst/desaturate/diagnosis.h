/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What follows from a bias check: where the true shares of the weights lie, and which curve or
 * vignette the grey has. */

#pragma once

#include "bias-check.h"
#include "fit.h"

G_BEGIN_DECLS

/* The distortions that a fit allows for. A fit with fewer terms needs wider margins. */
typedef enum {
  GST_CLV_ALLOW_ANY,     /* Any curve and any vignette. */
  GST_CLV_ALLOW_CENTRED, /* Any curve and a centred vignette, if no other shows. */
  GST_CLV_ALLOW_BROAD, /* One bend and a centred vignette, for pictures of few colours or blocks. */
  GST_CLV_N_ALLOWANCES,
} GstClvAllowance;

/* Each true share lies within its margin of these. */
typedef struct {
  gdouble shares[3];
  gdouble margins[3];
} GstClvShareBounds;

/* The fits that assume one kind of light: that the colours were mixed as they are encoded, or in
 * linear light. */
typedef struct {
  GstClvShareBounds bounds[GST_CLV_N_ALLOWANCES]; /* All these bounds hold at once. */
  /* The residuals with any curve, and with any vignette too. */
  gdouble curved_rms;
  gdouble vignetted_rms;
} GstClvLight;

/* The grey is a curve of @fit's mix. */
typedef struct {
  GstClvFit fit;
  gdouble gamma;
  gboolean limited_range;
} GstClvCurveFit;

typedef enum {
  GST_CLV_TINT_NONE,
  GST_CLV_TINT_BY_GRAY, /* The copy's colour follows from its grey, as in sepia. */
  GST_CLV_TINT_COLORFUL,
} GstClvTint;

/* Starts as zeros. All residuals are scaled to the grey's spread, so that they compare. */
typedef struct {
  GstClvBiasCheck *bias_check; /* If NULL, the other fields mean nothing. */
  gboolean fit_offset;

  gdouble gray_spread;
  gdouble outliers;
  gdouble plain_rms[3]; /* For each GstClvLinearize. */
  GstClvLight lights[2];
  GstClvCurveFit power;
  GstClvCurveFit cie_lightness;
  GstClvTint tint;
} GstClvDiagnosis;

/* Does nothing if @diagnosis is already of @bias_check, which may be NULL. */
void gst_clv_diagnosis_update (
    GstClvDiagnosis *diagnosis, GstClvBiasCheck *bias_check, gboolean fit_offset);
void gst_clv_diagnosis_clear (GstClvDiagnosis *diagnosis);

/* The most by which any of @weights, as a share of their sum, can differ from the true one. */
gdouble gst_clv_light_bound_error (const GstClvLight *light, const gdouble weights[3]);

G_END_DECLS

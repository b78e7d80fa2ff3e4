/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From evidence to weights, a verdict on them and a sentence about them. */

#pragma once

#include "evidence.h"
#include "formula.h"

G_BEGIN_DECLS

/* Why the verdict is what it is. */
typedef enum {
  GST_CLV_FINDING_WEIGHTS,
  /* Undetermined. */
  GST_CLV_FINDING_FEW_SAMPLES,
  GST_CLV_FINDING_FEW_COLORS,
  GST_CLV_FINDING_NOISE,
  /* A poor fit. */
  GST_CLV_FINDING_OTHER_FORMULA,
  GST_CLV_FINDING_TONE_CURVE,
  GST_CLV_FINDING_BY_HUE,
  GST_CLV_FINDING_MISMATCH,
} GstClvFinding;

typedef struct {
  GstClvFinding finding;
  GstClvFit fit;
  GstClvLinearize linearize;
  guint64 samples;
  gdouble outliers;
  /* How far off the weights may be, in the direction that the colours show least. */
  gdouble uncertainty;

  GstClvFormula formula;
  gboolean limited_range;
  gboolean swapped; /* The weights are @formula's with red and blue exchanged. */
} GstClvEstimate;

GstClvEstimate gst_clv_estimate_least_squares (
    const GstClvEvidence *evidence, GstClvLinearize linearize, gboolean fit_offset);
GstClvEstimate gst_clv_estimate_grid (const GstClvEvidence *evidence, guint divisions);

const gchar *gst_clv_estimate_get_verdict (const GstClvEstimate *estimate);
gchar *gst_clv_estimate_summarize (const GstClvEstimate *estimate);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From statistics to weights, a verdict on them and a sentence about them. */

#pragma once

#include "diagnosis.h"
#include "formula.h"
#include "model-stats.h"
#include "registration.h"

G_BEGIN_DECLS

/* Why the verdict is what it is. */
typedef enum {
  GST_CLV_FINDING_WEIGHTS,
  /* Undetermined. */
  GST_CLV_FINDING_FEW_SAMPLES,
  GST_CLV_FINDING_FEW_COLORS,
  GST_CLV_FINDING_NOISE,
  GST_CLV_FINDING_COARSE_GRID,
  /* A poor fit. */
  GST_CLV_FINDING_OTHER_FORMULA,
  GST_CLV_FINDING_NOT_GRAY,
  GST_CLV_FINDING_GAMMA,
  GST_CLV_FINDING_TONE_CURVE,
  GST_CLV_FINDING_UNEVEN,
  GST_CLV_FINDING_BY_HUE,
  GST_CLV_FINDING_MISALIGNED,
  GST_CLV_FINDING_MISMATCH,
} GstClvFinding;

/* All that is known of the frames in the window. */
typedef struct {
  const GstClvModelStats *stats;
  const GstClvDiagnosis *diagnosis; /* Made from the bias check in @stats. */
  /* These are of the last frame. */
  GstClvAlignment alignment;
  gboolean scaler_is_known;
  gboolean copy_is_yuv;
  GstVideoColorMatrix assumed_matrix;
} GstClvObservations;

typedef struct {
  GstClvFinding finding;
  GstClvFit fit;
  GstClvLinearize linearize;
  gdouble gamma;
  guint64 samples;
  gdouble outliers;
  /* How far off noise may put the weights, in the direction that the colours show least. */
  gdouble uncertainty;
  /* The most that a weight's share can be off for any reason. */
  gdouble bound;

  GstClvFormula formula;
  gboolean limited_range;
  gboolean swapped; /* The weights are @formula's with red and blue exchanged. */
} GstClvEstimate;

GstClvEstimate gst_clv_estimate_least_squares (const GstClvObservations *observed,
    GstClvLinearize asked, gboolean fit_offset, gboolean fit_gamma);
GstClvEstimate gst_clv_estimate_grid (const GstClvObservations *observed, guint divisions);

const gchar *gst_clv_estimate_get_verdict (const GstClvEstimate *estimate);
const gchar *gst_clv_estimate_get_cause (const GstClvEstimate *estimate);
gchar *gst_clv_estimate_summarize (
    const GstClvEstimate *estimate, const GstClvObservations *observed);

G_END_DECLS

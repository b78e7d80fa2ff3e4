/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums that show whether the weights are biased by a tone curve, a vignette, a scaler's loss of
 * detail, or errors that whole regions share.
 *
 * The fits to these sums are inverse regressions: they explain a mix of the colours by functions of
 * the grey. Such a fit is linear in the mix's shares, whatever the curve is. */

#pragma once

#include "common/moments/gram.h"
#include "kernels/desaturate/estimator.h"

G_BEGIN_DECLS

#define GST_CLV_VIGNETTES 9
/* The picture is cut into so many regions along each side. */
#define GST_CLV_REGIONS_PER_SIDE 4
#define GST_CLV_REGIONS (GST_CLV_REGIONS_PER_SIDE * GST_CLV_REGIONS_PER_SIDE)

/* The variables of a block. Those of the grey are means over its pixels. */
typedef enum {
  GST_CLV_TERM_ONE,
  GST_CLV_TERM_GRAY,
  GST_CLV_TERM_LINEAR_GRAY,
  GST_CLV_TERM_CURVES,
  /* The grey times the squared distance from the centre comes first. */
  GST_CLV_TERM_VIGNETTES = GST_CLV_TERM_CURVES + GST_CLV_CURVES,
  /* How much of the original's detail an unknown scaler has averaged away, or else 0. */
  GST_CLV_TERM_DETAIL = GST_CLV_TERM_VIGNETTES + GST_CLV_VIGNETTES,
  GST_CLV_TERM_COLORS,
  GST_CLV_TERM_LINEAR_COLORS = GST_CLV_TERM_COLORS + 3,
  GST_CLV_N_TERMS = GST_CLV_TERM_LINEAR_COLORS + 3,
} GstClvTerm;

#define GST_CLV_ANY_CURVE GST_CLV_VARIABLES (0, GST_CLV_TERM_VIGNETTES)

typedef struct {
  const gfloat *planes;
  guint columns;
  guint rows;
  /* The centre of the first block and the distance between blocks, as shares of the picture's
   * sides. */
  gdouble origin[2];
  gdouble spacing[2];
  guint row_step; /* Each row of the table stands for this many rows of blocks. */
  gboolean reject_outliers;
  /* Of the copy's components. */
  gboolean is_yuv;
  gdouble full_scale;
} GstClvBiasCheckTable;

/* The variables of GstClvBiasCheck.tint: powers of the copy's grey from 0 on, then its two
 * chromas. */
#define GST_CLV_TINT_POWERS 7

/* Refcounted with g_rc_box_acquire(), and not changed once made. */
typedef struct {
  GstClvGram regions[GST_CLV_REGIONS]; /* Of the inliers. */
  GstClvGram tint;
  guint64 count;
  gdouble outlier_weight;
} GstClvBiasCheck;

GstClvBiasCheck *gst_clv_bias_check_new (const GstClvBiasCheckTable *table);

/* Takes @into, and returns the bias check of the frames of both. Either may be NULL. */
GstClvBiasCheck *gst_clv_bias_check_merge (GstClvBiasCheck *into, GstClvBiasCheck *from);

GstClvGram gst_clv_bias_check_sum_regions (const GstClvBiasCheck *bias_check);

/* Fills the terms from GST_CLV_TERM_CURVES on for one pixel's @gray, from 0 to 1. */
void gst_clv_bias_check_evaluate_curves (gdouble gray, gdouble curves[GST_CLV_CURVES]);

/* The mix, with shares that add up to 1, that some functions of the grey explain best. */
typedef struct {
  gdouble shares[3];
  gdouble rms;         /* The residual that the functions leave. */
  gdouble unexplained; /* The residual as a share of the mix's spread. */
  /* The most that a share moves for each unit of RMS in an error of the mix. */
  gdouble sensitivity;
} GstClvMix;

/* @regression is the regression of @blocks on the functions of the grey. @colors is the term of
 * red. */
GstClvMix gst_clv_mix_fit (
    const GstClvGram *blocks, const GstClvGram *regression, GstClvTerm colors);

G_END_DECLS

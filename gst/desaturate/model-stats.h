/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sufficient statistics of some frames for each model of the grey. They take the same room for
 * any number of frames. */

#pragma once

#include "bias-check.h"
#include "fit.h"

G_BEGIN_DECLS

typedef struct {
  GstClvMoments *inliers; /* Of the model's inputs and the grey. */
  /* The inliers' squared residuals from the fit to their own frame alone, summed. */
  gdouble frame_squares;
  /* The weighted sum of log2 of squared residuals, outliers too, and of those weights. */
  gdouble loss;
  gdouble loss_weight;
} GstClvInlierStats;

typedef struct {
  GstClvMoments *all; /* Of R, G, B first and the grey last, for every usable sample. */
  GstClvInlierStats models[GST_CLV_N_MODELS]; /* Without inliers for the grid method. */
  /* The coarsest step between colours, and the smallest block, of any frame. */
  gdouble color_step;
  guint block_size;
  GstClvBiasCheck *bias_check; /* Merged from the frames that were checked, or NULL. */
} GstClvModelStats;

guint gst_clv_model_count_inputs (GstClvModel model);

/* Forgets the inliers of each model that does not fit this one frame at all, as at a cut that the
 * two streams do not share. They then count as outliers. */
void gst_clv_model_stats_reject_mismatch (GstClvModelStats *frame);

/* The model that fits this one frame best, or GST_CLV_N_MODELS if none does at all. */
GstClvModel gst_clv_model_stats_find_best_model (const GstClvModelStats *frame);

/* A GstClvMergeFunc. */
gpointer gst_clv_model_stats_merge (gpointer into, gconstpointer from);
void gst_clv_model_stats_free (gpointer stats);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvModelStats, gst_clv_model_stats_free)

G_END_DECLS

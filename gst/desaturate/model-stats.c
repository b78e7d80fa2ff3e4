/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model-stats.h"

#define MISMATCH_LEVELS 4
#define MISMATCH_SHARE 0.2

guint
gst_clv_model_count_inputs (GstClvModel model)
{
  if (model == GST_CLV_MODEL_LIGHTNESS || model == GST_CLV_MODEL_VALUE)
    return 1;
  return model >= GST_CLV_MODEL_TONE_CURVE ? GST_CLV_MAX_INPUTS : 3;
}

void
gst_clv_model_stats_reject_mismatch (GstClvModelStats *frame)
{
  for (GstClvModel m = 0; m < GST_CLV_N_MODELS; m++) {
    GstClvInlierStats *model = &frame->models[m];
    const gdouble limit = MAX (
        MISMATCH_LEVELS * GST_CLV_LEVEL, MISMATCH_SHARE * gst_clv_fit_gray_spread (model->inliers));

    if (model->frame_squares > model->inliers->weight * limit * limit) {
      g_free (model->inliers);
      model->inliers = gst_clv_moments_new (GST_CLV_MAX_INPUTS + 1);
      model->frame_squares = 0;
    }
  }
}

GstClvModel
gst_clv_model_stats_find_best_model (const GstClvModelStats *frame)
{
  GstClvModel best = GST_CLV_N_MODELS;

  for (GstClvModel m = 0; m < GST_CLV_N_MODELS; m++) {
    if (frame->models[m].inliers->weight > 0 &&
        (best == GST_CLV_N_MODELS || frame->models[m].loss < frame->models[best].loss))
      best = m;
  }
  return best;
}

gpointer
gst_clv_model_stats_merge (gpointer into, gconstpointer from)
{
  GstClvModelStats *total = into ? into : g_new0 (GstClvModelStats, 1);
  const GstClvModelStats *more = from;

  total->all = gst_clv_moments_merge (total->all, more->all);
  total->bias_check = gst_clv_bias_check_merge (total->bias_check, more->bias_check);
  total->color_step = MAX (total->color_step, more->color_step);
  total->block_size = into ? MIN (total->block_size, more->block_size) : more->block_size;
  for (GstClvModel m = 0; m < GST_CLV_N_MODELS && more->models[m].inliers; m++) {
    GstClvInlierStats *model = &total->models[m];

    model->inliers = gst_clv_moments_merge (model->inliers, more->models[m].inliers);
    model->frame_squares += more->models[m].frame_squares;
    model->loss += more->models[m].loss;
    model->loss_weight += more->models[m].loss_weight;
  }
  return total;
}

void
gst_clv_model_stats_free (gpointer stats)
{
  GstClvModelStats *self = stats;

  g_free (self->all);
  g_clear_pointer (&self->bias_check, g_rc_box_release);
  for (GstClvModel m = 0; m < GST_CLV_N_MODELS; m++)
    g_free (self->models[m].inliers);
  g_free (self);
}

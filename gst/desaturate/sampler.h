/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gathers one frame's statistics on the device, with one wait, and its bias check with another. */

#pragma once

#include "common/moments/reducer.h"
#include "model-stats.h"
#include "picture-pair.h"

G_BEGIN_DECLS

typedef struct {
  guint block_size; /* 0 chooses. */
  gboolean exclude_clipped;
  gboolean reject_outliers;
} GstClvBlockSampling;

/* Starts as zeros. */
typedef struct {
  GstClvKernel *block_means;
  GstClvKernel *fits[2];
  GstClvKernel *sum_bias_terms;
  GstClvBlock *means;
  GstClvBlock *results;
  GstClvBlock *table;
  GstClvReducer reducer;
} GstClvSampler;

/* The pair is aligned. */
GstClvModelStats *gst_clv_sampler_sample_blocks (GstClvSampler *sampler, GstClvEngine *engine,
    const GstClvPicturePair *pair, const GstClvBlockSampling *sampling, GError **error);

/* The plain moments of all pixels, with no models. */
GstClvModelStats *gst_clv_sampler_sample_pixels (
    GstClvSampler *sampler, GstClvEngine *engine, const GstClvPicturePair *pair, GError **error);

/* Checks about @most_blocks of the last sampled blocks for bias. @pair must be the pair that was
 * sampled. The gate of @model marks the outliers. If only some rows of blocks are checked, @turn
 * chooses which. */
GstClvBiasCheck *gst_clv_sampler_check_bias (GstClvSampler *sampler, GstClvEngine *engine,
    const GstClvPicturePair *pair, const GstClvBlockSampling *sampling, GstClvModel model,
    guint most_blocks, guint turn, GError **error);

void gst_clv_sampler_clear (GstClvSampler *sampler);

G_END_DECLS

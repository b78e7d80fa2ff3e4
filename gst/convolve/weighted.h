/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a pass whose weights are not samples of the frame: a mask, or the alpha of several pixels.
 *
 * Each channel times the weights becomes a plane of floats, as do the weights. An unweighted runner
 * filters both planes, and their quotient is the result. */

#pragma once

#include "common/mask/mask.h"
#include "runner.h"

G_BEGIN_DECLS

typedef struct _GstClvWeightedRunner GstClvWeightedRunner;

/* @scratch must outlive the runner. */
GstClvWeightedRunner *gst_clv_weighted_runner_new (GstClvEngine *engine, GstClvScratch *scratch);
void gst_clv_weighted_runner_free (GstClvWeightedRunner *runner);

/* Keeps @pass until the next call. */
gboolean gst_clv_weighted_runner_prepare (GstClvWeightedRunner *runner, const GstClvPass *pass,
    GstClvBorder border, const GstClvLayout *layout, GError **error);

/* Filters the whole picture. Only a pass that isolates reads @mask. */
gboolean gst_clv_weighted_runner_run (GstClvWeightedRunner *runner, const GstClvFrame *in,
    const GstClvFrame *out, GstClvMask *mask, GError **error);

G_END_DECLS

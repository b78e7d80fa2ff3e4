/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs the kernels of kernels/track/matches.cl, and waits for their sums. */

#pragma once

#include "kernels/track/matches.h"
#include "pyramid.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_SUM_EQUATIONS, /* Gives N_PRODUCTS sums. */
  GST_CLV_SUM_EVIDENCE,  /* Gives N_EVIDENCE sums. */
  GST_CLV_DOUBT_MOVED_CELLS,
  GST_CLV_N_MATCH_JOBS,
} GstClvMatchJob;

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  GstClvKernel *kernels[GST_CLV_N_MATCH_JOBS];
  guint items;
  GstClvBlock *partials;
} GstClvMatcher;

gboolean gst_clv_matcher_prepare (GstClvMatcher *matcher, GstClvEngine *engine, GError **error);

/* Waits for the @sums of a job that has any. For GST_CLV_DOUBT_MOVED_CELLS, @sums is NULL and
 * nothing waits. */
gboolean gst_clv_matcher_run (GstClvMatcher *matcher, GstClvMatchJob job,
    const GstClvPyramid *frame, const GstClvPyramid *key, guint level,
    const GstClvMatching *matching, gdouble *sums, GError **error);

void gst_clv_matcher_clear (GstClvMatcher *matcher);

G_END_DECLS

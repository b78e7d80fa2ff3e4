/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The host's side of kernels/common/moments/runs.cl: shares out the samples among work-groups, and
 * combines the groups' partial sums into moments. */

#pragma once

#include "clvision/program/launch.h"
#include "kernels/common/moments/runs.h"
#include "moments.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_PARTIAL_FLOAT,
  GST_CLV_PARTIAL_INTEGER,
  GST_CLV_PARTIAL_SPLIT_INTEGER, /* The sums of the terms' low 32 bits, then of their high ones. */
} GstClvPartialKind;

/* The form of one reduction kernel. */
typedef struct {
  GstClvPartialKind kind;
  guint variables;
  /* The most samples in a run. 0 chooses the longest run that kernels/common/moments/moments.cl can
   * sum in registers. */
  guint run;
  guint items; /* In a group; known once the kernels are built. */
} GstClvReduction;

/* Appends the run's length to @options and, for sums in registers, VARIABLES. Then ensures the
 * @count kernels that @names lists, with up to @gpu_items in a group, and completes @reduction. */
gboolean gst_clv_reduction_build (GstClvReduction *reduction, GstClvKernel **kernels,
    const gchar *const *names, guint count, GstClvEngine *engine, const gchar *source,
    GString *options, guint gpu_items, GError **error);

/* Shares out @width × @height samples, at least one, and returns how many groups take them. */
gsize gst_clv_reduction_share (const GstClvReduction *reduction, GstClvEngine *engine, gint width,
    gint height, GstClvRuns *runs);

/* The most groups that _share() gives for up to @samples, at any width. */
gsize gst_clv_reduction_room (
    const GstClvReduction *reduction, GstClvEngine *engine, gsize samples);

/* The bytes that one group hands back. */
gsize gst_clv_reduction_partial_size (const GstClvReduction *reduction);

GstClvMoments *gst_clv_reduction_collect (
    const GstClvReduction *reduction, gconstpointer partials, gsize groups);

G_END_DECLS

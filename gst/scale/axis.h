/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Taps as the kernels read them, in a table of 32-bit words. */

#pragma once

#include "kernels/scale/job.h"
#include "taps.h"

G_BEGIN_DECLS

/* An axis on which @phases outputs lie beside @stride inputs. Tap k of the output i is the input
 * i × @stride / @phases, rounded down, + @offset + k. */
typedef struct {
  gint stride;
  gint phases;
  gint offset;
  gint n_taps;
  guint used[2]; /* For each phase, the taps that any output gives a weight, as bits. */
} GstClvRegularAxis;

/* Returns the index of @count new words, which are 0 and aligned for any vector. */
cl_int gst_clv_scale_table_grow (GArray *table, gsize count);

/* How a kernel takes an axis: in groups of @together outputs, whose taps are a multiple of @batch.
 * The taps that this adds have a weight of 0. */
typedef struct {
  gint together;
  gint batch;
} GstClvGrouping;

/* The most taps that a group of @together outputs has. */
gint gst_clv_scale_axis_count_taps (const GstClvScaleTaps *taps, gint together);

/* The inputs of the groups that hold @count outputs from @first on. */
GstClvRange gst_clv_scale_axis_find_span (
    const GstClvScaleTaps *taps, GstClvGrouping grouping, gint first, gint count);

/* Appends @taps. The axis has no spans yet. */
GstClvScaleAxis gst_clv_scale_axis_add (
    GArray *table, const GstClvScaleTaps *taps, GstClvGrouping grouping);

/* Fails unless the whole axis keeps its count of samples, doubles it or halves it. */
gboolean gst_clv_regular_axis_init (GstClvRegularAxis *axis, const GstClvScaleTaps *taps);

/* Appends @taps for runs of @lanes outputs, in vectors of @run floats. Narrows the range of runs in
 * @interior to those that have the middle one's weights. */
GstClvScaleAxis gst_clv_regular_axis_add (GArray *table, const GstClvScaleTaps *taps,
    const GstClvRegularAxis *axis, gint run, gint lanes, cl_int interior[2]);

G_END_DECLS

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

/* The inputs of at most @count outputs from @first on. */
GstClvRange gst_clv_scale_axis_find_span (const GstClvScaleTaps *taps, gint first, gint count);

/* Appends @taps in groups of @together outputs, each with room for a multiple of @batch taps. */
GstClvScaleAxis gst_clv_scale_axis_add (
    GArray *table, const GstClvScaleTaps *taps, gint together, gint batch);

/* Fails unless the whole axis keeps its count of samples, doubles it or halves it. */
gboolean gst_clv_regular_axis_init (GstClvRegularAxis *axis, const GstClvScaleTaps *taps);

/* Appends @taps for runs of @lanes outputs, in vectors of @run floats, and describes them in @link.
 */
void gst_clv_regular_axis_add (GArray *table, const GstClvScaleTaps *taps,
    const GstClvRegularAxis *axis, gint run, gint lanes, GstClvScaleLink *link);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each sample's running statistic, with the totals and the window's frames on the device. */

#pragma once

#include "clvision/memory/frame.h"

G_BEGIN_DECLS

typedef struct _GstClvAccumulator GstClvAccumulator;

typedef enum {
  GST_CLV_STATISTIC_SUM,
  GST_CLV_STATISTIC_MEAN,
  GST_CLV_STATISTIC_VARIANCE,
  GST_CLV_STATISTIC_STDDEV,
} GstClvStatistic;

/* Means have the frames' own layout. The others are arrays, with R, G, B for colours: U32 for sums
 * of integers, and otherwise F32. */
GstClvAccumulator *gst_clv_accumulator_new (
    GstClvEngine *engine, const GstClvLayout *layout, GstClvStatistic statistic);
void gst_clv_accumulator_free (GstClvAccumulator *self);

/* Call this before the first frame. A @window of 0 counts all frames. After a change, the old
 * window's frames still count as far as they fit in the new window. If the old window was 0, no
 * earlier frame counts. After an error, free @self. */
gboolean gst_clv_accumulator_configure (
    GstClvAccumulator *self, guint window, gboolean ignores_zero, GError **error);

void gst_clv_accumulator_restart (GstClvAccumulator *self);

gboolean gst_clv_accumulator_add (
    GstClvAccumulator *self, const GstClvFrame *in, GstClvFrame *out, GError **error);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses the frames that are aligned and checked for bias. Those steps cost several times as much
 * as a frame's statistics, and a stream's later frames seldom add information. */

#pragma once

#include "model-stats.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  guint n_checks;
  /*< private >*/
  guint frames_since;
  gdouble rms;           /* Of the last checked frame. */
  GstClvMoments *colors; /* Of all checked frames. */
} GstClvSchedule;

/* Whether to check @frame. A frame is due if it has new colours, if its residual has changed, or if
 * the last @window frames would otherwise have no bias check. Until the weights are determined,
 * other frames are due too, at growing intervals. */
gboolean gst_clv_schedule_is_due (
    GstClvSchedule *schedule, const GstClvModelStats *frame, guint window, gboolean is_determined);

void gst_clv_schedule_note_bias_check (GstClvSchedule *schedule, const GstClvModelStats *frame);
void gst_clv_schedule_clear (GstClvSchedule *schedule);

G_END_DECLS

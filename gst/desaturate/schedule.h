/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames are aligned and checked for bias. That costs several times what a frame's statistics
 * do, and a stream's later frames seldom tell more. */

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

/* Whether @frame has new colours or fits otherwise than before, or a @window of so many frames
 * would be left without a bias check. Until the weights are determined, ever fewer other frames are
 * due too. */
gboolean gst_clv_schedule_is_due (
    GstClvSchedule *schedule, const GstClvModelStats *frame, guint window, gboolean is_determined);

void gst_clv_schedule_note_bias_check (GstClvSchedule *schedule, const GstClvModelStats *frame);
void gst_clv_schedule_clear (GstClvSchedule *schedule);

G_END_DECLS

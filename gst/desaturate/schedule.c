/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schedule.h"

#include <math.h>

/* A frame brings new colours if it multiplies measure_information() by more than this. In a stream
 * of identical frames, the first four frames do. */
#define NEW_COLORS_FACTOR 2.0
#define OTHER_FIT_FACTOR 2.0
#define LEAST_RMS (0.25 * GST_CLV_LEVEL)

/* The determinant of the colours' scatter. The larger it is, the better the colours determine the
 * weights. */
static gdouble
measure_information (const GstClvMoments *moments)
{
  gdouble s[3][3];

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      s[i][j] = moments->scatter[i * moments->n + j];
    s[i][i] += moments->weight * LEAST_RMS * LEAST_RMS;
  }
  return s[0][0] * (s[1][1] * s[2][2] - s[1][2] * s[1][2]) -
      s[0][1] * (s[0][1] * s[2][2] - 2 * s[1][2] * s[0][2]) - s[0][2] * s[0][2] * s[1][1];
}

static gdouble
measure_rms (const GstClvModelStats *frame)
{
  return fmax (gst_clv_fit_least_squares (frame->all, 3, TRUE).rms, LEAST_RMS);
}

gboolean
gst_clv_schedule_is_due (
    GstClvSchedule *schedule, const GstClvModelStats *frame, guint window, gboolean is_determined)
{
  schedule->frames_since++;
  if (!schedule->colors || (window > 0 && schedule->frames_since >= window) ||
      (!is_determined && schedule->frames_since > schedule->n_checks / 4))
    return TRUE;

  g_autoptr (GstClvMoments) with_it =
      gst_clv_moments_merge (gst_clv_moments_merge (NULL, schedule->colors), frame->all);
  return measure_information (with_it) >
      NEW_COLORS_FACTOR * measure_information (schedule->colors) ||
      fabs (log (measure_rms (frame) / schedule->rms)) > log (OTHER_FIT_FACTOR);
}

void
gst_clv_schedule_note_bias_check (GstClvSchedule *schedule, const GstClvModelStats *frame)
{
  schedule->n_checks++;
  schedule->frames_since = 0;
  schedule->rms = measure_rms (frame);
  schedule->colors = gst_clv_moments_merge (schedule->colors, frame->all);
}

void
gst_clv_schedule_clear (GstClvSchedule *schedule)
{
  g_free (schedule->colors);
  *schedule = (GstClvSchedule){ 0 };
}

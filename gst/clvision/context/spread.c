/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "spread.h"

/* The pause takes about 60 microseconds, and wins back one core's share of a wait. */
#define LEAST_SHARE 200

void
gst_clv_spread_note_wait (GstClvContext *context, gint64 microseconds)
{
  const GstClvDeviceInfo *info = &context->info;

  if (info->wakes_all_threads && microseconds / info->compute_units >= LEAST_SHARE)
    g_atomic_int_set (&context->has_waited_long, TRUE);
}

/* A yield would be quicker on an idle machine, but gives up a whole time slice on a busy one. */
static void CL_CALLBACK
pause_briefly (cl_event launch, cl_int status, gpointer unused)
{
  g_usleep (1);
}

void
gst_clv_spread_launch (GstClvContext *context, cl_event launch)
{
  /* Only speed depends on this call, so its failure is no fault. */
  if (g_atomic_int_compare_and_exchange (&context->has_waited_long, TRUE, FALSE))
    clSetEventCallback (launch, CL_RUNNING, pause_briefly, NULL);
}

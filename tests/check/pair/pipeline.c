/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pipeline.h"

#include "clvision/filter/companion.h"

void
pipeline_free (Pipeline *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

Pipeline *
pipeline_start (const gchar *description, GstState state)
{
  Pipeline *pipeline = gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);

  fail_unless (pipeline != NULL, "%s", description);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  rig_pose_as_reader (pad);
  gst_element_set_state (pipeline, state);
  return gst_object_ref_sink (pipeline);
}

GstSample *
pipeline_pull (Pipeline *pipeline)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  GstSample *sample = NULL;
  gboolean ended = FALSE;

  g_signal_emit_by_name (sink, "try-pull-sample", PATIENCE, &sample);
  g_object_get (sink, "eos", &ended, NULL);
  fail_unless (sample || ended, "the pipeline hangs");
  return sample;
}

guint32
pipeline_seek (Pipeline *pipeline, gdouble rate, GstSeekFlags flags, gint start_ms, gint stop_ms)
{
  GstEvent *seek = gst_event_new_seek (rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
      start_ms * GST_MSECOND, GST_SEEK_TYPE_SET, stop_ms < 0 ? -1 : stop_ms * GST_MSECOND);
  const guint32 seqnum = gst_event_get_seqnum (seek);

  return gst_element_send_event (pipeline, seek) ? seqnum : 0;
}

void
pipeline_expect_segment_done (Pipeline *pipeline, guint32 seqnum)
{
  for (gboolean is_done = FALSE; !is_done;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_SEGMENT_DONE | GST_MESSAGE_ERROR);

    fail_unless (
        message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_SEGMENT_DONE, "no SEGMENT_DONE");
    is_done = gst_util_seqnum_compare (gst_message_get_seqnum (message), seqnum) >= 0;
  }
}

GstSample *
companion_of (GstSample *sample)
{
  fail_unless (sample != NULL, "the stream ended early");
  return gst_clv_companion_peek (gst_sample_get_buffer (sample));
}

GstClockTime
companion_time (GstSample *sample)
{
  return GST_BUFFER_PTS (gst_sample_get_buffer (companion_of (sample)));
}

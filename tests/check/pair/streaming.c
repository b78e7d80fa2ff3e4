/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Ends, flushes, plain seeks, restarts, live sources and starved pads. */

#include "pipeline.h"

#define VIDEO(properties, rate) "videotestsrc " properties " ! " RIG_CAPS ",framerate=" rate
#define APPSRC "appsrc name=still format=time ! " RIG_CAPS ",framerate=0/1"

GST_START_TEST (test_either_end_ends_the_stream_while_the_other_pad_is_silent)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.sink, "@25 0");
  rig_feed (rig.companion, "@25 0");
  rig_feed (__i__ ? rig.sink : rig.companion, "eos");
  g_autofree gchar *pairs = rig_collect (&rig);
  assert_equals_string (pairs, "0:0");
}
GST_END_TEST

GST_START_TEST (test_the_stream_ends_once)
{
  g_auto (Rig) rig = rig_new ("");
  GstPad *srcpad = rig.pair->srcpads->data;

  rig_feed (rig.sink, "@25 0 eos");
  rig_feed (rig.companion, "@25 0 eos");
  g_free (rig_collect (&rig));
  while (gst_pad_get_task_state (srcpad) == GST_TASK_STARTED &&
      gst_harness_events_in_queue (rig.sink) == 0)
    g_usleep (1000);
  assert_equals_int (gst_harness_events_in_queue (rig.sink), 0);
}
GST_END_TEST

GST_START_TEST (test_no_pair_at_all_is_explained)
{
  static const struct {
    const gchar *properties;
    const gchar *companion;
    GstMessageType type;
    const gchar *text;
  } cases[] = {
    { "", "@25 900 eos", GST_MESSAGE_WARNING, "Raise tolerance" },
    { "", "eos", GST_MESSAGE_WARNING, "companion pad ended without a frame" },
    { "match=latest", "eos", GST_MESSAGE_ERROR, "companion pad ended without a frame" },
  };
  g_auto (Rig) rig = rig_new (cases[__i__].properties);

  rig_feed (rig.sink, "@25 0 40 eos");
  rig_feed (rig.companion, cases[__i__].companion);
  expect_message (rig.sink->element, cases[__i__].type, cases[__i__].text);
  g_autofree gchar *pairs = rig_collect (&rig);
  assert_equals_string (pairs, "");
}
GST_END_TEST

static void
flush_both (Rig *rig)
{
  GstEvent *events[] = { gst_event_new_flush_start (), gst_event_new_flush_stop (TRUE) };

  for (guint i = 0; i < G_N_ELEMENTS (events); i++) {
    gst_harness_push_event (rig->sink, gst_event_ref (events[i]));
    gst_harness_push_event (rig->companion, events[i]);
  }
}

/* A serialized query returns when all that was sent before it has left the pad's queue. */
static void
wait_until_taken (GstHarness *input)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  gst_pad_peer_query (input->srcpad, query);
}

GST_START_TEST (test_a_flush_drops_the_held_frame_but_not_later_caps)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.companion, "@0 100");
  rig_feed (rig.sink, "@0 0 @0x8");
  wait_until_taken (rig.sink);
  flush_both (&rig);
  rig_feed (rig.sink, "seg0 500 eos");
  rig_feed (rig.companion, "seg0 0 eos");

  g_autofree gchar *pairs = rig_collect (&rig);
  g_autoptr (GstCaps) sent = gst_pad_get_current_caps (rig.sink->srcpad);
  g_autoptr (GstCaps) received = gst_pad_get_current_caps (rig.sink->sinkpad);
  assert_equals_string (pairs, "1:1");
  fail_unless (gst_caps_is_equal (sent, received));
}
GST_END_TEST

GST_START_TEST (test_a_flush_after_eos_starts_again)
{
  g_auto (Rig) rig = rig_new ("match=latest");

  rig_feed (rig.sink, "@25 0 eos");
  rig_feed (rig.companion, "@25 0");
  g_free (rig_collect (&rig));
  flush_both (&rig);
  rig_feed (rig.sink, "seg0 0 eos");
  rig_feed (rig.companion, "seg0 70 eos");
  g_autofree gchar *pairs = rig_collect (&rig);
  assert_equals_string (pairs, "1:1");
}
GST_END_TEST

GST_START_TEST (test_qos_goes_to_the_sink_unless_order_matters)
{
  g_auto (Rig) rig = rig_new (__i__ ? "match=order" : "");
  const guint sink_before = gst_harness_upstream_events_received (rig.sink);
  const guint companion_before = gst_harness_upstream_events_received (rig.companion);

  gst_harness_push_upstream_event (rig.sink, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 0, 0));
  assert_equals_int (gst_harness_upstream_events_received (rig.sink) - sink_before, !__i__);
  assert_equals_int (gst_harness_upstream_events_received (rig.companion), companion_before);
}
GST_END_TEST

static void
push_still (Pipeline *pipeline, gboolean ends)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "still");
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, 4, NULL);
  g_autoptr (GstElement) pair = gst_bin_get_by_name (GST_BIN (pipeline), "p");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pair, "companion");
  GstFlowReturn flow;

  GST_BUFFER_PTS (buffer) = 0;
  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  if (ends)
    g_signal_emit_by_name (source, "end-of-stream", &flow);
  while (ends && !GST_PAD_IS_EOS (pad))
    g_usleep (G_TIME_SPAN_MILLISECOND);
}

static void
expect_times (Pipeline *pipeline, guint frame_ms, guint companion_ms, guint running_ms)
{
  g_autoptr (GstSample) sample = pipeline_pull (pipeline);

  assert_equals_uint64 (companion_time (sample), companion_ms * GST_MSECOND);
  const GstClockTime time = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
  assert_equals_uint64 (time, frame_ms * GST_MSECOND);
  assert_equals_uint64 (
      gst_segment_to_running_time (gst_sample_get_segment (sample), GST_FORMAT_TIME, time),
      running_ms * GST_MSECOND);
}

static gboolean
seek (Pipeline *pipeline, gdouble rate, guint start_ms, guint stop_ms)
{
  return pipeline_seek (pipeline, rate, GST_SEEK_FLAG_FLUSH, (gint) start_ms, (gint) stop_ms) != 0;
}

GST_START_TEST (test_seeks_move_both_streams)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_start (PAIR ("", VIDEO ("", "25/1"), VIDEO ("", "50/1")), GST_STATE_PLAYING);

  expect_times (pipeline, 0, 0, 0);
  for (guint i = 0; i < 30; i++) {
    const guint ms = i * 7 % 11 * 400;
    const guint rate = 1 + i % 2;

    fail_unless (seek (pipeline, rate, ms, ms + 200));
    for (guint frame = 0; frame < (i % 3 ? 2 : 5); frame++)
      expect_times (pipeline, ms + frame * 40, ms + frame * 40, frame * 40 / rate);
    fail_if (i % 3 == 0 && pipeline_pull (pipeline), "a frame past the seek's end");
  }
}
GST_END_TEST

GST_START_TEST (test_a_still_outlasts_seeks)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_start (PAIR ("match=latest", VIDEO ("", "25/1"), APPSRC), GST_STATE_PLAYING);

  push_still (pipeline, TRUE);
  expect_times (pipeline, 0, 0, 0);
  for (guint ms = 4000; ms > 0; ms -= 1000) {
    fail_unless (seek (pipeline, 1, ms, 9000));
    expect_times (pipeline, ms, 0, 0);
    expect_times (pipeline, ms + 40, 0, 40);
  }
}
GST_END_TEST

GST_START_TEST (test_a_refused_seek_changes_nothing)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_start (PAIR ("match=order", VIDEO ("", "25/1"), APPSRC), GST_STATE_PLAYING);

  push_still (pipeline, FALSE);
  expect_times (pipeline, 0, 0, 0);
  fail_if (seek (pipeline, 1, 1000, 2000));
  push_still (pipeline, FALSE);
  expect_times (pipeline, 40, 0, 40);
}
GST_END_TEST

GST_START_TEST (test_duration_is_the_sinks)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_start (PAIR ("", VIDEO ("num-buffers=50", "25/1"), VIDEO ("num-buffers=75", "25/1")),
          GST_STATE_PLAYING);
  gint64 duration = 0;

  expect_times (pipeline, 0, 0, 0);
  fail_unless (gst_element_query_duration (pipeline, GST_FORMAT_TIME, &duration));
  assert_equals_int64 (duration, 2 * GST_SECOND);
}
GST_END_TEST

GST_START_TEST (test_restarts)
{
  g_autoptr (Pipeline) pipeline = pipeline_start (
      PAIR ("", VIDEO ("num-buffers=2", "25/1"), VIDEO ("", "50/1")), GST_STATE_PLAYING);

  for (guint i = 0; i < 100; i++) {
    expect_times (pipeline, 0, 0, 0);
    if (i % 2) {
      expect_times (pipeline, 40, 40, 40);
      fail_unless (pipeline_pull (pipeline) == NULL);
    }
    gst_element_set_state (pipeline, GST_STATE_NULL);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
  }
}
GST_END_TEST

GST_START_TEST (test_live_sources_pair)
{
  g_autoptr (Pipeline) pipeline =
      pipeline_start (PAIR ("", VIDEO ("is-live=true", "50/1"), VIDEO ("is-live=true", "100/1")),
          GST_STATE_PLAYING);

  for (guint i = 0; i < 10; i++) {
    g_autoptr (GstSample) sample = pipeline_pull (pipeline);
    const GstClockTime companion = companion_time (sample);
    const GstClockTimeDiff apart =
        GST_CLOCK_DIFF (companion, GST_BUFFER_PTS (gst_sample_get_buffer (sample)));
    fail_unless (ABS (apart) <= 5 * GST_MSECOND);
  }
}
GST_END_TEST

GST_START_TEST (test_live_frames_do_not_wait_for_a_newer_companion)
{
  g_autoptr (Pipeline) pipeline = pipeline_start (
      PAIR ("match=latest", VIDEO ("is-live=true", "100/1"), APPSRC), GST_STATE_PLAYING);

  push_still (pipeline, FALSE);
  for (guint i = 0; i < 10; i++) {
    g_autoptr (GstSample) sample = pipeline_pull (pipeline);
    assert_equals_uint64 (companion_time (sample), 0);
  }
}
GST_END_TEST

GST_START_TEST (test_a_companion_that_nothing_reads_is_reported_once)
{
  g_auto (Rig) rig = rig_new ("");

  if (__i__)
    rig_pose_as_reader (rig.sink->sinkpad);
  rig_feed (rig.sink, "@25 0 40 eos");
  rig_feed (rig.companion, "@25 0 40 eos");
  g_free (rig_collect (&rig));
  if (!__i__)
    expect_message (rig.sink->element, GST_MESSAGE_WARNING, "No element downstream reads");
  fail_if (pop_message_text (rig.sink->element, GST_MESSAGE_WARNING, 0) != NULL);
}
GST_END_TEST

/* The companion's end makes the aggregator drop whatever is queued on the sink pad. */
GST_START_TEST (test_caps_that_came_at_the_end_outlast_a_flush)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.sink, "@25 0");
  rig_feed (rig.companion, "@25 0");
  rig_expect_pair (&rig, "0:0");
  rig_feed (rig.sink, __i__ ? "40 @25x8" : "");
  while (__i__ && rig_get_width (rig.pair, "sink") != 8)
    g_usleep (G_TIME_SPAN_MILLISECOND);
  rig_feed (rig.companion, "eos");
  g_free (rig_collect (&rig));
  rig_feed (rig.sink, __i__ ? "" : "@25x8");
  while (rig_get_width (rig.pair, "sink") != 8)
    g_usleep (G_TIME_SPAN_MILLISECOND);

  flush_both (&rig);
  rig_feed (rig.sink, "seg0 0 eos");
  rig_feed (rig.companion, "seg0 0 eos");
  g_free (rig_collect (&rig));
  assert_equals_int (rig_count (&rig, "paired"), 2);
  assert_equals_int (rig_get_width (rig.pair, "src"), 8);
}
GST_END_TEST

/* All at once, since each takes five seconds. */
GST_START_TEST (test_a_starved_pad_is_named_once)
{
  g_autoptr (Pipeline) paused_live = pipeline_start (
      PAIR ("", VIDEO ("is-live=true", "25/1"), VIDEO ("", "25/1")), GST_STATE_PAUSED);
  g_autoptr (Pipeline) prerolled =
      pipeline_start (PAIR ("", VIDEO ("", "25/1"), VIDEO ("", "25/1")), GST_STATE_PAUSED);
  g_autoptr (Pipeline) no_sink =
      pipeline_start (PAIR ("", APPSRC, VIDEO ("", "25/1")), GST_STATE_PLAYING);
  g_autoptr (Pipeline) no_companion =
      pipeline_start (PAIR ("", VIDEO ("", "25/1"), APPSRC), GST_STATE_PLAYING);
  g_autoptr (Pipeline) unlinked =
      pipeline_start (VIDEO ("", "25/1") " ! clpair ! fakesink name=out", GST_STATE_PLAYING);

  expect_message (no_sink, GST_MESSAGE_WARNING, "The sink pad has had no frame for 5 s");
  expect_message (no_companion, GST_MESSAGE_WARNING, "The companion pad has had no frame");
  expect_message (unlinked, GST_MESSAGE_WARNING, "nothing is linked to it. Each branch");
  fail_if (pop_message_text (no_sink, GST_MESSAGE_WARNING, 200 * GST_MSECOND) != NULL);
  fail_if (pop_message_text (paused_live, GST_MESSAGE_WARNING, 0) != NULL);
  fail_if (pop_message_text (prerolled, GST_MESSAGE_WARNING, 0) != NULL);

  push_still (no_companion, FALSE);
  expect_times (no_companion, 0, 0, 0);
}
GST_END_TEST

void
add_streaming_tests (TCase *test_case)
{
  tcase_add_loop_test (
      test_case, test_either_end_ends_the_stream_while_the_other_pad_is_silent, 0, 2);
  tcase_add_test (test_case, test_the_stream_ends_once);
  tcase_add_loop_test (test_case, test_no_pair_at_all_is_explained, 0, 3);
  tcase_add_test (test_case, test_a_flush_drops_the_held_frame_but_not_later_caps);
  tcase_add_test (test_case, test_a_flush_after_eos_starts_again);
  tcase_add_loop_test (test_case, test_qos_goes_to_the_sink_unless_order_matters, 0, 2);
  tcase_add_test (test_case, test_seeks_move_both_streams);
  tcase_add_test (test_case, test_a_still_outlasts_seeks);
  tcase_add_test (test_case, test_a_refused_seek_changes_nothing);
  tcase_add_test (test_case, test_duration_is_the_sinks);
  tcase_add_test (test_case, test_restarts);
  tcase_add_test (test_case, test_live_sources_pair);
  tcase_add_test (test_case, test_live_frames_do_not_wait_for_a_newer_companion);
  tcase_add_loop_test (test_case, test_a_companion_that_nothing_reads_is_reported_once, 0, 2);
  tcase_add_loop_test (test_case, test_caps_that_came_at_the_end_outlast_a_flush, 0, 2);
  tcase_add_test (test_case, test_a_starved_pad_is_named_once);
}

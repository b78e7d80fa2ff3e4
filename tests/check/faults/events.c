/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What interrupts a stream: seeks, flushes, EOS, gaps, caps and changes of state. */

#include "shim.h"
#include "subjects.h"

#define N_FRAMES 12
#define N_SEEKS 40
/* A sanitizer needs no more cycles to see a leak or a race. */
#define N_CYCLES (g_getenv ("CLV_TEST_SANITIZED") ? 50U : 1000U)

/* A seekable stream of N_FRAMES frames through a subject, in a whole pipeline. */
typedef struct {
  const ClvSubject *subject;
  GstElement *pipeline;
  GAsyncQueue *outputs; /* Buffers and EOS, since the last flush or start. */
  guint next;
} Player;

static void
give_frame (GstElement *source, guint size, Player *player)
{
  const guint number = g_atomic_int_add (&player->next, 1);
  GstFlowReturn flow;

  if (number < N_FRAMES) {
    g_autoptr (GstBuffer) frame = clv_frame_new (player->subject->caps[0], number, number);
    g_signal_emit_by_name (source, "push-buffer", frame, &flow);
  } else {
    g_signal_emit_by_name (source, "end-of-stream", &flow);
  }
}

static gboolean
move_to (GstElement *source, guint64 time, Player *player)
{
  g_atomic_int_set (&player->next, time / CLV_FRAME_DURATION);
  return TRUE;
}

static void
drop_outputs (Player *player)
{
  while (g_async_queue_length (player->outputs) > 0)
    gst_mini_object_unref (g_async_queue_pop (player->outputs));
}

/* Not appsink, which in GStreamer 1.22 stays at EOS through the READY state. */
static GstPadProbeReturn
collect (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Player *player = data;

  if (GST_IS_BUFFER (info->data) || GST_EVENT_TYPE (info->data) == GST_EVENT_EOS)
    g_async_queue_push (player->outputs, gst_mini_object_ref (info->data));
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP)
    drop_outputs (player);
  return GST_PAD_PROBE_OK;
}

static void
player_init (Player *player, const ClvSubject *subject)
{
  GstElement *source = gst_element_factory_make ("appsrc", NULL);
  GstElement *middle = gst_parse_bin_from_description (subject->description, TRUE, NULL);
  GstElement *sink = gst_element_factory_make ("fakesink", NULL);

  *player = (Player){ subject, gst_pipeline_new (NULL),
    g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref) };
  gst_util_set_object_arg (G_OBJECT (source), "caps", subject->caps[0]);
  gst_util_set_object_arg (G_OBJECT (source), "stream-type", "seekable");
  g_object_set (source, "format", GST_FORMAT_TIME, NULL);
  gst_pad_add_probe (sink->sinkpads->data,
      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH, collect, player, NULL);
  g_signal_connect (source, "need-data", G_CALLBACK (give_frame), player);
  g_signal_connect (source, "seek-data", G_CALLBACK (move_to), player);
  clv_tag_with_results (middle);
  gst_bin_add_many (GST_BIN (player->pipeline), source, middle, sink, NULL);
  fail_unless (gst_element_link_many (source, middle, sink, NULL));
}

static void
player_set_state (Player *player, GstState state)
{
  gst_element_set_state (player->pipeline, state);
  fail_unless_equals_int (gst_element_get_state (player->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  if (state <= GST_STATE_READY)
    drop_outputs (player);
}

static void
player_clear (Player *player)
{
  fail_if (gst_bus_pop_filtered (GST_ELEMENT_BUS (player->pipeline), GST_MESSAGE_ERROR));
  player_set_state (player, GST_STATE_NULL);
  gst_object_unref (player->pipeline);
  g_async_queue_unref (player->outputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Player, player_clear)

/* NULL at EOS. */
static GstBuffer *
player_pull (Player *player)
{
  GstMiniObject *output = g_async_queue_pop (player->outputs);

  if (GST_IS_BUFFER (output))
    return GST_BUFFER (output);
  gst_mini_object_unref (output);
  return NULL;
}

static void
player_expect (Player *player, gchar **expected, guint count)
{
  for (guint i = 0; i < count; i++)
    clv_expect_digest (player_pull (player), expected[i]);
}

static void
player_seek (Player *player, guint frame)
{
  fail_unless (gst_element_seek_simple (
      player->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64) frame * CLV_FRAME_DURATION));
  player_set_state (player, GST_STATE_PLAYING);
}

/* The source runs on while frames are compared, so each seek meets the element somewhere else. */
CLV_SUBJECT_TEST (test_seeks)
{
  const guint targets[] = { 0, 5 };
  g_auto (GStrv) from_start = clv_undisturbed (subject, 0, targets[0], 4);
  g_auto (GStrv) from_middle = clv_undisturbed (subject, 0, targets[1], 4);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (Player) player;

  player_init (&player, subject);
  player_set_state (&player, GST_STATE_PLAYING);
  for (guint i = 0; i < N_SEEKS; i++) {
    const gboolean to_middle = g_rand_boolean (random);

    player_seek (&player, targets[to_middle]);
    player_expect (&player, to_middle ? from_middle : from_start, g_rand_int_range (random, 0, 5));
  }
}

CLV_SUBJECT_TEST (test_eos_and_restart)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  const GstState ways_back[] = { GST_STATE_NULL, GST_STATE_PLAYING, GST_STATE_READY,
    GST_STATE_NULL };
  g_auto (Player) player;

  player_init (&player, subject);
  for (guint i = 0; i < G_N_ELEMENTS (ways_back); i++) {
    if (ways_back[i] == GST_STATE_PLAYING) {
      player_seek (&player, 0);
    } else {
      player_set_state (&player, ways_back[i]);
      player_set_state (&player, GST_STATE_PLAYING);
    }
    player_expect (&player, expected, N_FRAMES);
    fail_unless (player_pull (&player) == NULL);
  }
}

/* Each stop meets a running stream. Another element keeps the device open, to spare the loading of
 * programs, except in the last ten cycles. */
GST_START_TEST (test_many_starts_and_stops)
{
  const ClvSubject *subject = &clv_subjects[__i__];
  GstHarness *keeper = clv_stream_new (subject, 0);
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, 1);
  g_auto (Player) player;

  player_init (&player, subject);
  for (guint cycle = 0; cycle < N_CYCLES; cycle++) {
    if (cycle == N_CYCLES - 10)
      g_clear_pointer (&keeper, gst_harness_teardown);
    g_setenv ("GST_CLVISION_TRANSFER", cycle % 2 ? "staged" : "auto", TRUE);
    player_set_state (&player, GST_STATE_PLAYING);
    player_expect (&player, expected, 1);
    player_set_state (&player, GST_STATE_NULL);
    fail_unless (keeper || clv_shim_count_references () == 0);
  }
}
GST_END_TEST;

static void
stop_flushing (GstHarness *harness)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

static GstPad *flushed_pad;

/* As if another thread had sent the event at this moment. */
static void
flush_at_launch (const gchar *function)
{
  if (flushed_pad && g_str_equal (function, "clEnqueueNDRangeKernel"))
    gst_pad_send_event (g_steal_pointer (&flushed_pad), gst_event_new_flush_start ());
}

CLV_SUBJECT_TEST (test_flush_in_mid_frame)
{
  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");

  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 3, 4);
  GstHarness *harness = clv_stream_new (subject, 0);

  gst_buffer_unref (clv_stream_process (harness, 0));
  flushed_pad = GST_PAD_PEER (harness->srcpad);
  clv_shim_observe (flush_at_launch);
  fail_unless_equals_int (
      gst_harness_push (harness, clv_frame_new (subject->caps[0], 1, 1)), GST_FLOW_FLUSHING);
  stop_flushing (harness);
  clv_stream_expect (harness, 3, expected);
  clv_harness_expect_no_error (harness);
  gst_harness_teardown (harness);
}

/* The flush comes when the element has taken the caps and is about to pass them on. */
static GstPadProbeReturn
flush_at_caps_query (GstPad *pad, GstPadProbeInfo *info, gpointer harness)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ACCEPT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  return GST_PAD_PROBE_REMOVE;
}

CLV_SUBJECT_TEST (test_flush_during_a_change_of_caps)
{
  if (clv_subject_has_threads (subject))
    clv_test_skip ("needs a subject without threads");

  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 1, 3);
  g_autoptr (GstCaps) other = gst_caps_from_string (subject->caps[1]);
  GstHarness *harness = clv_stream_new (subject, 0);

  gst_buffer_unref (clv_stream_process (harness, 0));
  gst_pad_add_probe (GST_PAD_PEER (clv_harness_get (harness, "subject")->srcpads->data),
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL, flush_at_caps_query, harness,
      NULL);
  gst_harness_push_event (harness, gst_event_new_caps (other));
  fail_unless (GST_PAD_IS_FLUSHING (harness->srcpad));
  stop_flushing (harness);
  clv_stream_set_caps (harness, subject->caps[0]);
  clv_stream_expect (harness, 1, expected);
  gst_harness_teardown (harness);
}

static void
expect_gap (GstHarness *harness, GstClockTime time)
{
  GstClockTime start = GST_CLOCK_TIME_NONE;

  while (start == GST_CLOCK_TIME_NONE) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    fail_unless (event != NULL);
    if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
      gst_event_parse_gap (event, &start, NULL);
  }
  fail_unless_equals_uint64 (start, time);
}

/* A gap comes out as a gap and is no frame. A GAP buffer with a picture in it is a frame. */
CLV_SUBJECT_TEST (test_gaps)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 1, 3);
  GstHarness *harness = clv_stream_new (subject, 0);
  GstBuffer *empty = gst_buffer_new ();
  GstBuffer *flagged = clv_frame_new (subject->caps[0], 4, 3);

  fail_unless (gst_harness_push_event (harness, gst_event_new_gap (0, CLV_FRAME_DURATION)));
  expect_gap (harness, 0);
  clv_expect_digest (clv_stream_process (harness, 1), expected[0]);
  clv_expect_digest (clv_stream_process (harness, 2), expected[1]);

  GST_BUFFER_PTS (empty) = 3 * CLV_FRAME_DURATION;
  GST_BUFFER_DURATION (empty) = CLV_FRAME_DURATION;
  GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
  fail_unless_equals_int (gst_harness_push (harness, empty), GST_FLOW_OK);
  expect_gap (harness, 3 * CLV_FRAME_DURATION);

  GST_BUFFER_FLAG_SET (flagged, GST_BUFFER_FLAG_GAP);
  clv_expect_digest (clv_harness_process (harness, flagged), expected[2]);
  clv_harness_expect_no_error (harness);
  gst_harness_teardown (harness);
}

CLV_SUBJECT_TEST (test_caps_sent_again)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, 6);
  GstHarness *harness = clv_stream_new (subject, 0);

  for (guint i = 0; expected[i]; i++) {
    clv_stream_set_caps (harness, subject->caps[0]);
    if (i % 2)
      gst_harness_push_upstream_event (harness, gst_event_new_reconfigure ());
    clv_expect_digest (clv_stream_process (harness, i), expected[i]);
  }
  gst_harness_teardown (harness);
}

/* Each last frame is read only after the caps have changed. */
CLV_SUBJECT_TEST (test_caps_change)
{
  if (subject->outlasts_caps)
    clv_test_skip ("needs an element that starts anew with new caps");

  GstHarness *harness = clv_stream_new (subject, 0);
  g_autofree gchar *last_digest = NULL;
  GstBuffer *last = NULL;

  for (guint round = 0; round < 4; round++) {
    g_auto (GStrv) expected = clv_undisturbed (subject, round % 2, 4 * round, 4);
    g_autofree gchar *earlier_digest = g_steal_pointer (&last_digest);

    last_digest = g_steal_pointer (&expected[3]);
    clv_stream_set_caps (harness, subject->caps[round % 2]);
    clv_stream_expect (harness, 4 * round, expected);
    if (last)
      clv_expect_digest (last, earlier_digest);
    last = clv_stream_process (harness, 4 * round + 3);
  }
  clv_expect_digest (last, last_digest);
  gst_harness_teardown (harness);
}

static gboolean
offer_pulling (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_SCHEDULING)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_scheduling_mode (query, GST_PAD_MODE_PULL);
  return TRUE;
}

CLV_SUBJECT_TEST (test_frames_cannot_be_pulled)
{
  GstHarness *harness = clv_stream_new (subject, 0);
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();

  gst_pad_set_query_function (harness->srcpad, offer_pulling);
  fail_unless (gst_pad_peer_query (harness->sinkpad, query));
  fail_if (gst_query_has_scheduling_mode (query, GST_PAD_MODE_PULL));
  gst_harness_teardown (harness);
}

static Suite *
faults_events_suite (void)
{
  Suite *suite = suite_create ("faults-events");
  TCase *test_case = clv_test_case_new (suite, "events");

  clv_add_subject_test (test_case, test_seeks);
  clv_add_subject_test (test_case, test_eos_and_restart);
  clv_add_subject_test (test_case, test_many_starts_and_stops);
  clv_add_subject_test (test_case, test_flush_in_mid_frame);
  clv_add_subject_test (test_case, test_flush_during_a_change_of_caps);
  clv_add_subject_test (test_case, test_gaps);
  clv_add_subject_test (test_case, test_caps_sent_again);
  clv_add_subject_test (test_case, test_caps_change);
  clv_add_subject_test (test_case, test_frames_cannot_be_pulled);
  return suite;
}

GST_CHECK_MAIN (faults_events)

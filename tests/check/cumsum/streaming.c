/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What starts a sum again and what does not, changes while playing, and negotiation. */

#include "model.h"

#define SIZE ",width=3,height=2,framerate=30/1"

static void
send_segment (Model *model)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (model->harness, gst_event_new_segment (&segment)));
}

static void
emit_reset (Model *model)
{
  g_signal_emit_by_name (model->element, "reset");
}

static void
flush (Model *model)
{
  gst_harness_push_event (model->harness, gst_event_new_flush_start ());
  gst_harness_push_event (model->harness, gst_event_new_flush_stop (TRUE));
  send_segment (model);
}

static void
end_and_flush (Model *model)
{
  gst_harness_push_event (model->harness, gst_event_new_eos ());
  flush (model);
}

static void
stop_and_play (Model *model)
{
  gst_element_set_state (model->harness->element, GST_STATE_NULL);
  gst_element_set_state (model->harness->element, GST_STATE_PLAYING);
  gst_harness_push_event (model->harness, gst_event_new_stream_start ("again"));
  model_send_caps (model, "GRAY16_LE", 4, 2);
}

static void
turn_the_picture (Model *model)
{
  model_send_caps (model, "GRAY16_LE", 2, 4);
}

static void
change_format (Model *model)
{
  model_send_caps (model, "GRAY16_BE", 4, 2);
}

static void
change_to_floats (Model *model)
{
  model_send_caps (model, "1", 4, 2);
}

static void
change_mode (Model *model)
{
  gint mode;

  g_object_get (model->element, "mode", &mode, NULL);
  g_object_set (model->element, "mode", !mode, NULL);
}

GST_START_TEST (test_what_starts_again)
{
  static void (*const causes[]) (Model *) = { emit_reset, flush, end_and_flush, stop_and_play,
    turn_the_picture, change_format, change_to_floats, change_mode };
  g_auto (Model) model =
      model_new (__i__ ? "mode=mean window=3 ignore-zero=true" : "", "GRAY16_LE", 4, 2);

  model_check_random (&model, 4);
  for (guint i = 0; i < G_N_ELEMENTS (causes); i++) {
    causes[i](&model);
    model_keep_last (&model, 0);
    model_check_random (&model, 4);
  }
}
GST_END_TEST

GST_START_TEST (test_each_mode_follows_each_other)
{
  static const gchar *const modes[] = { "variance", "stddev", "sum", "variance", "mean", "stddev" };
  g_auto (Model) model = model_new ("window=3", __i__ ? "GRAY8" : "1", 4, 2);

  for (guint i = 0; i < G_N_ELEMENTS (modes); i++) {
    gst_util_set_object_arg (G_OBJECT (model.element), "mode", modes[i]);
    model_keep_last (&model, 0);
    model_check_random (&model, 4);
  }
}
GST_END_TEST

GST_START_TEST (test_what_does_not_start_again)
{
  g_auto (Model) model = model_new ("", "GRAY8", 3, 2);

  model_check_random (&model, 2);
  model_send_caps (&model, "GRAY8", 3, 2);
  model_check_random (&model, 1);
  gst_harness_set_src_caps_str (
      model.harness, "video/x-raw,format=GRAY8,width=3,height=2,framerate=0/1");
  model_check_random (&model, 1);
  send_segment (&model);
  gst_harness_push_event (model.harness, gst_event_new_gap (0, GST_SECOND));
  gst_harness_push_upstream_event (model.harness, gst_event_new_reconfigure ());
  model_check_random (&model, 1);
  g_object_set (model.element, "window", 0, "ignore-zero", TRUE, NULL);
  model.padding = 8;
  model_check_random (&model, 1);
}
GST_END_TEST

GST_START_TEST (test_a_changed_window_keeps_its_frames)
{
  static const gchar *const cases[][2] = { { "mode=mean", "NV12" }, { "mode=sum", "BGRx" },
    { "mode=mean", "2" }, { "mode=sum", "1" }, { "mode=variance", "RGB" }, { "mode=stddev", "2" } };
  static const guint windows[] = { 4, 2, 3, 9, 9, 300, 5, 0, 0, 3, 1, 6, 6, 7 };
  g_auto (Model) model = model_new (cases[__i__][0], cases[__i__][1], 5, 3);
  const gboolean has_holes = !g_str_equal (cases[__i__][1], "BGRx");
  guint old_window = 0;

  for (guint i = 0; i < G_N_ELEMENTS (windows); i++) {
    if (windows[i] != old_window || has_holes)
      model_keep_last (&model, old_window);
    g_object_set (model.element, "window", windows[i], "ignore-zero", i % 2, NULL);
    model_check_random (&model, clv_test_is_simulated () ? 2 : 1 + i * 5 % 11);
    old_window = windows[i];
  }
}
GST_END_TEST

GST_START_TEST (test_nothing_is_made_after_the_first_frames)
{
  g_auto (Model) model = model_new ("mode=mean window=300", __i__ ? "I420" : "3", 6, 4);

  model_check_random (&model, 10);
  const guint64 allocations = clv_stat (model.element, "allocations");
  const guint64 builds = clv_stat (model.element, "builds");

  for (guint frame = 0; frame < 20; frame++) {
    g_object_set (model.element, "window", 300 - 15 * frame, NULL);
    model_check_random (&model, 1);
  }
  emit_reset (&model);
  model_push_flat (&model, 1);
  assert_equals_uint64 (clv_stat (model.element, "allocations"), allocations);
  assert_equals_uint64 (clv_stat (model.element, "builds"), builds);
  fail_unless (
      clv_stat (model.element, "uploads") <= 31 && clv_stat (model.element, "downloads") <= 31);
}
GST_END_TEST

typedef struct {
  GstElement *element;
  gint stops;
} Meddler;

static gpointer
meddle (gpointer data)
{
  Meddler *meddler = data;

  for (guint i = 0; !g_atomic_int_get (&meddler->stops); i++) {
    g_object_set (meddler->element, "window", i % 7, "ignore-zero", i / 7 % 2, NULL);
    if (i % 5 == 0)
      g_signal_emit_by_name (meddler->element, "reset");
    g_usleep (100);
  }
  return NULL;
}

GST_START_TEST (test_changes_from_another_thread_leave_a_flat_mean_flat)
{
  g_auto (Model) model = model_new ("mode=mean", "GRAY8", 40, 20);
  Meddler meddler = { model.element };
  GThread *thread = g_thread_new ("meddler", meddle, &meddler);

  for (guint frame = 0; frame < 1000; frame++)
    assert_equals_float (model_push_flat (&model, 77), 77);
  g_atomic_int_set (&meddler.stops, TRUE);
  g_thread_join (thread);
}
GST_END_TEST

GST_START_TEST (test_a_mode_that_cannot_work_is_named)
{
  g_auto (Model) model = model_new ("mode=mean", __i__ ? "GBR" : "I420", 4, 2);

  model_check_random (&model, 1);
  change_mode (&model);
  assert_equals_int (
      gst_harness_push (model.harness, model_flat_frame (&model, 1)), GST_FLOW_NOT_NEGOTIATED);
  clv_harness_expect_error (model.harness, "Cannot change mode");
}
GST_END_TEST

GST_START_TEST (test_planar_rgb_is_refused_for_a_sum_with_the_remedy)
{
  g_auto (Model) model = model_new ("", "GBR", 4, 2);

  assert_equals_int (
      gst_harness_push (model.harness, model_flat_frame (&model, 1)), GST_FLOW_NOT_NEGOTIATED);
  clv_harness_expect_error (model.harness, "mode=sum does not take planar RGB frames. Put video");
}
GST_END_TEST

GST_START_TEST (test_output_caps)
{
  static const gchar *const cases[][3] = {
    { "clcumsum", "video/x-raw,format=GRAY8" SIZE, "video/x-array,type=U32,channels=1" SIZE },
    { "clcumsum", "video/x-raw,format=ARGB64" SIZE, "video/x-array,type=U32,channels=3" SIZE },
    { "clcumsum", "video/x-array,type=F32,channels=9" SIZE, NULL },
    { "clcumsum mode=variance", "video/x-raw,format=BGRA" SIZE,
        "video/x-array,type=F32,channels=3" SIZE },
    { "clcumsum mode=stddev", "video/x-raw,format=GRAY16_BE" SIZE,
        "video/x-array,type=F32,channels=1" SIZE },
    { "clcumsum mode=mean",
        "video/x-raw,format=NV12,colorimetry=bt2020,interlace-mode=interleaved" SIZE, NULL },
  };
  GstHarness *harness = clv_harness_new (cases[__i__][0], cases[__i__][1]);
  g_autoptr (GstCaps) expected = gst_caps_from_string (cases[__i__][cases[__i__][2] ? 2 : 1]);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);

  fail_unless (gst_caps_is_equal (caps, expected), "%s", gst_caps_to_string (caps));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_downstream_decides_between_grey_and_colour)
{
  GstHarness *harness =
      clv_harness_new ("clcumsum ! video/x-array,type=U32,channels=1 ! identity", NULL);
  g_autoptr (GstCaps) in_system_memory = gst_caps_from_string ("video/x-raw; video/x-array");
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (harness->srcpad, in_system_memory);
  g_autoptr (GstCaps) grey =
      gst_caps_from_string ("video/x-raw,format={GRAY8,GRAY16_LE,GRAY16_BE}");

  fail_unless (!gst_caps_is_empty (offered) && gst_caps_is_subset (offered, grey));
  gst_harness_teardown (harness);
}
GST_END_TEST

static GstPadProbeReturn
choose_mean (GstPad *pad, GstPadProbeInfo *info, gpointer element)
{
  gst_util_set_object_arg (element, "mode", "mean");
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_mode_changes_during_a_caps_query)
{
  GstHarness *harness = clv_harness_new ("clcumsum", NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string ("video/x-raw,format=GRAY8" SIZE);

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, choose_mean,
      clv_harness_get (harness, "clcumsum"), NULL);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (harness->srcpad, wanted);
  fail_unless (gst_caps_is_equal (offered, wanted));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_qos_drops_nothing_and_goes_no_further)
{
  g_auto (Model) model = model_new ("qos=true", "GRAY8", 1, 1);
  const guint before = gst_harness_upstream_events_received (model.harness);

  for (guint frame = 0; frame < 5; frame++) {
    GstBuffer *buffer = model_flat_frame (&model, 1);
    GST_BUFFER_PTS (buffer) = frame * GST_MSECOND;
    gst_harness_push_upstream_event (
        model.harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 9, GST_SECOND, GST_SECOND));
    g_autoptr (GstBuffer) result = clv_harness_process (model.harness, buffer);
    assert_equals_uint64 (GST_BUFFER_PTS (result), frame * GST_MSECOND);
  }
  assert_equals_float (model_push_flat (&model, 1), 6);
  assert_equals_int (gst_harness_upstream_events_received (model.harness), before);
}
GST_END_TEST

/* A sink says that all before 100 ms would come too late, and frames come every 40. */
GST_START_TEST (test_late_frames_are_dropped_on_request)
{
  static const struct {
    const gchar *properties;
    guint dropped;
    gdouble last;
  } cases[] = { { "mode=mean window=4 qos=true", 3, 35 }, { "mode=mean qos=true", 3, 35 },
    { "window=4 qos=true", 3, 70 }, { "mode=mean window=4", 0, 25 } };
  g_auto (Model) model = model_new (cases[__i__].properties, "GRAY8", 1, 1);
  const guint before = gst_harness_upstream_events_received (model.harness);

  gst_harness_push_upstream_event (
      model.harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 0, 100 * GST_MSECOND));
  for (guint frame = 0; frame < 4; frame++) {
    GstBuffer *buffer = model_flat_frame (&model, 10 * frame);

    GST_BUFFER_PTS (buffer) = 40 * GST_MSECOND * frame;
    assert_equals_int (gst_harness_push (model.harness, buffer), GST_FLOW_OK);
    g_autoptr (GstBuffer) result = gst_harness_try_pull (model.harness);
    g_autoptr (GstMessage) report = clv_harness_pop_message (model.harness, GST_MESSAGE_QOS);
    assert_equals_int (result == NULL, frame < cases[__i__].dropped);
    assert_equals_int (report != NULL, frame < cases[__i__].dropped);
  }
  assert_equals_float (model_push_flat (&model, 40), cases[__i__].last);
  assert_equals_int (
      gst_harness_upstream_events_received (model.harness) - before, cases[__i__].dropped > 0);
}
GST_END_TEST

void
add_streaming_tests (TCase *test_case)
{
  tcase_add_loop_test (test_case, test_what_starts_again, 0, 2);
  tcase_add_loop_test (test_case, test_each_mode_follows_each_other, 0, 2);
  tcase_add_test (test_case, test_what_does_not_start_again);
  tcase_add_loop_test (test_case, test_a_changed_window_keeps_its_frames, 0, 6);
  tcase_add_loop_test (test_case, test_nothing_is_made_after_the_first_frames, 0, 2);
  clv_test_add_large (test_case, test_changes_from_another_thread_leave_a_flat_mean_flat);
  tcase_add_loop_test (test_case, test_a_mode_that_cannot_work_is_named, 0, 2);
  tcase_add_test (test_case, test_planar_rgb_is_refused_for_a_sum_with_the_remedy);
  tcase_add_loop_test (test_case, test_output_caps, 0, 6);
  tcase_add_test (test_case, test_downstream_decides_between_grey_and_colour);
  tcase_add_test (test_case, test_mode_changes_during_a_caps_query);
  tcase_add_test (test_case, test_qos_drops_nothing_and_goes_no_further);
  tcase_add_loop_test (test_case, test_late_frames_are_dropped_on_request, 0, 4);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the base class keeps of a buffer, and which buffers it refuses. */

#include "ramp.h"

GST_START_TEST (test_keeps_times_flags_and_metas)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  const guint flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER | GST_VIDEO_BUFFER_FLAG_TFF;
  GstBuffer *input = ramp_new (0);

  GST_BUFFER_PTS (input) = 5;
  GST_BUFFER_DTS (input) = 4;
  GST_BUFFER_DURATION (input) = 3;
  GST_BUFFER_OFFSET (input) = 2;
  GST_BUFFER_FLAG_SET (input, flags);
  gst_buffer_add_reference_timestamp_meta (input, clock, 77, GST_CLOCK_TIME_NONE);
  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 1, 2, 2);
  gst_buffer_add_video_caption_meta (
      input, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (guint8[]){ 0x80, 0x80 }, 2);

  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  fail_unless (GST_BUFFER_PTS (output) == 5 && GST_BUFFER_DTS (output) == 4 &&
      GST_BUFFER_DURATION (output) == 3 && GST_BUFFER_OFFSET (output) == 2);
  fail_unless_equals_int (GST_BUFFER_FLAGS (output) & flags, flags);
  fail_unless_equals_uint64 (
      gst_buffer_get_reference_timestamp_meta (output, clock)->timestamp, 77);
  fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (output)->w, 2);
  fail_unless_equals_int (gst_buffer_get_video_caption_meta (output)->size, 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_wrong_size_gives_both_sizes)
{
  GstHarness *harness = clv_harness_new (__i__ ? "clconvolve sigma=0" : SHIFT, RAMP_CAPS);

  fail_unless_equals_int (
      gst_harness_push (harness, gst_harness_create_buffer (harness, 35)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "has 35 bytes, but a frame of these caps has 36");
  fail_unless_equals_int (
      gst_harness_push (harness, gst_harness_create_buffer (harness, 4096)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "filesrc blocksize=36");
  ramp_process (harness, ramp_new (0), 0, __i__ ? 0 : 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_unpadded_rows_are_named)
{
  static const struct {
    const gchar *element, *caps;
    gsize size;
  } cases[] = {
    { "clconvolve", "video/x-raw, format=RGB, width=61, height=2, framerate=0/1", 366 },
    { "clconvolve", "video/x-raw, format=I420, width=8, height=3, framerate=0/1", 40 },
    { "npyenc", "video/x-raw, format=GRAY16_LE, width=3, height=2, framerate=0/1", 12 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = clv_harness_new (cases[i].element, cases[i].caps);
    GstBuffer *input = gst_buffer_new_wrapped (g_malloc0 (cases[i].size), cases[i].size);

    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, "lacks the padding of rows");
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_only_stateless_filters_drop_late_frames)
{
  static const struct {
    const gchar *element;
    gboolean drops;
  } cases[] = {
    { "clconvolve sigma=0", TRUE },
    { "clconvertscale", TRUE },
    { "clprogram", TRUE },
    { "cldesaturate", TRUE },
    { SHIFT " roi-type=face roi-hold=5", FALSE },
    { "clcumsum mode=mean", FALSE },
    { "clcovariance", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = clv_harness_new (cases[i].element,
        g_str_equal (cases[i].element, "cldesaturate")
            ? "video/x-raw, format=RGBA, width=3, height=3, framerate=30/1"
            : RAMP_CAPS);

    /* The first frame is so late that the second cannot be in time, but the third can. */
    for (guint frame = 0; frame < 3; frame++) {
      GstBuffer *input = ramp_new (frame);

      GST_BUFFER_PTS (input) = 10 * GST_SECOND * frame * frame;
      fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_OK);
      if (frame == 0) {
        gst_harness_push_upstream_event (
            harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 15 * GST_SECOND, 0));
      }
    }
    fail_unless (gst_harness_buffers_received (harness) == (cases[i].drops ? 2 : 3), "%s gave %u",
        cases[i].element, gst_harness_buffers_received (harness));
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static void
note_name (GObject *element, GParamSpec *pspec, GPtrArray *names)
{
  g_ptr_array_add (names, (gpointer) pspec->name);
}

GST_START_TEST (test_a_property_that_changes_with_another_notifies)
{
  /* The description, a property with its new value, and then all others that change. */
  static const gchar *const cases[][7] = {
    { "clconvolve", "taps-x", "<1,2,1>", "kernel" },
    { "clconvolve kernel=custom", "taps-x", "<1,2,1>" },
    { "cldesaturate", "i", "0.5", "formula" },
    { "cldesaturate", "formula", "bt601", "i", "j", "k" },
    { "clprogram source=x", "location", "a.cl", "source" },
    { "clprogram location=a.cl", "source", "x", "location" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) element = gst_object_ref_sink (gst_parse_launch (cases[i][0], NULL));
    g_autoptr (GPtrArray) names = g_ptr_array_new ();
    const gchar *const *others = &cases[i][3];

    g_signal_connect (element, "notify", G_CALLBACK (note_name), names);
    gst_util_set_object_arg (G_OBJECT (element), cases[i][1], cases[i][2]);
    fail_unless_equals_int (names->len, 1 + g_strv_length ((GStrv) others));
    for (; *others; others++)
      fail_unless (g_ptr_array_find_with_equal_func (names, *others, g_str_equal, NULL));
  }
}
GST_END_TEST;

GST_START_TEST (test_meta_that_points_outside_the_buffer)
{
  static const gint layouts[][2] = { { 0, 13 }, { 1, 12 }, { 0, -12 }, { -1, 12 },
    { 0, G_MAXINT } };
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++) {
    GstBuffer *input = ramp_new (0);

    gst_buffer_add_video_meta_full (input, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
        RAMP_WIDTH, RAMP_HEIGHT, 1, (gsize[4]){ layouts[i][0] }, (gint[4]){ layouts[i][1] });
    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, "rows outside its 36 bytes");
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

#define SQUARE_CAPS(format) "video/x-raw,format=" format ",width=4,height=4,framerate=30/1"

/* An error during negotiation lets the application stop a decoder that is still allocating. */
GST_START_TEST (test_wrong_format_is_one_error_at_its_first_frame)
{
  static const struct {
    const gchar *element;
    const gchar *remedy;
  } cases[] = {
    { "cldesaturate", "videoconvert before it" },
    { "clcovariance", "videoconvert before it" },
    { "clcumsum", "or set mode=mean" },
  };
  GstHarness *harness = clv_harness_new (cases[__i__].element, SQUARE_CAPS ("I420"));

  for (gint round = 0; round < 2; round++) {
    clv_harness_expect_no_error (harness);
    for (gint frame = 0; frame < 3; frame++) {
      fail_unless_equals_int (
          gst_harness_push (harness, gst_buffer_new_and_alloc (32)), GST_FLOW_NOT_NEGOTIATED);
    }
    clv_harness_expect_error (harness, cases[__i__].remedy);
    clv_harness_expect_no_error (harness);

    gst_harness_set_src_caps_str (harness, SQUARE_CAPS ("RGBA"));
    gst_buffer_unref (clv_harness_process (harness, gst_buffer_new_and_alloc (64)));
    g_autoptr (GstEvent) segment =
        gst_pad_get_sticky_event (harness->sinkpad, GST_EVENT_SEGMENT, 0);
    fail_unless (segment != NULL);
    gst_harness_set_src_caps_str (harness, SQUARE_CAPS ("I420"));
  }

  gst_harness_push_event (harness, gst_event_new_eos ());
  clv_harness_expect_error (harness, cases[__i__].remedy);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_stream_suite (void)
{
  Suite *suite = suite_create ("core-stream");
  TCase *test_case = clv_test_case_new (suite, "stream");

  tcase_add_test (test_case, test_keeps_times_flags_and_metas);
  tcase_add_loop_test (test_case, test_wrong_size_gives_both_sizes, 0, 2);
  tcase_add_test (test_case, test_unpadded_rows_are_named);
  tcase_add_test (test_case, test_only_stateless_filters_drop_late_frames);
  tcase_add_test (test_case, test_a_property_that_changes_with_another_notifies);
  tcase_add_test (test_case, test_meta_that_points_outside_the_buffer);
  tcase_add_loop_test (test_case, test_wrong_format_is_one_error_at_its_first_frame, 0, 3);
  return suite;
}

GST_CHECK_MAIN (core_stream)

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
  tcase_add_test (test_case, test_meta_that_points_outside_the_buffer);
  tcase_add_loop_test (test_case, test_wrong_format_is_one_error_at_its_first_frame, 0, 3);
  return suite;
}

GST_CHECK_MAIN (core_stream)

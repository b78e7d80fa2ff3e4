/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where clredact hides, from frame to frame. Frames are black and boxes are filled with white. */

#include "picture.h"

#define PAINT "clredact method=fill color=0xffffffff "
#define WIDTH 160
#define HEIGHT 64
#define NOTHING ((GstVideoRectangle){ 0 })

static GstBuffer *
begin_frame (GstHarness *harness, gint scale)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", WIDTH * scale, HEIGHT * scale);

  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  return clv_picture_to_buffer (picture, 0);
}

static GstBuffer *
detect (GstBuffer *buffer, const gchar *label, GstVideoRectangle box)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.w, box.h);
  return buffer;
}

static gboolean
contains (GstVideoRectangle box, gint x, gint y)
{
  return x >= box.x && y >= box.y && x < box.x + box.w && y < box.y + box.h;
}

/* All of @least must be painted, and nothing outside @most. */
static void
expect_between (
    GstHarness *harness, GstBuffer *input, GstVideoRectangle least, GstVideoRectangle most)
{
  const gint width = gst_buffer_get_size (input) > (gsize) WIDTH * HEIGHT ? 2 * WIDTH : WIDTH;
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  GstMapInfo map;

  fail_unless (gst_buffer_map (output, &map, GST_MAP_READ));
  for (gint i = 0; i < (gint) map.size; i++) {
    const gint x = i % width, y = i / width;

    if (map.data[i] ? !contains (most, x, y) : contains (least, x, y)) {
      fail ("(%d, %d) is %d in frame %d", x, y, map.data[i],
          (gint) clv_stat (clv_harness_get (harness, "clredact"), "frames"));
    }
  }
  gst_buffer_unmap (output, &map);
}

static void
expect_painted (GstHarness *harness, GstBuffer *input, GstVideoRectangle box)
{
  expect_between (harness, input, box, box);
}

GST_START_TEST (test_defaults_hold_any_label_with_a_margin)
{
  const GstVideoRectangle face = { 20, 10, 10, 20 }, hidden = { 18, 6, 14, 28 };
  GstHarness *harness = clv_harness_new (PAINT, NULL);
  GstElement *element = clv_harness_get (harness, "clredact");

  for (guint n = 0; n < 6; n++)
    expect_painted (harness, begin_frame (harness, 1), NOTHING);
  const guint64 builds = clv_stat (element, "builds");
  for (guint n = 0; n < 2; n++)
    expect_painted (harness, detect (begin_frame (harness, 1), n ? "dog" : NULL, face), hidden);
  for (guint n = 0; n < 5; n++)
    expect_painted (harness, begin_frame (harness, 1), hidden);
  expect_painted (harness, begin_frame (harness, 1), NOTHING);
  fail_unless_equals_uint64 (clv_stat (element, "regions"), 2);
  fail_unless_equals_uint64 (clv_stat (element, "builds"), builds);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_missed_box_stays_covered_while_it_moves)
{
  static const gint speeds[][2] = { { 7, 0 }, { -3, 2 }, { 0, -4 }, { 13, 0 } };
  const gint *speed = speeds[__i__];
  GstHarness *harness = clv_harness_new (PAINT "roi-margin=0", NULL);

  /* The detector misses frame 1 too, which must not double the speed. */
  for (gint n = 0; n < 9; n++) {
    const GstVideoRectangle face = { 40 + n * speed[0], 32 + n * speed[1], 16, 16 };
    const gint across = MAX (n, 2) * ABS (speed[0]), down = MAX (n, 2) * ABS (speed[1]);
    const gint x = 40 + 2 * speed[0], y = 32 + 2 * speed[1];
    const GstVideoRectangle most = { x - across, y - down, 16 + 2 * across, 16 + 2 * down };
    GstBuffer *input = begin_frame (harness, 1);

    if (n == 0 || n == 2)
      detect (input, "face", face);
    expect_between (harness, input, n == 1 || n == 8 ? NOTHING : face, n == 8 ? NOTHING : most);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_boxes_scale_with_the_stream_and_end_at_a_seek)
{
  GstHarness *harness = clv_harness_new (PAINT "roi-margin=0 region=<10,4,10,8>", NULL);
  GstSegment segment;

  expect_painted (harness,
      detect (begin_frame (harness, 1), "a", (GstVideoRectangle){ 20, 4, 5, 8 }),
      (GstVideoRectangle){ 10, 4, 15, 8 });
  expect_painted (harness, begin_frame (harness, 2), (GstVideoRectangle){ 20, 8, 30, 16 });
  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
  expect_painted (harness, begin_frame (harness, 2), (GstVideoRectangle){ 20, 8, 20, 16 });
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The first frame's lone face is pushed into the trail by the crowds that follow. */
GST_START_TEST (test_crowds_are_held_in_full_and_then_released)
{
  const GstVideoRectangle face = { 130, 21, 9, 9 }, crowd = { 0, 0, 100, HEIGHT };
  GstHarness *harness = clv_harness_new (PAINT "roi-margin=0 roi-hold=20", NULL);
  GstElement *element = clv_harness_get (harness, "clredact");
  guint64 allocations = 0;

  expect_painted (harness, detect (begin_frame (harness, 1), "face", face), face);
  for (gint n = 1; n <= 28; n++) {
    GstBuffer *input = begin_frame (harness, 1);

    for (gint i = 0; i < 500 && n < 8; i++)
      detect (input, "face", (GstVideoRectangle){ i % 25 * 2 + n % 2, i / 25 * 3, 2, 2 });
    if (n <= 20)
      expect_between (harness, input, face, (GstVideoRectangle){ 0, 0, 140, HEIGHT });
    else if (n < 28)
      expect_between (harness, input, (GstVideoRectangle){ 1, 0, 50, 2 }, crowd);
    else
      expect_painted (harness, input, NOTHING);
    if (n == 3)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_labels)
{
  const GstVideoRectangle face = { 20, 10, 10, 20 };
  GstHarness *harness = clv_harness_new (PAINT "roi-type=face roi-margin=0 roi-hold=0", NULL);
  g_autoptr (GError) warning = NULL;

  expect_painted (harness, detect (begin_frame (harness, 1), "Face", face), face);
  g_object_set (clv_harness_get (harness, "clredact"), "roi-type", "faces", NULL);
  expect_painted (harness, detect (begin_frame (harness, 1), "face", face), NOTHING);
  fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

  g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_WARNING);
  fail_unless (message != NULL);
  gst_message_parse_warning (message, &warning, NULL);
  fail_unless (strstr (warning->message, "\"faces\"") && strstr (warning->message, "\"face\""));
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_no_frame_passes_an_error)
{
  static const struct {
    const gchar *description;
    guint n_detections;
    const gchar *error;
  } cases[] = {
    { "clredact", 1025, "1024 regions" },
    { "clredact region=<0,0,4,4>", 1024, "1024 regions" },
    { "clredact region=<0.2,0.2,0.3,0.3>", 0, "in pixels" },
    { "clredact region=<1,2,3>", 0, "multiple of four" },
    { "clredact roi-source=companion", 1, "Put clpair before" },
    { "clconvolve sigma=0 offset=1 roi-type=* roi-source=companion", 1, "Put clpair before" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = clv_harness_new (cases[i].description, NULL);
    GstBuffer *input = begin_frame (harness, 1);

    for (guint k = 0; k < cases[i].n_detections; k++)
      detect (input, "face", (GstVideoRectangle){ 0, 0, 4, 4 });
    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
    fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
    clv_harness_expect_error (harness, cases[i].error);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static Suite *
redact_detections_suite (void)
{
  Suite *suite = suite_create ("redact-detections");
  TCase *test_case = clv_test_case_new (suite, "detections");

  clv_test_add_large (test_case, test_defaults_hold_any_label_with_a_margin);
  clv_test_add_large_loop (test_case, test_a_missed_box_stays_covered_while_it_moves, 0, 4);
  clv_test_add_large (test_case, test_boxes_scale_with_the_stream_and_end_at_a_seek);
  clv_test_add_large (test_case, test_crowds_are_held_in_full_and_then_released);
  tcase_add_test (test_case, test_labels);
  tcase_add_test (test_case, test_no_frame_passes_an_error);
  return suite;
}

GST_CHECK_MAIN (redact_detections);

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an effect knows of earlier frames and of fields. */

#include "rig.h"

#define WIDTH 19
#define HEIGHT 4
/* Its red is the input's, its green the last input's red, and its blue a sum over time. */
#define REMEMBERS \
  EFFECT ("return (float4) (pixel_at (f.input, at).x, pixel_at (f.previous, at).x, " \
          "pixel_at (f.previous_output, at).z + 1 / 255.0, 1);")
#define FIELDS EFFECT ("return (f.interlaced + 2 * f.top_field_first) / 255.0;")

/* Each pixel is grey, by @level plus its number. */
static ClvPicture *
ramp (const gchar *format, gint width, gint level)
{
  ClvPicture *picture = clv_picture_new (format, width, HEIGHT);

  for (guint c = 0; c < picture->n_planes; c++) {
    for (gint i = 0; i < width * HEIGHT; i++)
      picture->planes[c].values[i] = c < 3 ? level + i : 255;
  }
  return picture;
}

static void
expect_memory (Rig *rig, const gchar *format, gint width, gint level, gint previous, gint sum)
{
  g_autoptr (ClvPicture) input = ramp (format, width, level);
  g_autoptr (ClvPicture) expected = ramp ("RGBA", width, level);

  for (gint i = 0; i < width * HEIGHT; i++) {
    expected->planes[1].values[i] = previous + i;
    expected->planes[2].values[i] = sum + i;
  }
  g_autoptr (ClvPicture) result = rig_process (rig, input, NULL, expected);
  clv_picture_expect (result, expected, 0, "memory");
}

GST_START_TEST (test_history_starts_as_the_input)
{
  const gchar *format = __i__ ? "GRAY8" : "RGBA";
  g_auto (Rig) rig = rig_new ("", REMEMBERS);
  GstSegment segment;

  expect_memory (&rig, format, WIDTH, 10, 10, 11);
  expect_memory (&rig, format, WIDTH, 20, 10, 12);
  g_object_set (rig.element, "a", 1.0, "source", REMEMBERS, NULL);
  expect_memory (&rig, format, WIDTH, 30, 20, 13);

  /* Pools and staging have filled by the tenth frame. */
  guint64 allocations = 0;
  for (gint frame = 4; frame <= 20; frame++) {
    expect_memory (&rig, format, WIDTH, 30, 30, 10 + frame);
    allocations = frame == 10 ? clv_stat (rig.element, "allocations") : allocations;
  }
  fail_unless_equals_uint64 (clv_stat (rig.element, "allocations"), allocations);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig.harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig.harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig.harness, gst_event_new_segment (&segment));
  expect_memory (&rig, format, WIDTH, 40, 40, 41);
  expect_memory (&rig, format, WIDTH, 50, 40, 42);

  expect_memory (&rig, format, WIDTH - 2, 60, 60, 61);
  expect_memory (&rig, format, WIDTH - 2, 70, 60, 62);
}
GST_END_TEST;

/* A variable named "previous" is no history. */
GST_START_TEST (test_only_history_keeps_late_frames)
{
  g_autoptr (ClvPicture) input = ramp ("RGBA", WIDTH, 0);
  g_auto (Rig) rig =
      rig_new ("", __i__ ? REMEMBERS : EFFECT ("const float4 previous = 1; return previous;"));

  for (guint i = 0; i < 3; i++) {
    fail_unless_equals_int (rig_push (&rig, input, NULL, 0), GST_FLOW_OK);
    gst_harness_push_upstream_event (
        rig.harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 100 * GST_SECOND, 0));
  }
  fail_unless_equals_int (gst_harness_buffers_received (rig.harness), __i__ ? 3 : 1);
}
GST_END_TEST;

GST_START_TEST (test_fields_and_progressive_output)
{
  enum {
    INTERLACED = GST_VIDEO_BUFFER_FLAG_INTERLACED,
    TFF = GST_VIDEO_BUFFER_FLAG_TFF
  };
  static const struct {
    const gchar *mode;
    guint flags;
    guint8 told;
  } cases[] = {
    { "progressive", TFF, 0 },
    { "interleaved", 0, 1 },
    { "interleaved", TFF, 3 },
    { "interleaved, field-order=top-field-first", 0, 3 },
    { "interleaved, field-order=bottom-field-first", 0, 1 },
    { "mixed", TFF, 0 },
    { "mixed", INTERLACED, 1 },
    { "mixed", INTERLACED | TFF, 3 },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    const gboolean asks = i % 2;
    g_autofree gchar *format = g_strconcat ("GRAY8, interlace-mode=", cases[i / 2].mode, NULL);
    g_autoptr (ClvPicture) input = ramp (format, WIDTH, 0);
    g_autoptr (ClvPicture) progressive = ramp ("GRAY8, interlace-mode=progressive", WIDTH, 0);
    g_auto (Rig) rig = rig_new ("", FIELDS);
    GstBuffer *buffer = clv_picture_to_buffer (input, 0);

    GST_BUFFER_FLAG_SET (buffer, cases[i / 2].flags);
    if (asks)
      gst_harness_set_sink_caps_str (rig.harness, "video/x-raw, interlace-mode=progressive");
    gst_harness_set_src_caps (rig.harness, gst_caps_ref (input->caps));
    g_autoptr (GstBuffer) output = clv_harness_process (rig.harness, buffer);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig.harness->sinkpad);

    fail_if (gst_buffer_memcmp (output, 0, &cases[i / 2].told, 1), "%s", format);
    fail_unless (gst_caps_is_equal (caps, (asks ? progressive : input)->caps), "%s",
        gst_caps_to_string (caps));
    fail_unless_equals_int (
        GST_BUFFER_FLAGS (output) & (INTERLACED | TFF), asks && i > 1 ? 0 : cases[i / 2].flags);
  }
}
GST_END_TEST;

GST_START_TEST (test_no_progressive_output_without_a_program)
{
  g_autoptr (ClvPicture) input = ramp ("GRAY8, interlace-mode=interleaved", WIDTH, 0);
  g_auto (Rig) rig = rig_new ("", NULL);

  gst_harness_set_sink_caps_str (rig.harness, "video/x-raw, interlace-mode=progressive");
  fail_unless_equals_int (rig_push (&rig, input, NULL, 0), GST_FLOW_NOT_NEGOTIATED);
}
GST_END_TEST;

static Suite *
program_history_suite (void)
{
  Suite *suite = suite_create ("program-history");
  TCase *test_case = clv_test_case_new (suite, "history");

  tcase_add_loop_test (test_case, test_history_starts_as_the_input, 0, 2);
  tcase_add_loop_test (test_case, test_only_history_keeps_late_frames, 0, 2);
  tcase_add_test (test_case, test_fields_and_progressive_output);
  tcase_add_test (test_case, test_no_progressive_output_without_a_program);
  return suite;
}

GST_CHECK_MAIN (program_history)

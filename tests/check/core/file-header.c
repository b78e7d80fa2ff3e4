/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Files that have a header, read as raw frames. */

#include "support.h"

#define SIZE ", width=16, height=4, framerate=0/1"
#define GRAY "video/x-raw, format=GRAY8" SIZE
#define GRAY_BYTES 64
#define ARRAY "video/x-array, type=F32, channels=1" SIZE
#define CLOUD "application/x-pointcloud, format=XYZ, layout=organized" SIZE
#define COMPACT "application/x-pointcloud, format=XYZRGB, layout=compact" SIZE
#define NPY "\x93NUMPY\x01"
#define PASS_THROUGH "clconvolve sigma=0"

static GstBuffer *
buffer_that_starts_with (const gchar *text, gsize size)
{
  gchar *bytes = g_malloc0 (size);

  g_strlcpy (bytes, text, size);
  return gst_buffer_new_wrapped (bytes, size);
}

GST_START_TEST (test_header_is_named_before_any_frame)
{
  static const struct {
    const gchar *element, *caps;
    gsize size;
    const gchar *start, *message;
  } cases[] = {
    { "clconvolve", ARRAY, 256, NPY, "NumPy (.npy)" },
    /* The header matters more than filesrc's default blocksize. */
    { "clcovariance", ARRAY, 4096, NPY, "npydec" },
    { "clcumsum", ARRAY, 256, "Pf\n16 4\n-1.0\n", "PFM (.pfm)" },
    { "cldepthtocloud fx=1 fy=1 cx=1 cy=1", ARRAY, 256, "PF\r\n16 4\r\n-1e+00\r\n", "PFM (.pfm)" },
    { PASS_THROUGH, GRAY, GRAY_BYTES, "P5\n# Made by a camera\n16 4\n255\n", "PGM (.pgm)" },
    { PASS_THROUGH, GRAY, GRAY_BYTES, "P6 16 4 255 ", "pnmdec" },
    { PASS_THROUGH, GRAY, GRAY_BYTES, "\x89PNG\r\n\x1a\n", "pngdec" },
    { "plyenc", CLOUD, 768, NPY, "NumPy (.npy)" },
    { "pcdenc", COMPACT, 160, "ply\nformat binary_little_endian 1.0\n", "PLY (.ply)" },
    { "clcloudview", COMPACT, 160, "# .PCD v0.7\n", "PCD (.pcd)" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = clv_harness_new (cases[i].element, cases[i].caps);
    GstBuffer *input = buffer_that_starts_with (cases[i].start, cases[i].size);

    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, cases[i].message);
    fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_samples_that_resemble_a_header_pass)
{
  const gchar *const starts[] = { "Pf", "PF\n\n\n\n", "P5 16 4", "PfPfPf 1 1 1 ", "ply\n",
    "\x93NUMPY", " \x93NUMPY\x01" };

  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    GstHarness *harness = clv_harness_new (PASS_THROUGH, GRAY);
    g_autoptr (GstBuffer) output =
        clv_harness_process (harness, buffer_that_starts_with (starts[i], GRAY_BYTES));

    fail_unless (gst_buffer_memcmp (output, 0, starts[i], strlen (starts[i])) == 0);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_only_a_streams_first_buffer_can_be_a_header)
{
  GstHarness *harness = clv_harness_new (__i__ ? "npyenc" : PASS_THROUGH, GRAY);

  for (guint frame = 1; frame <= 10; frame++) {
    GstBuffer *input = buffer_that_starts_with (frame == 10 ? "P5 1 1 1 " : "", GRAY_BYTES);

    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_OK);
  }
  fail_unless (gst_harness_buffers_received (harness) >= 10);

  gst_harness_push_event (harness, gst_event_new_stream_start ("next"));
  fail_unless_equals_int (
      gst_harness_push (harness, buffer_that_starts_with ("P5 1 1 1 ", GRAY_BYTES)),
      GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "PGM");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_meta_may_step_over_a_header)
{
  GstHarness *harness = clv_harness_new ("clcovariance", GRAY);
  GstBuffer *input = buffer_that_starts_with (NPY, 128 + GRAY_BYTES);

  gst_buffer_add_video_meta_full (input, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 16, 4,
      1, (gsize[4]){ 128 }, (gint[4]){ 16 });
  gst_buffer_unref (clv_harness_process (harness, input));
  clv_harness_expect_no_error (harness);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_frames_stay_on_the_device)
{
  GstHarness *harness =
      clv_harness_new ("clcumsum name=first mode=mean ! clcumsum mode=mean", GRAY);

  gst_buffer_unref (clv_harness_process (harness, buffer_that_starts_with ("", GRAY_BYTES)));
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "first"), "downloads"), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_file_header_suite (void)
{
  Suite *suite = suite_create ("core-file-header");
  TCase *test_case = clv_test_case_new (suite, "file-header");

  tcase_add_test (test_case, test_header_is_named_before_any_frame);
  tcase_add_test (test_case, test_samples_that_resemble_a_header_pass);
  tcase_add_loop_test (test_case, test_only_a_streams_first_buffer_can_be_a_header, 0, 2);
  tcase_add_test (test_case, test_meta_may_step_over_a_header);
  tcase_add_test (test_case, test_frames_stay_on_the_device);
  return suite;
}

GST_CHECK_MAIN (core_file_header)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth/clouds.h"

#define PLY(count) \
  "ply\nformat binary_little_endian 1.0\nelement vertex " #count "\n" \
  "property float x\nproperty float y\nproperty float z\n"
#define PLY_COLORS "property uchar red\nproperty uchar green\nproperty uchar blue\n"
#define PCD(fields, width, height, count) \
  "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\n" fields "WIDTH " #width \
  "\nHEIGHT " #height "\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS " #count "\nDATA binary\n"
#define XYZ "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
#define XYZRGB "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\n"

static const Point POINTS[] = {
  { 1, 2, 3, 10, 20, 200, 255 },
  { NAN, NAN, NAN, 0, 0, 0, 255 },
  { 1, INFINITY, 1, 0, 0, 0, 255 },
  { -4, 5, 6, 1, 2, 3, 255 },
};

static void
expect_file (GstHarness *harness, const gchar *caps, guint count, const gchar *header,
    gconstpointer body, gsize body_size)
{
  GstBuffer *cloud = cloud_buffer (POINTS, count, strstr (caps, "XYZRGB") != NULL);

  gst_harness_set_src_caps_str (harness, caps);
  GST_BUFFER_PTS (cloud) = 7 * GST_SECOND;
  g_autoptr (GstBuffer) file = clv_harness_process (harness, cloud);

  fail_unless_equals_int (gst_buffer_get_size (file), strlen (header) + body_size);
  fail_unless_equals_int (gst_buffer_memcmp (file, 0, header, strlen (header)), 0);
  fail_unless (body_size == 0 || gst_buffer_memcmp (file, strlen (header), body, body_size) == 0);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (file), 7 * GST_SECOND);
}

GST_START_TEST (test_ply)
{
  static const gfloat plain[] = { 1, 2, 3, -4, 5, 6 };
  static const struct __attribute__ ((packed)) {
    gfloat x, y, z;
    guint8 red, green, blue;
  } colored[] = { { 1, 2, 3, 200, 20, 10 }, { -4, 5, 6, 3, 2, 1 } };
  GstHarness *harness = clv_harness_new ("plyenc", NULL);

  expect_file (harness, CLOUD_CAPS ("XYZ", "organized", 2, 2), 4, PLY (2) "end_header\n", plain,
      sizeof plain);
  expect_file (harness, CLOUD_CAPS ("XYZRGB", "organized", 4, 1), 4,
      PLY (2) PLY_COLORS "end_header\n", colored, sizeof colored);
  expect_file (harness, CLOUD_CAPS ("XYZ", "compact", 9, 9), 1, PLY (1) "end_header\n", plain, 12);
  expect_file (harness, CLOUD_CAPS ("XYZ", "compact", 9, 9), 0, PLY (0) "end_header\n", NULL, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_pcd)
{
  GstHarness *harness = clv_harness_new ("pcdenc", NULL);

  expect_file (harness, CLOUD_CAPS ("XYZRGB", "organized", 2, 2), 4, PCD (XYZRGB, 2, 2, 4), POINTS,
      sizeof POINTS);
  expect_file (harness, CLOUD_CAPS ("XYZ", "compact", 9, 9), 1, PCD (XYZ, 1, 1, 1), POINTS, 12);
  expect_file (harness, CLOUD_CAPS ("XYZ", "compact", 9, 9), 0, PCD (XYZ, 0, 1, 0), NULL, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_wrong_size)
{
  GstHarness *harness =
      clv_harness_new (__i__ ? "pcdenc" : "plyenc", CLOUD_CAPS ("XYZ", "organized", 2, 2));

  expect_refusal (harness, cloud_buffer (POINTS, 3, FALSE), "blocksize=48");
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* With or without an error, a file must end up with one whole cloud. */
static guint
count_errors (const gchar *encoder, guint n_clouds, const gchar *sink)
{
  g_autoptr (TempFile) file = temp_file_new ("");
  g_autofree gchar *description = g_strdup_printf (
      "fakesrc num-buffers=%u sizetype=fixed sizemax=12 filltype=zero ! %s ! %s ! %s name=sink",
      n_clouds, CLOUD_CAPS ("XYZ", "organized", 1, 1), encoder, sink);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) writer = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  guint count = 0;

  if (g_str_has_suffix (sink, "filesink"))
    g_object_set (writer, "location", file, NULL);
  /* Each stream starts a new file. */
  for (guint stream = 0; stream < 2; stream++) {
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        GST_CLOCK_TIME_NONE, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr (GError) error = NULL;
    g_autofree gchar *bytes = NULL;
    gsize size;

    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_EOS) {
      fail_unless_equals_int (GST_MESSAGE_TYPE (message), GST_MESSAGE_ERROR);
      gst_message_parse_error (message, &error, NULL);
      fail_unless (strstr (error->message, "Use multifilesink"), "%s", error->message);
      count++;
    }
    gst_element_set_state (pipeline, GST_STATE_NULL);
    fail_unless (g_file_get_contents (file, &bytes, &size, NULL));
    /* The point's twelve zero bytes end the header's text. */
    fail_unless (g_str_equal (sink, "fakesink") || (size > 12 && size == strlen (bytes) + 12));
  }
  return count;
}

GST_START_TEST (test_several_clouds_in_one_file)
{
  const gchar *encoder = __i__ ? "pcdenc" : "plyenc";

  fail_unless_equals_int (count_errors (encoder, 3, "filesink"), 2);
  fail_unless_equals_int (
      count_errors (encoder, 3, "queue ! identity sleep-time=50000 ! filesink"), 2);
  fail_unless_equals_int (count_errors (encoder, 1, "filesink"), 0);
  fail_unless_equals_int (count_errors (encoder, 3, "multifilesink"), 0);
  fail_unless_equals_int (count_errors (encoder, 3, "fakesink"), 0);
}
GST_END_TEST;

static Suite *
cloudenc_suite (void)
{
  Suite *suite = suite_create ("cloudenc");
  TCase *test_case = clv_test_case_new (suite, "files");

  tcase_add_test (test_case, test_ply);
  tcase_add_test (test_case, test_pcd);
  tcase_add_loop_test (test_case, test_wrong_size, 0, 2);
  tcase_add_loop_test (test_case, test_several_clouds_in_one_file, 0, 2);
  return suite;
}

GST_CHECK_MAIN (cloudenc);

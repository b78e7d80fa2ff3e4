/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What npyenc makes of each layout, and what its file holds at each moment. */

#include <glib/gstdio.h>

#include "clvision/memory/layout.h"
#include "files.h"
#include "picture.h"

#define HEADER_SIZE 128
#define GRAY(width) "video/x-raw,format=GRAY8,width=" #width ",height=1,framerate=30/1"

/* Returns the array's data. */
static const guint8 *
expect_array (GBytes *file, const gchar *descr, const gchar *shape, gsize data_size)
{
  const gchar *bytes = g_bytes_get_data (file, NULL);
  g_autofree gchar *dictionary = g_strdup_printf (DICTIONARY ("%s", "%s"), descr, shape);

  assert_equals_uint64 (g_bytes_get_size (file), HEADER_SIZE + data_size);
  fail_unless (memcmp (bytes, "\x93NUMPY\1\0\x76\0", 10) == 0 && bytes[HEADER_SIZE - 1] == '\n');
  g_autofree gchar *text = g_strchomp (g_strndup (bytes + 10, HEADER_SIZE - 10));
  assert_equals_string (text, dictionary);
  return (const guint8 *) bytes + HEADER_SIZE;
}

static GBytes *
encode (GstHarness *harness, GstBuffer *frame)
{
  assert_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
  return gst_harness_take_all_data_as_bytes (harness);
}

static void
check_format (GstHarness *harness, const gchar *format, gint padding, GRand *random)
{
  g_autoptr (ClvPicture) picture = clv_picture_new (format, 5, 3);
  const gsize size = picture->full_scale > 255 ? 2 : 1, channels = picture->n_planes;
  g_autofree gchar *shape = g_strdup_printf ("(1, 3, 5, %zu)", channels);

  clv_picture_randomize (picture, random);
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  g_autoptr (GBytes) file = encode (harness, clv_picture_to_buffer (picture, padding));
  const guint8 *data = expect_array (file, size == 2 ? "<u2" : "|u1", shape, 15 * channels * size);

  for (gsize i = 0; i < 15 * channels; i++) {
    const guint got = size == 2 ? GST_READ_UINT16_LE (data + 2 * i) : data[i];
    if (got != picture->planes[i % channels].values[i / channels])
      fail ("%s, padded by %d: sample %zu is %u", format, padding, i, got);
  }
}

GST_START_TEST (test_every_video_format_gives_channels_in_order)
{
  g_auto (GStrv) formats = g_strsplit (
      GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS ", GBR, GBRA, GBR_10LE, GBRA_12LE", ", ", -1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GstHarness *harness = clv_harness_new ("npyenc", NULL);

  for (gchar **format = formats; *format; format++) {
    check_format (harness, *format, 0, random);
    check_format (harness, *format, 3, random);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_every_point_format)
{
  static const struct {
    const gchar *format;
    guint words;
    gboolean has_color;
    gfloat channels[9];
  } cases[] = { { "XYZ", 3, FALSE, { 1, 2, 3 } }, { "XYZRGB", 4, TRUE, { 1, 2, 3, 255, 20, 10 } },
    { "XYZN", 6, FALSE, { 1, 2, 3, 4, 5, 6 } },
    { "XYZRGBN", 7, TRUE, { 1, 2, 3, 255, 20, 10, 5, 6, 7 } } };
  const gsize words = cases[__i__].words, channels = words + (cases[__i__].has_color ? 2 : 0);
  g_autofree gchar *caps = g_strdup_printf (
      "application/x-pointcloud,format=%s,layout=organized,width=3,height=2,framerate=0/1",
      cases[__i__].format);
  g_autofree gchar *shape = g_strdup_printf ("(1, 2, 3, %zu)", channels);
  GstHarness *harness = clv_harness_new ("npyenc", caps);
  GstBuffer *cloud = gst_buffer_new_allocate (NULL, 6 * words * 4, NULL);

  for (gsize i = 0; i < 6; i++) {
    gst_buffer_fill (cloud, i * words * 4, (const gfloat[]){ 1, 2, 3, 4, 5, 6, 7 }, words * 4);
    if (cases[__i__].has_color)
      gst_buffer_fill (cloud, i * words * 4 + 12, (const guint8[]){ 10, 20, 255, 255 }, 4);
  }
  g_autoptr (GBytes) file = encode (harness, cloud);
  const guint8 *data = expect_array (file, "<f4", shape, 6 * channels * 4);
  for (gsize i = 0; i < 6 * channels; i++)
    assert_equals_float (GST_READ_FLOAT_LE (data + 4 * i), cases[__i__].channels[i % channels]);
  gst_harness_teardown (harness);
}
GST_END_TEST

static void
expect_file (const gchar *path, const gchar *shape, const gchar *data)
{
  gchar *bytes;
  gsize size;

  fail_unless (g_file_get_contents (path, &bytes, &size, NULL));
  g_autoptr (GBytes) file = g_bytes_new_take (bytes, size);
  assert_equals_string ((const gchar *) expect_array (file, "|u1", shape, strlen (data)), data);
}

static GstFlowReturn
push_text (GstHarness *harness, const gchar *text)
{
  return gst_harness_push (harness, gst_buffer_new_memdup (text, strlen (text)));
}

/* The sink is a filesink, whose buffers the harness also gets. */
static GstHarness *
start_file (const gchar *path)
{
  g_autofree gchar *description = g_strdup_printf (
      "npyenc ! tee name=t ! filesink async=false location=\"%s\" t. ! identity", path);

  return clv_harness_new (description, GRAY (4));
}

GST_START_TEST (test_the_file_is_valid_after_every_frame)
{
  g_autofree gchar *path = file_new_path ();
  GstHarness *harness = start_file (path);
  GstSegment segment;

  assert_equals_int (push_text (harness, "abcd"), GST_FLOW_OK);
  expect_file (path, "(1, 1, 4, 1)", "abcd");
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  gst_harness_push_event (harness, gst_event_new_gap (0, GST_SECOND));
  assert_equals_int (push_text (harness, "efgh"), GST_FLOW_OK);
  expect_file (path, "(2, 1, 4, 1)", "abcdefgh");

  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  assert_equals_int (push_text (harness, "ijkl"), GST_FLOW_OK);
  expect_file (path, "(1, 1, 4, 1)", "ijkl");

  gst_harness_set_src_caps_str (harness, GRAY (8));
  assert_equals_int (push_text (harness, "too wide"), GST_FLOW_NOT_NEGOTIATED);
  clv_harness_expect_error (harness, "changes after 1 of them");
  gst_harness_teardown (harness);
  expect_file (path, "(1, 1, 4, 1)", "ijkl");
  g_remove (path);
}
GST_END_TEST

GST_START_TEST (test_no_frames_give_an_empty_array)
{
  g_autofree gchar *path = file_new_path ();
  GstHarness *harness = start_file (path);

  gst_harness_push_event (harness, gst_event_new_eos ());
  gst_harness_teardown (harness);
  expect_file (path, "(0, 1, 4, 1)", "");
  g_remove (path);
}
GST_END_TEST

GST_START_TEST (test_a_buffer_of_the_wrong_size_is_refused)
{
  GstHarness *harness = clv_harness_new ("npyenc", GRAY (4));

  assert_equals_int (push_text (harness, "abc"), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "blocksize=4");
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_encoder_tests (TCase *test_case)
{
  tcase_add_test (test_case, test_every_video_format_gives_channels_in_order);
  tcase_add_loop_test (test_case, test_every_point_format, 0, 4);
  tcase_add_test (test_case, test_the_file_is_valid_after_every_frame);
  tcase_add_test (test_case, test_no_frames_give_an_empty_array);
  tcase_add_test (test_case, test_a_buffer_of_the_wrong_size_is_refused);
}

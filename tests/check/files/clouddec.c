/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "decoding.h"

#define PLY(count, properties, data) \
  "ply\nformat ascii 1.0\nelement vertex " count "\n" PLY_XYZ properties "end_header\n" data
#define COLORS(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"
#define DOUBLES "FIELDS x y z\nSIZE 8 8 8\nPOINTS 2\nDATA ascii\n"
#define FAR_POINTS DOUBLES "500000.125 5400000.1 1\n500002 5400004.1 3\n"

static void
expect (const Sample *sample, gsize piece_size, gboolean is_whole)
{
  GstHarness *harness = decoder_new (sample->decoder);
  g_autofree gchar *result = decode (harness, sample->bytes, sample->size, piece_size);

  fail_unless (
      is_whole ? g_str_equal (result, sample->expected) : !!strstr (result, sample->expected),
      "got '%s', not '%s'", result, sample->expected);
  gst_harness_teardown (harness);
}

GST_START_TEST (test_each_encoding_in_pieces_of_any_size)
{
  const gsize sizes[] = { 1, 2, 13, G_MAXINT };

  for (guint i = 0; i < n_samples * G_N_ELEMENTS (sizes); i++)
    expect (&samples[i % n_samples], sizes[i / n_samples], TRUE);
}
GST_END_TEST

GST_START_TEST (test_files_as_tools_write_them)
{
  static const Sample cases[] = {
    { "plydec", BYTES (PLY ("0", "", "")), "XYZ compact " },
    { "pcddec", BYTES (PCD_XYZ "WIDTH 0\nHEIGHT 1\nPOINTS 0\nDATA binary\n"), "XYZ compact " },
    { "plydec", BYTES ("\xef\xbb\xbf" PLY ("2", "", " 1\t2  3 \r\n\n4 5 6")),
        "XYZ compact (1 2 3) (4 5 6) " },
    { "pcddec", BYTES ("COLUMNS x y z\rPOINTS 2\rDATA ascii\r1.#QNAN 0 0\r1 2 3\r\0\0"),
        "XYZ compact (1 2 3) " },
    { "plydec", BYTES (PLY ("1", COLORS ("float"), "0 0 0 1 0.5 0\n")),
        "XYZRGB compact (0 0 0 ffff8000) " },
    { "plydec", BYTES (PLY ("2", COLORS ("float"), "0 0 0 1 1 0\n0 0 0 200 0 0\n")),
        "XYZRGB compact (0 0 0 ff010100) (0 0 0 ffc80000) " },
    { "plydec", BYTES (PLY ("1", COLORS ("int"), "0 0 0 255 1 0\n")),
        "XYZRGB compact (0 0 0 ffff0100) " },
    { "plydec", BYTES (PLY ("1", COLORS ("char"), "0 0 0 -1 200 1\n")),
        "XYZRGB compact (0 0 0 ffffc801) " },
    { "plydec ! application/x-pointcloud,format=XYZ,layout=organized ! identity",
        BYTES (PLY ("2", COLORS ("uchar"), "1 2 3 0 0 0\nnan 0 0 0 0 0\n")),
        "XYZ organized (1 2 3) (nan nan nan) " },
    { "pcddec ! application/x-pointcloud,layout=compact ! identity",
        BYTES (PCD_XYZ "WIDTH 1\nHEIGHT 2\nDATA ascii\nnan nan nan\n1 2 3\n"),
        "XYZ compact (1 2 3) " },
    { "pcddec origin=<500000.0,5400000.0,0.0>", BYTES (FAR_POINTS),
        "XYZ compact (0.125 0.1 1) (2 4.1 3) " },
    /* In millimetres, floats lose more than 0.001, but no origin would help. */
    { "pcddec", BYTES (DOUBLES "0 0 0\n200000.01 0 0\n"), "XYZ compact (0 0 0) (200000 0 0) " },
    /* Several files in a row, in one stream. */
    { "plydec", BYTES (PLY ("1", "", "1 2 3\n") PLY ("2", "", "4 5 6\n7 8 9\n") PLY ("0", "", "")),
        "XYZ compact (1 2 3) XYZ compact (4 5 6) (7 8 9) XYZ compact " },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    expect (&cases[i / 2], i % 2 ? 1 : G_MAXINT, TRUE);
}
GST_END_TEST

GST_START_TEST (test_errors_name_their_cause)
{
  static const Sample cases[] = {
    { "plydec", BYTES (""), "error: The file is empty" },
    { "plydec", BYTES ("\x89PNG\r\n"), "error: The file does not start with a PLY header" },
    { "pcddec", BYTES (PLY ("0", "", "")), "error: The file does not start with a PCD header" },
    { "plydec", BYTES (PLY ("-1", "", "")), "error: Line 3 of the header: '-1' is not a count" },
    { "plydec", BYTES (PLY ("100000001", "", "")), "at most 100 million" },
    { "plydec", BYTES (PLY ("100000000", "", "1 2 3\n")), "ends before vertex 2 of 100000000" },
    { "plydec", BYTES (PLY ("1", "", "1 2 3\n4 5 6\n")), "goes on after all that its header" },
    { "plydec", BYTES (PLY ("1", "", "1 2 3 4\n")), "error: Line 8: It has 4 numbers" },
    { "plydec", BYTES (PLY ("1", "", "1,5 2 3\n")), "error: Line 8: '1,5' is not a number" },
    { "plydec", BYTES (PLY ("1", "property real w\n", "")), "'real' is no type" },
    { "plydec ! application/x-pointcloud,format=XYZN ! identity", BYTES (PLY ("0", "", "")),
        "Ask for no fields that it lacks" },
    { "pcddec", BYTES ("FIELDS x y\nPOINTS 0\nDATA ascii\n"), "lack one of the fields x, y and z" },
    { "pcddec", BYTES (PCD_XYZ "WIDTH 2\nHEIGHT 2\nPOINTS 3\nDATA ascii\n"), "POINTS is 3, but" },
    { "pcddec", BYTES (PCD_XYZ "COUNT 1 1\n"), "COUNT has 2 entries" },
    { "pcddec", BYTES (PCD_XYZ "POINTS 1\nDATA binary_compressed\n\2\0\0\0\14\0\0\0\x20\0"),
        "compressed data is damaged" },
    { "pcddec", BYTES (PCD_XYZ "POINTS 16777216\nDATA binary_compressed\n\2\0\0\0\0\0\0\14\0\0"),
        "but only 2 follow" },
    { "pcddec", BYTES (FAR_POINTS), "Set origin=\"<500001,5400002,2>\"" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect (&cases[i], G_MAXINT, FALSE);
}
GST_END_TEST

GST_START_TEST (test_a_file_that_is_cut_off_anywhere_is_an_error)
{
  for (const Sample *sample = samples; sample < samples + n_samples; sample++) {
    GstHarness *harness = decoder_new (sample->decoder);
    const gsize needed = sample->size - (sample->bytes[sample->size - 1] == '\n');

    for (gsize size = 0; size < needed; size++) {
      g_autofree gchar *result = decode (harness, sample->bytes, size, G_MAXINT);

      fail_unless (
          g_str_has_prefix (result, "error: ") && (size < 16 || strstr (result, "cut off")),
          "%" G_GSIZE_FORMAT " bytes gave '%s'", size, result);
    }
    gst_harness_teardown (harness);
  }
}
GST_END_TEST

GST_START_TEST (test_the_next_file_does_not_complete_a_cut_one)
{
  for (const Sample *sample = samples; sample < samples + n_samples; sample++) {
    GstHarness *harness = decoder_new (sample->decoder);

    gst_harness_push (harness, gst_buffer_new_memdup (sample->bytes, sample->size - 3));
    gst_harness_push (harness, gst_buffer_new_memdup (sample->bytes, sample->size));
    clv_harness_expect_error (harness, "cut off");
    assert_equals_int (gst_harness_buffers_received (harness), 0);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST

/* The error comes without the end of the stream, with short lines or one that never ends. */
GST_START_TEST (test_a_header_over_64_kib_is_refused_at_once)
{
  g_autoptr (GString) header = g_string_new ("ply\ncomment ");
  GstHarness *harness = decoder_new ("plydec");

  while (header->len <= 65536)
    g_string_append (header, __i__ ? "again\ncomment " : "again ");
  assert_equals_int (
      gst_harness_push (harness, gst_buffer_new_memdup (header->str, header->len)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "over 64 KiB");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_clouds_have_the_times_and_metas_of_their_files)
{
  g_autoptr (GstCaps) reference = gst_caps_new_empty_simple ("timestamp/x-unix");
  GstHarness *harness = decoder_new ("plydec");

  for (guint i = 1; i <= 2; i++) {
    GstBuffer *file = gst_buffer_new_memdup (BYTES (PLY ("1", "", "1 2 3")));

    GST_BUFFER_PTS (file) = i * GST_SECOND;
    gst_buffer_add_reference_timestamp_meta (file, reference, 100 + i, GST_CLOCK_TIME_NONE);
    gst_harness_push (harness, file);
  }
  gst_harness_push_event (harness, gst_event_new_eos ());

  for (guint i = 1; i <= 2; i++) {
    g_autoptr (GstBuffer) cloud = gst_harness_try_pull (harness);

    fail_unless (cloud && GST_BUFFER_PTS (cloud) == i * GST_SECOND);
    assert_equals_uint64 (
        gst_buffer_get_reference_timestamp_meta (cloud, NULL)->timestamp, 100 + i);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

static Suite *
clouddec_suite (void)
{
  Suite *suite = suite_create ("clouddec");
  TCase *test_case = clv_test_case_new (suite, "files");

  tcase_add_test (test_case, test_each_encoding_in_pieces_of_any_size);
  tcase_add_test (test_case, test_files_as_tools_write_them);
  tcase_add_test (test_case, test_errors_name_their_cause);
  tcase_add_test (test_case, test_a_file_that_is_cut_off_anywhere_is_an_error);
  tcase_add_test (test_case, test_the_next_file_does_not_complete_a_cut_one);
  tcase_add_loop_test (test_case, test_a_header_over_64_kib_is_refused_at_once, 0, 2);
  tcase_add_test (test_case, test_clouds_have_the_times_and_metas_of_their_files);
  add_fuzz_tests (clv_test_case_new (suite, "fuzz"));
  return suite;
}

GST_CHECK_MAIN (clouddec)

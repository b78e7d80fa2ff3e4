/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What is too large, or of the wrong kind, is refused before any memory is spent on it. */

#include <sys/resource.h>
#include <unistd.h>

#include "shim.h"
#include "subjects.h"

#define HEADROOM (256 << 20)
#define LARGEST ", width=16384, height=16384, framerate=25/1"

/* From now on the process can grow by much less than any of the frames here. */
static void
cap_memory (void)
{
  g_autofree gchar *sizes = NULL;
  struct rlimit limit;

  fail_unless (g_file_get_contents ("/proc/self/statm", &sizes, NULL, NULL));
  getrlimit (RLIMIT_AS, &limit);
  limit.rlim_cur = g_ascii_strtoull (sizes, NULL, 10) * sysconf (_SC_PAGESIZE) + HEADROOM;
  fail_unless (setrlimit (RLIMIT_AS, &limit) == 0);
}

static void
lift_cap (void)
{
  struct rlimit limit;

  getrlimit (RLIMIT_AS, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit (RLIMIT_AS, &limit);
}

/* Sends @caps and a buffer that is no frame, and expects one error, with @text, and no memory. */
static void
expect_refusal (GstHarness *harness, const gchar *caps, const gchar *text)
{
  const guint created = clv_shim_count_calls ("clCreateBuffer");

  cap_memory ();
  gst_harness_set_src_caps_str (harness, caps);
  fail_if (gst_harness_push (harness, gst_buffer_new_allocate (NULL, 1, NULL)) == GST_FLOW_OK);
  lift_cap ();
  clv_harness_expect_error (harness, text);
  clv_harness_expect_no_error (harness);
  fail_unless_equals_int (clv_shim_count_calls ("clCreateBuffer"), created);
  gst_harness_teardown (harness);
}

static gchar *
with_size (const gchar *caps, gint width, gint height)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);

  gst_caps_set_simple (parsed, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  return gst_caps_to_string (parsed);
}

CLV_SUBJECT_TEST (test_sides_past_the_limit)
{
  g_autofree gchar *wide = with_size (subject->caps[0], 16385, 1);
  g_autofree gchar *huge = with_size (subject->caps[0], G_MAXINT, G_MAXINT);

  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");
  expect_refusal (
      clv_stream_new (subject, 0), wide, "16385x1. Scale or crop them to at most 16384");
  expect_refusal (clv_harness_new (subject->description, NULL), huge, "at most 16384");
}

CLV_SUBJECT_TEST (test_format_that_is_not_listed)
{
  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");
  expect_refusal (clv_harness_new (subject->description, NULL),
      "video/x-raw, format=RGB8P, width=8, height=8, framerate=0/1", "RGB8P");
}

CLV_SUBJECT_TEST (test_asking_about_caps_is_no_error)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, 1);
  g_autoptr (GstCaps) other = gst_caps_from_string ("video/x-raw, format=RGB8P, width=8, height=8");
  GstHarness *harness = clv_stream_new (subject, 0);

  fail_if (gst_pad_peer_query_accept_caps (harness->srcpad, other));
  clv_stream_expect (harness, 0, expected);
  clv_harness_expect_no_error (harness);
  gst_harness_teardown (harness);
}

CLV_SUBJECT_TEST (test_frames_past_the_devices_limit)
{
  g_autofree gchar *caps = with_size (subject->caps[0], 16384, 8192);

  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");
  clv_shim_limit_buffers (128 << 20);
  expect_refusal (clv_harness_new (subject->description, NULL), caps, "allows 134217728");
}

/* The caps are within all limits, so the first fault is the size of the buffer. */
CLV_SUBJECT_TEST (test_caps_alone_take_no_memory)
{
  g_autofree gchar *caps = with_size (subject->caps[0], 16384, 4096);

  if (clv_subject_has_threads (subject))
    clv_test_skip ("needs a subject without threads");
  expect_refusal (clv_harness_new (subject->description, NULL), caps, "A buffer has 1 bytes");
}

GST_START_TEST (test_frames_of_4_gib)
{
  const gchar *const cases[][2] = {
    { "clconvolve", "video/x-array, type=F32, channels=4" LARGEST },
    { "clcumsum", "video/x-array, type=F32, channels=64" LARGEST },
    { "clcovariance", "application/x-pointcloud, format=XYZRGB, layout=compact" LARGEST },
    { "cldepthtocloud fx=1 fy=1 ! capsfilter caps=application/x-pointcloud,format=XYZRGB",
        "video/x-raw, format=GRAY16_LE" LARGEST },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_refusal (clv_harness_new (cases[i][0], NULL), cases[i][1], "less than 4 GiB");
}
GST_END_TEST;

static void
expect_refused_setting (const gchar *description, const gchar *text)
{
  const gchar *caps = "video/x-raw, format=RGBA, width=640, height=480, framerate=25/1";
  GstHarness *harness = clv_harness_new (description, caps);

  cap_memory ();
  fail_unless_equals_int (gst_harness_push (harness, clv_frame_new (caps, 0, 0)), GST_FLOW_ERROR);
  lift_cap ();
  clv_harness_expect_error (harness, text);
  fail_unless_equals_int (clv_shim_count_calls ("clCreateBuffer"), 0);
  gst_harness_teardown (harness);
}

GST_START_TEST (test_windows_and_taps_past_the_limit)
{
  g_autoptr (GString) taps = g_string_new ("clconvolve taps-y=<1");

  for (guint i = 1; i < 515; i++)
    g_string_append (taps, ",1");
  expect_refused_setting (g_string_append_c (taps, '>')->str, "taps-y");
  expect_refused_setting ("clcumsum window=2147483647", "window=2147483647 would need");
  expect_refused_setting ("clcumsum mode=mean window=1000000", "window=1000000 would need");
}
GST_END_TEST;

GST_START_TEST (test_radius_past_the_limit_is_not_taken)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("clconvolve", NULL));
  gdouble sigma;
  guint radius;

  g_object_set (element, "radius", 256, "sigma", 85.0, NULL);
  /* GLib 2.76 made this warning a critical. */
  if (glib_check_version (2, 76, 0)) {
    ASSERT_WARNING (g_object_set (element, "radius", 257, NULL));
    ASSERT_WARNING (g_object_set (element, "sigma", 1e9, NULL));
  } else {
    ASSERT_CRITICAL (g_object_set (element, "radius", 257, NULL));
    ASSERT_CRITICAL (g_object_set (element, "sigma", 1e9, NULL));
  }
  g_object_get (element, "radius", &radius, "sigma", &sigma, NULL);
  fail_unless (radius == 256 && sigma == 85);
}
GST_END_TEST;

/* An analyzer's window grows with the frames that come. */
GST_START_TEST (test_longest_window_takes_no_memory_in_advance)
{
  const ClvSubject subject = {
    __i__ ? "clcovariance name=subject" : "cldesatestimator name=subject layout=alpha",
    { "video/x-raw, format=RGBA, width=40, height=24, framerate=25/1" },
  };
  GstHarness *harness = clv_stream_new (&subject, 0);
  GstElement *element = clv_harness_get (harness, "subject");
  g_autoptr (GstStructure) result = NULL;
  guint64 frames = 0;

  gst_buffer_unref (clv_stream_process (harness, 0));
  cap_memory ();
  g_object_set (element, "window", G_MAXINT, NULL);
  for (guint i = 1; i < 20; i++)
    gst_buffer_unref (clv_stream_process (harness, i));
  lift_cap ();
  g_object_get (element, "result", &result, NULL);
  fail_unless (gst_structure_get_uint64 (result, "frames", &frames) && frames >= 19);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
faults_limits_suite (void)
{
  Suite *suite = suite_create ("faults-limits");
  TCase *test_case = clv_test_case_new (suite, "limits");

  clv_add_subject_test (test_case, test_sides_past_the_limit);
  clv_add_subject_test (test_case, test_format_that_is_not_listed);
  clv_add_subject_test (test_case, test_asking_about_caps_is_no_error);
  clv_add_subject_test (test_case, test_frames_past_the_devices_limit);
  clv_add_subject_test (test_case, test_caps_alone_take_no_memory);
  tcase_add_test (test_case, test_frames_of_4_gib);
  tcase_add_test (test_case, test_windows_and_taps_past_the_limit);
  tcase_add_test (test_case, test_radius_past_the_limit_is_not_taken);
  tcase_add_loop_test (test_case, test_longest_window_takes_no_memory_in_advance, 0, 2);
  return suite;
}

GST_CHECK_MAIN (faults_limits)

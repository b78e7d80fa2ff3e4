/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Properties that change while frames flow. */

#include <gst/controller/controller.h>

#include "reference.h"

/* Large enough for the GPU shape to unroll its tile. */
static ClvPicture *
noise (const gchar *format, gint width)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  ClvPicture *picture = clv_picture_new (format, width, 205);

  clv_picture_randomize (picture, random);
  return picture;
}

GST_START_TEST (test_sigma_sweep_builds_and_allocates_nothing)
{
  GstHarness *harness = clv_harness_new ("clconvolve sigma=0", NULL);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (ClvPicture) picture = noise ("NV12", 322);
  Filter filter = filter_default ();
  guint64 builds = 0, allocations = 0;

  for (gint frame = 0; frame <= 60; frame++) {
    filter.sigma = 50 - ABS (frame - 30) * 50.0 / 30;
    filter_check (harness, &filter, picture, 0);
    if (frame == 0)
      builds = clv_stat (element, "builds");
    if (frame == 9)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "frames"), 61);
  fail_unless_equals_uint64 (clv_stat (element, "builds"), builds);
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static const struct {
  const gchar *format;
  gint radius;
  const gchar *border;
  gint width;
} unrolled_cases[] = {
  { "RGBA", 8, "zero", 322 },
  { "BGRx", 8, "replicate", 322 },
  { "GRAY8", 3, "mirror", 322 },
  { "RGB", 2, "wrap", 322 },
  { "F32x2", 1, "replicate", 322 },
  /* Rows of whole 16 bytes are loaded and stored in other ways. */
  { "BGRx", 8, "mirror", 608 },
  { "GRAY8", 21, "zero", 1312 },
};

GST_START_TEST (test_unrolling_changes_no_bit)
{
  GstHarness *from_start = clv_harness_new ("clconvolve", NULL);
  GstHarness *animated = clv_harness_new ("clconvolve sigma=20", NULL);
  g_autoptr (ClvPicture) picture =
      noise (unrolled_cases[__i__].format, unrolled_cases[__i__].width);
  Filter filter = filter_default ();

  filter.sigma = 3;
  filter.radius = unrolled_cases[__i__].radius;
  filter.border = unrolled_cases[__i__].border;
  filter_check (from_start, &filter, picture, 0);
  g_autoptr (ClvPicture) expected = clv_picture_process (from_start, picture, 0);

  /* The general kernel runs first, and the unrolled one takes over some frames later. */
  clv_picture_free (clv_picture_process (animated, picture, 0));
  filter_apply_to (&filter, clv_harness_get (animated, "clconvolve"));
  for (gint frame = 0; frame < 20; frame++) {
    g_autoptr (ClvPicture) actual = clv_picture_process (animated, picture, 0);
    clv_picture_expect (actual, expected, 0, unrolled_cases[__i__].format);
  }
  gst_harness_teardown (from_start);
  gst_harness_teardown (animated);
}
GST_END_TEST;

GST_START_TEST (test_controller_sets_each_frame)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  GstObject *element = GST_OBJECT (clv_harness_get (harness, "clconvolve"));
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 9, 1);
  Filter filter = filter_default ();

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 4 * GST_SECOND, 2);
  gst_object_add_control_binding (
      element, gst_direct_control_binding_new_absolute (element, "sigma", source));
  picture->planes[0].values[4] = 255;
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));

  for (gint second = 0; second <= 4; second++) {
    GstBuffer *input = clv_picture_to_buffer (picture, 0);
    g_autoptr (ClvPicture) actual = clv_picture_new_like (picture);
    gdouble gain;

    GST_BUFFER_PTS (input) = second * GST_SECOND;
    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    clv_picture_read_buffer (actual, output);
    filter.sigma = second / 2.0;
    g_autoptr (ClvPicture) expected = filter_picture (&filter, picture, &gain);
    clv_picture_expect (actual, expected, 0.6, "controlled");
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

typedef struct {
  GObject *element;
  gint stop;
} Toggler;

static gpointer
toggle_taps (gpointer data)
{
  Toggler *toggler = data;

  for (guint n = 0; !g_atomic_int_get (&toggler->stop); n++) {
    gst_util_set_object_arg (toggler->element, "taps-x", n % 2 ? "<1,0,0>" : "<0,0,0,0,1>");
    g_usleep (50);
  }
  return NULL;
}

GST_START_TEST (test_settings_from_another_thread_apply_whole)
{
  GstHarness *harness = clv_harness_new ("clconvolve taps-x=<1,0,0> border=wrap", NULL);
  Toggler toggler = { G_OBJECT (clv_harness_get (harness, "clconvolve")), FALSE };
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8, interlace-mode=interleaved", 8, 4);
  GThread *thread = g_thread_new ("toggler", toggle_taps, &toggler);

  for (gint i = 0; i < 32; i++)
    picture->planes[0].values[i] = i % 8;
  for (gint frame = 0; frame < (clv_test_is_simulated () ? 3 : 300); frame++) {
    g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
    const gint shift = (gint) actual->planes[0].values[0];

    fail_unless (shift == 1 || shift == 6);
    for (gint i = 0; i < 32; i++)
      fail_unless_equals_float (actual->planes[0].values[i], (i + shift) % 8);
  }
  g_atomic_int_set (&toggler.stop, TRUE);
  g_thread_join (thread);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_live_suite (void)
{
  Suite *suite = suite_create ("convolve-live");
  TCase *test_case = clv_test_case_new (suite, "live");

  clv_test_add_large (test_case, test_sigma_sweep_builds_and_allocates_nothing);
  clv_test_add_large_loop (
      test_case, test_unrolling_changes_no_bit, 0, G_N_ELEMENTS (unrolled_cases));
  tcase_add_test (test_case, test_controller_sets_each_frame);
  tcase_add_test (test_case, test_settings_from_another_thread_apply_whole);
  return suite;
}

GST_CHECK_MAIN (convolve_live)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The numbers that come out. */

#include <math.h>

#include "clvision/memory/layout.h"
#include "model.h"

static const struct {
  const gchar *properties;
  const gchar *format;
  guint frames;
  gdouble in[10];
  gdouble out[10];
} histories[] = {
  { "mode=mean", "GRAY8", 10, { 10, 20, 30, 40, 50, 60, 70, 80, 90, 100 },
      { 10, 15, 20, 25, 30, 35, 40, 45, 50, 55 } },
  { "mode=mean window=2", "GRAY8", 4, { 0, 1, 2, 3 }, { 0, 0, 2, 2 } },
  { "mode=mean ignore-zero=true", "GRAY16_LE", 3, { 1000, 0, 1004 }, { 1000, 1000, 1002 } },
  { "mode=mean ignore-zero=true window=2", "GRAY16_BE", 4, { 0, 9, 0, 0 }, { 0, 9, 9, 0 } },
  { "mode=mean ignore-zero=true window=2", "GRAY16_LE", 6, { 900, 65535, 65535, 904, 65535, 0 },
      { 900, 900, 65535, 904, 904, 0 } },
  { "mode=mean ignore-zero=true", "1", 3, { 900, 65535, 904 }, { 900, 900, 902 } },
  { "ignore-zero=true", "GRAY16_LE", 2, { 900, 65535 }, { 900, 66435 } },
  { "mode=mean ignore-zero=true", "1", 4, { NAN, 1, 0, 2 }, { 0, 1, 1, 1.5 } },
  { "mode=mean ignore-zero=true", "1", 4, { INFINITY, 1, -INFINITY, 2 }, { 0, 1, 1, 1.5 } },
  { "mode=mean ignore-zero=true window=2", "1", 4, { 1, INFINITY, 3, 5 }, { 1, 1, 3, 4 } },
  { "ignore-zero=true", "1", 4, { 1, INFINITY, NAN, 2 }, { 1, 1, 1, 3 } },
  { "window=2", "1", 4, { 1, NAN, 2, 3 }, { 1, NAN, NAN, 5 } },
  { "window=2", "1", 4, { 1, INFINITY, 2, 3 }, { 1, INFINITY, INFINITY, 5 } },
  { "window=4", "1", 5, { 1e15, 0.1, 0.1, 0.1, 0.1 }, { 1e15, 1e15, 1e15, 1e15, 0.4 } },
  { "mode=mean", "1", 4, { 3e38, 3e38, 3e38, 3e38 }, { 3e38, 3e38, 3e38, 3e38 } },
  { "mode=mean window=3", "1", 4, { 3e38, 3e38, 3e38, 0 }, { 3e38, 3e38, 3e38, 2e38 } },
  { "mode=variance", "GRAY8", 4, { 2, 4, 6, 8 }, { 0, 1, 8.0 / 3, 5 } },
  { "mode=stddev window=2", "GRAY16_LE", 4, { 0, 65535, 65535, 65534 }, { 0, 32767.5, 0, 0.5 } },
  { "mode=variance ignore-zero=true", "1", 4, { 0, 1e30, INFINITY, 1e30 }, { 0, 0, 0, 0 } },
  { "mode=variance window=2", "1", 4, { 1, INFINITY, 2, 4 }, { 0, NAN, NAN, 1 } },
  { "mode=stddev window=4", "1", 5, { 1e15, 1, 3, 1, 3 },
      { 0, 5e14, 4.714045e14, 4.330127e14, 1 } },
};

GST_START_TEST (test_one_pixel_over_time)
{
  g_auto (Model) model = model_new (histories[__i__].properties, histories[__i__].format, 1, 1);

  for (guint frame = 0; frame < histories[__i__].frames; frame++) {
    const gdouble got = model_push_flat (&model, histories[__i__].in[frame]);
    const gdouble expected = histories[__i__].out[frame];
    fail_unless (
        isnan (expected) ? isnan (got) : got == expected || fabs (got / expected - 1) < 1e-6,
        "frame %u: %.9g, not %.9g", frame, got, expected);
  }
}
GST_END_TEST

static void
check_formats (const gchar *mode, const gchar *list)
{
  static const gint paddings[] = { 0, 4, 64, 3 };
  g_auto (GStrv) formats = g_strsplit (list, ", ", -1);
  g_auto (Model) model = model_new (mode, "GRAY8", 1, 1);
  const gboolean is_quick = clv_test_is_simulated ();

  for (gchar **format = formats; *format; format++) {
    for (guint round = 0; round < (is_quick ? 1 : 6); round++) {
      /* A height for each round, so that each starts anew. */
      const gint width =
          round == 1 ? 1 : g_rand_int_range (model.generator, 2, is_quick ? 22 : 300);
      const gint height = round == 0 ? 3 : round == 1 ? 1 : 5 * (gint) round;

      model.padding = paddings[g_rand_int_range (model.generator, 0, G_N_ELEMENTS (paddings))];
      g_object_set (model.element, "window",
          g_rand_int_range (model.generator, 0, is_quick ? 3 : 5), "ignore-zero",
          g_rand_boolean (model.generator), NULL);
      model_send_caps (&model, *format, width, height);
      model_keep_last (&model, 0);
      model_check_random (&model, is_quick ? 3 : 6);
    }
  }
}

GST_START_TEST (test_sums_and_variances_of_the_formats)
{
  check_formats (__i__ ? "mode=variance" : "mode=sum",
      clv_test_is_thorough () ? GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS ", 1, 3, 7"
                              : "BGRx, RGB, GRAY8, GRAY16_LE, 1, 3, 7");
}
GST_END_TEST

/* The shorter list has every layout whose samples need no further program. */
GST_START_TEST (test_means_of_the_formats)
{
  check_formats ("mode=mean",
      clv_test_is_thorough () ? GST_CLV_ALL_FORMATS ", 1, 2, 3, 4"
                              : "I420, NV12, YUY2, RGB, ARGB64, GRAY8, A444_10LE, GBR, GBRA_12LE, "
                                "A420, A422_10LE, NV16, NV24, Y41B, P016_LE, Y444_16LE, 1, 4");
}
GST_END_TEST

GST_START_TEST (test_many_channels_and_long_sides)
{
  g_auto (Model) model = model_new ("window=2", "64", 33, 2);

  model_check_random (&model, 3);
  for (guint i = 0; i < 2; i++) {
    model_send_caps (&model, "BGRx", i ? 1 : GST_CLV_MAX_SIDE, i ? GST_CLV_MAX_SIDE : 1);
    model_keep_last (&model, 0);
    model_check_random (&model, 3);
  }
}
GST_END_TEST

GST_START_TEST (test_float_windows_of_every_length)
{
  static const gchar *const modes[] = { "mode=sum", "mode=mean", "mode=mean ignore-zero=true",
    "mode=variance", "mode=stddev ignore-zero=true" };
  g_auto (Model) model = model_new (modes[__i__], "1", 19, 1);

  for (guint window = 0; window <= (clv_test_is_simulated () ? 5 : 21); window++) {
    g_object_set (model.element, "window", window, NULL);
    g_signal_emit_by_name (model.element, "reset");
    model_keep_last (&model, 0);
    model_check_random (&model, 3 * window + 5);
  }
}
GST_END_TEST

/* The sum of the squares less the square of the sum would leave no digit of these. */
GST_START_TEST (test_a_small_spread_about_a_large_mean)
{
  static const guint windows[] = { 0, 2, 7, 40 };
  g_auto (Model) model = model_new ("mode=variance", __i__ / 2 ? "1" : "GRAY16_LE", 19, 1);

  model.mean = 60000.3;
  model.spread = __i__ / 2 ? 0.1 : 1;
  model.has_holes = __i__ % 2;
  for (guint i = 0; i < G_N_ELEMENTS (windows); i++) {
    g_object_set (model.element, "window", windows[i], "ignore-zero", model.has_holes, NULL);
    g_signal_emit_by_name (model.element, "reset");
    model_keep_last (&model, 0);
    model_check_random (&model, clv_test_is_simulated () ? 10 : 150);
  }
}
GST_END_TEST

/* Each side of the windows at which totals take more bytes. */
GST_START_TEST (test_totals_of_every_size)
{
  static const struct {
    const gchar *format;
    guint window;
    gdouble white;
  } cases[] = { { "GRAY8", 257, 255 }, { "GRAY8", 258, 255 }, { "GRAY16_LE", 32768, 65535 },
    { "GRAY16_LE", 32769, 65535 } };
  g_auto (Model) model = model_new ("mode=mean", cases[__i__].format, 5, 1);

  g_object_set (model.element, "window", cases[__i__].window, "ignore-zero", __i__ == 3, NULL);
  model_check_random (&model, clv_test_is_simulated () ? 3 : 300);
  g_signal_emit_by_name (model.element, "reset");
  for (guint frame = 0; frame < (clv_test_is_simulated () ? 3 : 300); frame++)
    assert_equals_float (model_push_flat (&model, cases[__i__].white), cases[__i__].white);
}
GST_END_TEST

GST_START_TEST (test_a_sum_is_exact_until_it_would_wrap)
{
  g_auto (Model) model = model_new ("", "GRAY16_LE", 1, 1);

  for (guint frames = 1; frames <= 65537; frames++) {
    const gdouble sum = model_push_flat (&model, 65535);
    if (sum != 65535.0 * frames || (frames == 257 && sum != 16842495))
      fail ("%u frames sum to %.0f", frames, sum);
  }
  /* The limit is on the sum, not on the count of frames. */
  assert_equals_float (model_push_flat (&model, 0), G_MAXUINT32);
  assert_equals_int (
      gst_harness_push (model.harness, model_flat_frame (&model, 1)), GST_FLOW_ERROR);
  clv_harness_expect_error (model.harness, "Frame 65538,");
  assert_equals_int (gst_harness_buffers_in_queue (model.harness), 0);
}
GST_END_TEST

GST_START_TEST (test_a_window_that_the_device_cannot_hold_is_refused)
{
  g_auto (Model) model = model_new ("window=2000000000", "GRAY16_LE", 1024, 16);

  assert_equals_int (
      gst_harness_push (model.harness, model_flat_frame (&model, 1)), GST_FLOW_ERROR);
  clv_harness_expect_error (model.harness, "window=2000000000 would need 65536000000000 bytes");
}
GST_END_TEST

void
add_value_tests (TCase *test_case)
{
  tcase_add_loop_test (test_case, test_one_pixel_over_time, 0, G_N_ELEMENTS (histories));
  tcase_add_loop_test (test_case, test_sums_and_variances_of_the_formats, 0, 2);
  tcase_add_test (test_case, test_means_of_the_formats);
  clv_test_add_large (test_case, test_many_channels_and_long_sides);
  tcase_add_loop_test (test_case, test_float_windows_of_every_length, 0, 5);
  tcase_add_loop_test (test_case, test_a_small_spread_about_a_large_mean, 0, 4);
  tcase_add_loop_test (test_case, test_totals_of_every_size, 0, 4);
  clv_test_add_if (clv_test_is_thorough () && !clv_test_is_simulated (),
      "only with --all, and too large for Oclgrind", test_case,
      test_a_sum_is_exact_until_it_would_wrap, 0, 1);
  tcase_add_test (test_case, test_a_window_that_the_device_cannot_hold_is_refused);
}

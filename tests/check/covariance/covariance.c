/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "desaturate/pictures.h"

#define INTEGER_DIGITS 1e-13
#define FLOAT_DIGITS 1e-6

static gdouble
entry (const GstStructure *result, const gchar *field, guint index)
{
  return g_value_get_double (
      gst_value_array_get_value (gst_structure_get_value (result, field), index));
}

static gboolean
counts (const gdouble *sample, gint variables)
{
  for (gint i = 0; i < variables; i++) {
    if (!isfinite (sample[i]))
      return FALSE;
  }
  return TRUE;
}

/* The textbook's two passes, over the samples without a NaN. */
static void
check_result (const GstStructure *result, const Picture *picture, gdouble digits)
{
  const gint n = picture->channels;
  const gdouble *end = &AT (picture, 0, picture->height, 0);
  long double mean[64] = { 0 }, largest = 0;
  g_autofree long double *scatter = g_new0 (long double, (gsize) n *n);
  gsize count = 0;

  for (const gdouble *sample = picture->values; sample < end; sample += n) {
    for (gint i = 0; i < n && counts (sample, n); i++)
      mean[i] += sample[i];
    count += counts (sample, n);
  }
  for (gint i = 0; i < n; i++)
    mean[i] /= MAX (count, 1);
  for (const gdouble *sample = picture->values; sample < end; sample += n) {
    for (gint t = counts (sample, n) ? 0 : n * n; t < n * n; t++)
      scatter[t] += (sample[t / n] - mean[t / n]) * (sample[t % n] - mean[t % n]);
  }
  for (gint t = 0; t < n * n; t++) {
    scatter[t] /= MAX (count, 2) - 1;
    largest = MAX (largest, scatter[t]);
  }

  assert_near (result_number (result, "count"), count, 0);
  assert_equals_int (gst_value_array_get_size (gst_structure_get_value (result, "mean")), n);
  for (gint i = 0; i < n; i++)
    assert_near (
        entry (result, "mean", i), mean[i], digits * sqrtl (largest) + 1e-15 * fabsl (mean[i]));
  for (gint t = 0; t < n * n; t++)
    assert_near (entry (result, "covariance", t), scatter[t], digits * largest);
}

static void
check_picture (GstHarness *harness, const Picture *picture, const gchar *format)
{
  g_autoptr (GstStructure) result = result_for (harness, picture, format, NULL, NULL);

  check_result (result, picture, format_full_scale (format) == 1 ? FLOAT_DIGITS : INTEGER_DIGITS);
}

static const struct {
  const gchar *format;
  gint channels;
} formats[] = {
  { "GRAY8", 1 },
  { "BGR", 3 },
  { "xBGR", 3 },
  { "GRAY16_BE", 1 },
  { "F32", 4 },
  { "F32", 9 },
  { "U32", 3 },
  { "RGBA", 3 },
  { "F32", 1 },
  { "XYZ", 3 },
  { "GRAY16_LE", 1 },
  { "ARGB64", 3 },
  { "F32", 64 },
  { "U32", 64 },
  { "XYZRGB", 3 },
};
#define SIMULATED_FORMATS 7
#define USUAL_FORMATS 10

GST_START_TEST (test_equals_reference_at_any_size)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 1 }, { 9, 3 }, { 8, 2 }, { 67, 5 }, { 1, 301 },
    { 4099, 3 }, { 257, 67 } };
  const gchar *format = formats[__i__].format;
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);

  for (guint s = 0; s < (clv_test_is_simulated () ? 5 : G_N_ELEMENTS (sizes)); s++) {
    g_autoptr (Picture) picture = picture_new_random (
        sizes[s][0], sizes[s][1], formats[__i__].channels, format_full_scale (format), s);

    check_picture (harness, picture, format);
  }
}
GST_END_TEST

GST_START_TEST (test_flat_frame_has_no_covariance)
{
  const gchar *format = formats[__i__].format;
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  g_autoptr (Picture) picture = picture_new (333, 211, formats[__i__].channels, NULL);

  for (gint n = 0; n < picture->width * picture->height * picture->channels; n++) {
    const gint c = n % picture->channels;
    picture->values[n] =
        format_full_scale (format) == 1 ? 1234.567f * (c + 0.1f) : format_full_scale (format) - c;
  }
  g_autoptr (GstStructure) result = result_for (harness, picture, format, NULL, NULL);
  for (gint c = 0; c < picture->channels; c++)
    assert_near (entry (result, "mean", c), picture->values[c], 0);
  for (gint t = 0; t < picture->channels * picture->channels; t++)
    assert_near (entry (result, "covariance", t), 0, 0);
}
GST_END_TEST

GST_START_TEST (test_two_samples_of_seven_variables)
{
  static const gchar *const scales[] = { "none", "sample", "population" };
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  g_autoptr (Picture) picture =
      picture_new (2, 1, 7, (gdouble[]){ 1, 2, 3, 4, 5, 6, 7, 3, 6, 9, 12, 15, 18, 21 });

  for (guint s = 0; s < G_N_ELEMENTS (scales); s++) {
    const gdouble factor = s == 2 ? 1 : 2;

    gst_util_set_object_arg (
        G_OBJECT (clv_harness_get (harness, "clcovariance")), "scale", scales[s]);
    g_autoptr (GstStructure) result = result_for (harness, picture, "F32", NULL, NULL);
    for (gint m = 1; m <= 7; m++) {
      assert_near (entry (result, "mean", m - 1), 2 * m, 0);
      assert_near (entry (result, "eigenvalues", m - 1), m == 1 ? factor * 140 : 0, 1e-12);
      assert_near (entry (result, "eigenvectors", m - 1), m / sqrt (140), 1e-14);
      for (gint n = 1; n <= 7; n++)
        assert_near (entry (result, "covariance", (m - 1) * 7 + n - 1), factor * m * n, 0);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_mask_counts_nonzero_pixels)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  g_autoptr (Picture) picture = picture_new (4, 1, 1, (gdouble[]){ 10, 20, 30, 200 });
  g_autoptr (Picture) mask = picture_new (4, 1, 1, (gdouble[]){ 255, 1, 255, 0 });
  g_autoptr (GstStructure) result = result_for (harness, picture, "GRAY8", mask, "GRAY8");

  assert_near (result_number (result, "count"), 3, 0);
  assert_near (entry (result, "mean", 0), 20, 0);
  assert_near (entry (result, "covariance", 0), 100, 0);
}
GST_END_TEST

GST_START_TEST (test_region_and_color_mask)
{
  const gchar *format = __i__ ? "F32" : "RGB";
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance region=<3,1,29,4>", NULL);
  g_autoptr (Picture) picture =
      picture_new_random (37, 6, __i__ ? 5 : 3, format_full_scale (format), 1);
  g_autoptr (Picture) mask = picture_new (37, 6, 3, NULL);

  for (gint n = 0; n < 37 * 6; n += 2)
    mask->values[n * 3 + n % 3] = 1;
  g_autoptr (GstStructure) result = result_for (harness, picture, format, mask, "BGRA");

  for (gint n = 0; n < 37 * 6; n++) {
    if (n % 2 || n % 37 < 3 || n % 37 >= 32 || n / 37 < 1 || n / 37 >= 5)
      picture->values[n * picture->channels] = NAN;
  }
  check_result (result, picture, __i__ ? FLOAT_DIGITS : INTEGER_DIGITS);
}
GST_END_TEST

GST_START_TEST (test_nan_is_left_out)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  g_autoptr (Picture) row = picture_new (4, 1, 1, (gdouble[]){ 10000, 10001, 10002, NAN });
  g_autoptr (GstStructure) result = result_for (harness, row, "F32", NULL, NULL);

  assert_near (result_number (result, "count"), 3, 0);
  assert_near (entry (result, "covariance", 0), 1, 0);

  for (gint channels = 4; channels <= 9; channels += 5) {
    g_autoptr (Picture) holes = picture_new_random (70, 2, channels, 1, 2);

    for (gint n = 0; n < 140; n += 3)
      holes->values[n * channels + n % channels] = n % 2 ? NAN : INFINITY;
    check_picture (harness, holes, "F32");
    for (gint n = 0; n < 140; n++)
      holes->values[n * channels] = NAN;
    check_picture (harness, holes, "F32");
  }
}
GST_END_TEST

/* Noise, a pattern of two values whose rounding errors all lean one way, and a far first sample. */
GST_START_TEST (test_floats_keep_six_digits_far_from_zero)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);

  for (gint kind = 0; kind < 3; kind++) {
    g_autoptr (Picture) picture = picture_new_random (701, 300, __i__ ? 9 : 4, 1, kind);

    for (gint n = 0; n < 701 * 300 * picture->channels; n++) {
      const gdouble noise = kind == 1 ? n / picture->channels % 2 * 0.7 : picture->values[n];
      picture->values[n] = (gfloat) (kind == 2 && n == 0 ? 2000 : 3000.1 + noise);
    }
    check_picture (harness, picture, "F32");
  }
}
GST_END_TEST

GST_START_TEST (test_large_integers_keep_small_differences)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  g_autoptr (Picture) picture = picture_new_random (99, 3, 3, 2, 3);

  for (gint n = 0; n < 99 * 3 * 3; n++)
    picture->values[n] = G_MAXUINT32 - picture->values[n];
  check_picture (harness, picture, "U32");
}
GST_END_TEST

GST_START_TEST (test_600_white_4k_frames)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance window=0 post-messages=false",
      "video/x-raw,format=GRAY16_LE,width=3840,height=2160,framerate=30/1");
  g_autoptr (GstBuffer) white = gst_harness_create_buffer (harness, (gsize) 3840 * 2160 * 2);

  gst_buffer_memset (white, 0, 0xFF, gst_buffer_get_size (white));
  for (gint n = 0; n < 600; n++)
    gst_buffer_unref (clv_harness_process (harness, gst_buffer_ref (white)));
  gst_harness_push_event (harness, gst_event_new_eos ());

  g_autoptr (GstStructure) result = result_pop (harness);
  fail_unless (result_number (result, "final"));
  assert_near (result_number (result, "count"), 600.0 * 3840 * 2160, 0);
  assert_near (entry (result, "mean", 0), 65535, 0);
  assert_near (entry (result, "covariance", 0), 0, 0);
}
GST_END_TEST

GST_START_TEST (test_compact_clouds_of_any_count)
{
  static const gint points[] = { 40, 0, 1, 7, 64 };
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance",
      "application/x-pointcloud,format=XYZ,layout=compact,width=8,height=8,framerate=0/1");

  for (guint n = 0; n < G_N_ELEMENTS (points); n++) {
    g_autoptr (Picture) cloud = picture_new_random (points[n], 1, 3, 1, n);

    gst_buffer_unref (
        clv_harness_process (harness, points[n] ? picture_pack (cloud, "XYZ") : gst_buffer_new ()));
    g_autoptr (GstStructure) result = result_pop (harness);
    check_result (result, cloud, FLOAT_DIGITS);
  }
  gst_util_set_object_arg (
      G_OBJECT (clv_harness_get (harness, "clcovariance")), "region", "<0,0,1,1>");
  assert_equals_int (gst_harness_push (harness, gst_buffer_new ()), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "layout=organized");
}
GST_END_TEST

static void
push_value (GstHarness *harness, gdouble value, const gchar *format)
{
  g_autoptr (Picture) picture = picture_new (1, 1, 1, &value);

  assert_equals_int (picture_push (harness, picture, format, NULL, NULL), GST_FLOW_OK);
}

static void
expect_mean (GstHarness *harness, gdouble count, gdouble mean, gboolean final)
{
  g_autoptr (GstStructure) result = result_pop (harness);

  assert_near (result_number (result, "count"), count, 0);
  assert_near (result_number (result, "final"), final, 0);
  if (count > 0)
    assert_near (entry (result, "mean", 0), mean, 1e-12);
}

GST_START_TEST (test_interval_and_window)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance interval=2 window=2", NULL);
  GstElement *element = clv_harness_get (harness, "clcovariance");
  g_autoptr (GstStructure) result = NULL;

  for (gint n = 0; n < 6; n++)
    push_value (harness, 10 * n, "GRAY8");
  assert_equals_int (gst_harness_buffers_received (harness), 6);
  expect_mean (harness, 1, 0, FALSE);
  expect_mean (harness, 2, 10, FALSE);
  expect_mean (harness, 2, 30, FALSE);
  g_object_get (element, "result", &result, NULL);
  assert_near (entry (result, "covariance", 0), 200, 1e-12);
  assert_near (result_number (result, "running-time"), 4 * GST_SECOND, 0);

  g_object_set (element, "interval", 1, "window", 0, NULL);
  push_value (harness, 60, "GRAY8");
  expect_mean (harness, 3, 40, FALSE);
  fail_if (clv_harness_pop_message (harness, GST_MESSAGE_ELEMENT));
}
GST_END_TEST

GST_START_TEST (test_what_starts_a_window_afresh)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance window=0", NULL);

  push_value (harness, 10, "GRAY16_LE");
  expect_mean (harness, 1, 10, FALSE);
  push_value (harness, 20, "GRAY16_BE");
  expect_mean (harness, 2, 15, FALSE);
  push_value (harness, 30, "GRAY8");
  expect_mean (harness, 1, 30, FALSE);

  restart_with_flush (harness);
  push_value (harness, 40, "GRAY8");
  expect_mean (harness, 1, 40, FALSE);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_mean (harness, 1, 40, TRUE);

  restart_with_flush (harness);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_mean (harness, 0, 0, TRUE);
}
GST_END_TEST

GST_START_TEST (test_moving_region_creates_nothing)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("clcovariance", NULL);
  GstElement *element = clv_harness_get (harness, "clcovariance");
  g_autoptr (Picture) picture = picture_new_random (500, 400, 1, 1, 0);
  guint64 created = 0;

  for (gint n = 1; n <= 20; n++) {
    g_autofree gchar *region = g_strdup_printf ("<0,0,%d,%d>", 25 * n, 20 * n);

    gst_util_set_object_arg (G_OBJECT (element), "region", region);
    g_autoptr (GstStructure) result = result_for (harness, picture, "F32", NULL, NULL);
    gst_buffer_unref (gst_harness_pull (harness));
    assert_near (result_number (result, "count"), 500 * n * n, 0);
    if (n == 10)
      created = clv_stat (element, "allocations") + clv_stat (element, "builds");
  }
  assert_equals_uint64 (clv_stat (element, "allocations") + clv_stat (element, "builds"), created);
}
GST_END_TEST

static const struct {
  const gchar *description;
  gint mask_width;
  gdouble value;
  const gchar *error;
} refusals[] = {
  { "clcovariance region=<0,0,2>", 0, 0, "region" },
  { "clcovariance region=<1,0,2,1>", 0, 0, "region" },
  { "clcovariance region=<-1,0,2,1>", 0, 0, "region" },
  { "clcovariance region=<0,0,0,1>", 0, 0, "region" },
  { "clcovariance region=<0.5,0,1,1>", 0, 0, "region" },
  { "clcovariance region=<0,0,1e300,1>", 0, 0, "region" },
  { "clcovariance", 3, 0, "2x1, but its mask is 3x1" },
  { "clcovariance", 0, 1e30, "too large" },
};

GST_START_TEST (test_refusals_name_their_cause)
{
  g_autoptr (GstHarness) harness = clv_harness_new (refusals[__i__].description, NULL);
  g_autoptr (Picture) picture = picture_new (2, 1, 1, (gdouble[]){ 0, refusals[__i__].value });
  g_autoptr (Picture) mask = picture_new (refusals[__i__].mask_width, 1, 1, NULL);

  assert_equals_int (
      picture_push (harness, picture, "F32", mask->width ? mask : NULL, "GRAY8"), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, refusals[__i__].error);
}
GST_END_TEST

static Suite *
covariance_suite (void)
{
  Suite *suite = suite_create ("clcovariance");
  TCase *tests = clv_test_case_new (suite, "general");
  const gboolean simulated = clv_test_is_simulated ();
  const gint n_formats = clv_test_is_thorough () ? G_N_ELEMENTS (formats) : USUAL_FORMATS;

  tcase_add_loop_test (
      tests, test_equals_reference_at_any_size, 0, simulated ? SIMULATED_FORMATS : n_formats);
  tcase_add_test (tests, test_two_samples_of_seven_variables);
  tcase_add_test (tests, test_mask_counts_nonzero_pixels);
  tcase_add_loop_test (tests, test_region_and_color_mask, 0, 2);
  tcase_add_test (tests, test_nan_is_left_out);
  tcase_add_test (tests, test_large_integers_keep_small_differences);
  tcase_add_test (tests, test_compact_clouds_of_any_count);
  tcase_add_test (tests, test_interval_and_window);
  tcase_add_test (tests, test_what_starts_a_window_afresh);
  tcase_add_loop_test (tests, test_refusals_name_their_cause, 0, G_N_ELEMENTS (refusals));
  clv_test_add_large_loop (tests, test_flat_frame_has_no_covariance, 0, n_formats);
  clv_test_add_large_loop (tests, test_floats_keep_six_digits_far_from_zero, 0, 2);
  clv_test_add_large (tests, test_moving_region_creates_nothing);
  clv_test_add_if (clv_test_is_thorough () && !clv_test_is_simulated (),
      "only with --all, and too large for Oclgrind", tests, test_600_white_4k_frames, 0, 1);
  return suite;
}

GST_CHECK_MAIN (covariance)

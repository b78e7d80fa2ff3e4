/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenes.h"

#include "clvision/filter/companion.h"

#define NO_REFINEMENT "exclude-clipped=false reject-outliers=false block-size=1 linearize=none"

static gdouble
rms_of (const Picture *color, const Picture *gray, const gdouble weights[4], gdouble scale)
{
  const gint count = color->width * color->height;
  gdouble sum = 0;

  for (gint n = 0; n < count; n++) {
    const gdouble *rgb = &color->values[n * 3];
    const gdouble mix = weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2];
    const gdouble residual = (gray->values[n] - mix) / scale - weights[3];

    sum += residual * residual;
  }
  return sqrt (sum / count);
}

static void
check_grid (
    const Picture *color, const gchar *color_format, const Picture *gray, const gchar *gray_format)
{
  g_autoptr (GstStructure) result =
      estimate_as ("method=grid", color, color_format, gray, gray_format);
  gdouble best[4] = { 0 }, least = INFINITY;

  for (gint n = 0; n < 1000; n++) {
    const div_t tens = div (n, 10), hundreds = div (tens.quot, 10);
    const gdouble candidate[4] = { hundreds.quot / 9.0, hundreds.rem / 9.0, tens.rem / 9.0 };
    const gdouble rms = rms_of (color, gray, candidate, format_full_scale (gray_format));

    if (rms < least) {
      least = rms;
      memcpy (best, candidate, sizeof best);
    }
  }
  expect_near (result, best, 1e-15);
  assert_near (result_number (result, "rms"), least, 1e-5);
  assert_near (result_number (result, "samples"), color->width * color->height, 0);
}

GST_START_TEST (test_random_floats_give_their_weights)
{
  const gint side = __i__ % 2 ? 128 : 16;
  g_autoptr (Picture) color = picture_new_random (side, side, 3, 1, __i__);
  g_autoptr (Picture) random = picture_new_random (3, 1, 1, 1, 100 + __i__);
  gdouble weights[4] = { 0 };

  for (gint c = 0; c < 3; c++)
    weights[c] = 0.34 + 0.66 * random->values[c];
  g_autoptr (Picture) gray = gray_new (color, 1, weights, 1, "none");
  g_autoptr (GstStructure) result = estimate_as ("", color, "F32", gray, "F32");

  expect_weights (result, weights, 1e-5);
  expect_text (result, "linearize", "none");
  assert_near (result_number (result, "rms"), 0, 1e-6);
  assert_near (result_number (result, "outliers"), 0, 0);
  check_grid (color, "F32", gray, "F32");
}
GST_END_TEST

GST_START_TEST (test_grid_counts_clipped_pixels)
{
  g_autoptr (Picture) color = picture_new_random (19, 7, 3, 255, 1);
  g_autoptr (Picture) gray = gray8_new (color, (gdouble[]){ 0.9, 0.8, -0.2, 0 });

  check_grid (color, "RGB", gray, "GRAY8");
}
GST_END_TEST

/* The least-squares weights are those that no small step improves. */
GST_START_TEST (test_without_refinements_it_is_least_squares)
{
  const gboolean offset = __i__;
  g_autoptr (Picture) color = photo_new (1);
  g_autoptr (Picture) gray = picture_new_random (color->width, color->height, 1, 255, 2);
  g_autoptr (GstStructure) result =
      estimate (offset ? NO_REFINEMENT : NO_REFINEMENT " fit-offset=false", color, gray);
  gdouble weights[4];

  for (guint n = 0; n < 4; n++)
    weights[n] = result_number (result, number_fields[n]);
  const gdouble rms = rms_of (color, gray, weights, 255);
  assert_near (result_number (result, "rms"), rms, 1e-6);
  assert_near (result_number (result, "samples"), color->width * color->height, 0);
  fail_unless (offset == (weights[3] != 0));
  for (gint n = 0; n < (offset ? 8 : 6); n++) {
    const gdouble step = n % 2 ? 1e-5 : -1e-5;

    weights[n / 2] += step;
    fail_unless (rms_of (color, gray, weights, 255) > rms);
    weights[n / 2] -= step;
  }
}
GST_END_TEST

GST_START_TEST (test_i_is_always_reds)
{
  static const gchar *const orders[] = { "BGR", "xBGR" };
  g_autoptr (Picture) color = photo_new (2);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (GstStructure) first = estimate ("", color, gray);

  expect_weights (first, bt601, 0.002);
  for (guint n = 0; n < G_N_ELEMENTS (orders); n++) {
    g_autoptr (GstStructure) result = estimate_as ("", color, orders[n], gray, "GRAY8");

    for (guint c = 0; c < 3; c++)
      assert_near (
          result_number (result, number_fields[c]), result_number (first, number_fields[c]), 1e-9);
  }
}
GST_END_TEST

static const struct {
  gdouble weights[4];
  const gchar *linearize;
  const gchar *formula;
  const gchar *summary;
} looks[] = {
  { { 0.2126, 0.7152, 0.0722 }, "both", "bt709", "linear light and sRGB" },
  { { 0.2126, 0.7152, 0.0722 }, "color", "bt709", "linear light" },
  { { 0.229, 0.587, 0.114 }, "none", "custom", "0.229 R + 0.587 G + 0.114 B" },
  { { 0.299, 0.587, 0.114 }, "none", "bt601", "BT.601" },
  { { 0.2627, 0.678, 0.0593 }, "none", "bt2020", "BT.2020" },
  { { 1 / 3.0, 1 / 3.0, 1 / 3.0 }, "none", "average", "average" },
  { { 0.114, 0.587, 0.299 }, "none", "custom", "BT.601 with red and blue swapped" },
  { { 0.18259, 0.61423, 0.06201, 0.06275 }, "none", "bt709", "limited range" },
  { { 0.9, 1.2, -0.9 }, "none", "custom", " - 0.900 B" },
  { { -0.299, -0.587, -0.114, 1 }, "none", "custom", "is -0.299 R" },
};

GST_START_TEST (test_looks_are_found_and_named)
{
  g_autoptr (Picture) color = photo_new (3);
  g_autoptr (Picture) gray =
      gray_new (color, 255, looks[__i__].weights, 255, looks[__i__].linearize);
  g_autoptr (GstStructure) result = estimate ("", color, gray);

  expect_weights (result, looks[__i__].weights, 0.002);
  expect_text (result, "linearize", looks[__i__].linearize);
  expect_text (result, "formula", looks[__i__].formula);
  expect_text (result, "summary", looks[__i__].summary);
}
GST_END_TEST

GST_START_TEST (test_linearize_is_obeyed)
{
  g_autoptr (Picture) color = scene_new (32, 32, 1, 3);
  g_autoptr (Picture) gray = gray_new (color, 1, bt709, 1, "both");
  g_autoptr (GstStructure) right = estimate_as ("linearize=both", color, "F32", gray, "F32");
  g_autoptr (GstStructure) wrong = estimate_as ("linearize=color", color, "F32", gray, "F32");

  expect_weights (right, bt709, 1e-5);
  expect_no_weights (wrong, "poor-fit");
  expect_text (wrong, "linearize", "color");
}
GST_END_TEST

static const struct {
  const gchar *color;
  const gchar *gray;
  gdouble black; /* And white, in the grey's units. */
  gdouble white;
} pairs[] = {
  { "RGB", "NV12", 16, 235 },
  { "RGB", "GRAY8" LIMITED_GRAY, 16, 235 },
  { "RGBA", "I420_10LE", 64, 940 },
  { "ARGB64", "GRAY16_BE", 0, 65535 },
  { "F32", "P010_10LE", 64, 940 },
  { "RGB", "BGRx", 0, 255 },
};

GST_START_TEST (test_formats_and_ranges)
{
  const gdouble scale = format_full_scale (pairs[__i__].color);
  g_autoptr (Picture) color = scene_new (67, 41, scale, 4);
  g_autoptr (Picture) luma =
      gray_new (color, scale, bt601, pairs[__i__].white - pairs[__i__].black, "none");
  g_autoptr (Picture) gray =
      picture_new (67, 41, pairs[__i__].black > 0 || scale > 255 ? 1 : 3, NULL);

  for (gint n = 0; n < 67 * 41 * gray->channels; n++)
    gray->values[n] = luma->values[n / gray->channels] + pairs[__i__].black;
  for (gint grid = 0; grid < 2; grid++) {
    g_autoptr (GstStructure) result = estimate_as (grid ? "method=grid divisions=1024" : "", color,
        pairs[__i__].color, gray, pairs[__i__].gray);

    expect_weights (result, bt601, 0.002);
    expect_text (result, "formula", "bt601");
  }
}
GST_END_TEST

GST_START_TEST (test_colors_in_limited_range)
{
  g_autoptr (Picture) color = scene_new (67, 41, 219, 4);
  g_autoptr (Picture) gray = gray_new (color, 219, bt601, 255, "none");

  for (gint n = 0; n < 67 * 41 * 3; n++)
    color->values[n] += 16;
  g_autoptr (GstStructure) result = estimate_as (
      __i__ ? "method=grid divisions=1024" : "", color, "RGB" LIMITED_RGB, gray, "GRAY8");
  expect_weights (result, bt601, 0.002);
}
GST_END_TEST

GST_START_TEST (test_layouts_within_one_frame)
{
  const gboolean in_alpha = __i__ % 2;
  const gchar *format = __i__ < 2 ? "ABGR" : "F32";
  const gdouble scale = format_full_scale (format);
  g_autoptr (Picture) color = scene_new (19, 11, scale, 5);
  g_autoptr (Picture) gray = gray_new (color, scale, bt709, scale, "none");
  g_autoptr (Picture) frame = picture_new (in_alpha ? 19 : 38, 11, 4, NULL);

  for (gint n = 0; n < 19 * 11 * 3; n++) {
    const gint c = n % 3, x = n / 3 % 19, y = n / 3 / 19;

    AT (frame, x, y, c) = AT (color, x, y, c);
    AT (frame, in_alpha ? x : 19 + x, y, in_alpha ? 3 : c) = AT (gray, x, y, 0);
  }
  g_autoptr (GstStructure) result =
      estimate_as (in_alpha ? "layout=alpha" : "layout=side-by-side", frame, format, NULL, NULL);
  expect_weights (result, bt709, scale == 1 ? 1e-5 : 0.002);
}
GST_END_TEST

GST_START_TEST (test_any_block_size)
{
  static const guint sizes[] = { 3, 1, 8, 13, 100, 256 };
  const gint size = (gint) sizes[__i__];
  const gint width = clv_test_is_simulated () ? 263 : 1031, height = size == 3 ? 4 : 517;
  g_autofree gchar *property = g_strdup_printf ("block-size=%d", size);
  g_autoptr (Picture) color = scene_new (width, height, 255, 6);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (GstStructure) result = estimate (property, color, gray);

  expect_weights (result, bt601, 0.001);
  assert_near (result_number (result, "samples"),
      ceil ((gdouble) width / size) * ceil ((gdouble) height / size), 0);
}
GST_END_TEST

GST_START_TEST (test_clipping_in_every_block)
{
  static const gdouble bright[4] = { 0.7, 0.8, 0.4 };
  g_autoptr (Picture) color = picture_new_random (256, 256, 3, 255, 7);
  g_autoptr (Picture) gray = gray8_new (color, bright);
  g_autoptr (GstStructure) result = estimate ("", color, gray);
  g_autoptr (GstStructure) plain = estimate ("exclude-clipped=false", color, gray);

  expect_weights (result, bright, 0.003);
  fail_unless (result_number (plain, "j") < 0.6);
}
GST_END_TEST

GST_START_TEST (test_a_quarter_covered)
{
  g_autoptr (Picture) color = scene_new (160, 128, 255, 8);
  g_autoptr (Picture) gray = gray8_new (color, bt601);

  for (gint n = 0; n < 160 * 32; n++)
    gray->values[n] = n % 7 ? 20 : 230;
  g_autoptr (GstStructure) result = estimate ("", color, gray);
  g_autoptr (GstStructure) plain = estimate ("reject-outliers=false", color, gray);

  expect_weights (result, bt601, 0.002);
  assert_near (result_number (result, "outliers"), 0.25, 0.02);
  expect_no_weights (plain, "poor-fit");
  assert_near (result_number (plain, "outliers"), 0, 0);
}
GST_END_TEST

static const struct {
  const gchar *formula;
  const gchar *summary;
} poor_fits[] = {
  { "hsl-lightness", "HSL" },
  { "hsv-value", "HSV" },
  { "custom", "hue" },
  { "custom", "tone curve" },
  { "custom", "same picture" },
};

GST_START_TEST (test_poor_fits_are_told_apart)
{
  g_autoptr (Picture) color = photo_new (9);
  g_autoptr (Picture) luma = gray8_new (color, bt709);
  g_autoptr (Picture) gray = picture_new_random (color->width, color->height, 1, 255, 1);

  for (gint n = 0; n < color->width * color->height; n++) {
    const gdouble *rgb = &color->values[n * 3];
    const gdouble most = fmax (fmax (rgb[0], rgb[1]), rgb[2]),
                  least = fmin (fmin (rgb[0], rgb[1]), rgb[2]);
    const gdouble values[] = { (most + least) / 2, most, least,
      255 * pow (luma->values[n] / 255, 0.8), gray->values[n] };

    gray->values[n] = round (values[__i__]);
  }
  g_autoptr (GstStructure) result = estimate ("", color, gray);
  expect_no_weights (result, "poor-fit");
  expect_text (result, "formula", poor_fits[__i__].formula);
  expect_text (result, "summary", poor_fits[__i__].summary);
}
GST_END_TEST

typedef enum {
  ONE_PIXEL,
  FLAT,
  NEUTRAL,
  TINTED,
  ALL_WHITE,
  ALL_NAN,
  TOO_LARGE,
  N_UNDECIDABLE
} Undecidable;

GST_START_TEST (test_undecidable_pictures)
{
  const Undecidable kind = __i__ / 2;
  const gboolean floats = kind >= ALL_NAN;
  g_autoptr (Picture) color = kind == ONE_PIXEL ? scene_new (1, 1, 255, 1) : photo_new (10);

  for (gint n = color->width * color->height * 3 - 1; n >= 0; n--) {
    const gdouble own = color->values[n], red = color->values[n - n % 3], tint = 1 - 0.23 * (n % 3);
    const gdouble values[] = { own, round (200 * tint), red, round (red * tint), 255, NAN,
      own * 1e30 };

    color->values[n] = values[kind];
  }
  g_autoptr (Picture) gray = gray_new (color, 255, bt601, floats ? 1 : 255, "none");
  g_autoptr (GstStructure) result = estimate_as (__i__ % 2 ? "method=grid" : "", color,
      floats ? "F32" : "RGB", gray, floats ? "F32" : "GRAY8");

  expect_no_weights (result, "undetermined");
  expect_text (result, "formula", "custom");
}
GST_END_TEST

static GstStructure *
push_photo (GstHarness *harness, guint seed, const gdouble weights[4])
{
  g_autoptr (Picture) color = photo_new (seed);
  g_autoptr (Picture) gray = gray8_new (color, weights);

  return result_for (harness, color, "RGB", gray, "GRAY8");
}

GST_START_TEST (test_flat_frames_decide_together)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator", NULL);
  g_autoptr (Picture) colors = picture_new_random (40, 1, 3, 255, 11);

  for (gint frame = 0; frame < 40; frame++) {
    g_autoptr (Picture) color = picture_new (16, 16, 3, NULL);

    for (gint n = 0; n < 16 * 16 * 3; n++)
      color->values[n] = AT (colors, frame, 0, n % 3);
    g_autoptr (Picture) gray = gray8_new (color, bt601);
    g_autoptr (GstStructure) result = result_for (harness, color, "RGB", gray, "GRAY8");
    if (frame < 3)
      expect_no_weights (result, "undetermined");
    else if (frame == 39)
      expect_weights (result, bt601, 0.003);
  }
}
GST_END_TEST

GST_START_TEST (test_a_frame_from_elsewhere_is_an_outlier)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator", NULL);
  g_autoptr (Picture) color = photo_new (1);
  g_autoptr (Picture) gray = picture_new_random (color->width, color->height, 1, 255, 1);

  gst_structure_free (result_for (harness, color, "RGB", gray, "GRAY8"));
  for (guint seed = 0; seed < 3; seed++)
    gst_structure_free (push_photo (harness, seed, bt601));
  g_autoptr (GstStructure) result = push_photo (harness, 3, bt601);
  expect_weights (result, bt601, 0.001);
  assert_near (result_number (result, "outliers"), 0.2, 0.02);
}
GST_END_TEST

GST_START_TEST (test_window_follows_a_change)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator window=2", NULL);

  for (guint frame = 0; frame < 4; frame++) {
    g_autoptr (GstStructure) result = push_photo (harness, frame, frame < 2 ? bt601 : bt709);
    g_autoptr (GstBuffer) passed = gst_harness_pull (harness);

    fail_if (gst_clv_companion_peek (passed));
    assert_near (result_number (result, "frames"), MIN (frame + 1, 2), 0);
    assert_near (result_number (result, "running-time"), frame * GST_SECOND, 0);
    fail_if (result_number (result, "final"));
    if (frame == 2)
      expect_no_weights (result, "poor-fit");
    else
      expect_weights (result, frame < 2 ? bt601 : bt709, 0.002);
  }
}
GST_END_TEST

GST_START_TEST (test_final_message_and_restart)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator post-messages=false", NULL);
  g_autoptr (Picture) color = photo_new (1);

  for (guint stream = 0; stream < 3; stream++) {
    g_autoptr (Picture) gray = gray8_new (color, stream ? bt709 : bt601);
    g_autoptr (GstStructure) property = NULL;

    if (stream < 2)
      assert_equals_int (picture_push (harness, color, "RGB", gray, "GRAY8"), GST_FLOW_OK);
    fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));
    g_autoptr (GstStructure) result = result_pop (harness);
    g_object_get (clv_harness_get (harness, "cldesatestimator"), "result", &property, NULL);

    fail_unless (gst_structure_has_name (result, "cldesatestimator"));
    fail_unless (result_number (result, "final") && gst_structure_is_equal (result, property));
    if (stream < 2)
      expect_weights (result, stream ? bt709 : bt601, 0.002);
    else
      expect_no_weights (result, "undetermined");
    restart_with_flush (harness);
  }
}
GST_END_TEST

GST_START_TEST (test_everything_changes_while_playing)
{
  static const gchar *const changes[][2] = { { "block-size", "5" }, { "window", "3" },
    { "divisions", "500" }, { "method", "grid" }, { "fit-offset", "false" },
    { "method", "least-squares" }, { "linearize", "none" }, { "exclude-clipped", "false" },
    { "reject-outliers", "false" }, { "window", "0" }, { "block-size", "0" } };
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator", NULL);
  GstElement *element = clv_harness_get (harness, "cldesatestimator");

  for (gint n = 0; n < (gint) G_N_ELEMENTS (changes); n++) {
    g_autoptr (Picture) color = scene_new (40 + 17 * n, 90 - 5 * n, 255, n);
    g_autoptr (Picture) gray = gray8_new (color, bt601);

    gst_util_set_object_arg (G_OBJECT (element), changes[n][0], changes[n][1]);
    g_autoptr (GstStructure) result =
        result_for (harness, color, n % 2 ? "RGB" : "xBGR", gray, "GRAY8");
    expect_weights (result, bt601, 0.003);
  }
}
GST_END_TEST

GST_START_TEST (test_changing_block_size_creates_nothing)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesatestimator", NULL);
  GstElement *element = clv_harness_get (harness, "cldesatestimator");
  guint64 created = 0;

  for (guint frame = 0; frame < 30; frame++) {
    g_object_set (element, "block-size", 1 + frame % 9, NULL);
    gst_structure_free (push_photo (harness, frame, bt601));
    gst_buffer_unref (gst_harness_pull (harness));
    if (frame == 9)
      created = clv_stat (element, "allocations") + clv_stat (element, "builds");
  }
  assert_equals_uint64 (clv_stat (element, "allocations") + clv_stat (element, "builds"), created);
  assert_equals_uint64 (clv_stat (element, "downloads"), 0);
}
GST_END_TEST

static const struct {
  const gchar *description;
  gint gray_width;
  const gchar *error;
} refusals[] = {
  { "cldesatestimator", 0, "clpair" },
  { "cldesatestimator", 4, "5x3, but its grey copy is 4x3" },
  { "cldesatestimator layout=side-by-side", 0, "layout=side-by-side" },
  { "cldesatestimator layout=alpha", 0, "layout=alpha" },
};

GST_START_TEST (test_refusals_name_their_cause)
{
  g_autoptr (GstHarness) harness = clv_harness_new (refusals[__i__].description, NULL);
  g_autoptr (Picture) color = picture_new (5, 3, 3, NULL);
  g_autoptr (Picture) gray = picture_new (refusals[__i__].gray_width, 3, 1, NULL);

  assert_equals_int (
      picture_push (harness, color, "RGBx", gray->width ? gray : NULL, "GRAY8"), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, refusals[__i__].error);
}
GST_END_TEST

static Suite *
estimator_suite (void)
{
  Suite *suite = suite_create ("cldesatestimator");
  TCase *tests = clv_test_case_new (suite, "general");
  const gboolean simulated = clv_test_is_simulated (), thorough = clv_test_is_thorough ();

  tcase_add_loop_test (tests, test_random_floats_give_their_weights, 0, simulated ? 1 : 6);
  tcase_add_test (tests, test_grid_counts_clipped_pixels);
  tcase_add_loop_test (tests, test_without_refinements_it_is_least_squares, 0, simulated ? 1 : 2);
  tcase_add_loop_test (tests, test_any_block_size, 0, simulated ? 1 : 6);
  tcase_add_loop_test (tests, test_refusals_name_their_cause, 0, G_N_ELEMENTS (refusals));

  clv_test_add_large_loop (tests, test_layouts_within_one_frame, 0, thorough ? 4 : 2);
  clv_test_add_large (tests, test_i_is_always_reds);
  clv_test_add_large_loop (tests, test_looks_are_found_and_named, 0, G_N_ELEMENTS (looks));
  clv_test_add_large (tests, test_linearize_is_obeyed);
  clv_test_add_large_loop (tests, test_formats_and_ranges, 0, thorough ? G_N_ELEMENTS (pairs) : 2);
  clv_test_add_large_loop (tests, test_colors_in_limited_range, 0, 2);
  clv_test_add_large (tests, test_clipping_in_every_block);
  clv_test_add_large (tests, test_a_quarter_covered);
  clv_test_add_large_loop (tests, test_poor_fits_are_told_apart, 0, G_N_ELEMENTS (poor_fits));
  clv_test_add_large_loop (tests, test_undecidable_pictures, 0, 2 * N_UNDECIDABLE);
  clv_test_add_large (tests, test_flat_frames_decide_together);
  clv_test_add_large (tests, test_a_frame_from_elsewhere_is_an_outlier);
  clv_test_add_large (tests, test_window_follows_a_change);
  clv_test_add_large (tests, test_final_message_and_restart);
  clv_test_add_large (tests, test_everything_changes_while_playing);
  clv_test_add_large (tests, test_changing_block_size_creates_nothing);
  return suite;
}

GST_CHECK_MAIN (estimator)

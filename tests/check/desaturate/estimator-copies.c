/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Grey copies that were moved, resized, bent, darkened or tinted after they were mixed. */

#include "scenes.h"

/* The result's pixel (x + @right, y + @down) is @gray's (x, y). The rest is black. */
static Picture *
moved_new (const Picture *gray, gint right, gint down, gint width, gint height)
{
  Picture *moved = picture_new (width, height, 1, NULL);

  for (gint y = MAX (down, 0); y < MIN (height, gray->height + down); y++) {
    for (gint x = MAX (right, 0); x < MIN (width, gray->width + right); x++)
      AT (moved, x, y, 0) = AT (gray, x - right, y - down, 0);
  }
  return moved;
}

/* BT.601 of @color to the power of 1 / @gamma, from the level @black to @white. */
static Picture *
bent_new (const Picture *color, gdouble gamma, gdouble black, gdouble white)
{
  Picture *gray = gray_new (color, 255, bt601, 1, "none");

  for (gint n = 0; n < gray->width * gray->height; n++)
    gray->values[n] = round (black + (white - black) * pow (gray->values[n], 1 / gamma));
  return gray;
}

static void
expect_cause (const GstStructure *result, const gchar *cause)
{
  expect_text (result, "cause", cause);
  expect_no_weights (result, "poor-fit");
}

static const struct {
  gint right;
  gint down;
  gint fewer_columns;
  gint fewer_rows;
} moves[] = {
  { 3, 2, 0, 0 },
  { 0, 0, 1, 0 },
  { -1, 0, 1, 0 },
  { -8, 8, 0, 0 },
  { -2, -1, 4, 3 }, /* It might be resized too. */
  { 4, 5, -8, -5 },
};

GST_START_TEST (test_shifts_and_crops_are_found)
{
  const gboolean simulated = clv_test_is_simulated ();
  g_autoptr (Picture) color = simulated ? scene_new (24, 16, 255, 1) : photo_new (1);
  g_autoptr (Picture) gray = gray8_new (color, bt601);

  for (guint n = 0; n < (simulated ? 1 : G_N_ELEMENTS (moves)); n++) {
    g_autoptr (Picture) moved = moved_new (gray, moves[n].right, moves[n].down,
        gray->width - moves[n].fewer_columns, gray->height - moves[n].fewer_rows);
    g_autoptr (GstStructure) result = estimate (simulated ? "max-shift=3" : "", color, moved);

    expect_weights (result, bt601, 0.002);
    expect_text (result, "cause", "");
    assert_near (result_number (result, "shift-x"), moves[n].right, 0);
    assert_near (result_number (result, "shift-y"), moves[n].down, 0);
    assert_near (result_number (result, "gamma"), 1, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_a_shift_past_the_limit_is_misaligned)
{
  g_autoptr (Picture) color = photo_new (2);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (Picture) moved = moved_new (gray, 11, -12, gray->width, gray->height);
  g_autoptr (GstStructure) lost = estimate ("", color, moved);
  g_autoptr (GstStructure) found = estimate ("max-shift=12", color, moved);

  expect_cause (lost, "misaligned");
  expect_text (lost, "summary", "max-shift");
  expect_weights (found, bt601, 0.002);
  expect_text (found, "summary", "11 right and 12 up");
}
GST_END_TEST

/* Half the size by means of four pixels, and twice the size by repeating each. */
GST_START_TEST (test_other_sizes)
{
  const gboolean simulated = clv_test_is_simulated ();
  const gint width = simulated ? 16 : 160, height = simulated ? 12 : 120;
  g_autoptr (Picture) color = scene_new (width, height, 255, 3);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (Picture) half = picture_new (width / 2, height / 2, 1, NULL);
  g_autoptr (Picture) twice = picture_new (width * 2, height * 2, 1, NULL);

  for (gint n = 0; n < 4 * width * height; n++) {
    const gint x = n % twice->width, y = n / twice->width;

    AT (twice, x, y, 0) = AT (gray, x / 2, y / 2, 0);
    AT (half, x / 4, y / 4, 0) += AT (gray, x / 2, y / 2, 0) / 16;
  }
  for (gint n = 0; n < half->width * half->height; n++)
    half->values[n] = nearbyint (half->values[n]);

  for (gint n = 0; n < (simulated ? 1 : 2); n++) {
    g_autoptr (GstStructure) result =
        estimate (simulated ? "max-shift=0" : "", color, n ? twice : half);

    expect_weights (result, bt601, 0.003);
    expect_text (result, "summary", "another size");
    assert_near (result_number (result, "shift-x"), 0, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_gamma_is_fitted_only_on_request)
{
  static const gdouble gammas[] = { 0.4, 0.8, 1.1, 1.6, 2.6 };
  g_autoptr (Picture) color = photo_new (4);

  for (guint n = 0; n < 2 * G_N_ELEMENTS (gammas); n++) {
    const gboolean limited = n % 2;
    g_autoptr (Picture) gray =
        bent_new (color, gammas[n / 2], limited ? 16 : 0, limited ? 235 : 255);
    g_autoptr (GstStructure) fitted = estimate ("fit-gamma=true", color, gray);
    g_autoptr (GstStructure) plain = estimate ("", color, gray);

    expect_weights (fitted, bt601, 0.005);
    expect_text (fitted, "formula", "bt601");
    expect_text (fitted, "linearize", "none");
    assert_near (result_number (fitted, "gamma"), gammas[n / 2], 0.02);
    assert_near (result_number (fitted, "limited-range"), limited, 0);
    expect_cause (plain, "tone-curve");
    expect_text (plain, "summary", "fit-gamma");
    assert_near (result_number (plain, "gamma"), 1, 0);
  }
}
GST_END_TEST

GST_START_TEST (test_gamma_under_a_caption)
{
  g_autoptr (Picture) color = scene_new (160, 128, 255, 5);
  g_autoptr (Picture) gray = bent_new (color, 1.8, 0, 255);

  for (gint n = 0; n < 160 * 16; n++)
    gray->values[n] = n % 7 ? 20 : 230;
  g_autoptr (GstStructure) result = estimate ("fit-gamma=true", color, gray);

  expect_weights (result, bt601, 0.003);
  assert_near (result_number (result, "outliers"), 0.125, 0.01);
}
GST_END_TEST

GST_START_TEST (test_causes_are_told_apart)
{
  static const gchar *const causes[] = { "tone-curve", "uneven", "other-formula" };
  g_autoptr (Picture) color = photo_new (6);
  g_autoptr (Picture) luma = gray_new (color, 255, bt601, 1, "none");
  g_autoptr (Picture) luminance = gray_new (color, 255, bt709, 1, "color");
  g_autoptr (Picture) gray = picture_new (color->width, color->height, 1, NULL);

  for (guint kind = 0; kind < G_N_ELEMENTS (causes); kind++) {
    for (gint n = 0; n < gray->width * gray->height; n++) {
      const div_t at = div (n, gray->width);
      const gdouble radius = hypot (at.rem - 80, at.quot - 61) / 100, v = luma->values[n];
      const gdouble values[] = { v - 0.03 * sin (2 * G_PI * v), v * (1 - 0.1 * radius * radius),
        1.16 * cbrt (luminance->values[n]) - 0.16 };

      gray->values[n] = round (255 * values[kind]);
    }
    g_autoptr (GstStructure) result = estimate ("fit-gamma=true", color, gray);
    expect_cause (result, causes[kind]);
    expect_text (result, "formula", kind == 2 ? "cie-lightness" : "custom");
  }
}
GST_END_TEST

/* With only four colours, other weights explain the greys of any curve exactly. */
GST_START_TEST (test_four_flat_colors_decide_nothing)
{
  static const gdouble colors[4][3] = { { 200, 40, 30 }, { 50, 180, 60 }, { 30, 40, 190 },
    { 220, 210, 200 } };
  g_autoptr (Picture) color = picture_new (128, 128, 3, NULL);

  for (gint n = 0; n < 128 * 128 * 3; n++)
    color->values[n] = colors[n / 3 % 128 / 32][n % 3];
  g_autoptr (Picture) gray = bent_new (color, 1.5, 0, 255);
  g_autoptr (GstStructure) result = estimate ("", color, gray);

  expect_no_weights (result, "undetermined");
  expect_text (result, "cause", "few-colors");
}
GST_END_TEST

GST_START_TEST (test_color_bars_still_decide)
{
  g_autoptr (Picture) color = picture_new (128, 128, 3, NULL);

  for (gint n = 0; n < 128 * 128 * 3; n++)
    color->values[n] = n / 3 % 128 / 16 >> n % 3 & 1 ? 191 : 0;
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (GstStructure) result = estimate ("fit-gamma=true", color, gray);

  expect_weights (result, bt601, 0.003);
  assert_near (result_number (result, "gamma"), 1, 0);
}
GST_END_TEST

GST_START_TEST (test_a_coarse_grid_promises_nothing)
{
  g_autoptr (Picture) color = photo_new (7);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (GstStructure) result = estimate ("method=grid", color, gray);

  expect_no_weights (result, "undetermined");
  expect_text (result, "summary", "divisions");
}
GST_END_TEST

GST_START_TEST (test_copies_with_color)
{
  g_autoptr (Picture) color = photo_new (8);
  g_autoptr (Picture) gray = gray8_new (color, bt601);
  g_autoptr (Picture) sepia = picture_new (color->width, color->height, 3, NULL);

  for (gint n = 0; n < color->width * color->height * 3; n++)
    sepia->values[n] = round (255 * pow (gray->values[n / 3] / 255, 0.7 + 0.3 * (n % 3)));
  g_autoptr (GstStructure) tinted = estimate_as ("", color, "RGB", sepia, "RGB");
  g_autoptr (GstStructure) itself = estimate_as ("", color, "RGB", color, "RGB");

  expect_weights (tinted, bt601, 0.002);
  expect_text (tinted, "summary", "tinted");
  expect_cause (itself, "not-grey");
}
GST_END_TEST

/* The estimator stops checking identical frames for bias, but must notice a later change. */
GST_START_TEST (test_late_changes_are_noticed)
{
  g_autoptr (GstHarness) harness =
      clv_harness_new ("cldesatestimator fit-gamma=true window=8", NULL);
  g_autoptr (Picture) color = photo_new (9);
  g_autoptr (Picture) plain = gray8_new (color, bt601);
  g_autoptr (Picture) moved = moved_new (plain, 2, 0, plain->width, plain->height);
  g_autoptr (Picture) bent = bent_new (color, 1.3, 0, 255);
  const Picture *grays[] = { plain, moved, bent, plain };

  for (guint frame = 0; frame < 10 * G_N_ELEMENTS (grays); frame++) {
    const Picture *gray = grays[frame / 10];
    g_autoptr (GstStructure) result = result_for (harness, color, "RGB", gray, "GRAY8");

    assert_near (result_number (result, "shift-x"), gray == moved ? 2 : 0, 0);
    if (frame % 10 == 9) {
      expect_weights (result, bt601, 0.003);
      assert_near (result_number (result, "gamma"), gray == bent ? 1.3 : 1, 0.01);
    }
  }
}
GST_END_TEST

static Suite *
copies_suite (void)
{
  Suite *suite = suite_create ("cldesatestimator");
  TCase *tests = clv_test_case_new (suite, "copies");

  tcase_add_test (tests, test_shifts_and_crops_are_found);
  tcase_add_test (tests, test_other_sizes);
  clv_test_add_large (tests, test_a_shift_past_the_limit_is_misaligned);
  clv_test_add_large (tests, test_gamma_is_fitted_only_on_request);
  clv_test_add_large (tests, test_gamma_under_a_caption);
  clv_test_add_large (tests, test_causes_are_told_apart);
  clv_test_add_large (tests, test_four_flat_colors_decide_nothing);
  clv_test_add_large (tests, test_color_bars_still_decide);
  clv_test_add_large (tests, test_a_coarse_grid_promises_nothing);
  clv_test_add_large (tests, test_copies_with_color);
  clv_test_add_large (tests, test_late_changes_are_noticed);
  return suite;
}

GST_CHECK_MAIN (copies)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Wide blurs, which are computed on a fraction of the rows or with sliding sums. */

#include <math.h>

#include "clvision/filter/filter.h"
#include "convolve/decimation.h"
#include "reference.h"

static const gchar *const borders[] = { "replicate", "mirror", "zero", "wrap" };

static Filter
gaussian (gdouble sigma_x, gdouble sigma_y, const gchar *border)
{
  Filter filter = filter_default ();

  filter.sigma = sigma_x;
  filter.sigma_y = sigma_y;
  filter.border = border;
  return filter;
}

static gdouble
quadratic_spline (gint row, gint line, gint factor)
{
  const gdouble t = fabs ((row - line * factor - (factor - 1) / 2.0) / factor);

  return t < 0.5 ? 0.75 - t * t : t < 1.5 ? (1.5 - t) * (1.5 - t) / 2 : 0;
}

/* By how much the weight of the input's row @from in the result's row @to is too large. */
static gdouble
excess_weight (const GstClvDecimation *decimation, const GstClvTaps *exact, gint from, gint to)
{
  const gint factor = decimation->factor, radius = decimation->taps.radius;
  gdouble weight = 0;

  for (gint line = to / factor - 1; line <= to / factor + 1; line++) {
    for (gint k = -radius; k <= radius; k++) {
      weight += quadratic_spline (to, line, factor) * decimation->taps.weights[radius + k] *
          quadratic_spline (from, line + k, factor) / factor;
    }
  }
  return weight -
      (abs (from - to) <= exact->radius ? exact->weights[exact->radius + from - to] : 0);
}

/* Column x is the worst input for the result x rows below the middle. Returns the largest of the
 * columns' errors, as a share of full scale. */
static gdouble
draw_worst_columns (
    ClvPlane *plane, const GstClvDecimation *decimation, const GstClvTaps *exact, gdouble white)
{
  gdouble worst = 0;

  for (gint x = 0; x < decimation->factor; x++) {
    gdouble error = 0;

    for (gint y = 0; y < plane->height; y++) {
      const gdouble excess = excess_weight (decimation, exact, y, plane->height / 2 + x);

      *clv_plane_at (plane, x, y) = excess > 0 ? white : 0;
      error += fmax (excess, 0);
    }
    worst = fmax (worst, error);
  }
  return worst;
}

GST_START_TEST (test_worst_pictures)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1600);
  gint decimated = 0;

  for (gint n = 0; n < 60; n++) {
    Filter filter = gaussian (0, exp (g_rand_double_range (random, log (7.1), log (85))), "mirror");
    g_autoptr (ClvPicture) picture = clv_picture_new (__i__ ? "I420_10LE" : "GRAY8", 48, 1000);
    GstClvTaps exact;
    GstClvDecimation decimation;

    filter.radius = n % 3 ? 0 : g_rand_int_range (random, 22, 257);
    gst_clv_taps_gaussian (&exact, filter.sigma_y, filter.radius, 1);
    if (!gst_clv_decimation_design (&decimation, &exact, 0.45 / picture->full_scale))
      continue;

    const gdouble worst =
        draw_worst_columns (&picture->planes[0], &decimation, &exact, picture->full_scale);
    fail_unless (fabs (worst - decimation.error) < 1e-12, "sigma %g: an error of %g, not %g",
        filter.sigma_y, worst, decimation.error);
    fail_unless (worst * picture->full_scale <= 0.45);
    filter_check (harness, &filter, picture, 0);
    decimated++;
  }
  fail_unless (decimated > 15, "only %d filters were decimated", decimated);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Dividing by the filtered alpha magnifies the error, so the worst columns get ever fainter. */
GST_START_TEST (test_worst_pictures_with_alpha)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 12, 400);
  const Filter filter = gaussian (0, 40, "replicate");
  GstClvTaps exact;
  GstClvDecimation decimation;

  gst_clv_taps_gaussian (&exact, filter.sigma_y, 0, 1);
  fail_unless (gst_clv_decimation_design (&decimation, &exact, 0.35 * 0.45 / 255));
  fail_unless (decimation.factor <= 12);
  draw_worst_columns (&picture->planes[0], &decimation, &exact, 255);
  for (gint alpha = 255; alpha >= 0; alpha -= 15) {
    /* The errors lie mostly in the tails, and the filtered alpha comes from the middle. */
    for (gint i = 0; i < 12 * 400; i++)
      picture->planes[3].values[i] = abs (i / 12 - 200) > 90 ? 255 : alpha;
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The patch's rows are summed directly, and the other rows are decimated. */
GST_START_TEST (test_transparent_patch)
{
  const gboolean small = clv_test_is_simulated ();
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1601);
  g_autoptr (ClvPicture) picture =
      clv_picture_new (__i__ ? "GBRA" : "RGBA", small ? 5 : 131, small ? 70 : 420);
  const ClvPlane *alpha = &picture->planes[3];

  for (guint n = 0; n < (small ? 1 : 2 * G_N_ELEMENTS (borders)); n++) {
    const Filter filter = gaussian (n % 3, n % 2 ? 21 : 11, borders[n / 2]);
    const gint top = small ? 55 : g_rand_int_range (random, -60, alpha->height - 60);
    const gint left = n % 2 ? alpha->width - 3 : g_rand_int_range (random, 0, alpha->width);

    clv_picture_randomize (picture, random);
    for (gint y = MAX (top, 0); y < MIN (top + 140, alpha->height); y++) {
      for (gint x = left; x < MIN (left + 20, alpha->width); x++)
        *clv_plane_at (alpha, x, y) = 0;
    }
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The GPU shape decimates so short a filter only in a large picture, and leaves rows to its tile.
 */
GST_START_TEST (test_transparent_rows_of_a_large_picture)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1604);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 1024, 1000);
  const Filter filter = gaussian (0.3, 9.9, "mirror");

  clv_picture_randomize (picture, random);
  memset (clv_plane_at (&picture->planes[3], 0, 470), 0, sizeof (gdouble[80][1024]));
  filter_check (harness, &filter, picture, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Blocks of black and white, since a wide blur leaves nothing of noise. */
static void
draw_blocks (ClvPicture *picture, GRand *random)
{
  for (guint c = 0; c < picture->n_planes; c++) {
    const ClvPlane *plane = &picture->planes[c];
    const gint side_x = g_rand_int_range (random, 1, 40), side_y = g_rand_int_range (random, 1, 90);

    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gboolean is_white = (i % plane->width / side_x + i / plane->width / side_y) % 2;

      plane->values[i] = is_white ? picture->full_scale : c == 3 ? 100 : 0;
    }
  }
}

GST_START_TEST (test_random_wide_filters)
{
  static const gchar *const formats[] = { "GRAY8", "NV12", "RGBA", "RGB", "YUY2", "I420_10LE",
    "I420, interlace-mode=interleaved" };
  static const gdouble amounts[] = { -1, -1, -1, -1, -0.4, 0.5, 2 };
  static const gchar *const alpha_modes[] = { "auto", "auto", "independent", "keep" };
  static const gint paddings[] = { 0, 0, 4, 6 };
  const gboolean small = clv_test_is_simulated ();
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1602);

  for (guint n = 0; n < (small ? 3 : 12 * G_N_ELEMENTS (formats)); n++) {
    const gdouble sigma =
        exp (g_rand_double_range (random, log (small ? 11 : 7.1), log (small ? 12 : 85)));
    Filter filter = gaussian (n % 5 ? sigma : sigma / 9, sigma, PICK (random, borders));
    const gint width = g_rand_int_range (random, 1, small ? 20 : n % 11 ? 150 : 2500);
    g_autoptr (ClvPicture) picture = clv_picture_new (formats[n % G_N_ELEMENTS (formats)], width,
        g_rand_int_range (random, 1, small || width > 150 ? 12 : 300));

    filter.amount = PICK (random, amounts);
    filter.offset = n % 13 ? 0 : 0.1;
    filter.alpha_mode = PICK (random, alpha_modes);
    draw_blocks (picture, random);
    filter_check (harness, &filter, picture, PICK (random, paddings));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Sigma passes every change of the method and of its factor. No result may move by more than the
 * exact one does, but for rounding, and none may drift. */
GST_START_TEST (test_sweep_has_no_jump)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 16, 400);
  g_autoptr (ClvPicture) last = NULL;
  gdouble drift = 0;

  for (gint i = 0; i < 16 * 400; i++)
    picture->planes[0].values[i] = i / 16 < 190 + i % 16 ? i % 16 : 255 - i % 13;
  for (gint step = 0; step < 400; step++) {
    const Filter filter = gaussian (0, 4 * pow (85 / 4.0, step / 400.0), "replicate");
    gdouble gain;
    g_autoptr (ClvPicture) exact = filter_picture (&filter, picture, &gain);

    filter_apply_to (&filter, clv_harness_get (harness, "clconvolve"));
    ClvPicture *actual = clv_picture_process (harness, picture, 0);
    clv_picture_expect (actual, exact, filter_tolerance (&filter, picture, gain), "the sweep");
    /* The exact result moves by under half a level a step. */
    if (last)
      clv_picture_expect (actual, last, 1, "the next step");
    for (gint i = 0; i < 16 * 400; i++)
      drift += (actual->planes[0].values[i] - exact->planes[0].values[i]) / (400 * 16 * 400);
    g_clear_pointer (&last, clv_picture_free);
    last = actual;
  }
  fail_unless (fabs (drift) < 0.01, "the results move by %g", drift);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Lines this long fill the scratch space several times over. Every column is the same. */
GST_START_TEST (test_several_bands)
{
  const gint width = 16384, height = 500;
  GstHarness *harness = clv_harness_new ("clconvolve sigma=7.2", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1603);
  g_autoptr (ClvPicture) column = clv_picture_new ("RGBx", 1, height);
  g_autoptr (GstCaps) caps = gst_caps_copy (column->caps);
  const Filter filter = gaussian (7.2, 7.2, "replicate");
  const gsize stride = 4UL * width;
  guint8 *bytes = g_malloc0 (stride * height);
  gdouble gain, worst = 0;
  GstMapInfo map;

  clv_picture_randomize (column, random);
  for (gsize i = 0; i < stride * height; i++)
    bytes[i] = (guint8) column->planes[i % 4 % 3].values[i / stride];
  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, NULL);
  gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  g_autoptr (GstBuffer) output =
      clv_harness_process (harness, gst_buffer_new_wrapped (bytes, stride * height));
  g_autoptr (ClvPicture) exact = filter_picture (&filter, column, &gain);

  fail_unless (gst_buffer_map (output, &map, GST_MAP_READ));
  for (gsize i = 0; i < stride * height; i++)
    worst = fmax (worst, fabs (map.data[i] - exact->planes[i % 4 % 3].values[i / stride]));
  gst_buffer_unmap (output, &map);
  fail_unless (worst <= filter_tolerance (&filter, column, gain), "off by %g", worst);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Radii that end inside the picture, and far beyond it. One axis is often short, or left alone. */
GST_START_TEST (test_any_sigma)
{
  static const gchar *const formats[] = { "GRAY8", "RGBA", "I420_10LE", "GRAY16_LE", "F32x1",
    "NV12, interlace-mode=interleaved", "RGB", "YUY2", "P010_10LE", "A420", "GBRA", "ARGB64",
    "F32x3" };
  static const gdouble others[] = { 0, 1.5, 4, 30 };
  const gboolean small = clv_test_is_simulated ();
  const guint n_formats = small ? 2 : clv_test_is_thorough () ? G_N_ELEMENTS (formats) : 6;
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1604);

  for (guint n = 0; n < n_formats * (small ? 1 : 12); n++) {
    const guint turn = n / n_formats;
    const gdouble sigma =
        turn == 1 ? 1000 : 86 * exp (g_rand_double_range (random, 0, turn % 2 ? 2.4 : 0.6));
    const gdouble other = PICK (random, others);
    const gint longer = g_rand_int_range (random, 1, small ? 20 : 1200),
               shorter = g_rand_int_range (random, 1, 6);
    Filter filter = gaussian (
        turn % 3 == 0 ? other : sigma, turn % 3 == 2 ? other : sigma, PICK (random, borders));
    g_autoptr (ClvPicture) picture = clv_picture_new (formats[n % n_formats],
        turn % 3 == 0       ? shorter
            : turn % 3 == 1 ? longer / 16 + 1
                            : longer,
        turn % 3 == 0       ? longer / 4 * 4 + 4
            : turn % 3 == 1 ? 4 * shorter
                            : 4);

    filter.kernel = turn % 4 == 3 ? "box" : "gaussian";
    filter.amount = turn == 4 ? 0.8 : -1;
    draw_blocks (picture, random);
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Rounding errors must not add up along a line, nor a NaN reach further than the taps do. */
GST_START_TEST (test_long_lines)
{
  static const gdouble sigmas[] = { 3, 14, 90, 1000 };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1605);
  g_autoptr (ClvPicture) picture = clv_picture_new (__i__ ? "F32x1" : "GRAY16_LE", 16384, 1);

  for (gint x = 0; x < 16384; x++)
    picture->planes[0].values[x] =
        picture->full_scale * (x > 9000 || g_rand_int_range (random, 0, 9));
  if (__i__)
    picture->planes[0].values[4000] = NAN;
  for (guint n = 0; n < G_N_ELEMENTS (sigmas); n++) {
    const Filter filter = gaussian (sigmas[n], 0, borders[n]);

    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* An infinity spreads as far as the taps reach, and gives NaN only where it meets its opposite. */
GST_START_TEST (test_infinity_stays_infinite)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1607);

  for (guint n = 0; n < G_N_ELEMENTS (borders); n++) {
    g_autoptr (ClvPicture) picture = clv_picture_new ("F32x1", 2000, n % 2 ? 3 : 80);
    const Filter filter = gaussian (n % 2 ? 90 : 8, -1, borders[n]);

    clv_picture_randomize (picture, random);
    *clv_plane_at (&picture->planes[0], 10, 1) = INFINITY;
    *clv_plane_at (&picture->planes[0], 1000, 0) = INFINITY;
    *clv_plane_at (&picture->planes[0], 1030, 2) = -INFINITY;
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

#ifndef GST_DISABLE_GST_DEBUG
static void
note_method (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer log)
{
  if (g_str_has_prefix (gst_debug_message_get (message), "pass 0"))
    g_string_assign (log, gst_debug_message_get (message));
}

/* Each way of summing is checked under its name, so that no change of a threshold leaves one out.
 */
GST_START_TEST (test_each_method)
{
  static const struct {
    const gchar *format, *kernel;
    gdouble sigma;
    const gchar *cpu, *gpu;
  } cases[] = {
    { "GRAY8", "gaussian", 2, "fixed point", "tiles" },
    { "GRAY8", "gaussian", 20, "decimation", "decimation" },
    { "GRAY8", "gaussian", 90, "sliding sums", "sliding sums" },
    { "GRAY8", "box", 30, "sums of sums", "sums of sums" },
    { "GRAY16_LE", "gaussian", 1, "floats", "tiles" },
    { "GRAY16_LE", "gaussian", 20, "sliding sums", "lines" },
    { "F32x1", "gaussian", 20, "sliding sums", "lines" },
  };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1606);
  /* GStreamer leaks its list of log functions when one is removed, so ours stays, with its log. */
  static GString *log;

  log = g_string_new (NULL);
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (note_method, log, NULL);
  gst_debug_set_threshold_for_name ("clconvolve", GST_LEVEL_DEBUG);
  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    g_autoptr (ClvPicture) picture = clv_picture_new (cases[n].format, 150, 40);
    Filter filter = gaussian (cases[n].sigma, -1, "mirror");

    filter.kernel = cases[n].kernel;
    draw_blocks (picture, random);
    filter_check (harness, &filter, picture, 0);

    const GstClvEngine *engine =
        gst_clv_filter_get_engine (GST_CLV_FILTER (clv_harness_get (harness, "clconvolve")));
    fail_unless (g_str_has_suffix (
                     log->str, engine->shape == GST_CLV_SHAPE_CPU ? cases[n].cpu : cases[n].gpu),
        "%s, %s of sigma %g: %s", cases[n].format, cases[n].kernel, cases[n].sigma, log->str);
  }
  gst_debug_unset_threshold_for_name ("clconvolve");
  gst_harness_teardown (harness);
}
GST_END_TEST;
#endif

static Suite *
convolve_wide_suite (void)
{
  Suite *suite = suite_create ("convolve-wide");
  TCase *test_case = clv_test_case_new (suite, "wide");

  tcase_add_test (test_case, test_random_wide_filters);
  tcase_add_loop_test (test_case, test_transparent_patch, 0, clv_test_is_simulated () ? 1 : 2);
  clv_test_add_large_loop (test_case, test_worst_pictures, 0, 2);
  clv_test_add_large (test_case, test_worst_pictures_with_alpha);
  clv_test_add_large (test_case, test_transparent_rows_of_a_large_picture);
  clv_test_add_large (test_case, test_sweep_has_no_jump);
  clv_test_add_large (test_case, test_several_bands);
  tcase_add_test (test_case, test_any_sigma);
  clv_test_add_large_loop (test_case, test_long_lines, 0, 2);
  clv_test_add_large (test_case, test_infinity_stays_infinite);
#ifndef GST_DISABLE_GST_DEBUG
  clv_test_add_large (test_case, test_each_method);
#endif
  return suite;
}

GST_CHECK_MAIN (convolve_wide)

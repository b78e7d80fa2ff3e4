/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeded random formats, sizes, strides and filters, against the reference. */

#include <math.h>

#include "reference.h"

/* Each line has the formats that share their programs. */
static const gchar *const format_families[][12] = {
  { "RGBA", "BGRA", "RGBx", "BGRx", "xRGB", "xBGR" },
  { "ARGB", "ABGR", "AYUV" },
  { "RGB", "BGR" },
  { "ARGB64", "RGBA64_LE" },
  { "GRAY8", "I420", "YV12", "Y42B", "Y444", "NV12", "NV21", "I420, colorimetry=1:4:0:0",
      "I420, interlace-mode=interleaved", "GRAY8, interlace-mode=interleaved" },
  { "GRAY16_LE", "GRAY16_BE" },
  { "YUY2", "UYVY", "UYVY, interlace-mode=interleaved" },
  { "I420_10LE", "I422_10LE", "Y444_10LE", "A444_10LE", "P010_10LE" },
  { "F32x1", "F32x2", "F32x3", "F32x4" },
};

/* For the options beyond the taps. All lines but the first are for thorough runs. */
static const gchar *const option_families[][12] = {
  { "I420", "NV16", "NV24", "Y41B", "GBR", "GBRA", "A420", "YUY2", "AYUV", "Y444_16LE", "F32x1" },
  { "GBR_10LE", "GBRA_10LE", "A420_10LE", "A422_10LE", "Y210", "A420, interlace-mode=interleaved" },
  { "GBR_12LE", "GBRA_12LE", "I420_12LE", "I422_12LE", "Y444_12LE", "P012_LE", "P016_LE" },
};

static const gchar *const borders[] = { "replicate", "zero", "mirror", "wrap" };
static const gchar *const alpha_modes[] = { "auto", "weighted", "independent", "keep" };

static gint
random_radius (GRand *random)
{
  static const gint limits[] = { 2, 2, 8, 8, 40, 256 };

  return g_rand_int_range (random, 1, 1 + (clv_test_is_simulated () ? 3 : PICK (random, limits)));
}

static gint
random_taps (GRand *random, gdouble *taps, gboolean are_signed)
{
  const gint count = g_rand_int_range (random, 0, 5) ? 2 * random_radius (random) + 1 : 0;
  const gint scale = 1 << g_bit_storage (count);

  /* Multiples of a power of two, so that a sum which is near 0 is exactly 0. */
  for (gint i = 0; i < count; i++)
    taps[i] = g_rand_int_range (random, are_signed ? -4 : 0, 5) / 2.0 / scale;
  return count;
}

static Filter
random_filter (GRand *random, const ClvPicture *picture)
{
  static const gchar *const kernels[] = { "gaussian", "box", "custom" };
  static const gdouble amounts[] = { -1, -1, -1, -1, -0.5, 0, 0.8, 2 };
  static const gdouble offsets[] = { 0, 0, 0, 0, 0.5, -0.1 };
  Filter filter = filter_default ();

  filter.kernel = PICK (random, kernels);
  filter.border = PICK (random, borders);
  filter.alpha_mode = PICK (random, alpha_modes);
  filter.amount = PICK (random, amounts);
  filter.offset = PICK (random, offsets);
  filter.ignore_zero = picture->n_planes == 1 && g_rand_int_range (random, 0, 3) == 0;
  filter.radius = random_radius (random);
  filter.sigma = fmin (filter.radius * g_rand_double_range (random, 0.25, 0.6), 85);
  if (g_rand_boolean (random))
    filter.radius = 0;

  if (g_str_equal (filter.kernel, "custom")) {
    /* Dividing by a sum that nearly cancels has no accuracy to promise. */
    const gboolean are_signed =
        !g_str_equal (filter.alpha_mode, "weighted") && g_rand_boolean (random);
    filter.normalize = !are_signed && g_rand_boolean (random);
    filter.count_x = random_taps (random, filter.taps_x, are_signed);
    filter.count_y = random_taps (random, filter.taps_y, are_signed);
  }
  return filter;
}

/* Holes and transparent areas come in patches, some larger than the filter. */
static void
clear_patches (ClvPicture *picture, GRand *random, gboolean with_nan)
{
  ClvPlane *last = &picture->planes[picture->n_planes - 1];

  for (gint patch = 0; patch < 3; patch++) {
    const gint left = g_rand_int_range (random, 0, last->width);
    const gint top = g_rand_int_range (random, 0, last->height);
    const gint side = 1 << (2 * patch);

    for (gint y = top; y < MIN (top + side, last->height); y++) {
      for (gint x = left; x < MIN (left + side, last->width); x++)
        *clv_plane_at (last, x, y) = with_nan && patch == 0 ? NAN : 0;
    }
  }
}

static ClvPicture *
random_picture (GRand *random, const gchar *format)
{
  static const gint widths[] = { 1, 3, 20, 70, 70, 300, 1100 };
  static const gint heights[] = { 1, 3, 20, 20, 70 };
  const gboolean small = clv_test_is_simulated ();
  ClvPicture *picture = clv_picture_new (format,
      g_rand_int_range (random, 1, 1 + (small ? 40 : PICK (random, widths))),
      g_rand_int_range (random, 1, 1 + (small ? 10 : PICK (random, heights))));

  clv_picture_randomize (picture, random);
  clear_patches (picture, random, picture->is_array && g_rand_boolean (random));
  return picture;
}

GST_START_TEST (test_random_filters)
{
  static const gint paddings[] = { 0, 0, 1, 4, 6, 64 };
  const gchar *const *formats = format_families[__i__];
  const gint n_formats = (gint) g_strv_length ((gchar **) formats);
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1000 + __i__);

  for (gint n = 0; n < (clv_test_is_simulated () ? n_formats : 120); n++) {
    g_autoptr (ClvPicture) picture = random_picture (random, formats[n % n_formats]);
    const Filter filter = random_filter (random, picture);

    filter_check (harness, &filter, picture, PICK (random, paddings));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_random_options)
{
  static const gchar *const chroma_modes[] = { "auto", "filter", "filter", "keep" };
  static const gint paddings[] = { 0, 0, 2, 64 };
  const gchar *const *formats = option_families[__i__];
  const gint n_formats = (gint) g_strv_length ((gchar **) formats);
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1100 + __i__);

  for (gint n = 0; n < n_formats * (clv_test_is_simulated () ? 1 : 20); n++) {
    g_autoptr (ClvPicture) picture = random_picture (random, formats[n % n_formats]);
    Filter filter = random_filter (random, picture);

    filter.chroma = PICK (random, chroma_modes);
    filter.threshold = g_rand_boolean (random) ? 0 : g_rand_double_range (random, 0, 0.3);
    if (g_rand_boolean (random)) {
      filter.sigma_y = filter.sigma;
      *(g_rand_boolean (random) ? &filter.sigma : &filter.sigma_y) *=
          g_rand_boolean (random) ? 0 : 0.7;
    }
    filter_check (harness, &filter, picture, PICK (random, paddings));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The radii on both sides of each change of method. */
GST_START_TEST (test_long_filters)
{
  static const gchar *const formats[] = { "RGBA", "I420", "F32x3" };
  static const gint radii[] = { 17, 33, 16, 32, 34, 49, 67, 256 };
  const gboolean small = clv_test_is_simulated ();
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (2000 + __i__);
  g_autoptr (ClvPicture) picture =
      clv_picture_new (formats[__i__], small ? 7 : 301, small ? 3 : 75);
  Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  filter.sigma = 60;
  for (guint n = 0; n < (small ? 4 : 2 * G_N_ELEMENTS (radii)); n++) {
    filter.kernel = n % 2 ? "box" : "gaussian";
    filter.radius = radii[n / 2];
    filter.border = PICK (random, borders);
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Rows long enough for the CPU's fixed point, in frames small enough for Oclgrind too. */
GST_START_TEST (test_short_gaussians)
{
  static const gchar *const formats[] = { "GRAY8", "NV12", "RGB", "RGBA" };
  static const gint alphas[] = { 255, 0, 3 };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (4000);
  Filter filter = filter_default ();

  for (gint n = 0; n < (clv_test_is_simulated () ? 4 : 128); n++) {
    g_autoptr (ClvPicture) picture = clv_picture_new (formats[n % 4], 129 + n, 2 + n);

    clv_picture_randomize (picture, random);
    /* One alpha but for one pixel, so that only some of the rows need weighting. */
    if (picture->n_planes == 4) {
      const gint alpha = alphas[n / 4 % 3];

      clv_plane_fill (&picture->planes[3], alpha);
      *clv_plane_at (&picture->planes[3], 128 + n, n / 2) = n < 8 ? alpha : 255 - alpha;
    }
    filter.radius = 1 + n / 4;
    filter.sigma = exp (g_rand_double_range (random, -1, 3));
    /* With a smaller sigma, floats could not tell a visible pixel under the last taps from none. */
    if (picture->n_planes == 4 && alphas[n / 4 % 3] == 0)
      filter.sigma = fmax (filter.sigma, filter.radius / 5.0);
    filter.border = n < 4 ? "mirror" : PICK (random, borders);
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The smallest frame for which a GPU unrolls its tile. */
GST_START_TEST (test_unrolled_tile)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (5000);
  g_autoptr (ClvPicture) picture = clv_picture_new (__i__ ? "RGBA" : "GRAY8", 2176, 31);
  Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  filter.radius = 1;
  filter_check (harness, &filter, picture, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_extreme_sizes)
{
  static const struct {
    const gchar *format;
    gint width;
    gint height;
  } sizes[] = { { "BGRx", 16384, 2 }, { "RGB", 16383, 2 }, { "NV12", 16384, 2 },
    { "BGRx", 2, 16384 }, { "BGRx", 1920, 1080 } };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (3000);
  Filter filter = filter_default ();

  for (guint n = 0; n < 2 * G_N_ELEMENTS (sizes); n++) {
    g_autoptr (ClvPicture) picture =
        clv_picture_new (sizes[n / 2].format, sizes[n / 2].width, sizes[n / 2].height);

    clv_picture_randomize (picture, random);
    filter.kernel = n % 2 ? "box" : "gaussian";
    filter.radius = n % 2 ? 33 : 0;
    filter_check (harness, &filter, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_random_suite (void)
{
  Suite *suite = suite_create ("convolve-random");
  TCase *test_case = clv_test_case_new (suite, "reference");

  tcase_add_loop_test (test_case, test_random_filters, 0, G_N_ELEMENTS (format_families));
  tcase_add_loop_test (test_case, test_random_options, 0,
      clv_test_is_thorough () ? G_N_ELEMENTS (option_families) : 1);
  tcase_add_loop_test (test_case, test_long_filters, 0, 3);
  tcase_add_test (test_case, test_short_gaussians);
  tcase_add_loop_test (test_case, test_unrolled_tile, 0, 2);
  clv_test_add_large (test_case, test_extreme_sizes);

  TCase *plain = clv_test_case_new_plain (suite);
  tcase_add_loop_test (plain, test_random_options, 0, 1);
  clv_test_add_large (plain, test_short_gaussians);
  const gboolean sweeps = clv_test_is_thorough () && !clv_test_is_simulated ();
  clv_test_add_if (
      sweeps, "only with --all", plain, test_random_options, 1, G_N_ELEMENTS (option_families));
  clv_test_add_if (
      sweeps, "only with --all", plain, test_random_filters, 0, G_N_ELEMENTS (format_families));
  return suite;
}

GST_CHECK_MAIN (convolve_random)

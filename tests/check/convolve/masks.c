/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeded random regions, mattes, formats, sizes and strides, against the reference. */

#include <math.h>

#include "clvision/filter/companion.h"
#include "clvision/memory/layout.h"
#include "mask-model.h"
#include "reference.h"

/* Each line has the formats that share their programs. All but the first are for thorough runs. */
static const gchar *const format_families[][12] = {
  { "I420", "RGBA", "NV12", "GRAY8", "BGRx", "Y41B", "I420, interlace-mode=interleaved", "GBR",
      "YUY2", "RGB", "F32x1" },
  { "A420", "UYVY", "AYUV", "GBRA", "NV16", "NV24", "Y42B", "A420, interlace-mode=interleaved" },
  { "P010_10LE", "Y210", "I420_12LE", "A420_10LE", "A422_10LE", "GBRA_10LE" },
  { "GRAY16_LE", "GRAY16_BE", "ARGB64", "F32x2", "F32x3", "F32x4" },
};

static const gchar *const matte_formats[] = { "GRAY8", "I420", "RGBA", "GRAY16_BE", "P010_10LE",
  "YUY2", "F32x1", "A420" };

static ClvPicture *
random_picture (GRand *random, const gchar *format)
{
  static const gint widths[] = { 3, 20, 150, 150, 600 }, heights[] = { 3, 20, 80, 200 };
  const gboolean small = clv_test_is_simulated ();
  ClvPicture *picture = clv_picture_new (format,
      g_rand_int_range (random, 1, 1 + (small ? 70 : PICK (random, widths))),
      g_rand_int_range (random, 1, 1 + (small ? 7 : PICK (random, heights))));

  clv_picture_randomize (picture, random);
  return picture;
}

/* Black on the left and white on the right, with noise between. */
static ClvPicture *
random_matte (GRand *random, const ClvPicture *picture)
{
  const gint n_formats =
      clv_test_is_thorough () && !clv_test_is_simulated () ? G_N_ELEMENTS (matte_formats) : 3;
  const gboolean same_size = g_rand_int_range (random, 0, 3) == 0;
  ClvPicture *matte = clv_picture_new (matte_formats[g_rand_int_range (random, 0, n_formats)],
      same_size ? picture->planes[0].width : g_rand_int_range (random, 1, 40),
      same_size ? picture->planes[0].height : g_rand_int_range (random, 1, 30));

  clv_picture_randomize (matte, random);
  for (guint c = 0; c < matte->n_planes; c++) {
    const ClvPlane *plane = &matte->planes[c];

    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gint third = i % plane->width * 3 / plane->width;

      if (third != 1 && plane->width > 2)
        plane->values[i] = third == 0 ? 0 : matte->full_scale;
    }
  }
  return matte;
}

static Mask
random_mask (GRand *random, const ClvPicture *picture, const ClvPicture *matte)
{
  static const gchar *const mattes[] = { "none", "none", "none", "blend", "isolate" };
  static const gint counts[] = { 0, 1, 2, 4, 4, MASK_MAX_REGIONS };
  const gint sides[] = { picture->planes[0].width, picture->planes[0].height };
  Mask mask = { .companion = matte };

  mask.n_regions = PICK (random, counts);
  mask.shape = g_rand_boolean (random) ? "rectangle" : "ellipse";
  mask.feather = g_rand_boolean (random) ? 0 : g_rand_double_range (random, 0.5, 9);
  mask.matte = PICK (random, mattes);
  mask.matte_channel = matte->n_planes == 4 && g_rand_boolean (random) ? "alpha" : "luma";
  mask.invert = g_rand_int_range (random, 0, 4) == 0;
  for (gint n = 0; n < mask.n_regions; n++) {
    for (gint axis = 0; axis < 2; axis++) {
      const gint longest = 2 + sides[axis] / (n == 0 ? 1 : 2 + mask.n_regions);

      mask.regions[n][axis] = g_rand_int_range (random, -longest, 2 * sides[axis] + 4) / 2.0;
      mask.regions[n][2 + axis] = g_rand_int_range (random, 0, longest);
    }
    /* Such small fractions would be taken for shares of the picture, and refused. */
    for (gint axis = 0; axis < 2 && MAX (mask.regions[n][2], mask.regions[n][3]) <= 1; axis++)
      mask.regions[n][axis] = floor (mask.regions[n][axis]);
  }
  return mask;
}

static Filter
random_filter (GRand *random, const ClvPicture *picture)
{
  static const gchar *const borders[] = { "replicate", "zero", "mirror", "wrap" };
  static const gchar *const alpha_modes[] = { "auto", "auto", "independent", "keep" };
  static const gint radii[] = { 1, 2, 3, 7, 18, 35 };
  Filter filter = filter_default ();

  filter.kernel = g_rand_boolean (random) ? "gaussian" : "box";
  filter.radius = clv_test_is_simulated () ? 1 : PICK (random, radii);
  filter.sigma = filter.radius;
  filter.border = PICK (random, borders);
  filter.alpha_mode = PICK (random, alpha_modes);
  filter.ignore_zero = clv_test_is_thorough () && picture->n_planes == 1 && g_rand_boolean (random);
  if (g_rand_int_range (random, 0, 4) == 0) {
    filter.amount = 0.5;
    filter.offset = 0.1;
  } else if (g_rand_int_range (random, 0, 6) == 0) {
    filter.kernel = "custom";
    filter.count_x = 3;
    memcpy (filter.taps_x, (gdouble[]){ -1, 4, 1 }, sizeof (gdouble[3]));
  }
  return filter;
}

/* The result is rounded before it is blended, and the blend is rounded again. Where m is 0, the
 * input must stay exactly. */
static void
expect_blend (const ClvPicture *actual, const ClvPicture *input, const ClvPicture *result,
    const ClvPicture *weights, gdouble result_error, const gchar *what)
{
  for (guint c = 0; c < input->n_planes; c++) {
    const ClvPlane *plane = &input->planes[c];

    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gdouble m = weights->planes[c].values[i], got = actual->planes[c].values[i];
      const gdouble change = result->planes[c].values[i] - plane->values[i];
      const gdouble wanted = plane->values[i] + m * change;
      const gdouble blend_error = (input->is_array ? 1e-6 : 0.51) + 5e-5 * fabs (change);

      if (!(fabs (got - wanted) <= m * result_error + (m > 0 && m < 1 ? blend_error : 0))) {
        fail ("%s: component %u at (%d, %d), where m is %g, is %.9g, not %.9g", what, c,
            i % plane->width, i / plane->width, m, got, wanted);
      }
    }
  }
}

static void
check_mask (
    GstHarness *harness, Filter filter, const Mask *mask, const ClvPicture *picture, gint padding)
{
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (ClvPicture) weights = mask_picture (mask, picture);
  g_autoptr (ClvPicture) actual = clv_picture_new_like (picture);
  g_autoptr (GstBuffer) matte = clv_picture_to_buffer (mask->companion, padding);
  GstBuffer *input = clv_picture_to_buffer (picture, padding);
  g_autofree gchar *filtering = filter_describe (&filter, picture, padding);
  g_autofree gchar *what = g_strdup_printf ("%s; %d of %s, feather=%g matte=%s invert=%d",
      filtering, mask->n_regions, mask->shape, mask->feather, mask->matte, mask->invert);
  gdouble gain;

  filter_apply_to (&filter, element);
  mask_apply_to (mask, element);
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  gst_clv_companion_attach (input, matte, mask->companion->caps);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  clv_picture_read_buffer (actual, output);
  fail_unless_equals_int (
      gst_clv_companion_peek (output) != NULL, g_str_equal (mask->matte, "none"));

  filter.isolating = g_str_equal (mask->matte, "isolate") ? weights : NULL;
  g_autoptr (ClvPicture) result = filter_picture (&filter, picture, &gain);
  expect_blend (actual, picture, result, weights, filter_tolerance (&filter, picture, gain), what);
}

GST_START_TEST (test_random_masks)
{
  static const gint paddings[] = { 0, 0, 1, 4, 6, 64 };
  const gchar *const *formats = format_families[__i__];
  const gint n_formats = (gint) g_strv_length ((gchar **) formats);
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (7000 + __i__);

  for (gint n = 0; n < n_formats * (clv_test_is_simulated () ? 1 : 30); n++) {
    g_autoptr (ClvPicture) picture = random_picture (random, formats[n % n_formats]);
    g_autoptr (ClvPicture) matte = random_matte (random, picture);
    const Mask mask = random_mask (random, picture, matte);
    const Filter filter = random_filter (random, picture);

    check_mask (harness, filter, &mask, picture, PICK (random, paddings));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Some regions are far enough apart to be filtered one by one, some lie in the corners, and some
 * are close enough to spoil each other. */
GST_START_TEST (test_separate_windows)
{
  static const gchar *const borders[] = { "replicate", "zero", "mirror", "wrap" };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (7100);
  g_autoptr (ClvPicture) picture =
      clv_picture_new (__i__ ? "NV12, interlace-mode=interleaved" : "I420", 721, 486);
  g_autoptr (ClvPicture) unused = clv_picture_new ("GRAY8", 1, 1);
  const Mask mask = { 6,
    { { 0, 0, 30, 20 }, { 690, 470, 40, 40 }, { 100, 450, 20, 28 }, { 200, 150, 300, 9 },
        { 505, 160, 9, 200 }, { 300, 300, 21, 21 } },
    "rectangle", 0, "none", "luma", FALSE, unused };
  Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  filter.kernel = "box";
  filter.radius = 6;
  for (guint n = 0; n < G_N_ELEMENTS (borders); n++) {
    filter.border = borders[n];
    check_mask (harness, filter, &mask, picture, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The regions are so many that they share launches, and so close that each needs pixels which
 * another changes. */
GST_START_TEST (test_many_wide_windows)
{
  static const gchar *const formats[] = { "NV12", "RGBA", "I420_10LE",
    "I420, interlace-mode=interleaved" };
  static const gchar *const borders[] = { "replicate", "mirror", "zero", "wrap" };
  const gboolean small = clv_test_is_simulated ();
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (7150);
  g_autoptr (ClvPicture) picture =
      clv_picture_new (formats[__i__], small ? 400 : 1100, small ? 4 : 360);
  g_autoptr (ClvPicture) unused = clv_picture_new ("GRAY8", 1, 1);
  Mask mask = { small ? 2 : 6, .shape = "rectangle", .matte = "none", .matte_channel = "luma",
    .companion = unused };
  Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  for (gint i = 0;
       picture->n_planes == 4 && i < picture->planes[3].width * picture->planes[3].height / 4; i++)
    picture->planes[3].values[i] = 0;
  for (gint n = 0; n < mask.n_regions; n++)
    memcpy (mask.regions[n], (gdouble[]){ 208 * n + 2, small ? 0 : n % 2 * 327, 58 + n, 33 },
        sizeof (gdouble[4]));
  filter.sigma = 11;
  filter.border = borders[__i__];
  check_mask (harness, filter, &mask, picture, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Noise in every bit: the x of BGRx, the low bits of P010 and the payloads of NaN. */
GST_START_TEST (test_bytes_outside_are_the_inputs)
{
  static const gchar *const formats[] = { "BGRx", "F32x1", "P010_10LE" };
  g_autoptr (ClvPicture) picture = clv_picture_new (formats[__i__], 80, 4);
  GstHarness *harness = clv_harness_new ("clconvolve region=<20,0,20,4> feather=2", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (7200);
  GstBuffer *input = clv_picture_to_buffer (picture, 0);
  const gsize size = gst_buffer_get_size (input), pixel_size = __i__ == 2 ? 2 : 4;
  g_autofree guint8 *bytes = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    bytes[i] = i % 8 < 2 || i % 8 > 3 ? g_rand_int (random) : 0xff;
  gst_buffer_fill (input, 0, bytes, size);
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);

  for (gsize i = 0; i < size; i++) {
    const gsize x = i / pixel_size % 80;
    fail_unless (
        (x >= 18 && x < 42) || !gst_buffer_memcmp (output, i, bytes + i, 1), "byte %zu", i);
  }
  fail_unless (gst_buffer_memcmp (output, 0, bytes, size) != 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* A white subject on a dark ground, whose matte comes through clpair. */
GST_START_TEST (test_isolating_leaves_no_halo)
{
  g_autofree gchar *description = g_strdup_printf (
      "tee name=t ! queue ! clpair name=p match=order ! clconvolve kernel=box invert=true matte=%s "
      "t. ! queue ! p.companion",
      __i__ ? "isolate" : "blend");
  GstHarness *harness = clv_harness_new (description, NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 5, 1);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (picture);

  picture->planes[0].values[2] = expected->planes[0].values[2] = 255;
  expected->planes[0].values[1] = expected->planes[0].values[3] = __i__ ? 0 : 85;
  g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
  clv_picture_expect (actual, expected, 0, description);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_masks_suite (void)
{
  Suite *suite = suite_create ("convolve-masks");
  TCase *test_case = clv_test_case_new (suite, "masks");
  const gboolean thorough = clv_test_is_thorough ();

  tcase_add_loop_test (
      test_case, test_random_masks, 0, thorough ? G_N_ELEMENTS (format_families) : 1);
  clv_test_add_large_loop (test_case, test_separate_windows, 0, 2);
  tcase_add_loop_test (test_case, test_many_wide_windows, 0, thorough ? 4 : 2);
  tcase_add_loop_test (test_case, test_bytes_outside_are_the_inputs, 0, thorough ? 3 : 2);
  tcase_add_loop_test (test_case, test_isolating_leaves_no_halo, 0, 2);

  TCase *plain = clv_test_case_new_plain (suite);
  tcase_add_loop_test (plain, test_random_masks, 0, 1);
  return suite;
}

GST_CHECK_MAIN (convolve_masks)

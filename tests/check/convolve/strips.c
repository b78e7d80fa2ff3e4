/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape cuts a frame into strips, and each strip's alpha decides how it is summed. No seam
 * may show. Other shapes must give the same results. */

#include <math.h>

#include "reference.h"

static const gchar *const borders[] = { "replicate", "mirror", "zero", "wrap" };
static const gchar *const alpha_formats[] = { "RGBA", "ARGB" };

static void
check_blur (GstHarness *harness, const ClvPicture *picture, gint radius, const gchar *border)
{
  Filter filter = filter_default ();

  filter.radius = radius;
  filter.sigma = radius / 3.0;
  filter.border = border;
  filter_check (harness, &filter, picture, 0);
}

GST_START_TEST (test_wide_frames)
{
  static const struct {
    const gchar *format;
    gint width;
  } frames[] = { { "BGRx", 10243 }, { "RGB", 8195 }, { "GRAY16_LE", 10243 }, { "F32x2", 5123 } };
  static const gint radii[] = { 1, 7, 33, 100 };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6000);
  g_autoptr (ClvPicture) picture = clv_picture_new (frames[__i__].format, frames[__i__].width, 5);

  clv_picture_randomize (picture, random);
  for (guint n = 0; n < G_N_ELEMENTS (radii) * G_N_ELEMENTS (borders); n++)
    check_blur (
        harness, picture, radii[n / G_N_ELEMENTS (borders)], borders[n % G_N_ELEMENTS (borders)]);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* With these strides, the CPU sums copies of the rows. The first frame is small enough for
 * Oclgrind. */
GST_START_TEST (test_strides_of_whole_pages)
{
  static const struct {
    const gchar *format;
    gint width, height, radius;
  } frames[] = { { "GRAY8", 4093, 5, 4 }, { "RGB", 1365, 70, 32 }, { "BGRx", 8192, 41, 5 } };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6005);
  g_autoptr (ClvPicture) picture =
      clv_picture_new (frames[__i__].format, frames[__i__].width, frames[__i__].height);

  clv_picture_randomize (picture, random);
  check_blur (harness, picture, frames[__i__].radius, borders[__i__]);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* One odd pixel, at each place from which it reaches just into the next strip or just not. */
GST_START_TEST (test_alpha_across_a_seam)
{
  const gint seam_x = 1024, seam_y = 32, radius = 2;
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6001);
  g_autoptr (ClvPicture) picture = clv_picture_new (alpha_formats[__i__], 1600, 40);

  clv_picture_randomize (picture, random);
  for (gint step = -radius - 1; step <= radius; step++) {
    clv_plane_fill (&picture->planes[3], 0);
    *clv_plane_at (&picture->planes[3], seam_x + step, seam_y + step) = 255;
    check_blur (harness, picture, radius, "replicate");
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Alpha fades from row to row, through the least that fixed point can divide by. Colours at the
 * ends of their range make the most of its errors. */
GST_START_TEST (test_fading_alpha)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6002);
  g_autoptr (ClvPicture) picture = clv_picture_new (alpha_formats[__i__], 203, 256);

  for (gint radius = 1; radius <= 17; radius++) {
    clv_picture_randomize (picture, random);
    clv_plane_fill (&picture->planes[0], 255);
    for (gint i = 0; i < 203 * 256; i++) {
      const gint alpha = 255 - i / 203 - g_rand_int_range (random, 0, 3);

      picture->planes[1].values[i] = 255 * g_rand_boolean (random);
      picture->planes[3].values[i] = MAX (alpha, 0);
    }
    check_blur (harness, picture, radius, borders[radius % G_N_ELEMENTS (borders)]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Two strips wide, and small enough for Oclgrind. */
GST_START_TEST (test_one_faint_spot)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6003);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 1541, 14);

  clv_picture_randomize (picture, random);
  for (gint i = 0; i < 1541 * 14; i++) {
    const gboolean is_faint = abs (i % 1541 - 1100) <= 1 && abs (i / 1541 - 2) <= 1;

    picture->planes[3].values[i] = g_rand_int_range (random, 0, 2) + (is_faint ? 0 : 200);
  }
  check_blur (harness, picture, 1, "mirror");
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Cores race for rows, which must not decide the method that a pixel takes. */
GST_START_TEST (test_same_frame_gives_the_same_bits)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6006);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 64, 1000);

  clv_picture_randomize (picture, random);
  for (gint i = 0; i < 64 * 1000; i++)
    picture->planes[3].values[i] *= i / 64 % 50 > 9;
  g_autoptr (ClvPicture) first = clv_picture_process (harness, picture, 0);
  for (gint n = 0; n < 20; n++) {
    g_autoptr (ClvPicture) again = clv_picture_process (harness, picture, 0);
    clv_picture_expect (again, first, 0, "a repeat");
  }

  /* Rows come out the same in a shorter frame, whose rows are shared out in other portions. */
  g_autoptr (ClvPicture) top = clv_picture_new ("RGBA", 64, 700);
  for (guint c = 0; c < 4; c++)
    memcpy (top->planes[c].values, picture->planes[c].values, sizeof (gdouble[64 * 700]));
  g_autoptr (ClvPicture) filtered_top = clv_picture_process (harness, top, 0);
  for (guint c = 0; c < 4; c++)
    filtered_top->planes[c].height = 640;
  clv_picture_expect (first, filtered_top, 0, "the top");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_weighting_is_unbiased)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (6004);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 256, 255);
  const Filter filter = filter_default ();
  gdouble gain;

  clv_picture_randomize (picture, random);
  g_autoptr (ClvPicture) expected = filter_picture (&filter, picture, &gain);
  g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
  for (guint c = 0; c < 4; c++) {
    gdouble drift = 0;

    for (gint i = 0; i < 256 * 255; i++)
      drift += (actual->planes[c].values[i] - expected->planes[c].values[i]) / (256 * 255);
    fail_unless (fabs (drift) < 0.01, "component %u moves by %g", c, drift);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_strips_suite (void)
{
  Suite *suite = suite_create ("convolve-strips");
  TCase *test_case = clv_test_case_new (suite, "strips");

  tcase_add_test (test_case, test_one_faint_spot);
  tcase_add_loop_test (test_case, test_strides_of_whole_pages, 0, clv_test_is_simulated () ? 1 : 3);
  clv_test_add_large_loop (test_case, test_wide_frames, 0, 4);
  clv_test_add_large_loop (test_case, test_alpha_across_a_seam, 0, G_N_ELEMENTS (alpha_formats));
  clv_test_add_large_loop (test_case, test_fading_alpha, 0, G_N_ELEMENTS (alpha_formats));
  clv_test_add_large (test_case, test_same_frame_gives_the_same_bits);
  clv_test_add_large (test_case, test_weighting_is_unbiased);
  return suite;
}

GST_CHECK_MAIN (convolve_strips)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Disparities into cldepthtocloud. */

#include "clouds.h"

#define WIDTH 20
#define HEIGHT 3
#define COUNT (WIDTH * HEIGHT)
/* For twice the frames' size. */
#define PAIR \
  "cam0=[100 0 19.5; 0 100 2.5; 0 0 1]\ncam1=[100 0 25.5; 0 100 2.5; 0 0 1]\n" \
  "doffs=6\nbaseline=200\nwidth=40\nheight=6\n"

static GstHarness *
stereo_harness (const gchar *format, const gchar *properties, const gchar *file)
{
  g_autofree gchar *caps = depth_caps (format, WIDTH, HEIGHT);
  g_autofree gchar *description =
      g_strdup_printf ("cldepthtocloud input=disparity calibration=\"%s\" %s", file, properties);

  return clv_harness_new (description, caps);
}

GST_START_TEST (test_random_disparities)
{
  static const struct {
    const gchar *format, *properties;
    gdouble baseline, scale, offset, max_depth;
  } cases[] = {
    { "GRAY16_LE", "depth-scale=0.0625", 0.2, 0.0625, 3, INFINITY },
    { "GRAY16_LE", "depth-scale=0.0625 baseline=0.1 disparity-offset=0 max-depth=0.7", 0.1, 0.0625,
        0, 0.7 },
    { "F32", "disparity-offset=-10", 0.2, 1, -10, INFINITY },
    { "F32", "depth-scale=0.0625", 0.2, 0.0625, 3, INFINITY },
  };
  g_autoptr (TempFile) file = temp_file_new (PAIR);
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autofree gchar *properties = g_strconcat ("camera=cam0 ", cases[__i__].properties, NULL);
  GstHarness *harness = stereo_harness (cases[__i__].format, properties, file);
  gfloat raw[COUNT];

  for (gint i = 0; i < COUNT; i++)
    raw[i] = i % 7 == 0
        ? 0
        : (gfloat) g_rand_int_range (random, 1, (gint) (1.2 * WIDTH / cases[__i__].scale));
  if (g_str_equal (cases[__i__].format, "F32"))
    memcpy (raw + 1, (gfloat[]){ INFINITY, NAN, -16, 10 }, 4 * sizeof (gfloat));
  else
    memcpy (raw + 1, (gfloat[]){ (guint16) -16, 65535, 16 * WIDTH, 16 * WIDTH + 1 },
        4 * sizeof (gfloat));

  g_autoptr (GArray) cloud =
      cloud_of (harness, depth_buffer (cases[__i__].format, WIDTH, HEIGHT, raw, 0));
  for (gint i = 0; i < COUNT; i++) {
    const gint row = i / WIDTH;
    const gdouble z =
        50 * cases[__i__].baseline / (raw[i] * cases[__i__].scale + cases[__i__].offset);
    const gboolean kept =
        raw[i] > 0 && raw[i] * cases[__i__].scale <= WIDTH && z > 0 && z < cases[__i__].max_depth;

    expect_point (cloud, i, z * (i % WIDTH - 9.5) / 50, z * (row - 1) / 50, kept ? z : NAN);
  }
  fail_if (clv_harness_pop_message (harness, GST_MESSAGE_WARNING));
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_crop_keeps_the_whole_pictures_disparities)
{
  g_autoptr (TempFile) file = temp_file_new (PAIR);
  GstHarness *harness =
      stereo_harness ("GRAY16_LE", "camera=cam0 depth-scale=1 crop-origin=<20,0>", file);
  g_autoptr (GArray) near = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 34));
  g_autoptr (GArray) too_wide = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 41));

  expect_point (near, 0, 0.0025, -0.0125, 0.5);
  expect_point (too_wide, 0, 0, 0, NAN);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_mistakes_are_named)
{
  static const struct {
    const gchar *file, *properties, *text;
  } cases[] = {
    { "K: [50, 0, 9.5, 0, 50, 1, 0, 0, 1]", "", "Set baseline, in metres" },
    { "K: [50, 0, 9.5, 0, 50, 1, 0, 0, 1]\nbaseline: 60", "", "its baseline, 60, may not" },
    { PAIR, "camera=cam0", "Set depth-scale" },
    { "K: [50, 0, 9.5, 0, 50, 1, 0, 0, 1]\nP: [45, 0, 9, -4.5, 0, 45, 1, 0, 0, 0, 1, 0]",
        "depth-scale=1", "Set rectified=true" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TempFile) file = temp_file_new (cases[i].file);
    GstHarness *harness = stereo_harness ("GRAY16_LE", cases[i].properties, file);

    expect_refusal (harness, flat_depth (WIDTH, HEIGHT, 10), cases[i].text);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static Suite *
depth_disparity_suite (void)
{
  Suite *suite = suite_create ("depth-disparity");
  TCase *test_case = clv_test_case_new (suite, "disparity");

  keep_device_open (test_case);
  tcase_add_loop_test (test_case, test_random_disparities, 0, 4);
  tcase_add_test (test_case, test_a_crop_keeps_the_whole_pictures_disparities);
  tcase_add_test (test_case, test_mistakes_are_named);
  return suite;
}

GST_CHECK_MAIN (depth_disparity);

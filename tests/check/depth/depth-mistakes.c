/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames and calibrations that would give wrong points under default settings, in each element. */

#include "clouds.h"

#define WIDTH 12
#define HEIGHT 4
#define COUNT (WIDTH * HEIGHT)
#define MATRIX "K: [10, 0, 5.5, 0, 10, 1.5, 0, 0, 1]\n"
#define NAMED(x, y) "fx: 10\nfy: 10\n" x ": 5.5\n" y ": 1.5\nwidth: 12\nheight: 4\n"
#define OTHER_MATRIX "K: [12, 0, 5.5, 0, 12, 1.5, 0, 0, 1]\n"
#define IN_ONE_PLACE "color-transform=<1,0,0,0,0,1,0,0,0,0,1,0>"

/* The loop tests' index chooses among these. */
static const gchar *const ELEMENTS[] = { "cldepthtocloud", "cldepthalign",
  "cldepthfilter threshold=0.5 ! cldepthtocloud" };

/* The files last as long as the harness. Without @color_text the colour camera is the depth camera.
 */
static GstHarness *
harness_new (const gchar *element, const gchar *format, const gchar *text, const gchar *color_text,
    const gchar *properties)
{
  TempFile *file = temp_file_new (text),
           *color_file = temp_file_new (color_text ? color_text : text);
  g_autofree gchar *caps = depth_caps (format, WIDTH, HEIGHT);
  g_autofree gchar *description =
      g_strdup_printf ("%s calibration=\"%s\" color-calibration=\"%s\" %s", element, file,
          g_str_equal (element, "cldepthalign") ? color_file : "", properties);
  GstHarness *harness = clv_harness_new (description, caps);

  g_object_set_data_full (
      G_OBJECT (harness->element), "file", file, (GDestroyNotify) temp_file_free);
  g_object_set_data_full (
      G_OBJECT (harness->element), "color", color_file, (GDestroyNotify) temp_file_free);
  return harness;
}

/* A NULL @cause expects a result. */
static void
expect_verdict (GstHarness *harness, GstBuffer *frame, const gchar *cause)
{
  if (cause)
    expect_refusal (harness, frame, cause);
  else
    gst_buffer_unref (clv_harness_process (harness, frame));
  gst_harness_teardown (harness);
}

GST_START_TEST (test_the_first_depths_tell_the_unit)
{
  /* The first @count pixels are @first + @step * their number, and the others are @rest. */
  static const struct {
    const gchar *format, *properties;
    gint count;
    gfloat first, step, rest;
    const gchar *cause;
  } cases[] = {
    { "F32", "", COUNT, 1500, 1, 0, "over 200 m. Set depth-scale" },
    { "GRAY16_LE", "", 17, 2560, 256, 65535, "8-bit picture" },
    { "GRAY16_LE", "", 17, 2570, 257, 0, "8-bit picture" },
    { "F32", "", 2, 1500, 0, NAN, "over 200 m" },
    { "F32", "", COUNT / 2 + 1, 201, 0, 2, "over 200 m" },
    { "F32", "", COUNT / 2 - 1, 1000, 0, 2 },
    { "F32", "", 2, 2, 0, 65535 },
    { "F32", "", 2, 2, 0, 1e10F },
    { "F32", "depth-scale=1", COUNT, 1500, 1 },
    { "GRAY16_LE", "", 16, 2560, 256 },
    { "GRAY16_LE", "", COUNT - 1, 2560, 256, 3001 },
    { "GRAY16_LE", "depth-scale=0.001", COUNT, 2570, 257 },
  };

  for (guint i = 0; i < (clv_test_is_simulated () ? 2 : G_N_ELEMENTS (cases)); i++) {
    const gchar *format = cases[i].format;
    gfloat raw[COUNT] = { 0 };

    /* Aligning floats is a program of its own. */
    if (__i__ == 1 && g_str_equal (format, "F32") && !clv_test_is_thorough ())
      continue;
    GstHarness *harness = harness_new (ELEMENTS[__i__], format, MATRIX, NULL, cases[i].properties);
    gst_buffer_unref (clv_harness_process (harness, depth_buffer (format, WIDTH, HEIGHT, raw, 0)));
    for (gint k = 0; k < COUNT; k++)
      raw[k] = k < cases[i].count ? cases[i].first + cases[i].step * (gfloat) k : cases[i].rest;
    expect_verdict (harness, depth_buffer (format, WIDTH, HEIGHT, raw, 0), cases[i].cause);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_stream_gets_one_look)
{
  GstHarness *harness = harness_new ("cldepthtocloud", "F32", MATRIX, NULL, "");
  const gfloat near[COUNT] = { 2 }, far[COUNT] = { 2000 };

  gst_buffer_unref (clv_harness_process (harness, depth_buffer ("F32", WIDTH, HEIGHT, near, 0)));
  gst_buffer_unref (clv_harness_process (harness, depth_buffer ("F32", WIDTH, HEIGHT, far, 0)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_stream_start ("second")));
  expect_verdict (harness, depth_buffer ("F32", WIDTH, HEIGHT, far, 0), "depth-scale");
}
GST_END_TEST;

GST_START_TEST (test_infrared_is_no_depth)
{
  static const gchar *const cases[][3] = {
    { GST_TAG_TITLE, "IR", "infrared" },
    { GST_TAG_EXTENDED_COMMENT, "K4A_IR_MODE=ACTIVE", "infrared" },
    { GST_TAG_TITLE, "DEPTH" },
    { GST_TAG_TITLE, "IRELAND" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = __i__ == 2
        ? clv_harness_new ("cldepthfilter", DEPTH_CAPS ("GRAY16_LE", 12, 4))
        : harness_new (ELEMENTS[__i__], "GRAY16_LE", MATRIX, NULL, "depth-scale=0.001");

    gst_harness_push_event (
        harness, gst_event_new_tag (gst_tag_list_new (cases[i][0], cases[i][1], NULL)));
    expect_verdict (harness, flat_depth (WIDTH, HEIGHT, 1000), cases[i][2]);
  }
}
GST_END_TEST;

GST_START_TEST (test_scales_in_files)
{
  /* Without a depth for a raw 5000, the case is an error. */
  static const struct {
    const gchar *text, *properties;
    gdouble z;
    const gchar *cause;
  } cases[] = {
    { MATRIX "DepthMapFactor: 5000.0", "", 1 },
    { MATRIX "RGBD.DepthMapFactor: 2500", "", 2 },
    { "Camera: {" MATRIX "}\nPreprocessing: {depthmap_factor: 5000}", "", 1 },
    { "{0: {cam_" MATRIX ", depth_scale: 0.1}, 1: {cam_" MATRIX ", depth_scale: 0.5}}", "camera=1",
        2.5 },
    { NAMED ("cx", "cy") "depth_scale: 0.1", "", 0.5 },
    { NAMED ("ppx", "ppy") "depth_scale: 0.00025", "", 1.25 },
    { "cam_" MATRIX "depth_scale: 0.001", "", 5 },
    { MATRIX "depth_scale: 1000", "", 5 },
    { MATRIX "depth_scale: 1\nmax_depth_factor: 3", "", 5 },
    { MATRIX "DepthMapFactor: 5000", "depth-scale=0.001", 5 },
    { MATRIX "depth_scale: 0.1", "depth-scale=0.0001", 0.5 },
    { "```yaml\n" MATRIX "DepthMapFactor: 5000\n```\n", "", 1 },
    { MATRIX "depth_scale: 0,1", "", .cause = "line 2 is not a positive number" },
    { MATRIX "DepthMapFactor:", "", .cause = "line 2 is not a positive number" },
    { MATRIX "DepthMapFactor: 1", "", .cause = "At 1 m a raw unit" },
    { MATRIX "depth_scale: 0.1", "", .cause = "line 2 has the depth scale 0.1" },
    { "a: {" MATRIX "}\nb: {png_depth_scale: 6553.5}", "", .cause = "probably 0.00015259" },
    { MATRIX "depth: {scale: 5000}", "", .cause = "probably 0.0002" },
    { "{0: {cam_" MATRIX ", depth_scale: 0.1}, 1: {cam_" MATRIX ", depth_scale: 0.5}}", "",
        .cause = "Set camera" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness =
        harness_new ("cldepthtocloud", "GRAY16_LE", cases[i].text, NULL, cases[i].properties);

    if (!cases[i].cause) {
      g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 5000));
      expect_point (cloud, 0, -0.55 * cases[i].z, -0.15 * cases[i].z, cases[i].z);
    }
    expect_verdict (harness, flat_depth (WIDTH, HEIGHT, 5000), cases[i].cause);
  }

  /* Floats are in metres, whatever the file says of its integers. */
  GstHarness *harness = harness_new ("cldepthtocloud", "F32", cases[0].text, NULL, "");
  g_autoptr (GArray) cloud =
      cloud_of (harness, depth_buffer ("F32", WIDTH, HEIGHT, (gfloat[COUNT]){ 2 }, 0));
  expect_point (cloud, 0, -1.1, -0.3, 2);
  gst_harness_teardown (harness);

  /* A step back of 1 m is 5000 raw units. */
  harness = harness_new ("cldepthalign", "GRAY16_LE", cases[0].text, NULL,
      "color-transform=<1,0,0,0,0,1,0,0,0,0,1,1>");
  g_autoptr (GstBuffer) aligned = clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 5000));
  guint16 middle = 0;
  gst_buffer_extract (aligned, sizeof middle * (WIDTH + 5), &middle, sizeof middle);
  fail_unless_equals_int (GUINT16_FROM_LE (middle), 10000);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_cameras_that_do_not_fit)
{
  static const gchar twice[] = "K: [20, 0, 11.5, 0, 20, 3.5, 0, 0, 1]\n";
  static const gchar zed[] = "[LEFT_CAM_HD]\nfx=700\nfy=700\ncx=640\ncy=360\n";
  static const gchar *const cases[][4] = {
    { twice, MATRIX, IN_ONE_PLACE, "image_size: [width, height]" },
    { twice, MATRIX, IN_ONE_PLACE " crop-origin=<6,2>" },
    { MATRIX, twice, IN_ONE_PLACE, "image_size: [width, height]" },
    { MATRIX, OTHER_MATRIX, "", "Set color-pose" },
    { MATRIX, OTHER_MATRIX, IN_ONE_PLACE },
    { MATRIX, "K: [20, 0, 11.5, 0, 20, 3.5, 0, 0, 1]\nimage_size: [24, 8]", "" },
    { "depth_" MATRIX "rgb_" MATRIX, NULL, "camera=depth color-camera=rgb", "Set color-pose" },
    { zed, MATRIX, IN_ONE_PLACE " rectified=true crop-origin=<634,358>", "as fx, fy, cx and cy" },
    { zed, MATRIX, IN_ONE_PLACE " rectified=true crop-origin=<634,358> fx=9 fy=9 cx=640 cy=360" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    expect_verdict (
        harness_new ("cldepthalign", "GRAY16_LE", cases[i][0], cases[i][1], cases[i][2]),
        flat_depth (WIDTH, HEIGHT, 1000), cases[i][3]);
  }

  /* The first frame is empty. In the second, one pixel that is in view is enough. */
  for (guint is_in_view = 0; is_in_view < 2; is_in_view++) {
    GstHarness *harness = harness_new (
        "cldepthalign", "GRAY16_LE", MATRIX, NULL, "color-transform=<1,0,0,0.5,0,1,0,0,0,0,1,0>");
    const gfloat raw[COUNT] = { [1] = is_in_view ? 1000 : 0, [WIDTH - 1] = 1000 };

    gst_buffer_unref (clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 0)));
    expect_verdict (harness, depth_buffer ("GRAY16_LE", WIDTH, HEIGHT, raw, 0),
        is_in_view ? NULL : "sees none");
  }
}
GST_END_TEST;

GST_START_TEST (test_intrinsics_that_miss_a_new_size)
{
  static const struct {
    const gchar *file, *properties;
    gdouble scale; /* Of the principal point, which is set anew for the doubled frames. */
    gboolean warns;
  } cases[] = {
    { MATRIX, "fx=10 fy=10 cx=5.5 cy=1.5", 1, TRUE },
    { MATRIX, "fx=10 fy=10 cx=5.5 cy=1.5", 2, FALSE },
    { MATRIX, "fx=10 fy=10 cx=5.5 cy=1.5 crop-origin=<0,0>", 1, FALSE },
    { NAMED ("cx", "cy"), "", 0, FALSE },
  };
  GstHarness *harness =
      harness_new ("cldepthtocloud", "GRAY16_LE", cases[__i__].file, NULL, cases[__i__].properties);
  g_autofree gchar *doubled = depth_caps ("GRAY16_LE", 2 * WIDTH, 2 * HEIGHT);
  g_autoptr (GstElement) element = gst_harness_find_element (harness, "cldepthtocloud");
  const gdouble scale = cases[__i__].scale;

  gst_buffer_unref (clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 1000)));
  if (scale > 0)
    g_object_set (element, "cx", 6 * scale - 0.5, "cy", 2 * scale - 0.5, NULL);
  gst_harness_set_src_caps_str (harness, doubled);
  gst_buffer_unref (clv_harness_process (harness, flat_depth (2 * WIDTH, 2 * HEIGHT, 1000)));
  if (cases[__i__].warns)
    expect_one_warning (harness, "from 12x4 to 24x8");
  else
    fail_if (clv_harness_pop_message (harness, GST_MESSAGE_WARNING));
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
depth_mistakes_suite (void)
{
  Suite *suite = suite_create ("depth-mistakes");
  TCase *test_case = clv_test_case_new (suite, "mistakes");

  keep_device_open (test_case);
  tcase_add_loop_test (test_case, test_the_first_depths_tell_the_unit, 0, 3);
  tcase_add_test (test_case, test_each_stream_gets_one_look);
  tcase_add_loop_test (test_case, test_infrared_is_no_depth, 0, 3);
  tcase_add_test (test_case, test_scales_in_files);
  tcase_add_test (test_case, test_cameras_that_do_not_fit);
  tcase_add_loop_test (test_case, test_intrinsics_that_miss_a_new_size, 0, 4);
  return suite;
}

GST_CHECK_MAIN (depth_mistakes);

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Colours of cldepthtocloud. Each colour pixel tells where it is: red is x, and green is y. */

#include "clouds.h"

#define BLUE 200
#define WIDTH 40
#define HEIGHT 10
#define CAMERA "fx=50 fy=50 cx=19.5 cy=4.5 "
#define SAME_CAMERA "K: [50, 0, 19.5, 0, 50, 4.5, 0, 0, 1]\n"

static GstHarness *
paired_harness (const gchar *properties, const gchar *color_file)
{
  g_autofree gchar *description = g_strdup_printf (
      "clpair name=p match=order ! cldepthtocloud %s color-calibration=\"%s\" ! identity "
      "appsrc name=color format=time ! p.companion",
      properties, color_file);
  g_autofree gchar *caps = depth_caps ("GRAY16_LE", WIDTH, HEIGHT);

  return clv_harness_new (description, caps);
}

static void
push_color (GstHarness *harness, GstVideoFormat format, gint width, gint height)
{
  GstVideoFrame frame;
  GstVideoInfo info;
  GstFlowReturn flow;

  gst_video_info_set_format (&info, format, width, height);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, info.size, NULL);
  gst_buffer_memset (buffer, 0, 0x11, info.size);
  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (gint i = 0; i < width * height; i++) {
    const guint8 levels[] = { i % width, i / width, BLUE };

    for (guint c = 0; c < MIN (GST_VIDEO_INFO_N_COMPONENTS (&info), 3); c++) {
      memset (GST_VIDEO_FRAME_COMP_DATA (&frame, c) + i / width * info.stride[0] +
              i % width * GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, c),
          levels[c], GST_VIDEO_FRAME_COMP_DEPTH (&frame, c) / 8);
    }
  }
  gst_video_frame_unmap (&frame);

  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);
  g_signal_emit_by_name (clv_harness_get (harness, "color"), "push-sample", sample, &flow);
  fail_unless_equals_int (flow, GST_FLOW_OK);
}

static void
expect_color (const GArray *cloud, guint index, gint red, gint green, gint blue)
{
  const Point *p = &g_array_index (cloud, Point, index);

  if (p->red != red || p->green != green || p->blue != blue || p->alpha != 255)
    fail ("point %u is (%d, %d, %d, %d), not (%d, %d, %d)", index, p->red, p->green, p->blue,
        p->alpha, red, green, blue);
}

GST_START_TEST (test_aligned_in_changing_formats)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_GRAY16_BE,
    GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_xBGR,
    GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ARGB64, GST_VIDEO_FORMAT_RGBA64_LE,
    GST_VIDEO_FORMAT_GRAY8 };
  GstHarness *harness = paired_harness (CAMERA, "");

  for (guint i = 0; i < (clv_test_is_simulated () ? 2 : G_N_ELEMENTS (formats)); i++) {
    const gboolean gray = GST_VIDEO_FORMAT_INFO_IS_GRAY (gst_video_format_get_info (formats[i]));
    const gint scale = i % 2 ? 3 : 1;

    push_color (harness, formats[i], WIDTH * scale, HEIGHT * scale);
    g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 1000));
    expect_caps (harness, "application/x-pointcloud,format=XYZRGB,layout=organized");
    expect_point (cloud, WIDTH + 1, -18.5 / 50, -3.5 / 50, 1);
    for (gint k = 0; k < WIDTH * HEIGHT; k++) {
      const gint x = k % WIDTH * scale + scale / 2;
      expect_color (cloud, k, x, gray ? x : k / WIDTH * scale + scale / 2, gray ? x : BLUE);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_downstream_chooses_the_format)
{
  gfloat raw[WIDTH * HEIGHT] = { [3] = 1000, [4] = 1000, [6 * WIDTH + 39] = 2000 };
  GstHarness *harness = paired_harness (CAMERA "decimation=3", "");

  for (guint colored = 0; colored < 2; colored++) {
    gst_harness_set_sink_caps_str (harness,
        colored ? "application/x-pointcloud,layout=compact"
                : "application/x-pointcloud,layout=compact,format=XYZ");
    push_color (harness, GST_VIDEO_FORMAT_RGB, WIDTH, HEIGHT);
    g_autoptr (GArray) cloud =
        cloud_of (harness, depth_buffer ("GRAY16_LE", WIDTH, HEIGHT, raw, 0));

    fail_unless_equals_int (cloud->len, 2);
    expect_point (cloud, 1, 0.78, 0.06, 2);
    fail_unless_equals_int (g_array_index (cloud, Point, 1).red, colored ? 39 : 0);
    fail_unless_equals_int (g_array_index (cloud, Point, 1).green, colored ? 6 : 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_no_companion_is_black_with_a_warning)
{
  GstHarness *harness = clv_harness_new ("cldepthtocloud " CAMERA
                                         "! capsfilter caps=application/x-pointcloud,format=XYZRGB",
      DEPTH_CAPS ("GRAY16_LE", 9, 1));
  g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (9, 1, 1000));

  expect_point (cloud, 8, -11.5 / 50, -4.5 / 50, 1);
  expect_color (cloud, 8, 0, 0, 0);

  GstMessage *warning = clv_harness_pop_message (harness, GST_MESSAGE_WARNING);
  fail_unless (warning != NULL);
  gst_message_unref (warning);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_other_shape_is_refused)
{
  GstHarness *harness = paired_harness (CAMERA, "");

  push_color (harness, GST_VIDEO_FORMAT_RGB, 32, 24);
  gst_harness_push (harness, flat_depth (WIDTH, HEIGHT, 1000));

  GstMessage *message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (harness->element), 60 * GST_SECOND, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  gst_message_parse_error (message, &error, NULL);
  gst_message_unref (message);
  fail_unless (strstr (error->message, "32x24") && strstr (error->message, "color-calibration"));
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* A wall at 2 m, and from column 20 to 27 and row 3 to 6 a box at @box metres. */
static GArray *
color_scene (const gchar *properties, const gchar *file_text, gint width, gint height, gfloat box)
{
  g_autoptr (TempFile) file = temp_file_new (file_text);
  GstHarness *harness = paired_harness (properties, file);
  gfloat raw[WIDTH * HEIGHT];

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    raw[i] =
        i % WIDTH >= 20 && i % WIDTH < 28 && i / WIDTH >= 3 && i / WIDTH < 7 ? box * 1000 : 2000;
  push_color (harness, GST_VIDEO_FORMAT_RGB, width, height);
  GArray *cloud = cloud_of (harness, depth_buffer ("GRAY16_LE", WIDTH, HEIGHT, raw, 0));
  gst_harness_teardown (harness);
  return cloud;
}

GST_START_TEST (test_second_camera_with_lens_and_pose)
{
  /* In the order of GstClvLensModel. */
  static const gchar *const files[] = {
    "K: [330, 2, 120, 0, 320, 60, 0, 0, 1]\n"
    "D: [0.1, -0.05, 0.01, -0.02, 0.03, 0.02, 0.01, -0.01, 0.01, -0.02, 0.02, 0.01, 0.05, -0.04]",
    "K: [330, 2, 120, 0, 320, 60, 0, 0, 1]\nD: [0.1, -0.05, 0.01, -0.02]\ndistortion_model: equi",
    "K: [330, 2, 120, 0, 320, 60, 0, 0, 1]\nD: [0.1, -0.05, 0.01, -0.02, 0.03]\nmodel: "
    "inverse_brown_conrady",
  };
  const GstClvCamera camera = { 330, 320, 120, 60, 2, (GstClvLensModel) __i__, 14,
    { 0.1, -0.05, 0.01, -0.02, 0.03, 0.02, 0.01, -0.01, 0.01, -0.02, 0.02, 0.01, 0.05, -0.04 } };
  g_autoptr (TempFile) pose =
      temp_file_new ("R: [0.96,-0.28,0, 0.28,0.96,0, 0,0,1]\nT: [0.05,0,0.1]");
  /* The cloud's own transform must not move the colours. */
  g_autofree gchar *properties =
      g_strdup_printf (CAMERA "color-pose=\"%s\" transform=<1,0,0,5,0,1,0,0,0,0,1,0>", pose);
  g_autoptr (GArray) cloud = color_scene (properties, files[__i__], 220, 120, 2);
  guint n_seen = 0;

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const Point *p = &g_array_index (cloud, Point, i);
    const gdouble x = p->x - 5;
    gdouble u, v;

    reference_project (
        &camera, (0.96 * x - 0.28 * p->y + 0.05) / 2.1, (0.28 * x + 0.96 * p->y) / 2.1, &u, &v);
    const gboolean seen = u > -0.5 && u < 219.5 && v > -0.5 && v < 119.5;
    n_seen += seen;
    if (!seen)
      expect_color (cloud, i, 0, 0, 0);
    else
      fail_unless (p->blue == BLUE && fabs (p->red - u) < 0.501 && fabs (p->green - v) < 0.501);
  }
  fail_unless (n_seen > 300 && n_seen < WIDTH * HEIGHT, "%u", n_seen);
}
GST_END_TEST;

GST_START_TEST (test_hidden_points_are_black)
{
  /* From 0.2 m to the left, the wall moves 5 columns and the box 10, over the wall's next 5. */
  static const gchar *const limits[] = { "", "min-depth=1.5" };
  g_autofree gchar *properties =
      g_strconcat (CAMERA "color-transform=<1,0,0,0.2,0,1,0,0,0,0,1,0> ", limits[__i__], NULL);
  g_autoptr (GArray) cloud = color_scene (properties, SAME_CAMERA, 50, HEIGHT, 1);

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const gint u = i % WIDTH, v = i / WIDTH;
    const gboolean box = v >= 3 && v < 7 && u >= 20 && u < 28;
    const gboolean hidden = v >= 3 && v < 7 && u >= 28 && u < 33;

    if (hidden || (box && __i__ == 1))
      expect_color (cloud, i, 0, 0, 0);
    else
      expect_color (cloud, i, u + (box ? 10 : 5), v, BLUE);
  }
}
GST_END_TEST;

/* A camera that is rolled by 45 degrees sees each pixel's shadow as a larger box. */
GST_START_TEST (test_rolled_camera_hides_the_same)
{
  g_autoptr (GArray) cloud = color_scene (CAMERA
      "color-transform=<0.7071,-0.7071,0,0.14142,0.7071,0.7071,0,0.14142,0,0,1,0>",
      "K: [50, 0, 24.5, 0, 50, 24.5, 0, 0, 1]", 50, 50, 1);

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const gint u = i % WIDTH, v = i / WIDTH;
    const gboolean rows = v >= 3 && v < 7;
    const gboolean hidden = rows && u >= 28 && u < 33;
    const gboolean seen = u < 24 || (rows && u < 28) || u > 34;

    if (hidden || seen)
      fail_unless_equals_int (g_array_index (cloud, Point, i).blue, seen ? BLUE : 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_nothing_hides_without_parallax)
{
  static const gchar *const files[] = { "K: [141, 0, 60.3, 0, 139, 20.1, 0, 0, 1]",
    "K: [21, 0, 60.3, 0, 23, 20.1, 0, 0, 1]" };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (GArray) cloud =
        color_scene (CAMERA "distortion=<0.1,0,0,0>", files[i], 120, 40, 0.5F);

    for (gint k = 0; k < WIDTH * HEIGHT; k++)
      fail_unless_equals_int (g_array_index (cloud, Point, k).blue, BLUE);
  }
}
GST_END_TEST;

GST_START_TEST (test_folded_and_behind_are_black)
{
  /* r - r^3 / 2 is 0 again at r = 1.414, which is where the middle of the wall is from there. */
  static const gchar *const poses[] = { "<1,0,0,0,0,1,0,0,0,0,1,0>",
    "<1,0,0,2.828,0,1,0,0,0,0,1,0>", "<-1,0,0,0,0,1,0,0,0,0,-1,0>" };
  g_autoptr (TempFile) file = temp_file_new (SAME_CAMERA "D: [-0.5, 0, 0, 0]");
  GstHarness *harness = paired_harness (CAMERA, file);

  /* The first frame is in view, since it would be an error otherwise. */
  for (guint k = 0; k < G_N_ELEMENTS (poses); k++) {
    gst_util_set_object_arg (
        G_OBJECT (clv_harness_get (harness, "cldepthtocloud")), "color-transform", poses[k]);
    push_color (harness, GST_VIDEO_FORMAT_RGB, WIDTH, HEIGHT);
    g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 2000));

    for (gint i = 0; k > 0 && i < WIDTH * HEIGHT; i++)
      expect_color (cloud, i, 0, 0, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_color_camera_changes_while_playing)
{
  g_autoptr (TempFile) pose = temp_file_new ("R: [0, 0, 0]\nT: [0.04, 0, 0]");
  g_autoptr (TempFile) file = temp_file_new ("a: {K: [50, 0, 20.5, 0, 50, 4.5, 0, 0, 1]}\n"
                                             "b: {K: [50, 0, 22.5, 0, 50, 4.5, 0, 0, 1],\n"
                                             "    P: [50, 0, 25.5, 0, 0, 50, 4.5, 0, 0, 0, 1, 0]}");
  const struct {
    const gchar *property, *value;
    gint red;
  } steps[] = {
    { "color-camera", "a", 10 },
    { "color-calibration", file, 11 },
    { "color-camera", "b", 13 },
    { "color-rectified", "true", 16 },
    { "color-pose", pose, 18 },
    { "color-transform", "<1,0,0,-0.02,0,1,0,0,0,0,1,0>", 15 },
  };
  GstHarness *harness = paired_harness (CAMERA, "");
  GObject *element = G_OBJECT (clv_harness_get (harness, "cldepthtocloud"));

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    gst_util_set_object_arg (element, steps[i].property, steps[i].value);
    push_color (harness, GST_VIDEO_FORMAT_RGB, WIDTH, HEIGHT);
    g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (WIDTH, HEIGHT, 1000));
    expect_color (cloud, 10, steps[i].red, 0, BLUE);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
depth_color_suite (void)
{
  Suite *suite = suite_create ("depth-color");
  TCase *test_case = clv_test_case_new (suite, "color");

  tcase_add_test (test_case, test_aligned_in_changing_formats);
  tcase_add_test (test_case, test_downstream_chooses_the_format);
  tcase_add_test (test_case, test_no_companion_is_black_with_a_warning);
  tcase_add_test (test_case, test_other_shape_is_refused);
  tcase_add_loop_test (test_case, test_second_camera_with_lens_and_pose, 0, 3);
  tcase_add_loop_test (test_case, test_hidden_points_are_black, 0, 2);
  tcase_add_test (test_case, test_rolled_camera_hides_the_same);
  tcase_add_test (test_case, test_nothing_hides_without_parallax);
  clv_test_add_large (test_case, test_folded_and_behind_are_black);
  clv_test_add_large (test_case, test_color_camera_changes_while_playing);
  return suite;
}

GST_CHECK_MAIN (depth_color);

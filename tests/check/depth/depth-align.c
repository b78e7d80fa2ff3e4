/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldepthalign. */

#include "clouds.h"
#include "samples.h"

#define WIDTH 43
#define HEIGHT 20
#define COUNT (WIDTH * HEIGHT)
#define CAMERA "fx=200 fy=200 cx=21 cy=9.5 "
#define SAME_CAMERA "K: [200, 0, 21, 0, 200, 9.5, 0, 0, 1]\n"

typedef struct {
  gint width, height;
  gfloat *at;
} Picture;

static void
picture_clear (Picture *picture)
{
  g_free (picture->at);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)

static GstHarness *
align_harness (const gchar *format, const gchar *file, const gchar *rest)
{
  g_autofree gchar *caps = depth_caps (format, WIDTH, HEIGHT);
  g_autofree gchar *description =
      g_strdup_printf ("cldepthalign " CAMERA "color-calibration=\"%s\" %s", file, rest);

  return clv_harness_new (description, caps);
}

static Picture
align (GstHarness *harness, const gchar *format, GstBuffer *frame)
{
  g_autoptr (GstBuffer) buffer = clv_harness_process (harness, frame);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  Picture picture = { 0 };
  GstMapInfo map;

  fail_unless (gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT,
      &picture.width, "height", G_TYPE_INT, &picture.height, NULL));
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  picture.at = g_new0 (gfloat, picture.width * picture.height);
  for (gint i = 0; i < picture.width * picture.height; i++) {
    const guint8 *row = map.data + map.size / picture.height * (i / picture.width);
    const gsize x = i % picture.width;

    if (g_str_equal (format, "F32"))
      picture.at[i] = GST_READ_FLOAT_LE (row + 4 * x);
    else
      picture.at[i] = g_str_equal (format, "GRAY16_BE") ? GST_READ_UINT16_BE (row + 2 * x)
                                                        : GST_READ_UINT16_LE (row + 2 * x);
  }
  gst_buffer_unmap (buffer, &map);
  return picture;
}

static Picture
align_raw (GstHarness *harness, const gfloat *raw)
{
  return align (harness, "GRAY16_LE", depth_buffer ("GRAY16_LE", WIDTH, HEIGHT, raw, 0));
}

static void
expect_sample (const Picture *picture, gint index, gdouble expected, gdouble tolerance)
{
  if (!(fabs (picture->at[index] - expected) <= tolerance))
    fail ("pixel (%d, %d) is %g, not %g", index % picture->width, index / picture->width,
        picture->at[index], expected);
}

GST_START_TEST (test_the_same_camera_changes_nothing)
{
  static const gchar *const formats[] = { "GRAY16_LE", "F32", "GRAY16_BE" };
  const gchar *format = formats[__i__];
  g_autoptr (TempFile) file = temp_file_new (SAME_CAMERA);
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  GstHarness *harness =
      align_harness (format, file, g_str_equal (format, "F32") ? "depth-scale=1" : "");
  gfloat raw[COUNT];

  /* The second frame must keep nothing of the first. */
  for (guint frame = 0; frame < 2; frame++) {
    for (gint i = 0; i < COUNT; i++)
      raw[i] = g_rand_double (random) < 0.3 ? 0 : (gfloat) g_rand_int_range (random, 1, 65536);
    raw[0] = 65535;
    raw[2] = 65534;
    raw[1] = g_str_equal (format, "F32") ? NAN : 1;

    g_auto (Picture) picture =
        align (harness, format, depth_buffer (format, WIDTH, HEIGHT, raw, 4));
    fail_unless (picture.width == WIDTH && picture.height == HEIGHT);
    for (gint i = 0; i < COUNT; i++)
      expect_sample (&picture, i, isnan (raw[i]) || raw[i] == 65535 ? 0 : raw[i], 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_the_nearest_wins_and_leaves_a_shadow)
{
  /* The wall moves 5 columns, and the box 10. */
  g_autoptr (TempFile) file = temp_file_new (SAME_CAMERA);
  GstHarness *harness =
      align_harness ("GRAY16_LE", file, "color-transform=<1,0,0,0.05,0,1,0,0,0,0,1,0>");
  gfloat raw[COUNT];

  for (gint i = 0; i < COUNT; i++)
    raw[i] = i % WIDTH >= 10 && i % WIDTH < 18 && i / WIDTH >= 5 && i / WIDTH < 12 ? 1000 : 2000;
  g_auto (Picture) picture = align_raw (harness, raw);

  for (gint i = 0; i < COUNT; i++) {
    const gint x = i % WIDTH;
    const gboolean in_rows = i / WIDTH >= 5 && i / WIDTH < 12;
    const gboolean unseen = x < 5 || (in_rows && x >= 15 && x < 20);

    expect_sample (&picture, i, unseen ? 0 : in_rows && x >= 20 && x < 28 ? 1000 : 2000, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The plane z = 1 + x + y / 2, seen by a finer camera that is turned about z and moved. */
GST_START_TEST (test_a_slope_has_no_cracks)
{
  g_autoptr (TempFile) file =
      temp_file_new ("K: [520, 0, 49.5, 0, 520, 29.5, 0, 0, 1]\nimage_size: [100, 60]");
  GstHarness *harness = align_harness ("GRAY16_LE", file,
      "depth-scale=0.0001 color-transform=<0.8,-0.6,0,0.03,0.6,0.8,0,-0.02,0,0,1,0.1>");
  gfloat raw[COUNT];
  guint n_inside = 0;

  for (gint i = 0; i < COUNT; i++) {
    const gint row = i / WIDTH;
    raw[i] = (gfloat) round (10000 / (1 - (i % WIDTH - 21) / 200. - (row - 9.5) / 400));
  }
  g_auto (Picture) picture = align_raw (harness, raw);

  fail_unless (picture.width == 100 && picture.height == 60);
  for (gint i = 0; i < 100 * 60; i++) {
    const gint row = i / 100;
    const gdouble rx = (i % 100 - 49.5) / 520, ry = (row - 29.5) / 520;
    /* The ray and the colour camera's place, in the depth camera's frame. */
    const gdouble dx = 0.8 * rx + 0.6 * ry, dy = -0.6 * rx + 0.8 * ry, ox = -0.012, oy = 0.034;
    const gdouble z = (1.1 + ox + oy / 2) / (1 - dx - dy / 2);
    const gdouble outside = MAX (fabs (200 * (ox + z * dx) / (z - 0.1)) - WIDTH / 2.,
        fabs (200 * (oy + z * dy) / (z - 0.1)) - HEIGHT / 2.);

    n_inside += outside < -0.05;
    /* Neighbouring depths differ by about 50 along a row and 25 along a column. */
    if (outside < -0.05)
      expect_sample (&picture, i, 10000 * z, 90);
    else if (outside > 0.6)
      expect_sample (&picture, i, 0, 0);
  }
  fail_unless (n_inside > 3000, "%u", n_inside);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_sizes)
{
  static const gchar *const cases[][2] = {
    { "video/x-raw", "video/x-raw,format=GRAY16_LE,width=16,height=8,framerate=30/1" },
    { "video/x-raw,width=8", "video/x-raw,width=8,height=4" },
    { "video/x-raw,height=16", "video/x-raw,width=32,height=16" },
    { "video/x-raw,width=2,height=1", "video/x-raw,width=2,height=1" },
  };
  g_autoptr (TempFile) file =
      temp_file_new ("K: [100, 0, 7.5, 0, 100, 3.5, 0, 0, 1]\nimage_size: [16, 8]");
  g_autoptr (TempFile) other =
      temp_file_new ("K: [100, 0, 3.5, 0, 100, 3.5, 0, 0, 1]\nimage_size: [8, 8]");
  GstHarness *harness = align_harness ("GRAY16_LE", file, "depth-offset=0.02");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gst_harness_set_sink_caps_str (harness, cases[i][0]);
    g_auto (Picture) picture = align (harness, "GRAY16_LE", flat_depth (WIDTH, HEIGHT, 1000));

    expect_caps (harness, cases[i][1]);
    for (gint k = 0; k < picture.width * picture.height; k++)
      expect_sample (&picture, k, 1020, 0);
  }

  gst_harness_set_sink_caps_str (harness, "video/x-raw");
  gst_buffer_unref (clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 1000)));
  g_object_set (clv_harness_get (harness, "cldepthalign"), "color-calibration", other, NULL);
  gst_buffer_unref (clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 1000)));
  expect_caps (harness, "video/x-raw,width=8,height=8");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_attached_calibration)
{
  GstHarness *harness = clv_harness_new ("cldepthalign", DEPTH_CAPS ("GRAY16_LE", 40, 36));
  g_autoptr (GstBuffer) file = gst_buffer_new_memdup (AZURE, strlen (AZURE));
  g_autoptr (GstSample) sample = gst_sample_new (file, NULL, NULL, NULL);

  gst_harness_push_event (
      harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_ATTACHMENT, sample, NULL)));
  g_auto (Picture) picture = align (harness, "GRAY16_LE", flat_depth (40, 36, 1000));
  expect_caps (harness, "video/x-raw,width=1280,height=720");
  expect_sample (&picture, 360 * 1280 + 640, 1001, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_mistakes_are_named)
{
  g_autoptr (TempFile) sizeless = temp_file_new ("K: [1000, 0, 960, 0, 1000, 540, 0, 0, 1]");
  g_autoptr (TempFile) sized = temp_file_new (SAME_CAMERA "image_size: [43, 20]");
  const gchar *const cases[][3] = {
    { "", "", "Set color-calibration" },
    { "absent.yaml", "", "color-calibration=absent.yaml: " },
    { sizeless, "", "does not give the size" },
    { sized, "! capsfilter caps=video/x-raw,width=20,height=20", "another shape" },
    { sized, "color-transform=<1,0,0,3.48,0,1,0,0,0,0,1,0>",
        "3.48 m from the depth camera, sees none" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = align_harness ("GRAY16_LE", cases[i][0], cases[i][1]);

    expect_refusal (harness, flat_depth (WIDTH, HEIGHT, 1000), cases[i][2]);
    gst_harness_teardown (harness);
  }

  GstHarness *harness =
      align_harness ("GRAY16_LE", sized, "color-transform=<1,0,0,0.21,0,1,0,0,0,0,1,0>");
  gst_buffer_unref (clv_harness_process (harness, flat_depth (WIDTH, HEIGHT, 1000)));
  expect_one_warning (harness, "0.21 m from the depth camera");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
depth_align_suite (void)
{
  Suite *suite = suite_create ("depth-align");
  TCase *test_case = clv_test_case_new (suite, "align");

  keep_device_open (test_case);
  tcase_add_loop_test (
      test_case, test_the_same_camera_changes_nothing, 0, clv_test_is_thorough () ? 3 : 1);
  tcase_add_test (test_case, test_the_nearest_wins_and_leaves_a_shadow);
  tcase_add_test (test_case, test_a_slope_has_no_cracks);
  clv_test_add_large (test_case, test_sizes);
  clv_test_add_large (test_case, test_attached_calibration);
  clv_test_add_large (test_case, test_mistakes_are_named);
  return suite;
}

GST_CHECK_MAIN (depth_align);

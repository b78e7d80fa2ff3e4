/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth/clouds.h"

#define SIDE 41
#define CENTRE 20
#define RED 0xff0000ffU
#define GREEN 0xff00ff00U
#define BLUE 0xffff0000U
#define WHITE 0xffffffffU
#define BLACK 0xff000000U

/* Four points 1 m from (100, 0, 5): near, far, right and below. */
static const Point CROSS[] = {
  { 100, 0, 4, .red = 255 },
  { 100, 0, 6, .blue = 255 },
  { 101, 0, 5, .green = 255 },
  { 100, 1, 5, 255, 255, 255 },
  { 99, 0, 5, .green = 9 },
  { 100, -1, 5, .green = 9 },
};

typedef struct {
  guint32 at[SIDE][SIDE];
} Picture;

static GstHarness *
view_harness (const gchar *description)
{
  GstHarness *harness = clv_harness_new (description, NULL);

  gst_harness_set_sink_caps_str (harness, "video/x-raw,width=41,height=41");
  gst_harness_set_src_caps_str (harness, CLOUD_CAPS ("XYZRGB", "compact", 100, 100));
  return harness;
}

static Picture
draw (GstHarness *harness, const Point *points, guint count, gboolean colored)
{
  g_autoptr (GstBuffer) buffer =
      clv_harness_process (harness, cloud_buffer (points, count, colored));
  Picture picture;

  fail_unless_equals_int (gst_buffer_get_size (buffer), sizeof picture);
  gst_buffer_extract (buffer, 0, &picture, sizeof picture);
  return picture;
}

static guint
count_color (const Picture *picture, guint32 color)
{
  guint count = 0;

  for (guint i = 0; i < SIDE * SIDE; i++)
    count += picture->at[i / SIDE][i % SIDE] == color;
  return count;
}

GST_START_TEST (test_orbit_and_depth_test)
{
  static const struct {
    gdouble yaw, pitch;
    guint32 in_front;
  } views[] = { { 0, 0, RED }, { 180, 0, BLUE }, { 90, 0, GREEN }, { 0, -90, WHITE } };
  GstHarness *harness = view_harness ("clcloudview point-size=1");
  GstElement *element = clv_harness_get (harness, "clcloudview");

  for (guint i = 0; i < G_N_ELEMENTS (views); i++) {
    g_object_set (element, "yaw", views[i].yaw, "pitch", views[i].pitch, NULL);
    const Picture picture = draw (harness, CROSS, G_N_ELEMENTS (CROSS), TRUE);

    fail_unless_equals_int_hex (picture.at[CENTRE][CENTRE], views[i].in_front);
    fail_unless_equals_int (count_color (&picture, BLACK), SIDE * SIDE - 5);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The same scene in other axes gives the same picture. */
GST_START_TEST (test_up)
{
  GstHarness *camera = view_harness ("clcloudview yaw=20 pitch=35");
  GstHarness *turned = view_harness ("clcloudview yaw=20 pitch=35");
  Point points[G_N_ELEMENTS (CROSS)];

  for (guint i = 0; i < G_N_ELEMENTS (CROSS); i++) {
    const Point p = CROSS[i];

    points[i] = __i__ ? (Point){ p.z, -p.x, -p.y, p.blue, p.green, p.red }
                      : (Point){ p.x, -p.y, -p.z, p.blue, p.green, p.red };
  }
  draw (turned, points, G_N_ELEMENTS (points), TRUE);
  gst_util_set_object_arg (
      G_OBJECT (clv_harness_get (turned, "clcloudview")), "up", __i__ ? "z" : "y");

  for (gboolean by_depth = FALSE; by_depth <= TRUE; by_depth++) {
    gst_harness_set (camera, "clcloudview", "color-by-depth", by_depth, NULL);
    gst_harness_set (turned, "clcloudview", "color-by-depth", by_depth, NULL);
    const Picture expected = draw (camera, CROSS, G_N_ELEMENTS (CROSS), TRUE);
    const Picture found = draw (turned, points, G_N_ELEMENTS (points), TRUE);

    fail_unless (memcmp (&found, &expected, sizeof found) == 0);
  }
  gst_harness_teardown (camera);
  gst_harness_teardown (turned);
}
GST_END_TEST;

GST_START_TEST (test_normals_change_nothing)
{
  const gboolean colored = __i__;
  const gsize plain_size = colored ? 16 : 12, size = plain_size + 12;
  GstHarness *harness = view_harness ("clcloudview");
  GstBuffer *cloud = gst_buffer_new_allocate (NULL, G_N_ELEMENTS (CROSS) * size, NULL);

  if (!colored)
    gst_harness_set_src_caps_str (harness, CLOUD_CAPS ("XYZ", "organized", 3, 2));
  const Picture expected = draw (harness, CROSS, G_N_ELEMENTS (CROSS), colored);

  gst_buffer_memset (cloud, 0, 0x3f, G_N_ELEMENTS (CROSS) * size);
  for (guint i = 0; i < G_N_ELEMENTS (CROSS); i++)
    gst_buffer_fill (cloud, i * size, &CROSS[i], plain_size);
  gst_harness_set_src_caps_str (harness,
      colored ? CLOUD_CAPS ("XYZRGBN", "organized", 3, 2) : CLOUD_CAPS ("XYZN", "organized", 3, 2));
  g_autoptr (GstBuffer) found = clv_harness_process (harness, cloud);
  fail_unless_equals_int (gst_buffer_memcmp (found, 0, &expected, sizeof expected), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_zoom_and_point_size)
{
  GstHarness *harness = view_harness ("clcloudview point-size=1");
  GstElement *element = clv_harness_get (harness, "clcloudview");

  /* 80% of 20.5 px. Neither axis is mirrored. */
  const Picture whole = draw (harness, CROSS, G_N_ELEMENTS (CROSS), TRUE);
  fail_unless_equals_int_hex (whole.at[CENTRE][CENTRE + 16], GREEN);
  fail_unless_equals_int_hex (whole.at[CENTRE + 16][CENTRE], WHITE);

  g_object_set (element, "zoom", 0.5, "point-size", 3.0, NULL);
  const Picture half = draw (harness, CROSS, G_N_ELEMENTS (CROSS), TRUE);
  fail_unless (
      half.at[CENTRE - 1][CENTRE + 7] == GREEN && half.at[CENTRE + 1][CENTRE + 9] == GREEN);
  fail_unless_equals_int (count_color (&half, GREEN), 9);

  g_object_set (element, "zoom", 1.0, "point-size", 64.0, NULL);
  const Picture covered = draw (harness, CROSS, 2, TRUE);
  fail_unless_equals_int (count_color (&covered, RED), SIDE * SIDE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_holds_the_first_framing)
{
  static const Point holes[] = { { NAN, NAN, NAN }, { INFINITY, 0, 1 } };
  GstHarness *harness = view_harness ("clcloudview point-size=1");

  for (guint count = 0; count <= 2; count += 2) {
    const Picture empty = draw (harness, holes, count, TRUE);
    fail_unless_equals_int (count_color (&empty, BLACK), SIDE * SIDE);
  }
  draw (harness, CROSS, G_N_ELEMENTS (CROSS), TRUE);
  fail_unless_equals_int_hex (draw (harness, &CROSS[2], 1, TRUE).at[CENTRE][CENTRE + 16], GREEN);

  /* Other caps keep the view too. Without colours, near is red and far is blue. */
  gst_harness_set_src_caps_str (harness, CLOUD_CAPS ("XYZ", "organized", 1, 1));
  const guint32 near = draw (harness, &CROSS[0], 1, FALSE).at[CENTRE][CENTRE];
  const guint32 far = draw (harness, &CROSS[1], 1, FALSE).at[CENTRE][CENTRE];
  fail_unless ((near & 0xff) > 200 && (near >> 16 & 0xff) < 50);
  fail_unless ((far & 0xff) < 50 && (far >> 16 & 0xff) > 200);

  /* A new stream is framed anew. */
  gst_element_set_state (harness->element, GST_STATE_READY);
  gst_harness_play (harness);
  fail_unless (gst_harness_push_event (harness, gst_event_new_stream_start ("again")));
  gst_harness_set_src_caps_str (harness, CLOUD_CAPS ("XYZRGB", "organized", 1, 1));
  fail_unless_equals_int_hex (draw (harness, &CROSS[2], 1, TRUE).at[CENTRE][CENTRE], GREEN);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_holes_change_nothing)
{
  static const Point holes[] = { { NAN, NAN, NAN }, { 100, NAN, 4 }, { 100, 0, INFINITY },
    { -INFINITY, 0, 4 } };
  GstHarness *whole = view_harness ("clcloudview");
  GstHarness *holed = view_harness ("clcloudview");
  Point points[4 * G_N_ELEMENTS (CROSS)];

  for (guint i = 0; i < G_N_ELEMENTS (points); i++)
    points[i] = i % 4 ? holes[i / 4 % 4] : CROSS[i / 4];
  const Picture expected = draw (whole, CROSS, G_N_ELEMENTS (CROSS), TRUE);
  const Picture found = draw (holed, points, G_N_ELEMENTS (points), TRUE);

  fail_unless (memcmp (&found, &expected, sizeof found) == 0);
  gst_harness_teardown (whole);
  gst_harness_teardown (holed);
}
GST_END_TEST;

/* Many points are equally near, and their squares overlap. */
GST_START_TEST (test_order_changes_nothing)
{
  GstHarness *harness = view_harness ("clcloudview point-size=7");
  Point points[45], reversed[G_N_ELEMENTS (points)];

  for (guint i = 0; i < G_N_ELEMENTS (points); i++) {
    points[i] = (Point){ i % 7, i % 9, 20 + i % 2, .red = i * 37, .green = 1 + i };
    reversed[G_N_ELEMENTS (points) - 1 - i] = points[i];
  }
  const Picture expected = draw (harness, points, G_N_ELEMENTS (points), TRUE);
  const Picture found = draw (harness, reversed, G_N_ELEMENTS (points), TRUE);

  fail_unless (count_color (&found, BLACK) < SIDE * SIDE / 2);
  fail_unless (memcmp (&found, &expected, sizeof found) == 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_strays_do_not_shrink_the_cloud)
{
  GstHarness *harness = view_harness ("clcloudview color-by-depth=true");
  GstElement *element = clv_harness_get (harness, "clcloudview");
  g_autofree Point *wall = g_new0 (Point, 10000);

  for (guint i = 0; i < 10000; i++) {
    const guint row = i / 100;
    wall[i] = (Point){ i % 100 * 0.01F, row * 0.01F, i % 1000 ? 2 : 65 };
  }
  const Picture picture = draw (harness, wall, 10000, TRUE);
  const guint64 created = clv_stat (element, "builds");

  /* 80% of 41 px, and the size of a point. */
  const guint drawn = SIDE * SIDE - count_color (&picture, BLACK);
  fail_unless (drawn > 32 * 32 && drawn < 37 * 37, "%u pixels", drawn);

  g_object_set (element, "color-by-depth", FALSE, NULL);
  const Picture own = draw (harness, wall, 10000, TRUE);
  fail_unless_equals_int (count_color (&own, BLACK), SIDE * SIDE);
  fail_unless_equals_uint64 (clv_stat (element, "builds"), created);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_size_follows_downstream)
{
  static const gchar *const cases[][2] = {
    { "video/x-raw", "video/x-raw,format=RGBA,width=640,height=480,framerate=30/1" },
    { "video/x-raw,width=100", "video/x-raw,width=100,height=75" },
    { "video/x-raw,height=900", "video/x-raw,width=1200,height=900" },
    { "video/x-raw,width=1,height=1", "video/x-raw,width=1,height=1" },
  };
  GstHarness *harness = clv_harness_new ("clcloudview", CLOUD_CAPS ("XYZ", "organized", 3, 2));

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gst_harness_set_sink_caps_str (harness, cases[i][0]);
    gst_buffer_unref (clv_harness_process (harness, cloud_buffer (CROSS, 6, FALSE)));
    expect_caps (harness, cases[i][1]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
cloudview_suite (void)
{
  Suite *suite = suite_create ("cloudview");
  TCase *test_case = clv_test_case_new (suite, "view");

  tcase_add_test (test_case, test_orbit_and_depth_test);
  tcase_add_loop_test (test_case, test_up, 0, 2);
  tcase_add_loop_test (test_case, test_normals_change_nothing, 0, 2);
  tcase_add_test (test_case, test_zoom_and_point_size);
  tcase_add_test (test_case, test_holds_the_first_framing);
  tcase_add_test (test_case, test_holes_change_nothing);
  tcase_add_test (test_case, test_order_changes_nothing);
  clv_test_add_large (test_case, test_strays_do_not_shrink_the_cloud);
  clv_test_add_large (test_case, test_size_follows_downstream);
  return suite;
}

GST_CHECK_MAIN (cloudview);

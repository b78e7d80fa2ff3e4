/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The normals of cldepthtocloud. */

#include "clouds.h"

#define WIDTH 21
#define HEIGHT 7
#define COUNT (WIDTH * HEIGHT)
#define CAMERA "fx=30 cx=9.5 cy=3 "

/* The words of the cloud of @raw. */
static gfloat *
make_cloud (const gchar *properties, const gchar *caps, const gfloat *raw, gsize words)
{
  g_autofree gchar *description =
      g_strdup_printf ("cldepthtocloud " CAMERA "%s ! capsfilter caps=application/x-pointcloud,%s",
          properties, caps);
  GstHarness *harness = clv_harness_new (description, DEPTH_CAPS ("GRAY16_LE", 21, 7));
  GstBuffer *cloud =
      clv_harness_process (harness, depth_buffer ("GRAY16_LE", WIDTH, HEIGHT, raw, 0));
  gfloat *numbers = g_new (gfloat, words);

  fail_unless_equals_int (gst_buffer_get_size (cloud), words * sizeof (gfloat));
  gst_buffer_extract (cloud, 0, numbers, words * sizeof (gfloat));
  gst_buffer_unref (cloud);
  gst_harness_teardown (harness);
  return numbers;
}

static const gfloat *
point_or (const gfloat *points, gint u, gint v, const gfloat *otherwise)
{
  if (u < 0 || u >= WIDTH || v < 0 || v >= HEIGHT)
    return otherwise;

  const gfloat *point = points + (gsize) 3 * (v * WIDTH + u);
  return isnan (point[0]) ? otherwise : point;
}

/* From the finished @points, whose camera is at @eye. */
static void
expect_normal (const gfloat *normal, const gfloat *points, gint u, gint v, const gdouble *eye)
{
  const gfloat *p = point_or (points, u, v, NULL);
  gdouble a[3] = { 0 }, b[3] = { 0 }, n[3], facing = 0;

  for (guint i = 0; p && i < 3; i++) {
    a[i] = point_or (points, u + 1, v, p)[i] - point_or (points, u - 1, v, p)[i];
    b[i] = point_or (points, u, v + 1, p)[i] - point_or (points, u, v - 1, p)[i];
  }
  for (guint i = 0; i < 3; i++) {
    n[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    facing += p ? n[i] * (eye[i] - p[i]) : 0;
  }

  const gdouble length = copysign (hypot (hypot (n[0], n[1]), n[2]), facing);
  for (guint i = 0; i < 3; i++) {
    if (length == 0 ? normal[i] != 0 : !(fabs (normal[i] - n[i] / length) < 1e-4))
      fail ("pixel (%d, %d) has %g on axis %u, not %g", u, v, normal[i], i, n[i] / length);
  }
}

static void
fill_rough (gfloat *raw)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);

  for (gint i = 0; i < COUNT; i++)
    raw[i] = g_rand_double (random) < 0.25 ? 0 : (gfloat) g_rand_int_range (random, 1900, 2100);
}

GST_START_TEST (test_rough_surface_with_holes)
{
  static const struct {
    const gchar *properties;
    gdouble eye[3];
  } cases[] = {
    { "fy=32" },
    { "fy=-32 distortion=<0.2,0,0.01,0> max-depth=2.08" },
    { "fy=32 transform=<0,-1,0,1,0.6,0,0.8,2,-0.8,0,0.6,3>", { 1, 2, 3 } },
    { "fy=32 transform=<-2,0,0.5,0,0,1,0,0,0,0,3,1>", { 0, 0, 1 } },
  };
  gfloat raw[COUNT];

  fill_rough (raw);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gfloat *points =
        make_cloud (cases[i].properties, "format=XYZ", raw, (gsize) 3 * COUNT);
    g_autofree gfloat *cloud =
        make_cloud (cases[i].properties, "format=XYZN", raw, (gsize) 6 * COUNT);

    for (gsize k = 0; k < COUNT; k++) {
      fail_unless (isnan (points[3 * k]) ? isnan (cloud[6 * k])
                                         : fabsf (cloud[6 * k + 1] - points[3 * k + 1]) < 1e-5);
      expect_normal (cloud + 6 * k + 3, points, (gint) k % WIDTH, (gint) k / WIDTH, cases[i].eye);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_none_across_an_edge)
{
  gfloat raw[COUNT];
  guint n_points = 0;

  for (gint i = 0; i < COUNT; i++)
    raw[i] = i % WIDTH < 9 || i / WIDTH < 3 ? 1000 : 2000;
  g_autofree gfloat *cloud =
      make_cloud ("fy=32 edge-threshold=0.1", "format=XYZN", raw, (gsize) 6 * COUNT);

  for (const gfloat *p = cloud; p < cloud + (gsize) 6 * COUNT; p += 6) {
    n_points += !isnan (p[0]);
    fail_unless (hypotf (hypotf (p[3], p[4]), p[5] + (isnan (p[0]) ? 0.0F : 1.0F)) < 1e-5);
  }
  fail_unless_equals_int (n_points, COUNT - 31);
}
GST_END_TEST;

GST_START_TEST (test_coloured_and_decimated)
{
  gfloat raw[COUNT];

  fill_rough (raw);
  g_autofree gfloat *points = make_cloud ("fy=32", "format=XYZ", raw, (gsize) 3 * COUNT);
  g_autofree gfloat *cloud =
      make_cloud ("fy=32 decimation=2", "format=XYZRGBN", raw, (gsize) 7 * 11 * 4);

  for (gsize k = 0; k < (gsize) 11 * 4; k++) {
    fail_unless_equals_int_hex (GST_READ_UINT32_LE (cloud + 7 * k + 3), 0xff000000);
    expect_normal (
        cloud + 7 * k + 4, points, (gint) k % 11 * 2, (gint) k / 11 * 2, (gdouble[3]){ 0 });
  }
}
GST_END_TEST;

static Suite *
depth_normals_suite (void)
{
  Suite *suite = suite_create ("depth-normals");
  TCase *test_case = clv_test_case_new (suite, "normals");

  keep_device_open (test_case);
  tcase_add_test (test_case, test_rough_surface_with_holes);
  tcase_add_test (test_case, test_none_across_an_edge);
  clv_test_add_thorough (test_case, test_coloured_and_decimated, 0, 1);
  return suite;
}

GST_CHECK_MAIN (depth_normals);

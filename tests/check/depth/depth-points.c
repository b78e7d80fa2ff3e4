/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The points of cldepthtocloud, in small cases and against a reference in double precision. */

#include "clouds.h"
#include "samples.h"

#define CAMERA "cldepthtocloud fx=500 fy=500 cx=1 cy=1 "
#define COMPACT " ! capsfilter caps=application/x-pointcloud,layout=compact"

static GArray *
convert (const gchar *description, const gchar *format, gint width, gint height, const gfloat *raw,
    gsize padding)
{
  g_autofree gchar *caps = depth_caps (format, width, height);
  GstHarness *harness = clv_harness_new (description, caps);
  GArray *cloud = cloud_of (harness, depth_buffer (format, width, height, raw, padding));

  gst_harness_teardown (harness);
  return cloud;
}

GST_START_TEST (test_one_pixel)
{
  static const struct {
    const gchar *properties;
    const gchar *format;
    gfloat raw;
    gdouble x, y, z;
  } cases[] = {
    { "", "GRAY16_LE", 2000, 0.008, 0, 2 },
    { "", "GRAY16_BE", 2000, 0.008, 0, 2 },
    { "", "GRAY16_BE", 65534, 0.262136, 0, 65.534 },
    { "", "GRAY16_BE", 65535, .z = NAN },
    { "depth-scale=0.0001", "GRAY16_LE", 65535, .z = NAN },
    { "depth-scale=0.001", "F32", 65535, .z = NAN },
    { "depth-scale=0.0001", "GRAY16_LE", 2000, 0.0008, 0, 0.2 },
    { "transform=<0,-1,0,1,1,0,0,2,0,0,1,3>", "GRAY16_LE", 2000, 1, 2.008, 5 },
    { "transform=<0,-1,0,1,1,0,0,2,0,0,1,3,0,0,0,1>", "GRAY16_LE", 2000, 1, 2.008, 5 },
    { "transform=<1,0,0,1,0,1,0,2,0,0,1,3>", "GRAY16_LE", 0, .z = NAN },
    { "depth-offset=0.5", "GRAY16_LE", 0, .z = NAN },
    { "depth-offset=-2", "GRAY16_LE", 2000, .z = NAN },
    { "depth-offset=-2.0003", "GRAY16_LE", 2001, 0.0000028, 0, 0.0007 },
    { "min-depth=2 max-depth=2", "GRAY16_LE", 2000, 0.008, 0, 2 },
    { "max-depth=2", "GRAY16_LE", 2001, .z = NAN },
    { "min-depth=2", "GRAY16_LE", 1999, .z = NAN },
    { "max-depth=3 transform=<1,0,0,0,0,1,0,0,0,0,1,5>", "GRAY16_LE", 2000, 0.008, 0, 7 },
    { "", "F32", 2, 0.008, 0, 2 },
    { "depth-scale=0.001", "F32", 2000, 0.008, 0, 2 },
    { "max-depth=0.1", "F32", 0.1F, 0.0004, 0, 0.1 },
    { "", "F32", -1, .z = NAN },
    { "", "F32", NAN, .z = NAN },
    { "", "F32", INFINITY, .z = NAN },
    { "depth-offset=3", "F32", -1, 0.008, 0, 2 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i += clv_test_is_simulated () ? 7 : 1) {
    g_autofree gchar *description = g_strconcat (CAMERA, cases[i].properties, NULL);
    const gfloat raw[8] = { [7] = cases[i].raw };
    g_autoptr (GArray) cloud = convert (description, cases[i].format, 4, 2, raw, 0);

    fail_unless_equals_int (cloud->len, 8);
    expect_point (cloud, 7, cases[i].x, cases[i].y, cases[i].z);
  }
}
GST_END_TEST;

GST_START_TEST (test_millimetres_and_padding)
{
  static const gfloat raw[] = { 2500, 2501, 0, 2500, 2500, 2500 };
  g_autoptr (GArray) cloud = convert (CAMERA COMPACT, "GRAY16_LE", 3, 2, raw, 10);

  fail_unless_equals_int (cloud->len, 5);
  for (guint i = 0; i < cloud->len; i++)
    fail_unless (fabs (g_array_index (cloud, Point, i).z - (i == 1 ? 2.501 : 2.5)) < 1e-6);
}
GST_END_TEST;

GST_START_TEST (test_holes_stay_holes_after_a_transform)
{
  static const gfloat raw[8] = { [7] = 2000 };
  static const gfloat nothing[8] = { 0 };
  const gchar *moved = CAMERA "transform=<1,0,0,1,0,1,0,2,0,0,1,3>" COMPACT;
  g_autoptr (GArray) one = convert (moved, "GRAY16_LE", 4, 2, raw, 0);
  g_autoptr (GArray) none = convert (moved, "GRAY16_LE", 4, 2, nothing, 0);

  fail_unless_equals_int (one->len, 1);
  expect_point (one, 0, 1.008, 2, 5);
  fail_unless_equals_int (none->len, 0);

  GstHarness *harness = clv_harness_new (CAMERA "! plyenc", DEPTH_CAPS ("GRAY16_LE", 4, 2));
  g_autoptr (GstBuffer) file =
      clv_harness_process (harness, depth_buffer ("GRAY16_LE", 4, 2, raw, 0));
  gchar text[256] = "";
  const gsize size = gst_buffer_extract (file, 0, text, sizeof text - 1);

  fail_unless (strstr (text, "element vertex 1\n"));
  gfloat z = 0;
  gst_buffer_extract (file, size - sizeof z, &z, sizeof z);
  fail_unless (fabs (z - 2.0) < 1e-6);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_decimation_never_averages)
{
  static const gfloat raw[] = { 1000, 3000, 3000, 1000, 1000, 3000, 1000, 1000, 3000, 3000 };
  g_autoptr (GArray) cloud = convert (CAMERA "decimation=2", "GRAY16_LE", 5, 2, raw, 0);

  fail_unless_equals_int (cloud->len, 3);
  expect_point (cloud, 0, -0.002, -0.002, 1);
  expect_point (cloud, 1, 0.006, -0.006, 3);
  expect_point (cloud, 2, 0.006, -0.002, 1);
}
GST_END_TEST;

GST_START_TEST (test_flying_pixels)
{
  /* A step of exactly the threshold, a hole, and an edge whose far side is out of range. */
  static const gfloat raw[] = { 1000, 1020, 0, 1000, 1000, 1500, 3000 };
  g_autoptr (GArray) cloud =
      convert (CAMERA "edge-threshold=0.02 max-depth=1.2", "GRAY16_LE", 7, 1, raw, 0);

  for (guint u = 0; u < cloud->len; u++)
    fail_unless_equals_int (isnan (g_array_index (cloud, Point, u).z) != 0, u == 2 || u >= 4);
}
GST_END_TEST;

static GArray *
convert_flat (const gchar *properties, const gchar *file_text, gint width, gint height)
{
  g_autoptr (TempFile) file = temp_file_new (file_text);
  g_autofree gchar *description =
      g_strdup_printf ("cldepthtocloud calibration=\"%s\" %s", file, properties);
  g_autofree gchar *caps = depth_caps ("GRAY16_LE", width, height);
  GstHarness *harness = clv_harness_new (description, caps);
  GArray *cloud = cloud_of (harness, flat_depth (width, height, 1000));

  gst_harness_teardown (harness);
  return cloud;
}

GST_START_TEST (test_files)
{
  g_autoptr (GArray) halved = convert_flat ("",
      "{\"width\": 640, \"height\": 480, \"intrinsic_matrix\": [525,0,0, 0,525,0, 319.5,239.5,1]}",
      320, 240);
  g_autoptr (GArray) rectified = convert_flat ("rectified=true", ROS_YAML, 640, 480);
  g_autoptr (GArray) overridden = convert_flat ("rectified=true cx=0 fy=100", ROS_YAML, 320, 240);

  expect_point (halved, 0, -0.607619, -119.5 / 262.5, 1);
  expect_point (rectified, 0, -330 / 400., -250 / 400., 1);
  expect_point (overridden, 1, 1 / 200., -124.75 / 100, 1);
}
GST_END_TEST;

GST_START_TEST (test_radial_distortion)
{
  gfloat raw[276] = { [275] = 1000 };
  g_autoptr (GArray) cloud = convert (
      "cldepthtocloud fx=500 fy=500 cx=0 cy=0 distortion=<0.1,0,0,0>", "GRAY16_LE", 276, 1, raw, 0);

  expect_point (cloud, 275, 0.534712, 0, 1);
}
GST_END_TEST;

GST_START_TEST (test_rays_project_back)
{
  static const gchar file[] = "K: [20, 0.5, 9, 0, 21, 6, 0, 0, 1]\nD: [0.1, 0.02, 0.01, -0.01]\n";
  static const struct {
    const gchar *more_text;
    const gchar *properties;
    GstClvLensModel model;
    gdouble k[4];
    gint step;
  } cases[] = {
    { "", "", GST_CLV_LENS_PLUMB_BOB, { 0.1, 0.02, 0.01, -0.01 }, 1 },
    { "distortion_model: equidistant", "decimation=2", GST_CLV_LENS_EQUIDISTANT,
        { 0.1, 0.02, 0.01, -0.01 }, 2 },
    { "", "distortion-model=equidistant", GST_CLV_LENS_EQUIDISTANT, { 0.1, 0.02, 0.01, -0.01 }, 1 },
    { "distortion_model: equidistant", "distortion-model=plumb-bob distortion=<-0.1,0,0,0>",
        GST_CLV_LENS_PLUMB_BOB, { -0.1 }, 1 },
    { "", "rectified=true distortion=<-0.1,0,0,0>", GST_CLV_LENS_PLUMB_BOB, { 0 }, 1 },
  };

  for (guint i = 0; i < (clv_test_is_simulated () ? 2 : G_N_ELEMENTS (cases)); i++) {
    g_autofree gchar *text = g_strconcat (file, cases[i].more_text, NULL);
    g_autoptr (GArray) cloud = convert_flat (cases[i].properties, text, 19, 11);
    GstClvCamera camera = { 20, 21, 9, 6, 0.5, cases[i].model };
    const guint width = 18 / cases[i].step + 1;

    memcpy (camera.coefficients, cases[i].k, sizeof cases[i].k);
    fail_unless_equals_int (cloud->len, width * (10 / cases[i].step + 1));
    for (guint k = 0; k < cloud->len; k++) {
      const Point *p = &g_array_index (cloud, Point, k);
      const guint row = k / width;
      gdouble u, v;

      reference_project (&camera, p->x / p->z, p->y / p->z, &u, &v);
      fail_unless (hypot (u - k % width * cases[i].step, v - row * cases[i].step) < 0.001);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_pixel_past_the_fold_gives_no_point)
{
  static const gfloat raw[] = { 1000, 1000, 1000 };
  g_autoptr (GArray) cloud = convert (
      "cldepthtocloud fx=2 fy=2 cx=0 cy=0 distortion=<-0.5,0,0,0>", "GRAY16_LE", 3, 1, raw, 0);

  /* r - r^3 / 2 = 1 / 2 at the golden section, and never reaches 1. */
  expect_point (cloud, 1, (sqrt (5) - 1) / 2, 0, 1);
  expect_point (cloud, 2, 0, 0, NAN);
}
GST_END_TEST;

typedef struct {
  gint width, height, decimation;
  gdouble fx, fy, cx, cy, scale, offset, min_depth, max_depth, edge_threshold;
  gdouble m[12];
  gfloat *raw;
} Scene;

static gdouble
measured_depth (const Scene *scene, gint u, gint v)
{
  if (u < 0 || v < 0 || u >= scene->width || v >= scene->height)
    return NAN;

  const gdouble raw = scene->raw[v * scene->width + u];
  const gdouble z = raw * scene->scale + scene->offset;
  return raw != 0 && isfinite (raw) && z > 0 ? z : NAN;
}

static gdouble
kept_depth (const Scene *scene, gint u, gint v)
{
  const gdouble z = measured_depth (scene, u, v);
  const gdouble around[] = { measured_depth (scene, u - 1, v), measured_depth (scene, u + 1, v),
    measured_depth (scene, u, v - 1), measured_depth (scene, u, v + 1) };

  for (guint i = 0; i < 4 && scene->edge_threshold > 0; i++) {
    if (fabs (z - around[i]) > scene->edge_threshold * z)
      return NAN;
  }
  return z < scene->min_depth || (scene->max_depth > 0 && z > scene->max_depth) ? NAN : z;
}

static void
expect_scene (const GArray *cloud, const Scene *scene, gboolean compact)
{
  guint index = 0;

  for (gint v = 0; v < scene->height; v += scene->decimation) {
    for (gint u = 0; u < scene->width; u += scene->decimation) {
      const gdouble z = kept_depth (scene, u, v);
      const gdouble p[4] = { z * (u - scene->cx) / scene->fx, z * (v - scene->cy) / scene->fy, z,
        1 };
      gdouble moved[3] = { 0 };

      for (guint i = 0; i < 12; i++)
        moved[i / 4] += scene->m[i] * p[i % 4];
      if (!compact || !isnan (z))
        expect_point (cloud, index++, moved[0], moved[1], moved[2]);
    }
  }
  fail_unless_equals_int (cloud->len, index);
}

static gdouble
sometimes (GRand *random, gdouble low, gdouble high)
{
  return g_rand_boolean (random) ? g_rand_double_range (random, low, high) : 0;
}

static Scene
random_scene (GRand *random, gint width, gint height, gboolean floats)
{
  static const gfloat holes[] = { 0, NAN, INFINITY, -INFINITY, -5000 };
  Scene scene = { width, height, .raw = g_new0 (gfloat, width * height) };

  scene.decimation = 1 + (gint) sometimes (random, 0, 4);
  scene.fx = width * g_rand_double_range (random, 0.5, 2);
  scene.fy = height * g_rand_double_range (random, 0.5, 2);
  scene.cx = width * g_rand_double_range (random, -0.2, 1);
  scene.cy = height * g_rand_double_range (random, -0.2, 1);
  scene.scale = g_rand_double_range (random, 0.0008, 0.0012);
  scene.offset = sometimes (random, -0.7, 0.3);
  scene.min_depth = sometimes (random, 0.1, 1);
  scene.max_depth = sometimes (random, 2, 3);
  scene.edge_threshold = sometimes (random, 0.3, 1);
  for (guint i = 0; i < 12; i++)
    scene.m[i] = g_rand_double_range (random, -0.2, 0.2) + (i % 5 == 0 || i == 11);

  for (gint i = 0; i < width * height; i++) {
    const gdouble raw = g_rand_double_range (random, 500, 3500);

    scene.raw[i] = floats ? raw : floor (raw);
    if (g_rand_int_range (random, 0, 5) == 0)
      scene.raw[i] = holes[floats ? g_rand_int_range (random, 0, G_N_ELEMENTS (holes)) : 0];
  }
  return scene;
}

static void
check_random_scene (GRand *random, gint width, gint height, guint round)
{
  static const gchar *const formats[] = { "GRAY16_LE", "GRAY16_BE", "F32" };
  const gboolean compact = round % 2;
  const Scene scene = random_scene (random, width, height, round % 3 == 2);
  g_autoptr (GString) description = g_string_new (NULL);

  g_string_printf (description,
      "cldepthtocloud fx=%.17g fy=%.17g cx=%.17g cy=%.17g depth-scale=%.17g depth-offset=%.17g "
      "min-depth=%.17g max-depth=%.17g edge-threshold=%.17g decimation=%d transform=",
      scene.fx, scene.fy, scene.cx, scene.cy, scene.scale, scene.offset, scene.min_depth,
      scene.max_depth, scene.edge_threshold, scene.decimation);
  for (guint i = 0; i < 12; i++)
    g_string_append_printf (description, "%c%.17g", i ? ',' : '<', scene.m[i]);
  g_string_append (description, compact ? ">" COMPACT : ">");

  g_autoptr (GArray) cloud = convert (description->str, formats[round % 3], width, height,
      scene.raw, 2 * g_rand_int_range (random, 0, 5));
  expect_scene (cloud, &scene, compact);
  g_free (scene.raw);
}

GST_START_TEST (test_random_scenes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);
  const gint largest = clv_test_is_simulated () ? 24 : 150;

  check_random_scene (random, 1, 1, 0);
  for (guint round = 0; round < (clv_test_is_simulated () ? 4 : 48); round++) {
    const gint width = g_rand_int_range (random, 1, largest);
    check_random_scene (random, width, g_rand_int_range (random, 1, largest), round);
  }
}
GST_END_TEST;

GST_START_TEST (test_large_scenes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (12);

  for (guint round = 0; round < 2; round++) {
    check_random_scene (random, 16384, 2, round);
    check_random_scene (random, 1, 16384, round);
    check_random_scene (random, 1281, 721, round);
  }
}
GST_END_TEST;

static Suite *
depth_points_suite (void)
{
  Suite *suite = suite_create ("depth-points");
  TCase *test_case = clv_test_case_new (suite, "points");

  keep_device_open (test_case);
  tcase_add_test (test_case, test_one_pixel);
  tcase_add_test (test_case, test_millimetres_and_padding);
  tcase_add_test (test_case, test_holes_stay_holes_after_a_transform);
  tcase_add_test (test_case, test_decimation_never_averages);
  tcase_add_test (test_case, test_flying_pixels);
  clv_test_add_large (test_case, test_files);
  tcase_add_test (test_case, test_radial_distortion);
  tcase_add_test (test_case, test_rays_project_back);
  tcase_add_test (test_case, test_pixel_past_the_fold_gives_no_point);
  tcase_add_test (test_case, test_random_scenes);
  clv_test_add_large (test_case, test_large_scenes);
  return suite;
}

GST_CHECK_MAIN (depth_points);

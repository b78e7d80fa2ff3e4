/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "camera/lens.h"
#include "clouds.h"

#define WIDTH 161
#define HEIGHT 121
#define COUNT (WIDTH * HEIGHT)

/* Each pixel's ray as a distance from the axis, after checking that it projects back. */
static gdouble *
checked_radii (const GstClvCamera *camera)
{
  g_autofree gfloat *rays = g_new (gfloat, 2 * COUNT);
  gdouble *radii = g_new (gdouble, COUNT);
  GstClvLens lens;

  gst_clv_lens_init (&lens, camera);
  gst_clv_lens_fill_rays (&lens, WIDTH, HEIGHT, rays, rays + COUNT);
  for (gint i = 0; i < COUNT; i++) {
    const gint row = i / WIDTH;
    gdouble u, v;

    reference_project (camera, rays[i], rays[COUNT + i], &u, &v);
    radii[i] = hypot (rays[i], rays[COUNT + i]);
    if (isnan (rays[i]) != isnan (rays[COUNT + i]) || hypot (u - i % WIDTH, v - row) > 0.001)
      fail ("pixel (%d, %d) projects to (%f, %f)", i % WIDTH, row, u, v);
  }
  return radii;
}

GST_START_TEST (test_mild_lenses_give_every_ray)
{
  static const guint counts[] = { 4, 5, 8, 12, 14 };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (guint round = 0; round < 30; round++) {
    const gboolean fisheye = round % 6 == 5;
    GstClvCamera camera = { 150, 145, 78.3, 61.9, .skew = round % 4 == 0 ? 0.7 : 0 };
    gdouble k[GST_CLV_MAX_COEFFICIENTS];

    for (guint i = 0; i < G_N_ELEMENTS (k); i++)
      k[i] = g_rand_double_range (random, -1, 1) * (i < 2 ? 0.08 : 0.015);
    fail_unless (gst_clv_camera_set_lens (&camera,
        fisheye ? GST_CLV_LENS_EQUIDISTANT : GST_CLV_LENS_PLUMB_BOB, k,
        fisheye ? 4 : counts[round % 6], NULL));

    g_autofree gdouble *radii = checked_radii (&camera);
    for (gint i = 0; i < COUNT; i++) {
      if (!(radii[i] < 1))
        fail ("round %u: pixel %d has a ray at %f", round, i, radii[i]);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_realsense_lens_and_mirrored_axis)
{
  const GstClvCamera camera = { 150, -145, 78.3, 61.9, 0, GST_CLV_LENS_MODIFIED_BROWN_CONRADY, 5,
    { 0.2, -0.05, 0.02, -0.03, 0.01 } };
  g_autofree gdouble *radii = checked_radii (&camera);

  for (gint i = 0; i < COUNT; i++) {
    if (!(radii[i] < 1))
      fail ("pixel %d has a ray at %f", i, radii[i]);
  }
}
GST_END_TEST;

/* Pixels have a ray exactly up to the distorted radius @reach, and none is past @fold. */
static void
expect_disc (const GstClvCamera *camera, gdouble reach, gdouble fold)
{
  g_autofree gdouble *radii = checked_radii (camera);

  for (gint i = 0; i < COUNT; i++) {
    const gint row = i / WIDTH;
    const gdouble share = hypot (i % WIDTH - camera->cx, row - camera->cy) / camera->fx / reach;

    if (radii[i] > 1.001 * fold || (share < 0.999 && isnan (radii[i])) ||
        (share > 1.0001 && !isnan (radii[i])))
      fail ("pixel %d, at %f of the reach, has a ray at %f", i, share, radii[i]);
  }
}

GST_START_TEST (test_no_ray_past_the_fold)
{
  /* r - r^3 / 3 peaks at r = 1, and r - r^3 / 2 + r^5 / 10 does too before it rises again. */
  const GstClvCamera barrel = { 70, 70, 80, 60, .n_coefficients = 4, .coefficients = { -1 / 3. } };
  const GstClvCamera wavy = { 70, 70, 80, 60, .n_coefficients = 4, .coefficients = { -0.5, 0.1 } };
  /* This lens bends the ray at its fold outward, so the peak lies further out than that ray. */
  const GstClvCamera steep = { 60, 60, 80, 60, .n_coefficients = 4, .coefficients = { 0.5, -0.5 } };
  const GstClvCamera fisheye = { 40, 40, 80, 60, .model = GST_CLV_LENS_EQUIDISTANT };

  expect_disc (&barrel, 2 / 3., 1);
  expect_disc (&wavy, 0.6, 1);
  expect_disc (&steep, 1, 1);
  expect_disc (&fisheye, G_PI_2, INFINITY);
}
GST_END_TEST;

static Suite *
lens_suite (void)
{
  Suite *suite = suite_create ("lens");
  TCase *test_case = clv_test_case_new (suite, "rays");

  tcase_add_test (test_case, test_mild_lenses_give_every_ray);
  tcase_add_test (test_case, test_realsense_lens_and_mirrored_axis);
  tcase_add_test (test_case, test_no_ray_past_the_fold);
  return suite;
}

GST_CHECK_MAIN (lens);

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The camera and the unit that a depth element takes from one upstream. Every frame is a wall that
 * faces the camera, whose points follow from the pinhole's formula. */

#include "../depth/clouds.h"

#define CAMERA "fx=20 fy=25 cx=7 cy=5"
#define TRACK "cldepthtrack " CAMERA
#define ALIGN "cldepthalign color-calibration=COLOR color-transform=<1,0,0,0,0,1,0,0,0,0,1,0.25>"
#define TO_CLOUD " ! cldepthtocloud"
#define RAW 2000

/* COLOR in @description stands for the file of a colour camera. */
static GstHarness *
chain_new (const gchar *description, TempFile **color)
{
  g_autoptr (GString) text = g_string_new (description);

  *color = temp_file_new ("K: [30, 0, 8, 0, 32, 6, 0, 0, 1]\nimage_size: [16, 12]\n");
  g_string_replace (text, "COLOR", *color, 0);
  return clv_harness_new (text->str, DEPTH_CAPS ("GRAY16_LE", 16, 12));
}

typedef struct {
  gint width;
  gdouble fx, fy, cx, cy, z;
  gdouble shift; /* Along z, by the pose. */
} Wall;

static void
expect_wall (GstHarness *harness, Wall wall)
{
  g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (16, 12, RAW));

  expect_point (cloud, 2 * wall.width + 5, (5 - wall.cx) / wall.fx * wall.z,
      (2 - wall.cy) / wall.fy * wall.z, wall.z + wall.shift);
}

static const struct {
  const gchar *description;
  Wall wall;
} chains[] = {
  { TRACK TO_CLOUD, { 16, 20, 25, 7, 5, 2 } },
  { TRACK " depth-scale=0.002 depth-offset=0.5 ! cldepthfilter" TO_CLOUD,
      { 16, 20, 25, 7, 5, 4.5 } },
  { TRACK " depth-scale=0.002" TO_CLOUD " depth-scale=0.003", { 16, 20, 25, 7, 5, 6 } },
  { TRACK " depth-scale=0.002" TO_CLOUD " fx=9 fy=8 cx=1 cy=3", { 16, 9, 8, 1, 3, 2 } },
  { TRACK " input=disparity baseline=0.3 depth-scale=0.002" TO_CLOUD, { 16, 20, 25, 7, 5, 1.5 } },
  { TRACK " ! videoscale method=nearest-neighbour ! video/x-raw,width=8,height=6" TO_CLOUD,
      { 8, 10, 12.5, 3.25, 2.25, 2 } },
  { ALIGN " " CAMERA " depth-scale=0.002 depth-offset=0.5" TO_CLOUD, { 16, 30, 32, 8, 6, 4.75 } },
  /* The nearest element counts, and the pose follows the change of camera. */
  { TRACK " depth-scale=0.002 ! " ALIGN TO_CLOUD, { 16, 30, 32, 8, 6, 4.25, -0.25 } },
  { ALIGN " " CAMERA " depth-offset=0.5 ! cldepthtrack" TO_CLOUD, { 16, 30, 32, 8, 6, 2.75 } },
  { "videoflip video-direction=horiz ! " TRACK TO_CLOUD, { 16, 20, 25, 7, 5, 2 } },
  { TRACK " ! videocrop left=4" TO_CLOUD " " CAMERA " crop-origin=<4,0>", { 12, 20, 25, 3, 5, 2 } },
};

GST_START_TEST (test_takes_the_camera_from_upstream)
{
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (TempFile) color = NULL;
    GstHarness *harness = chain_new (chains[i].description, &color);

    GST_INFO ("%s", chains[i].description);
    expect_wall (harness, chains[i].wall);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_follows_a_change_upstream)
{
  g_autoptr (TempFile) color = NULL;
  GstHarness *harness = chain_new (ALIGN " " CAMERA TO_CLOUD, &color);

  expect_wall (harness, (Wall){ 16, 30, 32, 8, 6, 2.25 });
  g_object_set (clv_harness_get (harness, "cldepthalign"), "depth-scale", 0.002, NULL);
  expect_wall (harness, (Wall){ 16, 30, 32, 8, 6, 4.25 });
  gst_harness_push_event (harness, gst_event_new_stream_start ("second"));
  expect_wall (harness, (Wall){ 16, 30, 32, 8, 6, 4.25 });
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_refuses_a_camera_that_does_not_fit)
{
  const gchar *const cases[][2] = {
    { TRACK " ! videocrop name=mover left=4" TO_CLOUD, "because mover crops" },
    { TRACK " ! videoflip name=mover video-direction=180" TO_CLOUD, "because mover crops" },
    { TRACK " ! clconvertscale name=mover video-direction=horiz" TO_CLOUD, "because mover crops" },
    { ALIGN " " CAMERA " ! videoflip name=mover video-direction=90r ! cldepthtrack",
        "because mover crops" },
    { TRACK TO_CLOUD " fx=20", "Set fy, cx, cy" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TempFile) color = NULL;
    GstHarness *harness = chain_new (cases[i][0], &color);

    expect_refusal (harness, flat_depth (16, 12, RAW), cases[i][1]);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static Suite *
depth_labels_suite (void)
{
  Suite *suite = suite_create ("depth-labels");
  TCase *test_case = clv_test_case_new (suite, "general");

  keep_device_open (test_case);
  tcase_add_test (test_case, test_takes_the_camera_from_upstream);
  tcase_add_test (test_case, test_follows_a_change_upstream);
  tcase_add_test (test_case, test_refuses_a_camera_that_does_not_fit);
  return suite;
}

GST_CHECK_MAIN (depth_labels);

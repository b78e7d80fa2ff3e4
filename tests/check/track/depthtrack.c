/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The poses that cldepthtrack finds in generated rooms, and those that it must not claim. */

#include "clvision/filter/companion.h"
#include "scene.h"

#define ORIGIN GST_CLV_TRANSFORM_IDENTITY

static const Sensor usual = { 160, 120, "GRAY16_LE", .noise = 0.005 };
static const Sensor colored = { 160, 120, "GRAY16_LE", .noise = 0.005, .color_scale = 1 };

static GstClvTransform
slid (gdouble metres, gdouble turn)
{
  return pose_at ((gdouble[]){ metres, metres / 2, 0 }, (gdouble[]){ 0, turn, 0 });
}

/* Small enough for Oclgrind. */
GST_START_TEST (test_tiny_frames)
{
  const Scene scene = furnished_room (1);
  const Sensor sensor = { 61, 45, "GRAY16_LE", .color_scale = 1 };
  GstHarness *harness = tracker_new (&sensor, "");

  for (guint i = 0; i < 2; i++)
    expect_pose (
        track (harness, render (&scene, &sensor, wander (i), i)), ORIGIN, wander (i), 0.01);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static const struct {
  Sensor sensor;
  gdouble start, step;
  guint count;
} walks[] = {
  { { 160, 120, "GRAY16_LE", .noise = 0.005 }, 0, 1.5, 50 },
  { { 160, 120, "GRAY16_LE", .noise = 0.005, .color_scale = 2 }, 40, -3, 12 },
  { { 160, 120, "GRAY16_LE", .noise = 0.005 }, -20, 6, 10 },
  { { 325, 243, "F32", .k1 = -0.15, .noise = 0.01 }, 10, 3, 8 },
};

GST_START_TEST (test_follows_a_walk)
{
  const Scene scene = furnished_room (__i__);
  const Sensor *sensor = &walks[__i__].sensor;
  GstHarness *harness = tracker_new (sensor, "");
  GstElement *element = clv_harness_get (harness, "cldepthtrack");
  guint64 allocations = 0;

  for (guint i = 0; i < walks[__i__].count; i++) {
    const GstClvTransform pose = wander (walks[__i__].start + i * walks[__i__].step);
    const Result result = track (harness, render (&scene, sensor, pose, i));

    expect_pose (result, wander (walks[__i__].start), pose, i == 0 ? 1e-12 : 0.005);
    fail_unless (result.inliers > 0.4 && result.rms < 0.01 && (i == 0 || result.rms > 0.001));
    if (i == 5)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_still_camera_does_not_drift)
{
  const Scene scene = furnished_room (5);
  GstHarness *harness = tracker_new (&usual, "");

  for (guint i = 0; i < (clv_test_is_thorough () ? 1000 : 20); i++)
    expect_pose (track (harness, render (&scene, &usual, ORIGIN, i)), ORIGIN, ORIGIN, 0.002);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The camera moves in a way that its frames cannot show. */
GST_START_TEST (test_bare_scenes_give_no_pose)
{
  const Scene wall = { { 50, 50, 2 } }, wall_and_floor = { { 50, 0.6, 2.5 } };
  const struct {
    const Scene *scene;
    gdouble turn;
    Sensor sensor;
  } cases[] = {
    { &wall, 0, { 160, 120, "GRAY16_LE" } },
    { &wall, 0.5, { 160, 120, "GRAY16_LE" } },
    { &wall, 0, { 160, 120, "GRAY16_LE", .noise = 0.02 } },
    { &wall, 0.3, { 160, 120, "GRAY16_LE", .noise = 0.01, .fixed_noise = TRUE } },
    { &wall, 0.3, colored },
    { &wall_and_floor, 0.2, usual },
    { &wall_and_floor, 0, colored },
  };

  for (guint c = 0; c < G_N_ELEMENTS (cases); c++) {
    GstHarness *harness = tracker_new (&cases[c].sensor, "");

    for (guint i = 0; i < 3; i++) {
      const GstClvTransform pose =
          pose_at ((gdouble[]){ 0.02 * i, 0, 0 }, (gdouble[]){ 0, cases[c].turn, 0 });

      fail_unless (track (harness, render (cases[c].scene, &cases[c].sensor, pose, i)).is_tracked ==
              (i == 0),
          "case %u, frame %u", c, i);
    }
    gst_harness_push_event (harness, gst_event_new_eos ());
    expect_one_warning (
        harness, "2 of 3 frames have no pose and give no points; the first is frame 1");
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_brightness_fixes_a_painted_wall)
{
  const Scene wall = { { 50, 50, 2 }, .is_painted = TRUE };
  g_autoptr (TempFile) file = temp_file_new ("K: [128, 0, 79.5, 0, 128, 59.5, 0, 0, 1]\n");
  g_autofree gchar *other_camera = g_strdup_printf ("! cldepthtocloud color-calibration=%s", file);
  GstHarness *harness = tracker_new (&colored, "");
  Sensor sensor = colored;

  for (guint i = 0; i < 12; i++) {
    const GstClvTransform pose = slid (0.03 * i, 0.01 * i);

    sensor.exposure = 1 + 0.03 * i;
    expect_pose (track (harness, render (&wall, &sensor, pose, i)), ORIGIN, pose, 0.01);
  }
  gst_harness_teardown (harness);

  /* A companion from a camera of its own is not aligned, so it does not count. */
  harness = tracker_new (&colored, other_camera);
  for (guint i = 0; i < 2; i++) {
    gst_buffer_unref (clv_harness_process (harness, render (&wall, &colored, ORIGIN, i)));
    fail_unless (pop_result (harness).is_tracked == (i == 0));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_covered_lens_and_cuts_give_no_pose)
{
  const Scene scene = furnished_room (6);
  GstHarness *harness = tracker_new (&usual, "");
  guint number = 0;

  fail_if (track (harness, flat_depth (usual.width, usual.height, 0)).is_tracked);
  for (guint cut = 0; cut < (clv_test_is_thorough () ? 60 : 6); cut++) {
    const Scene other = furnished_room (100 + cut);

    for (guint i = 0; i < 2; i++, number++) {
      expect_pose (track (harness, render (&scene, &usual, wander (number), number)), ORIGIN,
          wander (number), 0.008);
    }
    for (guint i = 0; i < 2; i++) {
      fail_if (track (harness,
                   cut < 2 ? flat_depth (usual.width, usual.height, 50.0F * (gfloat) cut)
                           : render (&other, &usual, wander (number + i), i))
                   .is_tracked,
          "cut %u", cut);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_goes_on_when_an_earlier_view_returns)
{
  const Scene scene = furnished_room (7);
  GstHarness *harness = tracker_new (&usual, "");
  Result result = { 0 };

  for (guint i = 0; i < 12; i++) {
    expect_pose (track (harness, render (&scene, &usual, slid (0, 0.08 * i - 0.45), i)),
        slid (0, -0.45), slid (0, 0.08 * i - 0.45), 0.008);
  }
  fail_if (track (harness, flat_depth (usual.width, usual.height, 0)).is_tracked);
  for (guint i = 0; i < 8 && !result.is_tracked; i++)
    result = track (harness, render (&scene, &usual, slid (0.03, -0.4), i));
  expect_pose (result, slid (0, -0.45), slid (0.03, -0.4), 0.005);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The ball covers a fifth of the view. */
GST_START_TEST (test_passes_over_what_moves)
{
  Scene scene = furnished_room (8);
  GstHarness *harness = tracker_new (&usual, "");

  for (guint i = 0; i < 36; i++) {
    scene.balls[0] = (Ball){ { 0.06 * i - 1.1, 0.1, 1 }, 0.26 };
    expect_pose (track (harness, render (&scene, &usual, wander (i / 4.0), i)), ORIGIN,
        wander (i / 4.0), 0.008);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_passes_over_what_appears)
{
  Scene scene = furnished_room (8);
  GstHarness *harness = tracker_new (&usual, "");

  for (guint i = 0; i < 8; i++) {
    scene.balls[0] = (Ball){ { -0.1, 0, 1 }, i >= 3 && i < 6 ? 0.22 : 0 };
    expect_pose (
        track (harness, render (&scene, &usual, wander (i), i)), ORIGIN, wander (i), 0.005);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_same_input_gives_same_poses)
{
  const Scene scene = furnished_room (9);
  GstHarness *harness = tracker_new (&colored, "");
  Result first[6];
  GstSegment segment;

  for (guint i = 0; i < G_N_ELEMENTS (first); i++)
    first[i] = track (harness, render (&scene, &colored, wander (5 * i), i));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  for (guint i = 0; i < G_N_ELEMENTS (first); i++) {
    expect_pose (
        track (harness, render (&scene, &colored, wander (5 * i), i)), ORIGIN, first[i].pose, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_goes_on_across_a_change_of_size)
{
  const Scene scene = furnished_room (10);
  const Sensor larger = { 320, 240, "GRAY16_LE" };
  GstHarness *harness = tracker_new (&usual, "");

  track (harness, render (&scene, &usual, ORIGIN, 0));
  g_object_set (clv_harness_get (harness, "cldepthtrack"), "fx", 256.0, "fy", 256.0, "cx", 159.5,
      "cy", 119.5, NULL);
  gst_harness_set_src_caps_str (harness, DEPTH_CAPS ("GRAY16_LE", 320, 240));
  expect_pose (track (harness, render (&scene, &larger, wander (2), 1)), ORIGIN, wander (2), 0.005);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_frame_and_companion_pass)
{
  const Scene scene = furnished_room (1);
  GstHarness *harness = tracker_new (&colored, "max-depth=0.5");
  g_autoptr (GstBuffer) input = render (&scene, &colored, ORIGIN, 0);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, gst_buffer_ref (input));

  fail_unless (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
  fail_unless (gst_clv_companion_peek (output) == gst_clv_companion_peek (input));
  fail_if (gst_buffer_get_custom_meta (input, GST_CLV_TRANSFORM_META));
  fail_if (pop_result (harness).is_tracked, "max-depth leaves nothing to track");
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Frame 2 shows another room. The frames have times from 0, none, or times from 1 s. */
GST_START_TEST (test_trajectory_gives_the_same_clouds)
{
  const Scene scenes[] = { furnished_room (11), furnished_room (12) };
  g_autoptr (TempFile) file = temp_file_new ("former text");
  g_autofree gchar *camera = camera_of (&usual);
  g_autofree gchar *writing = g_strdup_printf ("trajectory-location=%s ! cldepthtocloud", file);
  g_autofree gchar *reading = g_strdup_printf ("cldepthtocloud %s trajectory=%s", camera, file);
  GstHarness *harness = tracker_new (&usual, writing);
  const guint first = __i__ == 2 ? 30 : 0;
  GArray *clouds[5];

  for (guint i = 0; i < G_N_ELEMENTS (clouds); i++) {
    GstBuffer *frame = render (&scenes[i == 2], &usual, wander (3 * i), first + i);

    if (__i__ == 1)
      GST_BUFFER_PTS (frame) = GST_CLOCK_TIME_NONE;
    clouds[i] = cloud_of (harness, frame);
  }
  gst_harness_teardown (harness);

  harness = clv_harness_new (reading, DEPTH_CAPS ("GRAY16_LE", 160, 120));
  for (guint i = 0; i < G_N_ELEMENTS (clouds); i++) {
    g_autoptr (GArray) expected = clouds[i];
    g_autoptr (GArray) cloud =
        cloud_of (harness, render (&scenes[i == 2], &usual, wander (3 * i), first + i));
    guint n_points = 0;

    for (guint p = 0; p < cloud->len; p += 97) {
      const Point point = g_array_index (expected, Point, p);

      expect_point (cloud, p, point.x, point.y, point.z);
      n_points += !isnan (point.z);
    }
    fail_unless (i == 2 ? n_points == 0 : n_points > 180);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_trajectory_that_cannot_be_written)
{
  const gchar *const cases[][2] = {
    { "trajectory-location=/absent/poses.txt", "Cannot write the poses to \"/absent/poses.txt\"" },
    { "trajectory-location=/dev/full", "Cannot write the poses to \"/dev/full\"" },
  };
  GstHarness *harness = tracker_new (&usual, cases[__i__][0]);

  expect_refusal (harness, flat_depth (usual.width, usual.height, 1000), cases[__i__][1]);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
depthtrack_suite (void)
{
  Suite *suite = suite_create ("depthtrack");
  TCase *test_case = clv_test_case_new (suite, "general");

  keep_device_open (test_case);
  tcase_add_test (test_case, test_tiny_frames);
  clv_test_add_large_loop (test_case, test_follows_a_walk, 0, G_N_ELEMENTS (walks));
  clv_test_add_large_loop (test_case, test_trajectory_gives_the_same_clouds, 0, 3);
  clv_test_add_large_loop (test_case, test_trajectory_that_cannot_be_written, 0, 2);
  clv_test_add_large (test_case, test_still_camera_does_not_drift);
  clv_test_add_large (test_case, test_bare_scenes_give_no_pose);
  clv_test_add_large (test_case, test_brightness_fixes_a_painted_wall);
  clv_test_add_large (test_case, test_covered_lens_and_cuts_give_no_pose);
  clv_test_add_large (test_case, test_goes_on_when_an_earlier_view_returns);
  clv_test_add_large (test_case, test_passes_over_what_moves);
  clv_test_add_large (test_case, test_passes_over_what_appears);
  clv_test_add_large (test_case, test_same_input_gives_same_poses);
  clv_test_add_large (test_case, test_goes_on_across_a_change_of_size);
  clv_test_add_large (test_case, test_frame_and_companion_pass);
  return suite;
}

GST_CHECK_MAIN (depthtrack);

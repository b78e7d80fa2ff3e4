/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "clvision/filter/transform.h"
#include "reference.h"

#define DEGREE (G_PI / 180)
#define DISTANCE 0.02

typedef struct {
  gboolean found;
  guint64 inliers;
  gdouble rms, plane[4], transform[3][4];
} Result;

static gdouble
dot (const gdouble *a, const gdouble *b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static guint
scaled (guint count)
{
  return clv_test_is_simulated () ? count / 100 : count;
}

/* Adds points at random in a box, which may be flat. */
static void
add_box (Cloud *cloud, guint count, const gdouble low[3], const gdouble high[3])
{
  g_autoptr (GRand) random = g_rand_new_with_seed (cloud->len + count);

  for (guint i = 0; i < count; i++) {
    Vertex vertex = { .color = { i % 256, 7, 9 }, .normal = { 0, 0.6F, 0.8F } };

    for (guint k = 0; k < 3; k++)
      vertex.position[k] = (gfloat) (low[k] + (high[k] - low[k]) * g_rand_double (random));
    g_array_append_val (cloud, vertex);
  }
}

#define ADD_BOX(cloud, count, x0, y0, z0, x1, y1, z1) \
  add_box (cloud, count, (gdouble[]){ x0, y0, z0 }, (gdouble[]){ x1, y1, z1 })

static void
add_holes (Cloud *cloud, guint count)
{
  const Vertex hole = { { NAN, NAN, NAN } };

  for (guint i = 0; i < count; i++)
    g_array_append_val (cloud, hole);
}

/* From an upright camera 1.5 m above a floor that is 8 mm rough, with a wall 3 m ahead. */
static Cloud *
room_new (guint floor, guint wall, guint clutter)
{
  Cloud *room = cloud_new (NULL, 0);

  ADD_BOX (room, scaled (wall), -2, -1, 2.996, 2, 1.4, 3.004);
  ADD_BOX (room, scaled (clutter), -2, -1, 0.5, 2, 1.4, 2.9);
  add_holes (room, scaled (1000));
  ADD_BOX (room, scaled (floor), -2, 1.496, 0.5, 2, 1.504, 2.9);
  return room;
}

/* The camera looks down by @pitch, and then rolls. */
static void
tilt (Cloud *cloud, gdouble pitch, gdouble roll, gdouble up[3])
{
  const gdouble cp = cos (pitch * DEGREE), sp = sin (pitch * DEGREE);
  const gdouble cr = cos (roll * DEGREE), sr = sin (roll * DEGREE);
  const gdouble rotation[3][3] = { { cr, -sr * cp, sr * sp }, { sr, cr * cp, -cr * sp },
    { 0, sp, cp } };

  reference_move (cloud, rotation, (gdouble[3]){ 0 });
  for (guint k = 0; k < 3; k++)
    up[k] = -rotation[k][1];
}

static GstHarness *
harness_new (const gchar *properties, const gchar *format, const gchar *layout, guint count)
{
  g_autofree gchar *description = g_strconcat ("clcloudplane ", properties, NULL);
  g_autofree gchar *caps = g_strdup_printf (
      "application/x-pointcloud, format=%s, layout=%s, width=%u, height=%u, framerate=0/1", format,
      layout, count % 50 ? count : count / 50, count % 50 ? 1 : 50);

  return clv_harness_new (description, caps);
}

static void
read_numbers (const GstStructure *structure, const gchar *field, gdouble *numbers, guint count)
{
  const GValue *array = gst_structure_get_value (structure, field);

  assert_equals_int (gst_value_array_get_size (array), count);
  for (guint i = 0; i < count; i++)
    numbers[i] = g_value_get_double (gst_value_array_get_value (array, i));
}

static Result
pop_result (GstHarness *harness)
{
  g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_ELEMENT);
  Result result = { 0 };

  fail_unless (message && gst_message_has_name (message, "clcloudplane"));
  const GstStructure *structure = gst_message_get_structure (message);
  fail_unless (gst_structure_get (structure, "found", G_TYPE_BOOLEAN, &result.found, "inliers",
      G_TYPE_UINT64, &result.inliers, "rms", G_TYPE_DOUBLE, &result.rms, NULL));
  read_numbers (structure, "plane", result.plane, 4);
  read_numbers (structure, "transform", (gdouble *) result.transform, 12);
  return result;
}

static Result
find (const gchar *properties, const Cloud *cloud)
{
  GstHarness *harness = harness_new (properties, "XYZ", "organized", cloud->len);

  gst_buffer_unref (clv_harness_process (harness, pack_cloud (cloud, "XYZ")));
  const Result result = pop_result (harness);
  gst_harness_teardown (harness);
  return result;
}

static void
expect_plane (Result result, const gdouble normal[3], gdouble height)
{
  const gdouble *plane = result.plane;

  fail_unless (
      result.found && dot (plane, normal) > cos (0.1 * DEGREE) && fabs (plane[3] - height) < 0.003,
      "found %d: %g %g %g %g, not %g %g %g %g", result.found, plane[0], plane[1], plane[2],
      plane[3], normal[0], normal[1], normal[2], height);
}

GST_START_TEST (test_the_floor_at_any_tilt)
{
  static const gdouble tilts[][2] = { { 25, -10 }, { 0, 0 }, { 90, 0 }, { 60, 90 }, { -20, 180 } };

  for (guint i = 0; i < G_N_ELEMENTS (tilts); i++) {
    g_autoptr (Cloud) room = room_new (4000, 3000, 2000);
    gdouble up[3];

    tilt (room, tilts[i][0], tilts[i][1], up);
    const Result result = find ("", room);
    const gdouble (*rows)[4] = result.transform;

    expect_plane (result, up, 1.5);
    assert_equals_uint64 (result.inliers, scaled (4000));
    fail_unless (fabs (result.rms / (0.008 / sqrt (12)) - 1) < 0.1);

    /* The motion is rigid and right-handed, and the camera looks along x from above (0, 0). */
    for (guint k = 0; k < 9; k++)
      fail_unless (fabs (dot (rows[k / 3], rows[k % 3]) - (k / 3 == k % 3)) < 1e-9);
    fail_unless (fabs (rows[0][0] * rows[1][1] - rows[0][1] * rows[1][0] - rows[2][2]) < 1e-9);
    fail_unless (rows[0][3] == 0 && rows[1][3] == 0 && rows[2][3] == result.plane[3]);
    fail_unless (
        tilts[i][0] == 90 ? rows[0][1] < -0.999 : rows[0][2] > 0 && fabs (rows[1][2]) < 1e-9);
  }
}
GST_END_TEST

/* At 44° the wall is only just too steep. A ceiling is parallel, but faces the other way. */
GST_START_TEST (test_the_floor_beside_a_larger_wall)
{
  for (gint pitch = -44; pitch <= 44; pitch += 22) {
    g_autoptr (Cloud) room = room_new (1700, 10000, 1000);
    gdouble up[3];

    ADD_BOX (room, 2500, -2, -1.2, 0.5, 2, -1.2, 2.9);
    tilt (room, pitch, 0, up);
    expect_plane (find ("normal=<0,-2,0>", room), up, 1.5);
    fail_unless (fabs (find ("", room).plane[3] - 3) < 0.003);
    assert_equals_int (find ("normal=<0,-1,0> max-angle=20", room).found, pitch == 0);
  }
}
GST_END_TEST

GST_START_TEST (test_the_larger_of_two_that_are_nearly_equal)
{
  for (guint floor = 6990; floor <= 7010; floor += 20) {
    g_autoptr (Cloud) room = room_new (floor, 14000 - floor, 0);

    assert_equals_uint64 (find ("", room).inliers, 7010);
  }
}
GST_END_TEST

GST_START_TEST (test_the_share_is_of_the_valid_points)
{
  g_autoptr (Cloud) room = room_new (400, 0, 9600), few = cloud_new (NULL, 0);
  const gdouble up[3] = { 0, -1, 0 };

  fail_if (find ("min-share=0.0401", room).found);
  expect_plane (find ("min-share=0.04", room), up, 1.5);

  add_holes (few, 70000);
  ADD_BOX (few, 3, -2, 1.5, 0.5, 2, 1.5, 2.9);
  add_holes (few, 29997);
  expect_plane (find ("min-share=1", few), up, 1.5);
}
GST_END_TEST

GST_START_TEST (test_no_plane_in_random_points_or_a_line)
{
  for (guint kind = 0; kind < 4; kind++) {
    g_autoptr (Cloud) cloud = cloud_new (NULL, 0);
    gdouble up[3];

    ADD_BOX (cloud, kind == 3 ? 2 : 10000, 0, 0, 1, kind == 2 ? 0 : 1, kind == 0, 1 + (kind == 0));
    tilt (cloud, 20, 30, up);
    fail_if (find ("", cloud).found, "kind %u", kind);
  }
}
GST_END_TEST

GST_START_TEST (test_a_floor_through_the_origin_and_one_far_from_it)
{
  g_autoptr (Cloud) near = cloud_new (NULL, 0), far = cloud_new (NULL, 0);

  ADD_BOX (near, 2000, -2, -2, 0.001, 2, 2, 0.009);
  expect_plane (find ("normal=<0,0,1>", near), (gdouble[]){ 0, 0, 1 }, -0.005);
  ADD_BOX (far, 2000, 5000, 5000, 300, 5003, 5003, 300);
  ADD_BOX (far, 3000, 5000, 5000, 300.1, 5003, 5003, 303);
  expect_plane (find ("", far), (gdouble[]){ 0, 0, -1 }, 300);
}
GST_END_TEST

/* @result is NULL before any plane. */
static Cloud *
reference_split (const Cloud *cloud, const Result *result, const gchar *keep, gboolean level)
{
  Cloud *kept = cloud_new (VERTEX (cloud, 0), cloud->len);

  for (guint i = 0; i < kept->len; i++) {
    const gboolean is_on = result &&
        fabs (dot (result->plane, VERTEX (kept, i)->position) + result->plane[3]) <= DISTANCE;

    if (g_str_equal (keep, is_on ? "rest" : "plane") || (level && !result))
      *VERTEX (kept, i) = (Vertex){ { NAN, NAN, NAN } };
  }
  if (level && result) {
    gdouble rotation[3][3], shift[3];

    for (guint k = 0; k < 3; k++) {
      memcpy (rotation[k], result->transform[k], sizeof rotation[k]);
      shift[k] = result->transform[k][3];
    }
    reference_move (kept, rotation, shift);
  }
  return kept;
}

/* The frames are clutter, a room, the same clutter, the same room, and clutter after a flush. */
GST_START_TEST (test_keep_and_level)
{
  static const gchar *const keeps[] = { "rest", "all", "plane" };
  static const gchar *const formats[] = { "XYZRGBN", "XYZ", "XYZRGB" };
  const gboolean level = __i__ % 2 == 0, compact = __i__ % 4 < 2;
  const gchar *keep = keeps[__i__ % 3], *format = compact ? formats[0] : formats[__i__ % 3];
  g_autofree gchar *properties = g_strdup_printf ("keep=%s level=%d min-share=0.4", keep, level);
  g_autoptr (Cloud) room = room_new (3000, 1000, 1000), clutter = room_new (200, 0, 4800);
  GstHarness *harness =
      harness_new (properties, format, compact ? "compact" : "organized", room->len);
  Result earlier = { 0 };
  gdouble up[3];
  GstSegment segment;

  tilt (room, 30, 5, up);
  tilt (clutter, 30, 5, up);
  for (guint frame = clv_test_is_simulated (); frame < (clv_test_is_simulated () ? 2 : 5);
       frame++) {
    Cloud *cloud = frame % 2 ? room : clutter;

    if (frame == 4) {
      gst_segment_init (&segment, GST_FORMAT_TIME);
      gst_harness_push_event (harness, gst_event_new_flush_start ());
      gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
      gst_harness_push_event (harness, gst_event_new_segment (&segment));
    }
    if (compact)
      reference_compact (cloud);

    GstBuffer *output = clv_harness_process (harness, pack_cloud (cloud, format));
    const Result result = pop_result (harness);
    g_autoptr (Cloud) expected = reference_split (cloud, frame % 4 ? &result : NULL, keep, level);

    assert_equals_int (result.found, frame % 2);
    earlier = frame == 1 ? result : earlier;
    for (guint k = 0; k < 4; k++)
      fail_unless (result.plane[k] == (frame % 4 ? earlier.plane[k] : 0));
    if (compact)
      reference_compact (expected);
    expect_cloud (output, format, expected);
  }
  if (compact) {
    g_autoptr (GstBuffer) empty = clv_harness_process (harness, gst_buffer_new ());

    fail_if (gst_buffer_get_size (empty) > 0 || pop_result (harness).found);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_a_pending_transform_comes_first)
{
  g_autoptr (Cloud) room = room_new (3000, 0, 0);
  GstHarness *harness = harness_new ("", "XYZ", "organized", room->len);
  GstBuffer *buffer = pack_cloud (room, "XYZ");
  GValue numbers = G_VALUE_INIT;

  fail_unless (gst_value_deserialize (g_value_init (&numbers, GST_TYPE_ARRAY),
      "<1.0,0.0,0.0,0.0, 0.0,1.0,0.0,1.0, 0.0,0.0,1.0,0.0>"));
  gst_structure_take_value (
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, GST_CLV_TRANSFORM_META)),
      "transform", &numbers);
  reference_move (
      room, (gdouble[3][3]){ { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, (gdouble[]){ 0, 1, 0 });
  expect_cloud (clv_harness_process (harness, buffer), "XYZ", room);
  expect_plane (pop_result (harness), (gdouble[]){ 0, -1, 0 }, 2.5);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (test_a_normal_that_is_no_direction)
{
  GstHarness *harness =
      harness_new (__i__ ? "normal=<0,0,0>" : "normal=<0,1>", "XYZ", "compact", 1);

  assert_equals_int (gst_harness_push (harness, gst_buffer_new ()), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "normal is no direction");
  gst_harness_teardown (harness);
}
GST_END_TEST

static Suite *
cloudplane_suite (void)
{
  Suite *suite = suite_create ("cloudplane");
  TCase *test_case = clv_test_case_new (suite, "planes");

  clv_test_add_large (test_case, test_the_floor_at_any_tilt);
  clv_test_add_large (test_case, test_the_floor_beside_a_larger_wall);
  clv_test_add_large (test_case, test_the_larger_of_two_that_are_nearly_equal);
  clv_test_add_large (test_case, test_the_share_is_of_the_valid_points);
  clv_test_add_large (test_case, test_no_plane_in_random_points_or_a_line);
  clv_test_add_large (test_case, test_a_floor_through_the_origin_and_one_far_from_it);
  tcase_add_loop_test (test_case, test_keep_and_level, 0, clv_test_is_simulated () ? 1 : 12);
  clv_test_add_large (test_case, test_a_pending_transform_comes_first);
  tcase_add_loop_test (test_case, test_a_normal_that_is_no_direction, 0, 2);
  return suite;
}

GST_CHECK_MAIN (cloudplane)

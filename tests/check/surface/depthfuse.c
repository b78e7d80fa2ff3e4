/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldepthfuse against the scenes that its frames were rendered from. */

#include <math.h>

#include "scan.h"

#define COLORED " ! capsfilter caps=application/x-mesh,format=XYZRGBN"
#define AS_CLOUD " ! capsfilter caps=application/x-pointcloud"

/* From facing_z (-1), the ball covers the middle of a wall that is 1.5 m away. */
static const Scene ball_and_wall = { 0.2, { 0, 0, 0.5 } }, wall = { 0, { 0, 0, 0.5 } };
static const Camera tiny = { 18, 14 }, small = { 62, 45 };

static gdouble
length_of (const gfloat *vector)
{
  return sqrtf (vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

static gdouble
dot (const gfloat *a, const gfloat *b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static const gfloat *
normal_of (const Mesh *mesh, guint index)
{
  return vertex_of (mesh, index) + mesh->words - 3;
}

/* Every vertex is used, and every triangle has an area and faces the way of its vertices' normals.
 */
static void
check_triangles (const Mesh *mesh)
{
  g_autofree guint8 *is_used = g_malloc0 (mesh->n_vertices + 1);
  guint n_wrong = 0;

  for (const guint32 *corner = mesh->triangles;
       corner < mesh->triangles + (gsize) 3 * mesh->n_triangles; corner += 3) {
    g_assert_true (MAX (MAX (corner[0], corner[1]), corner[2]) < mesh->n_vertices);

    const gfloat *a = vertex_of (mesh, corner[0]), *b = vertex_of (mesh, corner[1]),
                 *c = vertex_of (mesh, corner[2]);
    gfloat front[3];
    gdouble agreement = 0;

    for (guint i = 0, j = 1, k = 2; i < 3; i++, j = k, k = i - 1)
      front[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
    for (guint i = 0; i < 3; i++) {
      is_used[corner[i]] = TRUE;
      agreement += dot (front, normal_of (mesh, corner[i]));
    }
    n_wrong += !(agreement > 0);
  }
  fail_unless_equals_int (n_wrong, 0);
  fail_if (memchr (is_used, 0, mesh->n_vertices));
}

static guint
count_on_ball (const Mesh *mesh)
{
  guint count = 0;

  for (guint i = 0; i < mesh->n_vertices; i++)
    count += vertex_of (mesh, i)[2] < 0.3;
  return count;
}

static void
show_often (GstHarness *harness, const Scene *scene, const Camera *camera, guint count)
{
  GstBuffer *frame = render (scene, camera, facing_z (-1), 0);

  set_pose (harness, facing_z (-1));
  for (guint i = 0; i < count; i++)
    fail_unless_equals_int (gst_harness_push (harness, gst_buffer_ref (frame)), GST_FLOW_OK);
  gst_buffer_unref (frame);
}

/* The ball is seen with no background, in front of walls beyond max-depth, and through a lens. */
GST_START_TEST (test_ball_is_closed_and_within_a_quarter_voxel)
{
  const gdouble side = __i__ == 1 ? 3 : 0;
  const Scene scene = { 0.3, { side, side, side } };
  const Camera camera = { 240, 180, __i__ == 2 ? -0.3 : 0 };
  GstHarness *harness = scan_new (&camera, "voxel-size=0.015 max-depth=1.5");
  gdouble worst = 0, worst_cosine = 1;

  for (guint i = 0; i < 32; i++)
    fail_unless_equals_int (show (harness, &scene, &camera, orbit (i, 32, 1)), GST_FLOW_OK);

  g_auto (Mesh) mesh = mesh_at_end (harness);
  for (guint i = 0; i < mesh.n_vertices; i++) {
    const gfloat *vertex = vertex_of (&mesh, i), *normal = normal_of (&mesh, i);

    worst = MAX (worst, fabs (length_of (vertex) - scene.radius));
    worst_cosine = MIN (worst_cosine, dot (vertex, normal) / length_of (vertex));
    g_assert_true (fabs (length_of (normal) - 1) < 1e-5);
  }
  fail_unless (worst < 0.015 / 4 && worst_cosine > 0.94, "%g m, cosine %g", worst, worst_cosine);
  check_triangles (&mesh);
  fail_unless_equals_int (count_open_edges (mesh.triangles, mesh.n_triangles), 0);
  /* Euler's formula for one surface without handles. */
  fail_unless_equals_int (2 * mesh.n_vertices - mesh.n_triangles, 4);
}
GST_END_TEST;

GST_START_TEST (test_room_has_its_walls_and_colors)
{
  const Scene scene = { 0, { 1.013, 0.8, 0.707 } };
  const Camera camera = { 100, 75, .has_color = TRUE };
  const gdouble size = 0.04;
  GstHarness *harness = scan_new (&camera, "voxel-size=0.04 min-frames=1" COLORED);
  gdouble worst = 0, worst_at_corners = 0, worst_color = 0;

  for (guint i = 0; i < 48; i++)
    fail_unless_equals_int (show (harness, &scene, &camera, orbit (i, 48, 0.4)), GST_FLOW_OK);

  g_auto (Mesh) mesh = mesh_at_end (harness);
  for (guint i = 0; i < mesh.n_vertices; i++) {
    const gfloat *vertex = vertex_of (&mesh, i);
    const guint8 *color = (const guint8 *) (vertex + 3);
    gdouble distance = INFINITY;
    guint n_near = 0;

    for (guint c = 0; c < 3; c++) {
      distance = MIN (distance, scene.half_sides[c] - fabsf (vertex[c]));
      n_near += scene.half_sides[c] - fabsf (vertex[c]) < size;
      worst_color = MAX (worst_color, fabsf ((gfloat) color[2 - c] - PAINT (vertex[c])));
    }
    g_assert_true (color[3] == 255 && dot (vertex, normal_of (&mesh, i)) < 0);
    /* No cube can follow a corner that runs through it. */
    if (n_near > 1)
      worst_at_corners = MAX (worst_at_corners, fabs (distance));
    else
      worst = MAX (worst, fabs (distance));
  }
  fail_unless (worst < size / 4 && worst_at_corners < size / 2 && worst_color < 4,
      "%g m, %g m at corners, %g levels", worst, worst_at_corners, worst_color);
  check_triangles (&mesh);
  fail_unless_equals_int (count_open_edges (mesh.triangles, mesh.n_triangles), 0);
}
GST_END_TEST;

GST_START_TEST (test_what_is_seen_through_or_seldom_is_gone)
{
  static const struct {
    guint before, with, after;
    const gchar *properties;
    gboolean stays;
  } cases[] = {
    { 0, 2, 98, "" },
    { 49, 2, 49, "" },
    { 97, 2, 1, "" },
    { 98, 2, 0, "" },
    { 97, 3, 0, "", TRUE },
    { 97, 3, 0, "min-frames=4" },
    { 98, 2, 0, "min-frames=2", TRUE },
    { 0, 1, 0, "", TRUE },
    { 0, 2, 0, "min-frames=1000", TRUE },
    { 0, 50, 50, "" },
    { 0, 50, 5, "", TRUE },
    { 0, 400, 100, "" },
    { 0, 20, 30, "max-depth=1.2" },
  };
  GstHarness *harness = scan_new (&small, "voxel-size=0.03 interval=0");
  GstElement *element = clv_harness_get (harness, "cldepthfuse");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (GStrv) setting = g_strsplit (cases[i].properties, "=", 2);

    g_signal_emit_by_name (element, "reset");
    g_object_set (element, "interval", cases[i].before + cases[i].with + cases[i].after,
        "min-frames", 3, NULL);
    if (setting[0])
      gst_util_set_object_arg (G_OBJECT (element), setting[0], setting[1]);
    show_often (harness, &wall, &small, cases[i].before);
    show_often (harness, &ball_and_wall, &small, cases[i].with);
    show_often (harness, &wall, &small, cases[i].after);

    g_auto (Mesh) mesh = mesh_pull (harness);
    const guint count = count_on_ball (&mesh);
    fail_unless (cases[i].stays ? count > 100 : count == 0, "case %u: %u vertices", i, count);
    fail_unless ((mesh.n_vertices - count > 1000) != g_str_has_prefix (cases[i].properties, "max"));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Small enough for Oclgrind, and with every kernel: the second frame makes the map grow. */
GST_START_TEST (test_same_frames_give_the_same_bytes)
{
  const Camera camera = { 18, 14, .has_color = TRUE };
  GstHarness *harness = scan_new (&camera, "voxel-size=0.1 interval=2 min-frames=1" COLORED);
  GstElement *element = clv_harness_get (harness, "cldepthfuse");
  g_autoptr (GBytes) earlier = NULL;

  for (guint round = 0; round < (clv_test_is_simulated () ? 2 : 6); round++) {
    fail_unless_equals_int (show (harness, &wall, &camera, facing_z (0.2)), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
    fail_unless_equals_int (show (harness, &wall, &camera, facing_z (-1)), GST_FLOW_OK);

    g_auto (Mesh) mesh = mesh_pull (harness);
    fail_unless (mesh.n_vertices > 100);
    for (guint i = 0; i < mesh.n_vertices; i++) {
      g_assert_true (fabs (vertex_of (&mesh, i)[2] - 0.5) < 1e-3);
      g_assert_true (normal_of (&mesh, i)[2] < -0.999);
    }
    check_triangles (&mesh);
    earlier = earlier ? earlier : g_bytes_ref (mesh.bytes);
    fail_unless (g_bytes_equal (earlier, mesh.bytes));

    /* Neither a reset nor a flush leaves a trace of this frame. */
    fail_unless_equals_int (show (harness, &ball_and_wall, &camera, facing_z (-0.7)), GST_FLOW_OK);
    if (round % 2 == 0) {
      g_signal_emit_by_name (element, "reset");
    } else {
      GstSegment segment;

      gst_segment_init (&segment, GST_FORMAT_TIME);
      gst_harness_push_event (harness, gst_event_new_flush_start ());
      gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
      gst_harness_push_event (harness, gst_event_new_segment (&segment));
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Each frame gives a gap or a mesh, and the end gives only what is new. */
GST_START_TEST (test_times_and_gaps)
{
  GstHarness *harness = scan_new (&tiny, "voxel-size=0.1 interval=2");
  const guint n_frames = 4 + __i__;
  guint n_gaps = 0;

  for (guint i = 0; i < n_frames; i++)
    show (harness, &wall, &tiny, facing_z (-1));
  gst_harness_push_event (harness, gst_event_new_eos ());
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 2 + __i__);
  for (guint frame = 1; frame <= n_frames; frame += 2) {
    g_autoptr (GstBuffer) mesh = gst_harness_pull (harness);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (mesh), MIN (frame, n_frames - 1) * GST_SECOND / 25);
  }
  while (gst_harness_events_in_queue (harness) > 0) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    n_gaps += GST_EVENT_TYPE (event) == GST_EVENT_GAP;
  }
  fail_unless_equals_int (n_gaps, n_frames - 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_new_voxel_size_sends_the_old_surface)
{
  GstHarness *harness = scan_new (&small, "voxel-size=0.03");

  show_often (harness, &ball_and_wall, &small, 3);
  g_object_set (clv_harness_get (harness, "cldepthfuse"), "voxel-size", 0.06, NULL);
  show_often (harness, &wall, &small, 1);

  g_auto (Mesh) fine = mesh_pull (harness);
  g_auto (Mesh) coarse = mesh_at_end (harness);
  fail_unless (count_on_ball (&fine) > 100 && count_on_ball (&coarse) == 0);
  fail_unless (coarse.n_vertices > 300 && coarse.n_vertices < fine.n_vertices / 3);
}
GST_END_TEST;

/* The second frame is so near that it sees only the ball. */
GST_START_TEST (test_map_outlasts_new_caps)
{
  GstHarness *harness = scan_new (&small, "voxel-size=0.03 min-frames=1");

  show_often (harness, &wall, &small, 1);
  g_object_set (
      clv_harness_get (harness, "cldepthfuse"), "fx", 18.0, "fy", 18.0, "cx", 8.5, "cy", 6.5, NULL);
  gst_harness_set_src_caps_str (
      harness, "video/x-raw, format=GRAY16_LE, width=18, height=14, framerate=25/1");
  show (harness, &ball_and_wall, &tiny, facing_z (-0.3));

  g_auto (Mesh) mesh = mesh_at_end (harness);
  fail_unless (count_on_ball (&mesh) > 4 && mesh.n_vertices - count_on_ball (&mesh) > 1700);
}
GST_END_TEST;

GST_START_TEST (test_full_map_loses_nothing)
{
  GstHarness *whole = scan_new (&tiny, "voxel-size=0.05");
  GstHarness *harness = scan_new (&tiny, "voxel-size=0.05 max-blocks=20");

  fail_unless_equals_int (show (whole, &wall, &tiny, facing_z (0)), GST_FLOW_OK);
  fail_unless_equals_int (show (harness, &wall, &tiny, facing_z (0)), GST_FLOW_OK);
  fail_unless_equals_int (show (harness, &wall, &tiny, facing_z (-3)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "max-blocks=20");

  g_auto (Mesh) saved = mesh_pull (harness);
  fail_unless (saved.n_vertices > 30);
  g_object_set (clv_harness_get (whole, "cldepthfuse"), "interval", 2, NULL);
  g_object_set (clv_harness_get (harness, "cldepthfuse"), "interval", 1, "max-blocks", 999, NULL);

  GstHarness *first_only = scan_new (&tiny, "voxel-size=0.05");
  show (first_only, &wall, &tiny, facing_z (0));
  g_auto (Mesh) expected = mesh_at_end (first_only);
  fail_unless (g_bytes_equal (saved.bytes, expected.bytes));

  /* With more room the map goes on, as if the refused frame had never come. */
  fail_unless_equals_int (show (whole, &wall, &tiny, facing_z (-0.5)), GST_FLOW_OK);
  fail_unless_equals_int (show (harness, &wall, &tiny, facing_z (-0.5)), GST_FLOW_OK);
  g_auto (Mesh) undisturbed = mesh_pull (whole);
  g_auto (Mesh) resumed = mesh_pull (harness);
  fail_unless (g_bytes_equal (resumed.bytes, undisturbed.bytes));
  gst_harness_teardown (whole);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The second surface has more vertices than a cloud's first caps. */
GST_START_TEST (test_cloud_is_the_vertices)
{
  const Camera camera = __i__ ? (Camera){ 160, 120 } : small;
  const gchar *size = __i__ ? "voxel-size=0.0017" : "voxel-size=0.03";
  g_autofree gchar *to_cloud = g_strconcat (size, AS_CLOUD, NULL);
  GstHarness *of_mesh = scan_new (&camera, size), *harness = scan_new (&camera, to_cloud);
  gint width = 0, height = 0;

  show_often (of_mesh, &ball_and_wall, &camera, 1);
  show_often (harness, &ball_and_wall, &camera, 1);
  gst_harness_push_event (harness, gst_event_new_eos ());

  g_auto (Mesh) mesh = mesh_at_end (of_mesh);
  g_autoptr (GstBuffer) cloud = gst_harness_try_pull (harness);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT, &width, "height",
      G_TYPE_INT, &height, NULL);
  fail_unless (mesh.n_vertices > (__i__ ? 1 << 19 : 1000), "%u vertices", mesh.n_vertices);
  fail_unless (mesh.n_vertices <= (guint) (width * height));
  gst_check_buffer_data (cloud, mesh.vertices, (gsize) mesh.n_vertices * 24);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The transform mirrors z, doubles all lengths, and moves the wall to z = 999. */
GST_START_TEST (test_transform_need_not_be_rigid)
{
  GstHarness *harness =
      scan_new (&small, "voxel-size=0.06 transform=<2,0,0,0,0,2,0,0,0,0,-2,1002>");

  gst_harness_push (harness, render (&wall, &small, facing_z (-1), 0));

  g_auto (Mesh) mesh = mesh_at_end (harness);
  fail_unless (mesh.n_vertices > 1700);
  for (guint i = 0; i < mesh.n_vertices; i++)
    g_assert_true (fabsf (vertex_of (&mesh, i)[2] - 999) < 1e-3 && normal_of (&mesh, i)[2] > 0.999);
  check_triangles (&mesh);
}
GST_END_TEST;

GST_START_TEST (test_frames_without_depths_give_an_empty_mesh)
{
  const Scene nothing = { 0 };
  GstHarness *harness = scan_new (&tiny, "");

  show_often (harness, &nothing, &tiny, 2);

  g_auto (Mesh) mesh = mesh_at_end (harness);
  fail_unless (mesh.n_vertices == 0 && mesh.n_triangles == 0);
}
GST_END_TEST;

GST_START_TEST (test_one_scene_needs_no_more_buffers)
{
  GstHarness *harness = scan_new (&tiny, "voxel-size=0.1 interval=500");
  GstElement *element = clv_harness_get (harness, "cldepthfuse");
  g_autoptr (GBytes) earlier = NULL;
  guint64 allocations = 0;

  for (guint round = 0; round < (clv_test_is_thorough () ? 20 : 2); round++) {
    show_often (harness, &ball_and_wall, &tiny, 500);

    g_auto (Mesh) mesh = mesh_pull (harness);
    earlier = earlier ? earlier : g_bytes_ref (mesh.bytes);
    allocations = allocations ? allocations : clv_stat (element, "allocations");
    fail_unless (mesh.n_vertices > 100 && g_bytes_equal (earlier, mesh.bytes));
    fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_mistakes_are_named)
{
  static const gchar *const cases[][2] = {
    { "transform=<1,0,0,0,0,1,0,0,0,0,0,1>", "can be inverted" },
    { "transform=<1,0,0,5400000,0,1,0,0,0,0,1,0>", "near the origin" },
    { "max-blocks=1", "Raise max-blocks" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = scan_new (&tiny, cases[i][0]);

    fail_unless_equals_int (
        gst_harness_push (harness, render (&wall, &tiny, facing_z (-1), 0)), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, cases[i][1]);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static Suite *
depthfuse_suite (void)
{
  Suite *suite = suite_create ("depthfuse");
  TCase *test_case = clv_test_case_new (suite, "depthfuse");

  clv_test_add_large_loop (test_case, test_ball_is_closed_and_within_a_quarter_voxel, 0, 3);
  clv_test_add_large (test_case, test_room_has_its_walls_and_colors);
  clv_test_add_large (test_case, test_what_is_seen_through_or_seldom_is_gone);
  tcase_add_test (test_case, test_same_frames_give_the_same_bytes);
  clv_test_add_large_loop (test_case, test_times_and_gaps, 0, 2);
  clv_test_add_large (test_case, test_new_voxel_size_sends_the_old_surface);
  clv_test_add_large (test_case, test_map_outlasts_new_caps);
  clv_test_add_large (test_case, test_full_map_loses_nothing);
  clv_test_add_large_loop (test_case, test_cloud_is_the_vertices, 0, 1 + clv_test_is_thorough ());
  clv_test_add_large (test_case, test_transform_need_not_be_rigid);
  tcase_add_test (test_case, test_frames_without_depths_give_an_empty_mesh);
  clv_test_add_large (test_case, test_one_scene_needs_no_more_buffers);
  clv_test_add_large (test_case, test_mistakes_are_named);
  return suite;
}

GST_CHECK_MAIN (depthfuse)

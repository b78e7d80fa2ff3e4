/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib/gstdio.h>
#include <math.h>

#include "clvision/filter/companion.h"
#include "clvision/filter/transform.h"
#include "reference.h"

#define N_POINTS (clv_test_is_simulated () ? 300U : 9001U)
#define FRAME_TIME (GST_SECOND / 25)

/* The first two formats cover the absence and the presence of every field. */
static const gchar *const FORMATS[] = { "XYZ", "XYZRGBN", "XYZRGB", "XYZN" };

#define TILT "<0.8,0,0.6,0.5, 0.36,0.8,-0.48,0, -0.48,0.6,0.64,-0.25>"
static const gdouble TILT_ROTATION[3][3] = { { 0.8, 0, 0.6 }, { 0.36, 0.8, -0.48 },
  { -0.48, 0.6, 0.64 } };
static const gdouble TILT_SHIFT[3] = { 0.5, 0, -0.25 };
/* This transform rounds nothing, so each point has one right cell. */
#define TURN "<0,0,1,0, -1,0,0,0, 0,-1,0,0>"
static const gdouble TURN_ROTATION[3][3] = { { 0, 0, 1 }, { -1, 0, 0 }, { 0, -1, 0 } };
static const gdouble NO_SHIFT[3];
#define BOX "<-0.5,-2,-0.75, 0.875,0.5,2>"
static const gdouble BOX_NUMBERS[6] = { -0.5, -2, -0.75, 0.875, 0.5, 2 };

static void
set_cloud_caps (GstHarness *harness, const gchar *format, const gchar *layout, guint count)
{
  g_autofree gchar *caps = cloud_caps (format, layout, count);

  gst_harness_set_src_caps_str (harness, caps);
}

static GstHarness *
filter_harness (const gchar *properties, const gchar *format, const gchar *layout)
{
  g_autofree gchar *description = g_strconcat ("clcloudfilter ", properties, NULL);
  GstHarness *harness = clv_harness_new (description, NULL);

  set_cloud_caps (harness, format, layout, N_POINTS);
  return harness;
}

static void
set (GstHarness *harness, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (clv_harness_get (harness, "clcloudfilter")), property, value);
}

static void
expect_result (GstHarness *harness, const gchar *format, const Cloud *in, const Cloud *expected)
{
  expect_cloud (clv_harness_process (harness, pack_cloud (in, format)), format, expected);
}

static void
expect_voxels (GstBuffer *buffer, const gchar *format, const Cloud *cloud, gdouble size)
{
  g_autoptr (Cloud) cells = reference_voxels (cloud, size, 1);

  expect_cloud (buffer, format, cells);
}

static gint
capacity_of (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  gint width = 0, height = 0;

  expect_caps (harness, "application/x-pointcloud,layout=compact");
  gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT, &width, "height",
      G_TYPE_INT, &height, NULL);
  return width * height;
}

GST_START_TEST (test_transform_and_box_keep_the_layout)
{
  const gchar *format = FORMATS[__i__];
  GstHarness *harness =
      filter_harness ("transform=\"" TILT "\" box=\"" BOX "\"", format, "organized");
  g_autoptr (Cloud) in = random_cloud (N_POINTS, 1);
  g_autoptr (Cloud) expected = g_array_copy (in);
  g_autoptr (Cloud) empty = cloud_new (NULL, 0);

  reference_move (expected, TILT_ROTATION, TILT_SHIFT);
  reference_crop (expected, BOX_NUMBERS);
  expect_result (harness, format, in, expected);
  expect_caps (harness, "application/x-pointcloud,layout=organized");

  set_cloud_caps (harness, format, "compact", N_POINTS + 50);
  reference_compact (in);
  reference_compact (expected);
  expect_result (harness, format, in, expected);
  expect_result (harness, format, empty, empty);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The plane x + y = 0, stretched along x and mirrored in it, becomes 4 y - 3 x = 0. */
GST_START_TEST (test_normals_stay_upright)
{
  GstHarness *harness = filter_harness (
      "transform=<-4,0,0,0,0,3,0,0,0,0,1,0> box=<-4,-3,0,-4,-3,0>", "XYZN", "organized");
  g_autoptr (Cloud) in =
      cloud_new (&(Vertex){ { 1, -1, 0 }, .normal = { M_SQRT1_2, M_SQRT1_2 } }, 1);
  g_autoptr (Cloud) out = cloud_new (&(Vertex){ { -4, -3, 0 }, .normal = { -0.6, 0.8 } }, 1);

  set_cloud_caps (harness, "XYZN", "organized", 1);
  expect_result (harness, "XYZN", in, out);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static GstBuffer *
with_shift_along_x (GstBuffer *buffer, gint metres)
{
  g_autofree gchar *numbers = g_strdup_printf ("<1,0,0,%d, 0,1,0,0, 0,0,1,0>", metres);
  GstCustomMeta *meta = gst_buffer_add_custom_meta (buffer, GST_CLV_TRANSFORM_META);
  GValue array = G_VALUE_INIT;

  fail_unless (gst_value_deserialize (g_value_init (&array, GST_TYPE_ARRAY), numbers));
  gst_structure_take_value (gst_custom_meta_get_structure (meta), "transform", &array);
  return buffer;
}

GST_START_TEST (test_meta_is_applied_once)
{
  GstHarness *maker = clv_harness_new (
      "cldepthtocloud fx=1 fy=1 cx=0 cy=0 ! clcloudfilter", DEPTH_CAPS ("GRAY16_LE", 1, 1));
  GstHarness *harness = clv_harness_new (
      "clcloudfilter transform=<1,0,0,0,0,1,0,7,0,0,1,0>", CLOUD_CAPS ("XYZ", "organized", 1, 1));
  g_autoptr (Cloud) point = cloud_new (&(Vertex){ { 5, 7, 2 } }, 1);
  GstBuffer *made = clv_harness_process (maker, with_shift_along_x (flat_depth (1, 1, 2000), 5));

  fail_unless (gst_buffer_get_custom_meta (made, GST_CLV_TRANSFORM_META));
  expect_cloud (clv_harness_process (harness, gst_buffer_ref (made)), "XYZ", point);

  /* A meta that is added later counts, and wins over the property. */
  GstBuffer *moved =
      clv_harness_process (harness, with_shift_along_x (gst_buffer_make_writable (made), 30));
  *VERTEX (point, 0) = (Vertex){ { 35, 7, 2 } };
  expect_cloud (clv_harness_process (harness, moved), "XYZ", point);
  gst_harness_teardown (maker);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_companion)
{
  GstHarness *harness = filter_harness (
      "use-companion=true transform=\"" TURN "\" box=\"" BOX "\"", "XYZRGBN", "organized");

  /* The companion outgrows the cloud, and at last has only positions. */
  for (guint round = 0; round < 3; round++) {
    const gchar *format = round < 2 ? "XYZRGBN" : "XYZ";
    g_autoptr (Cloud) first = random_cloud (N_POINTS, 1);
    g_autoptr (Cloud) second = random_cloud (round * N_POINTS * 3 / 4 + 10, 2);
    g_autofree gchar *text = cloud_caps (format, "organized", second->len);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);
    g_autoptr (GstBuffer) companion = pack_cloud (second, format);
    GstBuffer *buffer = pack_cloud (first, "XYZRGBN");

    set (harness, "voxel-size", round == 1 ? "0.125" : "0");
    gst_clv_companion_attach (buffer, companion, caps);
    buffer = clv_harness_process (harness, buffer);
    fail_unless (capacity_of (harness) >= (gint) (first->len + second->len));
    fail_if (gst_clv_companion_peek (buffer));
    g_autoptr (GstMessage) warning = clv_harness_pop_message (harness, GST_MESSAGE_WARNING);
    fail_unless ((warning != NULL) == (round == 2));

    reference_move (first, TURN_ROTATION, NO_SHIFT);
    for (guint i = 0; i < second->len && round == 2; i++) {
      const gdouble *p = VERTEX (second, i)->position;
      *VERTEX (second, i) = (Vertex){ { p[0], p[1], p[2] } };
    }
    g_array_append_vals (first, second->data, second->len);
    reference_crop (first, BOX_NUMBERS);
    reference_compact (first);
    if (round == 1)
      expect_voxels (buffer, "XYZRGBN", first, 0.125);
    else
      expect_cloud (buffer, "XYZRGBN", first);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_voxels)
{
  static const struct {
    gdouble size;
    guint min_points;
  } cases[] = { { 0.3, 1 }, { 0.07, 3 }, { 1e-6, 1 }, { 1000, 1 }, { 0.01, 100000 } };
  const gchar *format = FORMATS[__i__];
  GstHarness *harness = filter_harness ("voxel-size=1", format, "organized");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Cloud) in = random_cloud (N_POINTS, i);
    g_autoptr (Cloud) cells = reference_voxels (in, cases[i].size, cases[i].min_points);

    gst_harness_set (harness, "clcloudfilter", "voxel-size", cases[i].size, "min-points",
        cases[i].min_points, NULL);
    expect_result (harness, format, in, cells);
    fail_unless_equals_int (capacity_of (harness), N_POINTS);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Points on the boundaries of cells and one float to each side, at the origin and 1 km out. */
GST_START_TEST (test_boundaries)
{
  static const gdouble starts[] = { -0.25, 1000, -1000 };
  GstHarness *harness = filter_harness ("voxel-size=0.01", "XYZ", "compact");

  for (guint k = 0; k < G_N_ELEMENTS (starts); k++) {
    g_autoptr (Cloud) in = cloud_new (NULL, 0);

    for (gint i = 0; i < 50; i++) {
      const gfloat x = (gfloat) (starts[k] + i / 100.0), step = MAX (fabsf (x), 1e-9F) * 0x1p-23F;
      const Vertex near[] = { { { x - step, starts[k], -0.0 } }, { { x, starts[k], 0 } },
        { { x + step, starts[k], 0 } } };

      g_array_append_vals (in, near, G_N_ELEMENTS (near));
    }
    g_autoptr (Cloud) cells = reference_voxels (in, 0.01, 1);
    fail_unless_equals_int (cells->len, 51);
    expect_result (harness, "XYZ", in, cells);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Sends frame @number, and adds its points to @all. */
static GstFlowReturn
push_frame (GstHarness *harness, const gchar *format, guint number, Cloud *all)
{
  g_autoptr (Cloud) cloud = random_cloud (N_POINTS, number);
  GstBuffer *buffer = pack_cloud (cloud, format);

  GST_BUFFER_PTS (buffer) = number * FRAME_TIME;
  if (all)
    g_array_append_vals (all, cloud->data, cloud->len);
  return gst_harness_push (harness, buffer);
}

static guint
count_gaps (GstHarness *harness)
{
  guint count = 0;

  for (GstEvent *event; (event = gst_harness_try_pull_event (harness)); gst_event_unref (event))
    count += GST_EVENT_TYPE (event) == GST_EVENT_GAP;
  return count;
}

static GstBuffer *
pull_only_buffer (GstHarness *harness)
{
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 1);
  return gst_harness_pull (harness);
}

/* The map outgrows its first blocks several times. */
GST_START_TEST (test_map)
{
  const gchar *format = FORMATS[__i__];
  GstHarness *harness = filter_harness (
      "voxel-size=0.02 accumulate=true interval=3 max-points=99999", format, "organized");
  g_autoptr (Cloud) all = cloud_new (NULL, 0);

  for (guint number = 0; number < 8; number++) {
    fail_unless_equals_int (push_frame (harness, format, number % 7, all), GST_FLOW_OK);
    if (number % 3 == 2)
      expect_voxels (pull_only_buffer (harness), format, all, 0.02);
  }
  fail_unless_equals_int (count_gaps (harness), 6);
  fail_unless (capacity_of (harness) >= 99999);

  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_voxels (pull_only_buffer (harness), format, all, 0.02);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The bytes are the same whether the points come in one frame or in three. */
GST_START_TEST (test_same_points_give_the_same_bytes)
{
  GstHarness *map = filter_harness ("voxel-size=0.2 accumulate=true", "XYZRGBN", "organized");
  GstHarness *grid = clv_harness_new ("clcloudfilter voxel-size=0.2", NULL);
  g_autoptr (Cloud) all = cloud_new (NULL, 0);
  GstMapInfo bytes;

  for (guint number = 0; number < 3; number++)
    push_frame (map, "XYZRGBN", number, all);
  gst_harness_push_event (map, gst_event_new_eos ());
  g_autoptr (GstBuffer) expected = pull_only_buffer (map);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (expected), 2 * FRAME_TIME);
  fail_unless (capacity_of (map) >= 4000000);

  g_autofree gchar *caps = g_strdup_printf (
      "application/x-pointcloud,format=XYZRGBN,layout=organized,width=%u,height=3,framerate=0/1",
      N_POINTS);
  gst_harness_set_src_caps_str (grid, caps);
  fail_unless (gst_buffer_map (expected, &bytes, GST_MAP_READ));
  for (guint round = 0; round < (clv_test_is_simulated () ? 1 : 20); round++) {
    g_autoptr (GstBuffer) found = clv_harness_process (grid, pack_cloud (all, "XYZRGBN"));

    fail_unless_equals_int (gst_buffer_get_size (found), bytes.size);
    fail_unless_equals_int (gst_buffer_memcmp (found, 0, bytes.data, bytes.size), 0);
  }
  gst_buffer_unmap (expected, &bytes);
  gst_harness_teardown (map);
  gst_harness_teardown (grid);
}
GST_END_TEST;

GST_START_TEST (test_reset_and_flush_empty_the_map)
{
  GstHarness *harness = filter_harness ("voxel-size=0.3 accumulate=true", "XYZ", "organized");
  g_autoptr (Cloud) later = cloud_new (NULL, 0);
  GstSegment segment;

  push_frame (harness, "XYZ", 0, NULL);
  if (__i__) {
    g_signal_emit_by_name (clv_harness_get (harness, "clcloudfilter"), "reset");
  } else {
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_harness_push_event (harness, gst_event_new_flush_start ());
    gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
    gst_harness_push_event (harness, gst_event_new_segment (&segment));
  }
  push_frame (harness, "XYZ", 1, later);
  push_frame (harness, "XYZ", 2, later);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_voxels (pull_only_buffer (harness), "XYZ", later, 0.3);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_no_change_loses_the_map)
{
  GstHarness *harness = filter_harness ("voxel-size=0.3 accumulate=true", "XYZ", "organized");
  g_autoptr (Cloud) first = cloud_new (NULL, 0);
  g_autoptr (Cloud) second = cloud_new (NULL, 0);
  g_autoptr (Cloud) third = cloud_new (NULL, 0);

  /* The map outlasts another size of frames, and another capacity. */
  push_frame (harness, "XYZ", 0, first);
  set_cloud_caps (harness, "XYZ", "compact", N_POINTS + 1);
  set (harness, "max-points", "5000");
  push_frame (harness, "XYZ", 1, first);

  set (harness, "voxel-size", "0.4");
  push_frame (harness, "XYZ", 2, second);
  expect_voxels (pull_only_buffer (harness), "XYZ", first, 0.3);

  set_cloud_caps (harness, "XYZRGBN", "organized", N_POINTS);
  push_frame (harness, "XYZRGBN", 3, third);
  expect_voxels (pull_only_buffer (harness), "XYZ", second, 0.4);

  set (harness, "accumulate", "false");
  push_frame (harness, "XYZRGBN", 4, NULL);
  fail_unless (gst_harness_buffers_in_queue (harness) == 2);
  expect_voxels (gst_harness_pull (harness), "XYZRGBN", third, 0.4);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_full_map_loses_nothing)
{
  GstHarness *harness = filter_harness ("voxel-size=0.05 accumulate=true", "XYZ", "organized");
  g_autoptr (Cloud) all = random_cloud (N_POINTS, 0);
  g_autoptr (Cloud) cells = reference_voxels (all, 0.05, 1);

  gst_harness_set (harness, "clcloudfilter", "max-points", cells->len, NULL);
  fail_unless_equals_int (push_frame (harness, "XYZ", 0, NULL), GST_FLOW_OK);
  fail_unless_equals_int (push_frame (harness, "XYZ", 0, all), GST_FLOW_OK);
  fail_unless_equals_int (push_frame (harness, "XYZ", 1, NULL), GST_FLOW_ERROR);
  expect_cloud (pull_only_buffer (harness), "XYZ", cells);
  clv_harness_expect_error (harness, "The map is full");

  /* The frame that was refused has left no trace. */
  set (harness, "max-points", "99999");
  fail_unless_equals_int (push_frame (harness, "XYZ", 2, all), GST_FLOW_OK);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_voxels (pull_only_buffer (harness), "XYZ", all, 0.05);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The application pulls nothing until it has the error. */
GST_START_TEST (test_first_frame_that_overfills_the_map)
{
  g_autofree gchar *caps = cloud_caps ("XYZ", "organized", 2);
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source caps=\"%s\" ! clcloudfilter "
      "voxel-size=1 accumulate=true max-points=1 ! %s appsink name=sink async=false",
      caps, __i__ ? "queue !" : "");
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  static const gfloat points[] = { 0, 0, 0, 5, 5, 5 };
  g_autoptr (GstBuffer) frame = gst_buffer_new_memdup (points, sizeof points);
  g_autoptr (GstSample) map = NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (source, "push-buffer", frame, &flow);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, "The map is full"), "%s", error->message);
  g_signal_emit_by_name (sink, "try-pull-sample", (GstClockTime) 0, &map);
  fail_unless (map && gst_buffer_get_size (gst_sample_get_buffer (map)) == 0);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static GstPadProbeReturn
drop_eos (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_EOS ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* The EOS that follows the error may come too late to make filesink write. */
GST_START_TEST (test_full_map_is_in_its_file_at_the_error)
{
  static const gfloat points[][3] = { { 0.5f, 0.25f, 0.75f }, { 5, 5, 5 } };
  g_autofree gchar *caps = cloud_caps ("XYZ", "organized", 1);
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source caps=\"%s\" ! clcloudfilter voxel-size=1 accumulate=true max-points=1 ! "
      "queue ! filesink name=sink",
      caps);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autofree gchar *path = NULL;
  g_autofree gchar *written = NULL;
  GstFlowReturn flow;
  gsize size;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_object_set (sink, "location", path, NULL);
  gst_pad_add_probe (
      sink->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_eos, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < G_N_ELEMENTS (points); i++) {
    g_autoptr (GstBuffer) frame = gst_buffer_new_memdup (points[i], sizeof points[i]);

    g_signal_emit_by_name (source, "push-buffer", frame, &flow);
  }
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR));
  fail_unless (g_file_get_contents (path, &written, &size, NULL));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_unlink (path);

  fail_unless_equals_uint64 (size, sizeof points[0]);
  for (guint axis = 0; axis < 3; axis++)
    fail_unless (fabsf (((gfloat *) written)[axis] - points[0][axis]) < 1e-6f);
}
GST_END_TEST;

GST_START_TEST (test_map_that_nobody_takes_is_an_error)
{
  GstHarness *harness = filter_harness ("voxel-size=0.3 accumulate=true", "XYZ", "organized");

  push_frame (harness, "XYZ", 0, NULL);
  gst_pad_unlink (GST_PAD_PEER (harness->sinkpad), harness->sinkpad);
  gst_harness_push_event (harness, gst_event_new_eos ());
  clv_harness_expect_error (harness, "stream error");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_memory_follows_the_cells)
{
  GstHarness *harness = filter_harness ("voxel-size=0.1 accumulate=true", "XYZ", "compact");
  GstElement *element = clv_harness_get (harness, "clcloudfilter");
  g_autoptr (Cloud) scene = random_cloud (200, 0);
  g_autoptr (GstBuffer) frame = pack_cloud (scene, "XYZ");
  const guint n_frames = clv_test_is_thorough () ? 10000 : 300;
  guint64 allocations = 0;

  for (guint number = 0; number < n_frames; number++) {
    gst_harness_push (harness, gst_buffer_ref (frame));
    if (number == 9)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  fail_unless_equals_uint64 (clv_stat (element, "downloads"), 0);
  /* Even frames without a time give a gap. */
  fail_unless_equals_int (count_gaps (harness), n_frames);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_voxels (pull_only_buffer (harness), "XYZ", scene, 0.1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_refusals)
{
  static const gchar *const cases[][2] = {
    { "box=<1,2,3>", "box has 3 numbers" },
    { "box=<0,1,0,1,0,1>", "from 1 down to 0 along y" },
    { "transform=<1,0,0>", "transform has 3 numbers" },
    { "accumulate=true", "Set voxel-size" },
    { "min-neighbors=10", "Set radius" },
    { "voxel-size=1e-12", "Set box" },
  };
  g_autoptr (Cloud) cloud = random_cloud (N_POINTS, 0);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = filter_harness (cases[i][0], "XYZ", "organized");

    expect_refusal (harness, pack_cloud (cloud, "XYZ"), cases[i][1]);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static void
reference_drop_outliers (Cloud *cloud, gdouble radius, guint min_neighbors)
{
  g_autoptr (Cloud) given = g_array_copy (cloud);

  for (guint i = 0; i < given->len; i++) {
    guint n_near = 0;

    for (guint j = 0; j < given->len && n_near < min_neighbors; j++) {
      const gdouble *a = VERTEX (given, i)->position, *b = VERTEX (given, j)->position;
      const gdouble x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];

      n_near += i != j && x * x + y * y + z * z <= radius * radius;
    }
    if (n_near < min_neighbors)
      *VERTEX (cloud, i) = (Vertex){ { NAN, NAN, NAN } };
  }
}

/* Points outside the box are nobody's neighbours, and outliers reach no voxel. */
GST_START_TEST (test_outliers)
{
  const gchar *format = FORMATS[__i__ % 2];
  const gboolean compact = __i__ == 1;
  g_autoptr (Cloud) cloud = random_cloud (N_POINTS / 3, 7);
  GstHarness *harness = filter_harness ("radius=0.07 box=\"" BOX "\"", format, "organized");

  set_cloud_caps (harness, format, compact ? "compact" : "organized", cloud->len);
  set (harness, "voxel-size", __i__ == 2 ? "0.25" : "0");
  if (compact)
    reference_compact (cloud);
  for (guint neighbors = 1; neighbors <= 5; neighbors += 4) {
    g_autoptr (Cloud) expected = g_array_copy (cloud);

    g_object_set (clv_harness_get (harness, "clcloudfilter"), "min-neighbors", neighbors, NULL);
    reference_crop (expected, BOX_NUMBERS);
    reference_drop_outliers (expected, 0.07, neighbors);
    if (__i__ > 0)
      reference_compact (expected);

    g_autoptr (Cloud) cells = __i__ == 2 ? reference_voxels (expected, 0.25, 1) : NULL;
    expect_result (harness, format, cloud, cells ? cells : expected);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Pairs that are exactly the radius apart, or at one place, near the origin and very far from it.
 * Each is followed by a point that is one float too far. */
GST_START_TEST (test_outliers_on_the_boundary)
{
  static const gfloat starts[] = { -0.125F, 3, -1000.25F, 4194303.5F, -16777216, 3e38F };
  g_autoptr (Cloud) cloud = cloud_new (NULL, 0);
  GstHarness *harness = filter_harness ("radius=0.25", "XYZ", "compact");

  for (guint i = 0; i < 3 * G_N_ELEMENTS (starts); i++) {
    const gfloat start = starts[i / 3];
    const gfloat places[] = { start, start + 0.25F, nextafterf (start - 0.25F, -INFINITY) };

    for (guint k = 0; k < 3; k++) {
      Vertex vertex = { { 9, 9, 9 } };

      vertex.position[i % 3] = places[k];
      g_array_append_val (cloud, vertex);
    }
  }

  g_autoptr (Cloud) expected = g_array_copy (cloud);
  reference_drop_outliers (expected, 0.25, 1);
  reference_compact (expected);
  assert_equals_int (expected->len, cloud->len / 3 * 2);
  expect_result (harness, "XYZ", cloud, expected);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
cloudfilter_suite (void)
{
  Suite *suite = suite_create ("cloudfilter");
  TCase *test_case = clv_test_case_new (suite, "filter");
  const gint n_formats = clv_test_is_thorough () && !clv_test_is_simulated () ? 4 : 2;

  tcase_add_loop_test (test_case, test_transform_and_box_keep_the_layout, 0, n_formats);
  tcase_add_test (test_case, test_normals_stay_upright);
  tcase_add_test (test_case, test_meta_is_applied_once);
  tcase_add_test (test_case, test_companion);
  tcase_add_loop_test (test_case, test_outliers, 0, 3);
  tcase_add_test (test_case, test_outliers_on_the_boundary);
  tcase_add_loop_test (test_case, test_voxels, 0, n_formats);
  tcase_add_test (test_case, test_boundaries);
  tcase_add_loop_test (test_case, test_map, 0, n_formats);
  tcase_add_test (test_case, test_same_points_give_the_same_bytes);
  tcase_add_loop_test (test_case, test_reset_and_flush_empty_the_map, 0, 2);
  clv_test_add_large (test_case, test_no_change_loses_the_map);
  tcase_add_test (test_case, test_full_map_loses_nothing);
  tcase_add_loop_test (test_case, test_first_frame_that_overfills_the_map, 0, 2);
  tcase_add_test (test_case, test_full_map_is_in_its_file_at_the_error);
  tcase_add_test (test_case, test_map_that_nobody_takes_is_an_error);
  clv_test_add_large (test_case, test_memory_follows_the_cells);
  tcase_add_test (test_case, test_refusals);
  return suite;
}

GST_CHECK_MAIN (cloudfilter);

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldepthtocloud over time: metas, changes while playing, restarts and faults. */

#include "clouds.h"
#include "samples.h"

#define CAMERA "cldepthtocloud fx=500 fy=500 cx=1 cy=1 "
#define CAPS DEPTH_CAPS ("GRAY16_LE", 4, 2)

/* Pixel (3, 1) of a 4x2 frame of 2000. */
static void
expect_last_point (GstHarness *harness, GstBuffer *frame, gdouble x, gdouble y, gdouble z)
{
  g_autoptr (GArray) cloud = cloud_of (harness, frame ? frame : flat_depth (4, 2, 2000));

  expect_point (cloud, cloud->len - 1, x, y, z);
}

static GstBuffer *
frame_with_meta (const gchar *value)
{
  g_autofree gchar *text = g_strconcat ("meta,transform=", value, NULL);
  g_autoptr (GstStructure) fields = gst_structure_from_string (text, NULL);
  GstBuffer *frame = flat_depth (4, 2, 2000);
  GstCustomMeta *meta = gst_buffer_add_custom_meta (frame, "GstClvTransformMeta");

  gst_structure_set_value (gst_custom_meta_get_structure (meta), "transform",
      gst_structure_get_value (fields, "transform"));
  return frame;
}

static void
set (GstHarness *harness, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (clv_harness_get (harness, "cldepthtocloud")), property, value);
}

GST_START_TEST (test_meta_wins_for_its_frame)
{
  /* Loading the plugin is enough to add the meta. */
  gst_object_unref (gst_plugin_load_by_name ("clvision"));
  GstBuffer *first = frame_with_meta ("<0.,-1.,0.,1.,1.,0.,0.,2.,0.,0.,1.,3.>");
  GstHarness *harness = clv_harness_new (CAMERA "transform=<1,0,0,9,0,1,0,0,0,0,1,0>", CAPS);

  expect_last_point (harness, first, 1, 2.008, 5);
  expect_last_point (harness, NULL, 9.008, 0, 2);
  expect_last_point (harness, frame_with_meta ("<1,0,0,0,0,1,0,4,0,0,1,0,0,0,0,1>"), 0.008, 4, 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_unusable_meta)
{
  static const gchar *const values[] = { "<1,2,3>", "word", "<a,0,0,0,0,1,0,0,0,0,1,0>",
    "<1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1,0,0>" };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    GstHarness *harness = clv_harness_new (CAMERA, CAPS);

    expect_refusal (harness, frame_with_meta (values[i]), "GstClvTransformMeta");
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_animation_creates_nothing)
{
  GstHarness *harness = clv_harness_new (__i__ == 0 ? CAMERA
                                                    : CAMERA
          "distortion=<1e-9,0,0,0> ! capsfilter caps=application/x-pointcloud,layout=compact",
      CAPS);
  GstElement *element = clv_harness_get (harness, "cldepthtocloud");
  guint64 created = 0;

  for (gint frame = 0; frame < (clv_test_is_simulated () ? 14 : 100); frame++) {
    g_autofree gchar *moved = g_strdup_printf ("<1,0,0,%d,0,1,0,0,0,0,1,0>", frame);
    const gdouble late = MAX (frame - 10, 0);
    const gdouble z = 2 + 0.01 * late;

    g_object_set (element, "fx", 500 + late, "cy", 1 - late, "depth-offset", 0.01 * late,
        "edge-threshold", 0.1 * late, "min-depth", 0.001 * late, "max-depth", 5 * late, NULL);
    if (frame % 2)
      set (harness, "transform", moved);
    expect_last_point (harness, frame % 2 ? NULL : frame_with_meta (moved),
        frame + 2 * z / (500 + late), z * late / 500, z);
    if (frame == 9)
      created = clv_stat (element, "allocations") + clv_stat (element, "builds");
  }
  fail_unless_equals_uint64 (
      clv_stat (element, "allocations") + clv_stat (element, "builds"), created);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_properties_change_while_playing)
{
  g_autoptr (TempFile) file = temp_file_new ("a: {K: [100, 0, 0, 0, 200, 0, 0, 0, 1]}\n"
                                             "b: {K: [300, 0, 0, 0, 400, 0, 0, 0, 1],\n"
                                             "    P: [600, 0, 0, 0, 0, 800, 0, 0, 0, 0, 1, 0]}");
  const struct {
    const gchar *property, *value;
    gdouble x, y, z;
  } steps[] = {
    { "camera", "a", 0.008, 0, 2 },
    { "calibration", file, 0.008, 0, 2 },
    { "fx", "0", 0.04, 0, 2 },
    { "cx", "-1e6", 0.06, 0, 2 },
    { "cy", "0", 0.06, 0.004, 2 },
    { "fy", "0", 0.06, 0.01, 2 },
    { "camera", "b", 0.02, 0.005, 2 },
    { "rectified", "true", 0.01, 0.0025, 2 },
    { "depth-scale", "0.002", 0.02, 0.005, 4 },
    { "decimation", "2", 0.08 / 6, 0, 4 },
    { "decimation", "3", 0.02, 0, 4 },
    { "max-depth", "3", .z = NAN },
    { "max-depth", "0", 0.02, 0, 4 },
    { "rectified", "false", 0.04, 0, 4 },
    { "distortion", "<2500,0,0,0>", 4 * 0.00847707598, 0, 4 },
    { "distortion", "<>", 0.04, 0, 4 },
    { "distortion-model", "equidistant", 4 * tan (0.01), 0, 4 },
    { "decimation", "1", 0.04 * 1.00003542, 0.01 * 1.00003542, 4 },
  };
  GstHarness *harness = clv_harness_new (CAMERA, CAPS);

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    set (harness, steps[i].property, steps[i].value);
    expect_last_point (harness, NULL, steps[i].x, steps[i].y, steps[i].z);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static GstPadProbeReturn
change_decimation (GstPad *pad, GstPadProbeInfo *info, gpointer harness)
{
  set (harness, "decimation", "2");
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_decimation_changes_during_a_caps_query)
{
  GstHarness *harness = clv_harness_new (CAMERA, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (CAPS);

  gst_pad_add_probe (
      harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, change_decimation, harness, NULL);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (harness->srcpad, wanted);
  fail_unless (gst_caps_is_equal (offered, wanted));

  gst_harness_set_src_caps_str (harness, CAPS);
  expect_last_point (harness, NULL, 0.004, -0.004, 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_setting_a_default_takes_effect)
{
  static const gfloat raw[8] = { [7] = 200 };
  g_autofree gchar *caps = depth_caps ("F32", 4, 2);
  g_autoptr (TempFile) file =
      temp_file_new ("K: [2, 0, 1, 0, 2, 1, 0, 0, 1]\nD: [0,0,0,0]\ndistortion_model: equidistant");
  GstHarness *harness = clv_harness_new ("cldepthtocloud", caps);

  set (harness, "calibration", file);
  expect_last_point (harness, depth_buffer ("F32", 4, 2, raw, 0), 200 * tan (1), 0, 200);
  set (harness, "depth-scale", "0.001");
  expect_last_point (harness, depth_buffer ("F32", 4, 2, raw, 0), 0.2 * tan (1), 0, 0.2);
  set (harness, "distortion-model", "plumb-bob");
  expect_last_point (harness, depth_buffer ("F32", 4, 2, raw, 0), 0.2, 0, 0.2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_caps_change)
{
  static const gchar *const formats[] = { "GRAY16_LE", "F32", "GRAY16_BE", "GRAY16_LE" };
  static const gint scales[] = { 1, 4, 2, 3 };
  g_autoptr (TempFile) file =
      temp_file_new ("{K: [5, 0, 1.5, 0, 5, 1, 0, 0, 1], D: [1e-9, 0, 0, 0], resolution: [4, 3]}");
  GstHarness *harness = clv_harness_new ("cldepthtocloud depth-scale=0.001", NULL);

  set (harness, "calibration", file);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const gint width = 4 * scales[i], height = 3 * scales[i];
    g_autofree gchar *caps = depth_caps (formats[i], width, height);
    g_autofree gchar *out = g_strdup_printf ("application/x-pointcloud,format=XYZ,layout=%s,"
                                             "width=%d,height=%d,framerate=30/1",
        i % 2 ? "compact" : "organized", width, height);
    g_autofree gfloat *raw = g_new0 (gfloat, width * height);

    raw[width * height - 1] = 1000;
    gst_harness_set_sink_caps_str (
        harness, i % 2 ? "application/x-pointcloud,layout=compact" : "application/x-pointcloud");
    gst_harness_set_src_caps_str (harness, caps);
    expect_last_point (harness, depth_buffer (formats[i], width, height, raw, 0),
        (width - 1) / (10. * scales[i]), (height - 1) / (10. * scales[i]), 1);
    expect_caps (harness, out);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_compact_count_varies)
{
  GstHarness *harness =
      clv_harness_new (CAMERA "! capsfilter caps=application/x-pointcloud,layout=compact", CAPS);

  for (guint frame = 0; frame < 12; frame++) {
    g_autoptr (GArray) cloud = cloud_of (harness, flat_depth (4, 2, frame % 3 ? 2000 : 0));
    fail_unless_equals_int (cloud->len, frame % 3 ? 8 : 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_flush_and_restart)
{
  g_autoptr (TempFile) file = temp_file_new ("500 0 1\n0 500 1\n0 0 1");
  GstHarness *harness = clv_harness_new ("cldepthtocloud distortion=<1e-9,0,0,0>", CAPS);
  GstSegment segment;

  set (harness, "calibration", file);
  expect_last_point (harness, NULL, 0.008, 0, 2);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
  expect_last_point (harness, NULL, 0.008, 0, 2);

  /* A restart reads the file again. */
  fail_unless (g_file_set_contents (file, "250 0 1\n0 250 1\n0 0 1", -1, NULL));
  gst_element_set_state (harness->element, GST_STATE_READY);
  gst_harness_play (harness);
  fail_unless (gst_harness_push_event (harness, gst_event_new_stream_start ("again")));
  gst_harness_set_src_caps_str (harness, CAPS);
  expect_last_point (harness, NULL, 0.016, 0, 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_unusable_settings)
{
  static const gchar *const cases[][2] = {
    { "cldepthtocloud", "Set fx, fy, cx, cy (in pixels), or set calibration" },
    { "cldepthtocloud fx=500 cy=0", "Set fy, cx " },
    { CAMERA "transform=<1,2,3>", "transform has 3 numbers" },
    { CAMERA "transform=<1,0,0,0,0,1,0,0,0,0,1,0,5,6,7,1>",
        "transform does not end in 0, 0, 0, 1" },
    { CAMERA "transform=<1e300,0,0,0,0,1,0,0,0,0,1,0>", "transform has 1e+300" },
    { CAMERA "distortion=<1,2,3>", "distortion or distortion-model: there are 3" },
    { CAMERA "distortion-model=equidistant distortion=<1,2,3,4,5>", "takes 4" },
    { CAMERA "min-depth=3 max-depth=2", "min-depth=3 is beyond max-depth=2" },
    { CAMERA "calibration=absent.yaml", "calibration=absent.yaml: " },
    { CAMERA "calibration=.", "calibration=.: " },
    { CAMERA "color-calibration=absent.yaml", "color-calibration=absent.yaml: " },
    { CAMERA "color-pose=absent.yaml", "color-pose=absent.yaml: " },
    { CAMERA "color-transform=<1,2>", "color-transform has 2 numbers" },
    { CAMERA "color-transform=<1,0,0,0,0,1,0,0,0,0,1,0>", "Set color-calibration" },
  };
  static const gchar *const files[][2] = {
    { KALIBR_PAIR, "Set camera to one of cam0, cam1" },
    { ROS_YAML, "for 640x480 pictures, but the frames are 4x2" },
    { "K: [0, 0, 0, 0, 0, 0, 0, 0, 0]", "not calibrated" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = clv_harness_new (cases[i][0], CAPS);

    expect_refusal (harness, flat_depth (4, 2, 2000), cases[i][1]);
    gst_harness_teardown (harness);
  }
  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (TempFile) file = temp_file_new (files[i][0]);
    GstHarness *harness = clv_harness_new ("cldepthtocloud", CAPS);

    set (harness, "calibration", file);
    expect_refusal (harness, flat_depth (4, 2, 2000), files[i][1]);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static Suite *
depth_stream_suite (void)
{
  Suite *suite = suite_create ("depth-stream");
  TCase *before_any_element = clv_test_case_new (suite, "meta");
  TCase *test_case = clv_test_case_new (suite, "stream");

  tcase_add_test (before_any_element, test_meta_wins_for_its_frame);
  keep_device_open (test_case);
  tcase_add_test (test_case, test_unusable_meta);
  tcase_add_loop_test (test_case, test_animation_creates_nothing, 0, 2);
  tcase_add_test (test_case, test_properties_change_while_playing);
  clv_test_add_large (test_case, test_setting_a_default_takes_effect);
  tcase_add_test (test_case, test_decimation_changes_during_a_caps_query);
  tcase_add_test (test_case, test_caps_change);
  tcase_add_test (test_case, test_compact_count_varies);
  tcase_add_test (test_case, test_flush_and_restart);
  tcase_add_test (test_case, test_unusable_settings);
  return suite;
}

GST_CHECK_MAIN (depth_stream);

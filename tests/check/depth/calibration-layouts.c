/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The special cases of each layout of calibration files, and files that must not give a wrong
 * camera in silence. */

#include "camera/calibration/choice.h"
#include "camera/calibration/pose.h"
#include "clouds.h"
#include "samples.h"

#define MATRIX "K: [610.5, 0, 322.75, 0, 605.25, 236.5, 0, 0, 1]\n"
#define NAMED "fx: 610.5\nfy: 605.25\nppx: 322.75\nppy: 236.5\n"

static GstClvDocuments *
parse (const gchar *text, GError **error)
{
  return gst_clv_documents_parse (text, strlen (text), error);
}

static GstClvCalibration
choose (const gchar *text, GstClvCameraChoice choice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvDocuments) documents = parse (text, &error);
  GstClvCalibration calibration = { 0 };

  choice.property = "camera";
  if (!documents || !gst_clv_calibration_read (&calibration, documents, &choice, &error))
    fail ("%s in %.300s", error->message, text);
  return calibration;
}
#define CHOOSE(text, ...) choose (text, (GstClvCameraChoice){ __VA_ARGS__ })

static void
expect_failure (const gchar *text, GstClvCameraChoice choice, const gchar *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvDocuments) documents = parse (text, &error);
  GstClvCalibration calibration;

  choice.property = "camera";
  if (documents && gst_clv_calibration_read (&calibration, documents, &choice, &error))
    fail ("read %.300s", text);
  else
    fail_unless (strstr (error->message, cause), "expected '%s' in: %s", cause, error->message);
}
#define EXPECT_FAILURE(text, cause, ...) \
  expect_failure (text, (GstClvCameraChoice){ __VA_ARGS__ }, cause)

static void
expect_intrinsics (GstClvCalibration read, gdouble fx, gdouble fy, gdouble cx, gdouble cy)
{
  const GstClvCamera *camera = &read.camera;

  fail_unless (camera->fx == fx && camera->fy == fy && camera->cx == cx && camera->cy == cy,
      "%g, %g, %g, %g", camera->fx, camera->fy, camera->cx, camera->cy);
}

GST_START_TEST (test_lenses_under_any_key)
{
  static const struct {
    const gchar *text;
    GstClvLensModel model;
    gdouble k[8];
  } cases[] = {
    { MATRIX "camera_model: fisheye\nD: [1, 2, 3, 4]", GST_CLV_LENS_EQUIDISTANT, { 1, 2, 3, 4 } },
    { MATRIX "calibration_model: fisheye\nD: [1, 2, 3, 4]", GST_CLV_LENS_EQUIDISTANT,
        { 1, 2, 3, 4 } },
    { MATRIX "fisheye: true\nD: [1, 2, 3, 4]", GST_CLV_LENS_EQUIDISTANT, { 1, 2, 3, 4 } },
    { MATRIX "distortion: {type: equidistant, coeffs: [1, 2, 3, 4]}", GST_CLV_LENS_EQUIDISTANT,
        { 1, 2, 3, 4 } },
    { MATRIX "model: D435 fisheye kit\nD: [1, 2, 3, 4]", GST_CLV_LENS_PLUMB_BOB, { 1, 2, 3, 4 } },
    { MATRIX "coeffs: [1, 2, 3, 4, 5]", GST_CLV_LENS_PLUMB_BOB, { 1, 2, 3, 4, 5 } },
    { MATRIX "k1: 1\nk2: 2\np1: 0.5\nk6: 6", GST_CLV_LENS_PLUMB_BOB, { 1, 2, 0.5, [7] = 6 } },
    { MATRIX "D: []\nk1: 1", GST_CLV_LENS_PLUMB_BOB, { 1 } },
    { MATRIX "P1: 200\nP2: 800\nmin_dist: 3\nundistort: 1\nradial: [0, 0]\nlens: 8 mm" },
    { NAMED "type: KannalaBrandt8\nk1: 1\nk2: 2\nk3: 3\nk4: 4", GST_CLV_LENS_EQUIDISTANT,
        { 1, 2, 3, 4 } },
    { "model_type: KANNALA_BRANDT\nprojection_parameters:\n"
      "  {k2: 1, k3: 2, k4: 3, k5: 4, mu: 610.5, mv: 605.25, u0: 322.75, v0: 236.5}",
        GST_CLV_LENS_EQUIDISTANT, { 1, 2, 3, 4 } },
    { NAMED "model: RS2_DISTORTION_INVERSE_BROWN_CONRADY\ncoeffs: [1, 2, 3, 4, 5]",
        GST_CLV_LENS_MODIFIED_BROWN_CONRADY, { 1, 2, 3, 4, 5 } },
    { "intrinsics: [{fx: 610.5, fy: 605.25, cx: 322.75, cy: 236.5}]" },
    { NAMED "model: 1\ncoeffs: [1, 2, 3, 4, 5]", GST_CLV_LENS_MODIFIED_BROWN_CONRADY,
        { 1, 2, 3, 4, 5 } },
    { NAMED "model: '<distortion.kannala_brandt4: 5>'\ncoeffs: [1, 2, 3, 4, 0]",
        GST_CLV_LENS_EQUIDISTANT, { 1, 2, 3, 4 } },
    { NAMED "extrinsics: {matrix: [0, 1, 0, 5, 1, 0, 0, 6, 0, 0, 1, 7]}\nk1: 1",
        GST_CLV_LENS_PLUMB_BOB, { 1 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstClvCamera expected = { 610.5, 605.25, 322.75, 236.5, .model = cases[i].model };
    const GstClvCalibration read = CHOOSE (cases[i].text, NULL);

    memcpy (expected.coefficients, cases[i].k, sizeof cases[i].k);
    fail_unless (gst_clv_camera_equal (&read.camera, &expected), "%s", cases[i].text);
  }

  const GstClvCamera fisheyes[] = { CHOOSE (OAK, "rgb").camera, CHOOSE (ZED, "right").camera,
    CHOOSE (OST, "right").camera };
  for (guint i = 0; i < G_N_ELEMENTS (fisheyes); i++)
    fail_unless (
        fisheyes[i].model == GST_CLV_LENS_EQUIDISTANT && fisheyes[i].coefficients[3] == 0.03);
}
GST_END_TEST;

GST_START_TEST (test_no_lens_is_dropped)
{
  static const gchar *const cases[][2] = {
    { MATRIX "radial: [0.1, 0.2]", "line 2, radial: its order" },
    { MATRIX "lens_coeffs: [0.1, 0.2, 0, 0]", "line 2, lens_coeffs: its order" },
    { MATRIX "lens: {k1: 0.1}", "line 2, lens: its order" },
    { MATRIX "cam_k1: 0.1", "line 2, cam_k1: its order" },
    { MATRIX "d0: 0.1", "line 2, d0: its order" },
    { MATRIX "k0: 0.1\nk1: 0.2", "line 2, k0: its order" },
    { MATRIX "distortion: {radial: [0.1, 0.2]}", "line 2, radial: its order" },
    { MATRIX "distortion: {k1: 0.1, xi: 0.9}", "line 2, xi: its order" },
    { "depth_" MATRIX "dist_d: [0.1, 0.2, 0, 0]", "line 2, dist_d: its order" },
    { "camera: {" MATRIX "}\nlens_distortion: [0.1, 0.2, 0, 0]", "lens_distortion: its order" },
    { NAMED "k1: 1\nk2: 2\nk3: 3\nk4: 4", "line 8, k4: without p1 and p2" },
    { NAMED "model: fisheye\nk1: 1\np1: 0.1", "line 7, p1: a fisheye lens takes only" },
    { NAMED "camera_type: ds\nxi: 0.5", "line 5, camera_type: 'ds' is not supported" },
    { NAMED "model: 3\ncoeffs: [0.9, 0, 0, 0, 0]", "line 5, model: '3' is not supported" },
    { "fx: 500\ncx: 320\ncy: 240", "line 1, fx: its camera has no fy" },
    { "[a]\nfx=500,5\nfy=500\ncx=320\ncy=240", "line 2, fx: it has more than 1 numbers. Check" },
    { "fx=500\nfy=500\ncx=320\ncy=240\nfy=501", "line 5, fy: it is given twice" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    EXPECT_FAILURE (cases[i][0], cases[i][1], NULL);
}
GST_END_TEST;

GST_START_TEST (test_sizes_under_any_key)
{
  static const gchar *const sized[] = { "img_size: {data: [640, 480]}", "cameraResolution: 640 480",
    "resolution: 640x480", "image_size: {width: 640, height: 480}", "w: 640\nh: 480",
    "shape: [480, 640]", "Camera.cols: 640\nCamera.rows: 480",
    "size: [9, 6]\nframe_size: [640, 480]" };
  static const gchar *const unsized[] = { "size: [9, 6]", "rows: 6\ncols: 9", "size: large" };

  for (guint i = 0; i < G_N_ELEMENTS (sized) + G_N_ELEMENTS (unsized); i++) {
    const gboolean has_size = i < G_N_ELEMENTS (sized);
    g_autofree gchar *text =
        g_strconcat (MATRIX, has_size ? sized[i] : unsized[i - G_N_ELEMENTS (sized)], NULL);
    const GstClvCalibration read = CHOOSE (text, NULL);

    fail_unless (
        read.width == (has_size ? 640 : 0) && read.height == (has_size ? 480 : 0), "%s", text);
  }
}
GST_END_TEST;

GST_START_TEST (test_unknown_layouts)
{
  static const gchar *const texts[] = {
    "1 PINHOLE 640 480 525 525 319.5 239.5\n2 PINHOLE 640 480 525 525 319.5 239.5",
    "525 525 319.5 239.5",
    "Pinhole 0.82 1.09 0.5 0.5 0\n640 480\ncrop\n640 480",
    "[ 640x480  p[321.1 250.8]  f[386.3 386.3]  Brown Conrady [0 0 0 0 0] ]",
    "[Left Camera Intrinsic]\n575 0 315\n0 575 228\n0 0 1",
    "*** Calibration ***\nFocal length: fc = [ 657 657 ]: pixels\n---\n\t@ more",
    "{\"focal_length\": 4.5}",
    "<calibration><f>500</f></calibration>",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    EXPECT_FAILURE (texts[i], "its layout is unknown", NULL);
    EXPECT_FAILURE (texts[i],
        "\nK: [fx, 0, cx, 0, fy, cy, 0, 0, 1]\nD: [k1, k2, p1, p2, k3]\nimage_size: [width, "
        "height]\n",
        NULL);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_choose_the_mode)
{
  g_autoptr (GString) early = g_string_new (AZURE);
  g_string_replace (early, "3072", "2304", 1);

  expect_intrinsics (CHOOSE (AZURE, .width = 320, 288), 305.25, 302.625, 161.125, 118);
  expect_intrinsics (CHOOSE (AZURE, .width = 1024, 1024), 610.5, 605.25, 514.75, 416.5);
  expect_intrinsics (CHOOSE (AZURE, .width = 512, 512), 305.25, 302.625, 257.125, 208);
  expect_intrinsics (CHOOSE (AZURE, "color", .width = 1280, 720), 640, 600, 639.5, 389.5);
  expect_intrinsics (
      CHOOSE (AZURE, .role = GST_CLV_ROLE_COLOR, 2048, 1536), 1024, 960, 1023.5, 815.5);
  expect_intrinsics (CHOOSE (early->str, "color", .width = 1280, 720), 640, 450, 639.5, 382);
  fail_unless_equals_int (CHOOSE (AZURE, .width = 160, 144).height, 576);
  fail_unless_equals_int (CHOOSE (AZURE, "wfov_unbinned", .width = 64, 48, TRUE).width, 1024);
  EXPECT_FAILURE (AZURE, "NFOV_UNBINNED (640x576), NFOV_2X2BINNED", .width = 1280, 720);
  EXPECT_FAILURE (AZURE, "Set camera to the mode", .width = 320, 288, .cropped = TRUE);

  expect_intrinsics (CHOOSE (ZED, "left", .width = 1920, 1080), 1400, 1400, 960, 540);
  EXPECT_FAILURE (ZED, "LEFT_CAM_FHD (1920x1080), LEFT_CAM_HD", "left", .width = 640, 360);
  EXPECT_FAILURE (ZED, "several cameras", .width = 1280, 720);
  expect_intrinsics (CHOOSE (REALSENSE_VIEWER, .width = 1920, 1080), 900, 900, 960, 540);

  const GstClvCalibration rectified = CHOOSE (KITTI, "02", .rectified = TRUE);
  expect_intrinsics (rectified, 500, 500, 300, 200);
  fail_unless (rectified.width == 600 && rectified.camera.n_coefficients == 0);
  EXPECT_FAILURE ("P1: [500, 0, 300, 0, 0, 500, 200, 0, 0, 0, 1, 0]", "Set rectified=true", NULL);
}
GST_END_TEST;

#define CHAIN \
  "cam0: {intrinsics: [1, 1, 0, 0]}\n" \
  "cam1: {intrinsics: [2, 2, 0, 0], T_cn_cnm1: [0, -1, 0, -0.05, 1, 0, 0, 0, 0, 0, 1, 0.001]}\n"

#define STREAM(name, width) \
  " Intrinsic of \"" name "\" / " #width "x480 / {Z16}\n  Width: " #width \
  "\n  Height: 480\n" NAMED "\n"
#define EXTRINSIC(from, to, rotation, translation) \
  "Extrinsic from \"" from "\"\t  To\t  \"" to "\" :\n Rotation Matrix:\n" rotation \
  "\n\n Translation Vector: " translation "\n\n"
#define STREAMS \
  STREAM ("Color", 640) STREAM ("Color", 848) STREAM ("Depth", 848) STREAM ("Depth", 640)
#define TO_ITSELF EXTRINSIC ("Depth", "Depth", "1 0 0\n0 1 0\n0 0 1", "0 0 0")

static void
expect_usual_pose (const GstClvTransform *pose, const gchar *text)
{
  static const gdouble expected[3][4] = { { 0, -1, 0, -0.05 }, { 1, 0, 0, 0 }, { 0, 0, 1, 0.001 } };

  for (guint i = 0; i < 12; i++) {
    fail_unless (fabs (pose->rows[i / 4][i % 4] - expected[i / 4][i % 4]) < 1e-12,
        "number %u is %g in %.300s", i, pose->rows[i / 4][i % 4], text);
  }
}

GST_START_TEST (test_poses_in_the_file)
{
  static const struct {
    const gchar *text, *from, *to;
    gboolean needs_names;
  } cases[] = {
    { AZURE, "depth", "color" },
    { ORBBEC, "depth", "color" },
    { STREAMS TO_ITSELF EXTRINSIC ("Depth", "Color", "0 -1 0\n1 0 0\n0 0 1", "-0.05 0 0.001"),
        "Depth", "Color" },
    { STREAMS EXTRINSIC ("Color", "Depth", "0 1 0\n-1 0 0\n0 0 1", "0 -0.05 -0.001"), "Depth",
        "Color" },
    { CHAIN, "cam0", "cam1" },
    { OPENCV_STEREO, "1", "2" },
    { KITTI, "02", "03" },
    { OAK, "left", "rgb", TRUE },
    { ZED, "LEFT_CAM_HD", "RIGHT_CAM_HD", TRUE },
    { "a: {intrinsics: [1, 1, 0, 0], T_cam_imu: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1]}\n"
      "b: {intrinsics: [2, 2, 0, 0], T_imu_cam: [0, 1, 0, 0, -1, 0, 0, -0.05, 0, 0, 1, -1.001]}",
        "a", "b" },
    { "Camera1.fx: 1\nCamera1.fy: 1\nCamera1.cx: 0\nCamera1.cy: 0\n"
      "Camera2.fx: 2\nCamera2.fy: 2\nCamera2.cx: 0\nCamera2.cy: 0\n"
      "Stereo.T_c1_c2: [0, 1, 0, 0, -1, 0, 0, -0.05, 0, 0, 1, -0.001]",
        "1", "Camera2" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GstClvCalibration from = CHOOSE (cases[i].text, cases[i].from);
    const GstClvCalibration to = CHOOSE (cases[i].text, cases[i].to);
    g_autoptr (GstClvDocuments) documents = parse (cases[i].text, NULL);
    GstClvTransform pose;

    fail_unless (gst_clv_calibration_relate (&from, &to, &pose), "case %u", i);
    expect_usual_pose (&pose, cases[i].text);
    fail_unless (gst_clv_read_color_pose (&pose, documents, cases[i].from, cases[i].to, NULL));
    expect_usual_pose (&pose, cases[i].text);
    fail_unless_equals_int (
        gst_clv_read_color_pose (&pose, documents, NULL, NULL, NULL), !cases[i].needs_names);
    if (!cases[i].needs_names)
      expect_usual_pose (&pose, cases[i].text);
  }

  /* ROS's two files of a stereo pair. */
  const GstClvCalibration left =
      CHOOSE (MATRIX "P: [500, 0, 300, 0, 0, 500, 200, 0, 0, 0, 1, 0]", NULL);
  const GstClvCalibration right = CHOOSE (MATRIX
      "P: [500, 0, 300, 0.3, 0, 500, 200, 25.2, 0, 0, 1, 0.001]\nR: [0, 1, 0, -1, 0, 0, 0, 0, 1]",
      NULL);
  const GstClvCalibration other = CHOOSE (MATRIX, NULL);
  GstClvTransform pose;
  fail_unless (gst_clv_calibration_relate (&left, &right, &pose));
  expect_usual_pose (&pose, "two files");
  fail_if (gst_clv_calibration_relate (&left, &other, &pose));
}
GST_END_TEST;

GST_START_TEST (test_oak_rectification)
{
  g_autoptr (GString) text = g_string_new (OAK);

  g_string_replace (text, "{\"cameraData\"",
      "{\"stereoRectificationData\": {\"leftCameraSocket\": 1, \"rightCameraSocket\": 2,\n"
      " \"rectifiedRotationLeft\": [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]],\n"
      " \"rectifiedRotationRight\": [[0.96, 0, 0.28], [0, 1, 0], [-0.28, 0, 0.96]]},\n"
      " \"cameraData\"",
      1);
  for (guint is_right = 0; is_right < 2; is_right++) {
    const GstClvCalibration read =
        CHOOSE (text->str, is_right ? "right" : "left", .rectified = TRUE);

    expect_intrinsics (read, 600, 600, 320, 240);
    fail_unless (read.projection.rotation.rows[0][2] == (is_right ? 0.28 : 0.6));
    fail_unless (fabs (read.baseline - 0.075) < 1e-9);
  }
  expect_intrinsics (CHOOSE (text->str, "left"), 610.5, 605.25, 322.75, 236.5);
  expect_intrinsics (CHOOSE (text->str, "rgb", .rectified = TRUE), 300, 301, 320, 240);
}
GST_END_TEST;

GST_START_TEST (test_baselines)
{
  static const struct {
    const gchar *text, *camera;
    gdouble baseline, offset;
  } cases[] = {
    { KITTI, "02", 0.5 },
    { MIDDLEBURY, "cam0", 0.1, 20 },
    { OAK, "left", 0.075 },
    { ORB_SLAM, NULL, 0.1 },
    { OST, "left", 0.12, 10 },
    { REALSENSE_VIEWER, NULL, 0.0505 },
    { ZED, "LEFT_CAM_HD", 0.05001 },
    { OPENCV_STEREO, "1", 0.05001 },
    { CHAIN, "cam0", 0.05001 },
    { ROS_YAML, NULL, 0.05 },
    { "P1: [5, 0, 3, 0, 0, 5, 2, 0, 0, 0, 1, 0]\nP2: [5, 0, 4, -1, 0, 5, 2, 0, 0, 0, 1, 0]", "1",
        0.2, 1 },
    { MATRIX },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GstClvCalibration read = CHOOSE (cases[i].text, cases[i].camera, .rectified = TRUE);

    fail_unless (
        fabs (read.baseline - cases[i].baseline) < 1e-6 && read.disparity_offset == cases[i].offset,
        "case %u: %g and %g", i, read.baseline, read.disparity_offset);
  }
}
GST_END_TEST;

GST_START_TEST (test_largest_files)
{
  static const gchar *const cases[][3] = {
    { "", "[s%u]\nfx=1\nfy=1\ncx=0\ncy=0\n", "after 4096 other" },
    { "", "key%u=1\n", "layout is unknown" },
    { "camera matrix\n", "%u\n", "layout is unknown" },
    { "[a]\n", "[b%u]\nx=[\n", "layout is unknown" },
    { "", "fx%1$u: 1\ncx%1$u: 1\n", "after 4096 other" },
    { "", "a%u:1\n", "layout is unknown" },
    { "", ";%u\n", "layout is unknown" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) text = g_string_new (cases[i][0]);

    for (guint n = 0; text->len < GST_CLV_MAX_FILE_SIZE - 100; n++)
      g_string_append_printf (text, cases[i][1], n);
    EXPECT_FAILURE (text->str, cases[i][2], NULL);
    EXPECT_FAILURE (g_string_append_len (text, text->str, 200)->str, "larger than 1 MiB", NULL);
  }
}
GST_END_TEST;

static Suite *
calibration_layouts_suite (void)
{
  Suite *suite = suite_create ("calibration-layouts");
  TCase *test_case = clv_test_case_new (suite, "layouts");

  tcase_add_test (test_case, test_lenses_under_any_key);
  tcase_add_test (test_case, test_no_lens_is_dropped);
  tcase_add_test (test_case, test_sizes_under_any_key);
  tcase_add_test (test_case, test_unknown_layouts);
  tcase_add_test (test_case, test_frames_choose_the_mode);
  tcase_add_test (test_case, test_poses_in_the_file);
  tcase_add_test (test_case, test_oak_rectification);
  tcase_add_test (test_case, test_baselines);
  tcase_add_test (test_case, test_largest_files);
  return suite;
}

GST_CHECK_MAIN (calibration_layouts);

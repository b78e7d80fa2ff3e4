/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "camera/calibration/choice.h"

#include "clouds.h"
#include "samples.h"

#define MATRIX "K: [610.5, 0, 322.75, 0, 605.25, 236.5, 0, 0, 1]\n"

static gboolean
try_read (GstClvCalibration *calibration, const gchar *bytes, gsize size, const gchar *name,
    gboolean rectified, GError **error)
{
  g_autoptr (GstClvDocuments) documents = gst_clv_documents_parse (bytes, size, error);
  const GstClvCameraChoice choice = { name, "camera", rectified };

  return documents && gst_clv_calibration_read (calibration, documents, &choice, error);
}

static GstClvCalibration
read_text (const gchar *text, const gchar *name, gboolean rectified)
{
  g_autoptr (GError) error = NULL;
  GstClvCalibration calibration = { 0 };

  if (!try_read (&calibration, text, strlen (text), name, rectified, &error))
    fail ("%s in %.200s", error->message, text);
  return calibration;
}

static void
expect_failure (const gchar *text, const gchar *name, const gchar *cause)
{
  g_autoptr (GError) error = NULL;
  GstClvCalibration calibration;

  if (try_read (&calibration, text, strlen (text), name, FALSE, &error))
    fail ("read %.200s", text);
  else
    fail_unless (strstr (error->message, cause), "expected '%s' in: %s", cause, error->message);
}

static void
expect_sample (const Sample *sample, const gchar *bytes, gsize size, const gchar *variant)
{
  const GstClvCamera with_lens = { 610.5, 605.25, 322.75, 236.5,
    .coefficients = { 0.125, -0.25, 0.001, -0.002 } };
  const GstClvCamera without = { 610.5, 605.25, 322.75, 236.5 };
  const GstClvCameraChoice choice = { sample->camera, "camera",
    .width = sample->width ? sample->width : 640, .height = sample->width ? sample->height : 480 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvDocuments) documents = gst_clv_documents_parse (bytes, size, &error);
  GstClvCalibration read = { 0 };

  if (!documents || !gst_clv_calibration_read (&read, documents, &choice, &error))
    fail ("%s, %s: %s", sample->name, variant, error->message);
  fail_unless (gst_clv_camera_equal (&read.camera, sample->has_lens ? &with_lens : &without),
      "%s, %s", sample->name, variant);
  fail_unless_equals_int (read.width, sample->has_size ? choice.width : 0);
  fail_unless_equals_int (read.height, sample->has_size ? choice.height : 0);
}

GST_START_TEST (test_every_format_and_its_variants)
{
  static const gchar *const changes[][3] = {
    { "as it is", "\n", "\n" },
    { "CRLF", "\n", "\r\n" },
    { "CR", "\n", "\r" },
    { "blank lines", "\n", " \n\n" },
    { "wide indentation", "\n  ", "\n      " },
    { "tabs", "\n  ", "\n\t" },
    { "no-break spaces", ": ", ":\xc2\xa0" },
    { "an exponent", "605.25", "+60525E-2" },
    { "comments", "\n", "\n# k1: 5\n" },
    { "zeros", "236.5", "236.500000000000000000000" },
  };

  for (const Sample *sample = __i__ ? TOOL_SAMPLES : SAMPLES; sample->name; sample++) {
    for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
      g_autoptr (GString) text = g_string_new (sample->text);
      if (sample->text[0] != '<' || !strchr (changes[i][2], '#'))
        g_string_replace (text, changes[i][1], changes[i][2], 0);
      expect_sample (sample, text->str, text->len, changes[i][0]);
    }

    g_autofree gchar *marked = g_strconcat ("\xef\xbb\xbf", sample->text, NULL);
    expect_sample (sample, marked, strlen (marked), "a byte-order mark");

    gsize size = 0;
    g_autofree gchar *wide = g_convert (marked, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    expect_sample (sample, wide, size, "UTF-16");

    g_autofree gchar *remark = g_strconcat (
        sample->text[0] == '<' ? "<!-- Cam\xe9ra -->" : "# Cam\xe9ra: K\n", sample->text, NULL);
    expect_sample (sample, remark, strlen (remark), "a comment in Latin-1");
  }
}
GST_END_TEST;

GST_START_TEST (test_lens_is_read_by_the_count)
{
  static const struct {
    const gchar *text;
    GstClvLensModel model;
    guint count;
  } cases[] = {
    { MATRIX "distortion_model: plumb_bob\nD: [1, 2, 3, 4]", GST_CLV_LENS_PLUMB_BOB, 4 },
    { MATRIX "distortion_model: plumb_bob\nD: [1,2,3,4,5,6,7,8]", GST_CLV_LENS_PLUMB_BOB, 8 },
    { MATRIX "D: [1, 2, 3, 4, 5]", GST_CLV_LENS_PLUMB_BOB, 5 },
    { MATRIX "distortion_model: ''\nD: [1, 2, 3, 4, 5]", GST_CLV_LENS_PLUMB_BOB, 5 },
    { MATRIX "distortion_model: plumb_bob\nD: []", GST_CLV_LENS_PLUMB_BOB, 0 },
    { MATRIX "D: {rows: 1, cols: 5, data: []}", GST_CLV_LENS_PLUMB_BOB, 0 },
    { MATRIX "D: null", GST_CLV_LENS_PLUMB_BOB, 0 },
    { MATRIX "distortion_model: equidistant\nD: [1, 2, 3, 4, 0]", GST_CLV_LENS_EQUIDISTANT, 4 },
    { MATRIX "fisheye_model: 1\nD: [1, 2, 3, 4]", GST_CLV_LENS_EQUIDISTANT, 4 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GstClvCamera camera = read_text (cases[i].text, NULL, FALSE).camera;

    fail_unless_equals_int (camera.model, cases[i].model);
    fail_unless_equals_int (camera.n_coefficients, cases[i].count);
    for (guint k = 0; k < GST_CLV_MAX_COEFFICIENTS; k++)
      fail_unless (camera.coefficients[k] == (k < cases[i].count ? k + 1 : 0));
  }
}
GST_END_TEST;

GST_START_TEST (test_several_cameras)
{
  g_autofree gchar *both = g_strconcat (ROS_YAML, "---\ncamera_name: rear\n" MATRIX, NULL);
  g_autofree gchar *repeated = g_strconcat (ROS_MESSAGE, ROS_MESSAGE, "header: 1\nK: [6", NULL);

  expect_failure (KALIBR_PAIR, NULL, "Set camera to one of cam0, cam1 (lines 5, 11)");
  expect_failure (KALIBR_PAIR, "cam2", "no camera 'cam2'. Set camera to one of cam0, cam1");
  expect_failure (OPENCV_STEREO, NULL, "one of 1, 2");
  expect_failure (both, NULL, "one of front, rear");

  fail_unless (read_text (KALIBR_PAIR, "cam0", FALSE).camera.fy == 605.25);
  fail_unless (read_text (KALIBR_PAIR, "cam1", FALSE).camera.model == GST_CLV_LENS_EQUIDISTANT);
  fail_unless (read_text (OPENCV_STEREO, "1", FALSE).camera.coefficients[1] == -0.25);
  fail_unless (read_text (OPENCV_STEREO, "M2", FALSE).camera.coefficients[1] == 0.02);
  fail_unless (read_text (both, "rear", FALSE).camera.n_coefficients == 0);
  fail_unless (read_text (repeated, NULL, FALSE).camera.fx == 610.5);
  fail_unless (read_text (repeated, "front_optical", FALSE).camera.fx == 610.5);
}
GST_END_TEST;

GST_START_TEST (test_rectified)
{
  const GstClvCamera projection = read_text (ROS_YAML, NULL, TRUE).camera;
  const GstClvCamera matrix = read_text (ROS_MESSAGE, NULL, TRUE).camera;
  const GstClvCamera zeros = read_text (MATRIX "P: [0,0,0,0,0,0,0,0,0,0,0,0]", NULL, TRUE).camera;

  fail_unless (gst_clv_camera_equal (&projection, &(GstClvCamera){ 400, 400, 330, 250 }));
  fail_unless (gst_clv_camera_equal (&matrix, &(GstClvCamera){ 610.5, 605.25, 322.75, 236.5 }));
  fail_unless (gst_clv_camera_equal (&zeros, &matrix));
}
GST_END_TEST;

GST_START_TEST (test_other_sizes)
{
  const GstClvCalibration cropped =
      read_text (MATRIX "width: 640\nheight: 480\nbinning_x: 2\nbinning_y: 2\n"
                        "roi: {x_offset: 100, y_offset: 20, width: 200, height: 400}",
          NULL, FALSE);
  const GstClvCalibration sizeless = read_text (MATRIX, NULL, FALSE);
  g_autoptr (GError) error = NULL;
  GstClvCamera camera;

  fail_unless (gst_clv_calibration_fit (&cropped, 640, 480, &camera, NULL) && camera.cx == 322.75);
  fail_unless (gst_clv_calibration_fit (&cropped, 320, 240, &camera, NULL));
  fail_unless (gst_clv_camera_equal (&camera, &(GstClvCamera){ 305.25, 302.625, 161.125, 118 }));
  fail_unless (gst_clv_calibration_fit (&cropped, 100, 200, &camera, NULL));
  fail_unless (gst_clv_camera_equal (&camera, &(GstClvCamera){ 305.25, 302.625, 111.125, 108 }));
  fail_unless (gst_clv_calibration_fit (&sizeless, 7, 900, &camera, NULL) && camera.fx == 610.5);
  fail_if (gst_clv_calibration_fit (&cropped, 640, 360, &camera, &error));
  fail_unless (strstr (error->message, "for 640x480 pictures, but the frames are 640x360"));

  fail_unless (gst_clv_same_aspect_ratio (1280, 720, 854, 480));
  fail_if (gst_clv_same_aspect_ratio (1280, 720, 848, 480));
  fail_if (gst_clv_same_aspect_ratio (640, 480, 640, 481));
  fail_if (gst_clv_same_aspect_ratio (640, 480, 480, 640));
}
GST_END_TEST;

GST_START_TEST (test_faults_give_place_and_cause)
{
  static const gchar *const cases[][2] = {
    { "", "empty" },
    { "a: 1", "no line has a camera matrix" },
    { "a: 1\nK: [0, 0, 0, 0, 0, 0, 0, 0, 0]",
        "line 2, K: it is all zeros, so the camera is not "
        "calibrated" },
    { "K: [610,5, 0, 322,75, 0, 605,25, 236,5, 0, 0, 1]", "point, not a comma" },
    { "610,5;0;322,75\n0;605,25;236,5\n0;0;1", "point, not a comma" },
    { "1 0 2\n0 one 3\n0 0 1", "line 2, matrix: 'one' is not a finite number" },
    { "K: [.nan, 0, 1, 0, 1, 1, 0, 0, 1]", "'.nan' is not a finite number" },
    { "K: [1e999, 0, 1, 0, 1, 1, 0, 0, 1]", "'1e999' is not a finite number" },
    { "K: [-5, 0, 1, 0, 5, 1, 0, 0, 1]", "must be positive" },
    { "K: [1, 2, 3, 4, 5, 6, 7, 8, 9]", "not of the form" },
    { MATRIX MATRIX, "again on line 2" },
    { MATRIX "D: [1, 2, 3, 4]\nD: [1, 2, 3, 5]", "line 2, D: it is given again on line 3" },
    { MATRIX "D: [1, 2, 3]", "line 2, D: there are 3 distortion coefficients" },
    { MATRIX "D: [1, 2, 3, 4, 5]\ndistortion_model: equidistant", "takes 4" },
    { MATRIX "D: [0.9]\ndistortion_model: fov",
        "line 3, distortion_model: 'fov' is not supported" },
    { MATRIX "RadialDistortion: [0.1, 0.2]", "line 2, RadialDistortion: its order" },
    { MATRIX "width: 640", "only one of a width and a height" },
    { MATRIX "width: 640.5\nheight: 480", "line 2, width: it must be a whole number" },
    { "camera_model: omni\nintrinsics: [1, 2, 3, 4, 5]", "line 1, camera_model: 'omni'" },
    { "%YAML:1.0\n---\n" MATRIX "D: [1, 2 }", "line 4: this is not valid YAML or JSON" },
    { "K:\n\trows: 3\n  cols: 3", "both tabs and spaces; line 3" },
    { MATRIX "D: [1, 2, 3, 4]\ndistortion_model: \xe9\xad\x9a", "is not supported" },
    { MATRIX "D: *nowhere", "line 2: an alias" },
    { MATRIX "<<: {D: [1, 2, 3, 4]}", "line 2: merge keys" },
    { "<a>\n<K>1 0 2</a>", "line 2" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_failure (cases[i][0], NULL, cases[i][1]);
}
GST_END_TEST;

static gchar *
nest (const gchar *open, const gchar *inside, const gchar *close, guint depth)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < 2 * depth + 1; i++)
    g_string_append (text, i < depth ? open : i == depth ? inside : close);
  return g_string_free (text, FALSE);
}

GST_START_TEST (test_limits)
{
  g_autofree gchar *deepest = nest ("{a: ", "{" MATRIX "}", "}", GST_CLV_MAX_NESTING - 2);
  g_autofree gchar *too_deep = nest ("{a: ", "{" MATRIX "}", "}", GST_CLV_MAX_NESTING - 1);
  g_autofree gchar *brackets = nest ("[", "", "]", 400000);
  g_autofree gchar *tags = nest ("<a>", "", "</a>", 100000);
  g_autoptr (GString) largest = g_string_new (MATRIX);

  fail_unless (read_text (deepest, NULL, FALSE).camera.fx == 610.5);
  expect_failure (too_deep, NULL, "line 1: it is nested more than 64 deep");
  expect_failure (brackets, NULL, "nested more than 64 deep");
  expect_failure (tags, NULL, "nested more than 64 deep");

  g_autofree gchar *most = nest (ROS_MESSAGE, "", "", 4096);
  g_autofree gchar *too_many = nest (ROS_MESSAGE, "", "", 4097);
  fail_unless (read_text (most, NULL, FALSE).camera.fx == 610.5);
  expect_failure (too_many, NULL, "after 4096 other camera matrices");

  while (largest->len < GST_CLV_MAX_FILE_SIZE)
    g_string_append_c (largest, '#');
  fail_unless (read_text (largest->str, NULL, FALSE).camera.fx == 610.5);
  expect_failure (g_string_append_c (largest, '#')->str, NULL, "larger than 1 MiB");
}
GST_END_TEST;

GST_START_TEST (test_aliases_are_not_expanded)
{
  g_autoptr (GString) text = g_string_new ("a0: &a0 [1, 2]\n");

  for (guint i = 1; i < 60; i++)
    g_string_append_printf (text, "a%u: &a%u [*a%u, *a%u]\n", i, i, i - 1, i - 1);
  fail_unless (read_text (g_string_append (text, MATRIX)->str, NULL, FALSE).camera.fx == 610.5);
  expect_failure (g_string_append (text, "D: *a59")->str, NULL, "not a list of numbers");
}
GST_END_TEST;

static gchar *
read_pose (const gchar *text, GstClvTransform *pose)
{
  g_autoptr (GstClvDocuments) documents = gst_clv_documents_parse (text, strlen (text), NULL);
  g_autoptr (GError) error = NULL;

  return g_strdup (
      gst_clv_read_color_pose (pose, documents, NULL, NULL, &error) ? "" : error->message);
}

GST_START_TEST (test_poses)
{
  static const gdouble expected[3][4] = { { 0, -1, 0, -0.05 }, { 1, 0, 0, 0 }, { 0, 0, 1, 0.001 } };
  static const gchar *const cases[][2] = {
    { OPENCV_STEREO, NULL },
    { "rotation: [0, 0, 1.5707963267948966]\ntranslation: [[-0.05], [0], [0.001]]", NULL },
    { "R: [0, 0, 0]", "no R and T" },
    { "R: [0, 0, 0]\nT: [-52.5, 0, 0]", "line 2, T: it puts the cameras 52.5 metres apart" },
    { "R: [1, 2, 3, 4, 5, 6, 7, 8, 9]\nT: [0, 0, 0]", "line 1, R: it is neither" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstClvTransform pose = { 0 };
    g_autofree gchar *cause = read_pose (cases[i][0], &pose);

    fail_unless (cases[i][1] ? strstr (cause, cases[i][1]) != NULL : !*cause, "%u: %s", i, cause);
    for (guint k = 0; !cases[i][1] && k < 12; k++)
      fail_unless (fabs (pose.rows[k / 4][k % 4] - expected[k / 4][k % 4]) < 1e-12);
  }
}
GST_END_TEST;

static Suite *
calibration_suite (void)
{
  Suite *suite = suite_create ("calibration");
  TCase *test_case = clv_test_case_new (suite, "files");

  tcase_add_loop_test (test_case, test_every_format_and_its_variants, 0, 2);
  tcase_add_test (test_case, test_lens_is_read_by_the_count);
  tcase_add_test (test_case, test_several_cameras);
  tcase_add_test (test_case, test_rectified);
  tcase_add_test (test_case, test_other_sizes);
  tcase_add_test (test_case, test_faults_give_place_and_cause);
  tcase_add_test (test_case, test_limits);
  tcase_add_test (test_case, test_aliases_are_not_expanded);
  tcase_add_test (test_case, test_poses);
  return suite;
}

GST_CHECK_MAIN (calibration);

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Files of poses and of times. */

#include "camera/trajectory.h"

#include <unistd.h>

#include "clouds.h"

#define HALF "0.70710678118654752"
#define NANOSECONDS "1403636579763555584"
#define STILL "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
#define TURNED "0 -1 0 1\n1 0 0 2\n0 0 1 3\n0 0 0 1\n"

static GstClvTrajectory *
load (const gchar *text, GError **error)
{
  g_autoptr (TempFile) file = temp_file_new (text);

  return gst_clv_trajectory_load (file, error);
}

/* Turned about z by @share of a right angle, and moved by that share of (1, 2, 3). */
static void
expect_pose (GstClvTransform pose, gdouble share, const gchar *text)
{
  const gdouble c = cos (share * G_PI_2), s = sin (share * G_PI_2);
  const gdouble expected[] = { c, -s, 0, share, s, c, 0, 2 * share, 0, 0, 1, 3 * share };

  for (guint i = 0; i < 12; i++) {
    fail_unless (fabs (pose.rows[i / 4][i % 4] - expected[i]) < 1e-5, "number %u is %g in %.200s",
        i, pose.rows[i / 4][i % 4], text);
  }
}

GST_START_TEST (test_layouts_and_their_variants)
{
  static const gchar *const texts[] = {
    "7.5 0 0 0 0 0 0 1\n7.6 1 2 3 0 0 " HALF " " HALF "\n",
    "0 0 0 0 0 0 -1\n1 2 3 0 0 0.7 0.7",
    "t x y z qw qx qy qz\n7.5 0 0 0 1 0 0 0\n7.5 1 2 3 " HALF " 0 0 " HALF "\n",
    "1 0 0 0 0 1 0 0 0 0 1 0\n0 -1 0 1 1 0 0 2 0 0 1 3\n",
    "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n0 -1 0 1 1 0 0 2 0 0 1 3 0 0 0 1\n",
    "0 0 1\n" STILL "1 1 2\n" TURNED,
    STILL TURNED,
  };
  static const gchar *const changes[][3] = {
    { "", "\n", "\n" },
    { "", "\n", "\r\n" },
    { "", "\n", "\r" },
    { "\xef\xbb\xbf", " ", "," },
    { "", " ", " ;\t" },
    { "\n", "\n", " \n\n,,,\n" },
    { "# poses\n", "\n", " # 1 2\n" },
    { "Poses of run 5\ninfo,a,b\n", " ", ", " },
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts) * G_N_ELEMENTS (changes); i++) {
    const gchar *const *change = changes[i % G_N_ELEMENTS (changes)];
    g_autoptr (GString) text = g_string_new (texts[i / G_N_ELEMENTS (changes)]);
    g_autoptr (GError) error = NULL;

    g_string_replace (text, change[1], change[2], 0);
    g_autoptr (GstClvTrajectory) read = load (g_string_prepend (text, change[0])->str, &error);
    fail_unless (read != NULL, "%s in %s", error ? error->message : "", text->str);
    fail_unless (read->count == 2 && !read->doubtful_line);
    expect_pose (gst_clv_trajectory_get (read, 0), 0, text->str);
    expect_pose (gst_clv_trajectory_get (read, 1), 1, text->str);
  }
}
GST_END_TEST;

GST_START_TEST (test_one_matrix_of_three_rows)
{
  g_autoptr (GstClvTrajectory) read = load ("0 -1 0 1\n1 0 0 2\n0 0 1 3\n", NULL);

  fail_unless (read && read->count == 1);
  expect_pose (gst_clv_trajectory_get (read, 0), 1, "three rows");
}
GST_END_TEST;

GST_START_TEST (test_interpolation)
{
  /* The second quaternion is negated, which is the same rotation. */
  g_autoptr (GstClvTrajectory) read = load ("1305031102.0 0 0 0 0 0 0 1\n"
                                            "1305031102.5 1 2 3 0 0 -" HALF " -" HALF "\n"
                                            "1305031103.01 0 0 0 0 0 0 1\n",
      NULL);
  static const gdouble found[][2] = { { -0.0005, 0 }, { 0, 0 }, { 0.1, 0.2 }, { 0.4, 0.8 },
    { 0.5, 1 }, { 0.5005, 1 }, { 1.01, 0 }, { 1.0105, 0 } };
  static const gdouble missing[] = { -0.01, 0.51, 1, 1.02 };
  GstClvTransform pose;

  for (guint i = 0; i < G_N_ELEMENTS (found); i++) {
    fail_unless (gst_clv_trajectory_interpolate (read, read->start + found[i][0], &pose), "%u", i);
    expect_pose (pose, found[i][1], "an interpolation");
  }
  for (guint i = 0; i < G_N_ELEMENTS (missing); i++)
    fail_if (gst_clv_trajectory_interpolate (read, read->start + missing[i], &pose), "%u", i);
}
GST_END_TEST;

GST_START_TEST (test_faults_give_line_and_cause)
{
  static const gchar *const cases[][2] = {
    { "", "empty" },
    { "# only words\nhere", "no line of it starts with a number" },
    { "# t\n1 0 0 0 0 0 0 1\n2 0 0 0 0 0 1", "line 3: it has 7 numbers, but needs 8" },
    { "1 2 3 4 5", "line 1: it has 5 numbers. Give each pose" },
    { "2 0 0 0 0 0 0 1\r\n\r\n1.5 0 0 0 0 0 0 1", "line 3: its time goes back by 0.5 s" },
    { "1 0 0 0 0 0 0 0", "line 1: its quaternion has length 0" },
    { "nan 0 0 0 0 0 0 1", "line 1: 'nan' is not a finite number" },
    { "1 0 0 0 0 0 0 1 7", "line 1: it has 9 numbers. Give each pose" },
    { "1,0,0,0,0,0,0,1,7\n2,0,0,0,0,0,0,1,7", "line 1: it has 9 numbers. Give each pose" },
    { "t x y qw qx qy qz\n1 0 0 1 0 0 0", "line 2: the header above it" },
    { "time,x,y,z,roll,pitch,yaw\n0,0.5,0.2,1,0,0,0", "line 2: the header above it names angles" },
    { "100 0.2 0.4 0.1 0.5 0.2 1", "line 1: its last four numbers are no quaternion" },
    { STILL "1 0 0 0\n0 1 0 0\n0 0 1 0", "line 7: the file ends in the middle" },
    { "1 0.6 0 0 0.8 5 6 7", "line 1: its quaternion has length 10.5" },
    { "t,x,y,z,qx,qy,qz,qw\nn/a,0,0,0,0,0,0,1\n2,0,0,0,0,0,0,1", "line 2: 'n/a'" },
    { "t,x,y,z,qx,qy,qz,qw\n\"1,000,000\",0,0,0,0,0,0,1", "line 2: " },
    { "3 3 4\n" STILL "1 1 2\n" STILL, "line 6: 1 is not the number of a later frame" },
    { "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 0 0", "line 3: it is neither a picture" },
    { "1.0x 0 0 0 0 0 1\n0 0 0 0 0 0 1", "line 1: '1.0x'" },
    { "0 0 0 0 0 0 1\nlost\n", "line 2: 'lost'" },
    { "\xe2\x88\x92"
      "1 0 0 0 0 0 1\n0 0 0 0 0 0 1",
        "line 1: '" },
    { "O 0 0 0 0 0 1\n0 0 0 0 0 0 1", "line 1: 'O'" },
    { "1,0;0,0;0,0;0,5", "line 1: decimals must follow a point" },
    { "0 1e300 0 0 0 0 1", "line 1: the position is over" },
    { "qw qx qy qz x y z\n1 0 0 0 1 2 3", "line 2: the header above it" },
    { "qx qy qz qw tx ty tz\n0 0 0 1 1 2 3", "line 2: the header above it" },
    { STILL "1 0 0 0\n0 1 0 0", "line 6: the file ends in the middle" },
    { "1 0 0 0\n0 1 0 0\n0 0 1 0\n1 2 3 1", "line 4: the matrix that ends here is no pose" },
    { "1 2 3 4 5 6 7 8 9 10 11 12", "line 1: the matrix" },
    { "0 0 1\n" STILL STILL, "line 6: it has 4 numbers, but needs 3" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GstClvTrajectory) read = load (cases[i][0], &error);

    fail_unless (read == NULL, "read %s", cases[i][0]);
    fail_unless (
        strstr (error->message, cases[i][1]), "'%s' is not in: %s", cases[i][1], error->message);
  }
}
GST_END_TEST;

GST_START_TEST (test_long_files)
{
  const guint count = clv_test_is_thorough () ? 1000000 : 100000;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GstClvTransform pose;

  for (guint i = 0; i < count; i++)
    g_string_append_printf (text, "%u.%u %u 0 0 0 0 0 1\n", i / 10, i % 10, i);
  g_autoptr (TempFile) file = temp_file_new (text->str);
  g_autoptr (GstClvTrajectory) read = gst_clv_trajectory_load (file, NULL);
  fail_unless_equals_int (read->count, count);
  fail_unless (gst_clv_trajectory_interpolate (read, 7654.325, &pose));
  fail_unless (fabs (pose.rows[0][3] - 76543.25) < 1e-6);

  fail_unless (g_file_set_contents (file, "0 0 0 0 0 0 1\n\0\n1 0 0 0 0 0 1", 29, NULL));
  fail_if (gst_clv_trajectory_load (file, NULL));

  fail_unless_equals_int (truncate (file, 256 * 1024 * 1024 + 1), 0);
  fail_if (gst_clv_trajectory_load (file, &error));
  fail_unless (strstr (error->message, "larger than 256 MiB"));
}
GST_END_TEST;

GST_START_TEST (test_frame_times)
{
  g_autoptr (TempFile) file = temp_file_new (
      "time,name\r\n# depth maps\r\n1305031102.160407 depth/1.png\r\n\r\n2.5,2.png\r\n3");
  g_autoptr (GArray) times = gst_clv_frame_times_load (file, NULL);

  fail_unless_equals_int (times->len, 3);
  fail_unless (g_array_index (times, gdouble, 0) == 1305031102.160407);
  fail_unless (g_array_index (times, gdouble, 1) == 2.5 && g_array_index (times, gdouble, 2) == 3);
}
GST_END_TEST;

GST_START_TEST (test_only_a_header_of_frame_times_is_skipped)
{
  /* The first lines, a frame's line, and the error if the first lines are no header. */
  static const gchar *const cases[][3] = {
    { "t", "2" },
    { "\"Time (s)\"", "2" },
    { "header.stamp.secs", "2" },
    { "timestamp_ns,cam0.name", "2,b.png" },
    { "Zeit;Datei", "2;b.png" },
    { "Depth maps of run 5\n# a.png\n\n#timestamp [ns],filename", "2,b.png" },
    { "n/a,a.png", "2,b.png", "line 1: it does not start with a time" },
    { ",a.png", "2,b.png", "line 1: it does not" },
    { "timelapse/a.png", "2 timelapse/b.png", "line 1: it does not" },
    { "time,name\nl305031102.16,a\n", "2,b", "line 2: it does not" },
    { "# times\nlost", "2", "line 2: it does not" },
    { "#N/A", "2", "line 1: #N/A is a spreadsheet's" },
    { "1,a.png\r\n#N/A,b.png\r", "3,c.png", "line 2: #N/A is" },
    { "1\n\"#DIV/0!\"", "3", "line 2: #DIV/0! is" },
    { "#NOTE!\n# N/A\n#N/A-free", "2" },
    { "null 7", "2 8", "line 1: it does not" },
    { ",7", "2,8", "line 1: column 1 is empty" },
    { "1,7\n,8", "2,9", "line 2: column 1 is empty" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *text = g_strjoin ("\n", cases[i][0], cases[i][1], NULL);
    g_autoptr (TempFile) file = temp_file_new (text);
    g_autoptr (GError) error = NULL;
    g_autoptr (GArray) times = gst_clv_frame_times_load (file, &error);

    fail_unless (cases[i][2] ? error && strstr (error->message, cases[i][2]) : !error, "%s gave %s",
        text, error ? error->message : "no error");
    fail_unless (error || times->len == 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_nanoseconds_without_commas)
{
  static const gchar *const ambiguous[] = {
    NANOSECONDS "\t1\t2\t3\t0.6\t0\t0\t0.8\n",
    NANOSECONDS " 1 2 3 0.6 0 0 0.8 \n" NANOSECONDS " 1 2 3 0.6 0 0 0.8 \n",
    NANOSECONDS " 0 0 0 1 0 0 0\n",
    "1.403636579763555584e+18 1 2 3 0.6 0 0 0.8\n",
  };
  static const struct {
    const gchar *text;
    gdouble share;
    gboolean warns;
  } readable[] = {
    { "t x y z qw qx qy qz\n" NANOSECONDS "\t1\t2\t3\t" HALF "\t0\t0\t" HALF "\t\n", 1 },
    { NANOSECONDS "\t1\t2\t3\t" HALF "\t0\t0\t" HALF "\t0.1\t0.2\t0.3\t\n", 1 },
    { NANOSECONDS "\t0\t0\t0\t0\t0\t0\t1\n", 0 },
    { NANOSECONDS ".000000\t1\t2\t3\t0\t0\t" HALF "\t" HALF "\n", 1 },
    { NANOSECONDS " 1 2 3 0 0 " HALF " " HALF "\n", 1, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (ambiguous); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (load (ambiguous[i], &error), "read %s", ambiguous[i]);
    fail_unless (strstr (error->message, "t x y z qw qx qy qz, or"), "%s", error->message);
  }
  for (guint i = 0; i < G_N_ELEMENTS (readable); i++) {
    g_autoptr (GstClvTrajectory) read = load (readable[i].text, NULL);

    fail_unless (read && read->may_start_with_w == readable[i].warns, "%s", readable[i].text);
    expect_pose (gst_clv_trajectory_get (read, 0), readable[i].share, readable[i].text);
  }
}
GST_END_TEST;

static Suite *
trajectory_suite (void)
{
  Suite *suite = suite_create ("trajectory");
  TCase *test_case = clv_test_case_new (suite, "files");

  tcase_add_test (test_case, test_layouts_and_their_variants);
  tcase_add_test (test_case, test_one_matrix_of_three_rows);
  tcase_add_test (test_case, test_interpolation);
  tcase_add_test (test_case, test_faults_give_line_and_cause);
  tcase_add_test (test_case, test_long_files);
  tcase_add_test (test_case, test_frame_times);
  tcase_add_test (test_case, test_only_a_header_of_frame_times_is_skipped);
  tcase_add_test (test_case, test_nanoseconds_without_commas);
  return suite;
}

GST_CHECK_MAIN (trajectory);

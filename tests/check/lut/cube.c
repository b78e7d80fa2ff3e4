/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reader of .cube files. For a longer run of the damaged files, best under AddressSanitizer,
 * set CLV_FUZZ_ROUNDS and CLV_FUZZ_SEED. */

#include "lut/cube.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "common/text-file.h"
#include "support.h"

#define CURVES "LUT_1D_SIZE 2\n0 0.25 0.5\n1 -2 300\n"
#define CORNERS "0 0 0\n1 0 0\n0 .75 0\n1 .75 0\n0 .25 1\n1 .25 1\n0 1 1\n1 1 1\n"
#define SHAPED \
  "TITLE \"A #1\"\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 3\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 " \
  "2\n" \
  "0 0 0\n2 2 2\n\n" CORNERS

static GstClvCube *
parse (const gchar *bytes, gsize size, GError **error)
{
  g_autofree gchar *text = gst_clv_decode_text (bytes, size, G_MAXINT, "", error);

  return text ? gst_clv_cube_parse (text, error) : NULL;
}

static GstClvCube *
parse_good (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  GstClvCube *cube = parse (text, strlen (text), &error);

  fail_unless (cube != NULL, "%s: %s", text, error ? error->message : "");
  return cube;
}

GST_START_TEST (test_files_as_people_save_them)
{
  static const gchar *const texts[] = {
    CURVES,
    "\xef\xbb\xbfLUT_1D_SIZE 2\r\n0 0.25 0.5\r\n1 -2 300\r\n\r\n",
    "LUT_1D_SIZE 2\r0 0.25 0.5\r1 -2 300",
    "# Caf\xe9\n\n  TITLE\"1,5\"\nBMD_TITLE x\nLUT_1D_SIZE 2\n0 0.25 0.5\n1 -2 300\n",
    "\tlut_1d_size\t2 # two\n0\t.25  +0.5# a\n#\n1. -2 300 \n",
    "LUT_1D_SIZE 2.0\nDOMAIN_MIN 0 0 0\n0e0 2.5E-1 5e-01\n1 -2.0e+000 3E2\nDOMAIN_MAX 1 1 1\n",
  };
  static const gfloat rows[] = { 0, 0.25F, 0.5F, 1, -2, 300 };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GstClvCube) cube = parse_good (texts[i]);

    fail_unless (cube->curves.size == 2 && cube->lattice.size == 0 && cube->rows->len == 2);
    for (guint k = 0; k < G_N_ELEMENTS (rows); k++) {
      fail_unless (g_array_index (cube->rows, gfloat, k) == rows[k], "%s", texts[i]);
      fail_unless (cube->curves.min[k % 3] == 0 && cube->curves.max[k % 3] == 1);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_domains)
{
  g_autoptr (GstClvCube) adobe =
      parse_good ("LUT_3D_SIZE 2\nDOMAIN_MIN -1 0 1\nDOMAIN_MAX 1 2 3\n" CORNERS);
  g_autoptr (GstClvCube) resolve = parse_good (SHAPED);
  g_autoptr (GstClvCube) video = parse_good ("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" SHAPED);

  for (gint c = 0; c < 3; c++) {
    fail_unless (adobe->lattice.min[c] == c - 1 && adobe->lattice.max[c] == c + 1);
    fail_unless (resolve->curves.min[c] == -1 && resolve->curves.max[c] == 3);
    fail_unless (resolve->lattice.min[c] == 0 && resolve->lattice.max[c] == 2);
    fail_unless (fabs (video->curves.max[c] - (3 * 1023 - 64) / 876.0) < 1e-12);
    fail_unless (video->lattice.max[c] == 2 && g_array_index (video->rows, gfloat, 3 + c) == 2);
    fail_unless (fabs (g_array_index (video->rows, gfloat, 6 + c) + 64 / 876.0) < 1e-7);
  }
}
GST_END_TEST;

GST_START_TEST (test_errors_name_the_line_and_the_cause)
{
  static const gchar *const cases[][2] = {
    { "LUT_3D_SIZE 3\n" CORNERS "\n# end\n",
        "line 9: the table ends after 8 rows, but its size asks for 27" },
    { "LUT_3D_SIZE 2\n" CORNERS "1 1 1\n", "line 10: there are more rows than the 8" },
    { "LUT_1D_SIZE 2\n0 0 0\n1 NaN 1\n", "line 3: \"NaN\" is NaN" },
    { "LUT_1D_SIZE 2\nnan 0 0\n", "line 2: \"nan\" is NaN" },
    { "LUT_1D_SIZE 2\n-inf 0 0\n", "line 2: \"-inf\" is infinite" },
    { "LUT_1D_SIZE 2\n1e39 0 0\n", "line 2: \"1e39\" is infinite or too large" },
    { "LUT_1D_SIZE 2\n0,5 0,5 0,5\n", "line 2: \"0,5\" has a comma" },
    { "LUT_1D_SIZE 2\n0 0 0.5f\n", "line 2: \"0.5f\" is not a number" },
    { "LUT_1D_SIZE 2\n0 0\n0 1 1 1\n", "line 2: a row needs 3 numbers, and has 2" },
    { "LUT_1D_SIZE 2\n0 0 0 1\n", "line 2: a row needs 3 numbers, and has 4" },
    { "\nLUT_3D_SIZE 130\n",
        "line 2: LUT_3D_SIZE is 130, and must be a whole number from 2 to 129" },
    { "LUT_1D_SIZE 65537\n", "from 2 to 65536" },
    { "LUT_3D_SIZE 4294967298\n", "from 2 to 129" },
    { "LUT_3D_SIZE 1\n0 0 0\n", "from 2 to 129" },
    { "LUT_3D_SIZE 2.5\n", "whole number" },
    { "LUT_3D_SIZE\n2\n", "line 1: LUT_3D_SIZE needs 1 number, and has 0" },
    { CORNERS, "line 1: numbers come before LUT_3D_SIZE" },
    { "# nothing\n", "line 1: the file ends without LUT_3D_SIZE" },
    { CURVES CURVES, "line 4: LUT_1D_SIZE stands in line 1 already" },
    { "<?xml version\n", "line 1: \"<?xml\" is neither a number nor a keyword" },
    { "DOMAIN_MAX 1 0 1\n" CURVES, "line 1: the domain goes from 0 to 0" },
    { "DOMAIN_MAX 1 1 1\nLUT_1D_INPUT_RANGE 0 2\n" CURVES, "line 2: DOMAIN_MAX and LUT_1D_INPUT" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (parse (cases[i][0], strlen (cases[i][0]), &error), "%s", cases[i][0]);
    fail_unless (strstr (error->message, cases[i][1]), "%s: %s", cases[i][1], error->message);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_file_past_the_limit)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *path = NULL;
  const gint fd = g_file_open_tmp ("clvision-XXXXXX.cube", &path, NULL);

  fail_unless (ftruncate (fd, GST_CLV_CUBE_MAX_BYTES + 1) == 0);
  fail_if (gst_clv_cube_load (path, &error));
  fail_unless (strstr (error->message, "over 192 MiB"), "%s", error->message);
  g_close (fd, NULL);
  g_remove (path);
}
GST_END_TEST;

static void
damage (GString *text, GRand *random)
{
  static const gchar *const pieces[] = { "\n", "\r", " ", "\t", "#", ",", "\"", "-", ".", "e", "0",
    "9", "1e308", "1e-320", "nan", "inf", "0x", "\xff\xfe", "\xc3", "\n1 1 1\n",
    "\nLUT_3D_SIZE 2\n", "\nLUT_1D_SIZE ", "\nDOMAIN_MIN 1 1 1\n", "\nDOMAIN_MAX ",
    "\nLUT_IN_VIDEO_RANGE\n", "\nLUT_OUT_VIDEO_RANGE\n", "TITLE" };
  const gsize at = g_rand_int_range (random, 0, text->len + 1);
  const gsize wanted = g_rand_int_range (random, 1, 20), length = MIN (wanted, text->len - at);
  g_autofree gchar *part = g_strndup (text->str + at, length);

  switch (g_rand_int_range (random, 0, 6)) {
    case 0:
      g_string_erase (text, at, length);
      break;
    case 1:
      g_string_insert (text, g_rand_int_range (random, 0, text->len + 1), part);
      break;
    case 2:
      g_string_insert_c (text, at, (gchar) g_rand_int_range (random, 0, 256));
      break;
    default:
      g_string_insert (text, at, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
  }
}

static gboolean
is_usable (const GstClvCube *cube)
{
  const guint side = cube->lattice.size;
  gboolean usable = cube->rows->len == cube->curves.size + side * side * side &&
      cube->rows->len > 0 && cube->curves.size != 1 && side != 1;

  for (guint c = 0; c < 3; c++) {
    usable &= cube->curves.min[c] < cube->curves.max[c];
    usable &= cube->lattice.min[c] < cube->lattice.max[c];
  }
  for (guint i = 0; i < 3 * cube->rows->len; i++)
    usable &= isfinite (g_array_index (cube->rows, gfloat, i)) != 0;
  return usable;
}

GST_START_TEST (test_damaged_files)
{
  static const gchar *const samples[] = { CURVES, "LUT_3D_SIZE 2\n" CORNERS, SHAPED };
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 1));
  const guint rounds = clv_test_getenv_number ("CLV_FUZZ_ROUNDS", 20000);
  guint n_read = 0;

  for (guint round = 0; round < rounds; round++) {
    g_autoptr (GString) text = g_string_new (samples[round % G_N_ELEMENTS (samples)]);
    g_autoptr (GError) error = NULL;

    for (gint i = g_rand_int_range (random, 1, 4); i > 0; i--)
      damage (text, random);

    g_autoptr (GstClvCube) cube = parse (text->str, text->len, &error);
    if (cube ? !is_usable (cube) : !error || !g_utf8_validate (error->message, -1, NULL))
      fail ("neither a usable table nor a message for: %s", text->str);
    n_read += cube != NULL;
  }
  fail_unless (n_read > 0 && n_read < rounds, "%u of %u were read", n_read, rounds);
}
GST_END_TEST;

static Suite *
lut_cube_suite (void)
{
  Suite *suite = suite_create ("lut-cube");
  TCase *test_case = clv_test_case_new (suite, "cube");

  tcase_add_test (test_case, test_files_as_people_save_them);
  tcase_add_test (test_case, test_domains);
  tcase_add_test (test_case, test_errors_name_the_line_and_the_cause);
  tcase_add_test (test_case, test_a_file_past_the_limit);
  tcase_add_test (test_case, test_damaged_files);
  return suite;
}

GST_CHECK_MAIN (lut_cube)

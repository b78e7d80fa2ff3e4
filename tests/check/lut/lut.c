/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cllut beside a reference in double precision. */

#include <glib/gstdio.h>
#include <math.h>

#include "clvision/filter/companion.h"
#include "picture.h"

#define WIDTH 21
#define HEIGHT 7
#define PADDING 12
#define CURVE 5
#define SIDE 3
#define BT709 "I420, colorimetry=bt709"

static GStrv formats;

/* Random curves for -0.25 to 1.5 and a random lattice for 0.125 to 1, in a file. */
typedef struct {
  gboolean has_curves;
  gboolean has_lattice;
  gdouble rows[CURVE + SIDE * SIDE * SIDE][3];
  gchar *path;
} Table;

static void
table_clear (Table *table)
{
  g_remove (table->path);
  g_free (table->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

static Table
table_new (gboolean has_curves, gboolean has_lattice)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (has_curves + 2 * has_lattice);
  g_autoptr (GString) text = g_string_new (NULL);
  Table table = { has_curves, has_lattice };

  if (has_curves)
    g_string_append_printf (text, "LUT_1D_SIZE %d\nLUT_1D_INPUT_RANGE -0.25 1.5\n", CURVE);
  if (has_lattice)
    g_string_append_printf (text, "LUT_3D_SIZE %d\nLUT_3D_INPUT_RANGE 0.125 1\n", SIDE);
  for (guint i = has_curves ? 0 : CURVE; i < (has_lattice ? G_N_ELEMENTS (table.rows) : CURVE);
       i++) {
    for (guint c = 0; c < 3; c++) {
      const gint thousandths = g_rand_int_range (random, -100, 1100);

      table.rows[i][c] = thousandths / 1000.0;
      g_string_append_printf (text, "%de-3%c", thousandths, c < 2 ? ' ' : '\n');
    }
  }
  g_close (g_file_open_tmp ("clvision-XXXXXX.cube", &table.path, NULL), NULL);
  fail_unless (g_file_set_contents (table.path, text->str, -1, NULL));
  return table;
}

static gdouble
find_place (gdouble value, gdouble min, gdouble max, gint size)
{
  return isnan (value) ? 0 : CLAMP ((value - min) / (max - min), 0, 1) * (size - 1);
}

/* Each point's weight is a tent, which in a lattice of tetrahedra has this closed form. */
static void
look_up (const Table *table, gdouble rgb[3])
{
  gdouble at[3];

  for (guint c = 0; c < 3 && table->has_curves; c++) {
    const gdouble place = find_place (rgb[c], -0.25, 1.5, CURVE);

    rgb[c] = 0;
    for (gint i = 0; i < CURVE; i++)
      rgb[c] += MAX (1 - fabs (place - i), 0) * table->rows[i][c];
  }
  if (!table->has_lattice)
    return;
  for (guint c = 0; c < 3; c++) {
    at[c] = find_place (rgb[c], 0.125, 1, SIDE);
    rgb[c] = 0;
  }
  for (gint i = 0; i < SIDE * SIDE * SIDE; i++) {
    const gint point[] = { i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE };
    gdouble ahead = 0, behind = 0;

    for (guint c = 0; c < 3; c++) {
      ahead = MAX (ahead, at[c] - point[c]);
      behind = MAX (behind, point[c] - at[c]);
    }
    for (guint c = 0; c < 3; c++)
      rgb[c] += MAX (1 - ahead - behind, 0) * table->rows[CURVE + i][c];
  }
}

typedef struct {
  gboolean is_yuv;
  gdouble red, blue; /* Their weights in luma. */
  gdouble black[3], span[3];
} Encoding;

static Encoding
find_encoding (const ClvPicture *picture)
{
  const GstVideoColorimetry *colorimetry = &picture->info.colorimetry;
  const gboolean is_limited =
      !picture->is_array && colorimetry->range == GST_VIDEO_COLOR_RANGE_16_235;
  const gdouble level = (picture->full_scale + 1) / 256;
  Encoding encoding = { !picture->is_array && GST_VIDEO_INFO_IS_YUV (&picture->info) };

  if (encoding.is_yuv)
    gst_video_color_matrix_get_Kr_Kb (colorimetry->matrix, &encoding.red, &encoding.blue);
  for (guint c = 0; c < 3; c++) {
    const gboolean is_chroma = encoding.is_yuv && c > 0;

    encoding.black[c] = (is_chroma ? 128 : is_limited ? 16 : 0) * level;
    encoding.span[c] = is_limited ? (is_chroma ? 224 : 219) * level : picture->full_scale;
  }
  return encoding;
}

static gdouble *
sample_of (const ClvPicture *picture, guint c, gint x, gint y)
{
  const GstVideoFormatInfo *format = picture->is_array ? NULL : picture->info.finfo;

  return clv_plane_at (
      &picture->planes[c], format ? x >> format->w_sub[c] : x, format ? y >> format->h_sub[c] : y);
}

static void
grade_pixel (const Table *table, gdouble strength, Encoding from, Encoding to, gdouble v[3])
{
  for (guint c = 0; c < 3; c++)
    v[c] = (v[c] - from.black[c]) / from.span[c];
  if (from.is_yuv) {
    const gdouble luma = v[0], blue = luma + 2 * (1 - from.blue) * v[1];

    v[0] = luma + 2 * (1 - from.red) * v[2];
    v[1] = (luma - from.red * v[0] - from.blue * blue) / (1 - from.red - from.blue);
    v[2] = blue;
  }

  gdouble rgb[] = { v[0], v[1], v[2] };
  look_up (table, rgb);
  for (guint c = 0; c < 3; c++)
    v[c] = rgb[c] = strength < 1 ? (1 - strength) * v[c] + strength * rgb[c] : rgb[c];
  if (to.is_yuv) {
    v[0] = to.red * rgb[0] + (1 - to.red - to.blue) * rgb[1] + to.blue * rgb[2];
    v[1] = (rgb[2] - v[0]) / (2 * (1 - to.blue));
    v[2] = (rgb[0] - v[0]) / (2 * (1 - to.red));
  }
  for (guint c = 0; c < 3; c++)
    v[c] = to.black[c] + v[c] * to.span[c];
}

static ClvPicture *
grade (const Table *table, gdouble strength, const ClvPicture *input, const ClvPicture *like)
{
  g_autoptr (ClvPicture) counts = clv_picture_new_like (like);
  ClvPicture *result = clv_picture_new_like (like);

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const gint x = i % WIDTH, y = i / WIDTH;
    gdouble v[4];

    for (guint c = 0; c < 4; c++)
      v[c] = *sample_of (input, MIN (c, input->n_planes - 1), x, y);
    grade_pixel (table, strength, find_encoding (input), find_encoding (like), v);
    if (input->n_planes == 1)
      v[0] = 0.299 * v[0] + 0.587 * v[1] + 0.114 * v[2];
    for (guint c = 0; c < input->n_planes; c++) {
      gdouble *mean = sample_of (result, c, x, y);

      *mean += (v[c] - *mean) / ++*sample_of (counts, c, x, y);
    }
  }
  for (guint c = 0; c < result->n_planes && !result->is_array; c++) {
    const ClvPlane *plane = &result->planes[c];

    for (gint i = 0; i < plane->width * plane->height; i++)
      plane->values[i] = CLAMP (plane->values[i], 0, result->full_scale);
  }
  return result;
}

static ClvPicture *
random_picture (const gchar *format)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  ClvPicture *picture = clv_picture_new (format, WIDTH, HEIGHT);

  clv_picture_randomize (picture, random);
  return picture;
}

static void
set (GstHarness *harness, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (clv_harness_get (harness, "cllut")), property, value);
}

static void
expect_grade (GstHarness *harness, const Table *table, gdouble strength, const ClvPicture *input)
{
  g_autoptr (ClvPicture) expected = grade (table, strength, input, input);
  g_autoptr (ClvPicture) result = clv_picture_process (harness, input, PADDING);

  clv_picture_expect (result, expected, 0.5 * !input->is_array + 1e-5 * input->full_scale, "grade");
}

GST_START_TEST (test_each_kind_of_table_in_a_format)
{
  g_autoptr (ClvPicture) input = random_picture (formats[__i__]);
  GstHarness *harness = clv_harness_new ("cllut", NULL);

  for (gint kind = 1; kind <= 3; kind++) {
    g_auto (Table) table = table_new (kind & 1, kind >> 1);

    set (harness, "location", table.path);
    set (harness, "strength", "1");
    expect_grade (harness, &table, 1, input);
    set (harness, "strength", "0.25");
    expect_grade (harness, &table, 0.25, input);
  }
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "cllut"), "builds"), 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_no_number_leads_outside_the_table)
{
  static const gdouble odd[] = { NAN, INFINITY, -INFINITY, 3e38, -3e38, 1, 0 };
  g_autoptr (ClvPicture) input = random_picture ("F32x4");
  GstHarness *harness = clv_harness_new ("cllut", NULL);

  for (guint i = 0; i < WIDTH * HEIGHT; i++) {
    for (guint c = 0, digits = i; c < 3; c++, digits /= G_N_ELEMENTS (odd))
      input->planes[c].values[i] = odd[digits % G_N_ELEMENTS (odd)];
  }
  for (gint has_curves = FALSE; has_curves <= TRUE; has_curves++) {
    g_auto (Table) table = table_new (has_curves, TRUE);

    set (harness, "location", table.path);
    expect_grade (harness, &table, 1, input);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static void
expect_untouched (GstHarness *harness, const ClvPicture *picture)
{
  g_autoptr (GstBuffer) input = clv_picture_to_buffer (picture, 0);

  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  g_autoptr (GstBuffer) output = clv_harness_process (harness, gst_buffer_ref (input));
  fail_unless (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
}

GST_START_TEST (test_changes_while_playing)
{
  g_autoptr (ClvPicture) input = random_picture (BT709);
  g_auto (Table) first = table_new (FALSE, TRUE);
  g_auto (Table) second = table_new (TRUE, FALSE);
  GstHarness *harness = clv_harness_new ("cllut", NULL);

  expect_untouched (harness, input);
  set (harness, "location", first.path);
  expect_grade (harness, &first, 1, input);

  fail_unless (g_file_set_contents (first.path, "LUT_3D_SIZE 2\n0 0\n", -1, NULL));
  set (harness, "location", first.path);
  expect_grade (harness, &first, 1, input);
  set (harness, "strength", "0.5");
  expect_grade (harness, &first, 0.5, input);
  g_autoptr (GstMessage) warning = clv_harness_pop_message (harness, GST_MESSAGE_WARNING);
  g_autoptr (GError) error = NULL;
  gst_message_parse_warning (warning, &error, NULL);
  fail_unless (strstr (error->message, first.path) && strstr (error->message, "line 2"));
  fail_if (clv_harness_pop_message (harness, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));

  fail_unless (g_rename (second.path, first.path) == 0);
  set (harness, "location", first.path);
  expect_grade (harness, &second, 0.5, input);
  set (harness, "strength", "0");
  expect_untouched (harness, input);
  g_object_set (clv_harness_get (harness, "cllut"), "strength", 1.0, "location", NULL, NULL);
  expect_untouched (harness, input);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_bad_first_file_is_an_error)
{
  g_autoptr (ClvPicture) input = random_picture (BT709);
  GstHarness *harness = clv_harness_new ("cllut location=/absent.cube", NULL);

  gst_harness_set_src_caps (harness, gst_caps_ref (input->caps));
  fail_unless_equals_int (
      gst_harness_push (harness, clv_picture_to_buffer (input, 0)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "Cannot read location=/absent.cube");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_downstream_names_what_the_table_makes)
{
  static const gchar *const cases[][3] = {
    { "I420, colorimetry=bt2100-pq, content-light-level=(string)1000:400", "colorimetry=bt709",
        BT709 },
    { "I420, colorimetry=bt2100-pq, content-light-level=(string)1000:400",
        "colorimetry=(string)1:6:14:7",
        "I420, colorimetry=(string)1:6:14:7, content-light-level=(string)1000:400" },
    { "I420, colorimetry=bt601", "colorimetry={ bt709, bt601 }", "I420, colorimetry=bt601" },
    { "I420", "colorimetry={ bt709, bt601 }", "I420, colorimetry=bt601" },
    { "I420", "colorimetry=bt709", BT709 },
  };
  g_auto (Table) table = table_new (FALSE, TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ClvPicture) input = random_picture (cases[i][0]);
    g_autoptr (ClvPicture) result = random_picture (cases[i][2]);
    g_autoptr (ClvPicture) expected = grade (&table, 1, input, result);
    g_autofree gchar *asked = g_strconcat ("video/x-raw, ", cases[i][1], NULL);
    GstHarness *harness = clv_harness_new ("cllut", NULL);

    set (harness, "location", table.path);
    gst_harness_set_sink_caps_str (harness, asked);
    gst_harness_set_src_caps (harness, gst_caps_ref (input->caps));
    g_autoptr (GstBuffer) output = clv_harness_process (harness, clv_picture_to_buffer (input, 0));
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
    fail_unless (gst_caps_is_equal (caps, result->caps), "%s", gst_caps_to_string (caps));
    clv_picture_read_buffer (result, output);
    clv_picture_expect (result, expected, 0.503, cases[i][0]);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_region_and_matte)
{
  g_auto (Table) table = table_new (FALSE, TRUE);
  g_autoptr (ClvPicture) input = random_picture ("F32x4");
  g_autoptr (ClvPicture) matte = clv_picture_new ("F32x1", WIDTH, HEIGHT);
  g_autoptr (ClvPicture) result = clv_picture_new_like (input);
  g_autoptr (ClvPicture) expected = grade (&table, 0.25, input, input);
  g_autoptr (ClvPicture) whole = grade (&table, 1, input, input);
  GstHarness *harness = clv_harness_new ("cllut matte=blend region=<0,0,21,3>", NULL);
  GstBuffer *frame = clv_picture_to_buffer (input, 0);

  for (guint c = 0; c < 4; c++)
    memcpy (expected->planes[c].values, whole->planes[c].values, sizeof (gdouble[3][WIDTH]));
  clv_plane_fill (&matte->planes[0], 0.25);
  g_autoptr (GstBuffer) companion = clv_picture_to_buffer (matte, 0);
  gst_clv_companion_attach (frame, companion, matte->caps);
  set (harness, "location", table.path);
  gst_harness_set_src_caps (harness, gst_caps_ref (input->caps));
  g_autoptr (GstBuffer) output = clv_harness_process (harness, frame);
  clv_picture_read_buffer (result, output);
  clv_picture_expect (result, expected, 1e-5, "masked");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
lut_suite (void)
{
  Suite *suite = suite_create ("lut");
  TCase *test_case = clv_test_case_new (suite, "lut");

  /* The picture path has the sweep over all formats, in the tests of clprogram. */
  formats = g_strsplit (
      clv_test_is_thorough () ? BT709 ";F32x4;GRAY16_BE;xRGB;Y41B;Y210;A420_10LE" : BT709 ";F32x4",
      ";", -1);
  tcase_add_loop_test (test_case, test_each_kind_of_table_in_a_format, 0, g_strv_length (formats));
  tcase_add_test (test_case, test_no_number_leads_outside_the_table);
  tcase_add_test (test_case, test_changes_while_playing);
  tcase_add_test (test_case, test_a_bad_first_file_is_an_error);
  tcase_add_test (test_case, test_downstream_names_what_the_table_makes);
  tcase_add_test (test_case, test_region_and_matte);
  tcase_add_loop_test (clv_test_case_new_plain (suite), test_each_kind_of_table_in_a_format, 0,
      g_strv_length (formats));
  return suite;
}

GST_CHECK_MAIN (lut)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Small inputs whose right values are easy to work out. */

#include <math.h>

#include "picture.h"

#define NINE_ONES "taps-x=<1,1,1,1,1,1,1,1,1>"

static ClvPicture *
run (const gchar *properties, const ClvPicture *picture, gint padding)
{
  g_autofree gchar *description = g_strconcat ("clconvolve ", properties, NULL);
  GstHarness *harness = clv_harness_new (description, NULL);
  ClvPicture *result = clv_picture_process (harness, picture, padding);

  gst_harness_teardown (harness);
  return result;
}

static const struct {
  const gchar *format, *properties;
  gint width;
  gdouble in[5], out[5];
} rows[] = {
  { "F32x1", "taps-x=<1,2,3> normalize=false", 5, { 0, 0, 1, 0, 0 }, { 0, 1, 2, 3, 0 } },
  { "F32x1", "taps-x=<1,2,1>", 5, { NAN, 4, 4, 4, 4 }, { NAN, NAN, 4, 4, 4 } },
  { "F32x1", "taps-x=<1,2,1> ignore-zero=true", 4, { 4, NAN, 0, 8 }, { 4, NAN, 0, 8 } },
  { "F32x1", "taps-x=<1,2,1> ignore-zero=true", 5, { 1, INFINITY, 1, -INFINITY, 1 },
      { 1, INFINITY, 1, -INFINITY, 1 } },
  { "F32x1", "taps-x=<1,0,-1> ignore-zero=true", 3, { 1, 3, INFINITY }, { 2, 2, INFINITY } },
  { "GRAY8", "taps-x=<1,0,0>", 3, { 10, 20, 30 }, { 20, 30, 30 } },
  { "GRAY8", "taps-x=<1,0,0> border=zero", 3, { 10, 20, 30 }, { 20, 30, 0 } },
  { "GRAY8", "taps-x=<1,0,0> border=mirror", 3, { 10, 20, 30 }, { 20, 30, 20 } },
  { "GRAY8", "taps-x=<1,0,0> border=wrap", 3, { 10, 20, 30 }, { 20, 30, 10 } },
  { "GRAY8", NINE_ONES, 3, { 0, 18, 90 }, { 32, 42, 52 } },
  { "GRAY8", NINE_ONES " border=zero", 3, { 0, 18, 90 }, { 12, 12, 12 } },
  { "GRAY8", NINE_ONES " border=mirror", 3, { 0, 18, 90 }, { 28, 30, 38 } },
  { "GRAY8", NINE_ONES " border=wrap", 3, { 0, 18, 90 }, { 36, 36, 36 } },
  { "GRAY8", "taps-x=<1,2,1> amount=1", 4, { 100, 100, 200, 200 }, { 100, 75, 225, 200 } },
  { "GRAY8", "taps-x=<1,2,1> amount=1 threshold=0.05", 5, { 100, 120, 120, 200, 200 },
      { 100, 120, 100, 220, 200 } },
  { "GRAY8", "sigma=0 sigma-y=9", 3, { 1, 200, 3 }, { 1, 200, 3 } },
  { "GRAY8", "taps-x=<0.1,0.2,-0.3>", 3, { 0, 100, 100 }, { 10, 30, 0 } },
  { "GRAY8", "taps-x=<1e9> normalize=false", 2, { 0, 1 }, { 0, 255 } },
  { "GRAY8", "taps-x=<-1e9> normalize=false", 2, { 0, 1 }, { 0, 0 } },
  { "GRAY8", "sigma=0", 3, { 1, 200, 3 }, { 1, 200, 3 } },
  { "GRAY8", "sigma=1e-300", 3, { 1, 200, 3 }, { 1, 200, 3 } },
  { "GRAY8", "kernel=box", 3, { 0, 90, 0 }, { 30, 30, 30 } },
  { "GRAY8", "sigma=85 border=mirror", 1, { 77 }, { 77 } },
  { "GRAY16_LE", "taps-x=<1,2,1> ignore-zero=true", 4, { 1000, 0, 1000, 1004 },
      { 1000, 0, 1001, 1003 } },
};

GST_START_TEST (test_row)
{
  g_autoptr (ClvPicture) picture = clv_picture_new (rows[__i__].format, rows[__i__].width, 1);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (picture);

  memcpy (picture->planes[0].values, rows[__i__].in, rows[__i__].width * sizeof (gdouble));
  memcpy (expected->planes[0].values, rows[__i__].out, rows[__i__].width * sizeof (gdouble));
  g_autoptr (ClvPicture) actual = run (rows[__i__].properties, picture, 0);
  clv_picture_expect (actual, expected, 0, rows[__i__].properties);
}
GST_END_TEST;

static void
expect_flat (const gchar *properties, const gchar *format, gint width, gint height, gint padding,
    const gdouble *color)
{
  g_autoptr (ClvPicture) picture = clv_picture_new (format, width, height);

  for (guint c = 0; c < picture->n_planes; c++)
    clv_plane_fill (&picture->planes[c], color[c]);
  g_autoptr (ClvPicture) actual = run (properties, picture, padding);
  clv_picture_expect (actual, picture, 0, properties);
}

GST_START_TEST (test_padding_stays_out)
{
  expect_flat ("", "RGB", 3, 2, 8, (gdouble[4]){ 40, 40, 40 });
}
GST_END_TEST;

GST_START_TEST (test_last_chroma_row_and_column)
{
  const gboolean small = clv_test_is_simulated ();

  expect_flat ("", "I420", small ? 21 : 321, small ? 11 : 241, 0, (gdouble[4]){ 81, 90, 240 });
}
GST_END_TEST;

GST_START_TEST (test_zero_border_is_black)
{
  expect_flat ("border=zero", "I420", 9, 7, 0, (gdouble[4]){ 16, 128, 128 });
  expect_flat ("border=zero", "P010_10LE", 9, 7, 0, (gdouble[4]){ 64, 512, 512 });
  expect_flat ("border=zero", "I420, colorimetry=1:4:0:0", 9, 7, 0, (gdouble[4]){ 0, 128, 128 });
}
GST_END_TEST;

GST_START_TEST (test_flat_stays_flat_at_any_radius)
{
  static const gchar *const formats[] = { "GRAY8", "GRAY16_LE", "RGBA", "ARGB64" };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  GObject *element = G_OBJECT (clv_harness_get (harness, "clconvolve"));

  for (guint n = 0; n < 2 * G_N_ELEMENTS (formats); n++) {
    g_autoptr (ClvPicture) picture = clv_picture_new (formats[n / 2], 70, 5);

    for (guint c = 0; c < picture->n_planes; c++)
      clv_plane_fill (&picture->planes[c], picture->full_scale - (n % 2) * 37 * (c + 1));
    for (gint step = 1; step <= 2 * 128; step++) {
      gst_util_set_object_arg (element, "kernel", step % 2 ? "gaussian" : "box");
      g_object_set (element, "sigma", step * 85.0 / 256, "radius", step % 2 ? 0 : step, NULL);
      g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
      clv_picture_expect (actual, picture, 0, formats[n / 2]);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The longest sums, with their rounding errors magnified the most. */
GST_START_TEST (test_flat_stays_flat_under_the_strongest_sharpening)
{
  expect_flat ("sigma=85 radius=256 amount=100", "BGRx", 9, 3, 0, (gdouble[4]){ 253, 239, 131 });
}
GST_END_TEST;

GST_START_TEST (test_huge_floats_do_not_overflow)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("F32x1", 70, 3);

  clv_plane_fill (&picture->planes[0], 0x1.8p127);
  g_autoptr (ClvPicture) actual = run ("taps-x=<1,2,1> taps-y=<1,2,1>", picture, 0);
  clv_picture_expect (actual, picture, 0, "huge floats");
}
GST_END_TEST;

GST_START_TEST (test_huge_gains_saturate)
{
  expect_flat ("taps-x=<1e9> normalize=false", "BGRx", 40, 1, 0, (gdouble[4]){ 255, 0, 255 });
}
GST_END_TEST;

GST_START_TEST (test_rounding_is_unbiased)
{
  /* The second filter's exact results are ties half of the time. */
  static const gchar *const filters[][2] = { { "sigma=0.7 border=wrap", "GRAY8" },
    { "taps-x=<0,1,1> border=wrap", "GRAY8" }, { "sigma=2.6 border=wrap", "BGRx" } };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint n = 0; n < G_N_ELEMENTS (filters); n++) {
    g_autoptr (ClvPicture) picture = clv_picture_new (filters[n][1], 256, 255);
    gdouble drift = 0;

    clv_picture_randomize (picture, random);
    g_autoptr (ClvPicture) actual = run (filters[n][0], picture, 0);
    for (gint i = 0; i < 256 * 255; i++)
      drift += (actual->planes[0].values[i] - picture->planes[0].values[i]) / (256 * 255);
    fail_unless (fabs (drift) < 0.01, "%s moves the mean by %g", filters[n][0], drift);
  }
}
GST_END_TEST;

static void
expect_middle (const gchar *properties, const gdouble pixels[3][4], const gdouble *middle)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBA", 3, 1);

  for (gint i = 0; i < 12; i++)
    picture->planes[i % 4].values[i / 4] = pixels[i / 4][i % 4];
  g_autoptr (ClvPicture) actual = run (properties, picture, 0);
  for (gint c = 0; c < 4; c++)
    fail_unless_equals_float (actual->planes[c].values[1], middle[c]);
}

GST_START_TEST (test_alpha_modes)
{
  static const gdouble edge[3][4] = { { 255, 0, 0, 255 }, { 0, 255, 0, 0 }, { 0, 255, 0, 0 } };
  static const gdouble hidden[3][4] = { { 200, 0, 0, 0 }, { 0, 100, 0, 0 }, { 0, 100, 0, 0 } };
  static const gdouble opaque[3][4] = { { 10, 0, 0, 255 }, { 0, 0, 0, 255 }, { 50, 9, 0, 255 } };

  expect_middle ("taps-x=<1,2,1>", edge, (gdouble[]){ 255, 0, 0, 64 });
  expect_middle ("taps-x=<1,2,1> alpha-mode=independent", edge, (gdouble[]){ 64, 191, 0, 64 });
  expect_middle ("taps-x=<1,2,1> alpha-mode=keep", edge, (gdouble[]){ 64, 191, 0, 0 });
  expect_middle ("taps-x=<1,2,1>", hidden, (gdouble[]){ 50, 75, 0, 0 });
  expect_middle ("taps-x=<1,0,-1>", opaque, (gdouble[]){ 40, 9, 0, 255 });
  expect_middle ("taps-x=<1,0,-1> alpha-mode=weighted", opaque, (gdouble[]){ 40, 9, 0, 0 });
  expect_middle ("taps-x=<-1,3,-1> alpha-mode=weighted", edge, (gdouble[]){ 255, 0, 0, 0 });
}
GST_END_TEST;

GST_START_TEST (test_sobel_on_a_ramp)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 12, 4);

  for (gint i = 0; i < 12 * 4; i++)
    picture->planes[0].values[i] = 10 * (i % 12);
  g_autoptr (ClvPicture) actual = run ("taps-x=<1,0,-1> taps-y=<1,2,1> offset=0.5", picture, 0);
  for (gint i = 0; i < 12 * 4; i++)
    fail_unless (i % 12 == 0 || i % 12 == 11 || fabs (actual->planes[0].values[i] - 147.5) == 0.5);
}
GST_END_TEST;

/* The centre and the width, in luma pixels, of an edge that rises by 200 along the first row. */
static void
measure_edge (const ClvPlane *plane, gint subsampling, gdouble *centre, gdouble *width)
{
  gdouble squares = 0;

  *centre = 0;
  for (gint x = 1; x < plane->width; x++) {
    const gdouble share = (plane->values[x] - plane->values[x - 1]) / 200;
    *centre += share * x * subsampling;
    squares += share * pow (x * subsampling, 2);
  }
  *width = sqrt (squares - *centre * *centre);
}

GST_START_TEST (test_luma_and_chroma_edges_agree)
{
  static const gchar *const filters[] = { "sigma=3", "kernel=box radius=4", "kernel=box radius=5" };
  g_autoptr (ClvPicture) picture = clv_picture_new ("I420", 40, 2);
  gdouble luma_centre, luma_width, chroma_centre, chroma_width;

  for (gint c = 0; c < 3; c++) {
    const ClvPlane *plane = &picture->planes[c];
    for (gint i = 0; i < plane->width * plane->height; i++)
      plane->values[i] = i % plane->width < plane->width / 2 ? 20 : 220;
  }
  for (guint n = 0; n < G_N_ELEMENTS (filters); n++) {
    g_autoptr (ClvPicture) actual = run (filters[n], picture, 0);

    measure_edge (&actual->planes[0], 1, &luma_centre, &luma_width);
    measure_edge (&actual->planes[1], 2, &chroma_centre, &chroma_width);
    fail_unless (fabs (luma_centre - 20) < 0.05 && fabs (chroma_centre - 20) < 0.05);
    fail_unless (fabs (luma_width - chroma_width) < 0.15, "%g and %g", luma_width, chroma_width);
  }
}
GST_END_TEST;

/* One tap, three pixels to the right, is half at each of the chroma offsets 1 and 2. */
GST_START_TEST (test_custom_taps_on_chroma)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("I420", 8, 2);

  clv_plane_fill (&picture->planes[2], 128);
  picture->planes[1].values[1] = 200;
  g_autoptr (ClvPicture) moved = run ("taps-x=<0,0,0,0,0,0,1> chroma=filter", picture, 0);
  g_autoptr (ClvPicture) edges = run ("taps-x=<1,0,-1> chroma=filter", picture, 0);
  for (gint x = 0; x < 4; x++) {
    fail_unless_equals_float (moved->planes[1].values[x], (x < 2 ? 0 : 100));
    fail_unless_equals_float (edges->planes[2].values[x], 128);
  }
}
GST_END_TEST;

GST_START_TEST (test_mixed_interlacing_follows_the_flag)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8, interlace-mode=mixed", 1, 4);
  g_autoptr (ClvPicture) fields = clv_picture_new_like (picture);
  GstHarness *harness = clv_harness_new ("clconvolve taps-y=<1,2,1> border=wrap", NULL);

  picture->planes[0].values[1] = picture->planes[0].values[3] = 200;
  g_autoptr (ClvPicture) progressive = clv_picture_process (harness, picture, 0);
  for (gint y = 0; y < 4; y++)
    fail_unless_equals_float (progressive->planes[0].values[y], 100);

  GstBuffer *input = clv_picture_to_buffer (picture, 0);
  GST_BUFFER_FLAG_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  clv_picture_read_buffer (fields, output);
  clv_picture_expect (fields, picture, 0, "fields");
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Fills a frame with 128, but its last row with @last. Returns the output's bytes. */
static GBytes *
run_ntsc (const gchar *properties, const gchar *format, guint8 last, gsize *row_size)
{
  const gboolean small = clv_test_is_simulated ();
  g_autofree gchar *description = g_strconcat ("clconvolve ", properties, NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new (format, small ? 16 : 720, small ? 6 : 486);
  GstHarness *harness = clv_harness_new (description, NULL);
  gsize size = picture->info.size;
  GstBuffer *input = gst_buffer_new_allocate (NULL, size, NULL);
  gpointer bytes;

  *row_size = picture->info.stride[1];
  gst_buffer_memset (input, 0, 128, size);
  gst_buffer_memset (input, size - *row_size, last, *row_size);
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  GstBuffer *output = clv_harness_process (harness, input);
  gst_buffer_extract_dup (output, 0, size, &bytes, &size);
  gst_buffer_unref (output);
  gst_harness_teardown (harness);
  return g_bytes_new_take (bytes, size);
}

/* With 486 rows, each field has 122 rows of chroma. FFmpeg's decoders leave the last unwritten. */
GST_START_TEST (test_last_chroma_row_of_two_fields)
{
  static const struct {
    const gchar *properties;
    guint8 given, wanted;
  } cases[] = { { "", 128, 128 }, { "kernel=box", 8, 28 }, { "kernel=box border=mirror", 8, 48 },
    { "kernel=box border=wrap", 8, 48 }, { "amount=1", 8, 8 } };
  const gchar *format =
      __i__ ? "NV12, interlace-mode=interleaved" : "I420, interlace-mode=interleaved";

  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    gsize size, row_size;
    g_autoptr (GBytes) output = run_ntsc (cases[n].properties, format, cases[n].given, &row_size);
    const guint8 *bytes = g_bytes_get_data (output, &size);

    for (gsize i = 0; i < size; i++) {
      if (bytes[i] != (i < size - row_size ? 128 : cases[n].wanted))
        fail ("%s: byte %zu of %zu is %d", cases[n].properties, i, size, bytes[i]);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_box_takes_sigma)
{
  static const gdouble sigmas[] = { 0, 0.3, 1, 2, 20 };
  g_autoptr (ClvPicture) impulse = clv_picture_new ("F32x1", 81, 1);

  impulse->planes[0].values[40] = 1;
  for (guint n = 0; n < G_N_ELEMENTS (sigmas); n++) {
    g_autofree gchar *properties = g_strdup_printf ("kernel=box sigma=%g", sigmas[n]);
    g_autoptr (ClvPicture) actual = run (properties, impulse, 0);
    const gdouble *taps = actual->planes[0].values + 40;
    gdouble variance = 0;

    for (gint i = -40; i <= 40; i++)
      variance += i * i * taps[i];
    fail_unless (fabs (sqrt (variance) - sigmas[n]) < 1e-4, "%s: %g", properties, sqrt (variance));
    fail_unless (fabs (taps[(gint) sigmas[n]] - taps[0]) < 1e-6, "%s is not flat", properties);
  }
}
GST_END_TEST;

GST_START_TEST (test_large_box_keeps_small_floats)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("F32x1", 200, 200);

  clv_plane_fill (&picture->planes[0], 0.125);
  picture->planes[0].values[0] = 1e15;
  g_autoptr (ClvPicture) actual = run ("kernel=box radius=70", picture, 0);
  for (gint i = 0; i < 200 * 200; i++) {
    if (i % 200 > 70 || i / 200 > 70)
      fail_unless (fabs (actual->planes[0].values[i] - 0.125) < 1e-6);
  }
}
GST_END_TEST;

GST_START_TEST (test_unusable_settings)
{
  g_autoptr (GString) too_many = g_string_new ("clconvolve taps-y=<1");
  for (gint i = 1; i < 515; i++)
    g_string_append (too_many, ",1");
  g_string_append (too_many, ">");

  const gchar *const cases[][2] = {
    { "clconvolve taps-x=<1,1>", "taps-x has 2 taps" },
    { too_many->str, "taps-y has 515 taps" },
    { "clconvolve taps-x=<1e300> normalize=false", "taps-x are too large" },
    { "clconvolve taps-y=<1e308,1e308,1e308>", "taps-y are too large" },
    { "clconvolve ignore-zero=true", "ignore-zero needs input with one channel" },
  };
  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    GstHarness *harness =
        clv_harness_new (cases[n][0], "video/x-raw, format=RGBA, width=2, height=2, framerate=0/1");

    fail_unless_equals_int (
        gst_harness_push (harness, gst_harness_create_buffer (harness, 16)), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, cases[n][1]);
    fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_refused_values_change_nothing)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("clconvolve", NULL));
  GLogLevelFlags fatal = g_log_set_always_fatal (G_LOG_FATAL_MASK);
  gdouble sigma;

  /* GLib's versions differ in whether this is a warning or a critical. */
  _gst_check_expecting_log = TRUE;
  g_object_set (element, "sigma", (gdouble) NAN, NULL);
  g_object_set (element, "sigma", 1001.0, NULL);
  _gst_check_expecting_log = FALSE;
  g_log_set_always_fatal (fatal);

  g_object_get (element, "sigma", &sigma, NULL);
  fail_unless_equals_float (sigma, 1.2);
}
GST_END_TEST;

static Suite *
convolve_cases_suite (void)
{
  Suite *suite = suite_create ("convolve-cases");
  TCase *test_case = clv_test_case_new (suite, "cases");

  tcase_add_loop_test (test_case, test_row, 0, G_N_ELEMENTS (rows));
  tcase_add_test (test_case, test_padding_stays_out);
  tcase_add_test (test_case, test_last_chroma_row_and_column);
  tcase_add_test (test_case, test_zero_border_is_black);
  clv_test_add_large (test_case, test_flat_stays_flat_at_any_radius);
  clv_test_add_large (test_case, test_rounding_is_unbiased);
  tcase_add_test (test_case, test_huge_floats_do_not_overflow);
  tcase_add_test (test_case, test_huge_gains_saturate);
  tcase_add_test (test_case, test_alpha_modes);
  tcase_add_test (test_case, test_sobel_on_a_ramp);
  tcase_add_test (test_case, test_luma_and_chroma_edges_agree);
  tcase_add_test (test_case, test_custom_taps_on_chroma);
  tcase_add_test (test_case, test_mixed_interlacing_follows_the_flag);
  tcase_add_loop_test (test_case, test_last_chroma_row_of_two_fields, 0, 2);
  tcase_add_test (test_case, test_box_takes_sigma);
  clv_test_add_large (test_case, test_large_box_keeps_small_floats);
  tcase_add_test (test_case, test_unusable_settings);
  tcase_add_test (test_case, test_refused_values_change_nothing);
  tcase_add_test (test_case, test_flat_stays_flat_under_the_strongest_sharpening);

  TCase *plain = clv_test_case_new_plain (suite);
  clv_test_add_large (plain, test_rounding_is_unbiased);
  tcase_add_loop_test (plain, test_last_chroma_row_of_two_fields, 0, 2);
  const gboolean sweeps = clv_test_is_thorough () && !clv_test_is_simulated ();
  clv_test_add_if (sweeps, "only with --all", plain, test_flat_stays_flat_at_any_radius, 0, 1);
  clv_test_add_if (sweeps, "only with --all", plain, test_row, 0, G_N_ELEMENTS (rows));
  return suite;
}

GST_CHECK_MAIN (convolve_cases)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an effect sees, and where its result goes. */

#include <math.h>

#include "clvision/filter/companion.h"
#include "clvision/memory/layout.h"
#include "rig.h"

#define COPY EFFECT ("return pixel_at (f.input, at);")
#define QUICK_FORMATS "I420, xBGR, Y210, GRAY16_BE"
#define WIDTH 13
#define HEIGHT 7

static GStrv formats;

/* R, G, B, A of a pixel, by the definitions of ITU-R BT.601, BT.709 and BT.2020. */
static void
decode (const ClvPicture *picture, gint x, gint y, gdouble color[4])
{
  const GstVideoInfo *info = &picture->info;
  const gdouble level = (picture->full_scale + 1) / 256;
  const gboolean is_limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  gdouble samples[4], red, blue;

  for (guint c = 0; c < 4; c++) {
    const guint own = MIN (c, picture->n_planes - 1);
    const gboolean takes_turns = GST_VIDEO_INFO_IS_INTERLACED (info) && info->finfo->h_sub[own];

    samples[c] = *clv_plane_at (&picture->planes[own], x >> info->finfo->w_sub[own],
        takes_turns ? y / 4 * 2 + y % 2 : y >> info->finfo->h_sub[own]);
    color[c] =
        is_limited && c < 3 ? (samples[c] / level - 16) / 219 : samples[c] / picture->full_scale;
  }
  if (picture->n_planes < 4)
    color[3] = 1;
  if (!GST_VIDEO_INFO_IS_YUV (info))
    return;

  const gdouble span = is_limited ? 224 * level : picture->full_scale, luma = color[0];
  fail_unless (gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &red, &blue));
  color[0] = luma + 2 * (1 - red) * (samples[2] - 128 * level) / span;
  color[2] = luma + 2 * (1 - blue) * (samples[1] - 128 * level) / span;
  color[1] = (luma - red * color[0] - blue * color[2]) / (1 - red - blue);
}

static ClvPicture *
decode_all (const ClvPicture *picture)
{
  const ClvPlane *size = &picture->planes[0];
  ClvPicture *colors = clv_picture_new ("F32x4", size->width, size->height);
  gdouble color[4];

  for (gint i = 0; i < size->width * size->height; i++) {
    decode (picture, i % size->width, i / size->width, color);
    for (guint c = 0; c < 4; c++)
      colors->planes[c].values[i] = color[c];
  }
  return colors;
}

/* Random samples are mostly outside the RGB cube, so nothing may be clipped on the way. */
static void
check_both_ways (const gchar *format, gint height)
{
  g_autoptr (ClvPicture) picture = random_picture (format, WIDTH, height);
  g_autoptr (ClvPicture) colors = decode_all (picture);
  g_auto (Rig) rig = rig_new ("", COPY);
  g_autoptr (ClvPicture) seen = rig_process (&rig, picture, NULL, colors);
  g_autoptr (ClvPicture) again = rig_process (&rig, picture, NULL, picture);

  clv_picture_expect (seen, colors, 2e-6, format);
  clv_picture_expect (again, picture, 0, format);
}

GST_START_TEST (test_format_is_seen_as_rgba_and_kept)
{
  check_both_ways (formats[__i__], HEIGHT);
}
GST_END_TEST;

static const gchar *const plain_formats[] = { "I420", "xBGR", "Y210" };

GST_START_TEST (test_plain_kernel_keeps_the_format)
{
  g_autoptr (ClvPicture) picture = random_picture (plain_formats[__i__], WIDTH, HEIGHT);
  g_auto (Rig) rig = rig_new ("", COPY);
  g_autoptr (ClvPicture) again = rig_process (&rig, picture, NULL, picture);

  clv_picture_expect (again, picture, 0, plain_formats[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_matrix_range_and_fields_follow_the_caps)
{
  check_both_ways ("I420, colorimetry=bt709", HEIGHT);
  check_both_ways ("I420, colorimetry=bt2020", HEIGHT);
  check_both_ways ("I420, colorimetry=1:4:0:0", HEIGHT);
  check_both_ways ("I420, interlace-mode=interleaved", 8);
}
GST_END_TEST;

/* A picture of six lines has four rows of chroma, of which the second field has two. */
GST_START_TEST (test_last_chroma_row_of_fields)
{
  g_auto (Rig) rig = rig_new ("", COPY);
  guint8 gray[8 * 6 + 2 * 4 * 4];

  memset (gray, 128, sizeof (gray));
  gst_harness_set_src_caps_str (rig.harness,
      "video/x-raw, format=I420, width=8, height=6, framerate=1/1, interlace-mode=interleaved");
  g_autoptr (GstBuffer) output =
      clv_harness_process (rig.harness, gst_buffer_new_memdup (gray, sizeof (gray)));
  fail_unless_equals_int (gst_buffer_memcmp (output, 0, gray, sizeof (gray)), 0);
}
GST_END_TEST;

GST_START_TEST (test_chroma_is_the_mean_over_its_pixels)
{
  g_autoptr (ClvPicture) colors = random_picture ("F32x4", WIDTH, HEIGHT);
  g_autoptr (ClvPicture) expected = clv_picture_new ("I420, colorimetry=bt601", WIDTH, HEIGHT);
  g_auto (Rig) rig = rig_new ("", COPY);

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const gint x = i % WIDTH, y = i / WIDTH;
    const gdouble share = (x == WIDTH - 1 ? 1 : 0.5) * (y == HEIGHT - 1 ? 1 : 0.5);
    gdouble rgb[3];

    for (guint c = 0; c < 3; c++)
      rgb[c] = colors->planes[c].values[i] = fabs (colors->planes[c].values[i]);

    const gdouble luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
    expected->planes[0].values[i] = 16 + 219 * luma;
    *clv_plane_at (&expected->planes[1], x / 2, y / 2) +=
        share * (128 + 224 * (rgb[2] - luma) / 1.772);
    *clv_plane_at (&expected->planes[2], x / 2, y / 2) +=
        share * (128 + 224 * (rgb[0] - luma) / 1.402);
  }
  g_autoptr (ClvPicture) result = rig_process (&rig, colors, NULL, expected);
  clv_picture_expect (result, expected, 0.501, "I420");
}
GST_END_TEST;

GST_START_TEST (test_results_are_clipped_and_grey_is_the_first)
{
  static const gdouble given[] = { -3, 0.2, 7, NAN, INFINITY, -INFINITY };
  static const gdouble stored[] = { 0, 51, 255, 0, 255, 0 };
  g_autoptr (ClvPicture) numbers = clv_picture_new ("F32x4", G_N_ELEMENTS (given), 1);
  g_autoptr (ClvPicture) expected =
      clv_picture_new (__i__ ? "BGRA" : "GRAY8", G_N_ELEMENTS (given), 1);
  g_auto (Rig) rig = rig_new ("", COPY);

  memcpy (numbers->planes[0].values, given, sizeof (given));
  memcpy (expected->planes[0].values, stored, sizeof (stored));
  g_autoptr (ClvPicture) result = rig_process (&rig, numbers, NULL, expected);
  clv_picture_expect (result, expected, 0, "clipped");
}
GST_END_TEST;

GST_START_TEST (test_arrays_are_their_own_numbers)
{
  g_autofree gchar *format = g_strdup_printf ("F32x%d", __i__);
  g_autoptr (ClvPicture) numbers = random_picture (format, WIDTH, HEIGHT);
  g_auto (Rig) rig = rig_new ("", COPY);

  numbers->planes[0].values[0] = 1e30F;
  numbers->planes[0].values[1] = NAN;
  numbers->planes[__i__ - 1].values[2] = -INFINITY;
  g_autoptr (ClvPicture) result = rig_process (&rig, numbers, NULL, numbers);
  clv_picture_expect (result, numbers, 0, format);
}
GST_END_TEST;

static gdouble
bilinear (const ClvPlane *plane, gdouble x, gdouble y)
{
  gdouble sum = 0;

  x = isnan (x) ? 0 : CLAMP (x, 0, plane->width - 1);
  y = isnan (y) ? 0 : CLAMP (y, 0, plane->height - 1);
  for (gint i = 0; i < plane->width * plane->height; i++) {
    const gint column = i % plane->width, row = i / plane->width;
    const gdouble share = MAX (1 - fabs (x - column), 0) * MAX (1 - fabs (y - row), 0);

    sum += share > 0 ? share * plane->values[i] : 0;
  }
  return sum;
}

/* The input holds coordinates in the companion, which has another size and format. */
GST_START_TEST (test_no_coordinate_is_out_of_bounds)
{
  static const gdouble far[] = { -1e30, 1e30, 3e9, -3e9, INFINITY, NAN };
  g_autoptr (ClvPicture) places = random_picture ("F32x4", WIDTH, HEIGHT);
  g_autoptr (ClvPicture) companion = random_picture ("F32x1", 5, 4);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (places);
  g_auto (Rig) rig = rig_new ("use-companion=true",
      "float2 look (Picture p, float2 at)"
      "{ return (float2) (sample_at (p, at).x, pixel_at (p, convert_int2_sat_rtn (at)).z); "
      "}" EFFECT ("return (float4) (look (f.companion, pixel_at (f.input, at).xy), "
                  "convert_float2 (f.companion.size));"));
  gdouble *xs = places->planes[0].values, *ys = places->planes[1].values;

  *clv_plane_at (&companion->planes[0], 2, 1) = NAN;
  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    xs[i] = i < 6 ? (gfloat) far[i] : i < 26 ? (gfloat) (i % 5) : (gfloat) (2 + 4 * xs[i]);
    ys[i] = i < 6 ? (gfloat) far[5 - i] : i < 26 ? (gfloat) (i % 4) : (gfloat) (2 + 4 * ys[i]);
    expected->planes[0].values[i] = bilinear (&companion->planes[0], xs[i], ys[i]);
    expected->planes[1].values[i] = bilinear (&companion->planes[0], floor (xs[i]), floor (ys[i]));
    expected->planes[2].values[i] = 5;
    expected->planes[3].values[i] = 4;
  }
  g_autoptr (ClvPicture) result = rig_process (&rig, places, companion, places);
  clv_picture_expect (result, expected, 1e-6, "samples");
}
GST_END_TEST;

/* The picture is larger than a CPU's tile, and the farthest place lies outside the tile's margin.
 */
GST_START_TEST (test_neighbours_near_and_far)
{
  static const gint offsets[][2] = { { -3, -3 }, { 3, 1 }, { 0, 3 }, { -1, 0 }, { 4, -4 } };
  g_autoptr (ClvPicture) picture = random_picture ("I420, interlace-mode=interleaved", 135, 20);
  g_autoptr (ClvPicture) expected = clv_picture_new ("F32x4", 135, 20);
  g_auto (Rig) rig = rig_new ("a=4",
      EFFECT ("return pixel_at (f.input, at - 3) + 2 * pixel_at (f.input, at + (int2) (3, 1)) + "
              "3 * pixel_at (f.input, (int2) (at.x, at.y + 3)) + "
              "4 * pixel_at (f.input, at + (int2) (3 - f.a, 0)) + "
              "5 * pixel_at (f.input, at + (int2) (f.a, -f.a));"));
  gdouble color[4];

  for (gint i = 0; i < 135 * 20; i++) {
    for (guint k = 0; k < G_N_ELEMENTS (offsets); k++) {
      decode (picture, CLAMP (i % 135 + offsets[k][0], 0, 134),
          CLAMP (i / 135 + offsets[k][1], 0, 19), color);
      for (guint c = 0; c < 4; c++)
        expected->planes[c].values[i] += (k + 1) * color[c];
    }
  }
  g_autoptr (ClvPicture) result = rig_process (&rig, picture, NULL, expected);
  clv_picture_expect (result, expected, 2e-5, "neighbours");
}
GST_END_TEST;

/* The second effect has functions of its own under those names. */
GST_START_TEST (test_habits_of_glsl)
{
  static const struct {
    const gchar *source;
    gdouble result[4];
  } cases[] = {
    { "#define WRAP mod (at.x - 1, 4)\n" EFFECT (
          "float whole, n = 1; const float2 v = mod (fract ((float2) (-0.25, 2.5)) * 10.0, 2.0);"
          "return (float4) (v.x + 10 * v.y, WRAP + sizeof (0.5), fract (n++ / 4) + n, "
          "fract (mod (7.75, 4.0), &whole) + whole);"),
        { 11.5, 7, 2.25, 3.75 } },
    { "#define fract(x) 7\nfloat mod (float a, float b)\n{ return a + b; }" EFFECT (
          "return (float4) (mod (5, 3), fract (0.5f), 0, 0);"),
        { 8, 7, 0, 0 } },
  };
  g_autoptr (ClvPicture) expected = clv_picture_new ("F32x4", 1, 1);
  g_auto (Rig) rig = rig_new ("", cases[__i__].source);

  for (guint c = 0; c < 4; c++)
    expected->planes[c].values[0] = cases[__i__].result[c];
  g_autoptr (ClvPicture) result = rig_process (&rig, expected, NULL, expected);
  clv_picture_expect (result, expected, 0, "GLSL");
}
GST_END_TEST;

#define TELLS \
  "#pragma params one=1, two=<2,3>\n#pragma params four=<0,0,0,9>\n" EFFECT ( \
      "const float4 told[] = { (float4) (f.a, f.b, f.c, f.d)," \
      "(float4) (f.number, f.time, f.size.x, f.input.size.x)," \
      "(float4) (f.params.one, f.params.three), (float4) (f.params.two, f.params.four.zw) };" \
      "return told[at.x];")

static void
expect_told (Rig *rig, const gdouble told[16])
{
  g_autoptr (ClvPicture) input = clv_picture_new ("F32x4", 9, 1);
  g_autoptr (ClvPicture) expected = clv_picture_new ("F32x4", 4, 1);

  for (guint i = 0; i < 16; i++)
    expected->planes[i % 4].values[i / 4] = told[i];
  g_autoptr (ClvPicture) result = rig_process (rig, input, NULL, expected);
  clv_picture_expect (result, expected, 0, "told");
}

GST_START_TEST (test_new_values_compile_nothing)
{
  g_auto (Rig) rig = rig_new ("resize=true a=1 b=2 c=3 d=-4 params=\"three=<4,5,6>\"", TELLS);

  expect_told (&rig, (gdouble[]){ 1, 2, 3, -4, 0, 0, 4, 9, 1, 4, 5, 6, 2, 3, 0, 9 });
  g_object_set (rig.element, "a", 0.5, "params", " two = < -1, 1e3 >,three=<7,8,9>, one=.25", NULL);
  expect_told (&rig, (gdouble[]){ 0.5, 2, 3, -4, 1, 0.25, 4, 9, 0.25, 7, 8, 9, -1, 1000, 0, 9 });
  fail_if (clv_harness_pop_message (rig.harness, GST_MESSAGE_WARNING));

  g_object_set (rig.element, "params", "three=<1,1,1>, onr=5", NULL);
  expect_told (&rig, (gdouble[]){ 0.5, 2, 3, -4, 2, 0.5, 4, 9, 1, 1, 1, 1, 2, 3, 0, 9 });
  rig_expect_message (&rig, GST_MESSAGE_WARNING, "params gives onr", NULL);
  fail_unless_equals_uint64 (clv_stat (rig.element, "builds"), 1);
}
GST_END_TEST;

GST_START_TEST (test_number_and_time_after_a_seek)
{
  g_auto (Rig) rig = rig_new ("resize=true params=\"three=<4,5,6>\"", TELLS);
  GstSegment segment;

  expect_told (&rig, (gdouble[]){ 0, 0, 0, 0, 0, 0, 4, 9, 1, 4, 5, 6, 2, 3, 0, 9 });
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.time = 10 * GST_SECOND;
  gst_harness_push_event (rig.harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig.harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig.harness, gst_event_new_segment (&segment));

  g_autoptr (ClvPicture) frame = clv_picture_new ("F32x4", 4, 1);
  GstBuffer *input = gst_buffer_new_allocate (NULL, sizeof (gfloat[9][4]), NULL);
  gst_buffer_memset (input, 0, 0, gst_buffer_get_size (input));
  GST_BUFFER_PTS (input) = GST_SECOND / 2;
  g_autoptr (GstBuffer) output = clv_harness_process (rig.harness, input);
  clv_picture_read_buffer (frame, output);
  fail_unless (frame->planes[0].values[1] == 0 && frame->planes[1].values[1] == 10.5);
}
GST_END_TEST;

GST_START_TEST (test_output_caps)
{
  static const gchar *const cases[][4] = {
    { "", "I420, colorimetry=bt709", "video/x-raw, format={RGBA,I420}",
        "format=I420, colorimetry=bt709" },
    { "", "I420, colorimetry=bt2020", "video/x-raw, format=NV12",
        "format=NV12, colorimetry=bt2020" },
    { "", "I420, colorimetry=bt709", "video/x-raw, format=RGBA", "width=16, colorimetry=1:1:5:1" },
    { "resize=true", "I420", "video/x-raw", "format=I420, width=16, height=8" },
    { "resize=true", "I420", "video/x-raw, height=4", "format=I420, width=8" },
    { "resize=true", "I420", "video/x-raw, width=[32,64]", "width=32, height=16" },
    { "", "I420", "video/x-raw, height=4", NULL },
  };
  const gchar *const *row = cases[__i__];
  g_autoptr (ClvPicture) input = random_picture (row[1], 16, 8);
  g_auto (Rig) rig = rig_new (row[0], COPY);

  gst_harness_set_sink_caps_str (rig.harness, row[2]);
  fail_unless_equals_int (
      rig_push (&rig, input, NULL, 0), row[3] ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED);
  if (!row[3])
    return;

  g_autofree gchar *text = g_strconcat ("video/x-raw, ", row[3], NULL);
  g_autoptr (GstCaps) expected = gst_caps_from_string (text);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig.harness->sinkpad);
  fail_unless (gst_caps_is_subset (caps, expected), "%s", gst_caps_to_string (caps));
}
GST_END_TEST;

GST_START_TEST (test_companion_passes_unless_it_is_asked_for)
{
  g_autoptr (ClvPicture) picture = random_picture ("F32x4", 4, 4);
  g_auto (Rig) rig = rig_new (__i__ ? "use-companion=true" : "", COPY);

  fail_unless_equals_int (rig_push (&rig, picture, picture, 0), GST_FLOW_OK);
  g_autoptr (GstBuffer) output = gst_harness_pull (rig.harness);
  fail_unless_equals_int (gst_clv_companion_peek (output) == NULL, __i__);
}
GST_END_TEST;

GST_START_TEST (test_detections_stay_unless_the_size_changes)
{
  g_autoptr (ClvPicture) picture = random_picture ("I420", 16, 8);
  g_auto (Rig) rig = rig_new ("resize=true", COPY);
  g_autoptr (GstVideoOverlayComposition) overlay = gst_video_overlay_composition_new (NULL);
  GstBuffer *input = clv_picture_to_buffer (picture, 0);

  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);
  gst_buffer_add_video_overlay_composition_meta (input, overlay);
  gst_harness_set_sink_caps_str (rig.harness, __i__ ? "video/x-raw, width=8" : "video/x-raw");
  gst_harness_set_src_caps (rig.harness, gst_caps_ref (picture->caps));
  g_autoptr (GstBuffer) output = clv_harness_process (rig.harness, input);
  fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (output) == NULL, __i__);
  fail_unless_equals_int (gst_buffer_get_video_overlay_composition_meta (output) == NULL, __i__);
}
GST_END_TEST;

static Suite *
program_effects_suite (void)
{
  Suite *suite = suite_create ("program-effects");
  TCase *test_case = clv_test_case_new (suite, "effects");

  /* Each format takes two programs, so the GPU shape has its sweep on Oclgrind or a real GPU. */
  formats = g_strsplit (clv_test_is_thorough () && !g_getenv ("GST_CLVISION_TRANSFER")
          ? GST_CLV_ALL_FORMATS
          : QUICK_FORMATS,
      ", ", -1);
  tcase_add_loop_test (test_case, test_format_is_seen_as_rgba_and_kept, 0, g_strv_length (formats));
  tcase_add_test (test_case, test_matrix_range_and_fields_follow_the_caps);
  tcase_add_test (test_case, test_last_chroma_row_of_fields);
  tcase_add_test (test_case, test_chroma_is_the_mean_over_its_pixels);
  tcase_add_loop_test (test_case, test_results_are_clipped_and_grey_is_the_first, 0, 2);
  tcase_add_loop_test (
      test_case, test_arrays_are_their_own_numbers, clv_test_is_thorough () ? 1 : 4, 5);
  tcase_add_test (test_case, test_no_coordinate_is_out_of_bounds);
  tcase_add_test (test_case, test_neighbours_near_and_far);
  clv_test_add_if (!clv_test_is_simulated (), "Oclgrind ignores -cl-single-precision-constant",
      test_case, test_habits_of_glsl, 0, 2);
  tcase_add_test (test_case, test_new_values_compile_nothing);
  tcase_add_test (test_case, test_number_and_time_after_a_seek);
  tcase_add_loop_test (test_case, test_output_caps, 0, 7);
  tcase_add_loop_test (test_case, test_companion_passes_unless_it_is_asked_for, FALSE, TRUE + 1);
  tcase_add_loop_test (test_case, test_detections_stay_unless_the_size_changes, FALSE, TRUE + 1);

  TCase *plain = clv_test_case_new_plain (suite);
  tcase_add_loop_test (plain, test_plain_kernel_keeps_the_format, 0, G_N_ELEMENTS (plain_formats));
  tcase_add_test (plain, test_last_chroma_row_of_fields);
  tcase_add_test (plain, test_chroma_is_the_mean_over_its_pixels);
  tcase_add_loop_test (plain, test_results_are_clipped_and_grey_is_the_first, 0, 2);
  return suite;
}

GST_CHECK_MAIN (program_effects)

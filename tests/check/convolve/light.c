/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* linear-light, against the standards' curves in double precision. */

#include <math.h>

#include "clvision/filter/companion.h"
#include "mask-model.h"
#include "reference.h"

#define N_QUICK_FORMATS 2

static const gchar *const formats[] = { "I420", "RGBA", "P010_10LE, colorimetry=bt2100-pq", "GRAY8",
  "A420_10LE, colorimetry=bt2100-hlg", "YUY2, colorimetry=1:3:1:1" };

/* Light runs from 0 to 1 here, also for PQ. */
static gdouble
decode (const ClvPicture *picture, gdouble signal)
{
  const gdouble s = CLAMP (signal, 0, 1), root = pow (s, 1 / 78.84375);

  switch (picture->info.colorimetry.transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return s;
    case GST_VIDEO_TRANSFER_SRGB:
      return s <= 0.04045 ? s / 12.92 : pow ((s + 0.055) / 1.055, 2.4);
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return pow (MAX (root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 16384 / 2610.0);
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return s <= 0.5 ? s * s / 3 : (exp ((s - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    default:
      return pow (s, 2.4);
  }
}

static gdouble
encode (const ClvPicture *picture, gdouble light)
{
  gdouble signal = 0;

  for (gint bit = 1; bit <= 20; bit++)
    signal += decode (picture, signal + ldexp (1, -bit)) <= light ? ldexp (1, -bit) : 0;
  return signal;
}

typedef struct {
  gint offsets[4], scales[4];
  gdouble kr, kb;
  gboolean is_yuv;
} Coding;

static Coding
find_coding (const ClvPicture *picture)
{
  const GstVideoInfo *info = &picture->info;
  Coding coding = { .is_yuv = GST_VIDEO_INFO_IS_YUV (info) };

  gst_video_color_range_offsets (
      info->colorimetry.range, info->finfo, coding.offsets, coding.scales);
  gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &coding.kr, &coding.kb);
  return coding;
}

/* The result has a format of as many components, none subsampled, whose values are light. */
static ClvPicture *
to_light (const ClvPicture *picture)
{
  static const gchar *const full_formats[] = { [1] = "GRAY8", [3] = "RGB", [4] = "RGBA" };
  const Coding k = find_coding (picture);
  const GstVideoFormatInfo *format = picture->info.finfo;
  const gint width = picture->info.width, height = picture->info.height;
  ClvPicture *light = clv_picture_new (full_formats[picture->n_planes], width, height);

  for (gint i = 0; i < width * height; i++) {
    gdouble v[4] = { 0 };

    for (guint c = 0; c < picture->n_planes; c++) {
      v[c] = *clv_plane_at (
          &picture->planes[c], i % width >> format->w_sub[c], i / width >> format->h_sub[c]);
      v[c] = (v[c] - k.offsets[c]) / k.scales[c];
    }
    if (k.is_yuv) {
      const gdouble r = v[0] + 2 * (1 - k.kr) * v[2], b = v[0] + 2 * (1 - k.kb) * v[1];

      v[1] = (v[0] - k.kr * r - k.kb * b) / (1 - k.kr - k.kb);
      v[0] = r;
      v[2] = b;
    }
    for (guint c = 0; c < picture->n_planes; c++)
      light->planes[c].values[i] = light->full_scale * (c < 3 ? decode (picture, v[c]) : v[c]);
  }
  return light;
}

/* Overwrites @light. */
static ClvPicture *
from_light (ClvPicture *light, const ClvPicture *like)
{
  const Coding k = find_coding (like);
  ClvPicture *picture = clv_picture_new_like (like);

  for (gint i = 0; i < like->info.width * like->info.height; i++) {
    gdouble v[4] = { 0 };

    for (guint c = 0; c < like->n_planes; c++) {
      v[c] = light->planes[c].values[i] / light->full_scale;
      v[c] = c < 3 ? encode (like, v[c]) : v[c];
    }
    if (k.is_yuv) {
      const gdouble y = k.kr * v[0] + (1 - k.kr - k.kb) * v[1] + k.kb * v[2];

      v[1] = (v[2] - y) / (2 * (1 - k.kb));
      v[2] = (v[0] - y) / (2 * (1 - k.kr));
      v[0] = y;
    }
    for (guint c = 0; c < like->n_planes; c++)
      light->planes[c].values[i] = k.offsets[c] + k.scales[c] * v[c];
  }
  for (guint c = 0; c < like->n_planes; c++)
    subsample (picture, c, &light->planes[c], picture->planes[c].values);
  return picture;
}

static void
check_light (GstHarness *harness, Filter filter, const Mask *mask, const ClvPicture *picture)
{
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (ClvPicture) actual = clv_picture_new_like (picture);
  g_autoptr (GstBuffer) matte = clv_picture_to_buffer (mask->companion, 0);
  GstBuffer *input = clv_picture_to_buffer (picture, 4);
  g_autofree gchar *what = filter_describe (&filter, picture, 4);
  gdouble gain;

  filter_apply_to (&filter, element);
  mask_apply_to (mask, element);
  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  gst_clv_companion_attach (input, matte, mask->companion->caps);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  clv_picture_read_buffer (actual, output);

  g_autoptr (ClvPicture) light = to_light (picture);
  g_autoptr (ClvPicture) pixel_mask = mask_picture (mask, light);
  g_autoptr (ClvPicture) sample_mask = mask_picture (mask, picture);
  filter.isolating = g_str_equal (mask->matte, "isolate") ? pixel_mask : NULL;
  g_autoptr (ClvPicture) filtered = filter_picture (&filter, light, &gain);
  g_autoptr (ClvPicture) result = from_light (filtered, picture);

  for (guint c = 0; c < picture->n_planes; c++) {
    const ClvPlane *plane = &picture->planes[c];
    const gboolean is_kept = filter.sigma == 0 ||
        (GST_VIDEO_INFO_IS_YUV (&picture->info) && (c == 1 || c == 2) &&
            g_str_equal (filter.chroma, "keep"));

    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gdouble m = is_kept ? 0 : sample_mask->planes[c].values[i];
      const gdouble wanted =
          plane->values[i] + m * (result->planes[c].values[i] - plane->values[i]);

      if (!(fabs (actual->planes[c].values[i] - wanted) <= 0.7 * m + (m > 0 && m < 1 ? 0.51 : 0))) {
        fail ("%s, matte=%s: component %u at (%d, %d), where m is %g, is %g, not %g", what,
            mask->matte, c, i % plane->width, i / plane->width, m, actual->planes[c].values[i],
            wanted);
      }
    }
  }
}

static void
check_filters (const gchar *format)
{
  static const gchar *const borders[] = { "replicate", "zero", "mirror", "wrap" };
  const gboolean is_small = clv_test_is_simulated ();
  GstHarness *harness = clv_harness_new ("clconvolve linear-light=true", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (23);
  g_autoptr (ClvPicture) picture = clv_picture_new (format, is_small ? 19 : 45, is_small ? 5 : 21);
  g_autoptr (ClvPicture) matte = clv_picture_new ("GRAY8", 9, 7);
  const Mask whole = { 0, { { 0 } }, "rectangle", 0, "none", "luma", FALSE, matte };
  const Mask region = { 1, { { 5, 3, 21, 11 } }, "rectangle", 3, "none", "luma", FALSE, matte };
  Mask matted = whole;
  Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  clv_picture_randomize (matte, random);
  check_light (harness, filter, &region, picture);
  matted.matte = "blend";
  check_light (harness, filter, &matted, picture);
  matted.matte = "isolate";
  check_light (harness, filter, &matted, picture);
  filter.sigma = 0;
  check_light (harness, filter, &region, picture);

  for (guint n = 0; n < G_N_ELEMENTS (borders); n++) {
    filter = filter_default ();
    filter.border = borders[n];
    filter.kernel = n % 2 ? "box" : "gaussian";
    filter.sigma = n < 2 || is_small ? 2 : 12;
    filter.chroma = n == 2 ? "keep" : "auto";
    check_light (harness, filter, &whole, picture);
  }

  filter = filter_default ();
  filter.kernel = "custom";
  filter.count_x = 3;
  memcpy (filter.taps_x, (gdouble[]){ 1, 4, 2 }, sizeof (gdouble[3]));
  check_light (harness, filter, &whole, picture);

  filter = filter_default ();
  filter.amount = 0.5;
  check_light (harness, filter, &whole, picture);
  gst_harness_teardown (harness);
}

GST_START_TEST (test_filters_match_the_reference)
{
  check_filters (formats[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_plain_kernel_matches_the_reference)
{
  g_setenv ("GST_CLVISION_PLAIN", "1", TRUE);
  check_filters ("RGBA");
  g_unsetenv ("GST_CLVISION_PLAIN");
}
GST_END_TEST;

static gdouble
sum_light (const ClvPicture *picture)
{
  g_autoptr (ClvPicture) light = to_light (picture);
  gdouble sum = 0;

  for (gint i = 0; i < light->planes[0].width * light->planes[0].height; i++)
    sum += light->planes[0].values[i];
  return sum;
}

GST_START_TEST (test_square_keeps_its_light_while_switched_on)
{
  GstHarness *harness = clv_harness_new ("clconvolve sigma=3", NULL);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (ClvPicture) picture = clv_picture_new (formats[__i__], 24, 24);
  const Coding k = find_coding (picture);
  guint64 builds = 0, allocations = 0;

  for (guint c = 0; c < picture->n_planes; c++)
    clv_plane_fill (&picture->planes[c], c == 3 ? picture->full_scale : k.offsets[c]);
  for (guint c = 0; c < (k.is_yuv ? 1 : 3); c++) {
    for (gint i = 0; i < 16; i++)
      *clv_plane_at (&picture->planes[c], 10 + i % 4, 10 + i / 4) += k.scales[c];
  }

  for (gint frame = 0; frame < (clv_test_is_simulated () ? 2 : 16); frame++) {
    g_object_set (element, "linear-light", frame % 2, NULL);
    g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
    const gdouble share = sum_light (actual) / sum_light (picture);

    fail_unless (frame % 2 ? fabs (share - 1) < 0.02 : share < 0.5, "%g of the light", share);
    if (frame <= 9) {
      builds = clv_stat (element, "builds");
      allocations = clv_stat (element, "allocations");
    }
  }
  fail_unless_equals_uint64 (clv_stat (element, "builds"), builds);
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The spare row lies outside the planes of a ClvPicture, so its bytes are 0xFF. */
GST_START_TEST (test_spare_row_of_chroma_affects_nothing)
{
  GstHarness *harness = clv_harness_new ("clconvolve linear-light=true", NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("I420, interlace-mode=interleaved", 20, 10);

  for (guint c = 0; c < 3; c++)
    clv_plane_fill (&picture->planes[c], 128);
  for (gint y = 0; y < 10; y += 2) {
    for (gint x = 0; x < 20; x++)
      *clv_plane_at (&picture->planes[0], x, y) = 60;
  }
  g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, 0);
  clv_picture_expect (actual, picture, 0, "flat fields");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_array_is_light_already)
{
  GstHarness *harness = clv_harness_new ("clconvolve linear-light=true", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (23);
  g_autoptr (ClvPicture) picture = clv_picture_new ("F32x1", 19, 5);
  const Filter filter = filter_default ();

  clv_picture_randomize (picture, random);
  filter_check (harness, &filter, picture, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_light_suite (void)
{
  Suite *suite = suite_create ("convolve-light");
  TCase *test_case = clv_test_case_new (suite, "light");

  tcase_add_loop_test (test_case, test_filters_match_the_reference, 0,
      clv_test_is_thorough () ? G_N_ELEMENTS (formats) : N_QUICK_FORMATS);
  tcase_add_test (test_case, test_plain_kernel_matches_the_reference);
  tcase_add_loop_test (
      test_case, test_square_keeps_its_light_while_switched_on, 0, N_QUICK_FORMATS);
  tcase_add_test (test_case, test_spare_row_of_chroma_affects_nothing);
  tcase_add_test (test_case, test_array_is_light_already);
  return suite;
}

GST_CHECK_MAIN (convolve_light)

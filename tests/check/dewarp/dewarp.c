/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldewarp's pictures and detections. */

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif
#include <math.h>

#include "clvision/memory/layout.h"
#include "reference.h"

static const ClvShot shots[] = {
  { "plumb-bob", 5, { -0.25, 0.08, 0.002, -0.003, 0.01 }, .roll = 4 },
  { "plumb-bob", 4, { 0.3, 0.1, 0.01, 0.01 } },
  { "plumb-bob", 8, { 0.5, 0.1, 0.002, -0.003, 0.01, 0.7, 0.2, 0.01 }, .fov = 50, .yaw = 12 },
  { "plumb-bob", 14,
      { -0.1, 0.05, 0.002, 0.001, 0, 0, 0, 0, 0.01, -0.004, 0.02, 0.003, 0.05, -0.08 } },
  { "modified-brown-conrady", 5, { -0.2, 0.1, 0.03, -0.02, 0.01 }, .pitch = -7 },
  { "equidistant", 4, { -0.05, 0.02, -0.01, 0.002 }, .fov = 70, .yaw = -10, .pitch = 5,
      .roll = 100 },
  /* These models turn back inside the picture: where 1 - 3 r² is 0, and 1 - 3 θ². */
  { "plumb-bob", 4, { -1 }, G_PI / 6, .fov = 110 },
  { "equidistant", 4, { -1 }, 0.57735, .fov = 110 },
  /* A pinhole camera must not show its picture behind itself as well. */
  { "plumb-bob", 4, { 0 }, G_PI_2, .fov = 100, .yaw = 180 },
  { .lens_fov = 180 },
  { .lens_fov = 220, .fov = 60, .yaw = 95, .pitch = 20, .roll = 90 },
  { .lens_fov = 220, .fov = 360, .pitch = 60, .is_panorama = TRUE },
};

static GstHarness *
start (const ClvShot *shot, const gchar *rest)
{
  g_autofree gchar *properties = clv_shot_describe (shot);
  g_autofree gchar *description = g_strdup_printf ("cldewarp name=dewarp %s %s", properties, rest);

  return clv_harness_new (description, NULL);
}

static ClvPicture *
process (GstHarness *harness, const ClvPicture *in, const gchar *format, gint width, gint height)
{
  ClvPicture *out = clv_picture_new (format, width, height);

  gst_harness_set_sink_caps (harness, gst_caps_ref (out->caps));
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  g_autoptr (GstBuffer) buffer = clv_harness_process (harness, clv_picture_to_buffer (in, 4));
  clv_picture_read_buffer (out, buffer);
  return out;
}

/* Noise is the hardest picture: the tolerance is rounding and a 500th of a sample's spacing. */
static void
compare (const ClvShot *shot, const gchar *format, gint taps, gint scale)
{
  const gchar *method = taps == 1 ? "method=nearest" : taps == 2 ? "" : "method=bicubic";
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (ClvPicture) in = clv_picture_new (format, CLV_WIDTH, CLV_HEIGHT);
  GstHarness *harness = start (shot, method);
  guint n_samples = 0, n_compared = 0;

  clv_picture_randomize (in, random);
  g_autoptr (ClvPicture) out =
      process (harness, in, format, CLV_WIDTH * scale / 2, CLV_HEIGHT * scale / 2);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (out);

  clv_shot_render (shot, taps, in, expected);
  for (guint c = 0; c < out->n_planes; c++) {
    gdouble *values = expected->planes[c].values;

    for (gint i = 0; i < out->planes[c].width * out->planes[c].height; i++, n_samples++) {
      n_compared += !isnan (values[i]);
      values[i] = isnan (values[i]) ? out->planes[c].values[i] : values[i];
    }
  }
  fail_unless (n_compared > 0.6 * n_samples, "%u of %u", n_compared, n_samples);
  clv_picture_expect (out, expected, 0.5 + in->full_scale / 500, format);
  gst_harness_teardown (harness);
}

GST_START_TEST (test_lens_models)
{
  for (guint i = 0; i < G_N_ELEMENTS (shots); i += clv_test_is_simulated () ? 11 : 1)
    compare (&shots[i], "NV12", 2, 2);
}
GST_END_TEST;

GST_START_TEST (test_sizes_sites_and_fields)
{
  compare (&shots[1], "NV12, colorimetry=bt709, chroma-site=mpeg2", 2, 3);
  compare (&shots[0], "NV12, colorimetry=bt709, chroma-site=cosited", 2, 2);
  compare (&shots[0], "NV12, colorimetry=bt709, chroma-site=jpeg", 2, 3);
  compare (&shots[0], "NV12, interlace-mode=interleaved", 2, 4);
  compare (&(ClvShot){ "plumb-bob", 4, { -0.01 } }, "GRAY8", 2, 1);
}
GST_END_TEST;

static const struct {
  const gchar *format;
  gint taps;
} kinds[] = { { "RGB", 2 }, { "GRAY16_BE", 4 }, { "YUY2", 2 }, { "BGRA", 1 }, { "xRGB", 2 },
  { "A420", 2 }, { "Y210", 2 } };
/* Each kind costs a build. */
#define N_QUICK_KINDS 2

GST_START_TEST (test_formats_and_methods)
{
  compare (&shots[0], kinds[__i__].format, kinds[__i__].taps, clv_test_is_simulated () ? 2 : 3);
}
GST_END_TEST;

/* Building for every format takes minutes, so CLV_TEST_FORMATS names some, as "NV21, Y41B", or
 * "all". */
GST_START_TEST (test_named_formats)
{
  const gchar *names = g_getenv ("CLV_TEST_FORMATS");
  g_auto (GStrv) formats =
      g_strsplit (g_strcmp0 (names, "all") ? names : GST_CLV_ALL_FORMATS, ", ", -1);

  for (guint i = 0; formats[i]; i++)
    compare (&shots[0], formats[i], 2, 3);
}
GST_END_TEST;

/* Stripes finer than the output can hold must turn grey, and a coarse ramp must stay in place. */
GST_START_TEST (test_shrinking_does_not_alias)
{
  static const gint sides[] = { 50, 40, 17 };
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", 120, 120);
  GstHarness *harness = clv_harness_new ("cldewarp fx=100 fy=100 cx=59.5 cy=59.5", NULL);

  for (gint y = 0; y < 120; y++) {
    for (gint x = 0; x < 120; x++)
      *clv_plane_at (in->planes, x, y) = x + 64 * (x % 2) + 64 * (y % 2);
  }
  for (guint i = 0; i < (clv_test_is_simulated () ? 1 : G_N_ELEMENTS (sides)); i++) {
    g_autoptr (ClvPicture) out = process (harness, in, "GRAY8", sides[i], sides[i]);

    for (gint y = 1; y < sides[i] - 1; y++) {
      for (gint x = 1; x < sides[i] - 1; x++) {
        const gdouble ramp = (x + 0.5) * 120 / sides[i] - 0.5;

        fail_unless (fabs (*clv_plane_at (out->planes, x, y) - ramp - 64) < 8, "%d", sides[i]);
      }
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Far from a fisheye's axis, a panorama shrinks the picture along circles only. */
GST_START_TEST (test_a_slanted_shrink_does_not_alias)
{
  const ClvShot shot = { .lens_fov = 220, .fov = 360, .is_panorama = TRUE };
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", CLV_WIDTH, CLV_HEIGHT);
  GstHarness *harness = start (&shot, "");
  guint n_checked = 0;

  /* Spokes with a period of under three pixels, at 55 to 65 pixels from the centre. */
  for (gint y = 0; y < CLV_HEIGHT; y++) {
    for (gint x = 0; x < CLV_WIDTH; x++)
      *clv_plane_at (in->planes, x, y) = round (128 + 100 * sin (140 * atan2 (y - 42.5, x - 74.5)));
  }
  g_autoptr (ClvPicture) out = process (harness, in, "GRAY8", 144, 72);
  for (gint y = 0; y < 72; y++) {
    for (gint x = 0; x < 144; x++) {
      gdouble at[] = { x, y };

      clv_shot_locate (&shot, 144, 72, at);
      if (fabs (hypot (at[0] - 74.5, at[1] - 42.5) - 60) < 5 && fabs (at[1] - 42.5) < 30) {
        fail_unless (fabs (*clv_plane_at (out->planes, x, y) - 128) < 10, "(%d, %d)", x, y);
        n_checked++;
      }
    }
  }
  fail_unless (n_checked > 100);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_sweep_creates_nothing)
{
  ClvShot shot = { .lens_fov = 200, .fov = 60 };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (ClvPicture) in = clv_picture_new ("NV12", CLV_WIDTH, CLV_HEIGHT);
  GstHarness *harness = start (&shot, "");
  GstElement *element = clv_harness_get (harness, "dewarp");
  guint64 created = 0;

  clv_picture_randomize (in, random);
  for (gint frame = 0; frame < 40; frame++) {
    shot.yaw = 9.1 * frame;
    g_object_set (element, "yaw", shot.yaw, NULL);

    g_autoptr (ClvPicture) out = clv_picture_process (harness, in, 0);
    if (frame == 5)
      created = clv_stat (element, "allocations") + clv_stat (element, "builds");
    if (frame == 39) {
      g_autoptr (ClvPicture) expected = clv_picture_new_like (in);

      clv_shot_render (&shot, 2, in, expected);
      clv_picture_expect (out, expected, 1, "the last frame");
    }
  }
  fail_unless_equals_uint64 (
      clv_stat (element, "allocations") + clv_stat (element, "builds"), created);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static GstBuffer *
draw_face (const ClvPicture *picture, GstVideoRectangle box, gboolean is_analytics)
{
  clv_plane_fill ((ClvPlane *) picture->planes, 0);
  for (gint y = box.y; y < box.y + box.h; y++) {
    for (gint x = box.x; x < box.x + box.w; x++)
      *clv_plane_at (picture->planes, x, y) = 100;
  }

  GstBuffer *buffer = clv_picture_to_buffer (picture, 0);
#ifdef HAVE_GST_ANALYTICS
  if (is_analytics) {
    gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (buffer),
        g_quark_from_string ("face"), box.x, box.y, box.w, box.h, 1, NULL);
    return buffer;
  }
#endif
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", box.x, box.y, box.w, box.h);
  return buffer;
}

static GstVideoRectangle
choose_box (GRand *random)
{
  const gint x = g_rand_int_range (random, 0, CLV_WIDTH - 4);
  const gint y = g_rand_int_range (random, 0, CLV_HEIGHT - 4);

  return (GstVideoRectangle){ x, y, g_rand_int_range (random, 4, CLV_WIDTH - x + 1),
    g_rand_int_range (random, 4, CLV_HEIGHT - y + 1) };
}

/* The upright box around the output's pixels that come from within @margin of @box. */
static GstVideoRectangle
find_box (const ClvShot *shot, GstVideoRectangle box, gdouble margin)
{
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (gint i = 0; i < CLV_WIDTH * CLV_HEIGHT; i++) {
    const gint x = i % CLV_WIDTH, y = i / CLV_WIDTH;
    gdouble at[] = { x, y };

    if (clv_shot_locate (shot, CLV_WIDTH, CLV_HEIGHT, at) &&
        fabs (at[0] + 0.5 - box.x - box.w / 2.0) < box.w / 2.0 + margin &&
        fabs (at[1] + 0.5 - box.y - box.h / 2.0) < box.h / 2.0 + margin) {
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = MAX (bottom, y + 1);
    }
  }
  return right ? (GstVideoRectangle){ left, top, right - left, bottom - top }
               : (GstVideoRectangle){ 0 };
}

static gboolean
covers (GstVideoRectangle outer, GstVideoRectangle inner, gint slack)
{
  return inner.w == 0 ||
      (outer.x - slack <= inner.x && outer.x + outer.w + slack >= inner.x + inner.w &&
          outer.y - slack <= inner.y && outer.y + outer.h + slack >= inner.y + inner.h);
}

GST_START_TEST (test_boxes_follow_the_picture)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (ClvPicture) in = clv_picture_new ("NV12", CLV_WIDTH, CLV_HEIGHT);

  for (guint i = 0; i < G_N_ELEMENTS (shots); i++) {
    GstHarness *harness = start (&shots[i], "");

    gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
    for (gint n = 0; n < 6; n++) {
      const GstVideoRectangle box =
          n ? choose_box (random) : (GstVideoRectangle){ 0, 0, CLV_WIDTH, CLV_HEIGHT };
      g_autoptr (GstBuffer) out = clv_harness_process (harness, draw_face (in, box, FALSE));
      const GstVideoRegionOfInterestMeta *roi = gst_buffer_get_video_region_of_interest_meta (out);
      const GstVideoRectangle moved = roi
          ? (GstVideoRectangle){ (gint) roi->x, (gint) roi->y, (gint) roi->w, (gint) roi->h }
          : (GstVideoRectangle){ 0 };

      fail_unless (covers (moved, find_box (&shots[i], box, 0), 0), "shot %u, box %d", i, n);
      fail_unless (covers (find_box (&shots[i], box, 1), moved, 2), "shot %u, box %d", i, n);
    }
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

#define PAINT "clconvolve sigma=0 offset=1 roi-type=face"

GST_START_TEST (test_faces_are_hidden_behind_it)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", CLV_WIDTH, CLV_HEIGHT);
  g_autoptr (ClvPicture) out = clv_picture_new_like (in);
  GstHarness *harness = start (&shots[5], "! " PAINT);
  guint n_painted = 0;

  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  for (gint n = 0; n < 20; n++) {
    g_autoptr (GstBuffer) buffer =
        clv_harness_process (harness, draw_face (in, choose_box (random), n % 2));

    clv_picture_read_buffer (out, buffer);
    for (gint i = 0; i < CLV_WIDTH * CLV_HEIGHT; i++) {
      fail_if (out->planes->values[i] > 50 && out->planes->values[i] < 255, "box %d", n);
      n_painted += out->planes->values[i] == 255;
    }
  }
  fail_unless (n_painted > 0);
  clv_harness_expect_no_error (harness);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_face_lost_upstream_stays_an_error)
{
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", CLV_WIDTH, CLV_HEIGHT);
  GstHarness *harness = NULL;
  g_autoptr (GstElementFactory) warp = gst_element_factory_find ("rotate");

  if (!warp)
    clv_test_skip ("no rotate element");
  harness = clv_harness_new ("rotate name=turner angle=1 ! cldewarp lens-fov=90 ! " PAINT, NULL);
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  fail_unless_equals_int (
      gst_harness_push (harness, draw_face (in, (GstVideoRectangle){ 50, 30, 9, 9 }, FALSE)),
      GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "turner has lost");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
dewarp_suite (void)
{
  Suite *suite = suite_create ("cldewarp");
  TCase *test_case = clv_test_case_new (suite, "general");

  tcase_add_test (test_case, test_lens_models);
  clv_test_add_large (test_case, test_sizes_sites_and_fields);
  tcase_add_loop_test (test_case, test_formats_and_methods, 0, N_QUICK_KINDS);
  clv_test_add_thorough (test_case, test_formats_and_methods, N_QUICK_KINDS, G_N_ELEMENTS (kinds));
  clv_test_add_if (g_getenv ("CLV_TEST_FORMATS"), "only with CLV_TEST_FORMATS", test_case,
      test_named_formats, 0, 1);
  tcase_add_test (test_case, test_shrinking_does_not_alias);
  clv_test_add_large (test_case, test_a_slanted_shrink_does_not_alias);
  clv_test_add_large (test_case, test_a_sweep_creates_nothing);
  clv_test_add_large (test_case, test_boxes_follow_the_picture);
  clv_test_add_large (test_case, test_faces_are_hidden_behind_it);
  clv_test_add_large (test_case, test_a_face_lost_upstream_stays_an_error);
  return suite;
}

GST_CHECK_MAIN (dewarp);

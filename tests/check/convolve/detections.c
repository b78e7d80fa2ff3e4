/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Regions that follow a detector, and what is refused. Frames are black and clconvolve paints its
 * regions white, so each output is a picture of where they were. */

#include "clvision/filter/companion.h"
#include "picture.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#define N_META_KINDS 2
#else
#define N_META_KINDS 1
#endif

#define PAINT "clconvolve sigma=0 offset=1 "
#define HOLD 2
#define BOXES(...) \
  (const GstVideoRectangle[]) \
  { \
    __VA_ARGS__, \
    { \
      0 \
    } \
  }
#define NOTHING \
  (const GstVideoRectangle[]) \
  { \
    { \
      0 \
    } \
  }

static void
detect (GstBuffer *buffer, gboolean as_analytics, const gchar *label, GstVideoRectangle box)
{
#ifdef HAVE_GST_ANALYTICS
  if (as_analytics) {
    GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);

    fail_unless (gst_analytics_relation_meta_add_od_mtd (
        meta ? meta : gst_buffer_add_analytics_relation_meta (buffer), g_quark_from_string (label),
        box.x, box.y, box.w, box.h, 1, NULL));
    return;
  }
#endif
  gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.w, box.h);
}

/* Sends the caps of a black picture, and returns its buffer. */
static GstBuffer *
begin_frame (GstHarness *harness, gint width, gint height)
{
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", width, height);

  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  return clv_picture_to_buffer (picture, 0);
}

static void
expect_painted (
    GstHarness *harness, GstBuffer *input, gint width, gint height, const GstVideoRectangle *boxes)
{
  g_autoptr (ClvPicture) expected = clv_picture_new ("GRAY8", width, height);
  g_autoptr (ClvPicture) actual = clv_picture_new_like (expected);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);

  for (; boxes->w > 0; boxes++) {
    for (gint y = MAX (boxes->y, 0); y < MIN (boxes->y + boxes->h, height); y++) {
      for (gint x = MAX (boxes->x, 0); x < MIN (boxes->x + boxes->w, width); x++)
        *clv_plane_at (expected->planes, x, y) = 255;
    }
  }
  clv_picture_read_buffer (actual, output);
  clv_picture_expect (actual, expected, 0, "regions");
}

static void
seek (GstHarness *harness)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

GST_START_TEST (test_labels_and_margin)
{
  const GstVideoRectangle face = { -2, 1, 5, 3 }, plate = { 10, 2, 4, 2 }, dog = { 20, 0, 2, 2 },
                          nameless = { 30, 3, 10, 2 };
  const struct {
    const gchar *property, *value;
    const GstVideoRectangle *painted;
  } steps[] = {
    { "roi-type", "face", BOXES (face) },
    { "roi-type", " plate , face", BOXES (face, plate) },
    { "roi-type", "FACE,Plate", BOXES (face, plate) },
    { "roi-type", "KÖTER", BOXES (dog) },
    { "roi-type", "*", BOXES (face, plate, dog, nameless) },
    { "roi-type", "fac,faces", NOTHING },
    { "region", "<1,5,2,1>", BOXES ({ 1, 5, 2, 1 }) },
    { "roi-type", "plate", BOXES ({ 1, 5, 2, 1 }, plate) },
    { "roi-margin", "0.5", BOXES ({ 1, 5, 2, 1 }, { 8, 1, 8, 4 }) },
    { "roi-type", "", BOXES ({ 1, 5, 2, 1 }) },
    { "region", "<>", BOXES ({ 0, 0, 36, 6 }) },
    { "invert", "true", NOTHING },
    { "region", "<-1e300,-1e300,1e301,1e301>", NOTHING },
  };
  GstHarness *harness = clv_harness_new (PAINT, NULL);

  for (guint n = 0; n < G_N_ELEMENTS (steps); n++) {
    GstBuffer *input = begin_frame (harness, 36, 6);

    detect (input, __i__, "Face", face);
    detect (input, __i__, "plate", plate);
    detect (input, __i__, "köter\r", dog);
    detect (input, __i__, NULL, nameless);
    gst_util_set_object_arg (
        G_OBJECT (clv_harness_get (harness, "clconvolve")), steps[n].property, steps[n].value);
    expect_painted (harness, input, 36, 6, steps[n].painted);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static gchar *
pop_warning (GstHarness *harness)
{
  g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_WARNING);
  g_autoptr (GError) warning = NULL;

  if (message)
    gst_message_parse_warning (message, &warning, NULL);
  return warning ? g_strdup (warning->message) : NULL;
}

GST_START_TEST (test_labels_that_never_match)
{
  static const struct {
    const gchar *element;
    gint frames;
    gboolean ends;
    const gchar *warning;
    guint64 regions;
  } cases[] = {
    { PAINT "roi-type=faces", 99, FALSE, NULL, 0 },
    { PAINT "roi-type=faces", 100, FALSE, "*\"faces\", which*\"face\"*", 0 },
    { PAINT "roi-type=dog,faces", 2, TRUE, "*for \"faces\", which*labelled \"face\" were*", 2 },
    { PAINT "roi-type=face roi-hold=3 region=<0,0,1,1>", 101, TRUE, NULL, 202 },
    { PAINT "roi-type=face,dog,plate", 2, TRUE, NULL, 4 },
    { PAINT "region=<40,0,8,8>", 2, TRUE, "*outside the picture of 4x4*", 0 },
  };

  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    GstHarness *harness = clv_harness_new (cases[n].element, NULL);

    for (gint frame = 0; frame < cases[n].frames; frame++) {
      GstBuffer *input = begin_frame (harness, 4, 4);

      detect (input, FALSE, "face", (GstVideoRectangle){ 0, 0, 2, 2 });
      detect (input, FALSE, "dog", (GstVideoRectangle){ 2, 2, 2, 2 });
      gst_buffer_unref (clv_harness_process (harness, input));
    }
    if (cases[n].ends)
      fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

    g_autofree gchar *warning = pop_warning (harness);
    fail_unless (
        cases[n].warning ? warning && g_pattern_match_simple (cases[n].warning, warning) : !warning,
        "%s: %s", cases[n].element, warning);
    fail_if (pop_warning (harness));
    fail_unless_equals_uint64 (
        clv_stat (clv_harness_get (harness, "clconvolve"), "regions"), cases[n].regions);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_region_scales_with_the_picture)
{
  GstHarness *harness = clv_harness_new (PAINT "region=<10,2,6,4>", NULL);

  expect_painted (harness, begin_frame (harness, 32, 8), 32, 8, BOXES ({ 10, 2, 6, 4 }));
  expect_painted (harness, begin_frame (harness, 64, 24), 64, 24, BOXES ({ 20, 6, 12, 12 }));
  seek (harness);
  expect_painted (harness, begin_frame (harness, 8, 4), 8, 4, BOXES ({ 2, 1, 2, 2 }));
  gst_util_set_object_arg (
      G_OBJECT (clv_harness_get (harness, "clconvolve")), "region", "<1,1,3,2>");
  expect_painted (harness, begin_frame (harness, 16, 4), 16, 4, BOXES ({ 1, 1, 3, 2 }));
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The detector misses one frame in four, the stream seeks, and its size doubles and halves. In the
 * last loop, most frames repeat their detection so many times that it is held as part of a
 * crowd. */
GST_START_TEST (test_moving_detections)
{
  GstHarness *harness = clv_harness_new (PAINT "roi-type=face roi-hold=" G_STRINGIFY (HOLD), NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (8000);
  GstVideoRectangle seen[HOLD + 1] = { 0 };

  for (gint frame = 0; frame < (clv_test_is_simulated () ? 12 : 200); frame++) {
    const gint scale = 1 + frame / 5 % 2, width = 50 * scale, height = 8 * scale;
    GstVideoRectangle painted[HOLD + 2] = { 0 };
    gint count = 0;

    if (frame % 11 == 10) {
      seek (harness);
      memset (seen, 0, sizeof (seen));
    }
    GstBuffer *input = begin_frame (harness, width, height);
    memmove (seen + 1, seen, HOLD * sizeof (*seen));
    seen[0] = (GstVideoRectangle){ frame * 7 % 56 - 4, frame % 9 - 2,
      g_rand_int_range (random, 0, 4) ? 9 : 0, 4 };
    for (gint age = 0; age <= HOLD; age++) {
      const GstVideoRectangle *box = &seen[age];

      if (box->w > 0)
        painted[count++] =
            (GstVideoRectangle){ box->x * scale, box->y * scale, box->w * scale, box->h * scale };
    }
    for (gint n = 0; seen[0].w > 0 && n < (__i__ >= N_META_KINDS && frame % 7 ? 400 : 1); n++)
      detect (input, __i__ % N_META_KINDS, "face", painted[0]);
    expect_painted (harness, input, width, height, painted);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Detections that are held for long look like the same rectangles given as `region`. */
GST_START_TEST (test_long_hold)
{
#define SOFT PAINT "region-shape=ellipse feather=3 "
  GstHarness *holding = clv_harness_new (SOFT "roi-type=face roi-hold=10000", NULL);
  GstHarness *given = clv_harness_new (SOFT "region=<-2,1,9,6,4,2,9,6,10,3,9,6,0,0,0,0>", NULL);
  g_autoptr (ClvPicture) black = clv_picture_new ("GRAY8", 21, 10);
  g_autoptr (ClvPicture) expected = clv_picture_process (given, black, 0);

  for (gint frame = 0; frame < 3; frame++) {
    GstBuffer *input = begin_frame (holding, 21, 10);

    detect (input, FALSE, "face", (GstVideoRectangle){ 6 * frame - 2, 1 + frame, 9, 6 });
    gst_buffer_unref (clv_harness_process (holding, input));
  }
  g_autoptr (ClvPicture) actual = clv_picture_process (holding, black, 0);
  clv_picture_expect (actual, expected, 1, "held");
  gst_harness_teardown (holding);
  gst_harness_teardown (given);
}
GST_END_TEST;

/* The first detection comes late, and then there are ever more. */
GST_START_TEST (test_moving_regions_create_nothing)
{
  GstHarness *harness = clv_harness_new ("clconvolve sigma=4 roi-type=face roi-hold=3", NULL);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  guint64 created = 0;

  for (gint frame = 0; frame < 40; frame++) {
    GstBuffer *input = begin_frame (harness, 320, 200);

    for (gint n = 15; n < frame; n++)
      detect (
          input, FALSE, "face", (GstVideoRectangle){ n * 37 % 300 + frame, n * 23 % 180, n, n });
    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    fail_unless_equals_int (
        gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        MAX (frame - 15, 0));
    if (frame == 9)
      created = clv_stat (element, "allocations") + clv_stat (element, "builds");
  }
  fail_unless_equals_uint64 (
      clv_stat (element, "allocations") + clv_stat (element, "builds"), created);
  fail_unless_equals_uint64 (clv_stat (element, "uploads"), 40);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static void
expect_refusal (GstHarness *harness, GstBuffer *input, const gchar *text)
{
  fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, text);
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_harness_teardown (harness);
}

/* Held detections do not count towards the limit. */
GST_START_TEST (test_most_regions)
{
  GstHarness *harness = clv_harness_new (PAINT "roi-type=* roi-hold=1", NULL);

  for (gint frame = 0; frame < 3; frame++) {
    GstBuffer *input = begin_frame (harness, 128, 16);

    for (gint n = 0; n < 1024 + (frame == 2); n++)
      detect (input, FALSE, "face", (GstVideoRectangle){ n % 128, n / 128 + 8 * frame, 1, 1 });
    if (frame < 2)
      expect_painted (harness, input, 128, 16, BOXES ({ 0, 0, 128, 8 + 8 * frame }));
    else
      expect_refusal (harness, input, "1025 detections from roi-type, but may have 1024");
  }
}
GST_END_TEST;

GST_START_TEST (test_unusable_masks)
{
  g_autoptr (GString) too_many = g_string_new ("clconvolve region=<0,0,1,1");
  for (gint i = 0; i < 1024; i++)
    g_string_append (too_many, ",0,0,1,1");
  g_string_append (too_many, ">");

  const gchar *const cases[][2] = {
    { "clconvolve region=<0,0,4,4,1>", "region has 5 numbers" },
    { "clconvolve region=<0,0,4,4,4,4,-2,2>", "Rectangle 2 of region has a negative size" },
    { "clconvolve region=<0.2,0.2,0.3,0.3>", "regions are in pixels" },
    { "clconvolve region=<0,0,0.5,1>", "regions are in pixels" },
    { "clconvolve kernel=custom roi-type=face", "has no taps" },
    { too_many->str, "1025 rectangles from region" },
    { "clconvolve matte=blend", "a frame came without one" },
    { "clconvolve matte=isolate sigma=0 region=<0,0,4,4>", "a frame came without one" },
  };
  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    GstHarness *harness = clv_harness_new (cases[n][0], NULL);

    expect_refusal (harness, begin_frame (harness, 4, 4), cases[n][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_matte_without_alpha)
{
  GstHarness *harness = clv_harness_new ("clconvolve matte=blend matte-channel=alpha", NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("RGBx", 2, 2);
  g_autoptr (GstBuffer) matte = clv_picture_to_buffer (picture, 0);
  GstBuffer *input = begin_frame (harness, 4, 4);

  gst_clv_companion_attach (input, matte, picture->caps);
  expect_refusal (harness, input, "the matte's format has none");
}
GST_END_TEST;

GST_START_TEST (test_matte_of_ones)
{
  /* How many of the 200 pixels of each matte are 1, and whether one more is 2. */
  static const struct {
    gint ones[3];
    gboolean has_two;
    gboolean is_refused;
  } cases[] = { { { 0, 0, 3 }, FALSE, TRUE }, { { 0, 2, 90 }, FALSE, FALSE },
    { { 90, 90, 90 }, TRUE, FALSE } };

  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    GstHarness *harness = clv_harness_new (PAINT "matte=blend", NULL);

    for (gint frame = 0; frame < 3; frame++) {
      g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 20, 10);
      GstBuffer *input = begin_frame (harness, 4, 4);

      for (gint i = 0; i < cases[n].ones[frame]; i++)
        picture->planes[0].values[i] = 1;
      picture->planes[0].values[199] = 2 * cases[n].has_two;
      g_autoptr (GstBuffer) matte = clv_picture_to_buffer (picture, 0);
      gst_clv_companion_attach (input, matte, picture->caps);
      if (frame == 2 && cases[n].is_refused)
        expect_refusal (harness, input, "the subject is white, which is 255");
      else
        gst_buffer_unref (clv_harness_process (harness, input));
    }
    if (!cases[n].is_refused)
      gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (test_dim_mattes)
{
  static const struct {
    const gchar *format;
    guint component;
    gdouble values[2]; /* Of one pixel, in two frames. */
    const gchar *warning;
  } cases[] = {
    { "GRAY8", 0, { 0, 1 }, "*is 1, where white is 255,*" },
    { "GRAY8", 0, { 15, 7 }, "*is 15, where white is 255,*" },
    { "GRAY16_BE", 0, { 255, 255 }, "*is 255, where white is 65535,*" },
    { "RGBA", 3, { 255, 255 }, "*matte-channel=alpha*" },
    { "GRAY8", 0, { 15, 200 }, NULL },
    { "RGBA", 3, { 0, 0 }, NULL },
  };

  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    GstHarness *harness = clv_harness_new (PAINT "matte=blend", NULL);
    g_autoptr (ClvPicture) picture = clv_picture_new (cases[n].format, 20, 10);

    for (gint frame = 0; frame < 2; frame++) {
      GstBuffer *input = begin_frame (harness, 4, 4);

      picture->planes[cases[n].component].values[77] = cases[n].values[frame];
      g_autoptr (GstBuffer) matte = clv_picture_to_buffer (picture, 0);
      gst_clv_companion_attach (input, matte, picture->caps);
      gst_buffer_unref (clv_harness_process (harness, input));
    }
    fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

    g_autofree gchar *warning = pop_warning (harness);
    fail_unless (
        cases[n].warning ? warning && g_pattern_match_simple (cases[n].warning, warning) : !warning,
        "case %u: %s", n, warning);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
GST_START_TEST (test_turned_objects)
{
  GstHarness *harness = clv_harness_new (PAINT "roi-type=plate", NULL);
  g_autoptr (ClvPicture) actual = clv_picture_new ("GRAY8", 16, 16);
  GstBuffer *input = begin_frame (harness, 16, 16);

  fail_unless (gst_analytics_relation_meta_add_oriented_od_mtd (
      gst_buffer_add_analytics_relation_meta (input), g_quark_from_string ("plate"), 2, 6, 12, 4,
      G_PI_2, 1, NULL));
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  clv_picture_read_buffer (actual, output);
  for (gint y = 3; y < 13; y++)
    fail_unless_equals_float (*clv_plane_at (actual->planes, 8, y), 255);
  gst_harness_teardown (harness);
}
GST_END_TEST;
#elif !defined(HAVE_GST_ANALYTICS)
static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

/* As where a newer GStreamer runs a plugin that was built for an older one. */
GST_START_TEST (test_unreadable_detections)
{
  static const gchar *tags[] = { NULL };
  const GstMetaInfo *info =
      gst_meta_register (gst_meta_api_type_register ("GstAnalyticsRelationMetaAPI", tags),
          "GstAnalyticsRelationMeta", sizeof (GstMeta), init_meta, NULL, NULL);
  GstHarness *harness = clv_harness_new ("clconvolve roi-type=face", NULL);
  GstBuffer *input = begin_frame (harness, 4, 4);

  gst_buffer_add_meta (input, info, NULL);
  expect_refusal (harness, input, "built without that library");
}
GST_END_TEST;
#endif

static Suite *
convolve_detections_suite (void)
{
  Suite *suite = suite_create ("convolve-detections");
  TCase *test_case = clv_test_case_new (suite, "detections");

  tcase_add_loop_test (test_case, test_labels_and_margin, 0, N_META_KINDS);
  tcase_add_loop_test (test_case, test_moving_detections, 0, N_META_KINDS + 1);
  tcase_add_test (test_case, test_long_hold);
  tcase_add_test (test_case, test_region_scales_with_the_picture);
  clv_test_add_large (test_case, test_labels_that_never_match);
  tcase_add_test (test_case, test_matte_of_ones);
  tcase_add_test (test_case, test_dim_mattes);
  clv_test_add_large (test_case, test_moving_regions_create_nothing);
  clv_test_add_large (test_case, test_most_regions);
  tcase_add_test (test_case, test_unusable_masks);
  tcase_add_test (test_case, test_matte_without_alpha);
#ifndef HAVE_GST_ANALYTICS
  tcase_add_test (test_case, test_unreadable_detections);
#elif GST_CHECK_VERSION(1, 26, 0)
  tcase_add_test (test_case, test_turned_objects);
#endif
  return suite;
}

GST_CHECK_MAIN (convolve_detections)

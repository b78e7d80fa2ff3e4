/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames are paired. */

#include "clvision/filter/companion.h"
#include "pair/match.h"
#include "rig.h"

#define WIDE "tolerance=1000000000"
#define LATEST "match=latest"

static const struct {
  const gchar *name;
  const gchar *properties;
  const gchar *sink;
  const gchar *companion;
  const gchar *pairs;
  guint dropped;
} cases[] = {
  { "equal times", "", "@25 0 40 80", "@25 0 40 80", "0:0 1:1 2:2", 0 },
  { "jitter", "", "@25 0 43 78", "@25 5 38 85", "0:0 1:1 2:2", 0 },
  { "lost frames", "", "@25 0 80 120", "@25 0 40 120", "0:0 2:2", 2 },
  { "a late start", "", "@25 0 40 80", "@25 80", "2:0", 2 },
  { "a faster companion", "", "@25 0 40 80", "@50 0 20 40 60 80", "0:0 1:2 2:4", 2 },
  { "a faster sink", "", "@50 0 20 40 60 80", "@25 0 40 80", "0:0 2:1 4:2", 2 },
  { "the faster stream's half frame", "", "@25 0 100", "@50 10 111", "0:0", 1 },
  { "half a frame apart", "", "@30 0 33.333333 66.666666", "@30 16.666667 50 83.333333",
      "0:0 1:1 2:2", 0 },
  { "durations for a rate", "", "@0 0+40 100+40", "@0 30+40 110+40", "1:1", 2 },
  { "one rate", "", "@0 0 100", "@25 30 110", "1:1", 2 },
  { "single pictures", "", "@0 0", "@0 5000", "0:0", 0 },
  { "no limit, yet the nearest", "", "@0 0 100 200", "@0 90 290", "1:0 2:1", 1 },
  { "a wide tolerance", WIDE, "@25 70", "@25 0 40 80 120", "0:2", 2 },
  { "a wide tolerance and a wrong rate", WIDE, "@25 9", "@25 0 10 50", "0:1", 1 },
  { "no tolerance", "tolerance=0", "@25 0 41 80", "@25 0 40 80", "0:0 2:2", 2 },
  { "DTS", "", "@25 d0 d40 d80", "@25 40 80", "1:0 2:1", 1 },
  { "running times", "", "@25 seg1000 1000 1040", "@25 40", "1:0", 1 },
  { "before the segment", "", "@25 seg80 0 40 80", "@25 seg40 0 40", "1:0 2:1", 1 },
  { "no times", "", "@25 - - -", "@25 500 540 580", "0:0 1:1 2:2", 0 },
  { "a time missing", "", "@25 0 - 80 120", "@25 0 40 120", "0:0 1:1 3:2", 1 },
  { "a shorter sink", "", "@25 0", "@25 0 40 80", "0:0", 0 },
  { "a shorter companion", "", "@25 0 40 80", "@25 0", "0:0", 0 },
  { "a gap in the sink", "", "@25 0 gap40+80 120", "@25 0 40 80 120", "0:0 1:3", 2 },
  { "a gap in the companion", "", "@25 0 40 80 120", "@25 0 gap40+80 120", "0:0 3:1", 2 },
  { "gaps in both", "", "@25 gap0+40 40", "@25 gap0 gap20+20 40", "0:0", 0 },
  { "a gap before a nearer frame", WIDE, "@0 0 gap10+50 90", "@0 100", "1:0", 1 },
  { "a gap after the nearest frame", WIDE, "@0 0 gap10+500 510", "@0 100", "0:0", 0 },
  { "a gap ahead of the sink's frames", "", "@25 0 gap120+80 40 80 200", "@25 0 40 80 120 160 200",
      "0:0 1:1 2:2 3:5", 2 },
  { "a gap ahead of the companion's frames", LATEST, "@25 0 40 80 200", "@25 0 gap120+80 40 80 200",
      "0:0 1:1 2:2 3:3", 0 },
  { "order", "match=order", "@25 0 40 80", "@25 900 gap940+40 980", "0:0 1:1", 0 },
  { "order, before the segment", "match=order", "@25 seg100 0 40 80 120", "@25 seg100 80 120",
      "2:0 3:1", 0 },
  { "order, with rounded times", "match=order", "@30 seg100 66.666666 100", "@30 seg100 67 100",
      "1:1", 0 },
  { "a still", LATEST, "@25 0 40 80", "@0 0", "0:0 1:0 2:0", 0 },
  { "a still without a time", LATEST, "@25 0 40 80", "@0 -", "0:0 1:0 2:0", 0 },
  { "a slower camera", LATEST, "@25 0 40 80 120 160", "@10 0 80 161", "0:0 1:0 2:1 3:1 4:1", 0 },
  { "a faster camera", LATEST, "@10 5 105", "@25 0 40 80 120", "0:0 1:2", 0 },
  { "at first, the first", LATEST, "@25 0 40 80 120", "@25 70 110", "0:0 1:0 2:0 3:1", 0 },
  { "latest without times", LATEST, "@25 - - -", "@25 0 40", "0:0 1:1 2:1", 0 },
  { "latest over gaps", LATEST, "@25 0 40 gap80+40 120", "@25 gap0+10 10 gap20+70 90",
      "0:0 1:0 2:1", 0 },
};

GST_START_TEST (test_case_table)
{
  g_auto (Rig) rig = rig_new (cases[__i__].properties);

  rig_feed (rig.sink, cases[__i__].sink);
  rig_feed (rig.companion, cases[__i__].companion);
  rig_feed (rig.sink, "eos");
  rig_feed (rig.companion, "eos");

  g_autofree gchar *pairs = rig_collect (&rig);
  fail_unless (g_str_equal (pairs, cases[__i__].pairs), "%s: %s", cases[__i__].name, pairs);
  fail_unless (rig_count (&rig, "dropped") == cases[__i__].dropped, "%s: %u dropped",
      cases[__i__].name, (guint) rig_count (&rig, "dropped"));
}
GST_END_TEST

static GstPadProbeReturn
answer_as (GstPad *pad, GstPadProbeInfo *info, gpointer reader)
{
  return gst_clv_companion_answer_reader (info->data, reader) ? GST_PAD_PROBE_HANDLED
                                                              : GST_PAD_PROBE_OK;
}

/* The real readers come with the plugin, whose clpair would clash with this program's. */
static void
pose_as (Rig *rig, const gchar *reader)
{
  if (!g_type_from_name (reader)) {
    gst_element_register (NULL, reader, GST_RANK_NONE,
        g_type_register_static_simple (
            GST_TYPE_BIN, reader, sizeof (GstBinClass), NULL, sizeof (GstBin), NULL, 0));
  }
  gst_pad_add_probe (rig->sink->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_as,
      gst_object_ref_sink (gst_element_factory_make (reader, NULL)), gst_object_unref);
}

GST_START_TEST (test_auto_asks_the_reader)
{
  static const gchar *const rows[][5] = {
    /* The reader, clpair's properties, the sink, the companion, and the pairs. */
    { "clconvolve", "", "@25 0 40 80", "@25 0", "0:0 1:0 2:0" },
    { "clcovariance", "", "@25 0 40 80", "@0 -", "0:0 1:0 2:0" },
    { "clprogram", "", "@30 0 33.3 66.7 100 133.3", "@10 0 100", "0:0 1:0 2:0 3:1 4:1" },
    { "clconvolve", "", "@30 0 33.333 66.667 100", "@30 0 33 67 100", "0:0 1:1 2:2 3:3" },
    { "clconvolve", "", "@25 0 40 80 120", "@25 10 50 130", "0:0 1:1 2:1 3:2" },
    { "clconvolve", "", "@25 0 40 80", "@100 0 10 32 41 50 70", "0:0 1:3 2:5" },
    { "clconvolve", "", "@0 0 66.667 900 1000", "@0 0 67 1000", "0:0 1:1 2:1 3:2" },
    { "clconvolve", "tolerance=0", "@30 0 66.667", "@30 0 67", "0:0 1:0" },
    { "clconvolve", WIDE, "@25 70 110", "@25 0 40 80 500", "0:2 1:2" },
    { "clconvolve", "match=timestamp", "@25 0 40 80", "@25 0", "0:0" },
    { "cldepthtocloud", "", "@50 0 20 40 60", "@25 0 40", "0:0 2:1" },
    { "cldesatestimator", "", "@25 0 40 80", "@25 0", "0:0" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_auto (Rig) rig = rig_new (rows[i][1]);

    pose_as (&rig, rows[i][0]);
    rig_feed (rig.sink, rows[i][2]);
    rig_feed (rig.companion, rows[i][3]);
    rig_feed (rig.companion, "eos");
    rig_feed (rig.sink, "eos");
    g_autofree gchar *pairs = rig_collect (&rig);
    fail_unless (g_str_equal (pairs, rows[i][4]), "row %u: %s", i, pairs);
  }
}
GST_END_TEST

GST_START_TEST (test_auto_does_not_wait_for_the_companion_after_a_partner)
{
  g_auto (Rig) rig = rig_new ("");

  pose_as (&rig, "clconvolve");
  rig_feed (rig.sink, "@30 0 33.333");
  rig_feed (rig.companion, "@30 0 33");
  rig_expect_pair (&rig, "0:0");
  rig_expect_pair (&rig, "1:1");
}
GST_END_TEST

/* A live frame waits longer only for the one companion that is made for it. */
GST_START_TEST (test_a_companion_is_expected_by_its_rate)
{
  const GstClvItem kept = { GST_CLV_ITEM_FRAME, 0, GST_CLOCK_TIME_NONE, 120 * GST_MSECOND };

  for (gint64 number = 1; number < 6; number++) {
    const GstClvItem frame = { GST_CLV_ITEM_FRAME, number * 40 * GST_MSECOND, GST_CLOCK_TIME_NONE,
      40 * GST_MSECOND };

    assert_equals_int (
        gst_clv_match_expects_companion (&frame, &kept, GST_CLOCK_TIME_NONE), number == 3);
    fail_if (gst_clv_match_expects_companion (&frame, &kept, 0));
  }
}
GST_END_TEST

GST_START_TEST (test_frames_that_are_left_out_are_counted)
{
  static const gchar *const rows[][4] = {
    /* clpair's properties, the sink, the companion, and the start of the warning. */
    { "", "@25 0 40 80 120 160 eos", "@25 0 80 eos", "3 frames of the sink pad" },
    { "match=order", "@25 0 40 eos", "@25 0 eos", "1 frame of the sink pad" },
    { "", "@25 0 40 80", "@25 0 eos", "At least 2 frames of the sink pad" },
    { "", "@25 0 40 eos", "@50 0 20 40 60 eos", NULL },
    { "", "@25 seg80 0 40 80 eos", "@25 0 eos", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_auto (Rig) rig = rig_new (rows[i][0]);

    rig_pose_as_reader (rig.sink->sinkpad);
    rig_feed (rig.sink, rows[i][1]);
    rig_feed (rig.companion, rows[i][2]);
    g_free (rig_collect (&rig));
    g_autofree gchar *text = pop_message_text (rig.sink->element, GST_MESSAGE_WARNING, 0);
    fail_unless (rows[i][3] ? text && g_str_has_prefix (text, rows[i][3]) : !text, "row %u: %s", i,
        GST_STR_NULL (text));
  }
}
GST_END_TEST

#define RANDOM_FRAMES 60

/* Rising times in milliseconds. @fraction keeps the two streams' distances from ever tying. */
static void
feed_random_times (GstHarness *input, GRand *generator, gdouble fraction, gdouble *times)
{
  const gint longest_step = g_rand_int_range (generator, 5, 80);
  gint whole = 0;

  rig_feed (input, "@0");
  for (guint i = 0; i < RANDOM_FRAMES; i++) {
    gchar word[G_ASCII_DTOSTR_BUF_SIZE];
    whole += g_rand_int_range (generator, 1, longest_step);
    times[i] = whole + fraction;
    rig_feed (input, g_ascii_formatd (word, sizeof word, "%.3f", times[i]));
  }
  rig_feed (input, "eos");
}

static guint
nearest (const gdouble *times, gdouble time)
{
  guint best = 0;

  for (guint i = 1; i < RANDOM_FRAMES; i++)
    best = ABS (times[i] - time) < ABS (times[best] - time) ? i : best;
  return best;
}

GST_START_TEST (test_frames_nearest_each_other_are_paired)
{
  g_autoptr (GRand) generator = g_rand_new_with_seed (__i__);
  g_auto (Rig) rig = rig_new ("tolerance=12000000");
  gdouble sink[RANDOM_FRAMES], companion[RANDOM_FRAMES];

  feed_random_times (rig.sink, generator, 0, sink);
  feed_random_times (rig.companion, generator, 0.125, companion);
  g_autofree gchar *pairs = rig_collect (&rig);
  g_auto (GStrv) words = g_strsplit (pairs, " ", -1);

  for (guint s = 0; s < RANDOM_FRAMES; s++) {
    const guint c = nearest (companion, sink[s]);
    g_autofree gchar *pair = g_strdup_printf ("%u:%u", s, c);
    if (nearest (sink, companion[c]) == s && ABS (sink[s] - companion[c]) <= 12)
      fail_unless (g_strv_contains ((const gchar **) words, pair), "no %s in %s", pair, pairs);
  }

  gint64 last_s = -1, last_c = -1;
  for (gchar **word = words; *word; word++) {
    const gint64 s = g_ascii_strtoll (*word, NULL, 10);
    const gint64 c = g_ascii_strtoll (strchr (*word, ':') + 1, NULL, 10);
    fail_unless (s > last_s && c > last_c && ABS (sink[s] - companion[c]) <= 12, "%s", *word);
    last_s = s;
    last_c = c;
  }
  assert_equals_uint64 (rig_count (&rig, "paired"), g_strv_length (words));
}
GST_END_TEST

GST_START_TEST (test_latest_is_the_newest_not_later)
{
  g_autoptr (GRand) generator = g_rand_new_with_seed (__i__);
  g_auto (Rig) rig = rig_new (LATEST);
  gdouble sink[RANDOM_FRAMES], companion[RANDOM_FRAMES];

  feed_random_times (rig.sink, generator, 0, sink);
  feed_random_times (rig.companion, generator, 0, companion);
  for (guint s = 0, c = 0; s < RANDOM_FRAMES; s++) {
    while (c + 1 < RANDOM_FRAMES && companion[c + 1] <= sink[s])
      c++;
    g_autofree gchar *pair = g_strdup_printf ("%u:%u", s, c);
    rig_expect_pair (&rig, pair);
  }
}
GST_END_TEST

GST_START_TEST (test_a_near_pair_does_not_wait_for_the_next_frames)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.sink, "@25 0");
  rig_feed (rig.companion, "@25 7");
  rig_expect_pair (&rig, "0:0");
}
GST_END_TEST

GST_START_TEST (test_a_gap_in_the_companion_lets_frames_pass)
{
  g_auto (Rig) rig = rig_new (LATEST);

  rig_feed (rig.sink, "@25 0 40");
  rig_feed (rig.companion, "@0 0 gap1+1000");
  rig_expect_pair (&rig, "0:0");
  rig_expect_pair (&rig, "1:0");
}
GST_END_TEST

GST_START_TEST (test_a_gap_after_a_hole_counts_once_no_frame_follows)
{
  g_auto (Rig) rig = rig_new (LATEST);

  rig_feed (rig.sink, "@25 0 40 400");
  rig_feed (rig.companion, "@25 0 gap200+100 gap300+1000");
  rig_expect_pair (&rig, "0:0");
  rig_expect_pair (&rig, "1:0");
  rig_expect_pair (&rig, "2:0");
}
GST_END_TEST

GST_START_TEST (test_match_changes_while_playing)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.sink, "@25 0");
  rig_feed (rig.companion, "@25 0");
  rig_expect_pair (&rig, "0:0");

  gst_util_set_object_arg (G_OBJECT (rig.pair), "match", "order");
  rig_feed (rig.sink, "40");
  rig_feed (rig.companion, "400");
  rig_expect_pair (&rig, "1:1");

  gst_util_set_object_arg (G_OBJECT (rig.pair), "match", "latest");
  rig_feed (rig.sink, "500 540");
  rig_feed (rig.companion, "440 eos");
  rig_expect_pair (&rig, "2:2");
  rig_expect_pair (&rig, "3:2");
}
GST_END_TEST

void
add_matching_tests (TCase *test_case)
{
  tcase_add_loop_test (test_case, test_case_table, 0, G_N_ELEMENTS (cases));
  tcase_add_loop_test (test_case, test_frames_nearest_each_other_are_paired, 0, 10);
  tcase_add_loop_test (test_case, test_latest_is_the_newest_not_later, 0, 5);
  tcase_add_test (test_case, test_auto_asks_the_reader);
  tcase_add_test (test_case, test_auto_does_not_wait_for_the_companion_after_a_partner);
  tcase_add_test (test_case, test_a_companion_is_expected_by_its_rate);
  tcase_add_test (test_case, test_frames_that_are_left_out_are_counted);
  tcase_add_test (test_case, test_a_near_pair_does_not_wait_for_the_next_frames);
  tcase_add_test (test_case, test_a_gap_in_the_companion_lets_frames_pass);
  tcase_add_test (test_case, test_a_gap_after_a_hole_counts_once_no_frame_follows);
  tcase_add_test (test_case, test_match_changes_while_playing);
}

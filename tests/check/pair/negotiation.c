/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Caps, pools, and what reaches the reader. */

#include "clvision/filter/companion.h"
#include "rig.h"

#define READABLE "video/x-raw, format = (string) { RGB, GRAY8 }"

static GstPadProbeReturn
answer_as_reader (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstCaps) formats = gst_caps_from_string (READABLE);
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  GstVideoInfo video;
  GstCaps *caps;

  if (gst_clv_companion_answer_formats (query, formats))
    return GST_PAD_PROBE_HANDLED;
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  gst_query_parse_allocation (query, &caps, NULL);
  fail_unless (gst_video_info_from_caps (&video, caps));
  gst_query_add_allocation_pool (query, pool, video.size, 1, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static Rig
rig_with_reader (void)
{
  Rig rig = rig_new ("");

  gst_pad_add_probe (
      rig.sink->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_as_reader, NULL, NULL);
  return rig;
}

static void
expect_offer (GstHarness *input, const gchar *expected)
{
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (input->srcpad, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (expected);

  /* The same formats are offered in DMABufs too. */
  for (guint i = gst_caps_get_size (offered); i-- > 0;) {
    if (gst_caps_features_contains (gst_caps_get_features (offered, i), "memory:DMABuf")) {
      offered = gst_caps_make_writable (offered);
      gst_caps_remove_structure (offered, i);
    }
  }
  fail_unless (gst_caps_is_equal (offered, caps), "%s", gst_caps_to_string (offered));
}

static gboolean
accepts (GstHarness *input, const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  return gst_pad_peer_query_accept_caps (input->srcpad, caps);
}

GST_START_TEST (test_each_pad_offers_its_readers_caps)
{
  g_auto (Rig) rig = rig_with_reader ();

  gst_harness_set_sink_caps_str (rig.sink, "video/x-raw, format=GRAY16_LE");
  expect_offer (rig.sink, "video/x-raw, format=GRAY16_LE");
  expect_offer (rig.companion, READABLE);
  fail_unless (accepts (rig.companion, RIG_CAPS));
  fail_if (accepts (rig.companion, "video/x-raw, format=I420"));
  fail_if (accepts (rig.sink, RIG_CAPS));
  fail_unless (gst_clv_companion_query_coming (rig.sink->sinkpad));
}
GST_END_TEST

GST_START_TEST (test_any_companion_is_taken_without_a_reader)
{
  g_auto (Rig) rig = rig_new ("");

  expect_offer (rig.companion, "video/x-raw; video/x-array; application/x-pointcloud");
}
GST_END_TEST

GST_START_TEST (test_a_cloud_can_be_the_companion_of_a_cloud)
{
  g_auto (Rig) rig = rig_new ("");
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "application/x-pointcloud, format=XYZRGB, width=4, height=1, framerate=25/1");

  gst_caps_set_simple (caps, "layout", G_TYPE_STRING, __i__ ? "compact" : "organized", NULL);
  gst_harness_set_src_caps (rig.sink, gst_caps_ref (caps));
  gst_harness_set_src_caps (rig.companion, gst_caps_ref (caps));
  rig_feed (rig.sink, "0");
  /* A compact cloud may have no points. */
  g_autoptr (GstBuffer) cloud = gst_buffer_new_allocate (NULL, __i__ ? 0 : 4 * 16, NULL);
  gst_harness_push (rig.companion, gst_buffer_ref (cloud));

  g_autoptr (GstBuffer) paired = gst_harness_pull (rig.sink);
  fail_unless (paired && gst_sample_get_buffer (gst_clv_companion_peek (paired)) == cloud);
  fail_unless (gst_caps_is_equal (gst_sample_get_caps (gst_clv_companion_peek (paired)), caps));
}
GST_END_TEST

/* NULL if the query fails. */
static GstQuery *
ask_for_pool (GstHarness *input)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (input->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  return gst_pad_peer_query (input->srcpad, query) ? g_steal_pointer (&query) : NULL;
}

static void
expect_pool (GstHarness *input, guint expected_size, gboolean may_crop)
{
  g_autoptr (GstQuery) query = ask_for_pool (input);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size, min;

  fail_unless (query && gst_query_get_n_allocation_pools (query) == 1);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &min, NULL);
  fail_unless (pool != NULL);
  assert_equals_int (size, expected_size);
  assert_equals_int (min, 3);
  assert_equals_int (
      gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL), may_crop);
}

static void
drop_upstream_events (GstHarness *input)
{
  for (GstEvent *event; (event = gst_harness_try_pull_upstream_event (input));)
    gst_event_unref (event);
}

static void
expect_reconfigure (GstHarness *input)
{
  g_autoptr (GstEvent) event = gst_harness_pull_upstream_event (input);

  fail_unless (event && GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE);
}

GST_START_TEST (test_each_pad_gets_a_pool_from_the_reader)
{
  g_auto (Rig) rig = rig_with_reader ();

  rig_feed (rig.sink, "@25x8");
  expect_pool (rig.sink, 8, TRUE);
  rig_feed (rig.companion, "@25x16");
  expect_pool (rig.companion, 16, FALSE);
}
GST_END_TEST

GST_START_TEST (test_a_companion_that_asks_first_is_told_to_ask_again)
{
  g_auto (Rig) rig = rig_with_reader ();

  rig_feed (rig.companion, "@25x16");
  fail_unless (ask_for_pool (rig.companion) == NULL);
  drop_upstream_events (rig.companion);
  rig_feed (rig.sink, "@25");
  expect_reconfigure (rig.companion);
  expect_pool (rig.companion, 16, FALSE);
}
GST_END_TEST

GST_START_TEST (test_reconfigure_reaches_both_branches)
{
  g_auto (Rig) rig = rig_new ("");

  drop_upstream_events (rig.sink);
  drop_upstream_events (rig.companion);
  gst_harness_push_upstream_event (rig.sink, gst_event_new_reconfigure ());
  expect_reconfigure (rig.sink);
  expect_reconfigure (rig.companion);
}
GST_END_TEST

GST_START_TEST (test_nothing_is_copied_or_changed)
{
  g_auto (Rig) rig = rig_new ("");
  g_autoptr (GstBuffer) frame = gst_buffer_new_allocate (NULL, 4, NULL);
  g_autoptr (GstBuffer) companion = gst_buffer_new_allocate (NULL, 4, NULL);

  GST_BUFFER_PTS (frame) = 7;
  GST_BUFFER_DURATION (frame) = 9;
  GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_MARKER);
  gst_buffer_add_video_region_of_interest_meta (frame, "face", 0, 0, 1, 1);
  rig_feed (rig.sink, "@25");
  rig_feed (rig.companion, "@25");
  gst_harness_push (rig.sink, gst_buffer_ref (frame));
  gst_harness_push (rig.companion, gst_buffer_ref (companion));

  g_autoptr (GstBuffer) paired = gst_harness_pull (rig.sink);
  fail_unless (gst_buffer_peek_memory (paired, 0) == gst_buffer_peek_memory (frame, 0));
  fail_unless (gst_sample_get_buffer (gst_clv_companion_peek (paired)) == companion);
  fail_unless (GST_BUFFER_PTS (paired) == 7 && GST_BUFFER_DURATION (paired) == 9);
  fail_unless (GST_BUFFER_FLAG_IS_SET (paired, GST_BUFFER_FLAG_MARKER));
  fail_unless (gst_buffer_get_video_region_of_interest_meta (paired) != NULL);
  fail_unless (gst_clv_companion_peek (frame) == NULL);
}
GST_END_TEST

/* Notes each frame as "its width:its companion's", and the events that matter among them. */
static GstPadProbeReturn
write_down (GstPad *pad, GstPadProbeInfo *info, gpointer story)
{
  if (GST_IS_BUFFER (info->data)) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
    g_string_append_printf (story, "%d:%d ", width_of (caps),
        width_of (gst_sample_get_caps (gst_clv_companion_peek (info->data))));
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_TAG ||
      GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    g_string_append_printf (story, "%s ", GST_EVENT_TYPE_NAME (info->data));
  }
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_caps_and_events_stay_with_their_frames)
{
  /* Without a frame rate, the earlier of a pair is held until what follows it has come. */
  static const gchar *const cases[][4] = {
    { "", "@25 0 @25x8 40 tag gap80+40 120", "@25 0 tag 40 @25x12 120", "4:4 8:4 tag gap 8:12 " },
    { "", "@0 0 tag @0x8 100", "@0 10 @0x12 110", "4:4 tag 8:12 " },
    { "", "@0 10 @0x8 110", "@0 0 @0x12 100", "4:4 8:12 " },
    { "", "@0 0 tag @0x8 100", "@0 90", "tag 8:4 " },
    { "match=latest", "@25 0 40 80", "@0 0 @0x12 70", "4:4 4:4 4:12 " },
  };
  g_autoptr (GString) story = g_string_new (NULL);
  g_auto (Rig) rig = rig_new (cases[__i__][0]);

  gst_pad_add_probe (
      rig.sink->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, write_down, story, NULL);
  rig_feed (rig.sink, cases[__i__][1]);
  rig_feed (rig.companion, cases[__i__][2]);
  rig_feed (rig.sink, "eos");
  rig_feed (rig.companion, "eos");
  g_free (rig_collect (&rig));
  assert_equals_string (story->str, cases[__i__][3]);
}
GST_END_TEST

GST_START_TEST (test_frames_without_caps_are_an_error)
{
  g_auto (Rig) rig = rig_new ("");

  rig_feed (rig.sink, "@25 0");
  rig_feed (rig.companion, "seg0 0");
  g_autofree gchar *text = pop_message_text (rig.sink->element, GST_MESSAGE_ERROR, 60 * GST_SECOND);
  fail_unless (text && strstr (text, "companion pad without caps"));
}
GST_END_TEST

void
add_negotiation_tests (TCase *test_case)
{
  tcase_add_test (test_case, test_each_pad_offers_its_readers_caps);
  tcase_add_test (test_case, test_any_companion_is_taken_without_a_reader);
  tcase_add_loop_test (test_case, test_a_cloud_can_be_the_companion_of_a_cloud, 0, 2);
  tcase_add_test (test_case, test_each_pad_gets_a_pool_from_the_reader);
  tcase_add_test (test_case, test_a_companion_that_asks_first_is_told_to_ask_again);
  tcase_add_test (test_case, test_reconfigure_reaches_both_branches);
  tcase_add_test (test_case, test_nothing_is_copied_or_changed);
  tcase_add_loop_test (test_case, test_caps_and_events_stay_with_their_frames, 0, 5);
  tcase_add_test (test_case, test_frames_without_caps_are_an_error);
}

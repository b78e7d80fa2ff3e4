/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A source that feeds both pads, and renegotiates while frames or their partners are waiting. */

#include "pipeline.h"

#define N_FRAMES 19
#define WIDTH 4
#define NEW_WIDTH 8
#define CAMERA " num-buffers=" G_STRINGIFY (N_FRAMES) " ! capsfilter name=camera ! tee name=t ! "
#define FORK_OF(source, sink, companion) \
  PAIR ("match=latest", source CAMERA sink, "t. ! " companion)
#define FORK(sink, companion) FORK_OF ("videotestsrc", sink, companion)
#define THINNED " ! identity name=thinned"
#define FIRST_PAIR(pad, other_pad) \
  "queue ! first." pad " t. ! queue ! first." other_pad " clpair name=first match=latest"
#define SLOW " sleep-time=100000"

typedef struct {
  const gchar *description;
  /* Of so many frames, each pad gets the first. */
  guint sink_step;
  guint companion_step;
} Fork;

static const Fork forks[] = {
  { FORK ("queue", "queue" THINNED), 1, 6 },
  { FORK ("queue2", "queue2" THINNED), 1, 6 },
  { FORK ("videoconvert ! queue ! identity", "queue" THINNED), 1, 6 },
  { FORK ("queue" THINNED, "queue"), 6, 1 },
  { FORK (FIRST_PAIR ("sink", "companion"), "queue" THINNED), 1, 6 },
  { FORK (FIRST_PAIR ("companion", "sink"), "queue" THINNED), 1, 6 },
};

static void
set_width (GstElement *camera, gint width)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (RIG_CAPS ",framerate=30/1");

  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, NULL);
  g_object_set (camera, "caps", caps, NULL);
}

static void
add_probe (Pipeline *pipeline, const gchar *name, const gchar *pad_name, GstPadProbeType type,
    GstPadProbeCallback probe, gpointer data)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, type, probe, data, NULL);
}

static GstPadProbeReturn
thin_out (GstPad *pad, GstPadProbeInfo *info, gpointer step)
{
  return GST_BUFFER_OFFSET (info->data) % GPOINTER_TO_UINT (step) ? GST_PAD_PROBE_DROP
                                                                  : GST_PAD_PROBE_OK;
}

/* A tee asks its second branch only if the first has answered. */
static GstPadProbeReturn
offer_video_meta (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (!(info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM)) {
    fail_if (GST_EVENT_TYPE (info->data) == GST_EVENT_CUSTOM_DOWNSTREAM, "a marker has come out");
  } else if (GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

/* @on_frame sees each frame before the tee. */
static Pipeline *
start_fork (const Fork *fork, GstPadProbeCallback on_frame, gpointer data)
{
  Pipeline *pipeline = pipeline_start (fork->description, GST_STATE_READY);
  g_autoptr (GstElement) camera = gst_bin_get_by_name (GST_BIN (pipeline), "camera");

  set_width (camera, WIDTH);
  add_probe (pipeline, "camera", "src", GST_PAD_PROBE_TYPE_BUFFER, on_frame, data);
  add_probe (pipeline, "thinned", "src", GST_PAD_PROBE_TYPE_BUFFER, thin_out,
      GUINT_TO_POINTER (MAX (fork->sink_step, fork->companion_step)));
  add_probe (pipeline, "out", "sink",
      GST_PAD_PROBE_TYPE_PUSH | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM |
          GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      offer_video_meta, NULL);
  return pipeline;
}

/* Plays to the end. Frames from number @first_wide on have the new width. */
static void
expect_every_pair (Pipeline *pipeline, const Fork *fork, guint first_wide)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < N_FRAMES; i += fork->sink_step) {
    g_autoptr (GstSample) frame = pipeline_pull (pipeline);
    GstSample *companion = companion_of (frame);
    const guint partner = i - i % fork->companion_step;

    assert_equals_int (GST_BUFFER_OFFSET (gst_sample_get_buffer (frame)), i);
    assert_equals_int (GST_BUFFER_OFFSET (gst_sample_get_buffer (companion)), partner);
    assert_equals_int (width_of (gst_sample_get_caps (frame)), i < first_wide ? WIDTH : NEW_WIDTH);
    assert_equals_int (
        width_of (gst_sample_get_caps (companion)), partner < first_wide ? WIDTH : NEW_WIDTH);
  }
  fail_unless (pipeline_pull (pipeline) == NULL);
}

static GstPadProbeReturn
widen_after (GstPad *pad, GstPadProbeInfo *info, gpointer number)
{
  if (GST_BUFFER_OFFSET (info->data) == GPOINTER_TO_UINT (number))
    set_width (GST_PAD_PARENT (pad), NEW_WIDTH);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_the_size_changes_before_a_tee)
{
  const Fork *fork = &forks[__i__ / 2];
  /* After frame 7, one frame waits in clpair. After frame 10, more wait in the queue. */
  const guint last_narrow = __i__ % 2 ? 7 : 10;
  g_autoptr (Pipeline) pipeline = start_fork (fork, widen_after, GUINT_TO_POINTER (last_narrow));

  expect_every_pair (pipeline, fork, last_narrow + 1);
}
GST_END_TEST

static GstPadProbeReturn
drain_midway (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  if (GST_BUFFER_OFFSET (info->data) == 11)
    gst_pad_peer_query (pad, query);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_source_drains_before_a_tee)
{
  g_autoptr (Pipeline) pipeline = start_fork (&forks[__i__], drain_midway, NULL);

  expect_every_pair (pipeline, &forks[__i__], N_FRAMES);
}
GST_END_TEST

static GstPadProbeReturn
count_answers (GstPad *pad, GstPadProbeInfo *info, gpointer n_answers)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  if (GST_BUFFER_OFFSET (info->data) > 1 && gst_pad_peer_query (pad, query) &&
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    g_atomic_int_inc ((gint *) n_answers);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_query_is_answered_where_no_frame_is_stuck)
{
  static const Fork even = { FORK ("queue", "queue" THINNED), 1, 1 };
  gint n_answers = 0;
  g_autoptr (Pipeline) pipeline = start_fork (&even, count_answers, &n_answers);

  expect_every_pair (pipeline, &even, N_FRAMES);
  /* On a busy machine, a slow thread can pass for a stall. */
  fail_unless (g_atomic_int_get (&n_answers) > 0);
}
GST_END_TEST

static GstPadProbeReturn
count_answer_midway (GstPad *pad, GstPadProbeInfo *info, gpointer n_answers)
{
  return GST_BUFFER_OFFSET (info->data) == 11 ? count_answers (pad, info, n_answers)
                                              : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
delay_caps (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    g_usleep (G_USEC_PER_SEC / 10);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_source_keeps_the_video_meta_where_frames_are_stuck)
{
  static const Fork uneven[] = {
    { FORK ("queue", "queue" THINNED), 1, 6 },
    /* The tee asks the companion first, before the slow sink branch has given clpair its caps. */
    { "clpair name=p match=latest ! appsink name=out sync=false max-buffers=1 videotestsrc" CAMERA
      "queue" THINNED " ! p.companion t. ! queue ! identity name=late ! p.sink",
        1, 6 },
  };
  gint n_answers = 0;
  g_autoptr (Pipeline) pipeline = start_fork (&uneven[__i__], count_answer_midway, &n_answers);

  if (__i__ == 1)
    add_probe (pipeline, "late", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, delay_caps, NULL);
  expect_every_pair (pipeline, &uneven[__i__], N_FRAMES);
  assert_equals_int (g_atomic_int_get (&n_answers), 1);
}
GST_END_TEST

static GstPadProbeReturn
keep_markers (GstPad *pad, GstPadProbeInfo *info, gpointer markers)
{
  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CUSTOM_DOWNSTREAM)
    return GST_PAD_PROBE_OK;
  g_ptr_array_add (markers, info->data);
  return GST_PAD_PROBE_HANDLED;
}

/* Encoders and decoders keep events until their next frame. */
GST_START_TEST (test_a_branch_that_keeps_events_goes_on)
{
  g_autoptr (GPtrArray) markers = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_event_unref);
  g_autoptr (Pipeline) pipeline = start_fork (&forks[0], widen_after, GUINT_TO_POINTER (6));

  add_probe (
      pipeline, "thinned", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, keep_markers, markers);
  expect_every_pair (pipeline, &forks[0], 7);
  fail_unless (markers->len > 0);
}
GST_END_TEST

static GstPadProbeReturn
enlarge_midway (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_BUFFER_OFFSET (info->data) == 11)
    set_width (GST_PAD_PARENT (pad), 16 * WIDTH);
  return GST_PAD_PROBE_OK;
}

/* One large frame overfills the slow branch's queue. It takes several small ones to make room, and
 * no frame comes to the sink pad meanwhile. */
GST_START_TEST (test_late_companions_do_not_block_a_live_source)
{
  static const Fork live = {
    FORK_OF ("videotestsrc is-live=true", "queue", "queue max-size-bytes=32" THINNED SLOW), 1, 1
  };
  g_autoptr (Pipeline) pipeline = start_fork (&live, enlarge_midway, NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) frame = pipeline_pull (pipeline);
    GstSample *companion = companion_of (frame);

    assert_equals_int (GST_BUFFER_OFFSET (gst_sample_get_buffer (frame)), i);
    fail_unless (GST_BUFFER_OFFSET (gst_sample_get_buffer (companion)) <= i);
  }
}
GST_END_TEST

void
add_fork_tests (TCase *test_case)
{
  tcase_add_loop_test (test_case, test_the_size_changes_before_a_tee, 0, 2 * G_N_ELEMENTS (forks));
  tcase_add_loop_test (test_case, test_a_source_drains_before_a_tee, 0, G_N_ELEMENTS (forks));
  tcase_add_test (test_case, test_a_query_is_answered_where_no_frame_is_stuck);
  tcase_add_loop_test (test_case, test_a_source_keeps_the_video_meta_where_frames_are_stuck, 0, 2);
  tcase_add_test (test_case, test_a_branch_that_keeps_events_goes_on);
  tcase_add_test (test_case, test_late_companions_do_not_block_a_live_source);
}

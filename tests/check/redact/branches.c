/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Detections and mattes from another branch. The face is grey on black, a probe on the other branch
 * finds it by its pixels, and the reader paints white over it. */

#include "support.h"

/* Up to 64x64 pixels, every clconvertscale shares one program. */
#define WIDTH 72
#define HEIGHT 56
#define FRAMES 12
#define LAPSE_FRAMES 8
#define FACE 100
#define FACE_WIDTH 20
#define FACE_HEIGHT 14
#define GRAY "video/x-raw,format=GRAY8,pixel-aspect-ratio=1/1"
#define LETTERBOX "clconvertscale ! " GRAY ",width=40,height=40"
#define FILL "clredact roi-source=companion method=fill color=0xffffffff"
#define REDACT FILL " roi-margin=0"

typedef struct {
  const gchar *before; /* The elements before the tee. */
  const gchar *queue;  /* The properties of the frames' queue. */
  const gchar *frames;
  const gchar *companions; /* Detections are added behind the element named "detector". */
  const gchar *reader;
  gint speed;            /* From the second detection on, the hold knows it. */
  gboolean renegotiates; /* The camera asks for a pool before each frame. */
  gboolean is_live;
  guint rate;              /* Frames a second, or 0 for 30. */
  gboolean has_own_camera; /* The companions' source is a second one, with the same picture. */
  const gchar *pair;       /* The properties of clpair. */
  guint lapse_start;       /* The first of the pictures that the element named "lapsing" drops. */
  gboolean has_gaps;       /* It sends gap events in their place. */

  gboolean warns_of_age;
  guint n_frames;
  guint most_visible; /* In one frame, as is @most_painted. */
  guint most_painted;
  guint hidden_whole; /* A bit for each frame that is all white. */
  guint n_cropped;
  gint n_detected;
} Run;

static GstPadProbeReturn
draw (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const gint left = 26 + ((Run *) data)->speed * ((gint) GST_BUFFER_OFFSET (info->data) - 5);
  GstVideoFrame frame;
  GstVideoInfo video;

  gst_video_info_set_format (&video, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  info->data = gst_buffer_make_writable (info->data);
  fail_unless (gst_video_frame_map (&frame, &video, info->data, GST_MAP_WRITE));
  for (gint y = 0; y < HEIGHT; y++) {
    guint8 *row = (guint8 *) frame.data[0] + (gsize) y * frame.info.stride[0];

    memset (row, 0, WIDTH);
    if (y >= 20 && y < 20 + FACE_HEIGHT)
      memset (row + left, FACE, FACE_WIDTH);
  }
  gst_video_frame_unmap (&frame);
  if (((Run *) data)->renegotiates)
    gst_pad_mark_reconfigure (pad);
  return GST_PAD_PROBE_OK;
}

/* Counts the pixels from @low to @high, and gives their @box. */
static guint
find_pixels (GstPad *pad, GstBuffer *buffer, guint low, guint high, GstVideoRectangle *box)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  gint left = G_MAXSHORT, top = G_MAXSHORT, right = 0, bottom = 0;
  GstVideoFrame frame;
  GstVideoInfo video;
  guint count = 0;

  fail_unless (gst_video_info_from_caps (&video, caps));
  fail_unless (gst_video_frame_map (&frame, &video, buffer, GST_MAP_READ));
  for (gint y = 0; y < video.height; y++) {
    const guint8 *row = (guint8 *) frame.data[0] + (gsize) y * frame.info.stride[0];

    for (gint x = 0; x < video.width; x++) {
      if (row[x] < low || row[x] > high)
        continue;
      count++;
      left = MIN (left, x);
      top = MIN (top, y);
      right = MAX (right, x + 1);
      bottom = y + 1;
    }
  }
  gst_video_frame_unmap (&frame);
  *box = (GstVideoRectangle){ left, top, right - left, bottom - top };
  return count;
}

static GstPadProbeReturn
detect (GstPad *pad, GstPadProbeInfo *info, gpointer run)
{
  GstVideoRectangle box;

  fail_unless (find_pixels (pad, info->data, FACE / 4, 255, &box) > 0);
  info->data = gst_buffer_make_writable (info->data);
  gst_buffer_add_video_region_of_interest_meta (info->data, "face", box.x, box.y, box.w, box.h);
  g_atomic_int_inc (&((Run *) run)->n_detected);
  return GST_PAD_PROBE_OK;
}

/* Makes the picture a matte that is white on the face. */
static GstPadProbeReturn
segment (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);
  fail_unless (gst_buffer_map (info->data, &map, GST_MAP_READWRITE));
  for (gsize i = 0; i < map.size; i++)
    map.data[i] = map.data[i] == FACE ? 255 : 0;
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
drop_duration (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_DURATION (info->data) = GST_CLOCK_TIME_NONE;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
drop_lapse (GstPad *pad, GstPadProbeInfo *info, gpointer run)
{
  const guint64 number = GST_BUFFER_OFFSET (info->data), start = ((Run *) run)->lapse_start;

  if (number < start || number >= start + LAPSE_FRAMES)
    return GST_PAD_PROBE_OK;
  if (((Run *) run)->has_gaps) {
    gst_pad_push_event (
        pad, gst_event_new_gap (GST_BUFFER_PTS (info->data), GST_BUFFER_DURATION (info->data)));
  }
  return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn
drop_all_but_first (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_BUFFER_OFFSET (info->data) > 0 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* Holds the first frame after the lapse until clpair has its detections, which is so once the
 * detector has the next picture. Otherwise clpair might still drop that frame. */
static GstPadProbeReturn
await_detector (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;

  while (GST_BUFFER_OFFSET (info->data) == run->lapse_start + LAPSE_FRAMES &&
      g_atomic_int_get (&run->n_detected) < (gint) run->lapse_start + 2)
    g_usleep (G_TIME_SPAN_MILLISECOND);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
judge (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;
  GstVideoRectangle box;
  const guint visible = find_pixels (pad, info->data, FACE * 9 / 10, 254, &box);
  const guint painted = find_pixels (pad, info->data, 255, 255, &box);

  run->most_visible = MAX (run->most_visible, visible);
  run->most_painted = MAX (run->most_painted, painted);
  run->hidden_whole |= (guint) (painted == WIDTH * HEIGHT) << run->n_frames;
  run->n_frames++;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
move_crop (GstPad *pad, GstPadProbeInfo *info, gpointer run)
{
  gst_util_set_object_arg (G_OBJECT (GST_PAD_PARENT (pad)), "crop",
      ((Run *) run)->n_cropped++ % 2 ? "<0,0,48,40>" : "<20,14,48,40>");
  return GST_PAD_PROBE_OK;
}

static void
add_probe (GstElement *pipeline, const gchar *name, GstPadProbeCallback probe, Run *run)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = element ? gst_element_get_static_pad (element, "src") : NULL;

  if (pad)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, probe, run, NULL);
}

static GstMessage *
wait_for_end (GstElement *pipeline, Run *run)
{
  for (;;) {
    g_autoptr (GError) warning = NULL;
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
      return g_steal_pointer (&message);
    gst_message_parse_warning (message, &warning, NULL);
    run->warns_of_age |= strstr (warning->message, "no recent detections") != NULL;
  }
}

/* The text of the error, or NULL. */
static gchar *
play (Run *run)
{
  g_autofree gchar *source = g_strdup_printf (
      "is-live=%d num-buffers=%d ! " GRAY ",width=%d,height=%d,framerate=%u/1 ! %s", run->is_live,
      FRAMES, WIDTH, HEIGHT, run->rate ? run->rate : 30, run->before ? run->before : "identity");
  g_autofree gchar *description = g_strdup_printf (
      "videotestsrc name=camera %s ! tee name=t ! queue %s ! %s ! p.sink "
      "%s%s ! queue ! %s ! p.companion "
      "clpair name=p %s ! %s name=reader ! " GRAY " ! fakesink",
      source, run->queue ? run->queue : "", run->frames ? run->frames : "identity",
      run->has_own_camera ? "videotestsrc name=second " : "t.", run->has_own_camera ? source : "",
      run->companions, run->pair ? run->pair : "", run->reader ? run->reader : REDACT);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (description, &error));

  fail_if (error, "%s: %s", description, error->message);
  add_probe (pipeline, "camera", draw, run);
  add_probe (pipeline, "second", draw, run);
  add_probe (pipeline, "lapsing", drop_lapse, run);
  add_probe (pipeline, "once", drop_all_but_first, run);
  add_probe (pipeline, "patient", await_detector, run);
  add_probe (pipeline, "cropper", move_crop, run);
  add_probe (pipeline, "detector", detect, run);
  add_probe (pipeline, "segmenter", segment, run);
  add_probe (pipeline, "untimed", drop_duration, run);
  add_probe (pipeline, "reader", judge, run);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end = wait_for_end (pipeline, run);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS)
    return NULL;
  gst_message_parse_error (end, &error, NULL);
  return g_strdup (error->message);
}

static void
expect_hidden (Run run, gdouble most_faces)
{
  g_autofree gchar *error = play (&run);

  fail_if (error, "%s: %s", run.companions, error);
  fail_if (run.warns_of_age);
  fail_unless_equals_int (run.n_frames, FRAMES);
  fail_unless (run.most_visible == 0 && run.most_painted <= most_faces * FACE_WIDTH * FACE_HEIGHT,
      "%s: %u pixels show, and %u are painted", run.companions, run.most_visible, run.most_painted);
}

#define DETECTOR " ! identity name=detector"

GST_START_TEST (test_detections_are_mapped_through_both_branches)
{
  static const Run runs[] = {
    { .companions = "identity" DETECTOR },
    { .companions = "videoscale ! " GRAY ",width=36,height=28" DETECTOR },
    { .companions = "videoscale ! " GRAY ",width=36,height=46" DETECTOR },
    { .companions = "videoflip video-direction=90l ! videocrop top=20" DETECTOR },
    { .companions = "identity" DETECTOR " ! clconvertscale video-direction=180" },
    { .companions = "clconvertscale crop=<12,6,52,36> video-direction=90r ! " GRAY
                    ",width=36,height=36 ! queue ! clconvertscale video-direction=horiz" DETECTOR },
    { .frames = "clconvertscale crop=<6,12,56,36> video-direction=ur-ll",
        .companions = LETTERBOX DETECTOR },
    { .before = "videoflip video-direction=vert", .companions = LETTERBOX DETECTOR },
    { .companions = "clconvertscale name=cropper crop=<0,0,48,40> ! queue "
                    "min-threshold-buffers=3" DETECTOR },
    { .companions = LETTERBOX DETECTOR,
        .reader = "clconvolve sigma=0 offset=1 roi-type=face roi-source=companion" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    expect_hidden (runs[i], 1.6);
}
GST_END_TEST;

GST_START_TEST (test_a_program_reads_them_too)
{
  const Run run = { .companions = LETTERBOX DETECTOR,
    .reader = "clprogram roi-type=face roi-source=companion "
              "source=\"float4 effect (Frame f, int2 at) { return 1; }\"" };

  expect_hidden (run, 1.6);
}
GST_END_TEST;

/* The camera's query comes behind a frame whose companion waits for further frames. */
GST_START_TEST (test_a_late_detector_does_not_block_allocation)
{
  Run run = { .companions = "queue min-threshold-buffers=3" DETECTOR, .renegotiates = TRUE };

  expect_hidden (run, 1.6);
}
GST_END_TEST;

/* The margin covers the frames before a speed is known. */
GST_START_TEST (test_a_detector_at_a_third_of_the_rate)
{
  Run run = { .companions = "videorate ! video/x-raw,framerate=10/1 ! " LETTERBOX DETECTOR,
    .reader = FILL,
    .speed = 2 };

  expect_hidden (run, 4);
}
GST_END_TEST;

#define ONE_PICTURE "identity name=once"
#define SLOW "identity sleep-time=200000"

/* Old boxes and mattes would lie beside a moving face. */
GST_START_TEST (test_live_frames_wait_for_a_slow_branch)
{
  static const Run runs[] = {
    { .companions = "videorate ! video/x-raw,framerate=10/1 ! " SLOW " ! " SLOW DETECTOR,
        .reader = FILL,
        .speed = 2 },
    { .companions = SLOW DETECTOR, .speed = 4 },
    { .companions = SLOW DETECTOR,
        .speed = 4,
        .before = "capssetter caps=video/x-raw,framerate=0/1 ! identity name=untimed" },
    { .companions =
            "capssetter caps=video/x-raw,framerate=0/1 ! identity name=untimed ! " SLOW DETECTOR,
        .speed = 4,
        .has_own_camera = TRUE },
    { .companions = SLOW " name=segmenter",
        .speed = 4,
        .reader = "clconvolve sigma=0 offset=1 matte=blend" },
  };
  Run run = runs[__i__];

  run.is_live = TRUE;
  expect_hidden (run, 4);
}
GST_END_TEST;

/* The waiting frames fill their queue and block the tee, so the detector gets no more pictures. */
GST_START_TEST (test_live_frames_are_dropped_while_the_detector_is_silent)
{
  Run run = { .queue = "max-size-buffers=1",
    .frames = "identity name=patient",
    .companions = "identity name=lapsing" DETECTOR,
    .speed = 4,
    .lapse_start = 2 * __i__,
    .is_live = TRUE };
  g_autofree gchar *error = play (&run);

  fail_if (error, "%s", error);
  fail_unless_equals_int (run.n_frames, FRAMES - LAPSE_FRAMES);
  fail_unless_equals_int (run.most_visible, 0);
}
GST_END_TEST;

/* The lapse is at the stream's start, in its middle, or at its end. */
GST_START_TEST (test_stale_detections_get_a_warning)
{
  for (guint start = 0; start + LAPSE_FRAMES <= FRAMES; start += 2) {
    Run run = { .rate = 5,
      .queue = "max-size-time=0",
      .companions = "identity name=lapsing" DETECTOR,
      .lapse_start = start };
    g_autofree gchar *error = play (&run);

    fail_if (error, "%s", error);
    fail_unless_equals_int (run.n_frames, FRAMES);
    fail_unless (run.warns_of_age, "no warning for a lapse from frame %u", start);
  }
}
GST_END_TEST;

/* At 4 frames a second, detections reach one frame back, and five frames ahead. */
GST_START_TEST (test_a_lapse_hides_the_whole_picture)
{
  static const gchar *const readers[] = {
    REDACT,
    "clconvolve sigma=0 offset=1 roi-type=face roi-source=companion region-shape=ellipse",
    "clconvolve sigma=0 offset=1 roi-type=face roi-source=companion invert=true",
  };
  static const guint expected[] = { 0x07f, 0x380, 0xe00 };

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    Run run = { .rate = 4,
      .queue = "max-size-time=0",
      .companions = "identity name=lapsing" DETECTOR,
      .reader = readers[__i__],
      .lapse_start = 2 * i };
    g_autofree gchar *error = play (&run);

    fail_if (error, "%s", error);
    fail_unless_equals_int (run.n_frames, FRAMES);
    fail_unless_equals_int_hex (run.hidden_whole, expected[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_detector_that_ends_after_one_picture_has_lapsed)
{
  Run run = { .rate = 4, .companions = ONE_PICTURE DETECTOR, .has_own_camera = TRUE };
  g_autofree gchar *error = play (&run);

  fail_if (error, "%s", error);
  fail_unless_equals_int_hex (run.hidden_whole, 0xfc0);
  fail_unless (run.warns_of_age);
}
GST_END_TEST;

/* The frames' queue has no room to wait for the first picture. */
GST_START_TEST (test_frames_pass_hidden_in_a_leading_gap)
{
  Run run = { .queue = "max-size-buffers=1",
    .companions = "identity name=lapsing" DETECTOR,
    .has_gaps = TRUE,
    .speed = 4,
    .is_live = __i__ };
  g_autofree gchar *error = play (&run);

  fail_if (error, "%s", error);
  fail_unless_equals_int (run.n_frames, FRAMES);
  fail_unless_equals_int (run.most_visible, 0);
  fail_unless_equals_int_hex (run.hidden_whole, (1 << LAPSE_FRAMES) - 1);
}
GST_END_TEST;

static guint
pull_and_count_painted (GstElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  g_autoptr (GstSample) sample = NULL;
  GstVideoRectangle box;

  g_signal_emit_by_name (sink, "pull-sample", &sample);
  fail_unless (sample != NULL);
  return find_pixels (pad, gst_sample_get_buffer (sample), 255, 255, &box);
}

#define BLACK(properties) \
  "videotestsrc pattern=black " properties " ! " GRAY ",width=72,height=56,framerate=30/1"

GST_START_TEST (test_a_seek_past_the_detectors_end_is_a_lapse)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (
      "clpair name=p ! " REDACT " ! appsink name=out sync=false max-buffers=1 " BLACK (
          "") " ! p.sink " BLACK ("num-buffers=3") " ! p.companion",
      NULL));
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < FRAMES; i++)
    fail_unless_equals_int (pull_and_count_painted (sink), 0);
  fail_unless (
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 9 * GST_SECOND));
  fail_unless_equals_int (pull_and_count_painted (sink), (gint64) WIDTH * HEIGHT);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_old_detections_that_were_asked_for_are_no_lapse)
{
  static const Run runs[] = {
    { .companions = "identity name=lapsing" DETECTOR, .pair = "match=latest", .lapse_start = 2 },
    { .companions = "videorate ! video/x-raw,framerate=1/2" DETECTOR },
    { .companions = "capssetter caps=video/x-raw,framerate=0/1 ! " ONE_PICTURE DETECTOR,
        .has_own_camera = TRUE },
  };
  Run run = runs[__i__];

  run.rate = 4;
  run.queue = "max-size-time=0";
  g_autofree gchar *error = play (&run);
  fail_if (error, "%s", error);
  fail_unless_equals_int (run.n_frames, FRAMES);
  fail_unless_equals_int (run.most_visible, 0);
  fail_unless_equals_int (run.hidden_whole, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_repeated_detection_grows)
{
  Run run = { .companions = "videorate ! video/x-raw,framerate=10/1" DETECTOR,
    .reader = REDACT " roi-hold=0 region=<26,20,8,14>",
    .speed = 4 };

  /* The region covers the frames before a speed is known. */
  expect_hidden (run, 3);
}
GST_END_TEST;

GST_START_TEST (test_a_branch_that_loses_or_warps_is_named)
{
  static const Run runs[] = {
    { .companions = "identity" DETECTOR " ! videoflip name=culprit video-direction=horiz" },
    { .frames = "compositor name=culprit ! videoconvert ! " GRAY
                " ! identity name=more videotestsrc num-buffers=1 ! culprit. more.",
        .companions = "identity" DETECTOR },
  };

  /* From GStreamer 1.28 on, videoflip moves detections. */
  for (guint i = GST_CHECK_VERSION (1, 28, 0); i < G_N_ELEMENTS (runs); i++) {
    Run run = runs[i];
    g_autofree gchar *error = play (&run);

    fail_unless (error && g_str_has_prefix (error, "culprit "), "%s", error);
    fail_unless_equals_int (run.n_frames, 0);
  }
}
GST_END_TEST;

static Suite *
redact_branches_suite (void)
{
  Suite *suite = suite_create ("redact-branches");
  TCase *test_case = clv_test_case_new (suite, "branches");

  clv_test_add_large (test_case, test_detections_are_mapped_through_both_branches);
  clv_test_add_large (test_case, test_a_late_detector_does_not_block_allocation);
  clv_test_add_large (test_case, test_a_detector_at_a_third_of_the_rate);
  clv_test_add_large_loop (test_case, test_live_frames_wait_for_a_slow_branch, 0, 5);
  clv_test_add_large_loop (
      test_case, test_live_frames_are_dropped_while_the_detector_is_silent, 0, 3);
  clv_test_add_large (test_case, test_stale_detections_get_a_warning);
  clv_test_add_large_loop (test_case, test_a_lapse_hides_the_whole_picture, 0, 3);
  clv_test_add_large (test_case, test_a_detector_that_ends_after_one_picture_has_lapsed);
  clv_test_add_large_loop (test_case, test_frames_pass_hidden_in_a_leading_gap, 0, 2);
  clv_test_add_large (test_case, test_a_seek_past_the_detectors_end_is_a_lapse);
  clv_test_add_large_loop (test_case, test_old_detections_that_were_asked_for_are_no_lapse, 0, 3);
  clv_test_add_large (test_case, test_a_repeated_detection_grows);
  clv_test_add_large (test_case, test_a_branch_that_loses_or_warps_is_named);
  clv_test_add_if (clv_test_is_thorough () && !clv_test_is_simulated (), "only with --all",
      test_case, test_a_program_reads_them_too, 0, 1);
  return suite;
}

GST_CHECK_MAIN (redact_branches);

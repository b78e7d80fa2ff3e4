/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Detections on their way from a detector to the element that hides them. */

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#define N_META_KINDS 2
#else
#define N_META_KINDS 1
#endif

#include "support.h"

#define WIDTH 64
#define HEIGHT 48
#define GRAY "video/x-raw,format=GRAY8"
#define SQUARE ",pixel-aspect-ratio=1/1"
/* The face is grey on black, and the reader paints white over it. */
#define FACE 100
#define PAINT "clconvolve sigma=0 offset=1 roi-type=face"
#define REDACT "clredact method=fill color=0xffffffff roi-margin=0"

typedef struct {
  GstVideoRectangle box;
  gboolean is_analytics;
  const gchar *label;
  gboolean is_ellipse;
  gboolean is_redacted; /* The reader is clredact. */
  gboolean is_late;     /* The application attaches its own behind the element called `last`. */
} Face;

#ifndef HAVE_GST_ANALYTICS
static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

/* A meta with the name of GstAnalytics's, which no element can copy. */
static const GstMetaInfo *
get_analytics_stand_in (void)
{
  static const gchar *tags[] = { NULL };
  const GstMetaInfo *info = gst_meta_get_info ("StandIn");

  return info ? info
              : gst_meta_register (gst_meta_api_type_register ("GstAnalyticsRelationMetaAPI", tags),
                    "StandIn", sizeof (GstMeta), init_meta, NULL, NULL);
}
#endif

static void
attach (GstBuffer *buffer, const Face *face, GstVideoRectangle box)
{
  const gchar *label = face->label ? face->label : "face";

  if (face->is_analytics) {
#ifdef HAVE_GST_ANALYTICS
    gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (buffer),
        g_quark_from_string (label), box.x, box.y, box.w, box.h, 1, NULL);
#else
    gst_buffer_add_meta (buffer, get_analytics_stand_in (), NULL);
#endif
    return;
  }
  gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.w, box.h);
}

static GstPadProbeReturn
draw_and_detect (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Face *face = data;
  const GstVideoRectangle box = face->box;
  guint8 pixels[HEIGHT][WIDTH] = { 0 };

  for (gint y = box.y; y < box.y + box.h; y++) {
    for (gint x = box.x; x < box.x + box.w; x++) {
      const gdouble u = (2.0 * (x - box.x) + 1) / box.w - 1,
                    v = (2.0 * (y - box.y) + 1) / box.h - 1;

      pixels[y][x] = !face->is_ellipse || u * u + v * v < 0.8 ? FACE : 0;
    }
  }
  info->data = gst_buffer_make_writable (info->data);
  gst_buffer_fill (info->data, 0, pixels, sizeof pixels);
  attach (info->data, face, box);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
detect_again (GstPad *pad, GstPadProbeInfo *info, gpointer face)
{
  info->data = gst_buffer_make_writable (info->data);
  attach (info->data, face, (GstVideoRectangle){ 20, 0, 3, 3 });
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_visible (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoFrame frame;
  GstVideoInfo video;

  fail_unless (gst_video_info_from_caps (&video, caps));
  fail_unless (gst_video_frame_map (&frame, &video, info->data, GST_MAP_READ));
  for (gint y = 0; y < video.height; y++) {
    const guint8 *row = (guint8 *) frame.data[0] + (gsize) y * frame.info.stride[0];

    /* Scalers leave a dim fringe around the box. */
    for (gint x = 0; x < video.width; x++)
      *(guint *) count += row[x] > 0.9 * FACE && row[x] < 255;
  }
  gst_video_frame_unmap (&frame);
  return GST_PAD_PROBE_OK;
}

static void
add_probe (GstElement *pipeline, const gchar *name, GstPadProbeCallback probe, gpointer data)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, probe, data, NULL);
}

/* The text of the error, or NULL. @n_visible counts the face's pixels that came out. */
static gchar *
run (const gchar *chain, Face face, guint *n_visible)
{
  g_autofree gchar *description =
      g_strdup_printf ("videotestsrc name=camera num-buffers=2 ! " GRAY ",width=%d,height=%d" SQUARE
                       " ! %s ! identity ! " GRAY " ! %s name=paint region-shape=%s ! fakesink",
          WIDTH, HEIGHT, chain, face.is_redacted ? REDACT : PAINT,
          face.is_ellipse ? "ellipse" : "rectangle");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (description, &error));

  fail_if (error, "%s: %s", chain, error->message);
  *n_visible = 0;
  add_probe (pipeline, "camera", draw_and_detect, &face);
  add_probe (pipeline, "paint", count_visible, n_visible);
  if (face.is_late)
    add_probe (pipeline, "last", detect_again, &face);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS)
    return NULL;
  gst_message_parse_error (end, &error, NULL);
  return g_strdup (error->message);
}

/* Gives whether the face was hidden. Otherwise the error must blame an element of @chain. */
static gboolean
expect_hidden_or_error (const gchar *chain, Face face, const gchar *culprit)
{
  guint n_visible;
  g_autofree gchar *error = run (chain, face, &n_visible);

  fail_unless (n_visible == 0, "%u pixels of <%d,%d,%d,%d> show behind %s", n_visible, face.box.x,
      face.box.y, face.box.w, face.box.h, chain);
  fail_unless (!error || (strstr (error, culprit) && strstr (error, "clconvertscale")), "%s: %s",
      chain, error);
  return !error;
}

#define RESIZE \
  "clprogram resize=true source=\"float4 effect (Frame f, int2 at) " \
  "{ return pixel_at (f.input, at * f.input.size / f.size); }\""

GST_START_TEST (an_element_that_loses_a_face_is_named)
{
  static const gchar *const chains[] = {
    "videoflip name=culprit video-direction=horiz",
    "videoflip name=culprit video-direction=90r ! queue ! clconvertscale video-direction=vert",
    "videocrop name=culprit left=14 ! videoconvert ! video/x-raw,format=RGB ! videoconvert",
    "videoscale name=culprit ! video/x-raw,width=64,height=96" SQUARE,
    "compositor name=culprit background=black sink_0::xpos=30 ! queue ! videoconvert",
    "videoconvert ! video/x-raw,format=I420 ! videomedian name=culprit ! videoconvert",
    RESIZE " name=culprit ! video/x-raw,width=128",
  };

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++)
    expect_hidden_or_error (chains[i], (Face){ { 10, 5, 20, 12 }, __i__ }, "culprit has lost");
}
GST_END_TEST;

GST_START_TEST (analytics_objects_follow_a_turn_or_are_missed)
{
  guint n_visible;
  g_autofree gchar *error = run ("clconvertscale name=culprit video-direction=180",
      (Face){ { 10, 5, 20, 12 }, .is_analytics = TRUE }, &n_visible);

  fail_unless (n_visible == 0 && (!error || strstr (error, "culprit has")), "%s", error);
}
GST_END_TEST;

GST_START_TEST (losses_that_hide_nothing_are_no_error)
{
  static const struct {
    const gchar *chain;
    Face face;
  } cases[] = {
    { "videocrop left=32", { { 10, 5, 20, 12 } } },
    { "compositor sink_0::xpos=-32 ! videoconvert", { { 10, 5, 20, 12 } } },
    { "videoflip video-direction=horiz", { { 10, 5, 20, 12 }, .label = "plate" } },
    { "videoflip name=last video-direction=horiz", { { 10, 5, 20, 12 }, .is_late = TRUE } },
    { "videocrop left=4 ! queue name=last", { { 10, 5, 20, 12 }, .is_late = TRUE } },
    { "compositor name=last ! videoconvert", { { 10, 5, 20, 12 }, .is_late = TRUE } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    guint n_visible;
    g_autofree gchar *error = run (cases[i].chain, cases[i].face, &n_visible);

    fail_if (error, "%s: %s", cases[i].chain, error);
  }
}
GST_END_TEST;

GST_START_TEST (faces_pass_our_elements)
{
  static const gchar *const chains[] = {
    "clconvolve sigma=0.3 ! clconvolve sigma=0.3",
    "tee name=t ! queue ! clpair name=p t. ! queue ! p.companion p. ! clcovariance",
    "clconvertscale ! video/x-raw,format=GRAY16_LE ! clconvertscale",
    ("clconvertscale crop=<16,8,40,30> video-direction=90r ! "
     "video/x-raw,width=90,height=90" SQUARE),
    "clconvertscale crop=<32,0,32,48>",
  };
  /* Before 1.28 the objects of GstAnalytics cannot be moved. */
  const guint count = __i__ && !GST_CHECK_VERSION (1, 28, 0) ? 3 : G_N_ELEMENTS (chains);

  for (guint i = 0; i < count; i++)
    fail_unless (expect_hidden_or_error (chains[i], (Face){ { 10, 5, 20, 12 }, __i__ }, ""), "%s",
        chains[i]);
}
GST_END_TEST;

GST_START_TEST (an_ellipse_stays_whole_through_a_crop)
{
  static const gchar *const chains[] = {
    "clconvertscale crop=<24,20,40,28>",
    "clconvertscale crop=<0,0,24,20> video-direction=90l ! video/x-raw,width=80,height=48" SQUARE
    " ! queue ! clconvertscale video-direction=horiz ! videoscale ! video/x-raw,width=40,height=24",
  };

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    const gboolean is_hidden = expect_hidden_or_error (
        chains[i], (Face){ { 4, 4, 40, 32 }, __i__, .is_ellipse = TRUE }, "");

    fail_unless (is_hidden || (__i__ && !GST_CHECK_VERSION (1, 28, 0)), "%s", chains[i]);
  }
}
GST_END_TEST;

/* Appends one random element, and updates the @size of its output. */
static void
add_link (GString *chain, GRand *random, gint size[2])
{
  const gint direction = g_rand_int_range (random, 0, 8), kind = g_rand_int_range (random, 0, 10);
  const gboolean transposes = direction == 1 || direction == 3 || direction >= 6;
  gint cut[4];

  for (guint i = 0; i < 4; i++)
    cut[i] = g_rand_int_range (random, 0, size[i % 2] / 4 + 1);
  if (kind < 2) {
    g_string_append_printf (
        chain, "%s video-direction=%d", kind ? "videoflip" : "clconvertscale", direction);
    memcpy (size, (gint[]){ size[transposes], size[!transposes] }, 2 * sizeof (gint));
  } else if (kind < 4) {
    size[0] -= cut[0] + cut[2];
    size[1] -= cut[1] + cut[3];
    if (kind == 2)
      g_string_append_printf (
          chain, "videocrop left=%d top=%d right=%d bottom=%d", cut[0], cut[1], cut[2], cut[3]);
    else
      g_string_append_printf (
          chain, "clconvertscale crop=<%d,%d,%d,%d>", cut[0], cut[1], size[0], size[1]);
  } else if (kind < 7) {
    size[0] = g_rand_int_range (random, 32, 100);
    size[1] = g_rand_int_range (random, 32, 100);
    g_string_append_printf (chain, "%s add-borders=%d", kind == 4 ? "videoscale" : "clconvertscale",
        g_rand_boolean (random));
  } else {
    static const gchar *const others[] = { "queue", "clconvolve sigma=0.3",
      "videoconvert ! video/x-raw,format=RGB ! videoconvert" };

    g_string_append (chain, others[kind - 7]);
  }
  g_string_append_printf (chain, " ! " GRAY ",width=%d,height=%d" SQUARE " ! ", size[0], size[1]);
}

GST_START_TEST (random_chains_hide_the_face_or_fail)
{
  const guint n_runs = clv_test_is_thorough () ? 300 : 40;
  guint n_hidden = 0;

  for (guint seed = 0; seed < n_runs; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) chain = g_string_new (NULL);
    gint size[] = { WIDTH, HEIGHT };
    Face face = { .is_analytics = __i__ };

    face.box.w = g_rand_int_range (random, 6, 24);
    face.box.h = g_rand_int_range (random, 6, 24);
    face.box.x = g_rand_int_range (random, 0, WIDTH - face.box.w + 1);
    face.box.y = g_rand_int_range (random, 0, HEIGHT - face.box.h + 1);
    for (gint n_links = g_rand_int_range (random, 1, 5); n_links > 0; n_links--)
      add_link (chain, random, size);
    g_string_append (chain, "identity");

    const gboolean is_hidden = expect_hidden_or_error (chain->str, face, "has lost");
    face.is_redacted = TRUE;
    fail_unless (
        expect_hidden_or_error (chain->str, face, "has lost") == is_hidden, "%s", chain->str);
    n_hidden += is_hidden;
  }
  /* A reader that always failed would pass so far. */
  fail_unless (n_hidden > n_runs / 10, "only %u runs ended well", n_hidden);
}
GST_END_TEST;

static Suite *
scale_detections_suite (void)
{
  Suite *suite = suite_create ("scale-detections");
  TCase *test_case = clv_test_case_new (suite, "detections");

  tcase_add_loop_test (test_case, an_element_that_loses_a_face_is_named, 0, N_META_KINDS);
  tcase_add_test (test_case, analytics_objects_follow_a_turn_or_are_missed);
  tcase_add_test (test_case, losses_that_hide_nothing_are_no_error);
  tcase_add_loop_test (test_case, faces_pass_our_elements, 0, N_META_KINDS);
  tcase_add_loop_test (test_case, an_ellipse_stays_whole_through_a_crop, 0, N_META_KINDS);
  tcase_add_loop_test (test_case, random_chains_hide_the_face_or_fail, 0, N_META_KINDS);
  return suite;
}

GST_CHECK_MAIN (scale_detections)

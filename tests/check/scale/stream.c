/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale in a stream: caps, tags, metas, errors, and settings that change. */

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "clvision/filter/companion.h"
#include "clvision/filter/neighbours.h"
#include "reference.h"

#define VIDEO "video/x-raw, framerate=30/1, "
#define SQUARE ", pixel-aspect-ratio=1/1"

static GstBuffer *
frame_for (const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, parsed));
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info.size, NULL);
  gst_buffer_memset (buffer, 0, 100, info.size);
  return buffer;
}

static GstHarness *
harness_between (const gchar *properties, const gchar *from, const gchar *to)
{
  g_autofree gchar *description = g_strconcat ("clconvertscale name=scale ", properties, NULL);
  GstHarness *harness = clv_harness_new (description, NULL);

  gst_harness_set_sink_caps_str (harness, to);
  gst_harness_set_src_caps_str (harness, from);
  return harness;
}

/* Fails unless the output's caps have all fields of @expected. */
static void
expect_caps (GstHarness *harness, const gchar *expected)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (expected);

  fail_unless (caps != NULL, "no caps for %s", expected);
  fail_unless (
      gst_caps_is_subset (caps, wanted), "%s is not %s", gst_caps_to_string (caps), expected);
}

GST_START_TEST (caps_lose_as_little_as_downstream_allows)
{
#define HD VIDEO "format=I420, width=1920, height=1080"
#define RAW "video/x-raw, "
  static const struct {
    const gchar *properties, *in, *allowed, *expected;
  } cases[] = {
    { "", HD, RAW "height=720", RAW "format=I420, width=1280" },
    { "", HD SQUARE, RAW "width=[1, 640]", RAW "width=640, height=360" SQUARE },
    { "", HD, RAW "width=[1, 640], height=[1, 180]", RAW "width=320, height=180" },
    { "", HD, RAW "width=100, height=100", RAW "pixel-aspect-ratio=16/9" },
    { "", HD, RAW "pixel-aspect-ratio=4/3", RAW "width=1440, height=1080" },
    { "", HD, RAW "width=640, height=480; " RAW "height=480", RAW "width=854" },
    { "", HD, RAW "width=640, height=480; " RAW "height=1080", RAW "width=1920" },
    { "", VIDEO "format=I420, width=720, height=576, pixel-aspect-ratio=64/45",
        "video/x-raw" SQUARE, RAW "width=1024, height=576" },
    { "crop=<1,2,301,200>", HD, "ANY", RAW "format=I420, width=301, height=200" },
    { "video-direction=90r", HD, RAW "height=720", RAW "width=406" },
    { "crop=<0,0,30,20> video-direction=90l", HD ", pixel-aspect-ratio=2/1", "ANY",
        RAW "width=20, height=30, pixel-aspect-ratio=1/2" },
    { "", HD, RAW "format={ GRAY8, RGBA, Y444, NV12 }", RAW "format=NV12, width=1920" },
    { "", VIDEO "format=I420_12LE, width=8, height=8", RAW "format={ I420, I420_10LE, P016_LE }",
        RAW "format=P016_LE" },
    { "", VIDEO "format=A420, width=8, height=8", RAW "format={ I420, RGB, RGBA }",
        RAW "format=RGBA" },
    { "", HD, "video/x-array", "video/x-array, type=F32, channels=3, width=1920, height=1080" },
    { "", "video/x-array, type=U32, channels=1, width=4, height=2, framerate=1/1",
        RAW "format={ RGB, GRAY8 }", RAW "format=GRAY8, width=4, height=2" },
    { "mean=<1.0,2.0,3.0>", VIDEO "format=RGBA, width=8, height=8", "video/x-array",
        "video/x-array, channels=3" },
    { "", VIDEO "format=GRAY8, width=8, height=8", RAW "format={ Y444, Y42B, I420 }",
        RAW "format=I420" },
    /* A small picture would be taken for BT.601, with other siting. */
    { "", HD, RAW "height=360", RAW "colorimetry=bt709, chroma-site=mpeg2" },
    { "", HD ", chroma-site=jpeg", RAW "height=720", RAW "chroma-site=jpeg" },
    { "", HD ", colorimetry=bt2100-pq", RAW "format=RGB", RAW "colorimetry=(string)1:1:14:7" },
    { "", VIDEO "format=RGB, width=8, height=8", RAW "format=I420",
        RAW "colorimetry=(string)2:4:7:1" },
    { "", VIDEO "format=RGB, width=8, height=720, colorimetry=sRGB", RAW "format=I420",
        RAW "chroma-site=mpeg2" },
    { "", VIDEO "format=Y444, width=8, height=720, colorimetry=bt709", RAW "format=YUY2",
        RAW "chroma-site=mpeg2" },
    { "", HD, RAW "colorimetry={ bt601, bt709 }", RAW "colorimetry=bt709" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = harness_between (cases[i].properties, cases[i].in, cases[i].allowed);

    expect_caps (harness, cases[i].expected);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (frames_pass_through_only_if_nothing_changes)
{
#define SMALL VIDEO "format=I420, width=16, height=16, colorimetry=bt601, chroma-site=jpeg"
  static const struct {
    const gchar *properties, *allowed;
    gboolean passes;
  } cases[] = {
    { "", "ANY", TRUE },
    { "crop=<0,0,16,16> video-direction=auto", "ANY", TRUE },
    { "video-direction=horiz", "ANY", FALSE },
    { "crop=<0,0,8,8>", SMALL, FALSE },
    { "", "video/x-raw, colorimetry=bt709", FALSE },
    { "", "video/x-raw, chroma-site=mpeg2", FALSE },
    { "", "video/x-raw, format=YV12", FALSE },
    { "", SMALL ", pixel-aspect-ratio=2/1", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = harness_between (cases[i].properties, SMALL, cases[i].allowed);
    g_autoptr (GstBuffer) input = frame_for (SMALL);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, gst_buffer_ref (input));

    fail_unless ((output == input) == cases[i].passes, "case %u", i);
    fail_unless_equals_int (
        clv_stat (clv_harness_get (harness, "scale"), "uploads"), !cases[i].passes);
    fail_if (clv_harness_pop_message (harness, GST_MESSAGE_WARNING));
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (wrong_settings_are_errors)
{
  static const gchar *const cases[][3] = {
    { "crop=<8,8,9,4>", SMALL, "outside the picture, which is 16x16" },
    { "crop=<0,13,4,4>", SMALL, "outside the picture" },
    { "crop=<-1,0,4,4>", SMALL, "outside the picture" },
    { "crop=<0.0,0.0,1e300,4.0>", SMALL, "outside the picture" },
    { "crop=<0,0,0,4>", SMALL, "is empty" },
    { "crop=<0,0,4>", SMALL, "four whole numbers" },
    { "crop=<0.5,0.0,4.0,4.0>", SMALL, "four whole numbers" },
    { "video-direction=custom", SMALL, "video-direction" },
    { "min=1", SMALL, "min and max" },
    { "video-direction=90r", SMALL ", interlace-mode=interleaved", "deinterlace" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *harness = harness_between (cases[i][0], cases[i][1], "ANY");

    fail_unless_equals_int (gst_harness_push (harness, frame_for (SMALL)), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, cases[i][2]);
    fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

/* The smallest box around the white pixels. */
static GstVideoRectangle
find_white (const ClvPlane *plane)
{
  gint left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;

  for (gint i = 0; i < plane->width * plane->height; i++) {
    if (plane->values[i] == 255) {
      left = MIN (left, i % plane->width);
      right = MAX (right, i % plane->width + 1);
      top = MIN (top, i / plane->width);
      bottom = MAX (bottom, i / plane->width + 1);
    }
  }
  return (GstVideoRectangle){ left, top, right - left, bottom - top };
}

/* The face is white, and the crop cuts off some of it and all of the plate. */
GST_START_TEST (detections_follow_the_picture)
{
  const ClvScaling scaling = { "nearest", { 6, 2, 20, 10 }, (GstVideoOrientationMethod) __i__,
    TRUE };
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", 40, 30);
  g_autoptr (ClvPicture) out = clv_picture_new ("GRAY8" SQUARE, 60, 80);
  GstHarness *harness = clv_scale_harness_new (&scaling, out);

  for (gint i = 0; i < 7 * 4; i++)
    *clv_plane_at (&in->planes[0], 4 + i % 7, 3 + i / 7) = 255;
  GstBuffer *input = clv_picture_to_buffer (in, 0);
  GstVideoRegionOfInterestMeta *face =
      gst_buffer_add_video_region_of_interest_meta (input, "face", 4, 3, 7, 4);
  face->id = 7;
  gst_video_region_of_interest_meta_add_param (face, gst_structure_new_empty ("detection"));
  gst_buffer_add_video_region_of_interest_meta (input, "plate", 26, 3, 5, 5);
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));

  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  clv_picture_read_buffer (out, output);
  const GstVideoRectangle white = find_white (&out->planes[0]);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
  face = gst_buffer_get_video_region_of_interest_meta_id (output, 7);
  fail_unless_equals_string (g_quark_to_string (face->roi_type), "face");
  fail_unless (gst_video_region_of_interest_meta_get_param (face, "detection"));
  fail_unless_equals_int (face->x, white.x);
  fail_unless_equals_int (face->y, white.y);
  fail_unless_equals_int (face->w, white.w);
  fail_unless_equals_int (face->h, white.h);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (boxes_round_outwards_and_other_positions_are_dropped)
{
  GstHarness *harness = harness_between ("video-direction=horiz", SMALL, "video/x-raw, width=4");
  GstBuffer *input = frame_for (SMALL);
  GstVideoOverlayComposition *overlay = gst_video_overlay_composition_new (NULL);

  gst_buffer_add_video_region_of_interest_meta (input, "face", 3, (guint) -2, 2, 3);
  gst_buffer_add_video_overlay_composition_meta (input, overlay);
  gst_video_overlay_composition_unref (overlay);
  gst_buffer_add_video_affine_transformation_meta (input);
  gst_buffer_add_video_caption_meta (
      input, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (const guint8 *) "ab", 2);

  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  const GstVideoRegionOfInterestMeta *face = gst_buffer_get_video_region_of_interest_meta (output);
  fail_unless (face->x == 2 && face->w == 2 && face->y == 0 && face->h == 1);
  fail_if (gst_buffer_get_video_overlay_composition_meta (output));
  fail_if (gst_buffer_get_video_affine_transformation_meta (output));
  fail_unless (gst_buffer_get_video_caption_meta (output));
  gst_harness_teardown (harness);
}
GST_END_TEST;

#ifdef HAVE_GST_ANALYTICS
GST_START_TEST (analytics_objects_follow_or_are_dropped)
{
  GstHarness *harness = harness_between (
      "crop=<2,4,8,4> video-direction=90r", SMALL, "video/x-raw, width=12, height=16" SQUARE);
  GstBuffer *input = frame_for (SMALL);
  GstAnalyticsODMtd face;

  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (input),
      g_quark_from_static_string ("face"), 3, 5, 4, 1, 1, &face);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (output);

  fail_unless_equals_int (meta != NULL, GST_CHECK_VERSION (1, 28, 0));
  if (meta) {
    gint x, y, width, height;

    fail_unless (gst_analytics_relation_meta_get_od_mtd (meta, face.id, &face));
    gst_analytics_od_mtd_get_location (&face, &x, &y, &width, &height, NULL);
    fail_unless (x == 6 && y == 2 && width == 2 && height == 8, "%d %d %d %d", x, y, width, height);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;
#endif

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

typedef struct {
  GstMeta parent;
  gint width;
} WidthMeta;

static gboolean
scale_width (GstBuffer *output, GstMeta *meta, GstBuffer *input, GQuark type, gpointer data)
{
  const GstVideoMetaTransform *scale = data;

  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE (type))
    return FALSE;
  ((WidthMeta *) gst_buffer_add_meta (output, meta->info, NULL))->width =
      ((WidthMeta *) meta)->width * scale->out_info->width / scale->in_info->width;
  return TRUE;
}

GST_START_TEST (a_meta_that_knows_only_the_scale_transform_is_scaled)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL };
  const GType api = gst_meta_api_type_register ("WidthMetaAPI", tags);
  const GstMetaInfo *info =
      gst_meta_register (api, "WidthMeta", sizeof (WidthMeta), init_meta, NULL, scale_width);
  GstHarness *harness = harness_between ("", SMALL, "video/x-raw, width=8");
  GstBuffer *input = frame_for (SMALL);

  ((WidthMeta *) gst_buffer_add_meta (input, info, NULL))->width = 6;
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  fail_unless_equals_int (gst_buffer_get_n_meta (output, api), 1);
  fail_unless_equals_int (((WidthMeta *) gst_buffer_get_meta (output, api))->width, 3);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (pointers_are_moved_back)
{
  GstHarness *harness = harness_between (
      "crop=<2,4,8,4> video-direction=90r", SMALL, "video/x-raw, width=12, height=16" SQUARE);
  gdouble x = 0, y = 0;

  gst_buffer_unref (clv_harness_process (harness, frame_for (SMALL)));
  gst_harness_push_upstream_event (
      harness, gst_navigation_event_new_mouse_move (4, 6, GST_NAVIGATION_MODIFIER_NONE));
  for (GstEvent *event; (event = gst_harness_try_pull_upstream_event (harness));
       gst_event_unref (event)) {
    if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
      gst_navigation_event_get_coordinates (event, &x, &y);
  }
  fail_unless_equals_float (x, 5);
  fail_unless_equals_float (y, 7);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Both conversions keep the size, and only the second moves pixels. */
GST_START_TEST (a_companion_is_kept_and_motion_is_told)
{
  GstHarness *harness =
      harness_between (__i__ ? "video-direction=180" : "", SMALL, "video/x-raw, format=RGB");
  g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL);
  g_autoptr (GstBuffer) companion = frame_for (SMALL);
  GstBuffer *input = frame_for (SMALL);

  gst_clv_companion_attach (input, companion, caps);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  fail_unless (gst_clv_companion_peek (output) != NULL);

  GstElement *element = clv_harness_get (harness, "scale");
  const GstClvMotion motion = gst_clv_element_get_motion (element, element->sinkpads->data);
  fail_unless_equals_int (!gst_clv_motion_is_plain (&motion, 16, 16), __i__);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The second tag changes no caps. */
GST_START_TEST (auto_follows_the_tag_and_clears_it)
{
  static const struct {
    const gchar *tag;
    GstVideoOrientationMethod direction;
  } turns[] = { { "rotate-90", GST_VIDEO_ORIENTATION_90R },
    { "rotate-270", GST_VIDEO_ORIENTATION_90L } };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (ClvPicture) in = clv_picture_new ("RGB", 12, 8), out = clv_picture_new ("RGB", 8, 12);
  GstHarness *harness = clv_scale_harness_new (
      &(ClvScaling){ "bicubic", .direction = GST_VIDEO_ORIENTATION_AUTO }, NULL);

  clv_picture_randomize (in, random);
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  for (guint i = 0; i < G_N_ELEMENTS (turns); i++) {
    g_autofree gchar *orientation = NULL;
    GstTagList *tags = gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, turns[i].tag, NULL);

    fail_unless (gst_harness_push_event (harness, gst_event_new_tag (tags)));
    clv_scale_expect (
        harness, in, &(ClvScaling){ "bicubic", .direction = turns[i].direction }, out, 0);
    expect_caps (harness, "video/x-raw, width=8, height=12");

    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (harness->sinkpad, GST_EVENT_TAG, 0);
    gst_event_parse_tag (event, &tags);
    fail_unless (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation));
    fail_unless_equals_string (orientation, "rotate-0");
  }

  /* The next stream has no tag. */
  fail_unless (gst_harness_push_event (harness, gst_event_new_stream_start ("next")));
  g_autoptr (ClvPicture) upright = clv_picture_new_like (in);
  clv_scale_expect (harness, in, &(ClvScaling){ "bicubic" }, upright, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (a_zoom_keeps_its_caps_and_its_program)
{
  static const gchar *const caps = VIDEO "format=GRAY8, width=96, height=72";
  GstHarness *harness =
      harness_between ("crop=<0,0,40,30>", caps, "video/x-raw, width=80, height=60");
  GstElement *element = clv_harness_get (harness, "scale");
  g_autoptr (GstCaps) start = NULL;

  for (gint i = 0; i < 10; i++) {
    g_autofree gchar *crop = g_strdup_printf ("<%d,%d,%d,%d>", i, i, 40 + 3 * i, 30 + 9 * i / 4);
    guint8 corner = 0;

    gst_util_set_object_arg (G_OBJECT (element), "crop", crop);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, frame_for (caps));
    g_autoptr (GstCaps) now = gst_pad_get_current_caps (harness->sinkpad);
    start = start ? start : gst_caps_ref (now);
    fail_unless (gst_caps_is_equal (now, start));
    gst_buffer_extract (output, 80 * 60 - 1, &corner, 1);
    fail_unless_equals_int (corner, 100);
  }
  fail_unless_equals_int (clv_stat (element, "builds"), 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (a_crop_pans_and_zooms_without_new_buffers)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (ClvPicture) in = clv_picture_new ("NV12", 64, 48);
  g_autoptr (ClvPicture) out = clv_picture_new ("I420" SQUARE, 16, 12);
  GstHarness *harness = clv_scale_harness_new (&(ClvScaling){ "bicubic" }, out);
  GstElement *element = clv_harness_get (harness, "scale");
  guint64 allocations = 0;

  clv_picture_randomize (in, random);
  for (gint i = 0; i < 20; i++) {
    const ClvScaling scaling = { "bicubic", { i, 19 - i, 24 + i, 18 + i / 2 } };
    const gint *crop = scaling.crop;
    g_autofree gchar *text = g_strdup_printf ("<%d,%d,%d,%d>", crop[0], crop[1], crop[2], crop[3]);

    gst_util_set_object_arg (G_OBJECT (element), "crop", text);
    clv_scale_expect (harness, in, &scaling, out, 0);
    allocations = i < 10 ? clv_stat (element, "allocations") : allocations;
  }
  fail_unless_equals_int (clv_stat (element, "allocations"), allocations);
  fail_unless_equals_int (clv_stat (element, "builds"), 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* A region blur, a scale, a conversion, an effect and sharpening. */
GST_START_TEST (a_chain_crosses_the_bus_once_each_way)
{
  static const gchar *const names[] = { "blur", "scale", "convert", "effect", "sharpen" };
  static const gchar *const caps = VIDEO "format=I420, width=96, height=64";
  const guint n_frames = 40;
  GstHarness *harness = clv_harness_new (
      "clconvolve name=blur sigma=4 roi-type=face roi-hold=2 ! clconvertscale name=scale ! "
      "capsfilter caps=video/x-raw,format=I420,height=32 ! clconvertscale name=convert ! "
      "capsfilter caps=video/x-raw,format=RGBx ! clprogram name=effect source=\"float4 effect "
      "(Frame f, int2 at) { return 1 - pixel_at (f.input, at); }\" ! "
      "clconvolve name=sharpen sigma=1 amount=1",
      caps);
  guint64 uploads = 0, downloads = 0, created[2] = { 0 };

  for (guint i = 0; i < n_frames; i++) {
    GstBuffer *input = frame_for (caps);
    guint8 red = 0;

    for (guint face = 0; face <= i / 8; face++)
      gst_buffer_add_video_region_of_interest_meta (input, "face", 2 * i, 12 * face, 8, 4 + i / 4);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (output)->x, i);
    /* Y, U and V of 100 have a red of 53, which the effect inverts. */
    gst_buffer_extract (output, 0, &red, 1);
    fail_unless_equals_int (red, 255 - 53);

    for (guint k = 0; (i == 9 || i == n_frames - 1) && k < G_N_ELEMENTS (names); k++) {
      GstElement *element = clv_harness_get (harness, names[k]);

      created[i > 9] += clv_stat (element, "allocations") + clv_stat (element, "builds");
      uploads += i > 9 ? clv_stat (element, "uploads") : 0;
      downloads += i > 9 ? clv_stat (element, "downloads") : 0;
    }
  }
  fail_unless_equals_int (uploads, n_frames);
  fail_unless_equals_int (downloads, n_frames);
  fail_unless_equals_int (created[1], created[0]);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Even rows are white and odd ones black. */
GST_START_TEST (mixed_video_follows_each_frames_flag)
{
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8, interlace-mode=mixed", 4, 32);
  g_autoptr (ClvPicture) out = clv_picture_new ("GRAY8", 4, 16);
  GstHarness *harness = clv_scale_harness_new (&(ClvScaling){ "bilinear" }, out);

  for (gint i = 0; i < 4 * 32; i++)
    in->planes[0].values[i] = i / 4 % 2 ? 0 : 200;
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  for (gint is_interlaced = 0, i = 0; i < 3; i++, is_interlaced = !is_interlaced) {
    GstBuffer *input = clv_picture_to_buffer (in, 0);

    GST_BUFFER_FLAG_SET (input, is_interlaced ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    clv_picture_read_buffer (out, output);
    fail_unless_equals_float (*clv_plane_at (&out->planes[0], 0, 8), (is_interlaced ? 200 : 100));
    fail_unless_equals_float (*clv_plane_at (&out->planes[0], 0, 9), (is_interlaced ? 0 : 100));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
scale_stream_suite (void)
{
  Suite *suite = suite_create ("scale-stream");
  TCase *stream = clv_test_case_new (suite, "stream");

  tcase_add_test (stream, caps_lose_as_little_as_downstream_allows);
  tcase_add_test (stream, frames_pass_through_only_if_nothing_changes);
  tcase_add_test (stream, wrong_settings_are_errors);
  tcase_add_loop_test (stream, detections_follow_the_picture, 0, 8);
  tcase_add_test (stream, boxes_round_outwards_and_other_positions_are_dropped);
#ifdef HAVE_GST_ANALYTICS
  tcase_add_test (stream, analytics_objects_follow_or_are_dropped);
#else
  clv_test_report_skip ("analytics_objects_follow_or_are_dropped", "needs GstAnalytics");
#endif
  tcase_add_test (stream, a_meta_that_knows_only_the_scale_transform_is_scaled);
  tcase_add_test (stream, pointers_are_moved_back);
  tcase_add_loop_test (stream, a_companion_is_kept_and_motion_is_told, 0, 2);
  tcase_add_test (stream, auto_follows_the_tag_and_clears_it);
  clv_test_add_large (stream, a_zoom_keeps_its_caps_and_its_program);
  tcase_add_test (stream, a_crop_pans_and_zooms_without_new_buffers);
  tcase_add_test (stream, a_chain_crosses_the_bus_once_each_way);
  tcase_add_test (stream, mixed_video_follows_each_frames_flag);
  return suite;
}

GST_CHECK_MAIN (scale_stream)

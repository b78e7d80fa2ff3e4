/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Buffers with a crop, and DMABufs. Each must give what its plain picture gives. */

#define _GNU_SOURCE

#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <unistd.h>

#include "picture.h"
#include "ramp.h"

#define PASS_THROUGH "clconvolve sigma=0"
#define SIZE ", width=12, height=3, framerate=30/1"
#define DMABUF "video/x-raw(memory:DMABuf), "
#define TILED "NV12:0x0100000000000002"

static ClvPicture *
noise (const gchar *format, gint width, gint height)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  ClvPicture *picture = clv_picture_new (format, width, height);

  clv_picture_randomize (picture, random);
  return picture;
}

static ClvPicture *
cut_out (const ClvPicture *whole, GstVideoRectangle part)
{
  const GstVideoFormatInfo *format = whole->info.finfo;
  ClvPicture *cut = clv_picture_new (format->name, part.w, part.h);

  for (guint c = 0; c < cut->n_planes; c++) {
    for (gint y = 0; y < cut->planes[c].height; y++) {
      for (gint x = 0; x < cut->planes[c].width; x++) {
        *clv_plane_at (&cut->planes[c], x, y) = *clv_plane_at (
            &whole->planes[c], x + (part.x >> format->w_sub[c]), y + (part.y >> format->h_sub[c]));
      }
    }
  }
  return cut;
}

static GstBuffer *
with_crop (GstBuffer *buffer, GstVideoRectangle part)
{
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  *crop = (GstVideoCropMeta){ crop->meta, part.x, part.y, part.w, part.h };
  return buffer;
}

/* Takes @output, which a sink that knows no metas must be able to read. */
static void
expect_picture (GstHarness *harness, GstBuffer *output, const ClvPicture *expected)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (ClvPicture) actual = clv_picture_new_like (expected);

  fail_unless (gst_caps_is_equal (caps, expected->caps));
  fail_if (gst_buffer_get_video_crop_meta (output) || gst_buffer_get_video_meta (output));
  fail_unless_equals_uint64 (gst_buffer_get_size (output), expected->info.size);
  clv_picture_read_buffer (actual, output);
  clv_picture_expect (actual, expected, 0, expected->info.finfo->name);
  gst_buffer_unref (output);
}

/* A decoder's caps have the crop's size. Those of a screen capture have the buffer's. */
GST_START_TEST (test_crop_is_the_picture)
{
  static const gchar *const formats[] = { "I420", "NV12", "YUY2", "UYVY", "Y210", "P010_10LE",
    "RGB", "A420", "Y41B", "GBR", "GRAY16_BE" };
  static const GstVideoRectangle parts[] = { { 4, 2, 8, 6 }, { 3, 1, 7, 5 }, { 0, 0, 16, 7 },
    { 15, 9, 1, 1 }, { 0, 0, 16, 10 } };
  /* clconvertscale passes these frames through, so the many formats cost no builds. */
  GstHarness *harness = clv_harness_new ("clconvertscale", NULL);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (ClvPicture) whole = noise (formats[f], 16, 10);

    for (guint i = 0; i < G_N_ELEMENTS (parts); i++) {
      g_autoptr (ClvPicture) cut = cut_out (whole, parts[i]);
      GstBuffer *input = with_crop (clv_picture_to_buffer (whole, __i__ ? 0 : 6), parts[i]);

      if (!__i__ || i == 0)
        gst_harness_set_src_caps (harness, gst_caps_ref (__i__ ? whole->caps : cut->caps));
      expect_picture (harness, clv_harness_process (harness, input), cut);
    }
    if (__i__) {
      gst_buffer_unref (
          clv_harness_process (harness, with_crop (clv_picture_to_buffer (whole, 0), parts[0])));
      expect_picture (
          harness, clv_harness_process (harness, clv_picture_to_buffer (whole, 0)), whole);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_every_kind_of_element_takes_the_crop)
{
  static const gchar *const elements[] = { SHIFT, PASS_THROUGH, "clcovariance", "npyenc" };
  const GstVideoRectangle part = { 3, 2, 12, 3 };
  g_autoptr (ClvPicture) whole = noise ("GRAY8", 16, 10);
  g_autoptr (ClvPicture) cut = cut_out (whole, part);
  GstHarness *plain = clv_harness_new (elements[__i__], RAMP_CAPS);
  GstHarness *cropped = clv_harness_new (elements[__i__], RAMP_CAPS);
  GstMapInfo map;

  gst_harness_push (plain, clv_picture_to_buffer (cut, 0));
  gst_harness_push (cropped, with_crop (clv_picture_to_buffer (whole, 4), part));
  g_autoptr (GstBuffer) expected = gst_harness_take_all_data_as_buffer (plain);
  g_autoptr (GstBuffer) actual = gst_harness_take_all_data_as_buffer (cropped);
  fail_unless (gst_buffer_map (expected, &map, GST_MAP_READ) && map.size >= RAMP_SIZE);
  gst_check_buffer_data (actual, map.data, map.size);
  gst_buffer_unmap (expected, &map);

  g_autoptr (GstCaps) caps = gst_caps_from_string (RAMP_CAPS);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  gst_pad_peer_query (cropped->srcpad, query);
  fail_if (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL));
  gst_harness_teardown (plain);
  gst_harness_teardown (cropped);
}
GST_END_TEST;

/* Every frame of the ramp gets the one matte, which is white only inside its crop. */
GST_START_TEST (test_a_still_companion_is_cropped_and_uploaded_once)
{
  const GstVideoRectangle part = { 3, 2, 12, 3 };
  g_autoptr (ClvPicture) matte = clv_picture_new ("GRAY8", 16, 10);

  g_setenv ("GST_CLVISION_TRANSFER", "staged", TRUE);
  GstHarness *frames = gst_harness_new_with_padnames ("clpair", "sink", "src");
  GstHarness *companions = gst_harness_new_with_element (frames->element, "companion", NULL);
  GstHarness *reader = clv_harness_new (SHIFT " matte=blend", RAMP_CAPS);

  for (gint i = 0; i < part.w * part.h; i++)
    *clv_plane_at (&matte->planes[0], part.x + i % part.w, part.y + i / part.w) = 255;
  GstBuffer *still = __i__ ? with_crop (clv_picture_to_buffer (matte, 4), part)
                           : gst_buffer_new_and_alloc (RAMP_SIZE);
  if (!__i__)
    gst_buffer_memset (still, 0, 255, RAMP_SIZE);
  GST_BUFFER_PTS (still) = 0;
  gst_util_set_object_arg (G_OBJECT (frames->element), "match", "latest");
  gst_harness_set_src_caps_str (frames, RAMP_CAPS);
  gst_harness_set_src_caps_str (companions, RAMP_CAPS);
  gst_harness_push (companions, still);
  gst_harness_push_event (companions, gst_event_new_eos ());
  for (guint frame = 0; frame < 30; frame++) {
    GstBuffer *input = ramp_new (frame);

    GST_BUFFER_PTS (input) = frame * GST_SECOND / 30;
    ramp_process (reader, gst_harness_push_and_pull (frames, input), frame, 1);
  }
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (reader, "clconvolve"), "uploads"), 31);
  gst_harness_teardown (reader);
  gst_harness_teardown (companions);
  gst_harness_teardown (frames);
}
GST_END_TEST;

GST_START_TEST (test_regions_move_with_the_crop)
{
  g_autoptr (ClvPicture) whole = noise ("GRAY8", 24, 10);
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  GstBuffer *input =
      with_crop (clv_picture_to_buffer (whole, 4), (GstVideoRectangle){ 6, 4, 12, 3 });

  GST_BUFFER_PTS (input) = 7;
  gst_buffer_add_video_region_of_interest_meta (input, "inside", 8, 5, 3, 2)->id = 1;
  gst_buffer_add_video_region_of_interest_meta (input, "cut", 4, 4, 5, 2)->id = 2;
  gst_buffer_add_video_region_of_interest_meta (input, "outside", 0, 0, 6, 10)->id = 3;
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  const GstVideoRegionOfInterestMeta *inside =
      gst_buffer_get_video_region_of_interest_meta_id (output, 1);
  const GstVideoRegionOfInterestMeta *cut =
      gst_buffer_get_video_region_of_interest_meta_id (output, 2);

  fail_unless_equals_uint64 (GST_BUFFER_PTS (output), 7);
  fail_unless (inside->x == 2 && inside->y == 1 && inside->w == 3 && inside->h == 2);
  fail_unless ((gint) cut->x == -2 && cut->y == 0 && cut->w == 5);
  fail_if (gst_buffer_get_video_region_of_interest_meta_id (output, 3));
  gst_harness_teardown (harness);
}
GST_END_TEST;

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 28, 0)
#include <gst/analytics/analytics.h>

GST_START_TEST (test_objects_come_through_two_elements)
{
  const GstVideoRectangle part = { 6 * __i__, 4 * __i__, 12, 3 };
  g_autoptr (ClvPicture) whole = noise ("GRAY8", 24, 10);
  GstHarness *harness = clv_harness_new (SHIFT " ! " SHIFT, RAMP_CAPS);
  GstBuffer *input = __i__ ? with_crop (clv_picture_to_buffer (whole, 4), part) : ramp_new (0);
  GstVideoRectangle box;
  GstAnalyticsODMtd object;
  gpointer state = NULL;
  gfloat confidence;

  gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (input),
      g_quark_from_string ("face"), part.x + 2, part.y + 1, 3, 2, 1, NULL);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
  fail_unless (gst_analytics_relation_meta_iterate (gst_buffer_get_analytics_relation_meta (output),
      &state, gst_analytics_od_mtd_get_mtd_type (), &object));
  gst_analytics_od_mtd_get_location (&object, &box.x, &box.y, &box.w, &box.h, &confidence);
  fail_unless (box.x == 2 && box.y == 1 && box.w == 3 && box.h == 2);
  gst_harness_teardown (harness);
}
GST_END_TEST;
#endif

GST_START_TEST (test_crop_outside_the_buffer_is_an_error)
{
  GstHarness *harness = clv_harness_new (PASS_THROUGH, RAMP_CAPS);

  for (gint x = 1; x >= -1; x -= 2) {
    GstBuffer *input = with_crop (ramp_new (0), (GstVideoRectangle){ x, 0, 12, 3 });

    fail_unless_equals_int (gst_harness_push (harness, input), GST_FLOW_ERROR);
    clv_harness_expect_error (harness, "its picture has only 12x3");
  }
  ramp_process (harness, with_crop (ramp_new (1), (GstVideoRectangle){ 0 }), 1, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Takes @buffer, and gives its bytes in DMABufs: one, or two that meet at @split. */
static GstBuffer *
to_dmabuf (GstBuffer *buffer, gsize split)
{
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  GstBuffer *result = gst_buffer_copy (buffer);
  GstMapInfo map;

  gst_buffer_remove_all_memory (result);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  for (gsize start = 0, end = split; start < map.size; start = end, end = map.size) {
    const gsize size = end < map.size ? end - start : GST_ROUND_UP_N (end - start, 4096);
    const gint fd = end > start ? memfd_create ("frame", MFD_CLOEXEC) : -1;

    if (fd >= 0) {
      fail_unless (
          write (fd, map.data + start, end - start) > 0 && ftruncate (fd, (off_t) size) == 0);
      gst_buffer_append_memory (result, gst_dmabuf_allocator_alloc (allocator, fd, size));
    }
  }
  gst_buffer_unmap (buffer, &map);
  gst_buffer_unref (buffer);
  return result;
}

GST_START_TEST (test_linear_dmabufs_are_mapped)
{
  static const gchar *const formats[][2] = { { "NV12", "NV12" }, { "I420", "YU12" },
    { "YUY2", "YUYV" }, { "BGRx", "XR24" }, { "RGB", "BG24" }, { "P010_10LE", "P010" } };
  GstHarness *harness = clv_harness_new ("clconvertscale", NULL);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (ClvPicture) picture = noise (formats[f][0], 12, 3);
    g_autofree gchar *caps = g_strconcat (
        DMABUF "format=", __i__ ? "DMA_DRM, drm-format=" : "", formats[f][__i__], SIZE, NULL);
    GstBuffer *padded = clv_picture_to_buffer (picture, 20);
    GstVideoMeta *meta = gst_buffer_get_video_meta (padded);

#if GST_CHECK_VERSION(1, 24, 0)
    if (__i__)
      meta->format = GST_VIDEO_FORMAT_DMA_DRM;
#endif
    gst_harness_set_src_caps_str (harness, caps);
    expect_picture (
        harness, clv_harness_process (harness, to_dmabuf (padded, meta->offset[1])), picture);
    expect_picture (harness,
        clv_harness_process (harness, to_dmabuf (clv_picture_to_buffer (picture, 0), 0)), picture);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* With the caps filter, upstream offers nothing but DMABufs. */
GST_START_TEST (test_a_pipeline_of_dmabufs_links_and_runs)
{
  static const gchar *const formats[] = { "GRAY8", "DMA_DRM,drm-format=R8" };
  g_autofree gchar *caps = g_strconcat (DMABUF "format=", formats[__i__], SIZE, NULL);
  g_autofree gchar *description = g_strdup_printf (
      "capsfilter caps=\"%s\" ! identity ! " SHIFT " ! clcovariance ! clconvertscale", caps);
  GstHarness *harness = clv_harness_new (description, caps);
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  g_autoptr (GstQuery) query = gst_query_new_allocation (parsed, TRUE);

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  fail_unless (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_unless_equals_int (gst_query_get_n_allocation_pools (query), 0);
  for (guint frame = 0; frame < 4; frame++)
    ramp_process (harness, to_dmabuf (ramp_new (frame), 0), frame, 1);
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "clconvolve"), "uploads"), 4);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_tiled_dmabuf_is_refused_by_name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (
      "fakesrc sizetype=fixed ! " DMABUF "format=DMA_DRM, drm-format=(string)" TILED SIZE
      " ! queue ! clconvolve ! clconvertscale ! fakesink",
      &error));
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  fail_if (error, "%s", error->message);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
  gst_message_parse_error (message, &error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless (
      strstr (error->message, "drm-format " TILED ", whose modifier"), "%s", error->message);
}
GST_END_TEST;

GST_START_TEST (test_upstream_is_offered_its_best_memory)
{
  static const gchar *const cases[][2] = {
    { DMABUF "format=NV12; video/x-raw, format=I420", "video/x-raw, format=I420" },
    { DMABUF "format=DMA_DRM, drm-format={ " TILED ", AR24 }",
        DMABUF "format=DMA_DRM, drm-format=AR24" },
  };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) filter = gst_caps_from_string (cases[i][0]);
    g_autoptr (GstCaps) best = gst_caps_from_string (cases[i][1]);
    g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (harness->srcpad, filter);

    fail_unless (!gst_caps_is_empty (offered) && gst_caps_is_subset (offered, best));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

#if GST_CHECK_VERSION(1, 24, 0)
GST_START_TEST (test_drm_formats_mean_what_gstreamer_says)
{
  GstHarness *harness = clv_harness_new ("clconvertscale", NULL);
  g_autoptr (GEnumClass) formats = g_type_class_ref (GST_TYPE_VIDEO_FORMAT);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (harness->srcpad, NULL);
  guint count = 0;

  for (gint format = GST_VIDEO_FORMAT_I420; format <= formats->maximum; format++) {
    const guint32 code = gst_video_dma_drm_fourcc_from_format (format);
    g_autofree gchar *name = code ? gst_video_dma_drm_fourcc_to_string (code, 0) : NULL;
    g_autoptr (GstCaps) plain = gst_caps_from_string ("video/x-raw" SIZE);
    g_autoptr (GstCaps) drm = gst_caps_from_string (DMABUF "format=DMA_DRM" SIZE);

    gst_caps_set_simple (plain, "format", G_TYPE_STRING, gst_video_format_to_string (format), NULL);
    if (!name || !gst_caps_can_intersect (plain, offered))
      continue;
    gst_caps_set_simple (drm, "drm-format", G_TYPE_STRING, name, NULL);
    gst_harness_set_src_caps (harness, g_steal_pointer (&drm));
    g_autoptr (GstCaps) seen =
        gst_pad_get_current_caps (clv_harness_get (harness, "clconvertscale")->sinkpads->data);
    fail_unless (gst_caps_is_equal (seen, plain), "%s", name);
    count++;
  }
  fail_unless (count >= 20);
  gst_harness_teardown (harness);
}
GST_END_TEST;
#endif

static Suite *
core_adapter_suite (void)
{
  Suite *suite = suite_create ("core-adapter");
  TCase *test_case = clv_test_case_new (suite, "adapter");

  tcase_add_loop_test (test_case, test_crop_is_the_picture, 0, 2);
  tcase_add_loop_test (test_case, test_every_kind_of_element_takes_the_crop, 0, 4);
  tcase_add_loop_test (test_case, test_a_still_companion_is_cropped_and_uploaded_once, 0, 2);
  tcase_add_test (test_case, test_regions_move_with_the_crop);
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 28, 0)
  tcase_add_loop_test (test_case, test_objects_come_through_two_elements, 0, 2);
#else
  clv_test_report_skip ("test_objects_come_through_two_elements", "needs GstAnalytics 1.28");
#endif
  tcase_add_test (test_case, test_crop_outside_the_buffer_is_an_error);
  tcase_add_loop_test (test_case, test_linear_dmabufs_are_mapped, 0, 2);
  tcase_add_loop_test (test_case, test_a_pipeline_of_dmabufs_links_and_runs, 0, 2);
  tcase_add_test (test_case, test_tiled_dmabuf_is_refused_by_name);
  tcase_add_test (test_case, test_upstream_is_offered_its_best_memory);
#if GST_CHECK_VERSION(1, 24, 0)
  tcase_add_test (test_case, test_drm_formats_mean_what_gstreamer_says);
#else
  clv_test_report_skip ("test_drm_formats_mean_what_gstreamer_says", "needs GStreamer 1.24");
#endif
  return suite;
}

GST_CHECK_MAIN (core_adapter)

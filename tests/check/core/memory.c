/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where frames live, and when they move. */

#include "ramp.h"

#define WARM_FRAMES 10

static guint
count_frames (void)
{
  return clv_test_is_simulated () ? WARM_FRAMES + 2 : 100;
}

static GstBufferPool *
offered_pool (GstHarness *harness)
{
  GstBufferPool *pool = clv_harness_ask_for_pool (harness, RAMP_CAPS);

  fail_unless (pool != NULL);
  return pool;
}

static GstBuffer *
acquire (GstBufferPool *pool)
{
  GstBuffer *buffer;

  fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
  return buffer;
}

GST_START_TEST (test_chain_moves_each_frame_once)
{
  const gboolean pooled = __i__ & 1, maps = __i__ & 2;
  GstHarness *harness =
      clv_harness_new (SHIFT " name=head ! identity ! " SHIFT " name=last", RAMP_CAPS);
  GstElement *head = clv_harness_get (harness, "head"), *last = clv_harness_get (harness, "last");
  g_autoptr (GstBufferPool) pool = offered_pool (harness);
  guint64 allocations = 0, builds = 0;

  for (guint frame = 0; frame < count_frames (); frame++) {
    g_autoptr (GstBuffer) output = clv_harness_process (
        harness, pooled ? ramp_write (acquire (pool), frame) : ramp_new (frame));

    if (maps)
      ramp_expect (output, frame, 2);
    if (frame + 1 == WARM_FRAMES) {
      allocations = clv_stat (head, "allocations") + clv_stat (last, "allocations");
      builds = clv_stat (head, "builds") + clv_stat (last, "builds");
    }
  }
  fail_unless_equals_uint64 (clv_stat (head, "uploads"), count_frames ());
  fail_unless_equals_uint64 (clv_stat (head, "downloads") + clv_stat (last, "uploads"), 0);
  fail_unless_equals_uint64 (clv_stat (last, "downloads"), maps ? count_frames () : 0);
  fail_unless_equals_uint64 (
      clv_stat (head, "allocations") + clv_stat (last, "allocations"), allocations);
  fail_unless_equals_uint64 (clv_stat (head, "builds") + clv_stat (last, "builds"), builds);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_repeated_caps_cost_nothing)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  guint64 allocations = 0, builds = 0;

  for (guint frame = 0; frame < (clv_test_is_simulated () ? 12 : 1000); frame++) {
    gst_harness_set_src_caps_str (harness, RAMP_CAPS);
    ramp_process (harness, ramp_new (frame), frame, 1);
    if (frame + 1 == WARM_FRAMES) {
      allocations = clv_stat (element, "allocations");
      builds = clv_stat (element, "builds");
    }
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  fail_unless_equals_uint64 (clv_stat (element, "builds"), builds);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_copies_of_mapped_frames_are_recycled)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (GstBufferPool) pool = offered_pool (harness);
  guint64 allocations = 0;

  for (guint frame = 0; frame < count_frames (); frame++) {
    g_autoptr (GstBuffer) buffer = ramp_write (acquire (pool), frame);
    GstMapInfo map;

    /* The map keeps the copy from sharing the memory. */
    fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READWRITE));
    ramp_process (harness, gst_buffer_copy (buffer), frame, 1);
    gst_buffer_unmap (buffer, &map);
    if (frame + 1 == WARM_FRAMES)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_upstream_that_holds_every_frame)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (GstBufferPool) pool = offered_pool (harness);
  g_autoptr (GstBufferList) held = gst_buffer_list_new ();
  guint64 allocations = 0;

  for (guint frame = 0; frame < count_frames (); frame++) {
    GstBuffer *buffer = ramp_write (acquire (pool), frame);

    gst_buffer_list_add (held, buffer);
    ramp_process (harness, gst_buffer_ref (buffer), frame, 1);
    if (frame + 1 == WARM_FRAMES)
      allocations = clv_stat (element, "allocations");
  }
  fail_unless_equals_uint64 (clv_stat (element, "allocations"), allocations);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_input_that_is_still_mapped)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstBufferPool) pool = offered_pool (harness);
  const GstMapFlags accesses[] = { GST_MAP_READ, GST_MAP_READWRITE };

  for (guint frame = 0; frame < G_N_ELEMENTS (accesses); frame++) {
    g_autoptr (GstBuffer) buffer = ramp_write (acquire (pool), frame);
    GstMapInfo map;

    fail_unless (gst_buffer_map (buffer, &map, accesses[frame]));
    ramp_process (harness, gst_buffer_ref (buffer), frame, 1);
    fail_unless_equals_int (map.data[1], frame + 1);
    gst_buffer_unmap (buffer, &map);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_host_writes_between_elements)
{
  GstHarness *head = clv_harness_new (SHIFT, RAMP_CAPS), *tail = clv_harness_new (SHIFT, RAMP_CAPS);

  for (guint frame = 0; frame < 8; frame++) {
    GstBuffer *between = clv_harness_process (head, ramp_new (frame));
    guint8 bytes[RAMP_SIZE];

    /* A partial write must keep the kernel's other bytes. */
    gst_buffer_memset (between, 1, 200, 1);
    for (gsize i = 0; i < RAMP_SIZE; i++)
      bytes[i] = i == 0 ? 200 : ramp_value (frame, i, 2);
    g_autoptr (GstBuffer) output = clv_harness_process (tail, between);
    gst_check_buffer_data (output, bytes, RAMP_SIZE);
  }
  gst_harness_teardown (head);
  gst_harness_teardown (tail);
}
GST_END_TEST;

GST_START_TEST (test_shares_and_copies_outlive_the_element)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, ramp_new (0));

  gst_harness_teardown (harness);
  g_autoptr (GstMemory) rows =
      gst_memory_share (gst_buffer_peek_memory (output, 0), RAMP_WIDTH, -1);
  g_autoptr (GstMemory) part = gst_memory_share (rows, 2, 5);
  g_autoptr (GstBuffer) copy = gst_buffer_new ();
  gst_buffer_append_memory (copy, gst_memory_copy (part, 1, 3));

  gst_check_buffer_data (copy, (guint8[]){ 16, 17, 18 }, 3);
  gst_buffer_memset (copy, 0, 0, 3);
  ramp_expect (output, 0, 1);
}
GST_END_TEST;

GST_START_TEST (test_part_of_a_frame_stays_on_the_device)
{
  GstHarness *head =
      clv_harness_new (SHIFT, "video/x-raw, format=GRAY8, width=12, height=7, framerate=30/1");
  GstHarness *tail = clv_harness_new (SHIFT, RAMP_CAPS);
  GstBuffer *tall = gst_buffer_append (gst_harness_create_buffer (head, 48), ramp_new (5));
  g_autoptr (GstBuffer) whole = clv_harness_process (head, tall);

  ramp_process (tail, gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 48, RAMP_SIZE), 5, 2);
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (tail, "clconvolve"), "uploads"), 0);
  gst_harness_teardown (head);
  gst_harness_teardown (tail);
}
GST_END_TEST;

static GstBuffer *
upside_down_ramp (void)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, RAMP_SIZE, NULL);

  for (gsize i = 0; i < RAMP_SIZE; i++) {
    gst_buffer_memset (buffer, (RAMP_HEIGHT - 1 - i / RAMP_WIDTH) * RAMP_WIDTH + i % RAMP_WIDTH,
        ramp_value (0, i, 0), 1);
  }
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
      RAMP_WIDTH, RAMP_HEIGHT, 1, (gsize[4]){ RAMP_SIZE - RAMP_WIDTH }, (gint[4]){ -RAMP_WIDTH });
  return buffer;
}

GST_START_TEST (test_negative_stride)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);

  ramp_process (harness, upside_down_ramp (), 0, 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_passing_through_repacks_for_a_plain_sink)
{
  GstHarness *harness = clv_harness_new ("clconvolve sigma=0", RAMP_CAPS);
  g_autoptr (GstBuffer) plain = ramp_new (0);
  g_autoptr (GstBuffer) same = clv_harness_process (harness, gst_buffer_ref (plain));

  fail_unless (same == plain);
  ramp_process (harness, upside_down_ramp (), 0, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_padding_that_must_be_zero)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, ramp_new (0));
  GstAllocator *allocator = gst_buffer_peek_memory (output, 0)->allocator;
  GstAllocationParams params = { GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED,
    .prefix = 4, .padding = 4 };

  /* Each round fills its memory with ones, which the next round would see if storage were reused as
   * it is. */
  for (guint i = 0; i < 8; i++) {
    g_autoptr (GstMemory) memory = gst_allocator_alloc (allocator, 4, &params);
    GstMapInfo map;

    gst_memory_resize (memory, -4, 12);
    fail_unless (gst_memory_map (memory, &map, GST_MAP_READWRITE));
    fail_unless (GST_READ_UINT32_LE (map.data) == 0 && GST_READ_UINT32_LE (map.data + 8) == 0);
    memset (map.data, 0xff, map.size);
    gst_memory_unmap (memory, &map);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_memory_suite (void)
{
  Suite *suite = suite_create ("core-memory");
  TCase *test_case = clv_test_case_new (suite, "memory");

  tcase_add_loop_test (test_case, test_chain_moves_each_frame_once, 0, 4);
  tcase_add_test (test_case, test_repeated_caps_cost_nothing);
  tcase_add_test (test_case, test_copies_of_mapped_frames_are_recycled);
  tcase_add_test (test_case, test_upstream_that_holds_every_frame);
  tcase_add_test (test_case, test_input_that_is_still_mapped);
  tcase_add_test (test_case, test_host_writes_between_elements);
  tcase_add_test (test_case, test_shares_and_copies_outlive_the_element);
  tcase_add_test (test_case, test_part_of_a_frame_stays_on_the_device);
  tcase_add_test (test_case, test_negative_stride);
  tcase_add_test (test_case, test_passing_through_repacks_for_a_plain_sink);
  tcase_add_test (test_case, test_padding_that_must_be_zero);
  return suite;
}

GST_CHECK_MAIN (core_memory)

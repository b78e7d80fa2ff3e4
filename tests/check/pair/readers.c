/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clpair with real readers: their pools. */

#include "support.h"

#define FRAME_CAPS "video/x-raw,format=RGB,width=8,height=4,framerate=25/1"
#define SOURCE "videotestsrc num-buffers=12 ! video/x-raw,width=8,height=4,format="

static GstPadProbeReturn
count_foreign (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(guint *) count +=
      gst_memory_is_type (gst_buffer_peek_memory (info->data, 0), GST_ALLOCATOR_SYSMEM);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_sources_use_the_readers_pools)
{
  static const gchar *const readers[] = { "clcovariance", "queue ! clcovariance",
    "cldepthtocloud depth-scale=0.001 fx=5 fy=5 cx=4 cy=2" };
  /* The companion gets no pool until the sink's caps have come. By then it can have made three
   * frames: one in the pad's queue, one that waits, and one that was being made. */
  static const guint most_foreign[] = { 0, 3 };
  static const gchar *const pads[] = { "sink", "companion" };
  g_autofree gchar *description = g_strdup_printf ("clpair name=p ! %s ! fakesink " SOURCE
                                                   "GRAY16_LE ! p.sink " SOURCE "RGB ! p.companion",
      readers[__i__]);
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_parse_launch (description, NULL));
  g_autoptr (GstElement) pair = gst_bin_get_by_name (GST_BIN (pipeline), "p");
  guint foreign[] = { 0, 0 };
  guint64 paired;

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (pair, pads[i]);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_foreign, &foreign[i], NULL);
  }
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  g_object_get (pair, "paired", &paired, NULL);
  assert_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
  assert_equals_uint64 (paired, 12);
  for (guint i = 0; i < G_N_ELEMENTS (pads); i++)
    fail_unless (foreign[i] <= most_foreign[i], "%u foreign frames on %s", foreign[i], pads[i]);
}
GST_END_TEST

/* Frames wait upstream of the reader or downstream of it, ever more of them, as in a queue. */
GST_START_TEST (test_frames_that_wait_leave_the_pool_ours)
{
  GstHarness *harness = clv_harness_new ("clcovariance", FRAME_CAPS);
  g_autoptr (GstBufferPool) pool = clv_harness_ask_for_pool (harness, FRAME_CAPS);
  GQueue waiting = G_QUEUE_INIT;

  for (guint frame = 0; frame < 12; frame++) {
    for (guint i = 0; i < (__i__ ? 1 : 2); i++) {
      GstBuffer *buffer = NULL;

      assert_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
      fail_if (gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), GST_ALLOCATOR_SYSMEM),
          "system memory at frame %u", frame);
      gst_buffer_memset (buffer, 0, frame, gst_buffer_get_size (buffer));
      g_queue_push_tail (&waiting, buffer);
    }
    assert_equals_int (gst_harness_push (harness, g_queue_pop_head (&waiting)), GST_FLOW_OK);
    if (!__i__)
      gst_buffer_unref (gst_harness_pull (harness));
  }
  g_queue_clear_full (&waiting, (GDestroyNotify) gst_buffer_unref);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST

static Suite *
readers_suite (void)
{
  Suite *suite = suite_create ("clpair with readers");
  TCase *test_case = clv_test_case_new (suite, "readers");

  tcase_add_loop_test (test_case, test_frames_that_wait_leave_the_pool_ours, 0, 2);
  /* Oclgrind aborts when two threads wait for its commands at once. */
  clv_test_add_large_loop (test_case, test_sources_use_the_readers_pools, 0, 3);
  return suite;
}

GST_CHECK_MAIN (readers)

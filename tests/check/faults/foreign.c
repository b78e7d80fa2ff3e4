/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames in upstream's own memory. A device that shares the host's memory may read them in
 * place. */

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clvision/context/device.h"
#include "shim.h"
#include "subjects.h"

#define SHIFT "clconvolve name=subject taps-x=<1,0,0> border=wrap"
#define WIDTH 1024
#define HEIGHT 600
#define SIZE ((gsize) WIDTH * HEIGHT)
#define CAPS "video/x-raw, format=GRAY8, width=1024, height=600, framerate=25/1"
#define N_FRAMES 6

static void
draw (guint8 *bytes, guint number)
{
  for (gsize i = 0; i < SIZE; i++)
    bytes[i] = (guint8) (number + i % WIDTH * 3 + i / WIDTH);
}

static GstBuffer *
draw_in (GstBuffer *buffer, guint number)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  draw (map.data, number);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

/* Takes @output. Returns FALSE if it cannot be mapped. */
static gboolean
check_shifted (GstBuffer *output, guint number)
{
  g_autoptr (GstBuffer) held = output;
  gsize n_wrong = 0;
  GstMapInfo map;

  if (!gst_buffer_map (held, &map, GST_MAP_READ))
    return FALSE;
  for (gsize i = 0; i < SIZE; i++)
    n_wrong += map.data[i] != (guint8) (number + (i + 1) % WIDTH * 3 + i / WIDTH);
  gst_buffer_unmap (held, &map);
  fail_unless (n_wrong == 0, "frame %u has %" G_GSIZE_FORMAT " wrong bytes", number, n_wrong);
  return TRUE;
}

/* Memory that nothing guards but the application's promise to leave it alone during the push. */
static GstBuffer *
wrap (guint8 *bytes, gsize size)
{
  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, bytes, size, 0, size, NULL, NULL);
}

static gboolean
wraps_frames (void)
{
  g_autoptr (GArray) devices = gst_clv_device_list (NULL);

  return g_strcmp0 (g_getenv ("GST_CLVISION_TRANSFER"), "staged") != 0 &&
      gst_clv_device_choose (devices, "auto", NULL)->reads_host_pointers;
}

static void
set_transfer (gint staged)
{
  g_setenv ("GST_CLVISION_TRANSFER", staged ? "staged" : "auto", TRUE);
}

GST_START_TEST (test_memory_that_is_overwritten_right_after_the_push)
{
  set_transfer (__i__);
  GstHarness *harness = clv_harness_new (SHIFT, CAPS);
  g_autofree guint8 *storage = g_malloc (SIZE + N_FRAMES);

  /* Each frame has another alignment. */
  for (guint i = 0; i < N_FRAMES; i++) {
    draw (storage + i, i);
    fail_unless_equals_int (gst_harness_push (harness, wrap (storage + i, SIZE)), GST_FLOW_OK);
    memset (storage, 0, SIZE + N_FRAMES);
  }
  for (guint i = 0; i < N_FRAMES; i++)
    fail_unless (check_shifted (gst_harness_pull (harness), i));
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "subject"), "uploads"), N_FRAMES);
  gst_harness_teardown (harness);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

static GstBufferPool *
pool_new (guint max_buffers)
{
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, SIZE, 1, max_buffers);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* Holding a frame is what lets upstream draw the next one while the kernels run. */
GST_START_TEST (test_a_frame_from_a_pool_without_a_maximum_is_held_until_the_next)
{
  set_transfer (__i__);
  GstHarness *harness = clv_harness_new (SHIFT, CAPS);
  g_autoptr (GstBufferPool) pool = pool_new (0);
  GstBuffer *last = NULL;

  for (guint i = 0; i < N_FRAMES; i++) {
    GstBuffer *input;

    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &input, NULL), GST_FLOW_OK);
    fail_unless_equals_int (
        gst_harness_push (harness, gst_buffer_ref (draw_in (input, i))), GST_FLOW_OK);
    fail_unless_equals_int (gst_buffer_is_writable (input), !wraps_frames ());
    if (last)
      gst_buffer_unref (draw_in (last, 99));
    last = input;
  }
  for (guint i = 0; i < N_FRAMES; i++)
    fail_unless (check_shifted (gst_harness_pull (harness), i));
  gst_harness_teardown (harness);
  fail_unless (gst_buffer_is_writable (last));
  gst_buffer_unref (last);
  gst_buffer_pool_set_active (pool, FALSE);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

GST_START_TEST (test_a_pool_of_one_buffer_never_runs_dry_and_nothing_more_is_created)
{
  set_transfer (__i__);
  GstHarness *harness = clv_harness_new (SHIFT, CAPS);
  GstElement *subject = clv_harness_get (harness, "subject");
  g_autoptr (GstBufferPool) pool = pool_new (1);
  GstBufferPoolAcquireParams at_once = { .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT };
  guint created = 0;

  for (guint i = 0; i < 2 * N_FRAMES; i++) {
    GstBuffer *input;

    if (i == N_FRAMES)
      created = clv_shim_count_created ();
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &input, &at_once), GST_FLOW_OK);
    fail_unless (check_shifted (clv_harness_process (harness, draw_in (input, i)), i));
  }
  fail_unless_equals_int (clv_shim_count_created (), created);
  fail_unless_equals_uint64 (clv_stat (subject, "uploads"), (guint64) 2 * N_FRAMES);
  gst_harness_teardown (harness);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

/* The allocations of a stream whose frames all have different addresses. */
static guint64
count_allocations (gboolean copies, guint n_frames)
{
  GstHarness *harness = clv_harness_new (SHIFT, CAPS);
  g_autofree guint8 *storage = g_malloc0 (SIZE + 4 * (gsize) n_frames);

  for (gsize i = 0; i < n_frames; i++)
    gst_buffer_unref (clv_harness_process (harness, wrap (storage + 4 * i + copies, SIZE)));

  const guint64 count = clv_stat (clv_harness_get (harness, "subject"), "allocations");
  fail_unless (clv_shim_count_references () < 300);
  gst_harness_teardown (harness);
  return count;
}

GST_START_TEST (test_frames_are_wrapped_only_on_shared_memory_and_allocate_nothing)
{
  set_transfer (__i__);
  const guint64 aligned = count_allocations (FALSE, N_FRAMES);

  fail_unless_equals_int (aligned < count_allocations (TRUE, N_FRAMES), wraps_frames ());
  fail_unless_equals_uint64 (count_allocations (FALSE, 400), aligned);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

/* A read-only mapping of a file with the bytes of @frame, between pages that cannot be touched. The
 * frame lies at its end if @is_at_end, and otherwise at its start. */
static GstBuffer *
process_from_file (GstHarness *harness, GstBuffer *frame, gboolean is_at_end)
{
  const gsize page = sysconf (_SC_PAGESIZE), size = gst_buffer_get_size (frame);
  const gsize length = GST_ROUND_UP_N (size, page), start = is_at_end ? length - size : 0;
  guint8 *guarded = mmap (NULL, length + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_autofree guint8 *bytes = g_malloc0 (length);
  FILE *file = tmpfile ();

  gst_buffer_extract (frame, 0, bytes + start, size);
  fail_unless (file && write (fileno (file), bytes, length) == (gssize) length);
  fail_if (mmap (guarded + page, length, PROT_READ, MAP_SHARED | MAP_FIXED, fileno (file), 0) ==
      MAP_FAILED);

  GstBuffer *input = wrap (guarded + page + start, size);
  gst_buffer_copy_into (input, frame, GST_BUFFER_COPY_METADATA, 0, -1);
  GstBuffer *output = clv_harness_process (harness, input);
  /* An element that analyzes passes on the mapping itself. */
  if (gst_memory_is_type (gst_buffer_peek_memory (output, 0), GST_ALLOCATOR_SYSMEM))
    gst_buffer_replace_all_memory (output, gst_buffer_get_all_memory (frame));

  munmap (guarded, length + 2 * page);
  fail_if (fclose (file));
  return output;
}

GST_START_TEST (test_a_mapped_file_is_neither_written_nor_read_late)
{
  set_transfer (__i__);
  GstHarness *harness = clv_harness_new (SHIFT, CAPS);

  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstBuffer) frame = draw_in (gst_buffer_new_and_alloc (SIZE), i);

    fail_unless (check_shifted (process_from_file (harness, frame, i % 2), i));
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* With odd sizes, which leave kernels a rest at the end of each row and of the frame. */
#define LARGE(caps) caps ", width=803, height=484, framerate=25/1"
#define VIDEO(format) LARGE ("video/x-raw, format=" format)
static const struct {
  const gchar *description;
  const gchar *caps;
} readers[] = {
  { "clconvolve name=subject sigma=2.6", VIDEO ("I420") },
  { "clconvolve name=subject sigma=2.6", VIDEO ("RGBA") },
  { "clconvolve name=subject sigma=30", VIDEO ("NV12") },
  { "clconvolve name=subject feather=2 region=<700,400,200,200>", VIDEO ("GRAY16_LE") },
  { "clconvertscale name=subject ! capsfilter caps=video/x-raw,format=NV12,width=20,height=14",
      VIDEO ("I420") },
  { "clcumsum name=subject window=3", VIDEO ("RGBA") },
  { "cldepthfilter name=subject fill=1", VIDEO ("GRAY16_LE") },
  { "cldepthtocloud name=subject fx=300 fy=300 cx=400 cy=240", VIDEO ("GRAY16_LE") },
  { "clcloudview name=subject ! capsfilter caps=video/x-raw,width=32",
      LARGE ("application/x-pointcloud, layout=organized, format=XYZRGB") },
  { "clcovariance name=subject", VIDEO ("RGBA") },
  { "cldesaturate name=subject", VIDEO ("RGB") },
  { "clprogram name=subject source=\"float4 effect (Frame f, int2 at) "
    "{ return f.params.gain * pixel_at (f.input, at + 1); }\" params=\"gain=1\"",
      VIDEO ("I420") },
};

GST_START_TEST (test_no_element_reads_outside_the_frame)
{
  const ClvSubject subject = { readers[__i__].description, { readers[__i__].caps } };

  set_transfer (TRUE);
  g_auto (GStrv) expected = clv_undisturbed (&subject, 0, 0, 2);
  set_transfer (FALSE);
  GstHarness *harness = clv_stream_new (&subject, 0);

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) frame = clv_frame_new (subject.caps[0], i, i);

    clv_expect_digest (process_from_file (harness, frame, i), expected[i]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_each_fault_leaves_the_frame_unread)
{
  g_autoptr (GstBuffer) frame = draw_in (gst_buffer_new_and_alloc (SIZE), 1);
  const gchar *victim = "";

  for (guint n_faults = 0; victim; n_faults++) {
    GstHarness *harness = clv_harness_new (SHIFT, CAPS);
    guint8 *bytes = mmap (NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    gst_buffer_unref (clv_harness_process (harness, gst_buffer_ref (frame)));
    draw (bytes, 2);
    clv_shim_arm (__i__, n_faults);
    const GstFlowReturn flow = gst_harness_push (harness, wrap (bytes, SIZE));
    munmap (bytes, SIZE);
    const gboolean is_right = flow == GST_FLOW_OK && check_shifted (gst_harness_pull (harness), 2);
    victim = clv_shim_disarm ();

    if (!is_right)
      clv_harness_expect_error (harness, victim ? victim : "no fault");
    gst_harness_teardown (harness);
    fail_unless (clv_shim_count_references () == 0, "a leak after %s", victim);
  }
}
GST_END_TEST;

static Suite *
faults_foreign_suite (void)
{
  Suite *suite = suite_create ("faults-foreign");
  TCase *test_case = clv_test_case_new (suite, "foreign");

  tcase_add_loop_test (test_case, test_memory_that_is_overwritten_right_after_the_push, 0, 2);
  tcase_add_loop_test (
      test_case, test_a_pool_of_one_buffer_never_runs_dry_and_nothing_more_is_created, 0, 2);
  tcase_add_loop_test (
      test_case, test_frames_are_wrapped_only_on_shared_memory_and_allocate_nothing, 0, 2);
  tcase_add_loop_test (
      test_case, test_a_frame_from_a_pool_without_a_maximum_is_held_until_the_next, 0, 2);
  tcase_add_loop_test (test_case, test_a_mapped_file_is_neither_written_nor_read_late, 0, 2);
  tcase_add_loop_test (
      test_case, test_each_fault_leaves_the_frame_unread, CLV_FAULT_CALL, CLV_FAULT_COMMAND + 1);
  clv_test_add_thorough (
      test_case, test_no_element_reads_outside_the_frame, 0, G_N_ELEMENTS (readers));
  return suite;
}

GST_CHECK_MAIN (faults_foreign)

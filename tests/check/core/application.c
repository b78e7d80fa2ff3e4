/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application that pushes its own cl_mems in, and reads the results on the device. */

#include "own-context.h"
#include "picture.h"
#include "ramp.h"

#define CHAIN SHIFT " name=head ! " SHIFT " name=last"
#define N_FRAMES 12
/* Long enough for commands that wrongly ignore a closed gate to have run. */
#define GATE_MICROSECONDS 100000

/* A cl_mem that the application fills again and again. */
typedef struct {
  cl_mem handle;
  guint8 bytes[RAMP_SIZE];
  gboolean is_lent;
  cl_event done; /* The event that the next write must wait for, or NULL. */
} Slot;

static void
take_back (cl_event done, gpointer data)
{
  Slot *slot = data;

  fail_unless (slot->is_lent);
  slot->is_lent = FALSE;
  slot->done = done;
  if (done)
    clRetainEvent (done);
}

/* Enqueues the writing of ramp @number to @slot, which also waits for @gate unless that is NULL. */
static GstBuffer *
lend (const ClvOwn *own, Slot *slot, guint number, cl_event gate)
{
  GstBuffer *frame = gst_buffer_new ();
  cl_event before = gate ? gate : slot->done, written;

  fail_if (slot->is_lent);
  if (!slot->handle)
    slot->handle = clv_own_buffer_new (own, CL_MEM_READ_WRITE, NULL, RAMP_SIZE);
  for (gsize i = 0; i < RAMP_SIZE; i++)
    slot->bytes[i] = ramp_value (number, i, 0);
  clEnqueueWriteBuffer (own->queue, slot->handle, CL_FALSE, 0, RAMP_SIZE, slot->bytes,
      before ? 1 : 0, before ? &before : NULL, &written);
  g_clear_pointer (&slot->done, clReleaseEvent);

  slot->is_lent = TRUE;
  gst_buffer_append_memory (frame,
      gst_clv_memory_new_wrapped (
          own->context, slot->handle, 0, RAMP_SIZE, written, take_back, slot, NULL));
  clReleaseEvent (written);
  return frame;
}

static void
slot_clear (Slot *slot)
{
  fail_if (slot->is_lent);
  g_clear_pointer (&slot->done, clReleaseEvent);
  clReleaseMemObject (slot->handle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slot, slot_clear)

/* Takes @output. */
static void
expect_on_device (const ClvOwn *own, GstBuffer *output, guint number, guint shifts)
{
  g_autoptr (GstBuffer) read = clv_own_read (own, output);

  ramp_expect (read, number, shifts);
  gst_buffer_unref (output);
}

static guint64
count_transfers (GstElement *element)
{
  return clv_stat (element, "uploads") + clv_stat (element, "downloads");
}

static void
expect_error (GError **error, const gchar *text)
{
  fail_unless (*error != NULL, "no error with '%s'", text);
  fail_unless (strstr ((*error)->message, text), "expected '%s' in: %s", text, (*error)->message);
  g_clear_error (error);
}

static gpointer
stream_in_own_context (gpointer data)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (Slot) slot = { 0 };
  GstHarness *harness = clv_own_harness_new (&own, CHAIN, RAMP_CAPS);
  GstElement *head = clv_harness_get (harness, "head"), *last = clv_harness_get (harness, "last");
  guint64 allocations = 0;

  for (guint i = 0; i < N_FRAMES; i++) {
    const guint number = GPOINTER_TO_UINT (data) + i;

    if (i == N_FRAMES / 2)
      allocations = clv_stat (head, "allocations") + clv_stat (last, "allocations");
    expect_on_device (
        &own, clv_harness_process (harness, lend (&own, &slot, number, NULL)), number, 2);
  }
  fail_unless_equals_uint64 (count_transfers (head) + count_transfers (last), 0);
  fail_unless_equals_uint64 (
      clv_stat (head, "allocations") + clv_stat (last, "allocations"), allocations);
  gst_harness_teardown (harness);
  return NULL;
}

GST_START_TEST (test_no_frame_goes_through_the_host)
{
  stream_in_own_context (NULL);
}
GST_END_TEST;

GST_START_TEST (test_two_contexts_stream_at_once)
{
  GThread *other = g_thread_new ("other", stream_in_own_context, GUINT_TO_POINTER (100));

  stream_in_own_context (NULL);
  g_thread_join (other);
}
GST_END_TEST;

GST_START_TEST (test_the_elements_context_serves_the_application)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLV_CONTEXT_TYPE);
  g_autoptr (GstClvContext) usual = gst_clv_context_get_default ("auto", NULL);
  GstContext *shared;

  fail_unless (gst_pad_peer_query (harness->sinkpad, query));
  gst_query_parse_context (query, &shared);
  g_auto (ClvOwn) own = { .context = gst_clv_context_from_gst_context (shared) };
  fail_unless (own.context == usual);
  own.handle = gst_clv_context_get_handle (usual);
  clRetainContext (own.handle);
  own.queue = clCreateCommandQueue (own.handle, gst_clv_context_get_device (usual), 0, NULL);

  GstBuffer *input = clv_own_move_to_device (&own, ramp_new (7), 1, 0);
  expect_on_device (&own, clv_harness_process (harness, input), 7, 1);
  fail_unless_equals_uint64 (count_transfers (clv_harness_get (harness, "clconvolve")), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static gboolean
is_pending (cl_event event)
{
  cl_int status;

  clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof (status), &status, NULL);
  return status > CL_COMPLETE;
}

static gpointer
open_gate_later (gpointer gate)
{
  g_usleep (GATE_MICROSECONDS);
  clSetUserEventStatus (gate, CL_COMPLETE);
  return NULL;
}

/* Runs frames until nothing is left to build or allocate. Some drivers do either only when their
 * queues are idle, and so would wait for a closed gate. */
static void
warm_up (const ClvOwn *own, GstHarness *harness, Slot *slot)
{
  for (guint i = 0; i < N_FRAMES; i++)
    expect_on_device (own, clv_harness_process (harness, lend (own, slot, i, NULL)), i, 1);
}

GST_START_TEST (test_input_is_read_after_its_event_and_returned_after_ours)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (Slot) slot = { 0 };
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  cl_event gate = clCreateUserEvent (own.handle, NULL);

  warm_up (&own, harness, &slot);
  GstBuffer *output = clv_harness_process (harness, lend (&own, &slot, 50, gate));
  g_usleep (GATE_MICROSECONDS);
  fail_unless (!slot.is_lent && slot.done && is_pending (slot.done));
  clSetUserEventStatus (gate, CL_COMPLETE);
  expect_on_device (&own, output, 50, 1);
  clReleaseEvent (gate);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_output_is_reused_only_after_the_read)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (Slot) slot = { 0 };
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  cl_event gate = clCreateUserEvent (own.handle, NULL);
  GstBuffer *inputs[N_FRAMES];
  guint8 bytes[RAMP_SIZE];

  warm_up (&own, harness, &slot);
  for (guint i = 0; i < N_FRAMES; i++)
    inputs[i] = clv_own_move_to_device (&own, ramp_new (50 + i), 1, 0);
  GstBuffer *output = clv_harness_process (harness, inputs[0]);
  cl_event read = clv_own_enqueue_read (&own, output, gate, bytes, NULL);
  gst_buffer_unref (output);

  GThread *opener = g_thread_new ("opener", open_gate_later, gate);
  for (guint i = 1; i < N_FRAMES; i++)
    gst_buffer_unref (clv_harness_process (harness, inputs[i]));
  g_thread_join (opener);
  clv_own_finish (&own, read);
  for (gsize i = 0; i < RAMP_SIZE; i++)
    fail_unless_equals_int (bytes[i], ramp_value (50, i, 1));
  clReleaseEvent (gate);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_read_outlives_its_buffer_and_the_pipeline)
{
  g_auto (ClvOwn) own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  GstBuffer *output = clv_harness_process (harness, ramp_new (50));
  GstMemory *memory = gst_buffer_peek_memory (output, 0);
  guint8 bytes[RAMP_SIZE];
  cl_event ready;
  gsize offset;
  cl_mem handle = gst_clv_memory_begin_read (memory, own.context, &offset, &ready, NULL);

  gst_buffer_unref (output);
  for (guint i = 0; i < N_FRAMES; i++)
    ramp_process (harness, ramp_new (i), i, 1);
  gst_harness_teardown (harness);
  gst_clear_object (&own.context);

  clEnqueueReadBuffer (own.queue, handle, CL_TRUE, offset, RAMP_SIZE, bytes, 1, &ready, NULL);
  clReleaseEvent (ready);
  fail_unless (gst_clv_memory_end_read (memory, NULL, NULL));
  for (gsize i = 0; i < RAMP_SIZE; i++)
    fail_unless_equals_int (bytes[i], ramp_value (50, i, 1));
}
GST_END_TEST;

GST_START_TEST (test_buffers_outlive_the_pipeline_and_the_applications_references)
{
  ClvOwn own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) input = clv_own_move_to_device (&own, ramp_new (3), 1, 32);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, gst_buffer_ref (input));

  gst_harness_teardown (harness);
  clv_own_clear (&own);
  ramp_expect (input, 3, 0);
  ramp_expect (output, 3, 1);
}
GST_END_TEST;

GST_START_TEST (test_many_reads_and_what_the_host_wrote)
{
  g_auto (ClvOwn) own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, ramp_new (1));

  for (guint i = 0; i < 2 * N_FRAMES; i++)
    expect_on_device (&own, gst_buffer_ref (output), 1, 1);
  expect_on_device (&own, gst_buffer_ref (ramp_write (output, 9)), 9, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_frame_that_passes_through_is_never_written)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (Slot) slot = { 0 };
  GstHarness *harness = clv_own_harness_new (&own, "clconvolve sigma=0", RAMP_CAPS);
  GstBuffer *output = clv_harness_process (harness, lend (&own, &slot, 4, NULL));
  guint8 bytes[RAMP_SIZE];
  GstMapInfo map;

  expect_on_device (&own, gst_buffer_ref (output), 4, 0);
  fail_unless (slot.is_lent);
  fail_unless (gst_buffer_map (output, &map, GST_MAP_READWRITE));
  fail_unless (gst_memory_is_type (map.memory, GST_ALLOCATOR_SYSMEM));
  fail_unless_equals_int (map.data[1], ramp_value (4, 1, 0));
  memset (map.data, 0, map.size);
  gst_buffer_unmap (output, &map);
  gst_buffer_unref (output);

  clEnqueueReadBuffer (own.queue, slot.handle, CL_TRUE, 0, RAMP_SIZE, bytes, 0, NULL, NULL);
  fail_unless (memcmp (bytes, slot.bytes, RAMP_SIZE) == 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static const struct {
  const gchar *format;
  gint padding;
  guint n_parts;
  gsize offset;
} arrangements[] = {
  { "NV12", 0, 1, 48 },
  { "NV12", 4, 1, 0 },
  { "NV12", 0, 1, 3 },
  { "NV12", 0, 3, 0 },
  { "NV12", 3, 1, 5 },
  { "NV12", 1, 2, 16 },
  { "F32x1", 0, 1, 4 },
};

GST_START_TEST (test_any_arrangement_stays_on_the_device)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  g_autoptr (ClvPicture) picture = clv_picture_new (arrangements[__i__].format, 21, 6);
  g_autoptr (ClvPicture) actual = clv_picture_new_like (picture);
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, NULL);
  const ClvPlane *luma = &picture->planes[0];

  gst_harness_set_src_caps (harness, gst_caps_ref (picture->caps));
  for (guint i = 0; i < 2; i++) {
    clv_picture_randomize (picture, random);
    GstBuffer *input =
        clv_own_move_to_device (&own, clv_picture_to_buffer (picture, arrangements[__i__].padding),
            arrangements[__i__].n_parts, arrangements[__i__].offset);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    g_autoptr (GstBuffer) read = clv_own_read (&own, output);

    /* These taps leave chroma alone. */
    for (gint y = 0; y < luma->height; y++) {
      gdouble *row = clv_plane_at (luma, 0, y);
      const gdouble leftmost = row[0];

      memmove (row, row + 1, (luma->width - 1) * sizeof (gdouble));
      row[luma->width - 1] = leftmost;
    }
    clv_picture_read_buffer (actual, read);
    clv_picture_expect (actual, picture, 0, "the shifted picture");
  }
  fail_unless_equals_uint64 (count_transfers (clv_harness_get (harness, "clconvolve")), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_rows_from_the_bottom_up)
{
  g_auto (ClvOwn) own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) upright = ramp_new (2);
  GstBuffer *flipped = gst_buffer_new ();
  gsize offsets[GST_VIDEO_MAX_PLANES] = { RAMP_SIZE - RAMP_WIDTH };
  gint strides[GST_VIDEO_MAX_PLANES] = { -RAMP_WIDTH };

  for (gsize y = RAMP_HEIGHT; y-- > 0;)
    gst_buffer_copy_into (flipped, upright, GST_BUFFER_COPY_MEMORY, y * RAMP_WIDTH, RAMP_WIDTH);
  gst_buffer_add_video_meta_full (flipped, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
      RAMP_WIDTH, RAMP_HEIGHT, 1, offsets, strides);
  expect_on_device (
      &own, clv_harness_process (harness, clv_own_move_to_device (&own, flipped, 1, 16)), 2, 1);
  fail_unless_equals_uint64 (count_transfers (clv_harness_get (harness, "clconvolve")), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static void
never_called (cl_event done, gpointer data)
{
  fail ("memory that was refused is handed back");
}

/* Takes @handle. */
static void
expect_refusal (
    const ClvOwn *own, cl_mem handle, gsize offset, gsize size, cl_event ready, const gchar *text)
{
  GError *error = NULL;

  fail_if (gst_clv_memory_new_wrapped (
      own->context, handle, offset, size, ready, never_called, NULL, &error));
  expect_error (&error, text);
  clReleaseMemObject (handle);
}

GST_START_TEST (test_what_cannot_be_wrapped_is_refused)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (ClvOwn) other = clv_own_new ();
  const cl_image_format format = { CL_RGBA, CL_UNORM_INT8 };
  const cl_image_desc square = { CL_MEM_OBJECT_IMAGE2D, 4, 4 };
  cl_mem image = clCreateImage (own.handle, CL_MEM_READ_WRITE, &format, &square, NULL, NULL);
  cl_event foreign = clCreateUserEvent (other.handle, NULL);
  cl_event failed = clCreateUserEvent (own.handle, NULL);

  clSetUserEventStatus (foreign, CL_COMPLETE);
  clSetUserEventStatus (failed, CL_OUT_OF_RESOURCES);
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), 0, 65, NULL, "it has 64 bytes");
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), 1, 64, NULL, "too small");
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), G_MAXSIZE, 2, NULL, "too small");
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), 0, 0, NULL, "0 bytes");
  expect_refusal (
      &own, clv_own_buffer_new (&other, 0, NULL, 64), 0, 64, NULL, "another cl_context");
  expect_refusal (
      &own, clv_own_buffer_new (&own, CL_MEM_WRITE_ONLY, NULL, 64), 0, 64, NULL, "WRITE_ONLY");
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), 0, 64, foreign, "cl_event belongs");
  expect_refusal (&own, clv_own_buffer_new (&own, 0, NULL, 64), 0, 64, failed, "has failed");
  if (image)
    expect_refusal (&own, image, 0, 64, NULL, "not a buffer");
  clReleaseEvent (foreign);
  clReleaseEvent (failed);
}
GST_END_TEST;

GST_START_TEST (test_a_wrong_frame_is_an_error_that_harms_nothing)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (ClvOwn) other = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  GstBuffer *small = ramp_new (0);

  gst_buffer_set_size (small, RAMP_SIZE - 4);
  fail_unless_equals_int (
      gst_harness_push (harness, clv_own_move_to_device (&own, small, 1, 0)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "has 32 bytes, but a frame of these caps has 36");
  fail_unless_equals_int (
      gst_harness_push (harness, clv_own_move_to_device (&other, ramp_new (0), 1, 0)),
      GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "another context");
  ramp_process (harness, clv_own_move_to_device (&own, ramp_new (1), 1, 0), 1, 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_be_read_is_refused)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (ClvOwn) other = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  g_autoptr (GstBuffer) on_host = ramp_new (0);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, ramp_new (0));
  guint8 bytes[RAMP_SIZE];
  GError *error = NULL;
  GstMapInfo map;

  fail_if (clv_own_enqueue_read (&own, on_host, NULL, bytes, &error));
  expect_error (&error, "not in device memory");
  fail_if (clv_own_enqueue_read (&other, output, NULL, bytes, &error));
  expect_error (&error, "another context");
  fail_unless (gst_buffer_map (output, &map, GST_MAP_READWRITE));
  fail_if (clv_own_enqueue_read (&own, output, NULL, bytes, &error));
  expect_error (&error, "mapped for writing");
  gst_buffer_unmap (output, &map);
  expect_on_device (&own, gst_buffer_ref (output), 0, 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_memory_that_the_host_may_not_read_serves_kernels)
{
  g_auto (ClvOwn) own = clv_own_new ();
  g_auto (Slot) slot = { clv_own_buffer_new (&own, CL_MEM_HOST_WRITE_ONLY, NULL, RAMP_SIZE) };
  GstHarness *harness = clv_own_harness_new (&own, SHIFT, RAMP_CAPS);
  GstBuffer *input = lend (&own, &slot, 6, NULL);
  GstMapInfo map;

  fail_if (gst_memory_map (gst_buffer_peek_memory (input, 0), &map, GST_MAP_READ));
  ramp_process (harness, input, 6, 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_application_suite (void)
{
  Suite *suite = suite_create ("core-application");
  TCase *test_case = clv_test_case_new (suite, "application");

  tcase_add_test (test_case, test_no_frame_goes_through_the_host);
  tcase_add_test (test_case, test_the_elements_context_serves_the_application);
  tcase_add_test (test_case, test_a_read_outlives_its_buffer_and_the_pipeline);
  tcase_add_test (test_case, test_buffers_outlive_the_pipeline_and_the_applications_references);
  tcase_add_test (test_case, test_many_reads_and_what_the_host_wrote);
  tcase_add_test (test_case, test_a_frame_that_passes_through_is_never_written);
  tcase_add_loop_test (
      test_case, test_any_arrangement_stays_on_the_device, 0, G_N_ELEMENTS (arrangements));
  tcase_add_test (test_case, test_rows_from_the_bottom_up);
  tcase_add_test (test_case, test_what_cannot_be_wrapped_is_refused);
  tcase_add_test (test_case, test_a_wrong_frame_is_an_error_that_harms_nothing);
  tcase_add_test (test_case, test_what_cannot_be_read_is_refused);
  tcase_add_test (test_case, test_memory_that_the_host_may_not_read_serves_kernels);
  /* Oclgrind runs a queue's commands in the call that flushes it, and on one thread at a time. */
  clv_test_add_large (test_case, test_two_contexts_stream_at_once);
  clv_test_add_large (test_case, test_input_is_read_after_its_event_and_returned_after_ours);
  clv_test_add_large (test_case, test_output_is_reused_only_after_the_read);
  return suite;
}

GST_CHECK_MAIN (core_application)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application's own OpenCL context, shared through a GstContext, and its own memory in it.
 *
 * The shim ends a test if the library releases a reference of the application's, or lets a command
 * wait for one in a queue that was not flushed. */

#include "core/own-context.h"
#include "shim.h"
#include "subjects.h"

#define SUBJECT (&clv_subjects[0])
#define N_FRAMES 2
/* The last frames reuse the blocks of the first, which the application has read. */
#define N_EXCHANGED_FRAMES 4

static cl_context
ask_for_handle (GstElement *element)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLV_CONTEXT_TYPE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  GstContext *shared;

  fail_unless (gst_pad_query (pad, query));
  gst_query_parse_context (query, &shared);

  g_autoptr (GstClvContext) context = gst_clv_context_from_gst_context (shared);
  return gst_clv_context_get_handle (context);
}

static GstStateChangeReturn
restart (GstHarness *harness)
{
  gst_element_set_state (harness->element, GST_STATE_NULL);
  return gst_element_set_state (harness->element, GST_STATE_PLAYING);
}

static GstHarness *
stream_in (const ClvOwn *own)
{
  GstHarness *harness = clv_own_harness_new (own, SUBJECT->description, NULL);

  clv_stream_set_caps (harness, SUBJECT->caps[0]);
  return harness;
}

GST_START_TEST (test_two_contexts_work_beside_the_default)
{
  g_auto (GStrv) expected = clv_undisturbed (SUBJECT, 0, 0, N_FRAMES);
  ClvOwn owns[] = { clv_own_new (), clv_own_new () };
  GstHarness *streams[] = { stream_in (&owns[0]), stream_in (&owns[1]),
    clv_stream_new (SUBJECT, 0) };

  for (guint i = 0; i < G_N_ELEMENTS (streams); i++) {
    cl_context handle = ask_for_handle (clv_harness_get (streams[i], "subject"));

    fail_unless_equals_int (handle == owns[0].handle, i == 0);
    fail_unless_equals_int (handle == owns[1].handle, i == 1);
    clv_stream_expect (streams[i], 0, expected);
  }
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    gst_harness_teardown (streams[i]);
  clv_own_clear (&owns[0]);
  clv_own_clear (&owns[1]);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

static GstBusSyncReply
give_context (GstBus *bus, GstMessage *message, gpointer shared)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_NEED_CONTEXT &&
      g_str_equal (GST_MESSAGE_SRC_NAME (message), "last"))
    gst_element_set_context (GST_ELEMENT (message->src), shared);
  return GST_BUS_PASS;
}

GST_START_TEST (test_the_bus_and_neighbours_are_asked)
{
  ClvOwn own = clv_own_new ();
  g_autoptr (GstContext) shared = gst_clv_context_to_gst_context (own.context);
  GstHarness *harness =
      clv_harness_new ("clconvolve name=first ! queue ! clconvolve name=last", NULL);

  gst_bus_set_sync_handler (GST_ELEMENT_BUS (harness->element), give_context, shared, NULL);
  restart (harness);
  fail_unless (ask_for_handle (clv_harness_get (harness, "last")) == own.handle);
  fail_unless (ask_for_handle (clv_harness_get (harness, "first")) == own.handle);
  gst_harness_teardown (harness);
  clv_own_clear (&own);
}
GST_END_TEST;

GST_START_TEST (test_a_lost_context_is_not_replaced_and_harms_no_other)
{
  g_auto (GStrv) expected = clv_undisturbed (SUBJECT, 0, 0, N_FRAMES);
  GstHarness *other = clv_stream_new (SUBJECT, 0);
  ClvOwn own = clv_own_new ();
  GstHarness *failing = stream_in (&own);

  clv_shim_arm (CLV_FAULT_COMMAND, 0);
  gst_harness_push (failing, clv_frame_new (SUBJECT->caps[0], 0, 0));
  gst_harness_push_event (failing, gst_event_new_eos ());
  clv_harness_expect_error (failing, "queued");
  clv_stream_expect (other, 0, expected);

  fail_unless_equals_int (restart (failing), GST_STATE_CHANGE_FAILURE);
  clv_harness_expect_error (failing, "give the pipeline a new one");
  gst_harness_teardown (failing);
  gst_harness_teardown (other);
  clv_own_clear (&own);
}
GST_END_TEST;

GST_START_TEST (test_each_call_of_wrapping_a_context_fails)
{
  g_auto (ClvOwn) own = clv_own_new ();
  const guint references = clv_shim_count_references ();
  const gchar *victim = "";

  for (guint n_faults = 0; victim; n_faults++) {
    g_autoptr (GError) error = NULL;

    clv_shim_arm (CLV_FAULT_CALL, n_faults);
    GstClvContext *again =
        gst_clv_context_new_wrapped (own.handle, gst_clv_context_get_device (own.context), &error);
    victim = clv_shim_disarm ();
    fail_unless (again ? !error : victim && error);
    gst_clear_object (&again);
    fail_unless_equals_int (clv_shim_count_references (), references);
  }
}
GST_END_TEST;

GST_START_TEST (test_every_element_reads_the_applications_memory)
{
  const ClvSubject *subject = &clv_subjects[__i__];
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  ClvOwn own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, subject->description, NULL);

  gst_harness_set_live (harness, FALSE);
  clv_tag_with_results (harness->element);
  clv_stream_set_caps (harness, subject->caps[0]);
  for (guint i = 0; i < N_FRAMES; i++) {
    GstBuffer *input = clv_own_move_to_device (&own, clv_frame_new (subject->caps[0], i, i), 1, 48);

    clv_expect_digest (clv_harness_process (harness, input), expected[i]);
  }
  gst_harness_teardown (harness);
  clv_own_clear (&own);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

/* One stream of frames that stay on the device, in which one call or command may fail. */
typedef struct {
  ClvOwn own;
  GstHarness *harness;
  guint n_lent;
  GError *error;
} Exchange;

static void
take_back (cl_event done, gpointer data)
{
  Exchange *exchange = data;

  clv_shim_pause (TRUE);
  exchange->n_lent--;
  if (done)
    clWaitForEvents (1, &done);
  clv_shim_pause (FALSE);
}

/* Frame @number in @n_parts memories, whose writes are still in the application's queue. */
static GstBuffer *
lend (Exchange *exchange, guint number, guint n_parts)
{
  g_autoptr (GstBuffer) content = clv_frame_new (SUBJECT->caps[0], number, number);
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  const gsize total = gst_buffer_get_size (content), size = total / n_parts;
  g_autofree guint8 *bytes = g_malloc (total);

  gst_buffer_extract (content, 0, bytes, total);
  for (guint i = 0; i < n_parts && !exchange->error; i++) {
    cl_event written;

    clv_shim_pause (TRUE);
    cl_mem source = clv_own_buffer_new (&exchange->own, 0, bytes + i * size, size);
    cl_mem part = clv_own_buffer_new (&exchange->own, 0, NULL, size);
    clEnqueueCopyBuffer (exchange->own.queue, source, part, 0, 0, size, 0, NULL, &written);
    clv_shim_pause (FALSE);

    GstMemory *memory = gst_clv_memory_new_wrapped (
        exchange->own.context, part, 0, size, written, take_back, exchange, &exchange->error);
    if (memory) {
      exchange->n_lent++;
      gst_buffer_append_memory (frame, memory);
    }
    clReleaseEvent (written);
    clReleaseMemObject (source);
    clReleaseMemObject (part);
  }
  return exchange->error ? NULL : g_steal_pointer (&frame);
}

/* The digest of what the application's own command reads, or NULL after an error. */
static gchar *
read_on_device (Exchange *exchange, GstBuffer *frame)
{
  GstMemory *memory = gst_buffer_peek_memory (frame, 0);
  cl_event ready, done;
  gsize offset;
  cl_mem handle =
      gst_clv_memory_begin_read (memory, exchange->own.context, &offset, &ready, &exchange->error);

  if (!handle)
    return NULL;

  g_autofree guint8 *bytes = g_malloc (memory->size);
  clv_shim_pause (TRUE);
  clEnqueueReadBuffer (
      exchange->own.queue, handle, CL_FALSE, offset, memory->size, bytes, 1, &ready, &done);
  /* After a fault the library relies on the flush in clWaitForEvents(), which the shim denies. */
  clFlush (exchange->own.queue);
  clv_shim_pause (FALSE);
  const gboolean ended = gst_clv_memory_end_read (memory, done, &exchange->error);
  clv_shim_pause (TRUE);
  clReleaseEvent (ready);
  clv_own_finish (&exchange->own, done);
  clv_shim_pause (FALSE);
  return ended ? g_compute_checksum_for_data (G_CHECKSUM_MD5, bytes, memory->size) : NULL;
}

/* Returns how many frames came out right. */
static guint
exchange_frames (Exchange *exchange, gchar **expected)
{
  guint number = 0;

  for (; expected[number]; number++) {
    GstBuffer *input = lend (exchange, number, 1 + number % 2);

    if (!input || gst_harness_push (exchange->harness, input) != GST_FLOW_OK)
      break;

    g_autoptr (GstBuffer) output = gst_harness_pull (exchange->harness);
    g_autofree gchar *digest = read_on_device (exchange, output);
    if (g_strcmp0 (digest, expected[number]) != 0)
      break;
  }
  gst_harness_push_event (exchange->harness, gst_event_new_eos ());
  return number;
}

static void
fail_each_in_turn (ClvFaultKind kind)
{
  g_auto (GStrv) expected = clv_undisturbed (SUBJECT, 0, 0, N_EXCHANGED_FRAMES);
  const gchar *victim = "";
  guint n_faults = 0;

  for (; victim; n_faults++) {
    Exchange exchange = { clv_own_new () };

    exchange.harness = stream_in (&exchange.own);
    clv_shim_arm (kind, n_faults);
    const guint n_right = exchange_frames (&exchange, expected);
    victim = clv_shim_disarm ();

    if (exchange.error)
      fail_unless (
          victim && strstr (exchange.error->message, victim), "%s", exchange.error->message);
    else if (n_right < N_EXCHANGED_FRAMES)
      clv_harness_expect_error (exchange.harness, victim ? victim : "no fault");
    g_clear_error (&exchange.error);
    gst_harness_teardown (exchange.harness);
    fail_unless (exchange.n_lent == 0, "memory is not handed back after %s", victim);
    clv_own_clear (&exchange.own);
    fail_unless (clv_shim_count_references () == 0, "a leak after %s", victim);
  }
  fail_unless (n_faults > N_EXCHANGED_FRAMES);
}

GST_START_TEST (test_each_fault_of_an_exchange)
{
  fail_each_in_turn (__i__);
}
GST_END_TEST;

GST_START_TEST (test_each_fault_of_an_exchange_on_a_gpu)
{
  clv_shim_pose_as_gpu (TRUE);
  fail_each_in_turn (__i__);
}
GST_END_TEST;

static Suite *
faults_context_suite (void)
{
  Suite *suite = suite_create ("faults-context");
  TCase *test_case = clv_test_case_new (suite, "context");

  tcase_add_test (test_case, test_two_contexts_work_beside_the_default);
  tcase_add_test (test_case, test_the_bus_and_neighbours_are_asked);
  tcase_add_test (test_case, test_a_lost_context_is_not_replaced_and_harms_no_other);
  tcase_add_test (test_case, test_each_call_of_wrapping_a_context_fails);
  clv_test_add_thorough (
      test_case, test_every_element_reads_the_applications_memory, 0, clv_n_subjects);
  clv_test_add_thorough (
      test_case, test_each_fault_of_an_exchange, CLV_FAULT_CALL, CLV_FAULT_COMMAND + 1);
  clv_test_add_thorough (
      test_case, test_each_fault_of_an_exchange_on_a_gpu, CLV_FAULT_CALL, CLV_FAULT_COMMAND + 1);
  return suite;
}

GST_CHECK_MAIN (faults_context)

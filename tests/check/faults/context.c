/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application's own OpenCL context, shared through a GstContext. */

#include "clvision/context.h"

#include "shim.h"
#include "subjects.h"

#define SUBJECT (&clv_subjects[0])
#define N_FRAMES 2

typedef struct {
  cl_context handle;
  GstClvContext *context;
  GstContext *shared;
} Own;

static Own
own_new (void)
{
  g_autoptr (GArray) devices = gst_clv_device_list (NULL);
  cl_device_id device = gst_clv_device_choose (devices, "auto", NULL)->id;
  Own own = { clCreateContext (NULL, 1, &device, NULL, NULL, NULL) };

  own.context = gst_clv_context_new_wrapped (own.handle, device, NULL);
  own.shared = gst_clv_context_to_gst_context (own.context);
  return own;
}

/* The shim ends the test if the plugin has released the application's reference. */
static void
own_free (Own *own)
{
  gst_context_unref (own->shared);
  gst_object_unref (own->context);
  clReleaseContext (own->handle);
}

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
stream_in (const Own *own)
{
  GstHarness *harness = clv_harness_new (SUBJECT->description, NULL);

  gst_element_set_context (harness->element, own->shared);
  fail_unless_equals_int (restart (harness), GST_STATE_CHANGE_SUCCESS);
  clv_stream_set_caps (harness, SUBJECT->caps[0]);
  return harness;
}

GST_START_TEST (test_two_contexts_work_beside_the_default)
{
  g_auto (GStrv) expected = clv_undisturbed (SUBJECT, 0, 0, N_FRAMES);
  Own owns[] = { own_new (), own_new () };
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
  own_free (&owns[0]);
  own_free (&owns[1]);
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
  Own own = own_new ();
  GstHarness *harness =
      clv_harness_new ("clconvolve name=first ! queue ! clconvolve name=last", NULL);

  gst_bus_set_sync_handler (GST_ELEMENT_BUS (harness->element), give_context, own.shared, NULL);
  restart (harness);
  fail_unless (ask_for_handle (clv_harness_get (harness, "last")) == own.handle);
  fail_unless (ask_for_handle (clv_harness_get (harness, "first")) == own.handle);
  gst_harness_teardown (harness);
  own_free (&own);
}
GST_END_TEST;

GST_START_TEST (test_a_lost_context_is_not_replaced_and_harms_no_other)
{
  g_auto (GStrv) expected = clv_undisturbed (SUBJECT, 0, 0, N_FRAMES);
  GstHarness *other = clv_stream_new (SUBJECT, 0);
  Own own = own_new ();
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
  own_free (&own);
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
  return suite;
}

GST_CHECK_MAIN (faults_context)

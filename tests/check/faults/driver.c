/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A driver that fails, or is not there. */

#include <CL/cl_ext.h>
#include <glib/gstdio.h>
#include <gst/base/gstbasetransform.h>

#include "clvision/filter/companion.h"
#include "shim.h"
#include "subjects.h"

/* The last frames reuse the blocks of the first, so a stale frame would show. */
#define N_FRAMES 5
#define N_FRAMES_FOR_CALLS 2

/* The errors on the bus, but for those by which GStreamer's own elements say that they stopped. */
static GPtrArray *
pop_errors (GstBus *bus)
{
  GPtrArray *errors = g_ptr_array_new_with_free_func (g_free);
  GstMessage *message;

  /* A filtered pop frees other messages under the bus's lock. One may hold the last reference to a
   * linked pad, whose unlinking posts on the bus. */
  while ((message = gst_bus_pop (bus))) {
    g_autoptr (GError) error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &error, NULL);
    if (error && g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GstClv"))
      g_ptr_array_add (errors, g_strdup (error->message));
    gst_message_unref (message);
  }
  return errors;
}

/* Streams as far as it goes, and returns how many frames came out, all of which must be right. */
static guint
stream_until_failure (GstElement *bin, const gchar *caps, gchar **expected)
{
  guint done = 0;

  if (gst_element_set_state (bin, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    gst_element_set_state (bin, GST_STATE_NULL);
    return 0;
  }

  GstHarness *harness = gst_harness_new_with_element (bin, "sink", "src");
  gst_harness_set_src_caps_str (harness, caps);
  for (; expected[done]; done++) {
    if (gst_harness_push (harness, clv_frame_new (caps, done, done)) != GST_FLOW_OK)
      break;

    g_autoptr (GstBuffer) output = gst_harness_pull (harness);
    g_autofree gchar *digest = clv_digest (output);
    if (!digest)
      break;
    fail_unless (g_str_equal (digest, expected[done]), "frame %u is wrong after a fault in %s",
        done, clv_shim_disarm ());
  }
  gst_harness_push_event (harness, gst_event_new_eos ());
  gst_harness_teardown (harness);
  return done;
}

static guint
count_devices_users (const ClvSubject *subject)
{
  return strstr (subject->description, "! clconvolve") ? 2 : 1;
}

/* One element meets all the faults, so each stream also shows that the previous fault did no
 * harm. */
static void
fail_each_in_turn (const ClvSubject *subject, ClvFaultKind kind, guint n_frames)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, n_frames);
  g_autoptr (GstElement) bin =
      gst_object_ref_sink (gst_parse_bin_from_description (subject->description, TRUE, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();
  const gchar *victim = "";
  guint n_faults = 0;

  gst_element_set_bus (bin, bus);
  clv_tag_with_results (bin);
  for (; victim; n_faults++) {
    clv_shim_arm (kind, n_faults);
    const guint done = stream_until_failure (bin, subject->caps[0], expected);
    g_autoptr (GPtrArray) errors = pop_errors (bus);
    victim = clv_shim_disarm ();

    fail_unless (errors->len > 0 || done == n_frames, "no error for %s", victim);
    fail_unless (errors->len <= (victim ? count_devices_users (subject) : 0), "%u errors for %s",
        errors->len, victim);
    for (guint i = 0; i < errors->len; i++)
      fail_unless (strstr (errors->pdata[i], victim), "%s: %s", victim, (gchar *) errors->pdata[i]);
    fail_unless (clv_shim_count_references () == 0, "a leak after %s", victim);
  }
  GST_INFO ("%u faults", n_faults);
  fail_unless (n_faults > n_frames);
}

CLV_SUBJECT_TEST (test_each_call_fails)
{
  if (clv_subject_calls_opencl_in_push (subject))
    fail_each_in_turn (subject, CLV_FAULT_CALL, N_FRAMES_FOR_CALLS);
}

CLV_SUBJECT_TEST (test_each_command_fails)
{
  if (clv_subject_calls_opencl_in_push (subject))
    fail_each_in_turn (subject, CLV_FAULT_COMMAND, N_FRAMES);
}

/* NVIDIA's driver gets null buffers for blocks that do not exist yet. The kernels that run on after
 * a failed command must not read them, whatever that command left undone. */
GST_START_TEST (test_each_command_fails_with_null_buffers)
{
  static const gchar nvidia[] = "NVIDIA CUDA";
  static const cl_uint without_dp2a = 6;
  const ClvSubject *subject = &clv_subjects[__i__];

  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");

  clv_shim_answer (CL_PLATFORM_NAME, nvidia, sizeof nvidia);
  clv_shim_answer (CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &without_dp2a, sizeof without_dp2a);
  fail_each_in_turn (subject, CLV_FAULT_COMMAND, N_FRAMES_FOR_CALLS);
}
GST_END_TEST;

/* The element "attach" gives each frame a companion as clpair does, but on the thread that pushes,
 * so that the order of OpenCL's calls is the same in every run. */
#define READER_CAPS(format) "video/x-raw, width=40, height=24, framerate=25/1, format=" format

typedef GstBaseTransform Attach;
typedef GstBaseTransformClass AttachClass;
GType attach_get_type (void);
G_DEFINE_TYPE (Attach, attach, GST_TYPE_BASE_TRANSFORM)

static GstFlowReturn
attach_companion (GstBaseTransform *transform, GstBuffer *buffer)
{
  const guint number = GST_BUFFER_PTS (buffer) / CLV_FRAME_DURATION;
  g_autoptr (GstCaps) caps = gst_caps_from_string (READER_CAPS ("GRAY8"));
  g_autoptr (GstBuffer) companion = clv_frame_new (READER_CAPS ("GRAY8"), number, 100 + number);

  gst_clv_companion_attach (buffer, companion, caps);
  return GST_FLOW_OK;
}

static void
attach_class_init (AttachClass *klass)
{
  static GstStaticPadTemplate templates[] = {
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
  };

  for (guint i = 0; i < G_N_ELEMENTS (templates); i++)
    gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &templates[i]);
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Attach", "Filter", "Attaches a companion", "The tests");
  klass->transform_ip = attach_companion;
}

static void
attach_init (Attach *self)
{
}

static const ClvSubject readers[] = {
  { "attach ! clcovariance name=subject", { READER_CAPS ("RGBA") } },
  { "attach ! cldesatestimator name=subject window=1", { READER_CAPS ("RGBA") } },
  { "attach ! cldepthtocloud name=subject fx=30 fy=30 cx=20 cy=12 ! "
    "capsfilter caps=application/x-pointcloud,format=XYZRGB",
      { READER_CAPS ("GRAY16_LE") } },
};

static void
fail_each_call_and_command (const ClvSubject *subject)
{
  fail_each_in_turn (subject, CLV_FAULT_CALL, N_FRAMES_FOR_CALLS);
  fail_each_in_turn (subject, CLV_FAULT_COMMAND, N_FRAMES);
}

GST_START_TEST (test_each_fault_where_a_companion_is_read)
{
  gst_element_register (NULL, "attach", GST_RANK_NONE, attach_get_type ());
  clv_run_with_each_transfer (fail_each_call_and_command, &readers[__i__]);
}
GST_END_TEST;

/* On a GPU the plugin polls, so a command that was never submitted would hang it. */
GST_START_TEST (test_each_fault_on_a_gpu)
{
  clv_shim_pose_as_gpu (TRUE);
  fail_each_in_turn (&clv_subjects[0], __i__, N_FRAMES);
}
GST_END_TEST;

CLV_SUBJECT_TEST (test_failed_command_is_reported_though_nobody_reads)
{
  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");

  for (guint skipped = 0; skipped < 4; skipped++) {
    GstHarness *harness = clv_stream_new (subject, 0);

    gst_buffer_unref (clv_stream_process (harness, 0));
    clv_shim_arm (CLV_FAULT_COMMAND, skipped);
    for (guint i = 1; i < 4; i++)
      gst_harness_push (harness, clv_frame_new (subject->caps[0], i, i));
    gst_harness_push_event (harness, gst_event_new_eos ());
    clv_harness_expect_error (harness, clv_shim_disarm ());
    gst_harness_teardown (harness);
  }
}

/* A buffer from before the fault keeps the lost context alive. */
GST_START_TEST (test_next_stream_gets_a_new_context)
{
  const ClvSubject *subject = &clv_subjects[0];
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, 2);
  GstHarness *failing = clv_stream_new (subject, 0);
  g_autoptr (GstBuffer) unread = clv_stream_process (failing, 0);

  clv_shim_arm (CLV_FAULT_COMMAND, 0);
  gst_harness_push (failing, clv_frame_new (subject->caps[0], 1, 1));
  gst_harness_push_event (failing, gst_event_new_eos ());
  clv_harness_expect_error (failing, "queued");
  gst_harness_teardown (failing);

  GstHarness *harness = clv_stream_new (subject, 0);
  clv_stream_expect (harness, 0, expected);
  fail_unless_equals_int (gst_harness_push (harness, g_steal_pointer (&unread)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "Cannot map an input buffer");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static void
fail_builds (const gchar *function)
{
  if (g_str_equal (function, "clBuildProgram"))
    clv_shim_arm (CLV_FAULT_CALL, 0);
}

GST_START_TEST (test_failed_build_gives_its_log)
{
  GstHarness *harness = clv_stream_new (&clv_subjects[0], 0);

  clv_shim_observe (fail_builds);
  fail_unless_equals_int (
      gst_harness_push (harness, clv_frame_new (clv_subjects[0].caps[0], 0, 0)), GST_FLOW_ERROR);
  g_autoptr (GPtrArray) errors = pop_errors (GST_ELEMENT_BUS (harness->element));
  fail_unless_equals_int (errors->len, 1);
  fail_unless (g_pattern_match_simple ("*clBuildProgram*The build log:*", errors->pdata[0]));
  gst_harness_teardown (harness);
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

GST_START_TEST (test_no_platform)
{
  const ClvSubject *subject = &clv_subjects[__i__];
  g_autofree gchar *no_drivers = g_dir_make_tmp ("clvision-XXXXXX", NULL);
  g_autoptr (GstElement) pipeline =
      gst_object_ref_sink (gst_parse_bin_from_description (subject->description, TRUE, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();

  g_setenv ("OCL_ICD_VENDORS", no_drivers, TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");
  fail_unless_equals_int (clv_shim_count_calls ("clGetPlatformIDs"), 0);
  gst_element_set_bus (pipeline, bus);
  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_READY),
      subject->needs_no_device ? GST_STATE_CHANGE_SUCCESS : GST_STATE_CHANGE_FAILURE);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_rmdir (no_drivers);

  g_autoptr (GPtrArray) errors = pop_errors (bus);
  fail_unless_equals_int (errors->len, !subject->needs_no_device);
  fail_unless (subject->needs_no_device || strstr (errors->pdata[0], "No OpenCL device"));
}
GST_END_TEST;

static gint
count_commands_less_flushes (void)
{
  static const gchar *const enqueuers[] = { "clEnqueueNDRangeKernel", "clEnqueueReadBuffer",
    "clEnqueueWriteBuffer", "clEnqueueMapBuffer", "clEnqueueUnmapMemObject",
    "clEnqueueFillBuffer" };
  gint count = -(gint) clv_shim_count_calls ("clFlush");

  for (guint i = 0; i < G_N_ELEMENTS (enqueuers); i++)
    count += (gint) clv_shim_count_calls (enqueuers[i]);
  return count;
}

/* On a GPU, the driver's calls set the pace of small frames. */
CLV_SUBJECT_TEST (test_no_flush_without_a_command)
{
  if (!clv_subject_calls_opencl_in_push (subject))
    clv_test_skip ("needs an element that calls OpenCL within a push");

  GstHarness *harness = clv_stream_new (subject, 0);
  for (guint i = 0; i < N_FRAMES; i++) {
    const gint before = count_commands_less_flushes ();
    g_autoptr (GstBuffer) output = clv_stream_process (harness, i);

    g_free (clv_digest (output));
    fail_unless (i == 0 || count_commands_less_flushes () >= before, "in frame %u", i);
  }
  gst_harness_teardown (harness);
}

static Suite *
faults_driver_suite (void)
{
  Suite *suite = suite_create ("faults-driver");
  TCase *test_case = clv_test_case_new (suite, "driver");

  clv_add_subject_test (test_case, test_each_call_fails);
  clv_add_subject_test (test_case, test_each_command_fails);
  clv_add_subject_test (test_case, test_each_command_fails_with_null_buffers);
  tcase_add_loop_test (
      test_case, test_each_fault_where_a_companion_is_read, 0, G_N_ELEMENTS (readers));
  tcase_add_loop_test (test_case, test_each_fault_on_a_gpu, CLV_FAULT_CALL, CLV_FAULT_COMMAND + 1);
  clv_add_subject_test (test_case, test_failed_command_is_reported_though_nobody_reads);
  tcase_add_test (test_case, test_next_stream_gets_a_new_context);
  tcase_add_test (test_case, test_failed_build_gives_its_log);
  clv_add_subject_test (test_case, test_no_platform);
  clv_add_subject_test (test_case, test_no_flush_without_a_command);
  return suite;
}

GST_CHECK_MAIN (faults_driver)

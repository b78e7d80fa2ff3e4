/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an element shares with others: its buffers, its device and its properties. */

#include <sys/wait.h>
#include <unistd.h>

#include "clvision/context/device.h"
#include "shim.h"
#include "subjects.h"

#define N_FRAMES 40
#define N_RACED_FRAMES 300

CLV_SUBJECT_TEST (test_buffers_outlive_their_element)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  GstHarness *harness = clv_stream_new (subject, 0);
  GstBuffer *outputs[N_FRAMES];

  for (guint i = 0; i < N_FRAMES; i++)
    outputs[i] = clv_stream_process (harness, i);
  gst_harness_teardown (harness);
  for (guint i = N_FRAMES; i-- > 0;)
    clv_expect_digest (outputs[i], expected[i]);
}

static GstPadProbeReturn
scribble (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);
  fail_unless (gst_buffer_map (info->data, &map, GST_MAP_WRITE));
  memset (map.data, 0x55, map.size);
  gst_buffer_unmap (info->data, &map);
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

/* Adds a branch that overwrites each frame, on a thread of its own, and returns its tee. */
static GstElement *
add_writer (GstBin *bin, gint *count)
{
  GstElement *tee = gst_element_factory_make ("tee", NULL);
  GstElement *queue = gst_element_factory_make ("queue", NULL);
  GstElement *sink = gst_element_factory_make ("fakesink", NULL);

  g_object_set (sink, "async", FALSE, NULL);
  gst_pad_add_probe (sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, scribble, count, NULL);
  gst_bin_add_many (bin, tee, queue, sink, NULL);
  fail_unless (gst_element_link_many (tee, queue, sink, NULL));
  return tee;
}

/* Takes @frame. Returns a copy in a buffer of @pool, or @frame itself if there is no pool. */
static GstBuffer *
move_into_pool (GstBufferPool *pool, GstBuffer *frame)
{
  g_autoptr (GstBuffer) source = frame;
  GstBuffer *buffer;
  GstMapInfo map;

  if (!pool)
    return g_steal_pointer (&source);
  fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  gst_buffer_extract (source, 0, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  gst_buffer_copy_into (buffer, source, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return buffer;
}

static void
drop_pool (GstBufferPool *pool)
{
  if (pool) {
    gst_buffer_pool_set_active (pool, FALSE);
    gst_object_unref (pool);
  }
}

/* Inputs and outputs both lie on the device. Whichever branch comes last owns the frame, and the
 * writer then changes it in place while kernels may still be reading it. */
CLV_SUBJECT_TEST (test_branches_that_read_and_write)
{
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  GstHarness *lender = clv_stream_new (subject, 0);
  GstBufferPool *pool = clv_harness_ask_for_pool (lender, subject->caps[0]);
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_bin_new (NULL));
  GstElement *middle = gst_parse_bin_from_description (subject->description, TRUE, NULL);
  gint written = 0;
  GstElement *before = add_writer (GST_BIN (pipeline), &written);
  GstElement *after = add_writer (GST_BIN (pipeline), &written);
  g_autoptr (GstPad) reader = gst_element_request_pad_simple (after, "src_%u");

  clv_tag_with_results (middle);
  gst_bin_add (GST_BIN (pipeline), middle);
  fail_unless (gst_element_link_many (before, middle, after, NULL));
  gst_element_add_pad (pipeline, gst_ghost_pad_new ("sink", before->sinkpads->data));
  gst_element_add_pad (pipeline, gst_ghost_pad_new ("src", reader));

  GstHarness *harness = gst_harness_new_with_element (pipeline, "sink", "src");
  gst_harness_set_live (harness, FALSE);
  gst_harness_set_src_caps_str (harness, subject->caps[0]);
  for (guint i = 0; i < N_FRAMES; i++) {
    GstBuffer *input = move_into_pool (pool, clv_frame_new (subject->caps[0], i, i));
    clv_expect_digest (gst_harness_push_and_pull (harness, input), expected[i]);
  }
  while (g_atomic_int_get (&written) < 2 * N_FRAMES)
    g_usleep (1000);
  gst_harness_teardown (harness);
  drop_pool (pool);
  gst_harness_teardown (lender);
}

typedef struct {
  GstHarness *harness;
  GstBufferPool *pool;
  const gchar *caps;
  gchar **expected;
} Stream;

static gpointer
run_stream (gpointer data)
{
  const Stream *stream = data;

  for (guint i = 0; stream->expected[i]; i++) {
    GstBuffer *input = move_into_pool (stream->pool, clv_frame_new (stream->caps, i, i));
    clv_expect_digest (clv_harness_process (stream->harness, input), stream->expected[i]);
  }
  return NULL;
}

/* Two streams run at once, each on frames in the memory of the other's device. */
static void
run_two_streams (const ClvSubject *subject, const gchar *const devices[2])
{
  Stream streams[2];
  GThread *threads[2];

  for (guint i = 0; i < 2; i++) {
    g_setenv ("GST_CLVISION_DEVICE", devices[i], TRUE);
    streams[i].caps = subject->caps[0];
    streams[i].expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  }

  const guint contexts = clv_shim_count_calls ("clCreateContext");
  for (guint i = 0; i < 2; i++) {
    g_setenv ("GST_CLVISION_DEVICE", devices[i], TRUE);
    streams[i].harness = clv_stream_new (subject, 0);
    streams[1 - i].pool = clv_harness_ask_for_pool (streams[i].harness, subject->caps[0]);
  }
  fail_unless_equals_int (clv_shim_count_calls ("clCreateContext") - contexts,
      subject->needs_no_device ? 0 : 2 - g_str_equal (devices[0], devices[1]));

  for (guint i = 0; i < 2; i++)
    threads[i] = g_thread_new (NULL, run_stream, &streams[i]);
  for (guint i = 0; i < 2; i++)
    g_thread_join (threads[i]);
  for (guint i = 0; i < 2; i++) {
    gst_harness_teardown (streams[i].harness);
    drop_pool (streams[i].pool);
    g_strfreev (streams[i].expected);
  }
}

CLV_SUBJECT_TEST (test_two_streams_on_one_device)
{
  run_two_streams (subject, (const gchar *const[]){ "0", "0" });
}

static void
ask_pocl_for_two_devices (void)
{
  g_setenv ("POCL_DEVICES", "pthread pthread", TRUE);
}

CLV_SUBJECT_TEST (test_two_streams_on_two_devices)
{
  ask_pocl_for_two_devices ();
  run_two_streams (subject, (const gchar *const[]){ "0", "1" });
}

/* Asks in a process of its own, as a driver does not survive the fork before each test. */
static gboolean
finds_two_devices (void)
{
  const pid_t child = fork ();
  gint status;

  if (child == 0) {
    ask_pocl_for_two_devices ();
    const GArray *devices = gst_clv_device_list (NULL);
    _exit (devices && devices->len > 1 ? 0 : 1);
  }
  return waitpid (child, &status, 0) == child && status == 0;
}

typedef struct {
  const ClvSubject *subject;
  GObject *element;
  gint stops;
} Setter;

static gpointer
keep_setting (gpointer data)
{
  Setter *setter = data;
  guint n_properties;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (setter->element), &n_properties);

  for (guint i = 0; !g_atomic_int_get (&setter->stops); i++) {
    g_auto (GValue) value = G_VALUE_INIT;

    if (setter->subject->property)
      gst_util_set_object_arg (
          setter->element, setter->subject->property, setter->subject->values[i % 2]);
    g_object_get_property (setter->element, properties[i % n_properties]->name, &value);
    g_usleep (i % 64);
  }
  return NULL;
}

/* All frames are alike, so that a mean is the same over any window. */
static gchar *
digest_still (GstHarness *harness, const ClvSubject *subject, guint number)
{
  g_autoptr (GstBuffer) output =
      clv_harness_process (harness, clv_frame_new (subject->caps[0], number, 0));

  return clv_digest (output);
}

/* Each frame must be made wholly with one of the property's two values. */
CLV_SUBJECT_TEST (test_properties_from_another_thread)
{
  GstHarness *steady[2];
  GstHarness *harness = clv_stream_new (subject, 0);
  Setter setter = { subject, G_OBJECT (clv_harness_get (harness, "subject")) };

  for (guint i = 0; i < 2; i++) {
    steady[i] = clv_stream_new (subject, 0);
    if (subject->property) {
      gst_util_set_object_arg (
          G_OBJECT (clv_harness_get (steady[i], "subject")), subject->property, subject->values[i]);
    }
  }
  if (subject->property)
    gst_util_set_object_arg (setter.element, subject->property, subject->values[0]);

  GThread *thread = g_thread_new (NULL, keep_setting, &setter);
  for (guint i = 0; i < N_RACED_FRAMES; i++) {
    g_autofree gchar *first = digest_still (steady[0], subject, i);
    g_autofree gchar *second = digest_still (steady[1], subject, i);
    g_autofree gchar *raced = digest_still (harness, subject, i);

    fail_unless (g_str_equal (raced, first) || g_str_equal (raced, second), "frame %u", i);
  }
  g_atomic_int_set (&setter.stops, TRUE);
  g_thread_join (thread);
  gst_harness_teardown (harness);
  gst_harness_teardown (steady[0]);
  gst_harness_teardown (steady[1]);
}

/* With frames from elsewhere and from our pool, and with results that are read and that are not. */
CLV_SUBJECT_TEST (test_nothing_is_created_after_the_tenth_frame)
{
  for (guint way = 0; way < 4; way++) {
    GstHarness *harness = clv_stream_new (subject, 0);
    GstBufferPool *pool = way / 2 ? clv_harness_ask_for_pool (harness, subject->caps[0]) : NULL;
    guint created = 0;

    for (guint i = 0; i < 100; i++) {
      GstBuffer *input = move_into_pool (pool, clv_frame_new (subject->caps[0], i, i));
      g_autoptr (GstBuffer) output = clv_harness_process (harness, input);

      if (way % 2)
        g_free (clv_digest (output));
      if (i == 9)
        created = clv_shim_count_created ();
    }
    fail_unless_equals_int (clv_shim_count_created (), created);
    gst_harness_teardown (harness);
    drop_pool (pool);
  }
}

/* Without a reader, nothing but the plugin's own bounds keeps commands from piling up. */
CLV_SUBJECT_TEST (test_events_do_not_pile_up)
{
  GstHarness *harness = clv_stream_new (subject, 0);

  for (guint i = 0; i < 1000; i++)
    gst_buffer_unref (clv_stream_process (harness, i));
  fail_unless (clv_shim_count_references () < 400, "%u", clv_shim_count_references ());
  gst_harness_teardown (harness);
}

static Suite *
faults_sharing_suite (void)
{
  Suite *suite = suite_create ("faults-sharing");
  TCase *test_case = clv_test_case_new (suite, "sharing");

  clv_add_subject_test (test_case, test_buffers_outlive_their_element);
  clv_add_subject_test (test_case, test_branches_that_read_and_write);
  clv_add_subject_test (test_case, test_two_streams_on_one_device);
  clv_test_add_if (finds_two_devices (), "needs PoCL or a second device", test_case,
      test_two_streams_on_two_devices, 0, clv_n_subjects);
  clv_add_subject_test (test_case, test_properties_from_another_thread);
  clv_add_subject_test (test_case, test_nothing_is_created_after_the_tenth_frame);
  clv_add_subject_test (test_case, test_events_do_not_pile_up);
  return suite;
}

GST_CHECK_MAIN (faults_sharing)

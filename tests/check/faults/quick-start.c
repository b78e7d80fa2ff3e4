/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* With an empty cache, a live stream runs on a plain kernel while the tuned ones are built. */

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <gst/clvision/gstclvcontext.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clvision/program/compiler.h"
#include "shim.h"
#include "subjects.h"

#define CAPS(format, width) \
  "video/x-raw,format=" format ",width=" #width ",height=140,framerate=25/1"

static const struct {
  const gchar *description;
  const gchar *property;
  const gchar *value;
} elements[] = {
  { "clconvolve name=subject", "sigma", "4" },
  { "clconvertscale name=subject ! capsfilter caps=video/x-raw,format=BGRx,height=150", "method",
      "lanczos" },
};

static const gchar *program_path;
static gchar *home;
static GThread *streaming_thread;
static gint builds_while_streaming;
static gboolean fails_in_background;

static void
observe_builds (const gchar *function)
{
  if (!g_str_equal (function, "clBuildProgram"))
    return;
  if (g_thread_self () == streaming_thread)
    builds_while_streaming++;
  else if (fails_in_background)
    clv_shim_arm (CLV_FAULT_CALL, 0);
}

static void
empty_cache (void)
{
  g_autofree gchar *folder = g_build_filename (home, "gstreamer-1.0", "clvision", NULL);

  clv_test_remove_tree (folder);
  g_unsetenv ("GST_CLVISION_COMPILER");
  streaming_thread = g_thread_self ();
  builds_while_streaming = 0;
  fails_in_background = FALSE;
}

/* Replaces the compiler with a script that writes its process ID to the returned path, and then
 * hangs. */
static gchar *
hold_compiler (void)
{
  g_autofree gchar *script = g_build_filename (home, "held", NULL);
  gchar *id_file = g_strconcat (script, ".id", NULL);

  g_remove (id_file);
  fail_unless (g_file_set_contents_full (script,
      "#!/bin/sh\necho $$ > \"$0.new\"; mv \"$0.new\" \"$0.id\"; exec sleep 1000\n", -1,
      G_FILE_SET_CONTENTS_NONE, 0700, NULL));
  g_setenv ("GST_CLVISION_COMPILER", script, TRUE);
  return id_file;
}

static GPid
wait_for_compiler (const gchar *id_file)
{
  g_autofree gchar *text = NULL;

  while (!g_file_get_contents (id_file, &text, NULL, NULL))
    g_usleep (1000);
  return (GPid) g_ascii_strtoll (text, NULL, 10);
}

typedef struct {
  GstElement *pipeline;
  GstBus *bus;
  GstHarness *harness;
  GString *progress; /* As in "quick-start+ build+ build=". */
  gchar *warning;
} Stream;

static Stream
stream_start (guint index, gboolean is_live)
{
  Stream stream = { gst_pipeline_new (NULL), .progress = g_string_new (NULL) };
  GstElement *bin = gst_parse_bin_from_description (elements[index].description, TRUE, NULL);

  gst_bin_add (GST_BIN (stream.pipeline), bin);
  stream.bus = gst_element_get_bus (stream.pipeline);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (stream.pipeline), FALSE);
  stream.harness = gst_harness_new_with_element (bin, "sink", "src");
  gst_harness_set_live (stream.harness, is_live);
  clv_stream_set_caps (stream.harness, CAPS ("NV12", 64));
  return stream;
}

static const gchar *
read_progress (Stream *stream)
{
  static const gchar signs[] = { [GST_PROGRESS_TYPE_START] = '+',
    [GST_PROGRESS_TYPE_COMPLETE] = '=',
    [GST_PROGRESS_TYPE_CANCELED] = '-',
    [GST_PROGRESS_TYPE_ERROR] = '!' };
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (
              stream->bus, GST_MESSAGE_PROGRESS | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR))) {
    g_autoptr (GError) error = NULL;
    g_autofree gchar *code = NULL;
    GstProgressType type;

    fail_unless_equals_string (GST_MESSAGE_SRC_NAME (message), "subject");
    fail_if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning (message, &error, NULL);
      fail_if (stream->warning, "a second warning: %s", error->message);
      stream->warning = g_strdup (error->message);
    } else {
      gst_message_parse_progress (message, &type, &code, NULL);
      g_string_append_printf (stream->progress, "%s%c ", code, signs[type]);
    }
    gst_message_unref (message);
  }
  return stream->progress->str;
}

static void
stream_clear (Stream *stream)
{
  g_clear_pointer (&stream->harness, gst_harness_teardown);
  gst_bus_set_flushing (stream->bus, TRUE);
  gst_object_unref (stream->bus);
  gst_object_unref (stream->pipeline);
  g_string_free (stream->progress, TRUE);
  g_free (stream->warning);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, stream_clear)

static void
change_property (const Stream *stream, guint index)
{
  gst_util_set_object_arg (G_OBJECT (clv_harness_get (stream->harness, "subject")),
      elements[index].property, elements[index].value);
}

static GBytes *
process (const Stream *stream)
{
  g_autoptr (GstBuffer) output = clv_stream_process (stream->harness, 0);
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (output, 0, gst_buffer_get_size (output), &data, &size);
  return g_bytes_new_take (data, size);
}

/* Takes @actual. The families' tests hold both kinds of kernel to their references. */
static void
expect_near (GBytes *actual, GBytes *expected, gint tolerance)
{
  gsize size;
  const guint8 *got = g_bytes_get_data (actual, &size);
  const guint8 *wanted = g_bytes_get_data (expected, NULL);
  gint greatest = 0;

  fail_unless_equals_uint64 (size, g_bytes_get_size (expected));
  for (gsize i = 0; i < size; i++)
    greatest = MAX (greatest, ABS (got[i] - wanted[i]));
  fail_unless (greatest <= tolerance, "bytes differ by %d", greatest);
  g_bytes_unref (actual);
}

/* Returns the first frame. All later ones are the same. */
static GBytes *
play_until (Stream *stream, const gchar *progress)
{
  GBytes *first = process (stream);

  fail_unless (g_str_has_prefix (read_progress (stream), "quick-start+"));
  while (!strstr (read_progress (stream), progress)) {
    expect_near (process (stream), first, 0);
    g_usleep (20000);
  }
  return first;
}

/* The second half of the tests has no compiler to run, and builds on a thread. */
GST_START_TEST (test_live_stream_changes_to_the_tuned_kernels)
{
  const guint index = __i__ % G_N_ELEMENTS (elements);
  const gboolean has_child = __i__ == (gint) index;
  const guint compiled = clv_shim_count_calls ("clCreateProgramWithSource");
  g_autoptr (GBytes) tuned = NULL;

  if (!has_child)
    g_setenv ("GST_CLVISION_COMPILER", "", TRUE);
  clv_shim_observe (observe_builds);
  {
    g_auto (Stream) cold = stream_start (index, TRUE);
    GBytes *plain = play_until (&cold, "quick-start=");

    fail_unless (g_str_has_prefix (cold.progress->str, "quick-start+ build+ build= build+ build="));
    fail_unless_equals_int (builds_while_streaming, 1);
    fail_unless_equals_int (
        clv_shim_count_calls ("clCreateProgramWithSource") == compiled + 1, has_child);
    fail_if (cold.warning);
    tuned = process (&cold);
    expect_near (plain, tuned, 1);
  }

  g_auto (Stream) warm = stream_start (index, TRUE);
  expect_near (process (&warm), tuned, 0);
  fail_if (strstr (read_progress (&warm), "quick-start"));
}
GST_END_TEST;

/* Such an application never learns how its children have ended. */
GST_START_TEST (test_the_child_serves_an_application_that_ignores_sigchld)
{
  const guint compiled = clv_shim_count_calls ("clCreateProgramWithSource");
  g_auto (Stream) cold = stream_start (0, TRUE);

  /* PoCL waits for its linker, so the plain kernel comes first. The compiler starts meanwhile. */
  g_bytes_unref (process (&cold));
  signal (SIGCHLD, SIG_IGN);
  while (!strstr (read_progress (&cold), "build= build+ build="))
    g_usleep (1000);
  signal (SIGCHLD, SIG_DFL);
  fail_unless_equals_int (clv_shim_count_calls ("clCreateProgramWithSource"), compiled + 1);
}
GST_END_TEST;

/* The compiler waits for the text of an included pipe, which never comes. */
GST_START_TEST (test_the_child_ends_with_a_killed_application)
{
  g_autofree gchar *fifo = g_build_filename (home, "never.cl", NULL);
  g_autofree gchar *source = g_strdup_printf ("#include \"%s\"\n", fifo);
  const gchar *const argv[] = { program_path, "compile", source, NULL };
  GPid application;

  fail_unless (mkfifo (fifo, 0600) == 0);
  fail_unless (g_spawn_async (
      NULL, (gchar **) argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &application, NULL));
  struct pollfd writer = { open (fifo, O_WRONLY | O_CLOEXEC) };
  kill (application, SIGKILL);
  waitpid (application, NULL, 0);

  /* The pipe reports an error once its reader, the compiler, has gone. The timeout only bounds a
   * failing test. */
  poll (&writer, 1, 60000);
  close (writer.fd);
  g_remove (fifo);
  fail_unless (writer.revents & POLLERR);
}
GST_END_TEST;

static int
act_as_application (const gchar *source)
{
  gst_init (NULL, NULL);

  g_autoptr (GstClvContext) context = gst_clv_context_get_default ("auto", NULL);
  return !gst_clv_compile_in_child (gst_clv_context_get_device (context), source, "", &(gint){ 0 });
}

GST_START_TEST (test_other_streams_wait_for_the_tuned_kernels)
{
  g_autoptr (GBytes) result = NULL;
  {
    g_auto (Stream) cold = stream_start (__i__, FALSE);

    result = process (&cold);
    fail_unless (g_str_has_prefix (read_progress (&cold), "build+ build= "));
    fail_if (strstr (cold.progress->str, "quick-start"));
  }

  g_auto (Stream) warm = stream_start (__i__, FALSE);
  expect_near (process (&warm), result, 0);
  fail_unless_equals_string (read_progress (&warm), "");
}
GST_END_TEST;

/* If any step waited for the build, this would never end. */
GST_START_TEST (test_nothing_waits_for_the_build)
{
  g_autofree gchar *id_file = hold_compiler ();
  g_auto (Stream) live = stream_start (__i__, TRUE);

  clv_shim_observe (observe_builds);
  g_bytes_unref (process (&live));
  const GPid compiler = wait_for_compiler (id_file);

  change_property (&live, __i__);
  g_bytes_unref (process (&live));
  fail_unless (gst_harness_push_event (live.harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (live.harness, gst_event_new_flush_stop (TRUE)));
  clv_stream_set_caps (live.harness, CAPS ("I420", 96));
  GBytes *plain = process (&live);
  fail_unless_equals_int (builds_while_streaming, 1);

  g_clear_pointer (&live.harness, gst_harness_teardown);
  fail_unless_equals_string (
      read_progress (&live), "quick-start+ build+ build= build+ build- quick-start- ");
  fail_unless (kill (compiler, 0) != 0 && errno == ESRCH);
  fail_unless (waitpid (-1, NULL, WNOHANG) < 0);

  g_auto (Stream) other = stream_start (__i__, FALSE);
  change_property (&other, __i__);
  clv_stream_set_caps (other.harness, CAPS ("I420", 96));
  g_autoptr (GBytes) tuned = process (&other);
  expect_near (plain, tuned, 1);
}
GST_END_TEST;

GST_START_TEST (test_tuned_kernels_take_over_with_the_latest_settings)
{
  g_autofree gchar *id_file = hold_compiler ();
  g_auto (Stream) live = stream_start (__i__, TRUE);

  g_bytes_unref (process (&live));
  const GPid compiler = wait_for_compiler (id_file);
  change_property (&live, __i__);
  clv_stream_set_caps (live.harness, CAPS ("I420", 96));
  g_bytes_unref (process (&live));

  /* The build then goes on in this process. */
  g_setenv ("GST_CLVISION_COMPILER", "", TRUE);
  kill (compiler, SIGKILL);
  GBytes *plain = play_until (&live, "quick-start=");
  g_autoptr (GBytes) tuned = process (&live);
  expect_near (plain, tuned, 1);
  fail_if (live.warning);
}
GST_END_TEST;

GST_START_TEST (test_failed_build_is_reported_once)
{
  g_autofree gchar *id_file = hold_compiler ();
  g_auto (Stream) live = stream_start (__i__, TRUE);

  fails_in_background = TRUE;
  clv_shim_observe (observe_builds);
  g_autoptr (GBytes) plain = process (&live);
  kill (wait_for_compiler (id_file), SIGKILL);
  /* The shim fails the next call of any thread, so no frame goes in until the build has failed. */
  while (!strstr (read_progress (&live), "build!"))
    g_usleep (1000);

  expect_near (play_until (&live, "quick-start!"), plain, 0);
  fail_unless (strstr (live.warning, "slower kernel") && strstr (live.warning, "clBuildProgram"));
  expect_near (process (&live), plain, 0);
  change_property (&live, __i__);
  g_autoptr (GBytes) changed = process (&live);
  fail_if (g_bytes_equal (changed, plain));
  fail_unless_equals_string (
      read_progress (&live), "quick-start+ build+ build= build+ build! quick-start! ");
}
GST_END_TEST;

/* Regions need a program of their own, which also ends up in the cache. */
GST_START_TEST (test_regions_hold_throughout)
{
  g_autoptr (GBytes) tuned = NULL;

  for (gint is_warm = 0; is_warm < 2; is_warm++) {
    g_auto (Stream) live = stream_start (0, TRUE);

    gst_util_set_object_arg (
        G_OBJECT (clv_harness_get (live.harness, "subject")), "region", "<8,8,30,40>");
    if (is_warm) {
      expect_near (process (&live), tuned, 0);
      fail_unless_equals_string (read_progress (&live), "");
    } else {
      GBytes *plain = play_until (&live, "quick-start=");

      tuned = process (&live);
      expect_near (plain, tuned, 1);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_every_element_reports_its_builds)
{
  if (!clv_subject_calls_opencl_in_push (&clv_subjects[__i__]))
    clv_test_skip ("needs an element that calls OpenCL within a push");

  GstHarness *harness = clv_stream_new (&clv_subjects[__i__], 0);
  guint counts[GST_PROGRESS_TYPE_ERROR + 1] = { 0 };
  const guint compiled = clv_shim_count_calls ("clCreateProgramWithSource");
  GstMessage *message;

  gst_buffer_unref (clv_stream_process (harness, 0));
  while ((message = clv_harness_pop_message (harness, GST_MESSAGE_PROGRESS))) {
    GstProgressType type;

    gst_message_parse_progress (message, &type, NULL, NULL);
    counts[type]++;
    gst_message_unref (message);
  }
  fail_unless (counts[GST_PROGRESS_TYPE_START] > 0);
  fail_unless_equals_int (counts[GST_PROGRESS_TYPE_START], counts[GST_PROGRESS_TYPE_COMPLETE]);
  fail_unless_equals_int (counts[GST_PROGRESS_TYPE_START],
      clv_shim_count_calls ("clCreateProgramWithSource") - compiled);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
faults_quick_start_suite (void)
{
  Suite *suite = suite_create ("faults-quick-start");
  TCase *test_case = clv_test_case_new (suite, "quick-start");
  const gint count = G_N_ELEMENTS (elements);

  tcase_add_checked_fixture (test_case, empty_cache, NULL);
  tcase_add_loop_test (test_case, test_live_stream_changes_to_the_tuned_kernels, 0,
      clv_test_is_thorough () ? 2 * count : count);
  tcase_add_test (test_case, test_the_child_serves_an_application_that_ignores_sigchld);
  tcase_add_test (test_case, test_the_child_ends_with_a_killed_application);
  tcase_add_loop_test (test_case, test_other_streams_wait_for_the_tuned_kernels, 0, count);
  tcase_add_loop_test (test_case, test_nothing_waits_for_the_build, 0, count);
  tcase_add_loop_test (test_case, test_tuned_kernels_take_over_with_the_latest_settings, 0, count);
  tcase_add_loop_test (test_case, test_failed_build_is_reported_once, 0, count);
  clv_test_add_thorough (test_case, test_regions_hold_throughout, 0, 1);
  clv_test_add_thorough (test_case, test_every_element_reports_its_builds, 0, clv_n_subjects);
  return suite;
}

int
main (int argc, char **argv)
{
  program_path = argv[0];
  if (argc == 3 && g_str_equal (argv[1], "compile"))
    return act_as_application (argv[2]);

  g_autofree gchar *drivers_cache =
      g_strconcat (g_getenv ("XDG_CACHE_HOME") ? g_getenv ("XDG_CACHE_HOME") : g_get_home_dir (),
          g_getenv ("XDG_CACHE_HOME") ? "" : "/.cache", "/pocl/kcache", NULL);

  /* Only our own cache is emptied. PoCL's stays where it is, which saves most of the compiling. */
  g_setenv ("POCL_CACHE_DIR", drivers_cache, FALSE);
  home = g_dir_make_tmp ("clvision-XXXXXX", NULL);
  g_setenv ("XDG_CACHE_HOME", home, TRUE);
  gst_check_init (&argc, &argv);

  const gint failures =
      gst_check_run_suite (faults_quick_start_suite (), "faults-quick-start", __FILE__);
  clv_test_remove_tree (home);
  return failures;
}

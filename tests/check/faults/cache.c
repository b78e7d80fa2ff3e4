/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The program caches are bounded, and whatever is wrong with the one on disk only costs a build. */

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#include "clvision/program/kernel.h"
#include "clvision/program/program-cache.h"
#include "clvision/program/program.h"
#include "shim.h"
#include "support.h"

#define N_PROCESSES 4
#define NOBODY 65534

static const gchar source[] = "kernel void answer (global uint *out) { *out = 6 * 7; }";
static gchar *folder;

/* Runs the kernel in a new context, and tells whether it had to be built from source. */
static gboolean
runs_after_a_build (void)
{
  const guint builds = clv_shim_count_calls ("clCreateProgramWithSource");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvEngine) engine = gst_clv_engine_new (NULL, "auto", &error);
  fail_unless (engine != NULL, "%s", error->message);
  g_autoptr (GstClvKernel) kernel = NULL;
  gst_clv_kernel_ensure (&kernel, engine, source, NULL, "answer", &error);
  fail_unless (kernel != NULL, "%s", error->message);
  g_autoptr (GstClvBlock) block = gst_clv_block_new (engine, sizeof (cl_uint), NULL);

  fail_unless (gst_clv_kernel_run (
      kernel, &(GstClvGrid){ { 1, 1 }, { 1, 1 } }, &GST_CLV_WRITE (block), 1, NULL));
  fail_unless_equals_int (*(cl_uint *) gst_clv_block_map (block, GST_MAP_READ, NULL), 42);
  gst_clv_block_unmap (block);
  return clv_shim_count_calls ("clCreateProgramWithSource") > builds;
}

/* The path of the cache's one file, or NULL. No temporary file may be left beside it. */
static gchar *
find_entry (void)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  const gchar *name = listing ? g_dir_read_name (listing) : NULL;
  gchar *path = name ? g_build_filename (folder, name, NULL) : NULL;

  fail_if (name && g_dir_read_name (listing));
  return path;
}

static void
remove_cache (void)
{
  g_autofree gchar *entry = find_entry ();

  if (entry)
    g_remove (entry);
  g_remove (folder);
}

static void
expect_a_build_and_then_none (void)
{
  fail_unless (runs_after_a_build ());
  fail_if (runs_after_a_build ());
}

GST_START_TEST (test_damaged_entry_is_replaced)
{
  expect_a_build_and_then_none ();

  g_autofree gchar *entry = find_entry ();
  g_autofree gchar *bytes = NULL;
  gsize size;
  fail_unless (g_file_get_contents (entry, &bytes, &size, NULL));

  const gsize cuts[] = { 0, 10, 64, size / 2, size - 1 };
  for (guint i = 0; i < G_N_ELEMENTS (cuts); i++) {
    fail_unless (g_file_set_contents (entry, bytes, cuts[i], NULL));
    expect_a_build_and_then_none ();
  }

  const gsize flips[] = { 0, 64, size / 2, size - 1 };
  for (guint i = 0; i < G_N_ELEMENTS (flips); i++) {
    bytes[flips[i]] ^= 1;
    fail_unless (g_file_set_contents (entry, bytes, size, NULL));
    bytes[flips[i]] ^= 1;
    expect_a_build_and_then_none ();
  }
}
GST_END_TEST;

GST_START_TEST (test_entry_that_the_driver_refuses_is_replaced)
{
  const gchar *binary = "whole, but not made by this driver";
  g_autofree gchar *checksum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, binary, -1);
  g_autofree gchar *bytes = g_strconcat (checksum, binary, NULL);

  fail_unless (runs_after_a_build ());
  g_autofree gchar *entry = find_entry ();
  fail_unless (g_file_set_contents (entry, bytes, -1, NULL));
  expect_a_build_and_then_none ();
}
GST_END_TEST;

GST_START_TEST (test_file_or_folder_in_the_way)
{
  fail_unless (runs_after_a_build ());
  g_autofree gchar *entry = find_entry ();

  fail_unless (g_remove (entry) == 0 && g_mkdir (entry, 0700) == 0);
  fail_unless (runs_after_a_build ());
  remove_cache ();
  fail_unless (g_file_set_contents (folder, "", 0, NULL));
  fail_unless (runs_after_a_build ());
}
GST_END_TEST;

static void
deny_writing (gboolean denies)
{
  /* Permissions do not hold for root. */
  if (getuid () == 0)
    fail_unless (seteuid (denies ? NOBODY : 0) == 0);
  else
    g_chmod (folder, denies ? 0500 : 0700);
}

/* Writes then end halfway, as on a full disk. */
static void
deny_space (gboolean denies)
{
  struct rlimit limit;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &limit);
  limit.rlim_cur = denies ? 100 : limit.rlim_max;
  setrlimit (RLIMIT_FSIZE, &limit);
}

static void (*deny) (gboolean denies);

/* Denies only from the making of the binary to the making of the kernel, so that the driver can
 * still write its own files. */
static void
deny_while_saving (const gchar *function)
{
  static guint questions;

  if (g_str_equal (function, "clGetProgramInfo") && ++questions % 2 == 0)
    deny (TRUE);
  else if (g_str_equal (function, "clCreateKernel"))
    deny (FALSE);
}

GST_START_TEST (test_read_only_or_full)
{
  fail_unless (g_mkdir_with_parents (folder, 0700) == 0);
  deny = __i__ ? deny_space : deny_writing;
  clv_shim_observe (deny_while_saving);
  fail_unless (runs_after_a_build ());
  fail_unless (runs_after_a_build ());
  fail_unless (find_entry () == NULL);

  clv_shim_observe (NULL);
  expect_a_build_and_then_none ();
}
GST_END_TEST;

/* The elements' tests find their programs in the cache, and so do not come to these calls. */
GST_START_TEST (test_each_call_of_a_build_fails)
{
  const gboolean compiles = __i__;
  const gchar *victim = "";

  for (guint skipped = 0; victim; skipped++) {
    g_autoptr (GstClvEngine) engine = gst_clv_engine_new (NULL, "auto", NULL);
    g_autoptr (GError) error = NULL;

    remove_cache ();
    clv_shim_arm (CLV_FAULT_CALL, skipped);
    g_autoptr (GstClvKernel) kernel = NULL;
    gst_clv_kernel_ensure (&kernel, engine, compiles ? source : "no C", NULL, "answer", &error);
    victim = clv_shim_disarm ();

    /* These two only serve the cache and the text of an error. */
    if (victim && !g_str_has_prefix (victim, "clGetProgram"))
      fail_unless (!kernel && strstr (error->message, victim));
    else
      fail_unless (compiles ? kernel && !error : !kernel && strstr (error->message, "clBuild"));
  }
  fail_unless_equals_int (clv_shim_count_references (), 0);
}
GST_END_TEST;

static gchar *
name_old_entry (guint number)
{
  return g_strdup_printf ("%s/old-%u", folder, number);
}

/* Either by their count or by their size, the old entries fill the cache exactly. */
GST_START_TEST (test_longest_unused_entries_are_removed)
{
  const guint count = __i__ ? GST_CLV_MAX_CACHE_FILES : 4;

  fail_unless (g_mkdir_with_parents (folder, 0700) == 0);
  for (guint i = 0; i < count; i++) {
    g_autofree gchar *path = name_old_entry (i);

    fail_unless (g_file_set_contents (path, "", 0, NULL));
    fail_unless (truncate (path, __i__ ? 0 : GST_CLV_MAX_CACHE_BYTES / count) == 0);
    fail_unless (utime (path, &(struct utimbuf){ i, i }) == 0);
  }
  expect_a_build_and_then_none ();
  for (guint i = 0; i < count; i++) {
    g_autofree gchar *path = name_old_entry (i);

    fail_unless_equals_int (g_remove (path) == 0, i > 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_loading_an_entry_counts_as_use)
{
  GStatBuf status;

  fail_unless (runs_after_a_build ());
  g_autofree gchar *entry = find_entry ();
  fail_unless (utime (entry, &(struct utimbuf){ 0, 0 }) == 0);
  fail_if (runs_after_a_build ());
  fail_unless (g_stat (entry, &status) == 0 && status.st_mtime > 0);
}
GST_END_TEST;

/* Plain kernels stay off the disk. One buffer holds every source in turn. */
GST_START_TEST (test_a_context_keeps_few_unused_programs)
{
  g_autoptr (GstClvEngine) engine = gst_clv_engine_new (NULL, "auto", NULL);
  g_autoptr (GstClvKernel) in_use = NULL;
  fail_unless (gst_clv_kernel_ensure_plain (&in_use, engine, source, NULL, "answer", NULL));
  g_autoptr (GstClvKernel) kernel = NULL;
  const guint before = clv_shim_count_references ();
  const guint count = GST_CLV_MAX_IDLE_PROGRAMS + 4;
  gchar text[128];

  for (guint i = 0; i <= count; i++) {
    g_snprintf (text, sizeof (text), "%s /* %u */", source, i < count ? i : count - 2);
    fail_unless (gst_clv_kernel_ensure_plain (&kernel, engine, text, NULL, "answer", NULL));
  }
  fail_unless (gst_clv_kernel_ensure_plain (&kernel, engine, source, NULL, "answer", NULL));
  fail_unless_equals_uint64 (gst_clv_engine_get_count (engine, GST_CLV_COUNT_BUILDS), 1 + count);
  fail_unless_equals_int (clv_shim_count_references () - before, GST_CLV_MAX_IDLE_PROGRAMS + 1);
}
GST_END_TEST;

static gint arrivals[2], departures[2];

/* Holds each process back until all have a binary to save. */
static void
meet_before_saving (const gchar *function)
{
  static guint questions;
  gchar byte = 0;

  if (g_str_equal (function, "clGetProgramInfo") && ++questions == 2)
    g_assert_true (write (arrivals[1], &byte, 1) == 1 && read (departures[0], &byte, 1) == 1);
}

GST_START_TEST (test_filled_by_several_processes_at_once)
{
  gchar bytes[N_PROCESSES];
  gint status;

  fail_unless (pipe (arrivals) == 0 && pipe (departures) == 0);
  for (guint i = 0; i < N_PROCESSES; i++) {
    if (fork () == 0) {
      clv_shim_observe (meet_before_saving);
      _exit (runs_after_a_build () && !runs_after_a_build () ? 0 : 1);
    }
  }
  for (guint i = 0; i < N_PROCESSES; i++)
    fail_unless (read (arrivals[0], &bytes[i], 1) == 1);
  fail_unless (write (departures[1], bytes, N_PROCESSES) == N_PROCESSES);
  for (guint i = 0; i < N_PROCESSES; i++)
    fail_unless (wait (&status) > 0 && status == 0);

  g_autofree gchar *entry = find_entry ();
  fail_unless (entry != NULL);
  fail_if (runs_after_a_build ());
}
GST_END_TEST;

/* During a build, clpair waits for a companion past its warning time, as if the companion's branch
 * were building. */
static void
starve_clpair_during_build (const gchar *function)
{
  if (!g_str_equal (function, "clBuildProgram"))
    return;

  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "clpair name=p ! fakesink videotestsrc ! p.sink appsrc ! p.companion", NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  fail_if (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), 6 * GST_SECOND, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

GST_START_TEST (test_clpair_does_not_warn_of_a_long_build)
{
  clv_shim_observe (starve_clpair_during_build);
  fail_unless (runs_after_a_build ());
}
GST_END_TEST;

static Suite *
faults_cache_suite (void)
{
  Suite *suite = suite_create ("faults-cache");
  TCase *test_case = clv_test_case_new (suite, "cache");

  tcase_add_checked_fixture (test_case, remove_cache, remove_cache);
  tcase_add_test (test_case, test_damaged_entry_is_replaced);
  tcase_add_test (test_case, test_entry_that_the_driver_refuses_is_replaced);
  tcase_add_test (test_case, test_file_or_folder_in_the_way);
  tcase_add_loop_test (test_case, test_read_only_or_full, 0, 2);
  tcase_add_test (test_case, test_filled_by_several_processes_at_once);
  tcase_add_loop_test (test_case, test_each_call_of_a_build_fails, FALSE, TRUE + 1);
  tcase_add_loop_test (test_case, test_longest_unused_entries_are_removed, 0, 2);
  tcase_add_test (test_case, test_loading_an_entry_counts_as_use);
  tcase_add_test (test_case, test_a_context_keeps_few_unused_programs);
  clv_test_add_thorough (test_case, test_clpair_does_not_warn_of_a_long_build, 0, 1);
  return suite;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *home = g_dir_make_tmp ("clvision-XXXXXX", NULL);

  g_setenv ("XDG_CACHE_HOME", home, TRUE);
  folder = g_build_filename (home, "gstreamer-1.0", "clvision", NULL);
  gst_check_init (&argc, &argv);

  const gint failures = gst_check_run_suite (faults_cache_suite (), "faults-cache", __FILE__);
  clv_test_remove_tree (home);
  return failures;
}

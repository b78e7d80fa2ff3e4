/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The device at hand poses as those of other drivers. */

#include <CL/cl_ext.h>

#include "../core/ramp.h"
#include "clvision/context/context-private.h"
#include "clvision/context/engine.h"
#include "shim.h"

#define ANSWER_TEXT(what, text) clv_shim_answer (what, text, strlen (text) + 1)
#define ANSWER(what, type, value) \
  G_STMT_START \
  { \
    static const type answer = value; \
    clv_shim_answer (what, &answer, sizeof answer); \
  } \
  G_STMT_END

static void
pose_as_integrated (void)
{
  g_unsetenv ("GST_CLVISION_TRANSFER");
  clv_shim_observe (NULL);
  clv_shim_answer (0, NULL, 0);
  ANSWER (CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, CL_TRUE);
}

static void
pose_as_local_pocl (void)
{
  pose_as_integrated ();
  ANSWER_TEXT (CL_PLATFORM_NAME, GST_CLV_POCL);
  ANSWER (CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_CPU);
}

static GstClvEngine *
open_engine (void)
{
  g_autoptr (GError) error = NULL;
  GstClvEngine *engine = gst_clv_engine_new (NULL, "0", &error);

  fail_unless (engine != NULL, "%s", error ? error->message : "");
  return engine;
}

static void
expect_no_device (const gchar *reason)
{
  g_autoptr (GError) error = NULL;

  fail_if (gst_clv_engine_new (NULL, "auto", &error));
  fail_unless (strstr (error->message, reason) != NULL, "%s", error->message);
}

GST_START_TEST (test_rusticl_is_staged_and_its_first_version_unusable)
{
  ANSWER_TEXT (CL_PLATFORM_NAME, "rusticl");
  ANSWER_TEXT (CL_DRIVER_VERSION, "22.3.6");
  expect_no_device (
      "rusticl 22.3.6 is no usable device: this version compiles some kernels wrongly");

  ANSWER_TEXT (CL_DRIVER_VERSION, "25.0.7");
  g_autoptr (GstClvEngine) engine = open_engine ();
  fail_unless (engine->staged);
}
GST_END_TEST;

GST_START_TEST (test_embedded_profile_needs_long_integers_and_arguments)
{
  ANSWER_TEXT (CL_DEVICE_PROFILE, "EMBEDDED_PROFILE");
  ANSWER_TEXT (CL_DEVICE_EXTENSIONS, "cl_khr_icd cl_khr_int64_base_atomics");
  expect_no_device ("no 64-bit integers");

  ANSWER_TEXT (CL_DEVICE_EXTENSIONS, "cl_khr_icd cles_khr_int64 ");
  ANSWER (CL_DEVICE_MAX_PARAMETER_SIZE, size_t, 1023);
  expect_no_device ("under 1,024 bytes of arguments");

  ANSWER (CL_DEVICE_MAX_PARAMETER_SIZE, size_t, 1024);
  gst_clv_engine_unref (open_engine ());
}
GST_END_TEST;

GST_START_TEST (test_only_nvidias_own_driver_gets_null_buffers)
{
  ANSWER (CL_DEVICE_VENDOR_ID, cl_uint, 0x10de);
  ANSWER (CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, cl_uint, 8);
  ANSWER_TEXT (CL_PLATFORM_NAME, __i__ ? "NVIDIA CUDA" : "clvk");
  g_autoptr (GstClvEngine) engine = open_engine ();

  fail_unless_equals_int (engine->info->takes_null_buffers, __i__);
  fail_unless_equals_int (engine->info->has_dp2a, __i__);
}
GST_END_TEST;

GST_START_TEST (test_only_a_local_cpu_reads_host_memory)
{
  if (__i__ == 1)
    ANSWER (CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, CL_FALSE);
  if (__i__ == 2)
    ANSWER_TEXT (CL_DEVICE_NAME, "pocl-remote: cpu-haswell");
  g_autoptr (GstClvEngine) engine = open_engine ();

  fail_unless_equals_int (engine->info->reads_host_pointers, __i__ == 0);
  fail_unless_equals_int (engine->staged, __i__ > 0);
}
GST_END_TEST;

/* Other releases of PoCL may run callbacks on a thread of their own, and one core needs no pause.
 */
GST_START_TEST (test_only_pocl_3_gets_its_threads_spread)
{
  static const cl_uint cores[] = { 2, 2, 1 };

  clv_shim_answer (CL_DEVICE_MAX_COMPUTE_UNITS, &cores[__i__], sizeof (cl_uint));
  ANSWER_TEXT (CL_DRIVER_VERSION, __i__ == 1 ? "6.0+debian" : "3.1+debian");
  g_autoptr (GstClvEngine) engine = open_engine ();

  fail_unless_equals_int (engine->info->wakes_all_threads, __i__ == 0);
}
GST_END_TEST;

static void
expect_last_map (cl_map_flags flags)
{
  fail_unless_equals_uint64 (clv_shim_get_last_map ().flags, flags);
  fail_unless_equals_uint64 (clv_shim_get_last_map ().size, RAMP_SIZE);
}

GST_START_TEST (test_a_map_for_a_new_frame_invalidates_just_that)
{
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  g_autoptr (GstBufferPool) pool = clv_harness_ask_for_pool (harness, RAMP_CAPS);

  for (guint frame = 0; frame < 6; frame++) {
    GstBuffer *input;

    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &input, NULL), GST_FLOW_OK);
    ramp_write (input, frame);
    expect_last_map (CL_MAP_WRITE_INVALIDATE_REGION);
    /* A second write may be to a part, and must keep the rest. */
    gst_buffer_memset (input, 0, ramp_value (frame, 0, 0), 1);
    expect_last_map (CL_MAP_READ | CL_MAP_WRITE);

    g_autoptr (GstBuffer) output = clv_harness_process (harness, input);
    gst_buffer_memset (output, 0, ramp_value (frame, 0, 1), 1);
    expect_last_map (CL_MAP_READ | CL_MAP_WRITE);
    ramp_expect (output, frame, 1);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* The block has room for a cloud of the caps' whole size. Nothing else is mapped after it. */
GST_START_TEST (test_a_copied_frame_is_mapped_only_as_far_as_it_goes)
{
  GstHarness *harness = clv_harness_new ("clcloudview ! capsfilter caps=video/x-raw,width=32",
      "application/x-pointcloud, format=XYZ, layout=compact, width=40, height=24, framerate=25/1");
  static const gfloat points[RAMP_SIZE / 4] = { 0, 0, 1, 1, 0, 2, 0, 1, 3 };

  for (guint frame = 0; frame < 2; frame++)
    gst_buffer_unref (clv_harness_process (harness, gst_buffer_new_memdup (points, sizeof points)));
  expect_last_map (CL_MAP_WRITE_INVALIDATE_REGION);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static GstClvContext *watched;

static void
expect_unlocked_map (const gchar *function)
{
  if (g_str_equal (function, "clEnqueueMapBuffer")) {
    fail_unless (g_mutex_trylock (&watched->block_lock), "a map holds the lock of all blocks");
    g_mutex_unlock (&watched->block_lock);
  }
}

GST_START_TEST (test_a_map_holds_no_lock_that_others_need)
{
  g_setenv ("GST_CLVISION_TRANSFER", __i__ ? "staged" : "auto", TRUE);
  g_autoptr (GstClvContext) context = gst_clv_context_get_default ("auto", NULL);
  GstHarness *harness = clv_harness_new (SHIFT, RAMP_CAPS);
  const guint maps = clv_shim_count_calls ("clEnqueueMapBuffer");

  watched = context;
  clv_shim_observe (expect_unlocked_map);
  for (guint frame = 0; frame < 12; frame++)
    ramp_process (harness, ramp_new (frame), frame, 1);
  fail_unless (clv_shim_count_calls ("clEnqueueMapBuffer") > maps);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
faults_other_drivers_suite (void)
{
  Suite *suite = suite_create ("faults-other-drivers");
  TCase *test_case = clv_test_case_new (suite, "other-drivers");

  tcase_add_checked_fixture (test_case, pose_as_local_pocl, NULL);
  tcase_add_test (test_case, test_rusticl_is_staged_and_its_first_version_unusable);
  tcase_add_test (test_case, test_embedded_profile_needs_long_integers_and_arguments);
  tcase_add_loop_test (test_case, test_only_nvidias_own_driver_gets_null_buffers, 0, 2);
  tcase_add_loop_test (test_case, test_only_a_local_cpu_reads_host_memory, 0, 3);
  tcase_add_loop_test (test_case, test_only_pocl_3_gets_its_threads_spread, 0, 3);

  /* These run kernels, so the device only says that it shares the host's memory. */
  TCase *maps = clv_test_case_new (suite, "maps");
  tcase_add_checked_fixture (maps, pose_as_integrated, NULL);
  tcase_add_test (maps, test_a_map_for_a_new_frame_invalidates_just_that);
  tcase_add_test (maps, test_a_copied_frame_is_mapped_only_as_far_as_it_goes);
  tcase_add_loop_test (maps, test_a_map_holds_no_lock_that_others_need, 0, 2);
  return suite;
}

GST_CHECK_MAIN (faults_other_drivers)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clconvolve asks of the driver. This program intercepts the OpenCL calls. */

#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>

#include "clvision/filter/filter.h"
#include "picture.h"

#define REAL(function) ((__typeof__ (function) *) dlsym (RTLD_NEXT, #function))

/* Some drivers compile a kernel at its first launch, and again for each size of group. */
static GHashTable *launched;
static guint null_buffers;

cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
  g_hash_table_add (launched,
      g_strdup_printf ("%p %zu %zu", (gpointer) kernel, local_work_size[0], local_work_size[1]));
  return REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim, global_work_offset,
      global_work_size, local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int
clSetKernelArg (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
  null_buffers += arg_size == sizeof (cl_mem) && (!arg_value || !*(const cl_mem *) arg_value);
  return REAL (clSetKernelArg) (kernel, arg_index, arg_size, arg_value);
}

static void
start_watching (void)
{
  /* This program does not link the loader, which REAL() must find. */
  fail_unless (dlopen ("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) != NULL);
  launched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  null_buffers = 0;
}

static void
stop_watching (void)
{
  g_hash_table_unref (launched);
}

GST_START_TEST (test_no_frame_waits_for_a_compiler)
{
  static const gchar *const changes[][2] = { { "kernel", "box" }, { "radius", "60" },
    { "kernel", "gaussian" }, { "amount", "1" }, { "border", "zero" }, { "taps-y", "<1,2,3>" } };
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  GstElement *element = clv_harness_get (harness, "clconvolve");
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 8, 4);

  clv_picture_free (clv_picture_process (harness, picture, 0));
  const guint at_first = g_hash_table_size (launched);

  fail_unless (at_first > 0);
  for (guint n = 0; n < G_N_ELEMENTS (changes); n++) {
    gst_util_set_object_arg (G_OBJECT (element), changes[n][0], changes[n][1]);
    clv_picture_free (clv_picture_process (harness, picture, 0));
    fail_unless (g_hash_table_size (launched) == at_first, "%s=%s needs a new kernel",
        changes[n][0], changes[n][1]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Drivers on top of Vulkan cannot take null buffers. Only NVIDIA's gets them, as it is faster so.
 */
GST_START_TEST (test_no_buffer_is_null)
{
  GstHarness *harness = clv_harness_new ("clconvolve", NULL);
  g_autoptr (ClvPicture) picture = clv_picture_new ("GRAY8", 8, 4);

  clv_picture_free (clv_picture_process (harness, picture, 0));
  fail_unless (g_hash_table_size (launched) > 0);

  GstClvFilter *filter = GST_CLV_FILTER (clv_harness_get (harness, "clconvolve"));
  fail_unless_equals_int (
      null_buffers > 0, gst_clv_filter_get_engine (filter)->info->takes_null_buffers);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
convolve_launches_suite (void)
{
  Suite *suite = suite_create ("convolve-launches");
  TCase *test_case = clv_test_case_new (suite, "launches");

  tcase_add_checked_fixture (test_case, start_watching, stop_watching);
  tcase_add_test (test_case, test_no_frame_waits_for_a_compiler);
  tcase_add_test (test_case, test_no_buffer_is_null);
  return suite;
}

GST_CHECK_MAIN (convolve_launches)

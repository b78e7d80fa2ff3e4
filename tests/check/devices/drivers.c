/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the library does for the sake of drivers that may not be the one at hand. */

#include "clvision/program/kernel.h"
#include "support.h"

static const gchar source[] =
    "kernel void is_null (global uint *out, global const uint *unused) { *out = !unused; }";
static const GstClvGrid one_item = { { 1, 1 }, { 1, 1 } };

GST_START_TEST (test_kernels_get_no_null_pointer)
{
  g_autoptr (GstClvEngine) engine = gst_clv_engine_new (NULL, "auto", NULL);
  g_autoptr (GstClvKernel) kernel = NULL;
  fail_unless (gst_clv_kernel_ensure (&kernel, engine, source, NULL, "is_null", NULL));
  g_autoptr (GstClvBlock) out = gst_clv_block_new (engine, sizeof (cl_uint), NULL);
  const GstClvArg args[] = { GST_CLV_WRITE (out), GST_CLV_READ (NULL) };

  /* NVIDIA's driver is known to take null buffers, so the flag is cleared to test the placeholder
   * there too. */
  ((GstClvDeviceInfo *) engine->info)->takes_null_buffers = FALSE;
  fail_unless (gst_clv_block_write (out, &(cl_uint){ 7 }, sizeof (cl_uint), NULL));
  fail_unless (gst_clv_kernel_run (kernel, &one_item, args, G_N_ELEMENTS (args), NULL));
  const cl_uint is_null = *(cl_uint *) gst_clv_block_map (out, GST_MAP_READ, NULL);
  gst_clv_block_unmap (out);
  fail_unless_equals_int (is_null, 0);
}
GST_END_TEST;

/* Some drivers, such as rusticl 22.3, refuse structs that others take. An argument of the wrong
 * size gives the same error on any driver. */
GST_START_TEST (test_refused_argument_names_the_drivers_version)
{
  g_autoptr (GstClvEngine) engine = gst_clv_engine_new (NULL, "auto", NULL);
  g_autoptr (GstClvKernel) kernel = NULL;
  fail_unless (gst_clv_kernel_ensure (&kernel, engine, source, NULL, "is_null", NULL));
  g_autoptr (GError) error = NULL;
  const cl_uchar too_short = 0;
  gchar version[1024];

  clGetDeviceInfo (engine->info->id, CL_DRIVER_VERSION, sizeof (version), version, NULL);
  fail_if (gst_clv_kernel_run (kernel, &one_item, &GST_CLV_VALUE (too_short), 1, &error));
  fail_unless (strstr (error->message, version) != NULL, "%s", error->message);
}
GST_END_TEST;

GST_START_TEST (test_cpu_without_vectors_gets_the_gpus_shape)
{
  const GstClvDeviceInfo llvmpipe = { .is_cpu = TRUE, .float_vector_width = 1 };
  const GstClvDeviceInfo neon = { .is_cpu = TRUE, .float_vector_width = 4 };
  const GstClvDeviceInfo mali = { .is_gpu = TRUE, .float_vector_width = 4 };

  fail_if (gst_clv_device_info_suits_cpu_shape (&llvmpipe));
  fail_unless (gst_clv_device_info_suits_cpu_shape (&neon));
  fail_if (gst_clv_device_info_suits_cpu_shape (&mali));
}
GST_END_TEST;

static Suite *
devices_drivers_suite (void)
{
  Suite *suite = suite_create ("devices-drivers");
  TCase *test_case = clv_test_case_new (suite, "drivers");

  tcase_add_test (test_case, test_kernels_get_no_null_pointer);
  clv_test_add_if (!clv_test_is_simulated (), "Oclgrind would report the misuse", test_case,
      test_refused_argument_names_the_drivers_version, 0, 1);
  tcase_add_test (test_case, test_cpu_without_vectors_gets_the_gpus_shape);
  return suite;
}

GST_CHECK_MAIN (devices_drivers)

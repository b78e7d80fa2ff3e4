/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Devices whose kernels allow fewer work-items than the device does, as Mali's, and devices with
 * little local memory. The mode oclgrind-small holds such sizes to the families' references. */

#include <math.h>

#include "shim.h"
#include "subjects.h"

#define N_FRAMES 2
#define CHECKSUM_LENGTH 32
#define SIZE ", width=40, height=24, framerate=25/1"

/* Kernels that the usual subjects do not come to. */
static const ClvSubject others[] = {
  { "clconvolve name=subject kernel=box radius=40", { "video/x-raw, format=GRAY8" SIZE } },
  { "clcovariance name=subject", { "video/x-array, type=U32, channels=64" SIZE } },
};

/* Sums of floats depend a little on how a group shares them out. */
static void
expect_alike (const gchar *digest, const gchar *expected)
{
  fail_unless (strncmp (digest, expected, CHECKSUM_LENGTH) == 0, "the frames differ");
  for (digest += CHECKSUM_LENGTH, expected += CHECKSUM_LENGTH; *digest || *expected;) {
    gchar *end, *expected_end;
    const gdouble number = g_ascii_strtod (digest, &end);
    const gdouble wanted = g_ascii_strtod (expected, &expected_end);

    if (end > digest && expected_end > expected && isfinite (wanted)) {
      fail_unless (fabs (number - wanted) <= 1e-3 * MAX (fabs (wanted), 1), "%.60s is not %.60s",
          digest, expected);
      digest = end;
      expected = expected_end;
    } else {
      fail_unless (*digest++ == *expected++, "%.60s is not %.60s", digest - 1, expected - 1);
    }
  }
}

static void
compare_with_large_device (const ClvSubject *subject, const gchar *shape)
{
  static const struct {
    gsize items;
    guint64 local_bytes;
  } limits[] = { { 192, 0 }, { 0, 16384 }, { 64, 16384 } };

  if (subject->needs_no_device)
    clv_test_skip ("needs an element with a device");

  g_setenv ("GST_CLVISION_KERNELS", shape, TRUE);
  /* Spares PoCL a second compilation for each size. */
  if (g_str_equal (shape, "gpu"))
    g_setenv ("POCL_WORK_GROUP_SPECIALIZATION", "0", TRUE);
  g_auto (GStrv) expected = clv_undisturbed (subject, 0, 0, N_FRAMES);
  for (guint i = 0; i < G_N_ELEMENTS (limits); i++) {
    clv_shim_limit_kernels (limits[i].items, limits[i].local_bytes);
    g_auto (GStrv) digests = clv_undisturbed (subject, 0, 0, N_FRAMES);

    for (guint frame = 0; frame < N_FRAMES; frame++)
      expect_alike (digests[frame], expected[frame]);
  }
}

static const ClvSubject *
get_subject (gint index)
{
  return index < clv_n_subjects ? &clv_subjects[index] : &others[index - clv_n_subjects];
}

GST_START_TEST (test_cpu_shape)
{
  compare_with_large_device (get_subject (__i__), "cpu");
}
GST_END_TEST;

GST_START_TEST (test_gpu_shape)
{
  compare_with_large_device (get_subject (__i__), "gpu");
}
GST_END_TEST;

static Suite *
faults_small_device_suite (void)
{
  Suite *suite = suite_create ("faults-small-device");
  TCase *test_case = clv_test_case_new (suite, "small-device");
  const gint count = clv_n_subjects + (gint) G_N_ELEMENTS (others);

  tcase_add_loop_test (test_case, test_cpu_shape, 0, count);
  clv_test_add_thorough (test_case, test_gpu_shape, 0, count);
  return suite;
}

GST_CHECK_MAIN (faults_small_device)

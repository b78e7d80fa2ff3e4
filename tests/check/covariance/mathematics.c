/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "desaturate/pictures.h"

#include "common/moments/moments.h"
#include "common/moments/window.h"

/* Of full rank, and of rank 2, which has an eigenvalue many times over. */
GST_START_TEST (test_eigenvectors_are_orthonormal_and_sorted)
{
  const guint n = __i__ / 2 + 1, rank = __i__ % 2 ? 2 : n;
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  g_autofree gdouble *matrix = g_new0 (gdouble, (gsize) n * n);
  g_autofree gdouble *vectors = g_new (gdouble, (gsize) n * n);
  gdouble values[GST_CLV_MAX_VARIABLES], sample[GST_CLV_MAX_VARIABLES];

  for (guint r = 0; r < rank; r++) {
    for (guint i = 0; i < n; i++)
      sample[i] = g_rand_double_range (random, -1, 1);
    for (guint i = 0; i < n; i++) {
      for (guint j = 0; j < n; j++)
        matrix[i * n + j] += sample[i] * sample[j];
    }
  }
  gst_clv_eigen_decompose (matrix, n, values, vectors);

  gdouble worst = 0;
  for (guint a = 0; a < n; a++) {
    fail_unless (a == 0 || values[a] <= values[a - 1]);
    for (guint b = 0; b < n; b++) {
      gdouble dot = 0, mapped = 0;

      for (guint i = 0; i < n; i++) {
        dot += vectors[a * n + i] * vectors[b * n + i];
        mapped += matrix[b * n + i] * vectors[a * n + i];
      }
      worst += fabs (dot - (a == b)) + fabs (mapped - values[a] * vectors[a * n + b]);
    }
  }
  assert_near (worst / n / n, 0, 1e-13);
}
GST_END_TEST

/* Items are sets of one bit, so a total shows which of them it holds. */
static gpointer
merge_sets (gpointer into, gconstpointer from)
{
  guint64 *set = into ? into : g_new0 (guint64, 1);

  fail_if (*set & *(const guint64 *) from, "an item was merged twice");
  *set |= *(const guint64 *) from;
  return set;
}

GST_START_TEST (test_window_holds_the_last_items_as_its_limit_changes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  GstClvWindow window = { merge_sets, g_free };
  guint limit = 3, length = 0;

  for (guint n = 0; n < 60; n++) {
    const guint64 item = G_GUINT64_CONSTANT (1) << n;

    if (n > 0 && g_rand_int_range (random, 0, 8) == 0) {
      const guint next = g_rand_int_range (random, 0, 9);

      length = limit == 0 && next > 0 ? 0 : length;
      limit = next;
    }
    length = limit > 0 ? MIN (length + 1, limit) : length + 1;

    const guint64 *total = gst_clv_window_push (&window, g_memdup2 (&item, sizeof item), limit);
    assert_equals_uint64 (window.length, length);
    assert_equals_uint64 (*total, 2 * item - (2 * item >> length));
  }
  gst_clv_window_clear (&window);
}
GST_END_TEST

static Suite *
mathematics_suite (void)
{
  Suite *suite = suite_create ("statistics");
  TCase *tests = clv_test_case_new (suite, "mathematics");

  tcase_add_loop_test (
      tests, test_eigenvectors_are_orthonormal_and_sorted, 0, 2 * GST_CLV_MAX_VARIABLES);
  tcase_add_loop_test (tests, test_window_holds_the_last_items_as_its_limit_changes, 0, 20);
  return suite;
}

GST_CHECK_MAIN (mathematics)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the gst-check programs share. */

#pragma once

#include <gst/check/check.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/* Adds a test case to @suite, with time enough for cold kernel builds. */
TCase *clv_test_case_new (Suite *suite, const gchar *name);

/* The same, for tests of the plain kernels that a live stream starts on. */
TCase *clv_test_case_new_plain (Suite *suite);

/* Under Oclgrind, which is some thousand times slower: use few and small frames. */
gboolean clv_test_is_simulated (void);

/* Under `tests/run --all`, which has time to compile kernels for every format. */
gboolean clv_test_is_thorough (void);

/* The number in the environment variable @name, or @fallback if the variable is not set. */
guint clv_test_getenv_number (const gchar *name, guint fallback);

/* Removes the folder at @path with all its contents. */
void clv_test_remove_tree (const gchar *path);

/* gst-check has no skips, so these print lines that tests/runner.py counts. */

/* Says that the test @name is not added to its suite. */
void clv_test_report_skip (const gchar *name, const gchar *reason);

/* Leaves the running function. Its test then counts as skipped, once, and not as passed. */
#define clv_test_skip(reason) \
  G_STMT_START \
  { \
    clv_test_report_giving_up (G_STRFUNC, reason); \
    return; \
  } \
  G_STMT_END
void clv_test_report_giving_up (const gchar *function, const gchar *reason);

/* Adds a test for each index from @start to before @end if @can_run, and otherwise lists it. */
#define clv_test_add_if(can_run, reason, test_case, function, start, end) \
  G_STMT_START \
  { \
    if (can_run) \
      tcase_add_loop_test (test_case, function, start, end); \
    else \
      clv_test_report_skip (#function, reason); \
  } \
  G_STMT_END

/* Add a test that is too much work for Oclgrind, or one that runs only under `tests/run --all`. */
#define clv_test_add_large_loop(test_case, function, start, end) \
  clv_test_add_if ( \
      !clv_test_is_simulated (), "too large for Oclgrind", test_case, function, start, end)
#define clv_test_add_large(test_case, function) clv_test_add_large_loop (test_case, function, 0, 1)
#define clv_test_add_thorough(test_case, function, start, end) \
  clv_test_add_if (clv_test_is_thorough (), "only with --all", test_case, function, start, end)

/* A playing harness around a gst-launch description, with a bus. @caps may be NULL. */
GstHarness *clv_harness_new (const gchar *description, const gchar *caps);

/* The element called @name in the description, or else the first made by that factory. The
 * harness keeps the reference. */
GstElement *clv_harness_get (GstHarness *harness, const gchar *name);

/* The oldest message of @types that is waiting on the bus, or NULL. Skipped ones are lost. */
GstMessage *clv_harness_pop_message (GstHarness *harness, GstMessageType types);

/* Fails the test unless the next error on the bus contains @text. */
void clv_harness_expect_error (GstHarness *harness, const gchar *text);
void clv_harness_expect_no_error (GstHarness *harness);

/* The active pool that the first element of @harness proposes for @caps, or NULL. */
GstBufferPool *clv_harness_ask_for_pool (GstHarness *harness, const gchar *caps);

/* Pushes @buffer and returns the result, or fails the test with the error on the bus. */
GstBuffer *clv_harness_process (GstHarness *harness, GstBuffer *buffer);

/* A field of an element's `stats`. */
guint64 clv_stat (GstElement *element, const gchar *field);

G_END_DECLS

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

/* Adds a test that is too much work for Oclgrind. */
#define clv_test_add_large(test_case, function) \
  G_STMT_START \
  { \
    if (!clv_test_is_simulated ()) \
      tcase_add_test (test_case, function); \
  } \
  G_STMT_END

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

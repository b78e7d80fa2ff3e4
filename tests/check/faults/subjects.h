/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every element as a row of one table, and a way to stream numbered frames through any of them.
 *
 * Each element's own tests compare its results with references. The fault tests compare the results
 * with those of an undisturbed stream. */

#pragma once

#include "support.h"

G_BEGIN_DECLS

#define CLV_FRAME_DURATION (GST_SECOND / 25)

typedef struct {
  const gchar *description; /* The element under test is called "subject". */
  const gchar *caps[2];     /* They differ in size and format. */
  const gchar *property;    /* A property whose change leaves no trace in later frames, or NULL. */
  const gchar *values[2];
  gboolean needs_no_device;
  gboolean outlasts_caps; /* Its map goes on, or its region is scaled, when the caps change. */
} ClvSubject;

extern const ClvSubject clv_subjects[];
extern const gint clv_n_subjects;

gboolean clv_subject_has_threads (const ClvSubject *subject);
/* Whether it uses a device, and does so on the thread that pushes. */
gboolean clv_subject_calls_opencl_in_push (const ClvSubject *subject);

/* Defines a test whose body runs for @subject, once with shared and once with staged memory, and
 * must give back every OpenCL object. Add it with clv_add_subject_test(). */
#define CLV_SUBJECT_TEST(name) \
  static void name##_body (const ClvSubject *subject); \
  GST_START_TEST (name) \
  { \
    clv_run_with_each_transfer (name##_body, &clv_subjects[__i__]); \
  } \
  GST_END_TEST; \
  static void name##_body (const ClvSubject *subject)
#define clv_add_subject_test(test_case, name) \
  tcase_add_loop_test (test_case, name, 0, clv_n_subjects)

void clv_run_with_each_transfer (void (*body) (const ClvSubject *), const ClvSubject *subject);

/* Frame @number of a stream, in system memory. Frames with equal @content have equal bytes. */
GstBuffer *clv_frame_new (const gchar *caps, guint number, guint content);

/* Lets clv_digest() see what an analyzer in @bin called "subject" found in each frame. */
void clv_tag_with_results (GstElement *bin);

/* A checksum of the bytes of @buffer and of its tag, or NULL if it cannot be mapped. */
gchar *clv_digest (GstBuffer *buffer);

/* A playing harness that has sent @subject's caps of index @which. */
GstHarness *clv_stream_new (const ClvSubject *subject, guint which);
void clv_stream_set_caps (GstHarness *harness, const gchar *caps);
/* Pushes frame @number of the current caps, and returns the result. */
GstBuffer *clv_stream_process (GstHarness *harness, guint number);
/* Processes frames from @first on, and compares them with the digests in @expected. */
void clv_stream_expect (GstHarness *harness, guint first, gchar **expected);

/* The digests that a new element makes of @count frames from @first on. */
gchar **clv_undisturbed (const ClvSubject *subject, guint which, guint first, guint count);

/* Takes @buffer. */
void clv_expect_digest (GstBuffer *buffer, const gchar *expected);

G_END_DECLS

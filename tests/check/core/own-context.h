/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application with an OpenCL context and a queue of its own, which uses only the public API. */

#pragma once

#include <gst/clvision/clvision.h>

#include "support.h"

G_BEGIN_DECLS

typedef struct {
  cl_context handle;
  cl_command_queue queue; /* Only the library and blocking calls flush it. */
  GstClvContext *context;
} ClvOwn;

/* On the device that `device=auto` stands for. */
ClvOwn clv_own_new (void);
void clv_own_clear (ClvOwn *own);

/* A harness as from clv_harness_new(), whose elements have been given the context. */
GstHarness *clv_own_harness_new (const ClvOwn *own, const gchar *description, const gchar *caps);

/* @bytes may be NULL. */
cl_mem clv_own_buffer_new (const ClvOwn *own, cl_mem_flags flags, gconstpointer bytes, gsize size);

/* Takes @frame, and returns a frame with its metas and with its bytes split over @n_parts new
 * cl_mems. Each cl_mem has @offset unused bytes before its part, and none after. */
GstBuffer *clv_own_move_to_device (
    const ClvOwn *own, GstBuffer *frame, guint n_parts, gsize offset);

/* Enqueues a copy of @frame to @bytes that also waits for @gate, which may be NULL. Returns its
 * event, or NULL with @error set. */
cl_event clv_own_enqueue_read (
    const ClvOwn *own, GstBuffer *frame, cl_event gate, gpointer bytes, GError **error);

/* Waits for @event and releases it. */
void clv_own_finish (const ClvOwn *own, cl_event event);

/* A copy of @frame in system memory, which the application's own queue has read. */
GstBuffer *clv_own_read (const ClvOwn *own, GstBuffer *frame);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClvOwn, clv_own_clear)

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The inside of a context, for the rest of the library. */

#pragma once

#include "context.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

typedef struct {
  cl_command_queue handle;
  GPtrArray *unchecked; /* Events whose outcome is not yet known, oldest first. See watch.h. */
  gboolean is_flushed;
} GstClvQueue;

struct _GstClvContext {
  GstObject parent;

  GstClvDeviceInfo info;
  cl_context handle;
  gboolean is_wrapped;

  /* All elements share these in-order queues. So kernels need no events between them, and the
   * transfers of neighbouring frames overlap with kernels. Results that are not frames come back
   * through @kernels, so that they do not wait behind a frame's download. */
  GstClvQueue uploads;
  GstClvQueue kernels;
  GstClvQueue downloads;
  /* Guards the state of every block and queue. It is never held across a wait or a map. */
  GMutex block_lock;
  cl_mem placeholder; /* The buffer that kernels get for a NULL block. Under the block lock. */
  GError *loss;       /* Atomic: why the context can no longer be used. */
  gint is_retired;
  gint has_waited_long; /* Atomic: since the last launch. See spread.h. */

  /* Under the object lock: each GstClvProgram, the most recently used first. */
  GQueue programs;
  GDestroyNotify free_program;
};

/* Holds the block_lock of @context until the end of the scope. */
#define GST_CLV_LOCK_BLOCKS(context) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(context)->block_lock)

/* Waits for all commands, whatever their outcome. */
void gst_clv_context_finish (GstClvContext *context);

/* Makes later streams get a new default context, since after a fault a driver may refuse all
 * further work in this one. */
void gst_clv_context_retire (GstClvContext *context);

#pragma GCC visibility pop
G_END_DECLS

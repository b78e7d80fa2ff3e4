/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Detects asynchronous OpenCL errors.
 *
 * OpenCL leaves open what the commands after a failed one do, and some drivers run them on stale
 * data. So the outcome of every command is checked before the host reads a result, and one
 * failure loses the whole context. */

#pragma once

#include "context-private.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* These four need the context's block_lock. */

/* Records @command, so that its outcome will be checked. Takes a reference of its own. */
void gst_clv_watch_add (GstClvContext *context, GstClvQueue *queue, cl_event command);
/* Submits the commands that were added since the last flush, if any. */
gboolean gst_clv_watch_flush (GstClvContext *context, GstClvQueue *queue, GError **error);
/* Fails if any command has failed so far. Waits for none. */
gboolean gst_clv_watch_check (GstClvContext *context, GError **error);
/* Returns @command, or NULL if an earlier check saw it end. This makes no OpenCL call, since each
 * call takes a GPU's driver a microsecond or more. Only a wait makes the command's writes visible
 * to the host. */
cl_event gst_clv_watch_if_pending (const GstClvQueue *queue, cl_event command);

/* Fails if the context is known to be lost. Makes no OpenCL call. */
gboolean gst_clv_watch_check_not_lost (GstClvContext *context, GError **error);

/* Waits for @command, whose queue has been flushed, without keeping a core busy. @usual_wait
 * starts at 0, and keeps an estimate in microseconds of how long this caller's waits last. */
gboolean gst_clv_watch_wait (
    GstClvContext *context, cl_event command, gint *usual_wait, GError **error);

#pragma GCC visibility pop
G_END_DECLS

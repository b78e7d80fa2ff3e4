/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Faults of commands that were queued already. For core only.
 *
 * OpenCL leaves open what the commands after a failed one do, and some drivers run them on stale
 * data. So the outcome of every command is looked at before the host reads a result, and one
 * failure loses the whole context. */

#pragma once

#include "device.h"

G_BEGIN_DECLS

/* These two need the device's block_lock. The first takes a reference of its own. The second fails
 * if any command that has ended so far did. */
void gst_clv_watch_add (GstClvDevice *device, GstClvQueue *queue, cl_event command);
gboolean gst_clv_watch_check (GstClvDevice *device, GError **error);

/* Fails if the context is known to be lost. Makes no OpenCL call. */
gboolean gst_clv_watch_is_sound (GstClvDevice *device, GError **error);

gboolean gst_clv_watch_flush (GstClvDevice *device, GstClvQueue *queue, GError **error);

/* Waits for @command, whose queue has been flushed, without keeping a core busy. @usual_wait, in
 * microseconds, starts at 0 and learns how long waits at the caller's place last. */
gboolean gst_clv_watch_wait (
    GstClvDevice *device, cl_event command, gint *usual_wait, GError **error);

G_END_DECLS

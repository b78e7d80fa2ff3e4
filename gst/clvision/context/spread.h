/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps two of PoCL's threads from sharing a core while another core is idle.
 *
 * A new command wakes all those threads while ours still runs. So Linux puts two of them on one
 * core, and can leave them there for milliseconds after ours has begun to wait. If the thread that
 * takes the kernel pauses first, the others go back to sleep. It then wakes them onto free
 * cores. */

#pragma once

#include "context-private.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

void gst_clv_spread_note_wait (GstClvContext *context, gint64 microseconds);

/* Adds the pause to a @launch that was just enqueued, if it is the first after a long wait. */
void gst_clv_spread_launch (GstClvContext *context, cl_event launch);

#pragma GCC visibility pop
G_END_DECLS

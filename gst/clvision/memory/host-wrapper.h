/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets kernels read a frame in upstream's own memory, on a device that reads host pointers.
 *
 * The frame is read before the element lets go of it, as by any filter on the CPU. */

#pragma once

#include "block.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* A block that kernels may only read, for the @size bytes at @data. The queue @wrappers, which
 * starts as zeros, keeps the block for later frames at the same address. */
GstClvBlock *gst_clv_host_wrapper_begin (
    GQueue *wrappers, GstClvEngine *engine, const guint8 *data, gsize size, GError **error);

/* Waits until no kernel reads @wrapper. A failure marks the context as lost, and the next use of
 * the context reports it. */
void gst_clv_host_wrapper_end (GstClvBlock *wrapper);

void gst_clv_host_wrappers_clear (GQueue *wrappers);

#pragma GCC visibility pop
G_END_DECLS

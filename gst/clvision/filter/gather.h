/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies on the device, for frames that lie there in a form that kernels cannot read. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/kernel.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* Enqueues a copy of the memories of @buffer, one after the other, to @target. Each memory must
 * have a block. */
gboolean gst_clv_gather_memories (GstBuffer *buffer, GstClvBlock *target, GError **error);

/* Enqueues a copy of each row of the video @from to its place in @to. The caller keeps *@kernel
 * for the next time; it starts as NULL. */
gboolean gst_clv_gather_rows (
    GstClvKernel **kernel, const GstClvFrame *from, const GstClvFrame *to, GError **error);

#pragma GCC visibility pop
G_END_DECLS

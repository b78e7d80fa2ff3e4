/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pools of our memory, and how allocation queries come to name them. */

#pragma once

#include "memory.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

#define GST_TYPE_CLV_POOL (gst_clv_pool_get_type ())
G_DECLARE_FINAL_TYPE (GstClvPool, gst_clv_pool, GST_CLV, POOL, GstBufferPool)

/* Answers the allocation @query with a new pool of @allocator's memory, as its first pool. The pool
 * has the buffers that downstream asked for, plus those that our transfers need. @pad is the
 * element's pad that the pool is for; a sink pad's pool may also hand out system memory. */
gboolean gst_clv_pool_offer (GstAllocator *allocator, GstQuery *query, GstPadDirection pad);

/* Tells the pool of @buffer, which has one memory, that an element is reading it. The pool thus
 * learns whether upstream holds on to the frames that it has sent. */
void gst_clv_pool_note_read (GstBuffer *buffer);

/* Whether the first pool of @query is one of ours, in @context. */
gboolean gst_clv_pool_is_offered (GstQuery *query, const GstClvContext *context);

#pragma GCC visibility pop
G_END_DECLS

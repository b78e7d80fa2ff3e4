/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the rest of the library needs of a block. */

#pragma once

#include <gst/clvision/gstclvkernel.h>

#include "block.h"
#include "clvision/context/context-private.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* The events that one command waits for. It holds no references. */
typedef struct {
  cl_event events[32];
  cl_uint count;
} GstClvWaitList;

/* @event may be NULL. */
static inline void
gst_clv_wait_list_add (GstClvWaitList *list, cl_event event)
{
  if (event) {
    g_assert (list->count < G_N_ELEMENTS (list->events));
    list->events[list->count++] = event;
  }
}

/* The two arguments by which an enqueue call takes @list. */
#define GST_CLV_WAITING_FOR(list) (list).count, (list).count ? (list).events : NULL

/* OpenCL aligns buffers to its largest type, long16. */
#define GST_CLV_BLOCK_ALIGNMENT 128

GstClvEngine *gst_clv_block_get_engine (const GstClvBlock *block);

gboolean gst_clv_block_check_size (const GstClvEngine *engine, guint64 size, GError **error);

/* From now on the block holds a frame in its first @size bytes: only those are transferred, and
 * `stats` counts the transfers. */
void gst_clv_block_set_frame_size (GstClvBlock *block, gsize size);

/* Says that the block's frame is about to be written anew. The next map for writing then spares the
 * driver from copying the old frame to the host. */
void gst_clv_block_discard (GstClvBlock *block);

/* Whether the device has made the block's content, and the host has not changed it. */
gboolean gst_clv_block_is_on_device (GstClvBlock *block);

/* Whether the host holds a map through which it may still write. No kernel can use the block
 * then. */
gboolean gst_clv_block_is_being_written (GstClvBlock *block);

/* Marks an output frame as complete. If the block's last frames were mapped, this one's download
 * starts now. */
gboolean gst_clv_block_finish_output (GstClvBlock *block, GError **error);

/* Call these around each command of the kernel queue that uses the block, with the context's
 * block_lock held. The first function returns the device's buffer, and adds the events that the
 * command must wait for to @waits. It also starts any upload, which counts in the stats of
 * @user. */
cl_mem gst_clv_block_before_launch (GstClvBlock *block, GstClvArgKind kind, GstClvEngine *user,
    GstClvWaitList *waits, GError **error);
void gst_clv_block_after_launch (GstClvBlock *block, GstClvArgKind kind, cl_event launch);

/* A copy in the kernel queue. A side whose block is NULL is an image; the caller sets @source or
 * @target to that image. */
typedef struct {
  GstClvBlock *from;
  GstClvBlock *to;
  cl_mem source;
  cl_mem target;
  GstClvWaitList waits;
} GstClvCopy;

/* As gst_clv_block_before_launch() and gst_clv_block_after_launch(), for both blocks of @copy. */
gboolean gst_clv_block_before_copy (GstClvCopy *copy, GstClvEngine *user, GError **error);
void gst_clv_block_after_copy (const GstClvCopy *copy, GstClvEngine *user, cl_event command);

#pragma GCC visibility pop
G_END_DECLS

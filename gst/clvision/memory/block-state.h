/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The inside of a block, for block.c, the files named block-*.c, and host-wrapper.c. */

#pragma once

#include <gst/clvision/gstclvmemory.h>

#include "block-private.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

#define MAX_APPLICATION_EVENTS 8

struct _GstClvBlock {
  GstClvEngine *engine;
  gsize size;
  gsize transfer_size;
  gboolean is_frame;
  gint usual_wait;

  /* These differ from the defaults only where the bytes belong to someone else. */
  gboolean is_wrapped;
  gsize origin;          /* Where the bytes start in the buffer. */
  gconstpointer address; /* Of the bytes, if they are in upstream's memory on the host. */
  gboolean host_may_read;
  gboolean suits_kernels;
  GstClvReleaseFunc release;
  gpointer release_data;

  GMutex map_lock; /* Lets one thread at a time map the block. It is taken before the block_lock. */

  /* The rest is under the context's block_lock. */
  cl_mem buffer;
  cl_mem pinned;
  gpointer host;
  gboolean host_is_writable; /* How a zero-copy block is mapped. */

  gboolean is_discarded;
  gboolean host_is_stale;
  gboolean device_is_stale;
  guint maps;
  gboolean being_written;

  cl_event last_use;   /* The last command of the kernel queue that read or wrote the buffer. */
  cl_event last_write; /* The last command of that queue that wrote the buffer. */
  cl_event to_device;  /* The last upload or unmap, unless a kernel has written the block since. */
  cl_event to_host;    /* The last download or map, until the host has waited for it. */
  /* Whether an enqueued kernel already waits for to_device or to_host. The queue is in order, so
   * later kernels need not wait again. */
  gboolean kernels_wait_for_to_device;
  gboolean kernels_wait_for_to_host;

  /* The application's commands that no command of ours waits for yet. */
  cl_event application_write;
  cl_event application_reads[MAX_APPLICATION_EVENTS];
  guint n_application_reads;

  gboolean has_result; /* A command on the device has written the block. */
  gboolean result_was_mapped;
  guint results_mapped_in_a_row;
};

/* Orders the next use of the block after the application's write to it and, if that use @writes,
 * after its reads. Needs the context's block_lock. */
gboolean gst_clv_block_order_after_application (
    GstClvBlock *block, gboolean writes, GError **error);

/* The same for the write alone. The block has a last_write afterwards, even if there was none. */
gboolean gst_clv_block_order_after_write (GstClvBlock *block, GError **error);

/* Records that the application reads the block until @done. */
gboolean gst_clv_block_note_read (GstClvBlock *block, cl_event done, GError **error);

/* For a block that is being freed: forgets the application's events, and calls its release
 * function. */
void gst_clv_block_end_interop (GstClvBlock *block);

#pragma GCC visibility pop
G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes any input buffer a frame that kernels can read, with as little copying as its memory
 * allows. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/kernel.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* It starts as zeros. */
typedef struct {
  GstClvFrame frame;
  const gchar *way; /* How the frame came to the kernels, for the log. */

  /*< private >*/
  GstMemory *copy;
  GstMapInfo upstream; /* Mapped while kernels read upstream's own memory. */
} GstClvInput;

/* What a stream keeps from one input to the next. It starts as zeros. */
typedef struct {
  GstClvKernel *repack;
  GQueue host_wrappers;
  /* The previous input, which kernels may still be reading. The cache holds a reference to its
   * buffer. */
  GstClvInput held;
  /* The last companion, if it was copied, without its buffer. */
  GstClvInput companion;
  gconstpointer companion_serial;
} GstClvInputCache;

void gst_clv_input_cache_clear (GstClvInputCache *cache);

/* Describes @buffer, whose caps gave @layout. A frame that kernels cannot read in place is copied
 * into memory from @allocator. */
gboolean gst_clv_input_init (GstClvInput *input, GstBuffer *buffer, const GstClvLayout *layout,
    GstAllocator *allocator, GstClvInputCache *cache, GError **error);
/* The same for a companion. A companion that serves several frames in a row is copied only once. */
gboolean gst_clv_input_init_companion (GstClvInput *input, GstSample *sample,
    const GstClvLayout *layout, GstAllocator *allocator, GstClvInputCache *cache, GError **error);
/* Call this when all kernels that read @input are enqueued. If they read upstream's own memory and
 * upstream can spare the buffer, @cache holds the buffer until the next call. Clearing @input then
 * need not wait for the kernels, and upstream makes the next frame meanwhile. */
void gst_clv_input_hold (GstClvInput *input, GstClvInputCache *cache);
/* Waits for any kernels that read upstream's own memory. The caller may then give up the buffer. */
void gst_clv_input_clear (GstClvInput *input);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvInput, gst_clv_input_clear)

#pragma GCC visibility pop
G_END_DECLS

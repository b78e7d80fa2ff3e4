/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes any input buffer a frame that kernels can read, with as little copying as its memory
 * allows.
 */

#pragma once

#include "frame.h"
#include "kernel.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* What a stream keeps from one input to the next. It starts as zeros. */
typedef struct {
  GstClvKernel *repack;
  GQueue host_wrappers;
} GstClvInputCache;

void gst_clv_input_cache_clear (GstClvInputCache *cache);

/* It starts as zeros. */
typedef struct {
  GstClvFrame frame;

  /*< private >*/
  GstMemory *copy;
  GstMapInfo upstream; /* Mapped while kernels read upstream's own memory. */
} GstClvInput;

/* Describes @buffer, whose caps gave @layout. One that kernels cannot read where it lies is copied
 * into memory from @allocator. */
gboolean gst_clv_input_init (GstClvInput *input, GstBuffer *buffer, const GstClvLayout *layout,
    GstAllocator *allocator, GstClvInputCache *cache, GError **error);
/* Afterwards the buffer may be freed or reused. */
void gst_clv_input_clear (GstClvInput *input);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvInput, gst_clv_input_clear)

#pragma GCC visibility pop
G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the files of the accumulator share. */

#pragma once

#include "accumulator.h"
#include "clvision/program/launch.h"
#include "kernels/cumsum/steps.h"

G_BEGIN_DECLS

struct _GstClvAccumulator {
  GstClvEngine *engine;
  GstClvLayout layout;
  gboolean makes_sums;
  gboolean makes_means;
  gboolean makes_variances;
  gboolean takes_root; /* Outputs standard deviations. */
  gboolean is_float;
  gboolean packs_rgb;
  guint lanes;
  guint n_planes;
  Planes planes; /* The input's offsets and strides are those of the ring. */
  GstClvGrid grid;
  guint64 vectors; /* In a frame. */

  guint window;
  gboolean ignores_zero;
  guint64 next_frame; /* The next frame's number, counted from the restart. */
  /* Frames added since the totals were empty, even if no longer in the window. */
  guint64 added;
  guint64 capacity; /* The ring holds frame n in slot n % capacity. */

  GstClvKernel *add_kernel;
  GstClvKernel *pack_kernel;
  GstClvBlock *packed;
  GstClvBlock *ring;
  GstClvBlock *totals;
  GstClvBlock *highs; /* For integers whose totals outgrow 31 bits. */
  GstClvBlock *tails; /* For windows of floats. */
  GstClvBlock *counts;
  GstClvBlock *has_wrapped;
};

static inline guint64
frame_bytes (const GstClvAccumulator *self, guint sample_size)
{
  return self->vectors * self->lanes * sample_size;
}

/* How many frames the totals hold after @added have been added. */
static inline guint64
frames_held (const GstClvAccumulator *self, guint64 added)
{
  return self->window ? MIN (added, self->window) : added;
}

/* steps.c tells the kernels what the next frame changes. */
IntegerStep gst_clv_accumulator_plan_integers (const GstClvAccumulator *self, gboolean has_output);
FloatStep gst_clv_accumulator_plan_floats (const GstClvAccumulator *self, gboolean has_output);
/* Whether an integer total, or one of squares, needs more than 31 bits when the window is full. */
gboolean gst_clv_accumulator_may_be_wide (const GstClvAccumulator *self);

/* storage.c sizes the blocks. */
gboolean gst_clv_accumulator_choose_capacity (
    const GstClvAccumulator *self, guint64 *capacity, GError **error);
gboolean gst_clv_accumulator_reserve_state (GstClvAccumulator *self, GError **error);
gboolean gst_clv_accumulator_clear_wrapped (GstClvAccumulator *self, GError **error);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What each frame changes in the totals and the window, as the kernels take it. */

#include <math.h>

#include "accumulator-private.h"

/* Short enough that a run's rounding errors stay far below a float's last bit. */
#define UNBOUNDED_RUN 65536
#define NO_SLOT (-1)

/* The ring's slot for the frame @age before the one that is being added. */
static cl_long
ring_slot (const GstClvAccumulator *self, guint64 age)
{
  if (!self->window || age > self->added)
    return NO_SLOT;
  return (cl_long) ((self->next_frame - age) % self->capacity * self->vectors);
}

/* The largest value that a sample can store, since a ten-bit picture may have stray high bits. */
static guint64
largest_sample (const GstClvAccumulator *self)
{
  return ((1U << 8 * self->layout.sample_size) - 1) >> self->layout.shift;
}

/* Whether a total can need more than 31 bits if each frame adds @addend. The total has @frames
 * frames or, if there is a window, a full window. */
static gboolean
is_wide (const GstClvAccumulator *self, guint64 frames, guint64 addend)
{
  return (self->window ? self->window : frames) > G_MAXINT32 / addend;
}

/* The bytes that each total takes when it has @frames. Counts take the same, up to four. */
static gint
total_size (const GstClvAccumulator *self, guint64 frames)
{
  if (self->window && self->window * largest_sample (self) <= G_MAXUINT16)
    return 2;
  return is_wide (self, frames, largest_sample (self)) ? 8 : 4;
}

static gboolean
has_wide_squares (const GstClvAccumulator *self, guint64 frames)
{
  return self->makes_variances &&
      is_wide (self, frames, largest_sample (self) * largest_sample (self));
}

gboolean
gst_clv_accumulator_may_be_wide (const GstClvAccumulator *self)
{
  return !self->window || total_size (self, self->window) == 8 ||
      has_wide_squares (self, self->window);
}

IntegerStep
gst_clv_accumulator_plan_integers (const GstClvAccumulator *self, gboolean has_output)
{
  const guint64 frames = frames_held (self, self->added + 1);

  return (IntegerStep){
    .entering_slot = ring_slot (self, 0),
    .leaving_slot = ring_slot (self, self->window),
    .frames = frames,
    .vectors = self->vectors,
    .total_size = total_size (self, frames),
    .kept = self->added ? G_MAXUINT32 : 0,
    .high_kept = self->added && total_size (self, self->added) == 8 ? G_MAXUINT32 : 0,
    .may_wrap = self->makes_sums && frames > G_MAXUINT32 / self->layout.max_value,
    .inverse = 1 / (cl_float) frames,
    .has_output = has_output,
    .takes_root = self->takes_root,
    .has_wide_squares = has_wide_squares (self, frames),
    .high_squares_kept = self->added && has_wide_squares (self, self->added) ? G_MAXUINT32 : 0,
  };
}

/* The power of two that keeps a mean's sums finite. The scale is at most 0.5 / n, where n is the
 * window or, without a window, @added. */
static gfloat
float_scale (const GstClvAccumulator *self, guint64 added)
{
  if (!self->makes_means)
    return 1;
  return ldexpf (0.25F, -ilogb ((gdouble) (self->window ? self->window : MAX (added, 1))));
}

FloatStep
gst_clv_accumulator_plan_floats (const GstClvAccumulator *self, gboolean has_output)
{
  const guint64 unbounded = self->makes_variances ? G_MAXUINT64 : UNBOUNDED_RUN;
  const guint64 length = self->window ? MAX (self->window / 2, 1) : unbounded;
  const guint64 run = self->added / length, place = self->added % length;
  FloatStep step = {
    .entering_slot = ring_slot (self, 0),
    .leaving_slot = ring_slot (self, self->window),
    .new_tail_slot = NO_SLOT,
    .used_tail_slot = NO_SLOT,
    .vectors = self->vectors,
    .frames = (cl_float) frames_held (self, self->added + 1),
    .scale = float_scale (self, self->added + 1),
    .rescale = float_scale (self, self->added + 1) / float_scale (self, self->added),
    .is_first = self->added == 0,
    .starts_run = place == 0,
    .has_earlier = run >= 1 && self->window != 1,
    .adds_runs = run >= 2 && !self->window,
    .has_output = has_output,
    .takes_root = self->takes_root,
    .run_frames = (cl_uint) MIN (place, G_MAXUINT32),
    .earlier_frames = (cl_uint) length,
  };

  /* Even and odd runs each have @length slots. Slot n holds the tail of n + 1 frames. */
  if (self->window > 2 && run >= 1) {
    const guint64 used_tail = self->window - length - (place + 1);

    step.tail_frames = (cl_uint) used_tail;
    step.backward_slot = ring_slot (self, 2 * place + 1);
    step.new_tail_slot = (cl_long) (((run - 1) % 2 * length + place) * self->vectors);
    if (run >= 2 && used_tail > 0)
      step.used_tail_slot = (cl_long) ((run % 2 * length + used_tail - 1) * self->vectors);
  }
  return step;
}

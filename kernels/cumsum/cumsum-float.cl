/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Running sums and means of floats. These kernels never subtract a frame that leaves the window:
 * the total would have lost small values beside a large one, and would keep a NaN for ever.
 *
 * Without a window, runs have a fixed length, and all earlier runs share one total. */

#include "float-runs.cl"

/* The state has a frame of high parts and a frame of low parts for each of these. */
#define RUN 0
#define EARLIER 2
#define TAIL 4

INLINE Sum
load_sum (global const Floats *state, int part, FloatStep step)
{
  return sum_of (
      state[part * step.vectors] * step.rescale, state[(part + 1) * step.vectors] * step.rescale);
}

INLINE void
store_sum (global Floats *state, int part, FloatStep step, Sum sum)
{
  state[part * step.vectors] = sum.high;
  state[(part + 1) * step.vectors] = sum.low;
}

INLINE Floats
addend (Floats value, FloatStep step)
{
  return (IGNORE_ZERO ? only_where (is_present (value), value) : value) * step.scale;
}

/* The total of the complete runs that count. */
INLINE Floats
update_earlier (global Floats *state, FloatStep step)
{
  if (!step.has_earlier)
    return 0;
  if (!step.starts_run && step.rescale == 1)
    return state[EARLIER * step.vectors];

  Sum earlier = load_sum (state, EARLIER, step);
  if (step.starts_run) {
    const Sum run = load_sum (state, RUN, step);
    earlier = step.adds_runs ? add (add (earlier, run.high), run.low) : run;
  }
  store_sum (state, EARLIER, step, earlier);
  return earlier.high;
}

INLINE Floats
update_count (global Uints *count, Floats *value, global const Floats *ring, FloatStep step)
{
  Uints present = step.is_first ? 0 : *count;

  /* A count that is full takes no more, so that its mean stays true. */
  *value = only_where (present != UINT_MAX, *value);
  present += ONE_IF (is_present (*value));
  if (step.leaving_slot >= 0)
    present -= ONE_IF (is_present (ring[step.leaving_slot]));
  *count = present;
  return CONVERT (float, LANES, present + ONE_IF (present == 0));
}

INLINE void
add_vector (Place place, FloatStep step, global const uchar *in, global uchar *out,
    global Floats *ring, global Floats *sums, global Floats *tails, global Uints *counts)
{
  const Sum zero = sum_of (0, 0);
  global Floats *state = sums + place.state;
  const Floats raws = load_raws (in + place.in, place.left);
  Floats value = raws, count = step.frames;

  if (IGNORE_ZERO && MEAN)
    count = update_count (counts + place.state, &value, ring + place.state, step);

  Floats total = update_earlier (state, step);
  const Sum run = add (step.starts_run ? zero : load_sum (state, RUN, step), addend (value, step));
  store_sum (state, RUN, step, run);
  total += run.high;

  if (step.used_tail_slot >= 0)
    total += tails[step.used_tail_slot + place.state];
  if (step.new_tail_slot >= 0) {
    const Sum tail = add (step.starts_run ? zero : load_sum (state, TAIL, step),
        addend (ring[step.backward_slot + place.state], step));
    store_sum (state, TAIL, step, tail);
    tails[step.new_tail_slot + place.state] = tail.high;
  }
  if (step.entering_slot >= 0)
    ring[step.entering_slot + place.state] = raws;

  if (step.has_output)
    store_raws (out + place.out, place.left, MEAN ? total / (count * step.scale) : total);
}

kernel void
add_frame (Planes planes, FloatStep step, global const uchar *in, global uchar *out,
    global Floats *ring, global Floats *sums, global Floats *tails, global Uints *counts)
{
  const Plane plane = plane_of_group (planes);

  FOR_EACH_VECTOR (plane,
      add_vector (
          locate (plane, x, y, left, sizeof (float)), step, in, out, ring, sums, tails, counts));
}

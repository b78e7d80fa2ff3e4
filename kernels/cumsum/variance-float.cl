/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Running variances of floats. Each part of a window keeps its mean and its squared distances from
 * that mean, by Welford's update. Parts are joined by the gaps between their means, as Chan, Golub
 * and LeVeque do, so only positive terms are ever added. Without a window there is one run. */

#include "float-runs.cl"

typedef struct {
  Sum mean;
  Sum squares;
  Uints count;
} Moments;

/* Stored moments have a frame for each of these. The count is stored only where holes make it
 * differ from sample to sample, and the squares' low part only while they still grow. */
#define MEAN_HIGH 0
#define MEAN_LOW 1
#define SQUARES_HIGH 2
#define COUNT 3
#define SQUARES_LOW (3 + IGNORE_ZERO)
#define FINISHED_SIZE SQUARES_LOW
#define GROWING_SIZE (FINISHED_SIZE + 1)

/* Where each part starts in the state. */
#define RUN 0
#define TAIL GROWING_SIZE
#define EARLIER (2 * GROWING_SIZE)

INLINE Moments
no_moments (void)
{
  const Moments none = { sum_of (0, 0), sum_of (0, 0), (Uints) 0 };
  return none;
}

INLINE Moments
load_finished (global const Floats *stored, FloatStep step, uint frames)
{
  const Moments moments = {
    sum_of (stored[MEAN_HIGH * step.vectors], stored[MEAN_LOW * step.vectors]),
    sum_of (stored[SQUARES_HIGH * step.vectors], 0),
    IGNORE_ZERO ? ((global const Uints *) stored)[COUNT * step.vectors] : (Uints) frames,
  };
  return moments;
}

INLINE void
store_finished (global Floats *stored, FloatStep step, Moments moments)
{
  stored[MEAN_HIGH * step.vectors] = moments.mean.high;
  stored[MEAN_LOW * step.vectors] = moments.mean.low;
  stored[SQUARES_HIGH * step.vectors] = moments.squares.high;
  if (IGNORE_ZERO)
    ((global Uints *) stored)[COUNT * step.vectors] = moments.count;
}

/* Adds @value to the run or the tail at @stored, which start together and grow alike. */
INLINE Moments
grow (global Floats *stored, FloatStep step, Floats value)
{
  Moments moments = no_moments ();

  if (!step.starts_run) {
    moments = load_finished (stored, step, step.run_frames);
    moments.squares.low = stored[SQUARES_LOW * step.vectors];
  }

  /* A count that is full takes no more, so that its variance stays true. */
  const Ints counts = (moments.count != UINT_MAX) & (IGNORE_ZERO ? is_present (value) : (Ints) -1);
  const Floats before = CONVERT (float, LANES, moments.count);
  const Floats distance = only_where (counts, (value - moments.mean.high) - moments.mean.low);
  const Floats shift = distance * (1 / (before + 1));
  const Floats square = distance * (shift * before);

  moments.mean = add (moments.mean, shift);
  /* As in NumPy, an infinite sample makes the variance NaN. */
  moments.squares = add (moments.squares,
      IGNORE_ZERO             ? square
          : is_finite (value) ? square
                              : (Floats) NAN);
  moments.count += ONE_IF (counts);
  store_finished (stored, step, moments);
  stored[SQUARES_LOW * step.vectors] = moments.squares.low;
  return moments;
}

/* What the gap between two parts adds to the squares of a window of 1 / @inverse samples. */
INLINE Floats
squares_between (Moments a, Moments b, Floats inverse)
{
  const Floats gap = (a.mean.high - b.mean.high) + (a.mean.low - b.mean.low);

  return gap *
      (gap * (CONVERT (float, LANES, a.count) * inverse * CONVERT (float, LANES, b.count)));
}

INLINE void
add_vector (Place place, FloatStep step, bool has_window, global const uchar *in, global uchar *out,
    global Floats *ring, global Floats *moments, global Floats *tails)
{
  global Floats *state = moments + place.state;
  const Floats value = load_raws (in + place.in, place.left);
  Moments earlier = no_moments (), tail = no_moments ();

  if (has_window) {
    if (step.has_earlier) {
      earlier = load_finished (
          state + (step.starts_run ? RUN : EARLIER) * step.vectors, step, step.earlier_frames);
    }
    if (step.has_earlier && step.starts_run)
      store_finished (state + EARLIER * step.vectors, step, earlier);
    if (step.used_tail_slot >= 0) {
      tail = load_finished (
          tails + step.used_tail_slot * FINISHED_SIZE + place.state, step, step.tail_frames);
    }
    if (step.new_tail_slot >= 0) {
      store_finished (tails + step.new_tail_slot * FINISHED_SIZE + place.state, step,
          grow (state + TAIL * step.vectors, step, ring[step.backward_slot + place.state]));
    }
    ring[step.entering_slot + place.state] = value;
  }

  const Moments run = grow (state + RUN * step.vectors, step, value);
  const Uints count = run.count + earlier.count + tail.count;
  const Floats inverse = 1 / CONVERT (float, LANES, count + ONE_IF (count == 0));
  Floats squares = run.squares.high;

  if (has_window) {
    squares += earlier.squares.high + tail.squares.high + squares_between (run, earlier, inverse) +
        squares_between (run, tail, inverse) + squares_between (earlier, tail, inverse);
  }
  if (step.has_output)
    store_spread (out + place.out, place.left, step.takes_root, squares * inverse);
}

kernel void
add_frame (Planes planes, FloatStep step, global const uchar *in, global uchar *out,
    global Floats *ring, global Floats *moments, global Floats *tails)
{
  const Plane plane = plane_of_group (planes);

#define ADD_PLANE(has_window) \
  FOR_EACH_VECTOR (plane, \
      add_vector (locate (plane, x, y, left, sizeof (float)), step, has_window, in, out, ring, \
          moments, tails))

  /* Known values let the compiler take the window's tests and the divisions out of the loop. */
  if (SHAPE_CPU && step.entering_slot < 0 && !step.starts_run) {
    ADD_PLANE (false);
  } else {
    ADD_PLANE (step.entering_slot >= 0);
  }
}

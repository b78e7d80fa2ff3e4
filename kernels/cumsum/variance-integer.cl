/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Running variances of integers, from exact totals of the samples and of their squares. The squares
 * are centred on the whole number nearest the mean before anything is rounded. The term that is
 * then subtracted in floats is at most about half of the centred squares, so no digits cancel. */

#include "integer-state.cl"

#define WIDEN(words) CONVERT (ulong, LANES, words)
/* Signed integers convert faster. */
#define TO_FLOATS(signed_type, value) CONVERT (float, LANES, AS (signed_type, value))

INLINE Uints
nearest (Floats mean)
{
  return AS (uint, CONVERT (int, LANES, mean + 0.5f));
}

/* @totals and @highs each have a frame for the samples, and then one for their squares. */
INLINE void
add_vector (Place place, IntegerStep step, int squares_size, global const uchar *in,
    global uchar *out, global Raws *ring, global Uints *totals, global Uints *highs,
    global void *counts)
{
  const size_t at = place.state, squares_at = at + step.vectors;
  const Change change =
      slide_window (place, step, squares_size, load_passing (place, step, in, ring), ring, counts);
  const Uints square = change.value * change.value, old_square = change.old * change.old;
  const Uints total_before = totals[at] & step.kept;
  const Uints squares_before = totals[squares_at] & step.kept;
  const Uints total = total_before - change.old + change.value;
  const Uints squares = squares_before - old_square + square;
  const Floats inverse =
      IGNORE_ZERO ? 1 / CONVERT (float, LANES, change.count) : (Floats) step.inverse;
  Floats centred_total, centred_squares;

  totals[at] = total;
  totals[squares_at] = squares;

  const Ulongs wide_squares = squares_size == 8 ? carry (highs + squares_at, step.high_squares_kept,
                                                      squares_before, squares, old_square, square)
                                                : (Ulongs) 0;

  if (squares_size == 8 && step.total_size == 8) {
    const Ulongs wide_total =
        carry (highs + at, step.high_kept, total_before, total, change.old, change.value);
    const Ulongs centre = WIDEN (nearest (TO_FLOATS (long, wide_total) * inverse));
    const Ulongs rest = wide_total - centre * wide_count (change, step);

    centred_total = TO_FLOATS (long, rest);
    centred_squares = TO_FLOATS (long, wide_squares - centre * (wide_total + rest));
  } else {
    const Uints centre = nearest (TO_FLOATS (int, total) * inverse);
    const Uints rest = total - centre * change.count;

    centred_total = TO_FLOATS (int, rest);
    centred_squares = squares_size == 8
        ? TO_FLOATS (long, wide_squares - WIDEN (centre) * WIDEN (total + rest))
        : TO_FLOATS (int, squares - centre * (total + rest));
  }

  if (step.has_output) {
    store_spread (out + place.out, place.left, step.takes_root,
        (centred_squares - centred_total * (centred_total * inverse)) * inverse);
  }
}

kernel void
add_frame (Planes planes, IntegerStep step, global const uchar *in, global uchar *out,
    global Raws *ring, global Uints *totals, global Uints *highs, global uint *counts)
{
  const Plane plane = plane_of_group (planes);

#define ADD_PLANE(squares_size) \
  FOR_EACH_VECTOR (plane, \
      add_vector (locate (plane, x, y, left, sizeof (float)), step, squares_size, in, out, ring, \
          totals, highs, counts))

  if (IN_SAMPLE == SAMPLE_U8 && !step.has_wide_squares) {
    ADD_PLANE (4);
  } else {
    ADD_PLANE (8);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Exact running sums and means of integers. Memory bandwidth limits the speed, so each total takes
 * only the bytes that its largest possible value needs. */

#include "integer-state.cl"

INLINE Raws
encode (Uints values)
{
  return CONVERT (
      RAW, LANES, IN_SAMPLE == SAMPLE_U16_BE ? SWAP_BYTES (values) : values << IN_SHIFT);
}

#define SAMPLE_BITS (8 * SAMPLE_SIZE (IN_SAMPLE) - IN_SHIFT)
#define FEW_FRAMES (1 << (20 - SAMPLE_BITS))

/* Division to the nearest, ties to even, by up to FEW_FRAMES. The first addition rounds the
 * quotient to a grid that is coarser than its error and finer than its distance from any false tie.
 * The second rounds that to a whole number, in the float's lowest bits. */
INLINE Uints
divide_by_few (Uints totals, float inverse)
{
  const Floats snapped = CONVERT (float, LANES, AS (int, totals)) * inverse + (4 << SAMPLE_BITS);

  return AS (uint, snapped + 0x1p23f) & ((1 << SAMPLE_BITS) - 1);
}

/* Divides totals under 2^31 by any count, to the nearest, ties to even. The float quotient is
 * within 0.05 of the true quotient, so its whole part is the answer or one less. The remainder
 * decides between the two. */
INLINE Uints
divide (Uints totals, Uints counts, Floats inverses)
{
  const Ints total = AS (int, totals), count = AS (int, counts);
  const Ints guess = CONVERT (int, LANES, CONVERT (float, LANES, total) * inverses);
  const Ints rest = AS (int, totals - AS (uint, guess) * counts);

  return AS (uint, guess) + ONE_IF (2 * rest + (guess & 1) > count);
}

/* As divide(), for totals of 64 bits. */
INLINE Uints
divide_wide (Ulongs totals, Ulongs counts)
{
  const Longs total = AS (long, totals), count = AS (long, counts);
  const Longs guess =
      CONVERT (long, LANES, CONVERT (float, LANES, total) / CONVERT (float, LANES, count));
  const Longs shortfall = count - 2 * (total - guess * count) - (guess & 1);

  return CONVERT (uint, LANES, guess - (shortfall >> 63));
}

INLINE void
add_vector (Place place, IntegerStep step, int total_size, bool by_few, global const uchar *in,
    global uchar *out, global Raws *ring, global void *totals, global Uints *highs,
    global void *counts, Ints *wrapped)
{
  const Passing passing = load_passing (place, step, in, ring);
  const Uints before = load_state (totals, place.state, total_size) & step.kept;
  const Change change = slide_window (place, step, total_size, passing, ring, counts);
  const Uints total = before - change.old + change.value;
  Uints result = total;
  store_state (totals, place.state, total_size, total);

  if (!MEAN) {
    *wrapped |= total < change.value;
  } else if (total_size == 8) {
    result = divide_wide (
        carry (highs + place.state, step.high_kept, before, total, change.old, change.value),
        wide_count (change, step));
  } else if (by_few) {
    result = divide_by_few (total, step.inverse);
  } else {
    result = divide (total, change.count,
        IGNORE_ZERO ? 1 / CONVERT (float, LANES, AS (int, change.count)) : (Floats) step.inverse);
  }

  if (step.has_output && MEAN)
    store_raws (out + place.out, place.left, encode (result | change.hole));
  else if (step.has_output)
    store_uints (out + place.out, place.left, result);
}

kernel void
add_frame (Planes planes, IntegerStep step, global const uchar *in, global uchar *out,
    global Raws *ring, global uint *totals, global Uints *highs, global uint *counts,
    global int *has_wrapped)
{
  const Plane plane = plane_of_group (planes);
  const bool by_few = !IGNORE_ZERO && step.frames <= FEW_FRAMES;
  Ints wrapped = 0;

#define ADD_PLANE(total_size, by_few) \
  FOR_EACH_VECTOR (plane, \
      add_vector (locate (plane, x, y, left, MEAN ? sizeof (RAW) : 4), step, total_size, by_few, \
          in, out, ring, totals, highs, counts, &wrapped))

  if (step.total_size == 2) {
    ADD_PLANE (2, !IGNORE_ZERO);
  } else if (MEAN && step.total_size == 8) {
    ADD_PLANE (8, false);
  } else if (SHAPE_CPU && step.entering_slot < 0) {
    /* Known values let the compiler drop the window's tests from the loop. */
    step.entering_slot = step.leaving_slot = -1;
    ADD_PLANE (4, by_few);
  } else {
    ADD_PLANE (4, by_few);
  }

  if (!MEAN && step.may_wrap && any (wrapped))
    atomic_or (has_wrapped, 1);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the kernels for integers share. */

#include "cumsum-rows.cl"

typedef VECTOR (ushort, LANES) Ushorts;
typedef VECTOR (ulong, LANES) Ulongs;
typedef VECTOR (long, LANES) Longs;

INLINE Uints
decode (Raws raws)
{
  const Uints words = CONVERT (uint, LANES, raws);

  return IN_SAMPLE == SAMPLE_U16_BE ? SWAP_BYTES (words) : words >> IN_SHIFT;
}

INLINE Uints
drop_saturated (Uints values)
{
  return IGNORE_SATURATED ? values & AS (uint, values != USHRT_MAX) : values;
}

INLINE Uints
load_state (global const void *state, size_t index, int size)
{
  return size == 2 ? CONVERT (uint, LANES, ((global const Ushorts *) state)[index])
                   : ((global const Uints *) state)[index];
}

INLINE void
store_state (global void *state, size_t index, int size, Uints values)
{
  if (size == 2)
    ((global Ushorts *) state)[index] = CONVERT (ushort, LANES, values);
  else
    ((global Uints *) state)[index] = values;
}

/* The frame that comes into the window, the one that leaves it, and how many then count. */
typedef struct {
  Uints value;
  Uints old;
  Uints count; /* At least 1, to divide by. */
  Uints hole;  /* The entering sample where no frame counts, and 0 elsewhere. */
} Change;

/* The samples of the entering and the leaving frame. They are loaded before any total, so that a
 * GPU waits for all the loads at once. */
typedef struct {
  Raws entering;
  Uints leaving;
} Passing;

INLINE Passing
load_passing (Place place, IntegerStep step, global const uchar *in, global const Raws *ring)
{
  const Passing passing = { load_raws (in + place.in, place.left),
    step.leaving_slot >= 0 ? decode (ring[step.leaving_slot + place.state]) : 0 };
  return passing;
}

INLINE Change
slide_window (Place place, IntegerStep step, int total_size, Passing passing, global Raws *ring,
    global void *counts)
{
  const Raws raws = passing.entering;
  const Uints old = drop_saturated (passing.leaving);
  Uints value = drop_saturated (decode (raws));
  Uints hole = 0;
  Uints count = (uint) step.frames;

  if (step.entering_slot >= 0)
    ring[step.entering_slot + place.state] = raws;

  if (IGNORE_ZERO) {
    count = load_state (counts, place.state, total_size) & step.kept;
    /* A count that is full takes no more, so that its mean stays true. */
    if (total_size == 8)
      value &= AS (uint, count != UINT_MAX);
    count += ONE_IF (value != 0) - ONE_IF (old != 0);
    store_state (counts, place.state, total_size, count);
    if (IGNORE_SATURATED)
      hole = decode (raws) & AS (uint, count == 0);
    count += ONE_IF (count == 0);
  }

  const Change change = { value, old, count, hole };
  return change;
}

/* Updates @high and returns the 64-bit total. The total lost @old and gained @value, which took its
 * low half from @before to @after. */
INLINE Ulongs
carry (global Uints *high, uint kept, Uints before, Uints after, Uints old, Uints value)
{
  const Uints carried = (*high & kept) - ONE_IF (before < old) + ONE_IF (after < value);

  *high = carried;
  return CONVERT (ulong, LANES, carried) << 32 | CONVERT (ulong, LANES, after);
}

INLINE Ulongs
wide_count (Change change, IntegerStep step)
{
  return IGNORE_ZERO ? CONVERT (ulong, LANES, change.count) : (Ulongs) step.frames;
}

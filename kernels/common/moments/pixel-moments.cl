/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The moments of up to four components of a frame. A second frame is a mask (MASK_ options) or
 * holds the last variable (LAST_ options). */

#include "runs.cl"

#if EXACT_BITS
typedef intn Values;
#define LOAD_VALUES LOAD_INTS
#define PARTIAL TERMS
#else
typedef floatn Values;
#define LOAD_VALUES LOAD_FLOATS
#define PARTIAL FLOAT_PARTIAL
#endif

typedef struct {
  global const uchar *frame;
  Components at;
  global const uchar *second;
  Components second_at;
} Source;

INLINE Values
read_variable (const Source *source, int i, int x, int y, int remaining)
{
#ifdef LAST_STEP
  if (i == VARIABLES - 1)
    return LOAD_VALUES (LAST, source->second, source->second_at.at[0], x, y, remaining);
#endif
#if !SHAPE_CPU && IN_SAMPLE == SAMPLE_U8 && IN_STEP == 4
  /* Pixels are aligned words, and one load serves all of their bytes. */
  const Component *at = source->at.at;
  global const uint *row =
      (global const uint *) (source->frame + (at->offset & ~3UL) + (size_t) y * at->stride);

  return row[(uint) x] >> 8 * ((uint) at[i].offset & 3) & 255;
#else
  return LOAD_VALUES (IN, source->frame, source->at.at[i], x, y, remaining);
#endif
}

INLINE Values
read_samples (const Source *source, int x, int y, int remaining, Values sample[VARIABLES])
{
  intn counts = load_mask (source->second, &source->second_at, x, y, remaining) != 0;

  UNROLL
  for (int i = 0; i < VARIABLES; i++) {
    sample[i] = read_variable (source, i, x, y, remaining);
#if !EXACT_BITS
    counts &= is_finite (sample[i]);
#endif
  }
#if SHAPE_CPU && !NATIVE_VECTORS
  /* Hidden from the compiler, since Oclgrind widens a vector of true bits to 255. */
  const volatile int one = 1;
#else
  const int one = 1;
#endif
  return counts ? (Values) one : 0;
}

#include "moments.cl"

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
moments (global const uchar *frame, Components at, global const uchar *second, Components second_at,
    GstClvRuns runs, global TOTAL *partials)
{
  local TOTAL scratch[SCRATCH_SIZE];
  const Source source = { frame, at, second, second_at };

  reduce_moments (partials + get_group_id (0) * PARTIAL, &source, runs, scratch);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs of a plane's samples as they lie in memory, whatever components those are. The build option
 * SAMPLE is then all that a program knows of the format. */

#include <lanes.cl>

#include "redact-args.h"

#if SHAPE_CPU
#define RUN REDACT_CPU_RUN
#define RUN_LANES ((Ints) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define LAST_LANE(run) (run).sf
#else
#define RUN REDACT_GPU_RUN
#define RUN_LANES ((Ints) (0, 1, 2, 3, 4, 5, 6, 7))
#define LAST_LANE(run) (run).s7
#endif

#if SAMPLE == SAMPLE_U8
#define STORED uchar
#else
#define STORED ushort
#endif

typedef VECTOR (STORED, RUN) Stored;
typedef VECTOR (int, RUN) Ints;
typedef VECTOR (float, RUN) Floats;

typedef union {
  Stored all;
  STORED at[RUN];
} StoredLanes;

OUT_OF_LINE void
load_some (global const STORED *address, int count, StoredLanes *lanes)
{
  NO_UNROLL
  for (int i = 0; i < RUN; i++)
    lanes->at[i] = i < count ? address[i] : 0;
}

OUT_OF_LINE void
store_some (global STORED *address, int count, const StoredLanes *lanes)
{
  NO_UNROLL
  for (int i = 0; i < count; i++)
    address[i] = lanes->at[i];
}

/* The row has @room samples left from @address on. */
INLINE Stored
load_run (global const uchar *address, int room)
{
  StoredLanes lanes;

  if (room >= RUN)
    return LOAD (STORED, RUN, address);
  load_some ((global const STORED *) address, room, &lanes);
  return lanes.all;
}

INLINE void
store_run (global uchar *address, int room, Stored run)
{
  if (room >= RUN) {
    STORE (STORED, RUN, address, run);
  } else {
    const StoredLanes lanes = { run };

    store_some ((global STORED *) address, room, &lanes);
  }
}

INLINE Ints
decode (Stored run, int unused_bits)
{
  const Ints words = CONVERT (int, RUN, run);

  return SAMPLE == SAMPLE_U8 ? words
      : SAMPLE == SAMPLE_U16 ? words >> unused_bits
                             : SWAP_BYTES (words);
}

/* Rounds down. */
INLINE Stored
encode (Floats values, int unused_bits)
{
  const Ints ints = CONVERT (int, RUN, values);

  return CONVERT (STORED, RUN,
      SAMPLE == SAMPLE_U8        ? ints
          : SAMPLE == SAMPLE_U16 ? ints << unused_bits
                                 : SWAP_BYTES (ints));
}

/* Divides small @samples by @unit_samples, rounding down. */
INLINE Ints
count_units (Ints samples, int unit_samples)
{
  return samples * (unit_samples == 3 ? 86 : 256 >> unit_samples / 2) >> 8;
}

/* Lane i is member @choices[i] of @four. */
#define SPREAD(type, four, choices) \
  ((choices) < 2 ? ((choices) == 0 ? (type) ((four).x) : (type) ((four).y)) \
                 : ((choices) == 2 ? (type) ((four).z) : (type) ((four).w)))

/* The first sample of the unit that starts at pixel @x, or the end of the row. */
INLINE int
find_sample (const RedactPlane *plane, int x)
{
  return SMALLER ((x >> plane->shift_x) * plane->unit_samples, plane->samples);
}

/* The pixel at which a cell starts, along one axis of a grid. */
INLINE int
find_edge (int start, int step, int chroma_shift, int cell)
{
  return start + (cell * step >> REDACT_STEP_BITS << chroma_shift);
}

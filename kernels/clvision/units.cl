/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vectors of the picture path, and how they get to and from memory.
 *
 * A unit is the bytes from one sample of a row to the next, with all the components that lie in
 * them. A run of units has one in each lane. Users' programs are compiled with this file, so its
 * names have a prefix. */

#include "run-lengths.h"
#include <pixel.cl>
#include <vector.cl>

#if SHAPE_CPU
#define CLV_RUN CLV_CPU_RUN
#define CLV_QUAD(pattern, i) pattern (i), pattern (i + 1), pattern (i + 2), pattern (i + 3)
#define CLV_EACH_LANE(pattern) \
  CLV_QUAD (pattern, 0), CLV_QUAD (pattern, 4), CLV_QUAD (pattern, 8), CLV_QUAD (pattern, 12)
#else
#define CLV_RUN CLV_GPU_RUN
#define CLV_EACH_LANE(pattern) pattern (0), pattern (1), pattern (2), pattern (3)
#endif

typedef VECTOR (float, CLV_RUN) ClvFloats;
typedef VECTOR (int, CLV_RUN) ClvInts;
typedef VECTOR (uint, CLV_RUN) ClvWords;

#define CLV_AS(type, value) PASTE (as_, VECTOR (type, CLV_RUN)) (value)
#define CLV_CONVERT(type, value) CONVERT (type, CLV_RUN, value)

/* Minimum, maximum and clipping for runs. A NaN in @a gives @b, or @low. The GPU shape uses
 * built-in functions, since NVIDIA's compiler makes five instructions of each lane of SMALLER().
 * The bounds are vectors, since Oclgrind gets clamp() wrong with scalar bounds. */
#if SHAPE_CPU
#define CLV_MIN(a, b) SMALLER (a, b)
#define CLV_MAX(a, b) LARGER (a, b)
#define CLV_CLIP_INTS(ints, high) CLAMPED (ints, 0, high)
#else
#define CLV_MIN(a, b) fmin (a, (ClvFloats) (b))
#define CLV_MAX(a, b) fmax (a, (ClvFloats) (b))
#define CLV_CLIP_INTS(ints, high) clamp (ints, (ClvInts) 0, (ClvInts) (high))
#endif
#define CLV_CLAMP(a, low, high) CLV_MIN (CLV_MAX (a, low), high)

/* Lane i is lane @pattern (i) of @a followed by @b. Swizzles would be compiled in small pieces. */
#ifdef __clang__
#define CLV_SHUFFLE(type, a, b, pattern) __builtin_shufflevector (a, b, CLV_EACH_LANE (pattern))
#else
#define CLV_MASK_uchar uchar
#define CLV_MASK_uint uint
#define CLV_MASK_int uint
#define CLV_MASK_float uint
#define CLV_SHUFFLE(type, a, b, pattern) \
  shuffle2 (a, b, (VECTOR (CLV_MASK_##type, CLV_RUN)) (CLV_EACH_LANE (pattern)))
#endif

#define CLV_SAME(i) (i)
#define CLV_EVENS(i) (2 * (i))
#define CLV_ODDS(i) (2 * (i) + 1)
#define CLV_TWICE(i) ((i) / 2)
#define CLV_ZIP_LOW(i) ((i) / 2 + (i) % 2 * CLV_RUN)
#define CLV_ZIP_HIGH(i) (CLV_ZIP_LOW (i) + CLV_RUN / 2)
#define CLV_LANE_NUMBERS ((ClvInts) (CLV_EACH_LANE (CLV_SAME)))

/* The compiler optimizes each function before it knows the formats, so the options leave out the
 * code for rare units where no picture of the program has them. */
#ifdef CLV_HAS_WIDE_UNITS
#define CLV_UNIT_WORDS 4
#else
#define CLV_UNIT_WORDS 1
#endif

/* Bits beyond a unit of under four bytes may hold anything when it is loaded. */
typedef struct {
  ClvWords words[CLV_UNIT_WORDS];
} ClvUnits;

/* For the steps that go lane by lane. */
typedef union {
  ClvWords all;
  uint at[CLV_RUN];
} ClvWordLanes;

/* Takes lanes 4n to 4n + 3 of the four vectors as a square, for each n, and transposes it. */
INLINE void
clv_transpose_quads (ClvWords v[4])
{
#define LOW(i) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * CLV_RUN)
#define HIGH(i) (LOW (i) + 2)
  const ClvWords a = CLV_SHUFFLE (uint, v[0], v[2], LOW), b = CLV_SHUFFLE (uint, v[1], v[3], LOW);
  const ClvWords c = CLV_SHUFFLE (uint, v[0], v[2], HIGH), d = CLV_SHUFFLE (uint, v[1], v[3], HIGH);

  v[0] = CLV_SHUFFLE (uint, a, b, LOW);
  v[1] = CLV_SHUFFLE (uint, a, b, HIGH);
  v[2] = CLV_SHUFFLE (uint, c, d, LOW);
  v[3] = CLV_SHUFFLE (uint, c, d, HIGH);
#undef HIGH
#undef LOW
}

#if SHAPE_CPU
#include "units-cpu.cl"
/* CLV_LANE_LOOP marks the loops for a row's end. A CPU keeps them as loops, so that its code stays
 * short. They are not vectorized either, since every run would pay for the set-up. A GPU unrolls
 * them, so that the lanes stay in registers. */
#ifdef __clang__
#define CLV_LANE_LOOP _Pragma ("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#else
#define CLV_LANE_LOOP NO_UNROLL
#endif
#else
#include "units-gpu.cl"
#define CLV_LANE_LOOP UNROLL
#endif

/* Loads @count units that lie @distance bytes apart. They need only be aligned to their samples.
 * Further lanes repeat the last unit. */
INLINE ClvUnits
clv_load_some_units (global const uchar *address, int step, int distance, int count)
{
  ClvUnits units = { { 0 } };

  UNROLL
  for (int word = 0; word < CLV_UNIT_WORDS; word++) {
    ClvWordLanes lanes;

    if (4 * word >= step)
      break;
    CLV_LANE_LOOP
    for (int i = 0; i < CLV_RUN; i++) {
      global const uchar *unit = address + SMALLER (i, count - 1) * distance;

      lanes.at[i] = step >= 4 ? ((global const uint *) unit)[word]
          : step == 3         ? unit[0] | unit[1] << 8 | unit[2] << 16
          : step == 2         ? *(global const ushort *) unit
                              : *unit;
    }
    units.words[word] = lanes.all;
  }
  return units;
}

INLINE void
clv_store_some_units (global uchar *address, int step, int count, ClvUnits units)
{
  UNROLL
  for (int word = 0; word < CLV_UNIT_WORDS; word++) {
    const ClvWordLanes lanes = { units.words[word] };

    if (4 * word >= step)
      break;
    CLV_LANE_LOOP
    for (int i = 0; i < CLV_RUN; i++) {
      global uchar *unit = address + i * step;

      if (i >= count)
        break;
      if (step >= 4)
        ((global uint *) unit)[word] = lanes.at[i];
      else if (step == 2)
        *(global ushort *) unit = lanes.at[i];
      else
        unit[0] = lanes.at[i];
      if (step == 3) {
        unit[1] = lanes.at[i] >> 8;
        unit[2] = lanes.at[i] >> 16;
      }
    }
  }
}

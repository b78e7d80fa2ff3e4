/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs of 32 samples as shorts, for the fixed-point kernel: their arithmetic, and how they get to
 * and from pictures of bytes. The vectors are Clang's, since OpenCL's end at 16 lanes. */

#include "fixed-job.h"
#include <samples.cl>

#define RUN GST_CLV_FIXED_RUN

typedef short Shorts __attribute__ ((ext_vector_type (RUN)));
typedef ushort Halfwords __attribute__ ((ext_vector_type (RUN)));
typedef uchar Bytes __attribute__ ((ext_vector_type (RUN)));
typedef int WideInts __attribute__ ((ext_vector_type (RUN)));
typedef Shorts LooseShorts __attribute__ ((aligned (1), may_alias));
typedef Bytes LooseBytes __attribute__ ((aligned (1), may_alias));

#define SHORTS_AT(address) (*(global LooseShorts *) (address))
#define BYTES_AT(address) (*(global LooseBytes *) (address))
#define AS(type, value) __builtin_astype (value, type)
#define CAST(type, value) __builtin_convertvector(value, type)

/* Lane i is lane @pattern (i) of @a followed by @b. */
#define SHUFFLE(a, b, pattern) \
  __builtin_shufflevector (a, b, CLV_EACH_LANE (pattern), CLV_QUAD (pattern, 16), \
      CLV_QUAD (pattern, 20), CLV_QUAD (pattern, 24), CLV_QUAD (pattern, 28))
#define JOIN(low, high) SHUFFLE (low, high, CLV_SAME)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * RUN)
#define ZIP_HIGH(i) (ZIP_LOW (i) + RUN / 2)
#define BACKWARDS(i) (RUN - 1 - (i))

/* @values × @factors / 2^15, rounded. */
INLINE Shorts
multiply (Shorts values, Shorts factors)
{
#ifdef __AVX512BW__
  return __builtin_ia32_pmulhrsw512 (values, factors);
#elif defined(__AVX2__)
  return JOIN (__builtin_ia32_pmulhrsw256 (values.lo, factors.lo),
      __builtin_ia32_pmulhrsw256 (values.hi, factors.hi));
#else
  return CAST (Shorts, (CAST (WideInts, values) * CAST (WideInts, factors) + 0x4000) >> 15);
#endif
}

/* The sums of neighbouring products. */
INLINE int16
multiply_pairs (Shorts values, Shorts factors)
{
#ifdef __AVX512BW__
  return __builtin_ia32_pmaddwd512 (values, factors);
#elif defined(__AVX2__)
  return (int16) (__builtin_ia32_pmaddwd256 (values.lo, factors.lo),
      __builtin_ia32_pmaddwd256 (values.hi, factors.hi));
#else
  const WideInts products = CAST (WideInts, values) * CAST (WideInts, factors);

  return products.even + products.odd;
#endif
}

INLINE short16
narrow (int16 values)
{
#if defined(__AVX2__) && !defined(__AVX512BW__)
  return as_short16 (as_long4 (__builtin_ia32_packssdw256 (values.lo, values.hi)).s0213);
#else
  return CONVERT (short, 16, values);
#endif
}

/* The @values clipped to bytes. */
INLINE Bytes
clip (Shorts values)
{
#if defined(__AVX2__) && !defined(__AVX512BW__)
  return AS (Bytes, as_long4 (__builtin_ia32_packuswb256 (values.lo, values.hi)).s0213);
#else
  return CAST (Bytes, CLAMPED (values, (Shorts) 0, (Shorts) 255));
#endif
}

/* The same for two runs, with each lane's byte of @low before that of @high. */
INLINE Shorts
clip_pairs (Shorts low, Shorts high)
{
#if defined(__AVX2__) && !defined(__AVX512BW__)
#define ZIP_EIGHTS(i) ((i) / 16 * 16 + (i) % 16 / 2 + (i) % 2 * 8)
  const Bytes left = AS (Bytes, __builtin_ia32_packuswb256 (low.lo, high.lo));
  const Bytes right = AS (Bytes, __builtin_ia32_packuswb256 (low.hi, high.hi));

  return JOIN (as_short16 (SHUFFLE (left, left, ZIP_EIGHTS)),
      as_short16 (SHUFFLE (right, right, ZIP_EIGHTS)));
#undef ZIP_EIGHTS
#else
  return CLAMPED (low, (Shorts) 0, (Shorts) 255) |
      CLAMPED (high, (Shorts) 0, (Shorts) 255) << (short) 8;
#endif
}

/* Fetches a block's inputs from a line by shuffles. AVX2 shuffles only within 16 bytes, so there
 * each four lanes have a window of their own. */
typedef struct {
  long starts[4];
  Shorts places;
} Gather;

/* The @columns are a block's. */
INLINE Gather
plan_gather (global const short *columns)
{
  const Shorts all = SHORTS_AT (columns);
  Gather gather = { { 0 }, all };

#ifdef __AVX512BW__
  gather.starts[0] = columns[0];
  gather.places -= (short) gather.starts[0];
#elif defined(__AVX2__)
#define FIRST(i) ((i) / 8 * 8)
  UNROLL
  for (int i = 0; i < 4; i++)
    gather.starts[i] = columns[8 * i];
  /* Each place counts from its window's start, and then becomes the numbers of its two bytes. */
  gather.places -= SHUFFLE (all, all, FIRST);
  gather.places = gather.places * (short) 0x0202 + (short) 0x0100;
#undef FIRST
#endif
  return gather;
}

INLINE Shorts
gather_inputs (global const short *line, Gather gather)
{
#ifdef __AVX512BW__
  return __builtin_ia32_permvarhi512 (SHORTS_AT (line + gather.starts[0]), gather.places);
#elif defined(__AVX2__)
  typedef char Chars __attribute__ ((vector_size (32)));
#define WINDOW(i) LOAD (short, 8, line + gather.starts[i])
#define HALF(i, side) \
  as_short16 (__builtin_ia32_pshufb256 ( \
      AS (Chars, (short16) (WINDOW (i), WINDOW (i + 1))), AS (Chars, gather.places.side)))
  return JOIN (HALF (0, lo), HALF (2, hi));
#undef HALF
#undef WINDOW
#else
  Shorts inputs;

  for (int i = 0; i < RUN; i++)
    inputs[i] = line[gather.places[i]];
  return inputs;
#endif
}

/* A run of units, as the first and the second pair of each one's bytes. */
INLINE void
read_units (global const uchar *units, int step, Halfwords pairs[2])
{
  FETCH_FOR_LATER (units + CLV_BYTES_AHEAD * step);
  if (step == 1) {
    pairs[0] = CAST (Halfwords, BYTES_AT (units));
  } else if (step == 2) {
    pairs[0] = AS (Halfwords, SHORTS_AT (units));
  } else {
    const Halfwords low = AS (Halfwords, clv_load_whole_run (units, step, 16).words[0]);
    const Halfwords high =
        AS (Halfwords, clv_load_whole_run (units + 16 * step, step, 16).words[0]);

    FETCH_FOR_LATER (units + CLV_BYTES_AHEAD * step + 64);
    pairs[0] = SHUFFLE (low, high, CLV_EVENS);
    pairs[1] = SHUFFLE (low, high, CLV_ODDS);
  }
}

/* Whether @c is the first of the @components that share its units. */
INLINE bool
leads_units (Picture picture, int components, int c)
{
  return components >> c & 1 && !(components & clv_find_sharers (picture, c) & ((1 << c) - 1));
}

/* Fills @samples for each of the @components, with the run from (@x, @y) on. */
INLINE void
read_bytes (Picture picture, int components, long x, int y, Shorts samples[4])
{
  Halfwords pairs[2];

  UNROLL
  for (int c = 0; c < 4; c++) {
    const int step = sample_step (picture, c), place = find_place (picture, c);

    if (leads_units (picture, components, c))
      read_units (clv_unit_address (picture, c, 0, y) + x * step, step, pairs);
    if (components >> c & 1)
      samples[c] = AS (Shorts, pairs[place / 2] >> (ushort) (place % 2 * 8) & (ushort) 0xff);
  }
}

/* Stores a run of units, whose bytes are the clipped @samples in the order of their places. */
INLINE void
write_units (global uchar *units, int step, const Shorts samples[4])
{
  const Shorts first = clip_pairs (samples[0], samples[1]);
  const Shorts second = clip_pairs (samples[2], samples[3]);

  FETCH_FOR_WRITING (units + CLV_BYTES_AHEAD * step);
  if (step == 1) {
    BYTES_AT (units) = clip (samples[0]);
  } else if (step == 2) {
    SHORTS_AT (units) = first;
  } else {
    FETCH_FOR_WRITING (units + CLV_BYTES_AHEAD * step + 64);
    clv_store_whole_run (
        units, step, 16, (ClvUnits){ { as_uint16 (SHUFFLE (first, second, ZIP_LOW)) } });
    clv_store_whole_run (units + 16 * step, step, 16,
        (ClvUnits){ { as_uint16 (SHUFFLE (first, second, ZIP_HIGH)) } });
  }
}

/* Clips and stores the @components' @samples, as the run from (@x, @y) on. The set must have every
 * component of its units. */
INLINE void
write_bytes (Picture picture, int components, long x, int y, const Shorts samples[4])
{
  UNROLL
  for (int c = 0; c < 4; c++) {
    const int sharers = components & clv_find_sharers (picture, c);
    const int step = sample_step (picture, c);
    Shorts placed[4] = { 0 };

    if (!leads_units (picture, components, c))
      continue;
    UNROLL
    for (int sharer = 0; sharer < 4; sharer++) {
      if (sharers >> sharer & 1)
        placed[find_place (picture, sharer)] = samples[sharer];
    }
    write_units (clv_unit_address (picture, c, 0, y) + x * step, step, placed);
  }
}

/* Stores a run of pixels in a format such as YUY2. @chroma has U and V in turns. */
INLINE void
write_pairs (Picture picture, int x, int y, Shorts luma, Shorts chroma)
{
  const bool starts_with_luma = find_place (picture, 0) == 0;
  const Shorts placed[4] = { starts_with_luma ? luma : chroma, starts_with_luma ? chroma : luma };

  write_units (clv_unit_address (picture, 0, x, y), 2, placed);
}

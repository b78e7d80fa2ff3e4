/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading one component of neighbouring pixels into lanes, for any layout. */

#include <lanes.cl>

/* Reinterprets the bits of a run as lanes of @type. */
#define LANES_AS(type, value) PASTE (as_, LANES_OF (type)) (value)

#if SHAPE_CPU
#define LANES_SUM(v) \
  ((((v).s0 + (v).s1) + ((v).s2 + (v).s3)) + (((v).s4 + (v).s5) + ((v).s6 + (v).s7)))
#else
#define LANES_SUM(v) (v)
#endif

INLINE intn
is_finite (floatn x)
{
  return (LANES_AS (int, x) & 0x7fffffff) < as_int (INFINITY);
}

INLINE int
load_bits (global const uchar *address, int sample, int shift)
{
  return load_integer (address, sample == SAMPLE_F32 ? SAMPLE_U32 : sample, shift);
}

/* Loads LANES samples that lie @step bytes apart, as integers or as the bits of floats. The row has
 * @remaining pixels from @address on, at least one. Lanes past the row's end repeat its last
 * sample. */
INLINE intn
load_lanes (global const uchar *address, int step, int sample, int shift, int remaining)
{
#if NATIVE_VECTORS
  /* The vector loads read as far as the start of the pixel after the run, so that pixel must
   * exist. */
  if (remaining > LANES && sample == SAMPLE_U8 && step == 4)
    return LOAD (int, 8, address) & 0xff;
  if (remaining > LANES && sample == SAMPLE_U8 && step == 3) {
    const uchar16 first = LOAD (uchar, 16, address), last = LOAD (uchar, 16, address + 6);
    return CONVERT_LANES (int, (uchar8) (first.s0369, last.s69cf));
  }
  if (remaining > LANES && sample == SAMPLE_U8 && step == 1)
    return CONVERT_LANES (int, LOAD (uchar, 8, address));
  if (remaining > LANES && sample == SAMPLE_U16 && step == 2)
    return CONVERT_LANES (int, LOAD (ushort, 8, address)) >> shift;
  if (remaining > LANES && sample == SAMPLE_F32 && step == 4)
    return LOAD (int, 8, address);
#endif
#if SHAPE_CPU
#define LANE(n) load_bits (address + (n < remaining ? n : remaining - 1) * step, sample, shift)
  return (int8) (LANE (0), LANE (1), LANE (2), LANE (3), LANE (4), LANE (5), LANE (6), LANE (7));
#undef LANE
#else
  return load_bits (address, sample, shift);
#endif
}

INLINE floatn
samples_to_floats (intn bits, int sample)
{
  return sample == SAMPLE_F32 ? LANES_AS (float, bits) : CONVERT_LANES (float, bits);
}

/* Load the run of @component from pixel (x, y) on, in the samples' own units.
 * gst_clv_layout_define() must have described @frame with @prefix. @remaining is as for
 * load_lanes(). */
#define LOAD_INTS(prefix, frame, component, x, y, remaining) \
  load_lanes ((frame) + sample_offset (component, 0, y) + (size_t) (x) *prefix##_STEP, \
      prefix##_STEP, prefix##_SAMPLE, prefix##_SHIFT, remaining)
#define LOAD_FLOATS(prefix, frame, component, x, y, remaining) \
  samples_to_floats (LOAD_INTS (prefix, frame, component, x, y, remaining), prefix##_SAMPLE)

#if SHAPE_CPU
#define STORE_LANES(type, address, value) STORE (type, LANES, address, value)
#else
#define STORE_LANES(type, address, value) (*(global type *) (address) = (value))
#endif

/* Load and store a whole run of 16-bit or 32-bit samples that lie side by side, in either byte
 * order. Floats are passed as their bits. */
INLINE intn
load_packed (global const uchar *address, int sample)
{
  if (SAMPLE_SIZE (sample) == 4)
    return LOAD_LANES (int, address);

  const intn words = CONVERT_LANES (int, LOAD_LANES (ushort, address));
  return sample == SAMPLE_U16_BE ? SWAP_BYTES (words) : words;
}

INLINE void
store_packed (global uchar *address, int sample, intn bits)
{
  if (SAMPLE_SIZE (sample) == 4)
    STORE_LANES (int, address, bits);
  else
    STORE_LANES (ushort, address,
        CONVERT_LANES (ushort, sample == SAMPLE_U16_BE ? SWAP_BYTES (bits) : bits));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading and writing single samples of any GstClvLayout. gst_clv_layout_define() gives a program
 * the macros PREFIX_SAMPLE, PREFIX_SHIFT and PREFIX_MAX. Pass them as @sample, @shift and @max, and
 * the compiler keeps only the code for that format. */

#define SAMPLE_U8 0
#define SAMPLE_U16 1
#define SAMPLE_U16_BE 2
#define SAMPLE_U32 3
#define SAMPLE_F32 4
#define SAMPLE_SIZE(sample) ((sample) == SAMPLE_U8 ? 1 : (sample) >= SAMPLE_U32 ? 4 : 2)

/* Swaps the two bytes of a 16-bit value in a 32-bit integer, or of each such value in a vector. */
#define SWAP_BYTES(words) (((words) >> 8 | (words) << 8) & 0xffff)

#define INLINE static inline __attribute__ ((always_inline))
#define OUT_OF_LINE static __attribute__ ((noinline))
#define UNROLL _Pragma ("unroll")
#define NO_UNROLL _Pragma ("nounroll")

/* CPU drivers call fabs(), min() and max() out of line. */
#define MAGNITUDE(value) ((value) < 0 ? -(value) : (value))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
/* NaN gives @low. */
#define CLAMPED(value, low, high) SMALLER (LARGER (value, low), high)

/* The kernel's side of GstClvComponent. @offset, @stride and @step are in bytes. */
typedef struct {
  ulong offset;
  int stride;
  int step;
  int width;
  int height;
} Component;

/* GstClvLayout.components, passed whole. */
typedef struct {
  Component at[4];
} Components;

/* The bytes from the start of a frame's block to sample (@x, @y) of @component. */
INLINE size_t
sample_offset (Component component, int x, int y)
{
  return component.offset + (size_t) y * component.stride + (size_t) x * component.step;
}

/* Reads an integer sample, without its @shift unused low bits. @sample must not be SAMPLE_F32. */
INLINE uint
load_integer (global const uchar *address, int sample, int shift)
{
  if (sample == SAMPLE_U8)
    return *address;
  if (sample == SAMPLE_U32)
    return *(global const uint *) address;
  const uint word = *(global const ushort *) address;
  return (sample == SAMPLE_U16_BE ? SWAP_BYTES (word) : word) >> shift;
}

/* Writes an integer sample. @value is not clipped, so it must fit. @sample must not be
 * SAMPLE_F32. */
INLINE void
store_integer (global uchar *address, int sample, int shift, uint value)
{
  if (sample == SAMPLE_U8)
    *address = value;
  else if (sample == SAMPLE_U32)
    *(global uint *) address = value;
  else
    *(global ushort *) address = sample == SAMPLE_U16_BE ? SWAP_BYTES (value) : value << shift;
}

/* Reads a sample of any type, in its own units, such as 0 to 255. */
INLINE float
load_float (global const uchar *address, int sample, int shift)
{
  return sample == SAMPLE_F32 ? *(global const float *) address
                              : (float) load_integer (address, sample, shift);
}

/* The nearest whole number from 0 to @max, which is below 2^23; 0 for NaN. */
INLINE uint
round_sample (float value, float max)
{
  return (int) (CLAMPED (value, 0.0f, max) + 0.5f);
}

/* Writes a sample of any type. @value is in the sample's own units. Integers are rounded, and
 * clipped at 0 and @max. */
INLINE void
store_float (global uchar *address, int sample, int shift, float max, float value)
{
  if (sample == SAMPLE_F32)
    *(global float *) address = value;
  else
    store_integer (address, sample, shift, round_sample (value, max));
}

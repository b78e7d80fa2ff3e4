/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels of gst/common/mask/mask.c. They see a plane's rows as flat runs of samples, whichever
 * components those are. */

#include <lanes.cl>

#include "mask.cl"

/* A CPU's work-item has a strip of rows, and a GPU's a part of one row. */
#define FOR_EACH_ROW(y, height) FOR_EACH_RUN (column, y, get_global_size (0), height)

/* A run as it lies in memory. Rows start at whole words, so a run is read as words. */
#if SAMPLE == SAMPLE_U8
#define RAW uchar
#define RUN_WORDS 2
#elif SAMPLE == SAMPLE_F32
#define RAW uint
#define RUN_WORDS 8
#else
#define RAW ushort
#define RUN_WORDS 4
#endif

typedef union {
  VECTOR (RAW, MASK_RUN) all;
  RAW at[MASK_RUN];
} RawRun;

/* The row has @remaining samples from @address on. */
INLINE int8
load_run (global const uchar *address, int remaining)
{
  if (remaining >= MASK_RUN)
    return CONVERT (
        int, MASK_RUN, PASTE (as_, VECTOR (RAW, MASK_RUN)) (LOAD (uint, RUN_WORDS, address)));

  RawRun run = { (VECTOR (RAW, MASK_RUN)) 0 };
  for (int i = 0; i < remaining; i++)
    run.at[i] = ((global const RAW *) address)[i];
  return CONVERT (int, MASK_RUN, run.all);
}

INLINE void
store_run (global uchar *address, int remaining, int8 bits)
{
  if (remaining >= MASK_RUN) {
    STORE (uint, RUN_WORDS, address, PASTE (as_uint, RUN_WORDS) (CONVERT (RAW, MASK_RUN, bits)));
    return;
  }

  const RawRun run = { CONVERT (RAW, MASK_RUN, bits) };
  for (int i = 0; i < remaining; i++)
    ((global RAW *) address)[i] = run.at[i];
}

INLINE float8
decode (const PlaneArgs *plane, int8 bits)
{
  if (SAMPLE == SAMPLE_F32)
    return as_float8 (bits);
  return CONVERT (
      float, MASK_RUN, SAMPLE == SAMPLE_U16_BE ? SWAP_BYTES (bits) : bits >> plane->unused_bits);
}

INLINE int8
encode (const PlaneArgs *plane, float8 values)
{
  if (SAMPLE == SAMPLE_F32)
    return as_int8 (values);

  /* Adding 2^23 leaves the value in the low bits, rounded without bias. */
  const int8 whole = as_int8 (values + 0x1p23f) & 0xffff;
  return SAMPLE == SAMPLE_U16_BE ? SWAP_BYTES (whole) : whole << plane->unused_bits;
}

/* MASK_RUN pixels take one run of samples for each channel. Given the pixels' mask @m, returns the
 * mask of each sample in run number @part. */
INLINE float8
spread_over_samples (const PlaneArgs *plane, float8 m, int part)
{
  if (plane->channels == 1)
    return m;
  if (plane->channels == 3)
    return part == 0 ? m.s00011122 : part == 1 ? m.s23334445 : m.s55666777;

  const float4 four = part < plane->channels / 2 ? m.lo : m.hi;
  if (plane->channels == 4)
    return part & 1 ? four.s22223333 : four.s00001111;

  const float4 chroma = plane->packed_luma < 0 ? four : 0.5f * (four + four.yxwz);
  float8 both;
  both.even = plane->packed_luma == 0 ? four : chroma;
  both.odd = plane->packed_luma == 0 ? chroma : four;
  return both;
}

/* Blends the runs numbered @first up to @end of the MASK_RUN pixels from @x on. */
INLINE void
blend_pixels (const MaskRow *mask_row, const PlaneArgs *plane, global const uchar *in_row,
    global uchar *out_row, int x, int first, int end)
{
  const Coverage coverage = find_coverage (mask_row, x, MASK_RUN);

  if (coverage == ALL_ONE)
    return;
  const float8 of_pixels = coverage == ALL_ZERO ? 0.0f : mask_of_samples (mask_row, x);

  NO_UNROLL
  for (int part = first; part < end; part++) {
    const int sample = x * plane->channels + part * MASK_RUN, remaining = plane->samples - sample;
    global uchar *out = out_row + sample * sizeof (RAW);
    int8 bits = load_run (in_row + sample * sizeof (RAW), remaining);

    if (coverage == MAY_VARY) {
      const float8 m = spread_over_samples (plane, of_pixels, part), input = decode (plane, bits);
      const int8 result = load_run (out, remaining);
      const int8 blended = encode (plane, INTERPOLATE (input, decode (plane, result), m));

      /* Where no blend is needed, the bits are copied. That keeps infinities, NaN and unused
       * bits. */
      bits = (m <= 0.0f) | (result == bits) ? bits : m >= 1.0f ? result : blended;
    }
    store_run (out, remaining, bits);
  }
}

#if SHAPE_CPU

INLINE void
copy_pixels (
    const PlaneArgs *plane, global const uchar *in_row, global uchar *out_row, int first, int end)
{
  /* An odd width of packed 4:2:2 has chroma past its last pixel. */
  const long size =
      (end == plane->in.width ? plane->samples : end * plane->channels) * sizeof (RAW);
  long at = first * plane->channels * sizeof (RAW);

  /* Stores of whole cache lines go fastest. */
  for (; at + 16 <= size && (size_t) (out_row + at) % 64 >= 16; at += 16)
    STORE (uint, 4, out_row + at, LOAD (uint, 4, in_row + at));
  for (; at + 64 <= size; at += 64)
    STORE (uint, 16, out_row + at, LOAD (uint, 16, in_row + at));
  for (; at + 16 <= size; at += 16)
    STORE (uint, 4, out_row + at, LOAD (uint, 4, in_row + at));
  NO_UNROLL
  for (; at + 4 <= size; at += 4)
    *(global uint *) (out_row + at) = *(global const uint *) (in_row + at);
  NO_UNROLL
  for (; at < size; at++)
    out_row[at] = in_row[at];
}

/* The samples from @x up to @end, which lie in one tile. */
INLINE void
blend_tile (const MaskRow *mask_row, const PlaneArgs *plane, global const uchar *in_row,
    global uchar *out_row, int x, int end)
{
  const Coverage coverage = find_coverage (mask_row, x, end - x);

  if (coverage == ALL_ZERO)
    copy_pixels (plane, in_row, out_row, x, end);
  for (; coverage == MAY_VARY && x < end; x += MASK_RUN)
    blend_pixels (mask_row, plane, in_row, out_row, x, 0, plane->channels);
}

/* The pixels between regions, or inside a rectangle, are copied or left alone in one stretch. If
 * the mask has only hard rectangles, just the single runs at their edges need blending. */
kernel void
blend (MaskArgs mask, global const uint *table, global const float *matte, global const uint *trail,
    Planes planes, global const uchar *in, global uchar *out)
{
  const bool is_hard = IS_HARD (mask);

  NO_UNROLL
  for (int index = 0; index < planes.count; index++) {
    const PlaneArgs plane = planes.at[index];
    const int tile = is_hard ? MASK_RUN : MASK_TILE >> plane.shift_x, width = plane.in.width;

    FOR_EACH_ROW (y, plane.in.height)
    {
      const MaskRow mask_row =
          make_mask_row (mask, table, matte, trail, plane.shift_x, plane.shift_y, y);
      global const uchar *in_row = in + sample_offset (plane.in, 0, y);
      global uchar *out_row = out + sample_offset (plane.out, 0, y);

      for (int x = 0; x < width;) {
        const int first = find_reached_run (&mask_row, x, width);
        const int end = first < width ? skip_covered_runs (&mask_row, first, width) : width;
        const int2 copied = mask.inverts ? (int2) (first, end) : (int2) (x, first);

        if (copied.y > copied.x)
          copy_pixels (&plane, in_row, out_row, copied.x, copied.y);
        x = SMALLER ((end | (tile - 1)) + 1, width);
        if (end < width)
          blend_tile (&mask_row, &plane, in_row, out_row, end, x);
      }
    }
  }
}

#else

/* A work-item has one run of samples in a few rows, so that neighbours read neighbouring bytes. The
 * planes follow each other down the grid. */
INLINE void
blend_rows (MaskArgs mask, global const uint *table, global const float *matte,
    global const uint *trail, const Planes *planes, global const uchar *in, global uchar *out)
{
  int top = get_global_id (1) * BLENDED_ROWS;
  int index = 0;

  UNROLL
  for (int i = 1; i < 4; i++) {
    const int height = planes->at[i - 1].in.height;

    if (index == i - 1 && i < planes->count && top >= height) {
      top -= (height + BLENDED_ROWS - 1) / BLENDED_ROWS * BLENDED_ROWS;
      index = i;
    }
  }

  const PlaneArgs plane = planes->at[index];
  const int run = get_global_id (0), x = run / plane.channels * MASK_RUN;
  const int rows = SMALLER (plane.in.height - top, BLENDED_ROWS), part = run % plane.channels;
  if (run * MASK_RUN >= plane.samples)
    return;
  in += sample_offset (plane.in, 0, top);
  out += sample_offset (plane.out, 0, top);

  const MaskRow first =
      make_mask_row (mask, table, matte, trail, plane.shift_x, plane.shift_y, top);
  const int4 box = (int4) (box_of_samples (&first, x, MASK_RUN).xyz,
      SMALLER ((top + BLENDED_ROWS) << plane.shift_y, mask.height));
  const Coverage coverage = find_box_coverage (&first, box);

  if (coverage == ALL_ONE)
    return;
  /* A copy loads all rows before it stores the first, so that the loads overlap. */
  if (coverage == ALL_ZERO && rows == BLENDED_ROWS && (run + 1) * MASK_RUN <= plane.samples) {
    const int offset = run * MASK_RUN * sizeof (RAW);
    VECTOR (uint, RUN_WORDS) runs[BLENDED_ROWS];

    UNROLL
    for (int i = 0; i < BLENDED_ROWS; i++)
      runs[i] = LOAD (uint, RUN_WORDS, in + (long) i * plane.in.stride + offset);
    UNROLL
    for (int i = 0; i < BLENDED_ROWS; i++)
      STORE (uint, RUN_WORDS, out + (long) i * plane.out.stride + offset, runs[i]);
    return;
  }
  NO_UNROLL
  for (int i = 0; i < rows; i++, in += plane.in.stride, out += plane.out.stride) {
    const MaskRow mask_row =
        make_mask_row (mask, table, matte, trail, plane.shift_x, plane.shift_y, top + i);

    blend_pixels (&mask_row, &plane, in, out, x, part, part + 1);
  }
}

kernel void
blend (MaskArgs mask, global const uint *table, global const float *matte, global const uint *trail,
    Planes planes, global const uchar *in, global uchar *out)
{
  blend_rows (mask, table, matte, trail, &planes, in, out);
}

/* The code for ellipses and feathers takes so many registers that few work-items fit the GPU, which
 * slows the copy too. Hard rectangles do without it. */
kernel void
blend_hard (MaskArgs mask, global const uint *table, global const float *matte,
    global const uint *trail, Planes planes, global const uchar *in, global uchar *out)
{
  mask.is_ellipse = mask.reach = mask.matte_height = mask.has_trail = 0;
  blend_rows (mask, table, matte, trail, &planes, in, out);
}

#endif

kernel void
draw (MaskArgs mask, global const uint *table, global const float *matte, global const uint *trail,
    Component plane, int shift_x, int shift_y, global float *floats, int pitch)
{
  FOR_EACH_ROW (y, plane.height)
  {
    const MaskRow mask_row = make_mask_row (mask, table, matte, trail, shift_x, shift_y, y);

    for (int x = get_global_id (0) * MASK_RUN; x < plane.width; x += get_global_size (0) * MASK_RUN)
      *(global float8 *) (floats + (size_t) y * pitch + x) = mask_of_samples (&mask_row, x);
  }
}

/* The largest word among those that pixel (@x, @y) covers in a trail of another size. */
INLINE uint
scale_trail (const MaskArgs *mask, global const uint *old, int2 old_size, int x, int y)
{
  const int2 size = (int2) (mask->width, mask->height), at = (int2) (SMALLER (x, size.x - 1), y);
  const int2 first = at * old_size / size, last = ((at + 1) * old_size - 1) / size;
  const int pitch = (old_size.x + MASK_TILE - 1) / MASK_TILE * MASK_TILE;
  uint largest = 0;

  for (int row = first.y; row <= last.y; row++) {
    NO_UNROLL
    for (int column = first.x; column <= last.x; column++)
      largest = LARGER (largest, old[row * pitch + column]);
  }
  return largest;
}

/* Ages the trail, drops what is older than @most_age, and adds the regions. @old_size is the
 * trail's size so far, or 0 if it is empty. A trail of the picture's size is updated in place. A
 * trail of another size is scaled from @old. */
kernel void
hold (MaskArgs mask, global const uint *table, global const float *matte, global const uint *trail,
    uint most_age, int2 old_size, global const uint *old, global uint *updated)
{
  FOR_EACH_ROW (y, mask.height)
  {
    const MaskRow mask_row = make_mask_row (mask, table, matte, trail, 0, 0, y);

    for (int x = get_global_id (0) * MASK_RUN; x < mask.pitch;
         x += get_global_size (0) * MASK_RUN) {
      global uint8 *place = (global uint8 *) (updated + y * mask.pitch + x);
      const float8 m = mask_of_pixels (&mask_row, x, mask_row.upper);
      const uint8 fresh = as_uint8 (CONVERT (int, MASK_RUN, m *TRAIL_ONE + 0.5f)) << 16 | TRAIL_NEW;
      union {
        uint8 all;
        uint at[MASK_RUN];
      } words = { (uint8) 0 };

      if (old_size.x == mask.width && old_size.y == mask.height) {
        words.all = *place;
      } else if (old_size.x > 0) {
        NO_UNROLL
        for (int i = 0; i < MASK_RUN; i++)
          words.at[i] = scale_trail (&mask, old, old_size, x + i, y);
      }
      const uint8 aged = (words.all & TRAIL_NEW) > TRAIL_NEW - most_age ? words.all - 1 : (uint8) 0;
      *place = LARGER (aged, fresh);
    }
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole runs of units in the GPU shape, in accesses of up to 16 bytes. */

/* Up to 16 of the @size bytes at @address. */
INLINE uint4
clv_load_bytes (global const uchar *address, int size)
{
  global const uint *words = (global const uint *) address;
  global const ushort *halves = (global const ushort *) address;
  uint4 raw = 0;

  if (size >= 16)
    raw = *(global const uint4 *) address;
  else if (size == 12)
    raw.xyz = (uint3) (words[0], words[1], words[2]);
  else if (size == 8)
    raw.lo = *(global const uint2 *) address;
  else if (size == 6)
    raw.lo = (uint2) (halves[0] | (uint) halves[1] << 16, halves[2]);
  else
    raw.x = size == 4 ? *words : size == 2 ? *halves : *address;
  return raw;
}

INLINE ClvUnits
clv_load_whole_run (global const uchar *address, int step, int lanes)
{
  const uint4 raw = clv_load_bytes (address, step * lanes);
  global const uint4 *quads = (global const uint4 *) address;
  ClvUnits units = { { 0 } };

  if (step == 1) {
    units.words[0] = raw.xxxx >> (uint4) (0, 8, 16, 24);
  } else if (step == 2) {
    units.words[0] = raw.xxyy >> (uint4) (0, 16, 0, 16);
  } else if (step == 3) {
    units.words[0] = (uint4) (raw.x, as_ulong (raw.xy) >> 24, as_ulong (raw.yz) >> 16, raw.z >> 8);
  } else if (step == 4) {
    units.words[0] = raw;
#ifdef CLV_HAS_WIDE_UNITS
  } else if (step == 8) {
    const uint4 next = lanes == 4 ? quads[1] : raw;

    units = (ClvUnits){ { (uint4) (raw.even, next.even), (uint4) (raw.odd, next.odd) } };
  } else if (step == 12) {
    const uint4 b = quads[1], c = quads[2];

    units = (ClvUnits){ { (uint4) (raw.xw, b.z, c.y), (uint4) (raw.y, b.xw, c.z),
        (uint4) (raw.z, b.y, c.xw) } };
  } else {
    units = (ClvUnits){ { raw, quads[1], quads[2], quads[3] } };
    clv_transpose_quads (units.words);
#endif
  }
  return units;
}

INLINE void
clv_store_whole_run (global uchar *address, int step, int lanes, ClvUnits units)
{
  global uint *words = (global uint *) address;
  global uint4 *quads = (global uint4 *) address;
  const uint4 a = units.words[0], b = units.words[1 % CLV_UNIT_WORDS],
              c = units.words[2 % CLV_UNIT_WORDS];
  const uint bytes = a.x | a.y << 8 | a.z << 16 | a.w << 24;

  if (step == 1 && lanes == 4) {
    *words = bytes;
  } else if (step == 1 && lanes == 2) {
    *(global ushort *) address = a.x | a.y << 8;
  } else if (step == 1) {
    *address = a.x;
  } else if (step == 2 && lanes == 4) {
    *(global uint2 *) address = a.even | a.odd << 16;
  } else if (step == 2) {
    *words = a.x | a.y << 16;
  } else if (step == 3) {
    words[0] = a.x | a.y << 24;
    words[1] = a.y >> 8 | a.z << 16;
    words[2] = a.z >> 16 | a.w << 8;
  } else if (step == 4 && lanes == 4) {
    quads[0] = a;
  } else if (step == 4) {
    *(global uint2 *) address = a.lo;
#ifdef CLV_HAS_WIDE_UNITS
  } else if (step == 8) {
    quads[0] = (uint4) (a.x, b.x, a.y, b.y);
    quads[1] = (uint4) (a.z, b.z, a.w, b.w);
  } else if (step == 12) {
    quads[0] = (uint4) (a.x, b.x, c.x, a.y);
    quads[1] = (uint4) (b.y, c.y, a.z, b.z);
    quads[2] = (uint4) (c.z, a.w, b.w, c.w);
  } else {
    clv_transpose_quads (units.words);
    UNROLL
    for (int i = 0; i < 4; i++)
      quads[i] = units.words[i];
#endif
  }
}

/* The @width bits of @words from @bit on. A GPU masks and adds faster than it converts integers, so
 * the bits go into the mantissa of the power of two in which they count as whole numbers. */
INLINE ClvFloats
clv_bits_to_floats (ClvWords words, uint bit, uint width)
{
  const uint low = bit % 16, power = (127 + 23 - low) << 23;

  return as_float4 ((words >> (bit - low) & ((1u << width) - 1) << low) | power) - as_float (power);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole runs of samples that lie side by side, in either byte order. Floats are given as their bits.
 */

#include <lane-loads.cl>

#if SHAPE_CPU
#define STORE_LANES(type, address, value) STORE (type, LANES, address, value)
#else
#define STORE_LANES(type, address, value) (*(global type *) (address) = (value))
#endif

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

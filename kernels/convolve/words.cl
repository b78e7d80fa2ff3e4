/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Arithmetic on sixteen 16-bit words at once. Each function is a few instructions on a CPU.
 * Builtins name the instructions that a compiler would not find in the plain C. */

#include <pixel.cl>
#include <vector.cl>

#if NATIVE_VECTORS && defined(__AVX2__)
#define AVX2(name, a, b) as_ushort16 (__builtin_ia32_##name##256(as_short16 (a), as_short16 (b)))
#endif

/* @values × @factors / 65536, rounded down. */
INLINE ushort16
scale_words (ushort16 values, ushort16 factors)
{
#ifdef AVX2
  return AVX2 (pmulhuw, values, factors);
#else
  return CONVERT (ushort, 16, CONVERT (uint, 16, values) * CONVERT (uint, 16, factors) >> 16);
#endif
}

/* Rounded up. */
INLINE ushort16
mean_of_words (ushort16 a, ushort16 b)
{
#ifdef AVX2
  return AVX2 (pavgw, a, b);
#else
  return CONVERT (ushort, 16, (CONVERT (uint, 16, a) + CONVERT (uint, 16, b) + 1) >> 1);
#endif
}

/* Shuffles are cheapest within half a vector. So of 32 bytes, part 0 is the first and the third
 * eight, and part 1 the second and the fourth. */

/* One @part of the bytes at @address, each in 8.8 fixed point with @fraction. */
INLINE ushort16
load_part (global const uchar *address, int part, uchar fraction)
{
#ifdef AVX2
  typedef uchar Bytes __attribute__ ((vector_size (32)));
  const Bytes bytes = __builtin_astype (LOAD (uint, 8, address), Bytes);
  const Bytes fractions = __builtin_astype ((uint8) (fraction * 0x01010101u), Bytes);

#define PAIRS(n) n, n + 32, n + 1, n + 33, n + 2, n + 34, n + 3, n + 35
#define PART(n) \
  __builtin_shufflevector ( \
      fractions, bytes, PAIRS (n), PAIRS (n + 4), PAIRS (n + 16), PAIRS (n + 20))
  return __builtin_astype (part ? PART (8) : PART (0), ushort16);
#undef PART
#undef PAIRS
#else
  const uchar16 bytes =
      (uchar16) (LOAD (uchar, 8, address + 8 * part), LOAD (uchar, 8, address + 8 * part + 16));

  return CONVERT (ushort, 16, bytes) << (ushort) 8 | (ushort) fraction;
#endif
}

/* Stores 32 words in order. */
INLINE void
store_parts (global ushort *address, ushort16 first, ushort16 second)
{
  const uint8 a = as_uint8 (first), b = as_uint8 (second);

  STORE (ushort, 16, address, as_ushort16 ((uint8) (a.lo, b.lo)));
  STORE (ushort, 16, address + 16, as_ushort16 ((uint8) (a.hi, b.hi)));
}

/* Stores 32 bytes. */
INLINE void
store_high_bytes (global uchar *address, ushort16 first, ushort16 second)
{
  first >>= (ushort) 8;
  second >>= (ushort) 8;
#ifdef AVX2
  STORE (ulong, 4, address, as_ulong4 (AVX2 (packuswb, first, second)).xzyw);
#else
  STORE (uchar, 16, address, CONVERT (uchar, 16, first));
  STORE (uchar, 16, address + 16, CONVERT (uchar, 16, second));
#endif
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Arithmetic on sixteen 16-bit words at once. Each function is an instruction or a few on a CPU,
 * and names them where a compiler would not find them in the plain C. */

#include "pixel.cl"
#include "vector.cl"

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

/* Stores 32 words, from @even and @odd in turn. Shuffles are cheapest within half a vector. */
INLINE void
store_interleaved (global ushort *address, ushort16 even, ushort16 odd)
{
  ushort16 first, second;

  first.even = even.s012389ab;
  first.odd = odd.s012389ab;
  second.even = even.s4567cdef;
  second.odd = odd.s4567cdef;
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

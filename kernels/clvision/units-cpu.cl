/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole runs of units in the CPU shape, as vectors. */

/* Shuffle patterns that spread four pixels of three bytes over four words. The pixels start at byte
 * 0 of the sixteen that are loaded, or at byte 4 for CLV_SPREAD_LAST_THREE. */
#define CLV_SPREAD_THREE(i) ((i) / 4 * 3 + ((i) % 4 < 3 ? (i) % 4 : 2))
#define CLV_SPREAD_LAST_THREE(i) (CLV_SPREAD_THREE (i) + 4)
#define CLV_SPREAD(address, pattern) \
  as_uint4 (CLV_SHUFFLE (uchar, LOAD (uchar, 16, address), (uchar16) 0, pattern))

/* The first @lanes lanes, which are 16, 8 or 4. */
#define CLV_LOAD_LANES(type, address, lanes) \
  ((lanes) == 16       ? LOAD (type, 16, address) \
          : lanes == 8 ? (type##16) (LOAD (type, 8, address), (type##8) 0) \
                       : (type##16) (LOAD (type, 4, address), (type##4) 0, (type##8) 0))
#define CLV_STORE_LANES(type, address, lanes, value) \
  if (lanes == 16) \
    STORE (type, 16, address, CONVERT (type, 16, value)); \
  else if (lanes == 8) \
    STORE (type, 8, address, CONVERT (type, 8, (value).lo)); \
  else \
    STORE (type, 4, address, CONVERT (type, 4, (value).lo.lo))

INLINE ClvUnits
clv_load_whole_run (global const uchar *address, int step, int lanes)
{
#define WORDS(n) LOAD (uint, 16, address + 64 * (n))
  ClvUnits units = { { 0 } };

  if (step == 1) {
    units.words[0] = CONVERT (uint, 16, CLV_LOAD_LANES (uchar, address, lanes));
  } else if (step == 2) {
    units.words[0] = CONVERT (uint, 16, CLV_LOAD_LANES (ushort, address, lanes));
#ifdef CLV_HAS_TRIPLES
  } else if (step == 3) {
    units.words[0] = (uint16) (CLV_SPREAD (address, CLV_SPREAD_THREE),
        CLV_SPREAD (address + 12, CLV_SPREAD_THREE), CLV_SPREAD (address + 24, CLV_SPREAD_THREE),
        CLV_SPREAD (address + 32, CLV_SPREAD_LAST_THREE));
#endif
  } else if (step == 4) {
    units.words[0] = CLV_LOAD_LANES (uint, address, lanes);
#ifdef CLV_HAS_WIDE_UNITS
  } else if (step == 8) {
    const uint16 first = WORDS (0), second = lanes == 16 ? WORDS (1) : first;

    units.words[0] = CLV_SHUFFLE (uint, first, second, CLV_EVENS);
    units.words[1] = CLV_SHUFFLE (uint, first, second, CLV_ODDS);
  } else if (step == 12) {
    const uint16 a = WORDS (0), b = WORDS (1), c = WORDS (2);

    units.words[0] = (uint16) (a.s0369, a.scf, b.s258b, b.se, c.s1, c.s47ad);
    units.words[1] = (uint16) (a.s147a, a.sd, b.s0369, b.scf, c.s2, c.s58be);
    units.words[2] = (uint16) (a.s258b, a.se, b.s147a, b.sd, c.s0369, c.scf);
  } else {
    UNROLL
    for (int i = 0; i < 4; i++) {
#define QUAD(n) LOAD (uint, 4, address + 16 * (4 * (n) + i))
      units.words[i] = (uint16) (QUAD (0), QUAD (1), QUAD (2), QUAD (3));
#undef QUAD
    }
    clv_transpose_quads (units.words);
#endif
  }
  return units;
#undef WORDS
}

INLINE void
clv_store_whole_run (global uchar *address, int step, int lanes, ClvUnits units)
{
  uint16 *words = units.words;

  if (step == 1) {
    CLV_STORE_LANES (uchar, address, lanes, words[0]);
  } else if (step == 2) {
    CLV_STORE_LANES (ushort, address, lanes, words[0]);
#ifdef CLV_HAS_TRIPLES
  } else if (step == 3) {
    const uchar16 a = as_uchar16 (words[0].s0123), b = as_uchar16 (words[0].s4567);
    const uchar16 c = as_uchar16 (words[0].s89ab), d = as_uchar16 (words[0].scdef);

    STORE (uchar, 16, address, (uchar16) (a.s01245689, a.sacde, b.s0124));
    STORE (uchar, 16, address + 16, (uchar16) (b.s5689acde, c.s01245689));
    STORE (uchar, 16, address + 32, (uchar16) (c.sacde, d.s0124, d.s5689acde));
#endif
  } else if (step == 4) {
    CLV_STORE_LANES (uint, address, lanes, words[0]);
#ifdef CLV_HAS_WIDE_UNITS
  } else if (step == 8) {
    STORE (uint, 16, address, CLV_SHUFFLE (uint, words[0], words[1], CLV_ZIP_LOW));
    STORE (uint, 16, address + 64, CLV_SHUFFLE (uint, words[0], words[1], CLV_ZIP_HIGH));
  } else {
    clv_transpose_quads (words);
    /* In a unit of three words, the next pixel's store covers the fourth. */
    UNROLL
    for (int i = 0; i < 16; i++, address += step) {
      const uint16 all = words[i % 4];
      const uint4 unit = i < 4 ? all.s0123 : i < 8 ? all.s4567 : i < 12 ? all.s89ab : all.scdef;

      if (step == 16 || i < 15) {
        STORE (uint, 4, address, unit);
      } else {
        STORE (uint, 2, address, unit.lo);
        ((global uint *) address)[2] = unit.z;
      }
    }
#endif
  }
}

/* The @width bits of @words from @bit on. */
INLINE ClvFloats
clv_bits_to_floats (ClvWords words, uint bit, uint width)
{
  return CONVERT (float, 16, as_int16 (words >> bit & ((1u << width) - 1)));
}

/* Four clipped bytes a word, from the lowest on. */
INLINE ClvWords
clv_pack_bytes (ClvInts a, ClvInts b, ClvInts c, ClvInts d)
{
#if NATIVE_VECTORS && defined(__AVX2__)
  typedef char Bytes __attribute__ ((vector_size (32)));
#define QUADS(n) n, n + 4, n + 8, n + 12
#define ORDER(n) QUADS (n), QUADS (n + 1), QUADS (n + 2), QUADS (n + 3)
#define PACKED(h) \
  __builtin_ia32_packuswb256 ( \
      __builtin_ia32_packssdw256 (a.h, b.h), __builtin_ia32_packssdw256 (c.h, d.h))
  const Bytes low = PACKED (lo), high = PACKED (hi);

  return (uint16) (as_uint8 (__builtin_shufflevector (low, low, ORDER (0), ORDER (16))),
      as_uint8 (__builtin_shufflevector (high, high, ORDER (0), ORDER (16))));
#undef PACKED
#undef ORDER
#undef QUADS
#else
  return as_uint16 (CLAMPED (a, 0, 255) | CLAMPED (b, 0, 255) << 8 | CLAMPED (c, 0, 255) << 16 |
      CLAMPED (d, 0, 255) << 24);
#endif
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Wide vectors that compile to single instructions. CPU drivers split convert_TYPEn(), vloadn()
 * and vstoren() into narrow pieces or call them out of line, so Clang's own forms stand in where
 * they exist. TYPE is a scalar type and N a width of 2, 4, 8 or 16; both may be macros. */

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED (a, b)
#define VECTOR(type, n) PASTE (type, n)

#if SHAPE_CPU && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))

#define NATIVE_VECTORS 1
#define CONVERT(type, n, value) __builtin_convertvector(value, VECTOR (type, n))
#define UNALIGNED(type, n) \
  struct __attribute__ ((packed, may_alias)) { \
    VECTOR (type, n) lanes; \
  }
/* From and to global memory, at an address aligned to TYPE. */
#define LOAD(type, n, address) (((global const UNALIGNED (type, n) *) (address))->lanes)
#define STORE(type, n, address, value) (((global UNALIGNED (type, n) *) (address))->lanes = (value))
/* Hints for the cache, which may name any address. */
#define FETCH_FOR_LATER(address) __builtin_prefetch ((const void *) (size_t) (address), 0, 2)
#define FETCH_FOR_WRITING(address) __builtin_prefetch ((const void *) (size_t) (address), 1, 3)
/* The compiler moves no instruction past this point. Use it where reordering would need more
 * registers than exist. */
#define KEEP_ORDER() __asm__ volatile("")

#else

#define NATIVE_VECTORS 0
#define CONVERT(type, n, value) PASTE (convert_, VECTOR (type, n)) (value)
#define LOAD(type, n, address) PASTE (vload, n) (0, (global const type *) (address))
#define STORE(type, n, address, value) PASTE (vstore, n) (value, 0, (global type *) (address))
#define FETCH_FOR_LATER(address)
#define FETCH_FOR_WRITING(address)
#define KEEP_ORDER()

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the kernels for floats share.
 *
 * Frames are taken in runs of half a window. A window then consists of the current run so far, the
 * whole previous run, and a tail of the run before the previous one. Each frame is added to the
 * current run. Each frame also makes one more tail sum of the previous run, going backwards, so
 * that every frame costs the same. */

#include "cumsum-rows.cl"

/* A number of about 48 bits. */
typedef struct {
  Floats high;
  Floats low;
} Sum;

INLINE Sum
sum_of (Floats high, Floats low)
{
  const Sum sum = { high, low };
  return sum;
}

/* @value where @condition holds, and zero elsewhere. */
INLINE Floats
only_where (Ints condition, Floats value)
{
  return AS (float, condition &AS (int, value));
}

INLINE Ints
is_finite (Floats value)
{
  return (AS (int, value) & 0x7f800000) != 0x7f800000;
}

/* Knuth's two-sum. The error term of an infinite sum is dropped, or the sum would become NaN. */
INLINE Sum
add (Sum sum, Floats value)
{
  const Floats rounded = sum.high + value;
  const Floats share = rounded - sum.high;
  const Floats error = (sum.high - (rounded - share)) + (value - share) + sum.low;
  const Floats low = only_where (is_finite (error), error);
  const Floats high = rounded + low;

  return sum_of (high, only_where (is_finite (high), low - (high - rounded)));
}

/* Zeros, NaN and infinity are holes, and in depth so is 65535. */
INLINE Ints
is_present (Floats value)
{
  const Ints is_number = (AS (uint, value) & 0x7fffffff) - 1 < 0x7f7fffff;

  return IGNORE_SATURATED ? is_number & (value != (float) USHRT_MAX) : is_number;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Logarithms and powers of a run, within 3e-7. A CPU driver's built-in functions take many times as
 * long. */

#include <samples.cl>

/* Stands for 0 where a logarithm is taken. */
#define CLV_TINY 0x1p-50f

/* @x is positive, and no subnormal. */
INLINE ClvFloats
clv_log2 (ClvFloats x)
{
#if SHAPE_CPU
  const ClvInts exponent = (CLV_AS (int, x) - as_int (M_SQRT1_2_F)) >> 23;
  const ClvFloats mantissa = CLV_AS (float, CLV_AS (int, x) - (exponent << 23));
  const ClvFloats s = (mantissa - 1) / (mantissa + 1), square = s * s;
  const float k = 2 * M_LOG2E_F;

  /* The series of the inverse hyperbolic tangent. */
  return CLV_CONVERT (float, exponent) +
      s * (k + square * (k / 3 + square * (k / 5 + square * (k / 7))));
#else
  return native_log2 (x);
#endif
}

/* @x is within ±126. */
INLINE ClvFloats
clv_exp2 (ClvFloats x)
{
#if SHAPE_CPU
  /* The sum's lowest bits are the nearest whole number. */
  const ClvFloats raised = x + 0x1.8p23f, f = x - (raised - 0x1.8p23f);
  const ClvFloats power = 1 +
      f *
          (0.69314697f +
              f * (0.24022242f + f * (0.055507337f + f * (0.0096715126f + f * 0.0013264727f))));

  return CLV_AS (float, CLV_AS (int, power) + (CLV_AS (int, raised) << 23));
#else
  return native_exp2 (x);
#endif
}

/* For an @exponent from 0 to 2.5. An @x of 0 or less counts as CLV_TINY. */
INLINE ClvFloats
clv_pow (ClvFloats x, float exponent)
{
  return clv_exp2 (exponent * clv_log2 (CLV_MAX (x, CLV_TINY)));
}

INLINE ClvFloats
clv_sqrt (ClvFloats x)
{
#if NATIVE_VECTORS && defined(__AVX512F__)
  return __builtin_ia32_sqrtps512 (x, /* round as usual */ 4);
#elif NATIVE_VECTORS && defined(__AVX__)
  return (float16) (__builtin_ia32_sqrtps256 (x.lo), __builtin_ia32_sqrtps256 (x.hi));
#else
  return sqrt (x);
#endif
}

INLINE ClvFloats
clv_divide (ClvFloats a, ClvFloats b)
{
#if SHAPE_CPU
  return a / b;
#else
  return native_divide (a, b);
#endif
}

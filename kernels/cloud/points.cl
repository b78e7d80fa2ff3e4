/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading and writing the points of a cloud in any format. */

#include <cloud.cl>

#include "arguments.h"

INLINE global const uint *
point_at (global const uchar *cloud, GstClvPoints points, uint index)
{
  return (global const uint *) (cloud + points.offset) + (size_t) index * points.words;
}

INLINE float3
load_vector (global const uint *words)
{
  return as_float3 ((uint3) (words[0], words[1], words[2]));
}

/* By the bits, since some compilers assume that arithmetic never meets a NaN. */
INLINE bool
is_finite_vector (float3 vector)
{
  const uint3 exponents = as_uint3 (vector) & 0x7f800000u;

  return LARGER (LARGER (exponents.x, exponents.y), exponents.z) != 0x7f800000u;
}

/* Zeros where the point has no normal that can be used. */
INLINE float3
load_normal (global const uint *point, uint normal_word)
{
  const float3 normal = normal_word ? load_vector (point + normal_word) : (float3) 0;

  return is_finite_vector (normal) ? normal : (float3) 0;
}

INLINE void
store_vector (global uint *words, float3 vector)
{
  words[0] = as_uint (vector.x);
  words[1] = as_uint (vector.y);
  words[2] = as_uint (vector.z);
}

INLINE float3
unit_or_zero (float3 vector)
{
  const float square = vector.x * vector.x + vector.y * vector.y + vector.z * vector.z;

  return square > 0 ? vector / sqrt (square) : (float3) 0;
}

INLINE void
store_point (global uchar *cloud, GstClvPoints points, uint index, float3 position, uint color,
    float3 normal)
{
  global uint *point = (global uint *) point_at (cloud, points, index);

  store_vector (point, position);
  if (points.color)
    point[points.color] = color;
  if (points.normal)
    store_vector (point + points.normal, normal);
}

INLINE void
store_hole (global uchar *cloud, GstClvPoints points, uint index)
{
  store_point (cloud, points, index, as_float3 ((uint3) 0x7fc00000u), OPAQUE_BLACK, (float3) 0);
}

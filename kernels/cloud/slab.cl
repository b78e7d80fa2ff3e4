/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <lane-loads.cl>

#include "plane.h"

/* heights_over() and is_in_slab() round alike, so that all kernels agree on the points in a
 * slab. */
#define HEIGHT(slab, x, y, z) \
  (((x) - (slab)->centre[0]) * (slab)->normal[0] + ((y) - (slab)->centre[1]) * (slab)->normal[1] + \
      ((z) - (slab)->centre[2]) * (slab)->normal[2])

INLINE floatn
heights_over (const GstClvSlab *slab, floatn x, floatn y, floatn z)
{
#pragma OPENCL FP_CONTRACT OFF
  return HEIGHT (slab, x, y, z);
}

/* By the bits, so that a height that is NaN lies outside with any compiler. */
INLINE intn
are_within (floatn heights, float distance)
{
  return (LANES_AS (int, heights) & 0x7fffffff) <= as_int (distance);
}

INLINE bool
is_in_slab (const GstClvSlab *slab, float3 point)
{
#pragma OPENCL FP_CONTRACT OFF
  return (as_int (HEIGHT (slab, point.x, point.y, point.z)) & 0x7fffffff) <=
      as_int (slab->distance);
}

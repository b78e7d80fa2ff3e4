/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves points, and makes holes of those that end outside a box. */

#include <segments.cl>

#include "points.cl"

INLINE float3
apply_to_vector (Affine affine, float3 vector)
{
  return apply_affine (affine, (float4) (vector, 0)).xyz;
}

INLINE bool
is_inside (const GstClvSelection *selection, float3 p)
{
  return (p.x >= selection->box.low[0]) & (p.x <= selection->box.high[0]) &
      (p.y >= selection->box.low[1]) & (p.y <= selection->box.high[1]) &
      (p.z >= selection->box.low[2]) & (p.z <= selection->box.high[2]);
}

/* The formats may differ. */
kernel void
select_points (global const uchar *restrict in, GstClvPoints from, global uchar *restrict out,
    GstClvPoints to, GstClvSelection selection, uint length)
{
  FOR_EACH_IN_SEGMENT (i, from.count, length)
  {
    global const uint *point = point_at (in, from, i);
    const float3 given = load_vector (point);
    const float3 position = apply_to_vector (selection.positions, given);

    if (!is_finite_vector (given) || !is_finite_vector (position) ||
        !is_inside (&selection, position)) {
      store_hole (out, to, i);
      continue;
    }

    float3 normal = load_normal (point, from.normal);
    if (from.normal && selection.turns_normals)
      normal = unit_or_zero (apply_to_vector (selection.normals, normal));
    store_point (out, to, i, position, from.color ? point[from.color] : OPAQUE_BLACK, normal);
  }
}

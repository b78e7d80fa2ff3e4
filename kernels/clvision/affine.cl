/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Affine maps of points (gst/clvision/filter/transform.h) and of colours
 * (gst/clvision/picture/color.h). */

#include <pixel.cl>

/* [M | b], row by row. */
typedef struct {
  float at[12];
} Affine;

/* Maps three numbers or three vectors of lanes, and gives the result's component @row. */
#define AFFINE_ROW(affine, row, x, y, z) \
  ((affine).at[4 * (row)] * (x) + \
      ((affine).at[4 * (row) + 1] * (y) + \
          ((affine).at[4 * (row) + 2] * (z) + (affine).at[4 * (row) + 3])))

/* Maps the first three components, and keeps the fourth. */
INLINE float4
apply_affine (Affine affine, float4 v)
{
#define COLUMN(i) (float4) (affine.at[i], affine.at[4 + i], affine.at[8 + i], 0)
  const float4 mapped = COLUMN (0) * v.x + (COLUMN (1) * v.y + (COLUMN (2) * v.z + COLUMN (3)));
#undef COLUMN

  return (float4) (mapped.xyz, v.w);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a colour camera sees points. gst/camera/color-input.c fills the struct. */

#include "depth-input.cl"

#include "lens.cl"

INLINE intn
is_in_picture (const Color *color, Pairs at)
{
  return is_finite (at.x) & (at.x >= -0.5f) & (at.x + 0.5f < (float) color->picture[0].width) &
      (at.y >= -0.5f) & (at.y + 0.5f < (float) color->picture[0].height);
}

/* From the depth camera's rays to colour pixels in x and y, and the colour camera's depth in z. */
INLINE Points
project (const Color *color, Pairs rays, floatn z)
{
  const Points near = place_points (&color->pose, rays, z);
  const Pairs at = project_point (color, near.x, near.y, near.z);
  const Points projected = { at.x, at.y, near.z };
  return projected;
}

/* Stores the least of @tops and the greatest of @bottoms. With such a span for each projected row,
 * a work-item that draws a strip of the colour camera's view passes over the rows that miss it. */
INLINE void
store_span (global float *span, floatn tops, floatn bottoms)
{
  const FloatLanes top = { tops }, bottom = { bottoms };
  float first = top.at[0], last = bottom.at[0];

  for (int i = 1; i < LANES; i++) {
    first = SMALLER (first, top.at[i]);
    last = LARGER (last, bottom.at[i]);
  }
  span[0] = first;
  span[1] = last;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a colour camera sees points. gst/camera/color-input.c fills the struct. */

#include "depth-input.cl"

#include "color-camera.h"

typedef GstClvColorArgument Color;

INLINE intn
is_in_picture (const Color *color, Pairs at)
{
  return is_finite (at.x) & (at.x >= -0.5f) & (at.x + 0.5f < (float) color->picture[0].width) &
      (at.y >= -0.5f) & (at.y + 0.5f < (float) color->picture[0].height);
}

/* The lens models of gst/camera/lens.c. */
INLINE Pairs
distort (const Color *color, floatn x, floatn y, floatn r2)
{
  const float *k = color->k;

  if (color->model == LENS_NONE) {
    const Pairs straight = { x, y };
    return straight;
  }
  if (color->model == LENS_EQUIDISTANT) {
    const floatn radius = sqrt (r2 + 1e-20f);
    const floatn angle = atan (radius);
    const floatn a2 = angle * angle;
    const floatn scale = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / radius;
    const Pairs bent = { x * scale, y * scale };
    return bent;
  }

  const floatn polynomial = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
  if (color->model == LENS_FIVE_TERMS) {
    const Pairs bent = { x * polynomial + k[2] * 2 * x * y + k[3] * (r2 + 2 * x * x),
      y * polynomial + k[3] * 2 * x * y + k[2] * (r2 + 2 * y * y) };
    return bent;
  }

  const float *tilt = color->tilt;
  const floatn radial = polynomial / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const floatn s = color->model == LENS_MODIFIED_BROWN_CONRADY ? x * radial : x;
  const floatn t = color->model == LENS_MODIFIED_BROWN_CONRADY ? y * radial : y;
  const floatn xd =
      x * radial + k[2] * 2 * s * t + k[3] * (r2 + 2 * s * s) + r2 * (k[8] + r2 * k[9]);
  const floatn yd =
      y * radial + k[3] * 2 * s * t + k[2] * (r2 + 2 * t * t) + r2 * (k[10] + r2 * k[11]);
  const floatn w = 1 / (tilt[6] * xd + tilt[7] * yd + tilt[8]);
  const Pairs tilted = { tilt[0] * xd * w, (tilt[3] * xd + tilt[4] * yd) * w };
  return tilted;
}

/* From the depth camera's rays to colour pixels in x and y, and the colour camera's depth in z.
 * Behind that camera, or past the fold of its lens, x is NaN. */
INLINE Points
project (const Color *color, Pairs rays, floatn z)
{
  const Points near = place_points (&color->pose, rays, z);
  const floatn inverse_z = 1 / near.z;
  const floatn x = near.x * inverse_z, y = near.y * inverse_z;
  const floatn r2 = x * x + y * y;
  const Pairs bent = distort (color, x, y, r2);
  const intn ahead = is_finite (r2) & (near.z > 0) & (r2 <= color->unfolded_radius_squared);
  const Points projected = {
    ahead ? color->fx * bent.x + color->skew * bent.y + color->cx : (floatn) NAN,
    color->fy * bent.y + color->cy,
    near.z,
  };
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where any camera sees points. gst_clv_color_input_set_camera() fills the struct. */

#include "color-camera.h"
#include "coordinates.cl"

typedef GstClvColorArgument Color;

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

/* From points in the camera's own coordinates to its pixels. Behind the camera, or past the fold of
 * its lens, x is NaN. */
INLINE Pairs
project_point (const Color *color, floatn point_x, floatn point_y, floatn z)
{
  const floatn inverse_z = 1 / z;
  const floatn x = point_x * inverse_z, y = point_y * inverse_z;
  const floatn r2 = x * x + y * y;
  const Pairs bent = distort (color, x, y, r2);
  const intn ahead = is_finite (r2) & (z > 0) & (r2 <= color->unfolded_radius_squared);
  const Pairs at = {
    ahead ? color->fx * bent.x + color->skew * bent.y + color->cx : (floatn) NAN,
    color->fy * bent.y + color->cy,
  };
  return at;
}

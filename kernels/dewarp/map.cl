/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the camera saw each sample of the view. gst/dewarp/view.c has the same in doubles. */

#include <samples.cl>

#include "dewarp.h"

typedef GstClvDewarpMap Map;
typedef GstClvDewarpTile Tile;

#define TILE_RADIUS_X ((DEWARP_TILE_WIDTH - 1) / 2.0f)
#define TILE_RADIUS_Y ((DEWARP_TILE_HEIGHT - 1) / 2.0f)

/* On a CPU, one shared copy of a function keeps the build short. On a GPU, a call would move the
 * arguments out of registers, and Oclgrind cannot run the call. */
#if NATIVE_VECTORS
#define SHARED_ON_CPU OUT_OF_LINE
#else
#define SHARED_ON_CPU INLINE
#endif

typedef struct {
  ClvFloats x, y;
  /* Positive where the lens sees the ray. It changes no faster than the ray's angle. */
  ClvFloats slack;
} Places;

INLINE void
bend_equidistant (const Map *map, ClvFloats *x, ClvFloats *y, ClvFloats z)
{
  const float *k = map->k;
  const ClvFloats radius = sqrt (*x * *x + *y * *y + 1e-20f);
  const ClvFloats angle = atan2 (radius, z), a2 = angle * angle;
  const ClvFloats scale =
      angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / radius;

  *x *= scale;
  *y *= scale;
}

INLINE void
bend_plumb_bob (const Map *map, ClvFloats *x, ClvFloats *y, ClvFloats z)
{
  const float *k = map->k, *tilt = map->tilt;
  const ClvFloats a = *x / z, b = *y / z, r2 = a * a + b * b;
  const ClvFloats radial =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const ClvFloats s = map->is_modified ? a * radial : a, t = map->is_modified ? b * radial : b;
  const ClvFloats u =
      a * radial + k[2] * 2 * s * t + k[3] * (r2 + 2 * s * s) + r2 * (k[8] + r2 * k[9]);
  const ClvFloats v =
      b * radial + k[3] * 2 * s * t + k[2] * (r2 + 2 * t * t) + r2 * (k[10] + r2 * k[11]);
  const ClvFloats w = 1 / (tilt[6] * u + tilt[7] * v + tilt[8]);

  *x = tilt[0] * u * w;
  *y = (tilt[3] * u + tilt[4] * v) * w;
}

SHARED_ON_CPU void
locate (const Map *map, const ClvFloats *column, const ClvFloats *row, Places *places)
{
  ClvFloats a = AFFINE_ROW (map->unproject, 0, *column, *row, 0);
  ClvFloats b = AFFINE_ROW (map->unproject, 1, *column, *row, 0), c = 1, slack = 1;

  if (map->is_equirectangular) {
    const ClvFloats longitude = a * M_1_PI_F, latitude = b * M_1_PI_F, ring = cospi (latitude);
    const ClvFloats to_seam = M_PI_F - MAGNITUDE (a), to_pole = M_PI_2_F - MAGNITUDE (b);

    /* A sample that lies on the seam or on a pole is still in the view. */
    slack = SMALLER (to_seam, to_pole) + 1e-5f;
    a = sinpi (longitude) * ring;
    b = sinpi (latitude);
    c = cospi (longitude) * ring;
  }

  ClvFloats x = AFFINE_ROW (map->rotation, 0, a, b, c), y = AFFINE_ROW (map->rotation, 1, a, b, c);
  const ClvFloats z = AFFINE_ROW (map->rotation, 2, a, b, c);
  const ClvFloats to_rim = z / sqrt (x * x + y * y + z * z) - map->least_cosine;

  if (map->is_equidistant)
    bend_equidistant (map, &x, &y, z);
  else
    bend_plumb_bob (map, &x, &y, z);
  *places = (Places){ AFFINE_ROW (map->project, 0, x, y, 0), AFFINE_ROW (map->project, 1, x, y, 0),
    SMALLER (slack, to_rim) };
}

/* The tile's cubic along a @row, which counts from the tile's top. */
INLINE float8
find_row_cubic (global const Tile *tile, float row)
{
  const float t = row * (1 / TILE_RADIUS_Y) - 1;

  return tile->terms[0] + t * (tile->terms[1] + t * (tile->terms[2] + t * tile->terms[3]));
}

/* The places of the run from a @column on, which counts from the tile's left. */
INLINE Places
follow_cubic (float8 c, float column)
{
  const ClvFloats s = (CLV_CONVERT (float, CLV_LANE_NUMBERS) + column) * (1 / TILE_RADIUS_X) - 1;

  return (Places){ c.s0 + s * (c.s1 + s * (c.s2 + s * c.s3)),
    c.s4 + s * (c.s5 + s * (c.s6 + s * c.s7)), (ClvFloats) 1 };
}

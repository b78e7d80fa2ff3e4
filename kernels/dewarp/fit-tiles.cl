/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits a bicubic to each tile through 4x4 knots, and checks it at 4x4 points between them. */

#include <lanes.cl>

#include "map.cl"

#define N_KNOTS 16
#define N_POINTS 32
#define KNOT(i) ((i) * (2.0f / 3) - 1)
#define CHECKPOINT(i) ((i) *0.5f - 0.75f)
/* The largest distance from a sample of a tile to its nearest knot, in samples. */
#define KNOT_REACH 8

/* A fit may be off by this many samples, and by the rounding of floats as large as the picture. */
#define TOLERANCE 0x1p-10f
#define RELATIVE_TOLERANCE 0x1p-20f

typedef union {
  ClvFloats runs[N_POINTS / CLV_RUN];
  float at[N_POINTS];
} Points;

/* Replaces the values at the four knots, which lie @step apart, by the factors of their cubic. */
INLINE void
fit_cubic (float2 *v, int step)
{
  const float2 outer_mean = (v[3 * step] + v[0]) / 2, inner_mean = (v[2 * step] + v[step]) / 2;
  const float2 outer_rise = (v[3 * step] - v[0]) / 2, inner_rise = (v[2 * step] - v[step]) / 2;

  v[2 * step] = (outer_mean - inner_mean) * 1.125f;
  v[3 * step] = (outer_rise - 3 * inner_rise) * 1.125f;
  v[0] = outer_mean - v[2 * step];
  v[step] = outer_rise - v[3 * step];
}

INLINE float2
evaluate_cubic (const float2 *c, int step, float at)
{
  return c[0] + at * (c[step] + at * (c[2 * step] + at * c[3 * step]));
}

/* The root of the summed squares of the misses at the checkpoints, which is some three times the
 * largest miss. Unlike a maximum, a sum keeps a NaN. */
INLINE float
measure_misses (const float2 c[N_KNOTS], const Points *x, const Points *y, float2 origin)
{
  float2 sum = 0;

  UNROLL
  for (int j = 0; j < 4; j++) {
    float2 row[4];

    UNROLL
    for (int i = 0; i < 4; i++)
      row[i] = evaluate_cubic (c + i, 4, CHECKPOINT (j));
    UNROLL
    for (int i = 0; i < 4; i++) {
      const int n = N_KNOTS + 4 * j + i;
      const float2 miss =
          evaluate_cubic (row, 1, CHECKPOINT (i)) - ((float2) (x->at[n], y->at[n]) - origin);

      sum += miss * miss;
    }
  }
  return sqrt (sum.x + sum.y);
}

/* Classifies a tile that the lens sees whole. Since s and t are at most 1, the factors' magnitudes
 * bound the polynomial and its slopes. That makes a plain tile safe to read without a check. */
INLINE int
classify (const Map *map, const float2 c[N_KNOTS], float miss)
{
  const float2 size = (float2) (map->in_width, map->in_height);
  const float most = DEWARP_MOST_PLAIN_SHRINK;
  float2 reach = 0, across = 0, down = 0;

  UNROLL
  for (int n = 1; n < N_KNOTS; n++) {
    const float2 magnitude = MAGNITUDE (c[n]);

    reach += magnitude;
    across += magnitude * (n % 4 / TILE_RADIUS_X);
    down += magnitude * (n / 4 / TILE_RADIUS_Y);
  }

  const float2 low = c[0] - reach, high = c[0] + reach, slopes = across * across,
               falls = down * down;
  const float margin = 1 + 4 * miss;

  if (high.x < -margin || high.y < -margin || low.x > size.x + margin || low.y > size.y + margin)
    return DEWARP_TILE_UNSEEN;
  if (!(miss < 2 * (TOLERANCE + RELATIVE_TOLERANCE * LARGER (size.x, size.y))))
    return DEWARP_TILE_ROUGH;
  return low.x > 1.1f && low.y > 1.1f && high.x < size.x - 3 && high.y < size.y - 3 &&
          slopes.x + slopes.y <= most * most && falls.x + falls.y <= most * most
      ? DEWARP_TILE_PLAIN
      : DEWARP_TILE_SMOOTH;
}

INLINE void
fit_tile (const Map *map, int left, int top, global Tile *tile)
{
  Points x, y, slack;
  float2 c[N_KNOTS];

  NO_UNROLL
  for (int run = 0; run < N_POINTS / CLV_RUN; run++) {
    const ClvInts n = CLV_LANE_NUMBERS + run * CLV_RUN;
    const ClvFloats i = CLV_CONVERT (float, n & 3), j = CLV_CONVERT (float, n >> 2 & 3);
    const ClvFloats column = left + TILE_RADIUS_X * (1 + (n < N_KNOTS ? KNOT (i) : CHECKPOINT (i)));
    const ClvFloats row = top + TILE_RADIUS_Y * (1 + (n < N_KNOTS ? KNOT (j) : CHECKPOINT (j)));
    Places places;

    locate (map, &column, &row, &places);
    x.runs[run] = places.x;
    y.runs[run] = places.y;
    slack.runs[run] = places.slack;
  }

  /* Small differences keep more digits. */
  const float2 origin = (float2) (x.at[0], y.at[0]);
  float least = slack.at[0], most = least;

  UNROLL
  for (int n = 0; n < N_KNOTS; n++) {
    c[n] = (float2) (x.at[n], y.at[n]) - origin;
    least = SMALLER (least, SMALLER (slack.at[n], slack.at[N_KNOTS + n]));
    most = LARGER (most, slack.at[n]);
  }
  UNROLL
  for (int j = 0; j < 4; j++)
    fit_cubic (c + 4 * j, 1);
  UNROLL
  for (int i = 0; i < 4; i++)
    fit_cubic (c + i, 4);

  const float miss = measure_misses (c, &x, &y, origin);

  c[0] += origin;
  UNROLL
  for (int j = 0; j < 4; j++) {
    const float8 pairs = (float8) (c[4 * j], c[4 * j + 1], c[4 * j + 2], c[4 * j + 3]);

    tile->terms[j] = (float8) (pairs.even, pairs.odd);
  }
  tile->kind = least > 0                       ? classify (map, c, miss)
      : most < -KNOT_REACH * map->sample_angle ? DEWARP_TILE_UNSEEN
                                               : DEWARP_TILE_ROUGH;
}

kernel void
fit_tiles (Map map, global Tile *tiles)
{
  FOR_EACH_RUN (x, y, map.tiles_across * LANES, map.tiles_down)
  {
    fit_tile (&map, x / LANES * DEWARP_TILE_WIDTH, y * DEWARP_TILE_HEIGHT,
        tiles + y * map.tiles_across + x / LANES);
  }
}

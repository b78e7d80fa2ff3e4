/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes one grid of the view. The pictures have the format IN, and TAPS is the method. */

#include <lanes.cl>

#include "taps.cl"

#define BLENDS_BYTES (NATIVE_VECTORS && IN_SAMPLE == SAMPLE_U8 && TAPS == DEWARP_BILINEAR)
#if BLENDS_BYTES
#include "bilinear-bytes.cl"
#endif

/* The slopes of the map are measured over this much of a sample. */
#define SLOPE_STEP 0.25f
/* How fast the filter widens past DEWARP_MOST_PLAIN_SHRINK. A jump would show as a seam. */
#define FILTER_ONSET 8
/* A wider filter spreads its taps, which bounds a sample's cost. */
#define MOST_TAPS_A_SIDE 48

typedef struct {
  Picture in, out;
  int components;
  int2 in_size, out_size;
} Grid;

INLINE Grid
make_grid (Picture in, Picture out, int grid)
{
  const Component from = in.layout.at[grid], to = out.layout.at[grid];

  return (Grid){ in, out, clv_grid_components (in, grid) & ((1 << in.components) - 1),
    (int2) (from.width, from.height), (int2) (to.width, to.height) };
}

/* Stores the units that component @c leads. */
INLINE void
store_units (Grid grid, int c, ClvRun run, ClvUnits units)
{
  const Picture out = grid.out;

  if (has_words (out) && out.components == 3)
    units.words[0] |= 0xffu << 8 * find_place (out, 3);
  /* In formats such as YUY2, the luma that was made before lies between the chroma samples. */
  if (c > 0 && clv_has_pairs (out)) {
    const ClvUnits made = clv_load_units (out, c, run);
    const uint luma = (out.sample == SAMPLE_U8 ? 0x00ff00ffu : 0xffffu) << 8 * find_place (out, 0);

    UNROLL
    for (int i = 0; i < CLV_UNIT_WORDS; i++)
      units.words[i] = (units.words[i] & ~luma) | (made.words[i] & luma);
  }
  clv_store_units (out, c, run, grid.out_size.x, units);
}

/* The @samples have had a half added. */
INLINE void
store_samples (Grid grid, int x, int y, const ClvFloats samples[4])
{
  const ClvRun run = { x, y, CLV_RUN,
    x + CLV_RUN <= grid.out_size.x && (SHAPE_CPU || grid.out.layout.is_aligned) };

  UNROLL
  for (int leader = 0; leader < 4; leader++) {
    ClvUnits units = { { 0 } };

    if (!leads_unit (grid.out, grid.components, leader))
      continue;
    UNROLL
    for (int c = 0; c < 4; c++) {
      const int place = find_place (grid.out, c);

      if ((grid.components & clv_find_sharers (grid.out, leader)) >> c & 1) {
        units.words[place / 4 % CLV_UNIT_WORDS] |=
            clv_place_ints (grid.out, c, clv_floats_to_ints (grid.out, samples[c]));
      }
    }
    store_units (grid, leader, run, units);
  }
}

INLINE float
find_largest (ClvFloats values)
{
#if CLV_RUN == 16
  const float8 eight = LARGER (values.lo, values.hi);
  const float4 four = LARGER (eight.lo, eight.hi);
#else
  const float4 four = values;
#endif
  const float2 two = LARGER (four.lo, four.hi);

  return LARGER (two.x, two.y);
}

/* The share of a sample at @at that the picture covers. The rest is black, as in cv::remap. */
INLINE ClvFloats
find_coverage (ClvFloats at, int size)
{
  if (TAPS == DEWARP_NEAREST)
    return (at >= -0.5f) & (at < size - 0.5f) ? (ClvFloats) 1 : (ClvFloats) 0;
  return CLAMPED (at + 1, 0.0f, 1.0f) * CLAMPED (size - at, 0.0f, 1.0f);
}

/* A triangle along one direction, which reaches to the view's neighbouring samples. Its taps are
 * one sample of the input apart. With a radius of 1, it is a single tap. */
typedef struct {
  ClvFloats step_x, step_y;
  ClvFloats radius; /* In steps. */
  int n_steps;      /* To either side, for the lane that needs most. */
} Triangle;

/* A triangle along the unit vector (@x, @y). Its radius is @reach once the @shrink is well over
 * 2. */
INLINE Triangle
make_triangle (ClvFloats x, ClvFloats y, ClvFloats shrink, ClvFloats reach, ClvFloats coverage)
{
  const ClvFloats onset = 1 + FILTER_ONSET * (shrink - DEWARP_MOST_PLAIN_SHRINK);
  const ClvFloats wanted = coverage > 0 ? LARGER (SMALLER (reach, onset), 1.0f) : 1.0f;
  const ClvFloats radius = SMALLER (wanted, (float) MOST_TAPS_A_SIDE), spacing = wanted / radius;

  return (Triangle){ x * spacing, y * spacing, radius, (int) (find_largest (radius) - 1e-3f) };
}

INLINE ClvFloats
find_slope (ClvFloats here, ClvFloats next)
{
  return CLAMPED ((next - here) * (1 / SLOPE_STEP), -0x1p16f, 0x1p16f);
}

/* The triangles lie along the longer side of a sample's footprint, and at a right angle to it.
 * Where the two sides are almost parallel, taps along each would far outnumber the samples that
 * the footprint covers. @right and @below are SLOPE_STEP from @here. */
INLINE void
make_filter (
    Places here, Places right, Places below, ClvFloats coverage, Triangle *major, Triangle *minor)
{
  const ClvFloats ax = find_slope (here.x, right.x), ay = find_slope (here.y, right.y);
  const ClvFloats bx = find_slope (here.x, below.x), by = find_slope (here.y, below.y);
  const ClvFloats a2 = ax * ax + ay * ay, b2 = bx * bx + by * by;
  const ClvFloats longer = sqrt (LARGER (a2, b2) + 1e-9f), inverse = 1 / longer;
  const ClvFloats x = (a2 > b2 ? ax : bx) * inverse, y = (a2 > b2 ? ay : by) * inverse;
  const ClvFloats shear = (ax * bx + ay * by) * inverse, area = ax * by - ay * bx;
  const ClvFloats width = MAGNITUDE (area) * inverse;

  *major = make_triangle (x, y, longer, sqrt (longer * longer + shear * shear), coverage);
  *minor = make_triangle (-y, x, width, width, coverage);
}

INLINE Places
find_places (const Map *map, global const Tile *tile, int x, int y, float right, float down)
{
  const ClvFloats column = CLV_CONVERT (float, CLV_LANE_NUMBERS + x) + right, row = y + down;
  Places places;

  if (tile->kind != DEWARP_TILE_ROUGH) {
    return follow_cubic (
        find_row_cubic (tile, y % DEWARP_TILE_HEIGHT + down), x % DEWARP_TILE_WIDTH + right);
  }
  locate (map, &column, &row, &places);
  return places;
}

/* Adds the filtered picture to @sums, and returns the sum of the weights. */
INLINE ClvFloats
add_filtered (Grid grid, Places here, Triangle major, Triangle minor, ClvFloats sums[4])
{
  ClvFloats total = 0;

  NO_UNROLL
  for (int j = -minor.n_steps; j <= minor.n_steps; j++) {
    NO_UNROLL
    for (int i = -major.n_steps; i <= major.n_steps; i++) {
      const float along = i, aside = j;
      const ClvFloats weight = LARGER (major.radius - MAGNITUDE (along), 0.0f) *
          LARGER (minor.radius - MAGNITUDE (aside), 0.0f);

      add_interpolated (grid.in, grid.components, grid.in_size,
          here.x + along * major.step_x + aside * minor.step_x,
          here.y + along * major.step_y + aside * minor.step_y, false, weight, sums);
      total += weight;
    }
  }
  return total;
}

/* Makes a run of any kind of tile. */
INLINE void
warp_with_care (Grid grid, const Map *map, global const Tile *tile, int x, int y)
{
  ClvFloats sums[4] = { 0 }, coverage = 0, total = 1;

  if (tile->kind != DEWARP_TILE_UNSEEN) {
    const Places here = find_places (map, tile, x, y, 0, 0);

    coverage = here.slack > 0
        ? find_coverage (here.x, grid.in_size.x) * find_coverage (here.y, grid.in_size.y)
        : 0.0f;
    if (find_largest (coverage) > 0) {
      Triangle major = { .radius = 1 }, minor = major;

      /* The nearest sample is for labels and depths, whose values must not be mixed. */
      if (TAPS != DEWARP_NEAREST) {
        make_filter (here, find_places (map, tile, x, y, SLOPE_STEP, 0),
            find_places (map, tile, x, y, 0, SLOPE_STEP), coverage, &major, &minor);
      }
      total = add_filtered (grid, here, major, minor, sums);
    }
  }

  const ClvFloats gain = coverage / total;

  UNROLL
  for (int c = 0; c < 4; c++) {
    const float black = c < 3 ? grid.out.layout.colors.at[4 * c + 3] : 0;

    sums[c] = sums[c] * gain + (black * (1 - coverage) + 0.5f);
  }
  store_samples (grid, x, y, sums);
}

INLINE void
warp_plain_run (Grid grid, global const Tile *tile, uint x, uint y)
{
  const Places places =
      follow_cubic (find_row_cubic (tile, y % DEWARP_TILE_HEIGHT), x % DEWARP_TILE_WIDTH);
  ClvFloats sums[4] = { (ClvFloats) 0.5f, (ClvFloats) 0.5f, (ClvFloats) 0.5f, (ClvFloats) 0.5f };

  add_interpolated (
      grid.in, grid.components, grid.in_size, places.x, places.y, true, (ClvFloats) 1, sums);
  store_samples (grid, x, y, sums);
}

#if BLENDS_BYTES
/* Makes row @y of the whole, plain tiles from @tile on, up to a span. Returns their width. */
INLINE int
warp_plain_span (Grid grid, global const Tile *tile, uint x, uint y)
{
  const int tiles_left = (grid.out_size.x - x) / DEWARP_TILE_WIDTH;
  const int runs_a_tile = DEWARP_TILE_WIDTH / CLV_RUN;
  ByteTaps taps[SPAN_RUNS];
  int n_tiles = 0, stride = 0, step = 0;

  while (n_tiles < SMALLER (tiles_left, SPAN_TILES) && tile[n_tiles].kind == DEWARP_TILE_PLAIN)
    n_tiles++;

  UNROLL
  for (int c = 0; c < 4; c++) {
    if (!leads_unit (grid.in, grid.components, c))
      continue;

    /* Planes of the same shape share their taps. */
    if (stride != grid.in.layout.at[c].stride || step != sample_step (grid.in, c)) {
      NO_UNROLL
      for (int i = 0; i < n_tiles; i++) {
        const float8 cubic =
            find_row_cubic (tile + i, y % DEWARP_TILE_HEIGHT) * (1 << FRACTION_BITS);

        UNROLL
        for (int run = 0; run < runs_a_tile; run++)
          find_byte_taps (
              grid.in, c, follow_cubic (cubic, run * CLV_RUN), &taps[i * runs_a_tile + run]);
      }
    }
    stride = grid.in.layout.at[c].stride;
    step = sample_step (grid.in, c);

    NO_UNROLL
    for (int run = 0; run < n_tiles * runs_a_tile; run++) {
      store_units (grid, c, (ClvRun){ x + run * CLV_RUN, y, CLV_RUN, true },
          (ClvUnits){ { interpolate_bytes (grid.in, c, &taps[run]) } });
    }
  }
  return n_tiles * DEWARP_TILE_WIDTH;
}
#endif

/* Makes at least the run at (@x, @y), and returns how many samples it made. */
INLINE int
warp_from (Grid grid, const Map *map, global const Tile *tiles, uint x, uint y)
{
  global const Tile *tile =
      tiles + (y / DEWARP_TILE_HEIGHT * map->tiles_across + x / DEWARP_TILE_WIDTH);

#if BLENDS_BYTES
  if (tile->kind == DEWARP_TILE_PLAIN && x + DEWARP_TILE_WIDTH <= grid.out_size.x)
    return warp_plain_span (grid, tile, x, y);
#else
  if (tile->kind == DEWARP_TILE_PLAIN) {
    warp_plain_run (grid, tile, x, y);
    return CLV_RUN;
  }
#endif
  warp_with_care (grid, map, tile, x, y);
  return CLV_RUN;
}

INLINE void
warp (Grid grid, const Map *map, global const Tile *tiles)
{
#if SHAPE_CPU
  FOR_EACH_RUN (first, y, 1, grid.out_size.y)
  {
    for (int x = 0; x < grid.out_size.x;)
      x += warp_from (grid, map, tiles, x, y);
  }
#else
  FOR_EACH_RUN (run, y, (grid.out_size.x + CLV_RUN - 1) / CLV_RUN, grid.out_size.y)
  warp_from (grid, map, tiles, run * CLV_RUN, y);
#endif
}

#define WARP_KERNEL(name, grid) \
  kernel void name (global const uchar *restrict in, PictureLayout from, \
      global uchar *restrict out, PictureLayout to, Map map, global const Tile *restrict tiles) \
  { \
    warp (make_grid (PICTURE (IN, in, from), PICTURE (IN, out, to), grid), &map, tiles); \
  }

WARP_KERNEL (warp_pixels, 0)
#if IN_X_SHIFT
WARP_KERNEL (warp_chroma, 1)
#endif

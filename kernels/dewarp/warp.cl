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
store_units (Grid grid, int c, int x, int y, ClvUnits units)
{
  const Picture out = grid.out;
  const ClvRun run = { x, y, CLV_RUN,
    x + CLV_RUN <= grid.out_size.x && (SHAPE_CPU || out.layout.is_aligned) };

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
            clv_place_ints (grid.out, place, clv_floats_to_ints (grid.out, samples[c]));
      }
    }
    store_units (grid, leader, x, y, units);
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

/* A triangle along one axis of the view, which reaches to the view's neighbouring samples. Its taps
 * are one sample of the input apart. With a radius of 1, it is a single tap. */
typedef struct {
  ClvFloats step_x, step_y;
  ClvFloats radius; /* In steps. */
  int n_steps;      /* To either side, for the lane that needs most. */
} Triangle;

/* @next is SLOPE_STEP further along the axis than @here. */
INLINE Triangle
make_triangle (Places here, Places next, ClvFloats coverage)
{
  const float far = 1 << 16;
  const ClvFloats x = CLAMPED ((next.x - here.x) * (1 / SLOPE_STEP), -far, far);
  const ClvFloats y = CLAMPED ((next.y - here.y) * (1 / SLOPE_STEP), -far, far);
  const ClvFloats shrink = sqrt (x * x + y * y + 1e-9f);
  const ClvFloats onset = 1 + FILTER_ONSET * (shrink - DEWARP_MOST_PLAIN_SHRINK);
  const ClvFloats wanted = coverage > 0 ? LARGER (SMALLER (shrink, onset), 1.0f) : 1.0f;
  const ClvFloats radius = SMALLER (wanted, (float) MOST_TAPS_A_SIDE);
  const ClvFloats scale = wanted / (radius * shrink);

  return (Triangle){ x * scale, y * scale, radius, (int) (find_largest (radius) - 1e-3f) };
}

INLINE Places
find_places (const Map *map, global const Tile *tile, int x, int y, float right, float down)
{
  const ClvFloats column = CLV_CONVERT (float, CLV_LANE_NUMBERS + x) + right, row = y + down;
  Places places;

  if (tile->kind == DEWARP_TILE_SMOOTH) {
    return follow_cubic (
        find_row_cubic (tile, y % DEWARP_TILE_HEIGHT + down), x % DEWARP_TILE_WIDTH + right);
  }
  locate (map, &column, &row, &places);
  return places;
}

/* Adds the filtered picture to @sums, and returns the sum of the weights. */
INLINE ClvFloats
add_filtered (Grid grid, Places here, Triangle across, Triangle down, ClvFloats sums[4])
{
  ClvFloats total = 0;

  NO_UNROLL
  for (int j = -down.n_steps; j <= down.n_steps; j++) {
    NO_UNROLL
    for (int i = -across.n_steps; i <= across.n_steps; i++) {
      const ClvFloats weight = LARGER (across.radius - (float) MAGNITUDE (i), 0.0f) *
          LARGER (down.radius - (float) MAGNITUDE (j), 0.0f);

      add_interpolated (grid.in, grid.components, grid.in_size,
          here.x + (float) i * across.step_x + (float) j * down.step_x,
          here.y + (float) i * across.step_y + (float) j * down.step_y, false, weight, sums);
      total += weight;
    }
  }
  return total;
}

/* A run of any tile but a plain one. */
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
      Triangle across = { .radius = 1 }, down = across;

      /* The nearest sample is for labels and depths, whose values must not be mixed. */
      if (TAPS != DEWARP_NEAREST) {
        across = make_triangle (here, find_places (map, tile, x, y, SLOPE_STEP, 0), coverage);
        down = make_triangle (here, find_places (map, tile, x, y, 0, SLOPE_STEP), coverage);
      }
      total = add_filtered (grid, here, across, down, sums);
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
warp_plainly (Grid grid, float8 cubic, int column, int x, int y)
{
#if BLENDS_BYTES
  const Places places = follow_cubic (cubic * (1 << FRACTION_BITS), column);

  UNROLL
  for (int c = 0; c < 4; c++) {
    if (leads_unit (grid.in, grid.components, c)) {
      store_units (grid, c, x, y,
          (ClvUnits){ { interpolate_bytes (
              grid.in, c, CLV_CONVERT (int, places.x), CLV_CONVERT (int, places.y)) } });
    }
  }
#else
  const Places places = follow_cubic (cubic, column);
  ClvFloats sums[4] = { (ClvFloats) 0.5f, (ClvFloats) 0.5f, (ClvFloats) 0.5f, (ClvFloats) 0.5f };

  add_interpolated (
      grid.in, grid.components, grid.in_size, places.x, places.y, true, (ClvFloats) 1, sums);
  store_samples (grid, x, y, sums);
#endif
}

/* A work-item makes one run on a GPU, and on a CPU it goes from tile to tile. */
#define RUNS_AT_ONCE (SHAPE_CPU ? DEWARP_TILE_WIDTH / CLV_RUN : 1)
#define SAMPLES_AT_ONCE (RUNS_AT_ONCE * CLV_RUN)

INLINE void
warp (Grid grid, const Map *map, global const Tile *tiles)
{
  const int width = grid.out_size.x;

  FOR_EACH_RUN (item, y, (width + SAMPLES_AT_ONCE - 1) / SAMPLES_AT_ONCE * LANES, grid.out_size.y)
  {
    const uint left = item * (SAMPLES_AT_ONCE / LANES), row = y;
    global const Tile *tile =
        tiles + (row / DEWARP_TILE_HEIGHT * map->tiles_across + left / DEWARP_TILE_WIDTH);

    if (tile->kind == DEWARP_TILE_PLAIN) {
      const float8 cubic = find_row_cubic (tile, row % DEWARP_TILE_HEIGHT);

      UNROLL
      for (int i = 0; i < SAMPLES_AT_ONCE; i += CLV_RUN) {
        if (left + i < width)
          warp_plainly (grid, cubic, left % DEWARP_TILE_WIDTH + i, left + i, y);
      }
    } else {
      NO_UNROLL
      for (int x = left; x < left + SAMPLES_AT_ONCE && x < width; x += CLV_RUN)
        warp_with_care (grid, map, tile, x, y);
    }
  }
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

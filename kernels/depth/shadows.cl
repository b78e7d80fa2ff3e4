/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the points that a colour camera cannot see, by shadow mapping: every measured pixel is
 * drawn into a z-buffer in that camera's view. Pixels that give no point count too, since a hand
 * in front of min-depth still hides the wall. */

#include "../camera/color-camera.cl"

/* A surface hides a point if its depth from the colour camera is below this share of the
 * point's. */
#define HIDING_RATIO 0.98f
/* How far a pixel's shadow may extend toward its neighbours, as a share of the way there. */
#define SHADOW_SHARE 0.9f
#define MAX_SHADOW_CELLS 8.0f

/* The first and last column and row of cells under each pixel of a run, and the bits of its depth,
 * which sort as positive floats do. A shadow that covers no cell has a bottom of -1. */
typedef struct {
  IntLanes left, right, top, bottom;
  IntLanes depth;
} Shadows;

/* Where a table has no ray beside a pixel, a pinhole's spacing stands in. */
INLINE Pairs
ray_or (intn usable, Pairs beside, floatn x, floatn y)
{
  const Pairs chosen = { usable ? beside.x : x, usable ? beside.y : y };
  return chosen;
}

/* Half a shadow's side, in cells. It stays half a cell short of the neighbouring pixel, which
 * therefore is hidden only if parallax has moved it. */
INLINE floatn
shadow_reach (const Color *color, floatn to_right, floatn to_below)
{
  const floatn spacing = (MAGNITUDE (to_right) + MAGNITUDE (to_below)) * color->cells_per_pixel;
  const floatn reach = SHADOW_SHARE * spacing - 0.5f;

  return reach > MAX_SHADOW_CELLS ? (floatn) MAX_SHADOW_CELLS : reach;
}

INLINE Shadows
find_shadows (global const uchar *pixels, global const float *rays, const Depth *depth,
    const Color *color, int u, int v)
{
  const Run run = run_at (depth, u, v, 1);
  const floatn z =
      depth_between (depth, load_raw (pixels, depth, run), depth->lowest, depth->highest);
  const Pairs ray = load_rays (rays, depth, run);
  Pairs right = load_rays (rays, depth, run_beside (depth, run, 1, 0));
  Pairs below = load_rays (rays, depth, run_beside (depth, run, 0, 1));
  right = ray_or (is_finite (right.x) & (right.x > ray.x), right, ray.x + depth->inverse_fx, ray.y);
  below =
      ray_or (is_finite (below.y) & (below.y != ray.y), below, ray.x, ray.y + depth->inverse_fy);

  const Points centre = project (color, ray, z);
  const Points to_right = project (color, right, z);
  const Points to_below = project (color, below, z);
  const floatn x = (centre.x + 0.5f) * color->cells_per_pixel;
  const floatn y = (centre.y + 0.5f) * color->cells_per_pixel;
  const floatn dx = shadow_reach (color, to_right.x - centre.x, to_below.x - centre.x);
  const floatn dy = shadow_reach (color, to_right.y - centre.y, to_below.y - centre.y);

  /* A shadow covers the cells whose centres, at halves, lie under it. */
  const floatn width = color->cells_width, height = color->cells_height;
  const intn left = CONVERT_LANES (int, CLAMPED (x - dx + 0.5f, (floatn) 0, width));
  const intn top = CONVERT_LANES (int, CLAMPED (y - dy + 0.5f, (floatn) 0, height));
  const intn right_end = CONVERT_LANES (int, CLAMPED (x + dx + 0.5f, (floatn) 0, width));
  const intn bottom_end = CONVERT_LANES (int, CLAMPED (y + dy + 0.5f, (floatn) 0, height));
  const intn casts = is_finite (x + dx) & is_finite (y + dy) & (left < right_end) &
      (top < bottom_end) & (columns_of (run) < (float) depth->picture.width);
  const Shadows shadows = { { left }, { right_end - 1 }, { top },
    { casts ? bottom_end - 1 : (intn) -1 }, { LANES_AS (int, centre.z) } };

  return shadows;
}

#if SHAPE_CPU

/* The speed of memory sets the pace, so shadows are stored small: along each axis, the first cell
 * and, in the lowest bits, the count. */
#define COUNT_BITS 5

typedef struct {
  IntLanes columns, rows;
  IntLanes depth;
} PackedShadows;

/* Stores each run's shadows, and in @spans the first and the last row of cells that each row of
 * pixels covers. */
kernel void
project_shadows (global const uchar *restrict pixels, global const float *restrict rays,
    global PackedShadows *restrict shadows, global float *restrict spans, Depth depth_argument,
    Color color_argument)
{
  /* Private copies, so that the compiler knows that no store changes the arguments. */
  const Depth depth = depth_argument;
  const Color color = color_argument;
  const int runs = (depth.picture.width + LANES - 1) / LANES;
  intn top = INT_MAX, bottom = -1;

  FOR_EACH_RUN (u, v, depth.picture.width, depth.picture.height)
  {
    const Shadows found = find_shadows (pixels, rays, &depth, &color, u, v);
    const intn wide = LARGER (found.right.all + 1 - found.left.all, (intn) 0);
    const intn tall = LARGER (found.bottom.all + 1 - found.top.all, (intn) 0);
    const PackedShadows packed = { { found.left.all << COUNT_BITS | wide },
      { found.top.all << COUNT_BITS | tall }, found.depth };

    shadows[(size_t) v * runs + u / LANES] = packed;
    top = ((found.bottom.all >= 0) & (found.top.all < top)) ? found.top.all : top;
    bottom = LARGER (bottom, found.bottom.all);
    if (u + LANES >= depth.picture.width) {
      store_span (spans + 2 * v, CONVERT_LANES (float, top), CONVERT_LANES (float, bottom));
      top = INT_MAX;
      bottom = -1;
    }
  }
}

/* A run's shadows of at most 4 x 3 cells each, as nearly all are. Each has the starts of its three
 * rows in the z-buffer, and a bit for each covered column. A shadow with fewer rows repeats its
 * last. */
typedef struct {
  IntLanes rows[3];
  IntLanes columns;
  IntLanes depth;
} SmallShadows;

/* How many runs are drawn together. */
#define BATCH 32

/* Clips @run to the rows from @top to @bottom, draws its large shadows, and leaves the rest in
 * @small. Returns whether there are any. Rows are @pitch cells long, at least 4. */
INLINE int
clip_shadows (
    SmallShadows *small, global uint *z_buffer, int pitch, PackedShadows run, int top, int bottom)
{
  const int count_mask = (1 << COUNT_BITS) - 1;
  const IntLanes left = { run.columns.all >> COUNT_BITS }, wide = { run.columns.all & count_mask };
  const intn own_top = run.rows.all >> COUNT_BITS;
  const IntLanes first = { LARGER (own_top, (intn) top) };
  const IntLanes last = { SMALLER (own_top + (run.rows.all & count_mask) - 1, (intn) bottom) };
  const intn shows = first.all <= last.all;
  const IntLanes is_large = { shows & ((wide.all > 4) | (last.all - first.all > 2)) };

  if (is_any (is_large.all)) {
    NO_UNROLL
    for (int i = 0; i < LANES; i++) {
      for (int y = first.at[i]; is_large.at[i] && y <= last.at[i]; y++) {
        global uint *row = z_buffer + y * pitch + left.at[i];

        NO_UNROLL
        for (int x = 0; x < wide.at[i]; x++)
          row[x] = SMALLER (row[x], (uint) run.depth.at[i]);
      }
    }
  }

  const intn is_small = shows & ~is_large.all;
  const intn x = SMALLER (left.all, (intn) (pitch - 4));
  UNROLL
  for (int i = 0; i < 3; i++)
    small->rows[i].all = (is_small ? SMALLER (first.all + i, last.all) : (intn) top) * pitch + x;
  small->columns.all = is_small ? (((intn) 1 << wide.all) - 1) << (left.all - x) : (intn) 0;
  small->depth = run.depth;
  return is_any (is_small);
}

/* Neighbours' shadows overlap, and a load that overlaps a recent store stalls the processor. So
 * every run's first pixel is drawn before any run's second. */
INLINE void
draw_small_shadows (global uint *z_buffer, const SmallShadows *runs, int count)
{
  NO_UNROLL
  for (int i = 0; i < LANES; i++) {
    for (const SmallShadows *run = runs; run < runs + count; run++) {
      const int4 covers = (run->columns.at[i] & (int4) (1, 2, 4, 8)) != 0;
      const uint4 depths = covers ? (uint4) (uint) run->depth.at[i] : (uint4) UINT_MAX;
      uint4 before[3];

      UNROLL
      for (int row = 0; row < 3; row++)
        before[row] = LOAD (uint, 4, z_buffer + (uint) run->rows[row].at[i]);
      UNROLL
      for (int row = 0; row < 3; row++)
        STORE (uint, 4, z_buffer + (uint) run->rows[row].at[i], SMALLER (before[row], depths));
    }
  }
}

/* Atomics are slow on CPUs, so each work-item has a strip of the z-buffer to itself. */
kernel void
draw_shadows (global const PackedShadows *restrict shadows, global const float *restrict spans,
    global uint *restrict z_buffer, Depth depth, Color color)
{
  const int top = STRIP_START (get_group_id (1), color.cells_height);
  const int bottom = STRIP_START (get_group_id (1) + 1, color.cells_height) - 1;
  const int runs = (depth.picture.width + LANES - 1) / LANES, pitch = color.cells_width;
  int cleared = top * pitch;

  for (int v = 0; v < depth.picture.height; v++) {
    global const PackedShadows *row = shadows + (size_t) v * runs;

    if (top > bottom || spans[2 * v] > bottom || spans[2 * v + 1] < top)
      continue;
    /* Rows are cleared just before they are needed, so they are still in the cache. */
    for (const int end = (SMALLER ((int) spans[2 * v + 1], bottom) + 1) * pitch; cleared < end;
         cleared++)
      z_buffer[cleared] = as_uint (INFINITY);

    for (int run = 0; run < runs;) {
      SmallShadows batch[BATCH];
      int count = 0;

      for (; run < runs && count < BATCH; run++)
        count += clip_shadows (&batch[count], z_buffer, pitch, row[run], top, bottom);
      draw_small_shadows (z_buffer, batch, count);
    }
  }
  for (; cleared < (bottom + 1) * pitch; cleared++)
    z_buffer[cleared] = as_uint (INFINITY);
}

#else

kernel void
draw_shadows (global const uchar *pixels, global const float *rays, global uint *z_buffer,
    Depth depth, Color color)
{
  FOR_EACH_RUN (u, v, depth.picture.width, depth.picture.height)
  {
    const Shadows shadow = find_shadows (pixels, rays, &depth, &color, u, v);

    for (int y = shadow.top.all; y <= shadow.bottom.all; y++) {
      for (int x = shadow.left.all; x <= shadow.right.all; x++)
        atomic_min (z_buffer + y * color.cells_width + x, (uint) shadow.depth.all);
    }
  }
}

#endif

/* Whether a nearer surface covers points that project() has put @inside the colour picture. */
INLINE intn
is_hidden (
    global const SCATTERED float *z_buffer, const Color *color, Points projected, intn inside)
{
  const floatn x = inside ? (projected.x + 0.5f) * color->cells_per_pixel : (floatn) 0;
  const floatn y = inside ? (projected.y + 0.5f) * color->cells_per_pixel : (floatn) 0;
  const IntLanes cells = { CONVERT_LANES (int, y) * color->cells_width + CONVERT_LANES (int, x) };
  FloatLanes front;

  UNROLL
  for (int i = 0; i < LANES; i++)
    front.at[i] = z_buffer[(uint) cells.at[i]];

  /* The next row of pixels lands about two rows of cells further down. */
  FETCH_FOR_LATER (z_buffer + cells.at[0] + 2 * color->cells_width);
  return front.all < HIDING_RATIO * projected.z;
}

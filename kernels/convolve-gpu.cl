/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU shape. Short filters make both passes in one tile of local memory; long ones go through
 * lines in global memory, a band of rows at a time.
 *
 * With RADIUS_X and RADIUS_Y defined, the program is only the tile, unrolled for those radii. It
 * adds in the same order, so it gives the same bits. */

#include "convolve-sums.cl"

/* Lanes that one work-item sums along a row of the tile. */
#define TILE_RUN (ROWS * WIDTH)
/* The odd vector puts the rows of a tile on different banks. */
#define TILE_PITCH (ITEMS + 1)

#ifdef RADIUS_X
#define TILE_RADIUS_X RADIUS_X
#define TILE_RADIUS_Y RADIUS_Y
#else
#define TILE_RADIUS_X pass.radius_x
#define TILE_RADIUS_Y pass.radius_y
#endif

INLINE void
list_rows (const Pass *pass, int first, int count, local int *rows)
{
  for (int j = get_local_id (0); j < count; j += ITEMS)
    rows[j] = apply_border (first + j, pass->in.height, pass->border);
  barrier (CLK_LOCAL_MEM_FENCE);
}

/* Four channels fill a vector, so beyond the edge too a vector is one whole pixel. */
INLINE bool
find_columns (const Pass *pass, int lane, Columns *columns)
{
  if (is_inside (pass, lane)) {
    *columns = inside_columns (lane);
    return true;
  }
  *columns = border_columns (pass, lane);
  return CHANNELS == WIDTH && columns->at[0] >= 0;
}

INLINE float
tile_lane (local const Lanes *vectors, int lane)
{
#ifdef RADIUS_X
  /* Once unrolled, neighbouring lanes share one load. */
  const Lanes vector = vectors[lane / 4];
  return lane % 4 == 0 ? vector.x : lane % 4 == 1 ? vector.y : lane % 4 == 2 ? vector.z : vector.w;
#else
  return ((local const float *) vectors)[lane];
#endif
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
convolve_tiles (
    global const uchar *restrict in, global uchar *restrict out, constant float *taps, Pass pass)
{
  local Lanes tile[ROWS][TILE_PITCH];
  local int rows[2 * MAX_TILE_RADIUS + ROWS];
  const int reach = TILE_RADIUS_X * PIXEL_LANES, halo = (reach + WIDTH - 1) / WIDTH * WIDTH;
  const int tile_lanes = (ITEMS * WIDTH - 2 * halo) / TILE_RUN * TILE_RUN;
  const int item = get_local_id (0), y = get_group_id (1) * ROWS;
  const int first_lane = get_group_id (0) * tile_lanes;
  const int lanes_left = pass.in.width * PIXEL_LANES - first_lane;
  const int count_y = 2 * TILE_RADIUS_Y + 1;
  Lanes sums[ROWS];

  /* Down the columns: each work-item has one vector of every row. */
  list_rows (&pass, y - TILE_RADIUS_Y, count_y + ROWS - 1, rows);
  UNROLL
  for (int i = 0; i < ROWS; i++)
    sums[i] = 0.0f;
  if (item * WIDTH < lanes_left + 2 * halo) {
    Columns columns;
    const bool whole = find_columns (&pass, first_lane - halo + item * WIDTH, &columns);

    if (whole && rows[0] >= 0 && rows[count_y + ROWS - 2] >= 0) {
      add_columns (&pass, in, &columns, true, false, rows, taps + pass.taps_y, count_y, sums);
    } else {
      columns = border_columns (&pass, first_lane - halo + item * WIDTH);
      add_columns (&pass, in, &columns, false, true, rows, taps + pass.taps_y, count_y, sums);
    }
  }
  UNROLL
  for (int i = 0; i < ROWS; i++)
    tile[i][item] = sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Along the rows: each has a run of one row, and uses every lane that it loads many times. */
  const int run = item / ROWS * TILE_RUN;
  local Lanes *vectors = &tile[item % ROWS][run / WIDTH];
  const bool has_run = run < min (tile_lanes, lanes_left);

  UNROLL
  for (int i = 0; i < ROWS; i++)
    sums[i] = 0.0f;
  if (has_run) {
    UNROLL_IF_FIXED
    for (int k = 0; k <= 2 * TILE_RADIUS_X; k++) {
      UNROLL
      for (int i = 0; i < ROWS; i++) {
        const int lane = halo - reach + k * PIXEL_LANES + i * WIDTH;
        sums[i] += taps[pass.taps_x + k] *
            (PIXEL_LANES == WIDTH
                    ? vectors[lane / WIDTH]
                    : (Lanes) (tile_lane (vectors, lane), tile_lane (vectors, lane + 1),
                          tile_lane (vectors, lane + 2), tile_lane (vectors, lane + 3)));
      }
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < ROWS; i++)
    vectors[i] = sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);

  /* By columns again, so that neighbouring work-items write neighbouring bytes. */
  const int lane = first_lane + item * WIDTH;
  if (item * WIDTH >= min (tile_lanes, lanes_left))
    return;
  if (pass.is_plain && is_inside (&pass, lane) && y + ROWS <= pass.in.height) {
    UNROLL
    for (int i = 0; i < ROWS; i++)
      store_result (&pass, in, out, y + i, lane, tile[i][item], true, true);
  } else {
    for (int i = 0; i < min (ROWS, pass.in.height - y); i++)
      store_any_result (&pass, in, out, y + i, lane, tile[i][item]);
  }
}

#ifndef RADIUS_X

/* In the kernels below a work-item has one vector. Those that make lines cover the halos too. */

INLINE int
own_line_lane (void)
{
  return get_global_id (0) * WIDTH;
}

INLINE int
extended_lanes (const Pass *pass)
{
  return pass->in.width * PIXEL_LANES + 2 * pass->halo;
}

kernel void
sum_blocks (global const uchar *in, Pass pass, global float *blocks)
{
  const int lane = own_line_lane () - pass.halo;

  if (own_line_lane () < extended_lanes (&pass))
    sum_block (&pass, in, get_group_id (1), lane, lane + 1, WIDTH, blocks);
}

/* A work-group makes BOX_ROWS lines of a box, or else ROWS. */
kernel void
make_lines (global const uchar *in, constant float *taps, Pass pass, int first_row,
    global const float *blocks, global float *band)
{
  local int rows[2 * MAX_RADIUS + ROWS];
  const int line = get_group_id (1) * (pass.is_box_y ? BOX_ROWS : ROWS);
  const int total = 2 * pass.radius_y + 1, y = first_row + line;
  global float *lines = band + (size_t) line * pass.pitch + own_line_lane ();
  Columns columns;

  list_rows (&pass, y - pass.radius_y, pass.is_box_y ? 0 : total + ROWS - 1, rows);
  if (own_line_lane () >= extended_lanes (&pass))
    return;
  const bool whole = find_columns (&pass, own_line_lane () - pass.halo, &columns);

  taps += pass.taps_y;
  if (pass.is_box_y && whole) {
    box_columns (&pass, in, &columns, true, y, taps, blocks + own_line_lane (), lines);
  } else if (pass.is_box_y) {
    box_columns (&pass, in, &columns, false, y, taps, blocks + own_line_lane (), lines);
  } else {
    for (int done = 0; done < total; done += PART_TAPS) {
      filter_columns (&pass, in, &columns, whole, true, rows + done, taps + done,
          min (total - done, PART_TAPS), done == 0, lines);
    }
  }
}

/* Sums BOX_RUN pixels that are @spacing apart. @from and @to count lines of @band. */
kernel void
sum_runs (Pass pass, global float *band, int from, int to, int spacing)
{
  global float *lane = band + get_group_id (1) * pass.pitch + own_line_lane ();

  if (own_line_lane () <= box_run_lanes (&pass, spacing * BOX_RUN))
    sum_box_runs (lane + (size_t) from * pass.pitch, spacing, lane + (size_t) to * pass.pitch);
}

/* A box's two kinds of run follow the lines in @band, @band_rows lines each. */
kernel void
finish_lines (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    int first_row, int band_rows, global const float *band)
{
  global const float *line = band + get_group_id (1) * pass.pitch + pass.halo + own_line_lane ();
  const size_t apart = (size_t) band_rows * pass.pitch;
  Lanes sums[RUN];

  if (own_line_lane () >= pass.in.width * PIXEL_LANES)
    return;
  filter_line (&pass, taps + pass.taps_x, line, line + apart, line + 2 * apart, sums);
  store_any_result (&pass, in, out, first_row + get_group_id (1), own_line_lane (), sums[0]);
}

#endif

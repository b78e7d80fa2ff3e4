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

/* The vector at @lane of the ROWS rows from @y. All work-items call this together. */
INLINE void
sum_tile_columns (const Pass *pass, global const uchar *in, TAP_TABLE float *taps, int radius,
    int lane, bool is_needed, int y, local int *rows, Lanes sums[ROWS])
{
  const int count = 2 * radius + 1, top = y - radius;
  const bool in_order = top >= 0 && y + ROWS + radius <= pass->in.height;
  const int group_lane = lane - get_local_id (0) * WIDTH;
  Columns columns;

  if (!in_order || group_lane < 0 || !is_inside (pass, group_lane + (ITEMS - 1) * WIDTH))
    list_rows (pass, top, count + ROWS - 1, rows);
  clear (sums, ROWS);
  if (!is_needed)
    return;

  if (find_columns (pass, lane, &columns) && in_order) {
    Pass from_top = *pass;

    from_top.in.offset = row_offset (pass->in, top);
    from_top.alpha.offset = row_offset (pass->alpha, top);
    add_columns (&from_top, in, &columns, true, IN_ORDER, rows, taps, count, sums);
  } else {
    columns = border_columns (pass, lane);
    add_columns (pass, in, &columns, false, LISTED_WITH_FILL, rows, taps, count, sums);
  }
}

/* TILE_RUN lanes of a row, for which @vectors starts @skipped lanes before the first tap. */
INLINE void
sum_tile_run (
    local const Lanes *vectors, int skipped, TAP_TABLE float *taps, int radius, Lanes sums[ROWS])
{
  clear (sums, ROWS);
#ifdef RADIUS_X
  UNROLL
#endif
  for (int k = 0; k <= 2 * radius; k++) {
    UNROLL
    for (int i = 0; i < ROWS; i++) {
      const int lane = skipped + k * PIXEL_LANES + i * WIDTH;
      sums[i] += taps[k] *
          (PIXEL_LANES == WIDTH
                  ? vectors[lane / WIDTH]
                  : (Lanes) (tile_lane (vectors, lane), tile_lane (vectors, lane + 1),
                        tile_lane (vectors, lane + 2), tile_lane (vectors, lane + 3)));
    }
  }
}

/* A run of bytes is short enough for its own work-item to store, 16 at a time. That way returns
 * ahead of two barriers, after which PoCL takes the first work-item's branches for all. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define RUNS_ARE_BYTES 0
#else
#define RUNS_ARE_BYTES (SAMPLE_STEP == 1 && !PAIRED)
#endif

INLINE void
store_byte_run (const Pass *pass, global uchar *address, const Lanes sums[ROWS])
{
#if RUNS_ARE_BYTES
#define BYTES(i) as_uint (convert_uchar4_sat_rte (unweigh (pass, sums[i], 0.0f)))
  UNROLL
  for (int i = 0; i < ROWS; i += 4)
    ((global uint4 *) address)[i / 4] =
        (uint4) (BYTES (i), BYTES (i + 1), BYTES (i + 2), BYTES (i + 3));
#undef BYTES
#endif
}

/* GstClvTileTaps. */
typedef struct {
  float x[2 * MAX_TILE_RADIUS + 1];
  float y[2 * MAX_TILE_RADIUS + 1];
} TileTaps;

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
convolve_tiles (global const uchar *restrict in, global uchar *restrict out, constant float *taps,
    Pass pass, TileTaps tile_taps)
{
#ifdef RADIUS_X
  const int radius_x = RADIUS_X, radius_y = RADIUS_Y;
  TAP_TABLE float *taps_x = tile_taps.x, *taps_y = tile_taps.y;
#else
  const int radius_x = pass.radius_x, radius_y = pass.radius_y;
  TAP_TABLE float *taps_x = taps + pass.taps_x, *taps_y = taps + pass.taps_y;
#endif
  local Lanes tile[ROWS][TILE_PITCH];
  local int rows[2 * MAX_TILE_RADIUS + ROWS];
  const int reach = radius_x * PIXEL_LANES, halo = (reach + WIDTH - 1) / WIDTH * WIDTH;
  const int tile_lanes = (ITEMS * WIDTH - 2 * halo) / TILE_RUN * TILE_RUN;
  const int item = get_local_id (0), y = get_group_id (1) * ROWS;
  const int first_lane = get_group_id (0) * tile_lanes, lane = first_lane + item * WIDTH;
  const int lanes = min (tile_lanes, row_lanes (&pass) - first_lane);
  Lanes sums[ROWS];

  /* Down the columns: each work-item has one vector of every row. */
  sum_tile_columns (
      &pass, in, taps_y, radius_y, lane - halo, item * WIDTH < lanes + 2 * halo, y, rows, sums);
  UNROLL
  for (int i = 0; i < ROWS; i++)
    tile[i][item] = sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Along the rows: each has a run of one row, and uses every lane that it loads many times. */
  const int run = item / ROWS * TILE_RUN, run_y = y + item % ROWS;
  local Lanes *vectors = &tile[item % ROWS][run / WIDTH];

  if (run < lanes)
    sum_tile_run (vectors, halo - reach, taps_x, radius_x, sums);
  if (RUNS_ARE_BYTES && pass.is_plain && lanes % TILE_RUN == 0 &&
      ((pass.out.offset | pass.out.stride) & 15) == 0) {
    if (run < lanes && run_y < pass.in.height)
      store_byte_run (&pass, out + row_offset (pass.out, run_y) + first_lane + run, sums);
    return;
  }

  /* By columns again, so that neighbouring work-items write neighbouring bytes. */
  barrier (CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < ROWS; i++)
    vectors[i] = sums[i];
  barrier (CLK_LOCAL_MEM_FENCE);
  if (item * WIDTH >= lanes)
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
  return row_lanes (pass) + 2 * pass->halo;
}

kernel void
sum_blocks (global const uchar *in, Pass pass, global float *blocks)
{
  const int lane = own_line_lane () - pass.halo;

  if (own_line_lane () < extended_lanes (&pass))
    sum_block (&pass, in, get_group_id (1), lane, lane + 1, WIDTH, blocks);
}

INLINE void
filter_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, local const int *rows, constant float *taps, global float *lines)
{
  const int total = 2 * pass->radius_y + 1;
  Lanes sums[ROWS], part[ROWS];

  clear (sums, ROWS);
  for (int done = 0; done < total; done += PART_TAPS) {
    clear (part, ROWS);
    add_columns (pass, in, columns, whole, order, rows + done, taps + done,
        min (total - done, PART_TAPS), part);
    UNROLL
    for (int i = 0; i < ROWS; i++)
      sums[i] += part[i];
  }
  UNROLL
  for (int i = 0; i < ROWS; i++)
    LINE_VECTOR (lines + (size_t) i * pass->pitch) = sums[i];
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
  if (pass.is_box_y && whole)
    box_columns (&pass, in, &columns, true, y, taps, blocks + own_line_lane (), lines);
  else if (pass.is_box_y)
    box_columns (&pass, in, &columns, false, y, taps, blocks + own_line_lane (), lines);
  else if (whole && rows[0] >= 0 && rows[total + ROWS - 2] >= 0)
    filter_columns (&pass, in, &columns, true, LISTED, rows, taps, lines);
  else
    filter_columns (&pass, in, &columns, whole, LISTED_WITH_FILL, rows, taps, lines);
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
finish_box_lines (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    int first_row, int band_rows, global const float *band)
{
  global const float *line = band + get_group_id (1) * pass.pitch + pass.halo + own_line_lane ();
  const size_t apart = (size_t) band_rows * pass.pitch;
  Lanes sums[RUN];

  if (own_line_lane () >= row_lanes (&pass))
    return;
  box_line (&pass, taps + pass.taps_x, line, line + apart, line + 2 * apart, sums);
  store_any_result (&pass, in, out, first_row + get_group_id (1), own_line_lane (), sums[0]);
}

/* Here a work-item has ROWS vectors that lie COMB_PIXELS apart, so that each load serves them all
 * and its neighbours' loads lie beside it. Every COMB_PIXELS-th tap then slides as a column's do.
 */
#define COMB_LANES (COMB_PIXELS * PIXEL_LANES)

kernel void
finish_lines (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    int first_row, int band_rows, global const float *band)
{
  const int lane =
      own_line_lane () / COMB_LANES * COMB_LANES * ROWS + own_line_lane () % COMB_LANES;
  const int total = 2 * pass.radius_x + 1;
  global const float *first =
      band + get_group_id (1) * pass.pitch + pass.halo + lane - pass.radius_x * PIXEL_LANES;
  Lanes sums[ROWS], part[ROWS];

  if (lane >= row_lanes (&pass))
    return;
  clear (sums, ROWS);
  for (int phase = 0; phase < min (COMB_PIXELS, total); phase++) {
    const int count = (total - phase + COMB_PIXELS - 1) / COMB_PIXELS;

    clear (part, ROWS);
#define READ(j) const Lanes vector = LOAD_LINE (first + phase * PIXEL_LANES + (j) *COMB_LANES)
#define ADD(i, k) part[i] += taps[pass.taps_x + phase + (k) *COMB_PIXELS] * vector
    SLIDE (count, READ, ADD)
#undef READ
#undef ADD
    UNROLL
    for (int i = 0; i < ROWS; i++)
      sums[i] += part[i];
  }

  NO_UNROLL
  for (int i = 0; i < ROWS && lane + i * COMB_LANES < row_lanes (&pass); i++) {
    store_any_result (&pass, in, out, first_row + get_group_id (1), lane + i * COMB_LANES, sums[0]);
    /* Moving them up keeps the sums in registers, which an index would not. */
    UNROLL
    for (int next = 1; next < ROWS; next++)
      sums[next - 1] = sums[next];
  }
}

#endif

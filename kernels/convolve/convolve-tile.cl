/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Short filters in the GPU shape: both passes in one tile of local memory.
 *
 * With RADIUS_X and RADIUS_Y defined, the tile is unrolled for those radii. It adds in the same
 * order, or exactly, so it gives the same bits. These options then save instructions:
 *
 *   DENORMAL_BYTES  Bytes are read as denormals, with no conversion.
 *   BOUNDED         Results cannot leave the range of a byte, and denormals round them.
 *   INTEGER_TAPS      The columns' taps are 16-bit integers, and NVIDIA's dp2a applies two at once.
 */

#include "convolve-columns.cl"

/* Lanes that one work-item sums along a row of the tile. */
#define TILE_RUN (ROWS * WIDTH)
/* The odd vector puts the rows of a tile on different banks. */
#define TILE_PITCH (ITEMS + 1)

INLINE void
list_rows (const Pass *pass, int first, int count, local int *rows)
{
  NO_UNROLL
  for (int j = get_local_id (0); j < count; j += ITEMS)
    rows[j] = apply_border (first + j, pass->in.height, pass->border);
  barrier (CLK_LOCAL_MEM_FENCE);
}

INLINE int
own_line_lane (void)
{
  return get_global_id (0) * WIDTH;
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

/* If @lane @is_constant, neighbouring lanes share one load. */
INLINE float
tile_lane (local const Lanes *vectors, int lane, bool is_constant)
{
  if (!is_constant)
    return ((local const float *) vectors)[lane];

  const Lanes vector = vectors[lane / 4];
  return lane % 4 == 0 ? vector.x : lane % 4 == 1 ? vector.y : lane % 4 == 2 ? vector.z : vector.w;
}

#ifdef INTEGER_TAPS
/* Adds two bytes, from the low or high @half of @bytes, times the two halves of @taps. */
#define ADD_PRODUCTS(sum, half, taps, bytes) \
  __asm__("dp2a." half ".u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(taps), "r"(bytes))

/* Picks four of the bytes of @a and @b, by the digits of @selector. */
INLINE uint
permute (uint a, uint b, uint selector)
{
  uint result;

  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(selector));
  return result;
}

/* Sums a @column of the tile, two rows at a time. @pairs[k] has the taps k - 1 and k. */
INLINE void
sum_paired_rows (global const uchar *top, uint stride, const uint *pairs, local Lanes *column)
{
  uint paired[2 * RADIUS_Y + ROWS];

  UNROLL
  for (int j = 0; j < 2 * RADIUS_Y + ROWS; j += 2) {
    const uint upper = *(global const uint *) (top + (size_t) j * stride);
    const uint lower = *(global const uint *) (top + (size_t) (j + 1) * stride);

    paired[j] = permute (upper, lower, 0x5140);
    paired[j + 1] = permute (upper, lower, 0x7362);
  }
  UNROLL
  for (int n = 0; n < ROWS; n++) {
    /* From both ends in turn, or the compiler would put off the last loads, and wait twice. */
    const int i = n % 2 ? ROWS - 1 - n / 2 : n / 2;
    uint totals[WIDTH] = { 0 };

    UNROLL
    for (int j = i / 2 * 2; j <= i + 2 * RADIUS_Y; j += 2) {
      ADD_PRODUCTS (totals[0], "lo", pairs[j + 1 - i], paired[j]);
      ADD_PRODUCTS (totals[1], "hi", pairs[j + 1 - i], paired[j]);
      ADD_PRODUCTS (totals[2], "lo", pairs[j + 1 - i], paired[j + 1]);
      ADD_PRODUCTS (totals[3], "hi", pairs[j + 1 - i], paired[j + 1]);
    }
    /* Below 2^24, an integer's bits are a float already: its value times 2^-149. */
    column[i * TILE_PITCH] = as_float4 ((uint4) (totals[0], totals[1], totals[2], totals[3]));
  }
}

/* The lines' taps undo the denormals' 2^-149, but a float cannot hold that whole factor. The sums
 * are multiplied by the rest. */
#define SUMS_SCALE 0x1p7f
#else
#define SUMS_SCALE 1.0f
#endif

/* Sums the vector at @lane of the ROWS rows from @y into a @column of the tile. All work-items call
 * this together. */
INLINE void
sum_tile_columns (const Pass *pass, global const uchar *in, TAP_TABLE float *taps,
    const uint *pairs, int radius, int lane, bool is_needed, int y, local int *rows,
    local Lanes *column)
{
  const int count = 2 * radius + 1, top = y - radius;
  const bool in_order = top >= 0 && y + ROWS + radius <= pass->in.height;
  const int group_lane = lane - get_local_id (0) * WIDTH;
  const bool is_inner =
      in_order && group_lane >= 0 && is_inside (pass, group_lane + (ITEMS - 1) * WIDTH);
  Columns columns = inside_columns (lane);
  const bool is_whole = is_inner || (find_columns (pass, lane, &columns) && in_order);
  Lanes sums[ROWS];

#ifdef INTEGER_TAPS
  /* The sums are faster if no work-item branches off. Work-items at an edge sum again below. */
  if (in_order)
    sum_paired_rows (in + row_offset (pass->in, top) + (is_whole ? columns.at[0] : 0),
        pass->in.stride, pairs, column);
#endif
  if (!in_order || (!is_inner && (CHANNELS != WIDTH || pass->border == BORDER_ZERO)))
    list_rows (pass, top, count + ROWS - 1, rows);
#ifdef INTEGER_TAPS
  if (is_whole)
    return;
#endif
  clear (sums, ROWS);
  if (is_needed && is_whole) {
    Pass from_top = *pass;

    from_top.in.offset = row_offset (pass->in, top);
    from_top.alpha.offset = row_offset (pass->alpha, top);
    add_columns (&from_top, in, &columns, true, IN_ORDER, rows, taps, count, sums);
  } else if (is_needed) {
    columns = border_columns (pass, lane);
    add_columns (pass, in, &columns, false, LISTED_WITH_FILL, rows, taps, count, sums);
  }
  UNROLL
  for (int i = 0; i < ROWS; i++)
    column[i * TILE_PITCH] = sums[i];
}

INLINE void
add_tile_tap (local const Lanes *vectors, int first, bool is_constant, float tap, Lanes sums[ROWS])
{
  UNROLL
  for (int i = 0; i < ROWS; i++) {
#define LANE(n) tile_lane (vectors, first + i * WIDTH + (n), is_constant)
    sums[i] += tap *
        (PIXEL_LANES == WIDTH ? vectors[first / WIDTH + i]
                              : (Lanes) (LANE (0), LANE (1), LANE (2), LANE (3)));
#undef LANE
  }
}

/* Sums TILE_RUN lanes of a row. @vectors starts @skipped lanes before the first tap. */
INLINE void
sum_tile_run (
    local const Lanes *vectors, int skipped, TAP_TABLE float *taps, int radius, Lanes sums[ROWS])
{
#ifdef RADIUS_X
  UNROLL
  for (int k = 0; k <= 2 * radius; k++)
    add_tile_tap (vectors, skipped + k * PIXEL_LANES, true, taps[k], sums);
#else
  NO_UNROLL
  for (int k = 0; k <= 2 * radius;) {
    const int lane = skipped + k * PIXEL_LANES;

    /* From the start of a vector, four taps share their loads. */
    if (lane % WIDTH == 0 && k + 3 <= 2 * radius) {
      UNROLL
      for (int j = 0; j < 4; j++)
        add_tile_tap (vectors + lane / WIDTH, j * PIXEL_LANES, true, taps[k++], sums);
    } else {
      add_tile_tap (vectors, lane, false, taps[k++], sums);
    }
  }
#endif
}

/* A run of bytes is short enough for its own work-item to store, 16 bytes at a time. PoCL cannot
 * take that path: it returns ahead of two barriers, and PoCL then gives every work-item the first
 * one's branches. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define RUNS_ARE_BYTES 0
#else
#define RUNS_ARE_BYTES (SAMPLE_STEP == 1 && !PAIRED)
#endif

INLINE uint
round_to_word (float4 sums)
{
#ifdef INTEGER_TAPS
  const uint4 whole = as_uint4 (sums * (SUMS_SCALE * 0x1p-149f));

  return permute (permute (whole.x, whole.y, 0x40), permute (whole.z, whole.w, 0x40), 0x5410);
#elif defined(BOUNDED)
  return as_uint (convert_uchar4 (as_uint4 (sums * 0x1p-149f)));
#else
  return as_uint (convert_uchar4_sat_rte (sums));
#endif
}

INLINE void
store_byte_run (const Pass *pass, global uchar *address, const Lanes sums[ROWS])
{
#if RUNS_ARE_BYTES
#define BYTES(i) round_to_word (unweigh (pass, sums[i], 0.0f))
  UNROLL
  for (int i = 0; i < ROWS; i += 4)
    ((global uint4 *) address)[i / 4] =
        (uint4) (BYTES (i), BYTES (i + 1), BYTES (i + 2), BYTES (i + 3));
#undef BYTES
#endif
}

/* Tiles at the top and bottom take longest, so both start first: at the end, the rest of the GPU
 * would wait for them. */
INLINE int
find_tile_row (int radius)
{
  const int count = get_num_groups (1);
  const int number = get_group_id (1) - min ((radius + 2 * ROWS - 2) / ROWS, count);

  return (number < 0 ? number + count : number) * ROWS;
}

/* The area of the group's row of tiles. The rows of tiles are numbered through one core after the
 * other. */
INLINE Area
find_part_tiles (const Parts *parts)
{
  int top = get_group_id (1) * ROWS;
  Area core = parts->at[0].core;

  for (int i = 1; i < parts->count && core.top + top >= core.bottom; i++) {
    top -= (core.bottom - core.top + ROWS - 1) / ROWS * ROWS;
    core = parts->at[i].core;
  }
  core.top += top;
  return core;
}

/* The general kernel makes only the cores of its parts, if it has any. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
convolve_tiles (global const uchar *restrict in, global uchar *restrict out, constant float *taps,
    Pass pass, global const uint *marks,
#ifdef RADIUS_X
    TileTaps tile_taps)
{
  const int radius_x = RADIUS_X, radius_y = RADIUS_Y;
  TAP_TABLE float *taps_x = tile_taps.x, *taps_y = tile_taps.y;
  const uint *pairs = tile_taps.pairs;
  const int y = find_tile_row (radius_y), bottom = pass.in.height, left = 0, right = pass.in.width;
  local int rows[2 * RADIUS_Y + ROWS];
#else
    Parts parts)
{
  const int radius_x = pass.radius_x, radius_y = pass.radius_y;
  TAP_TABLE float *taps_x = taps + pass.taps_x, *taps_y = taps + pass.taps_y;
  const uint *pairs = 0;
  const Area area = parts.count
      ? find_part_tiles (&parts)
      : (Area){ 0, find_tile_row (radius_y), pass.in.width, pass.in.height };
  const int y = area.top, bottom = area.bottom, left = area.left, right = area.right;
  local int rows[2 * MAX_PART_RADIUS + ROWS];
#endif
  local Lanes tile[ROWS * TILE_PITCH];
  const int reach = radius_x * PIXEL_LANES, halo = (reach + WIDTH - 1) / WIDTH * WIDTH;
  const int tile_lanes = (ITEMS * WIDTH - 2 * halo) / TILE_RUN * TILE_RUN;
  const int item = get_local_id (0),
            first_lane = left * PIXEL_LANES + get_group_id (0) * tile_lanes;
  const int lane = first_lane + item * WIDTH;
  /* Returning here would be quicker, but PoCL compiles that wrongly ahead of barriers. */
  const int lanes =
      is_interpolated (&pass, marks, y) ? 0 : min (tile_lanes, right * PIXEL_LANES - first_lane);
  Lanes sums[ROWS];

  /* Down the columns: each work-item has one vector of every row. */
  sum_tile_columns (&pass, in, taps_y, pairs, radius_y, lane - halo,
      lanes > 0 && item * WIDTH < lanes + 2 * halo, y, rows, tile + item);
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Along the rows: each work-item has a run of one row, and uses every loaded lane many times. */
  const int run = item / ROWS * TILE_RUN, run_y = y + item % ROWS;
  local Lanes *vectors = tile + item % ROWS * TILE_PITCH + run / WIDTH;

  clear (sums, ROWS);
  if (run < lanes)
    sum_tile_run (vectors, halo - reach, taps_x, radius_x, sums);
  if (RUNS_ARE_BYTES && pass.only_filters && lanes % TILE_RUN == 0 &&
      ((pass.out.offset | pass.out.stride | first_lane) & 15) == 0) {
    if (run < lanes && run_y < bottom)
      store_byte_run (&pass, out + row_offset (pass.out, run_y) + first_lane + run, sums);
    return;
  }

  /* By columns again, so that neighbouring work-items write neighbouring bytes. */
  barrier (CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < ROWS; i++)
    vectors[i] = sums[i] * SUMS_SCALE;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (item * WIDTH >= lanes)
    return;
  if (pass.only_filters && is_inside (&pass, lane) && y + ROWS <= bottom) {
    UNROLL
    for (int i = 0; i < ROWS; i++)
      store_result (&pass, in, out, y + i, lane, tile[i * TILE_PITCH + item], true, true);
  } else {
    for (int i = 0; i < min (ROWS, bottom - y); i++)
      store_any_result (&pass, in, out, y + i, lane, tile[i * TILE_PITCH + item]);
  }
}

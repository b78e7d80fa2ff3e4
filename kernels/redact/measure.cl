/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The mean of each component in each cell. Sums are exact, so two inputs with the same means give
 * the same output. */

/* This many 16-bit samples fit a 32-bit sum. No row has more. */
#define SAMPLES_IN_A_SUM 65536
/* A work-item goes down this many rows before it takes the next run, unless the cell is too
 * wide. */
#define CHUNK_ROWS 32
/* The work-items of a group that lie side by side in a cell. */
#define ITEM_COLUMNS 8

typedef VECTOR (uint, RUN) Sums;

INLINE uint
add_lanes (Sums sums)
{
#if SHAPE_CPU
  const uint8 eight = sums.lo + sums.hi;
#else
  const uint8 eight = sums;
#endif
  const uint4 four = eight.lo + eight.hi;
  const uint2 two = four.lo + four.hi;

  return two.x + two.y;
}

/* Adds this work-item's share of a @cell to the @sums of its components, and the samples of the
 * whole cell to their @counts. */
INLINE void
add_plane (const RedactPlane *plane, int unused_bits, int4 cell, global const uchar *in,
    ulong sums[4], uint counts[4])
{
  const int items = SHAPE_CPU ? 1 : get_local_size (0), item = SHAPE_CPU ? 0 : get_local_id (0);
  const int columns = SMALLER (items, ITEM_COLUMNS), rows = items / columns;
  const int unit = plane->unit_samples, spare = plane->spare_sample;
  const int left = find_sample (plane, cell.x), right = find_sample (plane, cell.z);
  const int units = unit == 3 ? (right - left) / 3 : (right - left) >> unit / 2;
  const int top = cell.y >> plane->shift_y;
  const int bottom = SMALLER (cell.w >> plane->shift_y, plane->measured_rows);
  /* Runs start at whole units, so that a lane keeps its component. */
  const int advance = unit == 3 ? RUN / 3 * 3 : RUN;
  const int *components = (const int *) &plane->components;
  const int chunk = (right - left > SAMPLES_IN_A_SUM / CHUNK_ROWS ? 1 : CHUNK_ROWS) * rows;

  for (int first = top + item / columns; first < bottom; first += chunk) {
    const int last = SMALLER (first + chunk, bottom);
    Sums lanes = 0;

    for (int x = left + item % columns * advance; x < right; x += columns * advance) {
      global const uchar *column = in + plane->in_offset + x * sizeof (STORED);
      Ints down = 0;
      int y = first;

      if (SAMPLE == SAMPLE_U8 && plane->samples - x >= RUN) {
        VECTOR (ushort, RUN) shorts = 0;

        NO_UNROLL
        for (; y < last; y += rows) {
          global const uchar *address = column + (size_t) y * plane->in_stride;

          /* A CPU does not prefetch down a column, so this fetches the next cell. */
          FETCH_FOR_LATER (address + 64);
          shorts += CONVERT (ushort, RUN, LOAD (STORED, RUN, address));
        }
        down = CONVERT (int, RUN, shorts);
      }
      NO_UNROLL
      for (; y < last; y += rows)
        down += decode (
            load_run (column + (size_t) y * plane->in_stride, plane->samples - x), unused_bits);
      lanes += CONVERT (
          uint, RUN, down & (RUN_LANES < SMALLER (advance, right - x)) & (RUN_LANES != spare - x));
    }
    if (unit == 1) {
      sums[components[0]] += add_lanes (lanes);
      continue;
    }

    const Ints places = RUN_LANES - count_units (RUN_LANES, unit) * unit;
    NO_UNROLL
    for (int i = 0; i < unit; i++)
      sums[components[i]] += add_lanes (places == i ? lanes : (Sums) 0);
  }

  NO_UNROLL
  for (int i = 0; i < unit; i++) {
    const bool has_spare = spare == right - unit + i;

    counts[components[i]] += (units - has_spare) * (bottom - top);
  }
}

/* Each row of work-groups takes the cells of one patch. */
kernel void
measure (
    RedactArgs args, global const RedactPatch *patches, global const uchar *in, global float *means)
{
#if !SHAPE_CPU
  local ulong shared[4][REDACT_GPU_ITEMS];
  const int item = get_local_id (0);
#endif
  global const RedactPatch *patch = patches + get_group_id (1);
  const int n_cells = (int) get_group_id (1) < args.n_patches ? patch->cells.x * patch->cells.y : 0;
  const int share = (uint) (n_cells + get_num_groups (0) - 1) / (uint) get_num_groups (0);
  const int start = get_group_id (0) * share, end = SMALLER (start + share, n_cells);

  for (int index = start; index < end; index++) {
    const int row = (uint) index / patch->cells.x, column = index - row * patch->cells.x;
    const int4 cell =
        (int4) (find_edge (patch->grid.x, patch->steps.x, args.chroma_shifts.x, column),
            find_edge (patch->grid.y, patch->steps.y, args.chroma_shifts.y, row),
            find_edge (patch->grid.x, patch->steps.x, args.chroma_shifts.x, column + 1),
            find_edge (patch->grid.y, patch->steps.y, args.chroma_shifts.y, row + 1));
    ulong sums[4] = { 0, 0, 0, 0 };
    uint counts[4] = { 0, 0, 0, 0 };

    NO_UNROLL
    for (int plane = 0; plane < args.n_planes; plane++)
      add_plane (&args.planes[plane], args.unused_bits, cell, in, sums, counts);

#if !SHAPE_CPU
    for (int c = 0; c < 4; c++)
      shared[c][item] = sums[c];
    for (int apart = get_local_size (0) / 2; apart > 0; apart /= 2) {
      barrier (CLK_LOCAL_MEM_FENCE);
      for (int c = 0; c < 4 && item < apart; c++)
        shared[c][item] = sums[c] += shared[c][item + apart];
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    if (item == 0)
#endif
      for (int c = 0; c < 4; c++) {
        means[4 * (patch->first_cell + index) + c] =
            counts[c] ? (int) ((sums[c] + counts[c] / 2) / counts[c]) : 0;
      }
  }
}

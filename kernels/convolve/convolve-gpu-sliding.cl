/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sliding sums in the GPU shape, between two planes of floats. Each plane starts with a row of the
 * fill, and each of its rows with a vector of the fill. The lists of sources follow the planes. */

#include "convolve-sliding.cl"
#include "convolve-tile.cl"

/* For loading and storing, a work-item has one vector. For sliding it has a whole line. */
kernel void
slide (global const uchar *in, global uchar *out, global const float *table, Pass pass, int stage,
    global float *space)
{
  const int pitch = SLIDING_LANES (row_lanes (&pass)) + WIDTH, height = pass.in.height;
  const size_t plane_size = (size_t) (height + 1) * pitch;
  global float *plane = space + pitch + WIDTH, *between = plane + plane_size;
  global int *rows = (global int *) (space + 2 * plane_size) + SOURCE_MARGIN;
  global int *columns = rows + height + 2 * SOURCE_MARGIN;
  const int lane = own_line_lane () - WIDTH, y = (int) get_group_id (1) - 1;
  const int line = get_group_id (0) * SMALLER (ITEMS, SLIDING_ITEMS) + get_local_id (0);
  const bool has_line = get_local_id (0) < SLIDING_ITEMS;

  if (stage == STAGE_LOAD) {
    const int item = get_group_id (1) * get_global_size (0) + get_global_id (0);
    const Columns own = border_columns (&pass, LARGER (lane, 0));

    for (int i = item; i < LARGER (height, pass.in.width) + 2 * SOURCE_MARGIN;
         i += get_num_groups (1) * get_global_size (0)) {
      if (i < height + 2 * SOURCE_MARGIN)
        rows[i - SOURCE_MARGIN] = apply_border (i - SOURCE_MARGIN, height, pass.border);
      if (i < pass.in.width + 2 * SOURCE_MARGIN)
        columns[i - SOURCE_MARGIN] = apply_border (i - SOURCE_MARGIN, pass.in.width, pass.border);
    }
    if (lane < row_lanes (&pass)) {
      LINE_VECTOR (plane + (long) y * pitch + lane) =
          load_lanes_or_fill (&pass, in, lane < 0 ? -1 : y, &own, false);
    }
  } else if (stage == STAGE_COLUMNS && has_line && line - WIDTH < row_lanes (&pass)) {
    slide_line (plane + line - WIDTH, between + line - WIDTH, pitch, rows, table, AXIS_Y, height,
        (Upcoming){ in });
  } else if (stage == STAGE_ROWS && has_line && line < height * PIXEL_LANES) {
    const size_t first = (size_t) (line / PIXEL_LANES) * pitch + line % PIXEL_LANES;

    slide_line (between + first, plane + first, PIXEL_LANES, columns, table, AXIS_X, pass.in.width,
        (Upcoming){ in });
  } else if (stage == STAGE_STORE && y >= 0 && lane >= 0 && lane < row_lanes (&pass)) {
    store_any_result (&pass, in, out, y, lane, LINE_VECTOR (plane + (size_t) y * pitch + lane));
  }
}

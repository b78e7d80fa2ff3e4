/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape: a work-item filters a few whole rows at a time, through lines that stay in its
 * core's cache. One program takes every radius. */

#include "convolve-cpu-box.cl"
#include "convolve-fixed.cl"

/* One part of a column filter, for one vector of ROWS lines. */
INLINE void
filter_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    RowOrder order, ROW_TABLE const int *rows, constant float *taps, int count, bool is_first,
    global float *lines)
{
  Lanes sums[ROWS];

  clear (sums, ROWS);
  add_columns (pass, in, columns, whole, order, rows, taps, count, sums);
  UNROLL
  for (int i = 0; i < ROWS; i++) {
    global float *line = lines + (size_t) i * pass->pitch;
    LINE_VECTOR (line) = is_first ? sums[i] : LINE_VECTOR (line) + sums[i];
  }
}

INLINE void
filter_whole_columns (const Pass *pass, global const uchar *in, RowOrder order, const int *rows,
    constant float *taps, int count, bool is_first, global float *lines)
{
  for (int lane = 0, end = whole_lanes (pass); lane < end; lane += WIDTH) {
    const Columns columns = inside_columns (lane);
    filter_columns (pass, in, &columns, true, order, rows, taps, count, is_first, lines + lane);
  }
}

/* A row's last, partial vector is not worth the code of add_columns(). */
INLINE void
filter_last_columns (const Pass *pass, global const uchar *in, const int *rows,
    constant float *taps, int count, bool is_first, global float *lines)
{
  const Columns columns = border_columns (pass, whole_lanes (pass));
  Lanes loaded[PART_TAPS + ROWS - 1];

  for (int j = 0; j < count + ROWS - 1; j++)
    loaded[j] = load_lanes_or_fill (pass, in, rows[j], &columns, false);
  for (int i = 0; i < ROWS; i++) {
    global float *line = lines + (size_t) i * pass->pitch + whole_lanes (pass);
    Lanes sum = 0.0f;

    for (int k = 0; k < count; k++)
      sum += taps[k] * loaded[i + k];
    LINE_VECTOR (line) = is_first ? sum : LINE_VECTOR (line) + sum;
  }
}

OUT_OF_LINE void
make_lines (Pass pass, global const uchar *in, constant float *taps, int y, global float *lines)
{
  const int total = 2 * pass.radius_y + 1;

  for (int done = 0; done < total; done += PART_TAPS) {
    const int count = smaller (total - done, PART_TAPS);
    int rows[PART_TAPS + ROWS - 1];
    bool fills = false;

    for (int j = 0; j < count + ROWS - 1; j++) {
      rows[j] = apply_border (y - pass.radius_y + done + j, pass.in.height, pass.border);
      fills |= rows[j] < 0;
    }

    if (!fills && count >= ROWS - 1)
      filter_whole_columns (&pass, in, LISTED, rows, taps + done, count, done == 0, lines);
    else
      filter_whole_columns (
          &pass, in, LISTED_WITH_FILL, rows, taps + done, count, done == 0, lines);
    if (whole_lanes (&pass) < row_lanes (&pass))
      filter_last_columns (&pass, in, rows, taps + done, count, done == 0, lines);
  }
}

#define COMB_PIXELS (WIDTH / PIXEL_LANES)
#define TEETH 4

/* Adds @count taps that lie a vector apart, and so share their loads. */
INLINE void
add_comb (global const float *first, constant float *taps, int count, Lanes sums[RUN])
{
  UNROLL
  for (int j = 0; j < RUN + count - 1; j++) {
    const Lanes vector = LOAD_LINE (first + j * WIDTH);

    UNROLL
    for (int i = 0; i < RUN; i++) {
      if (i <= j && j - i < count)
        sums[i] += taps[(j - i) * COMB_PIXELS] * vector;
    }
  }
}

INLINE void
add_taps (global const float *first, constant float *taps, int count, Lanes sums[RUN])
{
  Index k = 0;

  for (; PIXEL_LANES == 4 && k + TEETH * COMB_PIXELS <= count; k += TEETH * COMB_PIXELS) {
    NO_UNROLL
    for (Index phase = k; phase < k + COMB_PIXELS; phase++)
      add_comb (first + phase * PIXEL_LANES, taps + phase, TEETH, sums);
  }
  for (; k < count; k++)
    add_comb (first + k * PIXEL_LANES, taps + k, 1, sums);
}

INLINE void
filter_line (const Pass *pass, constant float *taps, global const float *line, Lanes sums[RUN])
{
  const int count = 2 * pass->radius_x + 1;

  clear (sums, RUN);
  for (int done = 0; done < count; done += PART_TAPS) {
    Lanes part[RUN];

    clear (part, RUN);
    add_taps (line + (done - pass->radius_x) * PIXEL_LANES, taps + done,
        smaller (count - done, PART_TAPS), part);
    UNROLL
    for (int i = 0; i < RUN; i++)
      sums[i] += part[i];
  }
}

INLINE void
store_plain_runs (const Pass *pass, global uchar *out, constant float *taps, int count, int y,
    global const float *line, int end)
{
  for (int lane = 0; lane < end; lane += RUN * WIDTH) {
    Lanes sums[RUN];

    clear (sums, RUN);
    add_taps (line + lane - count / 2 * PIXEL_LANES, taps, count, sums);
    UNROLL
    for (int i = 0; i < RUN; i++)
      store_result (pass, 0, out, y, lane + i * WIDTH, sums[i], true, true);
  }
}

/* @line points at its row's first lane, and @box_sums at the start of two spare lines. */
OUT_OF_LINE void
finish_line (Pass pass, global const uchar *in, global uchar *out, constant float *taps, int y,
    global float *line, global float *box_sums)
{
  const int count = 2 * pass.radius_x + 1;
  global float *runs = box_sums, *long_runs = box_sums + pass.pitch;
  int lane = 0;

  for (int i = 0; i < 2 * pass.radius_x; i++)
    copy_halo_pixel (&pass, line, i);
  if (pass.is_box_x) {
    for (int i = 0; i <= box_run_lanes (&pass, BOX_RUN); i += RUN * WIDTH)
      sum_box_runs (line - pass.halo + i, 1, runs + i);
    for (int i = 0; i <= box_run_lanes (&pass, BOX_RUN * BOX_RUN); i += RUN * WIDTH)
      sum_box_runs (runs + i, BOX_RUN, long_runs + i);
  } else if (pass.is_plain && count <= PART_TAPS) {
    lane = row_lanes (&pass) / (RUN * WIDTH) * (RUN * WIDTH);
    store_plain_runs (&pass, out, taps, count, y, line, lane);
  }

  for (; lane < row_lanes (&pass); lane += RUN * WIDTH) {
    Lanes sums[RUN], stored[RUN];

    if (pass.is_box_x)
      box_line (
          &pass, taps, line + lane, runs + pass.halo + lane, long_runs + pass.halo + lane, sums);
    else
      filter_line (&pass, taps, line + lane, sums);
    UNROLL
    for (int i = 0; i < RUN; i++)
      stored[i] = sums[i];
    NO_UNROLL
    for (int i = 0; i < RUN && lane + i * WIDTH < row_lanes (&pass); i++)
      store_any_result (&pass, in, out, y, lane + i * WIDTH, stored[i]);
  }
}

/* At most TASK_ROWS rows, through BOX_ROWS + 2 lines of @scratch. */
INLINE void
filter_rows (const Pass *pass, global const uchar *in, global uchar *out, constant float *taps,
    int first, int end, global const float *blocks, global float *scratch)
{
  global float *box_sums = scratch, *lines = scratch + 2 * pass->pitch + pass->halo;
  const int batch = pass->is_box_y ? BOX_ROWS : ROWS;

#if HAS_FIXED_POINT
  if (suits_fixed_point (*pass, in, first, end)) {
    filter_fixed_point (*pass, in, out, (constant uint *) taps + pass->fixed_taps, first, end,
        (global ushort *) lines);
    return;
  }
#endif
  for (int y = first; y < end; y += batch) {
    if (pass->is_box_y)
      make_box_lines (*pass, in, taps + pass->taps_y, y, blocks + pass->halo, lines);
    else
      make_lines (*pass, in, taps + pass->taps_y, y, lines);
    for (int i = 0; i < batch && y + i < end; i++)
      finish_line (*pass, in, out, taps + pass->taps_x, y + i, lines + i * pass->pitch, box_sums);
  }
}

/* Work-items claim rows by raising @claimed, so that a core that is busy with other things takes
 * fewer. Claims start long, as neighbouring rows share their input, and end short, so that all
 * finish together. @claimed[1] counts those that have finished; the last one clears both. */
kernel void
convolve_rows (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    global float *scratch, global const float *blocks, volatile global int *claimed)
{
  const int workers = get_num_groups (0), height = pass.in.height;

  scratch += get_group_id (0) * (BOX_ROWS + 2) * pass.pitch;
  for (;;) {
    const int share = (height - atomic_add (claimed, 0)) / (2 * workers);
    const int count = share < BOX_ROWS ? BOX_ROWS : share / BOX_ROWS * BOX_ROWS;
    const int first = atomic_add (claimed, count), end = smaller (first + count, height);

    if (first >= height)
      break;
    for (int y = first; y < end; y += TASK_ROWS)
      filter_rows (&pass, in, out, taps, y, smaller (y + TASK_ROWS, end), blocks, scratch);
  }
  if (atomic_inc (claimed + 1) == workers - 1) {
    atomic_xchg (claimed, 0);
    atomic_xchg (claimed + 1, 0);
  }
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decimation in the GPU shape. A work-item has one vector, and finish_lines() runs between the two
 * kernels. */

#include "convolve-decimation.cl"
#include "convolve-tile.cl"

/* Rows whose loads are under way together. */
#define LOADED_ROWS 8

/* Makes @count @lines. @rows lists their own rows, and those of one more line on each side. */
INLINE void
decimate_columns (const Pass *pass, global const uchar *in, const Columns *columns, bool whole,
    local const int *rows, local const float4 *shares, int count, global float *lines)
{
  Lanes above = 0.0f, own = 0.0f, below = 0.0f;

  NO_UNROLL
  for (int line = -2, phase = 0; line < count; rows += LOADED_ROWS) {
    Lanes loaded[LOADED_ROWS];

    UNROLL
    for (int i = 0; i < LOADED_ROWS; i++)
      loaded[i] = load_lanes_or_fill (pass, in, rows[i], columns, whole);
    UNROLL
    for (int i = 0; i < LOADED_ROWS; i++) {
      const float4 share = shares[phase++];

      above += share.x * loaded[i];
      own += share.y * loaded[i];
      below += share.z * loaded[i];
      if (phase == pass->decimation) {
        if (line >= 0 && line < count)
          LINE_VECTOR (lines + line * pass->pitch) = above;
        above = own;
        own = below;
        below = 0.0f;
        phase = 0;
        line++;
      }
    }
  }
}

/* A work-group makes @item_lines lines, at most ROWS, with their halos. */
kernel void
decimate (global const uchar *in, Pass pass, Band band, int item_lines, global float *lines)
{
  local int rows[(ROWS + 2) * MAX_DECIMATION + LOADED_ROWS];
  local float4 shares[MAX_DECIMATION];
  const int first = get_group_id (1) * item_lines, count = min (item_lines, band.lines - first);
  const int lane = own_line_lane () - pass.halo;
  const float inverse = 1.0f / pass.decimation;
  Columns columns;

  for (int phase = get_local_id (0); phase < pass.decimation; phase += ITEMS)
    shares[phase] = (float4) (spline (inverse, phase) * inverse, 0.0f);
  list_rows (&pass, find_first_row (&pass, band, first - 1),
      (count + 2) * pass.decimation + LOADED_ROWS, rows);
  if (lane >= row_lanes (&pass) + pass.halo)
    return;

  lines += (size_t) first * pass.pitch + own_line_lane ();
  if (find_columns (&pass, lane, &columns))
    decimate_columns (&pass, in, &columns, true, rows, shares, count, lines);
  else
    decimate_columns (&pass, in, &columns, false, rows, shares, count, lines);
}

/* A row's alpha lies between those of its lines. */
INLINE bool
is_faint (const Pass *pass, const Lanes sums[BATCH_LINES])
{
  Lanes least = sums[0];

  UNROLL
  for (int i = 1; i < BATCH_LINES; i++)
    least = fmin (least, sums[i]);
  return any ((least < pass->least_alpha) & IS_WEIGHT_LANE);
}

/* @is_simple is a constant: the vector is whole and the pass only filters. */
INLINE void
interpolate_rows (const Pass *pass, global const uchar *in, global uchar *out, int2 rows,
    Lanes sums[BATCH_LINES], bool is_simple)
{
  const float inverse = 1.0f / pass->decimation;

  NO_UNROLL
  for (int y = rows.x; y < rows.y;) {
    const int count = min (pass->decimation, rows.y - y);

    NO_UNROLL
    for (int phase = 0; phase < count; phase++, y++) {
      const float3 shares = spline (inverse, phase);
      const Lanes result = shares.x * sums[0] + shares.y * sums[1] + shares.z * sums[2];

      if (is_simple)
        store_result (pass, in, out, y, own_line_lane (), result, true, true);
      else
        store_any_result (pass, in, out, y, own_line_lane (), result);
    }
    /* Shifting the array keeps the sums in registers, which a variable index would not. */
    UNROLL
    for (int i = 1; i < BATCH_LINES; i++)
      sums[i - 1] = sums[i];
  }
}

/* A work-group filters across the lines of a batch, and makes its rows or marks them. */
kernel void
interpolate (global const uchar *in, global uchar *out, constant float *taps, Pass pass, Band band,
    global const float *lines, global uint *marks)
{
  const int2 rows = find_batch_rows (&pass, band, get_group_id (1));
  const int count = count_decimated_taps (&pass);
  Lanes sums[BATCH_LINES];

  if (own_line_lane () >= row_lanes (&pass))
    return;
  lines += get_group_id (1) * INTERPOLATED_LINES * pass.pitch + own_line_lane ();
  taps += pass.decimated_taps;
  clear (sums, BATCH_LINES);
#define READ(j) const Lanes line = *(global const Lanes *) (lines + (j) *pass.pitch)
#define ADD(i, k) sums[i] += taps[k] * line
  SLIDE (BATCH_LINES, count, READ, ADD)
#undef READ
#undef ADD

  if (BY_ALPHA && is_faint (&pass, sums))
    mark_rows (&pass, rows, marks);
  else if (pass.only_filters && is_inside (&pass, own_line_lane ()))
    interpolate_rows (&pass, in, out, rows, sums, true);
  else
    interpolate_rows (&pass, in, out, rows, sums, false);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filters in the GPU shape. A work-item makes a square of four by four samples. Its four rows,
 * or columns, share each input that they load, and give a weight of 0 to those beyond their taps.
 */

#include "resample.cl"

/* A gap after every eight columns keeps neighbouring work-items in different banks. */
#define SKEWED(column) ((column) + ((column) >> 3))

/* Adds one tap's @values to each of a group's @count sums. */
INLINE void
add_tap (float4 *sums, int count, global const int *weights, float4 values)
{
  const float4 all = count == 4 ? *(global const float4 *) weights
      : count == 2              ? (*(global const float2 *) weights).xyxy
                                : (float4) as_float (*weights);

  sums[0] += all.x * values;
  sums[1] += all.y * values;
  sums[2] += all.z * values;
  sums[3] += all.w * values;
}

INLINE global const int *
find_weights (Tile tile, GstClvScaleAxis axis, int together, int group)
{
  return tile.table + axis.weights + group * (together == 1 ? axis.pitch : together);
}

/* Filters a @run of columns down, for one group of output rows, which become those of @out from
 * @row on. */
INLINE void
filter_group_down (Tile tile, Link link, ClvRun run, int group, float4 out[4][4], int row)
{
  const GstClvScaleWindow window = find_window (tile, link.at.down, group);
  const int together = link.together[1], batch = run.is_whole ? link.batch[1] : 1;
  global const int *weights = find_weights (tile, link.at.down, together, group);
  float4 anchors[4], sums[4][4] = { { 0 } };
  uint4 words[MAX_BATCH][4];

  if (HAS_ANCHORS || !together) {
    run.y = window.anchor;
    clv_read_words (INPUT (tile), find_components (tile, link), run, words[0]);
    unpack_channels (tile, link, run, words[0], anchors);
  }
  NO_UNROLL
  for (int k = 0; together && k < window.count; k += batch) {
    /* A batch's loads are all under way at once. */
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++) {
      run.y = window.first + k + i;
      if (i < batch)
        clv_read_words (INPUT (tile), find_components (tile, link), run, words[i]);
    }
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++) {
      float4 values[4];

      if (i >= batch)
        break;
      run.y = window.first + k + i;
      unpack_channels (tile, link, run, words[i], values);
      FOR_EACH_CHANNEL (c, link)
        add_tap (sums[c], together, weights, HAS_ANCHORS ? values[c] - anchors[c] : values[c]);
      weights += together == 1 ? 1 : link.at.down.pitch;
    }
  }
  FOR_EACH_CHANNEL (c, link) {
    UNROLL
    for (int i = 0; i < 4; i++) {
      if (i == 0 || i < together)
        out[c][row + i] = !together ? anchors[c]
            : HAS_ANCHORS           ? add_anchor (sums[c][i], anchors[c])
                                    : sums[c][i];
    }
  }
}

INLINE void
filter_square_down (Tile tile, Link link, int x, int y, bool is_whole, float4 square[4][4])
{
  const int together = LARGER (link.together[1], 1);

  UNROLL
  for (int row = 0; row < 4; row++) {
    if (row % together == 0)
      filter_group_down (
          tile, link, (ClvRun){ x, 0, 4, is_whole }, (uint) (y + row) / together, square, row);
  }
}

/* Stores the rows of a @square, or else its columns, @pitch floats apart. */
INLINE void
store_square (const float4 square[4], bool transposes, SCRATCH float *out, int pitch)
{
  uint4 runs[4] = { as_uint4 (square[0]), as_uint4 (square[1]), as_uint4 (square[2]),
    as_uint4 (square[3]) };

  if (transposes)
    clv_transpose_quads (runs);
  UNROLL
  for (int i = 0; i < 4; i++)
    STORE_RUN (out + i * pitch, as_float4 (runs[i]));
}

/* Filters those of the tile's columns that make whole runs, or else the others. */
INLINE void
filter_runs_down (Tile tile, Link link, bool is_whole)
{
  const int2 span = find_span (tile, link.at.across, tile.number);
  const int top = turn (to_grid (tile, link.to, tile.origin)).y;
  const int blocks = COUNT_RUNS (turn (measure_tile (tile, link.to)).y);

  FOR_EACH_CELL (i, j, COUNT_RUNS (span.y), blocks) {
    const int x = keep_inside (tile, link, span.x + 4 * i);
    float4 square[4][4];

    if (is_whole != (x + 4 <= tile.from.at[link.from].width && tile.from.is_aligned))
      continue;
    filter_square_down (tile, link, x, top + 4 * j, is_whole, square);

    FOR_EACH_CHANNEL (c, link) {
      const int channel = count_channels_before (link, c);

      if (TAKES (link, GENERAL)) {
        store_square (square[c], true,
            tile.scratch + link.at.columns + (channel * blocks + j) * link.at.column_pitch +
                SKEWED (4 * i) * 4,
            4);
        continue;
      }
      UNROLL
      for (int row = 0; row < 4; row++)
        store_in_line (link, find_line (tile, link, channel, 4 * j + row), 4 * i, square[c][row]);
    }
  }
}

/* The two kinds of runs have a loop each. NVIDIA's driver 580 has made code that faults on planar
 * chroma where they were branches of one loop. */
INLINE void
filter_down (Tile tile, Link link)
{
  filter_runs_down (tile, link, true);
  if (tile.from.at[link.from].width % 4 != 0 || !tile.from.is_aligned)
    filter_runs_down (tile, link, false);
}

/* One group of outputs, from @columns that start with the input column @left. */
INLINE void
filter_group_across (
    Tile tile, Link link, SCRATCH const float *columns, int left, int group, float4 *out)
{
#define COLUMN(x) LOAD_RUN (columns + SKEWED ((x) -left) * 4)
  const GstClvScaleWindow window = find_window (tile, link.at.across, group);
  const int together = link.together[0];
  global const int *weights = find_weights (tile, link.at.across, together, group);
  const float4 anchor = HAS_ANCHORS || !together ? COLUMN (window.anchor) : 0.0f;
  float4 sums[4] = { 0 };

  NO_UNROLL
  for (int k = 0; together && k < window.count; k += link.batch[0]) {
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++, weights += together == 1 ? 1 : link.at.across.pitch) {
      if (i >= link.batch[0])
        break;

      const float4 column = COLUMN (window.first + k + i);
      add_tap (sums, together, weights, HAS_ANCHORS ? column - anchor : column);
    }
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i == 0 || i < together)
      out[i] = !together ? anchor : HAS_ANCHORS ? add_anchor (sums[i], anchor) : sums[i];
  }
#undef COLUMN
}

/* Filters a general link's columns into its lines. A cell is a square of one channel. */
INLINE void
filter_across (Tile tile, Link link)
{
  const int left = find_span (tile, link.at.across, tile.number).x;
  const int first = turn (to_grid (tile, link.to, tile.origin)).x;
  const int2 blocks = COUNT_RUNS (turn (measure_tile (tile, link.to)));
  const int together = LARGER (link.together[0], 1);
  const int stacked = blocks.y * count_channels_before (link, 4);

  /* Neighbouring work-items store neighbouring runs. */
  FOR_EACH_CELL (a, b, TURNS ? stacked : blocks.x, TURNS ? blocks.x : stacked) {
    const int i = TURNS ? b : a, j = TURNS ? a : b;
    const int channel = (j >= blocks.y) + (j >= 2 * blocks.y) + (j >= 3 * blocks.y);
    const int2 at = 4 * turn ((int2) (i, j - channel * blocks.y));
    float4 square[4];

    UNROLL
    for (int column = 0; column < 4; column++) {
      if (column % together == 0)
        filter_group_across (tile, link, tile.scratch + link.at.columns + j * link.at.column_pitch,
            left, (uint) (first + 4 * i + column) / together, square + column);
    }
    store_square (square, !TURNS, find_line (tile, link, channel, at.y) + at.x, link.at.line_pitch);
  }
}

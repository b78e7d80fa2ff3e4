/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filters in the CPU shape. Each output is summed for a bundle of up to four runs at once,
 * which share their weights and fill the registers. The runs are a link's channels, and if those
 * are few, their neighbours. */

#include "resample.cl"

#define BUNDLE 4
#define FOR_EACH_IN_BUNDLE(v, count) \
  UNROLL \
  for (int v = 0; v < BUNDLE; v++) \
    if (v < (count))

/* Makes the @output of one @axis, 0 across or 1 down, as @count @sums. Input number @origin + k has
 * its runs at @inputs + k × @pitch, @distance floats apart. */
INLINE void
filter_bundle (Tile tile, Link link, int axis, int output, global const float *inputs, int origin,
    int pitch, long distance, int count, float16 sums[BUNDLE])
{
  const GstClvScaleAxis at = axis ? link.at.down : link.at.across;
  const GstClvScaleWindow window = find_window (tile, at, output);
  global const float *weights = (global const float *) tile.table + at.weights + output * at.pitch;
  global const float *anchor = inputs + (long) (window.anchor - origin) * pitch;
  const int batch = link.batch[axis];

  FOR_EACH_IN_BUNDLE (v, count)
    sums[v] = link.together[axis] ? (float16) -0.0f : LOAD_RUN (anchor + v * distance);
  if (!link.together[axis])
    return;

  inputs += (long) (window.first - origin) * pitch;
  NO_UNROLL
  for (int k = 0; k < (link.is_one_batch[axis] ? 1 : window.count); k += batch) {
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++, inputs += pitch, weights++) {
      if (i >= batch)
        break;
      FOR_EACH_IN_BUNDLE (v, count) {
        const float16 input = LOAD_RUN (inputs + v * distance);

        sums[v] += *weights * (HAS_ANCHORS ? input - LOAD_RUN (anchor + v * distance) : input);
      }
    }
  }
  FOR_EACH_IN_BUNDLE (v, HAS_ANCHORS ? count : 0)
    sums[v] = add_anchor (sums[v], LOAD_RUN (anchor + v * distance));
}

/* Stores the columns of a @square as runs, @pitch floats apart. */
INLINE void
store_transposed (global const float16 *square, global float *out, int pitch)
{
  global const uint4 *quads = (global const uint4 *) square;

  NO_UNROLL
  for (int column = 0; column < CLV_RUN; column += 4, quads++) {
    uint16 runs[4];

    UNROLL
    for (int i = 0; i < 4; i++)
      runs[i] = (uint16) (quads[4 * i], quads[4 * i + 16], quads[4 * i + 32], quads[4 * i + 48]);
    clv_transpose_quads (runs);
    UNROLL
    for (int i = 0; i < 4; i++, out += pitch)
      STORE_RUN (out, as_float16 (runs[i]));
  }
}

/* Reads row @y of a strip that is @wide runs wide, from the column @left on. */
INLINE void
read_bundle (Tile tile, Link link, int left, int y, int wide, bool is_whole, float16 runs[BUNDLE])
{
  FOR_EACH_IN_BUNDLE (i, wide) {
    const int x = is_whole ? left + i * CLV_RUN : keep_inside (tile, link, left + i * CLV_RUN);
    const ClvRun run = { x, y, CLV_RUN, is_whole || x + CLV_RUN <= tile.from.at[link.from].width,
      .starts_strip = i == 0 };
    uint16 words[4];
    float16 values[4];

    clv_read_words (INPUT (tile), find_components (tile, link), run, words);
    unpack_channels (tile, link, run, words, values);
    FOR_EACH_CHANNEL (c, link)
      runs[i * count_channels_before (link, 4) + count_channels_before (link, c)] = values[c];
  }
}

/* Converts the rows that a run of output rows from @y on needs, once. Where each output is a copy,
 * those are its 16 anchors. */
INLINE void
stage_rows (Tile tile, Link link, int left, int y, int wide, bool is_whole)
{
  const int2 span = find_span (tile, link.at.down, y / CLV_RUN);
  const int count = wide * count_channels_before (link, 4);
  global float *staged = tile.scratch + tile.job->staged;

  NO_UNROLL
  for (long row = 0; row < (link.together[1] ? span.y : CLV_RUN); row++) {
    float16 runs[BUNDLE];

    read_bundle (tile, link, left,
        link.together[1] ? span.x + row : find_window (tile, link.at.down, y + row).anchor, wide,
        is_whole, runs);
    FOR_EACH_IN_BUNDLE (v, count)
      STORE_RUN (
          staged + (link.together[1] ? row * count + v : v * CLV_RUN + row) * CLV_RUN, runs[v]);
  }
}

/* Filters the columns that the tile needs, in strips of a run of output rows. */
INLINE void
filter_down (Tile tile, Link link)
{
  const int n_channels = count_channels_before (link, 4), wide = BUNDLE / n_channels;
  const int count = wide * n_channels;
  const int2 span = find_span (tile, link.at.across, tile.number);
  const int top = turn (to_grid (tile, link.to, tile.origin)).y;
  const int blocks = COUNT_RUNS (turn (measure_tile (tile, link.to)).y);
  global float *staged = tile.scratch + tile.job->staged;

  FOR_EACH_CELL (strip, j, (COUNT_RUNS (span.y) + wide - 1) / wide, blocks) {
    const int x = strip * wide * CLV_RUN, left = span.x + x, y = top + j * CLV_RUN;
    const int origin = find_span (tile, link.at.down, y / CLV_RUN).x;
    /* Copies are staged as squares already. */
    global float *squares = link.together[1] ? tile.scratch : staged;

    if (left >= 0 && left + wide * CLV_RUN <= tile.from.at[link.from].width)
      stage_rows (tile, link, left, y, wide, true);
    else
      stage_rows (tile, link, left, y, wide, false);

    NO_UNROLL
    for (long row = 0; row < CLV_RUN; row++) {
      float16 sums[BUNDLE];

      if (link.together[1])
        filter_bundle (
            tile, link, 1, y + row, staged, origin, count * CLV_RUN, CLV_RUN, count, sums);
      FOR_EACH_IN_BUNDLE (v, count) {
        global float *place = squares + (v * CLV_RUN + row) * CLV_RUN;

        if (TAKES (link, REGULAR))
          store_in_line (link, find_line (tile, link, v % n_channels, j * CLV_RUN + row),
              x + v / n_channels * CLV_RUN, link.together[1] ? sums[v] : LOAD_RUN (place));
        else if (link.together[1])
          STORE_RUN (place, sums[v]);
      }
    }
    NO_UNROLL
    for (int v = 0; TAKES (link, GENERAL) && v < count; v++) {
      store_transposed ((global const float16 *) squares + v * CLV_RUN,
          tile.scratch + link.at.columns +
              (j * n_channels + v % n_channels) * link.at.column_pitch +
              (x + v / n_channels * CLV_RUN) * CLV_RUN,
          CLV_RUN);
    }
  }
}

/* Filters a general link's columns into its lines. A lone channel is bundled with the run of rows
 * below. */
INLINE void
filter_across (Tile tile, Link link)
{
  const int n_channels = count_channels_before (link, 4), tall = n_channels == 1 ? 2 : 1;
  const int count = tall * n_channels;
  const int left = find_span (tile, link.at.across, tile.number).x;
  const int first = turn (to_grid (tile, link.to, tile.origin)).x;
  const int2 blocks = COUNT_RUNS (turn (measure_tile (tile, link.to)));
  global float *squares = tile.scratch;

  FOR_EACH_CELL (i, j, blocks.x, (blocks.y + tall - 1) / tall) {
    NO_UNROLL
    for (long column = 0; column < CLV_RUN; column++) {
      float16 sums[BUNDLE];

      filter_bundle (tile, link, 0, first + i * CLV_RUN + column,
          tile.scratch + link.at.columns + j * count * link.at.column_pitch, left, CLV_RUN,
          link.at.column_pitch, count, sums);
      FOR_EACH_IN_BUNDLE (v, count) {
        STORE_RUN (TURNS ? find_line (tile, link, v % n_channels, i * CLV_RUN + column) +
                    (j * tall + v / n_channels) * CLV_RUN
                         : squares + (v * CLV_RUN + column) * CLV_RUN,
            sums[v]);
      }
    }
    NO_UNROLL
    for (int v = 0; !TURNS && v < count; v++) {
      store_transposed ((global const float16 *) squares + v * CLV_RUN,
          find_line (tile, link, v % n_channels, (j * tall + v / n_channels) * CLV_RUN) +
              i * CLV_RUN,
          link.at.line_pitch);
    }
  }
}

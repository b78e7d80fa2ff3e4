/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tuned kernel's filters, from the input into a tile's scratch space. */

#include "tile.cl"

INLINE GstClvScaleWindow
find_window (Tile tile, GstClvScaleAxis axis, int group)
{
  const int4 words = *(global const int4 *) (tile.table + axis.windows + 4 * group);

  return (GstClvScaleWindow){ words.x, words.y, words.z };
}

/* Adds one tap's @values to each of a group's @count sums. */
INLINE void
add_tap (ClvFloats *sums, int count, global const int *weights, ClvFloats values)
{
  global const float *floats = (global const float *) weights;

  if (!SHAPE_CPU && count == 4) {
    const float4 all = *(global const float4 *) floats;

    sums[0] += all.x * values;
    sums[1] += all.y * values;
    sums[2] += all.z * values;
    sums[3] += all.w * values;
  } else {
    UNROLL
    for (int i = 0; i < 4; i++) {
      if (i < count)
        sums[i] += floats[i] * values;
    }
  }
}

/* An infinite anchor would make NaN of its difference from itself. */
INLINE ClvFloats
add_anchor (ClvFloats sum, ClvFloats anchor)
{
  return (CLV_AS (int, anchor) & 0x7fffffff) == as_int (INFINITY) ? anchor : anchor + sum;
}

/* The mean alpha of the pixels of a @run of chroma, which has half their width. */
INLINE ClvFloats
read_chroma_alpha (Picture in, ClvRun run)
{
  const int2 rows = clv_find_pixel_rows (in, run.y);
  ClvFloats sums[2] = { 0.0f, 0.0f }, samples[4];

  UNROLL
  for (int side = 0; side < 2; side++) {
    const int x = SMALLER (2 * run.x + side * CLV_RUN, in.size.x - 1);

    NO_UNROLL
    for (int lower = 0; lower < 2; lower++) {
      const ClvRun pixels = { x, lower ? rows.y : rows.x, CLV_RUN, clv_is_whole (in, x) };

      clv_read_samples (in, 1 << GST_CLV_ALPHA, pixels, samples);
      sums[side] += samples[GST_CLV_ALPHA];
    }
  }
  return 0.25f *
      (CLV_SHUFFLE (float, sums[0], sums[1], CLV_EVENS) +
          CLV_SHUFFLE (float, sums[0], sums[1], CLV_ODDS));
}

INLINE int
find_components (Tile tile, Link link)
{
  return link.channels & clv_grid_components (INPUT (tile), link.from);
}

/* What the filters take of a @run's @words. */
INLINE void
unpack_channels (Tile tile, Link link, ClvRun run, const ClvWords words[4], ClvFloats values[4])
{
  UNROLL
  for (int c = 0; c < 4; c++) {
    if (find_components (tile, link) >> c & 1)
      values[c] = clv_words_to_floats (INPUT (tile), c, words[c]);
  }
#if WEIGHTS_BY_ALPHA
  const ClvFloats alpha = link.from ? read_chroma_alpha (INPUT (tile), run) : values[GST_CLV_ALPHA];
  const ClvFloats weight = GST_CLV_ALPHA_TO_WEIGHT (tile.job, alpha);

  FOR_EACH_CHANNEL (c, link)
    values[c] = c == GST_CLV_ALPHA ? weight : values[c] * weight;
#endif
}

/* Filters a @run of columns down, for one group of output rows. Row i of channel c goes to
 * @out[c × CLV_RUN + i]. */
INLINE void
filter_group_down (Tile tile, Link link, ClvRun run, int group, ClvFloats *out)
{
  const GstClvScaleWindow window = find_window (tile, link.at.down, group);
  const int batch = run.is_whole ? link.batch : 1;
  global const int *weights = tile.table + link.at.down.weights + group * link.rows_together;
  ClvFloats anchors[4], sums[4][4] = { { 0 } };
  ClvWords words[MAX_BATCH][4];

  if (HAS_ANCHORS || !link.rows_together) {
    run.y = window.anchor;
    clv_read_words (INPUT (tile), find_components (tile, link), run, words[0]);
    unpack_channels (tile, link, run, words[0], anchors);
  }
  NO_UNROLL
  for (int k = 0; link.rows_together && k < window.count; k += batch) {
    /* A batch's loads are all under way at once. Taps past the window have no weight. */
#define ROW(i) (window.first + (i ? SMALLER (k + i, window.count - 1) : k))
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++) {
      run.y = ROW (i);
      if (i < batch)
        clv_read_words (INPUT (tile), find_components (tile, link), run, words[i]);
    }
    UNROLL
    for (int i = 0; i < MAX_BATCH; i++) {
      ClvFloats values[4];

      if (i >= batch)
        break;
      run.y = ROW (i);
      unpack_channels (tile, link, run, words[i], values);
      FOR_EACH_CHANNEL (c, link)
        add_tap (
            sums[c], link.rows_together, weights, HAS_ANCHORS ? values[c] - anchors[c] : values[c]);
      weights += link.at.down.pitch;
    }
#undef ROW
  }
  FOR_EACH_CHANNEL (c, link) {
    UNROLL
    for (int i = 0; i < 4; i++) {
      if (i == 0 || i < link.rows_together)
        out[c * CLV_RUN + i] = !link.rows_together ? anchors[c]
            : HAS_ANCHORS                          ? add_anchor (sums[c][i], anchors[c])
                                                   : sums[c][i];
    }
  }
}

/* Stores the columns of a square @block as runs, @pitch floats apart. */
INLINE void
store_transposed (const ClvFloats block[CLV_RUN], SCRATCH float *out, int pitch)
{
  const uint4 *quads = (const uint4 *) block;

  CLV_LANE_LOOP
  for (int column = 0; column < CLV_RUN / 4; column++) {
    ClvWords runs[4];

    UNROLL
    for (int i = 0; i < 4; i++) {
#if SHAPE_CPU
#define QUAD(row) quads[4 * (row + i) + column]
      runs[i] = (uint16) (QUAD (0), QUAD (4), QUAD (8), QUAD (12));
#undef QUAD
#else
      runs[i] = quads[i];
#endif
    }
    clv_transpose_quads (runs);
    UNROLL
    for (int i = 0; i < 4; i++, out += pitch)
      STORE_RUN (out, CLV_AS (float, runs[i]));
  }
}

/* Where a ratio of 2 leaves the odd inputs of a line, which starts with the even ones. */
#define ODD_INPUTS(link) ((link).at.line_pitch / 2)

/* Stores one group of rows of a regular link, from the tile's column @x and row @y on. */
INLINE void
store_lines (Tile tile, Link link, int x, int y, const ClvFloats *block)
{
  FOR_EACH_CHANNEL (c, link) {
    SCRATCH float *line = tile.scratch + link.at.lines + y * link.at.line_pitch +
        count_channels_before (link, c) * link.at.channel_pitch + x / link.stride;

    UNROLL
    for (int i = 0; i < 4; i++, line += link.at.line_pitch) {
      if (i > 0 && i >= link.rows_together)
        break;

      const ClvFloats run = block[c * CLV_RUN + i];
      if (link.stride == 1) {
        STORE_RUN (line, run);
      } else {
        *(SCRATCH Half *) line = CLV_SHUFFLE (float, run, run, CLV_EVENS).lo;
        *(SCRATCH Half *) (line + ODD_INPUTS (link)) = CLV_SHUFFLE (float, run, run, CLV_ODDS).lo;
      }
    }
  }
}

/* Filters the columns that the tile needs. A cell is a run of them, for one group of rows if the
 * link is regular, and for a square block if it is general. */
INLINE void
filter_down (Tile tile, Link link)
{
  const int2 span = *(global const int2 *) (tile.table + link.at.spans + 2 * tile.number);
  const int top = turn (to_grid (tile, link.to, tile.origin)).y;
  const int together = LARGER (link.rows_together, 1), width = tile.from.at[link.from].width;
  const int cell_rows = TAKES (link, GENERAL) ? CLV_RUN : together;
  const int blocks = (turn (measure_tile (tile, link.to)).y + cell_rows - 1) / cell_rows;

  FOR_EACH_CELL (i, j, COUNT_RUNS (span.y), blocks) {
    /* Columns outside the picture have no weight, so any others can stand for them. */
    const int column = span.x + i * CLV_RUN, x = (uint) column < width ? column : 0;
    const int group = (uint) (top + j * cell_rows) / together;
    ClvFloats block[4 * CLV_RUN];

#define FILTER_CELL(is_whole) \
  CLV_LANE_LOOP \
  for (int row = 0; row < cell_rows; row += together) \
  filter_group_down ( \
      tile, link, (ClvRun){ x, 0, CLV_RUN, is_whole }, group + row / together, block + row)
    if (x + CLV_RUN <= width && (SHAPE_CPU || tile.from.is_aligned)) {
      FILTER_CELL (true);
    } else {
      FILTER_CELL (false);
    }
#undef FILTER_CELL

    if (TAKES (link, REGULAR)) {
      store_lines (tile, link, i * CLV_RUN, j * cell_rows, block);
    } else if (TAKES (link, GENERAL)) {
      FOR_EACH_CHANNEL (c, link)
        store_transposed (block + c * CLV_RUN,
            tile.scratch + link.at.columns +
                (count_channels_before (link, c) * blocks + j) * link.at.column_pitch +
                SKEWED (i * CLV_RUN) * CLV_RUN,
            CLV_RUN);
    }
  }
}

/* One group of outputs, from @columns that start with the input column @left. */
INLINE void
filter_group_across (
    Tile tile, Link link, SCRATCH const float *columns, int left, int group, ClvFloats *out)
{
#define COLUMN(x) LOAD_RUN (columns + SKEWED ((x) -left) * CLV_RUN)
  const GstClvScaleWindow window = find_window (tile, link.at.across, group);
  global const int *weights = tile.table + link.at.across.weights + group * link.columns_together;
  const ClvFloats anchor = HAS_ANCHORS || !link.columns_together ? COLUMN (window.anchor) : 0.0f;
  ClvFloats sums[4] = { 0 };

  TAP_LOOP
  for (int k = 0; link.columns_together && k < window.count; k++, weights += link.at.across.pitch) {
    const ClvFloats column = COLUMN (window.first + k);

    add_tap (sums, link.columns_together, weights, HAS_ANCHORS ? column - anchor : column);
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i == 0 || i < link.columns_together)
      out[i] = !link.columns_together ? anchor
          : HAS_ANCHORS               ? add_anchor (sums[i], anchor)
                                      : sums[i];
  }
#undef COLUMN
}

/* Filters a general link's columns into its lines. A cell is a square block of one channel. */
INLINE void
filter_across (Tile tile, Link link)
{
  const int left = tile.table[link.at.spans + 2 * tile.number];
  const int first = turn (to_grid (tile, link.to, tile.origin)).x;
  const int2 blocks = COUNT_RUNS (turn (measure_tile (tile, link.to)));
  const int together = LARGER (link.columns_together, 1);
  const int stacked = blocks.y * count_channels_before (link, 4);
  /* On a GPU, neighbouring work-items store neighbouring runs. */
  const bool swaps = TURNS && !SHAPE_CPU;

  FOR_EACH_CELL (a, b, swaps ? stacked : blocks.x, swaps ? blocks.x : stacked) {
    const int i = swaps ? b : a, j = swaps ? a : b;
    const int channel = (j >= blocks.y) + (j >= 2 * blocks.y) + (j >= 3 * blocks.y);
    const int2 at = turn ((int2) (i, j - channel * blocks.y)) * CLV_RUN;
    SCRATCH float *out = tile.scratch + link.at.lines + channel * link.at.channel_pitch +
        at.y * link.at.line_pitch + at.x;
    ClvFloats block[CLV_RUN];

    CLV_LANE_LOOP
    for (int column = 0; column < CLV_RUN; column += together) {
      filter_group_across (tile, link, tile.scratch + link.at.columns + j * link.at.column_pitch,
          left, (uint) (first + i * CLV_RUN + column) / together, block + column);
    }
    if (TURNS) {
      CLV_LANE_LOOP
      for (int row = 0; row < CLV_RUN; row++)
        STORE_RUN (out + row * link.at.line_pitch, block[row]);
    } else {
      store_transposed (block, out, link.at.line_pitch);
    }
  }
}

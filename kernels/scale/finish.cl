/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tiled kernel's last step, which mixes the links' results and stores a tile. */

#include "mixing.cl"
#include "resample.cl"

#ifdef IN_CURVE
#include "light.cl"
#endif

/* Filters the lines of a regular link across. @line is the first channel's, and the outputs are
 * those of the @run, which starts @x samples into the tile. */
INLINE void
filter_run (Tile tile, Link link, SCRATCH const float *line, ClvRun run, int x, ClvFloats values[4])
{
  const int number = tile.is_interior ? tile.job->interior[0] : (uint) run.x / run.lanes;
  global const Half *weights =
      (global const Half *) (tile.table + link.at.across.weights + number * link.at.across.pitch);

  FOR_EACH_CHANNEL (c, link) {
    SCRATCH const float *inputs =
        line + count_channels_before (link, c) * link.at.channel_pitch + (uint) x / link.phases;
    Half sums[2] = { -0.0f, -0.0f };

    /* The halves are the two phases, or else the run's left and right. */
    UNROLL
    for (int i = 0; i < 2 * REGULAR_TAPS; i++) {
      const int side = i % 2, at = link.skip + i / 2;

      if (link.taps[link.phases == 2 ? side : 0] >> i / 2 & 1)
        sums[side] += weights[i] *
            LOAD_HALF (inputs + at / link.stride + at % link.stride * ODD_INPUTS (link) +
                (link.phases == 2 || run.lanes < CLV_RUN ? 0 : side * CLV_RUN / 2));
    }
#define ZIP_HALVES(i) ((i) / 2 + (i) % 2 * CLV_RUN / 2)
    values[c] = (ClvFloats) (sums[0], sums[1]);
    if (link.phases == 2)
      values[c] = CLV_SHUFFLE (float, values[c], values[c], ZIP_HALVES);
#undef ZIP_HALVES
  }
}

/* Fills @values for the link's components, at the samples of an output @run. A direct link also
 * fills @ints. */
INLINE void
fetch (Tile tile, Link link, ClvRun run, ClvFloats values[4], ClvInts ints[4])
{
  const int2 origin = to_grid (tile, link.to, tile.origin);
  const uint x = run.x - origin.x;
  SCRATCH const float *line = find_line (tile, link, 0, run.y - origin.y);
  ClvFloats own[4];

  if (TAKES (link, DIRECT)) {
    const ClvRun source = { link.at.x + (link.is_mirrored ? -run.x : run.x),
      link.at.y + link.at.row_step * run.y, run.lanes, run.is_whole, link.is_mirrored };
    ClvWords words[4];

    clv_read_words (INPUT (tile), link.channels, source, words);
    FOR_EACH_CHANNEL (c, link) {
      own[c] = clv_words_to_floats (INPUT (tile), c, words[c]);
      ints[c] = clv_words_to_ints (INPUT (tile), c, words[c]);
    }
  } else if (TAKES (link, REGULAR)) {
    filter_run (tile, link, line, run, x, own);
  } else if (TAKES (link, GENERAL)) {
    FOR_EACH_CHANNEL (c, link) {
      SCRATCH const float *start =
          line + count_channels_before (link, c) * link.at.channel_pitch + x;

      own[c] = run.lanes == CLV_RUN ? LOAD_RUN (start) : (ClvFloats) (LOAD_HALF (start), (Half) 0);
    }
  }

  FOR_EACH_CHANNEL (c, link) {
    if (find_components (tile, link) >> c & 1)
      values[c] = resolve_sum (own, c, !TAKES (link, DIRECT));
  }
}

/* All the input's components that the output's @grid depends on, at the samples of a @run. */
INLINE void
fetch_grid (Tile tile, int grid, ClvRun run, ClvFloats values[4], ClvInts ints[4])
{
  if (LINK0_CHANNELS && grid == 0)
    fetch (tile, LINK (tile.job, 0), run, values, ints);
  if (LINK1_CHANNELS && grid == 1)
    fetch (tile, LINK (tile.job, 1), run, values, ints);
  if (LINK2_CHANNELS && grid == 0)
    fetch (tile, LINK (tile.job, 2), run, values, ints);
  if (LINK3_CHANNELS && grid == 1)
    fetch (tile, LINK (tile.job, 3), run, values, ints);
}

/* Gives @target's @values the border's colour where their @run lies outside the picture. */
INLINE ClvFloats
add_border (const GstClvScaleJob *job, int grid, ClvRun run, int target, ClvFloats values)
{
  const int *inside = job->picture[grid];
  const int end = run.y >= inside[1] && run.y < inside[3] ? inside[2] : 0;
  const ClvInts columns = run.x + CLV_LANE_NUMBERS;

  return !HAS_BORDERS                            ? values
      : (columns >= inside[0]) & (columns < end) ? values
                                                 : job->border[target];
}

#ifdef IN_CURVE

/* The colour stage is one long chain of dependent steps. Where a run is a single register, two rows
 * take its steps in turns, so that the processor has other work while it waits. */
#if NATIVE_VECTORS && defined(__AVX512F__)
#define ROWS_AT_ONCE (OUT_Y_SHIFT + 1)
#else
#define ROWS_AT_ONCE 1
#endif
#define FOR_EACH_ROW_AT_ONCE(row) \
  UNROLL \
  for (int row = 0; row < ROWS_AT_ONCE; row++)

/* Makes the run of pixels from @x on in each row that the @chroma_row covers. */
INLINE void
finish_cell (Tile tile, int x, int chroma_row, bool is_whole)
{
  ClvCursor cursor = clv_cursor_at (OUTPUT (tile), x, chroma_row);
  ClvFloats values[4] = { 0 };
  ClvInts copies[4];

  cursor.picture.maps_colors = true;
#if OUT_X_SHIFT && IN_X_SHIFT
  fetch_grid (tile, 1, (ClvRun){ x >> OUT_X_SHIFT, chroma_row, CLV_RUN >> OUT_X_SHIFT, is_whole },
      values, copies);
  values[1] = clv_spread_chroma (OUT_X_SHIFT, values[1]);
  values[2] = clv_spread_chroma (OUT_X_SHIFT, values[2]);
#endif
  CLV_LANE_LOOP
  for (int part = 0; part <= OUT_Y_SHIFT; part += ROWS_AT_ONCE) {
    ClvCursor ahead = cursor;
    ClvFloats rgba[ROWS_AT_ONCE][4];

    FOR_EACH_ROW_AT_ONCE (row) {
      fetch_grid (tile, 0, (ClvRun){ x, ahead.y, CLV_RUN, is_whole }, values, copies);
      UNROLL
      for (int c = 0; c < 4; c++)
        rgba[row][c] = mix_values (tile.job, c, values);
      decode_light (&tile.job->light, rgba[row]);
      clv_cursor_advance (&ahead);
    }
    FOR_EACH_ROW_AT_ONCE (row)
      fit_light (&tile.job->light, rgba[row]);
    FOR_EACH_ROW_AT_ONCE (row)
      encode_light (rgba[row]);
    FOR_EACH_ROW_AT_ONCE (row) {
      ClvFloats *own = rgba[row];

      UNROLL
      for (int c = 0; c < 4; c++)
        own[c] = add_border (tile.job, 0, (ClvRun){ x, cursor.y }, c, own[c]);
      clv_write_finite_colors (&cursor, (ClvColors){ own[0], own[1], own[2], own[3] });
      clv_cursor_advance (&cursor);
    }
  }
}

#else

/* Fills @ints for the components of the output's @grid. */
INLINE void
mix_grid (Tile tile, int grid, ClvRun run, ClvInts ints[4])
{
  ClvFloats values[4] = { 0 };
  ClvInts copies[4] = { 0 };

  fetch_grid (tile, grid, run, values, copies);
  UNROLL
  for (int target = 0; target < 4; target++) {
    const ClvFloats sum =
        add_border (tile.job, grid, run, target, mix_values (tile.job, target, values));

    if (clv_grid_components (OUTPUT (tile), grid) >> target & 1)
      ints[target] = choose_ints (OUTPUT (tile), target, sum, copies[target]);
  }
}

/* Makes the run of pixels from @x on in each row that the @chroma_row covers. */
INLINE void
finish_cell (Tile tile, int x, int chroma_row, bool is_whole)
{
  const int2 rows = clv_find_pixel_rows (OUTPUT (tile), chroma_row);
  Picture output = OUTPUT (tile);
  ClvInts upper[4], lower[4];

  output.clipped = IN_RANGE;
  /* All is read before anything is stored, so that a GPU waits for memory once. */
  mix_grid (tile, 0, (ClvRun){ x, rows.x, CLV_RUN, is_whole }, upper);
#if OUT_Y_SHIFT
  mix_grid (tile, 0, (ClvRun){ x, rows.y, CLV_RUN, is_whole }, lower);
#endif
#if OUT_X_SHIFT
  mix_grid (
      tile, 1, (ClvRun){ x >> OUT_X_SHIFT, chroma_row, CLV_RUN >> OUT_X_SHIFT, is_whole }, upper);
#endif
  clv_write_samples (output, x, rows.x, chroma_row, is_whole, upper);
#if OUT_Y_SHIFT
  clv_write_samples (output, x, rows.y, -1, is_whole, lower);
#endif
}

#endif

INLINE void
finish (Tile tile)
{
  const int2 size =
      (int2) (COUNT_RUNS (measure_tile (tile, 0).x), measure_tile (tile, OUT_Y_SHIFT).y);
  const int left = tile.origin.x / CLV_RUN, top = tile.origin.y >> OUT_Y_SHIFT;
  const bool is_aligned =
      SHAPE_CPU || (tile.job->reads_whole_runs && tile.from.is_aligned && tile.to.is_aligned);
  const int start = CLAMPED (tile.job->interior[0] - left, 0, size.x);
  const int inside = is_aligned ? CLAMPED (tile.job->interior[1] - left, start, size.x) - start : 0;

  tile.is_interior = true;
  FOR_EACH_CELL (i, j, inside, size.y)
    finish_cell (tile, (left + start + i) * CLV_RUN, top + j, true);
  tile.is_interior = false;
  FOR_EACH_CELL (i, j, size.x - inside, size.y) {
    const int x = (left + (i < start ? i : i + inside)) * CLV_RUN;

    finish_cell (tile, x, top + j, SHAPE_CPU && REGULAR_TAPS && x + CLV_RUN <= tile.to.at[0].width);
  }
}

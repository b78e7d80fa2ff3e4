/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Helpers for both shapes of the tiled kernel's filters, which lead from the input into a tile's
 * scratch space. */

#include "tile.cl"

INLINE GstClvScaleWindow
find_window (Tile tile, GstClvScaleAxis axis, int group)
{
  const int4 words = *(global const int4 *) (tile.table + axis.windows + 4 * group);

  return (GstClvScaleWindow){ words.x, words.y, words.z };
}

/* The first input that a tile needs across, or a run of rows down, and how many. */
INLINE int2
find_span (Tile tile, GstClvScaleAxis axis, int number)
{
  return *(global const int2 *) (tile.table + axis.spans + 2 * number);
}

INLINE SCRATCH float *
find_line (Tile tile, Link link, int channel, int row)
{
  return tile.scratch + link.at.lines + channel * link.at.channel_pitch + row * link.at.line_pitch;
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

/* Turns a @run's @words into the floats that are filtered, weighted by alpha where it counts. */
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

/* Where a ratio of 2 leaves the odd inputs of a line, which starts with the even ones. */
#define ODD_INPUTS(link) ((link).at.line_pitch / 2)

/* Stores a @run of a regular link's @line, from the line's column @x on. */
INLINE void
store_in_line (Link link, SCRATCH float *line, uint x, ClvFloats run)
{
  if (link.stride == 1) {
    STORE_RUN (line + x, run);
  } else {
    *(SCRATCH Half *) (line + x / 2) = CLV_SHUFFLE (float, run, run, CLV_EVENS).lo;
    *(SCRATCH Half *) (line + x / 2 + ODD_INPUTS (link)) =
        CLV_SHUFFLE (float, run, run, CLV_ODDS).lo;
  }
}

/* Columns outside the picture have no weight, so any others can stand for them. */
INLINE int
keep_inside (Tile tile, Link link, int column)
{
  return (uint) column < tile.from.at[link.from].width ? column : 0;
}

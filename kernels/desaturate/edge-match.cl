/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How well the grey's edges follow from the colours' edges, at each displacement. An edge is the
 * difference between two pixels a little apart. No curve or vignette moves an edge.
 *
 * A work-item takes one displacement and a share of the runs of pixels. Neighbouring items read the
 * same colours and neighbouring greys. */

#include <lane-loads.cl>

#include "estimator.h"

INLINE void
add_edges (floatn sums[EDGE_SUMS], floatn edges[4])
{
  intn usable = (intn) 1 != 0;
  int t = 0;

  UNROLL
  for (int i = 0; i < 4; i++) {
    if ((i < 3 ? COLOR_SAMPLE : GRAY_SAMPLE) == SAMPLE_F32)
      usable &= is_finite (edges[i]);
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    UNROLL
    for (int j = i; j < 4; j++)
      sums[t++] += usable ? edges[i] * edges[j] : 0;
  }
  sums[t] += usable ? (floatn) 1 : 0;
}

#define LOAD_EDGES(prefix, frame, at, x, y, step) \
  (LOAD_FLOATS (prefix, frame, at, (x) + (step).s0, (y) + (step).s1, LANES + 1) - \
      LOAD_FLOATS (prefix, frame, at, x, y, LANES + 1))

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
match_edges (global const uchar *color, Components color_at, global const uchar *gray,
    Component gray_at, Search search, global float *partials)
{
  const int columns = 2 * search.range[0] + 1, count = columns * (2 * search.range[1] + 1);
  const int own = get_global_id (0), shares = get_num_groups (1);
  const int dx = own % columns - search.range[0], dy = own / columns - search.range[1];
  floatn sums[EDGE_SUMS] = { 0 };

  if (own >= count)
    return;
  for (int n = get_group_id (1); n < search.runs / search.stride; n += shares) {
    /* The jitter keeps the runs from lining up in columns. */
    const int run = n * search.stride + ((uint) n * 2654435761U >> 8) % search.stride;
    const int left = run % search.runs_per_row * EDGE_RUN, y = run / search.runs_per_row;
    const int2 step = (n + y) % 2 ? (int2) (search.apart, 0) : (int2) (0, search.apart);

    if (left + dx < 0 || left + dx + EDGE_RUN + search.apart >= gray_at.width || y + dy < 0 ||
        y + dy + search.apart >= gray_at.height)
      continue;
    for (int x = left; x < left + EDGE_RUN; x += LANES) {
      floatn edges[4];

      UNROLL
      for (int c = 0; c < 3; c++)
        edges[c] = LOAD_EDGES (COLOR, color, color_at.at[c], x, y, step);
      edges[3] = LOAD_EDGES (GRAY, gray, gray_at, x + dx, y + dy, step);
      add_edges (sums, edges);
    }
  }

  UNROLL
  for (int t = 0; t < EDGE_SUMS; t++)
    partials[(get_group_id (1) * EDGE_SUMS + t) * count + own] = LANES_SUM (sums[t]);
}

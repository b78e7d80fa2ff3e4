/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What both shapes need to filter at a fraction of the rows: see gst/convolve/decimation.h.
 *
 * A line is centred on pass->decimation rows, its own. Each of those rows has a share in the line,
 * and in the lines above and below. */

#include "convolve-columns.cl"

#define BATCH_LINES (INTERPOLATED_LINES + 2)

/* The shares that a line's own row number @phase takes from the line above, the line itself and the
 * line below. */
INLINE float3
spline (float inverse_decimation, int phase)
{
  const float after = (phase + 0.5f) * inverse_decimation, before = 1.0f - after;

  return (float3) (0.5f * before * before, 0.5f + before * after, 0.5f * after * after);
}

/* The first own row of the band's line number @line. It may lie outside the picture. */
INLINE int
find_first_row (const Pass *pass, Band band, int line)
{
  return band.first_row + (line - 1 - pass->decimated_radius) * pass->decimation;
}

/* With the bound, the compiler drops SLIDE's cases for short filters. */
INLINE int
count_decimated_taps (const Pass *pass)
{
  return LARGER (2 * pass->decimated_radius + 1, BATCH_LINES);
}

/* The rows of the picture that a batch of the band makes. */
INLINE int2
find_batch_rows (const Pass *pass, Band band, int batch)
{
  const int count = INTERPOLATED_LINES * pass->decimation, first = band.first_row + batch * count;

  return (int2) (first, smaller (first + count, pass->core.bottom));
}

/* Leaves @rows to the direct sums. */
INLINE void
mark_rows (const Pass *pass, int2 rows, global uint *marks)
{
  for (int i = rows.x / MARKED_ROWS; i * MARKED_ROWS < rows.y; i++)
    marks[i] = pass->mark;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A strip is the piece of a picture that the CPU shape filters in one go. It is narrow enough for
 * its lines to stay in a core's cache. Each strip takes the quickest method that its pixels
 * allow. */

#include "convolve-sums.cl"

#define CACHE_LINE 64

/* The lanes from @first up to @end, of @rows rows from @y. */
typedef struct {
  int y;
  int rows;
  int first;
  int end;
} Strip;

/* The columns of the picture that a strip's sums reach. */
INLINE Strip
widen (const Pass *pass, Strip strip)
{
  strip.first = strip.first > 0 ? strip.first - pass->halo : 0;
  strip.end = smaller (strip.end + pass->halo, row_lanes (pass));
  return strip;
}

/* The numbers, for halo_pixel(), of the pixels outside the picture that a strip's sums reach. */
#define FOR_EACH_HALO_PIXEL(number, pass, strip) \
  for (int number = (strip).first > 0, \
           both = (strip).first == 0 && (strip).end == row_lanes (pass), \
           count = (strip).first == 0 || (strip).end == row_lanes (pass) ? 2 * (pass)->radius_x \
                                                                         : 0; \
       number < count; number += 2 - both)

INLINE void
list_rows (const Pass *pass, int first, int count, int *rows)
{
  for (int j = 0; j < count; j++)
    rows[j] = apply_border (first + j, pass->in.height, pass->border);
}

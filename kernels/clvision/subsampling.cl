/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which pixels a chroma sample stands for. */

#include <pixel.cl>

/* The upper and the lower row of pixels that row @y of samples covers. @shift is 1 for vertical
 * subsampling, and otherwise 0. The two rows are equal if @shift is 0 or the picture ends after the
 * upper one. Each of the @n_fields has samples of its own. */
INLINE int2
find_pixel_rows (int y, int shift, int n_fields, int height)
{
  const int upper = shift == 0 ? y : 2 * y - (y & (n_fields - 1));
  const int lower = upper + shift * n_fields;

  return (int2) (upper, lower < height ? lower : upper);
}

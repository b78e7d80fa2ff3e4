/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What lies beyond the edge of a picture. */

#include <pixel.cl>

#define BORDER_REPLICATE 0
#define BORDER_ZERO 1
#define BORDER_MIRROR 2
#define BORDER_WRAP 3

/* The pixel to read for @index, which may lie outside an axis of @size pixels. -1 means that the
 * caller uses the border's fill value. */
INLINE int
apply_border (int index, int size, int border)
{
  if (index >= 0 && index < size)
    return index;
  if (border == BORDER_REPLICATE)
    return index < 0 ? 0 : size - 1;
  if (border == BORDER_ZERO)
    return -1;

  const int period = border == BORDER_MIRROR && size > 1 ? 2 * size - 2 : size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - phase;
}

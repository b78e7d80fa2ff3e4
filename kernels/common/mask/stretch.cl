/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bilinear stretching along one axis, with the edges of both pictures in line. */

#include <pixel.cl>

/* The two pixels of the source that a position lies between. */
typedef struct {
  int before;
  int after;
  float fraction; /* Of the way from @before to @after. */
} Neighbors;

/* Where pixel @at of @size lies among @source_size. Integers keep the position exact at any
 * size. */
INLINE Neighbors
find_neighbors (int at, int size, int source_size)
{
  const uint place = LARGER ((2 * at + 1) * source_size - size, 0), unit = 2 * size;
  const int before = place / unit;

  return (
      Neighbors){ before, SMALLER (before + 1, source_size - 1), (float) (place % unit) / unit };
}

/* Exact where the two are equal. */
#define INTERPOLATE(before, after, fraction) ((before) + (fraction) * ((after) - (before)))

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the kernels that make and draw point clouds share. */

#include "lanes.cl"

/* In the byte order of a cloud's colour, and of RGBA. */
#define OPAQUE_BLACK 0xff000000u

typedef struct {
  floatn x, y, z;
} Points;

/* [M | b], row by row. */
typedef struct {
  float at[12];
} Affine;

INLINE Points
transform_points (const Affine *m, Points p)
{
  const Points moved = {
    m->at[0] * p.x + m->at[1] * p.y + m->at[2] * p.z + m->at[3],
    m->at[4] * p.x + m->at[5] * p.y + m->at[6] * p.z + m->at[7],
    m->at[8] * p.x + m->at[9] * p.y + m->at[10] * p.z + m->at[11],
  };
  return moved;
}

/* Positive floats sort as their bits do, so atomic_min() can keep the nearest depth. */
INLINE uint
depth_bits (float depth)
{
  const union {
    float depth;
    uint bits;
  } both = { depth };
  return both.bits;
}

kernel void
fill (global uint *words, int width, int height, uint value)
{
  FOR_EACH_RUN (x, y, width, height)
  {
    global uint *run = words + (size_t) y * width + x;

    for (int i = 0; i < LANES; i++) {
      if (x + i < width)
        run[i] = value;
    }
  }
}

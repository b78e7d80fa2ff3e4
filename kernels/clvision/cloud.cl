/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the kernels that make and draw point clouds share. */

#include <affine.cl>
#include <lanes.cl>

/* In the byte order of a cloud's colour, and of RGBA. */
#define OPAQUE_BLACK 0xff000000u

/* Qualifies memory that is read lane by lane. It keeps the compiler from making gather
 * instructions, which many x86 processors run far more slowly than single loads. */
#if NATIVE_VECTORS
#define SCATTERED volatile
#else
#define SCATTERED
#endif

/* Whether any of the @lanes is not zero. */
#if SHAPE_CPU
INLINE int
is_any (intn lanes)
{
  const int4 four = lanes.lo | lanes.hi;
  const int2 two = four.lo | four.hi;
  return (two.x | two.y) != 0;
}
#endif

/* Sets @width x @height words to @value. gst_clv_launch_fill() runs it. */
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

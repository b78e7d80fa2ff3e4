/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples whether a colour camera sees what a depth camera measures.
 *
 * Options: DEPTH_* describe the frames. */

#include "../camera/color-camera.cl"
#include "overlap.h"

/* For a grid of pixels across the picture. @columns is a multiple of LANES. */
kernel void
sample_overlap (global const uchar *pixels, global const float *rays, global uchar *overlap,
    int columns, int rows, Depth depth, Color color)
{
  const int step = (depth.picture.width + columns - 1) / columns;

  FOR_EACH_RUN (x, y, columns, rows)
  {
    const Run run = run_at (&depth, x * step, y * depth.picture.height / rows, step);
    const floatn z =
        depth_between (&depth, load_raw (pixels, &depth, run), depth.lowest, depth.highest);
    const Points projected = project (&color, load_rays (rays, &depth, run), z);
    const Pairs at = { projected.x, projected.y };
    const IntLanes measured = { is_finite (projected.z) }, seen = { is_in_picture (&color, at) };

    for (int i = 0; i < LANES; i++)
      overlap[y * columns + x + i] = seen.at[i] ? SEEN : measured.at[i] ? UNSEEN : HOLE;
  }
}

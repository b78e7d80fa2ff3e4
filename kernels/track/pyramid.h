/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The pyramid of a depth frame: grids of cells, each half as fine as the one before. A cell is the
 * mean of some pixels, so its point lies on their surface whatever the lens. */

#ifndef CLV_PYRAMID_H
#define CLV_PYRAMID_H

#include "../clvision/shared.h"

/* A plane holds one float of every cell of every level. A cell without a point has z = 0, and one
 * that cannot be matched has a normal of 0. */
enum {
  PLANE_POINT = 0,
  PLANE_BRIGHTNESS = 3,
  PLANE_NORMAL = 4,
  /* How the brightness changes for each metre that the point moves. */
  PLANE_GRADIENT = 7,
  N_PLANES = 10,
};

typedef struct {
  cl_int plane_size; /* In floats. */
  cl_int start;      /* Of the level in each plane. More than a row lies before and after it. */
  cl_int stride;     /* Whole runs of lanes. The cells past the width have no point. */
  cl_int width, height;
  cl_float cell_angle; /* A cell's side, as a share of its depth. */
} GstClvLevel;

#endif

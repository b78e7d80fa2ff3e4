/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What depth-filter.cl and its host code share. */

#ifndef CLV_DEPTH_FILTER_H
#define CLV_DEPTH_FILTER_H

#include "../clvision/shared.h"

/* A tile with the widest margin takes 15 KiB of local memory. */
#define TILE_WIDTH 64
#define TILE_HEIGHT 8
#define MAX_RADIUS 16
#define MAX_FILL 128

typedef struct {
  cl_int radius;
  cl_float threshold;
  cl_int min_neighbors;
  cl_float temporal;
  cl_int fill;
  /* Whether the results are wanted as floats, in rows of @pitch, for filling or the next frame. */
  cl_int keeps_results;
  cl_int pitch;
} Rules;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A colour frame and its camera, as kernels take them. */

#ifndef CLV_COLOR_CAMERA_H
#define CLV_COLOR_CAMERA_H

#include "depth-input.h"

/* The lens models, and two special cases of plumb-bob that take less work. */
enum {
  LENS_NONE,
  LENS_FIVE_TERMS, /* Only k1, k2, p1, p2 and k3. */
  LENS_PLUMB_BOB,
  LENS_EQUIDISTANT,
  LENS_MODIFIED_BROWN_CONRADY,
};

typedef struct {
  GstClvComponent picture[4];
  GstClvAffine pose;
  cl_float fx, fy, cx, cy, skew;
  cl_float k[12];
  cl_float tilt[9];
  cl_float unfolded_radius_squared;
  cl_int model;
  cl_float row_spacing; /* About how many colour rows apart two rows of depth land. */
  /* The depth of the nearest surface is kept on a grid of cells over the colour picture. */
  cl_float cells_per_pixel;
  cl_int cells_width, cells_height;
} GstClvColorArgument;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#ifndef CLV_LUT_H
#define CLV_LUT_H

#include "../clvision/shared.h"

/* A colour's place among a table's points is its value times @scale, plus @offset. */
typedef struct {
  cl_int size; /* 0 if there is no such table. */
  cl_float scale[3];
  cl_float offset[3];
} LutAxes;

/* The points' block has a float4 for each point of the lattice, with red changing fastest. The
 * curves of red, green and blue follow, as floats. */
typedef struct {
  LutAxes curves;
  LutAxes lattice;
} LutShape;

#endif

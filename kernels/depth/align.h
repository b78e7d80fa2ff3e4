/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What align.cl and its host code share. */

#ifndef CLV_ALIGN_H
#define CLV_ALIGN_H

#include "../camera/depth-input.h"

/* The floats before and after the projected pixels, so that the first and last have neighbours. */
#define MARGIN 8

typedef struct {
  GstClvComponent output;
  cl_int width, height; /* Of the input. */
  cl_int pitch;         /* Of the projected rows: the width, rounded up to whole runs. */
  cl_float inverse_scale;
  /* How far apart neighbours usually land, and how far a box may reach from its centre. */
  cl_float spacing_x, spacing_y, max_reach;
  /* Neighbours whose depths differ by no more than this share lie on one surface. */
  cl_float max_step;
} Align;

#endif

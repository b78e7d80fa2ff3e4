/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments that the kernels for clouds take from the host. */

#ifndef CLV_ARGUMENTS_H
#define CLV_ARGUMENTS_H

#include "../clvision/shared.h"

typedef struct {
  cl_ulong offset; /* In bytes, from the start of the block. */
  cl_uint count;
  cl_uint words;
  cl_uint color, normal; /* The word where each starts, or 0 if the points lack it. */
} GstClvPoints;

typedef struct {
  cl_float low[3], high[3];
} GstClvCropBox;

typedef struct {
  GstClvAffine positions;
  GstClvAffine normals;
  cl_int turns_normals;
  GstClvCropBox box;
} GstClvSelection;

/* A bit of the voxel grid's error flags, beside the hash table's. */
#define GST_CLV_HAS_FAR_POINT 1

typedef struct {
  /* A float with the mantissa m and the exponent e is (m * scale) >> (shift - e) cells from the
   * origin, with 32 bits after the point. */
  cl_long scale;
  cl_int shift;
  cl_float size, size_error; /* Their sum is a cell's side. */
  cl_int unused;             /* Pads the structure to a multiple of 8 bytes. */
} GstClvSpacing;

typedef struct {
  cl_float centre[3];
  GstClvAffine eye; /* From a point's offset from the centre to pixels times depth, and depth. */
  cl_float nearest_drawn;
  cl_float ramp_axis[3];
  cl_float ramp_start, ramp_scale; /* From the distance along that axis to 0..1. */
  cl_int own_colors;
  cl_int point_size;
  cl_int width, height;
} GstClvView;

#endif

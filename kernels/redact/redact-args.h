/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments of clredact's kernels. */

#ifndef CLV_REDACT_ARGS_H
#define CLV_REDACT_ARGS_H

#include "../clvision/shared.h"

/* The samples that a work-item takes at once. */
#define REDACT_CPU_RUN 16
#define REDACT_GPU_RUN 8
/* The most work-items that share the sums of a cell. */
#define REDACT_GPU_ITEMS 128
#define REDACT_STEP_BITS 16

typedef enum {
  REDACT_BLUR,
  REDACT_PIXELATE,
  REDACT_FILL,
} RedactMethod;

/* A box to hide. Rectangles are left, top, right and bottom, in pixels. */
typedef struct {
  cl_int4 grid;    /* The part of the box that lies in the picture, which the cells divide. */
  cl_int4 outline; /* The rectangle or ellipse that is hidden in full. */
  cl_int4 bounds;  /* Every pixel that changes, the feather included. */
  cl_int2 cells;
  cl_int2 steps;   /* A cell's size in chroma samples, with REDACT_STEP_BITS of fraction. */
  cl_float2 sizes; /* The same in pixels, and its inverse. */
  cl_float2 slopes;
  cl_int first_cell;
  cl_int padding[3];
} RedactPatch;

/* A plane's rows repeat a unit of up to four samples, such as RGB, UV or YUYV. */
typedef struct {
  cl_int4 components; /* Of each sample in a unit. Padding counts as the fourth. */
  cl_float4 centres;  /* The samples' places, in pixels from the unit's left edge. */
  cl_ulong in_offset;
  cl_ulong out_offset;
  cl_int in_stride;
  cl_int out_stride;
  cl_int samples; /* In a row. */
  cl_int rows;
  cl_int measured_rows; /* Decoders leave the last chroma row of some interlaced video unwritten. */
  cl_int spare_sample;  /* The surplus luma sample of packed 4:2:2 at an odd width, or -1. */
  cl_int unit_samples;
  cl_int shift_x; /* From pixels to units. */
  cl_int shift_y;
  cl_int padding[3];
} RedactPlane;

/* The table starts with the patches, in the order of painting. From word @band_starts on, it has
 * the index at which each band's list of patches starts, and then the end of the last list. */
typedef struct {
  RedactPlane planes[4];
  cl_float4 color;
  cl_int2 chroma_shifts; /* The edges of cells are multiples of 2 to these powers. */
  cl_int n_planes;
  cl_int unused_bits;
  cl_int method;
  cl_int is_ellipse;
  cl_float feather;
  cl_int n_patches;
  cl_int n_bands;
  cl_int band_rows;
  cl_int band_starts;
  cl_int padding;
} RedactArgs;

#endif

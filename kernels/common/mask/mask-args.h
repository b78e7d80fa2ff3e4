/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments of the masks' kernels. */

#ifndef CLV_MASK_ARGS_H
#define CLV_MASK_ARGS_H

#include "../../clvision/shared.h"

/* The side of the squares by which kernels look up the regions near a pixel. */
#define MASK_TILE 64
/* Pixels, or samples, that a kernel takes at once. */
#define MASK_RUN 8

/* The trail holds crowds of detections at a cost that follows the picture's area, not their count.
 * It has a word for each pixel. The upper half is the largest m that is held there, in units of
 * 1 / TRAIL_ONE. The lower half falls from TRAIL_NEW with each frame, so the larger of two words is
 * the stronger one or else the newer one. */
#define TRAIL_ONE 32768
#define TRAIL_NEW 0xffffU

typedef struct {
  cl_int width;
  cl_int height;
  cl_int n_fields;
  /* The table starts with the regions, each as its left, top, right and bottom. Every row and every
   * column of tiles then has @words words, with a bit for each region that reaches it. */
  cl_int words;
  cl_int row_bits;
  cl_int column_bits;
  cl_int is_ellipse;
  cl_float feather;
  cl_int reach;        /* The feather, in whole pixels. */
  cl_int matte_height; /* 0 without a matte. */
  cl_int has_trail;
  cl_int pitch; /* Of the matte and of the trail. */
  cl_int inverts;
} MaskArgs;

/* Whether the mask is only rectangles without a feather. */
#define IS_HARD(mask) \
  (!(mask).is_ellipse && !(mask).reach && !(mask).matte_height && !(mask).has_trail)

typedef struct {
  GstClvComponent in;
  GstClvComponent out;
  cl_int shift_x;
  cl_int shift_y;
  cl_int samples;     /* In a row. */
  cl_int channels;    /* Samples in a pixel. */
  cl_int packed_luma; /* In packed 4:2:2, whether the even or the odd samples are luma; else -1. */
  cl_int unused_bits;
} PlaneArgs;

typedef struct {
  PlaneArgs at[4];
  cl_int count;
} Planes;

/* The rows that a GPU's work-item blends. They lie in one row of tiles. */
#define BLENDED_ROWS 4

/* A pixel's level is @offset plus its first samples times their weights. */
typedef struct {
  GstClvComponent components[3];
  GstClvComponent unused_alpha; /* Its width is 0 if there is none. */
  cl_float weights[3];
  cl_float offset;
  cl_float step; /* The level of a sample that is 1 above black. */
} MatteLevels;

typedef struct {
  cl_uint above_black; /* Pixels. */
  cl_uint brightest;   /* The bits of the highest level, which sort as the floats do. */
  cl_uint alpha_varies;
} MatteCounts;

#endif

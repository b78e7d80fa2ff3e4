/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments and sizes of the tuned kernels, in both shapes. */

#ifndef CLV_CONVOLVE_ARGS_H
#define CLV_CONVOLVE_ARGS_H

#include "../clvision/shared.h"

/* Rows that a large box sums at once. */
#define BOX_ROWS 16
/* Decimated lines whose rows are interpolated at once. That takes one more line on each side. */
#define INTERPOLATED_LINES 6
/* Rows that are left to the direct sums together, where their alpha is too faint. */
#define MARKED_ROWS 32

typedef struct {
  /* For each lane of four. */
  cl_float4 fill;
  cl_float4 bias;
  cl_float4 offset;
  cl_int4 is_copied;
  GstClvComponent in;
  GstClvComponent out;
  GstClvComponent alpha;
  cl_int radius_x;
  cl_int radius_y;
  cl_int taps_x; /* Where each axis starts in the table of taps. */
  cl_int taps_y;
  cl_int fixed_taps; /* And where the fixed-point ones do; 0 if there are none. */
  cl_int is_box_x;
  cl_int is_box_y;
  cl_int border;
  cl_int only_filters; /* No amount, bias, offset or copied channel follows the sums. */
  cl_int has_negative_taps;
  cl_int is_symmetric; /* On both axes. */
  cl_float amount;
  cl_float threshold;
  cl_float gain_y;
  cl_float gain;
  cl_float no_alpha; /* A filtered alpha up to this is rounding error. */
  cl_int halo;
  cl_int pitch;
  cl_int decimation; /* The factor; 0 for direct sums. */
  cl_int decimated_radius;
  cl_int decimated_taps;
  cl_float least_alpha; /* Rows with a filtered alpha below this are marked for direct sums. */
  cl_uint mark;         /* If not 0, direct sums take only the rows that have it. */
} Pass;

/* Rows whose decimated lines fit the scratch space. */
typedef struct {
  cl_int first_row;
  cl_int batches; /* Of INTERPOLATED_LINES. */
  cl_int lines;   /* Those, and all that their taps reach. */
} Band;

/* The CPU shape takes at most so many rows at once. */
#define TASK_ROWS MARKED_ROWS
/* Its tile is as wide as a cache line of bytes, in vectors of up to 16 lanes. */
#define TILE_VECTORS 4
#define TILE_LANES (TILE_VECTORS * 16 * (2 * MAX_RADIUS + TASK_ROWS))
/* Up to this radius, the errors of its fixed point cannot add up to 0.4 levels. */
#define FIXED_RADIUS 32

/* One kernel of that shape does every job: some drivers compile each at its first launch, which
 * would hold up a stream whose settings change. */
typedef enum {
  JOB_FILTER,
  JOB_SUM_BLOCKS,
  JOB_DECIMATE,
  JOB_INTERPOLATE,
} Job;

#define MAX_TILE_RADIUS 32
/* Integer taps take a register each, so more would leave room for fewer work-items. */
#define MAX_INTEGER_RADIUS 16

/* The GPU shape's unrolled tile has its taps among its arguments. */
typedef struct {
  cl_float x[2 * MAX_TILE_RADIUS + 1];
  cl_float y[2 * MAX_TILE_RADIUS + 1];
  cl_uint pairs[2 * MAX_INTEGER_RADIUS + 2];
} TileTaps;

#endif

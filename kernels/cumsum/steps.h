/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a frame's planes lie, and what the kernels do with the frame. */

#ifndef CLV_STEPS_H
#define CLV_STEPS_H

#include "../clvision/shared.h"

/* Each row of the state is a whole number of vectors, and positions in the state count vectors. */
typedef struct {
  cl_ulong in_offset;
  cl_ulong out_offset;
  cl_ulong first_vector;
  cl_int in_stride;
  cl_int out_stride;
  cl_int samples;
  cl_int rows;
  cl_int first_group; /* Along y. Planes follow each other in one launch. */
  /* The input's last row, which repeats if a progressive frame lacks a row of interlaced ones. */
  cl_int last_in_row;
} Plane;

typedef struct {
  Plane at[4];
} Planes;

/* In both kinds of step, slots count vectors, and are negative if there is none. */
typedef struct {
  cl_long entering_slot;
  cl_long leaving_slot;
  cl_ulong frames;
  cl_ulong vectors; /* In a frame. */
  cl_int total_size;
  cl_uint kept;      /* A mask for the state: 0 on the first frame. */
  cl_uint high_kept; /* The same for the totals' high halves. */
  cl_int may_wrap;
  cl_float inverse;  /* 1 / frames, correctly rounded. */
  cl_int has_output; /* Not for a frame that only rebuilds the totals. */
  cl_int takes_root;
  cl_int has_wide_squares;
  cl_uint high_squares_kept;
  cl_int unused; /* Pads the structure to a multiple of 8 bytes. */
} IntegerStep;

typedef struct {
  cl_long entering_slot;
  cl_long leaving_slot;
  cl_long backward_slot; /* The frame that the new tail sum adds. */
  cl_long new_tail_slot;
  cl_long used_tail_slot;
  cl_ulong vectors; /* In a frame. */
  cl_float frames;
  /* Multiplies all stored sums by a power of two, to keep a mean's sums finite. */
  cl_float scale;
  cl_float rescale; /* This frame's scale over the last one's. */
  cl_int is_first;
  cl_int starts_run;
  cl_int has_earlier; /* Whether any run is complete. */
  cl_int adds_runs;   /* Whether this run's predecessor joins the earlier ones, or replaces them. */
  cl_int has_output;  /* Not for a frame that only rebuilds the sums. */
  cl_int takes_root;
  /* The count of frames in each part of the window, before this frame joins the run. */
  cl_uint run_frames;
  cl_uint earlier_frames;
  cl_uint tail_frames;
} FloatStep;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments of the kernels that take one channel at a time: plain.cl and convolve-weighted.cl.
 */

#ifndef CLV_CHANNEL_ARGS_H
#define CLV_CHANNEL_ARGS_H

#include "../clvision/shared.h"

typedef struct {
  GstClvComponent in;
  GstClvComponent out;
  GstClvComponent alpha;
  cl_int sample;
  cl_int unused_bits;
  cl_float max_value;
  cl_int shift_x;
  cl_int shift_y;
  cl_int n_fields;
  cl_int pitch; /* Of the planes of floats. */
  cl_int by_mask;
  cl_int by_alpha;
  cl_int by_validity;
  cl_int has_negative_taps;
  cl_float gain;
  cl_float bias;
  cl_float amount;
  cl_float threshold;
  cl_float offset;
} Channel;

/* The runs that the plain kernel sums at once. */
#define SUMS 4

typedef enum {
  STEP_READ_WEIGHTS,
  STEP_READ_SAMPLES,
  STEP_FILTER_COLUMNS,
  STEP_FILTER_ROWS,
  STEP_WRITE,
} PlainStep;

/* What the filtered samples are divided by: the filtered alpha, or the filtered weights of a mask,
 * of holes or of subsampled alpha. The two differ at a border of zero and with negative taps. */
typedef enum {
  DIVIDE_BY_NOTHING,
  DIVIDE_BY_ALPHA,
  DIVIDE_BY_COVERAGE,
} Division;

/* A band of rows of one field of a channel. */
typedef struct {
  cl_int field;
  cl_int field_rows;
  cl_int top; /* The band's first row, among those of the field. */
  cl_int radius_x;
  cl_int radius_y;
  cl_int taps_x; /* Where each axis starts in the table of taps. */
  cl_int taps_y;
  cl_int border;
  cl_float fill;
  cl_int division;
  cl_float no_alpha; /* A filtered alpha up to this is rounding error. */
} PlainBand;

#endif

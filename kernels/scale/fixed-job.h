/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A conversion of bytes to bytes, as the fixed-point kernel sees it. The links are those of job.h.
 *
 * The kernel streams rows. A link unpacks each input row once, into a ring of lines, filters the
 * ring down into one line, and filters that line across into its result. A line has one channel,
 * whose byte b is the short (b - 128) × 2^FRACTION_BITS. So neutral chroma is 0. The bits are 7, or
 * 6 where filters overshoot far. */

#ifndef CLV_SCALE_FIXED_JOB_H
#define CLV_SCALE_FIXED_JOB_H

#include "job.h"

/* The samples that are made at once. Lines start at multiples of this. */
#define GST_CLV_FIXED_RUN 32
/* Weights down and gains have 15 fraction bits, and weights across one less, so that 1 fits. */
#define GST_CLV_FIXED_DOWN_BITS 15
#define GST_CLV_FIXED_ACROSS_BITS 14

/* The filter across works on blocks of so many lanes, each of which sums two neighbouring taps at
 * a step. An output has 1, 2 or 4 lanes. One shuffle fetches a step's inputs, so the first taps of
 * n lanes from a multiple of n on must lie within 2n - 1 columns, for n = 4 and n = 16. */
#define GST_CLV_FIXED_BLOCK 16

typedef struct {
  /* Indices into a table of 32-bit words, each of which has two shorts.
   *
   * @down has two words for each tap of each output row: the input row, and its weight twice. The
   * first tap is the anchor. A sum starts as that row, so its weight is stored less 1.
   * @across has, for each block, the columns of each lane's first two taps, and then each step's
   * weights. */
  cl_int down;
  cl_int across;
  /* The results from the first number up to the second, in whole blocks, repeat their weights with
   * the link's period: that many of them, 1, 2 or 4, lie beside each two inputs. They need no
   * shuffles. */
  cl_int interior[2];
  /* The input columns that are needed. */
  cl_int left;
  cl_int right;
  /* The column of output 0 among the results, or in the input if columns are copied. */
  cl_int x;
  /* If rows are copied, output row 0 is the input's row @y, and each further row adds @row_step. */
  cl_int y;
  cl_int row_step;
  /* In scratch space, counted in shorts. Each has its channels' lines one after the other. */
  cl_int ring;
  cl_int filtered;
  cl_int result;
  cl_int in_pitch; /* Of the lines before the filter across. */
  cl_int out_pitch;
} GstClvFixedLink;

typedef struct {
  GstClvFixedLink links[GST_CLV_SCALE_LINKS];
  cl_int n_bands; /* A band is the rows of pixels that share a row of the output's chroma. */
  cl_int bands_per_claim;
  cl_int scratch_size; /* In shorts. */
} GstClvFixedJob;

#endif

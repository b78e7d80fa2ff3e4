/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A conversion as the kernels see it.
 *
 * A link resamples some components from one grid of the input straight to one grid of the output,
 * where the links' results are mixed and stored. Nothing is rounded on the way. Link number
 * 2 × a + b leads from the input's grid a to the output's grid b, and grid 1 is subsampled chroma.
 * "Across" and "down" are the input's axes. */

#ifndef CLV_SCALE_JOB_H
#define CLV_SCALE_JOB_H

#include "light.h"

#define GST_CLV_SCALE_LINKS 4
#define GST_CLV_ALPHA 3

/* The weight of a transparent pixel. Where all are transparent, they give their plain mean. */
#define GST_CLV_LEAST_WEIGHT 0x1p-40f

typedef enum {
  /* The samples are read where they lie. */
  GST_CLV_WAY_DIRECT,
  /* Columns are filtered into lines. The ratio across is 1, 2 or a half, so the taps of a run of
   * outputs are runs in a line. */
  GST_CLV_WAY_REGULAR,
  /* Columns are filtered and transposed. Filtering across is then the same work as filtering down,
   * at any ratio. A second transposition brings the result back, unless the picture turns. */
  GST_CLV_WAY_GENERAL,
} GstClvScaleWay;

/* The inputs of a group of neighbouring outputs, which are filtered together.
 *
 * A lone output may be summed as its @anchor, the input that counts most, plus the weighted
 * differences from it. A flat picture then stays exactly flat, however many taps there are. */
typedef struct {
  cl_int first;
  cl_int count;
  cl_int anchor;
  cl_int unused;
} GstClvScaleWindow;

/* Indices into a table of 32-bit words. */
typedef struct {
  cl_int windows; /* One for each group. */
  /* For each tap, a row of @pitch floats with one for each output. For groups of one output it is
   * the other way round. On a regular axis: for each run of outputs and each tap, a run of floats.
   */
  cl_int weights;
  cl_int pitch;
  /* For each tile across, or each run of rows down: the first input, and the count of inputs. */
  cl_int spans;
} GstClvScaleAxis;

typedef struct {
  GstClvScaleAxis across;
  GstClvScaleAxis down;
  /* A direct link's output (0, 0) is the input (x, y), and each further row adds @row_step. The
   * periodic kernel's first patch reads from there on. */
  cl_int x;
  cl_int y;
  cl_int row_step;
  /* In a tile's scratch space, counted in floats. */
  cl_int columns;
  cl_int column_pitch;
  cl_int lines;
  cl_int line_pitch;
  cl_int channel_pitch;
} GstClvScaleLink;

typedef struct {
  GstClvScaleLink links[GST_CLV_SCALE_LINKS];
  cl_float gains[4][4]; /* [output][input] */
  cl_float biases[4];   /* With a half for integers, which are rounded down. */
  cl_float border[4];   /* The borders' colour, with the same half. */
  cl_int picture[2][4]; /* For each output grid: the left, top, right and bottom inside borders. */
  cl_float weight_gain; /* A pixel's weight is its alpha × @weight_gain + @weight_bias. */
  cl_float weight_bias;
  /* An array's black, and the bounds beyond which its numbers are as good as infinite. */
  cl_float black;
  cl_float least;
  cl_float most;
  GstClvLight light;
  cl_int tile[2];        /* The output pixels of a tile, across and down. */
  cl_int n_tiles[2];     /* Across and down. */
  cl_int rows_per_claim; /* How many rows of tiles a CPU's core takes at a time. */
  /* A range of runs in an output row, from the first number up to the second. Those runs are whole,
   * and on regular axes they all have the same weights. */
  cl_int interior[2];
  /* A tile's scratch space, in floats. On a CPU it starts with squares to transpose, and has
   * unpacked rows from @staged on. All links share those two parts.
   */
  cl_int scratch_size;
  cl_int staged;
  cl_int reads_whole_runs; /* Direct links start at a whole run. */
  /* For the periodic kernel, across and down: the range of patches that read nothing outside the
   * frame. The other patches multiply each output by a gain, which the table has at its axis's
   * @weights. */
  cl_int inner_patches[2][2];
} GstClvScaleJob;

/* The plain kernel's job, which also carries the numbers that the tuned kernel is built with. */
typedef struct {
  GstClvComponent from[4];
  GstClvComponent to[4]; /* Padding counts as a fourth component. */
  GstClvScaleJob job;
  cl_int channels[GST_CLV_SCALE_LINKS];
  cl_int targets[2];
  cl_int in_sample;
  cl_int in_shift;
  cl_int out_sample;
  cl_int out_shift;
  cl_float out_max;
  cl_int n_fields;
  cl_int turns;
  cl_int weights_by_alpha;
  cl_int makes_finite;
  cl_float snap;
} GstClvPlainJob;

/* Adding this to a sum of samples up to @max, and taking it off again, rounds to 2^-19 of the full
 * scale. That removes the sums' own errors from a flat picture, where they could tip a half. */
#define GST_CLV_SNAP(max) (24.0f * ((max) + 1))

/* Takes one float or a vector of them. */
#define GST_CLV_ALPHA_TO_WEIGHT(job, alpha) \
  LARGER ((alpha) * (job)->weight_gain + (job)->weight_bias, GST_CLV_LEAST_WEIGHT)
/* An array's number as video can take it. Only NaN is neither below nor above anything. */
#define GST_CLV_MAKE_FINITE(job, value) \
  ((value) < (job)->most || (value) > (job)->least ? CLAMPED (value, (job)->least, (job)->most) \
                                                   : (job)->black)

#endif

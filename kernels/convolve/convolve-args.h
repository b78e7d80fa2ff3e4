/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments and sizes of the tuned kernels, in both shapes. */

#ifndef CLV_CONVOLVE_ARGS_H
#define CLV_CONVOLVE_ARGS_H

#include "../clvision/shared.h"

/* The longest side of a picture, and the largest radius of direct sums. The host asserts both. */
#define MAX_SIDE 16384
#define MAX_RADIUS 256
/* Rows that a large box sums at once. */
#define BOX_ROWS 16
/* Decimated lines whose rows are interpolated at once. That takes one more line on each side. */
#define INTERPOLATED_LINES 6
/* Rows that are left to the direct sums together, where their alpha is too faint. */
#define MARKED_ROWS 32

/* Samples from @left and @top up to, and without, @right and @bottom. */
typedef struct {
  cl_ushort left;
  cl_ushort top;
  cl_ushort right;
  cl_ushort bottom;
} Area;

/* Filtering the @whole as a picture of its own gives the right results in the @core. */
typedef struct {
  Area whole;
  Area core;
} Part;

#define MAX_PARTS 32

/* Parts that share a launch. */
typedef struct {
  cl_int count;
  Part at[MAX_PARTS];
} Parts;

typedef struct {
  /* For each lane of four. */
  cl_float4 fill;
  cl_float4 bias;
  cl_float4 offset;
  cl_int4 is_copied;
  GstClvComponent in;
  GstClvComponent out;
  GstClvComponent alpha;
  Area core; /* The results that are needed. Only some methods leave out the others. */
  cl_int radius_x;
  cl_int radius_y;
  cl_int taps_x; /* Where each axis starts in the table of taps. */
  cl_int taps_y;
  cl_int fixed_taps; /* Where the fixed-point taps start; 0 if there are none. */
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
  cl_int slides;     /* Sliding sums take the place of the direct ones. */
  cl_int decimation; /* The factor; 0 for direct sums. */
  cl_int decimated_radius;
  cl_int decimated_taps;
  cl_float least_alpha; /* Rows with a filtered alpha below this are marked for direct sums. */
  cl_uint mark;         /* If not 0, direct sums take only the rows with this mark. */
} Pass;

/* Rows whose decimated lines fit the scratch space. */
typedef struct {
  cl_int first_row;
  cl_int batches; /* Of INTERPOLATED_LINES. */
  cl_int lines;   /* The batches' lines, and all that their taps reach. */
} Band;

static inline void
crop_component (GstClvComponent *samples, Area area)
{
  samples->offset += (size_t) area.top * samples->stride + (size_t) area.left * samples->step;
  samples->width = area.right - area.left;
  samples->height = area.bottom - area.top;
}

/* Makes @pass take @part as its picture. */
static inline void
crop_pass (Pass *pass, Part part)
{
  crop_component (&pass->in, part.whole);
  crop_component (&pass->out, part.whole);
  crop_component (&pass->alpha, part.whole);
  pass->core.left = part.core.left - part.whole.left;
  pass->core.top = part.core.top - part.whole.top;
  pass->core.right = part.core.right - part.whole.left;
  pass->core.bottom = part.core.bottom - part.whole.top;
}

/* The longest band from @first_row that has at most @most_lines. Past the core it has no batch. */
static inline Band
make_band (const Pass *pass, int first_row, int most_lines)
{
  const int margin = 2 * pass->decimated_radius + 2, rows = INTERPOLATED_LINES * pass->decimation;
  const int needed = (pass->core.bottom - first_row + rows - 1) / rows;
  const int fitting = (most_lines - margin) / INTERPOLATED_LINES;
  const int batches = needed < fitting ? needed : fitting;

  return (Band){ first_row, batches, batches * INTERPOLATED_LINES + margin };
}

/* How many sums of BOX_ROWS rows a large box needs. */
#define BOX_BLOCKS(height, radius) (((height) + 2 * (radius) + BOX_ROWS - 1) / BOX_ROWS)

/* The cosines of sliding sums: see gst/convolve/sliding.h. */
#define MODES 4
/* Sliding sums look at fewer positions than this beyond each edge. */
#define SOURCE_MARGIN 3004
/* The planes of sliding sums have room for whole vectors and runs. The two extra rows spread
 * columns over the cache. */
#define SLIDING_ROWS(height) (((height) + 15) / 16 * 16 + 2)
#define SLIDING_LANES(lanes) (((lanes) + 127) / 128 * 128)
/* The floats that each core of a CPU needs beside the plane, for a tile or for two lines. */
#define SLIDING_CORE_SPACE(lanes, height) \
  (TILE_VECTORS * 16 * SLIDING_ROWS (height) + 16 * (2 * SLIDING_LANES (lanes) + 144))

typedef struct {
  /* For each mode: the weight of a sample at the window's edge, the factor by which the samples at
   * both edges raise the slope, and the factor by which the sum lowers the slope. */
  cl_float edges[MODES];
  cl_float edge_slopes[MODES];
  cl_float curvatures[MODES];
  cl_float rim; /* The outermost tap. */
  cl_int radius;
  cl_int segment; /* The most results from one start; 0 if @weights are taps for direct sums. */
  cl_int weights; /* Where the weights of the window's inner positions start. */
  /* A line of @folded_size starts from these samples instead, each with all its repetitions. */
  cl_int folded_size;
  cl_int folded_first;
  cl_int folded_end;
  cl_int folded_weights;
} SlidingAxis;

#define AXIS_X 0
#define AXIS_Y 1

/* The start of a table of floats, in which the weights follow. */
typedef struct {
  SlidingAxis axes[2];
} SlidingTable;

/* The most rows that the CPU shape takes at once. */
#define TASK_ROWS MARKED_ROWS
/* The CPU shape's tile is as wide as a cache line of bytes, in vectors of up to 16 lanes. */
#define TILE_VECTORS 4
#define TILE_LANES (TILE_VECTORS * 16 * (2 * MAX_RADIUS + TASK_ROWS))
/* Up to this radius, the errors of fixed point cannot add up to 0.4 levels. */
#define FIXED_RADIUS 32

/* The CPU shape has one kernel for every job. Some drivers compile each kernel at its first launch,
 * which would hold up a stream whose settings change. */
typedef enum {
  JOB_DECIMATE,
  JOB_INTERPOLATE,
  JOB_SLIDE_COLUMNS,
  JOB_SLIDE_ROWS,
  JOB_SUM_BLOCKS,
  JOB_FILTER,
  N_JOBS,
} Job;

/* The launches of sliding sums in the GPU shape. */
typedef enum {
  STAGE_LOAD,
  STAGE_COLUMNS,
  STAGE_ROWS,
  STAGE_STORE,
} SlidingStage;

/* The work-items of a group that take a line each. More would crowd the lines into few cores. */
#define SLIDING_ITEMS 32

/* The largest radii at which the GPU shape's tile takes parts of a picture, and a whole picture. */
#define MAX_PART_RADIUS 128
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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the estimator's kernels and its host code share. */

#ifndef CLV_ESTIMATOR_H
#define CLV_ESTIMATOR_H

#include "../clvision/shared.h"

#define GST_CLV_MAX_INPUTS 5
#define GST_CLV_CURVES 6

/* One 8-bit step. A kernel has it as a float, since a device may lack doubles. */
#ifdef __OPENCL_VERSION__
#define GST_CLV_LEVEL (1 / 255.0F)
#else
#define GST_CLV_LEVEL (1 / 255.0)
#endif
/* The floor under a residual whose logarithm is taken. */
#define GST_CLV_NEGLIGIBLE_RESIDUAL (GST_CLV_LEVEL / 25)
/* The deviation of Gaussian noise, over the geometric mean of its size. */
#define DEVIATION_PER_GEOMETRIC_MEAN 1.89F
/* An inlier's residual is within so many deviations, or within the least gate. */
#define GATE_DEVIATIONS 3.5F
#define LEAST_GATE (1.25F * GST_CLV_LEVEL)

/* The first three are the values of GstClvLinearize. */
typedef enum {
  GST_CLV_MODEL_ENCODED,
  GST_CLV_MODEL_LINEAR_COLOR,
  GST_CLV_MODEL_LINEAR_BOTH,
  GST_CLV_MODEL_LIGHTNESS,
  GST_CLV_MODEL_VALUE,
  GST_CLV_MODEL_TONE_CURVE, /* R, G and B, and the square and cube of their luma. */
  GST_CLV_MODEL_BY_HUE,     /* R, G and B, lightness and value: weights that change with the hue. */
  GST_CLV_N_MODELS,
} GstClvModel;

/* The table of block means that the estimator fits: one plane of floats for each of these, with a
 * value for each block, in row order. */
enum {
  PLANE_WEIGHT,
  PLANE_RED,
  PLANE_GREEN,
  PLANE_BLUE,
  PLANE_GRAY,
  PLANE_LINEAR_RED,
  PLANE_LINEAR_GREEN,
  PLANE_LINEAR_BLUE,
  PLANE_LINEAR_GRAY,
  PLANE_LIGHTNESS,
  PLANE_VALUE,
  PLANES
};

/* The planes of the table that bias-check.cl writes. */
typedef enum {
  GST_CLV_BIAS_WEIGHT,
  GST_CLV_BIAS_CURVES,
  GST_CLV_BIAS_GATED = GST_CLV_BIAS_CURVES + GST_CLV_CURVES,
  GST_CLV_BIAS_COLORS,
  GST_CLV_BIAS_GRAY = GST_CLV_BIAS_COLORS + 3,
  GST_CLV_BIAS_LINEAR_COLORS,
  GST_CLV_BIAS_LINEAR_GRAY = GST_CLV_BIAS_LINEAR_COLORS + 3,
  GST_CLV_BIAS_TINT,
  GST_CLV_BIAS_DETAIL = GST_CLV_BIAS_TINT + 3,
  GST_CLV_BIAS_PLANES,
} GstClvBiasCheckPlane;

/* @black and @gain scale a grey to 0..1. A grey is usable only between @above and @below. */
typedef struct {
  cl_float black;
  cl_float gain;
  cl_float above;
  cl_float below;
} GstClvLevels;

typedef struct {
  cl_int size;
  cl_int per_row;
  cl_int count;
  GstClvLevels levels;
} Blocks;

/* A model's fit, and its gate: the largest residual that an inlier may have. */
typedef struct {
  cl_float gains[GST_CLV_MAX_INPUTS];
  cl_float offset;
  cl_float limit;
  /* The weighted sum of the residuals' losses, and of those weights. */
  cl_float loss;
  cl_float loss_weight;
} Gate;

typedef struct {
  cl_int first_row;
  cl_int row_step;
  cl_int model; /* The model whose gate marks the outliers. */
  /* Where the grey's pixels lie in the copy as it came, as shares of its sides. */
  cl_float origin[2];
  cl_float scale[2];
  /* The copy's samples. */
  cl_int sample;
  cl_int shift;
  cl_int detail_step; /* In pixels, or 0 where no detail was averaged away. */
} BiasCheck;

/* The size and the levels that a grey copy is brought to. */
typedef struct {
  cl_int width;
  cl_int height;
  GstClvLevels levels;
} Target;

#define EDGE_RUN 8
/* The upper triangle of the products of R, G, B and grey, and the count of pixels. */
#define EDGE_SUMS 11

typedef struct {
  cl_int range[2]; /* The displacements go from minus this to this, along x and y. */
  cl_int apart;
  cl_int runs_per_row;
  cl_int runs;
  cl_int stride; /* One run in so many is read. */
} Search;

#endif

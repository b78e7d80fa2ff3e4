/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A conversion as the kernels see it. The structs are those of kernels/scale/scale-plan.cl.
 *
 * A pass fills a rectangle of those output components that share a grid of samples. It resamples
 * each input component that they depend on straight to that grid, and mixes the results, so nothing
 * is rounded or stored on the way. Borders are passes that depend on nothing.
 *
 * A pass's width and height are along the input's axes. It is cut into bands of rows, and those
 * into tiles. */

#pragma once

#include "axis.h"
#include "conversion.h"

G_BEGIN_DECLS

/* One for each component, and two borders each for luma and for chroma. */
#define GST_CLV_SCALE_MAX_PASSES 8
/* Three colours, alpha, and alpha at the size of chroma. */
#define GST_CLV_SCALE_MAX_CHANNELS 5

typedef enum {
  GST_CLV_ROLE_PLAIN,
  GST_CLV_ROLE_WEIGHTED,      /* By the last weight before it, which has the same axes. */
  GST_CLV_ROLE_WEIGHT,        /* Alpha, from 0 to 1. */
  GST_CLV_ROLE_CHROMA_WEIGHT, /* Its mean over each chroma sample. */
} GstClvScaleRole;

/* An input component, resampled. */
typedef struct {
  GstClvScaleAxis x;
  GstClvScaleAxis y;
  cl_int component;
  cl_int role;
  cl_float gains[4]; /* Its share in each target. */
} GstClvScaleChannel;

/* An output component. Those of a pixel that fit into 32 bits are stored as one word. */
typedef struct {
  GstClvComponent place; /* Of the words of the pass's rectangle, along the output's axes. */
  cl_float bias;         /* With a half for integers, which are rounded down. */
  cl_int bit;            /* Where it starts in the word. */
  cl_int word_size;      /* In bytes; 0 if the next target has the same word. */
  cl_uint set_bits;      /* Bits that are always set in the word: an opaque alpha. */
} GstClvScaleTarget;

typedef struct {
  GstClvScaleTarget targets[4];
  GstClvScaleChannel channels[GST_CLV_SCALE_MAX_CHANNELS];
  cl_int n_targets;
  cl_int n_channels;
  cl_int width;
  cl_int height;
  cl_int tile_width;
  cl_int first_band;
  /* Whether it scales one plane of bytes to another, in fixed point and with aligned rows. */
  cl_int keeps_bytes;
} GstClvScalePass;

typedef struct {
  cl_int band_ends[GST_CLV_SCALE_MAX_PASSES]; /* The bands of all passes are numbered in one run. */
  cl_int in_sample;
  cl_int in_shift;
  cl_int out_sample;
  cl_float out_max;
  cl_float weight_gain; /* These two make a weight of alpha. */
  cl_float weight_bias;
  cl_int n_fields;
  cl_int transposes;
} GstClvScaleJob;

typedef struct {
  GstClvScaleJob job;
  GArray *table; /* Of 32-bit words. It starts with the passes. */
  gint most_tiles;
  gint most_channels;
  gint longest_spans[2];
  gboolean mixes; /* Whether any pass has several channels, or one for several targets. */
} GstClvScalePlan;

void gst_clv_scale_plan_init (
    GstClvScalePlan *plan, const GstClvConversion *conversion, const GstClvTiling *tiling);
void gst_clv_scale_plan_clear (GstClvScalePlan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvScalePlan, gst_clv_scale_plan_clear)

G_END_DECLS

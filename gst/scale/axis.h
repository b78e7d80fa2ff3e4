/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Taps as the kernels read them, in a table of 32-bit words. */

#pragma once

#include <CL/cl_platform.h>

#include "taps.h"

G_BEGIN_DECLS

/* What a result in fixed point is for an input of 1. */
#define GST_CLV_FIXED_RESULT (1 << 20)

/* The first five fields are indices into the table.
 *
 * Each output has an anchor, which is one of the inputs that it is made from. It is that input plus
 * the weighted differences between the others and the anchor. So a flat picture stays exactly flat,
 * however its weights were rounded. */
typedef struct {
  cl_int spans;   /* For each tile or band, the first input that it reads, and how many. */
  cl_int firsts;  /* For each output, its first tap, counted from the start of the span. */
  cl_int anchors; /* The same for its anchor, which may also lie just before. */
  cl_int weights; /* For each tap, a row of floats with one for each output. */
  /* 0 for floats. In fixed point, each tap above is a pair of inputs with a pair of 16-bit weights,
   * there are no anchors, and these give the number of pairs for each tile or band. */
  cl_int pair_counts;
  cl_int pitch;   /* The length of those rows. The last output is repeated to fill them. */
  cl_int n_taps;  /* 0 if each output is its anchor. */
  cl_int is_copy; /* Those anchors are consecutive, too. */
} GstClvScaleAxis;

/* How a kernel wants its passes cut. */
typedef struct {
  gint band_height;
  gint max_tile_width;
  gint chunk;          /* If not 0, tiles are narrowed to read at most so many columns. */
  gint span_alignment; /* Tiles start to read at a multiple of this. */
  gboolean has_fixed_point;
  gboolean splits_words; /* Unmixed components get a pass each, even if they are interleaved. */
} GstClvTiling;

typedef enum {
  GST_CLV_SUM_FROM_GREATEST,
  GST_CLV_SUM_FROM_FIRST, /* The first tap is the anchor, which saves one. */
  GST_CLV_SUM_FIXED,
} GstClvSumming;

/* Appends @taps to @table, for tiles of @tile outputs whose spans start at a multiple of
 * @alignment. Raises *@longest_span to the longest of them. */
GstClvScaleAxis gst_clv_scale_axis_add (GArray *table, const GstClvScaleTaps *taps,
    GstClvSumming summing, gint tile, gint alignment, gint *longest_span);

/* The widest tile, up to @width, that suits @tiling. */
gint gst_clv_scale_axis_fit_tile (
    const GstClvScaleTaps *taps, const GstClvTiling *tiling, gint width);

/* The most levels by which fixed point can miss, for any bytes. */
gdouble gst_clv_scale_bound_fixed_error (
    const GstClvScaleTaps *across, const GstClvScaleTaps *down);

G_END_DECLS

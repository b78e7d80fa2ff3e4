/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The weights that resample one axis of one component. */

#pragma once

#include "geometry.h"

G_BEGIN_DECLS

/* Beyond so many taps, sums need anchors: floats, or quantized weights, would lose too much. */
#define GST_CLV_MAX_PLAIN_TAPS 64

typedef enum {
  GST_CLV_SCALE_NEAREST,
  GST_CLV_SCALE_BILINEAR,
  GST_CLV_SCALE_BICUBIC,
  GST_CLV_SCALE_LANCZOS,
} GstClvScaleMethod;

/* Where a component's samples lie along one axis of a frame. */
typedef struct {
  GstClvRange pixels; /* The crop, or the picture that it becomes. */
  gint subsampling;   /* How many pixels share a sample. */
  gboolean is_cosited;
  gboolean has_spare_row; /* The last sample is the extra one of GstClvLayout.n_fields. */
  GstClvRange samples;
} GstClvSampling;

typedef struct {
  GstClvSampling in;
  GstClvSampling out;
  gboolean reverses;
  gint n_fields;
  GstClvScaleMethod method;
  /* Whether to round few weights so that floats hold their sums over bytes exactly. */
  gboolean is_quantized;
} GstClvResampling;

/* The input samples from one output to the next. */
gdouble gst_clv_resampling_get_ratio (const GstClvResampling *resampling);

/* The inputs of one output, from the first to the last that counts. */
typedef struct {
  gint first;
  gint count;      /* 0 in a border. */
  gint anchor;     /* The one with the greatest weight. A border has the nearest output's. */
  guint stored_at; /* Where its weights start. */
} GstClvTapWindow;

typedef struct {
  GstClvResampling resampling;
  gint length;
  gint longest; /* The greatest count. */
  GstClvTapWindow *windows;
  GArray *weights; /* Of doubles. */
  /* The most weight that quantizing has moved between the taps of an output. */
  gdouble rounding;
} GstClvScaleTaps;

/* For the @length samples of the output's axis, borders included. */
GstClvScaleTaps *gst_clv_scale_taps_new (const GstClvResampling *resampling, gint length);
void gst_clv_scale_taps_free (GstClvScaleTaps *taps);

/* Any @output and @input may be asked for, also those that do not exist. */
gfloat gst_clv_scale_taps_get_weight (const GstClvScaleTaps *taps, gint output, gint input);

/* 1 or -1 if the outputs are neighbouring inputs as they are, in that direction; otherwise 0. */
gint gst_clv_scale_taps_find_direction (const GstClvScaleTaps *taps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvScaleTaps, gst_clv_scale_taps_free)

G_END_DECLS

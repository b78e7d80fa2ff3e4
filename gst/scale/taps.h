/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The weights that resample one axis of one component. */

#pragma once

#include "geometry.h"

G_BEGIN_DECLS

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
} GstClvResampling;

/* Output i is the sum over k < n_taps of weights[i × n_taps + k] times input firsts[i] + k. All of
 * those inputs exist. anchors[i] is the one with the greatest weight. */
typedef struct {
  gint length;
  gint n_taps;
  gint *firsts;
  gint *anchors;
  gfloat *weights;
} GstClvScaleTaps;

GstClvScaleTaps *gst_clv_scale_taps_new (const GstClvResampling *resampling);
void gst_clv_scale_taps_free (GstClvScaleTaps *taps);

/* Whether the outputs are consecutive inputs as they are. */
gboolean gst_clv_scale_taps_are_copies (const GstClvScaleTaps *taps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvScaleTaps, gst_clv_scale_taps_free)

G_END_DECLS

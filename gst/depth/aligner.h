/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs kernels/depth/align.cl: a depth frame to the one that the colour camera would have taken. */

#pragma once

#include "overlap-check.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  GstClvKernel *project, *draw, *write;
  GstClvBlock *projected, *spans, *keys;
  GstClvRayTable rays;
  GstClvColorInput color_input;
  GstClvOverlapCheck overlap;
} GstClvAligner;

/* Builds the kernels and reserves the blocks. */
gboolean gst_clv_aligner_configure (GstClvAligner *aligner, GstClvEngine *engine,
    const GstClvLayout *in, const GstClvLayout *out, GError **error);
/* @rig has placed its colour camera for @out. */
gboolean gst_clv_aligner_run (GstClvAligner *aligner, GstClvEngine *engine, GstClvRig *rig,
    const GstClvDepthRules *rules, const GstClvFrame *in, const GstClvFrame *out, GError **error);
void gst_clv_aligner_clear (GstClvAligner *aligner);

G_END_DECLS

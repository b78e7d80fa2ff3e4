/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A depth frame as the tracker compares it. See kernels/track/pyramid.h. */

#pragma once

#include "camera/color-input.h"
#include "camera/depth-source.h"
#include "kernels/track/pyramid.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_LEVELS 3

/* Starts as zeros. It holds its own camera, so pyramids of different caps can be compared. */
typedef struct {
  GstClvBlock *cells;
  guint n_levels;
  GstClvLevel levels[GST_CLV_MAX_LEVELS];          /* The finest first. */
  GstClvColorArgument cameras[GST_CLV_MAX_LEVELS]; /* These project to cells, not pixels. */
  gboolean has_brightness;
} GstClvPyramid;

/* Starts as zeros. */
typedef struct {
  /*< private >*/
  /* A kernel without brightness and one with it, so that such frames can alternate without a
   * build. */
  GstClvKernel *fill[2];
  GstClvKernel *halve, *differentiate;
  GstClvRayTable rays;
  GstClvColorInput lenses[GST_CLV_MAX_LEVELS];
} GstClvPyramidBuilder;

/* Makes the storage for frames of this layout now, and empties @pyramid. */
gboolean gst_clv_pyramid_reserve (
    GstClvPyramid *pyramid, GstClvEngine *engine, const GstClvLayout *depth, GError **error);

/* @color is aligned with @depth, or NULL. */
gboolean gst_clv_pyramid_build (GstClvPyramid *pyramid, GstClvPyramidBuilder *builder,
    GstClvEngine *engine, const GstClvDepthSource *source, const GstClvFrame *depth,
    const GstClvFrame *color, GError **error);

void gst_clv_pyramid_builder_clear (GstClvPyramidBuilder *builder);

G_END_DECLS

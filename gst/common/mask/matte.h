/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A companion as a matte: rows of floats from 0 to 1, as wide as the picture. Kernels stretch it
 * vertically as they read it. */

#pragma once

#include "mask-settings.h"

G_BEGIN_DECLS

/* A struct of zeros is an empty one. */
typedef struct {
  GstClvKernel *stretch;
  GstClvBlock *rows;
  GstClvBlock *counts;

  /* Statistics of the stream's mattes, which are gathered until @is_reviewed is set. */
  gfloat brightest; /* A share of white. */
  gfloat step;      /* The share of one level. */
  guint dim_frames;
  gboolean is_reviewed;
} GstClvMatte;

/* Enqueues a kernel that fills matte->rows with one row for each row of @companion. A row has
 * @pitch floats, of which those past @width repeat the last. */
gboolean gst_clv_matte_read (GstClvMatte *matte, GstClvEngine *engine, const GstClvFrame *companion,
    GstClvMatteChannel channel, cl_int width, cl_int pitch, GError **error);

/* Call this after each frame, and at the stream's end. It makes @element warn, once, if the mattes
 * have all been too dark to change much. */
void gst_clv_matte_review (GstClvMatte *matte, GstElement *element, gboolean is_end);

void gst_clv_matte_clear (GstClvMatte *matte);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes the pictures of a view on the device. kernels/dewarp/dewarp.h has the method. */

#pragma once

#include "clvision/filter/filter.h"
#include "kernels/dewarp/dewarp.h"
#include "view.h"

G_BEGIN_DECLS

#define GST_CLV_WARPER_GRIDS 2
#define GST_CLV_WARPER_FIELDS 2

/* Starts as zeros. */
typedef struct {
  GstClvKernel *fit, *warp[GST_CLV_WARPER_GRIDS], *recolor;
  struct {
    GstClvBlock *tiles;
    GstClvDewarpMap map; /* The map that the tiles were fitted to. */
  } passes[GST_CLV_WARPER_FIELDS][GST_CLV_WARPER_GRIDS];
} GstClvWarper;

/* @method is DEWARP_NEAREST, DEWARP_BILINEAR or DEWARP_BICUBIC. */
gboolean gst_clv_warper_prepare (GstClvWarper *warper, GstClvEngine *engine, const GstClvLayout *in,
    const GstClvLayout *out, gint method, GError **error);
gboolean gst_clv_warper_run (GstClvWarper *warper, GstClvEngine *engine, const GstClvView *view,
    const GstClvFrame *in, const GstClvFrame *out, GError **error);
void gst_clv_warper_clear (GstClvWarper *warper);

G_END_DECLS

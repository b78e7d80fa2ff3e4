/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns video into an array of linear light, and the filtered array back into video. The array has
 * grey, or R, G and B, and then any alpha. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/request.h"
#include "kernels/convolve/linear-light.h"

G_BEGIN_DECLS

/* A struct of zeros is an empty one. */
typedef struct {
  GstClvFrame decoded;
  GstClvFrame filtered;

  /*< private >*/
  GstClvEngine *engine;
  GstClvKernelRequest *request;
  GstClvKernel *plain[2];
} GstClvLinearLight;

void gst_clv_linear_light_clear (GstClvLinearLight *light);

/* Gives both frames their layout and their blocks, for video of @layout. */
gboolean gst_clv_linear_light_prepare (
    GstClvLinearLight *light, GstClvEngine *engine, const GstClvLayout *layout, GError **error);

/* Writes the decoded frame. */
gboolean gst_clv_linear_light_decode (
    GstClvLinearLight *light, const GstClvFrame *in, GError **error);

/* Writes @out from the filtered frame. @kept names the components that come from @in instead. */
gboolean gst_clv_linear_light_encode (GstClvLinearLight *light, const GstClvFrame *in, Kept kept,
    const GstClvFrame *out, GError **error);

G_END_DECLS

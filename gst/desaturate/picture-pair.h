/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A colour picture and its grey copy, as the kernels of kernels/desaturate/picture-pair.cl take
 * them. */

#pragma once

#include "clvision/program/launch.h"
#include "common/moments/picture.h"
#include "kernels/desaturate/estimator.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_BLOCK_SIZE 256

typedef struct {
  GstClvPicture color; /* Three components. */
  GstClvPicture gray;  /* One. */
  /* The frame that the grey is a component of, with three components even if they are the same. */
  GstClvPicture copy;
  /* The size of the grey's finest detail, in pixels: 1 unless the copy was resized. */
  gint coarseness;
  /* The colours were resized just as the copy was, so that only rounding tells them apart. */
  gboolean is_rescaled;
  gdouble color_step; /* Between the original's colours; 0 for floats. */
  /* Where the grey's first pixel lies in the copy, and a pixel's size, as shares of the copy's
   * sides. */
  gdouble origin[2];
  gdouble scale[2];
} GstClvPicturePair;

/* Every such kernel's first arguments. */
#define GST_CLV_PICTURE_PAIR_ARGS(pair) \
  GST_CLV_READ ((pair)->color.block), GST_CLV_VALUE ((pair)->color.layout.components), \
      GST_CLV_READ ((pair)->gray.block), GST_CLV_VALUE ((pair)->gray.layout.components[0])

/* Returns the size of the kernel's groups, or 0 with @error set. */
guint gst_clv_picture_pair_ensure_kernel (const GstClvPicturePair *pair, GstClvKernel **kernel,
    const gchar *name, GstClvEngine *engine, GError **error);

GstClvLevels gst_clv_levels_of (const GstClvLayout *gray, gboolean exclude_clipped);

gboolean gst_clv_describe_floats (
    GstClvLayout *layout, gint channels, gint width, gint height, GError **error);

G_END_DECLS

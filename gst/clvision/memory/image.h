/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* OpenCL images, for kernels that want one in place of a block.
 *
 * An image is only ever used in the kernel queue, so its commands need no events between them. */

#pragma once

#include <gst/clvision/gstclvkernel.h>

#include "block.h"
#include "layout.h"

G_BEGIN_DECLS

typedef struct _GstClvImage GstClvImage;

/* Sets *@is_supported to whether kernels on this device can read and write images of @format. */
gboolean gst_clv_image_query_format (
    GstClvEngine *engine, cl_image_format format, gboolean *is_supported, GError **error);

/* The new image is filled with zeros. */
GstClvImage *gst_clv_image_new (
    GstClvEngine *engine, cl_image_format format, gint width, gint height, GError **error);
void gst_clv_image_free (GstClvImage *image);

/* Whether @image, which may be NULL, has this format and size. */
gboolean gst_clv_image_matches (
    const GstClvImage *image, cl_image_format format, gint width, gint height);

/* Enqueue a copy from or to the rows of @plane in @block. The plane must have the image's size and
 * format. */
gboolean gst_clv_image_load (
    GstClvImage *image, GstClvBlock *block, const GstClvPlane *plane, GError **error);
gboolean gst_clv_image_store (
    GstClvImage *image, GstClvBlock *block, const GstClvPlane *plane, GError **error);

GstClvArg gst_clv_image_as_arg (const GstClvImage *image);

G_END_DECLS

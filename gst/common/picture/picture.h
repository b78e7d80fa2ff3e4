/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The host's side of kernels/clvision/picture.cl: a frame of any format as R, G, B and A. */

#pragma once

#include "clvision/filter/transform.h"
#include "clvision/memory/layout.h"

G_BEGIN_DECLS

/* The PictureLayout of that file. */
typedef struct {
  GstClvComponent components[GST_VIDEO_MAX_COMPONENTS];
  GstClvAffine colors;
  cl_int is_interlaced;
  cl_int unused;
} GstClvPictureLayout;

GstClvPictureLayout gst_clv_picture_for_reading (const GstClvLayout *layout);
GstClvPictureLayout gst_clv_picture_for_writing (const GstClvLayout *layout);

/* Appends the build options that PICTURE(@prefix, ...) needs. */
void gst_clv_picture_define (const GstClvLayout *layout, const gchar *prefix, GString *options);

/* Whether a pixel is four bytes, which kernels move as one word. */
gboolean gst_clv_picture_has_words (const GstClvLayout *layout);

G_END_DECLS

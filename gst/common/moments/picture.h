/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Some components of a rectangle of a frame, as the statistics kernels read them. */

#pragma once

#include <math.h>

#include "clvision/memory/frame.h"
#include "clvision/picture/color.h"

G_BEGIN_DECLS

/* Holds no reference, so it is valid only as long as its frame. */
typedef struct {
  GstClvBlock *block;
  GstClvLayout layout;
} GstClvPicture;

static inline GstClvPicture
gst_clv_picture_of (const GstClvFrame *frame)
{
  return (GstClvPicture){ frame->block, frame->layout };
}

/* The rectangle must lie inside the picture, and no subsampled component may be read after. */
static inline void
gst_clv_picture_crop (GstClvPicture *picture, gint x, gint y, gint width, gint height)
{
  picture->layout.width = width;
  picture->layout.height = height;
  for (guint c = 0; c < GST_VIDEO_MAX_COMPONENTS; c++) {
    GstClvComponent *component = &picture->layout.components[c];

    component->offset += (gsize) y * component->stride + (gsize) x * component->step;
    component->width = width;
    component->height = height;
  }
}

static inline void
gst_clv_picture_select (GstClvPicture *picture, guint first, guint count)
{
  picture->layout.n_components = count;
  for (guint c = 0; c < count; c++)
    picture->layout.components[c] = picture->layout.components[first + c];
}

/* The samples of black and white in a colour, a grey or a Y plane, by the range of its caps. */
typedef struct {
  gdouble black;
  gdouble white;
} GstClvSampleRange;

static inline GstClvSampleRange
gst_clv_sample_range_of (const GstClvLayout *layout)
{
  const GstClvTransform encoding = gst_clv_color_get_encoding (layout);
  const gdouble *row = encoding.rows[0];

  return (GstClvSampleRange){ row[3], round (row[0] + row[1] + row[2] + row[3]) };
}

G_END_DECLS

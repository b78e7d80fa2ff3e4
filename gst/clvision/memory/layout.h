/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Making and examining layouts. The structures are in <gst/clvision/gstclvlayout.h>. */

#pragma once

#include <gst/clvision/gstclvlayout.h>
#include <gst/clvision/gstclvpicture.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_SIDE 16384

#define GST_CLV_PLANAR_YUV_FORMATS \
  "I420, YV12, Y42B, Y444, NV12, NV21, I420_10LE, I422_10LE, Y444_10LE, A444_10LE, P010_10LE"
#define GST_CLV_USUAL_FORMATS GST_CLV_YUV_FORMATS ", " GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS
/* List these after the others, so that a source that can make anything does not choose them. */
#define GST_CLV_RARE_FORMATS \
  "GBR, GBRA, GBR_10LE, GBR_12LE, GBRA_10LE, GBRA_12LE, A420, A420_10LE, A422_10LE, NV16, NV24, " \
  "Y41B, Y210, P012_LE, P016_LE, I420_12LE, I422_12LE, Y444_12LE, Y444_16LE, RGBP, BGRP"
#define GST_CLV_ALL_FORMATS GST_CLV_USUAL_FORMATS ", " GST_CLV_RARE_FORMATS

#define GST_CLV_CLOUD_CAPS_OF(formats) \
  "application/x-pointcloud, format = (string) { " formats " }, " \
  "layout = (string) { organized, compact }, " GST_CLV_SIZE_CAPS
#define GST_CLV_CLOUD_CAPS GST_CLV_CLOUD_CAPS_OF ("XYZ, XYZRGB, XYZN, XYZRGBN")

/* A compact cloud of one row, as a file holds it, may be this long. */
#define GST_CLV_MAX_ROW_POINTS 100000000
#define GST_CLV_ANY_CLOUD_CAPS \
  GST_CLV_CLOUD_CAPS \
  "; application/x-pointcloud, format = (string) { XYZ, XYZRGB, XYZN, XYZRGBN }, " \
  "layout = (string) compact, width = (int) [ 16385, 100000000 ], height = (int) 1, " \
  "framerate = (fraction) [ 0, max ]"

/* Rows that lie together, whichever components they hold. An array or a cloud is one plane. */
typedef struct {
  gsize offset;
  gint stride;
  gsize row_size;
  gint height;
} GstClvPlane;

/* The largest width that is allowed for frames of these @caps. */
gint gst_clv_get_max_width (const GstStructure *caps);

/* Makes no OpenCL call, so elements without a device use it too. */
gboolean gst_clv_layout_from_caps (GstClvLayout *layout, const GstCaps *caps, GError **error);

/* Fails for video in a format outside GST_CLV_ALL_FORMATS, since a layout would describe its
 * samples wrongly. Only an element outside the plugin can negotiate such a format. */
gboolean gst_clv_layout_check_format (const GstClvLayout *layout, GError **error);

/* Adapts a layout from caps to one buffer, by its GstVideoMeta or its count of points. A compact
 * cloud becomes one row, of width 0 if it is empty. Video whose planes have no room for the fields'
 * last chroma row is described as progressive. A buffer of the wrong size is an error. */
gboolean gst_clv_layout_fit_buffer (GstClvLayout *layout, GstBuffer *buffer, GError **error);

/* Describes the frame as one field, as for a frame of mixed video that is not flagged as
 * interlaced. */
void gst_clv_layout_make_progressive (GstClvLayout *layout);

GstClvPlane gst_clv_layout_get_plane (const GstClvLayout *layout, guint index);

/* The bytes of a frame without the padding after its rows and planes. */
gsize gst_clv_layout_get_unpadded_size (const GstClvLayout *layout);

static inline gboolean
gst_clv_layout_is_video (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_RGB || layout->kind == GST_CLV_KIND_GRAY ||
      layout->kind == GST_CLV_KIND_YUV;
}

static inline guint
gst_clv_layout_count_planes (const GstClvLayout *layout)
{
  return gst_clv_layout_is_video (layout) ? GST_VIDEO_INFO_N_PLANES (&layout->video) : 1;
}

G_END_DECLS

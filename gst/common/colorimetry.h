/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Kinds of video by their primaries and transfer: ordinary, wide, linear or HDR. */

#pragma once

#include <gst/video/video.h>

#include "kernels/common/curves.h"

G_BEGIN_DECLS

static inline GstClvCurve
gst_clv_colorimetry_get_curve (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->transfer) {
    case GST_VIDEO_TRANSFER_SRGB:
      return GST_CLV_CURVE_SRGB;
    case GST_VIDEO_TRANSFER_GAMMA10:
      return GST_CLV_CURVE_LINEAR;
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return GST_CLV_CURVE_PQ;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return GST_CLV_CURVE_HLG;
    default:
      return GST_CLV_CURVE_GAMMA;
  }
}

static inline gboolean
gst_clv_colorimetry_is_hdr (const GstVideoColorimetry *colorimetry)
{
  return gst_clv_colorimetry_get_curve (colorimetry) >= GST_CLV_CURVE_PQ;
}

/* Standard and high definition, and sRGB, are so close that players take them for one. */
static inline gboolean
gst_clv_colorimetry_is_ordinary (const GstVideoColorimetry *colorimetry)
{
  switch (colorimetry->primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
    case GST_VIDEO_COLOR_PRIMARIES_BT709:
    case GST_VIDEO_COLOR_PRIMARIES_BT470M:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M:
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213:
      return gst_clv_colorimetry_get_curve (colorimetry) <= GST_CLV_CURVE_SRGB;
    default:
      return FALSE;
  }
}

/* Gives @colorimetry the primaries and transfer of the ordinary video that it is converted to. */
static inline void
gst_clv_colorimetry_make_ordinary (GstVideoColorimetry *colorimetry)
{
  if (gst_clv_colorimetry_is_ordinary (colorimetry))
    return;
  colorimetry->primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
  if (colorimetry->transfer != GST_VIDEO_TRANSFER_SRGB)
    colorimetry->transfer = GST_VIDEO_TRANSFER_BT709;
  if (colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    colorimetry->matrix = GST_VIDEO_COLOR_MATRIX_BT709;
}

G_END_DECLS

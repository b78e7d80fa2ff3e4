/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formats that a kernel in FFmpeg's form can take. */

#pragma once

#include "clvision/memory/layout.h"

G_BEGIN_DECLS

/* These formats' planes map directly to OpenCL images: one, two or four channels to a pixel, each
 * with its value in the highest bits. */
#define GST_CLV_IMAGE_FORMATS \
  "I420, YV12, Y42B, Y444, NV12, P010_10LE, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, " \
  "RGBA64_LE, GRAY8, GRAY16_LE, GBR, GBRA, A420, NV16, NV24, Y41B, P012_LE, P016_LE, Y444_16LE"
#define GST_CLV_IMAGE_CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_IMAGE_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "{ 1, 2, 4 }")

/* Fails, with the remedy, unless frames of @layout are of GST_CLV_IMAGE_CAPS. */
gboolean gst_clv_ffmpeg_form_check_layout (const GstClvLayout *layout, GError **error);

G_END_DECLS

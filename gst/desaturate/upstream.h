/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the elements upstream did to the colours, which their RGB caps no longer say. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

/* The matrix by which the RGB on @sinkpad was made from YUV, if the stream named none and GStreamer
 * guessed it. Otherwise GST_VIDEO_COLOR_MATRIX_UNKNOWN. */
GstVideoColorMatrix gst_clv_find_assumed_matrix (GstPad *sinkpad);

G_END_DECLS

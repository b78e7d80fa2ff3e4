/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Clearing a picture or a depth buffer before points are drawn into it. */

#pragma once

#include "clvision/program/kernel.h"

G_BEGIN_DECLS

/* The bits of an infinite float: further than any depth. */
#define GST_CLV_FURTHEST 0x7f800000U

/* Runs the kernel `fill` of <cloud.cl> over @width x @height words of @block. */
gboolean gst_clv_launch_fill (GstClvKernel *fill, GstClvBlock *block, cl_int width, cl_int height,
    cl_uint value, GError **error);

G_END_DECLS

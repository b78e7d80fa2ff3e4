/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The grids that kernels are launched in.
 *
 * In the CPU shape a group is one work-item. In the GPU shape the caller asks for a number of
 * work-items, a power of two. That number is halved until the device and the built kernel allow
 * it. */

#pragma once

#include "kernel.h"

G_BEGIN_DECLS

/* How many work-items a group of @kernel is to have. */
guint gst_clv_kernel_fit_items (const GstClvKernel *kernel, guint gpu_items);

/* As gst_clv_kernel_cover(), in groups of up to @gpu_items that are up to @group_width wide. */
GstClvGrid gst_clv_kernel_cover_in_groups (
    const GstClvKernel *kernel, gsize width, gsize height, guint gpu_items, guint group_width);

/* A work-group may add up a number from each segment before its own, so there must be few
 * segments. */
#define GST_CLV_MAX_SEGMENTS 1024

/* For a kernel that takes a list as <segments.cl> does. */
typedef struct {
  GstClvGrid grid;
  cl_uint length;
} GstClvSegments;

/* Shares @count elements among work-groups of @items. */
GstClvSegments gst_clv_divide_into_segments (const GstClvEngine *engine, guint items, gsize count);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The one place that sizes work-groups.
 *
 * In the CPU shape a group is one work-item. In the GPU shape the caller says how many it would
 * like, a power of two, and gets as many as the device and the built kernel allow: that number,
 * halved until it fits. */

#pragma once

#include "kernel.h"

G_BEGIN_DECLS

/* How many work-items a group of @kernel is to have. */
guint gst_clv_kernel_fit_items (const GstClvKernel *kernel, guint gpu_items);

/* As gst_clv_kernel_ensure(), for @count kernels of one program that needs its group size at build
 * time, as the option ITEMS. A NULL name is passed over. Returns that size, or 0 with @error set.
 */
guint gst_clv_kernel_ensure_sized (GstClvKernel **kernels, const gchar *const *names, guint count,
    GstClvEngine *engine, const gchar *source, const gchar *options, guint gpu_items,
    GError **error);

/* A work-group may add up a number from each segment before its own, so they must be few. */
#define GST_CLV_MAX_SEGMENTS 1024

/* For a kernel that takes a list as <segments.cl> does. */
typedef struct {
  GstClvGrid grid;
  cl_uint length;
} GstClvSegments;

/* Shares @count elements among work-groups of @items. */
GstClvSegments gst_clv_divide_into_segments (const GstClvEngine *engine, guint items, gsize count);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A sparse voxel grid on the device, which holds the sums of each cell's points. Its memory grows
 * with its cells. kernels/cloud/voxels.cl describes the method. */

#pragma once

#include "clvision/memory/block.h"
#include "points.h"

G_BEGIN_DECLS

typedef struct _GstClvVoxels GstClvVoxels;

GstClvVoxels *gst_clv_voxels_new (
    GstClvEngine *engine, const GstClvPointFormat *format, GError **error);
void gst_clv_voxels_free (GstClvVoxels *voxels);

/* Forgets all cells. Later ones have sides of @size. Call it before the first cloud. */
void gst_clv_voxels_reset (GstClvVoxels *voxels, gdouble size);

/* Adds all of @points or, with an error, none. One error is that there would be more than
 * @max_cells. Waits for the device once, to learn how many cells are new. */
gboolean gst_clv_voxels_add (
    GstClvVoxels *voxels, GstClvBlock *cloud, GstClvPoints points, guint max_cells, GError **error);

guint gst_clv_voxels_count (const GstClvVoxels *voxels);

/* Writes each cell's mean to the start of @cloud, or a hole if it has fewer than @min_points. */
gboolean gst_clv_voxels_write (
    GstClvVoxels *voxels, GstClvBlock *cloud, guint min_points, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvVoxels, gst_clv_voxels_free)

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the plane that holds most points of a cloud, and splits the cloud by it, on the device. */

#pragma once

#include "common/moments/partial.h"
#include "plane.h"
#include "points.h"

G_BEGIN_DECLS

typedef struct {
  GstClvPlaneTrials trials;
  gdouble min_share;
} GstClvPlaneQuery;

typedef struct {
  GstClvSlab slab;
  guint64 inliers; /* 0 if there is no plane. */
  gdouble rms;
  gdouble reach; /* How far the inliers spread from the slab's centre. */
} GstClvPlaneFit;

typedef struct {
  GstClvSlab slab;
  cl_int keeps_plane, keeps_rest, levels;
} GstClvPlaneSplit;

typedef struct _GstClvPlaneFinder GstClvPlaneFinder;

/* For clouds of up to @capacity points, the finder allocates nothing later. */
GstClvPlaneFinder *gst_clv_plane_finder_new (GstClvEngine *engine, gsize capacity, GError **error);
void gst_clv_plane_finder_free (GstClvPlaneFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvPlaneFinder, gst_clv_plane_finder_free)

/* Waits for the result. */
gboolean gst_clv_plane_finder_find (GstClvPlaneFinder *finder, GstClvBlock *cloud,
    GstClvPoints points, const GstClvPlaneQuery *query, GstClvPlaneFit *fit, GError **error);

/* Writes the points to the start of @out, with holes for those that are not kept. */
gboolean gst_clv_plane_finder_split (GstClvPlaneFinder *finder, GstClvBlock *cloud,
    GstClvPoints points, const GstClvPlaneSplit *split, GstClvBlock *out, GError **error);

G_END_DECLS

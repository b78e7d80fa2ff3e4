/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Drops the points of a cloud that have few others near them, on the device. */

#pragma once

#include "clvision/program/kernel.h"
#include "points.h"

G_BEGIN_DECLS

typedef struct _GstClvOutlierFilter GstClvOutlierFilter;

GstClvOutlierFilter *gst_clv_outlier_filter_new (GstClvEngine *engine, GError **error);
void gst_clv_outlier_filter_free (GstClvOutlierFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvOutlierFilter, gst_clv_outlier_filter_free)

/* Makes a hole of each point of @cloud that has fewer than @min_neighbors others within @radius.
 * Does not wait. */
gboolean gst_clv_outlier_filter_run (GstClvOutlierFilter *filter, GstClvBlock *cloud,
    GstClvPoints points, gdouble radius, guint min_neighbors, GError **error);

G_END_DECLS

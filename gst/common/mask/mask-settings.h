/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties that confine an element to regions and mattes. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_REGION_RECTANGLE,
  GST_CLV_REGION_ELLIPSE,
} GstClvRegionShape;

typedef enum {
  GST_CLV_ROI_SOURCE_FRAME,
  GST_CLV_ROI_SOURCE_COMPANION,
} GstClvRoiSource;

typedef enum {
  GST_CLV_MATTE_NONE,
  GST_CLV_MATTE_BLEND,
  GST_CLV_MATTE_ISOLATE,
} GstClvMatteMode;

typedef enum {
  GST_CLV_MATTE_LUMA,
  GST_CLV_MATTE_ALPHA,
} GstClvMatteChannel;

/* A member of the element's own struct of settings. */
typedef struct {
  GArray *region;
  gchar *roi_type;
  GstClvRoiSource roi_source;
  gdouble roi_margin;
  guint roi_hold;
  GstClvRegionShape region_shape;
  gdouble feather;
  GstClvMatteMode matte;
  GstClvMatteChannel matte_channel;
  gboolean invert;
} GstClvMaskSettings;

/* Installs the properties of the member at @offset. Only an element that @can_isolate offers
 * matte=isolate, since it must weight its own taps by the matte. */
void gst_clv_mask_add_settings (GstClvFilterClass *klass, gsize offset, gboolean can_isolate);

/* Installs only the properties of regions and detections. @defaults gives the default values of
 * roi_type, roi_margin and roi_hold. */
void gst_clv_mask_add_region_settings (
    GstClvFilterClass *klass, gsize offset, const GstClvMaskSettings *defaults);

/* Whether @settings take a matte or detections from clpair's companion. */
gboolean gst_clv_mask_wants_companion (const GstClvMaskSettings *settings);

G_END_DECLS

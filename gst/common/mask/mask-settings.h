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

G_END_DECLS

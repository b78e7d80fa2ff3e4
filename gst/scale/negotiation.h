/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which caps clconvertscale offers, and which of downstream's it chooses. */

#pragma once

#include "clvision/memory/layout.h"
#include "geometry.h"

G_BEGIN_DECLS

#define GST_CLV_SCALE_CAPS(array_types) \
  GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS) "; " GST_CLV_ARRAY_CAPS (array_types, "{ 1, 3, 4 }")

/* Everything that @caps can become or come from. Their own format comes first, and with it their
 * own size if @keeps_size. */
GstCaps *gst_clv_scale_caps_transform (GstCaps *caps, gboolean keeps_size);

/* The one of @allowed that loses least of @in, once that is cropped and turned by @geometry. */
GstCaps *gst_clv_scale_caps_fixate (GstCaps *in, const GstClvGeometry *geometry, GstCaps *allowed);

/* The width of a pixel over its height. */
gdouble gst_clv_scale_caps_get_pixel_aspect (const GstCaps *caps);

G_END_DECLS

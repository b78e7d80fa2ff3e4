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

/* The caps for @srcpad, among @allowed, that lose least of @in once @geometry has cropped and
 * turned it. */
GstCaps *gst_clv_scale_caps_fixate (GstPad *srcpad, GstCaps *in, const GstClvGeometry *geometry,
    gboolean converts_light, GstCaps *allowed);

/* Gives @chosen the pixel aspect ratio that @srcpad has, if the size stays and it is @allowed. The
 * whole pixels of a zooming crop would change it with each frame, which no muxer takes. */
void gst_clv_scale_caps_keep_pixel_aspect (GstCaps *chosen, GstPad *srcpad, GstCaps *allowed);

G_END_DECLS

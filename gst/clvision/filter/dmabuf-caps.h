/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Translates between plain video caps and those of linear DMABufs. Up to GStreamer 1.22, such caps
 * differ only by the feature memory:DMABuf. Later ones have format=DMA_DRM and a drm-format. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

gboolean gst_clv_caps_have_dmabuf (const GstCaps *caps);

/* The structures of @caps that are not for DMABufs. */
GstCaps *gst_clv_caps_without_dmabuf (const GstCaps *caps);

/* @caps with each structure for DMABufs made a plain one. A structure that names no linear format
 * gets no field `format`. */
GstCaps *gst_clv_caps_from_dmabuf (const GstCaps *caps);

/* The DMABuf caps, in both the older and the newer form, for each plain video structure of @caps.
 * With @may_be_tiled, the result allows any drm-format. */
GstCaps *gst_clv_caps_to_dmabuf (const GstCaps *caps, gboolean may_be_tiled);

#pragma GCC visibility pop
G_END_DECLS

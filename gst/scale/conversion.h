/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A conversion: the formats, geometry, colours and filter that lead from input to output. */

#pragma once

#include "colors.h"
#include "light.h"
#include "taps.h"

G_BEGIN_DECLS

/* The offsets and strides of @in are not used, since each buffer brings its own. */
typedef struct {
  GstClvLayout in;
  GstClvLayout out;
  GstClvGeometry geometry;
  GstClvColorMap colors;
  GstClvLightChange light;
  GstClvScaleMethod method;
} GstClvConversion;

/* How many pixels share a sample of @component along @axis, which is 0 for x and 1 for y. */
gint gst_clv_get_subsampling (const GstClvLayout *layout, guint component, guint axis);
/* Whether such a sample lies on the first of several pixels, and not in their middle. */
gboolean gst_clv_is_cosited (const GstClvLayout *layout, guint component, guint axis);

gboolean gst_clv_conversion_weights_by_alpha (const GstClvConversion *conversion);
/* Whether bytes are filtered into bytes, for which weights can be so coarse that sums are exact. */
gboolean gst_clv_conversion_has_exact_sums (const GstClvConversion *conversion);
/* Whether there is no crop, turn or border. */
gboolean gst_clv_conversion_maps_whole_frames (const GstClvConversion *conversion);
gboolean gst_clv_conversion_moves_pixels (const GstClvConversion *conversion);
gboolean gst_clv_conversion_changes_nothing (const GstClvConversion *conversion);

G_END_DECLS

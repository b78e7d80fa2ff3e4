/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Asks how the elements after npydec's @srcpad will use an array, since their caps do not say. */

#pragma once

#include "clvision/memory/layout.h"
#include "rounding.h"

G_BEGIN_DECLS

/* Whether uint16 of 3 or 4 channels is better sent as numbers than as a picture. */
gboolean gst_clv_npy_consumers_want_numbers (GstPad *srcpad, const GstClvNpyFrames *frames);

/* Fails if clcovariance would take a table for a picture, or report only a part of it. */
gboolean gst_clv_npy_consumers_check_table (
    GstPad *srcpad, const GstClvNpyFrames *frames, GstClvNpyAxes axes, GError **error);

/* Fails if clconvertscale would make most shades of @frame white, since its max is not set. */
gboolean gst_clv_npy_consumers_check_range (
    GstPad *srcpad, const GstClvLayout *layout, GstBuffer *frame, GError **error);

GstClvNpySpread gst_clv_npy_consumers_find_spread (GstPad *srcpad);

G_END_DECLS

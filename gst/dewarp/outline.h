/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a box of the input lies in a view. */

#pragma once

#include <gst/video/video.h>

#include "view.h"

G_BEGIN_DECLS

/* The points at which the view ends, for gst_clv_outline_move(). */
GArray *gst_clv_outline_find_limits (const GstClvView *view);

/* Replaces @box by the upright box around its visible part in the view, or fails if no part is
 * visible. @whole gets a box that also includes the part outside the view. */
gboolean gst_clv_outline_move (
    const GstClvView *view, const GArray *limits, GstVideoRectangle *box, GstVideoRectangle *whole);

G_END_DECLS

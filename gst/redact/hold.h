/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps detections hidden in later frames. A box that the detector has missed grows by the speed
 * that it had, so that a moving face stays under it. */

#pragma once

#include "painter.h"

G_BEGIN_DECLS

typedef struct _GstClvHold GstClvHold;

GstClvHold *gst_clv_hold_new (void);
void gst_clv_hold_free (GstClvHold *hold);

/* Call it once for each frame, with its @detections as GstClvRectangles. They are @repeated if the
 * last frame had the same companion: their age then grows, but their hold does not begin. */
void gst_clv_hold_update (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, const GArray *detections, gboolean repeated);

/* Appends what is to be hidden beside those detections, as gst_clv_painter_plan() takes it. */
void gst_clv_hold_list (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, GArray *boxes, GArray *strips);

G_END_DECLS

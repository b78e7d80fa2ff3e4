/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps detections hidden in later frames. A box that the detector has missed grows by the speed
 * that it had, so that a moving face stays under it. */

#pragma once

#include "painter.h"

G_BEGIN_DECLS

typedef struct _GstClvHold GstClvHold;

GstClvHold *gst_clv_hold_new (void);
void gst_clv_hold_free (GstClvHold *hold);

/* Call this once for each frame, with the frame's @detections as GstClvRectangles. They are
 * @repeated if the last frame had the same companion. Repeated boxes grow with their age, but their
 * hold does not begin yet. */
void gst_clv_hold_update (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, const GArray *detections, gboolean repeated);

/* Appends the held boxes and the trail's strips, for gst_clv_painter_plan(). */
void gst_clv_hold_list (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, GArray *boxes, GArray *strips);

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of a picture that are worth filtering, where only some regions need a result. */

#pragma once

#include "clvision/context/engine.h"
#include "plan.h"

G_BEGIN_DECLS

/* Rectangles of pixels. Filtering each as a picture of its own, in any order, gives the right
 * result inside all of the GstVideoRectangles @bounds. Returns an array of those too. */
GArray *gst_clv_windows_find (
    const GArray *bounds, const GstClvPlan *plan, const GstClvLayout *layout, GstClvShape shape);

G_END_DECLS

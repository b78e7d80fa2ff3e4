/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a companion's picture lies on its frame's, by what the two branches before clpair have done
 * since they parted. Branches that never met are taken to start from the same view. */

#pragma once

#include "clvision/filter/neighbours.h"

G_BEGIN_DECLS

/* For the nearest clpair before @sinkpad. Watches the detections on the companion's branch, and
 * makes the elements of both branches note on each frame what they did to it. A crop can then
 * change while frames wait in a queue. */
void gst_clv_branches_watch (GstPad *sinkpad);

/* Finds the @motion from the picture of a @companion to that of its @frame, which has come to
 * @sinkpad. Fails if a branch has warped or composed the picture. */
gboolean gst_clv_branches_relate (
    GstPad *sinkpad, GstBuffer *frame, GstBuffer *companion, GstClvMotion *motion, GError **error);

G_END_DECLS

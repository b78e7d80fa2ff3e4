/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Maps a companion's picture onto its frame's, by following the motions on the two branches before
 * clpair since they parted. Branches with no common source are taken to start from the same
 * view. */

#pragma once

#include "clvision/filter/neighbours.h"

G_BEGIN_DECLS

/* Watches the detections on the companion's branch of the nearest clpair before @sinkpad. Also
 * makes the elements of both branches note their motion on each frame. A crop can then change while
 * frames wait in a queue. */
void gst_clv_branches_watch (GstPad *sinkpad);

/* Finds the @motion from the picture of a @companion to that of its @frame, which has come to
 * @sinkpad. Fails if a branch has warped or composed the picture. */
gboolean gst_clv_branches_relate (
    GstPad *sinkpad, GstBuffer *frame, GstBuffer *companion, GstClvMotion *motion, GError **error);

G_END_DECLS

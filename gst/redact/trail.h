/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Holds any number of detections at a cost that follows the picture's area.
 *
 * The picture is divided into squares of several sizes. A detection marks the squares that it
 * touches, at the smallest size that is no finer than its own cells. Each marked square is then
 * hidden as one cell. */

#pragma once

#include "common/mask/regions.h"

G_BEGIN_DECLS

typedef struct _GstClvTrail GstClvTrail;

GstClvTrail *gst_clv_trail_new (const GstClvLayout *layout);
void gst_clv_trail_free (GstClvTrail *trail);

/* Marks a @rectangle as detected in the frame @number, which is not 0. The rectangle has @cells
 * cells along its longer side. */
void gst_clv_trail_mark (
    GstClvTrail *trail, const GstClvRectangle *rectangle, guint cells, guint64 number);

/* Forgets the marks from before the frame @oldest. Appends the other marked squares to @strips, as
 * GstClvBoxes of one row of squares each. Returns whether any mark is left. */
gboolean gst_clv_trail_list (
    GstClvTrail *trail, guint64 oldest, const GstClvLayout *layout, GArray *strips);

G_END_DECLS

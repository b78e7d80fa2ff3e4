/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moving a frame's detections into a view. */

#pragma once

#include <gst/gst.h>

#include "view.h"

G_BEGIN_DECLS

/* Gives the writable @output of @element the detections of @input that the view shows, with their
 * notes (common/detection-notes.h). *@limits is a cache that starts as NULL. The caller clears it
 * when the view changes. */
void gst_clv_dewarp_move_detections (GstElement *element, const GstClvView *view, GArray **limits,
    GstBuffer *input, GstBuffer *output);

G_END_DECLS

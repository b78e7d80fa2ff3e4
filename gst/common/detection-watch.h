/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Many elements drop detections, or keep their boxes where they were while the picture moves. Pad
 * probes compare the detections that enter such an element with those that come out, and note the
 * difference on the output buffer. The probes stay for the element's life, and cost little on
 * frames without detections. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Watches each element upstream of @sinkpad that is not watched yet, and those linked to them
 * later. */
void gst_clv_watch_upstream (GstPad *sinkpad);

G_END_DECLS

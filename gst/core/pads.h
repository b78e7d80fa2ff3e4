/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the pads of an element that takes whole frames behave, with or without a device. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* If @query asks how to schedule, answers it and returns TRUE. GstBaseTransform would pass on a
 * file's offer to be pulled from, in ranges of bytes and without caps. */
gboolean gst_clv_pads_answer_scheduling (GstQuery *query);

/* An empty GAP buffer is a gap event in another form. If @buffer is one, pushes that event and
 * returns TRUE. */
gboolean gst_clv_pads_forward_gap (GstPad *srcpad, GstBuffer *buffer);

/* Fails if @sinkpad can never take the caps of the accept-caps @query, and upstream has already
 * chosen them. A refusal alone is no error: upstream may be trying what is possible. */
gboolean gst_clv_pads_check_upstream (GstPad *sinkpad, GstQuery *query, GError **error);

G_END_DECLS

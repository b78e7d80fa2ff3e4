/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the pads of an element that takes whole frames behave, with or without a device. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* If @query is a scheduling query, offers push mode only and returns TRUE. GstBaseTransform would
 * pass on a file's offer to be pulled from, in ranges of bytes and without caps. */
gboolean gst_clv_pads_answer_scheduling (GstQuery *query);

/* Whether the peer of @pad can seek in bytes, as the source or sink of one file can. */
gboolean gst_clv_pads_peer_seeks_bytes (GstPad *pad);

/* Tells downstream that nothing comes for the time of @buffer, if it has one. */
void gst_clv_pads_push_gap (GstPad *srcpad, GstBuffer *buffer);

/* An empty GAP buffer is a gap event in another form. If @buffer is one, pushes that event and
 * returns TRUE. */
gboolean gst_clv_pads_forward_gap (GstPad *srcpad, GstBuffer *buffer);

/* Whether a meta of @api stops being true when the pixels move. */
gboolean gst_clv_meta_holds_positions (GType api);

/* Fail if the frames of the fixed @caps are too large, or outside @sinkpad's template. @advice
 * is a sentence for the error, or NULL to advise videoconvert. */
gboolean gst_clv_pads_check_size (GstCaps *caps, GError **error);
gboolean gst_clv_pads_check_format (
    GstPad *sinkpad, GstCaps *caps, const gchar *advice, GError **error);

G_END_DECLS

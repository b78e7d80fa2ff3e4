/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pads.h"

#include "clvision/memory/layout.h"

/* A pipeline can hold a loop. */
#define MAX_STEPS_UPSTREAM 256

gboolean
gst_clv_pads_answer_scheduling (GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_SCHEDULING)
    return FALSE;
  gst_query_set_scheduling (query, GST_SCHEDULING_FLAG_SEQUENTIAL, 1, -1, 0);
  gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
  return TRUE;
}

gboolean
gst_clv_pads_peer_seeks_bytes (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean can_seek = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &can_seek, NULL, NULL);
  return can_seek;
}

void
gst_clv_pads_push_gap (GstPad *srcpad, GstBuffer *buffer)
{
  if (GST_BUFFER_PTS_IS_VALID (buffer)) {
    gst_pad_push_event (
        srcpad, gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  }
}

gboolean
gst_clv_pads_forward_gap (GstPad *srcpad, GstBuffer *buffer)
{
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) || gst_buffer_get_size (buffer) > 0)
    return FALSE;
  gst_clv_pads_push_gap (srcpad, buffer);
  return TRUE;
}

/* The pad by which the data of @srcpad enters its element or bin, or NULL for a source. */
static GstPad *
get_pad_before (GstPad *srcpad)
{
  g_autoptr (GstIterator) links = gst_pad_iterate_internal_links (srcpad);
  g_auto (GValue) link = G_VALUE_INIT;

  return links && gst_iterator_next (links, &link) == GST_ITERATOR_OK ? g_value_dup_object (&link)
                                                                      : NULL;
}

/* A pad holds its caps event before it pushes it; queues and ghost pads ask us before they take
 * it. */
gboolean
gst_clv_pads_is_being_sent (GstPad *sinkpad, GstCaps *caps)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstCaps) current = peer ? gst_pad_get_current_caps (peer) : NULL;

  if (current && gst_caps_is_equal (current, caps))
    return TRUE;
  if (!peer || !(GST_IS_PROXY_PAD (peer) || GST_PAD_IS_PROXY_CAPS (peer)))
    return FALSE;

  g_autoptr (GstPad) before = get_pad_before (peer);
  return before && gst_clv_pads_is_being_sent (before, caps);
}

gboolean
gst_clv_pads_follows_decoder (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = gst_object_ref (sinkpad);

  for (guint step = 0; pad && step < MAX_STEPS_UPSTREAM; step++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
    g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;

    if (GST_IS_VIDEO_DECODER (element))
      return TRUE;
    gst_object_unref (pad);
    pad = peer ? get_pad_before (peer) : NULL;
  }
  return FALSE;
}

gboolean
gst_clv_pads_check_size (GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  gint width = 0, height = 0;

  gst_structure_get_int (structure, "width", &width);
  gst_structure_get_int (structure, "height", &height);
  if (MAX (width, height) <= GST_CLV_MAX_SIDE)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Cannot take frames of %dx%d. Scale or crop them to at most %d pixels a side.", width, height,
      GST_CLV_MAX_SIDE);
  return FALSE;
}

gboolean
gst_clv_pads_check_format (GstPad *sinkpad, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) readable = gst_pad_get_pad_template_caps (sinkpad);

  if (gst_caps_can_intersect (caps, readable))
    return TRUE;

  g_autofree gchar *given = gst_caps_to_string (caps);
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Cannot take the caps %s. Give a format that gst-inspect-1.0 lists for this element; "
      "videoconvert before it converts pictures.",
      given);
  return FALSE;
}

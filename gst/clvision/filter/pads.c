/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pads.h"

#include "clvision/memory/layout.h"
#include "dmabuf-caps.h"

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

gboolean
gst_clv_meta_holds_positions (GType api)
{
  /* Some versions of GStreamer give the first two no tags. */
  return api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE ||
      g_str_equal (g_type_name (api), "GstAnalyticsRelationMetaAPI") ||
      gst_meta_api_type_has_tag (api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR));
}

gboolean
gst_clv_pads_check_size (GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  gint width = 0, height = 0;

  gst_structure_get_int (structure, "width", &width);
  gst_structure_get_int (structure, "height", &height);

  const gint max_width = gst_clv_get_max_width (structure);
  if (width <= max_width && height <= GST_CLV_MAX_SIDE)
    return TRUE;
  if (max_width == GST_CLV_MAX_ROW_POINTS) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Cannot take a row of %d points. Split it into clouds of at most 100 million.", width);
    return FALSE;
  }
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Cannot take frames of %dx%d. Scale or crop them to at most %d pixels a side.", width, height,
      GST_CLV_MAX_SIDE);
  return FALSE;
}

/* Leaves out the long fields that never cause a refusal, so that the advice after them is seen. */
static gchar *
describe_briefly (const GstCaps *caps)
{
  g_autoptr (GstCaps) brief = gst_caps_copy_nth (caps, 0);

  gst_structure_remove_fields (gst_caps_get_structure (brief, 0), "multiview-mode",
      "multiview-flags", "pixel-aspect-ratio", "chroma-site", "colorimetry",
      "mastering-display-info", "content-light-level", NULL);
  return gst_caps_to_string (brief);
}

gboolean
gst_clv_pads_check_format (GstPad *sinkpad, GstCaps *caps, const gchar *advice, GError **error)
{
  g_autoptr (GstCaps) readable = gst_pad_get_pad_template_caps (sinkpad);

  /* The pad's adapter has made the caps of every DMABuf plain that the element can take. */
  if (!gst_clv_caps_have_dmabuf (caps) && gst_caps_can_intersect (caps, readable))
    return TRUE;

  const gchar *drm = gst_structure_get_string (gst_caps_get_structure (caps, 0), "drm-format");
  g_autofree gchar *given = describe_briefly (caps);
  if (drm && strchr (drm, ':')) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Cannot map DMABufs of the drm-format %s, whose modifier makes them tiled or compressed. "
        "Ask upstream for system memory with the caps video/x-raw, or put vapostproc or glupload ! "
        "gldownload before this element.",
        drm);
  } else {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "Cannot take the caps %s. %s",
        given,
        advice ? advice
               : "Give a format that gst-inspect-1.0 lists for this element; videoconvert before "
                 "it converts pictures.");
  }
  return FALSE;
}

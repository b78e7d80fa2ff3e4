/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "upstream.h"

/* The sink pad that feeds the peer of @sinkpad, or NULL. Of several, such as clpair's, the first.
 */
static GstPad *
step_upstream (GstPad *sinkpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstIterator) links = peer ? gst_pad_iterate_internal_links (peer) : NULL;
  g_auto (GValue) link = G_VALUE_INIT;

  return links && gst_iterator_next (links, &link) == GST_ITERATOR_OK ? g_value_dup_object (&link)
                                                                      : NULL;
}

static gboolean
names_matrix (const GstStructure *structure)
{
  const gchar *name = gst_structure_get_string (structure, "colorimetry");
  GstVideoColorimetry colorimetry;

  return name && gst_video_colorimetry_from_string (&colorimetry, name) &&
      colorimetry.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN;
}

GstVideoColorMatrix
gst_clv_find_assumed_matrix (GstPad *sinkpad)
{
  GstVideoColorMatrix matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  gboolean is_named = FALSE, is_raw = TRUE;
  GstPad *pad = gst_object_ref (sinkpad);

  /* A decoder puts its guess in its caps, so the last word is that of the stream that it reads. */
  while (pad && is_raw) {
    g_autoptr (GstPad) here = pad;
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (here);
    GstVideoInfo info;

    pad = step_upstream (here);
    if (!caps)
      break;

    const GstStructure *structure = gst_caps_get_structure (caps, 0);
    is_raw = gst_structure_has_name (structure, "video/x-raw");
    /* JPEG has one matrix only. */
    is_named = names_matrix (structure) || gst_structure_has_name (structure, "image/jpeg");
    if (is_raw && gst_video_info_from_caps (&info, caps) && GST_VIDEO_INFO_IS_YUV (&info))
      matrix = info.colorimetry.matrix;
  }
  gst_clear_object (&pad);
  return is_named ? GST_VIDEO_COLOR_MATRIX_UNKNOWN : matrix;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "meta-copy.h"

#include <gst/video/video.h>

gboolean
gst_clv_meta_is_analytics (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api), "GstAnalyticsRelationMetaAPI");
}

gboolean
gst_clv_copies_lose_objects (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return major == 1 && minor == 28 && micro <= 2;
}

static gboolean
is_fragile (const GstMeta *meta)
{
  return gst_clv_copies_lose_objects () && gst_clv_meta_is_analytics (meta);
}

gboolean
gst_clv_meta_copy_if_fragile (GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  GstVideoInfo any_size;
  GstVideoMetaTransform by_one = { &any_size, &any_size };

  if (!is_fragile (meta))
    return FALSE;
  gst_video_info_set_format (&any_size, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  return meta->info->transform_func (
      output, meta, input, gst_video_meta_transform_scale_get_quark (), &by_one);
}

static gboolean
remove_if_fragile (GstBuffer *buffer, GstMeta **meta, gpointer unused)
{
  if (is_fragile (*meta))
    *meta = NULL;
  return TRUE;
}

GstBuffer *
gst_clv_buffer_make_writable (GstBuffer *buffer)
{
  if (gst_buffer_is_writable (buffer))
    return buffer;

  GstBuffer *copy = gst_buffer_copy (buffer);
  gpointer state = NULL;

  gst_buffer_foreach_meta (copy, remove_if_fragile, NULL);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));)
    gst_clv_meta_copy_if_fragile (copy, meta, buffer);
  gst_buffer_unref (buffer);
  return copy;
}

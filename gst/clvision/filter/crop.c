/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "crop.h"

#include "clvision/memory/memory.h"
#include "meta-copy.h"
#include "pads.h"

/* The longest side of a buffer that a picture is cropped from. The limit keeps offsets from
 * overflowing. */
#define MAX_BUFFER_SIDE (1 << 20)

gboolean
gst_clv_crop_find (
    GstBuffer *buffer, const GstClvLayout *of_caps, GstVideoRectangle *picture, GError **error)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  *picture = (GstVideoRectangle){ 0, 0, of_caps->width, of_caps->height };
  /* PipeWire's pools keep an empty meta on frames that have no crop. */
  if (!crop || crop->width == 0 || crop->height == 0)
    return TRUE;

  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const guint width = MIN (meta ? meta->width : (guint) of_caps->width, MAX_BUFFER_SIDE);
  const guint height = MIN (meta ? meta->height : (guint) of_caps->height, MAX_BUFFER_SIDE);
  if ((guint64) crop->x + crop->width > width || (guint64) crop->y + crop->height > height) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A buffer's GstVideoCropMeta marks %ux%u pixels at %u,%u, but its picture has only %ux%u. "
        "Correct the crop, or give the whole picture's size in a GstVideoMeta.",
        crop->width, crop->height, crop->x, crop->y, width, height);
    return FALSE;
  }
  *picture = (GstVideoRectangle){ (gint) crop->x, (gint) crop->y, (gint) crop->width,
    (gint) crop->height };
  return TRUE;
}

const guint8 *
gst_clv_buffer_map_bytes (
    GstBuffer *buffer, gsize start, gsize length, GstMapInfo *map, GError **error)
{
  guint first, count;
  gsize skipped;

  if (gst_buffer_find_memory (buffer, start, length, &first, &count, &skipped) &&
      gst_buffer_map_range (buffer, first, (gint) count, map, GST_MAP_READ))
    return map->data + skipped;
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "Cannot map an input buffer for reading. Upstream must give memory that the CPU can read.");
  return NULL;
}

/* The bytes of a row that come before the sample of component @c for pixel column @x. */
static gsize
count_bytes_before (const GstClvLayout *layout, guint c, gint x)
{
  return (gsize) (x >> layout->video.finfo->w_sub[c]) * layout->components[c].step;
}

gboolean
gst_clv_crop_copy_rows (GstBuffer *buffer, const GstClvLayout *from, gint x, gint y, guint8 *target,
    const GstClvLayout *to, GError **error)
{
  for (guint index = 0; index < GST_VIDEO_INFO_N_PLANES (&from->video); index++) {
    const GstClvPlane in = gst_clv_layout_get_plane (from, index);
    const GstClvPlane out = gst_clv_layout_get_plane (to, index);
    const gssize span = (gssize) (in.height - 1) * in.stride;
    guint last = from->n_components - 1;
    GstMapInfo map;

    while (GST_VIDEO_INFO_COMP_PLANE (&from->video, last) != index)
      last--;

    const gsize margin = count_bytes_before (from, last, x);
    /* Packed 4:2:2 is copied in whole pairs of pixels. So for an odd @x, the luma samples must then
     * move left by one pixel. */
    const gsize luma_lag = index == 0 ? count_bytes_before (from, 0, x) - margin : 0;
    const GstClvComponent *luma = &to->components[0];
    const guint8 *lowest = gst_clv_buffer_map_bytes (
        buffer, in.offset + MIN (span, 0), ABS (span) + in.row_size, &map, error);
    if (!lowest)
      return FALSE;

    for (gssize i = 0, row = y >> from->video.finfo->h_sub[last]; i < out.height; i++, row++) {
      /* A field whose last chroma row is missing repeats the one before. */
      const guint8 *source =
          lowest - MIN (span, 0) + (row < in.height ? row : MAX (row - 2, 0)) * in.stride + margin;
      guint8 *line = target + out.offset + i * out.stride;

      memcpy (line, source, out.row_size);
      for (gsize k = 0; luma_lag && k < (gsize) luma->width; k++) {
        const gsize at = luma->offset + k * luma->step;

        memcpy (line + at, source + at + luma_lag, to->sample_size);
      }
    }
    gst_buffer_unmap (buffer, &map);
  }
  return TRUE;
}

/* A corner left of the picture or above it is stored as a wrapped number, as detectors do. */
static gboolean
shift_region (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *) *meta;
  const GstVideoRectangle *picture = data;

  if ((*meta)->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return TRUE;
  region->x -= picture->x;
  region->y -= picture->y;
  if ((gint) region->x >= picture->w || (gint) region->x + (gint64) region->w <= 0 ||
      (gint) region->y >= picture->h || (gint) region->y + (gint64) region->h <= 0)
    *meta = NULL;
  return TRUE;
}

/* Copies @meta to @copy, shifted by the crop. Metas other than regions can be shifted only from
 * GStreamer 1.28 on. */
static gboolean
shift_meta (GstBuffer *copy, GstMeta *meta, GstBuffer *buffer, const GstClvLayout *from,
    const GstVideoRectangle *picture, const GstClvLayout *to, GError **error)
{
#if GST_CHECK_VERSION(1, 28, 0)
  const GstVideoRectangle before = { 0, 0, MAX_BUFFER_SIDE, MAX_BUFFER_SIDE };
  const GstVideoRectangle after = { -picture->x, -picture->y, before.w, before.h };
  GstVideoMetaTransformMatrix shift;

  gst_video_meta_transform_matrix_init (&shift, &from->video, &before, &to->video, &after);
  meta->info->transform_func (
      copy, meta, buffer, gst_video_meta_transform_matrix_get_quark (), &shift);
#else
  if (gst_clv_meta_is_analytics (meta)) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "A frame has both a GstVideoCropMeta and detections in GstAnalytics metas, which cannot "
        "follow a crop before GStreamer 1.28. Put clconvertscale before the detector.");
    return FALSE;
  }
#endif
  return TRUE;
}

static gboolean
copy_metas (GstBuffer *copy, GstBuffer *buffer, const GstClvLayout *from,
    const GstVideoRectangle *picture, const GstClvLayout *to, GError **error)
{
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    const GType api = meta->info->api;

    if (!meta->info->transform_func || api == GST_VIDEO_CROP_META_API_TYPE ||
        api == GST_PARENT_BUFFER_META_API_TYPE ||
        gst_meta_api_type_has_tag (api, g_quark_from_static_string (GST_META_TAG_MEMORY_STR)))
      continue;
    if ((picture->x > 0 || picture->y > 0) && gst_clv_meta_holds_positions (api) &&
        api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      if (!shift_meta (copy, meta, buffer, from, picture, to, error))
        return FALSE;
    } else if (!gst_clv_meta_copy_if_fragile (copy, meta, buffer)) {
      meta->info->transform_func (copy, meta, buffer, _gst_meta_transform_copy, &whole);
    }
  }
  gst_buffer_foreach_meta (copy, shift_region, (gpointer) picture);
  return TRUE;
}

GstBuffer *
gst_clv_crop_copy (GstBuffer *buffer, const GstClvLayout *of_caps, const GstVideoRectangle *picture,
    const GstClvLayout *to, GstAllocator *allocator, GError **error)
{
  g_autoptr (GstBuffer) copy = gst_buffer_new ();
  GstClvLayout from = *of_caps;
  GstMapInfo map;

  if (gst_buffer_get_video_meta (buffer)) {
    from.width = from.video.width = picture->x + picture->w;
    from.height = from.video.height = picture->y + picture->h;
  } else if (gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), "dmabuf")) {
    /* A driver rounds the size of a DMABuf up. */
    from.size = MAX (from.size, gst_buffer_get_size (buffer));
  }
  if (!gst_clv_layout_fit_buffer (&from, buffer, error))
    return NULL;

  GstMemory *memory = allocator
      ? gst_clv_allocator_alloc (allocator, to->size, NULL, GST_CLV_MEMORY_TRANSIENT, error)
      : gst_allocator_alloc (NULL, to->size, NULL);
  if (!memory)
    return NULL;
  gst_buffer_append_memory (copy, memory);
  if (!gst_buffer_map (copy, &map, GST_MAP_WRITE)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "Cannot map the memory that a picture is copied to. An earlier error gives the cause.");
    return NULL;
  }
  if (gst_clv_layout_get_unpadded_size (to) < to->size)
    memset (map.data, 0, map.size);
  const gboolean is_copied =
      gst_clv_crop_copy_rows (buffer, &from, picture->x, picture->y, map.data, to, error);
  gst_buffer_unmap (copy, &map);

  gst_buffer_copy_into (copy, buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return is_copied && copy_metas (copy, buffer, &from, picture, to, error) ? g_steal_pointer (&copy)
                                                                           : NULL;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layout.h"

#define MAX_ARRAY_CHANNELS 64

static const GstClvPointFormat point_formats[] = {
  { "XYZ", .words = 3 },
  { "XYZRGB", .words = 4, .color = 3 },
  { "XYZN", .words = 6, .normal = 3 },
  { "XYZRGBN", .words = 7, .color = 3, .normal = 4 },
};

/* The bytes from the start of a row to the first sample of @component. In some versions,
 * GStreamer's table is wrong: it puts V one byte after U in the 16-bit semi-planar formats, and has
 * no offsets for Y210. */
static guint
place_in_row (const GstVideoFormatInfo *format, guint component)
{
  /* The words of Y210 are Y, U, Y and V. */
  if (format->format == GST_VIDEO_FORMAT_Y210)
    return component == 0 ? 0 : 4 * component - 2;
  return format->depth[0] > 8 ? GST_ROUND_UP_2 (format->poffset[component])
                              : format->poffset[component];
}

static void
count_rows (GstClvLayout *layout)
{
  const GstVideoFormatInfo *format = layout->video.finfo;

  for (guint c = 0; c < layout->n_components; c++) {
    layout->components[c].height = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, c, layout->height) +
        (layout->n_fields == 2 && format->h_sub[c] > 0 && layout->height % 4 == 2);
  }
}

/* Whether every row lies inside the buffer. Strides may be negative. */
static gboolean
planes_fit (const GstClvLayout *layout)
{
  for (guint index = 0; index < GST_VIDEO_INFO_N_PLANES (&layout->video); index++) {
    const GstClvPlane plane = gst_clv_layout_get_plane (layout, index);
    const gint64 span = (gint64) (plane.height - 1) * plane.stride;

    if (plane.offset > layout->size || (gint64) plane.offset + MIN (span, 0) < 0 ||
        plane.offset + MAX (span, 0) + plane.row_size > layout->size)
      return FALSE;
  }
  return TRUE;
}

/* Whether a plane's last row lies where another plane starts. */
static gboolean
planes_collide (const GstClvLayout *layout)
{
  const guint n_planes = GST_VIDEO_INFO_N_PLANES (&layout->video);

  for (guint index = 0; index < n_planes; index++) {
    const GstClvPlane plane = gst_clv_layout_get_plane (layout, index);
    const gsize last_row = plane.offset + (gssize) (plane.height - 1) * plane.stride;

    for (guint other = 0; other < n_planes; other++) {
      if (other != index && layout->video.offset[other] - last_row < plane.row_size)
        return TRUE;
    }
  }
  return FALSE;
}

static void
describe_video_components (GstClvLayout *layout)
{
  const GstVideoInfo *video = &layout->video;

  for (guint c = 0; c < layout->n_components; c++) {
    layout->components[c] = (GstClvComponent){
      .offset =
          video->offset[GST_VIDEO_INFO_COMP_PLANE (video, c)] + place_in_row (video->finfo, c),
      .stride = GST_VIDEO_INFO_COMP_STRIDE (video, c),
      .step = GST_VIDEO_INFO_COMP_PSTRIDE (video, c),
      .width = GST_VIDEO_INFO_COMP_WIDTH (video, c),
    };
  }
  count_rows (layout);
  /* Kernels would pass the end of a plane that has no room for the fields' last chroma row. */
  if (layout->n_fields == 2 && (!planes_fit (layout) || planes_collide (layout)))
    gst_clv_layout_make_progressive (layout);
}

void
gst_clv_layout_make_progressive (GstClvLayout *layout)
{
  if (layout->n_fields == 2) {
    layout->n_fields = 1;
    count_rows (layout);
  }
}

/* GStreamer discards the whole of a colorimetry that names no matrix. This function restores the
 * parts that the colorimetry does name. */
static void
keep_known_colorimetry (GstVideoColorimetry *colorimetry, const gchar *name)
{
  GstVideoColorimetry named;

  if (!name || !gst_video_colorimetry_from_string (&named, name) ||
      named.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    return;
  if (named.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    colorimetry->range = named.range;
  if (named.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    colorimetry->transfer = named.transfer;
  if (named.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colorimetry->primaries = named.primaries;
}

static gboolean
parse_video (GstClvLayout *layout, const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  GstVideoInfo *video = &layout->video;

  if (!gst_video_info_from_caps (video, caps))
    return FALSE;

  /* GStreamer 1.22 forgets the chroma site of caps that have no colorimetry. */
  const gchar *site = gst_structure_get_string (structure, "chroma-site");
  if (site && GST_VIDEO_INFO_IS_YUV (video))
    video->chroma_site = gst_video_chroma_site_from_string (site);
  keep_known_colorimetry (&video->colorimetry, gst_structure_get_string (structure, "colorimetry"));

  if (GST_VIDEO_INFO_IS_RGB (video))
    layout->kind = GST_CLV_KIND_RGB;
  else
    layout->kind = GST_VIDEO_INFO_IS_YUV (video) ? GST_CLV_KIND_YUV : GST_CLV_KIND_GRAY;

  const guint depth = GST_VIDEO_INFO_COMP_DEPTH (video, 0);
  if (GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_GRAY16_BE)
    layout->sample = GST_CLV_SAMPLE_U16_BE;
  else
    layout->sample = depth > 8 ? GST_CLV_SAMPLE_U16 : GST_CLV_SAMPLE_U8;
  layout->sample_size = depth > 8 ? 2 : 1;
  layout->shift =
      GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_Y210 ? 6 : video->finfo->shift[0];
  layout->max_value = (1U << depth) - 1;
  layout->height = GST_VIDEO_INFO_FIELD_HEIGHT (video);
  layout->size = GST_VIDEO_INFO_SIZE (video);
  layout->n_components = GST_VIDEO_INFO_N_COMPONENTS (video);
  layout->has_alpha = GST_VIDEO_INFO_HAS_ALPHA (video);
  if (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    layout->n_fields = 2;
  describe_video_components (layout);
  return TRUE;
}

/* Arrays and clouds: four-byte samples, @step bytes a pixel, no padding after a row. */
static void
describe_packed (GstClvLayout *layout, gint step)
{
  const gsize stride = (gsize) layout->width * step;

  layout->sample_size = 4;
  layout->max_value = 1;
  layout->size = stride * layout->height;
  for (guint c = 0; c < MIN (layout->n_components, GST_VIDEO_MAX_COMPONENTS); c++) {
    layout->components[c] = (GstClvComponent){
      .offset = (gsize) c * layout->sample_size,
      .stride = layout->compact ? 0 : (cl_int) stride,
      .step = step,
      .width = layout->width,
      .height = layout->height,
    };
  }
}

static gboolean
field_is (const GstStructure *structure, const gchar *field, const gchar *value)
{
  return g_strcmp0 (gst_structure_get_string (structure, field), value) == 0;
}

static gboolean
parse_array (GstClvLayout *layout, const GstStructure *structure)
{
  gint channels = 0;

  if (!gst_structure_get_int (structure, "channels", &channels) || channels < 1 ||
      channels > MAX_ARRAY_CHANNELS)
    return FALSE;

  layout->kind = GST_CLV_KIND_ARRAY;
  layout->sample = field_is (structure, "type", "U32") ? GST_CLV_SAMPLE_U32 : GST_CLV_SAMPLE_F32;
  layout->n_components = channels;
  describe_packed (layout, channels * 4);
  if (!field_is (structure, "type", "F32_PLANAR"))
    return field_is (structure, "type", "U32") || field_is (structure, "type", "F32");

  for (gint c = 0; c < MIN (channels, GST_VIDEO_MAX_COMPONENTS); c++) {
    layout->components[c].offset = layout->size / channels * c;
    layout->components[c].stride /= channels;
    layout->components[c].step /= channels;
  }
  return channels <= GST_VIDEO_MAX_COMPONENTS;
}

static gboolean
parse_cloud (GstClvLayout *layout, const GstStructure *structure)
{
  layout->kind = GST_CLV_KIND_CLOUD;
  layout->sample = GST_CLV_SAMPLE_F32;
  layout->n_components = 3;
  layout->compact = field_is (structure, "layout", "compact");
  for (guint i = 0; i < G_N_ELEMENTS (point_formats); i++) {
    if (field_is (structure, "format", point_formats[i].name))
      layout->point = point_formats[i];
  }
  describe_packed (layout, (gint) layout->point.words * 4);
  return layout->point.name != NULL;
}

gint
gst_clv_get_max_width (const GstStructure *caps)
{
  gint height = 0;

  gst_structure_get_int (caps, "height", &height);
  return height == 1 && gst_structure_has_name (caps, "application/x-pointcloud") &&
          field_is (caps, "layout", "compact")
      ? GST_CLV_MAX_ROW_POINTS
      : GST_CLV_MAX_SIDE;
}

gboolean
gst_clv_layout_from_caps (GstClvLayout *layout, const GstCaps *caps, GError **error)
{
  const GstStructure *structure =
      gst_caps_is_fixed (caps) ? gst_caps_get_structure (caps, 0) : NULL;

  *layout = (GstClvLayout){ .width = 1, .height = 1, .n_fields = 1 };
  if (structure && gst_structure_has_name (structure, "application/x-mesh") &&
      parse_cloud (layout, structure)) {
    layout->kind = GST_CLV_KIND_MESH;
    return TRUE;
  }

  gboolean parsed = structure && gst_structure_get_int (structure, "width", &layout->width) &&
      gst_structure_get_int (structure, "height", &layout->height) &&
      MIN (layout->width, layout->height) >= 1 &&
      layout->width <= gst_clv_get_max_width (structure) && layout->height <= GST_CLV_MAX_SIDE;

  if (parsed && gst_structure_has_name (structure, "video/x-array"))
    parsed = parse_array (layout, structure);
  else if (parsed && gst_structure_has_name (structure, "application/x-pointcloud"))
    parsed = parse_cloud (layout, structure);
  else if (parsed)
    parsed = parse_video (layout, caps);

  if (!parsed) {
    g_autofree gchar *text = gst_caps_to_string (caps);
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Cannot use the caps %s. Give a format that gst-inspect-1.0 lists for this element, and a "
        "width and height of 1 to %d.",
        text, GST_CLV_MAX_SIDE);
  }
  return parsed;
}

gboolean
gst_clv_layout_check_format (const GstClvLayout *layout, GError **error)
{
  if (!gst_clv_layout_is_video (layout))
    return TRUE;

  const gchar *name = GST_VIDEO_INFO_NAME (&layout->video);
  g_auto (GStrv) known = g_strsplit (GST_CLV_ALL_FORMATS, ", ", -1);
  if (g_strv_contains ((const gchar *const *) known, name))
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "OpenCL elements cannot use the format %s. Convert it with videoconvert, and take it out of "
      "this element's pad templates.",
      name);
  return FALSE;
}

GstClvPlane
gst_clv_layout_get_plane (const GstClvLayout *layout, guint index)
{
  const GstVideoInfo *video = &layout->video;
  GstClvPlane plane = { .offset = video->offset[index], .stride = video->stride[index] };

  if (!gst_clv_layout_is_video (layout)) {
    const GstClvComponent *first = &layout->components[0];

    /* The channels of a planar array lie one below the other. */
    const gint n_planes = first->step == 4 ? (gint) layout->n_components : 1;

    return (GstClvPlane){ first->offset, first->stride, (gsize) first->step * first->width,
      first->height * n_planes };
  }
  for (guint c = 0; c < layout->n_components; c++) {
    const GstClvComponent *component = &layout->components[c];

    if (GST_VIDEO_INFO_COMP_PLANE (video, c) == index) {
      plane.row_size = MAX (plane.row_size, (gsize) component->width * component->step);
      plane.height = component->height;
    }
  }
  return plane;
}

gsize
gst_clv_layout_get_unpadded_size (const GstClvLayout *layout)
{
  gsize size = 0;

  for (guint index = 0; index < gst_clv_layout_count_planes (layout); index++) {
    const GstClvPlane plane = gst_clv_layout_get_plane (layout, index);

    size += plane.row_size * plane.height;
  }
  return size;
}

static gboolean
fit_video_meta (GstClvLayout *layout, const GstVideoMeta *meta, gsize size, GError **error)
{
  GstVideoInfo *video = &layout->video;
  /* The meta of a DMABuf may leave the format to its caps. */
  const gboolean has_format = meta->format == GST_VIDEO_INFO_FORMAT (video) ||
      g_strcmp0 (gst_video_format_to_string (meta->format), "DMA_DRM") == 0;

  if (!has_format || meta->width < (guint) layout->width || meta->height < (guint) layout->height) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A buffer's GstVideoMeta says %s %ux%u, but its caps say %s %dx%d. Send new caps before "
        "frames of another format or size.",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        GST_VIDEO_INFO_NAME (video), layout->width, layout->height);
    return FALSE;
  }

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (video); plane++) {
    video->offset[plane] = meta->offset[plane];
    video->stride[plane] = meta->stride[plane];
  }
  layout->size = video->size = size;
  describe_video_components (layout);
  if (!planes_fit (layout)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "A buffer's GstVideoMeta describes rows outside its %" G_GSIZE_FORMAT
        " bytes. Correct the meta's strides and offsets.",
        size);
    return FALSE;
  }
  return TRUE;
}

/* NumPy, OpenCV and FFmpeg write rows without padding, so that is the first thing to suspect. */
static void
refuse_size (GstClvLayout layout, gsize size, GError **error)
{
  gst_clv_layout_make_progressive (&layout);

  const gsize unpadded = gst_clv_layout_get_unpadded_size (&layout);
  g_autofree gchar *for_dumps = g_strdup_printf (
      "Check the caps; to read a raw dump%s, set filesrc blocksize=%" G_GSIZE_FORMAT ".",
      unpadded < layout.size ? " that has GStreamer's padding" : "", layout.size);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A buffer has %" G_GSIZE_FORMAT " bytes, but a frame of these caps has %" G_GSIZE_FORMAT
      ". %s",
      size, layout.size,
      size == unpadded
          ? "It lacks the padding of rows: GStreamer starts each at a multiple of 4 bytes, and "
            "gives 4:2:0 an even number of them. Pad the rows, or describe them with a "
            "GstVideoMeta, as rawvideoparse does with plane-strides and plane-offsets."
          : for_dumps);
}

gboolean
gst_clv_layout_fit_buffer (GstClvLayout *layout, GstBuffer *buffer, GError **error)
{
  const gsize size = gst_buffer_get_size (buffer);
  const gint step = layout->components[0].step;

  if (gst_clv_layout_is_video (layout)) {
    const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
    if (meta)
      return fit_video_meta (layout, meta, size, error);
  }

  if (layout->compact) {
    if (size > layout->size || size % step != 0) {
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "A buffer has %" G_GSIZE_FORMAT " bytes, but a compact cloud of these caps has a "
          "multiple of %d, up to %" G_GSIZE_FORMAT ". To read one from a file, set filesrc "
          "blocksize=%" G_GSIZE_FORMAT ".",
          size, step, layout->size, layout->size);
      return FALSE;
    }
    layout->width = (gint) (size / step);
    layout->height = 1;
    describe_packed (layout, step);
    return TRUE;
  }

  if (size != layout->size)
    refuse_size (*layout, size, error);
  return size == layout->size;
}

void
gst_clv_layout_define (const GstClvLayout *layout, const gchar *prefix, GString *options)
{
  g_string_append_printf (options,
      " -D%s_SAMPLE=%d -D%s_SHIFT=%u -D%s_MAX=%u -D%s_COMPONENTS=%u -D%s_STEP=%d", prefix,
      layout->sample, prefix, layout->shift, prefix, layout->max_value, prefix,
      layout->n_components, prefix, layout->components[0].step);
}

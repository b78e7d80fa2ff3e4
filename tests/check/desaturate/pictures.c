/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pictures.h"

#include "clvision/filter/companion.h"

#define PADDING 16

static gsize
count_values (const Picture *picture)
{
  return (gsize) picture->width * picture->height * picture->channels;
}

Picture *
picture_new (gint width, gint height, gint channels, const gdouble *values)
{
  const gsize size = sizeof (gdouble) * width * height * channels;
  Picture *picture = g_malloc0 (sizeof (Picture) + size);

  picture->width = width;
  picture->height = height;
  picture->channels = channels;
  if (values)
    memcpy (picture->values, values, size);
  return picture;
}

Picture *
picture_new_random (gint width, gint height, gint channels, gdouble full_scale, guint seed)
{
  Picture *picture = picture_new (width, height, channels, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);

  for (gsize n = 0; n < count_values (picture); n++) {
    const gdouble share = g_rand_double (random);
    picture->values[n] = full_scale == 1 ? (gfloat) share : floor (share * (full_scale + 1));
  }
  return picture;
}

static GstVideoFormat
parse_format (const gchar *format)
{
  g_autofree gchar *name = g_strndup (format, strcspn (format, ","));

  return gst_video_format_from_string (name);
}

static gboolean
is_video (const gchar *format)
{
  return parse_format (format) != GST_VIDEO_FORMAT_UNKNOWN;
}

gdouble
format_full_scale (const gchar *format)
{
  if (!is_video (format))
    return g_str_equal (format, "U32") ? G_MAXUINT32 : 1;
  return (1 << gst_video_format_get_info (parse_format (format))->depth[0]) - 1;
}

static gchar *
picture_describe (const Picture *picture, const gchar *format)
{
  g_autofree gchar *kind = NULL;

  if (is_video (format))
    kind = g_strdup_printf ("video/x-raw,format=%s", format);
  else if (g_str_has_prefix (format, "XYZ"))
    kind = g_strdup_printf ("application/x-pointcloud,format=%s,layout=organized", format);
  else
    kind = g_strdup_printf ("video/x-array,type=%s,channels=%d", format, picture->channels);
  return g_strdup_printf (
      "%s,width=%d,height=%d,framerate=0/1", kind, picture->width, picture->height);
}

static GstBuffer *
pack_words (const Picture *picture, const gchar *format)
{
  const gsize step = g_str_equal (format, "XYZRGB") ? 4 : picture->channels;
  const gsize size = step * sizeof (guint32) * picture->width * picture->height;
  const gboolean integers = g_str_equal (format, "U32");
  guint8 *bytes = memset (g_malloc (size), 0xFF, size);

  for (gsize n = 0; n < count_values (picture); n++) {
    guint8 *word = bytes + (n / picture->channels * step + n % picture->channels) * 4;

    if (integers)
      GST_WRITE_UINT32_LE (word, (guint32) picture->values[n]);
    else
      GST_WRITE_FLOAT_LE (word, (gfloat) picture->values[n]);
  }
  return gst_buffer_new_wrapped (bytes, size);
}

static void
write_component (guint8 *bytes, const GstVideoInfo *info, const Picture *picture, gint c)
{
  const gsize step = GST_VIDEO_INFO_COMP_PSTRIDE (info, c);
  const guint shift = GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_P010_10LE ? 6 : 0;

  for (gint y = 0; y < picture->height; y++) {
    guint8 *sample = bytes + GST_VIDEO_INFO_COMP_OFFSET (info, c) +
        (gsize) y * GST_VIDEO_INFO_COMP_STRIDE (info, c);

    for (gint x = 0; x < picture->width; x++, sample += step) {
      const guint value = (guint) AT (picture, x, y, c) << shift;

      if (GST_VIDEO_INFO_COMP_DEPTH (info, c) == 8)
        *sample = value;
      else if (GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_GRAY16_BE)
        GST_WRITE_UINT16_BE (sample, value);
      else
        GST_WRITE_UINT16_LE (sample, value);
    }
  }
}

GstBuffer *
picture_pack (const Picture *picture, const gchar *format)
{
  GstVideoAlignment padding = { 2, 0, PADDING, PADDING };
  GstVideoInfo info;

  if (!is_video (format))
    return pack_words (picture, format);

  gst_video_info_set_format (&info, parse_format (format), picture->width, picture->height);
  fail_unless (gst_video_info_align (&info, &padding));
  guint8 *bytes = memset (g_malloc (info.size), 0xFF, info.size);
  for (gint c = 0; c < MIN (picture->channels, (gint) GST_VIDEO_INFO_N_COMPONENTS (&info)); c++)
    write_component (bytes, &info, picture, c);

  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, info.size);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (&info),
      picture->width, picture->height, GST_VIDEO_INFO_N_PLANES (&info), info.offset, info.stride);
  return buffer;
}

GstFlowReturn
picture_push (GstHarness *harness, const Picture *picture, const gchar *format,
    const Picture *companion, const gchar *companion_format)
{
  g_autofree gchar *description = picture_describe (picture, format);
  GstBuffer *buffer = picture_pack (picture, format);

  if (companion) {
    g_autofree gchar *text = picture_describe (companion, companion_format);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);
    g_autoptr (GstBuffer) second = picture_pack (companion, companion_format);

    gst_clv_companion_attach (buffer, second, caps);
  }
  gst_harness_set_src_caps_str (harness, description);
  GST_BUFFER_PTS (buffer) = gst_harness_buffers_received (harness) * GST_SECOND;
  return gst_harness_push (harness, buffer);
}

gdouble
srgb_decode (gdouble encoded)
{
  return encoded <= 0.04045 ? encoded / 12.92 : pow ((encoded + 0.055) / 1.055, 2.4);
}

gdouble
srgb_encode (gdouble linear)
{
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow (linear, 1 / 2.4) - 0.055;
}

GstStructure *
result_pop (GstHarness *harness)
{
  g_autoptr (GstMessage) message =
      clv_harness_pop_message (harness, GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);

  fail_unless (message != NULL, "no message");
  GstStructure *result = gst_structure_copy (gst_message_get_structure (message));
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    fail ("%s", g_value_get_string (gst_structure_get_value (result, "debug")));
  return result;
}

GstStructure *
result_for (GstHarness *harness, const Picture *picture, const gchar *format,
    const Picture *companion, const gchar *companion_format)
{
  if (picture_push (harness, picture, format, companion, companion_format) != GST_FLOW_OK)
    clv_harness_expect_error (harness, "no error at all");
  return result_pop (harness);
}

gdouble
result_number (const GstStructure *result, const gchar *field)
{
  const GValue *value = gst_structure_get_value (result, field);
  GValue number = G_VALUE_INIT;

  fail_unless (value != NULL, "no field %s", field);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_value_get_boolean (value);
  fail_unless (g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE)));
  return g_value_get_double (&number);
}

void
restart_with_flush (GstHarness *harness)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The library's descriptions of formats and of settings, which need no device. */

#include "clvision/filter/settings.h"
#include "clvision/memory/layout.h"
#include "support.h"

#define WIDTH 10
#define HEIGHT 6

static GStrv formats;

static guint
read_sample (const GstClvLayout *layout, const guint8 *frame, guint c, gint x, gint y)
{
  const GstClvComponent *at = &layout->components[c];
  const guint8 *bytes = frame + at->offset + (gsize) y * at->stride + (gsize) x * at->step;

  if (layout->sample == GST_CLV_SAMPLE_U8)
    return *bytes;
  return (layout->sample == GST_CLV_SAMPLE_U16_BE ? GST_READ_UINT16_BE (bytes)
                                                  : GST_READ_UINT16_LE (bytes)) >>
      layout->shift;
}

/* GStreamer's tables have errors, but its functions that pack lines are what every element uses. */
GST_START_TEST (test_layout_finds_what_gstreamer_packs)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      formats[__i__], "width", G_TYPE_INT, WIDTH, "height", G_TYPE_INT, HEIGHT, NULL);
  gpointer planes[GST_VIDEO_MAX_PLANES];
  GstClvLayout layout;

  fail_unless (gst_clv_layout_from_caps (&layout, caps, NULL));
  const GstVideoFormatInfo *format = layout.video.finfo;
  const guint unused_bits = 16 - format->depth[0];
  g_autofree guint8 *frame = g_malloc0 (layout.size);
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    planes[i] = frame + layout.video.offset[i];

  /* An unpacked pixel is alpha and then three components. Component n has values[n] in every
   * pixel. */
  static const guint16 values[] = { 0x1234, 0x5678, 0x9abc, 0xdef0 };
  guint16 words[WIDTH][4];
  guint8 bytes[WIDTH][4];
  for (guint i = 0; i < WIDTH * 4; i++) {
    words[i / 4][i % 4] = values[(i + 3) % 4];
    bytes[i / 4][i % 4] = values[(i + 3) % 4] >> 8;
  }
  for (gint y = 0; y < HEIGHT; y++) {
    format->pack_func (format, GST_VIDEO_PACK_FLAG_NONE,
        layout.sample_size == 1 ? (gpointer) bytes : words, 0, planes, layout.video.stride,
        GST_VIDEO_CHROMA_SITE_UNKNOWN, y, WIDTH);
  }

  for (guint c = 0; c < layout.n_components; c++) {
    const GstClvComponent *at = &layout.components[c];

    for (gint i = 0; i < at->width * at->height; i++)
      fail_unless_equals_int (
          read_sample (&layout, frame, c, i % at->width, i / at->width), values[c] >> unused_bits);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_number_keeps_to_its_own_field)
{
  const struct {
    GParamSpec *pspec;
    gsize size;
    const gchar *value;
  } cases[] = {
    { g_param_spec_float ("a", NULL, NULL, 0, 9, 0, 0), sizeof (gfloat), "1.5" },
    { g_param_spec_int64 ("a", NULL, NULL, G_MININT64, 0, 0, 0), sizeof (gint64), "-4294967296" },
    { g_param_spec_uint64 ("a", NULL, NULL, 0, G_MAXUINT64, 0, 0), sizeof (guint64), "4294967296" },
    { g_param_spec_flags ("a", NULL, NULL, GST_TYPE_SEEK_FLAGS, 0, 0), sizeof (guint),
        "flush+accurate" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GstClvSetting setting = { cases[i].pspec, 0 };
    g_autoptr (GArray) table =
        g_array_append_val (g_array_new (FALSE, FALSE, sizeof (setting)), setting);
    g_auto (GValue) given = G_VALUE_INIT, loaded = G_VALUE_INIT;
    guint64 zeros[2] = { 0 }, fields[2] = { 0 };

    fail_unless (gst_clv_setting_takes_type (setting.pspec->value_type));
    fail_unless (
        gst_value_deserialize (g_value_init (&given, setting.pspec->value_type), cases[i].value));
    gst_clv_setting_store (&setting, fields, &given);
    gst_clv_setting_load (&setting, fields, g_value_init (&loaded, setting.pspec->value_type));

    fail_unless_equals_int (gst_value_compare (&given, &loaded), GST_VALUE_EQUAL);
    g_autoptr (GSList) differing = gst_clv_settings_compare (table, zeros, fields, 0);
    fail_unless (differing != NULL);
    fail_unless (memcmp ((guint8 *) fields + cases[i].size, zeros, sizeof (guint64)) == 0);
    g_param_spec_unref (g_param_spec_ref_sink (setting.pspec));
  }
  fail_if (
      gst_clv_setting_takes_type (GST_TYPE_CAPS) || gst_clv_setting_takes_type (GST_TYPE_FRACTION));
}
GST_END_TEST;

GST_START_TEST (test_interlaced_planes_end_within_the_frame)
{
  for (gchar **format = formats; *format; format++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (
        "video/x-raw, interlace-mode=interleaved, width=48, height=38, framerate=25/1");
    GstClvLayout layout;

    gst_caps_set_simple (caps, "format", G_TYPE_STRING, *format, NULL);
    fail_unless (gst_clv_layout_from_caps (&layout, caps, NULL));
    for (guint index = 0; index < gst_clv_layout_count_planes (&layout); index++) {
      const GstClvPlane plane = gst_clv_layout_get_plane (&layout, index);

      fail_unless (
          plane.offset + (gsize) plane.stride * plane.height <= layout.size, "%s", *format);
    }
    fail_if (g_str_equal (*format, "I420") && layout.n_fields != 2);
  }
}
GST_END_TEST;

static Suite *
core_descriptions_suite (void)
{
  Suite *suite = suite_create ("core-descriptions");
  TCase *test_case = clv_test_case_new (suite, "descriptions");

  formats = g_strsplit (GST_CLV_ALL_FORMATS, ", ", -1);
  tcase_add_loop_test (
      test_case, test_layout_finds_what_gstreamer_packs, 0, g_strv_length (formats));
  tcase_add_test (test_case, test_each_number_keeps_to_its_own_field);
  tcase_add_test (test_case, test_interlaced_planes_end_within_the_frame);
  return suite;
}

GST_CHECK_MAIN (core_descriptions)

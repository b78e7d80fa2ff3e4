/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pictures.h"

typedef struct {
  const gchar *formula; /* Set after the weights, unless NULL. */
  gdouble weights[3];
  gdouble offset;
  const gchar *linearize;
  gdouble gamma; /* 0 stands for 1. */
  gboolean limited_range;
} Look;

static const Look looks[] = {
  { NULL, { 0.6, 0.9, -0.5 }, 0.1, "none" },
  { NULL, { 4e9, 0, 0 }, 0, "none" },
  { "bt601", { 0.299, 0.587, 0.114 }, 0, "none" },
  { "bt709", { 0.2126, 0.7152, 0.0722 }, 0, "color" },
  { "bt2020", { 0.2627, 0.678, 0.0593 }, 0.01, "both" },
  { "average", { 1 / 3.0, 1 / 3.0, 1 / 3.0 }, -0.2, "none" },
  { "hsl-lightness", { 0 }, 0, "none" },
  { "hsv-value", { 0 }, 0, "color" },
  { "cie-lightness", { 0.2126, 0.7152, 0.0722 }, 0, "none" },
  { "cie-lightness", { 0.2126, 0.7152, 0.0722 }, 0, "both", 0, TRUE },
  { "bt601", { 0.299, 0.587, 0.114 }, 0, "none", 0, TRUE },
  { "bt601", { 0.299, 0.587, 0.114 }, 0.02, "none", 2.2 },
  { NULL, { 0.6, 0.9, -0.5 }, 0, "none", 0.8, TRUE },
};

static const struct {
  const gchar *in;
  const gchar *out;
} conversions[] = {
  { "BGR", "GRAY8" },
  { "F32", "F32" },
  { "ARGB64", "GRAY16_LE" },
  { "xRGB", "GRAY16_LE" },
  { "RGBA64_LE", "GRAY8" },
};

static gdouble
apply (const Look *look, const gdouble *color, gdouble scale)
{
  const gboolean is_cie = g_strcmp0 (look->formula, "cie-lightness") == 0;
  gdouble rgb[3], gray = 0;

  for (gint c = 0; c < 3; c++) {
    rgb[c] = g_str_equal (look->linearize, "none") && !is_cie ? color[c] / scale
                                                              : srgb_decode (color[c] / scale);
    gray += look->weights[c] * rgb[c];
  }
  if (look->formula && g_str_has_prefix (look->formula, "hs"))
    gray = fmax (fmax (rgb[0], rgb[1]), rgb[2]);
  if (look->formula && g_str_has_prefix (look->formula, "hsl"))
    gray = (gray + fmin (fmin (rgb[0], rgb[1]), rgb[2])) / 2;
  if (is_cie)
    gray = gray > pow (6 / 29.0, 3) ? 1.16 * cbrt (gray) - 0.16 : gray * pow (29 / 3.0, 3) / 100;
  gray += look->offset;
  if (g_str_equal (look->linearize, "both") && !is_cie)
    gray = srgb_encode (gray);
  return look->gamma && gray > 0 ? pow (gray, 1 / look->gamma) : gray;
}

static void
set_look (GObject *element, const Look *look)
{
  const gdouble *weights = look->formula ? (const gdouble[]){ 9, 9, 9 } : look->weights;

  g_object_set (
      element, "i", weights[0], "j", weights[1], "k", weights[2], "offset", look->offset, NULL);
  g_object_set (
      element, "gamma", look->gamma ? look->gamma : 1, "limited-range", look->limited_range, NULL);
  gst_util_set_object_arg (element, "linearize", look->linearize);
  if (look->formula)
    gst_util_set_object_arg (element, "formula", look->formula);
}

static void
check_gray (
    GstBuffer *buffer, const Picture *color, gdouble in_scale, gdouble out_scale, const Look *look)
{
  const gsize step = out_scale == 1 ? 4 : out_scale == 255 ? 1 : 2;
  const gsize stride = GST_ROUND_UP_4 (color->width * step);
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  assert_equals_uint64 (map.size, stride * color->height);
  for (gint y = 0; y < color->height; y++) {
    for (gint x = 0; x < color->width; x++) {
      const guint8 *sample = map.data + y * stride + x * step;
      const gdouble mix = apply (look, &AT (color, x, y, 0), in_scale);
      const gdouble kept = out_scale == 1 ? mix : CLAMP (mix, 0, 1);
      const gdouble exact = look->limited_range ? (16 + 219 * kept) / 255 : kept;

      if (out_scale == 1)
        assert_near (GST_READ_FLOAT_LE (sample), exact, 2e-6 * (exact > 2 ? exact : 1));
      else
        assert_near (step == 1 ? *sample : GST_READ_UINT16_LE (sample), exact * out_scale, 0.6);
    }
  }
  gst_buffer_unmap (buffer, &map);
}

GST_START_TEST (test_equals_reference_while_everything_changes)
{
  static const gint widths[] = { 1, 8, 9, 16, 23, 7, 1031 };
  const gchar *in = conversions[__i__].in, *out = conversions[__i__].out;
  g_autofree gchar *caps = g_str_equal (out, "F32")
      ? g_strdup ("video/x-array")
      : g_strconcat ("video/x-raw,format=", out, NULL);
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesaturate", NULL);

  gst_harness_set_sink_caps_str (harness, caps);
  for (guint n = 0; n < G_N_ELEMENTS (looks) * G_N_ELEMENTS (widths); n++) {
    const Look *look = &looks[n / G_N_ELEMENTS (widths)];
    g_autoptr (Picture) color = picture_new_random (
        widths[n % G_N_ELEMENTS (widths)], 1 + n % 3, 3, format_full_scale (in), n);

    set_look (G_OBJECT (clv_harness_get (harness, "cldesaturate")), look);
    assert_equals_int (picture_push (harness, color, in, NULL, NULL), GST_FLOW_OK);
    g_autoptr (GstBuffer) gray = gst_harness_pull (harness);
    check_gray (gray, color, format_full_scale (in), format_full_scale (out), look);
  }
}
GST_END_TEST

GST_START_TEST (test_default_is_bt709_at_the_inputs_depth)
{
  static const Look bt709 = { NULL, { 0.2126, 0.7152, 0.0722 }, 0, "none" };
  const gchar *in = conversions[__i__].in;
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesaturate", NULL);
  g_autoptr (Picture) color = picture_new_random (13, 2, 3, format_full_scale (in), 0);

  assert_equals_int (picture_push (harness, color, in, NULL, NULL), GST_FLOW_OK);
  g_autoptr (GstBuffer) gray = gst_harness_pull (harness);
  check_gray (gray, color, format_full_scale (in), format_full_scale (in), &bt709);
}
GST_END_TEST

GST_START_TEST (test_a_weight_changes_a_named_formula)
{
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesaturate formula=bt601 k=0.5", NULL);
  GObject *element = G_OBJECT (clv_harness_get (harness, "cldesaturate"));
  g_auto (GValue) formula = G_VALUE_INIT;
  gdouble i = 0, k = 0;

  g_object_get (element, "i", &i, "k", &k, NULL);
  g_object_get_property (element, "formula", &formula);
  g_autofree gchar *nick = gst_value_serialize (&formula);
  assert_equals_string (nick, "custom");
  assert_near (i, 0.299, 0);
  assert_near (k, 0.5, 0);
}
GST_END_TEST

/* Black, white and a colour of 20%, 40% and 60%, as the caps of both pads say to store them. */
GST_START_TEST (test_ranges_follow_the_caps)
{
  const gboolean limited_in = __i__ & 1, limited_out = __i__ & 2, in_linear_light = __i__ & 4;
  const gdouble shares[] = { 0, 0, 0, 1, 1, 1, 0.2, 0.4, 0.6 };
  const Look look = { NULL, { 0.5, 0.9, -0.2 }, -0.1, in_linear_light ? "color" : "none", 0,
    limited_in && limited_out };
  g_autoptr (Picture) color = picture_new (3, 1, 3, NULL);
  g_autoptr (GstHarness) harness = clv_harness_new ("cldesaturate", NULL);
  guint8 gray[3];

  for (guint n = 0; n < G_N_ELEMENTS (shares); n++)
    color->values[n] = limited_in ? round (16 + 219 * shares[n]) : 255 * shares[n];
  set_look (G_OBJECT (clv_harness_get (harness, "cldesaturate")), &look);
  gst_harness_set_sink_caps_str (harness,
      limited_out ? "video/x-raw,format=GRAY8,colorimetry=bt709" : "video/x-raw,format=GRAY8");
  assert_equals_int (
      picture_push (harness, color, limited_in ? "BGR" LIMITED_RGB : "BGR", NULL, NULL),
      GST_FLOW_OK);

  g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);
  gst_buffer_extract (buffer, 0, gray, sizeof gray);
  for (gsize x = 0; x < 3; x++) {
    const gdouble share = CLAMP (apply (&look, shares + 3 * x, 1), 0, 1);

    assert_near (gray[x], limited_out ? 16 + 219 * share : 255 * share, 1);
  }
}
GST_END_TEST

static Suite *
desaturate_suite (void)
{
  Suite *suite = suite_create ("cldesaturate");
  TCase *tests = clv_test_case_new (suite, "general");

  tcase_add_loop_test (tests, test_equals_reference_while_everything_changes, 0,
      clv_test_is_thorough () ? G_N_ELEMENTS (conversions) : 3);
  tcase_add_loop_test (tests, test_ranges_follow_the_caps, 0, 8);
  tcase_add_loop_test (tests, test_default_is_bt709_at_the_inputs_depth, 0, 3);
  tcase_add_test (tests, test_a_weight_changes_a_named_formula);
  return suite;
}

GST_CHECK_MAIN (desaturate)

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenes.h"

const gdouble bt601[4] = { 0.299, 0.587, 0.114 };
const gdouble bt709[4] = { 0.2126, 0.7152, 0.0722 };

Picture *
scene_new (gint width, gint height, gdouble full_scale, guint seed)
{
  Picture *scene = picture_new_random (width, height, 3, 1, seed);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      for (gint c = 0; c < 3; c++) {
        const gdouble wave =
            sin (seed + c + (7.0 + 5 * c) * x / width + (13.0 - 9 * c) * y / height);
        const gdouble value = 0.45 + 0.4 * wave + 0.1 * AT (scene, x, y, c);

        AT (scene, x, y, c) = full_scale == 1 ? (gfloat) value : round (value * full_scale);
      }
    }
  }
  return scene;
}

Picture *
photo_new (guint seed)
{
  return clv_test_is_simulated () ? scene_new (11, 5, 255, seed) : scene_new (161, 123, 255, seed);
}

Picture *
gray_new (const Picture *color, gdouble color_scale, const gdouble weights[4], gdouble gray_scale,
    const gchar *linearize)
{
  Picture *gray = picture_new (color->width, color->height, 1, NULL);

  for (gint n = 0; n < color->width * color->height; n++) {
    gdouble value = weights[3];

    for (gint c = 0; c < 3; c++) {
      const gdouble encoded = color->values[n * color->channels + c] / color_scale;
      value += weights[c] * (g_str_equal (linearize, "none") ? encoded : srgb_decode (encoded));
    }
    if (g_str_equal (linearize, "both"))
      value = srgb_encode (value);
    gray->values[n] = gray_scale == 1 ? (gfloat) value : round (CLAMP (value, 0, 1) * gray_scale);
  }
  return gray;
}

Picture *
gray8_new (const Picture *color, const gdouble weights[4])
{
  return gray_new (color, 255, weights, 255, "none");
}

GstStructure *
estimate_as (const gchar *properties, const Picture *color, const gchar *color_format,
    const Picture *gray, const gchar *gray_format)
{
  g_autofree gchar *description = g_strconcat ("cldesatestimator ", properties, NULL);
  g_autoptr (GstHarness) harness = clv_harness_new (description, NULL);

  return result_for (harness, color, color_format, gray, gray_format);
}

GstStructure *
estimate (const gchar *properties, const Picture *color, const Picture *gray)
{
  return estimate_as (properties, color, "RGB", gray, "GRAY8");
}

void
expect_text (const GstStructure *result, const gchar *field, const gchar *text)
{
  g_autofree gchar *all = gst_structure_to_string (result);
  const gchar *actual = gst_structure_get_string (result, field);

  fail_unless (
      g_str_equal (field, "summary") ? strstr (actual, text) != NULL : g_str_equal (actual, text),
      "%s is not '%s' in %s", field, text, all);
}

const gchar *const number_fields[] = { "i", "j", "k", "offset", "rms", "outliers" };

void
expect_near (const GstStructure *result, const gdouble weights[4], gdouble tolerance)
{
  for (guint n = 0; n < 4; n++)
    assert_near (result_number (result, number_fields[n]), weights[n], tolerance);
}

void
expect_weights (const GstStructure *result, const gdouble weights[4], gdouble tolerance)
{
  expect_text (result, "verdict", "determined");
  expect_near (result, weights, tolerance);
}

void
expect_no_weights (const GstStructure *result, const gchar *verdict)
{
  expect_text (result, "verdict", verdict);
  for (guint n = 0; n < G_N_ELEMENTS (number_fields); n++)
    fail_unless (isfinite (result_number (result, number_fields[n])), "%s", number_fields[n]);
}

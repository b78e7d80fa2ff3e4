/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "caps.h"

GstCaps *
gst_clv_caps_narrow (GstCaps *caps, const gchar *allowed)
{
  g_autoptr (GstCaps) filter = gst_caps_from_string (allowed);

  return gst_caps_intersect_full (caps, filter, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *
gst_clv_caps_carry (const GstCaps *from, const gchar *onto, const gchar *const *fields)
{
  g_autoptr (GstCaps) pattern = gst_caps_from_string (onto);
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (from); i++) {
    GstCaps *filled = gst_caps_copy (pattern);

    for (const gchar *const *field = fields; *field; field++) {
      const GValue *value = gst_structure_get_value (gst_caps_get_structure (from, i), *field);

      if (value)
        gst_caps_set_value (filled, *field, value);
    }
    result = gst_caps_merge (result, filled);
  }
  return result;
}

guint
gst_clv_count_choices (const GValue *value)
{
  return value && GST_VALUE_HOLDS_LIST (value) ? gst_value_list_get_size (value) : 1;
}

const GValue *
gst_clv_get_choice (const GValue *value, guint index)
{
  return value && GST_VALUE_HOLDS_LIST (value) ? gst_value_list_get_value (value, index) : value;
}

gdouble
gst_clv_get_pixel_aspect (const GstStructure *structure)
{
  gint width, height;

  return gst_structure_get_fraction (structure, "pixel-aspect-ratio", &width, &height) && width > 0
      ? (gdouble) width / height
      : 1;
}

void
gst_clv_caps_fixate_size (GstStructure *structure, gint width, gint height)
{
  gint chosen_width = width, chosen_height = height;

  gst_structure_get_int (structure, "height", &chosen_height);
  gst_structure_fixate_field_nearest_int (
      structure, "width", (gint) gst_util_uint64_scale_int_round (chosen_height, width, height));
  gst_structure_get_int (structure, "width", &chosen_width);
  gst_structure_fixate_field_nearest_int (
      structure, "height", (gint) gst_util_uint64_scale_int_round (chosen_width, height, width));
}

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

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "dmabuf-caps.h"

#define FEATURE "memory:DMABuf"

typedef enum {
  COLUMN_FORMAT,
  COLUMN_DRM_FORMAT,
} Column;

static const gchar *const fields[] = { "format", "drm-format" };

/* A drm-format is linear if no modifier follows its code. GStreamer has this table only from 1.24
 * on, and its versions differ in the spaces after a short code. */
static const gchar *const formats[][2] = { { "NV12", "NV12" }, { "NV21", "NV21" },
  { "NV16", "NV16" }, { "NV24", "NV24" }, { "I420", "YU12" }, { "YV12", "YV12" },
  { "Y41B", "YU11" }, { "Y42B", "YU16" }, { "Y444", "YU24" }, { "YUY2", "YUYV" },
  { "UYVY", "UYVY" }, { "P010_10LE", "P010" }, { "P012_LE", "P012" }, { "P016_LE", "P016" },
  { "Y210", "Y210" }, { "I420_10LE", "S010" }, { "I422_10LE", "S210" }, { "Y444_10LE", "S410" },
  { "I420_12LE", "S012" }, { "I422_12LE", "S212" }, { "Y444_12LE", "S412" },
  { "Y444_16LE", "S416" }, { "BGRA", "AR24" }, { "BGRx", "XR24" }, { "RGBA", "AB24" },
  { "RGBx", "XB24" }, { "ARGB", "BA24" }, { "xRGB", "BX24" }, { "ABGR", "RA24" },
  { "xBGR", "RX24" }, { "BGR", "RG24" }, { "RGB", "BG24" }, { "RGBA64_LE", "AB48" },
  { "GRAY8", "R8  " }, { "GRAY8", "R8" }, { "GRAY16_LE", "R16 " }, { "GRAY16_LE", "R16" },
  { "GRAY16_BE", "R16 _BE" } };

static gboolean
is_dmabuf (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return gst_caps_features_get_size (features) == 1 &&
      gst_caps_features_contains (features, FEATURE);
}

gboolean
gst_clv_caps_have_dmabuf (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (is_dmabuf (caps, i))
      return TRUE;
  }
  return FALSE;
}

GstCaps *
gst_clv_caps_without_dmabuf (const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  for (guint i = gst_caps_get_size (result); i-- > 0;) {
    if (is_dmabuf (result, i))
      gst_caps_remove_structure (result, i);
  }
  return result;
}

/* Translates the format field of the column @from into the other column's field. Returns whether
 * any format has a translation. */
static gboolean
translate (GstStructure *structure, Column from)
{
  const GValue *allowed = gst_structure_get_value (structure, fields[from]);
  g_auto (GValue) name = G_VALUE_INIT;
  g_auto (GValue) list = G_VALUE_INIT;

  g_value_init (&name, G_TYPE_STRING);
  g_value_init (&list, GST_TYPE_LIST);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_value_set_static_string (&name, formats[i][from]);
    if (!allowed || gst_value_intersect (NULL, allowed, &name)) {
      g_value_set_static_string (&name, formats[i][!from]);
      gst_value_list_append_value (&list, &name);
    }
  }

  const guint count = gst_value_list_get_size (&list);
  gst_structure_remove_fields (structure, "format", "drm-format", NULL);
  if (count > 0) {
    gst_structure_set_value (
        structure, fields[!from], count > 1 ? &list : gst_value_list_get_value (&list, 0));
  }
  return count > 0;
}

GstCaps *
gst_clv_caps_from_dmabuf (const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (result); i++) {
    GstStructure *structure = gst_caps_get_structure (result, i);

    if (!is_dmabuf (result, i))
      continue;
    if (g_strcmp0 (gst_structure_get_string (structure, "format"), "DMA_DRM") == 0)
      translate (structure, COLUMN_DRM_FORMAT);
    gst_caps_set_features (result, i, NULL);
  }
  return result;
}

GstCaps *
gst_clv_caps_to_dmabuf (const GstCaps *caps, gboolean may_be_tiled)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *plain = gst_caps_get_structure (caps, i);

    if (!gst_structure_has_name (plain, "video/x-raw") ||
        !gst_caps_features_is_equal (
            gst_caps_get_features (caps, i), GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY))
      continue;

    g_autoptr (GstStructure) drm = gst_structure_copy (plain);
    if (translate (drm, COLUMN_FORMAT) || may_be_tiled) {
      gst_structure_set (drm, "format", G_TYPE_STRING, "DMA_DRM", NULL);
      if (may_be_tiled)
        gst_structure_remove_field (drm, "drm-format");
      result = gst_caps_merge_structure_full (
          result, g_steal_pointer (&drm), gst_caps_features_from_string (FEATURE));
    }
    result = gst_caps_merge_structure_full (
        result, gst_structure_copy (plain), gst_caps_features_from_string (FEATURE));
  }
  return result;
}

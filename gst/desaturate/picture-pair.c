/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture-pair.h"

#include "picture-pair.cl.h"

#define GPU_ITEMS 256

guint
gst_clv_picture_pair_ensure_kernel (const GstClvPicturePair *pair, GstClvKernel **kernel,
    const gchar *name, GstClvEngine *engine, GError **error)
{
  g_autoptr (GString) options = g_string_new (NULL);
  const GstClvSampleRange colors = gst_clv_sample_range_of (&pair->color.layout);

  g_string_printf (options, "-DSPAN=%d -DCOLOR_BLACK=%d -DCOLOR_WHITE=%d", GST_CLV_MAX_BLOCK_SIZE,
      (gint) colors.black, (gint) colors.white);
  gst_clv_layout_define (&pair->color.layout, "COLOR", options);
  gst_clv_layout_define (&pair->gray.layout, "GRAY", options);
  return gst_clv_kernel_ensure_sized (
      kernel, &name, 1, engine, picture_pair_cl, options->str, GPU_ITEMS, error);
}

GstClvLevels
gst_clv_levels_of (const GstClvLayout *gray, gboolean exclude_clipped)
{
  const gboolean clips = exclude_clipped && gray->sample != GST_CLV_SAMPLE_F32;
  const GstClvSampleRange range = gst_clv_sample_range_of (gray);

  return (GstClvLevels){
    .black = (cl_float) range.black,
    .gain = (cl_float) (1 / (range.white - range.black)),
    .above = clips ? (cl_float) range.black : -INFINITY,
    .below = clips ? (cl_float) range.white : INFINITY,
  };
}

gboolean
gst_clv_describe_floats (
    GstClvLayout *layout, gint channels, gint width, gint height, GError **error)
{
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-array", "type", G_TYPE_STRING, "F32", "channels", G_TYPE_INT,
          channels, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  return gst_clv_layout_from_caps (layout, caps, error);
}

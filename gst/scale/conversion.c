/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "conversion.h"

gint
gst_clv_get_subsampling (const GstClvLayout *layout, guint component, guint axis)
{
  const GstVideoFormatInfo *format = layout->video.finfo;

  return layout->kind == GST_CLV_KIND_YUV ? 1 << (axis ? format->h_sub : format->w_sub)[component]
                                          : 1;
}

gboolean
gst_clv_is_cosited (const GstClvLayout *layout, guint component, guint axis)
{
  return gst_clv_get_subsampling (layout, component, axis) > 1 &&
      (layout->video.chroma_site &
          (axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED));
}

/* Alpha weights colours only if the output keeps it. Otherwise transparent pixels show too.
 */
gboolean
gst_clv_conversion_weights_by_alpha (const GstClvConversion *conversion)
{
  return conversion->in.n_components == 4 && conversion->out.n_components == 4 &&
      (gst_clv_layout_is_video (&conversion->in) || gst_clv_layout_is_video (&conversion->out)) &&
      conversion->method != GST_CLV_SCALE_NEAREST &&
      gst_clv_geometry_resizes (&conversion->geometry);
}

gboolean
gst_clv_conversion_has_exact_sums (const GstClvConversion *conversion)
{
  return conversion->in.sample == GST_CLV_SAMPLE_U8 &&
      conversion->out.sample == GST_CLV_SAMPLE_U8 &&
      !gst_clv_conversion_weights_by_alpha (conversion) && !conversion->light.is_needed;
}

gboolean
gst_clv_conversion_maps_whole_frames (const GstClvConversion *conversion)
{
  const GstClvLayout *in = &conversion->in, *out = &conversion->out;
  const GstClvGeometry whole = { .crop = { { 0, in->width }, { 0, in->height } },
    .picture = { { 0, out->width }, { 0, out->height } } };

  return memcmp (&conversion->geometry, &whole, sizeof whole) == 0;
}

gboolean
gst_clv_conversion_moves_pixels (const GstClvConversion *conversion)
{
  return !gst_clv_conversion_maps_whole_frames (conversion) ||
      gst_clv_geometry_resizes (&conversion->geometry);
}

gboolean
gst_clv_conversion_changes_nothing (const GstClvConversion *conversion)
{
  const GstClvLayout *in = &conversion->in, *out = &conversion->out;

  if (gst_clv_conversion_moves_pixels (conversion) || conversion->light.is_needed ||
      in->components[0].step != out->components[0].step || in->video.finfo != out->video.finfo ||
      in->sample != out->sample || in->n_components != out->n_components)
    return FALSE;
  for (guint axis = 0; axis < 2; axis++) {
    if (gst_clv_is_cosited (in, 1, axis) != gst_clv_is_cosited (out, 1, axis))
      return FALSE;
  }
  return gst_clv_color_map_is_identity (&conversion->colors, in->n_components);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <string.h>

#include "color.h"

static GstClvPictureLayout
describe (const GstClvLayout *layout, GstClvTransform colors)
{
  GstClvPictureLayout picture = {
    .colors = gst_clv_affine_from_transform (&colors),
    .is_interlaced = layout->n_fields == 2,
  };

  memcpy (picture.components, layout->components, sizeof (picture.components));
  return picture;
}

GstClvPictureLayout
gst_clv_picture_for_reading (const GstClvLayout *layout)
{
  return describe (layout, gst_clv_color_get_decoding (layout));
}

GstClvPictureLayout
gst_clv_picture_for_writing (const GstClvLayout *layout)
{
  return describe (layout, gst_clv_color_get_encoding (layout));
}

gboolean
gst_clv_picture_has_words (const GstClvLayout *layout)
{
  return layout->sample == GST_CLV_SAMPLE_U8 && layout->components[0].step == 4;
}

/* Which byte of the word each component is, in hexadecimal digits from the lowest. Padding takes
 * the place of alpha. */
static gint
find_byte_order (const GstClvLayout *layout)
{
  if (!gst_clv_picture_has_words (layout))
    return 0;

  const guint *at = layout->video.finfo->poffset;
  const guint fourth = 0 + 1 + 2 + 3 - at[0] - at[1] - at[2];
  return (gint) (at[0] | at[1] << 4 | at[2] << 8 | fourth << 12);
}

void
gst_clv_picture_define (const GstClvLayout *layout, const gchar *prefix, GString *options)
{
  const gboolean is_yuv = layout->kind == GST_CLV_KIND_YUV;

  gst_clv_layout_define (layout, prefix, options);
  g_string_append_printf (options, " -D%s_CHROMA_STEP=%d", prefix, layout->components[1].step);
  g_string_append_printf (options,
      " -D%s_X_SHIFT=%u -D%s_Y_SHIFT=%u -D%s_MAPS_COLORS=%d -D%s_BYTE_ORDER=%#x", prefix,
      is_yuv ? layout->video.finfo->w_sub[1] : 0, prefix,
      is_yuv ? layout->video.finfo->h_sub[1] : 0, prefix,
      is_yuv || layout->video.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235, prefix,
      find_byte_order (layout));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <string.h>

#include "clvision/program/kernel.h"
#include "color.h"
#include "kernels/clvision/run-lengths.h"

/* The byte at which component @c starts within its unit, as kernels/clvision/units.cl defines that.
 * The padding byte of a format such as RGBx counts as component 3. */
static guint
find_place (const GstClvLayout *layout, guint c)
{
  const GstClvComponent *component = &layout->components[c];

  if (c >= layout->n_components) {
    const gboolean is_padding = layout->sample_size == 1 && layout->components[0].step == 4;
    const guint *at = is_padding ? layout->video.finfo->poffset : NULL;

    return at ? 0 + 1 + 2 + 3 - at[0] - at[1] - at[2] : 0;
  }
  if (component->step == (gint) layout->sample_size)
    return 0;
  return (guint) (component->offset -
      (gst_clv_layout_is_video (layout)
              ? layout->video.offset[GST_VIDEO_INFO_COMP_PLANE (&layout->video, c)]
              : layout->components[0].offset));
}

/* A GPU moves a run in the widest pieces, of up to 16 bytes, that divide its length. */
gboolean
gst_clv_picture_has_aligned_runs (const GstClvLayout *layout)
{
  for (guint c = 0; c < MIN (layout->n_components, GST_VIDEO_MAX_COMPONENTS); c++) {
    const GstClvComponent *component = &layout->components[c];
    const guint length = CLV_GPU_RUN * component->step, piece = MIN (length & -length, 16);

    if (((component->offset - find_place (layout, c)) | (guint) component->stride) % piece != 0)
      return FALSE;
  }
  return TRUE;
}

static GstClvPictureLayout
describe (const GstClvLayout *layout, GstClvTransform colors)
{
  const GstClvAffine affine = gst_clv_affine_from_transform (&colors);
  GstClvPictureLayout picture = {
    .is_interlaced = layout->n_fields == 2,
    .is_aligned = gst_clv_picture_has_aligned_runs (layout),
  };

  memcpy (picture.components, layout->components, sizeof picture.components);
  memcpy (picture.colors, affine.at, sizeof picture.colors);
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

void
gst_clv_picture_define (const GstClvLayout *layout, const gchar *prefix, GString *options)
{
  const gboolean is_yuv = layout->kind == GST_CLV_KIND_YUV;
  guint places = 0;

  for (guint c = 0; c < GST_VIDEO_MAX_COMPONENTS; c++)
    places |= find_place (layout, c) << 4 * c;
  gst_clv_layout_define (layout, prefix, options);
  g_string_append_printf (options, " -D%s_CHROMA_STEP=%d", prefix, layout->components[1].step);
  g_string_append_printf (options,
      " -D%s_X_SHIFT=%u -D%s_Y_SHIFT=%u -D%s_MAPS_COLORS=%d -D%s_PLACES=%#x", prefix,
      is_yuv ? layout->video.finfo->w_sub[1] : 0, prefix,
      is_yuv ? layout->video.finfo->h_sub[1] : 0, prefix,
      is_yuv || layout->video.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235, prefix, places);
  if (layout->components[0].step == 3)
    g_string_append (options, " -DCLV_HAS_TRIPLES");
  if (MAX (layout->components[0].step, layout->components[1].step) > 4)
    g_string_append (options, " -DCLV_HAS_WIDE_UNITS");
}

gboolean
gst_clv_kernel_run_over_picture (GstClvKernel *kernel, const GstClvLayout *layout,
    const GstClvArg *args, guint n_args, GError **error)
{
  return gst_clv_kernel_run_over (kernel, (gint) gst_clv_divide_up (layout->width, CLV_GPU_RUN),
      layout->components[layout->kind == GST_CLV_KIND_YUV].height, args, n_args, error);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color.h"

/* A sample is @black + @span times its value, which is from 0 to 1, or about 0 for chroma. */
typedef struct {
  gint black[GST_VIDEO_MAX_COMPONENTS];
  gint span[GST_VIDEO_MAX_COMPONENTS];
} Levels;

static Levels
find_levels (const GstClvLayout *layout)
{
  const GstVideoColorRange range = layout->video.colorimetry.range;
  const gboolean is_limited = layout->kind == GST_CLV_KIND_YUV
      ? range != GST_VIDEO_COLOR_RANGE_0_255
      : range == GST_VIDEO_COLOR_RANGE_16_235;
  const gint level = (gint) (layout->max_value + 1) / 256;
  Levels levels;

  for (guint c = 0; c < 3; c++) {
    const gboolean is_chroma = layout->kind == GST_CLV_KIND_YUV && c > 0;

    levels.black[c] = (is_chroma ? 128 : is_limited ? 16 : 0) * level;
    levels.span[c] = is_limited ? (is_chroma ? 224 : 219) * level : (gint) layout->max_value;
  }
  return levels;
}

/* The weights of red, green and blue in luma. An unknown matrix is guessed as GStreamer does. */
static void
find_weights (const GstClvLayout *layout, gdouble weights[3])
{
  if (!gst_video_color_matrix_get_Kr_Kb (
          layout->video.colorimetry.matrix, &weights[0], &weights[2])) {
    gst_video_color_matrix_get_Kr_Kb (
        layout->height > 576 ? GST_VIDEO_COLOR_MATRIX_BT709 : GST_VIDEO_COLOR_MATRIX_BT601,
        &weights[0], &weights[2]);
  }
  weights[1] = 1 - weights[0] - weights[2];
}

GstClvTransform
gst_clv_color_get_decoding (const GstClvLayout *layout)
{
  const Levels levels = find_levels (layout);
  GstClvTransform map = GST_CLV_TRANSFORM_IDENTITY;
  gdouble k[3];

  if (layout->kind == GST_CLV_KIND_YUV) {
    find_weights (layout, k);
    map = (GstClvTransform){ {
        { 1, 0, 2 * (1 - k[0]) },
        { 1, -2 * (1 - k[2]) * k[2] / k[1], -2 * (1 - k[0]) * k[0] / k[1] },
        { 1, 2 * (1 - k[2]), 0 },
    } };
  }
  for (guint row = 0; row < 3; row++) {
    for (guint c = 0; c < 3; c++) {
      map.rows[row][c] /= levels.span[c];
      map.rows[row][3] -= map.rows[row][c] * levels.black[c];
    }
  }
  return map;
}

GstClvTransform
gst_clv_color_get_encoding (const GstClvLayout *layout)
{
  const Levels levels = find_levels (layout);
  GstClvTransform map = GST_CLV_TRANSFORM_IDENTITY;
  gdouble k[3];

  if (layout->kind == GST_CLV_KIND_YUV) {
    find_weights (layout, k);
    for (guint c = 0; c < 3; c++) {
      map.rows[0][c] = k[c];
      map.rows[1][c] = ((c == 2) - k[c]) / (2 * (1 - k[2]));
      map.rows[2][c] = ((c == 0) - k[c]) / (2 * (1 - k[0]));
    }
  }
  for (guint row = 0; row < 3; row++) {
    for (guint c = 0; c < 3; c++)
      map.rows[row][c] *= levels.span[row];
    map.rows[row][3] = levels.black[row];
  }
  return map;
}

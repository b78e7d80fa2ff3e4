/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "colors.h"

#include <math.h>

#include "clvision/picture/color.h"

/* A sum that is this small beside its terms is zero, but for rounding. */
#define CANCELLED 1e-12

/* The map that applies @first and then @second. */
static GstClvTransform
compose (GstClvTransform second, GstClvTransform first)
{
  GstClvTransform both;

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 4; column++) {
      gdouble sum = column == 3 ? second.rows[row][3] : 0, size = fabs (sum);

      for (guint k = 0; k < 3; k++) {
        sum += second.rows[row][k] * first.rows[k][column];
        size += fabs (second.rows[row][k] * first.rows[k][column]);
      }
      both.rows[row][column] = fabs (sum) > CANCELLED * size ? sum : 0;
    }
  }
  return both;
}

static GstClvTransform
stretch (gdouble gain, gdouble bias)
{
  return (GstClvTransform){ { { gain, 0, 0, bias }, { 0, gain, 0, bias }, { 0, 0, gain, bias } } };
}

/* Maps each of R, G and B to their luma. For YUV input, that is its Y. */
static GstClvTransform
get_desaturation (const GstClvLayout *in, const GstClvLayout *out)
{
  GstClvLayout yuv = { .kind = GST_CLV_KIND_YUV, .max_value = 1 };

  yuv.height = in->kind == GST_CLV_KIND_YUV ? in->height : 0;
  yuv.video.colorimetry.matrix =
      (in->kind == GST_CLV_KIND_YUV ? in : out)->video.colorimetry.matrix;
  yuv.video.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  return compose ((GstClvTransform){ { { 1 }, { 1 }, { 1 } } }, gst_clv_color_get_encoding (&yuv));
}

GstClvColorMap
gst_clv_color_map_new (const GstClvLayout *in, const GstClvLayout *out, gdouble min, gdouble max)
{
  const gboolean from_array = in->kind == GST_CLV_KIND_ARRAY && out->kind != GST_CLV_KIND_ARRAY;
  const gboolean to_array = out->kind == GST_CLV_KIND_ARRAY && in->kind != GST_CLV_KIND_ARRAY;
  const GstClvTransform encoding =
      to_array ? stretch (max - min, min) : gst_clv_color_get_encoding (out);
  GstClvTransform colors =
      from_array ? stretch (1 / (max - min), -min / (max - min)) : gst_clv_color_get_decoding (in);
  GstClvColorMap map = {
    .alpha_span = from_array ? max - min : in->max_value,
    .transparent = from_array ? min : 0,
  };

  if (in->n_components == 1)
    colors = compose (colors, (GstClvTransform){ { { 1 }, { 1 }, { 1 } } });
  if (out->n_components == 1)
    colors = compose (get_desaturation (in, out), colors);
  colors = compose (encoding, colors);
  for (guint row = 0; row < 3; row++) {
    memcpy (map.gains[row], colors.rows[row], 3 * sizeof (gdouble));
    map.biases[row] = colors.rows[row][3];
    map.black[row] = encoding.rows[row][3];
  }

  const gdouble opaque = to_array ? max : out->max_value, transparent = to_array ? min : 0;
  map.black[GST_CLV_ALPHA] = map.biases[GST_CLV_ALPHA] = opaque;
  if (in->n_components == 4 && out->n_components == 4) {
    const gdouble gain = (opaque - transparent) / map.alpha_span;

    map.gains[GST_CLV_ALPHA][GST_CLV_ALPHA] = gain;
    map.biases[GST_CLV_ALPHA] = transparent - gain * map.transparent;
  }
  return map;
}

gboolean
gst_clv_color_map_keeps (const GstClvColorMap *map, guint component)
{
  gdouble difference = fabs (map->biases[component]);

  for (guint column = 0; column < 4; column++)
    difference += fabs (map->gains[component][column] - (component == column));
  return difference < 1e-9;
}

gboolean
gst_clv_color_map_is_identity (const GstClvColorMap *map, guint n_components)
{
  return n_components == 0 ||
      (gst_clv_color_map_keeps (map, n_components - 1) &&
          gst_clv_color_map_is_identity (map, n_components - 1));
}

/* Standard and high definition, and sRGB, are so close that converters take them for one. */
static GstVideoColorPrimaries
classify_primaries (GstVideoColorPrimaries primaries)
{
  switch (primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT470M:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M:
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
    default:
      return primaries;
  }
}

static GstVideoTransferFunction
classify_transfer (GstVideoTransferFunction transfer)
{
  switch (transfer) {
    case GST_VIDEO_TRANSFER_UNKNOWN:
    case GST_VIDEO_TRANSFER_GAMMA10:
    case GST_VIDEO_TRANSFER_LOG100:
    case GST_VIDEO_TRANSFER_LOG316:
    case GST_VIDEO_TRANSFER_SMPTE2084:
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return transfer;
    default:
      return GST_VIDEO_TRANSFER_BT709;
  }
}

/* Unknown values are 0. */
static gboolean
are_known_to_differ (guint a, guint b)
{
  return a != 0 && b != 0 && a != b;
}

gboolean
gst_clv_colorimetry_differs_visibly (const GstClvLayout *in, const GstClvLayout *out)
{
  const GstVideoColorimetry *from = &in->video.colorimetry, *to = &out->video.colorimetry;

  return are_known_to_differ (
             classify_primaries (from->primaries), classify_primaries (to->primaries)) ||
      are_known_to_differ (classify_transfer (from->transfer), classify_transfer (to->transfer));
}

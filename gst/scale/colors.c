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

/* The gain and the bias that lead from 0 to 1 to an output array's channel @c. */
static void
find_array_levels (const GstClvColorSettings *settings, guint c, gdouble *gain, gdouble *bias)
{
  *gain = (settings->max - settings->min) / settings->stds[c];
  *bias = (settings->min - settings->means[c]) / settings->stds[c];
}

static GstClvTransform
get_decoding (const GstClvLayout *in, const GstClvColorSettings *settings)
{
  const gdouble span = settings->max - settings->min;
  const GstClvTransform decoding = in->kind == GST_CLV_KIND_ARRAY
      ? stretch (1 / span, -settings->min / span)
      : gst_clv_color_get_decoding (in);

  return in->n_components == 1 ? compose (decoding, (GstClvTransform){ { { 1 }, { 1 }, { 1 } } })
                               : decoding;
}

static GstClvTransform
get_encoding (const GstClvLayout *in, const GstClvLayout *out, const GstClvColorSettings *settings)
{
  GstClvTransform encoding = gst_clv_color_get_encoding (out);

  for (guint c = 0; out->kind == GST_CLV_KIND_ARRAY && c < 3; c++)
    find_array_levels (settings, c, &encoding.rows[c][c], &encoding.rows[c][3]);
  return out->n_components == 1 ? compose (encoding, get_desaturation (in, out)) : encoding;
}

GstClvColorMap
gst_clv_color_map_new (const GstClvLayout *in, const GstClvLayout *out,
    const GstClvColorSettings *given, gboolean has_stage)
{
  const gboolean from_array = in->kind == GST_CLV_KIND_ARRAY;
  const gboolean to_array = out->kind == GST_CLV_KIND_ARRAY;
  GstClvColorSettings settings = *given;

  if (from_array && to_array) {
    settings.min = 0;
    settings.max = 1;
  }

  GstClvColorMap map = {
    .alpha_span = from_array ? settings.max - settings.min : in->max_value,
    .transparent = from_array ? settings.min : 0,
    .encoding = get_encoding (in, out, &settings),
  };
  const GstClvTransform last = has_stage ? GST_CLV_TRANSFORM_IDENTITY : map.encoding;
  const GstClvTransform colors = compose (last, get_decoding (in, &settings));
  for (guint row = 0; row < 3; row++) {
    memcpy (map.gains[row], colors.rows[row], 3 * sizeof (gdouble));
    map.biases[row] = colors.rows[row][3];
    map.border[row] = last.rows[row][3];
    for (guint c = 0; c < 3; c++)
      map.border[row] += last.rows[row][c] * (settings.border >> (16 - 8 * c) & 0xff) / 255;
  }

  gdouble span = has_stage ? 1 : out->max_value, transparent = 0;
  if (to_array)
    find_array_levels (&settings, GST_CLV_ALPHA, &span, &transparent);
  map.border[GST_CLV_ALPHA] = transparent + span * (settings.border >> 24) / 255;
  map.biases[GST_CLV_ALPHA] = transparent + span;
  if (in->n_components == 4 && out->n_components == 4) {
    map.gains[GST_CLV_ALPHA][GST_CLV_ALPHA] = span / map.alpha_span;
    map.biases[GST_CLV_ALPHA] = transparent - span / map.alpha_span * map.transparent;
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

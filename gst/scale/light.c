/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "light.h"

#include <math.h>

typedef struct {
  gdouble at[3][3];
} Matrix;

static Matrix
multiply (Matrix a, Matrix b)
{
  Matrix product = { 0 };

  for (guint i = 0; i < 3 * 3 * 3; i++)
    product.at[i / 9][i / 3 % 3] += a.at[i / 9][i % 3] * b.at[i % 3][i / 3 % 3];
  return product;
}

static Matrix
invert (Matrix m)
{
  Matrix inverse;
  gdouble determinant = 0;

  for (guint i = 0; i < 3 * 3; i++) {
    const gdouble *a = m.at[(i % 3 + 1) % 3], *b = m.at[(i % 3 + 2) % 3];
    const guint x = (i / 3 + 1) % 3, y = (i / 3 + 2) % 3;

    inverse.at[i / 3][i % 3] = a[x] * b[y] - a[y] * b[x];
  }
  for (guint k = 0; k < 3; k++)
    determinant += m.at[0][k] * inverse.at[k][0];
  for (guint i = 0; i < 3 * 3; i++)
    inverse.at[i / 3][i % 3] /= determinant;
  return inverse;
}

/* A diagonal matrix of the three numbers that @m gives for the white of the @primaries, at a
 * luminance of 1. */
static Matrix
map_white (Matrix m, const GstVideoColorPrimariesInfo *primaries)
{
  const gdouble x = primaries->Wx, y = primaries->Wy;
  Matrix diagonal = { 0 };

  for (guint c = 0; c < 3; c++)
    diagonal.at[c][c] = (m.at[c][0] * x + m.at[c][1] * y + m.at[c][2] * (1 - x - y)) / y;
  return diagonal;
}

static Matrix
map_to_xyz (const GstVideoColorPrimariesInfo *p)
{
  const Matrix columns = { { { p->Rx, p->Gx, p->Bx }, { p->Ry, p->Gy, p->By },
      { 1 - p->Rx - p->Ry, 1 - p->Gx - p->Gy, 1 - p->Bx - p->By } } };

  return multiply (columns, map_white (invert (columns), p));
}

/* To Bradford's cone responses, scaled so that white is 1. Greys then stay grey between any whites.
 */
static Matrix
map_to_cones (const GstVideoColorPrimariesInfo *primaries)
{
  static const Matrix bradford = { { { 0.8951, 0.2664, -0.1614 }, { -0.7502, 1.7135, 0.0367 },
      { 0.0389, -0.0685, 1.0296 } } };

  return multiply (
      invert (map_white (bradford, primaries)), multiply (bradford, map_to_xyz (primaries)));
}

static const GstVideoColorPrimariesInfo *
get_primaries (const GstVideoColorimetry *colorimetry)
{
  if (colorimetry->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    return gst_video_color_primaries_get_info (colorimetry->primaries);
  return gst_video_color_primaries_get_info (gst_clv_colorimetry_is_hdr (colorimetry)
          ? GST_VIDEO_COLOR_PRIMARIES_BT2020
          : GST_VIDEO_COLOR_PRIMARIES_BT709);
}

static void
set_primaries (GstClvLight *stage, const GstVideoColorPrimariesInfo *from,
    const GstVideoColorPrimariesInfo *to)
{
  const Matrix change = multiply (invert (map_to_cones (to)), map_to_cones (from));

  for (guint i = 0; i < 3 * 3; i++) {
    const gdouble gain = change.at[i / 3][i % 3];

    /* A gamma would make a visible level of the rounding error in a zero. */
    stage->primaries[i / 3][i % 3] = fabs (gain) < 1e-12 ? 0 : (cl_float) gain;
  }
  for (guint c = 0; c < 3; c++) {
    stage->in_luminance[c] = (cl_float) map_to_xyz (from).at[1][c];
    stage->out_luminance[c] = (cl_float) map_to_xyz (to).at[1][c];
  }
}

static gdouble
encode_pq (gdouble light)
{
  const gdouble power = pow (light / GST_CLV_PQ_PEAK, GST_CLV_PQ_M1);

  return pow ((GST_CLV_PQ_C1 + GST_CLV_PQ_C2 * power) / (1 + GST_CLV_PQ_C3 * power), GST_CLV_PQ_M2);
}

static gdouble
decode_pq (gdouble signal)
{
  const gdouble root = pow (signal, 1.0 / GST_CLV_PQ_M2);

  return GST_CLV_PQ_PEAK *
      pow ((root - GST_CLV_PQ_C1) / (GST_CLV_PQ_C2 - GST_CLV_PQ_C3 * root), 1.0 / GST_CLV_PQ_M1);
}

/* ITU-R BT.2390 leaves PQ's signal as it is up to a knee. From there a spline leads to the @most
 * that the output can show, at the input's @peak. The kernel gets that as a polynomial. */
static void
set_knee (GstClvLight *stage, gdouble peak, gdouble most)
{
  const gdouble top = encode_pq (most), full = encode_pq (peak), knee = 1.5 * top - 0.5 * full;
  const gdouble low = log2 (decode_pq (knee)), high = log2 (peak);
  gdouble places[GST_CLV_KNEE_TERMS], terms[GST_CLV_KNEE_TERMS];

  /* Chebyshev's extrema keep the error small, and make it 0 at both ends. */
  for (guint i = 0; i < GST_CLV_KNEE_TERMS; i++) {
    places[i] = cos (G_PI * i / (GST_CLV_KNEE_TERMS - 1));

    const gdouble light = exp2 (low + (high - low) * (places[i] + 1) / 2);
    const gdouble t = (encode_pq (light) - knee) / (full - knee);
    terms[i] =
        decode_pq ((2 * t * t * t - 3 * t * t + 1) * knee +
            (t * t * t - 2 * t * t + t) * (full - knee) + (3 * t * t - 2 * t * t * t) * top) /
        GST_CLV_WHITE;
  }
  /* Newton's divided differences, and then from Newton's form to coefficients of powers. */
  for (gint order = 1; order < GST_CLV_KNEE_TERMS; order++) {
    for (gint i = GST_CLV_KNEE_TERMS - 1; i >= order; i--)
      terms[i] = (terms[i] - terms[i - 1]) / (places[i] - places[i - order]);
  }
  for (gint order = GST_CLV_KNEE_TERMS - 2; order >= 0; order--) {
    for (gint i = order; i < GST_CLV_KNEE_TERMS - 1; i++)
      terms[i] -= places[order] * terms[i + 1];
  }

  for (guint i = 0; i < GST_CLV_KNEE_TERMS; i++)
    stage->terms[i] = (cl_float) terms[GST_CLV_KNEE_TERMS - 1 - i];
  stage->knee = (cl_float) (decode_pq (knee) / GST_CLV_WHITE);
  stage->log_gain = (cl_float) (2 / (high - low));
  stage->log_bias = (cl_float) (2 * (log2 (GST_CLV_WHITE) - low) / (high - low) - 1);
}

/* Real files hold figures such as 0 and 0.1. */
static gboolean
is_plausible (gdouble peak)
{
  return peak >= GST_CLV_WHITE && peak <= GST_CLV_PQ_PEAK;
}

static gdouble
find_peak (GstClvCurve curve, const GstCaps *caps)
{
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;

  if (curve != GST_CLV_CURVE_PQ || !caps)
    return GST_CLV_HLG_PEAK;
  if (gst_video_content_light_level_from_caps (&level, caps) &&
      is_plausible (level.max_content_light_level))
    return level.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&display, caps) &&
      is_plausible (display.max_display_mastering_luminance / 1e4))
    return display.max_display_mastering_luminance / 1e4;
  return GST_CLV_HLG_PEAK;
}

GstClvLightChange
gst_clv_light_change_new (const GstClvLayout *in, const GstCaps *in_caps, const GstClvLayout *out,
    GstClvToneMapping mapping, gdouble peak)
{
  const GstVideoColorimetry from = in->video.colorimetry;
  GstVideoColorimetry to = out->video.colorimetry;

  if (out->kind == GST_CLV_KIND_ARRAY) {
    to = from;
    gst_clv_colorimetry_make_ordinary (&to);
  }

  GstClvLightChange change = { TRUE,
    { gst_clv_colorimetry_get_curve (&from), gst_clv_colorimetry_get_curve (&to) } };
  if (mapping == GST_CLV_TONE_MAPPING_NONE ||
      (gst_clv_colorimetry_is_ordinary (&from) && gst_clv_colorimetry_is_ordinary (&to)) ||
      (change.curves[0] == change.curves[1] && get_primaries (&from) == get_primaries (&to)))
    return (GstClvLightChange){ FALSE };

  const gdouble most = change.curves[1] == GST_CLV_CURVE_PQ ? GST_CLV_PQ_PEAK
      : change.curves[1] == GST_CLV_CURVE_HLG               ? GST_CLV_HLG_PEAK
                                                            : GST_CLV_WHITE;
  if (!is_plausible (peak))
    peak = find_peak (change.curves[0], in_caps);
  set_primaries (&change.stage, get_primaries (&from), get_primaries (&to));
  change.stage.most = change.stage.knee = (cl_float) (most / GST_CLV_WHITE);
  change.has_knee =
      mapping == GST_CLV_TONE_MAPPING_BT2390 && gst_clv_colorimetry_is_hdr (&from) && peak > most;
  if (change.has_knee)
    set_knee (&change.stage, peak, most);
  return change;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From signal to light by IN_CURVE, and back by OUT_CURVE. Each is a GstClvCurve. OUT_SAMPLE, the
 * output's sample type, decides how exact the curves must be. */

#include "curves.h"
#include <powers.cl>

/* ITU-R BT.2100. */
#define HLG_A 0.17883277f
#define HLG_B 0.28466892f
#define HLG_C 0.55991073f

/* For bytes, a CPU takes polynomials in square roots, which need a third of the operations. They
 * are minimax fits. */
#define TAKES_POLYNOMIALS (SHAPE_CPU && OUT_SAMPLE == SAMPLE_U8)

/* The highest power comes first. */
#define EVALUATE(result, terms, x) \
  UNROLL \
  for (int i = 0; i < sizeof terms / sizeof (float); i++) \
  result = i ? result * (x) + terms[i] : (ClvFloats) terms[0]

/* @light is at most 1. The polynomial is within a ninth of a level. */
INLINE ClvFloats
encode_gamma (ClvFloats light)
{
  const float terms[] = { -0.4365466f, 1.297933f, -1.580601f, 1.656355f, 0.06242746f };
  ClvFloats signal;

  if (!TAKES_POLYNOMIALS)
    return clv_pow (light, 1 / 2.4f);

  const ClvFloats root = clv_sqrt (clv_sqrt (light));
  EVALUATE (signal, terms, root);
  return signal * root;
}

/* The polynomial gives the light's fourth root. The light is within 6e-6 of its own size. */
INLINE ClvFloats
approximate_pq (ClvFloats signal)
{
  const float terms[] = { 0.0616732599f, -0.0277015453f, -0.0434572502f, 0.089070978f,
    0.0757362427f, 0.0650150208f, 0.151984835f, 0.245033517f, 0.380907274f, 0.549567467f,
    0.702257185f, 0.399177818f };
  const ClvFloats place = 2 * clv_sqrt (signal) - 1;
  ClvFloats root;

  EVALUATE (root, terms, place);
  root *= root;
  return root * root;
}

INLINE ClvFloats
decode_pq (ClvFloats signal)
{
  /* The root is close to 1, so the differences in the quotient would lose most of their digits. So
   * `root` holds the root minus 1, from the series of the exponential. */
  const ClvFloats t = clv_log2 (CLV_MAX (signal, 1e-6f)) * (M_LN2_F / GST_CLV_PQ_M2);
  const ClvFloats root =
      t * (1 + t * (1 / 2.0f + t * (1 / 6.0f + t * (1 / 24.0f + t * (1 / 120.0f)))));
  const ClvFloats quotient = clv_divide (CLV_MAX (root + (1 - GST_CLV_PQ_C1), 1e-4f),
      (GST_CLV_PQ_C2 - GST_CLV_PQ_C3) - GST_CLV_PQ_C3 * root);

  return clv_exp2 (clv_log2 (quotient) * (1 / GST_CLV_PQ_M1)) *
      ((float) GST_CLV_PQ_PEAK / GST_CLV_WHITE);
}

/* HLG gives the scene's light, from 0 to 1. */
INLINE ClvFloats
decode_curve (ClvFloats signal)
{
  signal = CLV_CLAMP (signal, 0.0f, 1.0f);
  if (IN_CURVE == GST_CLV_CURVE_GAMMA)
    return clv_pow (signal, 2.4f);
  if (IN_CURVE == GST_CLV_CURVE_SRGB)
    return signal <= 0.04045f ? signal * (1 / 12.92f)
                              : clv_pow ((signal + 0.055f) * (1 / 1.055f), 2.4f);
  if (IN_CURVE == GST_CLV_CURVE_PQ)
    return TAKES_POLYNOMIALS ? approximate_pq (signal) : decode_pq (signal);
  if (IN_CURVE == GST_CLV_CURVE_HLG)
    return signal <= 0.5f
        ? signal * signal * (1 / 3.0f)
        : (clv_exp2 ((signal - HLG_C) * (M_LOG2E_F / HLG_A)) + HLG_B) * (1 / 12.0f);
  return signal;
}

INLINE ClvFloats
encode_curve (ClvFloats light)
{
  if (OUT_CURVE == GST_CLV_CURVE_GAMMA)
    return encode_gamma (light);
  if (OUT_CURVE == GST_CLV_CURVE_SRGB)
    return light <= 0.0031308f ? light * 12.92f : 1.055f * encode_gamma (light) - 0.055f;
  if (OUT_CURVE == GST_CLV_CURVE_PQ) {
    const ClvFloats power =
        clv_pow (light * ((float) GST_CLV_WHITE / GST_CLV_PQ_PEAK), GST_CLV_PQ_M1);

    return clv_exp2 (GST_CLV_PQ_M2 *
        clv_log2 (clv_divide (GST_CLV_PQ_C1 + GST_CLV_PQ_C2 * power, 1 + GST_CLV_PQ_C3 * power)));
  }
  if (OUT_CURVE == GST_CLV_CURVE_HLG) {
    const ClvInts is_dark = light <= 1 / 12.0f;
    const ClvFloats logarithm =
        clv_log2 (is_dark ? CLV_MAX (3 * light, CLV_TINY) : 12 * CLV_MIN (light, 1.0f) - HLG_B);

    return is_dark ? clv_exp2 (0.5f * logarithm) : HLG_A * M_LN2_F * logarithm + HLG_C;
  }
  return light;
}

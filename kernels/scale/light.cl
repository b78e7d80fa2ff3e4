/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The colour stage that converts primaries and transfer, and maps tones. IN_CURVE and OUT_CURVE are
 * each a GstClvCurve, and HAS_KNEE says whether bright light is compressed or clipped. */

#include "../common/curves.cl"
#include "light.h"
#include <colors.cl>

/* ITU-R BT.2100. */
#define HLG_GAMMA 1.2f

#define DOT(weights, rgb) (weights[0] * rgb[0] + weights[1] * rgb[1] + weights[2] * rgb[2])

/* The tone curve as one factor for all three channels, so that hues stay. */
INLINE ClvFloats
find_tone_gain (const GstClvLight *light, ClvFloats largest)
{
  ClvFloats mapped = light->most;

  largest = CLV_MAX (largest, light->knee);
  if (HAS_KNEE) {
    const ClvFloats place = CLV_MIN (clv_log2 (largest) * light->log_gain + light->log_bias, 1.0f);

    EVALUATE (mapped, light->terms, place);
  }
  return largest > light->knee ? clv_divide (mapped, largest) : 1.0f;
}

/* The three steps below turn @rgb from the input's R′G′B′ into the output's. The first leaves light
 * in the output's primaries. */
INLINE void
decode_light (const GstClvLight *light, ClvFloats rgb[3])
{
  ClvFloats own[3];

  UNROLL
  for (int c = 0; c < 3; c++)
    own[c] = decode_curve (rgb[c]);

  const ClvFloats display = IN_CURVE != GST_CLV_CURVE_HLG
      ? 1.0f
      : clv_pow (DOT (light->in_luminance, own), HLG_GAMMA - 1) *
          ((float) GST_CLV_HLG_PEAK / GST_CLV_WHITE);
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = DOT (light->primaries[c], own) * display;
}

/* Fits the light into the output's gamut and range. */
INLINE void
fit_light (const GstClvLight *light, ClvFloats rgb[3])
{
  /* A colour outside the gamut moves towards its grey, until no channel is negative. */
  const ClvFloats grey = CLV_MAX (DOT (light->out_luminance, rgb), CLV_TINY);
  const ClvFloats least = CLV_MIN (CLV_MIN (rgb[0], rgb[1]), CLV_MIN (rgb[2], 0.0f));
  const ClvFloats share = clv_divide (grey, grey - least);
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = (rgb[c] - least) * share;

  ClvFloats gain = find_tone_gain (light, CLV_MAX (CLV_MAX (rgb[0], rgb[1]), rgb[2]));
  if (OUT_CURVE == GST_CLV_CURVE_HLG) {
    gain *= (float) GST_CLV_WHITE / GST_CLV_HLG_PEAK;
    gain *= clv_exp2 (clv_log2 (grey * gain) * (1 / HLG_GAMMA - 1));
  }
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] *= gain;
}

INLINE void
encode_light (ClvFloats rgb[3])
{
  UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = encode_curve (rgb[c]);
}

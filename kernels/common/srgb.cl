/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sRGB transfer function (IEC 61966-2-1), and grey formulas that are no weighted sum. */

#include <lane-loads.cl>

/* The vectors that these functions take. A program may define the name first. */
#ifndef Levels
#define Levels floatn
#endif

/* @sample is the type that @encoded was scaled from. */
INLINE Levels
srgb_to_linear (Levels encoded, int sample)
{
  const Levels x = encoded;
  /* The polynomial is within 4e-5, a ninth of the smallest 8-bit step, and far faster. */
  const Levels curved = sample == SAMPLE_U8
      ? 0.00089596373f +
          x *
              (0.033759985f +
                  x *
                      (0.50527678f +
                          x *
                              (0.74263698f +
                                  x * (-0.48477975f + x * (0.27276574f - x * 0.070588086f)))))
      : pow (LARGER ((x + 0.055f) * (1 / 1.055f), 0.0f), (Levels) 2.4f);

  return x <= 0.04045f ? x * (1 / 12.92f) : curved;
}

INLINE Levels
srgb_from_linear (Levels linear)
{
  const Levels curved = 1.055f * pow (LARGER (linear, 0.0f), (Levels) (1 / 2.4f)) - 0.055f;

  return linear > 0.0031308f ? curved : linear * 12.92f;
}

/* How much linear light changes with the encoded value: that polynomial's derivative. */
INLINE Levels
srgb_slope (Levels encoded)
{
  const Levels x = SMALLER (LARGER (encoded, 0.04045f), 1.0f);

  return 0.03376f + x * (1.0106f + x * (2.2279f + x * (-1.9391f + x * (1.3638f - x * 0.42353f))));
}

INLINE Levels
hsv_value (const Levels rgb[3])
{
  return LARGER (LARGER (rgb[0], rgb[1]), rgb[2]);
}

INLINE Levels
hsl_lightness (const Levels rgb[3])
{
  return 0.5f * (hsv_value (rgb) + SMALLER (SMALLER (rgb[0], rgb[1]), rgb[2]));
}

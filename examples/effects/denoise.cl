/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Removes noise over time. Each pixel is mixed into the last output, by a small share where the
 * pixels around it have changed no more than noise would. Where more has changed, similar
 * neighbours stand in for the past. `noise` is its standard deviation, as a share of full scale.
 *
 * Squared differences are in units of the noise's variance. The numbers beside them were found by a
 * search on generated films. */

#pragma params noise = 0.03

float
luma_of (float4 color)
{
  return 0.299f * color.x + 0.587f * color.y + 0.114f * color.z;
}

float
squared_tint (float4 color)
{
  const float4 tint = color - luma_of (color);

  return tint.x * tint.x + tint.z * tint.z;
}

float
at_least (float value, float least)
{
  return value > least ? value : least;
}

/* Video's chroma is coarser than its luma, so its noise needs neighbours that lie further away. */
float4
smooth_tint (Picture picture, int2 at, float4 color, float per_variance)
{
  const float4 around = pixel_at (picture, at + (int2) (-2, 0)) +
      pixel_at (picture, at + (int2) (2, 0)) + pixel_at (picture, at + (int2) (0, -2)) +
      pixel_at (picture, at + (int2) (0, 2));
  const float4 step = 0.25f * around - color;

  return color +
      (step - luma_of (step)) * (0.7f / (1 + squared_tint (step) * per_variance * 0.03f));
}

float4
effect (Frame f, int2 at)
{
  const float per_variance = 1 / at_least (f.params.noise * f.params.noise, 1e-12f);
  const float4 now = pixel_at (f.input, at), past = pixel_at (f.previous_output, at);
  float4 drift = 0, sum = 0;
  float unrest = 0, total = 0;

#pragma unroll
  for (int i = 0; i < 9; i++) {
    const int2 offset = (int2) (i % 3 - 1, i / 3 - 1);
    const float4 color = pixel_at (f.input, at + offset);
    const float4 change = color - pixel_at (f.previous_output, at + offset);
    const float contrast = luma_of ((color - now) * (color - now));
    const float weight = at_least (1 - contrast * (per_variance / 36), 0);

    drift += change;
    unrest += luma_of (change) * luma_of (change);
    sum += weight * color;
    total += weight;
  }

  /* Moving detail shows in the changes' squares, and a change of light or colour in their sum. */
  const float per_pixel = per_variance / 9;
  const float motion = 0.22f * at_least (unrest * per_pixel - 2.6f, 0) +
      0.07f * at_least (luma_of (drift) * luma_of (drift) * per_pixel - 2, 0) +
      0.02f * at_least (squared_tint (drift) * per_pixel - 60, 0);
  const float share_at_rest = at_least (1.0f / (f.number + 1), 0.14f);
  const float share = 1 - (1 - share_at_rest) / (1 + motion + motion * motion);
  const float4 smoothed = smooth_tint (f.input, at, sum / total, per_variance);
  const float4 present = now + (0.45f + 0.55f * share) * (smoothed - now);

  return (float4) (past.xyz + share * (present.xyz - past.xyz), now.w);
}

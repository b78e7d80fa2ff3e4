/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Removes noise over time. Each pixel is mixed into the last output. Its share is small where the
 * pixels around it have changed no more than noise would. Where they have changed more, the pixel
 * is averaged with similar neighbours instead. `noise` is the noise's standard deviation, as a
 * share of full scale.
 *
 * Squared differences are in units of the noise's variance. The constants were found by a search on
 * generated films. */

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
  float4 step = 0, spread = 0;

  for (int i = 0; i < 4; i++) {
    const int side = i % 2 * 4 - 2;
    const float4 apart =
        pixel_at (picture, at + (i < 2 ? (int2) (side, 0) : (int2) (0, side))) - color;
    const float4 tint = apart - apart.y;

    step += 0.25f * apart;
    spread += tint * tint;
  }

  /* A neighbour far beyond the noise is of another colour, which must not bleed over the edge. */
  const float edge = (spread.x + spread.z) * per_variance * 0.003f;

  return color +
      (step - luma_of (step)) *
      (0.7f / (1 + squared_tint (step) * per_variance * 0.03f + edge * edge * edge * edge));
}

float4
effect (Frame f, int2 at)
{
  const float per_variance = 1 / at_least (f.params.noise * f.params.noise, 1e-12f);
  const float4 now = pixel_at (f.input, at), past = pixel_at (f.previous_output, at);
  float4 drift = 0, unrest = 0, sum = 0, total = 0;

  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      const float4 color = pixel_at (f.input, at + (int2) (x, y));
      const float4 change = color - pixel_at (f.previous_output, at + (int2) (x, y));
      const float4 likeness = 1 - (color - now) * (color - now) * (per_variance / 50);
      const float4 weight = likeness > 0 ? likeness : 0;

      drift += change;
      unrest += change * change;
      sum += weight * color;
      total += weight;
    }
  }

  /* Moving detail shows in the changes' squares, and a change of light or colour in their sum. */
  const float4 signs =
      (float4) (luma_of (unrest), luma_of (drift) * luma_of (drift), squared_tint (drift), 0) *
          (per_variance / 9) -
      (float4) (5, 2, 60, 0);
  const float4 beyond_noise = signs > 0 ? signs : 0;
  const float motion = 0.14f * beyond_noise.x + 0.08f * beyond_noise.y + 0.02f * beyond_noise.z;
  const float share_at_rest = at_least (1.0f / (f.number + 1), 0.14f);
  const float share = 1 - (1 - share_at_rest) / (1 + motion + motion * motion);
  const float4 smoothed = smooth_tint (f.input, at, sum / total, per_variance);
  const float4 present = now + (0.45f + 0.55f * share) * (smoothed - now);

  return (float4) (past.xyz + share * (present.xyz - past.xyz), now.w);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Removes noise over time. Each pixel is mixed into the last output, by a small share where the
 * pixels around it have changed no more than noise would. Where more has changed, similar
 * neighbours stand in for the past. `noise` is its standard deviation, as a share of full scale. */

#pragma params noise = 0.03, p1 = 1.5, p2 = 0.12, p3 = 0.5, p4 = 12, p5 = 0.15, p6 = 1, p7 = 0.5

float
luma_of (float4 color)
{
  return 0.299f * color.x + 0.587f * color.y + 0.114f * color.z;
}

float
at_least (float value, float least)
{
  return value > least ? value : least;
}

float4
effect (Frame f, int2 at)
{
  const float per_variance = 1 / at_least (f.params.noise * f.params.noise, 1e-12f);
  const float4 now = pixel_at (f.input, at), past = pixel_at (f.previous_output, at);
  float4 drift = 0, smoothed = 0;
  float energy = 0, total = 0;

#pragma unroll
  for (int i = 0; i < 9; i++) {
    const int2 offset = (int2) (i % 3 - 1, i / 3 - 1);
    const float4 color = pixel_at (f.input, at + offset);
    const float4 change = color - pixel_at (f.previous_output, at + offset);
    const float contrast = luma_of (color) - luma_of (now);
    const float weight = at_least (1 - contrast * contrast * (per_variance / f.params.p4), 0) *
        (i == 4         ? 1
                : i % 2 ? f.params.p6
                        : f.params.p7);

    drift += change;
    energy += luma_of (change) * luma_of (change);
    smoothed += weight * color;
    total += weight;
  }

  const float4 tint = drift - luma_of (drift);
  const float motion = at_least (energy * per_variance / 9 - f.params.p1, 0) * f.params.p3 +
      at_least (luma_of (drift) * luma_of (drift) * per_variance / 9 - 2, 0) * f.params.p5 +
      at_least ((tint.x * tint.x + tint.z * tint.z) * per_variance / 9 - 60, 0) * 0.02f;
  const float least = at_least (1.0f / (f.number + 1), f.params.p2);
  const float share = 1 - (1 - least) / (1 + motion + motion * motion);
  const float4 present = now + share * (smoothed / total - now);

  return (float4) (past.xyz + share * (present.xyz - past.xyz), now.w);
}

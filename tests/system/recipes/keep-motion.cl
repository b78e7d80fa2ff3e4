/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The companion is the mean of the latest frames. Takes it where nothing moves, and elsewhere
 * averages the neighbours of similar colour. */
float4
effect (Frame f, int2 at)
{
  const float variance = fmax (f.params.noise * f.params.noise, 1e-12f);
  const float4 centre = pixel_at (f.input, at);
  float4 sum = 0;
  float total = 0, change = 0;

  for (int y = -2; y <= 2; y++) {
    for (int x = -2; x <= 2; x++) {
      const float4 color = pixel_at (f.input, at + (int2) (x, y));
      const float4 in_time = color - pixel_at (f.companion, at + (int2) (x, y));
      const float4 in_space = color - centre;
      const float weight =
          exp (-(x * x + y * y) / 4.5f - dot (in_space, in_space) / (40 * variance));

      sum += weight * color;
      total += weight;
      change += dot (in_time, in_time) / (25 * 3 * variance);
    }
  }
  /* Noise alone gives a change of about 1. From 2 on, it is taken for motion. */
  return mix (pixel_at (f.companion, at), sum / total, clamp (change - 1, 0.0f, 1.0f));
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes upright video wide: the whole picture stands in the middle, before a blurred and darkened
 * enlargement. Needs resize=true, and use-companion=true with a blurred copy as the companion. */

#pragma params brightness = 0.6

/* The picture's place that lies at `at` when the picture is centred in the output and magnified
 * `zoom` times. */
float2
locate (Picture picture, float2 output_size, float zoom, int2 at)
{
  const float2 from_centre = convert_float2 (at) + 0.5f - output_size / 2;

  return from_centre / zoom + convert_float2 (picture.size) / 2 - 0.5f;
}

float4
effect (Frame f, int2 at)
{
  const float2 size = convert_float2 (f.size);
  const float2 fit = size / convert_float2 (f.input.size);
  const float2 fill = size / convert_float2 (f.companion.size);
  const float2 front = locate (f.input, size, fmin (fit.x, fit.y), at);

  if (all (front >= -0.5f) && all (front < convert_float2 (f.input.size) - 0.5f))
    return sample_at (f.input, front);

  const float4 back =
      sample_at (f.companion, locate (f.companion, size, fmax (fill.x, fill.y), at));
  return (float4) (back.xyz * f.params.brightness, 1);
}

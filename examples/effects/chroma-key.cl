/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Removes a screen that has the hue of `key`, however it is lit. With use-companion=true, the
 * companion takes the screen's place, stretched to the input's size. Otherwise the screen becomes
 * transparent, if downstream takes a format with alpha.
 *
 * A colour's likeness to the key is 1 for the key itself, and 0 or less for grey and for other
 * hues. Colours fade out from `threshold` on, over `softness`. `spill` is how much of the screen's
 * tint is taken out of the foreground. */

#pragma params key = < 0, 1, 0>, threshold = 0.15, softness = 0.2, spill = 1
#pragma output alpha_without_companion

float
luma_of (float3 color)
{
  return 0.299f * color.x + 0.587f * color.y + 0.114f * color.z;
}

float2
chroma_of (float3 color)
{
  return (color.zx - luma_of (color)) * (float2) (0.564f, 0.713f);
}

/* Dark colours count as brighter than they are, since their hue is mostly noise. */
float
brightness_of (float3 color)
{
  const float larger = color.x > color.y ? color.x : color.y;
  const float largest = larger > color.z ? larger : color.z;

  return largest > 0.15f ? largest : 0.15f;
}

float
within_0_and_1 (float share)
{
  share = share > 0 ? share : 0;
  return share < 1 ? share : 1;
}

float4
effect (Frame f, int2 at)
{
  const float4 color = pixel_at (f.input, at);
  const float2 key = chroma_of (f.params.key), chroma = chroma_of (color.xyz);
  const float along = chroma.x * key.x + chroma.y * key.y;
  const float across = chroma.x * key.y - chroma.y * key.x;
  /* The colour's chroma along the key's hue, less its chroma across that hue, in units of the key's
   * chroma. */
  const float excess =
      (along - (across > 0 ? across : -across)) * (1 / (key.x * key.x + key.y * key.y + 1e-9f));
  const float likeness = excess * brightness_of (f.params.key) / brightness_of (color.xyz);
  const float alpha = color.w *
      (1 - within_0_and_1 ((likeness - f.params.threshold) * (1 / (f.params.softness + 1e-6f))));
  const float3 tint = f.params.key - luma_of (f.params.key);
  const float3 front = color.xyz - f.params.spill * within_0_and_1 (excess) * tint;

#if CLV_HAS_COMPANION
  const float2 scale =
      (float2) (f.companion.size.x, f.companion.size.y) / (float2) (f.size.x, f.size.y);
  const float4 back = sample_at (f.companion, ((float2) (at.x, at.y) + 0.5f) * scale - 0.5f);
  const float4 both = alpha * (float4) (front, 1) + (1 - alpha) * back.w * (float4) (back.xyz, 1);

  return both.w > 0 ? (float4) (both.xyz / both.w, both.w) : back;
#else
  return (float4) (front, alpha);
#endif
}

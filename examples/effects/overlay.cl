/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lays the companion over the input, by its alpha: a logo or an inset. It is magnified `scale`
 * times, and its top left corner is at (`x`, `y`). With anchor=<1,1>, `x` and `y` move it from the
 * bottom right corner instead, and with <0.5,0.5> from the middle. Needs use-companion=true. */

#pragma params x = 0, y = 0, scale = 1, opacity = 1, anchor = < 0, 0>

/* The colour around `centre`, times its alpha, so that transparent pixels leave no fringe. The
 * filter is a tent that is bilinear at a `radius` of 1, and wider where the picture shrinks. */
float4
premultiplied_at (Picture picture, float2 centre, float radius)
{
  const float2 last = convert_float2 (picture.size - 1), inside = clamp (centre, (float2) 0, last);
  const int2 from = convert_int2 (fmax (floor (inside - radius) + 1, 0.0f));
  const int2 to = convert_int2 (fmin (ceil (inside + radius) - 1, last));
  float4 sum = 0;
  float total = 0;

  for (int v = from.y; v <= to.y; v++) {
    for (int u = from.x; u <= to.x; u++) {
      const float weight = (radius - fabs (u - inside.x)) * (radius - fabs (v - inside.y));
      const float4 color = pixel_at (picture, (int2) (u, v));

      sum += weight * color.w * (float4) (color.xyz, 1);
      total += weight;
    }
  }
  return sum / total;
}

float4
effect (Frame f, int2 at)
{
  const float scale = f.params.scale;
  const float2 size = scale * (float2) (f.companion.size.x, f.companion.size.y);
  const float2 corner =
      (float2) (f.params.x, f.params.y) + f.params.anchor * ((float2) (f.size.x, f.size.y) - size);
  const float2 place = (float2) (at.x, at.y) - corner;
  const float4 below = pixel_at (f.input, at);

  if (!(place.y > -1 && place.y < size.y && place.x > -1 && place.x < size.x && scale > 0))
    return below;

  const float2 covered = fmin (place + 1, size) - fmax (place, 0.0f);
  const float4 above = covered.x * covered.y * clamp (f.params.opacity, 0.0f, 1.0f) *
      premultiplied_at (f.companion, (place + 0.5f) / scale - 0.5f, clamp (1 / scale, 1.0f, 1e4f));
  const float4 both = above + (1 - above.w) * below.w * (float4) (below.xyz, 1);

  return both.w > 0 ? (float4) (both.xyz / both.w, both.w) : below;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The median of each channel over 3 x 3 pixels, which removes specks. */

float4
lower (float4 a, float4 b)
{
  return a < b ? a : b;
}

float4
higher (float4 a, float4 b)
{
  return a < b ? b : a;
}

float4
middle (float4 a, float4 b, float4 c)
{
  return higher (lower (a, b), lower (higher (a, b), c));
}

/* The median is the middle one of three values: the highest of the rows' minima, the median of
 * their medians, and the lowest of their maxima. */
float4
effect (Frame f, int2 at)
{
  float4 low = -INFINITY, high = INFINITY, middles[3];

  for (int y = -1; y <= 1; y++) {
    const float4 a = pixel_at (f.input, at + (int2) (-1, y));
    const float4 b = pixel_at (f.input, at + (int2) (0, y));
    const float4 c = pixel_at (f.input, at + (int2) (1, y));

    low = higher (low, lower (lower (a, b), c));
    high = lower (high, higher (higher (a, b), c));
    middles[y + 1] = middle (a, b, c);
  }
  return middle (low, middle (middles[0], middles[1], middles[2]), high);
}

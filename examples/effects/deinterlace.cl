/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes a progressive frame of each interlaced one, at the time of its first field. Where nothing
 * moves, the missing rows come from the fields before and after, with all their detail. With more
 * motion, they come more from the rows above and below. Progressive frames stay as they are. */

#pragma output progressive

float4
lower (float4 a, float4 b)
{
  return a < b ? a : b;
}

float4
higher (float4 a, float4 b)
{
  return a > b ? a : b;
}

float4
apart (float4 a, float4 b)
{
  return higher (a - b, b - a);
}

/* Beyond the edge, the row on the other side stands in, as it is of the same field. */
float4
row_at (Picture picture, int2 at, int down)
{
  if ((uint) (at.y + down) < (uint) picture.size.y)
    return pixel_at (picture, at + (int2) (0, down));
  return pixel_at (picture, at - (int2) (0, down));
}

/* The second fields of the last frame and of this one lie evenly around the first. */
float4
woven_at (Frame f, int2 at, int down)
{
  return 0.5f * (row_at (f.previous, at, down) + row_at (f.input, at, down));
}

float4
effect (Frame f, int2 at)
{
  if (!f.interlaced || (at.y & 1) != f.top_field_first)
    return pixel_at (f.input, at);

  const float4 above = row_at (f.input, at, -1), below = row_at (f.input, at, 1);
  const float4 woven = woven_at (f, at, 0);
  const float4 woven_above = woven_at (f, at, -2), woven_below = woven_at (f, at, 2);

  /* This field gives the coarse shape, and its neighbours add a little of the finest detail. */
  const float4 guess = 0.5625f * (above + below) -
      0.0625f * (row_at (f.input, at, -3) + row_at (f.input, at, 3)) +
      0.0625f * (2 * woven - woven_above - woven_below);

  /* The first frame has no earlier frame, so its motion is unknown. */
  if (f.number == 0)
    return guess;

  const float4 motion = 0.5f *
      higher (apart (pixel_at (f.previous, at), pixel_at (f.input, at)),
          apart (row_at (f.previous, at, -1), above) + apart (row_at (f.previous, at, 1), below));
  /* A detail in only one field leaves a comb: rows that are brighter and darker in turns. */
  const float4 bright_comb =
      lower (woven - higher (above, below), higher (woven_above - above, woven_below - below));
  const float4 dark_comb =
      lower (lower (above, below) - woven, higher (above - woven_above, below - woven_below));
  const float4 doubt = higher (motion, lower (higher (bright_comb, dark_comb), 8 * motion));

  return lower (higher (guess, woven - doubt), woven + doubt);
}

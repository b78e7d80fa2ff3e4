/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Interpolates a run of samples at any places, for any format. TAPS is the method. */

#include "map.cl"

#if SHAPE_CPU
#define TAP_LOOP NO_UNROLL
#else
#define TAP_LOOP UNROLL
#endif

/* Whether component @c is the first of the @components in its unit. */
INLINE bool
leads_unit (Picture picture, int components, int c)
{
  return (components >> c & 1) && !(components & clv_find_sharers (picture, c) & ((1 << c) - 1));
}

INLINE ClvUnits
gather_units (Picture picture, int c, ClvInts columns, ClvInts rows)
{
  const int step = sample_step (picture, c);
  global const uchar *first = clv_unit_address (picture, c, 0, 0);
  const ClvWordLanes offsets = { CLV_AS (uint, rows) * (uint) picture.layout.at[c].stride +
    CLV_AS (uint, columns) * (uint) step };
  ClvUnits units = { { 0 } };

#define UNIT(type, i, n) ((global const type *) (first + offsets.at[i]))[n]
#define BYTE(i) UNIT (uchar, i, 0)
#define SHORT(i) UNIT (ushort, i, 0)
#define TRIPLE(i) (UNIT (uchar, i, 0) | UNIT (uchar, i, 1) << 8 | UNIT (uchar, i, 2) << 16)
#define WORD(i) UNIT (uint, i, 0)
#define NEXT_WORD(i) UNIT (uint, i, 1)
  if (step == 1)
    units.words[0] = (ClvWords) (CLV_EACH_LANE (BYTE));
  else if (step == 2)
    units.words[0] = (ClvWords) (CLV_EACH_LANE (SHORT));
#ifdef CLV_HAS_TRIPLES
  else if (step == 3)
    units.words[0] = (ClvWords) (CLV_EACH_LANE (TRIPLE));
#endif
  else
    units.words[0] = (ClvWords) (CLV_EACH_LANE (WORD));
#ifdef CLV_HAS_WIDE_UNITS
  if (step == 8)
    units.words[1] = (ClvWords) (CLV_EACH_LANE (NEXT_WORD));
#endif
  return units;
}

/* The taps along one axis. */
typedef struct {
  ClvInts first;
  ClvFloats weights[TAPS];
} Taps;

/* @at is not negative. */
INLINE Taps
find_taps (ClvFloats at)
{
  const ClvInts whole = CLV_CONVERT (int, TAPS == DEWARP_NEAREST ? at + 0.5f : at);
  const ClvFloats f = at - CLV_CONVERT (float, whole), g = 1 - f;

#if TAPS == DEWARP_NEAREST
  return (Taps){ whole, { (ClvFloats) 1 } };
#elif TAPS == DEWARP_BILINEAR
  return (Taps){ whole, { g, f } };
#else
  /* Catmull-Rom's cubic. */
  return (Taps){ whole - 1,
    { -0.5f * f * g * g, 1 + f * f * (1.5f * f - 2.5f), 1 + g * g * (1.5f * g - 2.5f),
        -0.5f * g * f * f } };
#endif
}

/* Adds @weight times the picture at (@x, @y) to the @sums of its @components. Beyond the edge, the
 * edge is repeated, unless the caller knows that every tap @is_inside. */
INLINE void
add_interpolated (Picture picture, int components, int2 size, ClvFloats x, ClvFloats y,
    bool is_inside, ClvFloats weight, ClvFloats sums[4])
{
  const Taps across = find_taps (is_inside ? x : CLAMPED (x, 0.0f, size.x - 1.0f));
  const Taps down = find_taps (is_inside ? y : CLAMPED (y, 0.0f, size.y - 1.0f));

  TAP_LOOP
  for (int n = 0; n < TAPS * TAPS; n++) {
    const ClvInts column = across.first + n % TAPS, row = down.first + n / TAPS;
    const ClvFloats share = across.weights[n % TAPS] * (down.weights[n / TAPS] * weight);
    ClvUnits units;

    UNROLL
    for (int c = 0; c < 4; c++) {
      if (leads_unit (picture, components, c)) {
        units = gather_units (picture, c, is_inside ? column : CLAMPED (column, 0, size.x - 1),
            is_inside ? row : CLAMPED (row, 0, size.y - 1));
      }
      if (components >> c & 1) {
        sums[c] += share *
            clv_words_to_floats (
                picture, c, units.words[find_place (picture, c) / 4 % CLV_UNIT_WORDS]);
      }
    }
  }
}

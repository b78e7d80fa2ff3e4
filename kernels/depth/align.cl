/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Draws a depth picture as another camera would have taken it. gst/depth/aligner.c runs it.
 *
 * First every pixel is projected. Then each pixel covers the box that reaches halfway to its
 * neighbours on the same surface, so a surface has no cracks. Where boxes overlap, the nearest
 * wins. The picture is drawn as keys: each sample's bits, negated, so that the nearest sample has
 * the greatest key and 0 is none.
 *
 * Options: DEPTH_* describe both pictures. */

#include "../camera/color-camera.cl"
#include "align.h"

/* In pixels. Boxes overlap by this much, so that rounding opens no crack between two. */
#define OVERLAP (1.0f / 256)
/* A gap between neighbours that land within this many usual spacings is a crack, not a shadow. */
#define MAX_CRACK_SPACINGS 1.75f
#define MAX_COORDINATE 1e6f

/* Floats are stored as their bits. */
#define OUTPUT_SAMPLE (DEPTH_SAMPLE == SAMPLE_F32 ? SAMPLE_U32 : DEPTH_SAMPLE)

/* Each row has its x, then its y, then its z in raw units. A pixel that lands nowhere has zeros. */
INLINE size_t
projected_at (const Align *align, int u, int v)
{
  return MARGIN + (size_t) v * 3 * align->pitch + u;
}

/* In the CPU shape, @spans gets the least and the greatest y of each row. */
kernel void
project_pixels (global const uchar *restrict pixels, global const float *restrict rays,
    global float *restrict projected, global float *restrict spans, Depth depth_argument,
    Color color_argument, Align align_argument)
{
  /* Private copies, so that the compiler knows that no store changes the arguments. */
  const Depth depth = depth_argument;
  const Color color = color_argument;
  const Align align = align_argument;
  const float least = DEPTH_SAMPLE == SAMPLE_F32 ? FLT_MIN : 0.5f;
  const float most = DEPTH_SAMPLE == SAMPLE_F32 ? FLT_MAX : GST_CLV_SATURATED_DEPTH - 0.51f;
  floatn top = MAX_COORDINATE, bottom = -MAX_COORDINATE;

  FOR_EACH_RUN (u, v, align.width, align.height)
  {
    const Run run = run_at (&depth, u, v, 1);
    const floatn z =
        depth_between (&depth, load_raw (pixels, &depth, run), depth.lowest, depth.highest);
    const Points at = project (&color, load_rays (rays, &depth, run), z);
    const floatn raw = at.z * align.inverse_scale;
    const intn lands = is_finite (at.x + at.y) & (MAGNITUDE (at.x) < MAX_COORDINATE) &
        (MAGNITUDE (at.y) < MAX_COORDINATE) & (raw >= least) & (raw <= most) &
        (columns_of (run) < (float) align.width);
    global float *place = projected + projected_at (&align, u, v);

    STORE_LANES (float, place, lands ? at.x : (floatn) 0);
    STORE_LANES (float, place + align.pitch, lands ? at.y : (floatn) 0);
    STORE_LANES (float, place + 2 * align.pitch, lands ? raw : (floatn) 0);

    top = (lands & (at.y < top)) ? at.y : top;
    bottom = (lands & (at.y > bottom)) ? at.y : bottom;
    if (LANES > 1 && u + LANES >= align.width) {
      store_span (spans + 2 * v, top, bottom);
      top = MAX_COORDINATE;
      bottom = -MAX_COORDINATE;
    }
  }
}

INLINE floatn
distance_between (floatn a, floatn b)
{
  return LANES_AS (float, LANES_AS (int, a - b) & 0x7fffffff);
}

INLINE Points
load_projected (global const float *projected, const Align *align, int u, int v)
{
  global const float *place = projected + projected_at (align, u, v);
  const Points points = { LOAD_LANES (float, place), LOAD_LANES (float, place + align->pitch),
    LOAD_LANES (float, place + 2 * align->pitch) };
  return points;
}

/* How far a neighbour lands along each axis, where it is @joined to the pixel, and else 0. */
typedef struct {
  floatn x, y;
  intn joined;
} Step;

INLINE Step
step_to (global const float *projected, const Align *align, Points centre, int u, int v)
{
  const Points beside = load_projected (projected, align, u, CLAMPED (v, 0, align->height - 1));
  const uintn columns = CONVERT_LANES (uint, u + LANE_NUMBERS);
  const uint width = v >= 0 && v < align->height ? align->width : 0;
  const floatn x = distance_between (beside.x, centre.x), y = distance_between (beside.y, centre.y);
  const intn is_near =
      (x <= MAX_CRACK_SPACINGS * align->spacing_x) & (y <= MAX_CRACK_SPACINGS * align->spacing_y);
  const intn is_level =
      distance_between (beside.z, centre.z) <= align->max_step * SMALLER (beside.z, centre.z);
  const intn joined = (beside.z > 0) & (columns < width) & (is_near | is_level);
  const Step step = { joined ? x : (floatn) 0, joined ? y : (floatn) 0, joined };
  return step;
}

/* The first and last pixels of a box along one axis. It is empty if they cross. */
typedef struct {
  intn first, last;
} Range;

/* The pixel centres from @first to @last that lie under a box of this @size. */
INLINE Range
cover (floatn centre, floatn size, floatn least_size, float max_reach, int first, int last)
{
  const floatn reach = 0.5f * CLAMPED (size, least_size, (floatn) (2 * max_reach)) + OVERLAP;
  /* Moved by 1, so that truncating rounds down. */
  const floatn low = centre + 1 - reach, high = centre + 1 + reach;
  const Range range = {
    CONVERT_LANES (int, LARGER (low, (floatn) first)),
    CONVERT_LANES (int, CLAMPED (high, (floatn) 0, (floatn) (last + 1))) - 1,
  };
  return range;
}

typedef struct {
  IntLanes left, right, top, bottom;
  IntLanes key; /* 0 for a box that covers nothing. */
} Boxes;

/* Within the output's rows @top to @bottom. */
INLINE void
find_boxes (Boxes *boxes, global const float *projected, const Align *align, int u, int v, int top,
    int bottom)
{
  const Points centre = load_projected (projected, align, u, v);
  const Step left = step_to (projected, align, centre, u - 1, v);
  const Step right = step_to (projected, align, centre, u + 1, v);
  const Step up = step_to (projected, align, centre, u, v - 1);
  const Step down = step_to (projected, align, centre, u, v + 1);
  /* A line or a lone pixel has the usual size. */
  const floatn least =
      ((left.joined | right.joined) & (up.joined | down.joined)) ? (floatn) 0 : (floatn) 1;
  const Range x = cover (centre.x, LARGER (left.x, right.x) + LARGER (up.x, down.x),
      least * align->spacing_x, align->max_reach, 0, align->output.width - 1);
  const Range y = cover (centre.y, LARGER (left.y, right.y) + LARGER (up.y, down.y),
      least * align->spacing_y, align->max_reach, top, bottom);

  const intn bits =
      DEPTH_SAMPLE == SAMPLE_F32 ? LANES_AS (int, centre.z) : CONVERT_LANES (int, centre.z + 0.5f);
  const intn covers = (centre.z > 0) & (x.first <= x.last) & (y.first <= y.last);

  boxes->left.all = covers ? x.first : (intn) 0;
  boxes->right.all = covers ? x.last : (intn) 0;
  boxes->top.all = covers ? y.first : (intn) top;
  boxes->bottom.all = covers ? y.last : (intn) top;
  boxes->key.all = covers ? -bits : (intn) 0;
}

#if SHAPE_CPU

/* The output itself holds the keys until a strip is drawn, which keeps them in the cache. */
#if DEPTH_SAMPLE == SAMPLE_F32
#define KEY uint
#else
#define KEY ushort
#endif

INLINE void
keep_nearer (global KEY *place, KEY key)
{
  *place = LARGER (*place, key);
}

INLINE void
draw_dots (global KEY *keys, intn places, const IntLanes *key)
{
  const IntLanes place = { places };

  UNROLL
  for (int i = 0; i < LANES; i++)
    keep_nearer (keys + (uint) place.at[i], key->at[i]);
}

INLINE void
draw_boxes (global KEY *keys, const Boxes *boxes, int pitch)
{
  const intn wide = boxes->right.all - boxes->left.all, tall = boxes->bottom.all - boxes->top.all;
  const intn corner = boxes->top.all * pitch + boxes->left.all;

  /* Most boxes are at most 2 x 2 pixels. Drawing just their corners spares loops of unpredictable
   * lengths. */
  if (!is_any ((wide | tall) > 1)) {
    draw_dots (keys, corner, &boxes->key);
    if (is_any (wide | tall))
      draw_dots (keys, corner + tall * pitch + wide, &boxes->key);
    if (is_any (wide & tall)) {
      draw_dots (keys, corner + wide, &boxes->key);
      draw_dots (keys, corner + tall * pitch, &boxes->key);
    }
    return;
  }

  NO_UNROLL
  for (int i = 0; i < LANES; i++) {
    for (int y = boxes->top.at[i]; y <= boxes->bottom.at[i]; y++) {
      NO_UNROLL
      for (int x = boxes->left.at[i]; x <= boxes->right.at[i]; x++)
        keep_nearer (keys + y * pitch + x, boxes->key.at[i]);
    }
  }
}

/* Each work-item has a strip of the output to itself, since atomics are slow on CPUs. */
kernel void
draw_strips (global const float *restrict projected, global const float *restrict spans,
    global KEY *restrict keys, Align align_argument)
{
  const Align align = align_argument;
  const int top = STRIP_START (get_group_id (1), align.output.height);
  const int bottom = STRIP_START (get_group_id (1) + 1, align.output.height) - 1;
  const int pitch = align.output.stride / sizeof (KEY);
  const int start = top * pitch, end = (bottom + 1) * pitch;
  const float reach = align.max_reach + 1;
  const int vector_end = end - (end - start) % LANES;

  for (int i = start; i < vector_end; i += LANES)
    STORE_LANES (KEY, keys + i, (LANES_OF (KEY)) 0);
  for (int i = vector_end; i < end; i++)
    keys[i] = 0;

  for (int v = 0; v < align.height; v++) {
    if (spans[2 * v] > bottom + reach || spans[2 * v + 1] < top - reach)
      continue;
    for (int u = 0; u < align.width; u += LANES) {
      Boxes boxes;

      find_boxes (&boxes, projected, &align, u, v, top, bottom);
      if (is_any (boxes.key.all))
        draw_boxes (keys, &boxes, pitch);
    }
  }

  for (int i = start; i < vector_end; i += LANES) {
    const intn samples = CONVERT_LANES (int, -LOAD_LANES (KEY, keys + i));

    store_packed ((global uchar *) (keys + i), DEPTH_SAMPLE, samples);
  }
  for (int i = vector_end; i < end; i++)
    store_integer ((global uchar *) (keys + i), OUTPUT_SAMPLE, 0, (KEY) -keys[i]);
}

#else

kernel void
draw_boxes (global const float *projected, global uint *keys, Align align)
{
  FOR_EACH_RUN (u, v, align.width, align.height)
  {
    Boxes box;

    find_boxes (&box, projected, &align, u, v, 0, align.output.height - 1);
    for (int y = box.top.all; box.key.all && y <= box.bottom.all; y++) {
      for (int x = box.left.all; x <= box.right.all; x++)
        atomic_max (keys + y * align.output.width + x, (uint) box.key.all);
    }
  }
}

/* Leaves all keys 0 for the next frame. */
kernel void
write_samples (global uint *keys, global uchar *output, Align align)
{
  FOR_EACH_RUN (x, y, align.output.width, align.output.height)
  {
    global uint *key = keys + (size_t) y * align.output.width + x;

    store_integer (output + sample_offset (align.output, x, y), OUTPUT_SAMPLE, 0, -*key);
    *key = 0;
  }
}

#endif

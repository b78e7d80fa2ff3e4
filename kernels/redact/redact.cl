/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a frame, and paints patches over it from the means of their cells. A work-item owns a part
 * of a band of rows: all of it on a CPU, and one run on a GPU. It paints the patches there in their
 * order. A feather blends with what is painted already, so it never brings the input back. */

#include "../common/mask/mask.cl"
#include "runs.cl"

#include "measure.cl"

/* In bytes. */
#define FETCH_AHEAD 1024

/* Both addresses are multiples of four. */
INLINE void
copy_bytes (global const uchar *from, global uchar *to, int count)
{
  int i = 0;

#if SHAPE_CPU
  NO_UNROLL
  for (; i + 64 <= count; i += 64) {
    FETCH_FOR_LATER (from + i + FETCH_AHEAD);
    FETCH_FOR_WRITING (to + i + FETCH_AHEAD);
    STORE (uint, 16, to + i, LOAD (uint, 16, from + i));
  }
#endif
  NO_UNROLL
  for (; i + 8 <= count; i += 8)
    STORE (uint, 2, to + i, LOAD (uint, 2, from + i));
  NO_UNROLL
  for (; i < count; i++)
    to[i] = from[i];
}

typedef union {
  Floats all;
  float8 parts[RUN / MASK_RUN];
} FloatParts;

/* Replaces the @columns of samples in a @row by the mask's values there. */
OUT_OF_LINE void
find_mask (int is_ellipse, float feather, int4 outline, float row, FloatParts *columns)
{
  const MaskArgs mask = { .is_ellipse = is_ellipse, .feather = feather, .reach = feather > 0.0f };

  NO_UNROLL
  for (int i = 0; i < RUN / MASK_RUN; i++)
    columns->parts[i] = mask_of_region (&mask, outline, columns->parts[i], row);
}

/* A run's place in the picture. */
typedef struct {
  Floats centres;
  Ints components;
  int left; /* In pixels, as is @right. */
  int right;
} Columns;

INLINE Columns
find_columns (const RedactPlane *plane, int x)
{
  if (plane->unit_samples == 1) {
    return (Columns){ CONVERT (float, RUN, (x + RUN_LANES) << plane->shift_x) + plane->centres.x,
      (Ints) (plane->components.x), x << plane->shift_x, (x + RUN) << plane->shift_x };
  }

  const int first = (uint) x / plane->unit_samples;
  const Ints samples = x - first * plane->unit_samples + RUN_LANES;
  const Ints units = count_units (samples, plane->unit_samples);
  const Ints places = samples - units * plane->unit_samples;
  const Ints edges = (first + units) << plane->shift_x;

  return (Columns){ CONVERT (float, RUN, edges) + SPREAD (Floats, plane->centres, places),
    SPREAD (Ints, plane->components, places), edges.s0, LAST_LANE (edges) + (1 << plane->shift_x) };
}

INLINE Floats
spread_cell (const RedactPlane *plane, const Columns *columns, global const float4 *cell)
{
  return plane->unit_samples == 1 ? (Floats) (((global const float *) cell)[plane->components.x])
                                  : SPREAD (Floats, *cell, columns->components);
}

/* The values of a row of @cells along a run. Each edge between two cells adds the difference of
 * their means: at once in a mosaic, and evenly from one centre to the next in a blur. */
INLINE Floats
join_cells (const RedactArgs *args, const RedactPlane *plane, const RedactPatch *patch,
    const Columns *columns, global const float4 *cells)
{
  const bool blurs = args->method == REDACT_BLUR;
  const int left = patch->grid.x, last_cell = patch->cells.x - 1;
  const int first = CLAMPED ((int) ((columns->left - left) * patch->slopes.x - 0.5f), 0, last_cell);
  const int last = SMALLER (
      (int) ((columns->right - left) * patch->slopes.x + (blurs ? 0.5f : 1.0f)), last_cell);

  if (args->method == REDACT_FILL)
    return SPREAD (Floats, args->color, columns->components);

  Floats before = spread_cell (plane, columns, cells + first), line = before;

  NO_UNROLL
  for (int i = first + 1; i <= last; i++) {
    const float edge =
        blurs ? i * patch->sizes.x : find_edge (0, patch->steps.x, args->chroma_shifts.x, i);
    const Floats ramp = (columns->centres - left - edge) * (blurs ? patch->slopes.x : 1.0f) + 0.5f;
    const Floats above_zero = LARGER (ramp, 0.0f), after = spread_cell (plane, columns, cells + i);

    line += SMALLER (above_zero, 1.0f) * (after - before);
    before = after;
  }
  return line;
}

/* Paints the run at sample @x, from row @y to before @bottom. */
INLINE void
paint_run (const RedactArgs *args, const RedactPlane *plane, const RedactPatch *patch,
    global const float4 *means, global uchar *out, int x, int y, int bottom)
{
  const Columns columns = find_columns (plane, x);
  const int4 grid = patch->grid;
  const int room = plane->samples - x, last_cell = patch->cells.y - 1;
  const int stride = plane->out_stride, unused_bits = args->unused_bits, shift = plane->shift_y;
  const bool blurs = args->method == REDACT_BLUR;
  const bool is_solid = (!args->is_ellipse && args->feather == 0.0f) ||
      (columns.left >= grid.x && columns.right <= grid.z && y << shift >= grid.y &&
          bottom << shift <= grid.w);
  const Stored inside = CONVERT (STORED, RUN,
      (x + RUN_LANES >= find_sample (plane, patch->bounds.x)) &
          (x + RUN_LANES < find_sample (plane, patch->bounds.z)));
  const int top = grid.y >> shift;
  const float height = patch->sizes.y * (shift ? 0.5f : 1.0f);
  const float slope = blurs ? patch->slopes.y * (1 << shift) : 0.0f;
  global uchar *address = out + plane->out_offset + (size_t) y * stride + x * sizeof (STORED);
  Floats lower = 0.0f;

  /* Stretch j of a mosaic is its row j of cells. In a blur it goes from the centres of row j - 1 to
   * those of row j, so the loop starts early enough to have both. */
  NO_UNROLL
  for (int j = CLAMPED ((int) ((y - top) * slope - 0.5f), 0, last_cell), start = j; y < bottom;
       j++) {
    const int next = blurs
        ? top + (int) ((j + 0.5f) * height + 0.5f)
        : find_edge (grid.y, patch->steps.y, args->chroma_shifts.y, j + 1) >> shift;
    const int end = j < last_cell + blurs ? SMALLER (next, bottom) : bottom;
    const Floats previous = lower;

    if (j <= last_cell && (blurs || y < end))
      lower =
          join_cells (args, plane, patch, &columns, means + patch->first_cell + j * patch->cells.x);

    const Floats rise = j == start ? (Floats) 0.0f : (lower - previous) * slope;
    Floats values = lower + rise * (y - top + 0.5f - (j + 0.5f) * height) + 0.5f;

    NO_UNROLL
    for (; is_solid && room >= RUN && y < end; y++, address += stride, values += rise) {
      STORE (STORED, RUN, address,
          (encode (values, unused_bits) & inside) | (LOAD (STORED, RUN, address) & ~inside));
    }
    NO_UNROLL
    for (; y < end; y++, address += stride, values += rise) {
      const Stored old = load_run (address, room);
      const Floats under = CONVERT (float, RUN, decode (old, unused_bits)) + 0.5f;
      FloatParts m = { is_solid ? (Floats) 1.0f : columns.centres };

      if (!is_solid)
        find_mask (args->is_ellipse, args->feather, patch->outline, (y + 0.5f) * (1 << shift), &m);

      /* Where the mask is 1, not even the rounding may depend on the pixel underneath. */
      const Floats blended = m.all < 1.0f ? under + m.all * (values - under) : values;
      const Stored changed = inside & CONVERT (STORED, RUN, m.all > 0.0f);
      store_run (address, room, (encode (blended, unused_bits) & changed) | (old & ~changed));
    }
  }
}

kernel void
paint (RedactArgs args, global const int *table, global const float4 *means, global const uchar *in,
    global uchar *out)
{
  FOR_EACH_RUN (run, band, SHAPE_CPU ? 1 : (int) get_global_size (0), args.n_bands)
  {
    NO_UNROLL
    for (int index = 0; index < args.n_planes; index++) {
      const RedactPlane plane = args.planes[index];
      const int rows = args.band_rows >> plane.shift_y;
      const int top = band * rows, bottom = SMALLER (top + rows, plane.rows);
      const int left = run * RUN;
      const int right = SHAPE_CPU ? plane.samples : SMALLER (left + RUN, plane.samples);

      if (left >= right)
        continue;
      for (int y = top; y < bottom; y++) {
        copy_bytes (in + plane.in_offset + (size_t) y * plane.in_stride + left * sizeof (STORED),
            out + plane.out_offset + (size_t) y * plane.out_stride + left * sizeof (STORED),
            (right - left) * sizeof (STORED));
      }

      for (int i = table[args.band_starts + band]; i < table[args.band_starts + band + 1]; i++) {
        global const RedactPatch *listed = (global const RedactPatch *) table + table[i];
        const int4 bounds = listed->bounds;
        const int start = find_sample (&plane, bounds.x);
        const int end = SMALLER (find_sample (&plane, bounds.z), right);

        if (end <= left || start >= right)
          continue;

        const RedactPatch patch = *listed;
        NO_UNROLL
        for (int x = SHAPE_CPU ? start : left; x < end; x += RUN) {
          paint_run (&args, &plane, &patch, means, out, x, LARGER (top, bounds.y >> plane.shift_y),
              SMALLER (bottom, bounds.w >> plane.shift_y));
        }
      }
    }
  }
}

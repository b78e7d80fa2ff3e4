/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs of a picture's samples, in their own units, for any format.
 *
 * A picture has one grid of samples, or a second for subsampled chroma. A set of components is a
 * mask of bits, within one grid. */

#include "units.cl"
#include <picture.cl>
#include <subsampling.cl>

/* The set of U and V. */
#define CLV_CHROMA 6
/* A CPU prefetches CLV_BYTES_AHEAD along the row. If the program defines CLV_WRITES_DOWNWARDS,
 * stores prefetch CLV_ROWS_AHEAD further down instead. */
#ifndef CLV_BYTES_AHEAD
#define CLV_BYTES_AHEAD 512
#endif
#define CLV_ROWS_AHEAD 16
/* Runs of fewer bytes do not prefetch, as they would ask for each cache line too often. */
#define CLV_LEAST_FETCHED 32

/* Oclgrind gets vectors wrong where the compiler sees that bytes are swapped. */
#if NATIVE_VECTORS
#define CLV_SWAP_BYTES(words) SWAP_BYTES (words)
#else
#define CLV_SWAP_BYTES(words) ((words) *0x10001 >> 8 & 0xffff)
#endif

/* Neighbours in one row of a grid. */
typedef struct {
  int x;
  int y;
  int lanes;         /* CLV_RUN, or as many chroma samples as that many pixels have. */
  bool is_whole;     /* All those lanes lie in the row, at an address that the shape can take. */
  bool is_mirrored;  /* The lanes go leftwards from @x. Only for reading, with CLV_MIRRORS. */
  bool starts_strip; /* The kernel reads other rows before it goes on with this one. */
} ClvRun;

/* The set of components in @grid, which is 1 for subsampled chroma and 0 for the rest. Padding
 * counts as a fourth component. */
INLINE int
clv_grid_components (Picture picture, int grid)
{
  const int all = has_words (picture) ? 15 : (1 << picture.components) - 1;
  const int subsampled = picture.x_shift ? CLV_CHROMA : 0;

  return grid ? subsampled : all & ~subsampled;
}

/* Whether the CLV_RUN pixels from @x on make a whole run. */
INLINE bool
clv_is_whole (Picture picture, int x)
{
  return x + CLV_RUN <= picture.size.x && (SHAPE_CPU || picture.layout.is_aligned);
}

/* The set of components that share their units with component @c, including @c itself. */
INLINE int
clv_find_sharers (Picture picture, int c)
{
  const int size = SAMPLE_SIZE (picture.sample);

  if (picture.step >= picture.components * size)
    return 15;
  return (1 << c & CLV_CHROMA) && picture.chroma_step > size ? CLV_CHROMA : 1 << c;
}

INLINE global uchar *
clv_unit_address (Picture picture, int c, int x, int y)
{
  const Component at = picture.layout.at[c];

  /* With offsets that cannot wrap around, a CPU's loops only step their pointers. */
  if (SHAPE_CPU)
    return picture.bytes + at.offset - find_place (picture, c) + (long) y * at.stride +
        (long) x * sample_step (picture, c);
  return sample_address (picture, c, x, y) - find_place (picture, c);
}

/* The @lanes units up to @address, from the last to the first. */
INLINE ClvUnits
clv_load_mirrored_run (global const uchar *address, int step, int lanes)
{
#define BACK_FROM(last, i) ((i) <= (last) ? (last) - (i) : (i))
#define MIRRORED(i) BACK_FROM (CLV_RUN - 1, i)
#define HALF_MIRRORED(i) BACK_FROM (CLV_RUN / 2 - 1, i)
#define QUARTER_MIRRORED(i) BACK_FROM (CLV_RUN / 4 - 1, i)
  ClvUnits units = clv_load_whole_run (address - (lanes - 1) * step, step, lanes);

  UNROLL
  for (int i = 0; i < CLV_UNIT_WORDS; i++) {
    const ClvWords words = units.words[i];

    units.words[i] = lanes == CLV_RUN ? CLV_SHUFFLE (uint, words, words, MIRRORED)
        : lanes == CLV_RUN / 2        ? CLV_SHUFFLE (uint, words, words, HALF_MIRRORED)
                                      : CLV_SHUFFLE (uint, words, words, QUARTER_MIRRORED);
  }
  return units;
#undef QUARTER_MIRRORED
#undef HALF_MIRRORED
#undef MIRRORED
#undef BACK_FROM
}

INLINE ClvUnits
clv_load_units (Picture picture, int c, ClvRun run)
{
  const int step = sample_step (picture, c);
  global const uchar *address = clv_unit_address (picture, c, run.x, run.y);

  if (run.lanes * step >= CLV_LEAST_FETCHED || run.starts_strip)
    FETCH_FOR_LATER (address + (run.is_mirrored ? -CLV_BYTES_AHEAD : CLV_BYTES_AHEAD));
#ifdef CLV_MIRRORS
  if (run.is_mirrored)
    return run.is_whole ? clv_load_mirrored_run (address, step, run.lanes)
                        : clv_load_some_units (address, step, -step, run.x + 1);
#endif
  return run.is_whole
      ? clv_load_whole_run (address, step, run.lanes)
      : clv_load_some_units (address, step, step, picture.layout.at[c].width - run.x);
}

/* For each of the @components, the words that its samples lie in. */
INLINE void
clv_read_words (Picture picture, int components, ClvRun run, ClvWords words[4])
{
  ClvUnits units;

  UNROLL
  for (int c = 0; c < 4; c++) {
    if (!(components >> c & 1))
      continue;
    if (!(components & clv_find_sharers (picture, c) & ((1 << c) - 1)))
      units = clv_load_units (picture, c, run);
    words[c] = units.words[find_place (picture, c) / 4 % CLV_UNIT_WORDS];
  }
}

/* The integers, or the bits of the floats, that component @c has in @words. */
INLINE ClvInts
clv_words_to_ints (Picture picture, int c, ClvWords words)
{
  if (SAMPLE_SIZE (picture.sample) == 4)
    return CLV_AS (int, words);

  words = words >> (uint) (find_place (picture, c) % 4 * 8 + picture.shift) & (uint) picture.max;
  return CLV_AS (int, picture.sample == SAMPLE_U16_BE ? CLV_SWAP_BYTES (words) : words);
}

INLINE ClvFloats
clv_words_to_floats (Picture picture, int c, ClvWords words)
{
  if (picture.sample == SAMPLE_F32)
    return CLV_AS (float, words);
  if (picture.sample == SAMPLE_U32)
    return CLV_CONVERT (float, words);
  if (picture.sample == SAMPLE_U16_BE)
    return CLV_CONVERT (float, clv_words_to_ints (picture, c, words));
  return clv_bits_to_floats (words, find_place (picture, c) % 4 * 8 + picture.shift,
      8 * SAMPLE_SIZE (picture.sample) - picture.shift);
}

/* Fills @samples for each of the @components. Lanes past the row's end repeat its last sample. */
INLINE void
clv_read_samples (Picture picture, int components, ClvRun run, ClvFloats samples[4])
{
  ClvWords words[4];

  clv_read_words (picture, components, run, words);
  UNROLL
  for (int c = 0; c < 4; c++) {
    if (components >> c & 1)
      samples[c] = clv_words_to_floats (picture, c, words[c]);
  }
}

/* A GPU clips a byte as it converts it, at no cost. */
#define CLV_CONVERSION_CLIPS(picture) (!SHAPE_CPU && (picture).sample == SAMPLE_U8)

/* Converts @samples to the form that clv_write_samples() takes. For an integer format, the caller
 * must have added 0.5 for rounding, and the values must fit an int. */
INLINE ClvInts
clv_floats_to_ints (Picture picture, ClvFloats samples)
{
#if !SHAPE_CPU
  if (CLV_CONVERSION_CLIPS (picture))
    return convert_int4 (convert_uchar4_sat (samples));
#endif
  return picture.sample == SAMPLE_F32 ? CLV_AS (int, samples) : CLV_CONVERT (int, samples);
}

INLINE ClvWords
clv_place_ints (Picture picture, int c, ClvInts ints)
{
  if (picture.sample == SAMPLE_F32)
    return CLV_AS (uint, ints);

  const bool is_clipped = picture.clipped >> c & 1 || CLV_CONVERSION_CLIPS (picture);
  const ClvWords words = CLV_AS (uint, is_clipped ? ints : CLV_CLIP_INTS (ints, picture.max));
  return (picture.sample == SAMPLE_U16_BE ? CLV_SWAP_BYTES (words) : words)
      << (uint) (find_place (picture, c) % 4 * 8 + picture.shift);
}

INLINE void
clv_store_units (Picture picture, int c, ClvRun run, int width, ClvUnits units)
{
  global uchar *address = clv_unit_address (picture, c, run.x, run.y);

#ifdef CLV_WRITES_DOWNWARDS
  FETCH_FOR_WRITING (address + CLV_ROWS_AHEAD * picture.layout.at[c].stride);
#else
  if (run.lanes * sample_step (picture, c) >= CLV_LEAST_FETCHED)
    FETCH_FOR_WRITING (address + CLV_BYTES_AHEAD);
#endif
  if (run.is_whole)
    clv_store_whole_run (address, sample_step (picture, c), run.lanes, units);
  else
    clv_store_some_units (
        address, sample_step (picture, c), SMALLER (run.lanes, width - run.x), units);
}

#if SHAPE_CPU
/* The entry of @ints for the component that starts at byte @place, or zeros if none of the
 * @components starts there. */
INLINE ClvInts
clv_find_at_place (Picture picture, int components, int place, const ClvInts ints[4])
{
  ClvInts found = 0;

  UNROLL
  for (int c = 0; c < 4; c++)
    found = (components >> c & 1) && find_place (picture, c) == place ? ints[c] : found;
  return found;
}
#endif

/* Stores the @components. Whole units are written, so the set must have every component
 * of its units. */
INLINE void
clv_write_components (Picture picture, int components, ClvRun run, const ClvInts ints[4])
{
  ClvUnits units = { { 0 } };

  UNROLL
  for (int c = 0; c < 4; c++) {
    const int place = find_place (picture, c), sharers = components & clv_find_sharers (picture, c);

    if (!(components >> c & 1))
      continue;
    units.words[place / 4 % CLV_UNIT_WORDS] |= clv_place_ints (picture, c, ints[c]);
    if (sharers >> c > 1)
      continue;
#if SHAPE_CPU
    if (c >= 2 && picture.sample == SAMPLE_U8 && picture.step >= 3 && picture.clipped != 15) {
#define AT(place) clv_find_at_place (picture, components, place, ints)
      units.words[0] = clv_pack_bytes (AT (0), AT (1), AT (2), AT (3));
#undef AT
    }
#endif
    /* Padding has no layout of its own. */
    if (c < picture.components)
      clv_store_units (picture, c, run, picture.layout.at[c].width, units);
    else if (c == 3)
      clv_store_units (picture, 0, run, picture.size.x, units);
    units = (ClvUnits){ { 0 } };
  }
}

/* Whether each pixel's unit holds its luma and, in turns, U or V, as in YUY2. */
INLINE bool
clv_has_pairs (Picture picture)
{
  return picture.x_shift && picture.step > SAMPLE_SIZE (picture.sample);
}

/* Stores the pixels from (@x, @y) on. Subsampled chroma is in the first lanes of @ints, and goes to
 * @chroma_row. Pass -1 to store no subsampled chroma. The @ints must come from
 * clv_floats_to_ints(), or be within the format's range. */
INLINE void
clv_write_samples (
    Picture picture, int x, int y, int chroma_row, bool is_whole, const ClvInts ints[4])
{
  const ClvRun pixels = { x, y, CLV_RUN, is_whole };
  const ClvRun chroma = { x >> picture.x_shift, chroma_row, CLV_RUN >> picture.x_shift, is_whole };

  if (clv_has_pairs (picture)) {
    const ClvInts turns = CLV_SHUFFLE (int, ints[1], ints[2], CLV_ZIP_LOW);
    const ClvUnits units = { { clv_place_ints (picture, 0, ints[0]) |
        clv_place_ints (picture, 1, turns) } };

    clv_store_units (picture, 0, pixels, 2 * picture.layout.at[1].width, units);
    return;
  }
  clv_write_components (picture, clv_grid_components (picture, 0), pixels, ints);
  if (picture.x_shift && chroma_row >= 0)
    clv_write_components (picture, CLV_CHROMA, chroma, ints);
}

/* The upper and the lower row of the pixels that a row of the coarser grid covers. */
INLINE int2
clv_find_pixel_rows (Picture picture, int chroma_row)
{
  return find_pixel_rows (
      chroma_row, picture.y_shift, picture.layout.is_interlaced + 1, picture.size.y);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A row of any format as a flat run of float lanes, and back. The sums see nothing else.
 *
 * A pixel has a lane for each of its CHANNELS. Where the weights are not one of the channels
 * (PAIRED), a pixel has two lanes: its value times its weight, and its weight. */

#include <border.cl>
#include <pixel.cl>
#include <vector.cl>

#include "convolve-args.h"

/* GstClvWeights. */
#define WEIGHTS_NONE 0
#define WEIGHTS_ALPHA_CHANNEL 1
#define WEIGHTS_ALPHA_PLANE 2
#define WEIGHTS_VALIDITY 3

#define PAIRED (WEIGHTS == WEIGHTS_ALPHA_PLANE || WEIGHTS == WEIGHTS_VALIDITY)
#define BY_ALPHA (WEIGHTS == WEIGHTS_ALPHA_CHANNEL || WEIGHTS == WEIGHTS_ALPHA_PLANE)
#define PIXEL_LANES (PAIRED ? 2 : CHANNELS)

/* A transparent pixel's colour keeps this weight, which vanishes beside any visible pixel. Where no
 * pixel is visible, dividing by this weight gives the unweighted result. */
#define HIDDEN_WEIGHT 0x1p-70f

/* A vector has WIDTH lanes, made from SAMPLES samples. */
#if !PAIRED
#define SAMPLES WIDTH
#elif WIDTH == 16
#define SAMPLES 8
#elif WIDTH == 8
#define SAMPLES 4
#else
#define SAMPLES 2
#endif

typedef VECTOR (float, WIDTH) Lanes;
typedef VECTOR (int, WIDTH) LaneMask;
typedef VECTOR (float, SAMPLES) Samples;
typedef VECTOR (int, SAMPLES) SampleInts;
typedef VECTOR (uchar, SAMPLES) SampleBytes;

#if WIDTH == 16
#define REPEAT(type, quad) ((type) (quad, quad, quad, quad))
#define SWIZZLE(lanes, of_16, of_8, of_4) (lanes).of_16
#elif WIDTH == 8
#define REPEAT(type, quad) ((type) (quad, quad))
#define SWIZZLE(lanes, of_16, of_8, of_4) (lanes).of_8
#else
#define REPEAT(type, quad) (quad)
#define SWIZZLE(lanes, of_16, of_8, of_4) (lanes).of_4
#endif

/* A quad is four lanes. SPREAD_WEIGHTS puts the weight of each pixel in all of its lanes. */
#if PAIRED
#define SPREAD_WEIGHTS(lanes) SWIZZLE (lanes, s1133557799bbddff, s11335577, s1133)
#define WEIGHT_LANE_QUAD ((int4) (0, -1, 0, -1))
#elif ALPHA_CHANNEL == 0
#define SPREAD_WEIGHTS(lanes) SWIZZLE (lanes, s000044448888cccc, s00004444, s0000)
#define WEIGHT_LANE_QUAD ((int4) (-1, 0, 0, 0))
#else
#define SPREAD_WEIGHTS(lanes) SWIZZLE (lanes, s33337777bbbbffff, s33337777, s3333)
#define WEIGHT_LANE_QUAD ((int4) (0, 0, 0, -1))
#endif
#define IS_WEIGHT_LANE REPEAT (LaneMask, WEIGHT_LANE_QUAD)
/* Alpha itself is not weighted. */
#define LEAST_WEIGHTS (IS_WEIGHT_LANE ? (Lanes) 1.0f : (Lanes) HIDDEN_WEIGHT)

/* In packed 4:2:2, a word is a sample of luma and one of chroma, and WORD_HALF is the half that the
 * pass takes. In other formats WORD_HALF is -1. */
#define SAMPLE_STEP ((WORD_HALF >= 0 ? 2 : 1) * SAMPLE_SIZE (SAMPLE))
#define HALF_OFFSET (WORD_HALF > 0 ? SAMPLE_SIZE (SAMPLE) : 0)
#define HALF_BITS (8 * SAMPLE_SIZE (SAMPLE))
#define HALF_MASK (SAMPLE == SAMPLE_U8 ? 0xff : 0xffff)
#if WORD_HALF >= 0 && SAMPLE != SAMPLE_U8
#define WORD uint
#else
#define WORD ushort
#endif

/* Whether interpolation has given row @y its result already. */
INLINE bool
is_interpolated (const Pass *pass, global const uint *marks, int y)
{
  return BY_ALPHA && pass->mark && marks[y / MARKED_ROWS] != pass->mark;
}

/* The pixels just outside a row, from both ends in turn. */
INLINE int
halo_pixel (const Pass *pass, int number)
{
  return number & 1 ? pass->in.width + number / 2 : -1 - number / 2;
}

/* Where in its row each sample of a vector lies, counted in samples; -1 for the fill. The
 * functions below take @whole as a constant: the samples lie in order from at[0]. */
typedef struct {
  int at[SAMPLES];
} Columns;

INLINE int
first_sample (int lane)
{
  return PAIRED ? lane >> 1 : lane;
}

INLINE bool
is_inside (const Pass *pass, int lane)
{
  return lane >= 0 && first_sample (lane) + SAMPLES <= pass->in.width * CHANNELS;
}

INLINE Columns
inside_columns (int lane)
{
  Columns columns;
  columns.at[0] = first_sample (lane);
  return columns;
}

INLINE Columns
border_columns (const Pass *pass, int lane)
{
  /* The bias exceeds any halo, and so keeps the dividend positive. */
  const int bias = 1024;
  Columns columns;

  UNROLL
  for (int i = 0; i < SAMPLES; i++) {
    const int sample = first_sample (lane) + i + bias * CHANNELS;
    const int x = apply_border (sample / CHANNELS - bias, pass->in.width, pass->border);
    columns.at[i] = x < 0 ? -1 : x * CHANNELS + sample % CHANNELS;
  }
  return columns;
}

INLINE int
row_lanes (const Pass *pass)
{
  return pass->in.width * PIXEL_LANES;
}

/* Where the vectors that lie wholly inside a row end. */
INLINE int
whole_lanes (const Pass *pass)
{
  return row_lanes (pass) / WIDTH * WIDTH;
}

INLINE size_t
row_offset (Component plane, int y)
{
  return plane.offset + (size_t) (uint) y * (uint) plane.stride;
}

/* A GPU reads a vector at once only if it knows it to be aligned. */
#define BYTES_ARE_ALIGNED (!SHAPE_CPU)
#define FLOATS_ARE_ALIGNED (!SHAPE_CPU && ROWS_ARE_ALIGNED)

INLINE Samples
load_whole (global const uchar *address)
{
  if (SAMPLE == SAMPLE_F32)
    return FLOATS_ARE_ALIGNED ? *(global const Samples *) address : LOAD (float, SAMPLES, address);
  if (SAMPLE_STEP == 1) {
    return CONVERT (float, SAMPLES,
        BYTES_ARE_ALIGNED ? *(global const SampleBytes *) address : LOAD (uchar, SAMPLES, address));
  }

  SampleInts words = CONVERT (int, SAMPLES, LOAD (WORD, SAMPLES, address));
  if (SAMPLE == SAMPLE_U16_BE)
    words = SWAP_BYTES (words);
  if (WORD_HALF >= 0)
    words = (WORD_HALF ? words >> HALF_BITS : words) & HALF_MASK;
  return CONVERT (float, SAMPLES, words >> SHIFT);
}

typedef union {
  Samples vector;
  float at[SAMPLES];
} SampleArray;

INLINE Samples
load_samples (global const uchar *row, const Columns *columns, bool whole, Samples fill)
{
  if (whole)
    return load_whole (row + (size_t) (uint) columns->at[0] * SAMPLE_STEP);

  /* Without branches, a GPU has the loads of many rows under way at once. */
  if (CHANNELS == SAMPLES) {
    const Samples pixel = load_whole (row + max (columns->at[0], 0) * SAMPLE_STEP);
    return columns->at[0] < 0 ? fill : pixel;
  }
  SampleArray samples = { fill };
  UNROLL
  for (int i = 0; i < SAMPLES; i++) {
    const int at = columns->at[i] < 0 ? 0 : columns->at[i];
    const float sample = load_float (row + at * SAMPLE_STEP + HALF_OFFSET, SAMPLE, SHIFT);
    samples.at[i] = columns->at[i] < 0 ? samples.at[i] : sample;
  }
  return samples.vector;
}

/* One of the pass's values for each channel, laid out as the samples of a vector. */
#if PAIRED
#define FOR_SAMPLES(quad) ((Samples) ((quad).x))
#else
#define FOR_SAMPLES(quad) REPEAT (Samples, quad)
#endif

/* Holes are zero, infinite or NaN. The test is on the bits, as a compiler may assume finite
 * floats. */
INLINE SampleInts
is_valid (Samples samples)
{
  const SampleInts magnitude = PASTE (as_int, SAMPLES) (samples) & 0x7fffffff;

  return SAMPLE == SAMPLE_F32 ? (magnitude > 0) & (magnitude < as_int (INFINITY)) : samples > 0.0f;
}

/* @alpha matters only for WEIGHTS_ALPHA_PLANE. */
INLINE Lanes
weigh (Samples samples, Samples alpha)
{
#if WEIGHTS == WEIGHTS_NONE
  return samples;
#elif WEIGHTS == WEIGHTS_ALPHA_CHANNEL
  const Lanes weight = IS_WEIGHT_LANE ? (Lanes) 0.0f : SPREAD_WEIGHTS (samples);
  return samples * (weight + LEAST_WEIGHTS);
#else
  Lanes lanes;
  if (WEIGHTS == WEIGHTS_VALIDITY) {
    lanes.even = is_valid (samples) ? samples : (Samples) 0.0f;
    lanes.odd = is_valid (samples) ? (Samples) 1.0f : (Samples) 0.0f;
  } else {
    lanes.even = samples * (alpha + HIDDEN_WEIGHT);
    lanes.odd = alpha;
  }
  return lanes;
#endif
}

INLINE Lanes
fill_lanes (const Pass *pass)
{
  return weigh (FOR_SAMPLES (pass->fill), 0.0f);
}

/* Row @y is inside the picture. */
INLINE Lanes
load_lanes (const Pass *pass, global const uchar *in, int y, const Columns *columns, bool whole)
{
  const Samples samples =
      load_samples (in + row_offset (pass->in, y), columns, whole, FOR_SAMPLES (pass->fill));
  return weigh (samples,
      WEIGHTS == WEIGHTS_ALPHA_PLANE
          ? load_samples (in + row_offset (pass->alpha, y), columns, whole, 0.0f)
          : 0.0f);
}

/* Row @y has been through apply_border(). */
INLINE Lanes
load_lanes_or_fill (
    const Pass *pass, global const uchar *in, int y, const Columns *columns, bool whole)
{
  const Lanes lanes = load_lanes (pass, in, y < 0 ? 0 : y, columns, whole);

  return y < 0 ? fill_lanes (pass) : lanes;
}

/* Rounds to nearest, with ties to even so that there is no bias, and clamps to the samples'
 * range. */
INLINE SampleInts
round_samples (Samples samples)
{
  /* Adding 2^23 leaves the rounded value in the low bits. The second clamp at 0 lets the compiler
   * see a saturating pack. */
  const Samples shifted = (samples > 0.0f ? samples : (Samples) 0.0f) + 0x1p23f;
  SampleInts whole = PASTE (as_int, SAMPLES) (shifted) - 0x4b000000;
  whole = whole < MAX_VALUE ? whole : (SampleInts) MAX_VALUE;
  return whole > 0 ? whole : (SampleInts) 0;
}

INLINE SampleBytes
round_to_bytes (Samples samples)
{
#if NATIVE_VECTORS && defined(__AVX2__) && SAMPLES == 16
  /* The packs saturate, but a float beyond the integers would turn negative. */
  samples = samples < 255.0f ? samples : (Samples) 255.0f;
  const short16 words = __builtin_ia32_packssdw256 (
      __builtin_ia32_cvtps2dq256 (samples.lo), __builtin_ia32_cvtps2dq256 (samples.hi));
  return as_uchar16 (as_uint4 (__builtin_ia32_packuswb128 (words.lo, words.hi)).xzyw);
#else
  return CONVERT (uchar, SAMPLES, round_samples (samples));
#endif
}

INLINE void
store_whole (global uchar *address, Samples samples)
{
  if (SAMPLE == SAMPLE_F32 && FLOATS_ARE_ALIGNED) {
    *(global Samples *) address = samples;
  } else if (SAMPLE == SAMPLE_F32) {
    STORE (float, SAMPLES, address, samples);
  } else if (SAMPLE_STEP == 1 && BYTES_ARE_ALIGNED) {
    *(global SampleBytes *) address = PASTE (PASTE (convert_uchar, SAMPLES), _sat_rte) (samples);
  } else if (SAMPLE_STEP == 1) {
    STORE (uchar, SAMPLES, address, round_to_bytes (samples));
  } else {
    const SampleInts values = round_samples (samples);
    VECTOR (WORD, SAMPLES)
    words =
        CONVERT (WORD, SAMPLES, SAMPLE == SAMPLE_U16_BE ? SWAP_BYTES (values) : values << SHIFT);
    if (WORD_HALF == 0)
      words |= LOAD (WORD, SAMPLES, address) & (WORD) ~HALF_MASK;
    if (WORD_HALF == 1)
      words = words << (WORD) HALF_BITS | (LOAD (WORD, SAMPLES, address) & (WORD) HALF_MASK);
    STORE (WORD, SAMPLES, address, words);
  }
}

INLINE void
store_some (global uchar *address, Samples samples, int count)
{
  const SampleArray values = {
    SAMPLE == SAMPLE_F32 ? samples : CONVERT (float, SAMPLES, round_samples (samples))
  };

  UNROLL
  for (int i = 0; i < SAMPLES; i++) {
    global uchar *place = address + i * SAMPLE_STEP + HALF_OFFSET;

    if (i < count && SAMPLE == SAMPLE_F32)
      *(global float *) place = values.at[i];
    else if (i < count)
      store_integer (place, SAMPLE, SHIFT, (uint) values.at[i]);
  }
}

INLINE Samples
values_of (Lanes sums)
{
#if PAIRED
  return sums.even;
#else
  return sums;
#endif
}

INLINE Samples
weights_of (Lanes sums)
{
  return values_of (SPREAD_WEIGHTS (sums));
}

/* Divides the weights out of @sums. Only WEIGHTS_VALIDITY uses @input, the unfiltered samples. */
INLINE Samples
unweigh (const Pass *pass, Lanes sums, Samples input)
{
  const Samples values = values_of (sums), weights = weights_of (sums);

#if WEIGHTS == WEIGHTS_NONE
  return values;
#elif WEIGHTS == WEIGHTS_VALIDITY
  /* Weights that may cancel cannot be divided by: there, holes take the centre's value. */
  if (pass->has_negative_taps)
    return values + (pass->gain - weights) * input;
  return weights > 0.0f ? values / weights * pass->gain : input;
#else
#if PAIRED
  return values / (weights + HIDDEN_WEIGHT);
#elif SHAPE_CPU
  return values / ((IS_WEIGHT_LANE ? (Lanes) 0.0f : weights) + LEAST_WEIGHTS);
#else
  /* A GPU divides once for all of a pixel's channels. */
  return IS_WEIGHT_LANE ? sums : values * (1.0f / (weights + HIDDEN_WEIGHT));
#endif
#endif
}

/* Turns the sums of the vector at @lane of row @y into output. A pass that @only_filters has no
 * amount, bias, offset or copied channel, and never looks at the input again. */
INLINE void
store_result (const Pass *pass, global const uchar *in, global uchar *out, int y, int lane,
    Lanes sums, bool whole, bool only_filters)
{
  global uchar *row = out + row_offset (pass->out, y);
  const int count = pass->in.width * CHANNELS - first_sample (lane);
  Samples result;

  if (only_filters) {
    result = unweigh (pass, sums, 0.0f);
  } else {
    Columns columns;
    UNROLL
    for (int i = 0; i < SAMPLES; i++)
      columns.at[i] = whole || i < count ? first_sample (lane) + i : -1;
    const Samples input = load_samples (in + row_offset (pass->in, y), &columns, whole, 0.0f);

    result = unweigh (pass, sums, input) + FOR_SAMPLES (pass->bias);
    if (pass->amount != -1.0f) {
      const Samples detail = input - result;

      result = input + pass->amount * detail;
      if (pass->threshold > 0.0f)
        result = MAGNITUDE (detail) <= pass->threshold ? input : result;
    }
    result += FOR_SAMPLES (pass->offset);
#if WEIGHTS == WEIGHTS_VALIDITY
    result = is_valid (input) ? result : input;
#elif !PAIRED
    result = REPEAT (SampleInts, pass->is_copied) ? input : result;
#endif

    /* Where negative taps cancel alpha, the result of the earlier unweighted pass stays. */
    if (BY_ALPHA && pass->has_negative_taps) {
      const Samples alpha = weights_of (sums), earlier = load_samples (row, &columns, whole, 0.0f);
      result = alpha > pass->no_alpha || alpha < -pass->no_alpha ? result : earlier;
    }
  }

  global uchar *address = row + (size_t) (uint) first_sample (lane) * SAMPLE_STEP;
  if (whole)
    store_whole (address, result);
  else
    store_some (address, result, count);
}

/* As store_result(), for any vector that starts inside the row. */
INLINE void
store_any_result (
    const Pass *pass, global const uchar *in, global uchar *out, int y, int lane, Lanes sums)
{
  if (is_inside (pass, lane))
    store_result (pass, in, out, y, lane, sums, true, pass->only_filters);
  else
    store_result (pass, in, out, y, lane, sums, false, pass->only_filters);
}

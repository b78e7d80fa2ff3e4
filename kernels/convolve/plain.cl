/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every filter on every format, in as little code as possible, so that it compiles quickly.
 *
 * A band of one channel is read into a plane of floats with its borders, filtered down the columns
 * and along the rows, and written. Where samples have weights, the weights are filtered first, in
 * the same steps. The steps share one kernel, since some drivers take long to link each kernel. */

#include <border.cl>
#include <lanes.cl>
#include <subsampling.cl>

#include "channel-args.h"

/* A mask is blended in as the results are written, which saves compiling its own program. */
#if MASKED
#include "../common/mask/mask.cl"
#endif

/* A transparent pixel keeps this weight, so that a wholly transparent area is filtered
 * unweighted. */
#define HIDDEN_WEIGHT 0x1p-70f
/* Taps are summed in batches, since the rounding of one long sum would show in 16 bits. */
#define BATCH 32

INLINE float
load_sample (const Channel *channel, global const uchar *in, Component component, int x, int y)
{
  return load_float (in + sample_offset (component, x, y), channel->sample, channel->unused_bits);
}

/* The mean of a sample's pixels, from 0 to 1. */
INLINE float
load_alpha (const Channel *channel, global const uchar *in, int x, int y)
{
  const int2 rows = find_pixel_rows (y, channel->shift_y, channel->n_fields, channel->alpha.height);
  const int count = channel->shift_x ? 4 : 1;
  float sum = 0.0f;

  NO_UNROLL
  for (int i = 0; i < count; i++) {
    sum += load_sample (channel, in, channel->alpha,
        SMALLER ((x << channel->shift_x) + (i & 1), channel->alpha.width - 1),
        i < 2 ? rows.x : rows.y);
  }
  return sum * (channel->shift_x ? 0.25f : 1.0f) * (1.0f / channel->max_value);
}

/* Holes are zero, infinite or NaN. */
INLINE bool
is_hole (const Channel *channel, float sample)
{
  const int magnitude = as_int (sample) & 0x7fffffff;

  return channel->by_validity && (magnitude == 0 || magnitude >= as_int (INFINITY));
}

/* The weight of the sample (x, y) or, with @takes_sample, the sample times its weight. An @x or @y
 * of -1 means the fill. */
INLINE float
read_weighted (const Channel *channel, const PlainBand *band, bool takes_sample,
    global const uchar *in, global const float *mask, int x, int y)
{
  if (x < 0 || y < 0)
    return takes_sample ? band->fill * (channel->by_alpha ? HIDDEN_WEIGHT : 1.0f) : 0.0f;

  const float sample = load_sample (channel, in, channel->in, x, y);
  if (band->division == DIVIDE_BY_NOTHING)
    return sample;

  float weight = channel->by_mask ? mask[(size_t) y * ((channel->in.width + 7) & ~7) + x] : 1.0f;
  if (channel->by_alpha) {
    weight *= load_alpha (channel, in, x, y) +
        (takes_sample || band->division == DIVIDE_BY_COVERAGE ? HIDDEN_WEIGHT : 0.0f);
  }
  /* A NaN without weight stays out of the sums. */
  if (weight == 0.0f || is_hole (channel, sample))
    return 0.0f;
  return takes_sample ? weight * sample : weight;
}

/* Makes SUMS runs that lie @spacing apart, which keeps more multiply-adds under way than one. */
INLINE void
filter_runs (global const float *from, long stride, global const float *taps, int radius,
    int spacing, global float *to)
{
  floatn sums[SUMS] = { 0.0f };

  NO_UNROLL
  for (int k = 0; k <= 2 * radius;) {
    const int end = SMALLER (k + BATCH, 2 * radius + 1);
    floatn batch[SUMS] = { 0.0f };

    NO_UNROLL
    for (; k < end; k++, from += stride) {
      UNROLL
      for (int i = 0; i < SUMS; i++)
        batch[i] += taps[k] * LOAD_LANES (float, from + i * spacing);
    }
    UNROLL
    for (int i = 0; i < SUMS; i++)
      sums[i] += batch[i];
  }
  UNROLL
  for (int i = 0; i < SUMS; i++)
    *(global floatn *) (to + i * spacing) = sums[i];
}

INLINE void
write_result (const Channel *channel, const PlainBand *band, global const uchar *in,
    global uchar *out, int x, int y, float sum, float total, float m)
{
  const float input = load_sample (channel, in, channel->in, x, y);
  float result = sum;

  if (band->division == DIVIDE_BY_ALPHA) {
    /* Where negative taps cancel alpha, the result of the unweighted pass before this one stays. */
    if (channel->has_negative_taps && MAGNITUDE (total) <= band->no_alpha)
      return;
    result = sum / (total + HIDDEN_WEIGHT);
  } else if (band->division == DIVIDE_BY_COVERAGE && channel->has_negative_taps) {
    result = sum + (channel->gain - total) * input;
  } else if (band->division == DIVIDE_BY_COVERAGE) {
    result = total > 0.0f ? sum / total * (channel->by_alpha ? 1.0f : channel->gain)
                          : input - channel->bias;
  }
  result += channel->bias;

  if (channel->amount != -1.0f) {
    const float detail = input - result;

    result = channel->amount == 0.0f || MAGNITUDE (detail) <= channel->threshold
        ? input
        : input + channel->amount * detail;
  }
  result = is_hole (channel, input) ? input : result + channel->offset;

  /* Adding 2^23 rounds ties to even, so that there is no bias. */
  const bool is_float = channel->sample == SAMPLE_F32;
  const int stored = is_float ? SAMPLE_U32 : channel->sample;

  result = is_float
      ? result
      : (float) (as_uint (CLAMPED (result, 0.0f, channel->max_value) + 0x1p23f) & 0xffff);
  if (m < 1.0f && result != input)
    result = input + m * (result - input);

  const uint bits =
      is_float ? as_uint (result) : (as_uint (result + 0x1p23f) & 0xffff) << channel->unused_bits;
  store_integer (out + sample_offset (channel->out, x, y), stored, 0,
      m > 0.0f ? bits : load_integer (in + sample_offset (channel->in, x, y), stored, 0));
}

#if MASKED
#define MASK_PARAMETERS \
  , MaskArgs mask, global const uint *table, global const float *matte, global const uint *trail
#define MASK_ARGUMENTS , mask, table, matte, trail
#else
#define MASK_PARAMETERS
#define MASK_ARGUMENTS
#endif

/* Does @step for the places from @x up to @end in row @y. Reading takes the mask as @from. Writing
 * takes the sums as @from and the totals as @to.
 *
 * PoCL compiles a kernel's own body three times, but a function that it calls only once. */
#if SHAPE_CPU
OUT_OF_LINE
#else
INLINE
#endif
void
do_step (Channel channel, PlainBand band, int step, int width, int x, int end, int y,
    global const uchar *in, global const float *taps, global const float *from, global float *to,
    global uchar *out MASK_PARAMETERS)
{
  for (; x < end; x += LANES) {
    const int at = y * channel.pitch + x, count = SMALLER (LANES, width - x);

    if (step == STEP_WRITE) {
      const int row = (band.top + y) * channel.n_fields + band.field;
      union {
        float8 all;
        float at[8];
      } m = { (float8) 1.0f };

#if MASKED
      const MaskRow mask_row =
          make_mask_row (mask, table, matte, trail, channel.shift_x, channel.shift_y, row);
      m.all = mask_of_samples (&mask_row, x & -MASK_RUN);
#endif
      NO_UNROLL
      for (int i = 0; i < count; i++)
        write_result (
            &channel, &band, in, out, x + i, row, from[at + i], to[at + i], m.at[(x + i) % 8]);
    } else if (step >= STEP_FILTER_COLUMNS) {
      const bool is_vertical = step == STEP_FILTER_COLUMNS;

      filter_runs (from + at, is_vertical ? channel.pitch : 1,
          taps + (is_vertical ? band.taps_y : band.taps_x),
          is_vertical ? band.radius_y : band.radius_x, width, to + at);
    } else {
      const int row = apply_border (band.top + y - band.radius_y, band.field_rows, band.border);

      NO_UNROLL
      for (int i = 0; i < count; i++) {
        to[at + i] = read_weighted (&channel, &band, step == STEP_READ_SAMPLES, in, from,
            apply_border (x + i - band.radius_x, channel.in.width, band.border),
            row < 0 ? -1 : row * channel.n_fields + band.field);
      }
    }
  }
}

kernel void
convolve_plainly (Channel channel, PlainBand band, int step, int width, int height,
    global const uchar *in, global const float *taps, global const float *from, global float *to,
    global uchar *out MASK_PARAMETERS)
{
  FOR_EACH_RUN (x, y, SHAPE_CPU ? 1 : width, height)
  {
    do_step (channel, band, step, width, x, SHAPE_CPU ? width : x + 1, y, in, taps, from, to,
        out MASK_ARGUMENTS);
  }
}

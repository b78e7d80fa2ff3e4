/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One channel of a frame into a plane of weighted floats, and back (gst/convolve/weighted.h). */

#include <lane-loads.cl>
#include <subsampling.cl>

#include "channel-args.h"

/* A transparent pixel keeps this weight, so that a wholly transparent area is filtered
 * unweighted. */
#define HIDDEN_WEIGHT 0x1p-60f

#define RUN_OF(plane, channel, x, y) \
  (*(global floatn *) ((plane) + (size_t) (y) * (channel).pitch + (x)))

INLINE floatn
load_samples (global const uchar *in, const Channel *channel, Component samples, int x, int y)
{
  return samples_to_floats (load_lanes (in + sample_offset (samples, x, y), samples.step, SAMPLE,
                                channel->unused_bits, samples.width - x),
      SAMPLE);
}

/* The mean of each sample's pixels, from 0 to 1. No format with alpha has chroma of more than two
 * pixels across. */
INLINE floatn
load_alpha (global const uchar *in, const Channel *channel, int x, int y)
{
  const Component alpha = channel->alpha;
  const int2 rows = find_pixel_rows (y, channel->shift_y, channel->n_fields, alpha.height);
  FloatLanes sums;

  if (channel->shift_x == 0)
    return load_samples (in, channel, alpha, x, y) * (1 / channel->max_value);

  for (int i = 0; i < LANES; i++) {
    const int left = SMALLER (2 * (x + i), alpha.width - 1),
              right = SMALLER (left + 1, alpha.width - 1);

#define ALPHA_AT(x, y) load_integer (in + sample_offset (alpha, x, y), SAMPLE, channel->unused_bits)
    sums.at[i] = ALPHA_AT (left, rows.x) + ALPHA_AT (right, rows.x) + ALPHA_AT (left, rows.y) +
        ALPHA_AT (right, rows.y);
#undef ALPHA_AT
  }
  return sums.all * (0.25f / channel->max_value);
}

INLINE intn
is_valid (floatn samples)
{
  return is_finite (samples) & (samples != 0.0f);
}

/* Writes the weights or, with @takes_samples, the samples times the weights. */
kernel void
weigh (global const uchar *in, Channel channel, global const float *mask, int takes_samples,
    global float *products)
{
  FOR_EACH_RUN (x, y, channel.in.width, channel.in.height)
  {
    floatn weights = channel.by_mask ? RUN_OF (mask, channel, x, y) : 1.0f, samples = 1.0f;

    if (channel.by_alpha)
      weights *= load_alpha (in, &channel, x, y) + HIDDEN_WEIGHT;
    if (takes_samples || channel.by_validity)
      samples = load_samples (in, &channel, channel.in, x, y);
    if (channel.by_validity)
      weights = is_valid (samples) ? weights : 0.0f;
    /* A NaN without weight stays out of the sums. */
    if (takes_samples)
      weights = weights > 0.0f ? weights * samples : 0.0f;
    RUN_OF (products, channel, x, y) = weights;
  }
}

INLINE floatn
find_filtered (const Channel *channel, floatn input, floatn sums, floatn totals)
{
  /* Weights that may cancel cannot be divided by, so the missing weight goes to the centre's
   * value. */
  if (channel->has_negative_taps)
    return sums + (channel->gain - totals) * input + channel->bias;

  /* With weighting by alpha, the gain goes to alpha alone. */
  const float gain = channel->by_alpha ? 1.0f : channel->gain;
  return totals > 0.0f ? sums / totals * gain + channel->bias : input;
}

INLINE void
store_samples (global uchar *out, const Channel *channel, int x, int y, floatn values)
{
  global uchar *first = out + sample_offset (channel->out, x, y);
  const IntLanes bits = { SAMPLE == SAMPLE_F32
        ? LANES_AS (int, values)
        : CONVERT_LANES (int, CLAMPED (values, 0.0f, channel->max_value) + 0.5f) };

  UNROLL
  for (int i = 0; i < LANES; i++) {
    if (x + i < channel->out.width) {
      store_integer (first + i * channel->out.step, SAMPLE == SAMPLE_F32 ? SAMPLE_U32 : SAMPLE,
          channel->unused_bits, bits.at[i]);
    }
  }
}

kernel void
unweigh (global const uchar *in, Channel channel, global const float *sums,
    global const float *totals, global uchar *out)
{
  FOR_EACH_RUN (x, y, channel.in.width, channel.in.height)
  {
    const floatn input = load_samples (in, &channel, channel.in, x, y);
    floatn result = input;

    if (channel.amount != 0.0f) {
      result = find_filtered (
          &channel, input, RUN_OF (sums, channel, x, y), RUN_OF (totals, channel, x, y));
    }
    if (channel.amount != 0.0f && channel.amount != -1.0f) {
      const floatn detail = input - result;
      result = MAGNITUDE (detail) <= channel.threshold ? input : input + channel.amount * detail;
    }
    result += channel.offset;
    if (channel.by_validity)
      result = is_valid (input) ? result : input;
    store_samples (out, &channel, x, y, result);
  }
}

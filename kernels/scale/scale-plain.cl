/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every conversion, in as little code as possible, so that it compiles quickly.
 *
 * A pass has one tile, and each of its bands takes two launches. The first filters each channel
 * down its columns into a plane of floats. The second filters those along the rows, mixes them and
 * stores the result. They share one kernel, since some drivers take long to link each. */

#include "scale-plan.cl"
#include <lanes.cl>

INLINE float
load_source (global const uchar *in, const Job *job, const Source *source, int x, int y)
{
  const float value = source->role < ROLE_WEIGHT ? load_sample (in, job, source->own, x, y) : 1.0f;

  if (source->role == ROLE_PLAIN)
    return value;

  const float alpha = source->is_subsampled
      ? load_chroma_alpha (in, job, source->alpha, source->chroma, x, y)
      : load_sample (in, job, source->alpha, x, y);
  return value * ALPHA_TO_WEIGHT (job, alpha);
}

/* Makes @count values from the input column @x on, for the output row @y. */
INLINE void
filter_columns (global const uchar *in, const Job *job, const Source *source,
    global const int *table, Axis axis, int x, int y, int count, global float *sums)
{
  const int top = find_span (table, axis.spans, y / BAND_ROWS).x;
  global const float *weights = (global const float *) table + axis.weights + y;
  float anchors[LANES];

  /* The anchor comes first, as the tap number -1. */
  NO_UNROLL
  for (int k = -1; k < axis.n_taps; k++) {
    const int row = top + (k < 0 ? table[axis.anchors + y] : table[axis.firsts + y] + k);
    const float weight = k < 0 ? 0.0f : weights[k * axis.pitch];

    NO_UNROLL
    for (int i = 0; i < count; i++) {
      const float value = load_source (in, job, source, x + i, row);

      if (k < 0)
        sums[i] = anchors[i] = value;
      else
        sums[i] += weight * (value - anchors[i]);
    }
  }
}

INLINE float
filter_row (global const int *table, global const Axis *axis, int x, global const float *line)
{
  global const float *weights = (global const float *) table + axis->weights + x;
  global const float *taps = line + table[axis->firsts + x];
  const float anchor = line[table[axis->anchors + x]];
  float sum = 0.0f;

  NO_UNROLL
  for (int k = 0; k < axis->n_taps; k++)
    sum += weights[k * axis->pitch] * (taps[k] - anchor);
  return anchor + sum;
}

/* @lines has a line of @pitch floats for each channel. */
INLINE void
finish_pixel (global uchar *out, const Job *job, global const int *table, global const Pass *pass,
    int x, int y, global const float *lines, int pitch)
{
  float4 mixed = 0.0f;
  float weight = 1.0f;
  uint word = 0;

  NO_UNROLL
  for (int c = 0; c < pass->n_channels; c++) {
    global const Channel *channel = &pass->channels[c];
    const float4 gains =
        (float4) (channel->gains[0], channel->gains[1], channel->gains[2], channel->gains[3]);
    float value = filter_row (table, &channel->x, x, lines + c * pitch);

    if (channel->role == ROLE_WEIGHTED)
      value /= weight;
    else
      weight = value;
    /* A NaN stays out of the targets that it has no share in. */
    mixed += gains != 0.0f ? gains * value : (float4) 0.0f;
  }

  NO_UNROLL
  for (int t = 0; t < pass->n_targets; t++, mixed = mixed.yzwx) {
    global const Target *target = &pass->targets[t];
    const float value = mixed.x + target->bias;

    word |= job->out_sample == SAMPLE_F32
        ? as_uint (value)
        : target->set_bits | (uint) CLAMPED (value, 0.0f, job->out_max) << target->bit;
    if (target->word_size > 0) {
      store_word (
          out + sample_offset (target->place, job->transposes ? y : x, job->transposes ? x : y),
          job, target->word_size, word);
      word = 0;
    }
  }
}

/* Filters the columns of the channel @number, which reads @own, or finishes the band if that is -1.
 * @lines has a line of @pitch floats for each channel of each row. */
kernel void
scale_plainly (global const uchar *in, Components components, global uchar *out,
    global const int *table, Job job, global float *lines, int pitch, int band, int number,
    Component own, int width, int height)
{
  global const Pass *pass = find_pass (table, &job, band);
  global const Channel *channel = &pass->channels[LARGER (number, 0)];
  const int top = (band - pass->first_band) * BAND_ROWS;
  int weight = LARGER (number, 0);

  while (pass->channels[weight].role == ROLE_WEIGHTED)
    weight--;

  const Source source = { own, components.at[ALPHA], components.at[1], channel->role,
    pass->channels[weight].role == ROLE_CHROMA_WEIGHT };

  FOR_EACH_RUN (x, y, width, height)
  {
    global float *row = lines + y * pass->n_channels * pitch;
    const int count = SMALLER (LANES, width - x);

    if (number >= 0) {
      filter_columns (in, &job, &source, table, channel->y,
          find_span (table, channel->x.spans, 0).x + x, top + y, count, row + number * pitch + x);
    } else {
      NO_UNROLL
      for (int i = 0; i < count; i++)
        finish_pixel (out, &job, table, pass, x + i, top + y, row, pitch);
    }
  }
}

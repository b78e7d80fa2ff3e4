/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What all three kernels share: the plan of gst/scale/plan.h, which explains each field. Formats
 * are arguments and not build options, so one program serves many. */

#include <pixel.cl>

#define MAX_PASSES 8
#define MAX_CHANNELS 5
#define ALPHA 3

#define ROLE_PLAIN 0
#define ROLE_WEIGHTED 1
#define ROLE_WEIGHT 2
#define ROLE_CHROMA_WEIGHT 3

/* The weight of a transparent pixel. Where all are transparent, they give their plain mean. */
#define LEAST_WEIGHT 0x1p-40f

typedef struct {
  int spans;
  int firsts;
  int anchors;
  int weights;
  int pair_counts;
  int pitch;
  int n_taps;
  int is_copy;
} Axis;

typedef struct {
  Axis x;
  Axis y;
  int component;
  int role;
  float gains[4];
} Channel;

typedef struct {
  Component place;
  float bias;
  int bit;
  int word_size;
  uint set_bits;
} Target;

typedef struct {
  Target targets[4];
  Channel channels[MAX_CHANNELS];
  int n_targets;
  int n_channels;
  int width;
  int height;
  int tile_width;
  int first_band;
  int keeps_bytes;
} Pass;

typedef struct {
  int band_ends[MAX_PASSES];
  int in_sample;
  int in_shift;
  int out_sample;
  float out_max;
  float weight_gain;
  float weight_bias;
  int n_fields;
  int transposes;
} Job;

/* What a channel reads. */
typedef struct {
  Component own;
  Component alpha;
  Component chroma;
  int role;
  bool is_subsampled; /* Its weight is the mean alpha over a chroma sample. */
} Source;

INLINE global const Pass *
find_pass (global const int *table, const Job *job, int band)
{
  int index = 0;

  UNROLL
  for (int i = 0; i < MAX_PASSES - 1; i++)
    index += band >= job->band_ends[i];
  return (global const Pass *) table + index;
}

/* The first input position that a tile reads, and how many it reads. */
INLINE int2
find_span (global const int *table, int spans, int tile)
{
  return (int2) (table[spans + 2 * tile], table[spans + 2 * tile + 1]);
}

#define ALPHA_TO_WEIGHT(job, alpha) \
  LARGER ((alpha) * (job)->weight_gain + (job)->weight_bias, LEAST_WEIGHT)

INLINE float
load_sample (global const uchar *in, const Job *job, Component component, int x, int y)
{
  return load_float (in + sample_offset (component, x, y), job->in_sample, job->in_shift);
}

/* The mean alpha of the pixels that share the sample (x, y) of @chroma, which has half the width.
 */
INLINE float
load_chroma_alpha (
    global const uchar *in, const Job *job, Component alpha, Component chroma, int x, int y)
{
  const bool has_half_height = chroma.height < alpha.height;
  const int field = y & (job->n_fields - 1);
  const int top = has_half_height ? SMALLER (2 * y - field, alpha.height - 1) : y;
  const int below = has_half_height && top + job->n_fields < alpha.height ? job->n_fields : 0;
  float sum = 0;

  NO_UNROLL
  for (int i = 0; i < 4; i++)
    sum += load_sample (
        in, job, alpha, SMALLER (2 * x + (i & 1), alpha.width - 1), top + (i >> 1) * below);
  return sum / 4;
}

INLINE void
store_word (global uchar *address, const Job *job, int size, uint word)
{
  if (size == 1) {
    *address = word;
  } else if (size == 2) {
    *(global ushort *) address = job->out_sample == SAMPLE_U16_BE ? SWAP_BYTES (word) : word;
  } else if (size == 4) {
    *(global uint *) address = word;
  } else {
    address[0] = word;
    address[1] = word >> 8;
    address[2] = word >> 16;
  }
}

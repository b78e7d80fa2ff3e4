/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits each model of the grey to one frame's block means, in spite of outliers.
 *
 * find_gates() fits a model to a spread of the blocks, and sets the gate: how far from that fit a
 * block may lie. gated_moments() then sums all the blocks that pass, for the host to merge with
 * other frames and solve in double. The last variable is the residual, not the grey, so that
 * float sums lose nothing of a close fit. */

#include "../common/moments/runs.cl"
#include "models.cl"

typedef floatn Values;

INLINE floatn
read_samples (const Source *source, int x, int y, int remaining, floatn sample[VARIABLES])
{
  const floatn distance = read_residual (source, x, remaining, sample);

  return distance <= source->gate.limit ? read_plane (source, PLANE_WEIGHT, x, remaining) : 0;
}

#include "../common/moments/moments.cl"

/* The search reads up to this many stretches of neighbouring blocks. */
#define STRETCHES 384
#define STRETCH 8

INLINE int
searched_count (const Source *source)
{
  return source->count < STRETCHES * STRETCH ? source->count : STRETCHES * STRETCH;
}

/* Stretches are evenly spread, but jittered so that they do not line up in columns. */
INLINE int
searched_block (const Source *source, int number)
{
  if (source->count <= STRETCHES * STRETCH)
    return number;

  const uint stretch = number / STRETCH, jitter = stretch * 157 % 256;
  const ulong position = (ulong) (stretch * 256 + jitter) * (source->count / STRETCH);
  return (int) (position / (STRETCHES * 256)) * STRETCH + number % STRETCH;
}

/* A block like the one before says nothing new, and a flat background must not outvote the rest. */
INLINE floatn
search_weight (const Source *source, int block, int remaining)
{
  const floatn weight = read_plane (source, PLANE_WEIGHT, block, remaining);
  floatn change = 0;

  if (block < STRETCH)
    return LANE_NUMBERS < remaining ? weight : 0;
  UNROLL
  for (int plane = PLANE_RED; plane <= PLANE_BLUE; plane++) {
    change += MAGNITUDE (read_plane (source, plane, block, remaining) -
        read_plane (source, plane, block - 1, remaining));
  }
  return LANE_NUMBERS < remaining ? (change > 0.05f * GST_CLV_LEVEL ? weight : weight / 64) : 0;
}

#define FOR_EACH_SEARCHED(number, source) \
  for (int number = get_local_id (0) * LANES; number < searched_count (source); \
       number += ITEMS * LANES)

/* A work-item reads only the weights that it wrote. Local memory is the faster place for them, and
 * a device that allows so large a group has enough of it. */
#if ITEMS >= 256
#define WEIGHTS_SPACE local
#define OWN(number) (number)
#else
#define WEIGHTS_SPACE private
#define OWN(number) ((number) / (ITEMS * LANES))
#endif

/* log2 to within 0.01, without a library call. */
INLINE floatn
rough_log2 (floatn x)
{
  const intn bits = LANES_AS (int, x);
  const floatn fraction = CONVERT_LANES (float, bits & 0x7fffff) * 0x1p-23f;

  return CONVERT_LANES (float, (bits >> 23) - 127) + fraction * (1.346f - 0.346f * fraction);
}

/* The loss is the logarithm of the squared residual, which outliers hardly move. Returns the
 * deviation of Gaussian noise with the same mean loss. */
INLINE float
measure_loss (Source *source, WEIGHTS_SPACE const floatn *weights, local float *scratch)
{
  const float negligible = GST_CLV_NEGLIGIBLE_RESIDUAL;
  floatn loss = 0, weight = 0, sample[VARIABLES];

  FOR_EACH_SEARCHED (number, source)
  {
    const int block = searched_block (source, number);
    const floatn distance = read_residual (source, block, source->count - block, sample);

    loss += weights[OWN (number)] * rough_log2 (distance * distance + negligible * negligible);
    weight += weights[OWN (number)];
  }

  float sums[2] = { LANES_SUM (loss), LANES_SUM (weight) };
  sum_over_group (sums, 2, scratch);
  source->gate.loss = sums[0];
  source->gate.loss_weight = sums[1];
  return sums[1] > 0 ? DEVIATION_PER_GEOMETRIC_MEAN * exp2 (0.5f * sums[0] / sums[1]) : 0;
}

/* Adds the least-squares fit of the residuals to @gate, and moves @centre to the inputs' mean.
 * Damping leaves the gains as they are along directions in which the colours do not vary. */
INLINE void
improve_fit (Gate *gate, float centre[VARIABLES], const float sums[SUMS])
{
  float mean[VARIABLES], system[GST_CLV_MAX_INPUTS][VARIABLES], step[GST_CLV_MAX_INPUTS];
  int t = VARIABLES + 1;

  UNROLL
  for (int i = 0; i < VARIABLES; i++)
    mean[i] = sums[i + 1] / sums[0];
  UNROLL
  for (int i = 0; i < GST_CLV_MAX_INPUTS; i++) {
    UNROLL
    for (int j = i; j < VARIABLES; j++, t++) {
      const float product = sums[t] / sums[0];
      system[i][j] = product - mean[i] * mean[j] + (i == j ? 4e-6f * product + 1e-9f : 0);
    }
  }

  UNROLL
  for (int pivot = 0; pivot < GST_CLV_MAX_INPUTS; pivot++) {
    UNROLL
    for (int i = pivot + 1; i < GST_CLV_MAX_INPUTS; i++) {
      UNROLL
      for (int j = i; j < VARIABLES; j++)
        system[i][j] -= system[pivot][i] / system[pivot][pivot] * system[pivot][j];
    }
  }

  gate->offset += mean[GST_CLV_MAX_INPUTS];
  UNROLL
  for (int i = GST_CLV_MAX_INPUTS - 1; i >= 0; i--) {
    step[i] = system[i][GST_CLV_MAX_INPUTS];
    UNROLL
    for (int j = i + 1; j < GST_CLV_MAX_INPUTS; j++)
      step[i] -= system[i][j] * step[j];
    step[i] /= system[i][i];
    centre[i] += mean[i];
    gate->gains[i] += step[i];
    gate->offset -= step[i] * centre[i];
  }
}

INLINE void
refit (Source *source, float centre[VARIABLES], WEIGHTS_SPACE const floatn *weights,
    local float *scratch)
{
  floatn lanes[SUMS] = { 0 }, sample[VARIABLES];
  float sums[SUMS];

  FOR_EACH_SEARCHED (number, source)
  {
    const int block = searched_block (source, number);
    const floatn distance = read_residual (source, block, source->count - block, sample);

    add_samples (lanes, distance <= source->gate.limit ? weights[OWN (number)] : 0, sample, centre);
  }
  UNROLL
  for (int t = 0; t < SUMS; t++)
    sums[t] = LANES_SUM (lanes[t]);
  sum_over_group (sums, SUMS, scratch);
  if (sums[0] > 0)
    improve_fit (&source->gate, centre, sums);
}

/* Plain rounds fit all blocks. Narrow rounds fit the nearer half, to escape the outliers' pull.
 * Wide rounds fit all blocks but the outliers. */
#define PLAIN_ROUNDS 2
#define NARROW_ROUNDS 6
#define WIDE_ROUNDS 3

/* One group for each model. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
find_gates (global const float *means, int count, int reject_outliers, global Gate *gates)
{
  local float scratch[SCRATCH_SIZE];
  WEIGHTS_SPACE floatn weights[OWN (STRETCHES * STRETCH - 1) + 1];
  Source source = { means, count, get_group_id (0), { .limit = INFINITY } };
  float centre[VARIABLES] = { 0 };

  FOR_EACH_SEARCHED (number, &source)
  {
    const int block = searched_block (&source, number);
    weights[OWN (number)] = search_weight (&source, block, count - block);
  }

  const int rounds = PLAIN_ROUNDS + (reject_outliers ? NARROW_ROUNDS + WIDE_ROUNDS : 0);
  for (int done = 1; done <= rounds; done++) {
    refit (&source, centre, weights, scratch);

    const float deviation = measure_loss (&source, weights, scratch);
    if (reject_outliers && done >= PLAIN_ROUNDS + NARROW_ROUNDS)
      source.gate.limit = fmax (GATE_DEVIATIONS * deviation, LEAST_GATE);
    else if (reject_outliers && done >= PLAIN_ROUNDS)
      source.gate.limit = fmax (0.7f * deviation, 0.5f * GST_CLV_LEVEL);
  }
  if (get_local_id (0) == 0)
    gates[source.model] = source.gate;
}

/* A row of groups for each model, and one more that takes every block as GST_CLV_MODEL_ENCODED
 * does. Their partials follow the gates, so that one download brings both. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
gated_moments (global const float *means, GstClvRuns runs, global float *results)
{
  local float scratch[SCRATCH_SIZE];
  const int row = get_group_id (1), model = row < GST_CLV_N_MODELS ? row : GST_CLV_MODEL_ENCODED;
  Source source = { means, runs.width, model, ((global const Gate *) results)[model] };
  global float *partials = results + GST_CLV_N_MODELS * sizeof (Gate) / sizeof (float);

  if (row == GST_CLV_N_MODELS)
    source.gate.limit = INFINITY;
  reduce_moments (partials + (row * get_num_groups (0) + get_group_id (0)) * FLOAT_PARTIAL, &source,
      runs, scratch);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the tuned kernels in floats make an output's components of the filtered inputs. */

#include "job.h"
#include <colors.cl>
#include <powers.cl>

#define SNAP GST_CLV_SNAP (IN_MAX)

/* Component @c of the filtered @sums, no longer weighted by alpha. Alpha stays the weight. */
INLINE ClvFloats
resolve_sum (const ClvFloats sums[4], int c, bool is_filtered)
{
  ClvFloats value = sums[c];

#if WEIGHTS_BY_ALPHA
  if (c == GST_CLV_ALPHA)
    return value;
  value *= clv_divide (1.0f, sums[GST_CLV_ALPHA]);
  /* Ringing can leave a weight near 0, and with it any quotient. */
  if (SAMPLE_SIZE (IN_SAMPLE) < 4)
    value = CLV_CLAMP (value, -SNAP / 4, SNAP / 4);
#endif
  return SNAPS && is_filtered ? value + SNAP - SNAP : value;
}

/* The result for @target of the input's @values. */
INLINE ClvFloats
mix_values (const GstClvScaleJob *job, int target, const ClvFloats values[4])
{
  ClvFloats sum = job->biases[target];

  UNROLL
  for (int c = 0; c < 4; c++) {
    const bool may_be_infinite = SAMPLE_SIZE (IN_SAMPLE) == 4 && OUT_SAMPLE != SAMPLE_F32 &&
        !(WEIGHTS_BY_ALPHA && c == GST_CLV_ALPHA);

    if (GAINS >> (4 * target + c) & 1)
      sum += job->gains[target][c] *
          (may_be_infinite ? GST_CLV_MAKE_FINITE (job, values[c]) : values[c]);
  }
  return sum;
}

/* What clv_write_samples() takes for @target: its @mixed values, or the input's integers. */
INLINE ClvInts
choose_ints (Picture output, int target, ClvFloats mixed, ClvInts copies)
{
  return COPIES >> target & 1    ? copies
      : target >= OUT_COMPONENTS ? (ClvInts) OUT_MAX
                                 : clv_floats_to_ints (output, mixed);
}

/* The components for which choose_ints() needs no clipping. */
#define IN_RANGE (COPIES | (OUT_COMPONENTS < 4) << GST_CLV_ALPHA)

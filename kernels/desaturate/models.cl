/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ways of making grey that are fitted to the table of block means, and how far a block lies
 * from each. */

#include "../common/srgb.cl"
#include "estimator.h"

typedef struct {
  global const float *means;
  int count;
  int model;
  Gate gate;
} Source;

INLINE floatn
read_plane (const Source *source, int plane, int block, int remaining)
{
  global const float *first = source->means + (size_t) plane * source->count + block;

  return LANES_AS (float, load_lanes ((global const uchar *) first, 4, SAMPLE_F32, 0, remaining));
}

/* Fills @sample with the model's inputs and its residual. Returns the size of the residual as
 * encoded grey, in which all models compare. */
INLINE floatn
read_residual (
    const Source *source, int block, int remaining, floatn sample[GST_CLV_MAX_INPUTS + 1])
{
  const int model = source->model;
  const bool linear = model == GST_CLV_MODEL_LINEAR_COLOR || model == GST_CLV_MODEL_LINEAR_BOTH;

  UNROLL
  for (int i = 0; i < GST_CLV_MAX_INPUTS; i++)
    sample[i] = 0;
  if (model == GST_CLV_MODEL_LIGHTNESS || model == GST_CLV_MODEL_VALUE) {
    sample[0] = read_plane (
        source, model == GST_CLV_MODEL_VALUE ? PLANE_VALUE : PLANE_LIGHTNESS, block, remaining);
  } else {
    UNROLL
    for (int c = 0; c < 3; c++)
      sample[c] =
          read_plane (source, (linear ? PLANE_LINEAR_RED : PLANE_RED) + c, block, remaining);
  }
  if (model == GST_CLV_MODEL_TONE_CURVE) {
    /* Any usual luma is near enough to show a bend. */
    const floatn luma = 0.25f * sample[0] + 0.65f * sample[1] + 0.1f * sample[2] - 0.5f;
    sample[3] = luma * luma;
    sample[4] = luma * luma * luma;
  } else if (model == GST_CLV_MODEL_BY_HUE) {
    sample[3] = read_plane (source, PLANE_LIGHTNESS, block, remaining);
    sample[4] = read_plane (source, PLANE_VALUE, block, remaining);
  }

  const floatn gray = read_plane (source, PLANE_GRAY, block, remaining);
  floatn residual = model == GST_CLV_MODEL_LINEAR_BOTH
      ? read_plane (source, PLANE_LINEAR_GRAY, block, remaining)
      : gray;
  residual -= source->gate.offset;
  UNROLL
  for (int i = 0; i < GST_CLV_MAX_INPUTS; i++)
    residual -= source->gate.gains[i] * sample[i];
  sample[GST_CLV_MAX_INPUTS] = residual;
  return MAGNITUDE (model == GST_CLV_MODEL_LINEAR_BOTH ? residual / srgb_slope (gray) : residual);
}

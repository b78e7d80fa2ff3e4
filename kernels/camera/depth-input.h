/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A depth frame and its camera, as kernels take them. */

#ifndef CLV_DEPTH_INPUT_H
#define CLV_DEPTH_INPUT_H

#include "../clvision/shared.h"

/* Like 0, this raw value is a hole. Kinect data has it where the sensor was saturated. */
#define GST_CLV_SATURATED_DEPTH 65535.0f

typedef struct {
  GstClvComponent picture;
  /* With a factor above 0, samples are disparities, and raw = factor / (sample * scale + offset).
   */
  cl_float disparity_factor, disparity_scale, disparity_offset;
  /* A matcher marks a failure with the sample @no_match, or with one above @widest_match. */
  cl_float no_match, widest_match;
  /* z = (raw - zero - zero_rest) * scale. The sum is split so that a small z keeps its digits. */
  cl_float zero, zero_rest, scale;
  /* Closed ranges of raw values: those that are a depth at all, and those that give a point. */
  cl_float lowest, highest, lowest_kept, highest_kept;
  cl_float edge_threshold;
  cl_float cx, cy, inverse_fx, inverse_fy;
  cl_int has_rays; /* 0 for a pinhole camera. */
  cl_int decimation, cloud_width, cloud_height;
} GstClvDepthArgument;

#endif

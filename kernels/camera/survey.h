/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The counts that survey.cl gives for a row of a depth frame. */

#ifndef CLV_SURVEY_H
#define CLV_SURVEY_H

#include "depth-input.h"

typedef struct {
  cl_uint n_depths, n_far;
  /* Of 16-bit depths: whether any is no multiple of 256, or of 257, and a bit for each high byte.
   */
  cl_uint has_non_256, has_non_257;
  cl_uint levels[8];
} GstClvDepthSurvey;

#endif

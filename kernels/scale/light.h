/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A change of primaries and transfer. Light is counted in ordinary whites. */

#ifndef CLV_LIGHT_H
#define CLV_LIGHT_H

#include "../clvision/shared.h"
#include "../common/curves.h"

#define GST_CLV_KNEE_TERMS 8

typedef struct {
  cl_float primaries[3][3]; /* From the input's R, G and B to the output's. */
  cl_float in_luminance[3];
  cl_float out_luminance[3];
  cl_float most; /* The output's brightest light. */
  /* Light from @knee on becomes a polynomial in @log_gain × log2 (light) + @log_bias, which is -1
   * at the knee, and 1 from the input's peak on. The highest power comes first. */
  cl_float knee;
  cl_float log_gain;
  cl_float log_bias;
  cl_float terms[GST_CLV_KNEE_TERMS];
} GstClvLight;

#endif

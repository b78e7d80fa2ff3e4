/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A change of primaries and transfer. Light is counted in ordinary whites. */

#ifndef CLV_LIGHT_H
#define CLV_LIGHT_H

#include "../clvision/shared.h"

/* In cd/m², by ITU-R BT.2408. */
#define GST_CLV_WHITE 203
#define GST_CLV_HLG_PEAK 1000
#define GST_CLV_PQ_PEAK 10000

/* SMPTE ST 2084. */
#define GST_CLV_PQ_M1 (2610 / 16384.0f)
#define GST_CLV_PQ_M2 (2523 / 32.0f)
#define GST_CLV_PQ_C1 (3424 / 4096.0f)
#define GST_CLV_PQ_C2 (2413 / 128.0f)
#define GST_CLV_PQ_C3 (2392 / 128.0f)

#define GST_CLV_KNEE_TERMS 8

typedef enum {
  GST_CLV_CURVE_GAMMA, /* 2.4 */
  GST_CLV_CURVE_SRGB,
  GST_CLV_CURVE_LINEAR,
  GST_CLV_CURVE_PQ,
  GST_CLV_CURVE_HLG,
} GstClvCurve;

typedef struct {
  cl_float primaries[3][3]; /* From the input's R, G and B to the output's. */
  cl_float in_luminance[3];
  cl_float out_luminance[3];
  cl_float most; /* The output's brightest. */
  /* Light from @knee on becomes a polynomial in @log_gain × log2 (light) + @log_bias, which is -1
   * at the knee, and 1 from the input's peak on. The highest power comes first. */
  cl_float knee;
  cl_float log_gain;
  cl_float log_bias;
  cl_float terms[GST_CLV_KNEE_TERMS];
} GstClvLight;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How cldesaturate makes grey of a colour. */

#ifndef CLV_LOOK_H
#define CLV_LOOK_H

#include "../clvision/shared.h"

typedef enum {
  MIX_WEIGHTS,
  MIX_LIGHTNESS,
  MIX_VALUE,
  MIX_CIE_LIGHTNESS,
} Mix;

typedef struct {
  cl_float weights[3];
  cl_float offset;
  cl_int mix;
  cl_int decodes_color;
  cl_int encodes_gray;
  cl_float exponent;
  /* These scale the input's samples to 0..1. */
  cl_float in_gain;
  cl_float in_offset;
  /* The output's samples for 0 and 1. */
  cl_float out_black;
  cl_float out_white;
} Look;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Effects may define names such as cl_int, so this header does without "../clvision/shared.h". Its
 * types are the same in C and in OpenCL C. */

#ifndef CLV_EFFECT_H
#define CLV_EFFECT_H

/* What a program is told about the current frame. */
typedef struct {
  int number;
  float time;
  int is_interlaced;
  int is_top_field_first;
  float controls[4];
} ClvFrameVariables;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a reduction shares out its samples, and how many terms it sums. */

#ifndef CLV_RUNS_H
#define CLV_RUNS_H

#include "../../clvision/shared.h"

#define GST_CLV_COUNT_TERMS(variables) (((variables) + 1) * ((variables) + 2) / 2)

typedef struct {
  cl_int width;
  cl_int runs_per_row;
  cl_int runs_per_group;
  cl_int runs;
} GstClvRuns;

#endif

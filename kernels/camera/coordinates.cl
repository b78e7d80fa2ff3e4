/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rays, pixels and points, one in each lane. */

#include <lane-loads.cl>

typedef struct {
  floatn x, y;
} Pairs;

typedef struct {
  floatn x, y, z;
} Points;

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What outliers.cl and its host code share. */

#ifndef CLV_OUTLIERS_H
#define CLV_OUTLIERS_H

#include "../clvision/shared.h"

typedef struct {
  cl_float squared_radius;
  cl_float reach; /* The radius, with room for the rounding of distances. */
  cl_float cells_per_metre;
  cl_uint bucket_mask; /* The count of buckets less one. */
  cl_uint min_neighbors;
} GstClvNeighborSearch;

#endif

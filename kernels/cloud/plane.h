/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What plane.cl and its host code share. */

#ifndef CLV_PLANE_H
#define CLV_PLANE_H

#include "../clvision/shared.h"

/* The points that trials are drawn from and scored on. They lie as all x, all y and all z. */
#define PLANE_SAMPLES 4096
#define PLANE_TRIALS_PER_GROUP 128
#define PLANE_MAX_EXCLUDED 3

/* The points within some distance of a plane. Heights count from a point of the plane, and so keep
 * their digits far from the origin. */
typedef struct {
  cl_float centre[3];
  cl_float normal[3];
  cl_float distance;
} GstClvSlab;

typedef struct {
  cl_uint n_samples;
  /* Sample i is the first valid point of a walk through rows of n_samples points. The step has no
   * factor in common with the rows, so each point lies on exactly one walk. */
  cl_uint n_rows, row_step;
  cl_uint n_excluded;
  GstClvSlab excluded[PLANE_MAX_EXCLUDED];
} GstClvPlaneSampling;

typedef struct {
  cl_float distance;
  cl_float axis[3];
  cl_float min_cosine; /* Between a plane's normal and the axis. Below -1, any plane will do. */
  cl_uint first_group; /* Seeds the trials. */
} GstClvPlaneTrials;

/* The best plane of one group's trials. */
typedef struct {
  GstClvSlab slab;
  cl_uint score;     /* The samples in the slab. */
  cl_uint n_samples; /* The samples that found a point. */
  cl_int is_allowed; /* Refitting can turn a plane too far from the axis. */
} GstClvPlaneCandidate;

#endif

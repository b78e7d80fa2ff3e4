/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arguments and the results of the kernels in matches.cl. */

#ifndef CLV_MATCHES_H
#define CLV_MATCHES_H

#include "../camera/color-camera.h"
#include "pyramid.h"

/* Lengths are shares of a point's depth, unless they say otherwise. */
typedef struct {
  GstClvLevel level, key_level;
  GstClvAffine pose; /* From the frame's camera to the key frame's. */
  cl_int has_brightness;
  cl_float gain;       /* The frame's exposure over the key frame's. */
  cl_float max_offset; /* Between the points of a match. */
  /* For equations, the distance at which a match has a quarter of its weight, at @scene_depth. For
   * the other kernels, the distance from which a cell is not on the surface. */
  cl_float distance_scale;
  cl_float scene_depth;      /* In metres. */
  cl_float brightness_scale; /* The difference at which brightness has half its weight. */
  cl_float brightness_weight;
} GstClvMatching;

/* The count of entries of a symmetric matrix, which is stored row by row up to its diagonal. */
#define TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)

/* A small motion is a rotation vector and a translation, in the key frame's coordinates. */
#define N_MOTIONS 6

/* An equation has a term for each motion, its residual, and terms for two more unknowns. The warp w
 * takes a point p to p / (1 + w.p), and the gain scales the brightness. sum_equations() gives the
 * weighted products of the terms. */
enum {
  TERM_RESIDUAL = N_MOTIONS,
  TERM_WARP,
  TERM_GAIN = TERM_WARP + 3,
  N_TERMS,
  N_PRODUCTS = TRIANGLE (N_TERMS),
};

/* The sums of sum_evidence(). */
enum {
  EVIDENCE_CELLS,    /* The frame's cells that have a normal. */
  EVIDENCE_OVERLAP,  /* Those that land on such a cell of the key frame. */
  EVIDENCE_SQUARES,  /* Of the inliers' distances, in metres. */
  EVIDENCE_CONTRAST, /* The squares of their gradients, for each radian of the view. */
  EVIDENCE_TEXTURED, /* The inliers with a clear gradient. */
  EVIDENCE_ALIKE,    /* The sum of their gradients' likeness, which is 1 for equal ones. */
  /* The products of (x, y, z, 1) over the inliers. The last one is their count. */
  EVIDENCE_POINTS,
  EVIDENCE_INLIERS = EVIDENCE_POINTS + TRIANGLE (4) - 1,
  /* For each pair of motions, how far they move the inliers along normals, and along gradients. */
  EVIDENCE_SHAPE,
  EVIDENCE_TEXTURE = EVIDENCE_SHAPE + TRIANGLE (N_MOTIONS),
  N_EVIDENCE = EVIDENCE_TEXTURE + TRIANGLE (N_MOTIONS),
};

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The table of block means that the estimator fits: one plane of floats for each of these, with a
 * value for each block, in row order. */

enum {
  PLANE_WEIGHT,
  PLANE_RED,
  PLANE_GREEN,
  PLANE_BLUE,
  PLANE_GRAY,
  PLANE_LINEAR_RED,
  PLANE_LINEAR_GREEN,
  PLANE_LINEAR_BLUE,
  PLANE_LINEAR_GRAY,
  PLANE_LIGHTNESS,
  PLANE_VALUE,
  PLANES
};

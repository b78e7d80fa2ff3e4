/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What cldewarp's kernels and their host code share.
 *
 * Each grid of samples is warped on its own: luma or RGB, subsampled chroma, and each field of
 * those. So chroma keeps its site, and no sample is converted. A polynomial is fitted to each
 * tile of the output, whenever the view changes. Most samples then cost the same for any lens. */

#ifndef CLV_DEWARP_H
#define CLV_DEWARP_H

#include "../clvision/shared.h"

#define DEWARP_TILE_WIDTH 32
#define DEWARP_TILE_HEIGHT 16

/* The view is filtered where it shrinks the picture by more than this. The excess over 2 keeps
 * rounding errors from blurring a picture of half the size. */
#define DEWARP_MOST_PLAIN_SHRINK 2.05f

/* Each method's value is the number of its taps along an axis. */
#define DEWARP_NEAREST 1
#define DEWARP_BILINEAR 2
#define DEWARP_BICUBIC 4

/* From a sample of an output's grid to a place in the input's. */
typedef struct {
  GstClvAffine unproject; /* To the plane z = 1, or to longitude and latitude. */
  GstClvAffine rotation;
  GstClvAffine project; /* From behind the lens. */
  cl_float k[12];
  cl_float tilt[9];
  cl_float least_cosine; /* The lens sees a ray if its cosine to the axis is larger. */
  cl_float sample_angle; /* The largest angle between neighbouring samples of the output. */
  cl_int is_equirectangular;
  cl_int is_equidistant;
  cl_int is_modified; /* The tangential terms act on the bent ray. */
  cl_int in_width, in_height;
  cl_int tiles_across, tiles_down;
} GstClvDewarpMap;

enum {
  DEWARP_TILE_PLAIN,  /* The polynomial holds, every tap is inside, and nothing needs filtering. */
  DEWARP_TILE_SMOOTH, /* The polynomial holds. */
  DEWARP_TILE_ROUGH,  /* Each sample goes through the lens model. */
  DEWARP_TILE_UNSEEN,
};

/* A bicubic in s and t, which go from -1 to 1 across and down the tile. Term j is the factor of
 * t^j: its lower half has the factors of s^0 to s^3 for x, and its upper half those for y. */
typedef struct {
  cl_float8 terms[4];
  cl_int kind;
} GstClvDewarpTile;

#endif

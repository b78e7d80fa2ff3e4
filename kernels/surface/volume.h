/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a truncated signed distance field is stored, and what its kernels take from the host. */

#ifndef CLV_VOLUME_H
#define CLV_VOLUME_H

#include "../clvision/shared.h"

/* A brick is a cube of voxels, which the property max-blocks calls a block. Its voxels lie in rows
 * along x, and then by y and z. Voxel i of the world has its centre at (i + 0.5) * voxel-size. */
#define GST_CLV_BRICK_SIDE 8
#define GST_CLV_BRICK_ROWS 64
#define GST_CLV_BRICK_VOXELS 512

typedef struct {
  /* To the surface along the cameras' axes: positive before it, and 32767 at the truncation. */
  cl_short distances[GST_CLV_BRICK_VOXELS];
  cl_ushort weights[GST_CLV_BRICK_VOXELS];
  /* How many frames have seen a surface within the truncation. */
  cl_ushort sightings[GST_CLV_BRICK_VOXELS];
} GstClvBrick;

/* A voxel's colour is 0, or this bit above ten bits each of R, G and B, of which 1020 is white. */
#define GST_CLV_IS_PAINTED 0x40000000

/* The counts of the new bricks that a frame needs. */
typedef struct {
  cl_uint errors;
  cl_uint n_new;
  cl_uint n_new_in_segment[1024];
} GstClvTally;

/* A pixel asks for at most 4 x 4 x 4 bricks. Their entries' numbers must fit 31 bits. */
#define GST_CLV_ENTRIES_A_PIXEL 64
#define GST_CLV_MAX_FUSED_PIXELS ((1 << 25) - 1)
/* Along each axis, a frame reaches this many bricks to either side of its camera. */
#define GST_CLV_REACH 32768

/* Where one frame lies. Coordinates count from the camera's brick, so that floats keep their
 * digits far from the world's origin. */
typedef struct {
  /* The sides of the view. A brick at p is out of it if a side has dot (xyz, p) + w < 0. */
  cl_float4 sides[5];
  cl_int4 origin;          /* The camera's brick. */
  GstClvAffine to_bricks;  /* From the camera, with GST_CLV_REACH added. */
  GstClvAffine to_camera;  /* From the indices of voxels. */
  cl_float pixel_size;     /* In bricks, at a depth of 1. */
  cl_float per_truncation; /* 1 over the truncation, as a depth. */
  cl_int pitch;            /* The frame's width, rounded up to whole runs. */
  cl_int unused;           /* Pads the structure to a multiple of 16 bytes. */
} GstClvFrustum;

/* The triangles in a cube of eight voxels. Corner c lies at (c & 1, c >> 1 & 1, c >> 2), and the
 * edge that leads from it along an axis is 8 * axis + c. */
typedef struct {
  cl_uchar n_triangles;
  cl_uchar edges[15];
} GstClvCubeCase;

/* How the vertices are written. */
typedef struct {
  cl_uint first_word;
  cl_uint words, color, normal; /* As in GstClvPointFormat. */
  cl_float voxel_size;
  cl_int has_colors; /* Whether the volume has colours. */
} GstClvVertexFormat;

#endif

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A truncated signed distance field on the device, in hashed bricks of voxels. Its memory grows
 * with its bricks. kernels/surface/fusion.cl describes the method. */

#pragma once

#include "camera/depth-input.h"
#include "common/hash-table.h"

G_BEGIN_DECLS

/* With more, the voxels' rows could not be counted in 32 bits on every device. */
#define GST_CLV_MAX_BRICKS (1 << 22)

/* The part of a volume that a mesher reads. */
typedef struct {
  gdouble voxel_size;
  cl_uint n_bricks;
  guint room; /* How many bricks the blocks can hold. */
  guint64 n_frames;
  GstClvHashTable table;
  GstClvBlock *keys, *bricks;
  GstClvBlock *colors; /* NULL until a frame has had colours. */
} GstClvVolume;

/* One frame, and the settings to fuse it by. */
typedef struct {
  const GstClvFrame *depth;
  const GstClvFrame *color; /* Aligned with the depth, or NULL. */
  const GstClvCamera *camera;
  const GstClvDepthRules *rules;
  GstClvTransform pose;
  gdouble truncation; /* In voxels. */
  guint max_bricks;
} GstClvFusion;

GstClvVolume *gst_clv_volume_new (GstClvEngine *engine);
void gst_clv_volume_free (GstClvVolume *volume);

/* Forgets all frames. Call it before the first one too. */
void gst_clv_volume_reset (GstClvVolume *volume, gdouble voxel_size);

/* Adds all of a frame or, with an error, none of it. Waits for the device once, to learn how many
 * bricks are new. */
gboolean gst_clv_volume_add (GstClvVolume *volume, const GstClvFusion *job, GError **error);

G_END_DECLS

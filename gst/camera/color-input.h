/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Describes a colour frame, and the camera that took it, to kernels/camera/color-camera.cl. */

#pragma once

#include "clvision/memory/layout.h"
#include "clvision/program/launch.h"
#include "kernels/camera/color-camera.h"
#include "lens.h"
#include "rig.h"

G_BEGIN_DECLS

/* A CPU draws the colour camera's view in strips. There are few, because both strips work on the
 * rows that land near their border. */
#define GST_CLV_STRIPS_PER_CORE 3

/* Starts as zeros. */
typedef struct {
  GstClvColorArgument argument;
  /* The most cells there can be for frames of these sizes, whatever the cameras. */
  gsize cell_capacity;

  /*< private >*/
  GstClvLens lens;
} GstClvColorInput;

/* For colour that is aligned with the depth. Fails if the two differ in aspect ratio. */
gboolean gst_clv_color_input_set_aligned (GstClvColorInput *color_input, const GstClvLayout *depth,
    const GstClvLayout *color, GError **error);
/* Describes only the matrix and the lens of any @camera. */
void gst_clv_color_input_set_camera (GstClvColorInput *color_input, const GstClvCamera *camera);
/* For the colour camera that @rig has placed. */
void gst_clv_color_input_set_projected (GstClvColorInput *color_input, const GstClvRig *rig,
    const GstClvLayout *depth, const GstClvLayout *color);

G_END_DECLS

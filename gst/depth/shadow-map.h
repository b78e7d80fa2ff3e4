/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs kernels/depth/shadows.cl: the z-buffer that tells which points a colour camera can see. */

#pragma once

#include "camera/color-input.h"
#include "camera/depth-input.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  GstClvBlock *z_buffer;

  /*< private >*/
  /* The GPU shape clears the z-buffer and then draws. The CPU shape projects and then draws. */
  GstClvKernel *clear, *project, *draw;
  GstClvBlock *shadows, *spans;
} GstClvShadowMap;

/* Takes the kernels from the program of @source and @options, which includes shadows.cl. */
gboolean gst_clv_shadow_map_build (GstClvShadowMap *map, GstClvEngine *engine, const gchar *source,
    const gchar *options, GError **error);
gboolean gst_clv_shadow_map_draw (GstClvShadowMap *map, GstClvEngine *engine, GstClvBlock *pixels,
    GstClvBlock *rays, const GstClvDepthArgument *depth, const GstClvColorInput *color_input,
    GError **error);
void gst_clv_shadow_map_clear (GstClvShadowMap *map);

G_END_DECLS

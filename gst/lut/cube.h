/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads .cube files, in Adobe's form and in Resolve's. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_CUBE_MAX_1D_SIZE 65536
#define GST_CLV_CUBE_MAX_3D_SIZE 129
/* The largest table fits, with all the digits of doubles. */
#define GST_CLV_CUBE_MAX_BYTES (192 << 20)

typedef struct {
  guint
      size; /* The points along each axis, which are at least 2; or 0 if there is no such table. */
  /* The inputs of the first and of the last point, for R, G and B. */
  gdouble min[3];
  gdouble max[3];
} GstClvCubeAxes;

/* A colour goes through the curves, and then through the lattice. There is at least one of them. */
typedef struct {
  GstClvCubeAxes curves;
  GstClvCubeAxes lattice;
  /* Each row is three finite floats. The curves' rows come first. In the lattice, red changes
   * fastest. */
  GArray *rows;
} GstClvCube;

/* Errors give the line and the cause, but not the file. @text is as gst_clv_load_text() gives it.
 */
GstClvCube *gst_clv_cube_parse (const gchar *text, GError **error);
GstClvCube *gst_clv_cube_load (const gchar *path, GError **error);
void gst_clv_cube_free (GstClvCube *cube);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvCube, gst_clv_cube_free)

G_END_DECLS

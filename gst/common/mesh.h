/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The buffers of application/x-mesh: a header, the vertices as in a compact cloud, and the
 * triangles. All numbers are little-endian. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MESH_CAPS \
  "application/x-mesh, format = (string) { XYZ, XYZRGB, XYZN, XYZRGBN }, " \
  "framerate = (fraction) [ 0, max ]"

typedef struct {
  guint32 n_vertices, n_triangles;
} GstClvMeshHeader;

/* A triangle is the indices of its vertices, counter-clockwise as seen from its front. */
#define GST_CLV_TRIANGLE_SIZE (3 * sizeof (guint32))

static inline guint64
gst_clv_mesh_size (guint64 n_vertices, gsize vertex_size, guint64 n_triangles)
{
  return sizeof (GstClvMeshHeader) + n_vertices * vertex_size + n_triangles * GST_CLV_TRIANGLE_SIZE;
}

G_END_DECLS

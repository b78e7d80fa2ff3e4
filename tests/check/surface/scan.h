/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Scenes that are ray-traced in double precision, and the meshes that are made of them. */

#pragma once

#include "clvision/filter/transform.h"
#include "support.h"

G_BEGIN_DECLS

/* A ball at the origin, in a box around it. Sizes of 0 leave them out. */
typedef struct {
  gdouble radius;
  gdouble half_sides[3];
} Scene;

/* The focal length is the width, and the centre is in the middle. */
typedef struct {
  gint width, height;
  gdouble k1;
  gboolean has_color; /* At twice the size. */
} Camera;

/* In the scene's colours, channel c of a point p is PAINT (p[c]). */
#define PAINT(coordinate) (128 + 100 * (coordinate))

/* A camera @distance from the origin that looks at it, from place @number of @count that are spread
 * evenly over all directions. */
GstClvTransform orbit (guint number, guint count, gdouble distance);
/* A camera on the z axis that looks along it. */
GstClvTransform facing_z (gdouble z);

/* Around "cldepthfuse CAMERA @rest". */
GstHarness *scan_new (const Camera *camera, const gchar *rest);
/* Frame @number, in millimetres. */
GstBuffer *render (const Scene *scene, const Camera *camera, GstClvTransform pose, guint number);
void set_pose (GstHarness *harness, GstClvTransform pose);
/* Renders a frame from @pose, and pushes it with that pose. */
GstFlowReturn show (
    GstHarness *harness, const Scene *scene, const Camera *camera, GstClvTransform pose);

/* A copy of a buffer of XYZN or XYZRGBN. */
typedef struct {
  GBytes *bytes;
  guint n_vertices, n_triangles, words;
  const gfloat *vertices;
  const guint32 *triangles;
} Mesh;

Mesh mesh_pull (GstHarness *harness);
/* Ends the stream, and frees @harness. */
Mesh mesh_at_end (GstHarness *harness);
void mesh_clear (Mesh *mesh);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mesh, mesh_clear)

static inline const gfloat *
vertex_of (const Mesh *mesh, guint index)
{
  return mesh->vertices + (gsize) index * mesh->words;
}

/* How many edges have only one of the triangles. Fails if two have an edge in the same direction,
 * as they must where more than two meet, or where one is turned over. */
guint count_open_edges (const guint32 *triangles, guint n_triangles);

G_END_DECLS

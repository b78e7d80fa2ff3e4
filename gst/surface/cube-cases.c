/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* On each face of the cube, a line cuts off every run of negative corners. That depends on the face
 * alone, so two cubes agree on the face between them. The lines join into loops, and each loop is
 * filled with a fan of triangles. */

#include "cube-cases.h"

#define N_EDGE_CODES 24
#define NO_EDGE N_EDGE_CODES

static guint
edge_between (guint corner, guint other)
{
  return 8 * ((corner ^ other) / 2) + (corner & other);
}

/* Notes in @next where the line from each edge of a face leads. */
static void
cut_face (guint negatives, guint axis, guint side, guint next[N_EDGE_CODES])
{
  const guint base = side << axis;
  const guint u = 1 << (axis + 2 - side) % 3, v = 1 << (axis + 1 + side) % 3;
  /* Counter-clockwise, as seen from outside the cube. */
  const guint corners[4] = { base, base | u, base | u | v, base | v };

  for (guint i = 0; i < 4; i++) {
    guint last = i + 1;

    if (negatives >> corners[i] & 1 || !(negatives >> corners[last % 4] & 1))
      continue;
    while (negatives >> corners[(last + 1) % 4] & 1)
      last++;
    next[edge_between (corners[i], corners[(i + 1) % 4])] =
        edge_between (corners[last % 4], corners[(last + 1) % 4]);
  }
}

static gboolean
share_a_face (guint edge, guint other)
{
  return (~(edge ^ other) & ~(1 << edge / 8) & ~(1 << other / 8) & 7) != 0;
}

/* A fan's inner edges must not lie in a face, where the next cube might have them too. */
static gboolean
is_good_apex (const guint *loop, guint length, guint apex)
{
  for (guint i = 2; i + 1 < length; i++) {
    if (share_a_face (loop[apex], loop[(apex + i) % length]))
      return FALSE;
  }
  return TRUE;
}

static void
fill_loop (GstClvCubeCase *cube, const guint *loop, guint length)
{
  guint apex = 0;

  while (apex + 1 < length && !is_good_apex (loop, length, apex))
    apex++;
  for (guint i = 1; i + 1 < length; i++) {
    cl_uchar *triangle = cube->edges + (gsize) 3 * cube->n_triangles++;

    triangle[0] = loop[apex];
    triangle[1] = loop[(apex + i) % length];
    triangle[2] = loop[(apex + i + 1) % length];
  }
}

GstClvCubeCase
gst_clv_cube_case_new (guint negatives)
{
  GstClvCubeCase cube = { 0 };
  guint next[N_EDGE_CODES];

  for (guint edge = 0; edge < N_EDGE_CODES; edge++)
    next[edge] = NO_EDGE;
  for (guint face = 0; face < 6; face++)
    cut_face (negatives, face / 2, face % 2, next);

  for (guint first = 0; first < N_EDGE_CODES; first++) {
    guint loop[N_EDGE_CODES], length = 0;

    for (guint edge = first; next[edge] != NO_EDGE; length++) {
      loop[length] = edge;
      edge = next[edge];
      next[loop[length]] = NO_EDGE;
    }
    fill_loop (&cube, loop, length);
  }
  return cube;
}

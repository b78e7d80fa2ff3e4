/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mesher.h"

#include "common/mesh.h"
#include "cube-cases.h"
#include "mesh.cl.h"

#define GPU_ITEMS 128

enum {
  SIGN_ROWS,
  MARK_ROWS,
  WRITE_VERTICES,
  WRITE_TRIANGLES,
  N_KERNELS
};

enum {
  /* These have room for a word for each row of voxels. */
  LINKS,
  SIGNS,
  MARKS,
  FIRSTS,

  COUNTS,
  CASES,
  N_BLOCKS
};

struct _GstClvMesher {
  GstClvEngine *engine;
  GstClvKernel *kernels[N_KERNELS];
  guint items;
  GstClvBlock *blocks[N_BLOCKS];

  /* Of the surface that was found. */
  cl_uint n_rows;
  GstClvSegments rows;
  cl_uint n_vertices, n_triangles;
};

#define READ(block) GST_CLV_READ (mesher->blocks[block])
#define WRITE(block) GST_CLV_WRITE (mesher->blocks[block])
/* Runs a kernel over the rows, whose count and segments' length are its last arguments. */
#define RUN(kernel, ...) \
  gst_clv_kernel_run (mesher->kernels[kernel], &mesher->rows.grid, \
      (const GstClvArg[]){ \
          __VA_ARGS__, GST_CLV_VALUE (mesher->n_rows), GST_CLV_VALUE (mesher->rows.length) }, \
      G_N_ELEMENTS (((const GstClvArg[]){ __VA_ARGS__ })) + 2, error)

GstClvMesher *
gst_clv_mesher_new (GstClvEngine *engine, GError **error)
{
  static const gchar *const names[N_KERNELS] = { "sign_rows", "mark_rows", "write_vertices",
    "write_triangles" };
  g_autoptr (GstClvMesher) mesher = g_new0 (GstClvMesher, 1);
  GstClvCubeCase cases[GST_CLV_N_CUBE_CASES];

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    cases[i] = gst_clv_cube_case_new (i);
  mesher->engine = engine;
  mesher->items = gst_clv_kernel_ensure_sized (
      mesher->kernels, names, N_KERNELS, engine, mesh_cl, NULL, GPU_ITEMS, error);

  if (!mesher->items ||
      !gst_clv_block_reserve (
          &mesher->blocks[COUNTS], engine, sizeof (cl_uint) * 2 * GST_CLV_MAX_SEGMENTS, error) ||
      !gst_clv_block_reserve (&mesher->blocks[CASES], engine, sizeof cases, error) ||
      !gst_clv_block_write (mesher->blocks[CASES], cases, sizeof cases, error))
    return NULL;
  return g_steal_pointer (&mesher);
}

void
gst_clv_mesher_free (GstClvMesher *mesher)
{
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (mesher->kernels[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    gst_clv_block_free (mesher->blocks[i]);
  g_free (mesher);
}

gboolean
gst_clv_mesher_find (GstClvMesher *mesher, const GstClvVolume *volume, guint min_frames,
    guint64 *n_vertices, guint64 *n_triangles, GError **error)
{
  const cl_int min_sightings = (cl_int) MIN (min_frames, volume->n_frames);

  *n_vertices = *n_triangles = mesher->n_vertices = mesher->n_triangles = 0;
  if (volume->n_bricks == 0)
    return TRUE;

  for (guint block = LINKS; block <= FIRSTS; block++) {
    if (!gst_clv_block_reserve (&mesher->blocks[block], mesher->engine,
            (guint64) volume->room * GST_CLV_BRICK_ROWS * sizeof (cl_uint), error))
      return FALSE;
  }
  mesher->n_rows = volume->n_bricks * GST_CLV_BRICK_ROWS;
  mesher->rows = gst_clv_divide_into_segments (mesher->engine, mesher->items, mesher->n_rows);
  if (!RUN (SIGN_ROWS, GST_CLV_READ (volume->bricks), GST_CLV_READ (volume->keys),
          GST_CLV_READ (volume->table.slots), WRITE (LINKS), WRITE (SIGNS),
          GST_CLV_VALUE (volume->table.mask), GST_CLV_VALUE (min_sightings)) ||
      !RUN (MARK_ROWS, READ (LINKS), READ (SIGNS), READ (CASES), WRITE (MARKS), WRITE (COUNTS)))
    return FALSE;

  const cl_uint *counts = gst_clv_block_map (mesher->blocks[COUNTS], GST_MAP_READ, error);
  const gsize n_segments = mesher->rows.grid.groups[0];
  if (!counts)
    return FALSE;
  for (gsize i = 0; i < n_segments; i++) {
    *n_vertices += counts[i];
    *n_triangles += counts[n_segments + i];
  }
  gst_clv_block_unmap (mesher->blocks[COUNTS]);
  mesher->n_vertices = *n_vertices;
  mesher->n_triangles = *n_triangles;
  return TRUE;
}

gboolean
gst_clv_mesher_write (GstClvMesher *mesher, const GstClvVolume *volume, const GstClvLayout *layout,
    GstClvBlock *block, GError **error)
{
  const gboolean is_mesh = layout->kind == GST_CLV_KIND_MESH;
  const GstClvMeshHeader empty = { 0 };
  const GstClvVertexFormat format = {
    .first_word = is_mesh ? sizeof (GstClvMeshHeader) / sizeof (cl_uint) : 0,
    .words = layout->point.words,
    .color = layout->point.color,
    .normal = layout->point.normal,
    .voxel_size = (cl_float) volume->voxel_size,
    .has_colors = volume->colors != NULL,
  };
  const cl_uint first_triangle = format.first_word + mesher->n_vertices * format.words;

  if (mesher->n_vertices == 0)
    return !is_mesh || gst_clv_block_write (block, &empty, sizeof empty, error);
  return RUN (WRITE_VERTICES, GST_CLV_READ (volume->bricks), GST_CLV_READ (volume->colors),
             GST_CLV_READ (volume->keys), READ (LINKS), READ (MARKS), READ (COUNTS), WRITE (FIRSTS),
             GST_CLV_WRITE (block), GST_CLV_VALUE (format)) &&
      (!is_mesh ||
          RUN (WRITE_TRIANGLES, READ (LINKS), READ (SIGNS), READ (CASES), READ (MARKS),
              READ (COUNTS), READ (FIRSTS), GST_CLV_UPDATE (block),
              GST_CLV_VALUE (mesher->n_vertices), GST_CLV_VALUE (mesher->n_triangles),
              GST_CLV_VALUE (first_triangle)));
}

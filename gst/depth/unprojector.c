/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "unprojector.h"

#include <math.h>

#include "depth.cl.h"
#include "painter.h"
#include "shadow-map.h"
#include "sight.h"

/* The values of PAINT in kernels/depth/depth.cl. */
typedef enum {
  PAINT_NONE,
  PAINT_BLACK,
  PAINT_ALIGNED,
  PAINT_PROJECTED,
  N_PAINTS,
} Paint;

/* All that the build options depend on, beside the paint. */
typedef struct {
  GstClvSample depth;
  gboolean has_normals;
  const GstVideoFormatInfo *color;
} Formats;

struct _GstClvUnprojector {
  GstClvEngine *engine;
  /* One of each, so that frames with and without colour can alternate without a build. */
  GstClvKernel *unproject[N_PAINTS];
  Formats built_for[N_PAINTS];

  GstClvRayTable rays;

  GstClvPainter painter;
  GstClvShadowMap shadow_map;
  GstClvSightCheck sight;
};

GstClvUnprojector *
gst_clv_unprojector_new (GstClvEngine *engine)
{
  GstClvUnprojector *self = g_new0 (GstClvUnprojector, 1);

  self->engine = engine;
  return self;
}

void
gst_clv_unprojector_free (GstClvUnprojector *unprojector)
{
  for (guint paint = 0; paint < N_PAINTS; paint++)
    g_clear_pointer (&unprojector->unproject[paint], gst_clv_kernel_free);
  gst_clv_shadow_map_clear (&unprojector->shadow_map);
  gst_clv_sight_check_clear (&unprojector->sight);
  gst_clv_ray_table_clear (&unprojector->rays);
  g_free (unprojector);
}

static Paint
choose_paint (const GstClvUnprojection *job)
{
  if (!job->cloud->point.color)
    return PAINT_NONE;
  if (!job->color)
    return PAINT_BLACK;
  return job->is_color_apart ? PAINT_PROJECTED : PAINT_ALIGNED;
}

static gboolean
build_kernels (GstClvUnprojector *self, const GstClvUnprojection *job, Paint paint, GError **error)
{
  const Formats formats = { job->depth->layout.sample, job->cloud->point.normal != 0,
    paint >= PAINT_ALIGNED ? job->color->layout.video.finfo : NULL };
  Formats *built_for = &self->built_for[paint];

  if (self->unproject[paint] && built_for->depth == formats.depth &&
      built_for->has_normals == formats.has_normals && built_for->color == formats.color)
    return TRUE;
  g_clear_pointer (&self->unproject[paint], gst_clv_kernel_free);
  *built_for = formats;

  g_autoptr (GString) options = g_string_new (NULL);
  g_string_printf (options, "-DPAINT=%d -DNORMALS=%d", paint, formats.has_normals);
  gst_clv_layout_define (&job->depth->layout, "DEPTH", options);
  if (paint >= PAINT_ALIGNED)
    gst_clv_layout_define (&job->color->layout, "COLOR", options);

  if (paint == PAINT_PROJECTED &&
      !gst_clv_shadow_map_build (&self->shadow_map, self->engine, depth_cl, options->str, error))
    return FALSE;
  return gst_clv_kernel_ensure (
      &self->unproject[paint], self->engine, depth_cl, options->str, "unproject", error);
}

/* The inverse transpose, at any positive scale. It keeps normals upright on a surface that a
 * transform stretches or mirrors. */
static GstClvAffine
get_normal_transform (const GstClvTransform *transform)
{
  const gdouble (*m)[4] = transform->rows;
  GstClvTransform cofactors = { 0 };
  gdouble determinant = 0, largest = G_MINDOUBLE;

  for (guint i = 0; i < 9; i++) {
    const guint row = i / 3, column = i % 3;
    const gdouble cofactor =
        m[(row + 1) % 3][(column + 1) % 3] * m[(row + 2) % 3][(column + 2) % 3] -
        m[(row + 1) % 3][(column + 2) % 3] * m[(row + 2) % 3][(column + 1) % 3];

    cofactors.rows[row][column] = cofactor;
    determinant += row == 0 ? m[row][column] * cofactor : 0;
    largest = MAX (largest, fabs (cofactor));
  }
  for (guint i = 0; i < 9; i++)
    cofactors.rows[i / 3][i % 3] /= determinant < 0 ? -largest : largest;
  return gst_clv_affine_from_transform (&cofactors);
}

gboolean
gst_clv_unprojector_run (
    GstClvUnprojector *unprojector, const GstClvUnprojection *job, GError **error)
{
  const GstClvLayout *layout = &job->depth->layout;
  const Paint paint = choose_paint (job);
  const GstClvDepthArgument depth = gst_clv_describe_depth (layout, &job->rig->camera, &job->rules);
  const GstClvAffine transform = gst_clv_affine_from_transform (&job->transform);
  const GstClvAffine normal_transform = get_normal_transform (&job->transform);

  if (paint == PAINT_PROJECTED)
    gst_clv_painter_project (&unprojector->painter, job->rig, layout, &job->color->layout);
  if ((paint == PAINT_ALIGNED &&
          !gst_clv_painter_align (&unprojector->painter, layout, &job->color->layout, error)) ||
      !build_kernels (unprojector, job, paint, error))
    return FALSE;

  /* Some drivers take no null buffer, so the depth stands in for those that are not read. */
  GstClvBlock *unused = job->depth->block;
  GstClvBlock *rays = gst_clv_ray_table_get (
      &unprojector->rays, unprojector->engine, &job->rig->camera, job->depth, error);
  if (!rays)
    return FALSE;
  if (paint == PAINT_PROJECTED &&
      (!gst_clv_sight_check_run (&unprojector->sight, unprojector->engine, job->rig, job->depth,
           rays, &depth, &unprojector->painter.argument, error) ||
          !gst_clv_shadow_map_draw (&unprojector->shadow_map, unprojector->engine,
              job->depth->block, rays, &depth, &unprojector->painter, error)))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (job->depth->block), GST_CLV_READ (rays),
    GST_CLV_READ (paint >= PAINT_ALIGNED ? job->color->block : unused),
    GST_CLV_READ (paint == PAINT_PROJECTED ? unprojector->shadow_map.z_buffer : unused),
    GST_CLV_WRITE (job->points), GST_CLV_VALUE (depth),
    GST_CLV_VALUE (unprojector->painter.argument), GST_CLV_VALUE (transform),
    GST_CLV_VALUE (normal_transform) };
  return gst_clv_kernel_run_over (unprojector->unproject[paint], job->cloud->width,
      job->cloud->height, args, G_N_ELEMENTS (args), error);
}

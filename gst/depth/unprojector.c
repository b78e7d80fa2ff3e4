/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "unprojector.h"

#include "camera/color-input.h"
#include "common/normals.h"
#include "depth.cl.h"
#include "kernels/depth/depth.h"
#include "overlap-check.h"
#include "shadow-map.h"

/* Everything that the build options depend on, besides the colouring. */
typedef struct {
  GstClvSample depth;
  gboolean has_normals;
  const GstVideoFormatInfo *color;
} Formats;

struct _GstClvUnprojector {
  GstClvEngine *engine;
  /* A kernel for each colouring, so that frames with and without colour can alternate without a
   * build. */
  GstClvKernel *unproject[N_COLORINGS];
  Formats built_for[N_COLORINGS];

  GstClvRayTable rays;

  GstClvColorInput color_input;
  GstClvShadowMap shadow_map;
  GstClvOverlapCheck overlap;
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
  for (guint coloring = 0; coloring < N_COLORINGS; coloring++)
    g_clear_pointer (&unprojector->unproject[coloring], gst_clv_kernel_free);
  gst_clv_shadow_map_clear (&unprojector->shadow_map);
  gst_clv_overlap_check_clear (&unprojector->overlap);
  gst_clv_ray_table_clear (&unprojector->rays);
  g_free (unprojector);
}

static guint
choose_coloring (const GstClvUnprojection *job)
{
  if (!job->cloud->point.color)
    return COLORING_NONE;
  if (!job->color)
    return COLORING_BLACK;
  return job->is_color_separate ? COLORING_PROJECTED : COLORING_ALIGNED;
}

static gboolean
build_kernels (
    GstClvUnprojector *self, const GstClvUnprojection *job, guint coloring, GError **error)
{
  const Formats formats = { job->depth->layout.sample, job->cloud->point.normal != 0,
    coloring >= COLORING_ALIGNED ? job->color->layout.video.finfo : NULL };
  Formats *built_for = &self->built_for[coloring];

  if (self->unproject[coloring] && built_for->depth == formats.depth &&
      built_for->has_normals == formats.has_normals && built_for->color == formats.color)
    return TRUE;
  g_clear_pointer (&self->unproject[coloring], gst_clv_kernel_free);
  *built_for = formats;

  g_autoptr (GString) options = g_string_new (NULL);
  g_string_printf (options, "-DCOLORING=%u -DNORMALS=%d", coloring, formats.has_normals);
  gst_clv_layout_define (&job->depth->layout, "DEPTH", options);
  if (coloring >= COLORING_ALIGNED)
    gst_clv_layout_define (&job->color->layout, "COLOR", options);

  if (coloring == COLORING_PROJECTED &&
      !gst_clv_shadow_map_build (&self->shadow_map, self->engine, depth_cl, options->str, error))
    return FALSE;
  return gst_clv_kernel_ensure (
      &self->unproject[coloring], self->engine, depth_cl, options->str, "unproject", error);
}

gboolean
gst_clv_unprojector_run (
    GstClvUnprojector *unprojector, const GstClvUnprojection *job, GError **error)
{
  const GstClvLayout *layout = &job->depth->layout;
  const guint coloring = choose_coloring (job);
  const GstClvDepthArgument depth = gst_clv_describe_depth (layout, &job->rig->camera, &job->rules);
  const GstClvAffine transform = gst_clv_affine_from_transform (&job->transform);
  const GstClvAffine normal_transform = gst_clv_affine_for_normals (&job->transform);

  if (coloring == COLORING_PROJECTED)
    gst_clv_color_input_set_projected (
        &unprojector->color_input, job->rig, layout, &job->color->layout);
  if ((coloring == COLORING_ALIGNED &&
          !gst_clv_color_input_set_aligned (
              &unprojector->color_input, layout, &job->color->layout, error)) ||
      !build_kernels (unprojector, job, coloring, error))
    return FALSE;

  GstClvBlock *rays = gst_clv_ray_table_get (
      &unprojector->rays, unprojector->engine, &job->rig->camera, job->depth, error);
  if (!rays)
    return FALSE;
  if (coloring == COLORING_PROJECTED &&
      (!gst_clv_overlap_check_run (&unprojector->overlap, unprojector->engine, job->rig, job->depth,
           rays, &depth, &unprojector->color_input.argument, error) ||
          !gst_clv_shadow_map_draw (&unprojector->shadow_map, unprojector->engine,
              job->depth->block, rays, &depth, &unprojector->color_input, error)))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (job->depth->block), GST_CLV_READ (rays),
    GST_CLV_READ (coloring >= COLORING_ALIGNED ? job->color->block : NULL),
    GST_CLV_READ (coloring == COLORING_PROJECTED ? unprojector->shadow_map.z_buffer : NULL),
    GST_CLV_WRITE (job->points), GST_CLV_VALUE (depth),
    GST_CLV_VALUE (unprojector->color_input.argument), GST_CLV_VALUE (transform),
    GST_CLV_VALUE (normal_transform) };
  return gst_clv_kernel_run_over (unprojector->unproject[coloring], job->cloud->width,
      job->cloud->height, args, G_N_ELEMENTS (args), error);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "warper.h"

#include <gst/clvision/gstclvpicture.h>
#include <math.h>

#include "camera/rigid.h"
#include "fit-tiles.cl.h"
#include "kernels/clvision/run-lengths.h"
#include "recolor.cl.h"
#include "warp.cl.h"

/* One grid of samples, in one of the frame's fields. */
typedef struct {
  guint grid, field, n_fields;
} Pass;

static guint
count_grids (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_YUV && layout->video.finfo->w_sub[1] > 0 ? 2 : 1;
}

static gboolean
needs_recoloring (const GstClvLayout *in, const GstClvLayout *out)
{
  const GstClvPictureLayout from = gst_clv_picture_for_writing (in);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (out);

  for (guint i = 0; i < G_N_ELEMENTS (from.colors); i++) {
    if (from.colors[i] != to.colors[i])
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_clv_warper_prepare (GstClvWarper *warper, GstClvEngine *engine, const GstClvLayout *in,
    const GstClvLayout *out, gint method, GError **error)
{
  static const gchar *const names[] = { "warp_pixels", "warp_chroma" };
  g_autoptr (GString) formats = g_string_new (NULL);

  gst_clv_picture_define (in, "IN", formats);

  g_autofree gchar *options = g_strdup_printf ("%s -DTAPS=%d", formats->str, method);
  for (guint grid = 0; grid < count_grids (in); grid++) {
    if (!gst_clv_kernel_ensure (&warper->warp[grid], engine, warp_cl, options, names[grid], error))
      return FALSE;
  }
  if (!gst_clv_kernel_ensure (&warper->fit, engine, fit_tiles_cl, NULL, "fit_tiles", error))
    return FALSE;
  if (!needs_recoloring (in, out)) {
    g_clear_pointer (&warper->recolor, gst_clv_kernel_free);
    return TRUE;
  }
  gst_clv_picture_define (out, "OUT", formats);
  return gst_clv_kernel_ensure (
      &warper->recolor, engine, recolor_cl, formats->str, "recolor", error);
}

/* From the samples of a @pass to the frame's pixels. */
static GstClvTransform
place_samples (const GstClvLayout *layout, Pass pass)
{
  static const GstVideoChromaSite cosited[] = { GST_VIDEO_CHROMA_SITE_H_COSITED,
    GST_VIDEO_CHROMA_SITE_V_COSITED };
  const GstVideoFormatInfo *format = layout->video.finfo;
  GstClvTransform places = GST_CLV_TRANSFORM_IDENTITY;

  for (guint axis = 0; axis < 2 && pass.grid > 0; axis++) {
    const gint pixels = 1 << (axis ? format->h_sub : format->w_sub)[1];

    places.rows[axis][axis] = pixels;
    places.rows[axis][3] = layout->video.chroma_site & cosited[axis] ? 0 : (pixels - 1) / 2.0;
  }
  places.rows[1][1] *= pass.n_fields;
  places.rows[1][3] = places.rows[1][3] * pass.n_fields + pass.field;
  return places;
}

static GstClvTransform
get_matrix (const GstClvCamera *camera)
{
  return (GstClvTransform){ { { camera->fx, camera->skew, 0, camera->cx },
      { 0, camera->fy, 0, camera->cy }, { 0, 0, 1, 0 } } };
}

/* Inverts a map of the plane whose y does not depend on x. */
static GstClvTransform
invert (GstClvTransform map)
{
  const gdouble *x = map.rows[0], *y = map.rows[1];

  return (GstClvTransform){ {
      { 1 / x[0], -x[1] / (x[0] * y[1]), 0, (x[1] * y[3] / y[1] - x[3]) / x[0] },
      { 0, 1 / y[1], 0, -y[3] / y[1] },
      { 0, 0, 1, 0 },
  } };
}

static GstClvDewarpMap
make_map (const GstClvView *view, const GstClvLayout *in, const GstClvLayout *out, Pass pass)
{
  const GstClvCamera *camera = &view->lens.camera;
  const GstClvTransform unproject =
      gst_clv_rigid_then (place_samples (out, pass), invert (get_matrix (&view->ideal)));
  const GstClvTransform project =
      gst_clv_rigid_then (get_matrix (camera), invert (place_samples (in, pass)));
  GstClvDewarpMap map = {
    .unproject = gst_clv_affine_from_transform (&unproject),
    .rotation = gst_clv_affine_from_transform (&view->rotation),
    .project = gst_clv_affine_from_transform (&project),
    .least_cosine = (gfloat) cos (view->widest_angle),
    .sample_angle =
        (gfloat) (MAX (unproject.rows[0][0], unproject.rows[1][1]) + fabs (unproject.rows[0][1])),
    .is_equirectangular = view->projection == GST_CLV_PROJECTION_EQUIRECTANGULAR,
    .is_equidistant = camera->model == GST_CLV_LENS_EQUIDISTANT,
    .is_modified = camera->model == GST_CLV_LENS_MODIFIED_BROWN_CONRADY,
  };

  for (guint i = 0; i < G_N_ELEMENTS (map.k); i++)
    map.k[i] = (gfloat) camera->coefficients[i];
  for (guint i = 0; i < G_N_ELEMENTS (map.tilt); i++)
    map.tilt[i] = (gfloat) view->lens.tilt[i];
  return map;
}

static void
keep_field (GstClvPictureLayout *picture, Pass pass)
{
  for (guint c = 0; c < GST_VIDEO_MAX_COMPONENTS; c++) {
    GstClvComponent *component = &picture->components[c];

    component->offset += (cl_ulong) pass.field * component->stride;
    component->stride *= (gint) pass.n_fields;
    component->height =
        (gint) gst_clv_divide_up (MAX (component->height - (gint) pass.field, 0), pass.n_fields);
  }
}

static GstClvPictureLayout
describe_input (const GstClvLayout *layout, Pass pass)
{
  GstClvPictureLayout picture = gst_clv_picture_for_reading (layout);

  /* Decoders leave the spare chroma row of interlaced video unwritten. */
  if (pass.grid > 0) {
    picture.components[1].height =
        GST_VIDEO_SUB_SCALE (layout->video.finfo->h_sub[1], layout->height);
  }
  keep_field (&picture, pass);
  return picture;
}

/* The output has the input's colours until it is recoloured. */
static GstClvPictureLayout
describe_output (const GstClvLayout *layout, const GstClvLayout *in, Pass pass)
{
  const GstClvPictureLayout source = gst_clv_picture_for_writing (in);
  GstClvPictureLayout picture = gst_clv_picture_for_writing (layout);

  memcpy (picture.colors, source.colors, sizeof picture.colors);
  /* A row of YUY2 ends with a whole pair. */
  if (count_grids (layout) > 1 && GST_VIDEO_INFO_N_PLANES (&layout->video) == 1)
    picture.components[0].width = 2 * picture.components[1].width;
  keep_field (&picture, pass);
  return picture;
}

static gboolean
fit_tiles (GstClvWarper *warper, GstClvEngine *engine, Pass pass, const GstClvDewarpMap *map,
    GError **error)
{
  GstClvBlock **tiles = &warper->passes[pass.field][pass.grid].tiles;
  GstClvDewarpMap *fitted = &warper->passes[pass.field][pass.grid].map;

  if (memcmp ((const guint8 *) fitted, (const guint8 *) map, sizeof *map) == 0)
    return TRUE;

  *fitted = (GstClvDewarpMap){ 0 };
  if (!gst_clv_block_reserve (tiles, engine,
          (gsize) map->tiles_across * map->tiles_down * sizeof (GstClvDewarpTile), error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_VALUE (*map), GST_CLV_WRITE (*tiles) };
  if (!gst_clv_kernel_run_over (
          warper->fit, map->tiles_across, map->tiles_down, args, G_N_ELEMENTS (args), error))
    return FALSE;
  *fitted = *map;
  return TRUE;
}

static gboolean
run_pass (GstClvWarper *warper, GstClvEngine *engine, const GstClvView *view, const GstClvFrame *in,
    const GstClvFrame *out, Pass pass, GError **error)
{
  const GstClvPictureLayout from = describe_input (&in->layout, pass);
  const GstClvPictureLayout to = describe_output (&out->layout, &in->layout, pass);
  const GstClvComponent *made = &to.components[pass.grid];
  GstClvKernel *kernel = warper->warp[pass.grid];
  GstClvDewarpMap map = make_map (view, &in->layout, &out->layout, pass);

  map.in_width = from.components[pass.grid].width;
  map.in_height = from.components[pass.grid].height;
  map.tiles_across = (gint) gst_clv_divide_up (made->width, DEWARP_TILE_WIDTH);
  map.tiles_down = (gint) gst_clv_divide_up (made->height, DEWARP_TILE_HEIGHT);
  if (!fit_tiles (warper, engine, pass, &map, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    pass.grid + pass.field == 0 ? GST_CLV_WRITE (out->block) : GST_CLV_UPDATE (out->block),
    GST_CLV_VALUE (to), GST_CLV_VALUE (map),
    GST_CLV_READ (warper->passes[pass.field][pass.grid].tiles) };
  if (engine->shape == GST_CLV_SHAPE_CPU) {
    return gst_clv_kernel_run_over (
        kernel, made->width, made->height, args, G_N_ELEMENTS (args), error);
  }

  /* Groups of several rows find more of their taps in the cache. */
  const GstClvGrid grid =
      gst_clv_kernel_cover (kernel, gst_clv_divide_up (made->width, CLV_GPU_RUN), made->height);
  return gst_clv_kernel_run (kernel, &grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
recolor (GstClvWarper *warper, const GstClvLayout *in, const GstClvFrame *out, GError **error)
{
  const GstClvPictureLayout source = gst_clv_picture_for_reading (in);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  GstClvPictureLayout from = to;

  memcpy (from.colors, source.colors, sizeof from.colors);

  const GstClvArg args[] = { GST_CLV_UPDATE (out->block), GST_CLV_VALUE (from),
    GST_CLV_VALUE (to) };
  return gst_clv_kernel_run_over_picture (
      warper->recolor, &out->layout, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_warper_run (GstClvWarper *warper, GstClvEngine *engine, const GstClvView *view,
    const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  /* With fewer rows, a field would have no chroma. */
  Pass pass = { .n_fields =
                    MIN (in->layout.height, out->layout.height) < 4 ? 1 : in->layout.n_fields };

  for (pass.field = 0; pass.field < pass.n_fields; pass.field++) {
    for (pass.grid = 0; pass.grid < count_grids (&in->layout); pass.grid++) {
      if (!run_pass (warper, engine, view, in, out, pass, error))
        return FALSE;
    }
  }
  return !warper->recolor || recolor (warper, &in->layout, out, error);
}

void
gst_clv_warper_clear (GstClvWarper *warper)
{
  gst_clv_kernel_free (warper->fit);
  gst_clv_kernel_free (warper->recolor);
  for (guint grid = 0; grid < GST_CLV_WARPER_GRIDS; grid++) {
    gst_clv_kernel_free (warper->warp[grid]);
    for (guint field = 0; field < GST_CLV_WARPER_FIELDS; field++)
      gst_clv_block_free (warper->passes[field][grid].tiles);
  }
  *warper = (GstClvWarper){ 0 };
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color-input.h"

#include <math.h>
#include <string.h>

/* Along one side of the pixel. With two cells, a shadow's edge is right to half a depth pixel. */
#define CELLS_PER_DEPTH_PIXEL 2
/* Cells grow coarser once the colour camera sees over this many times the depth camera's area. */
#define MAX_FIELD_RATIO 2
/* Spare columns and rows take positions that rounding pushes past the edge. With 4, every row also
 * holds one of the kernels' vectors. */
#define SPARE_CELLS 4
#define MIN_CELL_BUDGET (1 << 14)
#define MAX_CELL_BUDGET (1 << 26)

gboolean
gst_clv_color_input_set_aligned (GstClvColorInput *color_input, const GstClvLayout *depth,
    const GstClvLayout *color, GError **error)
{
  GstClvColorArgument *argument = &color_input->argument;

  if (!gst_clv_same_aspect_ratio (depth->width, depth->height, color->width, color->height)) {
    return gst_clv_refuse (error,
        "The colour frames are %dx%d and the depth frames %dx%d, so they cannot be aligned. For "
        "colour from another camera, set color-calibration and color-pose.",
        color->width, color->height, depth->width, depth->height);
  }

  memcpy (argument->picture, color->components, sizeof argument->picture);
  argument->fx = (cl_float) color->width / (cl_float) depth->width;
  argument->fy = (cl_float) color->height / (cl_float) depth->height;
  argument->cx = (argument->fx - 1) / 2;
  argument->cy = (argument->fy - 1) / 2;
  return TRUE;
}

static cl_int
choose_model (const GstClvCamera *camera)
{
  if (gst_clv_camera_is_pinhole (camera))
    return LENS_NONE;
  if (camera->model != GST_CLV_LENS_PLUMB_BOB)
    return camera->model == GST_CLV_LENS_EQUIDISTANT ? LENS_EQUIDISTANT
                                                     : LENS_MODIFIED_BROWN_CONRADY;
  return gst_clv_all_zero (camera->coefficients + 5, GST_CLV_MAX_COEFFICIENTS - 5) ? LENS_FIVE_TERMS
                                                                                   : LENS_PLUMB_BOB;
}

void
gst_clv_color_input_set_camera (GstClvColorInput *color_input, const GstClvCamera *camera)
{
  GstClvColorArgument *argument = &color_input->argument;
  GstClvLens *lens = &color_input->lens;

  if (!gst_clv_camera_equal (camera, &lens->camera))
    gst_clv_lens_init (lens, camera);

  argument->fx = (cl_float) camera->fx;
  argument->fy = (cl_float) camera->fy;
  argument->cx = (cl_float) camera->cx;
  argument->cy = (cl_float) camera->cy;
  argument->skew = (cl_float) camera->skew;
  for (guint i = 0; i < G_N_ELEMENTS (argument->k); i++)
    argument->k[i] = (cl_float) camera->coefficients[i];
  for (guint i = 0; i < G_N_ELEMENTS (argument->tilt); i++)
    argument->tilt[i] = (cl_float) lens->tilt[i];
  argument->unfolded_radius_squared = (cl_float) (lens->unfolded_radius * lens->unfolded_radius);
  argument->model = choose_model (camera);
}

static void
lay_out_cells (GstClvColorInput *color_input, const GstClvCamera *depth_camera,
    const GstClvLayout *depth, const GstClvLayout *color)
{
  GstClvColorArgument *argument = &color_input->argument;
  const GstClvCamera *camera = &color_input->lens.camera;
  const gdouble wanted = (gdouble) depth->width * depth->height * CELLS_PER_DEPTH_PIXEL *
      CELLS_PER_DEPTH_PIXEL * MAX_FIELD_RATIO;
  const gdouble budget = CLAMP (wanted, MIN_CELL_BUDGET, MAX_CELL_BUDGET);
  const gdouble finest = sqrt (budget / color->width / color->height);
  const gdouble matched = CELLS_PER_DEPTH_PIXEL *
      MAX (depth_camera->fx / camera->fx, fabs (depth_camera->fy / camera->fy));

  argument->cells_per_pixel = (cl_float) MIN (matched, finest);
  argument->cells_width = (cl_int) (MIN (matched, finest) * color->width) + SPARE_CELLS;
  argument->cells_height = (cl_int) (MIN (matched, finest) * color->height) + SPARE_CELLS;
  color_input->cell_capacity = ((gsize) (finest * color->width) + SPARE_CELLS) *
      ((gsize) (finest * color->height) + SPARE_CELLS);
}

void
gst_clv_color_input_set_projected (GstClvColorInput *color_input, const GstClvRig *rig,
    const GstClvLayout *depth, const GstClvLayout *color)
{
  GstClvColorArgument *argument = &color_input->argument;

  memcpy (argument->picture, color->components, sizeof argument->picture);
  gst_clv_color_input_set_camera (color_input, &rig->color_camera);
  argument->pose = gst_clv_affine_from_transform (&rig->color_pose);
  argument->row_spacing = (cl_float) (rig->color_camera.fy / rig->camera.fy);
  lay_out_cells (color_input, &rig->camera, depth, color);
}

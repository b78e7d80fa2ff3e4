/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts a frame into what a shape launches on: windows, their fields, and bands of those. */

#include "shape.h"

static void
drop_top_rows (GstClvComponent *plane, gint count)
{
  plane->offset += (gsize) count * plane->stride;
  plane->height -= count;
}

/* The samples of one field of @window. One that ends at the picture's edge has all up to there. */
static GstClvComponent
part_of (const GstClvRunner *runner, const GstClvLayout *layout, guint component,
    const GstVideoRectangle *window, gint field)
{
  GstClvComponent plane = layout->components[component];
  const gint left = window->x >> runner->shift_x;

  if (window->x + window->w < layout->width)
    plane.width = (window->x + window->w) >> runner->shift_x;
  if (window->y + window->h < layout->height)
    plane.height = (window->y + window->h) >> runner->shift_y;
  plane.offset += (gsize) left * plane.step - (component == runner->component ? runner->lead : 0);
  plane.width -= left;
  drop_top_rows (&plane, (window->y >> runner->shift_y) + field);
  plane.height = (plane.height + layout->n_fields - 1) / layout->n_fields;
  plane.stride *= layout->n_fields;
  return plane;
}

static gboolean
launch_bands (
    GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, GError **error)
{
  const gint margin = 2 * args->decimated_radius + 2;
  const gint batch_rows = INTERPOLATED_LINES * args->decimation;

  for (Band band = { 0 }; band.first_row < args->in.height;
       band.first_row += band.batches * batch_rows) {
    band.batches = MIN ((runner->decimated_lines - margin) / INTERPOLATED_LINES,
        (gint) gst_clv_divide_up (args->in.height - band.first_row, batch_rows));
    band.lines = band.batches * INTERPOLATED_LINES + margin;
    if (!runner->shape->launch_decimated (runner, in, out, args, band, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_field (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, Pass args, GError **error)
{
  if (args.decimation) {
    args.mark = runner->scratch->mark = runner->scratch->mark % G_MAXUINT + 1;
    if (!launch_bands (runner, in, out, &args, error))
      return FALSE;
    if (!gst_clv_pass_sums_directly (&args))
      return TRUE;
    args.decimation = 0;
  }
  return runner->shape->launch (runner, in, out, &args, error);
}

/* The last row of this field may never have been written, so the others must not see it. The rows
 * that it reaches are filtered with it, and then all the others without it. */
static gboolean
launch_with_spare_row (
    GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, Pass args, GError **error)
{
  const gint unreached =
      args.border == GST_CLV_BORDER_WRAP ? 0 : MAX (args.in.height - 1 - args.radius_y, 0);
  Pass tail = args;

  drop_top_rows (&tail.in, unreached);
  drop_top_rows (&tail.out, unreached);
  args.out.height = --args.in.height;
  return launch_field (runner, in, out, tail, error) &&
      (args.in.height == 0 || launch_field (runner, in, out, args, error));
}

static gboolean
filter_window (GstClvRunner *runner, const GstClvFrame *in, const GstClvFrame *out,
    const GstVideoRectangle *window, GError **error)
{
  /* Only a window at the bottom can end elsewhere than at a multiple of four. */
  const gboolean has_spare_row = runner->shift_y > 0 && (window->y + window->h) % 4 == 2;
  Pass args = runner->args;

  for (gint field = 0; field < in->layout.n_fields; field++) {
    args.in = part_of (runner, &in->layout, runner->component, window, field);
    args.out = part_of (runner, &out->layout, runner->component, window, field);
    args.alpha = part_of (runner, &in->layout, GST_VIDEO_COMP_A, window, field);
    if (args.in.height == 0)
      break;
    if (field == 1 && has_spare_row
            ? !launch_with_spare_row (runner, in->block, out->block, args, error)
            : !launch_field (runner, in->block, out->block, args, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_runner_run (GstClvRunner *runner, const GstClvFrame *in, const GstClvFrame *out,
    const GArray *windows, GError **error)
{
  const GstVideoRectangle whole = { 0, 0, in->layout.width, in->layout.height };

  gst_clv_runner_update_unrolled (runner);
  if (!windows)
    return filter_window (runner, in, out, &whole, error);
  for (guint i = 0; i < windows->len; i++) {
    if (!filter_window (runner, in, out, &g_array_index (windows, GstVideoRectangle, i), error))
      return FALSE;
  }
  return TRUE;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cuts a frame into a shape's launches: fields, parts of a field, and bands of a part. */

#include "windows.h"

/* The overhead of one more part, as a count of samples that take as long to filter: in a shared
 * launch, and on a GPU in launches of the part's own. */
#define PART_SAMPLES 4000
#define GPU_LAUNCH_SAMPLES 2000000

static GstClvComponent
find_field (const GstClvRunner *runner, const GstClvLayout *layout, guint component, gint field)
{
  GstClvComponent plane = layout->components[component];

  plane.offset +=
      (gsize) field * plane.stride - (component == runner->component ? runner->lead : 0);
  plane.height = (plane.height - field + layout->n_fields - 1) / layout->n_fields;
  plane.stride *= layout->n_fields;
  return plane;
}

/* Each picture takes new values for its marks, so the old marks need no clearing. */
static cl_uint
take_marks (GstClvScratch *scratch)
{
  return scratch->mark = scratch->mark % (G_MAXUINT - 2 * MAX_PARTS) + MAX_PARTS;
}

static gboolean
launch_part (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *field, Part part,
    GError **error)
{
  Pass args = *field;

  crop_pass (&args, part);
  if (args.decimation) {
    args.mark = take_marks (runner->scratch);
    for (Band band = make_band (&args, args.core.top, runner->decimated_lines); band.batches > 0;
         band =
             make_band (&args, band.first_row + band.batches * INTERPOLATED_LINES * args.decimation,
                 runner->decimated_lines)) {
      if (!runner->shape->launch_decimated (runner, in, out, &args, band, error))
        return FALSE;
    }
    if (!gst_clv_pass_sums_directly (&args))
      return TRUE;
    args.decimation = 0;
  }
  return runner->shape->launch (runner, in, out, &args, error);
}

/* The last row of this field may never have been written, so the other rows must not depend on it.
 * The rows in its reach are first filtered with it, and then all the other rows without it. */
static gboolean
launch_with_spare_row (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *field,
    Area area, GError **error)
{
  Area tail = area;

  area.bottom--;
  if (field->border != GST_CLV_BORDER_WRAP)
    tail.top = MAX (area.bottom - field->radius_y, area.top);
  return launch_part (runner, in, out, field, (Part){ tail, tail }, error) &&
      (area.top == area.bottom ||
          launch_part (runner, in, out, field, (Part){ area, area }, error));
}

static gboolean
flush_batch (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, Pass field, Parts *batch,
    GError **error)
{
  field.mark = field.decimation ? take_marks (runner->scratch) : 0;

  const gboolean succeeded =
      batch->count == 0 || runner->shape->launch_parts (runner, in, out, &field, batch, error);
  batch->count = 0;
  return succeeded;
}

/* The share of the picture that @bounds cover, where overlaps count twice. */
static gdouble
find_coverage (const GArray *bounds, const GstClvLayout *layout)
{
  gdouble pixels = 0;

  for (guint i = 0; i < bounds->len; i++) {
    const GstVideoRectangle *bound = &g_array_index (bounds, GstVideoRectangle, i);
    pixels += (gdouble) bound->w * bound->h;
  }
  return pixels / layout->width / layout->height;
}

gboolean
gst_clv_runner_run (GstClvRunner *runner, const GstClvFrame *in, const GstClvFrame *out,
    const GArray *bounds, GError **error)
{
  const GstClvLayout *layout = &in->layout;
  const gboolean has_spare_row = layout->n_fields > 1 && runner->shift_y && layout->height % 4 == 2;
  const gboolean keeps_to_cores = bounds && !has_spare_row &&
      runner->shape->keeps_to_cores (runner, find_coverage (bounds, layout));
  const gboolean batches = keeps_to_cores || runner->engine->shape == GST_CLV_SHAPE_CPU;
  const Area all = { 0, 0, runner->args.in.width, runner->args.in.height };
  g_autoptr (GArray) parts = bounds
      ? gst_clv_windows_find (runner, bounds, layout->n_fields, keeps_to_cores,
            batches ? PART_SAMPLES : GPU_LAUNCH_SAMPLES)
      : g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (Part)), &(Part){ all, all }, 1);
  Pass args = runner->args;
  Parts batch = { 0 };
  gint64 total = 0;

  gst_clv_runner_update_unrolled (runner);
  for (guint i = 0; i < parts->len; i++)
    total += count_samples (g_array_index (parts, Part, i).whole);

  for (gint field = 0; field < layout->n_fields; field++) {
    args.in = find_field (runner, layout, runner->component, field);
    args.out = find_field (runner, &out->layout, runner->component, field);
    args.alpha = find_field (runner, layout, GST_VIDEO_COMP_A, field);

    for (guint i = 0; i < parts->len; i++) {
      Part part = g_array_index (parts, Part, i);
      gboolean succeeded = TRUE;

      part.whole.bottom = MIN (part.whole.bottom, args.in.height);
      part.core.bottom = MIN (part.core.bottom, args.in.height);
      if (part.core.top >= part.core.bottom)
        continue;
      if (field == 1 && has_spare_row && part.whole.bottom == args.in.height)
        succeeded = launch_with_spare_row (runner, in->block, out->block, &args, part.whole, error);
      else if (bounds && batches && runner->shape->shares_launch (runner, part, total))
        batch.at[batch.count++] = part;
      else
        succeeded = launch_part (runner, in->block, out->block, &args, part, error);
      if (!succeeded ||
          (batch.count == MAX_PARTS &&
              !flush_batch (runner, in->block, out->block, args, &batch, error)))
        return FALSE;
    }
    if (!flush_batch (runner, in->block, out->block, args, &batch, error))
      return FALSE;
  }
  return TRUE;
}

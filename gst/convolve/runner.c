/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "clvision/quick-start.h"
#include "shape.h"

/* Smaller boxes are faster as ordinary taps. */
#define MIN_BOX_RADIUS 17
/* Radii that change more often are being animated, and not worth a build each. */
#define STEADY_FRAMES 8
/* What a float sum of alpha may be off by, as a share of its largest possible value. */
#define ALPHA_ROUNDING 2e-7

/* Decimation may move a result by so many levels. With rounding, that stays under one. */
#define DECIMATION_ERROR 0.45
/* Deeper samples have levels too fine for it to pay. */
#define MAX_DECIMATED_VALUE 1023
/* Shorter filters are faster as direct sums. */
#define MIN_DECIMATED_RADIUS 22
/* Dividing by the filtered alpha magnifies the error. It must fit for this share of full alpha,
 * which evenly spread alpha has even where a corner is transparent. */
#define DECIMATED_ALPHA 0.35
#define DECIMATED_BYTES (32 << 20)
/* The most lines that a band has beside those of its own rows. */
#define MAX_MARGIN_LINES (2 * GST_CLV_MAX_DECIMATED_RADIUS + 2)

void
gst_clv_scratch_clear (GstClvScratch *scratch)
{
  gst_clv_block_free (scratch->lines);
  gst_clv_block_free (scratch->sums);
  gst_clv_block_free (scratch->claims);
  gst_clv_block_free (scratch->marks);
  for (guint i = 0; i < GST_CLV_N_FLOAT_PLANES; i++)
    gst_clv_block_free (scratch->planes[i]);
  *scratch = (GstClvScratch){ 0 };
}

GstClvRunner *
gst_clv_runner_new (GstClvEngine *engine, GstClvScratch *scratch)
{
  GstClvRunner *runner = g_new0 (GstClvRunner, 1);

  runner->engine = engine;
  runner->scratch = scratch;
  runner->table = g_array_new (FALSE, FALSE, sizeof (cl_float));
  runner->shape = engine->shape == GST_CLV_SHAPE_CPU ? &gst_clv_convolve_cpu_shape
                                                     : &gst_clv_convolve_gpu_shape;
  return runner;
}

void
gst_clv_runner_free (GstClvRunner *runner)
{
  g_clear_pointer (&runner->build, gst_clv_async_build_cancel);
  for (guint step = 0; step < GST_CLV_N_STEPS; step++)
    gst_clv_kernel_free (runner->kernels[step]);
  gst_clv_kernel_free (runner->unrolled);
  gst_clv_block_free (runner->taps);
  g_array_unref (runner->table);
  g_free (runner->options);
  g_free (runner->unrolled_options);
  g_free (runner->wanted_options);
  g_free (runner);
}

static gint
round_up (gint count, gint multiple)
{
  return (gint) gst_clv_divide_up (count, multiple) * multiple;
}

static gint
halo_for (const GstClvRunner *runner, gint radius)
{
  return round_up (radius * runner->pixel_lanes, runner->sizes.width);
}

/* Runs are summed whole, so a line has room for one to start at any of its lanes. */
static gint
pitch_for (const GstClvRunner *runner, gint width, gint radius)
{
  const gint reach = runner->sizes.reach;

  return round_up (width * runner->pixel_lanes, reach) + 2 * halo_for (runner, radius) +
      2 * runner->sizes.run * runner->sizes.width;
}

static void
describe_channels (GstClvPassArgs *args, const GstClvPass *pass)
{
  for (gint lane = 0; lane < 4; lane++) {
    /* Three channels do not repeat in four lanes, but they are always treated alike. */
    const gint channel = lane % pass->channels;

    args->fill.s[lane] = (cl_float) pass->fill[channel];
    args->bias.s[lane] = (cl_float) pass->bias[channel];
    args->offset.s[lane] = (cl_float) pass->offset[channel];
    args->is_copied.s[lane] = pass->is_copied[channel] ? -1 : 0;
    if (pass->bias[channel] != 0 || pass->offset[channel] != 0 || pass->is_copied[channel])
      args->is_plain = FALSE;
  }
}

static void
describe_pass (
    GstClvRunner *runner, const GstClvPass *pass, GstClvBorder border, const GstClvLayout *layout)
{
  const GstClvComponent *plane = &layout->components[pass->component];
  const gboolean negative =
      gst_clv_taps_have_negative (&pass->x) || gst_clv_taps_have_negative (&pass->y);

  runner->component = pass->component;
  runner->lead = pass->lead;
  runner->shift_x = pass->shift_x;
  runner->shift_y = pass->shift_y;
  runner->lanes_are_bytes = layout->sample == GST_CLV_SAMPLE_U8 && pass->word_half < 0 &&
      pass->weights == GST_CLV_WEIGHTS_NONE;
  runner->is_box = pass->x.is_box;
  runner->args = (GstClvPassArgs){
    .in = *plane,
    .radius_x = pass->x.radius,
    .radius_y = pass->y.radius,
    .taps_y = gst_clv_taps_count (&pass->x),
    .is_box_x = pass->x.is_box && pass->x.radius >= MIN_BOX_RADIUS,
    .is_box_y = pass->y.is_box && pass->y.radius >= MIN_BOX_RADIUS,
    .border = border,
    .is_plain = pass->amount == -1 && pass->weights != GST_CLV_WEIGHTS_VALIDITY &&
        (pass->weights == GST_CLV_WEIGHTS_NONE || !negative),
    .has_negative_taps = negative,
    .is_symmetric = gst_clv_taps_are_symmetric (&pass->x) && gst_clv_taps_are_symmetric (&pass->y),
    .amount = (cl_float) pass->amount,
    .threshold = (cl_float) pass->threshold,
    .gain_y = (cl_float) gst_clv_taps_sum (&pass->y),
    .gain = (cl_float) (gst_clv_taps_sum (&pass->x) * gst_clv_taps_sum (&pass->y)),
    .no_alpha = (cl_float) (ALPHA_ROUNDING * layout->max_value *
        gst_clv_taps_absolute_sum (&pass->x) * gst_clv_taps_absolute_sum (&pass->y)),
    .halo = halo_for (runner, pass->x.radius),
    .pitch = pitch_for (runner, plane->width, pass->x.radius),
  };
  describe_channels (&runner->args, pass);
  runner->is_plain_gaussian = (pass->x.is_gaussian || pass->y.is_gaussian) && runner->args.is_plain;
}

static void
append_taps (GArray *table, const GstClvTaps *taps)
{
  for (gint i = 0; i < gst_clv_taps_count (taps); i++) {
    const cl_float tap = (cl_float) taps->weights[i];
    g_array_append_val (table, tap);
  }
}

/* A threshold makes results jump, so that no error is small enough. */
static void
choose_decimation (GstClvRunner *runner, const GstClvPass *pass, const GstClvLayout *layout)
{
  const gdouble alpha = pass->weights == GST_CLV_WEIGHTS_NONE ? 1 : DECIMATED_ALPHA;
  GstClvPassArgs *args = &runner->args;
  GstClvDecimation decimation;

  if (!runner->can_decimate || !pass->y.is_gaussian || pass->y.radius < MIN_DECIMATED_RADIUS ||
      pass->threshold > 0)
    return;

  const gdouble max_error = DECIMATION_ERROR / layout->max_value / fmax (fabs (pass->amount), 1);
  if (!gst_clv_decimation_design (&decimation, &pass->y, alpha * max_error))
    return;
  args->decimation = decimation.factor;
  args->decimated_radius = decimation.taps.radius;
  args->decimated_taps = (cl_int) runner->table->len;
  if (pass->weights != GST_CLV_WEIGHTS_NONE)
    args->least_alpha = (cl_float) (layout->max_value * decimation.error / max_error);
  append_taps (runner->table, &decimation.taps);
}

static gboolean
write_taps (
    GstClvRunner *runner, const GstClvPass *pass, const GstClvLayout *layout, GError **error)
{
  GArray *table = g_array_set_size (runner->table, 0);

  append_taps (table, &pass->x);
  append_taps (table, &pass->y);
  choose_decimation (runner, pass, layout);
  if (runner->shape->adapt_taps)
    runner->shape->adapt_taps (runner, pass);
  return gst_clv_block_reserve (
             &runner->taps, runner->engine, sizeof (cl_float[3][GST_CLV_MAX_TAPS]), error) &&
      gst_clv_block_write (runner->taps, table->data, table->len * sizeof (cl_float), error);
}

gsize
gst_clv_runner_count_decimated_lines (const GstClvRunner *runner, gsize pitch)
{
  const gsize all = runner->args.in.height / 2 + GST_CLV_INTERPOLATED_LINES + MAX_MARGIN_LINES;
  const gsize fitting = MAX (DECIMATED_BYTES / sizeof (cl_float) / pitch, 2UL * MAX_MARGIN_LINES);

  return runner->can_decimate ? MIN (all, fitting) : 0;
}

/* For the largest radius, so that an animation never allocates. */
static gboolean
reserve_scratch (GstClvRunner *runner, GError **error)
{
  GstClvScratch *scratch = runner->scratch;
  const GstClvComponent *plane = &runner->args.in;
  const gsize pitch = pitch_for (runner, plane->width, GST_CLV_MAX_RADIUS);
  const guint64 line_size = pitch * sizeof (cl_float);
  const gsize n_sums =
      MAX (runner->is_box ? gst_clv_count_box_blocks (plane->height, GST_CLV_MAX_RADIUS) : 0,
          gst_clv_runner_count_decimated_lines (runner, pitch));
  const gsize n_marks = gst_clv_divide_up (plane->height, GST_CLV_MARKED_ROWS);

  return gst_clv_block_reserve (&scratch->lines, runner->engine,
             runner->shape->count_lines (runner, pitch) * line_size, error) &&
      gst_clv_block_reserve (&scratch->sums, runner->engine, n_sums * line_size, error) &&
      gst_clv_block_reserve (&scratch->marks, runner->engine, n_marks * sizeof (cl_uint), error) &&
      gst_clv_block_reserve (&scratch->claims, runner->engine, sizeof (cl_int[2]), error);
}

static gchar *
make_options (GstClvRunner *runner, const GstClvPass *pass, const GstClvLayout *layout)
{
  GString *options = g_string_new (NULL);
  const gboolean paired =
      pass->weights == GST_CLV_WEIGHTS_ALPHA_PLANE || pass->weights == GST_CLV_WEIGHTS_VALIDITY;
  const gboolean rows_are_aligned = runner->engine->shape == GST_CLV_SHAPE_GPU &&
      layout->kind == GST_CLV_KIND_ARRAY && layout->components[0].stride % 16 == 0;

  runner->can_decimate = layout->sample != GST_CLV_SAMPLE_F32 &&
      layout->max_value <= MAX_DECIMATED_VALUE && pass->weights != GST_CLV_WEIGHTS_VALIDITY;
  runner->pixel_lanes = paired ? 2 : pass->channels;
  runner->sizes = runner->shape->choose_sizes (runner->engine->info, runner->pixel_lanes, options);

  const GstClvSizes sizes = runner->sizes;
  g_string_append_printf (options,
      " -DWIDTH=%d -DROWS=%d -DRUN=%d -DBOX_ROWS=%d -DSAMPLE=%d -DSHIFT=%u "
      "-DMAX_VALUE=%u -DCHANNELS=%d -DWORD_HALF=%d -DWEIGHTS=%d -DALPHA_CHANNEL=%d "
      "-DROWS_ARE_ALIGNED=%d -DMAX_RADIUS=%d -DMARKED_ROWS=%d -DINTERPOLATED_LINES=%d",
      sizes.width, sizes.rows, sizes.run, GST_CLV_BOX_ROWS, layout->sample, layout->shift,
      layout->max_value, pass->channels, pass->word_half, pass->weights, pass->alpha_channel,
      rows_are_aligned, GST_CLV_MAX_RADIUS, GST_CLV_MARKED_ROWS, GST_CLV_INTERPOLATED_LINES);
  if (runner->can_decimate)
    g_string_append_printf (options, " -DMAX_DECIMATION=%d", GST_CLV_MAX_DECIMATION);
  return g_string_free (options, FALSE);
}

static gboolean
build_kernels (GstClvRunner *runner, const gchar *options, GError **error)
{
  const GstClvConvolveShape *shape = runner->shape;
  const gchar *names[GST_CLV_N_STEPS];

  memcpy (names, shape->kernel_names, sizeof names);
  if (!runner->can_decimate)
    names[GST_CLV_STEP_DECIMATE] = names[GST_CLV_STEP_INTERPOLATE] = NULL;
  g_clear_pointer (&runner->options, g_free);
  runner->items = (gint) gst_clv_kernel_ensure_sized (runner->kernels, names, GST_CLV_N_STEPS,
      runner->engine, shape->source, options, runner->sizes.most_items, error);
  /* Any blocks will do for frames without pixels, but some drivers refuse null ones. */
  if (!runner->items || !shape->warm_up (runner, runner->taps, runner->scratch->claims, error))
    return FALSE;
  runner->options = g_strdup (options);
  return TRUE;
}

static gboolean
sums_directly (const GstClvPassArgs *args)
{
  return !args->decimation || args->least_alpha > 0;
}

static void
want_unrolled (GstClvRunner *runner)
{
  gchar *options = runner->shape->unroll && sums_directly (&runner->args)
      ? runner->shape->unroll (runner)
      : NULL;

  if (g_strcmp0 (options, runner->wanted_options) != 0)
    runner->frames_wanted = 0;
  g_free (runner->wanted_options);
  runner->wanted_options = options;
}

static gboolean
lacks_unrolled (const GstClvRunner *runner)
{
  return runner->wanted_options && g_strcmp0 (runner->wanted_options, runner->unrolled_options);
}

/* A build that fails is not tried again: the general kernel does the work. */
static void
start_unrolled (GstClvRunner *runner)
{
  g_clear_pointer (&runner->unrolled, gst_clv_kernel_free);
  g_free (runner->unrolled_options);
  runner->unrolled_options = g_strdup (runner->wanted_options);
  runner->build = gst_clv_async_build_new (runner->engine, runner->shape->source,
      runner->wanted_options, runner->shape->kernel_names[GST_CLV_STEP_FUSED]);
}

/* Unrolling takes registers, so that kernel may not fit the groups of the others. */
static void
collect_unrolled (GstClvRunner *runner)
{
  runner->unrolled = gst_clv_async_build_finish (g_steal_pointer (&runner->build), NULL);
  if (runner->unrolled &&
      gst_clv_kernel_fit_items (runner->unrolled, runner->items) < (guint) runner->items)
    g_clear_pointer (&runner->unrolled, gst_clv_kernel_free);
}

gboolean
gst_clv_runner_prepare (GstClvRunner *runner, const GstClvPass *pass, GstClvBorder border,
    const GstClvLayout *layout, GError **error)
{
  g_autofree gchar *options = make_options (runner, pass, layout);
  const gboolean is_first = runner->options == NULL;

  describe_pass (runner, pass, border, layout);
  if (!write_taps (runner, pass, layout, error) || !reserve_scratch (runner, error) ||
      (g_strcmp0 (options, runner->options) != 0 && !build_kernels (runner, options, error)))
    return FALSE;

  want_unrolled (runner);
  /* Most streams keep their first radii, and then build nothing once they run. */
  if (is_first && lacks_unrolled (runner) && !runner->build) {
    start_unrolled (runner);
    if (!gst_clv_engine_is_live (runner->engine))
      collect_unrolled (runner);
  }
  return TRUE;
}

GstClvKernel *
gst_clv_runner_get_fused (const GstClvRunner *runner)
{
  return runner->unrolled && runner->wanted_options && !lacks_unrolled (runner)
      ? runner->unrolled
      : runner->kernels[GST_CLV_STEP_FUSED];
}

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
launch_bands (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const GstClvPassArgs *args,
    GError **error)
{
  const gint margin = 2 * args->decimated_radius + 2;
  const gint batch_rows = GST_CLV_INTERPOLATED_LINES * args->decimation;
  const gint lines = (gint) gst_clv_runner_count_decimated_lines (
      runner, pitch_for (runner, runner->args.in.width, GST_CLV_MAX_RADIUS));

  for (GstClvBand band = { 0 }; band.first_row < args->in.height;
       band.first_row += band.batches * batch_rows) {
    band.batches = MIN ((lines - margin) / GST_CLV_INTERPOLATED_LINES,
        (gint) gst_clv_divide_up (args->in.height - band.first_row, batch_rows));
    band.lines = band.batches * GST_CLV_INTERPOLATED_LINES + margin;
    if (!runner->shape->launch_decimated (runner, in, out, args, band, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_field (
    GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, GstClvPassArgs args, GError **error)
{
  if (args.decimation) {
    args.mark = runner->scratch->mark = runner->scratch->mark % G_MAXUINT + 1;
    if (!launch_bands (runner, in, out, &args, error))
      return FALSE;
    if (!sums_directly (&args))
      return TRUE;
    args.decimation = 0;
  }
  return runner->shape->launch (runner, in, out, &args, error);
}

/* The last row of this field may never have been written, so the others must not see it. The rows
 * that it reaches are filtered with it, and then all the others without it. */
static gboolean
launch_with_spare_row (
    GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, GstClvPassArgs args, GError **error)
{
  const gint unreached =
      args.border == GST_CLV_BORDER_WRAP ? 0 : MAX (args.in.height - 1 - args.radius_y, 0);
  GstClvPassArgs tail = args;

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
  GstClvPassArgs args = runner->args;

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

  if (runner->build && gst_clv_async_build_is_done (runner->build))
    collect_unrolled (runner);
  if (!runner->build && lacks_unrolled (runner) && ++runner->frames_wanted > STEADY_FRAMES)
    start_unrolled (runner);

  if (!windows)
    return filter_window (runner, in, out, &whole, error);
  for (guint i = 0; i < windows->len; i++) {
    if (!filter_window (runner, in, out, &g_array_index (windows, GstVideoRectangle, i), error))
      return FALSE;
  }
  return TRUE;
}

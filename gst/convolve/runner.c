/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a pass into its kernels, their arguments, a table of taps and scratch space. */

#include <math.h>

#include "shape.h"
#include "sliding.h"

/* Smaller boxes are faster as ordinary taps. */
#define MIN_BOX_RADIUS 17

/* Decimation may move a result by this many levels. With rounding, that stays under one. */
#define DECIMATION_ERROR 0.45
/* Shorter filters are faster as direct sums. */
#define MIN_DECIMATED_RADIUS 22
/* Dividing by the filtered alpha magnifies the error. The error must stay in bounds down to this
 * share of full alpha, which evenly spread alpha keeps even where a corner is transparent. */
#define DECIMATED_ALPHA 0.35
#define DECIMATED_BYTES (32 << 20)
/* The most lines that a band has beside those of its own rows. */
#define MAX_MARGIN_LINES (2 * GST_CLV_MAX_DECIMATED_RADIUS + 2)

/* Sliding sums beat the CPU's direct sums in floats once both radii add up to this: with
 * subtraction, and without it. */
#define SUBTRACTING_RADII 16
#define GROWING_RADII 40
/* Space for sliding sums is reserved from the start up to this size. Bytes seldom need the
 * space. */
#define READY_BYTES(layout) ((layout)->sample == GST_CLV_SAMPLE_U8 ? 40U << 20 : 600U << 20)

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
  gst_clv_kernel_request_cancel (runner->general);
  gst_clv_kernel_request_cancel (runner->unrolled);
  gst_clv_block_free (runner->taps);
  gst_clv_block_free (runner->sliding);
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
  return round_up (MIN (radius, MAX_RADIUS) * runner->pixel_lanes, runner->sizes.width);
}

/* Runs are summed whole, so a line has room for a run to start at any of its lanes. */
static gint
pitch_for (const GstClvRunner *runner, gint width, gint radius)
{
  const gint reach = runner->sizes.reach;

  return round_up (width * runner->pixel_lanes, reach) + 2 * halo_for (runner, radius) +
      2 * runner->sizes.run * runner->sizes.width;
}

static void
describe_channels (Pass *args, const GstClvPass *pass)
{
  for (gint lane = 0; lane < 4; lane++) {
    /* Three channels do not repeat in four lanes, but they are always treated alike. */
    const gint channel = lane % pass->channels;

    args->fill.s[lane] = (cl_float) pass->fill[channel];
    args->bias.s[lane] = (cl_float) pass->bias[channel];
    args->offset.s[lane] = (cl_float) pass->offset[channel];
    args->is_copied.s[lane] = pass->is_copied[channel] ? -1 : 0;
    if (pass->bias[channel] != 0 || pass->offset[channel] != 0 || pass->is_copied[channel])
      args->only_filters = FALSE;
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
  runner->is_box = pass->y.is_box;
  runner->args = (Pass){
    .in = *plane,
    .radius_x = pass->x.radius,
    .radius_y = pass->y.radius,
    .taps_y = gst_clv_taps_count (&pass->x),
    .is_box_x = pass->x.is_box && pass->x.radius >= MIN_BOX_RADIUS,
    .is_box_y = pass->y.is_box && pass->y.radius >= MIN_BOX_RADIUS,
    .slides = gst_clv_taps_are_wide (&pass->x) || gst_clv_taps_are_wide (&pass->y),
    .border = border,
    .only_filters = pass->amount == -1 && pass->weights != GST_CLV_WEIGHTS_VALIDITY &&
        (pass->weights == GST_CLV_WEIGHTS_NONE || !negative),
    .has_negative_taps = negative,
    .is_symmetric = gst_clv_taps_are_symmetric (&pass->x) && gst_clv_taps_are_symmetric (&pass->y),
    .amount = (cl_float) pass->amount,
    .threshold = (cl_float) pass->threshold,
    .gain_y = (cl_float) gst_clv_taps_sum (&pass->y),
    .gain = (cl_float) (gst_clv_taps_sum (&pass->x) * gst_clv_taps_sum (&pass->y)),
    .no_alpha = (cl_float) (layout->max_value * gst_clv_pass_find_no_alpha (pass)),
    .halo = halo_for (runner, pass->x.radius),
    .pitch = pitch_for (runner, plane->width, pass->x.radius),
  };
  describe_channels (&runner->args, pass);
  runner->is_gaussian_blur =
      (pass->x.is_gaussian || pass->y.is_gaussian) && runner->args.only_filters;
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
  Pass *args = &runner->args;
  GstClvDecimation decimation;

  if (!runner->can_decimate || !pass->y.is_gaussian || pass->y.radius < MIN_DECIMATED_RADIUS ||
      pass->threshold > 0 || args->slides ||
      (runner->shape->prefers_direct_sums && runner->shape->prefers_direct_sums (runner)))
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

/* With decimation, sliding sums take only the rows that are too faint to be decimated. */
static gboolean
prefers_sliding (const Pass *args, const GstClvPass *pass, const GstClvLayout *layout)
{
  const gboolean is_fixed =
      layout->sample == GST_CLV_SAMPLE_U8 && args->fixed_taps && !args->decimation;

  return !is_fixed && !pass->is_delicate && gst_clv_sliding_suits (pass) &&
      (pass->x.is_gaussian || pass->y.is_gaussian) && gst_clv_pass_sums_directly (args) &&
      args->radius_x + args->radius_y >=
      (gst_clv_sliding_subtracts (pass, layout) ? SUBTRACTING_RADII : GROWING_RADII);
}

static gboolean
prepare_sliding (
    GstClvRunner *runner, const GstClvPass *pass, const GstClvLayout *layout, GError **error)
{
  Pass *args = &runner->args;
  GstClvEngine *engine = runner->engine;
  const guint64 bytes = sizeof (cl_float) *
      runner->shape->count_sliding_space (
          runner, args->in.width * runner->pixel_lanes, args->in.height);
  const gboolean is_ready = runner->shape->slides_readily &&
      bytes <= MIN (READY_BYTES (layout), engine->info->max_allocation);

  args->slides |= is_ready && prefers_sliding (args, pass, layout);
  if (!args->slides && !is_ready)
    return TRUE;
  if (!gst_clv_block_reserve (&runner->scratch->sums, engine, bytes, error) ||
      !gst_clv_block_reserve (
          &runner->sliding, engine, gst_clv_sliding_get_most_bytes (layout), error))
    return FALSE;
  if (!args->slides)
    return gst_clv_block_commit (runner->sliding, error);

  g_autoptr (GArray) table = gst_clv_sliding_make_table (pass, args->border, layout);
  return gst_clv_block_write (runner->sliding, table->data, table->len * sizeof (cl_float), error);
}

const gchar *
gst_clv_runner_name_method (const GstClvRunner *runner)
{
  const Pass *args = &runner->args;

  return args->decimation ? "decimation"
      : args->slides      ? "sliding sums"
                          : runner->shape->name_direct_sums (runner);
}

static gint
count_decimated_lines (const GstClvRunner *runner, gsize pitch)
{
  const gsize all = runner->args.in.height / 2 + INTERPOLATED_LINES + MAX_MARGIN_LINES;
  const gsize fitting = MAX (DECIMATED_BYTES / sizeof (cl_float) / pitch, 2UL * MAX_MARGIN_LINES);

  return runner->can_decimate ? (gint) MIN (all, fitting) : 0;
}

/* The space suffices for the largest radius, so that an animation never allocates. */
static gboolean
reserve_scratch (GstClvRunner *runner, GError **error)
{
  GstClvScratch *scratch = runner->scratch;
  const GstClvComponent *plane = &runner->args.in;
  const gsize pitch = pitch_for (runner, plane->width, GST_CLV_MAX_RADIUS);
  const guint64 line_size = pitch * sizeof (cl_float);
  const gsize n_blocks = runner->is_box ? BOX_BLOCKS (plane->height, MAX_RADIUS) : 0;
  const gsize n_marks = (gsize) MAX_SIDE / MARKED_ROWS * runner->engine->info->compute_units;

  runner->decimated_lines = count_decimated_lines (runner, pitch);
  return gst_clv_block_reserve (&scratch->lines, runner->engine,
             runner->shape->count_lines (runner, pitch) * line_size, error) &&
      gst_clv_block_reserve (&scratch->sums, runner->engine,
          MAX (n_blocks, (gsize) runner->decimated_lines) * line_size, error) &&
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
      layout->max_value <= runner->shape->most_decimated_value &&
      pass->weights != GST_CLV_WEIGHTS_VALIDITY;
  runner->pixel_lanes = paired ? 2 : pass->channels;
  runner->sizes = runner->shape->choose_sizes (runner->engine->info, runner->pixel_lanes, options);

  const GstClvSizes sizes = runner->sizes;
  g_string_append_printf (options,
      " -DWIDTH=%d -DROWS=%d -DRUN=%d -DSAMPLE=%d -DSHIFT=%u "
      "-DMAX_VALUE=%u -DCHANNELS=%d -DWORD_HALF=%d -DWEIGHTS=%d -DALPHA_CHANNEL=%d "
      "-DROWS_ARE_ALIGNED=%d",
      sizes.width, sizes.rows, sizes.run, layout->sample, layout->shift, layout->max_value,
      pass->channels, pass->word_half, pass->weights, pass->alpha_channel, rows_are_aligned);
  if (runner->can_decimate)
    g_string_append_printf (options, " -DMAX_DECIMATION=%d", GST_CLV_MAX_DECIMATION);
  return g_string_free (options, FALSE);
}

/* Sets runner->options only once the kernels are built. */
static gboolean
want_kernels (GstClvRunner *runner, const gchar *options, GstClvWait wait, GError **error)
{
  const GstClvConvolveShape *shape = runner->shape;
  GstClvKernelSpec spec = { shape->source, options, .gpu_items = runner->sizes.most_items };

  memcpy (spec.names, shape->kernel_names, sizeof shape->kernel_names);
  if (!runner->can_decimate)
    spec.names[GST_CLV_STEP_DECIMATE] = spec.names[GST_CLV_STEP_INTERPOLATE] = NULL;
  g_clear_pointer (&runner->options, g_free);
  if (!gst_clv_kernel_request_want (&runner->general, runner->engine, &spec, wait, error))
    return FALSE;
  if (!gst_clv_kernel_request_poll (runner->general, NULL))
    return TRUE;

  runner->kernels = runner->general->built.kernels;
  runner->items = (gint) runner->general->built.items;
  /* Any blocks will do for frames without pixels, but some drivers refuse null ones. */
  if (!shape->warm_up (runner, runner->taps, runner->scratch->claims, error))
    return FALSE;
  runner->options = g_strdup (options);
  return TRUE;
}

gboolean
gst_clv_runner_prepare (GstClvRunner *runner, const GstClvPass *pass, GstClvBorder border,
    const GstClvLayout *layout, GError **error)
{
  g_autofree gchar *options = make_options (runner, pass, layout);
  const gboolean is_first = runner->options == NULL;

  describe_pass (runner, pass, border, layout);
  if (!write_taps (runner, pass, layout, error) || !prepare_sliding (runner, pass, layout, error) ||
      !reserve_scratch (runner, error) ||
      (g_strcmp0 (options, runner->options) != 0 &&
          !want_kernels (runner, options, gst_clv_pass_get_wait (pass), error)))
    return FALSE;

  if (runner->options)
    gst_clv_runner_prepare_unrolled (runner, is_first);
  return TRUE;
}

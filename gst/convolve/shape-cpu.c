/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launches kernels/convolve/convolve-cpu.cl. */

#include <math.h>

#include "convolve-cpu.cl.h"
#include "shape.h"

/* Eight registers of sums keep two multiply-add units busy, and leave room for the operands. */
#define REGISTERS 8
#define MAX_WIDTH 16

#define FIXED_ONE 65536
/* In levels. Up to FIXED_RADIUS, fixed point's errors cannot add up to this. */
#define FIXED_ERROR 0.4
/* Beyond this, weighting in fixed point would serve only pixels that are mostly opaque. */
#define WEIGHTED_RADIUS 16

static const Parts no_parts;

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, gint pixel_lanes, GString *options)
{
  const gint register_width = info->float_vector_width >= 16 ? 16
      : info->float_vector_width >= 8                        ? 8
                                                             : 4;
  const gint width = MIN (2 * register_width, MAX_WIDTH), reach = REGISTERS * register_width;

  g_string_append_printf (options, "-DREGISTER_WIDTH=%d", register_width);
  return (GstClvSizes){
    .width = width, .rows = reach / width, .run = reach / width, .most_items = 1, .reach = reach
  };
}

/* The errors that the taps of one axis or both add to a sum, in units of its last place. */
typedef struct {
  guint products;   /* Each product loses up to one unit. */
  gdouble rounding; /* How far the taps were moved, all together. */
} Losses;

/* Appends one axis of the FixedTable of kernels/convolve/convolve-fixed.cl. The middle tap absorbs
 * the other taps' rounding, so that a flat picture stays flat. */
static void
append_fixed_axis (GArray *table, const GstClvTaps *taps, Losses *losses)
{
  cl_uint words[FIXED_RADIUS + 1] = { FIXED_ONE };

  for (gint k = 1; k <= taps->radius; k++) {
    words[k] = (cl_uint) lround (2 * taps->weights[taps->radius + k] * FIXED_ONE);
    words[0] -= words[k];
  }
  words[0] = MIN (words[0], FIXED_ONE - 1);
  for (gint k = 0; k <= taps->radius; k++) {
    losses->products += words[k] != 0;
    losses->rounding += fabs (words[k] - (k ? 2 : 1) * taps->weights[taps->radius + k] * FIXED_ONE);
    words[k] |= words[k] << 16;
  }
  g_array_append_vals (table, words, taps->radius + 1);
}

/* The least filtered alpha at which dividing by it keeps a colour within FIXED_ERROR.
 *
 * A colour is 256 times its sum over alpha's sum. Each sum starts high by half its count of
 * products, and its means round up by less than one unit in all. Rounding the taps shifts weight by
 * half of losses->rounding. */
static cl_uint
find_least_alpha (const Losses *losses)
{
  const guint spread = (losses->products + 1) / 2 * 2 + 1;

  return (cl_uint) ceil (256 * (spread + losses->rounding / 2) / FIXED_ERROR);
}

static void
add_fixed_taps (GstClvRunner *runner, const GstClvPass *pass)
{
  GArray *table = runner->table;
  const guint first = table->len;
  Losses losses = { 0 };

  if (!runner->is_gaussian_blur || MAX (pass->x.radius, pass->y.radius) > FIXED_RADIUS)
    return;

  runner->args.fixed_taps = (cl_int) first;
  g_array_set_size (table, first + 2);
  append_fixed_axis (table, &pass->y, &losses);
  append_fixed_axis (table, &pass->x, &losses);
  /* Sums start from half a level for rounding, plus the products' average loss. */
  g_array_index (table, cl_uint, first) = (255 + losses.products) / 2;
  g_array_index (table, cl_uint, first + 1) =
      pass->y.radius <= WEIGHTED_RADIUS ? find_least_alpha (&losses) : 0;
}

static gsize
count_tasks (gint height)
{
  return gst_clv_divide_up (height, TASK_ROWS);
}

static gsize
count_workers (const GstClvRunner *runner, gint height)
{
  return CLAMP (count_tasks (height), 1, runner->engine->info->compute_units);
}

static gsize
count_lines (const GstClvRunner *runner, gsize pitch)
{
  return count_workers (runner, runner->args.in.height) *
      (gst_clv_divide_up (TILE_LANES, pitch) + TASK_ROWS + 2);
}

static gsize
count_space_for (gint lanes, gint height, gsize workers)
{
  return (gsize) SLIDING_LANES (lanes) * SLIDING_ROWS (height) +
      workers * SLIDING_CORE_SPACE (lanes, height);
}

static gsize
count_sliding_space (const GstClvRunner *runner, gint lanes, gint height)
{
  return count_space_for (lanes, height, count_workers (runner, height));
}

static const gchar *
name_direct_sums (const GstClvRunner *runner)
{
  const Pass *args = &runner->args;

  return args->is_box_x || args->is_box_y           ? "sums of sums"
      : args->fixed_taps && runner->lanes_are_bytes ? "fixed point"
                                                    : "floats";
}

/* The floats of the scratch's sums that a core has to itself, in whole cache lines. */
static cl_uint
find_sums_share (const GstClvRunner *runner)
{
  const gsize floats = gst_clv_block_get_size (runner->scratch->sums) / sizeof (cl_float);

  return (cl_uint) MIN (floats / count_workers (runner, runner->args.in.height), G_MAXUINT) / 16 *
      16;
}

static gboolean
launch_jobs (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, cl_int jobs,
    Band band, const Parts *parts, GError **error)
{
  GstClvScratch *scratch = runner->scratch;
  const cl_uint sums_share = find_sums_share (runner);
  const GstClvGrid grid = { { count_workers (runner, args->in.height), 1 }, { 1, 1 } };
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_READ (runner->sliding), GST_CLV_VALUE (*args), GST_CLV_WRITE (scratch->lines),
    GST_CLV_UPDATE (scratch->sums), GST_CLV_UPDATE (scratch->claims),
    GST_CLV_UPDATE (scratch->marks), GST_CLV_VALUE (jobs), GST_CLV_VALUE (band),
    GST_CLV_VALUE (*parts), GST_CLV_VALUE (sums_share) };

  return gst_clv_kernel_run (
      gst_clv_runner_get_fused (runner), &grid, list, G_N_ELEMENTS (list), error);
}

/* Returns a bit for each Job that @args needs. */
static cl_int
find_jobs (const Pass *args)
{
  const cl_int decimating = args->decimation ? 1 << JOB_DECIMATE | 1 << JOB_INTERPOLATE : 0;
  const cl_int summing = args->slides ? 1 << JOB_SLIDE_COLUMNS | 1 << JOB_SLIDE_ROWS
                                      : args->is_box_y << JOB_SUM_BLOCKS | 1 << JOB_FILTER;

  return decimating | (gst_clv_pass_sums_directly (args) ? summing : 0);
}

static gboolean
launch (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, GError **error)
{
  for (gint job = 0; job < N_JOBS; job++) {
    if (find_jobs (args) >> job & 1 &&
        !launch_jobs (runner, in, out, args, 1 << job, (Band){ 0 }, &no_parts, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_decimated (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    Band band, GError **error)
{
  return launch_jobs (runner, in, out, args, 1 << JOB_DECIMATE, band, &no_parts, error) &&
      launch_jobs (runner, in, out, args, 1 << JOB_INTERPOLATE, band, &no_parts, error);
}

static gboolean
keeps_to_cores (const GstClvRunner *runner, gdouble coverage)
{
  return !(find_jobs (&runner->args) & 1 << JOB_FILTER);
}

/* One core filters a part alone if the part is no more than about a core's share of the work, and
 * fits the core's share of the scratch space. */
static gboolean
shares_launch (const GstClvRunner *runner, Part part, gint64 total)
{
  const gint64 workers = (gint64) count_workers (runner, runner->args.in.height);
  const gsize share = find_sums_share (runner);
  Pass args = runner->args;

  crop_pass (&args, part);
  const gint decimated = args.decimation ? make_band (&args, args.core.top, G_MAXINT).lines : 0;
  const gint blocks =
      args.is_box_y && !args.slides ? BOX_BLOCKS (args.in.height, args.radius_y) : 0;

  return 4 * count_samples (part.whole) * workers <= 5 * total &&
      (gsize) MAX (decimated, blocks) * args.pitch <= share &&
      (!args.slides ||
          count_space_for (args.in.width * runner->pixel_lanes, args.in.height, 1) <= share);
}

static gboolean
launch_parts (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    const Parts *parts, GError **error)
{
  return launch_jobs (runner, in, out, args, find_jobs (args), (Band){ 0 }, parts, error);
}

static gboolean
warm_up (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, GError **error)
{
  const Pass no_pixels = { .radius_y = 1 };

  return launch (runner, in, out, &no_pixels, error);
}

const GstClvConvolveShape gst_clv_convolve_cpu_shape = {
  .kernel_names = { [GST_CLV_STEP_FUSED] = "convolve_rows" },
  .source = convolve_cpu_cl,
  .most_decimated_value = 255,
  .slides_readily = TRUE,
  .choose_sizes = choose_sizes,
  .adapt_taps = add_fixed_taps,
  .count_lines = count_lines,
  .count_sliding_space = count_sliding_space,
  .name_direct_sums = name_direct_sums,
  .keeps_to_cores = keeps_to_cores,
  .shares_launch = shares_launch,
  .launch_parts = launch_parts,
  .launch = launch,
  .launch_decimated = launch_decimated,
  .warm_up = warm_up,
};

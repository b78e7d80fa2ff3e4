/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launches kernels/convolve-cpu.cl. */

#include <math.h>

#include "convolve-cpu.cl.h"
#include "shape.h"

#define TASK_ROWS (2 * GST_CLV_BOX_ROWS)
/* Up to here, fixed point's errors cannot add up to half a level. */
#define FIXED_RADIUS 32
#define FIXED_ONE 65536

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, gint pixel_lanes, GString *options)
{
  /* Eight registers of sums keep two multiply-add units busy, and leave room for the operands. */
  const gint width = info->float_vector_width >= 8 ? 16 : 8;
  const gint vectors = info->float_vector_width >= 16 ? 8 : 4;

  g_string_append_printf (options, "-DTASK_ROWS=%d -DFIXED_RADIUS=%d", TASK_ROWS, FIXED_RADIUS);
  return (GstClvSizes){
    .width = width, .rows = vectors, .run = vectors, .items = 1, .reach = vectors * width
  };
}

/* Appends one axis of the table of kernels/convolve-fixed.cl, and returns how many of its taps are
 * not 0. The middle one takes what rounding leaves, so that flat stays flat. */
static guint
append_fixed_axis (GArray *table, const GstClvTaps *taps)
{
  cl_uint words[FIXED_RADIUS + 1] = { FIXED_ONE };
  guint products = 0;

  for (gint k = 1; k <= taps->radius; k++) {
    words[k] = (cl_uint) lround (2 * taps->weights[taps->radius + k] * FIXED_ONE);
    words[0] -= words[k];
  }
  words[0] = MIN (words[0], FIXED_ONE - 1);
  for (gint k = 0; k <= taps->radius; k++) {
    products += words[k] != 0;
    words[k] |= words[k] << 16;
  }
  g_array_append_vals (table, words, taps->radius + 1);
  return products;
}

static void
add_fixed_taps (GstClvRunner *runner, const GstClvPass *pass)
{
  GArray *table = runner->table;
  const guint first = table->len;

  if (!runner->is_plain_gaussian || MAX (pass->x.radius, pass->y.radius) > FIXED_RADIUS)
    return;

  runner->args.fixed_taps = (cl_int) first;
  g_array_set_size (table, first + 1);
  guint products = append_fixed_axis (table, &pass->y);
  products += append_fixed_axis (table, &pass->x);
  /* Sums start from half a level for rounding, and what the products lose on average. */
  g_array_index (table, cl_uint, first) = (255 + products) / 2;
}

static gsize
count_tasks (gint height)
{
  return gst_clv_divide_up (height, TASK_ROWS);
}

static gsize
count_workers (const GstClvRunner *runner, gint height)
{
  return CLAMP (count_tasks (height), 1, runner->engine->device->info.compute_units);
}

static gsize
count_lines (const GstClvRunner *runner, gsize pitch)
{
  return count_workers (runner, runner->args.in.height) * (GST_CLV_BOX_ROWS + 2);
}

static gboolean
launch (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const GstClvPassArgs *args,
    GError **error)
{
  GstClvScratch *scratch = runner->scratch;
  const GstClvGrid grid = { { count_workers (runner, args->in.height), 1 }, { 1, 1 } };
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_WRITE (scratch->lines), GST_CLV_READ (scratch->blocks),
    GST_CLV_UPDATE (scratch->claims) };

  return (!args->is_box_y || gst_clv_runner_sum_blocks (runner, in, args, 1, error)) &&
      gst_clv_kernel_run (
          gst_clv_runner_get_fused (runner), &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
warm_up (GstClvRunner *runner, GError **error)
{
  const GstClvPassArgs no_pixels = { .is_box_y = runner->is_box, .radius_y = 1 };

  return launch (runner, NULL, NULL, &no_pixels, error);
}

const GstClvConvolveShape gst_clv_convolve_cpu_shape = {
  .kernel_names = {
    [GST_CLV_STEP_FUSED] = "convolve_rows",
    [GST_CLV_STEP_SUM_BLOCKS] = "sum_blocks",
  },
  .source = convolve_cpu_cl,
  .choose_sizes = choose_sizes,
  .adapt_taps = add_fixed_taps,
  .count_lines = count_lines,
  .launch = launch,
  .warm_up = warm_up,
};

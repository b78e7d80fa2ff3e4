/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launches kernels/convolve-cpu.cl. */

#include "convolve-cpu.cl.h"
#include "shape.h"

#define TASK_ROWS (2 * GST_CLV_BOX_ROWS)

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, GString *options)
{
  /* Eight registers of sums keep two multiply-add units busy, and leave room for the operands. */
  const gint width = info->float_vector_width >= 8 ? 16 : 8;
  const gint vectors = info->float_vector_width >= 16 ? 8 : 4;

  g_string_append_printf (options, "-DTASK_ROWS=%d", TASK_ROWS);
  return (GstClvSizes){ .width = width, .rows = vectors, .run = vectors, .items = 1 };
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
    GST_CLV_UPDATE (scratch->tickets), GST_CLV_VALUE (scratch->next_ticket) };

  if ((args->is_box_y && !gst_clv_runner_sum_blocks (runner, in, args, 1, error)) ||
      !gst_clv_kernel_run (
          gst_clv_runner_get_fused (runner), &grid, list, G_N_ELEMENTS (list), error))
    return FALSE;

  /* Each worker draws one ticket too many, which tells it to stop. */
  scratch->next_ticket += count_tasks (args->in.height) + grid.groups[0];
  return TRUE;
}

static gboolean
warm_up (GstClvRunner *runner, GError **error)
{
  const GstClvPassArgs no_pixels = { .is_box_y = TRUE, .radius_y = 1 };

  return launch (runner, NULL, NULL, &no_pixels, error);
}

const GstClvConvolveShape gst_clv_convolve_cpu_shape = {
  .kernel_names = {
    [GST_CLV_STEP_FUSED] = "convolve_rows",
    [GST_CLV_STEP_SUM_BLOCKS] = "sum_blocks",
  },
  .source = convolve_cpu_cl,
  .choose_sizes = choose_sizes,
  .count_lines = count_lines,
  .launch = launch,
  .warm_up = warm_up,
};

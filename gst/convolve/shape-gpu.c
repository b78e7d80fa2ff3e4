/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launches kernels/convolve-gpu.cl. */

#include "convolve-gpu.cl.h"
#include "shape.h"

#define WIDTH 4
#define ROWS 8
#define MAX_ITEMS 256
#define MAX_TILE_RADIUS 32
#define BOX_RUN 8
/* A box keeps two kinds of sum beside its lines. */
#define BOX_LINE_KINDS 3
/* Enough lines to fill a large GPU, and few enough to stay in its cache. */
#define BAND_BYTES (32 << 20)
/* In a smaller picture, launching takes longer than filtering. */
#define MIN_UNROLLED_PIXELS 65536

static gsize
local_bytes (gsize items)
{
  return ROWS * (items + 1) * WIDTH * sizeof (cl_float) +
      (2 * MAX_TILE_RADIUS + ROWS) * sizeof (cl_int);
}

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, GString *options)
{
  gsize items = MAX_ITEMS;

  while (items > ROWS && (items > info->max_group_size || local_bytes (items) > info->local_memory))
    items /= 2;

  g_string_append_printf (
      options, "-DMAX_TILE_RADIUS=%d -DMAX_RADIUS=%d", MAX_TILE_RADIUS, GST_CLV_MAX_RADIUS);
  return (GstClvSizes){ .width = WIDTH, .rows = ROWS, .run = 1, .items = (gint) items };
}

static gsize
count_lines (const GstClvRunner *runner, gsize pitch)
{
  const gsize batch = (gsize) GST_CLV_BOX_ROWS * BOX_LINE_KINDS;
  const gsize batches = MIN (gst_clv_divide_up (runner->args.in.height, GST_CLV_BOX_ROWS),
      gst_clv_divide_up (BAND_BYTES, batch * pitch * sizeof (cl_float)));

  return batches * batch;
}

/* A tile must make at least half as many lanes as it loads. */
static gboolean
fits_tile (const GstClvRunner *runner, const GstClvPassArgs *args)
{
  return MAX (args->radius_x, args->radius_y) <= MAX_TILE_RADIUS &&
      2 * args->halo <= (runner->sizes.items / 2 / ROWS) * ROWS * WIDTH;
}

static gboolean
unrolls (const GstClvRunner *runner, const GstClvPassArgs *args)
{
  return fits_tile (runner, args) && args->in.width * args->in.height >= MIN_UNROLLED_PIXELS;
}

/* Enough work-groups for @lanes lanes of @rows rows, if a group takes @group_lanes of one row. */
static GstClvGrid
make_grid (const GstClvRunner *runner, gint lanes, gint group_lanes, gsize rows)
{
  return (GstClvGrid){ { MAX (gst_clv_divide_up (lanes, group_lanes), 1), MAX (rows, 1) },
    { runner->sizes.items, 1 } };
}

static GstClvGrid
make_line_grid (const GstClvRunner *runner, const GstClvPassArgs *args, gint halos, gsize rows)
{
  return make_grid (runner, args->in.width * runner->pixel_lanes + halos * args->halo,
      runner->sizes.items * WIDTH, rows);
}

static gboolean
launch_tiles (GstClvRunner *runner, GstClvKernel *kernel, GstClvBlock *in, GstClvBlock *out,
    const GstClvPassArgs *args, GError **error)
{
  const gint run = ROWS * WIDTH;
  const GstClvGrid grid = make_grid (runner, args->in.width * runner->pixel_lanes,
      (runner->sizes.items * WIDTH - 2 * args->halo) / run * run,
      gst_clv_divide_up (args->in.height, ROWS));
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args) };

  return gst_clv_kernel_run (kernel, &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
sum_runs (
    GstClvRunner *runner, const GstClvPassArgs *args, gint rows, gint band_rows, GError **error)
{
  const GstClvGrid grid = make_line_grid (runner, args, 2, rows);

  for (cl_int from = 0, spacing = 1; spacing <= BOX_RUN; from += band_rows, spacing *= BOX_RUN) {
    const cl_int to = from + band_rows;
    const GstClvArg list[] = { GST_CLV_VALUE (*args), GST_CLV_UPDATE (runner->scratch->lines),
      GST_CLV_VALUE (from), GST_CLV_VALUE (to), GST_CLV_VALUE (spacing) };

    if (!gst_clv_kernel_run (
            runner->kernels[GST_CLV_STEP_SUM_RUNS], &grid, list, G_N_ELEMENTS (list), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_band (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const GstClvPassArgs *args,
    cl_int first_row, cl_int band_rows, GError **error)
{
  const GstClvScratch *scratch = runner->scratch;
  const gint rows = MIN (band_rows, args->in.height - first_row);
  const GstClvGrid make = make_line_grid (
      runner, args, 2, gst_clv_divide_up (rows, args->is_box_y ? GST_CLV_BOX_ROWS : ROWS));
  const GstClvGrid finish = make_line_grid (runner, args, 0, rows);
  const GstClvArg make_list[] = { GST_CLV_READ (in), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_VALUE (first_row), GST_CLV_READ (scratch->blocks),
    GST_CLV_WRITE (scratch->lines) };
  const GstClvArg finish_list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out),
    GST_CLV_READ (runner->taps), GST_CLV_VALUE (*args), GST_CLV_VALUE (first_row),
    GST_CLV_VALUE (band_rows), GST_CLV_READ (scratch->lines) };

  return gst_clv_kernel_run (runner->kernels[GST_CLV_STEP_MAKE_LINES], &make, make_list,
             G_N_ELEMENTS (make_list), error) &&
      (!args->is_box_x || sum_runs (runner, args, rows, band_rows, error)) &&
      gst_clv_kernel_run (runner->kernels[GST_CLV_STEP_FINISH_LINES], &finish, finish_list,
          G_N_ELEMENTS (finish_list), error);
}

static gboolean
launch (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const GstClvPassArgs *args,
    GError **error)
{
  if (fits_tile (runner, args))
    return launch_tiles (runner, gst_clv_runner_get_fused (runner), in, out, args, error);

  const gsize lines = gst_clv_block_get_size (runner->scratch->lines) / sizeof (cl_float) /
      args->pitch / (args->is_box_x ? BOX_LINE_KINDS : 1);
  const gint band_rows = (gint) (lines - lines % GST_CLV_BOX_ROWS);

  if (args->is_box_y &&
      !gst_clv_runner_sum_blocks (
          runner, in, args, make_line_grid (runner, args, 2, 1).groups[0], error))
    return FALSE;
  for (gint row = 0; row < args->in.height; row += band_rows) {
    if (!launch_band (runner, in, out, args, row, band_rows, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
warm_up (GstClvRunner *runner, GError **error)
{
  const GstClvPassArgs no_pixels = { .in.height = 1, .is_box_x = TRUE };

  return launch_tiles (
             runner, runner->kernels[GST_CLV_STEP_FUSED], NULL, NULL, &no_pixels, error) &&
      gst_clv_runner_sum_blocks (runner, NULL, &no_pixels, 1, error) &&
      launch_band (runner, NULL, NULL, &no_pixels, 0, 1, error);
}

const GstClvConvolveShape gst_clv_convolve_gpu_shape = {
  .kernel_names = {
    [GST_CLV_STEP_FUSED] = "convolve_tiles",
    [GST_CLV_STEP_SUM_BLOCKS] = "sum_blocks",
    [GST_CLV_STEP_MAKE_LINES] = "make_lines",
    [GST_CLV_STEP_SUM_RUNS] = "sum_runs",
    [GST_CLV_STEP_FINISH_LINES] = "finish_lines",
  },
  .source = convolve_gpu_cl,
  .choose_sizes = choose_sizes,
  .count_lines = count_lines,
  .unrolls = unrolls,
  .launch = launch,
  .warm_up = warm_up,
};

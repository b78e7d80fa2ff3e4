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
#define BAND_BYTES (48 << 20)
/* In a smaller picture, launching takes longer than filtering. */
#define MIN_UNROLLED_PIXELS 65536

typedef struct {
  cl_float x[2 * MAX_TILE_RADIUS + 1];
  cl_float y[2 * MAX_TILE_RADIUS + 1];
} GstClvTileTaps;

static gsize
local_bytes (gsize items)
{
  return ROWS * (items + 1) * WIDTH * sizeof (cl_float) +
      (2 * MAX_TILE_RADIUS + ROWS) * sizeof (cl_int);
}

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, gint pixel_lanes, GString *options)
{
  /* The fewest pixels that are a whole number of 128-byte cache lines of floats. */
  const gint comb_pixels = pixel_lanes == 3 ? 32 : 32 / pixel_lanes;
  gsize items = MAX_ITEMS;

  while (items > ROWS && (items > info->max_group_size || local_bytes (items) > info->local_memory))
    items /= 2;

  g_string_append_printf (options, "-DMAX_TILE_RADIUS=%d -DMAX_RADIUS=%d -DCOMB_PIXELS=%d",
      MAX_TILE_RADIUS, GST_CLV_MAX_RADIUS, comb_pixels);
  return (GstClvSizes){ .width = WIDTH,
    .rows = ROWS,
    .run = 1,
    .items = (gint) items,
    .reach = ROWS * comb_pixels * pixel_lanes };
}

static gsize
count_lines (const GstClvRunner *runner, gsize pitch)
{
  const gsize batches = MIN (gst_clv_divide_up (runner->args.in.height, GST_CLV_BOX_ROWS),
      gst_clv_divide_up (BAND_BYTES, GST_CLV_BOX_ROWS * pitch * sizeof (cl_float)));

  return batches * GST_CLV_BOX_ROWS * (runner->is_box ? BOX_LINE_KINDS : 1);
}

/* A tile must make at least half as many lanes as it loads. */
static gboolean
fits_tile (const GstClvRunner *runner, const GstClvPassArgs *args)
{
  return MAX (args->radius_x, args->radius_y) <= MAX_TILE_RADIUS &&
      2 * args->halo <= (runner->sizes.items / 2 / ROWS) * ROWS * WIDTH;
}

/* CPUs, which may run this shape too, are slow with denormals. */
static gboolean
reads_denormals (const GstClvRunner *runner)
{
  const GstClvDeviceInfo *info = &runner->engine->device->info;

  return runner->lanes_are_bytes && info->keeps_denormals && info->is_gpu;
}

static gchar *
unroll (const GstClvRunner *runner)
{
  const GstClvPassArgs *args = &runner->args;

  if (!fits_tile (runner, args) || args->in.width * args->in.height < MIN_UNROLLED_PIXELS)
    return NULL;
  return g_strdup_printf ("%s -DRADIUS_X=%d -DRADIUS_Y=%d%s", runner->options, args->radius_x,
      args->radius_y, reads_denormals (runner) ? " -DDENORMAL_BYTES" : "");
}

/* The factors undo the denormals' 2^-149 between them, and leave room for the largest taps. */
static GstClvTileTaps
make_tile_taps (const GstClvRunner *runner, const GstClvPassArgs *args)
{
  const cl_float *table = &g_array_index (runner->table, cl_float, 0);
  const gboolean scales = reads_denormals (runner);
  GstClvTileTaps taps = { 0 };

  for (gint k = 0; k <= 2 * args->radius_x; k++)
    taps.x[k] = table[args->taps_x + k] * (scales ? 0x1p63F : 1);
  for (gint k = 0; k <= 2 * args->radius_y; k++)
    taps.y[k] = table[args->taps_y + k] * (scales ? 0x1p86F : 1);
  return taps;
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
  const GstClvTileTaps taps = make_tile_taps (runner, args);
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_VALUE (taps) };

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
  const GstClvStep last_step =
      args->is_box_x ? GST_CLV_STEP_FINISH_BOX_LINES : GST_CLV_STEP_FINISH_LINES;
  const gint reach = runner->sizes.reach;
  const gint combed_lanes =
      (gint) gst_clv_divide_up ((gsize) args->in.width * runner->pixel_lanes, reach) * reach / ROWS;
  const GstClvGrid finish = args->is_box_x
      ? make_line_grid (runner, args, 0, rows)
      : make_grid (runner, combed_lanes, runner->sizes.items * WIDTH, rows);
  const GstClvArg make_list[] = { GST_CLV_READ (in), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_VALUE (first_row), GST_CLV_READ (scratch->blocks),
    GST_CLV_WRITE (scratch->lines) };
  const GstClvArg finish_list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out),
    GST_CLV_READ (runner->taps), GST_CLV_VALUE (*args), GST_CLV_VALUE (first_row),
    GST_CLV_VALUE (band_rows), GST_CLV_READ (scratch->lines) };

  return gst_clv_kernel_run (runner->kernels[GST_CLV_STEP_MAKE_LINES], &make, make_list,
             G_N_ELEMENTS (make_list), error) &&
      (!args->is_box_x || sum_runs (runner, args, rows, band_rows, error)) &&
      gst_clv_kernel_run (
          runner->kernels[last_step], &finish, finish_list, G_N_ELEMENTS (finish_list), error);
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
  const GstClvPassArgs no_pixels = { .in.height = 1 },
                       no_box = { .in.height = 1, .is_box_x = TRUE };

  return launch_tiles (
             runner, runner->kernels[GST_CLV_STEP_FUSED], NULL, NULL, &no_pixels, error) &&
      launch_band (runner, NULL, NULL, &no_pixels, 0, 1, error) &&
      (!runner->is_box ||
          (gst_clv_runner_sum_blocks (runner, NULL, &no_box, 1, error) &&
              launch_band (runner, NULL, NULL, &no_box, 0, 1, error)));
}

const GstClvConvolveShape gst_clv_convolve_gpu_shape = {
  .kernel_names = {
    [GST_CLV_STEP_FUSED] = "convolve_tiles",
    [GST_CLV_STEP_SUM_BLOCKS] = "sum_blocks",
    [GST_CLV_STEP_MAKE_LINES] = "make_lines",
    [GST_CLV_STEP_SUM_RUNS] = "sum_runs",
    [GST_CLV_STEP_FINISH_BOX_LINES] = "finish_box_lines",
    [GST_CLV_STEP_FINISH_LINES] = "finish_lines",
  },
  .source = convolve_gpu_cl,
  .choose_sizes = choose_sizes,
  .count_lines = count_lines,
  .unroll = unroll,
  .launch = launch,
  .warm_up = warm_up,
};

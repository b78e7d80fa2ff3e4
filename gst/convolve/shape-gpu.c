/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Launches kernels/convolve/convolve-gpu.cl. */

#include <math.h>

#include "convolve-gpu.cl.h"
#include "shape.h"

#define WIDTH 4
#define ROWS 8
#define MAX_ITEMS 256
#define INTEGER_ONE 65536
#define BOX_RUN 16
/* About how many rows a work-item decimates. More would leave a GPU too few work-items, and fewer
 * would read too many rows twice. */
#define DECIMATED_ITEM_ROWS 96
/* Enough lines to fill a large GPU, and few enough to stay in its cache. */
#define BAND_BYTES (48 << 20)
/* In a smaller picture, launching takes longer than filtering. */
#define MIN_UNROLLED_PIXELS 65536
/* In a smaller plane, the tile's one launch is quicker than decimation's three. */
#define MIN_DECIMATED_LANES 4000000
/* Regions go through the tile while their share of the picture times the radius is at most this.
 * Beyond it, the tile's direct sums take longer than the whole picture does. */
#define MAX_PARTS_WORK 12

static const Parts no_parts;

static gsize
local_bytes (gsize items)
{
  const gsize tile = ROWS * (items + 1) * WIDTH + 2 * MAX_PART_RADIUS + ROWS;
  const gsize box_stretch = (items + 2 * GST_CLV_MAX_RADIUS / BOX_RUN * WIDTH) * (BOX_RUN + 1);

  return MAX (tile, box_stretch) * sizeof (cl_float);
}

static GstClvSizes
choose_sizes (const GstClvDeviceInfo *info, gint pixel_lanes, GString *options)
{
  /* The fewest pixels that are a whole number of 128-byte cache lines of floats. */
  const gint comb_pixels = pixel_lanes == 3 ? 32 : 32 / pixel_lanes;
  gsize items = MAX_ITEMS;

  while (items > ROWS && local_bytes (items) > info->local_memory)
    items /= 2;

  g_string_append_printf (options, "-DBOX_RUN=%d -DCOMB_PIXELS=%d", BOX_RUN, comb_pixels);
  return (GstClvSizes){ .width = WIDTH,
    .rows = ROWS,
    .run = 1,
    .most_items = (gint) items,
    .reach = ROWS * comb_pixels * pixel_lanes };
}

static gsize
count_lines (const GstClvRunner *runner, gsize pitch)
{
  const gsize batches = MIN (gst_clv_divide_up (runner->args.in.height, BOX_ROWS),
      gst_clv_divide_up (BAND_BYTES, BOX_ROWS * pitch * sizeof (cl_float)));

  return MAX (batches * BOX_ROWS, (gsize) runner->decimated_lines);
}

static gsize
count_sliding_space (const GstClvRunner *runner, gint lanes, gint height)
{
  return 2 * (gsize) (height + 1) * (SLIDING_LANES (lanes) + WIDTH) + lanes + height +
      4 * SOURCE_MARGIN;
}

/* A tile must make at least half as many lanes as it loads. */
static gboolean
fits_tile_up_to (const GstClvRunner *runner, const Pass *args, gint most_radius)
{
  return MAX (args->radius_x, args->radius_y) <= most_radius &&
      2 * args->halo <= (runner->items / 2 / ROWS) * ROWS * WIDTH;
}

static gboolean
fits_tile (const GstClvRunner *runner, const Pass *args)
{
  return fits_tile_up_to (runner, args, MAX_TILE_RADIUS);
}

static const gchar *
name_direct_sums (const GstClvRunner *runner)
{
  const Pass *args = &runner->args;

  return fits_tile (runner, args)        ? "tiles"
      : args->is_box_x || args->is_box_y ? "sums of sums"
                                         : "lines";
}

static gboolean
keeps_to_cores (const GstClvRunner *runner, gdouble coverage)
{
  const Pass *args = &runner->args;

  /* The unrolled tile filters a whole picture so quickly that shorter radii count as
   * MAX_TILE_RADIUS. */
  return fits_tile_up_to (runner, args, MAX_PART_RADIUS) &&
      coverage * MAX (MAX (args->radius_x, args->radius_y), MAX_TILE_RADIUS) <= MAX_PARTS_WORK;
}

static gboolean
shares_launch (const GstClvRunner *runner, Part part, gint64 total)
{
  return TRUE;
}

static gboolean
prefers_direct_sums (const GstClvRunner *runner)
{
  const GstClvComponent *plane = &runner->args.in;

  return fits_tile (runner, &runner->args) &&
      plane->width * plane->height * runner->pixel_lanes < MIN_DECIMATED_LANES;
}

/* CPUs, which may run this shape too, are slow with denormals. */
static gboolean
likes_denormals (const GstClvRunner *runner)
{
  const GstClvDeviceInfo *info = runner->engine->info;

  return info->keeps_denormals && info->is_gpu;
}

static gboolean
reads_denormals (const GstClvRunner *runner)
{
  return runner->lanes_are_bytes && likes_denormals (runner);
}

/* A tap of 1 has no room in 16 bits. */
static gboolean
has_integer_taps (const GstClvRunner *runner)
{
  const Pass *args = &runner->args;

  return reads_denormals (runner) && runner->engine->info->has_dp2a && runner->is_gaussian_blur &&
      args->radius_y <= MAX_INTEGER_RADIUS &&
      g_array_index (runner->table, cl_float, args->taps_y + args->radius_y) < 1;
}

/* Rounds the columns' taps to multiples of 2^-16 that sum to 1. Floats add their products with
 * bytes exactly, so the general kernel agrees with the one in integers. The result moves by less
 * than 0.07 levels. */
static void
round_column_taps (GstClvRunner *runner, const GstClvPass *pass)
{
  cl_float *middle = &g_array_index (runner->table, cl_float, runner->args.taps_y + pass->y.radius);

  if (!has_integer_taps (runner))
    return;
  middle[0] = 1;
  for (gint k = 1; k <= pass->y.radius; k++) {
    middle[-k] = middle[k] = roundf (middle[k] * INTEGER_ONE) / INTEGER_ONE;
    middle[0] -= 2 * middle[k];
  }
}

static gchar *
unroll (const GstClvRunner *runner)
{
  const Pass *args = &runner->args;

  if (!fits_tile (runner, args) || args->in.width * args->in.height < MIN_UNROLLED_PIXELS)
    return NULL;
  return g_strdup_printf ("%s -DITEMS=%d -DRADIUS_X=%d -DRADIUS_Y=%d%s%s%s", runner->options,
      runner->items, args->radius_x, args->radius_y,
      reads_denormals (runner) ? " -DDENORMAL_BYTES" : "",
      runner->is_gaussian_blur && likes_denormals (runner) ? " -DBOUNDED" : "",
      has_integer_taps (runner) ? " -DINTEGER_TAPS" : "");
}

/* The factors undo the denormals' 2^-149 between them, and leave room for the largest taps. With
 * integer taps, the kernel's SUMS_SCALE is a third factor. */
static TileTaps
make_tile_taps (const GstClvRunner *runner, const Pass *args)
{
  const cl_float *table = &g_array_index (runner->table, cl_float, 0);
  const gboolean are_integers = has_integer_taps (runner);
  cl_float factor_x = 1, factor_y = 1;
  TileTaps taps = { 0 };

  if (reads_denormals (runner)) {
    factor_x = are_integers ? 0x1p126F : 0x1p63F;
    factor_y = are_integers ? INTEGER_ONE : 0x1p86F;
  }
  for (gint k = 0; k <= 2 * args->radius_x; k++)
    taps.x[k] = table[args->taps_x + k] * factor_x;
  for (gint k = 0; k <= 2 * args->radius_y; k++) {
    taps.y[k] = table[args->taps_y + k] * factor_y;
    if (are_integers) {
      taps.pairs[k] |= (cl_uint) taps.y[k] << 16;
      taps.pairs[k + 1] = (cl_uint) taps.y[k];
    }
  }
  return taps;
}

/* Enough work-groups for @lanes lanes of @rows rows, if a group takes @group_lanes of one row. */
static GstClvGrid
make_grid (const GstClvRunner *runner, gint lanes, gint group_lanes, gsize rows)
{
  return (GstClvGrid){ { MAX (gst_clv_divide_up (lanes, group_lanes), 1), MAX (rows, 1) },
    { runner->items, 1 } };
}

static GstClvGrid
make_line_grid (const GstClvRunner *runner, const Pass *args, gsize rows)
{
  return make_grid (runner, args->in.width * runner->pixel_lanes, runner->items * WIDTH, rows);
}

/* Without any @parts, the tiles cover the picture. */
static gboolean
launch_tiles (GstClvRunner *runner, GstClvKernel *kernel, GstClvBlock *in, GstClvBlock *out,
    const Pass *args, const Parts *parts, GError **error)
{
  const gboolean is_general = kernel == runner->kernels[GST_CLV_STEP_FUSED];
  const TileTaps taps = is_general ? (TileTaps){ 0 } : make_tile_taps (runner, args);
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_READ (runner->scratch->marks),
    is_general ? GST_CLV_VALUE (*parts) : GST_CLV_VALUE (taps) };
  const gint run = ROWS * WIDTH;
  gint width = parts->count ? 0 : args->in.width;
  gsize rows = parts->count ? 0 : gst_clv_divide_up (args->in.height, ROWS);

  for (gint i = 0; i < parts->count; i++) {
    const Area core = parts->at[i].core;

    width = MAX (width, core.right - core.left);
    rows += gst_clv_divide_up (core.bottom - core.top, ROWS);
  }
  const GstClvGrid grid = make_grid (runner, width * runner->pixel_lanes,
      (runner->items * WIDTH - 2 * args->halo) / run * run, rows);
  return gst_clv_kernel_run (kernel, &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
launch_parts (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    const Parts *parts, GError **error)
{
  Pass unmarked = *args;

  unmarked.mark = 0;
  return launch_tiles (
      runner, runner->kernels[GST_CLV_STEP_FUSED], in, out, &unmarked, parts, error);
}

static gboolean
slide (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, cl_int stage,
    GError **error)
{
  const gint lanes = args->in.width * runner->pixel_lanes + WIDTH;
  const gint lines = stage == STAGE_COLUMNS ? lanes : args->in.height * runner->pixel_lanes;
  const GstClvGrid grid = stage == STAGE_COLUMNS || stage == STAGE_ROWS
      ? make_grid (runner, lines, MIN (runner->items, SLIDING_ITEMS), 1)
      : make_grid (runner, lanes, runner->items * WIDTH, args->in.height + 1);
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->sliding),
    GST_CLV_VALUE (*args), GST_CLV_VALUE (stage), GST_CLV_UPDATE (runner->scratch->sums) };

  return gst_clv_kernel_run (
      runner->kernels[GST_CLV_STEP_SLIDE], &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
sum_blocks (GstClvRunner *runner, GstClvBlock *in, const Pass *args, GError **error)
{
  const GstClvGrid grid =
      make_line_grid (runner, args, BOX_BLOCKS (args->in.height, args->radius_y));
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_VALUE (*args),
    GST_CLV_WRITE (runner->scratch->sums) };

  return gst_clv_kernel_run (
      runner->kernels[GST_CLV_STEP_SUM_BLOCKS], &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
extend_lines (GstClvRunner *runner, const Pass *args, gint rows, GError **error)
{
  const GstClvGrid grid = make_grid (runner, 2 * args->radius_x, runner->items, rows);
  const GstClvArg list[] = { GST_CLV_VALUE (*args), GST_CLV_UPDATE (runner->scratch->lines) };

  return gst_clv_kernel_run (
      runner->kernels[GST_CLV_STEP_EXTEND_LINES], &grid, list, G_N_ELEMENTS (list), error);
}

static gboolean
make_lines (GstClvRunner *runner, GstClvBlock *in, const Pass *args, cl_int first_row, gint rows,
    GError **error)
{
  const GstClvScratch *scratch = runner->scratch;
  const GstClvStep step = args->is_box_y ? GST_CLV_STEP_MAKE_BOX_LINES : GST_CLV_STEP_MAKE_LINES;
  const GstClvGrid grid =
      make_line_grid (runner, args, gst_clv_divide_up (rows, args->is_box_y ? BOX_ROWS : ROWS));
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_READ (runner->taps), GST_CLV_VALUE (*args),
    GST_CLV_VALUE (first_row), GST_CLV_READ (args->is_box_y ? scratch->sums : scratch->marks),
    GST_CLV_WRITE (scratch->lines) };

  return gst_clv_kernel_run (runner->kernels[step], &grid, list, G_N_ELEMENTS (list), error);
}

/* With decimation, @out gets lines of floats. */
static gboolean
finish_lines (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    cl_int first_row, gint rows, GError **error)
{
  const GstClvScratch *scratch = runner->scratch;
  const GstClvStep step =
      args->is_box_x ? GST_CLV_STEP_FINISH_BOX_LINES : GST_CLV_STEP_FINISH_LINES;
  const gint reach = runner->sizes.reach;
  const gint combed_lanes =
      (gint) gst_clv_divide_up ((gsize) args->in.width * runner->pixel_lanes, reach) * reach / ROWS;
  const GstClvGrid grid = args->is_box_x
      ? make_grid (runner, args->in.width, runner->items / runner->pixel_lanes * BOX_RUN, rows)
      : make_grid (runner, combed_lanes, runner->items * WIDTH, rows);
  const GstClvArg list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out), GST_CLV_READ (runner->taps),
    GST_CLV_VALUE (*args), GST_CLV_VALUE (first_row), GST_CLV_READ (scratch->lines),
    GST_CLV_READ (scratch->marks) };

  /* A box's rows are never marked. */
  return gst_clv_kernel_run (
      runner->kernels[step], &grid, list, G_N_ELEMENTS (list) - args->is_box_x, error);
}

static gboolean
launch_band (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    cl_int first_row, gint band_rows, GError **error)
{
  const gint rows = MIN (band_rows, args->in.height - first_row);

  return make_lines (runner, in, args, first_row, rows, error) &&
      (args->is_box_x || extend_lines (runner, args, rows, error)) &&
      finish_lines (runner, in, out, args, first_row, rows, error);
}

static gboolean
launch_decimated (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args,
    Band band, GError **error)
{
  const GstClvScratch *scratch = runner->scratch;
  const cl_int item_lines = CLAMP (DECIMATED_ITEM_ROWS / args->decimation, 2, ROWS);
  const GstClvGrid decimate =
      make_grid (runner, args->in.width * runner->pixel_lanes + 2 * args->halo,
          runner->items * WIDTH, gst_clv_divide_up (band.lines, item_lines));
  const GstClvArg decimate_list[] = { GST_CLV_READ (in), GST_CLV_VALUE (*args),
    GST_CLV_VALUE (band), GST_CLV_VALUE (item_lines), GST_CLV_WRITE (scratch->lines) };
  const GstClvGrid interpolate = make_line_grid (runner, args, band.batches);
  const GstClvArg interpolate_list[] = { GST_CLV_READ (in), GST_CLV_WRITE (out),
    GST_CLV_READ (runner->taps), GST_CLV_VALUE (*args), GST_CLV_VALUE (band),
    GST_CLV_READ (scratch->sums), GST_CLV_UPDATE (scratch->marks) };

  return gst_clv_kernel_run (runner->kernels[GST_CLV_STEP_DECIMATE], &decimate, decimate_list,
             G_N_ELEMENTS (decimate_list), error) &&
      finish_lines (runner, in, scratch->sums, args, 0, band.lines, error) &&
      gst_clv_kernel_run (runner->kernels[GST_CLV_STEP_INTERPOLATE], &interpolate, interpolate_list,
          G_N_ELEMENTS (interpolate_list), error);
}

static gboolean
launch (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, GError **error)
{
  if (args->slides) {
    return slide (runner, in, out, args, STAGE_LOAD, error) &&
        slide (runner, in, out, args, STAGE_COLUMNS, error) &&
        slide (runner, in, out, args, STAGE_ROWS, error) &&
        slide (runner, in, out, args, STAGE_STORE, error);
  }
  if (fits_tile (runner, args))
    return launch_tiles (
        runner, gst_clv_runner_get_fused (runner), in, out, args, &no_parts, error);

  const gsize lines =
      gst_clv_block_get_size (runner->scratch->lines) / sizeof (cl_float) / args->pitch;
  const gint band_rows = (gint) (lines - lines % BOX_ROWS);

  if (args->is_box_y && !sum_blocks (runner, in, args, error))
    return FALSE;
  for (gint row = 0; row < args->in.height; row += band_rows) {
    if (!launch_band (runner, in, out, args, row, band_rows, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
warm_up (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, GError **error)
{
  const Pass no_pixels = { .in.height = 1 },
             no_box = { .in.height = 1, .is_box_x = TRUE, .is_box_y = TRUE },
             no_lines = { .in.height = 1, .decimation = 2 };

  return launch_tiles (
             runner, runner->kernels[GST_CLV_STEP_FUSED], in, out, &no_pixels, &no_parts, error) &&
      slide (runner, in, out, &no_pixels, STAGE_STORE, error) &&
      launch_band (runner, in, out, &no_pixels, 0, 1, error) &&
      sum_blocks (runner, in, &no_box, error) &&
      launch_band (runner, in, out, &no_box, 0, 1, error) &&
      (!runner->can_decimate || launch_decimated (runner, in, out, &no_lines, (Band){ 0 }, error));
}

const GstClvConvolveShape gst_clv_convolve_gpu_shape = {
  .kernel_names = {
    [GST_CLV_STEP_FUSED] = "convolve_tiles",
    [GST_CLV_STEP_SUM_BLOCKS] = "sum_blocks",
    [GST_CLV_STEP_MAKE_LINES] = "make_lines",
    [GST_CLV_STEP_MAKE_BOX_LINES] = "make_box_lines",
    [GST_CLV_STEP_EXTEND_LINES] = "extend_lines",
    [GST_CLV_STEP_FINISH_BOX_LINES] = "finish_box_lines",
    [GST_CLV_STEP_FINISH_LINES] = "finish_lines",
    [GST_CLV_STEP_DECIMATE] = "decimate",
    [GST_CLV_STEP_INTERPOLATE] = "interpolate",
    [GST_CLV_STEP_SLIDE] = "slide",
  },
  .source = convolve_gpu_cl,
  .most_decimated_value = 1023,
  .choose_sizes = choose_sizes,
  .prefers_direct_sums = prefers_direct_sums,
  .adapt_taps = round_column_taps,
  .count_lines = count_lines,
  .unroll = unroll,
  .count_sliding_space = count_sliding_space,
  .name_direct_sums = name_direct_sums,
  .keeps_to_cores = keeps_to_cores,
  .shares_launch = shares_launch,
  .launch_parts = launch_parts,
  .launch = launch,
  .launch_decimated = launch_decimated,
  .warm_up = warm_up,
};

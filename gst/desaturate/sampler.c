/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sampler.h"

#include <math.h>

#include "common/moments/partial.h"
#include "robust-fit.cl.h"

#define VARIABLES (GST_CLV_MAX_INPUTS + 1)
#define FIT_ITEMS 256

/* Blocks grow up to a codec's own 8 pixels while the frame has ENOUGH_BLOCKS of them, and to 16
 * pixels if it has PLENTY_OF_BLOCKS. */
#define ENOUGH_BLOCKS 128
#define PLENTY_OF_BLOCKS 4096

enum {
  FIND_GATES,
  GATED_MOMENTS
};

/* A resized copy's blocks are larger by its coarseness. If its scaler is known, there is no
 * codec's noise to average, and smaller blocks keep more of the colours' detail. */
static guint
choose_block_size (const GstClvPicturePair *pair)
{
  const GstClvLayout *layout = &pair->gray.layout;
  gsize size = 16;

  while (size > 1 &&
      gst_clv_divide_up (layout->width, size * pair->coarseness) *
              gst_clv_divide_up (layout->height, size * pair->coarseness) <
          (size > 8 ? PLENTY_OF_BLOCKS : ENOUGH_BLOCKS))
    size /= 2;
  if (pair->is_rescaled && size > 1)
    size /= 2;
  return MIN (size * pair->coarseness, GST_CLV_MAX_BLOCK_SIZE);
}

static Blocks
describe_blocks (const GstClvPicturePair *pair, const GstClvBlockSampling *sampling)
{
  const GstClvLayout *gray = &pair->gray.layout;
  const guint size = sampling->block_size ? sampling->block_size : choose_block_size (pair);
  const gsize per_row = gst_clv_divide_up (gray->width, size);

  return (Blocks){
    .size = (cl_int) size,
    .per_row = (cl_int) per_row,
    .count = (cl_int) (per_row * gst_clv_divide_up (gray->height, size)),
    .levels = gst_clv_levels_of (gray, sampling->exclude_clipped),
  };
}

static GstClvGrid
cover_blocks (Blocks blocks, gsize rows, guint items)
{
  return (GstClvGrid){
    { gst_clv_divide_up (blocks.per_row, GST_CLV_MAX_BLOCK_SIZE / blocks.size), rows }, { items, 1 }
  };
}

static gboolean
average_blocks (GstClvSampler *sampler, GstClvEngine *engine, const GstClvPicturePair *pair,
    Blocks blocks, GError **error)
{
  const guint items = gst_clv_picture_pair_ensure_kernel (
      pair, &sampler->block_means, "block_means", engine, error);
  if (!items ||
      !gst_clv_block_reserve (
          &sampler->means, engine, (guint64) blocks.count * PLANES * sizeof (cl_float), error))
    return FALSE;

  const GstClvGrid grid = cover_blocks (blocks, blocks.count / blocks.per_row, items);
  const GstClvArg args[] = { GST_CLV_PICTURE_PAIR_ARGS (pair), GST_CLV_VALUE (blocks),
    GST_CLV_WRITE (sampler->means) };
  return gst_clv_kernel_run (sampler->block_means, &grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
build_fits (
    GstClvSampler *sampler, GstClvEngine *engine, GstClvReduction *reduction, GError **error)
{
  static const gchar *const names[] = {
    [FIND_GATES] = "find_gates", [GATED_MOMENTS] = "gated_moments"
  };
  g_autoptr (GString) options = g_string_new ("-DEXACT_BITS=0");

  *reduction = (GstClvReduction){ GST_CLV_PARTIAL_FLOAT, VARIABLES };
  return gst_clv_reduction_build (reduction, sampler->fits, names, G_N_ELEMENTS (names), engine,
      robust_fit_cl, options, FIT_ITEMS, error);
}

static gboolean
fit_models (GstClvSampler *sampler, guint items, GstClvRuns runs, gsize groups,
    cl_int reject_outliers, GError **error)
{
  const GstClvGrid gates_grid = { { GST_CLV_N_MODELS, 1 }, { items, 1 } };
  const GstClvArg gates_args[] = {
    GST_CLV_READ (sampler->means),
    GST_CLV_VALUE (runs.width),
    GST_CLV_VALUE (reject_outliers),
    GST_CLV_WRITE (sampler->results),
  };
  const GstClvGrid moments_grid = { { groups, GST_CLV_N_MODELS + 1 }, { items, 1 } };
  const GstClvArg moments_args[] = {
    GST_CLV_READ (sampler->means),
    GST_CLV_VALUE (runs),
    GST_CLV_UPDATE (sampler->results),
  };

  return gst_clv_kernel_run (sampler->fits[FIND_GATES], &gates_grid, gates_args,
             G_N_ELEMENTS (gates_args), error) &&
      gst_clv_kernel_run (sampler->fits[GATED_MOMENTS], &moments_grid, moments_args,
          G_N_ELEMENTS (moments_args), error);
}

/* Takes @moments. Floats so large that their squares overflow are no usable samples. */
static GstClvMoments *
finite_or_empty (GstClvMoments *moments)
{
  const guint n = moments->n;

  if (gst_clv_moments_are_finite (moments))
    return moments;
  g_free (moments);
  return gst_clv_moments_new (n);
}

/* Takes @moments, whose last variable is the residual from @gate's fit. */
static GstClvInlierStats
read_model (GstClvMoments *moments, const Gate *gate)
{
  GstClvInlierStats model = { finite_or_empty (moments) };
  gdouble gains[GST_CLV_MAX_INPUTS];

  if (model.inliers->weight > 0 && isfinite (gate->loss)) {
    for (guint i = 0; i < GST_CLV_MAX_INPUTS; i++)
      gains[i] = gate->gains[i];
    model.frame_squares = model.inliers->scatter[VARIABLES * VARIABLES - 1];
    model.loss = gate->loss;
    model.loss_weight = gate->loss_weight;
    gst_clv_moments_shear (model.inliers, gains, gate->offset);
  }
  return model;
}

static GstClvModelStats *
new_stats (const GstClvPicturePair *pair, guint block_size)
{
  GstClvModelStats *stats = g_new0 (GstClvModelStats, 1);

  stats->block_size = block_size;
  stats->color_step = pair->color_step;
  return stats;
}

static void
read_results (
    GstClvModelStats *stats, const GstClvReduction *reduction, const Gate *gates, gsize groups)
{
  const guint8 *partials = (const guint8 *) (gates + GST_CLV_N_MODELS);
  const gsize row_size = groups * gst_clv_reduction_partial_size (reduction);

  for (GstClvModel m = 0; m < GST_CLV_N_MODELS; m++, partials += row_size)
    stats->models[m] =
        read_model (gst_clv_reduction_collect (reduction, partials, groups), &gates[m]);
  stats->all = read_model (
      gst_clv_reduction_collect (reduction, partials, groups), &gates[GST_CLV_MODEL_ENCODED])
                   .inliers;
}

GstClvModelStats *
gst_clv_sampler_sample_blocks (GstClvSampler *sampler, GstClvEngine *engine,
    const GstClvPicturePair *pair, const GstClvBlockSampling *sampling, GError **error)
{
  const Blocks blocks = describe_blocks (pair, sampling);
  GstClvReduction reduction;
  GstClvRuns runs;

  if (!build_fits (sampler, engine, &reduction, error))
    return NULL;

  const gsize groups = gst_clv_reduction_share (&reduction, engine, blocks.count, 1, &runs);
  const gsize size = GST_CLV_N_MODELS * sizeof (Gate) +
      (GST_CLV_N_MODELS + 1) * groups * gst_clv_reduction_partial_size (&reduction);
  if (!gst_clv_block_reserve (&sampler->results, engine, size, error) ||
      !average_blocks (sampler, engine, pair, blocks, error) ||
      !fit_models (sampler, reduction.items, runs, groups, sampling->reject_outliers, error))
    return NULL;

  const Gate *gates = gst_clv_block_map (sampler->results, GST_MAP_READ, error);
  if (!gates)
    return NULL;
  GstClvModelStats *stats = new_stats (pair, MAX (blocks.size / pair->coarseness, 1));
  read_results (stats, &reduction, gates, groups);
  gst_clv_block_unmap (sampler->results);

  if (sampling->reject_outliers)
    gst_clv_model_stats_reject_mismatch (stats);
  return stats;
}

GstClvModelStats *
gst_clv_sampler_sample_pixels (
    GstClvSampler *sampler, GstClvEngine *engine, const GstClvPicturePair *pair, GError **error)
{
  const GstClvPicture *color = &pair->color, *gray = &pair->gray;
  GstClvMoments *moments =
      gst_clv_reducer_run (&sampler->reducer, engine, color, gray, GST_CLV_SECOND_VARIABLE, error);
  if (!moments)
    return NULL;

  for (guint i = 0; i < 4; i++) {
    const GstClvSampleRange range =
        gst_clv_sample_range_of (i < 3 ? &color->layout : &gray->layout);
    const gdouble span = range.white - range.black;

    moments->mean[i] = (moments->mean[i] - range.black) / span;
    for (guint j = 0; j < 4; j++) {
      moments->scatter[i * 4 + j] /= span;
      moments->scatter[j * 4 + i] /= span;
    }
  }

  GstClvModelStats *stats = new_stats (pair, 1);
  stats->all = finite_or_empty (moments);
  return stats;
}

GstClvBiasCheck *
gst_clv_sampler_check_bias (GstClvSampler *sampler, GstClvEngine *engine,
    const GstClvPicturePair *pair, const GstClvBlockSampling *sampling, GstClvModel model,
    guint most_blocks, guint turn, GError **error)
{
  const GstClvLayout *gray = &pair->gray.layout, *copy = &pair->copy.layout;
  const Blocks blocks = describe_blocks (pair, sampling);
  const guint all_rows = blocks.count / blocks.per_row;
  const guint step = MIN (gst_clv_divide_up (blocks.count, most_blocks), all_rows);
  const guint first = turn % step, rows = gst_clv_divide_up (all_rows - first, step);
  const BiasCheck bias_check = { (cl_int) first, (cl_int) step, (cl_int) model,
    { (cl_float) pair->origin[0], (cl_float) pair->origin[1] },
    { (cl_float) pair->scale[0], (cl_float) pair->scale[1] }, (cl_int) copy->sample,
    (cl_int) copy->shift, pair->is_rescaled ? 0 : pair->coarseness / 2 };
  const gsize row_size = (gsize) blocks.per_row * GST_CLV_BIAS_PLANES * sizeof (cl_float);

  const guint items = gst_clv_picture_pair_ensure_kernel (
      pair, &sampler->sum_bias_terms, "sum_bias_terms", engine, error);
  if (!items ||
      !gst_clv_block_reserve (
          &sampler->table, engine, gst_clv_divide_up (all_rows, step) * row_size, error))
    return NULL;

  const GstClvGrid grid = cover_blocks (blocks, rows, items);
  const GstClvArg args[] = {
    GST_CLV_PICTURE_PAIR_ARGS (pair),
    GST_CLV_VALUE (blocks),
    GST_CLV_READ (sampler->means),
    GST_CLV_READ (sampler->results),
    GST_CLV_READ (pair->copy.block),
    GST_CLV_VALUE (copy->components),
    GST_CLV_VALUE (bias_check),
    GST_CLV_WRITE (sampler->table),
  };
  if (!gst_clv_kernel_run (sampler->sum_bias_terms, &grid, args, G_N_ELEMENTS (args), error))
    return NULL;

  const gdouble width = (gdouble) blocks.size / gray->width,
                height = (gdouble) blocks.size / gray->height;
  const GstClvBiasCheckTable table = {
    .planes = gst_clv_block_map (sampler->table, GST_MAP_READ, error),
    .columns = blocks.per_row,
    .rows = rows,
    .origin = { width / 2, (first + 0.5) * height },
    .spacing = { width, step * height },
    .row_step = step,
    .reject_outliers = sampling->reject_outliers,
    .is_yuv = copy->kind == GST_CLV_KIND_YUV,
    .full_scale = copy->max_value,
  };
  if (!table.planes)
    return NULL;
  GstClvBiasCheck *result = gst_clv_bias_check_new (&table);
  gst_clv_block_unmap (sampler->table);
  return result;
}

void
gst_clv_sampler_clear (GstClvSampler *sampler)
{
  g_clear_pointer (&sampler->sum_bias_terms, gst_clv_kernel_free);
  g_clear_pointer (&sampler->table, gst_clv_block_free);
  g_clear_pointer (&sampler->block_means, gst_clv_kernel_free);
  g_clear_pointer (&sampler->fits[FIND_GATES], gst_clv_kernel_free);
  g_clear_pointer (&sampler->fits[GATED_MOMENTS], gst_clv_kernel_free);
  g_clear_pointer (&sampler->means, gst_clv_block_free);
  g_clear_pointer (&sampler->results, gst_clv_block_free);
  gst_clv_reducer_clear (&sampler->reducer);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tuned.h"

#include "clvision/program/launch.h"
#include "clvision/program/request.h"
#include "scale-cpu.cl.h"
#include "scale-gpu.cl.h"

/* The side of a block of kernels/scale/scale-cpu.cl. */
#define CPU_SIDE 16
/* Long rows stream best from memory, and their columns still fit a core's second cache. */
#define CPU_TILE_WIDTH 2048

#define GPU_ITEMS 256
#define GPU_TILE_WIDTH 64
#define GPU_ROWS 4
#define GPU_CHUNK 128

struct _GstClvTunedScaler {
  GstClvEngine *engine;
  GstClvKernelRequest *request;
  GstClvGrid grid;
  GstClvScaleJob job;
  GstClvBlock *table;

  /* For the CPU shape. */
  GstClvBlock *scratch;
  GstClvBlock *claimed;
  cl_int2 spans;
  cl_int scratch_pitch; /* Vectors for each work-item. */
};

GstClvTunedScaler *
gst_clv_tuned_scaler_new (GstClvEngine *engine)
{
  GstClvTunedScaler *scaler = g_new0 (GstClvTunedScaler, 1);

  scaler->engine = engine;
  return scaler;
}

void
gst_clv_tuned_scaler_free (GstClvTunedScaler *scaler)
{
  gst_clv_kernel_request_cancel (scaler->request);
  gst_clv_block_free (scaler->table);
  gst_clv_block_free (scaler->scratch);
  gst_clv_block_free (scaler->claimed);
  g_free (scaler);
}

/* Leaves room to grow, so that a crop can pan and zoom without new buffers. */
static gboolean
reserve (GstClvTunedScaler *scaler, GstClvBlock **block, gsize size, GError **error)
{
  return (*block && gst_clv_block_get_size (*block) >= size) ||
      gst_clv_block_reserve (block, scaler->engine, 2 * (guint64) size, error);
}

static gsize
count_bands (const GstClvScalePlan *plan)
{
  return plan->job.band_ends[GST_CLV_SCALE_MAX_PASSES - 1];
}

static gboolean
prepare_cpu (GstClvTunedScaler *scaler, const GstClvConversion *conversion, GstClvScalePlan *plan,
    GError **error)
{
  static const GstClvTiling tiling = { CPU_SIDE, CPU_TILE_WIDTH, .span_alignment = 1,
    .has_fixed_point = TRUE };
  const GstClvKernelSpec spec = { scale_cpu_cl, NULL, { "scale" } };
  GstClvEngine *engine = scaler->engine;
  cl_int *spans = scaler->spans.s;

  gst_clv_scale_plan_init (plan, conversion, &tiling);
  for (guint axis = 0; axis < 2; axis++)
    spans[axis] = GST_ROUND_UP_N (plan->longest_spans[axis] + 1, CPU_SIDE);

  const gsize workers = MIN (count_bands (plan), engine->info->compute_units);
  scaler->scratch_pitch =
      GST_CLV_SCALE_MAX_CHANNELS * CPU_SIDE + plan->most_channels * spans[0] + 2 * spans[1];
  scaler->grid = (GstClvGrid){ { workers, 1 }, { 1, 1 } };
  return gst_clv_kernel_request_want (
             &scaler->request, engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error) &&
      gst_clv_block_reserve (&scaler->claimed, engine, sizeof (cl_int), error) &&
      reserve (
          scaler, &scaler->scratch, workers * scaler->scratch_pitch * sizeof (cl_float16), error);
}

static void
plan_for_gpu (GstClvScalePlan *plan, const GstClvConversion *conversion, gint items)
{
  const gint width = MIN (items, GPU_TILE_WIDTH);
  const GstClvTiling tiling = { items / width * GPU_ROWS, width, GPU_CHUNK, sizeof (cl_uint),
    .splits_words = TRUE };

  gst_clv_scale_plan_clear (plan);
  gst_clv_scale_plan_init (plan, conversion, &tiling);
}

static gboolean
prepare_gpu (GstClvTunedScaler *scaler, const GstClvConversion *conversion, GstClvScalePlan *plan,
    GError **error)
{
  plan_for_gpu (plan, conversion, GPU_ITEMS);

  const gboolean is_simple = !plan->mixes && plan->longest_spans[0] <= GPU_CHUNK;
  g_autofree gchar *options =
      g_strdup_printf ("-DMAX_TILE_WIDTH=%d -DROWS=%d -DCHUNK=%d -DREADS_BYTES=%d "
                       "-DWEIGHTS_BY_ALPHA=%d -DIS_SIMPLE=%d",
          GPU_TILE_WIDTH, GPU_ROWS, GPU_CHUNK, conversion->in.sample == GST_CLV_SAMPLE_U8,
          gst_clv_conversion_weights_by_alpha (conversion), is_simple);
  const GstClvKernelSpec spec = { scale_gpu_cl, options, { "scale" }, GPU_ITEMS };

  if (!gst_clv_kernel_request_want (
          &scaler->request, scaler->engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error))
    return FALSE;
  if (!gst_clv_kernel_request_poll (scaler->request, NULL))
    return TRUE;

  const guint items = scaler->request->built.items;
  if (items < GPU_ITEMS)
    plan_for_gpu (plan, conversion, (gint) items);
  scaler->grid = (GstClvGrid){ { plan->most_tiles, count_bands (plan) }, { items, 1 } };
  return TRUE;
}

gboolean
gst_clv_tuned_scaler_prepare (
    GstClvTunedScaler *scaler, const GstClvConversion *conversion, GError **error)
{
  const gboolean is_cpu = scaler->engine->shape == GST_CLV_SHAPE_CPU;
  g_auto (GstClvScalePlan) plan = { 0 };

  if (!(is_cpu ? prepare_cpu : prepare_gpu) (scaler, conversion, &plan, error))
    return FALSE;

  const gsize size = plan.table->len * sizeof (cl_int);
  scaler->job = plan.job;
  return reserve (scaler, &scaler->table, size, error) &&
      gst_clv_block_write (scaler->table, plan.table->data, size, error);
}

gboolean
gst_clv_tuned_scaler_run (
    GstClvTunedScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (in->layout.components),
    GST_CLV_WRITE (out->block), GST_CLV_READ (scaler->table), GST_CLV_VALUE (scaler->job),
    GST_CLV_WRITE (scaler->scratch), GST_CLV_VALUE (scaler->spans),
    GST_CLV_VALUE (scaler->scratch_pitch), GST_CLV_UPDATE (scaler->claimed) };
  const guint n_unused = scaler->engine->shape == GST_CLV_SHAPE_CPU ? 0 : 4;

  return gst_clv_kernel_run (scaler->request->built.kernels[0], &scaler->grid, args,
      G_N_ELEMENTS (args) - n_unused, error);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scaler.h"

#include <gst/clvision/gstclvpicture.h>

#include "clvision/program/launch.h"
#include "clvision/program/request.h"
#include "fixed-point.h"
#include "periodic.h"
#include "scale-fixed.cl.h"
#include "scale-plain.cl.h"
#include "scale.cl.h"
#include "tuning.h"

GST_DEBUG_CATEGORY_EXTERN (gst_clv_convert_scale_debug);
#define GST_CAT_DEFAULT gst_clv_convert_scale_debug

/* Up to so many pixels on both sides, the plain kernel is quick enough, and no other is built. */
#define MAX_TINY_PIXELS (64 * 64)
/* Bounds the scratch space of a GPU's groups where it does not fit their local memory. */
#define MAX_SCRATCH_FLOATS (8 << 20)
#define PERIODIC_ITEMS 128

typedef enum {
  TUNED_TILES,
  TUNED_FIXED_POINT,
  TUNED_PERIODIC,
} TunedKernel;

struct _GstClvScaler {
  GstClvEngine *engine;
  GstClvBlock *table;

  GstClvKernelRequest *tuned;
  TunedKernel kind;
  GstClvScaleJob job;
  GstClvFixedJob fixed_job;
  GstClvAffine encoding;
  GstClvGrid grid;
  GstClvBlock *scratch;
  GstClvBlock *claimed;
  GstClvRange crop[2];
  gint size[2];
  gboolean crop_moves;

  GstClvKernel *plain; /* NULL while the tuned kernel runs. */
  GstClvPlainJob plain_job;
};

GstClvScaler *
gst_clv_scaler_new (GstClvEngine *engine)
{
  GstClvScaler *scaler = g_new0 (GstClvScaler, 1);

  scaler->engine = engine;
  return scaler;
}

void
gst_clv_scaler_free (GstClvScaler *scaler)
{
  gst_clv_kernel_request_cancel (scaler->tuned);
  gst_clv_kernel_free (scaler->plain);
  gst_clv_block_free (scaler->table);
  gst_clv_block_free (scaler->scratch);
  gst_clv_block_free (scaler->claimed);
  g_free (scaler);
}

/* Leaves room to grow, so that a crop can pan and zoom without new buffers. */
static gboolean
reserve (GstClvScaler *scaler, GstClvBlock **block, gsize size, GError **error)
{
  return (*block && gst_clv_block_get_size (*block) >= size) ||
      gst_clv_block_reserve (block, scaler->engine, 2 * (guint64) size, error);
}

/* Decides whether to build the slower program that suits any crop. A scaled crop gets it at once,
 * since it loses little. An unscaled crop gets it once it has changed while the frames' size
 * stayed. */
static void
follow_crop (GstClvScaler *scaler, const GstClvConversion *conversion)
{
  const GstClvRange *crop = conversion->geometry.crop;
  const gint size[] = { conversion->in.width, conversion->in.height };
  const gboolean is_cropped = crop[0].length < size[0] || crop[1].length < size[1];

  scaler->crop_moves = (is_cropped && gst_clv_geometry_resizes (&conversion->geometry)) ||
      (memcmp (scaler->size, size, sizeof size) == 0 &&
          (scaler->crop_moves || memcmp (scaler->crop, crop, sizeof scaler->crop) != 0));
  memcpy (scaler->size, size, sizeof size);
  memcpy (scaler->crop, crop, sizeof scaler->crop);
}

/* For a kernel whose work-groups claim their work, each with @bytes of scratch space. */
static gboolean
prepare_workers (GstClvScaler *scaler, gsize workers, gsize bytes, GError **error)
{
  scaler->grid.groups[0] = workers;
  scaler->grid.groups[1] = 1;
  return gst_clv_block_reserve (&scaler->claimed, scaler->engine, sizeof (cl_int), error) &&
      reserve (scaler, &scaler->scratch, MAX (workers * bytes, sizeof (cl_float)), error);
}

static gboolean
prepare_fixed_point (GstClvScaler *scaler, const gchar *options, GError **error)
{
  GstClvEngine *engine = scaler->engine;
  const GstClvKernelSpec spec = { scale_fixed_cl, options, { "scale" } };
  const GstClvFixedJob *job = &scaler->fixed_job;

  scaler->grid = (GstClvGrid){ .items = { 1, 1 } };
  return gst_clv_kernel_request_want (
             &scaler->tuned, engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error) &&
      prepare_workers (scaler,
          MIN (engine->info->compute_units, gst_clv_divide_up (job->n_bands, job->bands_per_claim)),
          job->scratch_size * sizeof (cl_short), error);
}

static gboolean
prepare_periodic (GstClvScaler *scaler, const GstClvScalePlan *plan,
    const GstClvPeriodicKernel *periodic, GError **error)
{
  const GstClvKernelSpec spec = { periodic->source, periodic->options, { "scale" } };

  if (!gst_clv_kernel_request_want (
          &scaler->tuned, scaler->engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error))
    return FALSE;

  const GstClvKernel *kernel = gst_clv_kernel_request_poll (scaler->tuned, NULL);
  if (!kernel)
    return TRUE;

  scaler->job = plan->job;
  scaler->grid = gst_clv_kernel_cover_in_groups (kernel, periodic->n_patches[0],
      periodic->n_patches[1], PERIODIC_ITEMS, periodic->group_columns);
  return TRUE;
}

static gboolean
prepare_tiles (GstClvScaler *scaler, GstClvScalePlan *plan, GError **error)
{
  GstClvEngine *engine = scaler->engine;
  const GstClvScaleTuning tuning = gst_clv_scale_plan_tune (plan, engine, scaler->crop_moves);
  g_autofree gchar *options = tuning.options;
  const GstClvKernelSpec spec = { scale_cl, options, { "scale" }, tuning.gpu_items };
  const GstClvScaleJob *job = &plan->job;
  /* The plain kernel has no colour stage. */
  const GstClvWait wait =
      plan->conversion->light.is_needed ? GST_CLV_WAIT_ALWAYS : GST_CLV_WAIT_UNLESS_LIVE;

  if (!gst_clv_kernel_request_want (&scaler->tuned, engine, &spec, wait, error))
    return FALSE;
  if (!gst_clv_kernel_request_poll (scaler->tuned, NULL))
    return TRUE;

  scaler->job = *job;
  scaler->encoding = gst_clv_affine_from_transform (&plan->conversion->colors.encoding);
  scaler->grid =
      (GstClvGrid){ { job->n_tiles[0], job->n_tiles[1] }, { scaler->tuned->built.items, 1 } };
  if (tuning.has_local_scratch)
    return TRUE;

  const gsize n_tiles = (gsize) job->n_tiles[0] * job->n_tiles[1];
  const gsize workers = engine->shape == GST_CLV_SHAPE_CPU
      ? MIN (engine->info->compute_units, gst_clv_divide_up (job->n_tiles[1], job->rows_per_claim))
      : MIN (MAX_SCRATCH_FLOATS / (gsize) job->scratch_size + 1, n_tiles);
  return prepare_workers (scaler, workers, job->scratch_size * sizeof (cl_float), error);
}

/* The fixed-point and periodic kernels are built for their taps, which a moving crop would change.
 */
static gboolean
prepare_tuned (GstClvScaler *scaler, GstClvScalePlan *plan, GError **error)
{
  const gboolean is_cpu = scaler->engine->shape == GST_CLV_SHAPE_CPU;
  g_auto (GstClvPeriodicKernel) periodic = { 0 };
  g_autofree gchar *options = is_cpu && scaler->engine->info->has_avx2 && !scaler->crop_moves
      ? gst_clv_scale_plan_fix_point (plan, &scaler->fixed_job)
      : NULL;

  if (options) {
    GST_DEBUG ("the tuned kernel computes in fixed point");
    scaler->kind = TUNED_FIXED_POINT;
    return prepare_fixed_point (scaler, options, error);
  }
  if (!is_cpu && !scaler->crop_moves && gst_clv_scale_plan_find_period (plan, &periodic)) {
    GST_DEBUG ("the tuned kernel computes in periodic patches");
    scaler->kind = TUNED_PERIODIC;
    return prepare_periodic (scaler, plan, &periodic, error);
  }
  GST_DEBUG ("the tuned kernel computes in tiles of floats");
  scaler->kind = TUNED_TILES;
  return prepare_tiles (scaler, plan, error);
}

static gboolean
is_tiny (const GstClvLayout *layout)
{
  return layout->width * layout->height <= MAX_TINY_PIXELS;
}

gboolean
gst_clv_scaler_prepare (GstClvScaler *scaler, const GstClvConversion *conversion, GError **error)
{
  const gboolean stays_plain =
      is_tiny (&conversion->in) && is_tiny (&conversion->out) && !conversion->light.is_needed;
  g_auto (GstClvScalePlan) plan = { 0 };

  follow_crop (scaler, conversion);
  gst_clv_scale_plan_init (&plan, conversion);
  if (stays_plain)
    g_clear_pointer (&scaler->tuned, gst_clv_kernel_request_cancel);
  else if (!prepare_tuned (scaler, &plan, error))
    return FALSE;

  if (gst_clv_kernel_request_poll (scaler->tuned, NULL)) {
    g_clear_pointer (&scaler->plain, gst_clv_kernel_free);
  } else {
    scaler->plain_job = gst_clv_scale_plan_for_plain_kernel (&plan);
    if (!(stays_plain ? gst_clv_kernel_ensure : gst_clv_kernel_ensure_plain) (
            &scaler->plain, scaler->engine, scale_plain_cl, NULL, "scale_plainly", error))
      return FALSE;
  }

  const gsize size = plan.table->len * sizeof (cl_int);
  return reserve (scaler, &scaler->table, size, error) &&
      gst_clv_block_write (scaler->table, plan.table->data, size, error);
}

gboolean
gst_clv_scaler_takes (const GstClvScaler *scaler, const GstClvLayout *in, const GstClvLayout *out)
{
  return scaler->plain || scaler->kind != TUNED_PERIODIC || gst_clv_periodic_kernel_takes (in, out);
}

static gboolean
run_plain (GstClvScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  GstClvPlainJob *job = &scaler->plain_job;

  memcpy (job->from, in->layout.components, sizeof job->from);
  for (cl_int grid = 0; grid < 2 && job->targets[grid]; grid++) {
    const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_WRITE (out->block),
      GST_CLV_READ (scaler->table), GST_CLV_VALUE (*job), GST_CLV_VALUE (grid) };

    if (!gst_clv_kernel_run_over (scaler->plain, job->to[grid].width, job->to[grid].height, args,
            G_N_ELEMENTS (args), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_scaler_run (
    GstClvScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  if (scaler->plain)
    return run_plain (scaler, in, out, error);

  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  const GstClvArg jobs[] = { GST_CLV_VALUE (scaler->job), GST_CLV_VALUE (scaler->fixed_job) };
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (to), GST_CLV_READ (scaler->table),
    jobs[scaler->kind == TUNED_FIXED_POINT], GST_CLV_WRITE (scaler->scratch),
    GST_CLV_UPDATE (scaler->claimed) };

  memcpy (to.colors, scaler->encoding.at, sizeof to.colors);
  /* The periodic kernel needs neither of the last two. */
  return gst_clv_kernel_run (gst_clv_kernel_request_poll (scaler->tuned, NULL), &scaler->grid, args,
      G_N_ELEMENTS (args) - (scaler->kind == TUNED_PERIODIC ? 2 : 0), error);
}

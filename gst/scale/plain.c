/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plain.h"

#include "clvision/program/launch.h"
#include "scale-plain.cl.h"

/* Frames are converted in bands of rows, so that the planes of floats stay small. */
#define BAND_ROWS 128

struct _GstClvPlainScaler {
  GstClvEngine *engine;
  GstClvKernel *kernel;
  GstClvScalePlan plan;
  GstClvBlock *table;
  GstClvBlock *lines;
};

GstClvPlainScaler *
gst_clv_plain_scaler_new (GstClvEngine *engine)
{
  GstClvPlainScaler *scaler = g_new0 (GstClvPlainScaler, 1);

  scaler->engine = engine;
  return scaler;
}

void
gst_clv_plain_scaler_free (GstClvPlainScaler *scaler)
{
  gst_clv_kernel_free (scaler->kernel);
  gst_clv_scale_plan_clear (&scaler->plan);
  gst_clv_block_free (scaler->table);
  gst_clv_block_free (scaler->lines);
  g_free (scaler);
}

gboolean
gst_clv_plain_scaler_prepare (
    GstClvPlainScaler *scaler, const GstClvConversion *conversion, GError **error)
{
  static const GstClvTiling tiling = { BAND_ROWS, GST_CLV_MAX_SIDE, .span_alignment = 1 };
  GstClvScalePlan *plan = &scaler->plan;
  GstClvEngine *engine = scaler->engine;

  gst_clv_scale_plan_clear (plan);
  gst_clv_scale_plan_init (plan, conversion, &tiling);

  const gsize size = plan->table->len * sizeof (cl_int);
  return gst_clv_kernel_ensure_plain (&scaler->kernel, engine, scale_plain_cl,
             "-DBAND_ROWS=" G_STRINGIFY (BAND_ROWS), "scale_plainly", error) &&
      gst_clv_block_reserve (&scaler->lines, engine,
          sizeof (cl_float[BAND_ROWS]) * plan->most_channels * conversion->in.width, error) &&
      gst_clv_block_reserve (&scaler->table, engine, size, error) &&
      gst_clv_block_write (scaler->table, plan->table->data, size, error);
}

/* Filters the columns of the channel @number, or finishes the band if that is -1. */
static gboolean
run_step (GstClvPlainScaler *scaler, const GstClvFrame *in, const GstClvFrame *out,
    const GstClvScalePass *pass, cl_int band, cl_int number, GError **error)
{
  const GstClvScalePlan *plan = &scaler->plan;
  const GstClvScaleChannel *channel = &pass->channels[MAX (number, 0)];
  const cl_int width =
      number < 0 ? pass->width : g_array_index (plan->table, cl_int, channel->x.spans + 1);
  const cl_int height = MIN (BAND_ROWS, pass->height - (band - pass->first_band) * BAND_ROWS);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (in->layout.components),
    GST_CLV_WRITE (out->block), GST_CLV_READ (scaler->table), GST_CLV_VALUE (plan->job),
    GST_CLV_UPDATE (scaler->lines), GST_CLV_VALUE (plan->longest_spans[0]), GST_CLV_VALUE (band),
    GST_CLV_VALUE (number), GST_CLV_VALUE (in->layout.components[channel->component]),
    GST_CLV_VALUE (width), GST_CLV_VALUE (height) };

  return gst_clv_kernel_run_over (scaler->kernel, width, height, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_plain_scaler_run (
    GstClvPlainScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  for (guint i = 0; i < GST_CLV_SCALE_MAX_PASSES; i++) {
    const GstClvScalePass *pass = &g_array_index (scaler->plan.table, GstClvScalePass, i);

    for (gint band = pass->first_band; band < scaler->plan.job.band_ends[i]; band++) {
      for (gint number = pass->n_channels - 1; number >= -1; number--) {
        if (!run_step (scaler, in, out, pass, band, number, error))
          return FALSE;
      }
    }
  }
  return TRUE;
}

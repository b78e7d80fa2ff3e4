/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weighted.h"

#include "convolve-weighted.cl.h"

/* Rows of floats are padded to a cache line, which holds any kernel's run. */
#define ROW_FLOATS 16

struct _GstClvWeightedRunner {
  GstClvEngine *engine;
  GstClvScratch *scratch;
  const GstClvPass *pass;
  GstClvRunner *unweighted;
  GstClvKernelRequest *request; /* For the kernels that weigh and unweigh. */
};

GstClvWeightedRunner *
gst_clv_weighted_runner_new (GstClvEngine *engine, GstClvScratch *scratch)
{
  GstClvWeightedRunner *runner = g_new0 (GstClvWeightedRunner, 1);

  runner->engine = engine;
  runner->scratch = scratch;
  runner->unweighted = gst_clv_runner_new (engine, scratch);
  return runner;
}

void
gst_clv_weighted_runner_free (GstClvWeightedRunner *runner)
{
  gst_clv_runner_free (runner->unweighted);
  gst_clv_kernel_request_cancel (runner->request);
  g_free (runner);
}

static gint
pitch_of (const GstClvComponent *plane)
{
  return GST_ROUND_UP_N (plane->width, ROW_FLOATS);
}

/* A float for each sample of the pass, in a picture of @layout's size and fields. */
static GstClvLayout
describe_floats (const GstClvPass *pass, const GstClvLayout *layout)
{
  const GstClvComponent *plane = &layout->components[pass->component];
  const gint size = sizeof (cl_float), stride = pitch_of (plane) * size;

  return (GstClvLayout){
    .kind = GST_CLV_KIND_ARRAY,
    .width = layout->width,
    .height = layout->height,
    .size = (gsize) stride * plane->height,
    .sample = GST_CLV_SAMPLE_F32,
    .sample_size = size,
    .max_value = 1,
    .n_components = 1,
    .components = { { 0, stride, size, plane->width, plane->height } },
    .n_fields = layout->n_fields,
  };
}

gboolean
gst_clv_weighted_runner_prepare (GstClvWeightedRunner *runner, const GstClvPass *pass,
    GstClvBorder border, const GstClvLayout *layout, GError **error)
{
  const GstClvLayout floats = describe_floats (pass, layout);
  const GstClvPass sums = { .channels = 1,
    .shift_x = pass->shift_x,
    .shift_y = pass->shift_y,
    .word_half = -1,
    .is_in_wide_plan = pass->is_in_wide_plan,
    .is_delicate = pass->is_delicate,
    .x = pass->x,
    .y = pass->y,
    .amount = -1 };
  g_autofree gchar *options = g_strdup_printf ("-DSAMPLE=%d", layout->sample);
  const GstClvKernelSpec spec = { convolve_weighted_cl, options, { "weigh", "unweigh" } };

  runner->pass = pass;
  for (guint i = 0; i < GST_CLV_N_FLOAT_PLANES; i++) {
    if (!gst_clv_block_reserve (&runner->scratch->planes[i], runner->engine, floats.size, error))
      return FALSE;
  }
  return gst_clv_runner_prepare (runner->unweighted, &sums, border, &floats, error) &&
      gst_clv_kernel_request_want (
          &runner->request, runner->engine, &spec, gst_clv_pass_get_wait (pass), error);
}

/* Filters the weights into the plane of totals, or the weighted samples into the plane of sums. */
static gboolean
sum_up (GstClvWeightedRunner *runner, const GstClvFrame *in, const Channel *args,
    GstClvFloatPlane target, GError **error)
{
  GstClvBlock **planes = runner->scratch->planes;
  const GstClvLayout floats = describe_floats (runner->pass, &in->layout);
  const GstClvFrame from = { .block = planes[GST_CLV_PLANE_PRODUCTS], .layout = floats };
  const GstClvFrame to = { .block = planes[target], .layout = floats };
  const cl_int takes_samples = target == GST_CLV_PLANE_SUMS;
  /* Without a mask, the input stands in for the mask's plane, which is then never allocated. */
  GstClvBlock *mask = args->by_mask ? planes[GST_CLV_PLANE_MASK] : in->block;
  const GstClvArg list[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (*args), GST_CLV_READ (mask),
    GST_CLV_VALUE (takes_samples), GST_CLV_WRITE (from.block) };

  return gst_clv_kernel_run_over (runner->request->built.kernels[0], args->in.width,
             args->in.height, list, G_N_ELEMENTS (list), error) &&
      gst_clv_runner_run (runner->unweighted, &from, &to, NULL, error);
}

gboolean
gst_clv_weighted_runner_run (GstClvWeightedRunner *runner, const GstClvFrame *in,
    const GstClvFrame *out, GstClvMask *mask, GError **error)
{
  const GstClvPass *pass = runner->pass;
  GstClvBlock **planes = runner->scratch->planes;
  gint totals_are_by_alpha = -1;

  if (pass->isolates &&
      !gst_clv_mask_draw (mask, &in->layout, pass->component, planes[GST_CLV_PLANE_MASK],
          pitch_of (&in->layout.components[pass->component]), error))
    return FALSE;

  for (gint channel = 0; channel < pass->channels; channel++) {
    const Channel args = gst_clv_pass_describe_channel (pass, &in->layout, &out->layout, channel,
        pitch_of (&in->layout.components[pass->component]));
    const GstClvArg list[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (args),
      GST_CLV_READ (planes[GST_CLV_PLANE_SUMS]), GST_CLV_READ (planes[GST_CLV_PLANE_TOTALS]),
      GST_CLV_WRITE (out->block) };

    if (args.amount != 0) {
      if ((totals_are_by_alpha != args.by_alpha &&
              !sum_up (runner, in, &args, GST_CLV_PLANE_TOTALS, error)) ||
          !sum_up (runner, in, &args, GST_CLV_PLANE_SUMS, error))
        return FALSE;
      totals_are_by_alpha = args.by_alpha;
    }
    if (!gst_clv_kernel_run_over (runner->request->built.kernels[1], args.in.width, args.in.height,
            list, G_N_ELEMENTS (list), error))
      return FALSE;
  }
  return TRUE;
}

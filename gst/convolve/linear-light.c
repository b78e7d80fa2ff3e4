/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "linear-light.h"

#include <gst/clvision/gstclvpicture.h>

#include "common/colorimetry.h"
#include "linear-light.cl.h"

/* Rows are padded to a cache line. */
#define ROW_BYTES 64

typedef enum {
  STAGE_DECODE,
  STAGE_ENCODE,
} Stage;

static void
clear_plain_kernels (GstClvLinearLight *light)
{
  for (guint i = 0; i < G_N_ELEMENTS (light->plain); i++)
    g_clear_pointer (&light->plain[i], gst_clv_kernel_free);
}

void
gst_clv_linear_light_clear (GstClvLinearLight *light)
{
  clear_plain_kernels (light);
  gst_clv_kernel_request_cancel (light->request);
  gst_clv_block_free (light->decoded.block);
  gst_clv_block_free (light->filtered.block);
  *light = (GstClvLinearLight){ 0 };
}

static GstClvLayout
describe_light (const GstClvLayout *video)
{
  const gint size = sizeof (cl_float), step = (gint) video->n_components * size;
  const gint stride = GST_ROUND_UP_N (video->width * step, ROW_BYTES);
  GstClvLayout layout = {
    .kind = GST_CLV_KIND_ARRAY,
    .width = video->width,
    .height = video->height,
    .size = (gsize) stride * video->height,
    .sample = GST_CLV_SAMPLE_F32,
    .sample_size = size,
    .max_value = 1,
    .n_components = video->n_components,
    .has_alpha = video->has_alpha,
    .n_fields = video->n_fields,
  };

  for (gsize c = 0; c < layout.n_components; c++)
    layout.components[c] = (GstClvComponent){ c * size, stride, step, video->width, video->height };
  return layout;
}

gboolean
gst_clv_linear_light_prepare (
    GstClvLinearLight *light, GstClvEngine *engine, const GstClvLayout *layout, GError **error)
{
  const GstClvLayout floats = describe_light (layout);
  const GstClvCurve curve = gst_clv_colorimetry_get_curve (&layout->video.colorimetry);
  g_autoptr (GString) options = g_string_new (NULL);

  light->engine = engine;
  light->decoded.layout = light->filtered.layout = floats;
  g_string_printf (options, "-DIN_CURVE=%d -DOUT_CURVE=%d", curve, curve);
  gst_clv_picture_define (layout, "IN", options);
  gst_clv_picture_define (layout, "OUT", options);
  gst_clv_picture_define (&floats, "LIGHT", options);

  const GstClvKernelSpec spec = { linear_light_cl, options->str,
    { [STAGE_DECODE] = "decode_light", [STAGE_ENCODE] = "encode_light" } };
  return gst_clv_block_reserve (&light->decoded.block, engine, floats.size, error) &&
      gst_clv_block_reserve (&light->filtered.block, engine, floats.size, error) &&
      gst_clv_kernel_request_want (&light->request, engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error);
}

/* Until the request is built, a live stream runs a plain build of the same source. That build skips
 * the cache, and so is quicker. */
static gboolean
run_stage (GstClvLinearLight *light, Stage stage, const GstClvLayout *written,
    const GstClvArg *args, guint n_args, GError **error)
{
  const GstClvKernelSpec *spec = &light->request->spec;
  const gboolean is_built = gst_clv_kernel_request_poll (light->request, NULL) != NULL;

  if (is_built)
    clear_plain_kernels (light);
  else if (!gst_clv_kernel_ensure_plain (&light->plain[stage], light->engine, spec->source,
               spec->options, spec->names[stage], error))
    return FALSE;
  return gst_clv_kernel_run_over_picture (
      is_built ? light->request->built.kernels[stage] : light->plain[stage], written, args, n_args,
      error);
}

gboolean
gst_clv_linear_light_decode (GstClvLinearLight *light, const GstClvFrame *in, GError **error)
{
  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&light->decoded.layout);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    GST_CLV_WRITE (light->decoded.block), GST_CLV_VALUE (to) };

  return run_stage (light, STAGE_DECODE, &light->decoded.layout, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_linear_light_encode (GstClvLinearLight *light, const GstClvFrame *in, Kept kept,
    const GstClvFrame *out, GError **error)
{
  const GstClvPictureLayout floats = gst_clv_picture_for_reading (&light->filtered.layout);
  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  const cl_int keeps = kept;
  const GstClvArg args[] = { GST_CLV_READ (light->filtered.block), GST_CLV_VALUE (floats),
    GST_CLV_READ (in->block), GST_CLV_VALUE (from), GST_CLV_VALUE (keeps),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (to) };

  return run_stage (light, STAGE_ENCODE, &out->layout, args, G_N_ELEMENTS (args), error);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "matte.h"

#include "common/picture/color.h"
#include "matte.cl.h"

/* Black and white must come out as exactly 0 and 1, so the levels overshoot by a few roundings. */
#define OVERSHOOT 5e-7

/* The Levels of kernels/common/mask/matte.cl. */
typedef struct {
  GstClvComponent components[3];
  cl_float weights[3];
  cl_float offset;
} Levels;

/* Returns how many components the matte is made of. */
static guint
describe_levels (Levels *levels, const GstClvLayout *layout, GstClvMatteChannel channel)
{
  static const gdouble bt709[] = { 0.2126, 0.7152, 0.0722 };
  const gboolean is_alpha = channel == GST_CLV_MATTE_ALPHA;
  const guint count = !is_alpha && layout->kind == GST_CLV_KIND_RGB ? 3 : 1;
  const GstClvTransform encoding = gst_clv_color_get_encoding (layout);
  const gdouble *first = encoding.rows[0];
  const gdouble black = is_alpha ? 0 : first[3];
  const gdouble span = is_alpha ? layout->max_value : first[0] + first[1] + first[2];
  const gdouble overshoot = layout->sample == GST_CLV_SAMPLE_F32 ? 0 : OVERSHOOT;
  const gdouble gain = (1 + 2 * overshoot) / span;

  *levels = (Levels){ .offset = (cl_float) (-black * gain - overshoot) };
  for (guint c = 0; c < count; c++) {
    levels->components[c] = layout->components[is_alpha ? GST_VIDEO_COMP_A : c];
    levels->weights[c] = (cl_float) (count == 3 ? bt709[c] * gain : gain);
  }
  return count;
}

static gboolean
check_companion (const GstClvFrame *companion, GstClvMatteChannel channel, GError **error)
{
  if (!companion) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "matte is set, but a frame came without one. Put clpair before this element, with the "
        "matte on its companion pad, or set matte=none.");
    return FALSE;
  }
  if (channel == GST_CLV_MATTE_ALPHA && !companion->layout.has_alpha) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "matte-channel is alpha, but the matte's format has none. Give one such as RGBA, or set "
        "matte-channel=luma.");
    return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_matte_read (GstClvMatte *matte, GstClvEngine *engine, const GstClvFrame *companion,
    GstClvMatteChannel channel, cl_int width, cl_int pitch, GError **error)
{
  if (!check_companion (companion, channel, error))
    return FALSE;

  const GstClvLayout *layout = &companion->layout;
  Levels levels;
  const guint count = describe_levels (&levels, layout, channel);
  g_autofree gchar *options =
      g_strdup_printf ("-DMATTE_SAMPLE=%d -DMATTE_SHIFT=%u -DMATTE_STEP=%d -DCOMPONENTS=%u",
          layout->sample, layout->shift, levels.components[0].step, count);

  if (!gst_clv_kernel_ensure (&matte->stretch, engine, matte_cl, options, "stretch_rows", error) ||
      !gst_clv_block_reserve (
          &matte->rows, engine, sizeof (cl_float) * pitch * layout->height, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (companion->block), GST_CLV_VALUE (levels),
    GST_CLV_WRITE (matte->rows), GST_CLV_VALUE (width), GST_CLV_VALUE (pitch) };
  return gst_clv_kernel_run_over (
      matte->stretch, pitch, layout->height, args, G_N_ELEMENTS (args), error);
}

void
gst_clv_matte_clear (GstClvMatte *matte)
{
  g_clear_pointer (&matte->stretch, gst_clv_kernel_free);
  g_clear_pointer (&matte->rows, gst_clv_block_free);
}

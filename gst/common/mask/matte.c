/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "matte.h"

#include "clvision/picture/color.h"
#include "kernels/common/mask/mask-args.h"
#include "matte.cl.h"

/* Black and white must come out as exactly 0 and 1, so the levels overshoot by a few roundings. */
#define OVERSHOOT 5e-7
/* A stream of mattes that stays under this share of white is most likely on another scale. */
#define DIM 0.25
#define FRAMES_BEFORE_WARNING 100

/* Returns how many components the matte is made of. */
static guint
describe_levels (MatteLevels *levels, const GstClvLayout *layout, GstClvMatteChannel channel)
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

  *levels =
      (MatteLevels){ .offset = (cl_float) (-black * gain - overshoot), .step = (cl_float) gain };
  if (layout->has_alpha && !is_alpha)
    levels->unused_alpha = layout->components[GST_VIDEO_COMP_A];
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

/* Counts the matte's pixels on the device and waits for the counts, to catch a matte of class
 * numbers. A segmenter's subject that is numbered 1 would get only 1/255 of the change. */
static gboolean
check_scale (GstClvMatte *matte, GstClvEngine *engine, const GstClvFrame *companion,
    const MatteLevels *levels, GError **error)
{
  const GstClvLayout *layout = &companion->layout;
  const cl_int no_rows = 0;
  MatteCounts counts = { 0 };

  if (!gst_clv_block_reserve (&matte->counts, engine, sizeof counts, error) ||
      !gst_clv_block_write (matte->counts, &counts, sizeof counts, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (companion->block), GST_CLV_VALUE (*levels),
    GST_CLV_WRITE (NULL), GST_CLV_VALUE (no_rows), GST_CLV_VALUE (no_rows),
    GST_CLV_UPDATE (matte->counts) };
  const MatteCounts *counted = gst_clv_kernel_run_over (matte->stretch, layout->width,
                                   layout->height, args, G_N_ELEMENTS (args), error)
      ? gst_clv_block_map (matte->counts, GST_MAP_READ, error)
      : NULL;
  if (!counted)
    return FALSE;
  counts = *counted;
  gst_clv_block_unmap (matte->counts);

  gfloat brightest;
  memcpy (&brightest, &counts.brightest, sizeof brightest);
  if (layout->sample != GST_CLV_SAMPLE_F32 && matte->brightest == 0 &&
      brightest < 1.5 * levels->step &&
      counts.above_black > (guint) layout->width * layout->height / 100) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The matte marks its subject with 1 and has nothing higher, so it would change next to "
        "nothing. Scale it so that the subject is white, which is %u.",
        layout->max_value);
    return FALSE;
  }
  matte->brightest = MAX (matte->brightest, brightest);
  matte->step = levels->step;
  matte->dim_frames += counts.above_black || counts.alpha_varies;
  matte->is_reviewed = matte->brightest >= DIM;
  return TRUE;
}

void
gst_clv_matte_review (GstClvMatte *matte, GstElement *element, gboolean is_end)
{
  if (matte->is_reviewed || matte->dim_frames < (is_end ? 1 : FRAMES_BEFORE_WARNING))
    return;

  matte->is_reviewed = TRUE;
  if (matte->brightest > 0) {
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
        ("The matte's brightest value so far is %.3g, where white is %.0f, so it hardly counts. "
         "Scale it so that the subject is white.",
            matte->brightest / matte->step, 1 / matte->step),
        (NULL));
  } else {
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
        ("The matte has been all black so far, but its alpha varies. If that marks the subject, "
         "set matte-channel=alpha."),
        (NULL));
  }
}

gboolean
gst_clv_matte_read (GstClvMatte *matte, GstClvEngine *engine, const GstClvFrame *companion,
    GstClvMatteChannel channel, cl_int width, cl_int pitch, GError **error)
{
  if (!check_companion (companion, channel, error))
    return FALSE;

  const GstClvLayout *layout = &companion->layout;
  MatteLevels levels;
  const guint count = describe_levels (&levels, layout, channel);
  g_autofree gchar *options =
      g_strdup_printf ("-DMATTE_SAMPLE=%d -DMATTE_SHIFT=%u -DMATTE_STEP=%d -DCOMPONENTS=%u",
          layout->sample, layout->shift, levels.components[0].step, count);

  if (!gst_clv_kernel_ensure (&matte->stretch, engine, matte_cl, options, "stretch_rows", error) ||
      (!matte->is_reviewed && !check_scale (matte, engine, companion, &levels, error)) ||
      !gst_clv_block_reserve (
          &matte->rows, engine, sizeof (cl_float) * pitch * layout->height, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (companion->block), GST_CLV_VALUE (levels),
    GST_CLV_WRITE (matte->rows), GST_CLV_VALUE (width), GST_CLV_VALUE (pitch),
    GST_CLV_UPDATE (NULL) };
  return gst_clv_kernel_run_over (
      matte->stretch, pitch, layout->height, args, G_N_ELEMENTS (args), error);
}

void
gst_clv_matte_clear (GstClvMatte *matte)
{
  g_clear_pointer (&matte->stretch, gst_clv_kernel_free);
  g_clear_pointer (&matte->rows, gst_clv_block_free);
  g_clear_pointer (&matte->counts, gst_clv_block_free);
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

#include <math.h>

#include "common/mask/mask.h"

/* An axis's absolute gain, squared and times a weighted 16-bit sample, must fit a float. */
#define MAX_GAIN 1e12
/* The standard deviation of a box of radius 1. */
#define THREE_TAP_SIGMA sqrt (2.0 / 3)
/* The rounding error of a float sum of alpha, as a share of the sum's largest possible value. */
#define ALPHA_ROUNDING 2e-7
#define ALPHA GST_VIDEO_COMP_A

static gboolean
check_taps (const GArray *values, const gchar *property, gboolean normalize, GError **error)
{
  GstClvTaps taps;

  if (values->len == 0)
    return TRUE;
  if (values->len % 2 == 0 || values->len > GST_CLV_MAX_TAPS) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "%s has %u taps. Give an odd count of at most %d, so that one tap is the middle.", property,
        values->len, GST_CLV_MAX_TAPS);
    return FALSE;
  }

  gst_clv_taps_custom (
      &taps, &g_array_index (values, gdouble, 0), (gint) values->len, normalize, 1);
  if (!(gst_clv_taps_absolute_sum (&taps) <= MAX_GAIN)) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The taps of %s are too large: their magnitudes may sum to %g at most. Scale them down.",
        property, MAX_GAIN);
    return FALSE;
  }
  return TRUE;
}

static gboolean
check_settings (const GstClvConvolveSettings *settings, const GstClvLayout *layout, GError **error)
{
  if (settings->ignore_zero && layout->n_components != 1) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "ignore-zero needs input with one channel, but this has %u. Turn it off, or give GRAY8, "
        "GRAY16 or a one-channel array.",
        layout->n_components);
    return FALSE;
  }
  if (settings->kernel == GST_CLV_KERNEL_CUSTOM && settings->offset == 0 &&
      settings->taps_x->len + settings->taps_y->len == 0 && gst_clv_mask_is_set (&settings->mask)) {
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "kernel is custom and has no taps, so the regions or the matte would stay as they are. "
        "Give taps-x and taps-y, or set kernel=gaussian.");
    return FALSE;
  }
  return settings->kernel != GST_CLV_KERNEL_CUSTOM ||
      (check_taps (settings->taps_x, "taps-x", settings->normalize, error) &&
          check_taps (settings->taps_y, "taps-y", settings->normalize, error));
}

static void
design_axis (GstClvTaps *taps, const GstClvConvolveSettings *settings, gdouble sigma,
    const GArray *custom, gint shift)
{
  if (settings->amount == 0 || (settings->kernel == GST_CLV_KERNEL_CUSTOM && custom->len == 0))
    gst_clv_taps_identity (taps);
  else if (settings->kernel == GST_CLV_KERNEL_GAUSSIAN)
    gst_clv_taps_gaussian (taps, sigma, (gint) settings->radius, 1 << shift);
  else if (settings->kernel == GST_CLV_KERNEL_BOX)
    gst_clv_taps_box (taps, sigma, (gint) settings->radius, 1 << shift);
  else
    gst_clv_taps_custom (taps, &g_array_index (custom, gdouble, 0), (gint) custom->len,
        settings->normalize, 1 << shift);
}

static void
design_taps (GstClvTaps *x, GstClvTaps *y, const GstClvConvolveSettings *settings, gint shift_x,
    gint shift_y)
{
  const gdouble sigma = settings->kernel == GST_CLV_KERNEL_BOX && !settings->has_sigma
      ? THREE_TAP_SIGMA
      : settings->sigma;

  design_axis (x, settings, sigma, settings->taps_x, shift_x);
  design_axis (
      y, settings, settings->sigma_y < 0 ? sigma : settings->sigma_y, settings->taps_y, shift_y);
}

static gboolean
is_average (const GstClvTaps *taps)
{
  return !gst_clv_taps_have_negative (taps) && fabs (gst_clv_taps_sum (taps) - 1) < 1e-6;
}

static gboolean
is_identity (const GstClvTaps *taps)
{
  return taps->radius == 0 && taps->weights[0] == 1;
}

typedef struct {
  const GstClvConvolveSettings *settings;
  const GstClvLayout *layout;
  GstClvAlphaMode alpha_mode;
} Planner;

static gboolean
is_chroma (const Planner *planner, guint component)
{
  return planner->layout->kind == GST_CLV_KIND_YUV &&
      (component == GST_VIDEO_COMP_U || component == GST_VIDEO_COMP_V);
}

static gboolean
is_alpha (const Planner *planner, guint component)
{
  return planner->layout->has_alpha && component == ALPHA;
}

static gboolean
is_copied (const Planner *planner, guint component)
{
  const GstClvConvolveSettings *settings = planner->settings;

  if (is_chroma (planner, component) && settings->chroma != GST_CLV_CHROMA_AUTO)
    return settings->chroma == GST_CLV_CHROMA_KEEP;
  if (is_chroma (planner, component))
    return settings->kernel == GST_CLV_KERNEL_CUSTOM || settings->amount > 0;
  return is_alpha (planner, component) && planner->alpha_mode == GST_CLV_ALPHA_KEEP;
}

static gdouble
black (const Planner *planner, guint component)
{
  const GstClvLayout *layout = planner->layout;
  const gdouble eight_bit_level = (layout->max_value + 1) / 256.0;

  if (is_chroma (planner, component))
    return 128 * eight_bit_level;
  if (layout->kind == GST_CLV_KIND_YUV && component == GST_VIDEO_COMP_Y &&
      layout->video.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255)
    return 16 * eight_bit_level;
  return 0;
}

static gboolean
is_packed_422 (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_YUV && GST_VIDEO_INFO_N_PLANES (&layout->video) == 1 &&
      !layout->has_alpha;
}

/* Components with the same number form a pass. */
static guint
pass_number (const Planner *planner, guint component)
{
  if (is_packed_422 (planner->layout))
    return is_chroma (planner, component);
  if (gst_clv_layout_is_video (planner->layout))
    return GST_VIDEO_INFO_COMP_PLANE (&planner->layout->video, component);
  return 0;
}

/* Bytes from the start of a pixel, or of a pair of them in packed 4:2:2, to @component. */
static guint
place_in_pixel (const GstClvLayout *layout, guint component)
{
  const gsize plane_offset = gst_clv_layout_is_video (layout)
      ? layout->video.offset[GST_VIDEO_INFO_COMP_PLANE (&layout->video, component)]
      : 0;

  return (guint) (layout->components[component].offset - plane_offset);
}

static GstClvWeights
choose_weights (const Planner *planner, const GstClvPass *pass)
{
  if (planner->settings->ignore_zero)
    return GST_CLV_WEIGHTS_VALIDITY;
  if (!planner->layout->has_alpha || planner->alpha_mode != GST_CLV_ALPHA_WEIGHTED ||
      pass->component == ALPHA || is_copied (planner, pass->component))
    return GST_CLV_WEIGHTS_NONE;
  return pass->channels == 4 ? GST_CLV_WEIGHTS_ALPHA_CHANNEL : GST_CLV_WEIGHTS_ALPHA_PLANE;
}

/* An amount magnifies errors. So does dividing by weights, where only the outer taps have any. */
static gboolean
is_delicate (const GstClvPass *pass, const GstClvLayout *layout)
{
  const gdouble levels = layout->sample == GST_CLV_SAMPLE_F32
      ? G_MAXUINT16
      : layout->max_value * fmax (fabs (pass->amount), 1);

  return levels > (pass->isolates || pass->weights != GST_CLV_WEIGHTS_NONE ? 4095 : G_MAXUINT16);
}

/* @first is the lowest component of the pass. If @first is copied, so is the whole pass. */
static void
plan_pass (const Planner *planner, guint first, GstClvPass *pass)
{
  const GstClvConvolveSettings *settings = planner->settings;
  const GstClvLayout *layout = planner->layout;
  const guint sample_step = (is_packed_422 (layout) ? 2 : 1) * layout->sample_size;
  const GstVideoFormatInfo *format = is_chroma (planner, first) ? layout->video.finfo : NULL;

  *pass = (GstClvPass){
    .component = first,
    .lead = place_in_pixel (layout, first),
    .channels = layout->components[first].step / (gint) sample_step,
    .shift_x = format ? (gint) format->w_sub[first] : 0,
    .shift_y = format ? (gint) format->h_sub[first] : 0,
    .word_half = is_packed_422 (layout) ? place_in_pixel (layout, first) % sample_step != 0 : -1,
    .amount = -1,
  };
  pass->weights = choose_weights (planner, pass);
  if (pass->weights == GST_CLV_WEIGHTS_ALPHA_CHANNEL)
    pass->alpha_channel = (gint) (place_in_pixel (layout, ALPHA) / sample_step);

  if (is_copied (planner, first)) {
    gst_clv_taps_identity (&pass->x);
    gst_clv_taps_identity (&pass->y);
    return;
  }

  design_taps (&pass->x, &pass->y, settings, pass->shift_x, pass->shift_y);
  pass->isolates = settings->mask.matte == GST_CLV_MATTE_ISOLATE;
  pass->amount = settings->amount;
  pass->is_delicate = is_delicate (pass, layout);
  pass->threshold = settings->amount > 0 ? settings->threshold * layout->max_value : 0;

  const gdouble lost_gain = 1 - gst_clv_taps_sum (&pass->x) * gst_clv_taps_sum (&pass->y);
  for (guint c = first; c < layout->n_components; c++) {
    if (pass_number (planner, c) != pass_number (planner, first))
      continue;
    const guint channel = place_in_pixel (layout, c) / sample_step;
    pass->fill[channel] = black (planner, c);
    pass->is_copied[channel] = is_copied (planner, c);
    /* Grey stays grey whatever the taps sum to. Weighting by alpha divides that sum out anyway. */
    if (is_chroma (planner, c) && pass->weights == GST_CLV_WEIGHTS_NONE && fabs (lost_gain) > 1e-9)
      pass->bias[channel] = black (planner, c) * lost_gain;
    if (!is_chroma (planner, c) && !is_alpha (planner, c))
      pass->offset[channel] = settings->offset * layout->max_value;
  }
}

static gboolean
starts_pass (const Planner *planner, guint component)
{
  for (guint earlier = 0; earlier < component; earlier++) {
    if (pass_number (planner, earlier) == pass_number (planner, component))
      return FALSE;
  }
  return TRUE;
}

/* Negative taps can cancel alpha. An unweighted pass then runs first, and the weighted pass keeps
 * that result wherever alpha cancels. */
static void
add_pass (GstClvPlan *plan, const GstClvPass *pass)
{
  const gboolean by_alpha = pass->weights == GST_CLV_WEIGHTS_ALPHA_CHANNEL ||
      pass->weights == GST_CLV_WEIGHTS_ALPHA_PLANE;

  if (by_alpha && !gst_clv_pass_is_weighted_apart (pass) &&
      (gst_clv_taps_have_negative (&pass->x) || gst_clv_taps_have_negative (&pass->y))) {
    GstClvPass *unweighted = &plan->passes[plan->n_passes++];

    *unweighted = *pass;
    unweighted->weights = GST_CLV_WEIGHTS_NONE;
    unweighted->alpha_channel = 0;
  }
  plan->passes[plan->n_passes++] = *pass;
}

gboolean
gst_clv_plan_make (GstClvPlan *plan, const GstClvConvolveSettings *settings,
    const GstClvLayout *layout, GError **error)
{
  Planner planner = { settings, layout, settings->alpha_mode };
  GstClvTaps x, y;

  if (!check_settings (settings, layout, error))
    return FALSE;

  design_taps (&x, &y, settings, 0, 0);
  if (planner.alpha_mode == GST_CLV_ALPHA_AUTO)
    planner.alpha_mode =
        is_average (&x) && is_average (&y) ? GST_CLV_ALPHA_WEIGHTED : GST_CLV_ALPHA_KEEP;

  plan->border = settings->border;
  plan->changes_nothing = settings->offset == 0 && is_identity (&x) && is_identity (&y);
  plan->is_wide = gst_clv_taps_are_wide (&x) || gst_clv_taps_are_wide (&y);
  plan->n_passes = 0;
  for (guint component = 0; component < layout->n_components; component++) {
    GstClvPass pass;

    if (starts_pass (&planner, component)) {
      plan_pass (&planner, component, &pass);
      pass.is_in_wide_plan = plan->is_wide;
      add_pass (plan, &pass);
    }
  }
  return TRUE;
}

static GstClvComponent
find_channel (const GstClvPass *pass, const GstClvLayout *layout, gint channel)
{
  GstClvComponent samples = layout->components[pass->component];

  samples.offset += (gsize) channel * samples.step / pass->channels - pass->lead +
      (pass->word_half > 0 ? layout->sample_size : 0);
  return samples;
}

Channel
gst_clv_pass_describe_channel (const GstClvPass *pass, const GstClvLayout *in,
    const GstClvLayout *out, gint channel, gint pitch)
{
  return (Channel){
    .in = find_channel (pass, in, channel),
    .out = find_channel (pass, out, channel),
    .alpha = in->components[GST_VIDEO_COMP_A],
    .pitch = pitch,
    .shift_x = pass->shift_x,
    .shift_y = pass->shift_y,
    .n_fields = in->n_fields,
    .sample = in->sample,
    .unused_bits = (cl_int) in->shift,
    .max_value = (cl_float) in->max_value,
    .by_mask = pass->isolates,
    .by_alpha = pass->weights == GST_CLV_WEIGHTS_ALPHA_PLANE ||
        (pass->weights == GST_CLV_WEIGHTS_ALPHA_CHANNEL && channel != pass->alpha_channel),
    .by_validity = pass->weights == GST_CLV_WEIGHTS_VALIDITY,
    .has_negative_taps =
        gst_clv_taps_have_negative (&pass->x) || gst_clv_taps_have_negative (&pass->y),
    .gain = (cl_float) (gst_clv_taps_sum (&pass->x) * gst_clv_taps_sum (&pass->y)),
    .bias = (cl_float) pass->bias[channel],
    .amount = pass->is_copied[channel] ? 0 : (cl_float) pass->amount,
    .threshold = (cl_float) pass->threshold,
    .offset = (cl_float) pass->offset[channel],
  };
}

gdouble
gst_clv_pass_find_no_alpha (const GstClvPass *pass)
{
  return ALPHA_ROUNDING * gst_clv_taps_absolute_sum (&pass->x) *
      gst_clv_taps_absolute_sum (&pass->y);
}

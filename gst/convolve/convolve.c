/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clconvolve
 * @title: clconvolve
 *
 * Blurs, sharpens or otherwise filters video and float arrays with a separable convolution.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clconvolve sigma=4 ! videoconvert ! autovideosink
 * ]|
 */

#include "convolve.h"

#include "common/mask/detections.h"
#include "linear-light.h"
#include "plain.h"
#include "weighted.h"

GST_DEBUG_CATEGORY_STATIC (convolve_debug);
#define GST_CAT_DEFAULT convolve_debug

#define CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")
#define MAX_AMOUNT 100

/* Each pass uses one of the two. */
typedef struct {
  GstClvRunner *unweighted;
  GstClvWeightedRunner *weighted;
} PassRunners;

struct _GstClvConvolve {
  GstClvFilter parent;

  GstClvPlan *plan;
  GstClvPlainRunner *plain;
  /* One set filters samples and one filters light, so toggling linear-light builds nothing. */
  PassRunners runners[2][GST_CLV_MAX_PASSES];
  gboolean filters_light;
  GstClvLinearLight light;
  GstClvScratch scratch;
  GstClvMask *mask;
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));

static const GEnumValue kernel_values[] = {
  { GST_CLV_KERNEL_GAUSSIAN, "A Gaussian of the given sigma", "gaussian" },
  { GST_CLV_KERNEL_BOX, "The mean of a square of the given radius or sigma", "box" },
  { GST_CLV_KERNEL_CUSTOM, "taps-x and taps-y", "custom" },
  { 0 },
};

static const GEnumValue border_values[] = {
  { GST_CLV_BORDER_REPLICATE, "The edge pixel: aa|abc", "replicate" },
  { GST_CLV_BORDER_ZERO, "Zero, or black in YUV: 00|abc", "zero" },
  { GST_CLV_BORDER_MIRROR, "The picture mirrored about its edge pixel: cb|abc", "mirror" },
  { GST_CLV_BORDER_WRAP, "The opposite side: bc|abc", "wrap" },
  { 0 },
};

static const GEnumValue alpha_mode_values[] = {
  { GST_CLV_ALPHA_AUTO, "Weighted if no tap is negative and they sum to 1, else keep", "auto" },
  { GST_CLV_ALPHA_WEIGHTED, "Weight colours by alpha, so hidden ones never bleed", "weighted" },
  { GST_CLV_ALPHA_INDEPENDENT, "Filter alpha as one more channel", "independent" },
  { GST_CLV_ALPHA_KEEP, "Copy alpha", "keep" },
  { 0 },
};

static const GEnumValue chroma_values[] = {
  { GST_CLV_CHROMA_AUTO, "Filter it in a Gaussian or box blur, else keep it", "auto" },
  { GST_CLV_CHROMA_FILTER, "Filter it with any taps, and sharpen it too", "filter" },
  { GST_CLV_CHROMA_KEEP, "Copy it", "keep" },
  { 0 },
};

G_DEFINE_TYPE (GstClvConvolve, gst_clv_convolve, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clconvolve, "clconvolve", GST_RANK_NONE, GST_TYPE_CLV_CONVOLVE);

static void
gst_clv_convolve_setting_stored (GstClvFilter *filter, gpointer data, const GParamSpec *pspec)
{
  GstClvConvolveSettings *settings = data;

  if (pspec->value_type == GST_TYPE_ARRAY && settings->taps_x->len + settings->taps_y->len > 0)
    settings->kernel = GST_CLV_KERNEL_CUSTOM;
  settings->has_sigma |= g_str_equal (pspec->name, "sigma");
}

static gboolean
gst_clv_convolve_wants_companion (gconstpointer settings)
{
  return gst_clv_mask_wants_companion (&((const GstClvConvolveSettings *) settings)->mask);
}

static gboolean
prepare_pass (GstClvConvolve *self, guint index, const GstClvLayout *layout, GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (GST_CLV_FILTER (self));
  const GstClvPass *pass = &self->plan->passes[index];
  PassRunners *runners = &self->runners[self->filters_light][index];

  if (gst_clv_pass_is_weighted_apart (pass)) {
    if (!runners->weighted)
      runners->weighted = gst_clv_weighted_runner_new (engine, &self->scratch);
    return gst_clv_weighted_runner_prepare (
        runners->weighted, pass, self->plan->border, layout, error);
  }
  if (!runners->unweighted)
    runners->unweighted = gst_clv_runner_new (engine, &self->scratch);
  if (!gst_clv_runner_prepare (runners->unweighted, pass, self->plan->border, layout, error))
    return FALSE;
  GST_DEBUG_OBJECT (self, "pass %u, of radii %d and %d, takes %s", index, pass->x.radius,
      pass->y.radius, gst_clv_runner_name_method (runners->unweighted));
  return TRUE;
}

static gboolean
gst_clv_convolve_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvConvolve *self = GST_CLV_CONVOLVE (filter);
  const GstClvConvolveSettings *settings = gst_clv_filter_get_settings (filter);
  GstClvPlan *plan = self->plan;

  /* An array is light already. */
  self->filters_light = settings->linear_light && gst_clv_layout_is_video (in);
  if (self->filters_light &&
      !gst_clv_linear_light_prepare (&self->light, gst_clv_filter_get_engine (filter), in, error))
    return FALSE;

  const GstClvLayout *filtered = self->filters_light ? &self->light.decoded.layout : in;
  if (!gst_clv_plan_make (plan, settings, filtered, error) ||
      !gst_clv_mask_configure (&self->mask, filter, &settings->mask, in, out, error))
    return FALSE;

  /* The mask is built even if the plan changes nothing, so that an animation can start at once. */
  if (!gst_clv_mask_build (self->mask, error))
    return FALSE;
  for (guint i = 0; i < plan->n_passes; i++) {
    if (!prepare_pass (self, i, filtered, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
gst_clv_convolve_skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const GstClvConvolve *self = GST_CLV_CONVOLVE (filter);

  return self->plan->changes_nothing && !gst_clv_mask_is_in_use (self->mask);
}

/* With @blends, the result goes through the mask. Otherwise all of @out is filtered. */
static gboolean
run_plan (GstClvConvolve *self, const GstClvFrame *in, const GstClvFrame *out, gboolean blends,
    GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (GST_CLV_FILTER (self));
  const GArray *bounds = blends ? gst_clv_mask_get_bounds (self->mask) : NULL;

  if (!self->plan->is_wide && gst_clv_engine_runs_plain (engine)) {
    if (!self->plain)
      self->plain = gst_clv_plain_runner_new (engine);
    return gst_clv_plain_runner_run (self->plain, self->plan, in, out, self->mask, blends, error);
  }

  g_clear_pointer (&self->plain, gst_clv_plain_runner_free);
  for (guint i = 0; i < self->plan->n_passes; i++) {
    const PassRunners *runners = &self->runners[self->filters_light][i];

    if (gst_clv_pass_is_weighted_apart (&self->plan->passes[i])
            ? !gst_clv_weighted_runner_run (runners->weighted, in, out, self->mask, error)
            : !gst_clv_runner_run (runners->unweighted, in, out, bounds, error))
      return FALSE;
  }
  return !blends || gst_clv_mask_blend (self->mask, in, out, error);
}

/* Converting to light and back clips colours, so the mask blends the encoded samples. */
static gboolean
run_plan_on_light (
    GstClvConvolve *self, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  const GstClvConvolveSettings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  GstClvLinearLight *light = &self->light;
  Kept kept = KEEP_NOTHING;

  if (self->plan->changes_nothing)
    kept = KEEP_ALL;
  else if (in->layout.kind == GST_CLV_KIND_YUV && settings->chroma == GST_CLV_CHROMA_KEEP)
    kept = KEEP_CHROMA;
  return gst_clv_linear_light_decode (light, in, error) &&
      run_plan (self, &light->decoded, &light->filtered, FALSE, error) &&
      gst_clv_linear_light_encode (light, in, kept, out, error) &&
      gst_clv_mask_blend (self->mask, in, out, error);
}

static GstFlowReturn
gst_clv_convolve_process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvConvolve *self = GST_CLV_CONVOLVE (filter);

  return gst_clv_flow (gst_clv_mask_begin_frame (self->mask, in, companion, error) &&
      (self->filters_light ? run_plan_on_light (self, in, out, error)
                           : run_plan (self, in, out, TRUE, error)));
}

static void
gst_clv_convolve_release (GstClvFilter *filter)
{
  GstClvConvolve *self = GST_CLV_CONVOLVE (filter);

  g_clear_pointer (&self->plain, gst_clv_plain_runner_free);
  for (guint set = 0; set < G_N_ELEMENTS (self->runners); set++) {
    for (guint i = 0; i < GST_CLV_MAX_PASSES; i++) {
      g_clear_pointer (&self->runners[set][i].unweighted, gst_clv_runner_free);
      g_clear_pointer (&self->runners[set][i].weighted, gst_clv_weighted_runner_free);
    }
  }
  g_clear_pointer (&self->mask, gst_clv_mask_free);
  gst_clv_linear_light_clear (&self->light);
  gst_clv_scratch_clear (&self->scratch);
}

static void
gst_clv_convolve_finalize (GObject *object)
{
  g_free (GST_CLV_CONVOLVE (object)->plan);
  G_OBJECT_CLASS (gst_clv_convolve_parent_class)->finalize (object);
}

static void
add_settings (GstClvFilterClass *klass)
{
#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (GstClvConvolveSettings, field))

  ADD (kernel,
      g_param_spec_enum ("kernel", "Kernel", "The kind of filter. Setting taps selects custom",
          gst_clv_register_enum ("GstClvConvolveKernel", kernel_values), GST_CLV_KERNEL_GAUSSIAN,
          GST_CLV_PARAM_SETTING));
  ADD (sigma,
      g_param_spec_double ("sigma", "Sigma",
          "The standard deviation of a Gaussian, or of a box without a radius, in pixels. 0 leaves "
          "the picture as it is",
          0, GST_CLV_MAX_SIGMA, 1.2, GST_CLV_PARAM_SETTING));
  ADD (sigma_y,
      g_param_spec_double ("sigma-y", "Vertical sigma",
          "The standard deviation down the columns, where sigma is then only that along "
          "the rows. -1 means as sigma",
          -1, GST_CLV_MAX_SIGMA, -1, GST_CLV_PARAM_SETTING));
  ADD (radius,
      g_param_spec_uint ("radius", "Radius",
          "Pixels that a Gaussian or a box reaches to each side. 0 means ceil(3 sigma) for "
          "gaussian, and for box what sigma asks for, or 1 if that was never set",
          0, GST_CLV_MAX_RADIUS, 0, GST_CLV_PARAM_SETTING));
  ADD (taps_x,
      gst_clv_param_spec_doubles ("taps-x", "Horizontal taps",
          "An odd count of up to 513 factors, one a pixel, such as \"<1,2,1>\". An impulse comes "
          "out as the taps from left to right. Without any, rows are left as they are"));
  ADD (taps_y,
      gst_clv_param_spec_doubles ("taps-y", "Vertical taps",
          "An odd count of up to 513 factors, one a pixel, from top to bottom. Without any, "
          "columns are left as they are"));
  ADD (normalize,
      g_param_spec_boolean ("normalize", "Normalize",
          "Divide taps-x and taps-y each by their sum, unless that is 0", TRUE,
          GST_CLV_PARAM_SETTING));
  ADD (border,
      g_param_spec_enum ("border", "Border", "What lies beyond the edge of the picture",
          gst_clv_register_enum ("GstClvConvolveBorder", border_values), GST_CLV_BORDER_REPLICATE,
          GST_CLV_PARAM_SETTING));
  ADD (amount,
      g_param_spec_double ("amount", "Amount",
          "The factor of an unsharp mask: out = in + amount * (in - filtered). -1 is the filtered "
          "picture, 0 the input, and more than 0 sharpens",
          -MAX_AMOUNT, MAX_AMOUNT, -1, GST_CLV_PARAM_SETTING));
  ADD (threshold,
      g_param_spec_double ("threshold", "Threshold",
          "Sharpen only where in and filtered differ by more than this share of full scale (which "
          "is 1 for arrays)",
          0, G_MAXFLOAT, 0, GST_CLV_PARAM_SETTING));
  ADD (offset,
      g_param_spec_double ("offset", "Offset",
          "Added to the result's colour or luma, as a share of full scale (which is 1 for arrays). "
          "0.5 shows signed edges",
          -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CLV_PARAM_SETTING));
  ADD (chroma,
      g_param_spec_enum ("chroma", "Chroma", "How the chroma of YUV takes part",
          gst_clv_register_enum ("GstClvConvolveChroma", chroma_values), GST_CLV_CHROMA_AUTO,
          GST_CLV_PARAM_SETTING));
  ADD (alpha_mode,
      g_param_spec_enum ("alpha-mode", "Alpha mode", "How a format's alpha channel takes part",
          gst_clv_register_enum ("GstClvConvolveAlphaMode", alpha_mode_values), GST_CLV_ALPHA_AUTO,
          GST_CLV_PARAM_SETTING));
  ADD (ignore_zero,
      g_param_spec_boolean ("ignore-zero", "Ignore zero",
          "In input of one channel, zeros, infinities and NaN carry no weight and stay as they are",
          FALSE, GST_CLV_PARAM_SETTING));
  ADD (linear_light,
      g_param_spec_boolean ("linear-light", "Linear light",
          "Filter the light that the caps' transfer stands for, so that small bright things keep "
          "their energy. An array is light already",
          FALSE, GST_CLV_PARAM_SETTING));
#undef ADD
  gst_clv_mask_add_settings (klass, G_STRUCT_OFFSET (GstClvConvolveSettings, mask), TRUE);
}

static void
gst_clv_convolve_class_init (GstClvConvolveClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (convolve_debug, "clconvolve", 0, "Separable convolution");
  gst_element_class_set_static_metadata (element_class, "OpenCL convolution", "Filter/Effect/Video",
      "Blurs, sharpens or filters pictures with a separable convolution", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  G_OBJECT_CLASS (klass)->finalize = gst_clv_convolve_finalize;
  filter_class->settings_size = sizeof (GstClvConvolveSettings);
  filter_class->companion_caps = GST_CLV_MATTE_CAPS;
  filter_class->wants_companion = gst_clv_convolve_wants_companion;
  filter_class->setting_stored = gst_clv_convolve_setting_stored;
  filter_class->configure = gst_clv_convolve_configure;
  filter_class->skips = gst_clv_convolve_skips;
  filter_class->process = gst_clv_convolve_process;
  filter_class->release = gst_clv_convolve_release;
  add_settings (filter_class);
}

static void
gst_clv_convolve_init (GstClvConvolve *self)
{
  self->plan = g_new0 (GstClvPlan, 1);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  gst_clv_detections_watch (GST_ELEMENT (self));
}

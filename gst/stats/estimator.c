/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldesatestimator
 * @title: cldesatestimator
 *
 * Finds the weights i, j and k that made a grey copy from its colour original, as
 * v = r·i + g·j + b·k + offset, or says that the pictures cannot decide or that no weights fit.
 * It sees through compression, clipping, subtitles, a limited range and mixing in linear light.
 * Frames pass through untouched, and #cldesaturate applies the result.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m clpair name=p ! cldesatestimator ! fakesink \
 *     filesrc location=color.png ! decodebin ! videoconvert ! p.sink \
 *     filesrc location=gray.png ! decodebin ! videoconvert ! p.companion
 * ]|
 */

#include "analyzer.h"
#include "elements.h"
#include "estimate.h"
#include "sampler.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_desat_estimator_debug);
#define GST_CAT_DEFAULT gst_clv_desat_estimator_debug

#define COLOR_CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 3, 4 ]")
#define GRAY_FORMATS GST_CLV_GRAY_FORMATS ", " GST_CLV_PLANAR_YUV_FORMATS ", " GST_CLV_RGB_FORMATS
#define GRAY_CAPS GST_CLV_VIDEO_CAPS (GRAY_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")

typedef enum {
  LAYOUT_PAIRED,
  LAYOUT_SIDE_BY_SIDE,
  LAYOUT_ALPHA,
} Layout;

typedef enum {
  METHOD_LEAST_SQUARES,
  METHOD_GRID,
} Method;

typedef struct {
  GstClvAnalyzerSettings analyzer;
  Layout layout;
  Method method;
  guint divisions;
  gboolean fit_offset;
  GstClvLinearize linearize;
  GstClvSampling sampling;
} Settings;

#define GST_TYPE_CLV_DESAT_ESTIMATOR (gst_clv_desat_estimator_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClvDesatEstimator, gst_clv_desat_estimator, GST_CLV, DESAT_ESTIMATOR, GstClvAnalyzer)

struct _GstClvDesatEstimator {
  GstClvAnalyzer parent;

  GstClvSampler sampler;
  /* Of the frames in the window. */
  Layout layout;
  Method method;
};

G_DEFINE_TYPE (GstClvDesatEstimator, gst_clv_desat_estimator, GST_TYPE_CLV_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (
    cldesatestimator, "cldesatestimator", GST_RANK_NONE, GST_TYPE_CLV_DESAT_ESTIMATOR);

static gboolean
gst_clv_desat_estimator_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDesatEstimator *self = GST_CLV_DESAT_ESTIMATOR (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  if (settings->layout == LAYOUT_SIDE_BY_SIDE && in->width % 2 != 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "layout=side-by-side needs two halves of one size, but the frame is %d pixels wide. Give "
        "frames of an even width.",
        in->width);
    return FALSE;
  }
  if (settings->layout == LAYOUT_ALPHA && in->n_components < 4) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "layout=alpha reads the grey from the fourth channel, but the frame has three. Give a "
        "format with alpha, such as RGBA, or an array with channels=4.");
    return FALSE;
  }

  if (settings->layout != self->layout || settings->method != self->method)
    gst_clv_analyzer_empty_window (GST_CLV_ANALYZER (self));
  self->layout = settings->layout;
  self->method = settings->method;
  return TRUE;
}

/* Of three colours that should be equal, green is the one that converters and codecs keep best. */
static guint
find_gray_component (const GstClvLayout *layout)
{
  return layout->kind != GST_CLV_KIND_YUV && layout->n_components >= 3 ? 1 : 0;
}

static gboolean
locate_pictures (Layout layout, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvPicture *color, GstClvPicture *gray, GError **error)
{
  if (layout == LAYOUT_PAIRED && !companion) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "The frame has no companion with its grey copy. Put clpair upstream, with the grey on its "
        "companion pad, or set layout to side-by-side or alpha.");
    return FALSE;
  }

  *color = gst_clv_picture_of (in);
  *gray = gst_clv_picture_of (layout == LAYOUT_PAIRED ? companion : in);
  gst_clv_picture_select (color, 0, 3);
  gst_clv_picture_select (
      gray, layout == LAYOUT_ALPHA ? 3 : find_gray_component (&gray->layout), 1);
  if (layout == LAYOUT_SIDE_BY_SIDE) {
    const gint half = in->layout.width / 2;

    gst_clv_picture_crop (color, 0, 0, half, in->layout.height);
    gst_clv_picture_crop (gray, half, 0, half, in->layout.height);
  }
  return gst_clv_picture_check_size (color, gray, "grey copy", error);
}

static gpointer
gst_clv_desat_estimator_measure (
    GstClvAnalyzer *analyzer, const GstClvFrame *in, const GstClvFrame *companion, GError **error)
{
  GstClvSampler *sampler = &GST_CLV_DESAT_ESTIMATOR (analyzer)->sampler;
  GstClvEngine *engine = gst_clv_filter_get_engine (GST_CLV_FILTER (analyzer));
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (analyzer));
  GstClvPicture color, gray;

  if (!locate_pictures (settings->layout, in, companion, &color, &gray, error))
    return NULL;
  if (settings->method == METHOD_GRID)
    return gst_clv_sampler_sample_pixels (sampler, engine, &color, &gray, error);
  return gst_clv_sampler_sample_blocks (sampler, engine, &color, &gray, &settings->sampling, error);
}

static GstClvEstimate
estimate_weights (GstClvAnalyzer *analyzer, const GstClvEvidence *evidence)
{
  if (!evidence)
    return (GstClvEstimate){ GST_CLV_FINDING_FEW_SAMPLES, .formula = GST_CLV_FORMULA_CUSTOM };

  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (analyzer));
  if (settings->method == METHOD_GRID)
    return gst_clv_estimate_grid (evidence, settings->divisions);
  return gst_clv_estimate_least_squares (evidence, settings->linearize, settings->fit_offset);
}

static GstStructure *
gst_clv_desat_estimator_describe (GstClvAnalyzer *analyzer, gconstpointer total)
{
  const GstClvEstimate estimate = estimate_weights (analyzer, total);
  const GstClvFormula formula = estimate.swapped ? GST_CLV_FORMULA_CUSTOM : estimate.formula;
  g_autofree gchar *summary = gst_clv_estimate_summarize (&estimate);

  GST_LOG_OBJECT (analyzer, "%s Uncertainty %g.", summary, estimate.uncertainty);
  /* clang-format off */
  return gst_structure_new ("cldesatestimator",
      "i", G_TYPE_DOUBLE, estimate.fit.gains[0],
      "j", G_TYPE_DOUBLE, estimate.fit.gains[1],
      "k", G_TYPE_DOUBLE, estimate.fit.gains[2],
      "offset", G_TYPE_DOUBLE, estimate.fit.offset,
      "rms", G_TYPE_DOUBLE, estimate.fit.rms,
      "outliers", G_TYPE_DOUBLE, estimate.outliers,
      "samples", G_TYPE_UINT64, estimate.samples,
      "linearize", G_TYPE_STRING, gst_clv_linearize_get_nick (estimate.linearize),
      "verdict", G_TYPE_STRING, gst_clv_estimate_get_verdict (&estimate),
      "formula", G_TYPE_STRING, gst_clv_formula_get_names (formula)->value_nick,
      "limited-range", G_TYPE_BOOLEAN, estimate.limited_range,
      "swapped", G_TYPE_BOOLEAN, estimate.swapped,
      "summary", G_TYPE_STRING, summary, NULL);
  /* clang-format on */
}

static void
gst_clv_desat_estimator_release (GstClvFilter *filter)
{
  gst_clv_sampler_clear (&GST_CLV_DESAT_ESTIMATOR (filter)->sampler);
  GST_CLV_FILTER_CLASS (gst_clv_desat_estimator_parent_class)->release (filter);
}

static void
add_choices (GstClvFilterClass *klass)
{
  static const GEnumValue layouts[] = {
    { LAYOUT_PAIRED, "In a companion frame from clpair", "paired" },
    { LAYOUT_SIDE_BY_SIDE, "In the right half of the frame", "side-by-side" },
    { LAYOUT_ALPHA, "In the fourth channel", "alpha" },
    { 0 },
  };
  static const GEnumValue methods[] = {
    { METHOD_LEAST_SQUARES, "Solve for the best weights", "least-squares" },
    { METHOD_GRID, "Pick the best of evenly spaced weights, with no refinement", "grid" },
    { 0 },
  };
  const GType layout_type = gst_clv_register_enum ("GstClvDesatEstimatorLayout", layouts);
  const GType method_type = gst_clv_register_enum ("GstClvDesatEstimatorMethod", methods);

  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("layout", "Layout", "Where the grey is", layout_type, LAYOUT_PAIRED,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, layout));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("method", "Method", "How the weights are found", method_type,
          METHOD_LEAST_SQUARES, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, method));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("divisions", "Divisions",
          "How many values from 0 to 1 method=grid tries for each weight", 2, 1024, 10,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, divisions));
}

static void
add_refinements (GstClvFilterClass *klass)
{
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("fit-offset", "Fit offset",
          "Fit a constant too, as a limited range needs", TRUE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, fit_offset));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("exclude-clipped", "Exclude clipped",
          "Leave out pixels whose integer grey is at either end of its range", TRUE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, sampling.exclude_clipped));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("reject-outliers", "Reject outliers",
          "Leave out samples that are far from the fit, such as subtitles and logos", TRUE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, sampling.reject_outliers));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("block-size", "Block size",
          "Fit the means of square blocks this many pixels wide, which defeats codec noise "
          "(0 = choose by the frame's size)",
          0, GST_CLV_MAX_BLOCK_SIZE, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, sampling.block_size));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("linearize", "Linearize", "Which sides are sRGB-decoded before the fit",
          gst_clv_linearize_or_auto_get_type (), GST_CLV_LINEARIZE_AUTO, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, linearize));
}

static void
gst_clv_desat_estimator_class_init (GstClvDesatEstimatorClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (COLOR_CAPS));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (COLOR_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);
  GstClvAnalyzerClass *analyzer_class = GST_CLV_ANALYZER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_clv_desat_estimator_debug, "cldesatestimator", 0, "OpenCL desaturation estimator");
  gst_element_class_set_static_metadata (element_class, "OpenCL desaturation estimator",
      "Filter/Analyzer/Video", "Finds the weights that made a grey copy from its colour original",
      GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  filter_class->companion_caps = GRAY_CAPS;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = gst_clv_desat_estimator_configure;
  filter_class->release = gst_clv_desat_estimator_release;
  analyzer_class->measure = gst_clv_desat_estimator_measure;
  analyzer_class->merge = gst_clv_evidence_merge;
  analyzer_class->free = gst_clv_evidence_free;
  analyzer_class->describe = gst_clv_desat_estimator_describe;

  add_choices (filter_class);
  add_refinements (filter_class);
  gst_clv_analyzer_class_add_properties (analyzer_class, 0);
}

static void
gst_clv_desat_estimator_init (GstClvDesatEstimator *self)
{
}

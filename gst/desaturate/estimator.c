/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldesatestimator
 * @title: cldesatestimator
 *
 * Finds the weights i, j and k that made a grey copy from its colour original, as
 * v = r·i + g·j + b·k + offset, or says that the pictures cannot decide or that no weights fit.
 * It sees through compression, clipping, subtitles, a limited range, mixing in linear light, a
 * shift, another size and, on request, a gamma. Frames pass through untouched, and #cldesaturate
 * applies the result.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m clpair name=p ! cldesatestimator ! fakesink \
 *     filesrc location=color.png ! decodebin ! videoconvert ! p.sink \
 *     filesrc location=gray.png ! decodebin ! videoconvert ! p.companion
 * ]|
 */

#include "clvision/filter/adapter.h"
#include "clvision/filter/neighbours.h"
#include "common/moments/analyzer.h"
#include "elements.h"
#include "estimate.h"
#include "sampler.h"
#include "schedule.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_desat_estimator_debug);
#define GST_CAT_DEFAULT gst_clv_desat_estimator_debug

#define COLOR_CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 3, 4 ]")
#define GRAY_FORMATS GST_CLV_GRAY_FORMATS ", " GST_CLV_PLANAR_YUV_FORMATS ", " GST_CLV_RGB_FORMATS
#define GRAY_CAPS GST_CLV_VIDEO_CAPS (GRAY_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")

/* The most blocks in a bias check. A frame that the schedule picks gets a thorough check. While the
 * estimate has a gamma, every other frame gets a routine check, since only bias checks measure the
 * gamma. */
#define THOROUGH_BLOCKS 16384
#define ROUTINE_BLOCKS 1024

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
  guint max_shift;
  gboolean fit_offset;
  gboolean fit_gamma;
  GstClvLinearize linearize;
  GstClvBlockSampling sampling;
} Settings;

#define GST_TYPE_CLV_DESAT_ESTIMATOR (gst_clv_desat_estimator_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClvDesatEstimator, gst_clv_desat_estimator, GST_CLV, DESAT_ESTIMATOR, GstClvAnalyzer)

struct _GstClvDesatEstimator {
  GstClvAnalyzer parent;

  GstClvRegistration registration;
  GstClvSampler sampler;
  GstClvSchedule schedule;
  GstClvDiagnosis diagnosis;
  guint turn; /* Of the next bias check. */
  GstVideoColorMatrix assumed_matrix;
  /* Of the last frame and its result. */
  gboolean copy_is_yuv;
  gboolean is_determined;
  gboolean has_gamma;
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
  self->assumed_matrix =
      gst_clv_neighbours_find_assumed_matrix (GST_BASE_TRANSFORM_SINK_PAD (self));
  gst_clv_schedule_clear (&self->schedule);
  return TRUE;
}

static gboolean
excludes_clipped (const Settings *settings)
{
  return settings->method != METHOD_GRID && settings->sampling.exclude_clipped;
}

/* Of three colours that should be equal, green is the one that converters and codecs keep best. */
static guint
find_gray_component (const GstClvLayout *layout)
{
  return layout->kind != GST_CLV_KIND_YUV && layout->n_components >= 3 ? 1 : 0;
}

static gboolean
locate_pictures (Layout layout, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvPicturePair *pair, GError **error)
{
  if (layout == LAYOUT_PAIRED && !companion) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "The frame has no companion with its grey copy. Put clpair upstream, with the grey on its "
        "companion pad, or set layout to side-by-side or alpha.");
    return FALSE;
  }

  pair->coarseness = 1;
  pair->is_rescaled = FALSE;
  pair->color_step = in->layout.sample == GST_CLV_SAMPLE_F32 ? 0 : 1.0 / in->layout.max_value;
  pair->color = gst_clv_picture_of (in);
  pair->copy = gst_clv_picture_of (layout == LAYOUT_PAIRED ? companion : in);
  gst_clv_picture_select (&pair->color, 0, 3);
  if (layout == LAYOUT_SIDE_BY_SIDE) {
    const gint half = in->layout.width / 2;

    gst_clv_picture_crop (&pair->color, 0, 0, half, in->layout.height);
    gst_clv_picture_crop (&pair->copy, half, 0, half, in->layout.height);
  }

  pair->gray = pair->copy;
  gst_clv_picture_select (
      &pair->gray, layout == LAYOUT_ALPHA ? 3 : find_gray_component (&pair->copy.layout), 1);
  for (guint c = 0; c < 3 && (layout == LAYOUT_ALPHA || pair->copy.layout.n_components < 3); c++)
    pair->copy.layout.components[c] = pair->gray.layout.components[0];
  return TRUE;
}

/* The statistics of the pictures in @given, at the present alignment. @pair gets the aligned
 * pictures. */
static GstClvModelStats *
sample_frame (GstClvDesatEstimator *self, const GstClvPicturePair *given, GstClvPicturePair *pair,
    GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (GST_CLV_FILTER (self));
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));

  *pair = *given;
  if (!gst_clv_registration_apply (
          &self->registration, engine, pair, excludes_clipped (settings), error))
    return NULL;
  if (settings->method == METHOD_GRID)
    return gst_clv_sampler_sample_pixels (&self->sampler, engine, pair, error);
  return gst_clv_sampler_sample_blocks (&self->sampler, engine, pair, &settings->sampling, error);
}

/* Checks @frame for bias, unless it fits no model at all. */
static gboolean
check_bias (GstClvDesatEstimator *self, const GstClvPicturePair *pair, GstClvModelStats *frame,
    guint most_blocks, GError **error)
{
  static const GstClvBlockSampling for_grid = { .exclude_clipped = TRUE, .reject_outliers = TRUE };
  GstClvEngine *engine = gst_clv_filter_get_engine (GST_CLV_FILTER (self));
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  const GstClvBlockSampling *sampling =
      settings->method == METHOD_GRID ? &for_grid : &settings->sampling;
  g_autoptr (GstClvModelStats) blocks = NULL;

  if (settings->method == METHOD_GRID &&
      !(blocks = gst_clv_sampler_sample_blocks (&self->sampler, engine, pair, sampling, error)))
    return FALSE;

  const GstClvModel model = gst_clv_model_stats_find_best_model (blocks ? blocks : frame);
  if (model == GST_CLV_N_MODELS)
    return TRUE;
  frame->bias_check = gst_clv_sampler_check_bias (
      &self->sampler, engine, pair, sampling, model, most_blocks, self->turn++, error);
  return frame->bias_check != NULL;
}

/* Searches for the alignment, and replaces @frame and @pair if the alignment or the scaler
 * changes. */
static gboolean
realign (GstClvDesatEstimator *self, const GstClvPicturePair *given, GstClvPicturePair *pair,
    GstClvModelStats **frame, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  const GstClvAlignment before = self->registration.alignment;
  const guint scaler_before = self->registration.scaler;

  if (!gst_clv_registration_search (&self->registration,
          gst_clv_filter_get_engine (GST_CLV_FILTER (self)), given, (gint) settings->max_shift,
          excludes_clipped (settings), error))
    return FALSE;
  if (!gst_clv_alignment_is_equal (&before, &self->registration.alignment) ||
      scaler_before != self->registration.scaler) {
    gst_clv_model_stats_free (*frame);
    *frame = sample_frame (self, given, pair, error);
  }
  return *frame != NULL;
}

static gpointer
gst_clv_desat_estimator_measure (
    GstClvAnalyzer *analyzer, const GstClvFrame *in, const GstClvFrame *companion, GError **error)
{
  GstClvDesatEstimator *self = GST_CLV_DESAT_ESTIMATOR (analyzer);
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (analyzer));
  gboolean is_new = gst_clv_analyzer_is_window_empty (analyzer);
  GstClvPicturePair given, pair;

  if (!locate_pictures (settings->layout, in, companion, &given, error) ||
      !gst_clv_registration_check_sizes (
          &self->registration, &given, (gint) settings->max_shift, &is_new, error))
    return NULL;
  if (is_new) {
    gst_clv_schedule_clear (&self->schedule);
    self->turn = 0;
  }
  self->copy_is_yuv = given.copy.layout.kind == GST_CLV_KIND_YUV;

  g_autoptr (GstClvModelStats) frame = sample_frame (self, &given, &pair, error);
  if (!frame)
    return NULL;
  if (gst_clv_schedule_is_due (
          &self->schedule, frame, settings->analyzer.window, self->is_determined)) {
    if (!realign (self, &given, &pair, &frame, error) ||
        !check_bias (self, &pair, frame, THOROUGH_BLOCKS, error))
      return NULL;
    gst_clv_schedule_note_bias_check (&self->schedule, frame);
  } else if (self->has_gamma && !check_bias (self, &pair, frame, ROUTINE_BLOCKS, error)) {
    return NULL;
  }
  return g_steal_pointer (&frame);
}

static GstClvEstimate
estimate_weights (GstClvDesatEstimator *self, const GstClvObservations *observed)
{
  if (!observed->stats) {
    gst_clv_diagnosis_clear (&self->diagnosis);
    return (GstClvEstimate){ GST_CLV_FINDING_FEW_SAMPLES, .gamma = 1,
      .formula = GST_CLV_FORMULA_CUSTOM };
  }

  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  gst_clv_diagnosis_update (&self->diagnosis, observed->stats->bias_check, settings->fit_offset);
  if (settings->method == METHOD_GRID)
    return gst_clv_estimate_grid (observed, settings->divisions);
  return gst_clv_estimate_least_squares (
      observed, settings->linearize, settings->fit_offset, settings->fit_gamma);
}

static GstStructure *
gst_clv_desat_estimator_describe (GstClvAnalyzer *analyzer, gconstpointer total)
{
  GstClvDesatEstimator *self = GST_CLV_DESAT_ESTIMATOR (analyzer);
  const GstClvObservations observed = { total, &self->diagnosis,
    total ? self->registration.alignment : (GstClvAlignment){ 0 }, self->registration.scaler != 0,
    self->copy_is_yuv, self->assumed_matrix };
  const GstClvEstimate estimate = estimate_weights (self, &observed);
  const GstClvFormula formula = estimate.swapped ? GST_CLV_FORMULA_CUSTOM : estimate.formula;
  g_autofree gchar *summary = gst_clv_estimate_summarize (&estimate, &observed);

  self->is_determined = estimate.finding == GST_CLV_FINDING_WEIGHTS;
  self->has_gamma = estimate.gamma != 1;
  GST_LOG_OBJECT (analyzer, "%s Shares are within %g.", summary, estimate.bound);
  /* clang-format off */
  return gst_structure_new ("cldesatestimator",
      "i", G_TYPE_DOUBLE, estimate.fit.gains[0],
      "j", G_TYPE_DOUBLE, estimate.fit.gains[1],
      "k", G_TYPE_DOUBLE, estimate.fit.gains[2],
      "offset", G_TYPE_DOUBLE, estimate.fit.offset,
      "gamma", G_TYPE_DOUBLE, estimate.gamma,
      "shift-x", G_TYPE_INT, observed.alignment.shift[0],
      "shift-y", G_TYPE_INT, observed.alignment.shift[1],
      "rms", G_TYPE_DOUBLE, estimate.fit.rms,
      "outliers", G_TYPE_DOUBLE, estimate.outliers,
      "samples", G_TYPE_UINT64, estimate.samples,
      "linearize", G_TYPE_STRING, gst_clv_linearize_get_nick (estimate.linearize),
      "verdict", G_TYPE_STRING, gst_clv_estimate_get_verdict (&estimate),
      "cause", G_TYPE_STRING, gst_clv_estimate_get_cause (&estimate),
      "formula", G_TYPE_STRING, gst_clv_formula_get_names (formula)->value_nick,
      "limited-range", G_TYPE_BOOLEAN, estimate.limited_range,
      "swapped", G_TYPE_BOOLEAN, estimate.swapped,
      "summary", G_TYPE_STRING, summary, NULL);
  /* clang-format on */
}

static void
gst_clv_desat_estimator_release (GstClvFilter *filter)
{
  GstClvDesatEstimator *self = GST_CLV_DESAT_ESTIMATOR (filter);

  gst_clv_registration_clear (&self->registration);
  gst_clv_sampler_clear (&self->sampler);
  gst_clv_schedule_clear (&self->schedule);
  gst_clv_diagnosis_clear (&self->diagnosis);
  self->assumed_matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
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
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("max-shift", "Largest shift",
          "Find a grey copy that is displaced or cropped by up to this many pixels", 0,
          GST_CLV_MAX_SHIFT, 8, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, max_shift));
}

static void
add_refinements (GstClvFilterClass *klass)
{
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("fit-offset", "Fit offset",
          "Fit a constant too, as a limited range needs", TRUE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, fit_offset));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("fit-gamma", "Fit gamma",
          "Fit a gamma too. The weights then hold only together with that gamma", FALSE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, fit_gamma));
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
          gst_clv_linearize_or_auto_register_type (), GST_CLV_LINEARIZE_AUTO,
          GST_CLV_PARAM_SETTING),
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
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  filter_class->companion_caps = GRAY_CAPS;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = gst_clv_desat_estimator_configure;
  filter_class->release = gst_clv_desat_estimator_release;
  analyzer_class->measure = gst_clv_desat_estimator_measure;
  analyzer_class->merge = gst_clv_model_stats_merge;
  analyzer_class->free = gst_clv_model_stats_free;
  analyzer_class->describe = gst_clv_desat_estimator_describe;

  add_choices (filter_class);
  add_refinements (filter_class);
  gst_clv_analyzer_class_add_properties (analyzer_class, 0);
}

static void
gst_clv_desat_estimator_init (GstClvDesatEstimator *self)
{
}

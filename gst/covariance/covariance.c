/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clcovariance
 * @title: clcovariance
 *
 * Posts the mean, the covariance matrix and its eigenvectors of a frame's pixels or a cloud's
 * points, with each channel as a variable. Frames pass through untouched. A companion from
 * #clpair is a mask.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m videotestsrc num-buffers=1 ! clcovariance region="<0,0,320,160>" ! fakesink
 * ]|
 */

#include <math.h>

#include "clvision/filter/adapter.h"
#include "common/moments/analyzer.h"
#include "common/moments/reducer.h"
#include "covariance.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_covariance_debug);
#define GST_CAT_DEFAULT gst_clv_covariance_debug

#define MASK_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS)
#define FRAME_CAPS \
  MASK_CAPS "; " GST_CLV_ARRAY_CAPS ("{ F32, U32 }", "[ 1, 64 ]") "; " GST_CLV_ANY_CLOUD_CAPS

typedef enum {
  SCALE_SAMPLE,
  SCALE_POPULATION,
  SCALE_NONE,
} Scale;

typedef struct {
  GstClvAnalyzerSettings analyzer;
  Scale scale;
  GArray *region;
} Settings;

#define GST_TYPE_CLV_COVARIANCE (gst_clv_covariance_get_type ())
G_DECLARE_FINAL_TYPE (GstClvCovariance, gst_clv_covariance, GST_CLV, COVARIANCE, GstClvAnalyzer)

struct _GstClvCovariance {
  GstClvAnalyzer parent;

  GstClvReducer reducer;
  /* These give the variables their meaning. Frames merge only while all three stay the same. */
  GstClvKind kind;
  guint variables;
  guint full_scale;
};

G_DEFINE_TYPE (GstClvCovariance, gst_clv_covariance, GST_TYPE_CLV_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (clcovariance, "clcovariance", GST_RANK_NONE, GST_TYPE_CLV_COVARIANCE);

static GType
scale_get_type (void)
{
  static const GEnumValue values[] = {
    { SCALE_SAMPLE, "Divide by the count less one, as numpy.cov does", "sample" },
    { SCALE_POPULATION, "Divide by the count", "population" },
    { SCALE_NONE, "Do not divide, as with OpenCV's COVAR_NORMAL", "none" },
    { 0 },
  };

  return gst_clv_register_enum ("GstClvCovarianceScale", values);
}

static guint
count_variables (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_RGB ? 3 : layout->n_components;
}

static gboolean
region_fits (const GArray *region, const GstClvLayout *layout)
{
  const gdouble *number = (const gdouble *) region->data;

  for (guint i = 0; i < region->len; i++) {
    if (number[i] != floor (number[i]) || number[i] < (i < 2 ? 0 : 1))
      return FALSE;
  }
  return region->len == 4 && number[0] + number[2] <= layout->width &&
      number[1] + number[3] <= layout->height;
}

static gboolean
refuse_compact (const gchar *what, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A compact cloud has no rows and columns for a %s to select. Use layout=organized in the "
      "cloud's caps.",
      what);
  return FALSE;
}

static gboolean
gst_clv_covariance_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvCovariance *self = GST_CLV_COVARIANCE (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  if (settings->region->len > 0 && in->compact)
    return refuse_compact ("region", error);
  if (settings->region->len > 0 && !region_fits (settings->region, in)) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The region is not a rectangle inside the %dx%d frame. Set region to four whole numbers, "
        "<x,y,width,height>, or to <> for the whole frame.",
        in->width, in->height);
    return FALSE;
  }

  if (in->kind != self->kind || count_variables (in) != self->variables ||
      in->max_value != self->full_scale) {
    GST_DEBUG_OBJECT (self, "starting afresh with %u variables", count_variables (in));
    gst_clv_analyzer_empty_window (GST_CLV_ANALYZER (self));
  }
  self->kind = in->kind;
  self->variables = count_variables (in);
  self->full_scale = in->max_value;
  self->reducer.most_samples = (gsize) in->width * in->height;
  return TRUE;
}

static GstClvPicture *
crop_to_region (GstClvPicture *picture, const GArray *region)
{
  const gdouble *number = (const gdouble *) region->data;

  if (region->len > 0) {
    gst_clv_picture_crop (
        picture, (gint) number[0], (gint) number[1], (gint) number[2], (gint) number[3]);
  }
  return picture;
}

static gpointer
gst_clv_covariance_measure (
    GstClvAnalyzer *analyzer, const GstClvFrame *in, const GstClvFrame *companion, GError **error)
{
  GstClvCovariance *self = GST_CLV_COVARIANCE (analyzer);
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  GstClvPicture picture = gst_clv_picture_of (in);
  GstClvPicture mask = gst_clv_picture_of (companion ? companion : in);

  if (companion && in->layout.compact) {
    refuse_compact ("mask", error);
    return NULL;
  }
  if (mask.layout.width != in->layout.width || mask.layout.height != in->layout.height) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The frame is %dx%d, but its mask is %dx%d. Scale or crop them to the same size.",
        in->layout.width, in->layout.height, mask.layout.width, mask.layout.height);
    return NULL;
  }

  picture.layout.n_components = self->variables;
  g_autoptr (GstClvMoments) moments =
      gst_clv_reducer_run (&self->reducer, gst_clv_filter_get_engine (GST_CLV_FILTER (self)),
          crop_to_region (&picture, settings->region),
          companion ? crop_to_region (&mask, settings->region) : NULL, GST_CLV_SECOND_MASK, error);

  if (moments && !gst_clv_moments_are_finite (moments)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "The frame's values are too large to square and sum as floats. Scale them to below 1e16, "
        "and mark missing ones with NaN.");
    return NULL;
  }
  return g_steal_pointer (&moments);
}

static gdouble
find_divisor (Scale scale, gdouble count)
{
  return scale == SCALE_NONE ? 1 : MAX (scale == SCALE_SAMPLE ? count - 1 : count, 1);
}

static GstStructure *
gst_clv_covariance_describe (GstClvAnalyzer *analyzer, gconstpointer total)
{
  const guint n = GST_CLV_COVARIANCE (analyzer)->variables;
  g_autoptr (GstClvMoments) moments = gst_clv_moments_new (n);
  g_autofree gdouble *vectors = g_new (gdouble, (gsize) n * n);
  gdouble values[GST_CLV_MAX_VARIABLES], *covariance = moments->scatter;

  if (total) {
    const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (analyzer));

    gst_clv_moments_merge (moments, total);
    for (guint i = 0; i < n * n; i++)
      covariance[i] /= find_divisor (settings->scale, moments->weight);
  }
  gst_clv_eigen_decompose (covariance, n, values, vectors);
  /* Only rounding makes a variance negative. */
  for (guint i = 0; i < n; i++)
    values[i] = MAX (values[i], 0);

  GstStructure *result =
      gst_structure_new ("clcovariance", "count", G_TYPE_UINT64, moments->count, NULL);
  gst_clv_structure_set_doubles (result, "mean", moments->mean, n);
  gst_clv_structure_set_doubles (result, "covariance", covariance, n * n);
  gst_clv_structure_set_doubles (result, "eigenvalues", values, n);
  gst_clv_structure_set_doubles (result, "eigenvectors", vectors, n * n);
  return result;
}

static gpointer
merge_moments (gpointer into, gconstpointer from)
{
  return gst_clv_moments_merge (into, from);
}

static void
gst_clv_covariance_release (GstClvFilter *filter)
{
  GstClvCovariance *self = GST_CLV_COVARIANCE (filter);

  gst_clv_reducer_clear (&self->reducer);
  self->variables = 0;
  GST_CLV_FILTER_CLASS (gst_clv_covariance_parent_class)->release (filter);
}

static void
gst_clv_covariance_class_init (GstClvCovarianceClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (FRAME_CAPS));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (FRAME_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);
  GstClvAnalyzerClass *analyzer_class = GST_CLV_ANALYZER_CLASS (klass);
  const GType scale_type = scale_get_type ();

  GST_DEBUG_CATEGORY_INIT (gst_clv_covariance_debug, "clcovariance", 0, "OpenCL covariance");
  gst_element_class_set_static_metadata (element_class, "OpenCL covariance",
      "Filter/Analyzer/Video",
      "Measures the mean, covariance and principal axes of pixels or points", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  filter_class->companion_caps = MASK_CAPS;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = gst_clv_covariance_configure;
  filter_class->release = gst_clv_covariance_release;
  analyzer_class->measure = gst_clv_covariance_measure;
  analyzer_class->merge = merge_moments;
  analyzer_class->free = g_free;
  analyzer_class->describe = gst_clv_covariance_describe;

  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_enum ("scale", "Scale", "What the sums of products are divided by", scale_type,
          SCALE_SAMPLE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, scale));
  gst_clv_filter_class_add_setting (filter_class,
      gst_clv_param_spec_doubles ("region", "Region",
          "The rectangle to measure, as <x,y,width,height> in pixels (empty = the whole frame)"),
      G_STRUCT_OFFSET (Settings, region));
  gst_clv_analyzer_class_add_properties (analyzer_class, 1);
}

static void
gst_clv_covariance_init (GstClvCovariance *self)
{
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldesaturate
 * @title: cldesaturate
 *
 * Turns colour into grey, by a named formula or by weights such as #cldesatestimator finds.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=1 ! cldesaturate i=0.6 j=0.9 k=-0.5 ! pngenc ! \
 *     filesink location=gray.png
 * ]|
 */

#include "clvision/filter/adapter.h"
#include "clvision/filter/filter.h"
#include "common/moments/picture.h"
#include "common/output-caps.h"
#include "desaturate.cl.h"
#include "elements.h"
#include "formula.h"
#include "kernels/desaturate/look.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_desaturate_debug);
#define GST_CAT_DEFAULT gst_clv_desaturate_debug

#define COLOR_CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 3, 4 ]")
#define GRAY_CAPS GST_CLV_VIDEO_CAPS ("GRAY8, GRAY16_LE") "; " GST_CLV_ARRAY_CAPS ("F32", "1")

typedef struct {
  GstClvFormula formula;
  gdouble weights[3];
  gdouble offset;
  GstClvLinearize linearize;
  gdouble gamma;
  gboolean limited_range;
} Settings;

#define GST_TYPE_CLV_DESATURATE (gst_clv_desaturate_get_type ())
G_DECLARE_FINAL_TYPE (GstClvDesaturate, gst_clv_desaturate, GST_CLV, DESATURATE, GstClvFilter)

struct _GstClvDesaturate {
  GstClvFilter parent;

  GstClvKernel *kernel;
};

G_DEFINE_TYPE (GstClvDesaturate, gst_clv_desaturate, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldesaturate, "cldesaturate", GST_RANK_NONE, GST_TYPE_CLV_DESATURATE);

static gboolean
is_deep (const GstStructure *structure)
{
  const gchar *name = gst_structure_get_string (structure, "format");
  const GstVideoFormat format =
      name ? gst_video_format_from_string (name) : GST_VIDEO_FORMAT_UNKNOWN;

  return GST_VIDEO_FORMAT_INFO_DEPTH (gst_video_format_get_info (format), 0) > 8;
}

static GstCaps *
gst_clv_desaturate_map_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  GstCaps *mapped = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *structure = gst_structure_copy (gst_caps_get_structure (caps, i));
    const gboolean keeps_depth = direction == GST_PAD_SINK && is_deep (structure);

    gst_structure_remove_fields (
        structure, "format", "channels", "colorimetry", "chroma-site", NULL);
    if (keeps_depth) {
      GstStructure *preferred = gst_structure_copy (structure);

      gst_structure_set (preferred, "format", G_TYPE_STRING, "GRAY16_LE", NULL);
      gst_caps_append_structure (mapped, preferred);
    }
    gst_caps_append_structure (mapped, structure);
  }
  GST_DEBUG_OBJECT (filter, "%" GST_PTR_FORMAT " gives %" GST_PTR_FORMAT, caps, mapped);
  return mapped;
}

static GstCaps *
gst_clv_desaturate_fixate_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  other = gst_caps_fixate (other);
  return direction == GST_PAD_SINK
      ? gst_clv_output_caps_choose_colors (transform->srcpad, caps, other)
      : other;
}

static void
gst_clv_desaturate_setting_stored (GstClvFilter *filter, gpointer data, const GParamSpec *pspec)
{
  Settings *settings = data;
  const gdouble *named = gst_clv_formula_get_weights (settings->formula);

  if (g_strv_contains ((const gchar *[]){ "i", "j", "k", NULL }, pspec->name)) {
    settings->formula = GST_CLV_FORMULA_CUSTOM;
  } else if (named) {
    for (guint c = 0; c < 3; c++)
      settings->weights[c] = named[c];
  }
}

static gboolean
gst_clv_desaturate_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDesaturate *self = GST_CLV_DESATURATE (filter);
  g_autoptr (GString) options = g_string_new (NULL);

  gst_clv_picture_define (in, "IN", options);
  gst_clv_picture_define (out, "OUT", options);
  return gst_clv_kernel_ensure (&self->kernel, gst_clv_filter_get_engine (filter), desaturate_cl,
      options->str, "desaturate", error);
}

/* A limited range that the caps give already is not applied twice. */
static GstClvSampleRange
find_output_range (const Settings *settings, const GstClvLayout *out)
{
  const GstClvSampleRange range = gst_clv_sample_range_of (out);

  if (!settings->limited_range || range.black > 0)
    return range;
  return (GstClvSampleRange){ range.white * GST_CLV_LIMITED_OFFSET,
    range.white * (GST_CLV_LIMITED_OFFSET + GST_CLV_LIMITED_GAIN) };
}

static Look
describe_look (const Settings *settings, GstClvSampleRange in, GstClvSampleRange out)
{
  const gboolean is_cie = settings->formula == GST_CLV_FORMULA_CIE_LIGHTNESS;
  const gdouble *weights =
      is_cie ? gst_clv_formula_get_weights (GST_CLV_FORMULA_BT709) : settings->weights;
  Look look = {
    .offset = (cl_float) settings->offset,
    .mix = is_cie ? MIX_CIE_LIGHTNESS : MIX_WEIGHTS,
    .decodes_color = is_cie || settings->linearize != GST_CLV_LINEARIZE_NONE,
    .encodes_gray = !is_cie && settings->linearize == GST_CLV_LINEARIZE_BOTH,
    .exponent = (cl_float) (1 / settings->gamma),
    .in_gain = (cl_float) (1 / (in.white - in.black)),
    .in_offset = (cl_float) (-in.black / (in.white - in.black)),
    .out_black = (cl_float) out.black,
    .out_white = (cl_float) out.white,
  };

  for (guint c = 0; c < 3; c++)
    look.weights[c] = (cl_float) weights[c];
  if (settings->formula == GST_CLV_FORMULA_HSL_LIGHTNESS)
    look.mix = MIX_LIGHTNESS;
  else if (settings->formula == GST_CLV_FORMULA_HSV_VALUE)
    look.mix = MIX_VALUE;
  return look;
}

static GstFlowReturn
gst_clv_desaturate_process (GstClvFilter *filter, const GstClvFrame *in,
    const GstClvFrame *companion, GstClvFrame *out, GError **error)
{
  GstClvDesaturate *self = GST_CLV_DESATURATE (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const Look look = describe_look (
      settings, gst_clv_sample_range_of (&in->layout), find_output_range (settings, &out->layout));
  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  const GstClvArg args[] = {
    GST_CLV_READ (in->block),
    GST_CLV_VALUE (from),
    GST_CLV_WRITE (out->block),
    GST_CLV_VALUE (to),
    GST_CLV_VALUE (look),
  };

  return gst_clv_flow (gst_clv_kernel_run_over_picture (
      self->kernel, &out->layout, args, G_N_ELEMENTS (args), error));
}

static void
gst_clv_desaturate_release (GstClvFilter *filter)
{
  g_clear_pointer (&GST_CLV_DESATURATE (filter)->kernel, gst_clv_kernel_free);
}

static void
add_settings (GstClvFilterClass *klass)
{
  static const gchar *const weights[3][3] = {
    { "i", "Red weight", "The weight of red; setting it selects formula=custom" },
    { "j", "Green weight", "The weight of green; setting it selects formula=custom" },
    { "k", "Blue weight", "The weight of blue; setting it selects formula=custom" },
  };

  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("formula", "Formula",
          "How colours are mixed; a named formula sets the weights",
          gst_clv_formula_register_type (), GST_CLV_FORMULA_BT709, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, formula));
  for (gsize c = 0; c < 3; c++) {
    gst_clv_filter_class_add_setting (klass,
        g_param_spec_double (weights[c][0], weights[c][1], weights[c][2], -G_MAXFLOAT, G_MAXFLOAT,
            gst_clv_formula_get_weights (GST_CLV_FORMULA_BT709)[c], GST_CLV_PARAM_SETTING),
        G_STRUCT_OFFSET (Settings, weights) + c * sizeof (gdouble));
  }
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("offset", "Offset", "Added to the mix, as a share of full scale",
          -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, offset));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("linearize", "Linearize", "Whether colours are mixed in linear light",
          gst_clv_linearize_register_type (), GST_CLV_LINEARIZE_NONE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, linearize));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("gamma", "Gamma",
          "The grey is raised to the power of 1 / gamma; above 1 brightens", 0.01, 100, 1,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, gamma));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("limited-range", "Limited range",
          "Last of all, scale the grey to run from 16 to 235", FALSE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, limited_range));
}

static void
gst_clv_desaturate_class_init (GstClvDesaturateClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (COLOR_CAPS));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GRAY_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_clv_desaturate_debug, "cldesaturate", 0, "OpenCL desaturation");
  gst_element_class_set_static_metadata (element_class, "OpenCL desaturation",
      "Filter/Effect/Converter/Video", "Turns colour into grey by a formula or by weights",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  GST_BASE_TRANSFORM_CLASS (klass)->fixate_caps = gst_clv_desaturate_fixate_caps;
  filter_class->map_caps = gst_clv_desaturate_map_caps;
  filter_class->settings_size = sizeof (Settings);
  filter_class->setting_stored = gst_clv_desaturate_setting_stored;
  filter_class->configure = gst_clv_desaturate_configure;
  filter_class->process = gst_clv_desaturate_process;
  filter_class->release = gst_clv_desaturate_release;
  add_settings (filter_class);
}

static void
gst_clv_desaturate_init (GstClvDesaturate *self)
{
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

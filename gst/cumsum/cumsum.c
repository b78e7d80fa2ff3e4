/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clcumsum
 * @title: clcumsum
 *
 * Takes each pixel's sum, mean or variance over time: output frame n is made of input frames 0 to
 * n, or of the last #GstClvCumsum:window of them. Sums of integers are exact.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! clcumsum mode=mean window=8 ! \
 *     x264enc ! mp4mux ! filesink location=out.mp4
 * ]|
 */

#include "cumsum.h"
#include "clvision/filter/adapter.h"

#include "accumulator.h"
#include "clvision/filter/filter.h"
#include "common/caps.h"

#define RGB_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS)
#define GRAY_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_GRAY_FORMATS)
#define FLOAT_CAPS GST_CLV_ARRAY_CAPS ("F32", "[ 1, 64 ]")
#define INPUT_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS) "; " FLOAT_CAPS

GST_DEBUG_CATEGORY_STATIC (gst_clv_cumsum_debug);
#define GST_CAT_DEFAULT gst_clv_cumsum_debug

typedef struct {
  GstClvStatistic mode;
  guint window;
  gboolean ignore_zero;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvCumsum, gst_clv_cumsum, GST_CLV, CUMSUM, GstClvFilter)

struct _GstClvCumsum {
  GstClvFilter parent;

  GstClvAccumulator *accumulator;
  GstClvLayout layout; /* The layout that the accumulator was made for. */
  GstClvStatistic mode;
  gint restarts; /* Atomic: the next frame is the first. */
};

G_DEFINE_TYPE (GstClvCumsum, gst_clv_cumsum, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clcumsum, "clcumsum", GST_RANK_NONE, gst_clv_cumsum_get_type ());
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_clv_cumsum_parent_class)

static const GEnumValue modes[] = {
  { GST_CLV_STATISTIC_SUM, "The sum, as an array of U32 or F32", "sum" },
  { GST_CLV_STATISTIC_MEAN, "The mean, in the input's format", "mean" },
  { GST_CLV_STATISTIC_VARIANCE, "The variance, as an array of F32", "variance" },
  { GST_CLV_STATISTIC_STDDEV, "The standard deviation, as an array of F32", "stddev" },
  { 0, NULL, NULL },
};

static GType
gst_clv_cumsum_mode_get_type (void)
{
  return gst_clv_register_enum ("GstClvCumsumMode", modes);
}

/* Converts the part of @caps that matches @from into @to, at the same size and rate, and adds the
 * converted caps to @result. */
static GstCaps *
merge_converted (GstCaps *result, GstCaps *caps, const gchar *from, const gchar *to)
{
  g_autoptr (GstCaps) matching = gst_clv_caps_narrow (caps, from);

  return gst_caps_merge (
      result, gst_clv_caps_carry (matching, to, GST_CLV_FIELDS ("width", "height", "framerate")));
}

static GstCaps *
map_caps_of_mode (GstClvStatistic mode, GstPadDirection direction, GstCaps *caps)
{
  static const struct {
    const gchar *frames;
    const gchar *sums;
    const gchar *variances;
  } kinds[] = {
    { RGB_CAPS, GST_CLV_ARRAY_CAPS ("U32", "3"), GST_CLV_ARRAY_CAPS ("F32", "3") },
    { GRAY_CAPS, GST_CLV_ARRAY_CAPS ("U32", "1"), GST_CLV_ARRAY_CAPS ("F32", "1") },
  };

  if (mode == GST_CLV_STATISTIC_MEAN)
    return gst_clv_caps_narrow (caps, INPUT_CAPS);

  GstCaps *result = gst_caps_new_empty ();
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    const gchar *arrays = mode == GST_CLV_STATISTIC_SUM ? kinds[i].sums : kinds[i].variances;

    result = direction == GST_PAD_SINK ? merge_converted (result, caps, kinds[i].frames, arrays)
                                       : merge_converted (result, caps, arrays, kinds[i].frames);
  }
  return gst_caps_merge (result, gst_clv_caps_narrow (caps, FLOAT_CAPS));
}

static GstCaps *
gst_clv_cumsum_map_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  return map_caps_of_mode (((const Settings *) settings)->mode, direction, caps);
}

/* From any thread. */
static Settings
get_settings (GstClvFilter *filter)
{
  Settings *copy = gst_clv_filter_copy_caps_settings (filter);
  const Settings settings = *copy;

  gst_clv_filter_free_settings (filter, copy);
  return settings;
}

/* Interlacing can add a row of chroma. */
static gboolean
is_same_picture (const GstClvLayout *a, const GstClvLayout *b)
{
  return a->video.finfo == b->video.finfo && a->n_components == b->n_components &&
      a->width == b->width && a->height == b->height &&
      a->components[1].height == b->components[1].height;
}

static void
gst_clv_cumsum_release (GstClvFilter *filter)
{
  g_clear_pointer (&GST_CLV_CUMSUM (filter)->accumulator, gst_clv_accumulator_free);
}

static gboolean
gst_clv_cumsum_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvCumsum *self = GST_CLV_CUMSUM (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  if (!self->accumulator || settings->mode != self->mode || !is_same_picture (in, &self->layout)) {
    GST_DEBUG_OBJECT (self, "starting with frames of %dx%d", in->width, in->height);
    gst_clv_cumsum_release (filter);
    self->layout = *in;
    self->mode = settings->mode;
    self->accumulator =
        gst_clv_accumulator_new (gst_clv_filter_get_engine (filter), in, self->mode);
  }

  if (gst_clv_accumulator_configure (
          self->accumulator, settings->window, settings->ignore_zero, error))
    return TRUE;
  gst_clv_cumsum_release (filter);
  return FALSE;
}

static GstFlowReturn
gst_clv_cumsum_process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvCumsum *self = GST_CLV_CUMSUM (filter);

  if (g_atomic_int_compare_and_exchange (&self->restarts, TRUE, FALSE))
    gst_clv_accumulator_restart (self->accumulator);
  return gst_clv_flow (gst_clv_accumulator_add (self->accumulator, in, out, error));
}

static void
gst_clv_cumsum_reset (GstClvCumsum *self)
{
  g_atomic_int_set (&self->restarts, TRUE);
}

static GstFlowReturn
gst_clv_cumsum_submit_input_buffer (
    GstBaseTransform *transform, gboolean is_discont, GstBuffer *buffer)
{
  GstClvCumsum *self = GST_CLV_CUMSUM (transform);
  const GstFlowReturn flow = PARENT_CLASS->submit_input_buffer (transform, is_discont, buffer);
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));

  if (flow == GST_FLOW_NOT_NEGOTIATED && self->accumulator && settings->mode != self->mode) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("Cannot change mode in this pipeline. Sums and variances are made of grey, RGB or F32 "
         "frames, and downstream must take both their video/x-array and the input's format for "
         "means."),
        (NULL));
  }
  return flow;
}

static gboolean
gst_clv_cumsum_check_format (GstClvFilter *filter, GstCaps *caps, GError **error)
{
  const GstClvStatistic mode = get_settings (filter).mode;
  g_autoptr (GstCaps) results = map_caps_of_mode (mode, GST_PAD_SINK, caps);
  GstClvLayout layout;

  if (!gst_caps_is_empty (results) || !gst_clv_layout_from_caps (&layout, caps, NULL))
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "mode=%s does not take %s frames. Put videoconvert before clcumsum, or set mode=mean.",
      modes[mode].value_nick, layout.kind == GST_CLV_KIND_YUV ? "YUV" : "planar RGB");
  return FALSE;
}

static void
gst_clv_cumsum_flush (GstClvFilter *filter)
{
  gst_clv_cumsum_reset (GST_CLV_CUMSUM (filter));
}

/* A frame that this element or a decoder skips is missing from the statistic, so skipping needs
 * qos=true. A sum without a window never skips, because the sum would stay too small for good. */
static gboolean
may_skip_frames (GstBaseTransform *transform)
{
  const Settings settings = get_settings (GST_CLV_FILTER (transform));

  return gst_base_transform_is_qos_enabled (transform) &&
      (settings.mode != GST_CLV_STATISTIC_SUM || settings.window > 0);
}

static gboolean
gst_clv_cumsum_src_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS || may_skip_frames (transform))
    return PARENT_CLASS->src_event (transform, event);
  gst_event_unref (event);
  return TRUE;
}

static void
gst_clv_cumsum_class_init (GstClvCumsumClass *klass)
{
  static GstStaticPadTemplate sink_template =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (INPUT_CAPS));
  static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC,
      GST_PAD_ALWAYS, GST_STATIC_CAPS (INPUT_CAPS "; " GST_CLV_ARRAY_CAPS ("U32", "{ 1, 3 }")));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_clv_cumsum_debug, "clcumsum", 0, "Statistics over time");
  gst_element_class_set_static_metadata (element_class, "OpenCL running sum", "Filter/Effect/Video",
      "Takes each pixel's sum, mean or variance over time", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  filter_class->map_caps = gst_clv_cumsum_map_caps;
  transform_class->submit_input_buffer = gst_clv_cumsum_submit_input_buffer;
  transform_class->src_event = gst_clv_cumsum_src_event;
  filter_class->settings_size = sizeof (Settings);
  filter_class->check_format = gst_clv_cumsum_check_format;
  filter_class->configure = gst_clv_cumsum_configure;
  filter_class->process = gst_clv_cumsum_process;
  filter_class->flush = gst_clv_cumsum_flush;
  filter_class->release = gst_clv_cumsum_release;

  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_enum ("mode", "Mode", "The statistic to take. Changing it starts again",
          gst_clv_cumsum_mode_get_type (), GST_CLV_STATISTIC_SUM,
          GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS),
      G_STRUCT_OFFSET (Settings, mode));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_uint ("window", "Window",
          "How many of the latest frames count (0: all). The device stores these frames", 0,
          G_MAXINT32, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, window));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_boolean ("ignore-zero", "Ignore zero",
          "Leave out zeros, NaN and infinity. In frames of one channel, also leave out 65535, "
          "a hole in depth, unless mode is sum",
          FALSE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, ignore_zero));

  /**
   * GstClvCumsum::reset:
   *
   * Makes the next frame the first. May be emitted from any thread.
   */
  g_signal_new_class_handler ("reset", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (gst_clv_cumsum_reset), NULL, NULL, NULL,
      G_TYPE_NONE, 0);
}

static void
gst_clv_cumsum_init (GstClvCumsum *self)
{
}

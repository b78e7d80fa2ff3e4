/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "analyzer.h"

#define PROP_RESULT 1

typedef struct {
  GstClvWindow window;
  guint64 frames_passed; /* Since the last sampled one; 0 before the first. */
  gboolean has_measured; /* In this stream. */

  /* Under the object lock. Keeping the message spares each frame a copy of its fields. When
   * streaming stops, a message without a source replaces it, which ends the reference to the
   * element. */
  GstMessage *latest;
} GstClvAnalyzerPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClvAnalyzer, gst_clv_analyzer, GST_TYPE_CLV_FILTER)

static GstClvAnalyzerPrivate *
private_of (gpointer self)
{
  return gst_clv_analyzer_get_instance_private (GST_CLV_ANALYZER (self));
}

void
gst_clv_analyzer_empty_window (GstClvAnalyzer *self)
{
  gst_clv_window_clear (&private_of (self)->window);
}

gboolean
gst_clv_analyzer_is_window_empty (GstClvAnalyzer *self)
{
  return private_of (self)->window.length == 0;
}

static void
forget_stream (GstClvAnalyzer *self)
{
  GstClvAnalyzerPrivate *priv = private_of (self);

  gst_clv_analyzer_empty_window (self);
  priv->frames_passed = 0;
  priv->has_measured = FALSE;
}

static GstStructure *
copy_result (GstClvAnalyzer *self)
{
  const GstClvAnalyzerPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  GstStructure *result =
      priv->latest ? gst_structure_copy (gst_message_get_structure (priv->latest)) : NULL;
  GST_OBJECT_UNLOCK (self);
  return result;
}

/* Takes @message. */
static void
keep_message (GstClvAnalyzer *self, GstMessage *message)
{
  GST_OBJECT_LOCK (self);
  GstMessage *former = private_of (self)->latest;
  private_of (self)->latest = message;
  GST_OBJECT_UNLOCK (self);
  gst_clear_message (&former);
}

/* Takes @result. */
static void
publish (GstClvAnalyzer *self, GstStructure *result, gboolean final, gboolean posts)
{
  gst_structure_set (result, "final", G_TYPE_BOOLEAN, final, NULL);

  GstMessage *message = gst_message_new_element (GST_OBJECT (self), result);
  keep_message (self, message);
  if (posts)
    gst_element_post_message (GST_ELEMENT (self), gst_message_ref (message));
}

static GstStructure *
describe (GstClvAnalyzer *self, gconstpointer total, GstClockTime running_time)
{
  GstStructure *result = GST_CLV_ANALYZER_GET_CLASS (self)->describe (self, total);

  gst_structure_set (result, "frames", G_TYPE_UINT64, private_of (self)->window.length,
      "running-time", G_TYPE_UINT64, running_time, NULL);
  return result;
}

static gboolean
gst_clv_analyzer_skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const GstClvAnalyzerSettings *settings = gst_clv_filter_get_settings (filter);
  GstClvAnalyzerPrivate *priv = private_of (filter);

  if (priv->frames_passed >= settings->interval)
    priv->frames_passed = 0;
  return priv->frames_passed++ > 0;
}

static GstFlowReturn
gst_clv_analyzer_process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvAnalyzer *self = GST_CLV_ANALYZER (filter);
  const GstClvAnalyzerClass *klass = GST_CLV_ANALYZER_GET_CLASS (self);
  const GstClvAnalyzerSettings *settings = gst_clv_filter_get_settings (filter);
  GstClvAnalyzerPrivate *priv = private_of (self);
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  GstClockTime running_time = GST_CLOCK_TIME_NONE;

  gpointer measurement = klass->measure (self, in, companion, error);
  if (!measurement)
    return GST_FLOW_ERROR;
  if (segment->format == GST_FORMAT_TIME)
    running_time =
        gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (in->buffer));

  gconstpointer total = gst_clv_window_push (&priv->window, measurement, settings->window);
  priv->has_measured = TRUE;
  publish (self, describe (self, total, running_time), FALSE, settings->post_messages);
  return GST_FLOW_OK;
}

static void
finish_stream (GstClvAnalyzer *self)
{
  publish (self,
      private_of (self)->has_measured ? copy_result (self)
                                      : describe (self, NULL, GST_CLOCK_TIME_NONE),
      TRUE, TRUE);
  forget_stream (self);
}

static gboolean
gst_clv_analyzer_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    finish_stream (GST_CLV_ANALYZER (transform));
  return GST_BASE_TRANSFORM_CLASS (gst_clv_analyzer_parent_class)->sink_event (transform, event);
}

static void
gst_clv_analyzer_flush (GstClvFilter *filter)
{
  forget_stream (GST_CLV_ANALYZER (filter));
}

static void
gst_clv_analyzer_release (GstClvFilter *filter)
{
  GstClvAnalyzer *self = GST_CLV_ANALYZER (filter);
  GstStructure *result = copy_result (self);

  if (result)
    keep_message (self, gst_message_new_element (NULL, result));
  forget_stream (self);
}

static void
gst_clv_analyzer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_RESULT)
    g_value_take_boxed (value, copy_result (GST_CLV_ANALYZER (object)));
  else
    gst_clv_filter_get_setting (object, id, value, pspec);
}

static void
gst_clv_analyzer_constructed (GObject *object)
{
  const GstClvAnalyzerClass *klass = GST_CLV_ANALYZER_GET_CLASS (object);

  private_of (object)->window = (GstClvWindow){ .merge = klass->merge, .free = klass->free };
  G_OBJECT_CLASS (gst_clv_analyzer_parent_class)->constructed (object);
}

static void
gst_clv_analyzer_finalize (GObject *object)
{
  gst_clear_message (&private_of (object)->latest);
  G_OBJECT_CLASS (gst_clv_analyzer_parent_class)->finalize (object);
}

void
gst_clv_analyzer_class_add_properties (GstClvAnalyzerClass *klass, guint default_window)
{
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_uint ("interval", "Interval", "Sample every Nth frame, from the first", 1,
          G_MAXINT, 1, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (GstClvAnalyzerSettings, interval));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_uint ("window", "Window",
          "How many of the latest sampled frames a result covers (0 = all)", 0, G_MAXINT,
          default_window, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (GstClvAnalyzerSettings, window));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post a message for each sampled frame; the final one is always posted", TRUE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (GstClvAnalyzerSettings, post_messages));

  G_OBJECT_CLASS (klass)->get_property = gst_clv_analyzer_get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_RESULT,
      g_param_spec_boxed ("result", "Result",
          "The fields of the latest message, posted or not; NULL before the first",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_clv_analyzer_class_init (GstClvAnalyzerClass *klass)
{
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = gst_clv_analyzer_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_clv_analyzer_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_clv_analyzer_sink_event;
  filter_class->analyzes = TRUE;
  filter_class->skips = gst_clv_analyzer_skips;
  filter_class->process = gst_clv_analyzer_process;
  filter_class->flush = gst_clv_analyzer_flush;
  filter_class->release = gst_clv_analyzer_release;
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_ANALYZER, 0);
}

static void
gst_clv_analyzer_init (GstClvAnalyzer *self)
{
}

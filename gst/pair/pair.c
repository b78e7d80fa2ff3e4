/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clpair
 * @title: clpair
 *
 * Passes on each frame of its `sink` pad with the matching frame of its `companion` pad attached,
 * uncopied, for an element that reads two pictures: the grey copy for cldesatestimator, the colours
 * for cldepthtocloud, or the mask for clcovariance. It needs no OpenCL device.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 -m clpair name=p ! cldesatestimator ! fakesink \
 *     filesrc location=color.png ! decodebin ! videoconvert ! p.sink \
 *     filesrc location=gray.png ! decodebin ! videoconvert ! p.companion
 * ]|
 */

#include "pair.h"

#include "clvision/filter/adapter.h"
#include "clvision/filter/filter.h"
#include "pair-private.h"

#define STREAM_CAPS "video/x-raw; video/x-array; application/x-pointcloud"

GST_DEBUG_CATEGORY (gst_clv_pair_debug);

enum {
  PROP_MATCH = 1,
  PROP_TOLERANCE,
  PROP_PAIRED,
  PROP_DROPPED,
};

G_DEFINE_TYPE (GstClvPair, gst_clv_pair, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clpair, "clpair", GST_RANK_NONE, GST_TYPE_CLV_PAIR);

static GType
gst_clv_pair_match_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CLV_PAIR_MATCH_TIMESTAMP, "The nearest running times, each frame once", "timestamp" },
    { GST_CLV_PAIR_MATCH_ORDER, "The first with the first, and so on", "order" },
    { GST_CLV_PAIR_MATCH_LATEST, "Every frame with the newest companion so far", "latest" },
    { GST_CLV_PAIR_MATCH_AUTO, "Every frame for mattes, masks and effects; otherwise as timestamp",
        "auto" },
    { 0, NULL, NULL },
  };

  return gst_clv_register_enum ("GstClvPairMatch", values);
}

static void
reset (GstClvPair *self)
{
  g_mutex_lock (&self->lock);
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    gst_clv_pair_input_reset (&self->inputs[side]);
  g_queue_clear_full (&self->outgoing_events, (GDestroyNotify) gst_event_unref);
  g_clear_pointer (&self->kept, gst_sample_unref);
  gst_clear_event (&self->last_taken_seek);
  gst_clear_event (&self->segment_done);
  self->seek.phase = GST_CLV_SEEK_IDLE;
  self->n_left_out = self->counting_deadline = self->idle_since = 0;
  self->companion_has_eos = self->has_one_source = self->segment_done_pending = FALSE;
  self->has_finished = self->has_paused = FALSE;
  self->is_withholding = self->is_companion_lost = self->has_warned_of_age = FALSE;
  g_mutex_unlock (&self->lock);
}

static void
set_stopping (GstClvPair *self, gboolean is_stopping)
{
  g_mutex_lock (&self->lock);
  self->is_stopping = is_stopping;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gboolean
gst_clv_pair_start (GstAggregator *aggregator)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);

  GST_OBJECT_LOCK (self);
  self->paired = self->dropped = 0;
  GST_OBJECT_UNLOCK (self);
  reset (self);
  set_stopping (self, FALSE);
  gst_clv_pair_start_timer (self);
  return TRUE;
}

static gboolean
gst_clv_pair_stop (GstAggregator *aggregator)
{
  gst_clv_pair_stop_timer (GST_CLV_PAIR (aggregator));
  gst_clv_pair_unguard_fork (GST_CLV_PAIR (aggregator));
  reset (GST_CLV_PAIR (aggregator));
  return TRUE;
}

static GstStateChangeReturn
gst_clv_pair_change_state (GstElement *element, GstStateChange transition)
{
  /* Time spent paused does not count toward starving. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    gst_clv_pair_await (GST_CLV_PAIR (element), NULL);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    set_stopping (GST_CLV_PAIR (element), TRUE);
  return GST_ELEMENT_CLASS (gst_clv_pair_parent_class)->change_state (element, transition);
}

static GstPadProbeReturn
note_newest_companion (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClvPair *self = data;

  g_mutex_lock (&self->lock);
  self->newest_companion = GST_PAD_PROBE_INFO_BUFFER (info);
  g_mutex_unlock (&self->lock);
  return GST_PAD_PROBE_OK;
}

static void
gst_clv_pair_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvPair *self = GST_CLV_PAIR (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MATCH)
    self->match = g_value_get_enum (value);
  else
    self->tolerance = g_value_get_uint64 (value);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_clv_pair_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClvPair *self = GST_CLV_PAIR (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MATCH)
    g_value_set_enum (value, self->match);
  else if (id == PROP_TOLERANCE)
    g_value_set_uint64 (value, self->tolerance);
  else
    g_value_set_uint64 (value, id == PROP_PAIRED ? self->paired : self->dropped);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_clv_pair_finalize (GObject *object)
{
  GstClvPair *self = GST_CLV_PAIR (object);

  gst_clv_pair_stop_timer (self);
  g_mutex_clear (&self->seek_lock);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  G_OBJECT_CLASS (gst_clv_pair_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags settable = readable | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_PLAYING;

  g_object_class_install_property (klass, PROP_MATCH,
      g_param_spec_enum ("match", "Match", "Which companion goes with each frame",
          gst_clv_pair_match_get_type (), GST_CLV_PAIR_MATCH_AUTO, settable));
  g_object_class_install_property (klass, PROP_TOLERANCE,
      g_param_spec_uint64 ("tolerance", "Tolerance",
          "How far apart a pair may be with match=auto or timestamp, in nanoseconds "
          "(-1: half a frame of the faster stream)",
          0, G_MAXUINT64, GST_CLOCK_TIME_NONE, settable));
  g_object_class_install_property (klass, PROP_PAIRED,
      g_param_spec_uint64 ("paired", "Paired", "Frames that were sent with a companion", 0,
          G_MAXUINT64, 0, readable));
  g_object_class_install_property (klass, PROP_DROPPED,
      g_param_spec_uint64 ("dropped", "Dropped",
          "Frames of either pad that had no partner, until the shorter stream ended", 0,
          G_MAXUINT64, 0, readable));
}

static void
add_template (GstElementClass *klass, GstStaticPadTemplate *plain)
{
  g_autoptr (GstCaps) caps = plain->direction == GST_PAD_SINK
      ? gst_clv_make_sink_template_caps (plain)
      : gst_static_pad_template_get_caps (plain);

  gst_element_class_add_pad_template (klass,
      gst_pad_template_new_with_gtype (
          plain->name_template, plain->direction, plain->presence, caps, GST_TYPE_AGGREGATOR_PAD));
}

static void
gst_clv_pair_class_init (GstClvPairClass *klass)
{
  static GstStaticPadTemplate templates[] = {
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (STREAM_CAPS)),
    GST_STATIC_PAD_TEMPLATE (
        "companion", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (STREAM_CAPS)),
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (STREAM_CAPS)),
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_clv_pair_debug, "clpair", 0, "Pairing frames with companions");
  object_class->set_property = gst_clv_pair_set_property;
  object_class->get_property = gst_clv_pair_get_property;
  object_class->finalize = gst_clv_pair_finalize;
  install_properties (object_class);

  element_class->change_state = gst_clv_pair_change_state;
  gst_element_class_set_static_metadata (element_class, "Frame pairer", "Combiner/Video",
      "Attaches to each frame the matching frame of a second stream", GST_CLV_AUTHOR);
  for (guint i = 0; i < G_N_ELEMENTS (templates); i++)
    add_template (element_class, &templates[i]);

  aggregator_class->start = gst_clv_pair_start;
  aggregator_class->stop = gst_clv_pair_stop;
  gst_clv_pair_frames_class_init (aggregator_class);
  gst_clv_pair_events_class_init (aggregator_class);
  gst_clv_pair_queries_class_init (aggregator_class);
  gst_clv_pair_seek_class_init (aggregator_class);
}

static void
gst_clv_pair_init (GstClvPair *self)
{
  static const gchar *const names[GST_CLV_N_SIDES] = { "sink", "companion" };

  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    GstPad *pad = gst_pad_new_from_template (
        gst_element_get_pad_template (GST_ELEMENT (self), names[side]), names[side]);
    self->inputs[side].pad = GST_AGGREGATOR_PAD (pad);
    gst_clv_pad_adapt_input (pad, NULL);
    gst_element_add_pad (GST_ELEMENT (self), pad);
  }
  self->match = GST_CLV_PAIR_MATCH_AUTO;
  self->tolerance = GST_CLOCK_TIME_NONE;
  g_mutex_init (&self->seek_lock);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_pad_add_probe (gst_clv_pair_get_pad (self, COMPANION), GST_PAD_PROBE_TYPE_BUFFER,
      note_newest_companion, self, NULL);
}

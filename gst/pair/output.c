/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clpair's streaming thread does between frames: it sends the events that are due, ends the
 * stream, and says which pads it waits for. */

#include "clvision/filter/companion.h"
#include "clvision/filter/neighbours.h"
#include "common/mask/mask-settings.h"
#include "pair-private.h"

/* After the companion ends, the sink's remaining frames are counted for a warning. These are the
 * time limits for a film of known length, and for a stream that may never end. */
#define FILM_COUNTING_TIME (5 * G_TIME_SPAN_SECOND)
#define STREAM_COUNTING_TIME (G_TIME_SPAN_SECOND / 2)

/* Whether @reader has an enumerated @property, and its value is not @off. */
static gboolean
is_switched_on (GstElement *reader, const gchar *property, gint off)
{
  gint value = off;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (reader), property))
    g_object_get (reader, property, &value, NULL);
  return value != off;
}

static GstClvCompanionRole
get_role (GstElement *reader)
{
  if (!gst_clv_element_is (reader, "clconvolve clcovariance cllut clprogram clredact"))
    return GST_CLV_ROLE_MEASUREMENT;
  if (is_switched_on (reader, "roi-source", GST_CLV_ROI_SOURCE_FRAME))
    return GST_CLV_ROLE_DETECTIONS;
  return is_switched_on (reader, "matte", GST_CLV_MATTE_NONE) ? GST_CLV_ROLE_MATTE
                                                              : GST_CLV_ROLE_PICTURE;
}

void
gst_clv_pair_ask_reader (GstClvPair *self)
{
  g_autoptr (GstElement) reader = gst_clv_companion_query_reader (GST_AGGREGATOR_SRC_PAD (self));
  const GstClvCompanionRole role = reader ? get_role (reader) : GST_CLV_ROLE_MEASUREMENT;

  GST_OBJECT_LOCK (self);
  self->role = role;
  GST_OBJECT_UNLOCK (self);
}

void
gst_clv_pair_await (GstClvPair *self, GstPad *pad)
{
  GST_OBJECT_LOCK (self);
  if (pad != self->starved_pad) {
    self->starved_pad = pad;
    self->starvation_deadline =
        pad ? g_get_monotonic_time () + STARVED_SECONDS * G_TIME_SPAN_SECOND : 0;
  }
  GST_OBJECT_UNLOCK (self);
}

gboolean
gst_clv_pair_can_ask_for_pool (GstClvPair *self, GstClvSide side)
{
  return !gst_clv_pair_is_suspended (self) &&
      (side == COMPANION || self->outgoing_events.length == 0) &&
      gst_pad_has_current_caps (GST_AGGREGATOR_SRC_PAD (self));
}

/* Sends RECONFIGURE to inputs that got no pool. */
static void
offer_pools (GstClvPair *self)
{
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    g_mutex_lock (&self->lock);
    const gboolean is_due =
        self->inputs[side].lacks_pool && gst_clv_pair_can_ask_for_pool (self, side);
    self->inputs[side].lacks_pool &= !is_due;
    g_mutex_unlock (&self->lock);

    if (is_due)
      gst_pad_push_event (gst_clv_pair_get_pad (self, side), gst_event_new_reconfigure ());
  }
}

static void
send_event (GstClvPair *self, GstEvent *event)
{
  GstAggregator *aggregator = GST_AGGREGATOR (self);
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_aggregator_set_src_caps (aggregator, caps);
    gst_event_unref (event);
    return;
  }

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    /* The aggregator sends its own copy after a flush. */
    GST_OBJECT_LOCK (self);
    gst_event_copy_segment (event, &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment);
    GST_OBJECT_UNLOCK (self);
  }
  if (gst_pad_has_current_caps (aggregator->srcpad))
    gst_pad_push_event (aggregator->srcpad, event);
  else
    gst_event_unref (event);
}

static GstEvent *
pop_due_event (GstClvPair *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  if (gst_clv_pair_is_suspended (self) || gst_clv_pair_input_is_holding (&self->inputs[SINK]))
    return NULL;
  return g_queue_pop_head (&self->outgoing_events);
}

void
gst_clv_pair_send_eos (GstClvPair *self)
{
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (srcpad, GST_EVENT_SEGMENT, 0);
  GstEvent *eos = gst_event_new_eos ();

  g_mutex_lock (&self->lock);
  self->has_finished = TRUE;
  g_mutex_unlock (&self->lock);

  /* This makes the aggregator start a stream that has had no caps. */
  if (!gst_pad_has_current_caps (srcpad))
    gst_aggregator_set_src_caps (GST_AGGREGATOR (self), NULL);
  if (segment)
    gst_event_set_seqnum (eos, gst_event_get_seqnum (segment));
  gst_pad_push_event (srcpad, eos);
}

static gboolean
has_ended_for_good (const GstClvPairInput *input)
{
  return input->end == GST_CLV_END_STREAM && !gst_clv_pair_input_is_holding (input);
}

/* Whether no more pairs can be made, and EOS has not been sent yet. Hold the lock. */
static gboolean
is_over (GstClvPair *self)
{
  return !self->has_finished && !gst_clv_pair_is_seeking (self) &&
      (has_ended_for_good (&self->inputs[SINK]) ||
          (has_ended_for_good (&self->inputs[COMPANION]) &&
              gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_LATEST));
}

/* Whether to take more frames from the sink, only to count them. Without the lock. */
static gboolean
goes_on_counting (GstClvPair *self)
{
  gint64 duration = -1;

  g_mutex_lock (&self->lock);
  const gboolean has_ended = has_ended_for_good (&self->inputs[SINK]);
  const gint64 deadline = self->counting_deadline;
  g_mutex_unlock (&self->lock);
  if (has_ended || deadline > 0)
    return !has_ended && g_get_monotonic_time () < deadline;

  gst_pad_peer_query_duration (gst_clv_pair_get_pad (self, SINK), GST_FORMAT_TIME, &duration);
  g_mutex_lock (&self->lock);
  self->counting_deadline =
      g_get_monotonic_time () + (duration > 0 ? FILM_COUNTING_TIME : STREAM_COUNTING_TIME);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
finish (GstClvPair *self)
{
  g_mutex_lock (&self->lock);
  const gboolean is_exact = has_ended_for_good (&self->inputs[SINK]);
  const gboolean is_companion_lost = self->is_companion_lost;
  const guint64 n_left_out = self->n_left_out;
  self->n_left_out = self->counting_deadline = 0;
  g_mutex_unlock (&self->lock);

  g_autofree gchar *loss = n_left_out == 0
      ? g_strdup ("")
      : g_strdup_printf (" %s%" G_GUINT64_FORMAT
                         " %s of the sink pad had no companion and %s left out.",
            is_exact ? "" : "At least ", n_left_out, n_left_out == 1 ? "frame" : "frames",
            n_left_out == 1 ? "was" : "were");
  if (self->paired == 0 && self->dropped > 0 && !is_companion_lost)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("No frame had a partner near enough in time. Raise tolerance, or set match=order.%s",
            loss),
        (NULL));
  else if (self->paired == 0)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("The stream on the %s pad ended without a frame.%s",
            is_exact && n_left_out == 0 ? "sink" : "companion", loss),
        (NULL));
  else if (n_left_out > 0)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("%s%s", loss + 1,
            gst_clv_pair_get_match (self) == GST_CLV_PAIR_MATCH_LATEST
                ? ""
                : " Set match=latest to send every frame with the newest companion."),
        (NULL));
  gst_clv_pair_send_eos (self);
}

static GstMessage *
announce_segment_done (GstClvPair *self, GstEvent *event)
{
  GstFormat format;
  gint64 position;

  gst_event_parse_segment_done (event, &format, &position);
  GstMessage *message = gst_message_new_segment_done (GST_OBJECT (self), format, position);
  gst_message_set_seqnum (message, gst_event_get_seqnum (event));
  return message;
}

/* A bin holds back the sources' SEGMENT_DONE messages until clpair posts its own. The bin therefore
 * posts one message for each generation. */
static GstMessage *
take_segment_done (GstClvPair *self)
{
  if (!self->segment_done_pending || gst_clv_pair_is_seeking (self) || self->has_finished ||
      self->outgoing_events.length > 0 || self->inputs[SINK].end != GST_CLV_END_SEGMENT)
    return NULL;
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    const GstClvPairInput *input = &self->inputs[side];

    if (!has_ended_for_good (input) &&
        (!input->end || input->coming_generations.length > 0 ||
            gst_clv_pair_input_is_holding (input)))
      return NULL;
  }

  self->segment_done_pending = FALSE;
  return announce_segment_done (self, self->segment_done);
}

/* Whether frames can be taken without waiting for one on the pad of @side. */
static gboolean
can_do_without (GstClvPair *self, GstClvSide side)
{
  const GstClvPairInput *input = &self->inputs[side];
  const GstClvPairInput *other = &self->inputs[side == SINK ? COMPANION : SINK];

  if (input->end != GST_CLV_END_SEGMENT)
    return input->end == GST_CLV_END_STREAM;
  return gst_clv_pair_input_is_holding (input) || gst_clv_pair_input_is_holding (other) ||
      (other->end == GST_CLV_END_NONE && other->position.generation <= input->position.generation);
}

/* The aggregator waits for every pad that has not had EOS, so a pretended EOS ends the wait. */
static void
set_ended (GstClvPair *self, GstAggregatorPad *pad, gboolean ended)
{
  if (ended != gst_aggregator_pad_is_eos (pad))
    gst_clv_pair_parent ()->sink_event (GST_AGGREGATOR (self), pad,
        ended ? gst_event_new_eos () : gst_event_new_stream_start ("resumed"));
}

void
gst_clv_pair_sync_state (GstClvPair *self)
{
  gboolean is_optional[GST_CLV_N_SIDES];

  g_mutex_lock (&self->lock);
  self->idle_since = 0;
  g_mutex_unlock (&self->lock);
  for (GstEvent *event; (event = pop_due_event (self));)
    send_event (self, event);
  offer_pools (self);

  g_mutex_lock (&self->lock);
  const gboolean has_run_out = is_over (self);
  GstMessage *segment_done = take_segment_done (self);
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    is_optional[side] = can_do_without (self, side);
  g_mutex_unlock (&self->lock);

  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    set_ended (self, self->inputs[side].pad, is_optional[side]);
  if (segment_done)
    gst_element_post_message (GST_ELEMENT (self), segment_done);
  if (has_run_out && !goes_on_counting (self))
    finish (self);
}

void
gst_clv_pair_wake (GstClvPair *self)
{
  /* The event wakes the streaming thread, which drops it because it is not in valid_events. Both
   * pads get one, since on one pad the event may wait behind a frame. */
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    gst_clv_pair_parent ()->sink_event_pre_queue (GST_AGGREGATOR (self), self->inputs[side].pad,
        gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, NULL));
}

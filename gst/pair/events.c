/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The events that come to clpair from its branches: flushes, and those among the frames. */

#include "clvision/filter/neighbours.h"
#include "clvision/program/program.h"
#include "pair-private.h"

static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  const GstClvSide side = gst_clv_pair_side_of (self, pad);
  GQueue *valid_events = &self->inputs[side].valid_events;

  if (!GST_EVENT_IS_SERIALIZED (event) || GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return gst_clv_pair_parent ()->sink_event_pre_queue (aggregator, pad, event);

  g_autoptr (GstEvent) queued = gst_event_ref (event);
  g_mutex_lock (&self->lock);
  g_queue_push_tail (valid_events, queued);
  if (side == COMPANION && GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    self->companion_has_eos = TRUE;
    g_cond_broadcast (&self->changed);
  }
  g_mutex_unlock (&self->lock);

  const GstFlowReturn flow = gst_clv_pair_parent ()->sink_event_pre_queue (aggregator, pad, event);
  if (flow != GST_FLOW_OK) {
    g_mutex_lock (&self->lock);
    g_queue_remove (valid_events, queued);
    g_mutex_unlock (&self->lock);
  }
  return flow;
}

static gboolean
collect_sticky_event (GstPad *pad, GstEvent **event, gpointer events)
{
  if (GST_EVENT_TYPE (*event) != GST_EVENT_STREAM_START && GST_EVENT_TYPE (*event) != GST_EVENT_EOS)
    g_queue_push_tail (events, gst_event_ref (*event));
  return TRUE;
}

/* Upstream sends caps and tags only once. A flush or an early end can lose them in the pad's queue
 * or on their way downstream, but the pad still has them. */
static void
queue_sticky_events_again (GstClvPair *self, GstAggregatorPad *pad)
{
  GQueue events = G_QUEUE_INIT;

  gst_pad_sticky_events_foreach (GST_PAD (pad), collect_sticky_event, &events);
  for (GstEvent *event; (event = g_queue_pop_head (&events));)
    sink_event_pre_queue (GST_AGGREGATOR (self), pad, event);
}

/* When clpair refuses a queue's frames with EOS, the queue also drops the caps among them. After a
 * flush it would send frames with stale caps. The queue's sink pad still has the newest caps. */
static GstClvWalkStep
restore_caps_in_queue (GstElement *element, GstPad *out, gpointer unused)
{
  g_autoptr (GstPad) in =
      GST_PAD_IS_PROXY_CAPS (out) ? gst_pad_get_single_internal_link (out) : NULL;
  g_autoptr (GstEvent) caps = in ? gst_pad_get_sticky_event (in, GST_EVENT_CAPS, 0) : NULL;

  if (!caps)
    return GST_CLV_WALK_PRUNE;
  gst_pad_store_sticky_event (out, caps);
  return GST_CLV_WALK_ON;
}

/* The aggregator flushes downstream only once both pads have had a flush with the same seqnum. */
static GstEvent *
with_seqnum_of_seek (GstClvPair *self, GstEvent *flush)
{
  if (!gst_clv_pair_expects_flush (self))
    return flush;

  flush = gst_event_make_writable (flush);
  gst_event_set_seqnum (flush, self->seek.seqnum);
  return flush;
}

static gboolean
is_companion_staying (GstClvPair *self)
{
  return self->seek.companion_stays && gst_clv_pair_expects_flush (self);
}

static void
start_flush (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  g_mutex_lock (&self->lock);
  event = with_seqnum_of_seek (self, event);
  gst_clv_pair_save_origin (self, side);
  self->flushes_starting++;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  gst_clv_pair_parent ()->sink_event (GST_AGGREGATOR (self), self->inputs[side].pad, event);
  gst_clv_pair_await (self, NULL);

  /* The parent has closed the pad's queue, so no more events can become valid. Clearing them also
   * frees a branch that waits for the answer to a query. */
  g_mutex_lock (&self->lock);
  g_queue_clear (&self->inputs[side].valid_events);
  self->flushes_starting--;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static void
stop_flush (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  GstClvPairInput *input = &self->inputs[side];

  g_mutex_lock (&self->lock);
  event = with_seqnum_of_seek (self, event);
  gst_clv_pair_input_flush (input, gst_clv_pair_is_suspended (self));
  if (self->seek.phase == GST_CLV_SEEK_RETURNING ||
      (side == COMPANION && is_companion_staying (self)))
    gst_clv_pair_input_return_to (input, &self->seek.branches[side].origin);
  if (side == SINK)
    g_queue_clear_full (&self->outgoing_events, (GDestroyNotify) gst_event_unref);
  else
    self->companion_has_eos = FALSE;
  self->was_flushed_meanwhile = TRUE;
  self->counting_deadline = 0;
  g_mutex_unlock (&self->lock);

  gst_clv_pair_parent ()->sink_event (GST_AGGREGATOR (self), input->pad, event);
  gst_clv_pair_note_flush (self, side);
  queue_sticky_events_again (self, input->pad);
  gst_clv_neighbours_walk (GST_PAD (input->pad), restore_caps_in_queue, NULL);
}

/* A companion that stays is flushed along with the sink, and ends again. */
static void
flush_staying_companion (GstClvPair *self)
{
  g_mutex_lock (&self->lock);
  const gboolean is_due =
      is_companion_staying (self) && !self->seek.branches[COMPANION].has_flushed;
  g_mutex_unlock (&self->lock);

  if (is_due) {
    start_flush (self, COMPANION, gst_event_new_flush_start ());
    stop_flush (self, COMPANION, gst_event_new_flush_stop (TRUE));
    sink_event_pre_queue (GST_AGGREGATOR (self), self->inputs[COMPANION].pad, gst_event_new_eos ());
  }
}

/* Updates the input of @side, and says whether downstream should see @event if it is the sink's. */
static gboolean
apply_event (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  GstClvPairInput *input = &self->inputs[side];
  GstCaps *caps;

  if (gst_event_get_seqnum (event) == self->seek.seqnum && !self->seek.flushes)
    gst_clv_pair_save_origin (self, side);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      input->end = GST_CLV_END_NONE;
      return FALSE;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&input->caps, caps);
      return TRUE;
    case GST_EVENT_SEGMENT:
      return gst_clv_pair_input_set_segment (input, event);
    case GST_EVENT_GAP:
      return FALSE;
    case GST_EVENT_SEGMENT_DONE:
      gst_clv_pair_input_set_end (input, event);
      if (side == SINK)
        gst_event_replace (&self->segment_done, event);
      return TRUE;
    case GST_EVENT_EOS:
      gst_clv_pair_input_set_end (input, event);
      return FALSE;
    default:
      return !gst_clv_pair_is_marker (event);
  }
}

static void
take_event (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  if (apply_event (self, side, event) && side == SINK)
    g_queue_push_tail (&self->outgoing_events, gst_event_ref (event));
}

/* A decoder refuses with EOS the frames past its segment, and a queue before it then drops
 * SEGMENT_DONE too. So a stream that rests at its segment's stop is taken to have sent it. */
void
gst_clv_pair_recover_segment_done (GstClvPair *self)
{
  gboolean has_found_one = FALSE;

  g_mutex_lock (&self->lock);
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    GstClvPairInput *input = &self->inputs[side];
    const gboolean is_at_stop = self->segment_done_pending && !gst_clv_pair_is_seeking (self) &&
        !input->end && input->coming_generations.length == 0 && input->valid_events.length == 0 &&
        gst_clv_pair_input_is_at_stop (input);

    if (is_at_stop && input->was_at_stop) {
      const GstSegment *segment = &input->position.segment;
      g_autoptr (GstEvent) event =
          gst_event_new_segment_done (segment->format, (gint64) segment->stop);

      gst_event_set_seqnum (event, gst_event_get_seqnum (self->last_taken_seek));
      take_event (self, side, event);
      has_found_one = TRUE;
    }
    input->was_at_stop = is_at_stop;
  }
  g_mutex_unlock (&self->lock);

  if (has_found_one)
    gst_clv_pair_wake (self);
}

/* A stream that has sent nothing for a while after a deferred gap has no frames before it. */
void
gst_clv_pair_resend_deferred_gaps (GstClvPair *self)
{
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    GstClvPairInput *input = &self->inputs[side];

    g_mutex_lock (&self->lock);
    const gboolean is_silent = input->deferred_gap && input->valid_events.length == 0 &&
        !gst_aggregator_pad_has_buffer (input->pad) && !gst_clv_program_any_is_building ();
    GstEvent *gap =
        is_silent && input->was_gap_deferred ? gst_event_ref (input->deferred_gap) : NULL;
    input->was_gap_deferred = is_silent;
    g_mutex_unlock (&self->lock);

    if (gap)
      sink_event_pre_queue (GST_AGGREGATOR (self), input->pad, gap);
  }
}

static void
handle_queued_event (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  /* Live frames cannot wait to learn whether a gap is true. */
  const gboolean may_defer = type == GST_EVENT_GAP &&
      !GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (GST_AGGREGATOR (self)));
  const gboolean follows_decoder =
      may_defer && gst_clv_neighbours_include_decoder (gst_clv_pair_get_pad (self, side));

  /* A flush of one pad can discard the event after this thread has taken it from the queue. */
  g_mutex_lock (&self->lock);
  const gboolean is_valid = g_queue_remove (&self->inputs[side].valid_events, event) &&
      !(may_defer && gst_clv_pair_input_defer_gap (&self->inputs[side], event, follows_decoder));
  if (is_valid)
    take_event (self, side, event);
  g_mutex_unlock (&self->lock);

  if (type == GST_EVENT_STREAM_START)
    gst_clv_pair_guard_fork (self);
  if (is_valid && gst_clv_pair_is_marker (event))
    gst_clv_pair_forward_marker (self, event);
  /* A newer aggregator, such as that of 1.28, keeps restarting after EOS until its sink_event() has
   * seen every STREAM_START that it queued. */
  if (type == GST_EVENT_STREAM_START ||
      (is_valid && (type == GST_EVENT_SEGMENT || type == GST_EVENT_GAP)))
    gst_clv_pair_parent ()->sink_event (
        GST_AGGREGATOR (self), self->inputs[side].pad, gst_event_ref (event));
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  const GstClvSide side = gst_clv_pair_side_of (self, pad);

  GST_LOG_OBJECT (pad, "handling %" GST_PTR_FORMAT, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START) {
    if (side == SINK)
      flush_staying_companion (self);
    start_flush (self, side, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    stop_flush (self, side, event);
  } else if (!GST_EVENT_IS_SERIALIZED (event)) {
    return gst_clv_pair_parent ()->sink_event (aggregator, pad, event);
  } else {
    if (!gst_clv_pair_answer_queued_query (self, side, event))
      handle_queued_event (self, side, event);
    gst_event_unref (event);
    gst_clv_pair_ask_reader (self);
    gst_clv_pair_sync_state (self);
  }
  return TRUE;
}

/* Called when downstream has been flushed, before the aggregator's task starts again. */
static GstFlowReturn
flush (GstAggregator *aggregator)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);

  g_mutex_lock (&self->lock);
  self->has_finished = self->has_paused = FALSE;
  g_mutex_unlock (&self->lock);
  return GST_FLOW_OK;
}

void
gst_clv_pair_events_class_init (GstAggregatorClass *klass)
{
  klass->sink_event_pre_queue = sink_event_pre_queue;
  klass->sink_event = sink_event;
  klass->flush = flush;
}

/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The events that come to clpair from downstream, and above all seeks.
 *
 * A seek must move both branches or neither, and only trying shows whether a branch takes it.
 * GstAggregator flushes downstream first, and stops for good if one then refuses. So the companion
 * is tried first, which downstream does not notice. If the sink then refuses, the companion is sent
 * back to the frame where it was. */

#include "pair-private.h"

/* A still picture's EOS follows the picture closely, but a seek just after preroll can come
 * first. */
#define STILL_EOS_TIMEOUT (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  gdouble rate;
  GstFormat format;
  GstSeekFlags flags;
  GstSeekType start_type;
  gint64 start;
  GstSeekType stop_type;
  gint64 stop;
  GstClockTime trickmode_interval;
} Request;

static Request
parse_request (GstEvent *event)
{
  Request request;

  gst_event_parse_seek (event, &request.rate, &request.format, &request.flags, &request.start_type,
      &request.start, &request.stop_type, &request.stop);
  gst_event_parse_seek_trickmode_interval (event, &request.trickmode_interval);
  return request;
}

static gboolean
starts_at_time (const Request *request)
{
  return request->format == GST_FORMAT_TIME && request->start_type == GST_SEEK_TYPE_SET &&
      request->start >= 0;
}

static gboolean
says_it_cannot_seek (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = TRUE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return !seekable;
}

static gboolean
send_request (GstClvPair *self, GstClvSide side, Request request, guint32 seqnum)
{
  GstPad *pad = gst_clv_pair_get_pad (self, side);
  gint64 duration = 0;

  /* The branches have their key frames at different times. */
  request.flags &= ~(GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST);
  request.flags |= GST_SEEK_FLAG_ACCURATE;
  /* The last companion serves the frames after it, so a seek must not skip it. */
  if (side == COMPANION && gst_clv_pair_get_match (self) == GST_CLV_PAIR_MATCH_LATEST &&
      starts_at_time (&request) && gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &duration) &&
      duration > 0 && request.start >= duration)
    request.start = MAX (duration - GST_MSECOND, 0);

  GstEvent *event = gst_event_new_seek (request.rate, request.format, request.flags,
      request.start_type, request.start, request.stop_type, request.stop);
  if (!event)
    return FALSE;
  gst_event_set_seqnum (event, seqnum);
  GST_DEBUG_OBJECT (pad, "sending %" GST_PTR_FORMAT, event);
  gst_event_set_seek_trickmode_interval (event, request.trickmode_interval);
  return gst_pad_push_event (pad, event);
}

void
gst_clv_pair_save_origin (GstClvPair *self, GstClvSide side)
{
  GstClvSeekBranch *branch = &self->seek.branches[side];
  GstClvPairInput *input = &self->inputs[side];

  if (branch->has_left ||
      (self->seek.phase != GST_CLV_SEEK_ASKING && !gst_clv_pair_expects_flush (self)))
    return;

  const gboolean is_coming =
      g_queue_find (&input->coming_generations, GUINT_TO_POINTER (self->seek.seqnum)) != NULL;
  branch->has_left = TRUE;
  /* The branch is in the previous seek's generation, even if that segment has not arrived yet. */
  branch->origin =
      gst_clv_pair_input_look_ahead (input, input->coming_generations.length - is_coming);
}

GstPad *
gst_clv_pair_find_unflushed_pad (GstClvPair *self)
{
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    if (self->seek.flushes && !self->seek.branches[side].has_flushed)
      return gst_clv_pair_get_pad (self, side);
  }
  return NULL;
}

void
gst_clv_pair_note_flush (GstClvPair *self, GstClvSide side)
{
  g_mutex_lock (&self->lock);
  self->seek.branches[side].has_flushed = TRUE;
  const gboolean ends_seek =
      self->seek.phase == GST_CLV_SEEK_FLUSHING && !gst_clv_pair_find_unflushed_pad (self);
  if (ends_seek) {
    self->seek.phase = GST_CLV_SEEK_IDLE;
    g_cond_broadcast (&self->changed);
  }
  g_mutex_unlock (&self->lock);

  if (ends_seek)
    gst_clv_pair_wake (self);
}

static void
begin (GstClvPair *self, const Request *request, guint32 seqnum)
{
  g_mutex_lock (&self->lock);
  self->seek = (GstClvSeek){
    .phase = GST_CLV_SEEK_ASKING,
    .seqnum = seqnum,
    .flushes = (request->flags & GST_SEEK_FLAG_FLUSH) != 0,
  };
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES && !self->seek.flushes; side++)
    g_queue_push_tail (&self->inputs[side].coming_generations, GUINT_TO_POINTER (seqnum));
  const gboolean has_paused = self->has_paused;
  g_mutex_unlock (&self->lock);

  /* The aggregator's task empties both pads as it pauses, and holds the stream lock until it is
   * done. */
  if (has_paused) {
    GST_PAD_STREAM_LOCK (GST_AGGREGATOR_SRC_PAD (self));
    GST_PAD_STREAM_UNLOCK (GST_AGGREGATOR_SRC_PAD (self));
  }

  /* One branch can reach the segment's end before the other has been asked. */
  if (request->flags & GST_SEEK_FLAG_SEGMENT) {
    GstMessage *message =
        gst_message_new_segment_start (GST_OBJECT (self), request->format, request->start);
    gst_message_set_seqnum (message, seqnum);
    gst_element_post_message (GST_ELEMENT (self), message);
  }
}

/* A companion that cannot seek may stay where it is, if its last frame serves every frame from the
 * seek's start on. */
static gboolean
let_companion_stay (GstClvPair *self, const Request *request)
{
  const gint64 deadline = g_get_monotonic_time () + STILL_EOS_TIMEOUT;
  const GstClockTime start = starts_at_time (request) ? request->start : 0;
  const GstSegment *segment = &self->inputs[COMPANION].position.segment;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  if (gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_LATEST ||
      self->seek.branches[COMPANION].has_left)
    return FALSE;
  /* The companion may have ended only because an earlier seek stopped it before its last frame. */
  if (self->inputs[COMPANION].position.follows_seek &&
      (segment->rate < 0 ||
          (GST_CLOCK_TIME_IS_VALID (segment->stop) && segment->stop < segment->duration)))
    return FALSE;
  while (self->kept && gst_sample_get_buffer (self->kept) == self->newest_companion &&
      self->kept_since <= start) {
    if (self->companion_has_eos) {
      self->seek.companion_stays = TRUE;
      break;
    }
    if (!g_cond_wait_until (&self->changed, &self->lock, deadline))
      break;
  }
  return self->seek.companion_stays;
}

/* Only a flush lets frames through a pad that has had EOS. */
static gboolean
can_ask_companion (GstClvPair *self)
{
  GstPad *pad = gst_clv_pair_get_pad (self, COMPANION);

  return (self->seek.flushes || !GST_PAD_IS_EOS (pad)) && !says_it_cannot_seek (pad);
}

/* A demuxer or a tee that feeds both pads has done the whole seek when asked through one. */
static gboolean
has_sink_followed (GstClvPair *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  /* Only a flush shows at once that the sink has followed. Other seeks rely on the last flushing
   * seek's finding, because asking one source twice would play some frames twice. */
  if (self->seek.flushes)
    self->has_one_source = self->seek.branches[SINK].has_left;
  return self->has_one_source;
}

/* The seek that plays the rest of the stream after @position. */
static Request
request_rest (const GstClvPosition *position, GstEvent *last_taken_seek)
{
  const GstSegment *segment = &position->segment;
  Request request = { 1, GST_FORMAT_TIME, 0, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, -1 };

  if (segment->format == GST_FORMAT_TIME) {
    guint64 start = segment->start, stop = segment->stop;

    if (gst_clv_position_get_last (position, position->generation) &&
        GST_CLOCK_TIME_IS_VALID (position->last_timestamp)) {
      if (segment->rate > 0)
        start = CLAMP (position->last_timestamp, start, stop);
      else
        stop = CLAMP (position->last_timestamp + 1, start, stop);
    }
    request.rate = segment->rate;
    request.flags = segment->flags & GST_SEGMENT_FLAG_SEGMENT ? GST_SEEK_FLAG_SEGMENT : 0;
    request.start = (gint64) gst_segment_to_stream_time (segment, GST_FORMAT_TIME, start);
    request.stop = (gint64) gst_segment_to_stream_time (segment, GST_FORMAT_TIME, stop);
  } else if (last_taken_seek) {
    request = parse_request (last_taken_seek);
  }
  request.flags |= GST_SEEK_FLAG_FLUSH;
  return request;
}

/* @has_moved is FALSE for a branch that flushed and then refused the seek. */
static void
send_back (GstClvPair *self, GstClvSide side, gboolean has_moved)
{
  const GstClvPairMatch match = gst_clv_pair_get_match (self);
  const gchar *name = GST_PAD_NAME (gst_clv_pair_get_pad (self, side));

  g_mutex_lock (&self->lock);
  const GstClvSeekBranch branch = self->seek.branches[side];
  const Request request = request_rest (&branch.origin, self->last_taken_seek);
  /* Frames without times cannot be told from their repetitions, which is harmless for a still. */
  const gboolean is_place_known =
      !gst_clv_position_get_last (&branch.origin, branch.origin.generation) ||
      GST_CLOCK_TIME_IS_VALID (branch.origin.last_timestamp) ||
      (side == COMPANION && self->kept && self->kept_since == 0);
  g_mutex_unlock (&self->lock);

  if (!branch.has_left ||
      (is_place_known && send_request (self, side, request, gst_util_seqnum_next ())))
    return;

  if (has_moved || match == GST_CLV_PAIR_MATCH_ORDER) {
    GST_ELEMENT_ERROR (self, CORE, SEEK,
        ("A seek was refused, and the branch on the %s pad cannot go back to where it was. Give "
         "both pads sources that can seek, or restart the pipeline.",
            name),
        (NULL));
    gst_pad_send_event (gst_clv_pair_get_pad (self, side), gst_event_new_flush_start ());
    return;
  }

  g_mutex_lock (&self->lock);
  gst_clv_pair_input_return_to (&self->inputs[side], &branch.origin);
  g_mutex_unlock (&self->lock);
  GST_ELEMENT_WARNING (self, CORE, SEEK,
      ("The branch on the %s pad lost some frames in refusing a seek.", name), (NULL));
}

static void
undo (GstClvPair *self, gboolean companion_has_moved)
{
  g_mutex_lock (&self->lock);
  if (companion_has_moved)
    gst_clv_pair_save_origin (self, COMPANION);
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    g_queue_remove (&self->inputs[side].coming_generations, GUINT_TO_POINTER (self->seek.seqnum));
  self->seek.phase = GST_CLV_SEEK_RETURNING;
  const gboolean companion_stays = self->seek.companion_stays;
  g_mutex_unlock (&self->lock);

  if (!companion_stays)
    send_back (self, COMPANION, companion_has_moved);
  send_back (self, SINK, FALSE);
}

/* @taken is NULL if the seek was refused. */
static void
end (GstClvPair *self, GstEvent *taken, const Request *request)
{
  g_mutex_lock (&self->lock);
  GstPad *unflushed_pad = taken ? gst_clv_pair_find_unflushed_pad (self) : NULL;
  self->seek.phase = unflushed_pad ? GST_CLV_SEEK_FLUSHING : GST_CLV_SEEK_IDLE;
  self->seek.was_taken = taken != NULL;
  if (taken) {
    gst_event_replace (&self->last_taken_seek, taken);
    self->segment_done_pending = (request->flags & GST_SEEK_FLAG_SEGMENT) != 0;
  }
  if (self->seek.companion_stays &&
      g_queue_remove (
          &self->inputs[COMPANION].coming_generations, GUINT_TO_POINTER (self->seek.seqnum)))
    self->inputs[COMPANION].position.generation++;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  gst_clv_pair_wake (self);
}

/* A seek goes by time, so it takes streams of different frame rates to different frame numbers. */
static void
warn_if_order_is_lost (GstClvPair *self, const Request *request)
{
  if (gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_ORDER ||
      request->format != GST_FORMAT_TIME || request->rate < 0 || request->start == 0)
    return;

  g_mutex_lock (&self->lock);
  const GstClockTime sink = gst_clv_pair_input_get_period (&self->inputs[SINK]);
  const GstClockTime companion = gst_clv_pair_input_get_period (&self->inputs[COMPANION]);
  g_mutex_unlock (&self->lock);

  if (GST_CLOCK_TIME_IS_VALID (sink) && GST_CLOCK_TIME_IS_VALID (companion) && sink != companion)
    GST_ELEMENT_WARNING (self, CORE, SEEK,
        ("The streams have different frame rates, so after a seek match=order pairs other frames "
         "than it does from the start. Give both the same rate, or set match=timestamp."),
        (NULL));
}

static gboolean
seek (GstClvPair *self, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->seek_lock);
  const guint32 seqnum = gst_event_get_seqnum (event);
  const Request request = parse_request (event);

  /* Each sink downstream sends the same seek. Both fields change only under the seek lock. */
  if (seqnum == self->seek.seqnum)
    return self->seek.was_taken;
  if (says_it_cannot_seek (gst_clv_pair_get_pad (self, SINK)))
    return FALSE;

  begin (self, &request, seqnum);
  const gboolean companion_has_moved =
      can_ask_companion (self) && send_request (self, COMPANION, request, seqnum);
  const gboolean is_taken = companion_has_moved
      ? has_sink_followed (self) || send_request (self, SINK, request, seqnum)
      : let_companion_stay (self, &request) && send_request (self, SINK, request, seqnum);

  if (is_taken)
    warn_if_order_is_lost (self, &request);
  else
    undo (self, companion_has_moved);
  end (self, is_taken ? event : NULL, &request);
  return is_taken;
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  g_autoptr (GstEvent) owned = event;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEEK:
      /* A change of rate alone moves no stream, and downstream follows the sink's. */
      if (parse_request (event).flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE)
        break;
      return seek (self, event);
    case GST_EVENT_RECONFIGURE:
      return gst_pad_event_default (
          aggregator->srcpad, GST_OBJECT (self), g_steal_pointer (&owned));
    case GST_EVENT_QOS:
      /* A frame that one branch skipped would shift every later pair. */
      if (gst_clv_pair_get_match (self) == GST_CLV_PAIR_MATCH_ORDER)
        return TRUE;
      break;
    default:
      break;
  }
  return gst_pad_push_event (gst_clv_pair_get_pad (self, SINK), g_steal_pointer (&owned));
}

void
gst_clv_pair_seek_class_init (GstAggregatorClass *klass)
{
  klass->src_event = src_event;
}

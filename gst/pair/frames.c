/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How clpair takes frames from its pads, one step at a time, and sends pairs. */

#include "clvision/filter/companion.h"
#include "clvision/filter/filter.h"
#include "clvision/filter/meta-copy.h"
#include "pair-private.h"

/* After a seek has moved the companion, a sink frame waits this long to learn whether the sink's
 * branch takes the seek too. The wait is limited because that branch may be blocked until the frame
 * has gone. */
#define SEEK_RESULT_TIMEOUT (100 * G_TIME_SPAN_MILLISECOND)
/* How much longer than the latency a live frame waits for a companion that is due for it. The
 * branch that computes a matte seldom reports the time that this takes. */
#define DUE_TIMEOUT (GST_SECOND / 4)
/* Detections that lie further from their frame get a warning. */
#define STALE_AGE GST_SECOND

typedef enum {
  FRESH,
  STALE,
  LAPSED, /* The reader hides the whole picture. */
} Freshness;

typedef struct {
  guint generation;
  GstClvStream streams[GST_CLV_N_SIDES];
  GstClvItem kept; /* The companion that was taken last, if it is of that generation. */
} View;

/* The items that wait on both pads, of the earliest generation that is not over. */
static View
look (GstClvPair *self)
{
  const GstClvPairInput *companion = &self->inputs[COMPANION];
  View view = { .generation = gst_clv_pair_input_get_generation (&self->inputs[SINK]) };

  if (companion->end != GST_CLV_END_STREAM || gst_clv_pair_input_is_holding (companion))
    view.generation = MIN (view.generation, gst_clv_pair_input_get_generation (companion));
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    view.streams[side] = gst_clv_pair_input_describe (&self->inputs[side], view.generation);

  const GstClvItem frame = *gst_clv_stream_first (&view.streams[SINK]);
  const GstClvItem *last = gst_clv_position_get_last (&companion->position, view.generation);
  if (self->kept && last)
    view.kept = *last;
  gst_clv_item_align (&view.kept, &frame);
  if (gst_clv_stream_first (&view.streams[COMPANION])->recorded.clock == frame.recorded.clock) {
    for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
      gst_clv_item_align (&view.streams[side].held, &frame);
      gst_clv_item_align (&view.streams[side].queued, &frame);
    }
  }
  return view;
}

static GstClvItemKind
first_kind (const View *view, GstClvSide side)
{
  return gst_clv_stream_first (&view->streams[side])->kind;
}

static gboolean
has_run_out (const View *view, GstClvSide side)
{
  return view->streams[side].ended && first_kind (view, side) == GST_CLV_ITEM_NONE;
}

/* Whether the first item of @side can never have a partner, whatever its time. */
static gboolean
is_left_over (GstClvPair *self, const View *view, GstClvSide side, GstClvPairMatch match)
{
  const GstClvPairInput *companion = &self->inputs[COMPANION];

  if (first_kind (view, side) == GST_CLV_ITEM_NONE)
    return FALSE;
  /* Parsers and decoders send some frames before the segment, and not equally many. */
  if (match == GST_CLV_PAIR_MATCH_ORDER &&
      gst_clv_pair_input_is_outside_segment (&self->inputs[side]))
    return TRUE;
  if (side == COMPANION)
    return has_run_out (view, SINK);
  return has_run_out (view, COMPANION) &&
      (match != GST_CLV_PAIR_MATCH_LATEST ||
          (companion->position.generation > view->generation && companion->position.was_cut));
}

/* Whether no frame waits, and the companion is no newer than a live frame that has gone without it.
 * Such a companion is taken at once, since its queue may be what blocks the frames' source. */
static gboolean
has_late_companion (GstClvPair *self, const View *view)
{
  const GstClvItem *sent =
      gst_clv_position_get_last (&self->inputs[SINK].position, view->generation);
  GstClvItem companion = *gst_clv_stream_first (&view->streams[COMPANION]);

  if (!sent || sent->is_reversed || first_kind (view, SINK) != GST_CLV_ITEM_NONE ||
      companion.kind == GST_CLV_ITEM_NONE || !GST_CLOCK_STIME_IS_VALID (companion.time))
    return FALSE;
  gst_clv_item_align (&companion, sent);
  return companion.time <= sent->time;
}

/* Whether the user has set match=latest, which `auto` only resembles. */
static gboolean
takes_any_age (GstClvPair *self)
{
  GST_OBJECT_LOCK (self);
  const gboolean is_latest = self->match == GST_CLV_PAIR_MATCH_LATEST;
  GST_OBJECT_UNLOCK (self);
  return is_latest;
}

/* Plain `latest` never takes a later companion. */
static GstClockTime
get_tolerance (GstClvPair *self)
{
  GST_OBJECT_LOCK (self);
  const GstClockTime tolerance = self->match == GST_CLV_PAIR_MATCH_LATEST ? 0 : self->tolerance;
  GST_OBJECT_UNLOCK (self);
  return tolerance;
}

/* Whether the kept companion is too old to say what the first frame must hide. Even a live frame
 * then waits for a newer one. A matte from a source of its own may change only now and then. */
static gboolean
would_uncover (GstClvPair *self, const View *view)
{
  const gboolean has_fork = self->inputs[COMPANION].entrance != NULL;

  GST_OBJECT_LOCK (self);
  const gboolean follows_frames = self->match == GST_CLV_PAIR_MATCH_AUTO &&
      (self->role == GST_CLV_ROLE_DETECTIONS || (self->role == GST_CLV_ROLE_MATTE && has_fork));
  GST_OBJECT_UNLOCK (self);
  return follows_frames && first_kind (view, SINK) == GST_CLV_ITEM_FRAME &&
      gst_clv_match_is_outdated (
          gst_clv_stream_first (&view->streams[SINK]), &view->kept, get_tolerance (self));
}

/* Whether the first frame is earlier than any companion that has yet to be taken. */
static gboolean
precedes_companion (const View *view)
{
  const GstClvItem *frame = gst_clv_stream_first (&view->streams[SINK]);
  const GstClvItem *companion = gst_clv_stream_first (&view->streams[COMPANION]);

  return companion->kind == GST_CLV_ITEM_NONE ||
      (GST_CLOCK_STIME_IS_VALID (frame->time) && frame->time < companion->time);
}

/* Whether a detector that has given no picture yet says by a gap that it has none for the first
 * frame. That frame is hidden whole, so it need not wait for one. */
static gboolean
is_in_leading_gap (GstClvPair *self, const View *view)
{
  const GstClvItem *frame = gst_clv_stream_first (&view->streams[SINK]);
  const GstClvItem *gap = gst_clv_stream_first (&view->streams[COMPANION]);

  return gap->kind == GST_CLV_ITEM_GAP && frame->kind == GST_CLV_ITEM_FRAME &&
      view->kept.kind == GST_CLV_ITEM_NONE && !frame->is_reversed &&
      GST_CLOCK_STIME_IS_VALID (frame->time) && GST_CLOCK_STIME_IS_VALID (gap->time) &&
      gap->time - frame->time > (GstClockTimeDiff) GST_CLV_PAIR_ROUNDING &&
      gst_clv_pair_get_role (self) == GST_CLV_ROLE_DETECTIONS && !takes_any_age (self);
}

static GstClvPairStep
choose_step (GstClvPair *self, const View *view, gboolean overdue)
{
  const GstClvPairMatch match = gst_clv_pair_get_match (self);
  const GstClockTime tolerance = get_tolerance (self);

  /* The earlier item goes first. Otherwise a source that feeds both pads could fill the other pad's
   * queue. */
  const GstClvSide earlier = gst_clv_stream_first (&view->streams[SINK])->time <=
          gst_clv_stream_first (&view->streams[COMPANION])->time
      ? SINK
      : COMPANION;
  for (guint i = 0; i < GST_CLV_N_SIDES; i++) {
    const GstClvSide side = (earlier + i) % GST_CLV_N_SIDES;

    if (!is_left_over (self, view, side, match))
      continue;
    if (first_kind (view, side) == GST_CLV_ITEM_GAP)
      return (GstClvPairStep){ GST_CLV_PAIR_STEP_SKIP_GAP, side };
    if (side == COMPANION && match == GST_CLV_PAIR_MATCH_LATEST)
      return (GstClvPairStep){ GST_CLV_PAIR_STEP_KEEP, side };
    return (GstClvPairStep){ GST_CLV_PAIR_STEP_DISCARD, side };
  }

  /* In reverse there is no first frame to count from, and one stream may start later. */
  if (match == GST_CLV_PAIR_MATCH_ORDER && self->inputs[SINK].position.segment.rate > 0)
    return gst_clv_match_order (view->streams);
  if (match != GST_CLV_PAIR_MATCH_LATEST)
    return gst_clv_match_timestamp (view->streams, tolerance);
  if (has_late_companion (self, view)) {
    const gboolean is_gap = first_kind (view, COMPANION) == GST_CLV_ITEM_GAP;

    return (
        GstClvPairStep){ is_gap ? GST_CLV_PAIR_STEP_SKIP_GAP : GST_CLV_PAIR_STEP_KEEP, COMPANION };
  }
  if (is_in_leading_gap (self, view))
    return (GstClvPairStep){ GST_CLV_PAIR_STEP_ALONE, SINK };

  const gboolean must_wait = would_uncover (self, view);
  if (must_wait && self->is_companion_lost && precedes_companion (view))
    return (GstClvPairStep){ GST_CLV_PAIR_STEP_DROP, SINK };
  /* A companion from before a seek serves only if no other comes. */
  return gst_clv_match_latest (view->streams, view->kept.kind ? &view->kept : NULL, tolerance,
      overdue && self->kept && !must_wait);
}

/* Whether the kept companion is the only one, and no picture of a stream that has broken off. */
static gboolean
is_still (GstClvPair *self, const View *view)
{
  const GstClvPairInput *input = &self->inputs[COMPANION];

  return self->kept_since == 0 && has_run_out (view, COMPANION) &&
      (takes_any_age (self) ||
          (!input->entrance && !GST_CLOCK_TIME_IS_VALID (gst_clv_pair_input_get_period (input))));
}

/* How recent the detections are for the frame that @step sends. They count as fresh if times are
 * unknown, if the companion holds no detections, or if it is a still. */
static Freshness
judge_detections (GstClvPair *self, const View *view, GstClvPairStep step)
{
  const gboolean repeats = step.kind == GST_CLV_PAIR_STEP_REPEAT;
  const GstClvItem *frame = gst_clv_stream_first (&view->streams[SINK]);
  const GstClvItem *companion =
      repeats ? &view->kept : gst_clv_stream_first (&view->streams[COMPANION]);

  if (step.kind == GST_CLV_PAIR_STEP_ALONE)
    return LAPSED;
  if (gst_clv_pair_get_role (self) != GST_CLV_ROLE_DETECTIONS ||
      gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_LATEST ||
      (repeats ? !self->kept : step.kind != GST_CLV_PAIR_STEP_PAIR) || is_still (self, view))
    return FRESH;
  /* The kept companion is from before a seek, and its stream has nothing after it. */
  if (companion->kind == GST_CLV_ITEM_NONE)
    return takes_any_age (self) ? STALE : LAPSED;
  if (!GST_CLOCK_STIME_IS_VALID (frame->time) || !GST_CLOCK_STIME_IS_VALID (companion->time))
    return FRESH;
  if (!takes_any_age (self) && gst_clv_match_has_lapsed (frame, companion, get_tolerance (self)))
    return LAPSED;
  return ABS (frame->time - companion->time) > STALE_AGE ? STALE : FRESH;
}

static guint64
count (GstClvPair *self, guint64 *counter)
{
  GST_OBJECT_LOCK (self);
  const guint64 total = ++*counter;
  GST_OBJECT_UNLOCK (self);
  return total;
}

static gboolean
keep_companion (GstClvPair *self)
{
  GstClvPairInput *input = &self->inputs[COMPANION];
  const GstSegment *segment = &input->position.segment;
  g_autoptr (GstCaps) caps = NULL;
  g_autoptr (GstBuffer) companion = gst_clv_pair_input_take (input, &caps);

  if (!companion)
    return FALSE;

  if (!self->kept)
    self->kept_since = 0;
  else if (segment->format == GST_FORMAT_TIME)
    self->kept_since =
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, input->position.last_timestamp);
  else
    self->kept_since = GST_CLOCK_TIME_NONE;
  g_clear_pointer (&self->kept, gst_sample_unref);
  self->kept = gst_sample_new (companion, caps, NULL, NULL);
  return TRUE;
}

/* Takes the first frame, and attaches @companion, which may be NULL. */
static GstBuffer *
pair_with (GstClvPair *self, GstSample *companion)
{
  GstBuffer *buffer = gst_clv_pair_input_take (&self->inputs[SINK], NULL);

  if (!buffer)
    return NULL;
  buffer = gst_clv_buffer_make_writable (buffer);
  gst_clv_companion_attach_sample (buffer, companion);
  if (gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_LATEST)
    g_clear_pointer (&self->kept, gst_sample_unref);
  return buffer;
}

static void
skip_gap (GstClvPair *self, GstClvSide side)
{
  g_autoptr (GstBuffer) gap = gst_aggregator_pad_pop_buffer (self->inputs[side].pad);

  if (gap && side == SINK && GST_BUFFER_PTS_IS_VALID (gap))
    g_queue_push_tail (&self->outgoing_events,
        gst_event_new_gap (GST_BUFFER_PTS (gap), GST_BUFFER_DURATION (gap)));
}

static void
drop_frame (GstClvPair *self, GstClvPairStep step)
{
  GstClvPairInput *input = &self->inputs[step.side];
  /* Nobody misses a frame that lies outside the segment, or that a seek has cut off. */
  const gboolean is_missed = !gst_clv_pair_input_is_outside_segment (input) &&
      self->inputs[COMPANION].position.generation <= gst_clv_pair_input_get_generation (input);
  g_autoptr (GstBuffer) frame = gst_clv_pair_input_take (input, NULL);

  self->n_left_out += frame && step.side == SINK && is_missed;
  GST_DEBUG_OBJECT (input->pad, "no partner for %" GST_PTR_FORMAT, frame);
  if (frame && step.kind == GST_CLV_PAIR_STEP_DROP)
    count (self, &self->dropped);
}

/* Returns the pair to send, if the step makes one. */
static GstBuffer *
take_step (GstClvPair *self, GstClvPairStep step, GError **error)
{
  GST_LOG_OBJECT (self->inputs[step.side].pad, "step %d", step.kind);
  if (step.kind != GST_CLV_PAIR_STEP_WAIT &&
      (step.side == COMPANION || step.kind == GST_CLV_PAIR_STEP_PAIR))
    self->is_companion_lost = FALSE;
  switch (step.kind) {
    case GST_CLV_PAIR_STEP_PAIR:
      return keep_companion (self) ? pair_with (self, self->kept) : NULL;
    case GST_CLV_PAIR_STEP_REPEAT:
      if (self->kept)
        return pair_with (self, self->kept);
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
          "The stream on the companion pad ended without a frame, but every frame needs one. Check "
          "that branch's source.");
      break;
    case GST_CLV_PAIR_STEP_ALONE:
      return pair_with (self, NULL);
    case GST_CLV_PAIR_STEP_KEEP:
      keep_companion (self);
      break;
    case GST_CLV_PAIR_STEP_DROP:
    case GST_CLV_PAIR_STEP_DISCARD:
      drop_frame (self, step);
      break;
    case GST_CLV_PAIR_STEP_HOLD:
      gst_clv_pair_input_hold (&self->inputs[step.side]);
      break;
    case GST_CLV_PAIR_STEP_SKIP_GAP:
      skip_gap (self, step.side);
      break;
    case GST_CLV_PAIR_STEP_WAIT:
      break;
  }
  return NULL;
}

/* Sleeps while a seek has the streams out of step. FALSE if the aggregator must look at its pads
 * again before any frame is taken. */
static gboolean
wait_for_seek (GstClvPair *self)
{
  const gboolean was_suspended = gst_clv_pair_is_suspended (self);
  const gint64 deadline = g_get_monotonic_time () + SEEK_RESULT_TIMEOUT;

  /* A flush waits for this thread to end. */
  while (gst_clv_pair_is_suspended (self) && !self->flushes_starting && !self->is_stopping) {
    if (self->seek.phase == GST_CLV_SEEK_FLUSHING)
      gst_clv_pair_await (self, gst_clv_pair_find_unflushed_pad (self));
    g_cond_wait (&self->changed, &self->lock);
  }
  while (self->seek.phase == GST_CLV_SEEK_ASKING && !self->seek.flushes &&
      self->seek.branches[COMPANION].has_left && !self->seek.branches[SINK].has_left &&
      g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;

  const gboolean was_flushed_meanwhile = self->was_flushed_meanwhile;
  self->was_flushed_meanwhile = FALSE;
  return !was_suspended && !gst_clv_pair_is_suspended (self) && !was_flushed_meanwhile;
}

static GstBuffer *
advance (GstClvPair *self, gboolean overdue, Freshness *freshness, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  if (!wait_for_seek (self) || self->has_finished ||
      (self->outgoing_events.length > 0 && !gst_clv_pair_input_is_holding (&self->inputs[SINK])) ||
      gst_clv_pair_input_skip_replayed (&self->inputs[SINK]) ||
      gst_clv_pair_input_skip_replayed (&self->inputs[COMPANION]))
    return NULL;

  const View view = look (self);
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    if (view.streams[side].queued.kind == GST_CLV_ITEM_FRAME && !self->inputs[side].caps) {
      g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
          "A frame came to the %s pad without caps. Put a decoder or a caps filter before it.",
          GST_PAD_NAME (gst_clv_pair_get_pad (self, side)));
      return NULL;
    }
  }
  const GstClvPairStep step = choose_step (self, &view, overdue);
  *freshness = judge_detections (self, &view, step);
  return take_step (self, step, error);
}

static void
warn_of_age (GstClvPair *self)
{
  if (self->has_warned_of_age)
    return;
  self->has_warned_of_age = TRUE;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("A frame has no recent detections, so a moving face may leave its boxes. With match=auto, "
       "the whole picture is hidden where the detector lapses. Have its branch answer several "
       "pictures a second, from the first frame to the last, and keep their timestamps."),
      (NULL));
}

static void
check_for_reader (GstClvPair *self)
{
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);
  g_autoptr (GstCaps) formats = gst_clv_companion_query_formats (srcpad);

  if (!formats && gst_pad_is_linked (srcpad))
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("No element downstream reads the companion. Put one after clpair, such as clcovariance, "
         "or set the property that makes the one there read it: roi-source=companion, matte or "
         "use-companion."),
        (NULL));
}

static GstFlowReturn
send_pair (GstClvPair *self, GstBuffer *buffer)
{
  if (count (self, &self->paired) == 1)
    check_for_reader (self);
  gst_aggregator_selected_samples (GST_AGGREGATOR (self), GST_BUFFER_PTS (buffer),
      GST_BUFFER_DTS (buffer), GST_BUFFER_DURATION (buffer), NULL);
  const GstFlowReturn flow = gst_aggregator_finish_buffer (GST_AGGREGATOR (self), buffer);

  /* Upstream cannot report the failure once its source has sent the last frame. */
  if (flow == GST_FLOW_NOT_NEGOTIATED ||
      (flow == GST_FLOW_NOT_LINKED && GST_PAD_IS_EOS (self->inputs[SINK].pad)))
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return flow;
}

/* Chooses the flow that aggregate() returns. Any flow but OK makes the aggregator empty both pads
 * and pause. During a seek, that would discard the frames that a branch sends from its new
 * position. */
static GstFlowReturn
conclude (GstClvPair *self, GstFlowReturn flow)
{
  g_mutex_lock (&self->lock);
  /* In a loop, only the segment ends. */
  if (flow == GST_FLOW_EOS && self->segment_done_pending)
    flow = GST_FLOW_OK;
  g_mutex_unlock (&self->lock);

  /* EOS may block in a sink. It is sent here because a seek has to wait for the aggregator to
   * pause, and would hang if the aggregator sent EOS. */
  if (flow == GST_FLOW_EOS || flow == GST_FLOW_ERROR)
    gst_clv_pair_send_eos (self);
  gst_clv_pair_sync_state (self);

  g_mutex_lock (&self->lock);
  if (gst_clv_pair_is_seeking (self))
    flow = GST_FLOW_OK;
  else if (flow == GST_FLOW_OK && self->has_finished)
    flow = GST_FLOW_EOS;
  if (flow != GST_FLOW_OK) {
    self->has_paused = TRUE;
    g_cond_broadcast (&self->changed);
  }
  g_mutex_unlock (&self->lock);
  return flow;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  g_autoptr (GError) error = NULL;

  gst_clv_pair_await (self, NULL);
  gst_clv_pair_ask_reader (self);
  gst_clv_pair_sync_state (self);

  Freshness freshness = FRESH;
  GstBuffer *pair = advance (self, timeout, &freshness, &error);
  if (freshness != FRESH)
    warn_of_age (self);
  if (pair && freshness == LAPSED)
    gst_clv_companion_mark_lapse (pair);
  if (!error)
    return conclude (self, pair ? send_pair (self, pair) : GST_FLOW_OK);

  gst_clv_post_error (GST_ELEMENT (self), error);
  return conclude (
      self, error->domain == GST_CORE_ERROR ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR);
}

static GstPad *
find_starved_pad (GstClvPair *self, const View *view)
{
  if (self->has_finished)
    return NULL;
  if (view->streams[SINK].queued.kind == GST_CLV_ITEM_NONE && !view->streams[SINK].ended)
    return first_kind (view, COMPANION) ? gst_clv_pair_get_pad (self, SINK) : NULL;
  return first_kind (view, SINK) ? gst_clv_pair_get_pad (self, COMPANION) : NULL;
}

/* The aggregator calls this whenever it is about to wait for a pad. In a live pipeline it stops
 * waiting at the time that we return, plus the latency. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);
  const View view = look (self);
  const GstClvItem *frame = gst_clv_stream_first (&view.streams[SINK]);

  gst_clv_pair_await (self, find_starved_pad (self, &view));
  if (self->idle_since == 0)
    self->idle_since = g_get_monotonic_time ();
  self->is_withholding = would_uncover (self, &view);
  if (self->is_withholding)
    return self->is_companion_lost ? 0 : GST_CLOCK_TIME_NONE;
  if (gst_clv_pair_get_match (self) != GST_CLV_PAIR_MATCH_LATEST || !self->kept)
    return GST_CLOCK_TIME_NONE;
  if (frame->kind == GST_CLV_ITEM_NONE)
    return has_late_companion (self, &view) ? 0 : GST_CLOCK_TIME_NONE;
  if (!GST_CLOCK_STIME_IS_VALID (frame->time))
    return 0;

  const gboolean is_due = gst_clv_match_expects_companion (frame, &view.kept, get_tolerance (self));
  return MAX (frame->time - self->inputs[SINK].position.shift, 0) + (is_due ? DUE_TIMEOUT : 0);
}

void
gst_clv_pair_frames_class_init (GstAggregatorClass *klass)
{
  klass->aggregate = aggregate;
  klass->get_next_time = get_next_time;
}

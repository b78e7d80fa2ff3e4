/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "input.h"

static GstClockTimeDiff
running_time (const GstSegment *segment, GstClockTime timestamp)
{
  guint64 magnitude = timestamp;

  if (!GST_CLOCK_TIME_IS_VALID (timestamp))
    return GST_CLOCK_STIME_NONE;
  if (segment->format != GST_FORMAT_TIME)
    return (GstClockTimeDiff) timestamp;

  const gint sign =
      gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, timestamp, &magnitude);
  return sign ? sign * (GstClockTimeDiff) magnitude : GST_CLOCK_STIME_NONE;
}

static GstClockTime
running_duration (const GstSegment *segment, GstClockTime duration)
{
  if (!GST_CLOCK_TIME_IS_VALID (duration) || duration == 0)
    return GST_CLOCK_TIME_NONE;
  return (GstClockTime) ((gdouble) duration / ABS (segment->rate));
}

GstClockTime
gst_clv_pair_input_get_period (const GstClvPairInput *input)
{
  const GstCaps *caps = input->caps;
  gint frames = 0, seconds = 1;

  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  return frames > 0 ? gst_util_uint64_scale_int (GST_SECOND, seconds, frames) : GST_CLOCK_TIME_NONE;
}

static GstClockTime
timestamp_of (const GstClvPairInput *input, GstBuffer *buffer)
{
  /* A source of bytes gives its first buffer a DTS of 0 that says nothing. */
  if (GST_BUFFER_PTS_IS_VALID (buffer) || input->position.segment.format != GST_FORMAT_TIME)
    return GST_BUFFER_PTS (buffer);
  return GST_BUFFER_DTS (buffer);
}

/* The aggregator turns gap events into such buffers. */
static gboolean
is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

/* @buffer may be NULL. */
static GstClvItem
describe_buffer (const GstClvPairInput *input, GstBuffer *buffer)
{
  const GstSegment *segment = &input->position.segment;

  if (!buffer)
    return (GstClvItem){ GST_CLV_ITEM_NONE };

  GstClvItem item = {
    .kind = GST_CLV_ITEM_FRAME,
    .time = running_time (segment, timestamp_of (input, buffer)),
    .duration = running_duration (segment, GST_BUFFER_DURATION (buffer)),
    .period = running_duration (segment, gst_clv_pair_input_get_period (input)),
    .is_reversed = segment->rate < 0,
    .recorded = gst_clv_recording_time_of (buffer),
    .rate = segment->rate,
  };

  if (GST_CLOCK_STIME_IS_VALID (item.time))
    item.time += input->position.shift;
  if (is_gap (buffer)) {
    item.kind = GST_CLV_ITEM_GAP;
    if (GST_CLOCK_STIME_IS_VALID (item.time) && GST_CLOCK_TIME_IS_VALID (item.duration) &&
        !item.is_reversed)
      item.time += (GstClockTimeDiff) item.duration;
    item.duration = GST_CLOCK_TIME_NONE;
  }
  return item;
}

static void
forget_gaps (GstClvPairInput *input)
{
  gst_clear_event (&input->deferred_gap);
  input->was_gap_deferred = FALSE;
  input->gap_end = 0;
}

void
gst_clv_pair_input_flush (GstClvPairInput *input, gboolean follows_seek)
{
  /* Generations that the flush cancels still count, so that both streams stay on the same one. */
  input->position = (GstClvPosition){
    .generation = input->position.generation + input->coming_generations.length,
    .follows_seek = follows_seek,
    .pad_offset = input->position.pad_offset,
  };
  gst_segment_init (&input->position.segment, GST_FORMAT_UNDEFINED);
  g_queue_clear (&input->coming_generations);
  g_queue_clear (&input->valid_events);
  gst_clear_buffer (&input->held);
  gst_clear_caps (&input->held_caps);
  forget_gaps (input);
  input->end = GST_CLV_END_NONE;
  input->keeps_segment = input->is_replaying = FALSE;
}

void
gst_clv_pair_input_reset (GstClvPairInput *input)
{
  gst_clv_pair_input_flush (input, FALSE);
  gst_clear_caps (&input->caps);
  input->position.generation = 0;
  input->position.pad_offset = 0;
  input->lacks_pool = FALSE;
}

void
gst_clv_pair_input_return_to (GstClvPairInput *input, const GstClvPosition *position)
{
  input->position = *position;
  input->keeps_segment = position->segment.format != GST_FORMAT_UNDEFINED;
  input->is_replaying = gst_clv_position_get_last (position, position->generation) != NULL &&
      GST_CLOCK_TIME_IS_VALID (position->last_timestamp);
}

/* After a seek, equal running times need not be the same moment of both streams: a segment may
 * start elsewhere than was asked, and a generation's base depends on how far the previous one came.
 * So the streams are lined up by their stream times. */
static void
line_up (GstClvPosition *position, gboolean starts_running_time)
{
  const GstSegment *segment = &position->segment;
  const GstClockTime edge = segment->rate > 0 ? segment->start : segment->stop;

  position->shift = 0;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (edge))
    return;

  const GstClockTimeDiff start = running_time (segment, edge);
  const GstClockTime stream_time = gst_segment_to_stream_time (segment, GST_FORMAT_TIME, edge);
  if (starts_running_time)
    position->pad_offset = start;
  if (position->follows_seek && GST_CLOCK_TIME_IS_VALID (stream_time)) {
    position->shift =
        (GstClockTimeDiff) ((gdouble) stream_time / segment->rate) - start + position->pad_offset;
  }
}

GstClvPosition
gst_clv_pair_input_look_ahead (const GstClvPairInput *input, guint n_generations)
{
  GstClvPosition position = input->position;

  if (n_generations > 0) {
    position.generation += n_generations;
    position.was_cut = input->end == GST_CLV_END_NONE || n_generations > 1;
    position.follows_seek = TRUE;
    gst_segment_init (&position.segment, GST_FORMAT_UNDEFINED);
  }
  return position;
}

/* Starts the generation that @event belongs to, if it is a new one. */
static gboolean
follow_generation (GstClvPairInput *input, GstEvent *event)
{
  guint generations = 1 +
      g_queue_index (&input->coming_generations, GUINT_TO_POINTER (gst_event_get_seqnum (event)));

  /* Not every source gives its segment the seqnum of the seek. */
  if (generations == 0 && GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT &&
      input->end == GST_CLV_END_SEGMENT && input->coming_generations.length > 0)
    generations = 1;
  if (generations == 0)
    return FALSE;

  for (guint i = 0; i < generations; i++)
    g_queue_pop_head (&input->coming_generations);
  input->position = gst_clv_pair_input_look_ahead (input, generations);
  input->keeps_segment = input->is_replaying = FALSE;
  return TRUE;
}

gboolean
gst_clv_pair_input_set_segment (GstClvPairInput *input, GstEvent *event)
{
  GstClvPosition *position = &input->position;
  const gboolean starts_generation = follow_generation (input, event);
  const gboolean is_first = position->segment.format == GST_FORMAT_UNDEFINED;

  if (input->keeps_segment) {
    input->keeps_segment = FALSE;
    return FALSE;
  }

  gst_event_copy_segment (event, &position->segment);
  forget_gaps (input);
  if (is_first)
    line_up (position, !starts_generation);
  if (input->end == GST_CLV_END_SEGMENT)
    input->end = GST_CLV_END_NONE;
  input->is_replaying = FALSE;
  return TRUE;
}

void
gst_clv_pair_input_set_end (GstClvPairInput *input, GstEvent *event)
{
  /* A source sends no segment for a generation without frames. */
  follow_generation (input, event);
  forget_gaps (input);
  input->keeps_segment = FALSE;
  input->end = GST_EVENT_TYPE (event) == GST_EVENT_EOS ? GST_CLV_END_STREAM : GST_CLV_END_SEGMENT;
}

/* The newest frame that has left the pad, or NULL. */
static const GstClvItem *
get_newest (const GstClvPairInput *input)
{
  return input->held ? &input->held_item
                     : gst_clv_position_get_last (&input->position, input->position.generation);
}

/* Whether a gap from the timestamp @start may have overtaken a frame. Behind a decoder this needs
 * no hole, since a demuxer starts its gap after the last frame in decoding order. */
static gboolean
may_be_early (const GstClvPairInput *input, GstClockTime start, gboolean follows_decoder)
{
  const GstClvItem *frame = get_newest (input);
  const GstClockTimeDiff time = running_time (&input->position.segment, start);

  if (!frame || frame->is_reversed || !GST_CLOCK_STIME_IS_VALID (frame->time) ||
      !GST_CLOCK_STIME_IS_VALID (time) || start <= input->gap_end + GST_CLV_PAIR_ROUNDING)
    return FALSE;

  const GstClockTime length = MIN (frame->duration, frame->period);
  return follows_decoder ||
      (GST_CLOCK_TIME_IS_VALID (length) &&
          time + input->position.shift - frame->time > (GstClockTimeDiff) (length + length / 2));
}

gboolean
gst_clv_pair_input_defer_gap (GstClvPairInput *input, GstEvent *gap, gboolean follows_decoder)
{
  GstClockTime start, duration;

  gst_event_parse_gap (gap, &start, &duration);
  if (gap != input->deferred_gap && may_be_early (input, start, follows_decoder)) {
    gst_event_replace (&input->deferred_gap, gap);
    return TRUE;
  }
  forget_gaps (input);
  input->gap_end = start + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0);
  return FALSE;
}

guint
gst_clv_pair_input_get_generation (const GstClvPairInput *input)
{
  return input->held ? input->held_generation : input->position.generation;
}

GstClvStream
gst_clv_pair_input_describe (GstClvPairInput *input, guint generation)
{
  const gboolean is_ahead = input->position.generation > generation;
  g_autoptr (GstBuffer) queued = is_ahead ? NULL : gst_aggregator_pad_peek_buffer (input->pad);

  return (GstClvStream){
    .held = input->held ? input->held_item : (GstClvItem){ GST_CLV_ITEM_NONE },
    .queued = describe_buffer (input, queued),
    .ended = is_ahead || input->end != GST_CLV_END_NONE,
  };
}

const GstClvItem *
gst_clv_position_get_last (const GstClvPosition *position, guint generation)
{
  return position->last.kind != GST_CLV_ITEM_NONE && position->last_generation == generation
      ? &position->last
      : NULL;
}

/* NULL unless the first item is a queued frame with a timestamp. */
static GstBuffer *
peek_timed_frame (GstClvPairInput *input)
{
  g_autoptr (GstBuffer) buffer = input->held ? NULL : gst_aggregator_pad_peek_buffer (input->pad);

  if (!buffer || is_gap (buffer) || !GST_CLOCK_TIME_IS_VALID (timestamp_of (input, buffer)))
    return NULL;
  return g_steal_pointer (&buffer);
}

gboolean
gst_clv_pair_input_is_outside_segment (GstClvPairInput *input)
{
  const GstSegment *segment = &input->position.segment;
  g_autoptr (GstBuffer) frame = peek_timed_frame (input);

  if (!frame || segment->format != GST_FORMAT_TIME)
    return FALSE;

  const GstClockTime start = timestamp_of (input, frame);
  const GstClockTime period = gst_clv_pair_input_get_period (input);
  const GstClockTime length =
      GST_BUFFER_DURATION_IS_VALID (frame) ? GST_BUFFER_DURATION (frame) : period;
  if (start > segment->start || segment->start == 0)
    return start >= segment->stop && start > segment->start;
  if (!GST_CLOCK_TIME_IS_VALID (length) || length == 0)
    return start < segment->start;
  /* A frame that only rounding takes into the segment may be missing from the other stream. */
  return start + length <= segment->start +
      (GST_CLOCK_TIME_IS_VALID (period) ? MIN (GST_CLV_PAIR_ROUNDING, period / 8) : 0);
}

gboolean
gst_clv_pair_input_is_at_stop (const GstClvPairInput *input)
{
  const GstClvPosition *position = &input->position;
  const GstClvItem *frame = get_newest (input);
  const GstClockTimeDiff stop = running_time (&position->segment, position->segment.stop);

  if (!frame || frame->is_reversed || !GST_CLOCK_STIME_IS_VALID (frame->time) ||
      !GST_CLOCK_STIME_IS_VALID (stop))
    return FALSE;

  const GstClockTime length = MIN (frame->duration, frame->period);
  return GST_CLOCK_TIME_IS_VALID (length) &&
      frame->time + (GstClockTimeDiff) length + GST_CLV_PAIR_ROUNDING >= stop + position->shift;
}

gboolean
gst_clv_pair_input_skip_replayed (GstClvPairInput *input)
{
  g_autoptr (GstBuffer) frame = input->is_replaying ? peek_timed_frame (input) : NULL;

  if (!frame)
    return FALSE;

  const GstClockTime timestamp = timestamp_of (input, frame);
  const GstClockTime last = input->position.last_timestamp;
  input->is_replaying = input->position.segment.rate > 0 ? timestamp <= last : timestamp >= last;
  return input->is_replaying && gst_aggregator_pad_drop_buffer (input->pad);
}

void
gst_clv_pair_input_hold (GstClvPairInput *input)
{
  input->held = gst_aggregator_pad_pop_buffer (input->pad);
  if (!input->held)
    return;
  input->held_item = describe_buffer (input, input->held);
  input->held_timestamp = timestamp_of (input, input->held);
  input->held_generation = input->position.generation;
  input->was_at_stop = FALSE;
  forget_gaps (input);
  gst_caps_replace (&input->held_caps, input->caps);
}

gboolean
gst_clv_pair_input_is_holding (const GstClvPairInput *input)
{
  return input->held != NULL;
}

GstBuffer *
gst_clv_pair_input_take (GstClvPairInput *input, GstCaps **caps)
{
  if (!input->held)
    gst_clv_pair_input_hold (input);
  if (!input->held)
    return NULL;

  if (input->held_item.kind == GST_CLV_ITEM_FRAME) {
    input->position.last = input->held_item;
    input->position.last_timestamp = input->held_timestamp;
    input->position.last_generation = input->held_generation;
  }
  if (caps)
    gst_caps_replace (caps, input->held_caps);
  return g_steal_pointer (&input->held);
}

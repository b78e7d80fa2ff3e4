/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "match.h"

#define STEP(kind, side) ((GstClvPairStep){ GST_CLV_PAIR_STEP_##kind, (side) })
#define SINK GST_CLV_SIDE_SINK
#define COMPANION GST_CLV_SIDE_COMPANION

/* How far detections reach before their picture's start, and after its end. Only afterwards can
 * their boxes grow with a known speed. */
#define LAPSE_BEFORE (GST_SECOND / 4)
#define LAPSE_AFTER GST_SECOND

const GstClvItem *
gst_clv_stream_first (const GstClvStream *stream)
{
  return stream->held.kind == GST_CLV_ITEM_NONE ? &stream->queued : &stream->held;
}

static gboolean
has_time (const GstClvItem *item)
{
  return item->kind != GST_CLV_ITEM_NONE && GST_CLOCK_STIME_IS_VALID (item->time);
}

void
gst_clv_item_align (GstClvItem *item, const GstClvItem *frame)
{
  if (frame->recorded.clock == GST_CLV_CLOCK_NONE ||
      item->recorded.clock != frame->recorded.clock || !has_time (frame))
    return;

  const GstClockTimeDiff apart = GST_CLOCK_DIFF (frame->recorded.time, item->recorded.time);
  item->time = frame->time + (GstClockTimeDiff) ((gdouble) apart / frame->rate);
}

static GstClockTime
distance (const GstClvItem *a, const GstClvItem *b)
{
  return (GstClockTime) MAX (a->time, b->time) - (GstClockTime) MIN (a->time, b->time);
}

/* Rounded up, so that streams half a frame apart pair however their timestamps were rounded. */
static GstClockTime
half (GstClockTime time)
{
  return GST_CLOCK_TIME_IS_VALID (time) ? (time + 1) / 2 : GST_CLOCK_TIME_NONE;
}

static GstClockTime
frame_length (const GstClvItem *item)
{
  return GST_CLOCK_TIME_IS_VALID (item->period) ? item->period : item->duration;
}

GstClvPairStep
gst_clv_match_order (const GstClvStream *streams)
{
  gboolean both_wait = TRUE;

  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    const GstClvItemKind kind = gst_clv_stream_first (&streams[side])->kind;
    if (kind == GST_CLV_ITEM_GAP)
      return STEP (SKIP_GAP, side);
    both_wait &= kind == GST_CLV_ITEM_FRAME;
  }
  return both_wait ? STEP (PAIR, SINK) : STEP (WAIT, SINK);
}

/* The first frame of @side is within reach of the later @partner, but the next may be nearer. */
static GstClvPairStep
look_ahead (const GstClvStream *stream, GstClvSide side, const GstClvItem *partner)
{
  const GstClvItem *next = &stream->queued;

  if (stream->held.kind == GST_CLV_ITEM_NONE)
    return STEP (HOLD, side);
  if (next->kind == GST_CLV_ITEM_NONE && !stream->ended)
    return STEP (WAIT, side);
  if (!has_time (next) || distance (next, partner) >= distance (&stream->held, partner))
    return STEP (PAIR, side);
  return next->kind == GST_CLV_ITEM_GAP ? STEP (SKIP_GAP, side) : STEP (DROP, side);
}

GstClvPairStep
gst_clv_match_timestamp (const GstClvStream *streams, GstClockTime tolerance)
{
  const GstClvItem *sink = gst_clv_stream_first (&streams[SINK]);
  const GstClvItem *companion = gst_clv_stream_first (&streams[COMPANION]);

  if (!has_time (sink) || !has_time (companion))
    return gst_clv_match_order (streams);

  const GstClvSide side = sink->time <= companion->time ? SINK : COMPANION;
  const GstClvItem *earlier = side == SINK ? sink : companion;
  const GstClvItem *later = side == SINK ? companion : sink;
  const GstClockTime apart = distance (earlier, later);
  const gboolean is_regular = !GST_CLOCK_TIME_IS_VALID (tolerance);

  /* An unknown time is the largest number, and so an unlimited tolerance. */
  if (is_regular)
    tolerance = half (MIN (frame_length (sink), frame_length (companion)));

  if (earlier->kind == GST_CLV_ITEM_GAP)
    return STEP (SKIP_GAP, side);
  if (apart > tolerance)
    return STEP (DROP, side);
  if (later->kind == GST_CLV_ITEM_GAP)
    return STEP (SKIP_GAP, side == SINK ? COMPANION : SINK);

  /* The next frame cannot start before this one ends, which spares waiting for it. */
  const GstClockTime lasts =
      is_regular ? MIN (earlier->duration, earlier->period) : earlier->duration;
  if (apart == 0 || (GST_CLOCK_TIME_IS_VALID (lasts) && apart <= half (lasts)))
    return STEP (PAIR, side);
  return look_ahead (&streams[side], side, later);
}

/* How far from @frame its companion may lie. Without a frame rate, the reach covers only rounded
 * timestamps: an unlimited reach would take a companion long before its time. */
static GstClockTime
get_reach (const GstClvItem *frame, const GstClvItem *companion, GstClockTime tolerance)
{
  if (!GST_CLOCK_TIME_IS_VALID (tolerance))
    tolerance = half (MIN (frame_length (frame), frame_length (companion)));
  return GST_CLOCK_TIME_IS_VALID (tolerance) ? tolerance : GST_CLV_PAIR_ROUNDING;
}

gboolean
gst_clv_match_expects_companion (
    const GstClvItem *frame, const GstClvItem *kept, GstClockTime tolerance)
{
  if (tolerance == 0 || !has_time (kept) || !GST_CLOCK_TIME_IS_VALID (frame_length (kept)))
    return FALSE;

  const GstClvItem next = { .time = kept->time + (GstClockTimeDiff) frame_length (kept) };
  return distance (&next, frame) <= get_reach (frame, kept, tolerance);
}

gboolean
gst_clv_match_is_outdated (const GstClvItem *frame, const GstClvItem *kept, GstClockTime tolerance)
{
  if (!has_time (kept) || !has_time (frame) || !GST_CLOCK_TIME_IS_VALID (frame_length (kept)))
    return TRUE;
  return frame->time >= kept->time + (GstClockTimeDiff) frame_length (kept) ||
      gst_clv_match_expects_companion (frame, kept, tolerance);
}

gboolean
gst_clv_match_has_lapsed (
    const GstClvItem *frame, const GstClvItem *companion, GstClockTime tolerance)
{
  const GstClockTime apart = distance (frame, companion), length = frame_length (companion);
  /* In reverse, running times fall as the stream's times rise. */
  const gboolean is_later = (frame->time > companion->time) != frame->is_reversed;

  if (apart <= get_reach (frame, companion, tolerance))
    return FALSE;
  if (!is_later)
    return apart > LAPSE_BEFORE;
  return apart > LAPSE_AFTER + (GST_CLOCK_TIME_IS_VALID (length) ? length : 0);
}

/* Whether the @companion is within reach of @frame, and nearer than @kept and than any to come. */
static gboolean
is_partner (const GstClvItem *frame, const GstClvItem *companion, const GstClvItem *kept,
    GstClockTime tolerance)
{
  const GstClockTime apart = distance (frame, companion);
  const GstClockTime lasts = MIN (companion->duration, companion->period);

  if (frame->kind != GST_CLV_ITEM_FRAME || companion->kind != GST_CLV_ITEM_FRAME ||
      apart > get_reach (frame, companion, tolerance))
    return FALSE;
  if (companion->time < frame->time)
    return GST_CLOCK_TIME_IS_VALID (lasts) && apart < half (lasts);
  return !kept || !has_time (kept) || apart < distance (frame, kept);
}

GstClvPairStep
gst_clv_match_latest (
    const GstClvStream *streams, const GstClvItem *kept, GstClockTime tolerance, gboolean overdue)
{
  const GstClvItem *sink = gst_clv_stream_first (&streams[SINK]);
  const GstClvItem *companion = gst_clv_stream_first (&streams[COMPANION]);
  const gboolean is_gap = sink->kind == GST_CLV_ITEM_GAP;
  const GstClvPairStep pass = is_gap ? STEP (SKIP_GAP, SINK) : STEP (REPEAT, SINK);

  if (sink->kind == GST_CLV_ITEM_NONE)
    return STEP (WAIT, SINK);
  /* In reverse, companions come newest first, so one serves until the frames have passed it. */
  if (sink->is_reversed && kept && has_time (kept) && has_time (sink) &&
      (kept->time >= sink->time || distance (kept, sink) < get_reach (sink, kept, tolerance)))
    return pass;
  if (companion->kind == GST_CLV_ITEM_NONE)
    return streams[COMPANION].ended || overdue ? pass : STEP (WAIT, COMPANION);
  if (!has_time (sink) || !has_time (companion))
    return gst_clv_match_order (streams);

  if (!sink->is_reversed && is_partner (sink, companion, kept, tolerance))
    return STEP (PAIR, SINK);
  if (!sink->is_reversed && companion->time > sink->time && (kept || is_gap))
    return pass;
  if (companion->kind == GST_CLV_ITEM_GAP)
    return STEP (SKIP_GAP, COMPANION);
  return companion->time < sink->time || is_gap ? STEP (KEEP, COMPANION) : STEP (PAIR, SINK);
}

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

static GstClockTime
frame_period (const GstCaps *caps)
{
  gint frames = 0, seconds = 1;

  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  return frames > 0 ? gst_util_uint64_scale_int (GST_SECOND, seconds, frames) : GST_CLOCK_TIME_NONE;
}

static GstClvItem
describe_queued (GstClvInput *input)
{
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (input->pad);

  if (!buffer)
    return (GstClvItem){ GST_CLV_ITEM_NONE };

  GST_OBJECT_LOCK (input->pad);
  const GstSegment segment = input->pad->segment;
  GST_OBJECT_UNLOCK (input->pad);

  /* A source of bytes gives its first buffer a DTS of 0 that says nothing. */
  const gboolean uses_dts = !GST_BUFFER_PTS_IS_VALID (buffer) && segment.format == GST_FORMAT_TIME;
  GstClvItem item = {
    .kind = GST_CLV_ITEM_FRAME,
    .time = running_time (&segment, uses_dts ? GST_BUFFER_DTS (buffer) : GST_BUFFER_PTS (buffer)),
    .duration = running_duration (&segment, GST_BUFFER_DURATION (buffer)),
    .period = running_duration (&segment, frame_period (input->caps)),
  };

  /* The aggregator turns gap events into such buffers. */
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0) {
    item.kind = GST_CLV_ITEM_GAP;
    if (GST_CLOCK_STIME_IS_VALID (item.time) && GST_CLOCK_TIME_IS_VALID (item.duration) &&
        segment.rate > 0)
      item.time += (GstClockTimeDiff) item.duration;
    item.duration = GST_CLOCK_TIME_NONE;
  }
  return item;
}

GstClvStream
gst_clv_input_describe (GstClvInput *input)
{
  return (GstClvStream){
    .held = input->held ? input->held_item : (GstClvItem){ GST_CLV_ITEM_NONE },
    .queued = describe_queued (input),
    .ended = gst_aggregator_pad_is_eos (input->pad),
  };
}

void
gst_clv_input_hold (GstClvInput *input)
{
  input->held_item = describe_queued (input);
  input->held = gst_aggregator_pad_pop_buffer (input->pad);
  gst_caps_replace (&input->held_caps, input->caps);
}

gboolean
gst_clv_input_is_holding (const GstClvInput *input)
{
  return input->held != NULL;
}

void
gst_clv_input_drop_held (GstClvInput *input)
{
  gst_clear_buffer (&input->held);
  gst_clear_caps (&input->held_caps);
}

GstBuffer *
gst_clv_input_take (GstClvInput *input, GstCaps **caps)
{
  if (caps)
    gst_caps_replace (caps, input->held ? input->held_caps : input->caps);
  return input->held ? g_steal_pointer (&input->held) : gst_aggregator_pad_pop_buffer (input->pad);
}

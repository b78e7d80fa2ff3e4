/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "timeline.h"

GstClockTime
gst_clv_npy_timeline_get_time (const GstClvNpyTimeline *timeline, guint64 frame)
{
  if (timeline->rate.frames == 0)
    return frame == 0 ? 0 : GST_CLOCK_TIME_NONE;
  return gst_util_uint64_scale (frame, timeline->rate.seconds * GST_SECOND, timeline->rate.frames);
}

GstClockTime
gst_clv_npy_timeline_get_duration (const GstClvNpyTimeline *timeline)
{
  return timeline->is_whole_file && timeline->rate.frames > 0
      ? gst_clv_npy_timeline_get_time (timeline, timeline->n_frames)
      : GST_CLOCK_TIME_NONE;
}

gboolean
gst_clv_npy_timeline_find_frame (const GstClvNpyTimeline *timeline, guint64 offset, guint64 *frame)
{
  const guint64 place = offset - timeline->header_size;

  if (!timeline->is_whole_file || offset < timeline->header_size ||
      (place < timeline->data_size && place % timeline->frame_size != 0))
    return FALSE;
  *frame = place >= timeline->data_size ? timeline->n_frames : place / timeline->frame_size;
  return TRUE;
}

/* The byte offset of the last frame that starts no later than @time. Frames' times are rounded
 * down, hence the extra nanosecond. */
static guint64
find_offset (const GstClvNpyTimeline *timeline, GstClockTime time)
{
  const guint64 started = gst_util_uint64_scale_ceil (
      time + 1, timeline->rate.frames, timeline->rate.seconds * GST_SECOND);

  return timeline->header_size +
      (started > timeline->n_frames ? timeline->data_size : (started - 1) * timeline->frame_size);
}

GstEvent *
gst_clv_npy_timeline_seek (const GstClvNpyTimeline *timeline, GstEvent *seek, GstSegment *segment)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  gdouble rate;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  segment->duration = gst_clv_npy_timeline_get_duration (timeline);
  if (!GST_CLOCK_TIME_IS_VALID (segment->duration) || format != GST_FORMAT_TIME || rate < 0 ||
      !gst_segment_do_seek (segment, rate, format, flags, start_type, start, stop_type, stop, NULL))
    return NULL;

  GstEvent *in_bytes = gst_event_new_seek (1, GST_FORMAT_BYTES,
      flags & (GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT), GST_SEEK_TYPE_SET,
      (gint64) find_offset (timeline, segment->position), GST_SEEK_TYPE_SET, -1);
  gst_event_set_seqnum (in_bytes, gst_event_get_seqnum (seek));
  return in_bytes;
}

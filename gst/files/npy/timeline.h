/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* When each frame of a file is shown, and where it lies. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  gint frames;
  gint seconds;
} GstClvNpyRate;

typedef struct {
  GstClvNpyRate rate;
  gboolean is_whole_file; /* The file is one array, all there. Only then is the rest known. */
  gsize header_size;
  guint64 data_size;
  guint64 frame_size;
  guint64 n_frames;
} GstClvNpyTimeline;

/* At a rate of 0, only the first frame has a time. */
GstClockTime gst_clv_npy_timeline_get_time (const GstClvNpyTimeline *timeline, guint64 frame);

/* GST_CLOCK_TIME_NONE if the duration is unknown. Such a file cannot seek either. */
GstClockTime gst_clv_npy_timeline_get_duration (const GstClvNpyTimeline *timeline);

/* The frame that starts at byte @offset, or the count of frames at the file's end. */
gboolean gst_clv_npy_timeline_find_frame (
    const GstClvNpyTimeline *timeline, guint64 offset, guint64 *frame);

/* Applies a @seek in time to @segment, and returns the seek in bytes that leads to its first
 * frame. NULL if it cannot be done. */
GstEvent *gst_clv_npy_timeline_seek (
    const GstClvNpyTimeline *timeline, GstEvent *seek, GstSegment *segment);

G_END_DECLS

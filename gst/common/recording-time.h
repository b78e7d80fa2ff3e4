/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The time at which a frame was recorded, which it carries as a GstReferenceTimestampMeta.
 *
 * Metas of other references are passed over: cameras stamp frames by clocks of their own, which
 * neither a second camera nor a trajectory shares. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CLV_UNIX_REFERENCE "timestamp/x-unix"
/* For times that count from any other moment. */
#define GST_CLV_RECORDING_REFERENCE "timestamp/x-recording"

typedef enum {
  GST_CLV_CLOCK_NONE,
  GST_CLV_CLOCK_UNIX,
  GST_CLV_CLOCK_RECORDING,
} GstClvClock;

typedef struct {
  GstClvClock clock;
  GstClockTime time;
} GstClvRecordingTime;

static inline GstClvRecordingTime
gst_clv_recording_time_of (GstBuffer *frame)
{
  gpointer state = NULL;
  GstReferenceTimestampMeta *meta;

  while ((meta = (GstReferenceTimestampMeta *) gst_buffer_iterate_meta_filtered (
              frame, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE))) {
    if (gst_caps_get_size (meta->reference) == 0)
      continue;

    const GstStructure *reference = gst_caps_get_structure (meta->reference, 0);
    if (gst_structure_has_name (reference, GST_CLV_UNIX_REFERENCE))
      return (GstClvRecordingTime){ GST_CLV_CLOCK_UNIX, meta->timestamp };
    if (gst_structure_has_name (reference, GST_CLV_RECORDING_REFERENCE))
      return (GstClvRecordingTime){ GST_CLV_CLOCK_RECORDING, meta->timestamp };
  }
  return (GstClvRecordingTime){ GST_CLV_CLOCK_NONE, GST_CLOCK_TIME_NONE };
}

G_END_DECLS

/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "barrier.h"

#include <gst/base/gstbasetransform.h>

#include "clvision/filter/neighbours.h"
#include "clvision/filter/pads.h"

static void
seek_file (GstPad *sinkpad, guint64 offset)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  segment.start = segment.position = segment.time = offset;
  gst_pad_send_event (sinkpad, gst_event_new_segment (&segment));
}

/* filesink holds up to 64 KiB back until the EOS that follows an error, and drops them if the
 * pipeline is being stopped just then. A seek makes filesink write the bytes at once. */
static GstClvWalkStep
make_filesink_write (GstElement *element, GstPad *sinkpad, gpointer unused)
{
  if (GST_IS_BASE_TRANSFORM (element) || gst_clv_element_is_plumbing (element))
    return GST_CLV_WALK_ON;

  g_autoptr (GstPad) feeder = gst_pad_get_peer (sinkpad);
  gint64 position;

  if (!gst_clv_element_is (element, "filesink") || !feeder ||
      !gst_clv_pads_peer_seeks_bytes (feeder))
    return GST_CLV_WALK_PRUNE;

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_pad_query_position (sinkpad, GST_FORMAT_BYTES, &position) && position > 0) {
    seek_file (sinkpad, 0);
    seek_file (sinkpad, (guint64) position);
  }
  GST_PAD_STREAM_UNLOCK (sinkpad);
  return GST_CLV_WALK_PRUNE;
}

/* A serialized query passes a queue only after the buffers before it. A custom query is used since
 * no element answers it. A drain query could deadlock: appsink holds one until the application has
 * pulled every buffer. */
void
gst_clv_wait_for_queues (GstPad *srcpad)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom ((GstQueryType) (GST_QUERY_CUSTOM | GST_QUERY_TYPE_SERIALIZED),
          gst_structure_new_empty ("GstClvBarrier"));

  gst_pad_peer_query (srcpad, query);
  gst_clv_neighbours_walk (srcpad, make_filesink_write, NULL);
}

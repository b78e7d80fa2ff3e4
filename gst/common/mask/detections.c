/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detections.h"

#include <gst/base/gstbasetransform.h>

#include "common/detection-notes.h"
#include "common/detection-watch.h"

static void
watch_if_selecting (GstElement *reader)
{
  g_autofree gchar *labels = NULL;

  g_object_get (reader, "roi-type", &labels, NULL);
  if (labels && *labels)
    gst_clv_watch_upstream (GST_BASE_TRANSFORM_SINK_PAD (reader));
}

/* An element asks for caps before it takes its first frame, also one that is linked later. Its caps
 * event can be too late, since that may wait in a queue. */
static GstPadProbeReturn
watch_at_negotiation (GstPad *sinkpad, GstPadProbeInfo *info, gpointer reader)
{
  const GstQueryType type = GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info));

  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS || type == GST_QUERY_ALLOCATION)
    watch_if_selecting (reader);
  return GST_PAD_PROBE_OK;
}

void
gst_clv_detections_watch (GstElement *reader)
{
  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (reader),
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, watch_at_negotiation, reader,
      NULL);
  g_signal_connect (reader, "notify::roi-type", G_CALLBACK (watch_if_selecting), NULL);
}

static void
refuse_unreadable (const GstClvNote *note, GError **error)
{
  g_autofree gchar *loss =
      note->lost_in ? g_strdup_printf (", which %s has dropped", note->lost_in) : g_strdup ("");

  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED,
      "A frame has detections in GstAnalytics metas%s, but clvision was built without that library "
      "and would miss them. Build it again with gstreamer-analytics-1.0 installed.",
      loss);
}

GArray *
gst_clv_detections_read (GstBuffer *buffer, GError **error)
{
  g_autoptr (GArray) notes = gst_clv_notes_read (buffer);
  g_autoptr (GArray) detections = g_array_new (FALSE, FALSE, sizeof (GstClvDetection));

  for (guint i = 0; i < notes->len; i++) {
    const GstClvNote *note = &g_array_index (notes, GstClvNote, i);
    const GstClvDetection found = { g_quark_to_string (note->label), note->whole, note->lost_in };

    if (note->is_unreadable) {
      refuse_unreadable (note, error);
      return NULL;
    }
    g_array_append_val (detections, found);
  }
  return g_steal_pointer (&detections);
}

gboolean
gst_clv_detection_check (const GstClvDetection *detection, GError **error)
{
  if (!detection->lost_in)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "%s has lost or misplaced a detection with the label \"%s\", which would not be hidden. Put "
      "that element before the detector or after this one, or crop, flip and scale with "
      "clconvertscale, which moves detections with the picture.",
      detection->lost_in, detection->label ? detection->label : "");
  return FALSE;
}
